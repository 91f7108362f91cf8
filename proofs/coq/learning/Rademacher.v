(** The Rademacher complexity of a ball of the RKHS: the lecture's Lemma 3.3. *)

From RKHS Require Export Space Symmetrisation.

Section Rademacher.
  (** e z stands for k(x, ·) at the point z. *)
  Context {H : space} {Z : Type} (e : Z -> H) (r : R).
  Hypothesis Hr : 0 <= r.

  (** The functions of norm at most r. *)
  Definition ball_class (g : {g : H | norm g <= r}) z := inner (proj1_sig g) (e z).

  Lemma zero_in_ball : norm (@zero H) <= r.
  Proof. apply norm_le; [exact Hr | bilinear; nra]. Qed.

  Lemma ball_class_bounded : bounded_class ball_class.
  Proof.
    split; [exact (inhabits (exist _ zero zero_in_ball)) |]; intros z.
    exists (r * norm (e z)); intros [g Hg].
    apply abs_le_iff, inner_at_most; [exact Hg | apply Rle_refl].
  Qed.

  (** Σ ρᵢ·k(xᵢ, ·), whose squared norm is ρᵀKρ. *)
  Definition signed_sum (signed : list (R * Z)) := combination signed fst (fun s => e (snd s)).

  (** For given signs the supremum is exactly r·√(ρᵀKρ). *)
  Theorem supremum_for_signs signed :
    sup (fun g => Rabs (correlation (ball_class g) signed)) = r * norm (signed_sum signed).
  Proof.
    set (v := signed_sum signed).
    assert (Hinner : forall g, correlation (ball_class g) signed = inner (proj1_sig g) v).
    { intros g; symmetry; apply inner_combination_r. }
    assert (Hattained : exists g, norm g <= r /\ inner g v = r * norm v).
    { destruct (norm_nonneg v) as [Hpositive | <-].
      - exists (scale (r / norm v) v); split; [apply norm_le; [exact Hr | right] |].
        all: bilinear; fold (norm2 v); rewrite <- norm_squared; field; lra.
      - exists zero; split; [apply zero_in_ball | bilinear; ring]. }
    apply Rle_antisym.
    - apply sup_least; [apply ball_class_bounded |]; intros g.
      rewrite Hinner.
      apply abs_le_iff, inner_at_most; [apply (proj2_sig g) | apply Rle_refl].
    - destruct Hattained as (g & Hg & <-).
      pose proof (bounded_abs _ (correlation_bounded _ signed ball_class_bounded)) as Hbounded.
      apply Rle_trans with (2 := sup_upper _ (exist _ g Hg) Hbounded).
      rewrite Hinner; apply Rle_abs.
  Qed.

  Definition trace sample := \sum_(z <- sample) norm2 (e z).

  (** Jensen's inequality, one sign at a time. The offset v carries the signs chosen so far. *)
  Lemma mean_norm_bound sample : forall v,
    mean_over_signs sample (fun signed => norm (add v (signed_sum signed)))
    <= sqrt (norm2 v + trace sample).
  Proof.
    induction sample as [| z rest IH]; intros v; cbn [mean_over_signs].
    { right; unfold norm, trace; simpl; bilinear; f_equal; ring. }
    set (square sign := norm2 (add v (scale sign (e z))) + trace rest).
    assert (Hhalf : forall sign,
      mean_over_signs rest (fun signed => norm (add v (signed_sum ((sign, z) :: signed))))
      <= sqrt (square sign)).
    { intros sign; apply Rle_trans with (2 := IH _), mean_over_signs_le; intros signed.
      right; unfold norm; simpl; bilinear; f_equal; ring. }
    assert (Hroot : forall sign, sqrt (square sign) * sqrt (square sign) = square sign).
    { intros sign; apply sqrt_sqrt, Rplus_le_le_0_compat; [apply norm2_nonneg |].
      apply sum_nonneg; intros; apply norm2_nonneg. }
    apply Rle_trans with ((sqrt (square 1) + sqrt (square (-1))) / 2).
    { generalize (Hhalf 1), (Hhalf (-1)); lra. }
    apply Rle_trans with (1 := Rle_abs _), abs_le_sqrt.
    assert (Hparallelogram : square 1 + square (-1) = 2 * (norm2 v + trace (z :: rest))).
    { change (trace (z :: rest)) with (norm2 (e z) + trace rest).
      unfold square; bilinear; ring. }
    generalize (Hroot 1), (Hroot (-1)), (Rle_0_sqr (sqrt (square 1) - sqrt (square (-1)))).
    unfold Rsqr; lra.
  Qed.

  (** E sup |Σ ρᵢ·g(xᵢ)| ≤ r·√(tr K) ≤ r·K₀·√n, if every √k(xᵢ, xᵢ) ≤ K₀. *)
  Theorem rademacher_bound sample K0 :
    0 <= K0 -> (forall z, In z sample -> norm (e z) <= K0) ->
    absolute_rademacher ball_class sample <= r * sqrt (trace sample)
    <= r * (K0 * sqrt (INR (length sample))).
  Proof.
    intros HK0 Hbounded; split.
    - replace (trace sample) with (norm2 (@zero H) + trace sample) by (bilinear; ring).
      apply Rle_trans with (2 := Rmult_le_compat_l _ _ _ Hr (mean_norm_bound sample zero)).
      rewrite mean_over_signs_scale.
      apply mean_over_signs_le; intros signed.
      rewrite supremum_for_signs.
      unfold norm; bilinear; rewrite !Rplus_0_l; lra.
    - apply Rmult_le_compat_l; [exact Hr |].
      rewrite <- (sqrt_square K0 HK0), Rmult_comm, <- sqrt_mult_alt, <- sum_const by apply pos_INR.
      apply sqrt_le_1_alt, sum_le; intros z Hz%Hbounded.
      now apply inner_at_most.
  Qed.
End Rademacher.
