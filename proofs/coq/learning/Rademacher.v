(** The Rademacher complexity of a ball of the RKHS: the lecture's Lemma 3.3. *)

From RKHS Require Export Space.

Section Rademacher.
  (** A sample is the list of its vectors k(xᵢ, ·), and a signed sample pairs each with ρᵢ. *)
  Context {H : space}.
  Implicit Types (sample : list H) (signed : list (R * H)).

  (** The mean of F over all 2ⁿ choices of signs. *)
  Fixpoint mean_over_signs sample (F : list (R * H) -> R) :=
    match sample with
    | [] => F []
    | e :: rest => (mean_over_signs rest (fun signed => F ((1, e) :: signed))
                    + mean_over_signs rest (fun signed => F ((-1, e) :: signed))) / 2
    end.

  (** Σ ρᵢ·k(xᵢ, ·), whose squared norm is ρᵀKρ. *)
  Definition signed_sum signed := combination signed fst snd.

  (** The values |Σ ρᵢ·g(xᵢ)|/n over the ball ‖g‖ ≤ r. *)
  Definition correlations n r signed (c : R) :=
    exists g, norm g <= r /\ c = Rabs (\sum_(s <- signed) fst s * inner g (snd s)) / n.

  (** For given signs the supremum is exactly r·√(ρᵀKρ)/n. *)
  Theorem supremum_for_signs n r signed :
    0 < n -> 0 <= r -> is_lub (correlations n r signed) (r * norm (signed_sum signed) / n).
  Proof.
    intros Hn Hr; set (v := signed_sum signed).
    pose proof (norm_nonneg v) as Hv.
    split.
    - intros c (g & Hg & ->); rewrite <- inner_combination_r.
      apply Rmult_le_compat_r; [auto with real |].
      apply Rle_trans with (1 := cauchy_schwarz g v); nra.
    - intros bound Hbound; apply Hbound.
      destruct Hv as [Hpositive | Hnull].
      + exists (scale (r / norm v) v).
        rewrite <- inner_combination_r; fold (signed_sum signed) v; split.
        * right; apply sqrt_lem_1; [apply norm2_nonneg | exact Hr |].
          bilinear; fold (norm2 v); rewrite <- norm_squared; field; lra.
        * replace (inner _ v) with (r * norm v); [rewrite Rabs_pos_eq; nra |].
          bilinear; fold (norm2 v); rewrite <- norm_squared; field; lra.
      + exists zero; rewrite <- inner_combination_r, <- Hnull; unfold norm; bilinear.
        rewrite sqrt_0, Rabs_R0; lra.
  Qed.

  (** Jensen's inequality, one sign at a time. The offset v carries the signs chosen so far. *)
  Lemma mean_norm_bound sample : forall c v F,
    0 <= c -> (forall signed, F signed <= c * norm (add v (signed_sum signed))) ->
    mean_over_signs sample F <= c * sqrt (norm2 v + sum sample norm2).
  Proof.
    induction sample as [| e rest IH]; intros c v F Hc HF; simpl.
    { apply Rle_trans with (1 := HF []); right; unfold norm; do 2 f_equal.
      simpl; bilinear; ring. }
    set (square sign := norm2 (add v (scale sign e)) + sum rest norm2).
    assert (Hhalf : forall sign,
      mean_over_signs rest (fun signed => F ((sign, e) :: signed)) <= c * sqrt (square sign)).
    { intros sign; apply IH; [exact Hc |].
      intros signed; apply Rle_trans with (1 := HF _); right; unfold norm; do 2 f_equal.
      simpl; bilinear; ring. }
    assert (Hroot : forall sign, sqrt (square sign) * sqrt (square sign) = square sign).
    { intros sign; apply sqrt_sqrt, Rplus_le_le_0_compat; [apply norm2_nonneg |].
      apply sum_nonneg; intros; apply norm2_nonneg. }
    assert (Hjensen : (sqrt (square 1) + sqrt (square (-1))) / 2
                      <= sqrt (norm2 v + (norm2 e + sum rest norm2))).
    { apply Rle_trans with (1 := Rle_abs _), abs_le_sqrt.
      assert (square 1 + square (-1) = 2 * (norm2 v + (norm2 e + sum rest norm2))).
      { unfold square; generalize (sum rest norm2); intros trace; bilinear; ring. }
      generalize (Hroot 1), (Hroot (-1)), (Rle_0_sqr (sqrt (square 1) - sqrt (square (-1)))).
      unfold Rsqr; lra. }
    pose proof (Hhalf 1); pose proof (Hhalf (-1)); nra.
  Qed.

  (** E sup |Σ ρᵢ·g(xᵢ)|/n ≤ r·√(tr K)/n ≤ r·K₀/√n, if every √k(xᵢ, xᵢ) ≤ K₀. *)
  Theorem rademacher_bound sample r K0 supremum :
    let n := INR (length sample) in
    0 < n -> 0 <= r -> 0 <= K0 -> (forall e, In e sample -> norm e <= K0) ->
    (forall signed, is_lub (correlations n r signed) (supremum signed)) ->
    mean_over_signs sample supremum <= r * sqrt (sum sample norm2) / n <= r * K0 / sqrt n.
  Proof.
    intros n Hn Hr HK0 Hbounded Hsupremum.
    pose proof (div_nonneg r n Hr Hn) as Hfactor.
    split.
    - apply Rle_trans with (r / n * sqrt (norm2 (@zero H) + sum sample norm2)).
      + apply mean_norm_bound; [exact Hfactor |]; intros signed.
        rewrite (is_lub_u _ _ _ (Hsupremum signed) (supremum_for_signs n r signed Hn Hr)).
        unfold norm; bilinear; rewrite !Rplus_0_l; lra.
      + unfold norm2 at 1; rewrite inner_zero_l, Rplus_0_l; lra.
    - assert (Htrace : sqrt (sum sample norm2) <= sqrt n * K0).
      { rewrite <- (sqrt_square K0 HK0), <- sqrt_mult_alt by lra.
        apply sqrt_le_1_alt; unfold n; rewrite <- sum_const.
        apply sum_le; intros e He%Hbounded.
        rewrite <- norm_squared; pose proof (norm_nonneg e); nra. }
      apply Rle_trans with (r / n * (sqrt n * K0)); [unfold Rdiv in *; nra | right].
      rewrite <- (sqrt_sqrt n) at 1 by lra.
      field; now apply Rgt_not_eq, sqrt_lt_R0.
  Qed.
End Rademacher.
