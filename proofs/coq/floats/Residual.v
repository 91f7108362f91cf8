(** The test in floats that proves a matrix PSD: certify/psd/factor.py. *)

From RKHS Require Export Products.

Section Residual.
  Context {model : rounding}.

  Lemma scaling_error_large : 4 * two_to MAX_SCALE_EXPONENT * underflow <= SCALING_ERROR.
  Proof.
    replace 4 with (two_to 2) by (unfold two_to; simpl; lra).
    rewrite underflow_power, <- !two_to_plus; unfold SCALING_ERROR; rewrite Rmult_1_l.
    now apply two_to_le.
  Qed.

  Lemma largest_scale : 2 ^ 60 <= two_to MAX_SCALE_EXPONENT.
  Proof. now apply (two_to_le 60). Qed.

  (** [ScaledMatrix]: an entry k·2ᵉ·2ᶠ, or the sum of two, is within u·|itself| + SCALING_ERROR. *)
  Theorem scaled_entry_error k e f k' e' f' :
    is_float k -> is_float k' -> (f <= MAX_SCALE_EXPONENT /\ f' <= MAX_SCALE_EXPONENT)%Z ->
    let computed := k ⊗ two_to e ⊗ two_to f ⊕ k' ⊗ two_to e' ⊗ two_to f' in
    Rabs (computed - (k * two_to e * two_to f + k' * two_to e' * two_to f'))
    <= roundoff * Rabs computed + SCALING_ERROR.
  Proof.
    assert (Hone : forall k e f, is_float k -> (f <= MAX_SCALE_EXPONENT)%Z ->
      Rabs (k ⊗ two_to e ⊗ two_to f - k * two_to e * two_to f)
      <= two_to MAX_SCALE_EXPONENT * underflow + underflow).
    { clear.
      intros k e f Hk Hf%two_to_le; pose proof (two_to_pos f); pose proof underflow_pos.
      generalize (rnd_scaling_error k e Hk), (rnd_scaling_error _ f (rnd_float (k * two_to e))).
      rewrite !abs_le_iff; intros Hfirst Hsecond; split; nra. }
    intros Hk Hk' [Hf Hf'] computed.
    pose proof scaling_error_large.
    pose proof underflow_pos.
    assert (Hlarge : 2 ^ 60 * underflow <= two_to MAX_SCALE_EXPONENT * underflow)
      by (pose proof largest_scale; nra).
    generalize (Hone k e f Hk Hf), (Hone k' e' f' Hk' Hf').
    generalize (rnd_error_result (k ⊗ two_to e ⊗ two_to f + k' ⊗ two_to e' ⊗ two_to f')).
    fold computed.
    rewrite !abs_le_iff; lra.
  Qed.

  Context {T : Type} (I : list T) (A rounded_A U held product : T -> T -> R).
  Variables column_sums product_sums residual_sums : T -> R.

  Let residual i j := rounded_A i j ⊖ product i j.

  (** What [residual_is_dominant] computes, with each sum in any order. The array [held] has U as
      its upper triangle, and one triangle of the residual stands for both. *)
  Record residual_computed : Prop := {
    rounds_A : forall i j, In i I -> In j I ->
      Rabs (rounded_A i j - A i j) <= roundoff * Rabs (rounded_A i j) + SCALING_ERROR;
    mirrored : symmetric_on I residual;
    holds_U : forall i k, Rabs (U i k) <= Rabs (held i k) /\ is_float (held i k);
    multiplied : forall i j, adds_up (fun k => U i k * U j k) I (product i j);
    columns_summed : forall k, adds_up (fun j => Rabs (held j k)) I (column_sums k);
    products_summed :
      forall i, adds_up (fun k => Rabs (held i k) * column_sums k) I (product_sums i);
    residuals_summed : forall i, adds_up (fun j => Rabs (residual i j)) I (residual_sums i) }.

  Let size i j := \sum_(k <- I) Rabs (held i k) * Rabs (held j k).
  Let error i j :=
    growth 3 * Rabs (residual i j) + gamma (count I + 2) * size i j + 2 * SCALING_ERROR.

  Lemma entry_error i j :
    fits I -> residual_computed -> In i I -> In j I ->
    Rabs (A i j - outer I (fun _ => 1) U i j - residual i j) <= error i j.
  Proof.
    intros Hfits Hrun Hi Hj.
    set (exact := \sum_(k <- I) U i k * U j k).
    replace (outer _ _ _ i j) with exact by (apply sum_ext; intros; ring).
    assert (Hsize : \sum_(k <- I) Rabs (U i k * U j k) <= size i j).
    { rewrite abs_products; apply sum_le; intros k _.
      apply Rmult_le_compat; auto with floats; apply Hrun. }
    pose proof (Rle_trans _ _ _ (sum_abs _ _) Hsize : Rabs exact <= _) as Hexact.
    pose proof (Rabs_pos exact).
    pose proof (growth_range (count I) ltac:(counting)) as Hgrowth.
    assert (Hproduct : Rabs (product i j - exact) <= growth (count I) * size i j + spare / 4).
    { eapply Rle_trans; [apply (accurate_growth _ _ _ _ _ (count I)
        (accurate_dot _ _ _ (multiplied Hrun i j) Hfits)); counting | nra]. }
    assert (Hgamma : (growth (count I) + growth 2) * size i j <= gamma (count I + 2) * size i j).
    { rewrite <- growth_plus; apply Rmult_le_compat_r; [lra | apply gamma_bounds; counting]. }
    assert (Hsecond_order : growth (count I) * size i j <= / 2 ^ 14 * size i j) by nra.
    assert (Hunderflows : 0 < 2 ^ 60 * underflow <= SCALING_ERROR).
    { generalize scaling_error_large, largest_scale, underflow_pos; nra. }
    pose proof (rnd_error_result (rounded_A i j - product i j)) as Hsubtraction.
    fold (residual i j) in Hsubtraction.
    assert (Hentry : Rabs (rounded_A i j) <= Rabs (residual i j - (rounded_A i j - product i j))
                     + Rabs (residual i j) + Rabs (product i j - exact) + Rabs exact) by (by_cases;
                         lra).
    apply Rle_trans with (Rabs (rounded_A i j - A i j) + Rabs (product i j - exact)
                          + Rabs (residual i j - (rounded_A i j - product i j))); [by_cases; lra |].
    generalize (rounds_A Hrun i j Hi Hj), (Rabs_pos (residual i j)).
    unfold error.
    unfold growth at 1.
    unfold growth at 2 in Hgamma.
    unfold spare, roundoff in *; lra.
  Qed.

  (** If twice each diagonal entry of the computed residual exceeds [dominance_bound], A is PSD. *)
  Theorem dominance_proves_psd :
    fits I -> residual_computed ->
    (forall i, In i I ->
      2 ⊗ residual i i > dominance_bound (residual_sums i) (product_sums i) (count I)) ->
    psd I A.
  Proof.
    intros Hfits Hrun Htest.
    apply (residual_dominant_psd I A I (fun _ => 1) U residual error);
      [intros; lra | apply Hrun | | |].
    - intros i j Hi Hj.
      unfold error.
      rewrite (mirrored Hrun i j Hi Hj).
      replace (size i j) with (size j i); [reflexivity | apply sum_ext; intros; ring].
    - intros i j.
      now apply entry_error.
    - intros i Hi.
      apply Rle_trans with (dominance_bound (residual_sums i) (product_sums i) (count I)).
      2: { apply Rnot_lt_le; intros Hless%Rlt_le%rnd_le; [| apply cover_float].
           specialize (Htest i Hi).
           lra. }
      assert (Hscaling : 0 <= SCALING_ERROR)
        by (generalize scaling_error_large, largest_scale, underflow_pos; nra).
      assert (Hcount : 0 <= IZR (2 * count I)) by (apply IZR_le; counting).
      pose proof (residuals_summed Hrun i) as Hresiduals.
      assert (Hproducts : short (2 * count I) (2 * count I) (product_sums i)
                                (\sum_(k <- I) Rabs (held i k) * (\sum_(j <- I) Rabs (held j k)))).
      { eapply short_weaken; [eapply short_adds_up; [apply Hrun | exact Hfits | |] | |].
        - intros k _.
          pose proof (columns_summed Hrun k) as Hcolumn.
          pose proof (fun j => proj2 (holds_U Hrun j k)).
          count_roundings.
        - counting.
        - counting.
        - counting. }
      eapply below_cover; [apply (short_enlarged 3); [count_roundings | lia] | counting |].
      replace (\sum_(k <- I) Rabs (held i k) * _) with (\sum_(j <- I) size i j)
        by (unfold size; rewrite sum_swap; apply sum_ext; intros; now rewrite sum_mult_l).
      unfold error.
      rewrite <- !sum_plus, sum_count, <- !sum_mult_l, mult_IZR in *.
      assert (Hrest :
        0 <= gamma (count I + 2) * (\sum_(j <- I) size i j) + 2 * IZR (count I) * SCALING_ERROR)
        by (unfold size; nonneg).
      change (sum I (size i)) with (\sum_(j <- I) size i j).
      pose proof (Rmult_le_pos _ _ (growth_nonneg 3 ltac:(lia)) Hrest).
      pose proof spare_large.
      lra.
  Qed.
End Residual.
