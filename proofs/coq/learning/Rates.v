(** The learning rates, from the sample to the excess risk: rates.guarantee. *)

From RKHS Require Export Estimation Approximation.

Section Estimator.
  Context {X : Type} {H : space} (feature : X -> H).

  (** Σ |yᵢ − g(xᵢ)|/n + λ‖g‖². *)
  Definition empirical_objective lam (sample : list (X * R)) g :=
    (\sum_(z <- sample) Rabs (snd z - as_function feature g (fst z))) / INR (length sample)
    + lam * norm2 g.

  (** For each sample, [fit] returns a minimiser over the whole space. *)
  Definition is_estimator lam (fit : list (X * R) -> H) :=
    forall sample g, empirical_objective lam sample (fit sample)
      <= empirical_objective lam sample g.

  Lemma empirical_objective_is lam sample g :
    empirical_objective lam sample g
    = J (fun z => feature (fst z)) snd (fun _ => / INR (length sample)) lam sample g.
  Proof. unfold J; rewrite <- sum_mult_l, Rmult_comm; reflexivity. Qed.

  Theorem estimator_exists lam : 0 < lam -> exists fit, is_estimator lam fit.
  Proof.
    intros Hlam.
    apply (functional_choice (fun sample f => forall g,
             empirical_objective lam sample f <= empirical_objective lam sample g)).
    intros [| z rest].
    - exists zero; intros g.
      generalize (norm2_nonneg g); unfold empirical_objective; simpl; bilinear; nra.
    - edestruct (absolute_minimiser_exists (fun z => feature (fst z)) snd
                   (fun _ => / INR (length (z :: rest))) lam Hlam) as [f Hf].
      + intros _; apply Rlt_le, Rinv_0_lt_compat, lt_0_INR; simpl; lia.
      + exists f; intros g; rewrite !empirical_objective_is; apply Hf.
  Qed.
End Estimator.

