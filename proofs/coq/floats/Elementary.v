(** [Bounded]'s exp, log1p and sin_pi, if NumPy's functions are within ELEMENTARY_ULPS. *)

From Coq Require Import QArith Qreals Machin.
From RKHS Require Export Operations Powers.

Lemma elementary_relative exact computed :
  within_ulps ELEMENTARY_ULPS exact computed ->
  Rabs (computed - exact) <= ELEMENTARY_ERROR * Rabs computed + 64 * underflow.
Proof.
  intros [_ _ Herror].
  revert Herror; generalize underflow_pos.
  unfold ELEMENTARY_ULPS, ELEMENTARY_ERROR, roundoff.
  by_cases; lra.
Qed.

Lemma elementary_range : / 2 ^ 60 <= ELEMENTARY_ERROR <= / 2 ^ 40.
Proof. unfold ELEMENTARY_ERROR; lra. Qed.

Lemma exp_moves x a r :
  Rabs (x - a) <= r -> r <= / 2 ^ 10 -> Rabs (exp x - exp a) <= r * (1 + 5 / 2 ^ 12) * exp a.
Proof.
  intros Hx%abs_le_iff Hr; replace x with (x - a + a) at 1 by ring; rewrite exp_plus.
  assert (Hinverse : exp (x - a) * exp (- (x - a)) = 1)
    by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  pose proof (exp_above_tangent (x - a)).
  pose proof (exp_above_tangent (- (x - a))).
  pose proof (exp_pos (x - a)).
  pose proof (exp_pos a).
  assert (Hupper : exp (x - a) * (1 - r) <= 1) by nra.
  assert (Hsize : exp (x - a) <= 1 + 5 / 2 ^ 12) by nra.
  assert (Hfactor : exp (x - a) <= 1 + r * (1 + 5 / 2 ^ 12)) by nra.
  apply abs_le_iff; split; nra.
Qed.

(** The computed exp(a) as a value of exp(x), for a small error r in the exponent. *)
Lemma exp_error x a r value :
  Rabs (x - a) <= r -> r <= / 2 ^ 10 -> within_ulps ELEMENTARY_ULPS (exp a) value ->
  0 <= value /\
  Rabs (exp x - value) <= (r + ELEMENTARY_ERROR) * (1 + 3 / 2 ^ 11) * value + 128 * underflow.
Proof.
  intros Hx Hr Hvalue.
  pose proof (elementary_sign _ _ _ Hvalue (Rlt_le _ _ (exp_pos a))) as Hsign.
  split;
    [exact Hsign |].
  apply elementary_relative in Hvalue; rewrite (Rabs_pos_eq value Hsign), abs_le_iff in Hvalue.
  pose proof (exp_moves x a r Hx Hr) as Hmoves.
  rewrite abs_le_iff in *.
  pose proof elementary_range.
  pose proof underflow_pos.
  assert (Hexact : exp a <= (1 + / 2 ^ 40) * value + 64 * underflow) by nra.
  assert (Hscaled : r * exp a <= r * ((1 + / 2 ^ 40) * value) + underflow) by nra.
  assert (0 <= r * value) by nra.
  assert (0 <= ELEMENTARY_ERROR * value) by nra.
  lra.
Qed.

Lemma ln_moves x a least :
  0 < least -> least <= x -> least <= a -> Rabs (ln x - ln a) <= Rabs (x - a) / least.
Proof.
  intros Hleast Hx Ha.
  apply le_div_iff; [exact Hleast |].
  destruct (MVT_abs ln Rinv a x) as (t & -> & Ht).
  { intros t Ht.
    apply derivable_pt_lim_ln; revert Ht; by_cases; lra. }
  assert (Hbetween : least <= t) by (revert Ht; by_cases; lra).
  rewrite Rabs_pos_eq by (apply Rlt_le, Rinv_0_lt_compat; lra).
  replace (_ * least) with (Rabs (x - a) * least / t) by (field; lra).
  pose proof (Rabs_pos (x - a)).
  apply div_le_iff; nra.
Qed.

Lemma sin_moves x a : Rabs (sin x - sin a) <= Rabs (x - a).
Proof.
  destruct (MVT_abs sin cos a x) as (t & -> & _); [intros; apply derivable_pt_lim_sin |].
  pose proof (Rabs_pos (x - a)).
  pose proof (proj2 (abs_le_iff _ 1) (COS_bound t)).
  nra.
