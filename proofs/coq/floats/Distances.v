(** Distances that subtract first: arithmetic/distances.py and [Bounded.distances]. *)

From RKHS Require Export Products.

(** Two factors that err by c·u and c′·u of a common size t, and by a few underflows. *)
Lemma near_product a b A B t c c' :
  Rabs A <= t -> Rabs B <= t -> 0 <= c <= 4 -> 0 <= c' <= 4 ->
  Rabs (a - A) <= c * roundoff * t + 8 * underflow ->
  Rabs (b - B) <= c' * roundoff * t + 8 * underflow ->
  Rabs (a * b - A * B) <= (c + c' + / 2 ^ 20) * roundoff * (t * t) + underflow.
Proof.
  intros HA HB Hc Hc' Ha Hb.
  pose proof underflow_small as Hsmall.
  pose proof (Rabs_pos A).
  apply Rle_trans with (1 := product_error _ _ _ _ _ _ Ha Hb).
  set (r := c * roundoff * t + _).
  set (s := c' * roundoff * t + _).
  assert (Hr : 0 <= r <= 4 * roundoff * t + 8 * underflow) by (unfold r, roundoff; nra).
  assert (Hs : 0 <= s <= 4 * roundoff * t + 8 * underflow) by (unfold s, roundoff; nra).
  assert (Hsecond : r * s <= (4 * roundoff * t + 8 * underflow)²) by (apply Rmult_le_compat; lra).
  assert (Hfirst : Rabs A * s + r * Rabs B <= t * s + r * t) by nra.
  assert (Hcross : underflow * t <= / 2 ^ 90 * (t * t) + 2 ^ 88 * (underflow * underflow)).
  { generalize (Rle_0_sqr (t - 2 ^ 89 * underflow)); unfold Rsqr; lra. }
  assert (Hlast : underflow * underflow <= / 2 ^ 200 * underflow) by nra.
  pose proof (Rle_0_sqr t).
  unfold r, s, Rsqr, roundoff in *; lra.
Qed.

Lemma accurate_near k m computed exact :
  0 <= exact -> (0 <= k /\ 0 <= m)%Z ->
  Rabs (computed - exact) <= IZR k * roundoff * exact + IZR m * underflow ->
  accurate k m computed exact exact.
Proof.
  intros Hexact [Hk Hm] Hnear.
  split; [lia | by_cases; lra |].
  pose proof (Rmult_le_pos _ _ (growth_nonneg k Hk) (underflows_nonneg m Hm)).
  pose proof (Rmult_le_pos _ _ (IZR_le _ _ Hk) Hexact).
  unfold growth, roundoff in *; lra.
Qed.

Section Distances.
  Context {model : rounding}.

  Lemma scaled_difference x y shift d :
    is_float x -> is_float y ->
    d = x ⊗ two_to shift ⊖ y ⊗ two_to shift \/ d = (x ⊖ y) * two_to shift ->
    let exact := Rabs ((x - y) * two_to shift) in
    Rabs (Rabs d - exact) <= 1 * roundoff * exact + 4 * underflow.
  Proof.
    intros Hx Hy Hd exact.
    apply Rle_trans with (1 := Rabs_triang_inv2 _ _).
    pose proof underflow_pos.
    unfold exact.
    destruct Hd as [-> | ->].
    - generalize (rnd_scaling_error x shift Hx), (rnd_scaling_error y shift Hy).
      generalize (rnd_error (x ⊗ two_to shift - y ⊗ two_to shift)).
      generalize (x ⊗ two_to shift), (y ⊗ two_to shift); unfold roundoff; intros s t; by_cases; lra.
    - rewrite <- Rmult_minus_distr_r, !Rabs_mult; pose proof (Rabs_pos (two_to shift)).
      pose proof (rnd_sum_error (x - y) ltac:(auto with floats)).
      nra.
  Qed.

  Lemma power_term power first second exact :
    power = 1%nat \/ power = 2%nat -> 0 <= exact ->
    Rabs (first - exact) <= 1 * roundoff * exact + 4 * underflow -> forall c, 0 <= c <= 4 ->
    Rabs (second - exact) <= c * roundoff * exact + 8 * underflow ->
    Rabs (first ^ pred power * second - exact ^ power)
    <= (c + 1.1) * roundoff * exact ^ power + 8 * underflow.
  Proof.
    pose proof underflow_pos.
    intros [-> | ->] Hexact Hfirst c Hc Hsecond; simpl.
    - rewrite Rmult_1_l, !Rmult_1_r; unfold roundoff in *; lra.
    - rewrite !Rmult_1_r; eapply Rle_trans.
      + apply (near_product _ _ _ _ exact 1 c); try lra; by_cases; lra.
      + generalize (Rle_0_sqr exact); unfold Rsqr, roundoff; lra.
  Qed.

  Lemma weighted_term weight computed exact c lost :
    1 <= weight <= 16 -> 0 <= exact -> 0 <= c <= / 2 ^ 14 -> 0 <= lost ->
    Rabs (computed - exact) <= c * exact + lost ->
    Rabs (rnd weight * computed - weight * exact)
      <= (c + 1.1 * roundoff) * (weight * exact) + 17 * lost.
  Proof.
    intros Hweight Hexact Hc Hlost Hnear.
    pose proof underflow_small.
    assert (Hrounded : Rabs (rnd weight - weight) <= 1.01 * roundoff * weight).
    { generalize (rnd_error weight); unfold roundoff; by_cases; lra. }
    apply Rle_trans with (1 := product_error _ _ _ _ _ _ Hrounded Hnear).
    rewrite !Rabs_pos_eq by lra; assert (0 <= weight * exact) by nra.
    assert (c * (weight * exact) <= / 2 ^ 14 * (weight * exact)) by nra.
    assert (weight * lost <= 16 * lost) by nra.
    unfold roundoff; lra.
  Qed.

  (** An error relative to the exact value is about as large relative to the computed one. *)
  Lemma relative_to_computed k computed exact :
    (0 <= k <= 2 ^ 37)%Z -> 0 <= exact -> 0 <= computed ->
    Rabs (computed - exact) <= growth k * exact + spare / 4 ->
    Rabs (exact - computed) <= growth k * (1 + / 2 ^ 14) * computed + spare / 2.
  Proof.
    intros Hk Hexact Hcomputed Hnear%abs_le_iff; pose proof spare_large.
    pose proof (growth_range (k + k) ltac:(lia)) as Hgrowth.
    rewrite growth_plus in Hgrowth.
    assert (Hsize : exact <= (1 + / 2 ^ 14) * computed + spare) by nra.
    apply abs_le_iff; split; nra.
  Qed.

  Context {T : Type} (I : list T) (power : nat) (x y weight : T -> R) (shift : T -> Z).

  (** Σ (|xᵢ − yᵢ|/sᵢ)^power, where the weight is (2^−shift/sᵢ)^power. *)
  Definition scaled_distance :=
    \sum_(i <- I) weight i * Rabs ((x i - y i) * two_to (shift i)) ^ power.

  Record distance_input : Prop := {
    few_columns : fits I;
    known_power : power = 1%nat \/ power = 2%nat;
    float_points : forall i, In i I -> is_float (x i) /\ is_float (y i);
    weight_range : forall i, In i I -> 1 <= weight i <= 16 }.

  Theorem subtracts_first_error s :
    distance_input -> subtracts_first I power x y shift weight s ->
    is_float s /\ 0 <= s /\
    Rabs (scaled_distance - s) <= growth (count I + 7) * (1 + / 2 ^ 14) * s + spare / 2.
  Proof.
    intros [Hfits Hpower Hpoints Hweight] (d & Hd & Hs).
    cbv zeta in Hs.
    set (exact i := Rabs ((x i - y i) * two_to (shift i))).
    pose proof underflow_small as Hsmall.
    pose proof spare_large as Hspare.
    assert (Hnear :
      forall i, In i I -> Rabs (Rabs (d i) - exact i) <= 1 * roundoff * exact i + 4 * underflow).
    { intros i Hi.
      apply scaled_difference; [now apply Hpoints .. | now apply Hd]. }
    assert (Hsign : forall i, 0 <= exact i) by (intros; apply Rabs_pos).
    assert (Hpower_sign : forall i, 0 <= exact i ^ power) by auto using pow_le.
    assert (Hfirst_sign : forall i, 0 <= Rabs (d i) ^ pred power) by auto using pow_le, Rabs_pos.
    assert (Hweight_sign : forall i, In i I -> 0 <= weight i) by (intros i Hi%Hweight; lra).
    assert (Hplain :
      forall i, In i I -> Rabs (Rabs (d i) ^ pred power * Rabs (d i) - exact i ^ power)
                                         <= (1 + 1.1) * roundoff * exact i ^ power + 8 * underflow).
    { intros i Hi%Hnear; apply power_term; auto; lra. }
    assert (Htotal : 0 <= scaled_distance).
    { apply sum_nonneg; intros i Hi; apply Rmult_le_pos; [auto | apply Hpower_sign]. }
    assert (Hweighted : forall term, adds_up (fun i => term i) I s ->
      (forall i, In i I -> exists part, term i = rnd (weight i) * part /\
         Rabs (part - exact i ^ power) <= 3.5 * roundoff * exact i ^ power + 10 * underflow) ->
      Rabs (s - scaled_distance) <= growth (count I + 7) * scaled_distance + spare / 4).
    { intros term Hsum Hterms.
      eapply accurate_growth.
      - apply (accurate_adds_up 5 170) with (1 := Hsum); [intros i Hi | lia | counting].
        destruct (Hterms i Hi) as (part & -> & Hpart); fold (exact i).
        assert (Hterm : 0 <= weight i * exact i ^ power) by (apply Rmult_le_pos; auto).
        apply (weighted_term (weight i)) in Hpart; auto; [| unfold roundoff; lra | lra].
        apply accurate_near; [exact Hterm | lia | unfold roundoff in *; lra].
      - counting. }
    enough (Hs_near : is_float s /\ 0 <= s /\
      Rabs (s - scaled_distance) <= growth (count I + 7) * scaled_distance + spare / 4).
    { repeat split; try apply Hs_near; apply relative_to_computed; (counting || easy). }
    destruct Hs as [Hs | [Hs | (common & total & Hcommon & Hsame & Hsum & ->)]];
      (split; [eauto with floats | split; [nonneg |]]).
    - apply (Hweighted _ Hs); intros i Hi; eexists; split; [reflexivity |].
      generalize (Hplain i Hi), (Hpower_sign i), (rnd_error (Rabs (d i) ^ pred power * Rabs (d i))).
      generalize (Rabs (d i) ^ pred power * Rabs (d i)); intros t; unfold roundoff; by_cases; lra.
    - apply (Hweighted _ Hs); intros i Hi; set (w := rnd (weight i)).
      assert (Hw : 1 <= w) by (apply rnd_ge; [now apply (float_power 0) | now apply Hweight]).
      exists (Rabs (d i) ^ pred power * ((w ⊗ Rabs (d i)) / w)); split; [field; lra |].
      eapply Rle_trans; [apply power_term with (c := 2.1); auto; [lra |] |].
      + assert (Hagain :
          Rabs (w ⊗ Rabs (d i) / w - Rabs (d i)) <= roundoff * Rabs (d i) + underflow).
        { pose proof (Rabs_pos (d i)).
          generalize (rnd_error (w * Rabs (d i))).
          rewrite (Rabs_pos_eq (w * _)), !abs_le_iff by nra.
          assert (w ⊗ Rabs (d i) / w * w = w ⊗ Rabs (d i)) by (field; lra).
          nra. }
        generalize (Hnear i Hi), (Hsign i); rewrite !abs_le_iff in *; unfold roundoff in *; lra.
      + specialize (Hpower_sign i).
        unfold roundoff; lra.
    - set (plain := \sum_(i <- I) exact i ^ power).
      assert (Hplain_sign : 0 <= plain) by (now apply sum_nonneg).
      replace scaled_distance with (common * plain) in *
        by (unfold plain, scaled_distance; termwise; now rewrite Hsame).
      assert (Haccurate : accurate (3 + count I) (count I * (8 + 1)) total plain plain).
      { apply accurate_adds_up with (1 := Hsum); [intros i Hi%Hplain | lia | counting].
        specialize (Hpower_sign i).
        apply accurate_near; [easy | lia | unfold roundoff in *; lra]. }
      pose proof (growth_range (3 + count I) ltac:(counting)) as Hgrowth.
      pose proof (underflows_le (2 * (count I * (8 + 1))) 2199023255552 ltac:(counting)) as Hlost.
      pose proof (underflows_nonneg (2 * (count I * (8 + 1))) ltac:(counting)) as Hlost_sign.
      apply accurate_error, (weighted_term common) in Haccurate; try assumption; [| counting].
      replace (count I + 7)%Z with (3 + count I + 4)%Z by lia; rewrite growth_plus.
      assert (Hsize : growth (3 + count I) * (common * plain) <= / 2 ^ 14 * (common * plain))
        by nra.
      generalize (rnd_error (rnd common * total)), Haccurate; generalize (rnd common * total);
        intros t.
      unfold growth at 3.
      unfold spare, roundoff.
      by_cases; lra.
  Qed.

  Theorem distance_contains result :
    distance_input -> bounded_distance I power x y shift weight result ->
    contains result scaled_distance.
  Proof.
    intros Hinput (s & Hs & ->);
      destruct (subtracts_first_error s Hinput Hs) as (Hfloat & Hsign & Herror).
    split; [exact Hfloat | apply rnd_float | cbn [mid rad]]; destruct Hinput as [Hfits _ _ _].
    destruct (gamma_range (count I + 7) ltac:(counting)) as [Hgamma _].
    apply (Rmult_le_compat_r s) in Hgamma; [| exact Hsign].
    pose proof (Rmult_le_pos _ _ (growth_nonneg (count I + 7) ltac:(counting)) Hsign).
    pose proof (rnd_lower (gamma (count I + 7) * s) ltac:(nonneg)).
    pose proof tiny_large;
      pose proof underflow_pos.
    eapply Rle_trans; [| apply rnd_lower]; unfold spare, roundoff in *; lra.
  Qed.
End Distances.