(** The lecture's hypotheses, but for the range of Y. *)
Definition setting {X} {H : space} (k : X -> X -> R) (feature : X -> H) P fstar s B K0 :=
  reproduces k feature /\ 0 < K0 /\ (forall x, In x (support (inputs P)) -> k x x <= K0 * K0)
  /\ 0 < s <= 1 /\ 0 < B /\ source_condition (inputs P) k fstar s B.

Section Rates.
  Context {X : Type} {H : space} (k : X -> X -> R) (feature : X -> H) (P : population X).
  Variables (fstar : X -> R) (s B K0 : R) (n : nat) (delta : option R) (fit : list (X * R) -> H).
  Hypothesis Hsetting : setting k feature P fstar s B K0.
  Hypotheses (Hn : (0 < n)%nat) (Hdelta : valid_delta delta).

  Local Notation e := (fun z : X * R => feature (fst z)).
  Local Notation excess f := (risk P (as_function feature f) - risk P fstar).
  Local Notation excess_at_most :=
    (guaranteed (joint P) delta n (fun sample => excess (fit sample))).

  (** Excess risk ≤ A(λ) + estimation error, at every λ and for either bound on that error. *)
  Theorem excess_risk_bounds lam :
    0 < lam -> is_estimator feature lam fit ->
    exists A, (forall f, A <= excess f + lam * norm2 f)
      /\ excess_at_most (A + stability_error lam (INR n) K0 delta)
      /\ forall M, 0 < M -> always P (fun y => Rabs y <= M) ->
           excess_at_most (A + uniform_error lam (INR n) K0 M delta).
  Proof.
    intros Hlam Hfit; destruct Hsetting as (Hreproduces & HK0 & Hdiagonal & _).
    destruct (absolute_minimiser_exists e snd _ lam Hlam (mass_nonneg (joint P))
      (support (joint P)))
      as [best Hbest].
    assert (Hbounded : forall z, In z (support (joint P)) -> norm (e z) <= K0).
    { intros z [Hx _]%in_joint.
      apply norm_le; [lra |].
      unfold norm2; rewrite Hreproduces; now apply Hdiagonal. }
    assert (Hminimises : forall sample g, drawn (joint P) n sample ->
              J e snd (fun _ => / INR n) lam sample (fit sample)
                <= J e snd (fun _ => / INR n) lam sample g).
    { intros sample g [<- _]; rewrite <- !empirical_objective_is; apply Hfit. }
    assert (Hrisk : forall f, risk P (as_function feature f) = mean (joint P) (loss_of e snd f)).
    { intros f; now rewrite risk_joint. }
    exists (J e snd (mass (joint P)) lam (support (joint P)) best - risk P fstar); repeat split.
    - intros f; generalize (Hbest f).
      rewrite Hrisk, (population_J_is _ _ _ _ f); lra.
    - pose proof (stability_bound _ e snd K0 lam n HK0 Hlam Hn Hbounded fit best Hminimises Hbest
                                  delta Hdelta) as Hestimation.
      apply (guaranteed_affine _ _ _ 1 (- risk P fstar) _ _ _ _ Hestimation).
      all: intros; rewrite ?Hrisk; lra.
    - intros M HM Hrange.
      assert (Houtcomes : forall z, In z (support (joint P)) -> Rabs (snd z) <= M).
      { intros z [Hx Hy]%in_joint; exact (Hrange _ _ Hx Hy). }
      pose proof (uniform_bound _ e snd K0 lam n HK0 Hlam Hn Hbounded fit best Hminimises Hbest
                                M delta HM Houtcomes Hdelta) as Hestimation.
      apply (guaranteed_affine _ _ _ 1 (- risk P fstar) _ _ _ _ Hestimation).
      all: intros; rewrite ?Hrisk; lra.
  Qed.

  (** The lecture's rate, n^(−s/(2(1+s))). *)
  Theorem lecture_rate M :
    0 < M -> always P (fun y => Rabs y <= M) ->
    is_estimator feature (lecture_lam (INR n) s B K0 M delta) fit ->
    excess_at_most (lecture_risk (INR n) s B K0 M delta).
  Proof.
    intros HM Hrange Hfit.
    assert (Hlam : 0 < lecture_lam (INR n) s B K0 M delta) by apply power_positive.
    destruct (excess_risk_bounds _ Hlam Hfit) as (A & HA & _ & Huniform).
    destruct Hsetting as (Hreproduces & HK0 & _ & Hs & HB & Hsource).
    apply guaranteed_weaken with (1 := Huniform M HM Hrange).
    rewrite <- lecture_tuned by auto using lt_0_INR.
    now apply Rplus_le_compat_r, (approximation_error k feature P fstar).
  Qed.

  (** The same route with the sharp approximation error gives n^(−s/(2+s)). *)
  Theorem uniform_rate M :
    0 < M -> always P (fun y => Rabs y <= M) ->
    is_estimator feature (uniform_lam (INR n) s B K0 M delta) fit ->
    excess_at_most (uniform_risk (INR n) s B K0 M delta).
  Proof.
    intros HM Hrange Hfit.
    assert (Hlam : 0 < uniform_lam (INR n) s B K0 M delta) by apply power_positive.
    destruct (excess_risk_bounds _ Hlam Hfit) as (A & HA & _ & Huniform).
    destruct Hsetting as (Hreproduces & HK0 & _ & Hs & HB & Hsource).
    apply guaranteed_weaken with (1 := Huniform M HM Hrange).
    rewrite <- uniform_tuned by auto using lt_0_INR.
    now apply Rplus_le_compat_r, (approximation_error k feature P fstar).
  Qed.

  (** Stability gives n^(−s/2). *)
  Theorem stability_rate :
    is_estimator feature (stability_lam (INR n) s B K0 delta) fit ->
    excess_at_most (stability_risk (INR n) s B K0 delta).
  Proof.
    intros Hfit; pose proof Hsetting as (Hreproduces & HK0 & _ & Hs & HB & Hsource).
    assert (Hlam : 0 < stability_lam (INR n) s B K0 delta) by now apply stability_lam_positive.
    destruct (excess_risk_bounds _ Hlam Hfit) as (A & HA & Hstability & _).
    apply guaranteed_weaken with (1 := Hstability).
    rewrite <- stability_tuned by auto using lt_0_INR.
    now apply Rplus_le_compat_r, (approximation_error k feature P fstar).
  Qed.
End Rates.
