(** The other rules of [prove_kernel] that need no integral transform: core/formulas/. *)

From RKHS Require Export Families.

Lemma pairing_two {X} (k : X -> X -> R) a b x z :
  symmetric k ->
  pairing k [(a, x); (b, z)] [(a, x); (b, z)] = a * a * k x x + 2 * a * b * k x z + b * b * k z z.
Proof. intros Hsymmetric; unfold pairing; simpl; rewrite (Hsymmetric z x); ring. Qed.

(** ψ(φ(x), φ(z)), for any map φ. *)
Theorem warped_negative {X Y} (map_point : X -> Y) psi :
  conditionally_negative psi -> conditionally_negative (fun x z => psi (map_point x) (map_point z)).
Proof.
  intros [Hsymmetric Hnegative].
  split; [intros x z; apply Hsymmetric | intros f Hbalanced].
  specialize (Hnegative (map (fun s => (fst s, map_point (snd s))) f)).
  rewrite sum_map in Hnegative; apply Rle_trans with (2 := Hnegative Hbalanced).
  right; unfold pairing; rewrite sum_map; apply sum_ext; intros s _; now rewrite sum_map.
Qed.

Section Rules.
  Context {X : Type}.
  Implicit Types (k psi : X -> X -> R) (f : R -> R).

  (** Side conditions are checked on the diagonal alone, by these two. *)
  Theorem kernel_below_diagonal k x z : psd_kernel k -> k x z * k x z <= k x x * k z z.
  Proof.
    intros (H & feature & Hreproduces)%psd_kernel_has_features.
    rewrite <- !Hreproduces; apply cauchy_schwarz_squared.
  Qed.

  Theorem negative_above_diagonal psi x z :
    conditionally_negative psi -> psi x x + psi z z <= 2 * psi x z.
  Proof.
    intros [Hsymmetric Hnegative].
    generalize (Hnegative [(1, x); (-1, z)] ltac:(simpl; ring)).
    rewrite pairing_two by exact Hsymmetric; lra.
  Qed.

  (** A product over the coordinates. *)
  Theorem coordinate_product_psd {T} (I : list T) (k : T -> X -> X -> R) :
    (forall i, psd_kernel (k i)) ->
      psd_kernel (fun x z => fold_right (fun i => Rmult (k i x z)) 1 I).
  Proof.
    intros Hfactors.
    induction I as [| i I IH]; simpl; [| now apply product_psd].
    apply constant_psd; lra.
  Qed.

  Section Mirror.
    Variable mirror : X -> X.
    Let invariant k :=
      forall x z, k (mirror x) (mirror z) = k x z /\ k (mirror x) z = k x (mirror z).

    (** The even part, for the sign 1, and the odd part, for −1. *)
    Theorem mirrored_psd sign k :
      sign * sign = 1 -> invariant k -> psd_kernel k ->
      psd_kernel (fun x z => k x z + sign * k x (mirror z)).
    Proof.
      intros Hsign Hinvariant (H & feature & Hreproduces)%psd_kernel_has_features.
      set (both x := add (feature x) (scale sign (feature (mirror x)))).
      apply (psd_ext (fun x z => / 2 * inner (both x) (both z))).
      - apply scaled_psd; [lra | now apply (reproducing_kernel_psd _ H both)].
      - intros x z.
        unfold both.
        bilinear; rewrite !Hreproduces.
        destruct (Hinvariant x z) as [-> ->].
        apply (f_equal (Rmult (k x z))) in Hsign; lra.
    Qed.

    (** The same for a conditionally negative ψ, as ψ(x, z) = ‖φ(x) − φ(z)‖² + g(x) + g(z). *)
    Theorem mirrored_negative psi (o : X) :
      invariant psi -> conditionally_negative psi ->
      conditionally_negative (fun x z => psi x z + psi x (mirror z))
      /\ psd_kernel (fun x z => psi x (mirror z) - psi x z).
    Proof.
      intros Hinvariant Hpsi.
      destruct (psd_kernel_has_features _ (centred_psd psi o Hpsi)) as (H & feature & Hreproduces).
      set (both sign x := add (feature x) (scale sign (feature (mirror x)))).
      assert (Hboth : forall sign, psd_kernel (fun x z => / 2 * inner (both sign x) (both sign z))).
      { intros sign.
        apply scaled_psd; [lra | now apply (reproducing_kernel_psd _ H (both sign))]. }
      split; [eapply negative_ext | eapply psd_ext; [apply (Hboth (-1)) |]].
      1: apply (minus_kernel_negative (fun x => psi x o + psi (mirror x) o - psi o o)), (Hboth 1).
      all: intros x z; unfold both; bilinear; rewrite !Hreproduces.
      all: rewrite (proj1 Hpsi o z), (proj1 Hpsi o (mirror z));
        destruct (Hinvariant x z) as [-> ->]; lra.
    Qed.
  End Mirror.

  (** u(min(x, z))·v(max(x, z)), where u = h·v and h rises and is not negative. *)
  Theorem markov_psd (place : X -> R) (h v : R -> R) :
    (forall x, 0 <= h (place x)) ->
      (forall x z, place x <= place z -> h (place x) <= h (place z)) ->
    psd_kernel (fun x z => let least := Rmin (place x) (place z) in
                           h least * v least * v (Rmax (place x) (place z))).
  Proof.
    intros Hnonneg Hrises.
    apply psd_ext with (1 := rescaled_psd (fun x => v (place x)) _ (minimum_psd _ Hnonneg)).
    intros x z.
    cbv zeta.
    destruct (Rle_or_lt (place x) (place z)) as [Hle | Hle%Rlt_le].
    - rewrite !Rmin_left, Rmax_right by auto; ring.
    - rewrite !Rmin_right, Rmax_left by auto; ring.
  Qed.

  Theorem logarithm_negative psi :
    conditionally_negative psi -> (forall x z, 0 < psi x z) ->
    conditionally_negative (fun x z => ln (psi x z)).
  Proof. apply bernstein_negative, ln_bernstein. Qed.

  (** f(k) − f(0) is a kernel if f′(sk) is one for every s in [0, 1]. *)
  Theorem antiderivative_psd f f' k :
    psd_kernel k ->
    (forall s, 0 <= s <= 1 -> psd_kernel (fun x z => f' (s * k x z))
                              /\ forall x z, derivable_pt_lim f (s * k x z) (f' (s * k x z))) ->
    psd_kernel (fun x z => f (k x z) - f 0).
  Proof.
    intros Hk Hslope.
    split; [intros x z; now rewrite (proj1 Hk) | intros g].
    set (form s := pairing (fun x z => f (0 + k x z * s)) g g).
    replace (pairing _ g g) with (form 1 - form 0)
      by (unfold form, pairing; termwise; rewrite Rmult_1_r, Rmult_0_r, !Rplus_0_l; ring).
    enough (form 0 <= form 1) by lra.
    apply (rises _ (fun s => pairing (fun x z => k x z * f' (s * k x z)) g g)); [lra |].
    intros s [Hpsd Hderivative]%Hslope; split; [| now apply product_psd].
    apply derivative_sum; intros first; apply derivative_sum; intros second.
    apply derivable_pt_lim_scal, derivative_affine.
    rewrite Rplus_0_l, (Rmult_comm _ s); apply Hderivative.
  Qed.

  Section Inside.
    Variable k : X -> X -> R.
    Hypotheses (Hk : psd_kernel k) (Hbelow : forall x z, k x z < 1).

    (** (1 − k)⁻ᵖ. *)
    Theorem binomial_series_psd p : 0 <= p -> psd_kernel (fun x z => Rpower (1 - k x z) (- p)).
    Proof.
      intros Hp.
      apply inverse_power_psd; [exact Hp | | intros x z; specialize (Hbelow x z); lra].
      apply negative_ext with (1 := minus_kernel_negative (fun _ => / 2) k Hk); intros; field.
    Qed.
  End Inside.

  Lemma shrunk_below s t : 0 <= s <= 1 -> t < 1 -> s * t < 1.
  Proof. intros Hs Ht; destruct (Rle_dec t 0); nra. Qed.

  (** −ln(1 − k). *)
  Theorem logarithmic_series_psd k :
    psd_kernel k -> (forall x z, k x z < 1) -> psd_kernel (fun x z => - ln (1 - k x z)).
  Proof.
    intros Hk Hbelow.
    eapply psd_ext.
    - apply (antiderivative_psd (fun t => - ln (1 + -1 * t))
        (fun t => Rpower (1 - t) (- (1))) k Hk).
      intros s Hs.
      pose proof (fun x z => shrunk_below s _ Hs (Hbelow x z)) as Hinside.
      split.
      + apply (binomial_series_psd (fun x z => s * k x z)); [now apply scaled_psd | easy | lra].
      + intros x z.
        specialize (Hinside x z).
        eapply derivative_ext; [| reflexivity |].
        * apply derivable_pt_lim_opp, derivative_affine, derivable_pt_lim_ln; lra.
        * rewrite Rpower_Ropp, Rpower_1 by lra; field; lra.
    - intros x z.
      cbv beta.
      rewrite Rmult_0_r, Rplus_0_r, ln_1.
      replace (1 + -1 * k x z) with (1 - k x z) by ring; ring.
  Qed.

  (** cosh k, for the sign 1, and sinh k, for −1: the even and the odd terms of exp. *)
  Theorem hyperbolic_series_psd sign k :
    -1 <= sign <= 1 -> psd_kernel k ->
    psd_kernel (fun x z => (exp (k x z) + sign * exp (- k x z)) / 2).
  Proof.
    intros Hsign Hk.
    set (a n := / INR (fact n) * (1 + sign * (-1) ^ n) / 2).
    assert (Hterms : forall n, 0 <= a n).
    { intros n.
      pose proof (Rinv_0_lt_compat _ (INR_fact_lt_0 n)).
      assert (0 <= 1 + sign * (-1) ^ n) by (generalize (pow_1_abs n); by_cases; nra).
      unfold a; nra. }
    apply (limit_psd (fun n x z => / 2 * (E1 (k x z) n + sign * E1 (- k x z) n))).
    - intros n.
      apply (psd_ext (fun x z => \sum_(j <- seq 0 (S n)) a j * k x z ^ j)).
      + apply (total_psd _ (fun j x z => a j * k x z ^ j)); intros j;
          now apply scaled_psd, power_psd.
      + intros x z.
        unfold E1.
        induction n as [| n IH]; [unfold a; simpl; field |].
        rewrite seq_S, sum_app, IH, !tech5; cbn [sum Nat.add].
        replace (- k x z) with (-1 * k x z) by ring; rewrite Rpow_mult_distr; unfold a; lra.
    - intros x z.
      unfold Rdiv.
      rewrite Rmult_comm.
      apply limit_scale, CV_plus; [| apply limit_scale]; apply E1_cvg.
  Qed.
End Rules.
