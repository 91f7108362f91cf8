(** The lecture's own problem, with the absolute loss and no intercept: the radius of its minimiser,
    and how far one point can move it. *)

From RKHS Require Export Existence.

Lemma absolute_value y r : value (form_of Absolute y) r = Rabs r.
Proof. unfold value, shortfall, gain; simpl; by_cases; lra. Qed.

(** From 2λd² ≤ K₀·d to d ≤ K₀/(2λ). *)
Lemma cancel_distance lam K0 d :
  0 < lam -> 0 <= K0 -> 2 * lam * (d * d) <= K0 * d -> d <= K0 / (2 * lam).
Proof.
  intros Hlam HK0 Hbound.
  apply le_div_iff; [lra |].
  destruct (Rle_dec d 0); nra.
Qed.

Section AbsoluteLoss.
  Context {H : space} {Row : Type} (e : Row -> H) (y p : Row -> R) (lambda : R).
  Hypothesis Hlambda : 0 < lambda.
  Hypothesis Hp : forall i, 0 <= p i.

  Definition absolute_problem I := {|
    rows := I; feature := e; target := y; share := p; lam := lambda;
    form i := form_of Absolute (y i); has_intercept := false |}.

  Definition J I g := \sum_(i <- I) p i * Rabs (y i - inner g (e i)) + lambda * norm2 g.

  Lemma absolute_posed I : well_posed (absolute_problem I).
  Proof. split; auto; intros i _; now apply form_of_valid. Qed.

  Lemma absolute_objective I g : objective (absolute_problem I) g 0 = J I g.
  Proof.
    apply Rplus_eq_compat_r, sum_ext; intros i _.
    unfold residual; cbn [form share target feature absolute_problem].
    now rewrite absolute_value, Rminus_0_r.
  Qed.

  Lemma absolute_minimiser_exists I : exists best, forall g, J I best <= J I g.
  Proof.
    destruct (minimiser_exists _ (absolute_posed I)) as (best & b & Hb & Hbest).
    rewrite (Hb eq_refl) in Hbest.
    exists best; intros g.
    rewrite <- !absolute_objective; now apply Hbest.
  Qed.

  Lemma absolute_convex I f g t :
    0 <= t <= 1 ->
    J I (add (scale (1 - t) g) (scale t f))
    <= (1 - t) * J I g + t * J I f - lambda * t * (1 - t) * norm2 (sub f g).
  Proof.
    intros Ht%(strongly_convex _ (absolute_posed I) f 0 g 0).
    now rewrite !Rmult_0_r, Rplus_0_r, !absolute_objective in Ht.
  Qed.

  Lemma absolute_growth I best g :
    (forall g, J I best <= J I g) -> lambda * norm2 (sub g best) <= J I g - J I best.
  Proof.
    intros Hbest; rewrite <- !absolute_objective.
    apply (quadratic_growth _ (absolute_posed I)); [split |]; try easy.
    intros g' b' Hb'; rewrite (Hb' eq_refl), !absolute_objective; apply Hbest.
  Qed.

  Variable K0 : R.
  Hypothesis HK0 : 0 <= K0.

  Lemma loss_lipschitz i f g :
    norm (e i) <= K0 ->
    Rabs (y i - inner g (e i)) - Rabs (y i - inner f (e i)) <= K0 * norm (sub g f).
  Proof.
    intros Hbounded.
    apply Rle_trans with (Rabs (inner (sub g f) (e i))); [rewrite inner_sub_l; by_cases; lra |].
    apply Rle_trans with (1 := cauchy_schwarz _ _).
    generalize (norm_nonneg (sub g f)); nra.
  Qed.

  (** ‖f̂‖ ≤ min(√(M/(2λ)), K₀/(2λ)), if every |yᵢ| ≤ M and every k(xᵢ, xᵢ) ≤ K₀². *)
  Theorem radius I M best :
    \sum_(i <- I) p i = 1 -> (forall i, In i I -> Rabs (y i) <= M) ->
    (forall i, In i I -> norm (e i) <= K0) ->
    (forall g, J I best <= J I g) ->
    norm best <= Rmin (sqrt (M / (2 * lambda))) (K0 / (2 * lambda)).
  Proof.
    intros Htotal Hy Hbounded Hbest.
    assert (Hdistance : norm2 (sub zero best) = norm2 best) by (bilinear; ring).
    assert (Hsaved : 2 * lambda * norm2 best
      <= \sum_(i <- I) p i * (Rabs (y i - inner zero (e i)) - Rabs (y i - inner best (e i)))).
    { generalize (absolute_growth I best zero Hbest); unfold J.
      rewrite Hdistance; replace (norm2 (@zero H)) with 0 by now bilinear.
      intros Hgrowth.
      rewrite (sum_ext _ _ _ (fun i _ => Rmult_minus_distr_l _ _ _)), <- sum_minus; lra. }
    assert (Hat_most : forall bound,
      (forall i, In i I ->
         Rabs (y i - inner zero (e i)) - Rabs (y i - inner best (e i)) <= bound) ->
      2 * lambda * norm2 best <= bound).
    { intros bound Hbound; apply Rle_trans with (1 := Hsaved).
      rewrite <- (Rmult_1_l bound), <- Htotal, sum_mult_r.
      apply sum_le; intros i Hi; apply Rmult_le_compat_l; auto. }
    apply Rmin_glb.
    - apply sqrt_le_1_alt, le_div_iff; [lra |].
      rewrite Rmult_comm; apply Hat_most; intros i Hi%Hy.
      rewrite inner_zero_l, Rminus_0_r.
      pose proof (Rabs_pos (y i - inner best (e i))); lra.
    - apply cancel_distance; [exact Hlambda | exact HK0 |].
      rewrite norm_squared; apply Hat_most; intros i Hi.
      unfold norm; rewrite <- Hdistance; now apply loss_lipschitz, Hbounded.
  Qed.

  (** Dropping row j moves the minimiser by at most pⱼK₀/(2λ), and raises its loss at that row by
      at most pⱼK₀²/(2λ). The other shares stay as they are: with every pᵢ = 1/n, the problem of
      n + 1 rows is the usual one at λ·n/(n + 1), and the step is K₀/(2λn). *)
  Theorem one_point_stability before j after full dropped :
    norm (e j) <= K0 ->
    (forall g, J (before ++ j :: after) full <= J (before ++ j :: after) g) ->
    (forall g, J (before ++ after) dropped <= J (before ++ after) g) ->
    norm (sub dropped full) <= p j * K0 / (2 * lambda)
    /\ Rabs (y j - inner dropped (e j)) - Rabs (y j - inner full (e j))
       <= K0 * (p j * K0 / (2 * lambda)).
  Proof.
    intros Hbounded Hfull Hdropped.
    pose proof (loss_lipschitz j full dropped Hbounded) as Hlipschitz.
    enough (norm (sub dropped full) <= p j * K0 / (2 * lambda)) by (split; nra).
    apply cancel_distance; [exact Hlambda | now apply Rmult_le_pos |].
    apply (Rmult_le_compat_l _ _ _ (Hp j)) in Hlipschitz.
    generalize (absolute_growth _ _ dropped Hfull), (absolute_growth _ _ full Hdropped).
    unfold J; rewrite norm_squared, !sum_app, !norm2_sub, (inner_sym full dropped); simpl; lra.
  Qed.
End AbsoluteLoss.
