(** How far the sample's mean loss can fall short of the risk, uniformly over a ball. *)

From RKHS Require Export Rademacher Concentration.

Section Deviation.
  (** A point z has the vector e z = k(x, ·) and the outcome y z. *)
  Context {H : space} {Z : Type} (D : distribution Z) (e : Z -> H) (y : Z -> R) (K0 : R).
  Hypothesis HK0 : 0 < K0.
  Hypothesis Hbounded : forall z, In z (support D) -> norm (e z) <= K0.

  Definition loss_of (g : H) z := Rabs (y z - inner g (e z)).

  (** The ball has the radius r about [centre], and lies within [reach] of [rival]. *)
  Variables (centre rival : H) (r reach : R).
  Hypothesis Hr : 0 < r.
  Hypothesis Hreach : r + norm (sub rival centre) <= reach.

  Let regret z u := Rabs (y z - inner centre (e z) - u) - loss_of rival z.
  Let regrets g z := regret z (ball_class e r g z).

  Definition largest_optimism sample := sup (fun g => optimism D (regrets g) sample).

  Lemma regret_lipschitz z : lipschitz 1 (regret z).
  Proof. intros a b; unfold regret; by_cases; lra. Qed.

  Lemma regrets_bounded : bounded_class regrets.
  Proof. apply (composed_class _ 1 Rle_0_1 regret_lipschitz), ball_class_bounded; lra. Qed.

  (** Symmetrisation, contraction and Lemma 3.3. *)
  Lemma expected_optimism n : expectation D n largest_optimism <= 2 * (r * (K0 * sqrt (INR n))).
  Proof.
    pose proof (ball_class_bounded e r ltac:(lra)) as Hball.
    apply Rle_trans with (1 := symmetrisation _ regrets_bounded D n), Rmult_le_compat_l; [lra |].
    rewrite <- (expectation_const D n (r * _)).
    apply expectation_le; intros sample [<- Hsample].
    apply Rle_trans with (1 := contraction _ 1 Rle_0_1 regret_lipschitz _ sample Hball).
    rewrite Rmult_1_l.
    apply Rle_trans with (1 := rademacher_le_absolute _ Hball sample).
    destruct (rademacher_bound e r ltac:(lra) sample K0) as [Htrace Hdiagonal]; auto with real; lra.
  Qed.

  Lemma regret_range g z : In z (support D) -> - (reach * K0) <= regrets g z <= reach * K0.
  Proof.
    intros Hz%Hbounded.
    pose proof (inner_at_most _ _ _ _ (proj2_sig g) Hz) as Hinside.
    pose proof (inner_at_most (sub rival centre) _ (reach - r) _ ltac:(lra) Hz) as Hrival.
    rewrite inner_sub_l in Hrival.
    unfold regrets, regret, ball_class, loss_of; by_cases; lra.
  Qed.

  Lemma optimism_differences n : bounded_differences D n largest_optimism (fun _ => 2 * reach * K0).
  Proof.
    intros before z z' after [_ Hsample] Hz'.
    enough (largest_optimism (before ++ z' :: after)
            <= largest_optimism (before ++ z :: after) + 2 * reach * K0) by lra.
    apply sup_least; [apply regrets_bounded |]; intros g.
    pose proof (sup_upper _ g (optimism_bounded _ regrets_bounded D (before ++ z :: after)))
      as Hupper.
    eapply Rle_trans; [| apply Rplus_le_compat_r, Hupper].
    unfold optimism; rewrite !sum_app; simpl.
    generalize (regret_range g z (Hsample z (in_elt _ _ _))), (regret_range g z' Hz'); lra.
  Qed.

  (** McDiarmid's inequality adds the deviation to the mean. *)
  Lemma optimism_concentrates delta n :
    valid_delta delta -> (0 < n)%nat ->
    guaranteed D delta n largest_optimism (K0 * sqrt (INR n) * (2 * r + reach * deviation delta)).
  Proof.
    intros Hdelta Hn.
    assert (Hpositive : 0 < 2 * reach * K0) by (generalize (norm_nonneg (sub rival centre)); nra).
    apply guaranteed_weaken
      with (1 := concentration D delta n _ _ Hdelta Hn Hpositive (optimism_differences n)).
    generalize (expected_optimism n); lra.
  Qed.

  Lemma optimism_in_ball g sample :
    norm (sub g centre) <= r ->
    INR (length sample) * (mean D (loss_of g) - mean D (loss_of rival))
    - (sum sample (loss_of g) - sum sample (loss_of rival)) <= largest_optimism sample.
  Proof.
    intros Hinside; set (member := exist (fun g => norm g <= r) _ Hinside).
    assert (Hregret : forall z, regrets member z = loss_of g z - loss_of rival z).
    { intros z; unfold regrets, regret, ball_class, loss_of; simpl.
      rewrite inner_sub_l; do 2 f_equal; ring. }
    apply Rle_trans with (2 := sup_upper _ member (optimism_bounded _ regrets_bounded D sample)).
    rewrite <- sum_const, <- mean_minus; right; unfold optimism.
    rewrite !sum_minus; apply sum_ext; intros z _.
    now rewrite Hregret, (mean_ext D _ _ (fun z _ => Hregret z)).
  Qed.
End Deviation.
