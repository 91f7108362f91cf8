(** Conditionally negative functions ψ, and the kernels that they give (Schoenberg). *)

From RKHS Require Export Limits Kernels.

Section Negative.
  Context {X : Type}.
  Implicit Types (k psi phi : X -> X -> R) (g : X -> R).

  (** ψ is symmetric, and Σ aᵢaⱼ·ψ(xᵢ, xⱼ) ≤ 0 whenever Σ aᵢ = 0. *)
  Definition conditionally_negative psi :=
    symmetric psi /\ forall f, sum f fst = 0 -> pairing psi f f <= 0.

  Lemma negative_ext psi phi :
    conditionally_negative psi -> (forall x z, psi x z = phi x z) -> conditionally_negative phi.
  Proof.
    intros [Hsymmetric Hnegative] Heq.
    split.
    - intros x z.
      rewrite <- !Heq; apply Hsymmetric.
    - intros f Hbalanced.
      apply Rle_trans with (2 := Hnegative f Hbalanced).
      right; unfold pairing; termwise; now rewrite Heq.
  Qed.

  Theorem sum_negative psi phi :
    conditionally_negative psi -> conditionally_negative phi ->
    conditionally_negative (fun x z => psi x z + phi x z).
  Proof.
    intros [Hpsi_symmetric Hpsi] [Hphi_symmetric Hphi].
    split.
    - intros x z.
      now rewrite Hpsi_symmetric, Hphi_symmetric.
    - intros f Hbalanced.
      rewrite pairing_plus.
      generalize (Hpsi f Hbalanced), (Hphi f Hbalanced); lra.
  Qed.

  Theorem scaled_negative c psi :
    0 <= c -> conditionally_negative psi -> conditionally_negative (fun x z => c * psi x z).
  Proof.
    intros Hc [Hsymmetric Hpsi].
    split.
    - intros x z.
      now rewrite Hsymmetric.
    - intros f Hbalanced.
      rewrite pairing_scaled.
      specialize (Hpsi f Hbalanced).
      nra.
  Qed.

  Lemma pairing_separated g k f :
    pairing (fun x z => g x + g z - k x z) f f
    = 2 * sum f fst * (\sum_(s <- f) fst s * g (snd s)) - pairing k f f.
  Proof.
    transitivity (sum f fst * (\sum_(s <- f) fst s * g (snd s))
                  + (\sum_(s <- f) fst s * g (snd s)) * sum f fst - pairing k f f); [| ring].
    unfold pairing.
    rewrite !(sum_mult_r f); termwise; ring.
  Qed.

  (** g(x) + g(z) − k(x, z), for any g and any kernel k. *)
  Theorem minus_kernel_negative g k :
    psd_kernel k -> conditionally_negative (fun x z => g x + g z - k x z).
  Proof.
    intros [Hsymmetric Hk].
    split.
    - intros x z.
      rewrite (Hsymmetric x z); ring.
    - intros f Hbalanced.
      rewrite pairing_separated, Hbalanced.
      specialize (Hk f).
      lra.
  Qed.

  Theorem separated_negative g : conditionally_negative (fun x z => g x + g z).
  Proof.
    apply negative_ext with (1 := minus_kernel_negative g _ (constant_psd 0 (Rle_refl 0))).
    intros.
    ring.
  Qed.

  Lemma shifted_negative c psi :
    conditionally_negative psi -> conditionally_negative (fun x z => c + psi x z).
  Proof.
    intros Hpsi.
    apply negative_ext with (1 := sum_negative _ _ (separated_negative (fun _ => c / 2)) Hpsi).
    intros.
    field.
  Qed.

  Theorem squared_difference_negative g :
    conditionally_negative (fun x z => (g x - g z) * (g x - g z)).
  Proof.
    eapply negative_ext.
    - apply (minus_kernel_negative (fun x => g x * g x)), (scaled_psd 2), (rank_one_psd g); lra.
    - intros.
      simpl; ring.
  Qed.

  Lemma total_negative {T} (I : list T) (psi : T -> X -> X -> R) :
    (forall i, conditionally_negative (psi i)) ->
    conditionally_negative (fun x z => \sum_(i <- I) psi i x z).
  Proof.
    intros Hterms.
    induction I as [| i I IH]; simpl; [| now apply sum_negative].
    apply negative_ext with (1 := separated_negative (fun _ => 0)); intros; ring.
  Qed.

  (** ψ(x, o) + ψ(o, z) − ψ(x, z) − ψ(o, o) is a kernel, for any point o. *)
  Theorem centred_psd psi o :
    conditionally_negative psi -> psd_kernel (fun x z => psi x o + psi o z - psi x z - psi o o).
  Proof.
    intros [Hsymmetric Hnegative].
    set (g x := psi x o - psi o o / 2).
    apply (psd_ext (fun x z => g x + g z - psi x z));
      [split | intros; unfold g; rewrite (Hsymmetric o z); field].
    { intros x z.
      rewrite (Hsymmetric x z); ring. }
    intros f.
    rewrite pairing_separated.
    specialize (Hnegative ((- sum f fst, o) :: f) ltac:(simpl; apply Rplus_opp_l)).
    revert Hnegative; generalize (eq_refl (sum f fst)); generalize (sum f fst) at 2 3 4 5.
    intros total Htotal.
    unfold pairing.
    simpl; rewrite <- sum_plus.
    enough (\sum_(s <- f) - total * fst s * psi o (snd s)
            + \sum_(s <- f) fst s * - total * psi (snd s) o
            = - 2 * total * (\sum_(s <- f) fst s * g (snd s)) - total * psi o o * sum f fst)
      by (rewrite Htotal in *; lra).
    termwise; unfold g; rewrite (Hsymmetric o (snd i)); field.
  Qed.

  (** exp(−ψ) is a kernel. *)
  Theorem exp_negative_psd psi :
    conditionally_negative psi -> psd_kernel (fun x z => exp (- psi x z)).
  Proof.
    intros Hpsi.
    assert (Hsome : X -> psd_kernel (fun x z => exp (- psi x z))).
    { intros o.
      eapply psd_ext.
      - apply (rescaled_psd (fun x => exp (psi o o / 2 - psi x o))), exp_psd, (centred_psd psi o),
          Hpsi.
      - intros x z.
        simpl; rewrite <- !exp_plus, (proj1 Hpsi o z); f_equal; field. }
    split; [intros x; apply (Hsome x) |].
    intros [| first rest]; [apply Rle_refl | apply (Hsome (snd first))].
  Qed.

  Theorem limit_negative (psis : nat -> X -> X -> R) psi :
    (forall n, conditionally_negative (psis n)) ->
    (forall x z, Un_cv (fun n => psis n x z) (psi x z)) -> conditionally_negative psi.
  Proof.
    intros Hnegative Hlimit.
    assert (Hcentred : forall o, psd_kernel (fun x z => psi x o + psi o z - psi x z - psi o o)).
    { intros o.
      apply limit_psd with (1 := fun n => centred_psd _ o (Hnegative n)).
      intros x z.
      auto using CV_minus, CV_plus. }
    assert (Hsymmetric : symmetric psi).
    { intros x z.
      apply (limits_eq _ _ _ _ (Hlimit x z) (Hlimit z x)); intros n; apply Hnegative. }
    split; [exact Hsymmetric |].
    intros [| [a o] rest]; [intros _; apply Rle_refl |].
    apply negative_ext
      with (1 := minus_kernel_negative (fun x => psi x o - psi o o / 2) _ (Hcentred o)).
    intros x z.
    rewrite (Hsymmetric o z); field.
  Qed.
End Negative.

(** k(φ(x), φ(z)), for any map φ. *)
Theorem warped_psd {X Y} (map_point : X -> Y) k :
  psd_kernel k -> psd_kernel (fun x z => k (map_point x) (map_point z)).
Proof.
  intros (H & feature & Hreproduces)%psd_kernel_has_features.
  apply (reproducing_kernel_psd _ H (fun x => feature (map_point x))).
  intros x z.
  apply Hreproduces.
Qed.
