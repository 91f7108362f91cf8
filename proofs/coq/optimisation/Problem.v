(** J(g, b) = Σ pᵢ·loss(yᵢ − g(xᵢ) − b) + λ‖g‖², for g in any [space]: problem.py. *)

From RKHS Require Export Space Losses.

Record problem (H : space) (Row : Type) := {
  rows : list Row;
  feature : Row -> H;  (* k(xᵢ, ·) *)
  target : Row -> R;
  share : Row -> R;  (* pᵢ = wᵢ/Σw; no theorem needs the shares to sum to 1 unless it says so *)
  form : Row -> dual_form R;
  lam : R;
  has_intercept : bool }.

Arguments rows {H Row}.
Arguments feature {H Row}.
Arguments target {H Row}.
Arguments share {H Row}.
Arguments form {H Row}.
Arguments lam {H Row}.
Arguments has_intercept {H Row}.

Section Problem.
  Context {H : space} {Row : Type} (P : problem H Row).

  Record well_posed := {
    lam_positive : 0 < lam P;
    share_nonneg : forall i, In i (rows P) -> 0 <= share P i;
    form_valid : forall i, In i (rows P) -> valid_form (form P i) }.

  Definition residual g b i := target P i - b - inner g (feature P i).
  Definition mean_loss g b := \sum_(i <- rows P) share P i * value (form P i) (residual g b i).
  Definition objective g b := mean_loss g b + lam P * norm2 g.

  Definition allowed b := has_intercept P = false -> b = 0.

  Definition minimiser g b :=
    allowed b /\ forall g' b', allowed b' -> objective g b <= objective g' b'.

  Hypothesis Hposed : well_posed.

  Lemma mean_loss_nonneg g b : 0 <= mean_loss g b.
  Proof.
    apply sum_nonneg; intros i Hi.
    apply Rmult_le_pos; [| apply value_nonneg]; now apply Hposed.
  Qed.

  (** So 0 may replace a negative dual value. *)
  Theorem objective_nonneg g b : 0 <= objective g b.
  Proof.
    pose proof (mean_loss_nonneg g b).
    pose proof (norm2_nonneg g).
    pose proof (lam_positive Hposed).
    unfold objective; nra.
  Qed.

  Lemma strongly_convex f b g c t :
    0 <= t <= 1 ->
    objective (add (scale (1 - t) g) (scale t f)) ((1 - t) * c + t * b)
    <= (1 - t) * objective g c + t * objective f b - lam P * t * (1 - t) * norm2 (sub f g).
  Proof.
    intros Ht.
    assert (Hloss : mean_loss (add (scale (1 - t) g) (scale t f)) ((1 - t) * c + t * b)
                    <= (1 - t) * mean_loss g c + t * mean_loss f b).
    { unfold mean_loss; gather.
      apply sum_le; intros i Hi.
      replace (residual _ _ i) with ((1 - t) * residual g c i + t * residual f b i)
        by (unfold residual; bilinear; ring).
      pose proof (value_convex _ (form_valid Hposed i Hi) (residual g c i) (residual f b i) t Ht).
      pose proof (share_nonneg Hposed i Hi).
      nra. }
    unfold objective; bilinear; lra.
  Qed.

  (** λ‖f − f̂‖² ≤ J(f, b) − min J. *)
  Theorem quadratic_growth best best_b f b :
    minimiser best best_b -> allowed b ->
    lam P * norm2 (sub f best) <= objective f b - objective best best_b.
  Proof.
    intros [Hbest_b Hbest] Hb.
    set (distance := lam P * norm2 (sub f best)).
    set (excess := objective f b - objective best best_b).
    assert (Hexcess : 0 <= excess) by (specialize (Hbest f b Hb); unfold excess; lra).
    assert (Hsegment : forall t, 0 < t <= 1 -> (1 - t) * distance <= excess).
    { intros t Ht.
      assert (Hbetween : allowed ((1 - t) * best_b + t * b)).
      { intros Hnone; rewrite (Hb Hnone), (Hbest_b Hnone); ring. }
      specialize (Hbest (add (scale (1 - t) best) (scale t f)) _ Hbetween).
      pose proof (strongly_convex f b best best_b t ltac:(lra)).
      apply (Rmult_le_reg_l t); unfold distance, excess; lra. }
    apply Rnot_lt_le; intros Hfar.
    specialize (Hsegment ((distance - excess) / (2 * distance))).
    replace ((1 - _) * distance) with ((distance + excess) / 2) in Hsegment by (field; lra).
    enough ((distance + excess) / 2 <= excess) by lra.
    apply Hsegment; split; [apply Rdiv_lt_0_compat | apply div_le_iff]; lra.
  Qed.

  (** Two minimisers are the same function, though their intercepts may differ. *)
  Theorem minimiser_unique f b g c : minimiser f b -> minimiser g c -> norm2 (sub f g) = 0.
  Proof.
    intros [Hb Hf] Hg.
    pose proof (quadratic_growth g c f b Hg Hb).
    pose proof (Hf g c (proj1 Hg)).
    pose proof (norm2_nonneg (sub f g)).
    pose proof (lam_positive Hposed).
    nra.
  Qed.
End Problem.

(** certify/excess.py: bounds on J and on the minimum decide J − min ≤ rtol·(min − C) + atol. *)
Theorem within_tolerance_sound J J_lower J_upper least least_lower least_upper C rtol atol :
  J_lower <= J <= J_upper -> least_lower <= least <= least_upper -> 0 <= rtol ->
  let holds := J - least <= rtol * (least - C) + atol in
  (J_upper - least_lower <= rtol * (least_lower - C) + atol -> holds)
  /\ (J_lower - least_upper > rtol * (least_upper - C) + atol -> ~ holds).
Proof. intros HJ Hleast Hrtol; simpl; split; nra. Qed.
