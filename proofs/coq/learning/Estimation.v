(** The estimation error: how far the risk of the sample's minimiser can exceed the least value of
    R(f) + λ‖f‖². Neither bound depends on the number of points in the support. *)

From RKHS Require Export AbsoluteLoss Deviation Constants.

Section Estimation.
  Context {H : space} {Z : Type} (D : distribution Z) (e : Z -> H) (y : Z -> R).
  Variables (K0 lam : R) (n : nat).
  Hypotheses (HK0 : 0 < K0) (Hlam : 0 < lam) (Hn : (0 < n)%nat).
  Hypothesis Hbounded : forall z, In z (support D) -> norm (e z) <= K0.

  Local Notation loss := (loss_of e y).
  Local Notation population_J := (J e y (mass D) lam (support D)).
  Local Notation sample_J := (J e y (fun _ => / INR n) lam).

  (** f̂ and f_λ. *)
  Variables (fit : list Z -> H) (best : H).
  Hypothesis Hfit :
    forall sample g, drawn D n sample -> sample_J sample (fit sample) <= sample_J sample g.
  Hypothesis Hbest : forall g, population_J best <= population_J g.

  Let Hsize : 0 < INR n := lt_0_INR n Hn.
  Let Hshare (_ : Z) : 0 <= / INR n := Rlt_le _ _ (Rinv_0_lt_compat _ Hsize).

  Lemma population_J_is g : population_J g = mean D (loss g) + lam * norm2 g.
  Proof. reflexivity. Qed.

  Lemma sample_J_is sample g : sample_J sample g = / INR n * sum sample (loss g) + lam * norm2 g.
  Proof. now rewrite sum_mult_l. Qed.

  Lemma risk_below_J g : mean D (loss g) <= population_J g.
  Proof. rewrite population_J_is; generalize (norm2_nonneg g); nra. Qed.

  (** The penalty is the same in both objectives. *)
  Lemma objectives_close centre r g sample :
    0 < r -> drawn D n sample -> norm (sub g centre) <= r ->
    population_J g - population_J best - (sample_J sample g - sample_J sample best)
    <= / INR n * largest_optimism D e y centre best r sample.
  Proof.
    intros Hr [Hlength _] Hinside.
    eapply Rle_trans; [| apply Rmult_le_compat_l, (optimism_in_ball D e y centre best r Hr g)].
    - rewrite !population_J_is, !sample_J_is, Hlength; right; field; lra.
    - auto with real.
    - exact Hinside.
  Qed.

  (** The lecture's route: both f̂ and f_λ lie in the ball of radius √(M/(2λ)). *)
  Theorem uniform_bound M delta :
    0 < M -> (forall z, In z (support D) -> Rabs (y z) <= M) -> valid_delta delta ->
    guaranteed D delta n (fun sample => mean D (loss (fit sample)))
               (population_J best + uniform_error lam (INR n) K0 M delta).
  Proof.
    intros HM Hrange Hdelta; set (r := sqrt (M / (2 * lam))).
    assert (Hr : 0 < r) by (unfold r; positivity).
    assert (Hreach : r + norm (sub best zero) <= 2 * r).
    { pose proof (radius e y _ lam Hlam (mass_nonneg D) K0 ltac:(lra) _ M best
                         (mass_total D) Hrange Hbounded Hbest) as Hradius.
      rewrite norm_sub_zero; revert Hradius; fold r; by_cases; lra. }
    pose proof (optimism_concentrates D e y K0 HK0 Hbounded _ _ _ _ Hr Hreach delta n Hdelta Hn)
      as Htail.
    apply (guaranteed_affine D delta n (/ INR n) (population_J best) _ _ _ _ Htail);
      [auto with real | |].
    - intros sample Hdrawn.
      assert (Hinside : norm (sub (fit sample) zero) <= r).
      { rewrite norm_sub_zero; eapply Rle_trans; [| apply Rmin_l].
        pose proof Hdrawn as [Hlength Hsupport].
        apply (radius e y _ lam Hlam Hshare K0 ltac:(lra) sample); auto.
        rewrite sum_const, Hlength; field; lra. }
      pose proof (objectives_close zero r _ sample Hr Hdrawn Hinside) as Hclose.
      generalize (Hfit sample best Hdrawn), (risk_below_J (fit sample)); lra.
    - pose proof (deviation_nonneg delta) as Hdeviation.
      rewrite Rplus_comm; right; f_equal.
      transitivity (K0 * sqrt (INR n) * 2 * r * (1 + deviation delta) / INR n); [field; lra |].
      unfold uniform_error, r; same_powers.
  Qed.

  (** If f̂ lay outside the ball of radius ρ about f_λ, strong convexity would set the two
      objectives more than 2λρ² apart where the segment between them leaves the ball. *)
  Lemma localisation rho sample :
    0 < rho -> drawn D n sample ->
    (forall g, norm (sub g best) <= rho ->
       population_J g - population_J best - (sample_J sample g - sample_J sample best)
       <= 2 * lam * (rho * rho)) ->
    norm (sub (fit sample) best) <= rho.
  Proof.
    intros Hrho Hdrawn Hclose; apply Rnot_lt_le; intros Houtside.
    set (f := fit sample) in *; set (t := rho / norm (sub f best)).
    assert (Hscale : t * norm (sub f best) = rho) by (unfold t; field; lra).
    assert (Ht : 0 < t < 1) by nra.
    set (g := add (scale (1 - t) best) (scale t f)).
    assert (Hedge : rho * rho = t * t * norm2 (sub f best))
      by (rewrite <- Hscale, <- norm_squared; ring).
    assert (Hg : norm2 (sub g best) = rho * rho) by (rewrite Hedge; unfold g; bilinear; ring).
    specialize (Hclose g (norm_le _ rho ltac:(lra) (Req_le _ _ Hg))).
    pose proof (absolute_growth e y _ lam Hlam (mass_nonneg D) _ best g Hbest) as Hrises.
    pose proof (absolute_convex e y _ lam Hlam Hshare sample f best t ltac:(lra)) as Hconvex.
    pose proof (absolute_growth e y _ lam Hlam Hshare _ f best (fun g => Hfit sample g Hdrawn))
      as Hfalls.
    replace (norm2 (sub best f)) with (norm2 (sub f best)) in Hfalls by (bilinear; ring).
    apply (Rmult_le_compat_l t) in Hfalls; [| lra].
    assert (Hmargin : 0 < lam * t * (1 - t) * norm2 (sub f best))
      by (rewrite <- norm_squared; positivity).
    fold g in Hconvex; rewrite Hg in Hrises; rewrite Hedge in *; lra.
  Qed.

  Lemma stability_in_probability d :
    0 < d < 1 ->
    guaranteed D (Some d) n (fun sample => mean D (loss (fit sample)))
               (population_J best + stability_error lam (INR n) K0 (Some d)).
  Proof.
    intros Hd; pose proof (stability_factor_positive (Some d)) as Hfactor.
    set (v := stability_factor (Some d)) in *; set (rho := v * K0 / (2 * lam * sqrt (INR n))).
    assert (Hrho : 0 < rho) by (unfold rho; positivity).
    assert (Hreach : rho + norm (sub best best) <= rho).
    { enough (norm (sub best best) <= 0) by lra.
      apply norm_le; bilinear; lra. }
    pose proof (optimism_concentrates D e y K0 HK0 Hbounded _ _ _ _ Hrho Hreach (Some d) n Hd Hn)
      as Htail.
    apply Rle_trans with (1 := Htail), probability_le; intros sample Hdrawn Hsmall.
    assert (Hclose : forall g, norm (sub g best) <= rho ->
       population_J g - population_J best - (sample_J sample g - sample_J sample best)
       <= 2 * lam * (rho * rho)).
    { intros g Hinside.
      apply Rle_trans with (1 := objectives_close best rho g sample Hrho Hdrawn Hinside).
      eapply Rle_trans; [apply Rmult_le_compat_l, Hsmall; auto with real | right].
      transitivity (K0 * sqrt (INR n) * rho * v / INR n); [unfold v; simpl; field; lra |].
      unfold rho; same_powers. }
    replace (stability_error _ _ _ _) with (2 * lam * (rho * rho))
      by (unfold stability_error, rho; fold v; same_powers).
    specialize (Hclose _ (localisation rho sample Hrho Hdrawn Hclose)).
    generalize (Hfit sample best Hdrawn), (risk_below_J (fit sample)); lra.
  Qed.

  (** Let h minimise the objective with one more point, each still of weight 1/n. At that point f̂
      loses little more than h does, and for h all n + 1 points are alike. *)
  Lemma stability_in_expectation :
    expectation D n (fun sample => mean D (loss (fit sample)))
    <= population_J best + stability_error lam (INR n) K0 None.
  Proof.
    destruct (functional_choice _ (absolute_minimiser_exists e y _ lam Hlam Hshare)) as [h Hh].
    set (own_loss := mean D (fun z => expectation D n (fun rest => loss (h (z :: rest)) z))).
    assert (Hone_more : expectation D n (fun sample => mean D (loss (fit sample)))
                        <= own_loss + stability_error lam (INR n) K0 None).
    { eapply Rle_trans;
        [right; apply (expectation_mean D n (fun z sample => loss (fit sample) z)) |].
      unfold own_loss; rewrite <- (mean_const D (stability_error _ _ _ _)), <- mean_plus.
      apply mean_le; intros z Hz%Hbounded.
      rewrite <- (Rmult_1_l (expectation D n (fun rest => loss (h _) z))).
      apply expectation_affine; intros sample Hdrawn.
      destruct (one_point_stability e y _ lam Hlam Hshare K0 ltac:(lra) [] z sample _ _ Hz
                  (Hh _) (fun g => Hfit sample g Hdrawn)) as [_ Hstep].
      replace (stability_error _ _ _ _) with (K0 * (/ INR n * K0 / (2 * lam)))
        by (unfold stability_error; simpl; field; lra).
      unfold loss_of; simpl in Hstep; lra. }
    assert (Hsymmetric : forall sample sample' z,
              Permutation sample sample' -> loss (h sample) z = loss (h sample') z).
    { intros sample sample' z Hpermuted.
      assert (Hsame : forall g, sample_J sample g = sample_J sample' g).
      { intros g; now rewrite !sample_J_is, (sum_permutation _ _ _ Hpermuted). }
      pose proof (absolute_growth e y _ lam Hlam Hshare _ _ (h sample') (Hh sample)) as Hgrowth.
      rewrite !Hsame in Hgrowth.
      assert (Hnull : norm2 (sub (h sample') (h sample)) = 0).
      { generalize (Hh sample' (h sample)), (norm2_nonneg (sub (h sample') (h sample))); nra. }
      apply (null_orthogonal _ (e z)) in Hnull; rewrite inner_sub_l in Hnull.
      unfold loss_of; do 2 f_equal; lra. }
    assert (Hcompared : expectation D (S n) (fun sample => sum sample (loss (h sample)))
              <= 1 * expectation D (S n) (fun sample => sum sample (loss best))
                 + INR n * (lam * norm2 best)).
    { apply expectation_affine; intros sample _.
      apply (Rmult_le_reg_l (/ INR n)); [auto with real |].
      rewrite Rmult_plus_distr_l, <- (Rmult_assoc _ (INR n)), Rinv_l by lra.
      generalize (Hh sample best), (norm2_nonneg (h sample)).
      rewrite !sample_J_is; nra. }
    pose proof (exchangeable D n (fun sample => loss (h sample)) Hsymmetric) as Hown.
    pose proof (exchangeable D n (fun _ => loss best) ltac:(easy)) as Hfixed.
    pose proof (mean_ext D _ (loss best) (fun z _ => expectation_const D n (loss best z))) as Hrisk.
    cbv beta in Hown, Hfixed; fold own_loss in Hown.
    pose proof (Rmult_le_pos lam _ ltac:(lra) (norm2_nonneg best)) as Hpenalty.
    enough (own_loss <= population_J best) by lra.
    rewrite population_J_is, <- Hrisk; nra.
  Qed.

  (** Beyond the lecture: an error of order 1/(λn), with no bound on Y. *)
  Theorem stability_bound delta :
    valid_delta delta ->
    guaranteed D delta n (fun sample => mean D (loss (fit sample)))
               (population_J best + stability_error lam (INR n) K0 delta).
  Proof.
    destruct delta as [d |]; [apply stability_in_probability | intros _].
    apply stability_in_expectation.
  Qed.
End Estimation.
