(** The duality gap, for every loss, with weights and an intercept: certify/gap.py. *)

From RKHS Require Export Problem.

Section Gap.
  Context {H : space} {Row : Type} (P : problem H Row).
  Hypothesis Hposed : well_posed P.

  Local Notation I := (rows P).
  Local Notation p := (share P).

  Definition feasible u :=
    (forall i, In i I -> in_box (form P i) (u i))
    /\ (has_intercept P = true -> \sum_(i <- I) p i * u i = 0).

  (** The candidate is f = Σ aᵢ·k(xᵢ, ·) with the intercept b. *)
  Variables (a : Row -> R) (b : R).
  Local Notation f := (combination I a (feature P)).
  Local Notation fitted i := (inner f (feature P i)).

  (** The three results of [_gap_terms]. *)
  Definition anchor u :=
    \sum_(i <- I) (p i * minorant (form P i) (u i) (target P i - b)
                   + (lam P * a i - p i * u i) * fitted i).

  Definition total_shortfall u :=
    \sum_(i <- I) p i * shortfall (form P i) (u i) (residual P f b i).

  Definition drift u :=
    let d i := Rabs (lam P * a i - p i * u i * / 2) in
    (\sum_(i <- I) d i) * (\sum_(i <- I) d i * norm2 (feature P i)) / lam P.

  (** h = Σ pᵢuᵢ/(2λ)·k(xᵢ, ·). *)
  Definition dual_function u := combination I (fun i => p i * u i / (2 * lam P)) (feature P).

  (** J(f, b) = A + Σ pᵢ·shortfall(uᵢ, rᵢ), whatever u is. *)
  Theorem primal_identity u : objective P f b = anchor u + total_shortfall u.
  Proof.
    unfold objective, mean_loss, anchor, total_shortfall, norm2.
    rewrite (inner_combination_r I a (feature P) f).
    termwise.
    rewrite shortfall_is_difference, (minorant_affine _ _ (residual _ _ _ _) (target P i - b)).
    unfold residual; ring.
  Qed.

  Lemma inner_dual_function u g :
    2 * lam P * inner g (dual_function u) = \sum_(i <- I) p i * u i * inner g (feature P i).
  Proof.
    pose proof (lam_positive P Hposed).
    unfold dual_function; rewrite inner_combination_r.
    termwise; field; lra.
  Qed.

  (** The drift is at least λ‖f − h‖². *)
  Theorem drift_bound u : lam P * norm2 (sub f (dual_function u)) <= drift u.
  Proof.
    pose proof (lam_positive P Hposed) as Hlam.
    set (scaled := combination I (fun i => lam P * a i - p i * u i * / 2) (feature P)).
    assert (Hscaled : forall g, inner scaled g = lam P * inner (sub f (dual_function u)) g).
    { intros g; unfold scaled, dual_function.
      rewrite inner_sub_l, !inner_combination.
      termwise; field; lra. }
    apply le_div_iff; [exact Hlam |].
    apply Rle_trans with (norm2 scaled); [| apply norm2_combination_le].
    unfold norm2; rewrite Hscaled, (inner_sym _ scaled), Hscaled; lra.
  Qed.

  (** J(g, c) ≥ A − λ‖f − h‖² + λ‖g − h‖² for every g of the space. *)
  Theorem weak_duality u g c :
    feasible u -> allowed P b -> allowed P c ->
    anchor u - lam P * norm2 (sub f (dual_function u)) + lam P * norm2 (sub g (dual_function u))
    <= objective P g c.
  Proof.
    intros [Hbox Hbalanced] Hb Hc.
    set (constant := \sum_(i <- I) p i * minorant (form P i) (u i) (target P i - b)).
    assert (Hanchor : anchor u
                      = constant + lam P * norm2 f - 2 * lam P * inner f (dual_function u)).
    { rewrite inner_dual_function; unfold anchor, constant, norm2.
      rewrite (inner_combination_r I a (feature P) f).
      termwise; ring. }
    assert (Hintercept : (b - c) * (\sum_(i <- I) p i * u i) = 0).
    { unfold allowed in *; destruct (has_intercept P).
      - rewrite Hbalanced by reflexivity; ring.
      - rewrite Hb, Hc by reflexivity; ring. }
    assert (Hloss : constant + (b - c) * (\sum_(i <- I) p i * u i)
                    - 2 * lam P * inner g (dual_function u) <= mean_loss P g c).
    { rewrite inner_dual_function; unfold constant; gather.
      apply sum_le; intros i Hi.
      apply Rle_trans with (p i * minorant (form P i) (u i) (residual P g c i)).
      - rewrite (minorant_affine _ _ (residual _ _ _ _) (target P i - b)).
        unfold residual; lra.
      - apply Rmult_le_compat_l; [now apply Hposed |].
        apply minorant_le_value; [now apply Hposed | now apply Hbox]. }
    unfold objective; rewrite !norm2_sub; lra.
  Qed.

  (** What [certify_gap] returns: a number below every J(g, c), and so a bound on the excess. *)
  Theorem gap_theorem u g c :
    feasible u -> allowed P b -> allowed P c ->
    anchor u - drift u <= objective P g c
    /\ objective P f b - objective P g c <= total_shortfall u + drift u.
  Proof.
    intros Hfeasible Hb Hc.
    pose proof (weak_duality u g c Hfeasible Hb Hc).
    pose proof (drift_bound u).
    pose proof (primal_identity u).
    pose proof (norm2_nonneg (sub g (dual_function u))).
    pose proof (lam_positive P Hposed).
    split; nra.
  Qed.

  (** The fallback of [_balanced]. *)
  Theorem zero_is_feasible : feasible (fun _ => 0).
  Proof.
    split; [intros i Hi; now apply Hposed |].
    intros _; apply sum_zero; intros; ring.
  Qed.

  Definition mass_above u := \sum_(i <- I) p i * Rmax (u i) 0.
  Definition mass_below u := \sum_(i <- I) p i * Rmax (- u i) 0.

  (** [_balanced]: the heavier sign is scaled down until Σ pᵢuᵢ = 0. *)
  Definition balanced u i :=
    (Rmax (u i) 0 * mass_below u - Rmax (- u i) 0 * mass_above u)
    / Rmax (mass_above u) (mass_below u).

  (** Clipping any numbers, then balancing them, gives a feasible u. *)
  Theorem repair_is_feasible raw :
    let u i := clip (form P i) (raw i) in
    (has_intercept P = false -> feasible u)
    /\ (0 < Rmax (mass_above u) (mass_below u) -> feasible (balanced u)).
  Proof.
    intros u.
    assert (Hbox : forall i, In i I -> in_box (form P i) (u i)).
    { intros i Hi; now apply clip_in_box, Hposed. }
    split; [split; [exact Hbox | congruence] |].
    assert (Hmass : forall v, 0 <= \sum_(i <- I) p i * Rmax (v i) 0).
    { intros v; apply sum_nonneg; intros i Hi.
      apply Rmult_le_pos; [now apply Hposed | apply Rmax_r]. }
    unfold balanced; set (heavier := Rmax (mass_above u) (mass_below u)).
    intros Hheavier; split.
    - intros i Hi.
      set (opposite := if Rle_dec (u i) 0 then mass_above u else mass_below u).
      replace (_ / heavier) with (opposite / heavier * u i).
      + apply shrink_in_box; [now apply Hposed | now apply Hbox | split].
        * apply div_nonneg; [| exact Hheavier].
          unfold opposite; destruct (Rle_dec (u i) 0); apply Hmass.
        * apply div_le_iff; [exact Hheavier |].
          unfold opposite, heavier; by_cases; lra.
      + unfold opposite, Rdiv; generalize (/ heavier); intros inverse.
        by_cases; try lra; replace (u i) with 0 by lra; ring.
    - intros _.
      transitivity (mass_below u / heavier * (\sum_(i <- I) p i * Rmax (u i) 0)
                    - mass_above u / heavier * (\sum_(i <- I) p i * Rmax (- u i) 0)).
      + termwise; field; lra.
      + fold (mass_above u) (mass_below u); field; lra.
  Qed.
End Gap.
