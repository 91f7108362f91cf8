(** Power series of a kernel, and completely monotone and Bernstein functions of a conditionally
    negative ψ.

    No integral transform is needed. ψ is the limit of c − k as c grows, for the kernel
    k = c·exp(−ψ/c). And f(c − k) is a power series in k, with the signs of f's derivatives. *)

From RKHS Require Export Negative Taylor Powers.

(** f, −f′, f″, … exist and are not negative on (0, ∞). *)
Definition completely_monotone (f : R -> R) :=
  exists D : nat -> R -> R,
    (forall t, 0 < t -> D O t = f t)
    /\ forall n t, 0 < t -> derivable_pt_lim (D n) t (- D (S n) t) /\ 0 <= D n t.

(** f′ is completely monotone. The rules do not need f ≥ 0, so they cover the logarithm. *)
Definition bernstein (f : R -> R) :=
  exists f', completely_monotone f' /\ forall t, 0 < t -> derivable_pt_lim f t (f' t).

(** f is continuous at 0 from the right. *)
Definition continuous_at_zero (f : R -> R) :=
  forall u, (forall n, 0 < u n) -> Un_cv u 0 -> Un_cv (fun n => f (u n)) (f 0).

Lemma damped_limit t :
  0 < t -> Un_cv (fun n => INR (S n) - INR (S n) * exp (- (/ INR (S n) * t))) t.
Proof.
  intros Ht.
  apply (limit_by_rate _ _ (t * t)); intros n; unfold harmonic; rewrite <- S_INR.
  pose proof (lt_0_INR (S n) (Nat.lt_0_succ n)) as Hc.
  set (c := INR (S n)) in *.
  set (s := / c * t).
  assert (Hs : t = c * s) by (unfold s; field; lra).
  replace (t * t * / c) with (c * (s * s)) by (rewrite Hs; field; lra).
  assert (Hpositive : 0 < s) by nra.
  assert (Hinverse : exp s * exp (- s) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  pose proof (exp_above_tangent s).
  pose proof (exp_above_tangent (- s)).
  pose proof (exp_pos (- s)).
  assert (Hupper : exp (- s) <= 1 - s + s * s) by nra.
  rewrite Hs; apply abs_le_iff; nra.
Qed.

Section Rules.
  Context {X : Type}.
  Implicit Types (k psi : X -> X -> R) (f : R -> R).

  Lemma total_psd {T} (I : list T) (k : T -> X -> X -> R) :
    (forall i, psd_kernel (k i)) -> psd_kernel (fun x z => \sum_(i <- I) k i x z).
  Proof.
    intros Hterms.
    induction I as [| i I IH]; simpl; [| now apply sum_psd].
    apply constant_psd; lra.
  Qed.

  (** Σ aₙ·kⁿ with no aₙ negative, wherever it converges. *)
  Theorem power_series_psd a f k :
    psd_kernel k -> (forall n, 0 <= a n) ->
    (forall x z, Un_cv (fun terms => \sum_(n <- seq 0 terms) a n * k x z ^ n) (f (k x z))) ->
    psd_kernel (fun x z => f (k x z)).
  Proof.
    intros Hk Ha Hconverges.
    apply limit_psd with (2 := Hconverges); intros terms.
    apply (total_psd _ (fun n x z => a n * k x z ^ n)); intros n.
    now apply scaled_psd, power_psd.
  Qed.

  Section Alternating.
    (** D 0 may have any sign, and its derivatives alternate, starting with a negative one. *)
    Variables (D : nat -> R -> R) (psi : X -> X -> R).
    Hypothesis Hderivative : forall n t, 0 < t -> derivable_pt_lim (D n) t (- D (S n) t).
    Hypothesis Hsign : forall n t, 0 < t -> 0 <= D (S n) t.
    Hypothesis Hpsi : conditionally_negative psi.
    Hypothesis Hpositive : forall x z, 0 < psi x z.

    Local Notation damped c x z := (c - c * exp (- (/ c * psi x z))).

    Lemma damped_psd c : 0 < c -> psd_kernel (fun x z => D O (damped c x z) - D O c).
    Proof.
      intros Hc.
      pose proof (Rinv_0_lt_compat c Hc) as Hinverse.
      set (G n s := D n (c + -1 * s) - match n with O => D O c | _ => 0 end).
      assert (Hslope : forall n s, s < c -> derivable_pt_lim (G n) s (G (S n) s)).
      { intros n s Hs.
        eapply derivative_ext; [| reflexivity |].
        - apply derivable_pt_lim_minus; [| apply derivable_pt_lim_const].
          apply derivative_affine, Hderivative; lra.
        - unfold G; ring. }
      assert (Hlater : forall n s, s < c -> 0 <= G (S n) s).
      { intros n s Hs.
        unfold G.
        rewrite Rminus_0_r; apply Hsign; lra. }
      assert (HG : absolutely_monotone G c).
      { intros [| n] s Hs; (split; [now apply Hslope |]); [| now apply Hlater].
        apply Rle_trans with (G O 0); [unfold G; rewrite Rmult_0_r, Rplus_0_r; lra |].
        apply (rises _ (G 1%nat)); [lra | split; [apply Hslope | apply Hlater]; lra]. }
      apply (psd_ext (fun x z => G O (c * exp (- (/ c * psi x z)))));
        [| intros; unfold G; do 2 f_equal; ring].
      apply (power_series_psd (fun n => G n 0 / INR (fact n))).
      - apply scaled_psd, exp_negative_psd, scaled_negative; (lra || exact Hpsi).
      - intros n.
        apply div_nonneg; [apply HG; lra | apply INR_fact_lt_0].
      - intros x z.
        apply (taylor_converges G c _ HG).
        generalize (exp_increasing (- (/ c * psi x z)) 0), (exp_pos (- (/ c * psi x z))).
        rewrite exp_0; specialize (Hpositive x z); intros Hbelow Habove.
        specialize (Hbelow ltac:(nra)).
        nra.
    Qed.

    Lemma damped_values x z : Un_cv (fun n => D O (damped (INR (S n)) x z)) (D O (psi x z)).
    Proof.
      apply continuity_seq; [| now apply damped_limit].
      apply derivable_continuous_pt; eexists; now apply Hderivative.
    Qed.
  End Alternating.

  (** A completely monotone function of a conditionally negative ψ > 0 is a kernel. *)
  Theorem completely_monotone_psd f psi :
    completely_monotone f -> conditionally_negative psi -> (forall x z, 0 < psi x z) ->
    psd_kernel (fun x z => f (psi x z)).
  Proof.
    intros (D & Hf & HD) Hpsi Hpositive.
    apply (psd_ext (fun x z => D O (psi x z))); [| auto].
    apply limit_psd with (2 := damped_values D psi (fun n t Ht => proj1 (HD n t Ht)) Hpositive).
    intros n.
    pose proof (lt_0_INR (S n) (Nat.lt_0_succ n)) as Hc.
    eapply psd_ext.
    - apply sum_psd; [| apply (constant_psd (D O (INR (S n)))); now apply HD].
      apply (damped_psd D psi) with (5 := Hc); auto; intros; now apply HD.
    - intros.
      cbv beta; ring.
  Qed.

  (** A Bernstein function of a conditionally negative ψ > 0 is conditionally negative. *)
  Theorem bernstein_negative f psi :
    bernstein f -> conditionally_negative psi -> (forall x z, 0 < psi x z) ->
    conditionally_negative (fun x z => f (psi x z)).
  Proof.
    intros (f' & (D & Hf' & HD) & Hf) Hpsi Hpositive.
    set (E n := match n with O => fun t => - f t | S k => D k end).
    assert (HE : forall n t, 0 < t -> derivable_pt_lim (E n) t (- E (S n) t)).
    { intros [| n] t Ht; [| now apply HD].
      simpl; rewrite Hf' by exact Ht; now apply derivable_pt_lim_opp, Hf. }
    apply (negative_ext (fun x z => - E O (psi x z))); [| intros; simpl; ring].
    apply limit_negative with (2 := fun x z => CV_opp _ _ (damped_values E psi HE Hpositive x z)).
    intros n.
    pose proof (lt_0_INR (S n) (Nat.lt_0_succ n)) as Hc.
    eapply negative_ext.
    - apply (minus_kernel_negative (fun _ => f (INR (S n)) / 2)).
      apply (damped_psd E psi) with (5 := Hc); auto; intros; now apply HD.
    - intros.
      unfold opp_seq, E; field.
  Qed.

  Lemma lifted_limit f t :
    continuous_at_zero f -> (forall s, 0 < s -> continuity_pt f s) -> 0 <= t ->
    Un_cv (fun n => f (/ INR (S n) + t)) (f t).
  Proof.
    intros Hzero Hcontinuous Ht.
    assert (Hstep : forall n, 0 < / INR (S n)) by auto using Rinv_0_lt_compat, lt_0_INR with arith.
    assert (Hlimit : Un_cv (fun n => / INR (S n) + t) t).
    { apply (limit_by_rate _ _ 1); intros n; specialize (Hstep n); unfold harmonic;
        rewrite <- S_INR; by_cases; lra. }
    destruct Ht as [Hpositive | <-]; [apply continuity_seq; auto |].
    apply Hzero; [intros n; specialize (Hstep n); lra | exact Hlimit].
  Qed.

  (** ψ may reach 0 where f is continuous there. *)
  Theorem bernstein_negative_at_zero f psi :
    bernstein f -> continuous_at_zero f -> conditionally_negative psi ->
    (forall x z, 0 <= psi x z) -> conditionally_negative (fun x z => f (psi x z)).
  Proof.
    intros Hf Hzero Hpsi Hnonneg.
    apply (limit_negative (fun n x z => f (/ INR (S n) + psi x z))).
    - intros n.
      apply bernstein_negative; [exact Hf | now apply shifted_negative |].
      intros x z.
      apply Rplus_lt_le_0_compat; auto using Rinv_0_lt_compat, lt_0_INR with arith.
    - intros x z.
      apply lifted_limit; auto.
      destruct Hf as (f' & _ & Hslope); intros s Hs.
      apply derivable_continuous_pt; eexists; now apply Hslope.
  Qed.
End Rules.

(** c·t⁻ᵃ, for a ≥ 0. *)
Lemma inverse_power_monotone c a :
  0 <= c -> 0 <= a -> completely_monotone (fun t => c * Rpower t (- a)).
Proof.
  intros Hc Ha.
  set (factor := fix factor n := match n with O => c | S k => factor k * (a + INR k) end).
  exists (fun n t => factor n * Rpower t (- (a + INR n))); split.
  { intros t _.
    simpl; now rewrite Rplus_0_r. }
  intros n t Ht.
  split.
  - eapply derivative_ext;
      [apply derivable_pt_lim_scal, derivable_pt_lim_power, Ht | reflexivity |].
    rewrite S_INR; replace (- (a + (INR n + 1))) with (- (a + INR n) - 1) by ring.
    simpl; ring.
  - apply Rmult_le_pos; [| apply Rlt_le, exp_pos].
    induction n as [| n IH]; simpl; [exact Hc | pose proof (pos_INR n); nra].
Qed.

Lemma ln_bernstein : bernstein ln.
Proof.
  eexists; split; [apply (inverse_power_monotone 1 1); lra |].
  intros t Ht.
  cbv beta.
  rewrite Rpower_Ropp, Rpower_1, Rmult_1_l by exact Ht.
  now apply derivable_pt_lim_ln.
Qed.

(** tᵖ, with 0ᵖ = 0. *)
Definition real_power p t := if Rle_dec t 0 then 0 else Rpower t p.

Lemma power_bernstein p : 0 < p <= 1 -> bernstein (real_power p).
Proof.
  intros Hp.
  eexists; split; [apply (inverse_power_monotone p (1 - p)); lra |].
  intros t Ht eps Heps.
  cbv beta.
  replace (- (1 - p)) with (p - 1) by ring.
  destruct (derivable_pt_lim_power t p Ht eps Heps) as [[delta Hdelta] Hclose].
  exists (mkposreal _ (Rmin_pos _ _ Hdelta Ht)); simpl in *; intros h Hh [Hsmall Hnear]%Rmin_Rgt_l.
  unfold real_power.
  destruct (Rle_dec t 0); [lra |].
  destruct (Rle_dec (t + h) 0); [revert Hnear; by_cases; lra | now apply Hclose].
Qed.

Lemma power_continuous p : 0 < p -> continuous_at_zero (real_power p).
Proof.
  intros Hp u Hpositive Hlimit eps Heps.
  destruct (Hlimit (Rpower eps (/ p)) (exp_pos _)) as [start Hclose].
  exists start; intros n Hn%Hclose; specialize (Hpositive n).
  unfold R_dist, real_power in *.
  destruct (Rle_dec 0 0), (Rle_dec (u n) 0); try lra.
  rewrite Rminus_0_r, Rabs_pos_eq in * by (lra || apply Rlt_le, exp_pos).
  rewrite <- (Rpower_1 eps Heps), <- (Rinv_l p), <- Rpower_mult by lra.
  now apply Rlt_Rpower_l.
Qed.

(** ψᵖ for 0 < p ≤ 1. *)
Theorem power_negative {X} p (psi : X -> X -> R) :
  0 < p <= 1 -> conditionally_negative psi -> (forall x z, 0 <= psi x z) ->
  conditionally_negative (fun x z => real_power p (psi x z)).
Proof.
  intros Hp.
  apply bernstein_negative_at_zero; [now apply power_bernstein | now apply power_continuous].
Qed.

Theorem root_negative {X} (psi : X -> X -> R) :
  conditionally_negative psi -> (forall x z, 0 <= psi x z) ->
  conditionally_negative (fun x z => sqrt (psi x z)).
Proof.
  intros Hpsi Hnonneg.
  apply negative_ext with (1 := power_negative (/ 2) psi ltac:(lra) Hpsi Hnonneg).
  intros x z.
  unfold real_power.
  destruct (Rle_dec (psi x z) 0); [| apply Rpower_sqrt; lra].
  specialize (Hnonneg x z).
  replace (psi x z) with 0 by lra; now rewrite sqrt_0.
Qed.

(** ψ⁻ᵃ for ψ > 0 and a ≥ 0. *)
Theorem inverse_power_psd {X} a (psi : X -> X -> R) :
  0 <= a -> conditionally_negative psi -> (forall x z, 0 < psi x z) ->
  psd_kernel (fun x z => Rpower (psi x z) (- a)).
Proof.
  intros Ha Hpsi Hpositive.
  eapply psd_ext.
  - exact (completely_monotone_psd _ psi (inverse_power_monotone 1 a Rle_0_1 Ha) Hpsi Hpositive).
  - intros.
    apply Rmult_1_l.
Qed.
