(** One bound for a whole tile, and how each operation changes it: arithmetic/shared_bound.py. *)

From RKHS Require Export Taylor Distances Elementary.

(** What a [SharedBound] says of one entry, whose exact value is x. *)
Record shares t x : Prop := {
  shared_floats : is_float (entry t) /\ is_float (low t) /\ is_float (high t)
                  /\ is_float (relative t) /\ is_float (floor t) /\ is_float (cap t);
  shared_range : low t <= entry t <= high t;
  shared_signs : 0 <= relative t <= / 2 ^ 10 /\ 0 <= floor t;
  within_relative : Rabs (x - entry t) <= relative t * Rabs (entry t) + floor t;
  within_cap : Rabs (x - entry t) <= cap t }.

Lemma constants_float : is_float UNIT /\ is_float TINY /\ is_float (1 / 2 ^ 92).
Proof.
  unfold UNIT, TINY, Rdiv.
  rewrite !Rmult_1_l.
  repeat split; [apply (float_power (-53)) | apply float_power | apply (float_power (-92))]; lia.
Qed.

(** Adds all that a shared bound says to the context. *)
Ltac open_shares H :=
  pose proof (shared_floats _ _ H) as (? & ? & ? & ? & ? & ?);
  pose proof (shared_signs _ _ H) as [[? ?] ?];
  pose proof (Rle_trans _ _ _ (Rabs_pos _) (within_cap _ _ H)).

(** One goal for each of the claims of [shares] but the first. *)
Ltac split_shares :=
  destruct constants_float as (? & ? & ?);
  split; cbn [entry low high relative floor cap]; [repeat apply conj; auto with floats | ..].

Lemma size_bounds t x : shares t x -> is_float (tile_size t) /\ Rabs (entry t) <= tile_size t.
Proof.
  intros Ht.
  open_shares Ht.
  unfold tile_size.
  split; [auto with floats |].
  generalize (shared_range _ _ Ht); by_cases; lra.
Qed.

Lemma exp_far_below : / 2 ^ 102 <= exp (-64) /\ exp (-63.9) <= / 2 ^ 92.
Proof.
  assert (Hpower : forall t n, exp (- (INR n * t)) = / exp t ^ n).
  { intros t n.
    rewrite exp_Ropp, <- Rpower_pow by apply exp_pos; unfold Rpower; now rewrite ln_exp. }
  assert (Hdouble : 2 <= exp 0.694).
  { destruct (remainder_shrinks 1 0 6 ltac:(lra) (fun _ => exp) 0.694) as [Hrest _]; [| lra |].
    - intros n t _.
      split; [apply derivable_pt_lim_exp | apply Rlt_le, exp_pos].
    - revert Hrest; unfold remainder, taylor; cbn [seq sum]; rewrite exp_0, !INR_IZR_INZ; simpl;
        lra. }
  split.
  - replace (-64) with (- (INR 64 * 1)) by (simpl; lra); rewrite Hpower.
    apply Rinv_le_contravar; [apply pow_lt, exp_pos |].
    apply Rle_trans with (3 ^ 64);
      [apply pow_incr; split; [apply Rlt_le, exp_pos | apply exp_le_3] | lra].
  - apply Rle_trans with (exp (- (INR 92 * 0.694))); [apply exp_monotone; simpl; lra |].
    rewrite Hpower; apply Rinv_le_contravar; [lra | apply pow_incr; lra].
Qed.