Qed.

Definition machin_term n :=
  let power base k := Nat.iter k (Qmult base) 1%Q in
  let odd := 1 # Pos.of_succ_nat (2 * n) in
  (power (-1 # 1) n
   * ((2 # 1) * power (1 # 3) (2 * n + 1)%nat * odd + power (1 # 7) (2 * n + 1)%nat * odd))%Q.

Fixpoint machin_sum n :=
  match n with O => machin_term O | S k => Qred (machin_sum k + machin_term n) end.

Lemma rational_power base k : Q2R (Nat.iter k (Qmult base) 1%Q) = Q2R base ^ k.
Proof. induction k as [| k IH]; simpl; [unfold Q2R; simpl; lra | now rewrite Q2R_mult, <- IH]. Qed.

(** [np.pi], from π/4 = 2·atan(1/3) + atan(1/7). *)
Lemma pi_digits : Rabs (PI - 884279719003555 / 2 ^ 48) <= 2 * roundoff.
Proof.
  assert (Hterm : forall n, tg_alt PI_2_3_7_tg n = Q2R (machin_term n)).
  { intros n.
    unfold tg_alt, PI_2_3_7_tg, Ratan_seq, machin_term.
    rewrite Q2R_mult, Q2R_plus, !Q2R_mult, !rational_power.
    replace (INR (2 * n + 1)) with (IZR (Zpos (Pos.of_succ_nat (2 * n))))
      by (rewrite INR_IZR_INZ; f_equal; lia).
    unfold Q2R.
    cbn [Qnum Qden].
    rewrite Rinv_1, !Rmult_1_l, !Rmult_1_r; unfold Rdiv; ring. }
  assert (Hsum : forall n, sum_f_R0 (tg_alt PI_2_3_7_tg) n = Q2R (machin_sum n)).
  { induction n as [| n IH]; cbn [sum_f_R0 machin_sum]; [apply Hterm |].
    now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus, IH, Hterm. }
  generalize (PI_2_3_7_ineq 8); rewrite !Hsum.
  assert (Hlower : (78539816339744830 # 100000000000000000 <= machin_sum (S (2 * 8)))%Q)
    by now vm_compute.
  assert (Hupper : (machin_sum (2 * 8) <= 78539816339744832 # 100000000000000000)%Q)
    by now vm_compute.
  apply Qle_Rle in Hlower; apply Qle_Rle in Hupper; revert Hlower Hupper.
  generalize (Q2R (machin_sum (S (2 * 8)))), (Q2R (machin_sum (2 * 8))).
  unfold roundoff, Q2R.
  cbn [Qnum Qden].
  intros.
  apply abs_le_iff; lra.
Qed.

Lemma angle_le_sine t : Rabs t <= 1.6 -> Rabs t <= 1.75 * Rabs (sin t).
Proof.
  assert (Hpositive : forall s, 0 <= s <= 1.6 -> s <= 1.75 * sin s).
  { intros s Hs.
    destruct (pre_sin_bound s 0) as [Hlower _]; try lra.
    revert Hlower; unfold sin_approx, sin_term; simpl.
    assert (s * s <= 2.56) by nra.
    nra. }
  generalize (Hpositive t), (Hpositive (- t)); rewrite sin_neg; by_cases; lra.
Qed.

Lemma sin_whole_turns t k : sin (t + 2 * IZR k * PI) = sin t.
Proof.
  rewrite sin_plus, Rmult_assoc, sin_2a, cos_2a_sin, (sin_eq_0_1 (IZR k * PI)) by now exists k.
  ring.
Qed.

Section Elementary.
  Context {model : rounding}.

  Lemma exp_factor r :
    0 <= r ->
    (r + ELEMENTARY_ERROR) * (1 + 7 / 2 ^ 12) <= (r ⊕ ELEMENTARY_ERROR) ⊗ (513 / 2 ^ 9).
  Proof.
    intros Hr.
    pose proof elementary_range.
    pose proof underflow_small.
    pose proof (rnd_lower (r + ELEMENTARY_ERROR) ltac:(lra)).
    eapply Rle_trans; [| apply rnd_lower]; unfold roundoff in *; lra.
  Qed.

  Lemma elementary_margin exact value :
    within_ulps ELEMENTARY_ULPS exact value -> 0 <= exact ->
    Rabs (value - exact) <= cover (ELEMENTARY_ERROR ⊗ value) 16.
  Proof.
    intros Hvalue Hsign%(elementary_sign _ _ _ Hvalue); pose proof elementary_range.
    uncover.
    apply elementary_relative in Hvalue; rewrite (Rabs_pos_eq value Hsign) in Hvalue.
    pose proof spare_large.
    lra.
  Qed.

  (** Reducing the angle is exact: x = k + t, and the sign is (−1)ᵏ. *)
  Lemma reduced_angle x whole half :
    is_float x -> nearest_whole x whole -> nearest_whole (whole ⊘ 2) half ->
    let t := (x ⊖ whole) ⊗ (1 ⊖ 4 ⊗ Rabs (whole ⊘ 2 ⊖ half)) in
    Rabs t <= / 2 /\ sin (PI * t) = sin (PI * x).
  Proof.
    intros Hx (Hwhole & [k Hk] & Hnear) (_ & [h Hh] & Hhalf).
    change (two_to 0) with 1 in *; rewrite Rmult_1_r in *.
    assert (Hrest : is_float (x - whole)).
    { destruct Hx as (e & He & Hgrid & Hsize).
      assert (Hcases : (k <= -1 \/ k = 0 \/ 1 <= k)%Z) by lia.
      destruct (Z_le_gt_dec e 0) as [Hfine | Hcoarse].
      - exists e; repeat split; [exact He | |].
        + apply grid_minus, (grid_finer 0); [exact Hgrid | exact Hfine | exists k; simpl; lra].
        + revert Hsize Hnear; destruct Hcases as [Hcase%IZR_le | [-> | Hcase%IZR_le]]; by_cases;
            lra.
      - apply (grid_float 0); [apply grid_minus; auto with floats; now apply (grid_finer e) | |].
        + apply grid_minus; [apply (grid_finer e); [lia | exact Hgrid] | exists k; simpl; lra].
        + change (two_to (0 + 53)) with (2 ^ 53); lra. }
    assert (Hhalved : is_float (whole / 2)).
    { destruct Hwhole as (e & He & Hgrid & Hsize).
      assert (Hstep : on_grid (-1) (/ 2)) by (exists 1%Z; unfold two_to; simpl; lra).
      apply (grid_float (e + -1)); [| now apply grid_mult |].
      - apply (grid_finer (-1)); [lia | exists k; unfold two_to; simpl; lra].
      - replace (e + -1 + 53)%Z with (e + 53 + -1)%Z by lia; rewrite (two_to_plus _ (-1)).
        unfold two_to at 2.
        simpl (powerRZ _ _); revert Hsize; by_cases; lra. }
    rewrite (rnd_exact _ Hrest); rewrite (rnd_exact _ Hhalved) in *; rewrite abs_le_iff in Hhalf.
    assert (Hsmall : forall m t, (Z.abs m <= 4)%Z -> t = IZR m / 2 -> rnd t = t).
    { intros m t Hm%IZR_le ->; rewrite abs_IZR in Hm; apply rnd_exact; exists (-1)%Z.
      unfold on_grid, two_to.
      simpl; repeat split;
        [lia | exists m; lra | revert Hm; by_cases; lra]. }
    assert (Hparity : (k = 2 * h \/ k = 2 * h + 1 \/ k = 2 * h - 1)%Z).
    { enough (2 * h - 1 <= k <= 2 * h + 1)%Z by lia.
      split; apply le_IZR; rewrite ?minus_IZR, ?plus_IZR, mult_IZR; lra. }
    rewrite (Hsmall (k - 2 * h)%Z (whole / 2 - half)) by (lia || rewrite minus_IZR, mult_IZR; lra).
    destruct Hparity as [Heven | Hodd].
    - apply (f_equal IZR) in Heven; rewrite mult_IZR in Heven.
      replace (4 * _) with 0 by (by_cases; lra).
      rewrite (Hsmall 0%Z 0), (Hsmall 2%Z (1 - 0)), Rminus_0_r, Rmult_1_r, rnd_exact
        by (easy || lra).
      split; [exact Hnear |]; rewrite <- (sin_whole_turns _ h); f_equal; nra.
    - assert (Hk_odd : exists j, whole = 2 * IZR j + 1 /\ 4 * Rabs (whole / 2 - half) = 2).
      { destruct Hodd as [-> | ->]; [exists h | exists (h - 1)%Z].
        all: rewrite ?minus_IZR, ?plus_IZR, mult_IZR in *; by_cases; lra. }
      destruct Hk_odd as (j & Hj & ->).
      rewrite (Hsmall 4%Z 2), (Hsmall (-2)%Z (1 - 2)) by (easy || lra).
      replace (_ * (1 - 2)) with (- (x - whole)) by ring.
      cbv zeta.
      rewrite rnd_exact, Rabs_Ropp by auto with floats; split; [exact Hnear |].
      rewrite <- Ropp_mult_distr_r, sin_neg, <- neg_sin, <- (sin_whole_turns _ j); f_equal; nra.
  Qed.

  Variables (a : midrad) (x : R).
  Hypothesis Ha : contains a x.

  Lemma function_margin exact value moved :
    within_ulps (ELEMENTARY_ULPS + 1) exact value -> 0 <= moved -> forall near,
    Rabs (value - exact) + moved
    <= cover ((ELEMENTARY_ERROR ⊕ 2 ⊗ UNIT) ⊗ Rabs near ⊕ moved) 16 + Rabs (value - near).
  Proof.
    intros [_ _ Herror] Hmoved near.
    pose proof underflow_small.
    set (factor := _ ⊕ 2 ⊗ UNIT).
    assert (Hfactor : ELEMENTARY_ERROR + 1.5 * roundoff <= factor).
    { pose proof (rnd_lower (2 * UNIT) ltac:(nonneg)).
      pose proof unit_range.
      eapply Rle_trans; [| apply rnd_lower]; unfold ELEMENTARY_ERROR, roundoff in *; lra. }
    assert (Hsign : 0 <= factor) by (unfold ELEMENTARY_ERROR, roundoff in Hfactor; lra).
    clearbody factor.
    apply (Rplus_le_reg_r (- Rabs (value - near))).
    rewrite (Rplus_assoc (cover _ _)), Rplus_opp_r, Rplus_0_r; uncover.
    apply (Rmult_le_compat_r (Rabs near)) in Hfactor; [| apply Rabs_pos].
    assert (Rabs exact <= Rabs near + Rabs (value - near) + Rabs (value - exact))
      by (by_cases; lra).
    generalize spare_large, (Rabs_pos near), (Rabs_pos (value - near)).
    unfold ELEMENTARY_ULPS, ELEMENTARY_ERROR, roundoff in *; lra.
  Qed.

  (** [float_bounds], for a function that is monotone on a domain that holds x. *)
  Theorem monotone_bounds_enclose f start stop result :
    monotone_bounds f start stop a result -> start <= x <= stop ->
    (forall s t, start <= s <= x -> x <= t <= stop ->
      Rmin (f s) (f t) <= f x <= Rmax (f s) (f t)) ->
    fst result <= f x <= snd result.
  Proof.
    intros (first & second & Hfirst & Hsecond & ->) Hdomain Hmonotone.
    cbn [fst snd].
    pose proof (ends_enclose a x Ha) as Hends.
    simpl in Hends.
    set (s := Rmax _ start) in *.
    set (t := Rmin _ stop) in *.
    specialize (Hmonotone s t ltac:(unfold s; by_cases; lra) ltac:(unfold t; by_cases; lra)).
    pose proof (function_margin _ _ 0 Hfirst (Rle_refl 0)) as Hat_first.
    pose proof (function_margin _ _ 0 Hsecond (Rle_refl 0)) as Hat_second.
    split; [eapply Rle_trans; [apply next_down_le |] | eapply Rle_trans; [| apply next_up_ge]].
    - generalize (Hat_first (Rmin first second)), (Hat_second (Rmin first second)), Hmonotone.
      generalize (cover ((ELEMENTARY_ERROR ⊕ 2 ⊗ UNIT) ⊗ Rabs (Rmin first second) ⊕ 0) 16).
      clear.
      intros margin.
      by_cases; lra.
    - generalize (Hat_first (Rmax first second)), (Hat_second (Rmax first second)), Hmonotone.
      generalize (cover ((ELEMENTARY_ERROR ⊕ 2 ⊗ UNIT) ⊗ Rabs (Rmax first second) ⊕ 0) 16).
      clear.
      intros margin.
      by_cases; lra.
  Qed.

  (** [float_bounds], for a function whose slope is at most 1. *)
  Theorem slope_bounds_enclose f result :
    slope_bounds f a result -> Rabs (f x - f (mid a)) <= Rabs (x - mid a) ->
    fst result <= f x <= snd result.
  Proof.
    intros (value & Hvalue & ->) Hslope.
    cbn [fst snd].
    generalize (function_margin _ _ _ Hvalue (contains_nonneg _ _ Ha) value).
    generalize (Rle_trans _ _ _ Hslope (within_radius _ _ Ha)); set (margin := cover _ _).
    generalize (next_down_le (value - margin)), (next_up_ge (value + margin)); by_cases; lra.
  Qed.

  Theorem exp_contains result : bounded_exp a result -> contains result (exp x).
  Proof.
    intros [(largest & value & _ & Hlargest & Hsmall & Hvalue & ->)
           | (_ & lower & upper & _ & _ & _ & Hlower & Hupper & ->)].
    - split; [apply Hvalue | apply rnd_float | cbn [mid rad]].
      destruct (exp_error x _ _ value (within_radius _ _ Ha) ltac:(lra) Hvalue) as [Hsign Herror].
      pose proof (contains_nonneg _ _ Ha) as Hr.
      pose proof (exp_factor _ Hr) as Hfactor.
      pose proof elementary_range.
      pose proof tiny_large.
      pose proof underflow_pos.
      apply (Rmult_le_compat_r value) in Hfactor; [| exact Hsign].
      assert (Hproduct : 0 <= (rad a + ELEMENTARY_ERROR) * value) by nra.
      set (product := rnd _ * value) in *.
      pose proof (rnd_lower product ltac:(lra)).
      eapply Rle_trans; [| apply rnd_lower]; unfold roundoff in *; lra.
    - apply between_contains; destruct (ends_enclose a x Ha) as [Hbelow Habove].
      apply exp_monotone in Hbelow; apply exp_monotone in Habove; simpl in Hbelow, Habove.
      apply elementary_margin, abs_le_iff in Hlower; apply elementary_margin, abs_le_iff in Hupper;
        try apply Rlt_le, exp_pos.
      split; eapply Rle_trans; [apply next_down_le | | | apply next_up_ge]; lra.
  Qed.

  Theorem log1p_contains result : bounded_log1p a result -> -1 < x /\ contains result (ln (1 + x)).
  Proof.
    intros (value & Hvalue & Hnonzero & ->).
    set (least := Rmax _ 0) in *.
    pose proof (within_radius _ _ Ha) as Hx.
    pose proof (proj1 (abs_le_iff _ _) Hx) as Hends.
    assert (Hleast : 0 < least <= 1 + (mid a - rad a)).
    { generalize (next_down_le (mid a - rad a)), (next_down_le (1 + next_down (mid a ⊖ rad a))).
      revert Hnonzero; unfold least; by_cases; lra. }
    split; [lra | split; [apply Hvalue | apply cover_float | cbn [mid rad]]].
    assert (Hmoves : Rabs (ln (1 + x) - ln (1 + mid a)) <= rad a / least).
    { eapply Rle_trans; [apply (ln_moves _ _ least); lra |].
      apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat | by_cases; lra]. }
    pose proof (Rabs_pos (ln (1 + x) - ln (1 + mid a))).
    pose proof elementary_range.
    uncover.
    apply elementary_relative in Hvalue.
    pose proof spare_large.
    rewrite abs_le_iff in *; lra.
  Qed.

  Theorem sin_pi_contains result : bounded_sin_pi a result -> contains result (sin (PI * x)).
  Proof.
    intros (whole & half & value & Hwhole & Hhalf & Hvalue & ->).
    split; [apply Hvalue | apply cover_float | cbn [mid rad]].
    destruct (reduced_angle _ _ _ (mid_float _ _ Ha) Hwhole Hhalf) as [Ht Hsame].
    set (t := (mid a ⊖ whole) ⊗ _) in *.
    set (pi := _ / 2 ^ 48) in *.
    clearbody t.
    pose proof (proj1 (abs_le_iff _ _) pi_digits) as Hpi.
    fold pi in Hpi.
    assert (Hrange : 3 <= pi <= 3.15) by (unfold pi; lra).
    pose proof underflow_small.
    pose proof elementary_range.
    pose proof (Rabs_pos value).
    assert (Hangle : Rabs (t ⊗ pi - PI * t) <= 2 * roundoff * Rabs (PI * t) + underflow).
    { assert (Hconstant : Rabs (t * pi - PI * t) <= 2 * roundoff * Rabs t).
      { rewrite (Rmult_comm t), <- Rmult_minus_distr_r, Rabs_mult, Rabs_minus_sym.
        apply Rmult_le_compat_r; [apply Rabs_pos | exact pi_digits]. }
      assert (Hsize : 3.1 * Rabs t <= Rabs (PI * t)).
      { rewrite Rabs_mult; apply Rmult_le_compat_r; [apply Rabs_pos |].
        pose proof (Rle_abs PI).
        unfold pi, roundoff in Hpi; lra. }
      pose proof (Rabs_triang_inv (t * pi) (PI * t)).
      pose proof (rnd_error (t * pi)).
      pose proof (Rabs_pos t).
      replace (t ⊗ pi - _) with (t ⊗ pi - t * pi + (t * pi - PI * t)) by ring.
      apply Rle_trans with (1 := Rabs_triang _ _); unfold roundoff in *; lra. }
    assert (Hsine : Rabs (PI * t) <= 1.75 * Rabs (sin (PI * t))).
    { apply angle_le_sine; rewrite Rabs_mult, (Rabs_pos_eq PI) by apply Rlt_le, PI_RGT_0.
      apply Rle_trans with (3.2 * / 2); [| lra].
      apply Rmult_le_compat;
        [apply Rlt_le, PI_RGT_0 | apply Rabs_pos | unfold roundoff in *; lra | exact Ht]. }
    assert (Hrounding : Rabs (sin (PI * mid a) - value)
                        <= (ELEMENTARY_ERROR + 3.75 * roundoff) * Rabs value + 128 * underflow).
    { apply elementary_relative in Hvalue; pose proof (sin_moves (t ⊗ pi) (PI * t)) as Hmoves.
      assert (Hsmall : ELEMENTARY_ERROR * Rabs value <= / 2 ^ 40 * Rabs value)
        by (apply Rmult_le_compat_r; lra).
      pose proof (Rabs_triang_inv (sin (PI * t)) value).
      assert (Rabs (sin (PI * t) - value)
              <= Rabs (value - sin (t ⊗ pi)) + Rabs (sin (t ⊗ pi) - sin (PI * t))) by (by_cases;
                lra).
      rewrite <- Hsame; unfold roundoff in *; lra. }
    assert (Hslope : Rabs (sin (PI * x) - sin (PI * mid a)) <= PI * rad a).
    { apply Rle_trans with (1 := sin_moves _ _); generalize (within_radius _ _ Ha), PI_RGT_0.
      clear.
      rewrite !abs_le_iff; nra. }
    assert (Hpi_short : short 1 0 (pi * rad a) (PI * rad a)).
    { pose proof (contains_nonneg _ _ Ha) as Hradius.
      clear - Hradius Hpi Hrange.
      clearbody pi.
      split; [lia | |]; unfold growth, roundoff in *; nra. }
    assert (Hfactor :
      short 1 0 (ELEMENTARY_ERROR ⊕ 2 ⊗ gamma 2) (ELEMENTARY_ERROR + 3.75 * roundoff)).
    { pose proof (gamma_bounds 2 ltac:(lia)) as Hgamma.
      pose proof (rnd_lower (2 * gamma 2) ltac:(nonneg)).
      pose proof (rnd_lower (ELEMENTARY_ERROR + 2 ⊗ gamma 2)) as Hsum.
      unfold growth, roundoff in *.
      specialize (Hsum ltac:(lra)).
      split; [lia | lra | unfold growth, roundoff; lra]. }
    uncover.
    pose proof spare_large.
    rewrite abs_le_iff in *; lra.
  Qed.
End Elementary.
