(** From a bound on J − min J to bounds on the minimiser and on its intercepts: certify/band.py. *)

From RKHS Require Export Problem.

(** The form of r ↦ loss(−r). *)
Definition mirrored (form : dual_form R) :=
  DualForm (option_map (fun ends => (- snd ends, - fst ends)) (box form))
           (epsilon form) (curvature form).

Lemma mirrored_in_box form u : in_box (mirrored form) u <-> in_box form (- u).
Proof. unfold in_box; simpl; destruct (box form) as [[lo hi] |]; simpl; [lra | tauto]. Qed.

Lemma mirrored_valid form : valid_form form -> valid_form (mirrored form).
Proof.
  intros [Hzero Hkind]; split.
  - apply mirrored_in_box; now rewrite Ropp_0.
  - simpl; destruct (curvature form), (epsilon form), (box form); simpl; intuition discriminate.
Qed.

Lemma mirrored_value form r : valid_form form -> value (mirrored form) (- r) = value form r.
Proof.
  intros Hvalid.
  pose proof (mirrored_valid form Hvalid) as Hmirrored.
  assert (Hminorant : forall u, minorant (mirrored form) u (- r) = minorant form (- u) r).
  { intros u; unfold minorant, gain; simpl.
    rewrite Rabs_Ropp; destruct (curvature form), (epsilon form); ring. }
  apply Rle_antisym.
  - rewrite (value_attained _ Hmirrored), Hminorant.
    now apply minorant_le_value, mirrored_in_box, largest_slope_in_box.
  - rewrite (value_attained _ Hvalid), <- (Ropp_involutive (largest_slope form r)), <- Hminorant.
    apply minorant_le_value, mirrored_in_box; [exact Hmirrored |].
    rewrite Ropp_involutive; now apply largest_slope_in_box.
Qed.

(** [_largest_shift]: if Σ wᵢ·slope(highestᵢ − t) < 0 and r ≤ highest, then any s at which
    Σ wᵢ·loss(rᵢ − s) is no larger than at t has s ≤ t. *)
Theorem largest_shift {Row} (I : list Row) w form r highest s t :
  (forall i, In i I -> 0 <= w i /\ valid_form (form i) /\ r i <= highest i) ->
  \sum_(i <- I) w i * largest_slope (form i) (highest i - t) < 0 ->
  \sum_(i <- I) w i * value (form i) (r i - s) <= \sum_(i <- I) w i * value (form i) (r i - t) ->
  s <= t.
Proof.
  intros Hrows Hrises Hbetter.
  set (slope := \sum_(i <- I) w i * largest_slope (form i) (r i - t)).
  assert (Hslope : slope < 0).
  { apply Rle_lt_trans with (2 := Hrises), sum_le; intros i Hi.
    destruct (Hrows i Hi) as (Hw & Hvalid & Hhighest).
    apply Rmult_le_compat_l, largest_slope_monotone; [exact Hw | exact Hvalid | lra]. }
  assert (Htangent : \sum_(i <- I) w i * value (form i) (r i - t) + slope * (t - s)
                     <= \sum_(i <- I) w i * value (form i) (r i - s)).
  { unfold slope; gather; apply sum_le; intros i Hi.
    destruct (Hrows i Hi) as (Hw & Hvalid & _).
    pose proof (Rmult_le_compat_l _ _ _ Hw (value_tangent _ Hvalid (r i - t) (r i - s))); lra. }
  nra.
Qed.

Section Band.
  Context {H : space} {Row : Type} (P : problem H Row).
  Variables (best f : H) (best_b b gap : R).
  Hypothesis Hposed : well_posed P.
  Hypothesis Hbest : minimiser P best best_b.
  Hypothesis Hb : allowed P b.
  Hypothesis Hgap : objective P f b - objective P best best_b <= gap.

  Lemma squared_distance_bound : norm2 (sub f best) <= gap / lam P.
  Proof.
    apply le_div_iff; [apply Hposed |].
    pose proof (quadratic_growth P Hposed best best_b f b Hbest Hb); lra.
  Qed.

  (** ‖f − f̂‖ ≤ √(gap/λ). *)
  Theorem distance_bound : norm (sub f best) <= sqrt (gap / lam P).
  Proof. apply sqrt_le_1_alt, squared_distance_bound. Qed.

  (** [margin], for e = k(z, ·), whose squared norm is k(z, z). *)
  Definition margin (e : H) := sqrt (norm2 e * (gap / lam P)).

  (** |f(z) − f̂(z)| ≤ √(k(z, z)·gap/λ) at every z. *)
  Theorem margin_bound e : Rabs (inner f e - inner best e) <= margin e.
  Proof.
    rewrite <- inner_sub_l, inner_sym.
    apply abs_le_sqrt, Rle_trans with (1 := cauchy_schwarz_squared _ _).
    apply Rmult_le_compat_l; [apply norm2_nonneg | apply squared_distance_bound].
  Qed.

  (** [intercept_slack]: every optimal intercept lies in [b − down, b + up]. *)
  Theorem intercept_bounds lowest highest down up :
    has_intercept P = true ->
    (forall i, In i (rows P) -> lowest i <= residual P f b i - margin (feature P i)
                                /\ residual P f b i + margin (feature P i) <= highest i) ->
    (\sum_(i <- rows P) share P i * largest_slope (mirrored (form P i)) (- lowest i - down) < 0 ->
     b - down <= best_b)
    /\ (\sum_(i <- rows P) share P i * largest_slope (form P i) (highest i - up) < 0 ->
        best_b <= b + up).
  Proof.
    intros Hintercept Hwidened.
    set (r := residual P best b).
    assert (Hrange : forall i, In i (rows P) -> lowest i <= r i <= highest i).
    { intros i Hi.
      generalize (Hwidened i Hi), (margin_bound (feature P i)).
      rewrite abs_le_iff; unfold r, residual; lra. }
    assert (Hoptimal : forall c, mean_loss P best best_b <= mean_loss P best c).
    { intros c; apply (Rplus_le_reg_r (lam P * norm2 best)), Hbest.
      unfold allowed; congruence. }
    split; intros Hrises.
    - enough (b - best_b <= down) by lra.
      refine (largest_shift _ _ _ (fun i => - r i) _ _ _ _ Hrises _).
      + intros i Hi; specialize (Hrange i Hi).
        split; [now apply Hposed | split; [now apply mirrored_valid, Hposed | lra]].
      + apply Rle_trans with (mean_loss P best best_b);
          [right | apply Rle_trans with (1 := Hoptimal (b - down)); right].
        all: apply sum_ext; intros i Hi.
        all: rewrite <- (mirrored_value (form P i)) by now apply Hposed.
        all: do 2 f_equal; unfold r, residual; ring.
    - enough (best_b - b <= up) by lra.
      refine (largest_shift _ _ _ r _ _ _ _ Hrises _).
      + intros i Hi; specialize (Hrange i Hi).
        split; [now apply Hposed | split; [now apply Hposed | lra]].
      + apply Rle_trans with (mean_loss P best best_b);
          [right | apply Rle_trans with (1 := Hoptimal (b + up)); right].
        all: apply sum_ext; intros i Hi.
        all: do 2 f_equal; unfold r, residual; ring.
  Qed.
End Band.