Section Tiles.
  Context {model : rounding}.

  (** An error of at most [most] is at most most/least of any value that is at least [least]. *)
  Lemma relative_from_cap most least value :
    0 <= most -> 0 < least <= value -> most <= cover (most ⊘ least) 16 * value.
  Proof.
    intros Hmost Hleast.
    pose proof (div_nonneg _ _ Hmost (proj1 Hleast)) as Hsign.
    assert (Hcovered : most / least <= cover (most ⊘ least) 16)
      by (uncover; pose proof spare_large; lra).
    assert (most / least * least = most) by (field; lra).
    nra.
  Qed.

  Lemma rounded_size t : Rabs t <= (1 + roundoff) * Rabs (rnd t) + underflow.
  Proof. generalize (rnd_error_result t); unfold roundoff; by_cases; lra. Qed.

  Variables (a b : shared) (x y : R).
  Hypotheses (Ha : shares a x) (Hb : shares b y).

  (** Any other operation takes this radius, and goes on as [Bounded]'s. *)
  Theorem quick_radius_contains : contains (Bounded (entry a) (quick_radius a)) x.
  Proof.
    open_shares Ha.
    unfold quick_radius.
    split; cbn [mid rad]; auto with floats.
    apply Rmin_glb; [uncover | apply Ha].
    generalize (within_relative _ _ Ha), spare_large; lra.
  Qed.

  Theorem quick_neg_shares result : quick_neg a result -> shares result (- x).
  Proof.
    intros [_ ->].
    open_shares Ha.
    destruct Ha as [_ Hrange Hsigns Hrelative Hcap].
    split_shares; try lra; rewrite ?Rabs_Ropp, abs_le_iff in *; lra.
  Qed.

  Theorem quick_add_shares result : quick_add a b result -> shares result (x + y).
  Proof.
    open_shares Ha.
    open_shares Hb.
    unfold quick_add.
    pose proof spare_large.
    pose proof unit_range.
    destruct Ha as [_ Ha_range _ Ha_relative Ha_cap], Hb as [_ Hb_range _ Hb_relative Hb_cap].
    set (value := entry a ⊕ entry b).
    set (most := cover (_ ⊕ UNIT ⊗ Rmax _ _) 16).
    set (rate := cover (Rmax _ _ ⊕ UNIT) 16).
    set (least := low a ⊕ low b) in *.
    assert (Hrange : least <= value <= high a ⊕ high b) by (split; apply rnd_monotone; lra).
    assert (Herror : Rabs (x + y - value)
                     <= Rabs (x - entry a) + Rabs (y - entry b) + UNIT * Rabs value + underflow).
    { pose proof (rnd_error_result (entry a + entry b)) as Hrounding.
      fold value in Hrounding.
      apply Rle_trans with
        (Rabs (x - entry a) + Rabs (y - entry b) + Rabs (value - (entry a + entry b)));
        [by_cases; lra | pose proof (Rabs_pos value); nra]. }
    assert (Hcap : Rabs (x + y - value) <= most).
    { assert (Hsize : Rabs value <= Rmax (- least) (high a ⊕ high b)) by (by_cases; lra).
      pose proof (Rle_trans _ _ _ (Rabs_pos _) Hsize).
      pose proof unit_nonneg.
      unfold most.
      uncover.
      nra. }
    assert (Hcaps : cap a + cap b + spare <= cover (cap a ⊕ cap b) 16) by (uncover; lra).
    assert (Hfloors : floor a + floor b + spare <= cover (floor a ⊕ floor b) 16) by (uncover; lra).
    pose proof (Rmax_l (relative a) (relative b)).
    pose proof (Rmax_r (relative a) (relative b)).
    assert (Hrate : (Rmax (relative a) (relative b) + UNIT) * (1 + growth 2) <= rate)
      by (unfold rate; uncover_with_room; lra).
    assert (Hrate_sign : 0 <= rate) by (unfold rate; nonneg).
    assert (Hmost : 0 <= most) by now apply Rle_trans with (1 := Rabs_pos _) (2 := Hcap).
    assert (Hone_sign : 0 <= low a -> 0 <= low b ->
              0 <= least /\ Rabs (x + y - value)
                <= rate * Rabs value + cover (floor a ⊕ floor b) 16).
    { intros Ha_low Hb_low.
      split; [apply rnd_nonneg; lra |].
      pose proof (rounded_size (entry a + entry b)) as Hsize.
      fold value in Hsize.
      rewrite (Rabs_pos_eq (entry a)) in Ha_relative by lra;
        rewrite (Rabs_pos_eq (entry b)) in Hb_relative by lra.
      rewrite (Rabs_pos_eq (_ + _)) in Hsize by lra; pose proof (Rabs_pos value) as Hvalue.
      assert (Hworst : Rmax (relative a) (relative b) <= 1) by (apply Rmax_lub; lra).
      set (worst := Rmax (relative a) (relative b)) in *.
      assert (relative a * entry a + relative b * entry b <= worst * (entry a + entry b)).
      { rewrite Rmult_plus_distr_l; apply Rplus_le_compat; apply Rmult_le_compat_r; lra. }
      assert (worst * (entry a + entry b) <= worst * ((1 + roundoff) * Rabs value) + underflow).
      { apply (Rmult_le_compat_l worst) in Hsize; [| lra].
        assert (worst * underflow <= 1 * underflow) by (apply Rmult_le_compat_r; lra).
        lra. }
      apply (Rmult_le_compat_r _ _ _ Hvalue) in Hrate.
      assert (0 <= worst * Rabs value) by nonneg.
      assert (0 <= UNIT * Rabs value) by nonneg.
      unfold growth, roundoff in *; lra. }
    pose proof unit_nonneg.
    intros [(_ & ? & ->) | [(_ & _ & ? & ->) | [(? & ? & ? & ? & ->) | (? & ? & _ & ? & ->)]]];
      split_shares; try lra; try (unfold value, least, most, rate; auto with floats; fail).
    - repeat split; [apply Rmin_glb; [exact Hrate_sign |] | lra | lra].
      apply cover_nonneg; [apply rnd_nonneg, div_nonneg | ]; (lia || lra).
    - destruct Hone_sign as [Hleast Hrelative]; try lra; apply Rmin_case; [exact Hrelative |].
      rewrite (Rabs_pos_eq value) by lra.
      generalize (relative_from_cap most least value Hmost ltac:(lra)); lra.
  Qed.

  Lemma between_corners s t s1 s2 t1 t2 :
    s1 <= s <= s2 -> t1 <= t <= t2 ->
    Rmin (Rmin (Rmin (s1 ⊗ t1) (s1 ⊗ t2)) (s2 ⊗ t1)) (s2 ⊗ t2) <= s ⊗ t
    <= Rmax (Rmax (Rmax (s1 ⊗ t1) (s1 ⊗ t2)) (s2 ⊗ t1)) (s2 ⊗ t2).
  Proof.
    assert (Hline : forall c d d1 d2, d1 <= d <= d2 ->
              c ⊗ d1 <= c ⊗ d <= c ⊗ d2 \/ c ⊗ d2 <= c ⊗ d <= c ⊗ d1).
    { intros c d d1 d2 Hd.
      destruct (Rle_dec 0 c); [left | right]; split; apply rnd_monotone; nra. }
    intros Hs Ht.
    generalize (Hline t _ _ _ Hs), (Hline s1 _ _ _ Ht), (Hline s2 _ _ _ Ht).
    rewrite !(Rmult_comm t); clear; by_cases; lra.
  Qed.

  Theorem quick_mul_shares result : quick_mul a b result -> shares result (x * y).
  Proof.
    intros [Hsmall ->].
    open_shares Ha.
    open_shares Hb.
    pose proof spare_large.
    pose proof unit_range.
    destruct (size_bounds a x Ha) as [? Ha_size], (size_bounds b y Hb) as [? Hb_size].
    destruct Ha as [_ Ha_range _ Ha_relative Ha_cap], Hb as [_ Hb_range _ Hb_relative Hb_cap].
    pose proof (product_error x y (entry a) (entry b) _ _ (Rle_refl _) (Rle_refl _)) as Hinherited.
    pose proof (rnd_error_result (entry a * entry b)) as Hrounding.
    pose proof (rnd_error (entry a * entry b)) as Hrounding'.
    rewrite Rabs_mult in Hrounding'.
    pose proof (rounded_size (entry a * entry b)) as Hsize.
    rewrite Rabs_mult in Hsize.
    set (value := entry a ⊗ entry b) in *.
    assert (Herror : Rabs (x * y - value)
              <= Rabs (x * y - entry a * entry b) + Rabs (value - entry a * entry b)) by (by_cases;
                lra).
    generalize (Rabs_pos (entry a)), (Rabs_pos (entry b)), (Rabs_pos value); intros ? ? Hvalue.
    pose proof (Rabs_pos (x - entry a)).
    pose proof (Rabs_pos (y - entry b)).
    assert (0 <= tile_size a) by lra.
    assert (0 <= tile_size b) by lra.
    set (s := Rabs (entry a)) in *.
    set (t := Rabs (entry b)) in *.
    set (e := Rabs (x - entry a)) in *.
    set (f := Rabs (y - entry b)) in *.
    split_shares; [apply rnd_float | auto 6 with floats .. | now apply between_corners | | |].
    - repeat split; [nonneg | lra | nonneg].
    - set (rate := relative a + relative b + relative a * relative b).
      assert (Hrate : 0 <= rate <= 1).
      { assert (relative a * relative b <= / 2 * / 2) by (apply Rmult_le_compat; lra).
        split; unfold rate; [nonneg | lra]. }
      assert (Hdouble : short 1 0 (2 ⊗ tile_size a) (2 * tile_size a)).
      { apply (short_rnd_normal 0 0); [apply short_exact; lra | apply rnd_sum_error].
        rewrite double; auto with floats. }
      eapply Rle_trans with ((rate + UNIT) * (1 + growth 2) * Rabs value
        + (2 * tile_size a * floor b + floor a * (tile_size b + cap b) + spare)).
      2: { apply Rplus_le_compat; [apply Rmult_le_compat_r; [exact Hvalue |] |].
           - uncover_with_room.
             unfold rate; lra.
           - uncover.
             lra. }
      assert (Hfirst : e * (t + f) <= relative a * s * (t + f) + floor a * (tile_size b + cap b)).
      { apply (Rmult_le_compat_r (t + f)) in Ha_relative; [| lra].
        assert (floor a * (t + f) <= floor a * (tile_size b + cap b))
          by (apply Rmult_le_compat_l; lra).
        lra. }
      assert (Hsecond :
        (1 + relative a) * s * f <= (1 + relative a) * s * (relative b * t + floor b))
        by (apply Rmult_le_compat_l; [nonneg | lra]).
      assert (Hfloor : (1 + relative a) * s * floor b <= 2 * tile_size a * floor b)
        by (apply Rmult_le_compat_r, Rmult_le_compat; lra).
      assert (Hrounded : rate * (s * t) <= rate * ((1 + roundoff) * Rabs value) + underflow).
      { clear - Hrate Hsize.
        pose proof underflow_pos.
        nra. }
      assert (0 <= rate * Rabs value) by nonneg.
      assert (roundoff * Rabs value <= UNIT * Rabs value) by (apply Rmult_le_compat_r; lra).
      unfold rate, growth, roundoff in *; lra.
    - uncover.
      assert (s * f <= tile_size a * cap b) by (apply Rmult_le_compat; lra).
      assert (e * (t + f) <= cap a * (tile_size b + cap b)) by (apply Rmult_le_compat; lra).
      assert (roundoff * (s * t) <= UNIT * (tile_size a * tile_size b)); [| lra].
      apply Rmult_le_compat; [unfold roundoff; lra | nonneg | lra | now apply Rmult_le_compat].
  Qed.

  Theorem quick_sqrt_shares result : quick_sqrt a result -> shares result (sqrt x).
  Proof.
    intros (Hlow & Hsmall & ->).
    open_shares Ha.
    pose proof spare_large.
    pose proof unit_range.
    destruct Ha as [_ Hrange _ Hrelative Hcap]; rewrite (Rabs_pos_eq (entry a)) in Hrelative by lra.
    pose proof (sqrt_pos (entry a)) as Hroot.
    pose proof (sqrt_sqrt (entry a) ltac:(lra)) as Hsquare.
    (* Move first by at most relative·entry, and then by at most the floor. *)
    assert (Hmoves : exists d, 0 <= d <= relative a * sqrt (entry a) /\ d * sqrt (entry a) <= cap a
                               /\ Rabs (sqrt x - sqrt (entry a)) <= d + sqrt (floor a)).
    { set (reach := relative a * entry a).
      assert (Hreach : 0 <= reach) by (unfold reach; nra).
      set (z := Rmax (entry a - reach) (Rmin x (entry a + reach))).
      fold reach in Hrelative.
      assert (Hz : Rabs (z - entry a) <= reach /\ Rabs (z - entry a) <= cap a
        /\ Rabs (x - z) <= floor a)
        by (rewrite !abs_le_iff in *; unfold z; by_cases; lra).
      destruct Hz as (Hnear & Hcapped & Hrest%sqrt_le_1_alt), (root_errors z (entry a))
        as [Hfirst Hany].
      destruct (root_errors x z) as [_ Hsecond]; exists (Rabs (sqrt z - sqrt (entry a))).
      repeat split;
        [apply Rabs_pos | | lra | revert Hsecond Hrest; generalize (sqrt (Rabs (x - z))); intros;
          rewrite abs_le_iff in *; by_cases; lra].
      destruct Hroot as [Hpositive | Hzero];
        [apply (Rmult_le_reg_r _ _ _ Hpositive); unfold reach in *; nra |].
      replace z with (entry a) by (unfold reach in Hnear; rewrite abs_le_iff in Hnear; nra).
      rewrite <- Hzero; by_cases; lra. }
    destruct Hmoves as (d & Hd & Hd_cap & Hmoves).
    pose proof (rnd_error_result (sqrt (entry a))) as Hrounding.
    set (value := rnd (sqrt (entry a))) in *.
    assert (Hvalue : 0 <= value) by (unfold value; nonneg).
    rewrite (Rabs_pos_eq value Hvalue) in Hrounding.
    assert (Hhigh : value <= rnd (sqrt (high a))) by (apply rnd_monotone, sqrt_le_1_alt; lra).
    split_shares; [apply rnd_float | | | |].
    - split; [apply rnd_monotone, sqrt_le_1_alt; lra | exact Hhigh].
    - repeat split; [nonneg | lra | nonneg].
    - rewrite (Rabs_pos_eq value Hvalue).
      apply Rle_trans with
        ((relative a + UNIT) * (1 + growth 2) * value + (sqrt (floor a) + spare)).
      2: { apply Rplus_le_compat;
        [apply Rmult_le_compat_r; [exact Hvalue | uncover_with_room] | uncover]; lra. }
      rewrite abs_le_iff in *.
      assert (relative a * sqrt (entry a) <= relative a * ((1 + roundoff) * value) + underflow)
        by nra.
      assert (0 <= relative a * value) by nonneg.
      assert (roundoff * value <= UNIT * value) by nra.
      unfold growth, roundoff in *; lra.
    - assert (Hmean : d <= sqrt (relative a) * sqrt (cap a)).
      { rewrite <- sqrt_mult by assumption; apply Rle_trans with (1 := Rle_abs d), abs_le_sqrt;
          nra. }
      pose proof (short_exact _ (Rle_trans _ _ _ Hvalue Hhigh)) as Hexact.
      uncover.
      assert (roundoff * value <= UNIT * rnd (sqrt (high a)))
        by (apply Rmult_le_compat; unfold roundoff in *; lra).
      rewrite abs_le_iff in *; lra.
  Qed.

  (** An elementary function of the high end, enlarged, is above that of each entry. *)
  Lemma above_all exact value most bound :
    within_ulps ELEMENTARY_ULPS exact value -> within_ulps ELEMENTARY_ULPS most bound ->
    0 <= exact <= most ->
    0 <= value /\ 0 <= bound
      /\ value + / 2 ^ 11 * bound <= bound ⊗ (1025 / 2 ^ 10) + 256 * underflow.
  Proof.
    intros Hvalue Hbound Hexact.
    pose proof elementary_range.
    pose proof underflow_pos.
    pose proof (elementary_sign _ _ _ Hvalue ltac:(lra)) as Hvalue_sign.
    pose proof (elementary_sign _ _ _ Hbound ltac:(lra)) as Hbound_sign.
    apply elementary_relative, abs_le_iff in Hvalue;
      apply elementary_relative, abs_le_iff in Hbound; rewrite Rabs_pos_eq in * by assumption.
    pose proof (rnd_lower (bound * (1025 / 2 ^ 10)) ltac:(lra)).
    assert (ELEMENTARY_ERROR * value <= / 2 ^ 40 * value) by (apply Rmult_le_compat_r; lra).
    assert (ELEMENTARY_ERROR * bound <= / 2 ^ 40 * bound) by (apply Rmult_le_compat_r; lra).
    unfold roundoff in *; lra.
  Qed.

  Theorem quick_log1p_shares result : quick_log1p a result -> -1 < x /\ shares result (ln (1 + x)).
  Proof.
    intros (value & bound & Hlow & Hfloor & Hvalue & Hbound & Hsmall & ->).
    open_shares Ha.
    pose proof spare_large.
    pose proof elementary_range.
    pose proof (elementary_float _ _ _ Hvalue).
    destruct Ha as [_ Hrange _ Hrelative Hcap]; rewrite (Rabs_pos_eq (entry a)) in Hrelative by lra.
    set (e := Rabs (x - entry a)) in *.
    set (exact := ln (1 + entry a)) in *.
    assert (He : 0 <= e <= / 2 ^ 10 * (1 + entry a)) by (split; [apply Rabs_pos | nra]).
    assert (Hx : (1 - / 2 ^ 10) * (1 + entry a) <= 1 + x) by (revert He; unfold e; by_cases; lra).
    split; [lra |].
    assert (Hexact : entry a <= exact * (1 + entry a)).
    { pose proof (ln_below_tangent (/ (1 + entry a)) ltac:(apply Rinv_0_lt_compat; lra)) as Hlog.
      rewrite ln_Rinv in Hlog by lra; assert (/ (1 + entry a) * (1 + entry a) = 1) by (field; lra).
      unfold exact; nra. }
    assert (Hsign : 0 <= exact) by nra.
    destruct (above_all _ _ _ _ Hvalue Hbound) as (Hvalue_sign & Hbound_sign & Hhigh).
    { split; [exact Hsign | apply -> le_by_logarithms; lra]. }
    set (moved := Rabs (ln (1 + x) - exact)).
    assert (Hmoved_sign : 0 <= moved) by apply Rabs_pos.
    assert (Hmoved : moved * ((1 - / 2 ^ 10) * (1 + entry a)) <= e).
    { apply le_div_iff; [lra |];
        replace e with (Rabs (1 + x - (1 + entry a))) by (unfold e; f_equal; ring).
      apply ln_moves; lra. }
    apply elementary_relative in Hvalue; rewrite (Rabs_pos_eq value Hvalue_sign) in Hvalue.
    assert (Herror : Rabs (ln (1 + x) - value) <= moved + ELEMENTARY_ERROR * value + 64 * underflow)
      by (rewrite abs_le_iff in Hvalue; unfold moved; by_cases; lra).
    assert (Hhigh_sign : 0 <= bound ⊗ (1025 / 2 ^ 10)) by nonneg.
    pose proof (short_exact _ Hhigh_sign) as Hhigh_exact.
    split_shares.
    - split; [exact Hvalue_sign | uncover; lra].
    - repeat split; [nonneg | lra | nonneg].
    - rewrite (Rabs_pos_eq value Hvalue_sign).
      apply Rle_trans with
        ((relative a * (257 / 2 ^ 8) + ELEMENTARY_ERROR) * value +
          (floor a * (257 / 2 ^ 8) + spare)).
      2: { apply Rplus_le_compat; [apply Rmult_le_compat_r; [exact Hvalue_sign |] |]; uncover;
        lra. }
      assert (Hshare : moved * (1 - / 2 ^ 10) <= relative a * exact + floor a).
      { apply (Rmult_le_reg_r (1 + entry a)); [lra |].
        assert (relative a * entry a <= relative a * (exact * (1 + entry a))) by nra.
        nra. }
      assert (Hsize : exact <= (1 + / 2 ^ 40) * value + 64 * underflow)
        by (rewrite abs_le_iff in Hvalue; nra).
      assert (relative a * exact <= relative a * ((1 + / 2 ^ 40) * value) + underflow).
      { apply (Rmult_le_compat_l (relative a)) in Hsize; [| assumption].
        assert (relative a * underflow <= / 2 ^ 10 * underflow) by (apply Rmult_le_compat_r; lra).
        lra. }
      assert (0 <= relative a * value) by nonneg.
      lra.
    - uncover.
      assert (moved * (1 - / 2 ^ 10) <= cap a) by nra.
      assert (ELEMENTARY_ERROR * value <= ELEMENTARY_ERROR * (bound ⊗ (1025 / 2 ^ 10)) + underflow)
        by nra.
      lra.
  Qed.

  Lemma exponent_error_bounds :
    0 <= exponent_error a /\ is_float (exponent_error a)
    /\ (-64 <= entry a -> Rabs (x - entry a) <= exponent_error a).
  Proof.
    open_shares Ha.
    destruct Ha as [_ Hrange _ Hrelative Hcap]; unfold exponent_error.
    set (size := Rmax _ _).
    assert (Hsign : 0 <= size) by (unfold size; by_cases; lra).
    repeat split; [apply Rmin_glb; nonneg | auto with floats | intros Hentry].
    apply Rmin_glb; [exact Hcap | uncover].
    assert (Rabs (entry a) <= size) by (unfold size; by_cases; lra).
    pose proof spare_large.
    nra.
  Qed.

  (** Both branches of [Quick.exp]: the cut at −64 is paid for by [negligible]. *)
  Lemma cut_exp_shares value bound negligible :
    let rate := (exponent_error a ⊕ ELEMENTARY_ERROR) ⊗ (513 / 2 ^ 9) in
    let most := bound ⊗ (1025 / 2 ^ 10) in
    floor a ⊕ exponent_error a <= 1 / 2 ^ 10 -> rate <= 1 / 2 ^ 10 ->
    within_ulps ELEMENTARY_ULPS (exp (Rmax (entry a) (-64))) value ->
    within_ulps ELEMENTARY_ULPS (exp (Rmax (high a) (-64))) bound ->
    is_float negligible -> 0 <= negligible -> (entry a < -64 -> / 2 ^ 92 <= negligible) ->
    shares (Shared value 0 most rate negligible (cover (rate ⊗ most ⊕ negligible) 16)) (exp x).
  Proof.
    intros rate most Hsmall Hrate_small Hvalue Hbound Hfloat Hnegligible Hcut.
    open_shares Ha.
    destruct exponent_error_bounds as (Hsign & Herror_float & Hexponent), exp_far_below
      as [Hleast Hfar].
    destruct Ha as [_ Hrange _ Hrelative _]; pose proof (elementary_float _ _ _ Hvalue).
    assert (Hparts : Rmax (floor a) (exponent_error a) <= floor a ⊕ exponent_error a)
      by (apply rnd_ge; [auto with floats | apply Rmax_lub; lra]).
    pose proof (Rmax_l (floor a) (exponent_error a)).
    pose proof (Rmax_r (floor a) (exponent_error a)).
    pose proof underflow_small.
    pose proof elementary_range.
    pose proof (exp_factor _ Hsign : _ <= rate) as Hrate.
    assert (Hlarge :
      forall t v, within_ulps ELEMENTARY_ULPS (exp (Rmax t (-64))) v -> / 2 ^ 103 <= v).
    { intros t v [_ _ Hv%abs_le_iff]; pose proof (exp_monotone _ _ (Rmax_r t (-64))).
      rewrite Rabs_pos_eq in Hv by lra; unfold ELEMENTARY_ULPS, roundoff in Hv; lra. }
    pose proof (Hlarge _ _ Hvalue) as Hvalue_large.
    pose proof (Hlarge _ _ Hbound) as Hbound_large.
    destruct (above_all _ _ _ _ Hvalue Hbound) as (_ & _ & Hhigh).
    { split; [apply Rlt_le, exp_pos | apply exp_monotone; by_cases; lra]. }
    fold most in Hhigh.
    assert (Hrate_sign : 0 <= rate) by lra.
    assert (Herror : Rabs (exp x - value) <= rate * value + negligible).
    { destruct (Rle_or_lt (-64) (entry a)) as [Hkept | Hbelow].
      - rewrite Rmax_left in Hvalue by exact Hkept.
        destruct (exp_error x _ _ value (Hexponent Hkept) ltac:(lra) Hvalue) as [_ Hnear].
        apply (Rmult_le_compat_r value) in Hrate; [| lra].
        assert (/ 2 ^ 60 * / 2 ^ 103 <= (exponent_error a + ELEMENTARY_ERROR) * value)
          by (apply Rmult_le_compat; lra); lra.
      - rewrite Rmax_right in Hvalue by lra; specialize (Hcut Hbelow).
        rewrite (Rabs_left (entry a)), abs_le_iff in Hrelative by lra.
        assert (relative a * - entry a <= / 2 ^ 10 * - entry a) by (apply Rmult_le_compat_r; lra).
        pose proof (exp_monotone x (-63.9) ltac:(lra)).
        pose proof (exp_pos x).
        assert (Hstep : exp (-64) * 1.1 <= exp (-63.9)).
        { replace (-63.9) with (-64 + 0.1) by lra; rewrite exp_plus.
          pose proof (exp_above_tangent 0.1).
          apply Rmult_le_compat_l; lra. }
        destruct Hvalue as [_ _ Hnear%abs_le_iff]; rewrite Rabs_pos_eq in Hnear by lra.
        assert (0 <= rate * value) by nonneg.
        apply abs_le_iff; unfold ELEMENTARY_ULPS, roundoff in Hnear; lra. }
    split_shares; try apply rnd_float; try lra; [now rewrite (Rabs_pos_eq value) by lra |].
    assert (Hmost : 0 <= most) by lra.
    clearbody rate most.
    uncover.
    pose proof spare_large.
    assert (rate * value <= rate * most) by (apply Rmult_le_compat_l; lra).
    lra.
  Qed.

  Theorem quick_exp_shares result : quick_exp a result -> shares result (exp x).
  Proof.
    pose proof (shared_range _ _ Ha).
    intros [(value & bound & _ & ? & ? & Hvalue & ? & ? & ->)
      | (value & bound & _ & ? & ? & Hvalue & ? & ? & ->)];
      apply cut_exp_shares; try (assumption || lra).
    - apply constants_float.
    - now rewrite Rmax_left by lra.
    - apply float_zero.
  Qed.
End Tiles.
