(** Squared distances by a matrix product about a centre: arithmetic/centred.py. *)

From RKHS Require Export Tiles.

Section Centred.
  Context {model : rounding} {T : Type} (I : list T) (x y centre scale : T -> R) (parts : Z).

  Let inverse i := rnd (/ scale i).
  Let centred (point : T -> R) i := (point i ⊖ centre i) ⊗ inverse i.
  Let p := centred x.
  Let q := centred y.
  Let depth := Z.min (count I + 2) DEPTH.

  (** Σ ((xᵢ − yᵢ)/sᵢ)². *)
  Definition scaled_squared_distance :=
    \sum_(i <- I) (x i - y i) / scale i * ((x i - y i) / scale i).

  Lemma squared_distance_sign : 0 <= scaled_squared_distance.
  Proof. apply sum_nonneg; intros; apply Rle_0_sqr. Qed.

  Variables left_norm right_norm product : R.

  (** The terms of [−2p, ‖p‖², 1]·[q, 1, ‖q‖²]. *)
  Let columns := map inl I ++ [inr left_norm; inr right_norm].
  Let term (column : T + R) := match column with inl i => -2 * p i * q i | inr norm => norm end.

  (** What [Centred] computes for one pair, in [parts] blocks of columns. *)
  Record centred_computed : Prop := {
    few_parts : fits I /\ (1 <= parts <= 2 ^ 29)%Z;
    float_operands : forall i, In i I -> is_float (x i) /\ is_float (y i) /\ is_float (centre i);
    normal_inverses : forall i, In i I -> 0 < scale i /\ TINY <= inverse i;
    left_summed : in_blocks depth parts (fun i => p i * p i) I left_norm;
    right_summed : in_blocks depth parts (fun i => q i * q i) I right_norm;
    multiplied_out : in_blocks depth parts term columns product }.

  (** The product is kept, unless the pair is close. Then it subtracts first. *)
  Definition centred_value value :=
    (CLOSE ⊗ left_norm <= product /\ value = product)
    \/ (product < CLOSE ⊗ left_norm
        /\ adds_up (fun i => (x i ⊖ y i) ⊗ inverse i * ((x i ⊖ y i) ⊗ inverse i)) I value).

  Hypothesis Hrun : centred_computed.

  Lemma scaled_coordinate i s t :
    In i I -> is_float s -> is_float t ->
    Rabs ((s ⊖ t) ⊗ inverse i - (s - t) * inverse i)
      <= 2.001 * roundoff * Rabs ((s - t) * inverse i) + underflow.
  Proof.
    intros Hi Hs Ht.
    assert (Hfirst :
      Rabs ((s ⊖ t) * inverse i - (s - t) * inverse i) <= roundoff * Rabs ((s - t) * inverse i)).
    { rewrite <- Rmult_minus_distr_r, !Rabs_mult; pose proof (Rabs_pos (inverse i)).
      pose proof (rnd_sum_error (s - t) ltac:(auto with floats)).
      nra. }
    generalize (rnd_error ((s ⊖ t) * inverse i)), Hfirst; unfold roundoff; by_cases; lra.
  Qed.

  Lemma rounded_inverse i t :
    In i I -> Rabs (t / scale i - t * inverse i) <= roundoff * Rabs (t * inverse i).
  Proof.
    intros [_ Hnormal]%(normal_inverses Hrun); pose proof tiny_large; pose proof underflow_pos.
    unfold Rdiv.
    rewrite <- Rmult_minus_distr_l, !Rabs_mult, Rabs_minus_sym;
      pose proof (Rabs_pos t).
    enough (Rabs (inverse i - / scale i) <= roundoff * Rabs (inverse i)) by nra.
    apply Rle_trans with (1 := rnd_standard _); fold (inverse i).
    generalize (Rmin_r (Rabs (/ scale i)) (Rabs (inverse i))), (Rle_abs (inverse i)); intros.
    apply Rmax_lub; unfold roundoff; lra.
  Qed.

  Let left := \sum_(i <- I) p i * p i.
  Let right := \sum_(i <- I) q i * q i.
  Let cross := \sum_(i <- I) -2 * p i * q i.

  (** Centring and scaling cost 12 roundings of ‖p‖² + ‖q‖². *)
  Lemma centring_error :
    Rabs (scaled_squared_distance - (cross + left + right))
      <= 12.5 * roundoff * (left + right) + spare / 1024.
  Proof.
    pose proof underflow_pos.
    pose proof (proj1 (few_parts Hrun)) as Hfits.
    apply Rle_trans with (\sum_(i <- I) (12.5 * roundoff * (p i * p i + q i * q i) + underflow)).
    - unfold cross, left, right.
      rewrite !sum_plus; apply sum_moves; intros i Hi.
      destruct (float_operands Hrun i Hi) as (Hx & Hy & Hcentre).
      assert (Hnear : Rabs ((x i - y i) / scale i - (p i - q i))
                      <= 3.1 * roundoff * (Rabs (p i) + Rabs (q i)) + 8 * underflow).
      { generalize (scaled_coordinate i _ _ Hi Hx Hcentre), (scaled_coordinate i _ _ Hi Hy Hcentre).
        generalize (rounded_inverse i (x i - y i) Hi); fold (centred x i) (centred y i) p q.
        replace ((x i - y i) * inverse i) with
          ((x i - centre i) * inverse i - (y i - centre i) * inverse i) by ring.
        generalize ((x i - centre i) * inverse i), ((y i - centre i) * inverse i),
          ((x i - y i) / scale i).
        intros s t exact.
        rewrite !abs_le_iff; unfold roundoff; by_cases; lra. }
      replace (-2 * p i * q i + _ + _) with ((p i - q i) * (p i - q i)) by ring.
      eapply Rle_trans; [apply near_product with (5 := Hnear) (6 := Hnear); by_cases; lra |].
      generalize (Rle_0_sqr (p i - q i)), (Rle_0_sqr (p i + q i)); unfold Rsqr, roundoff; by_cases;
        lra.
    - rewrite <- sum_plus, sum_count, <- sum_mult_l, <- sum_plus; fold left right.
      pose proof (underflows_le (count I) 68719476736 Hfits).
      unfold spare; lra.
  Qed.

  Let roundings := (depth + parts)%Z.

  Lemma roundings_small : (0 <= depth <= 200 /\ 0 <= roundings <= 2 ^ 30)%Z.
  Proof. destruct (few_parts Hrun); unfold roundings, depth, DEPTH; counting. Qed.

  Lemma blocked_error {C} (f : C -> R) J s :
    in_blocks depth parts f J s ->
    is_float s /\ Rabs (s - sum J f)
      <= growth roundings * (\sum_(j <- J) Rabs (f j)) + spare / 1024.
  Proof.
    destruct (few_parts Hrun) as [_ Hparts], roundings_small as [Hdepth Hroundings].
    intros [Hfloat Hs]%accurate_in_blocks; [split; [exact Hfloat |] | lia].
    apply (accurate_weaken _ _ roundings 137438953472) in Hs; [| unfold roundings; lia | nia].
    apply Rle_trans with (1 := accurate_error _ _ _ _ _ Hs ltac:(lia)).
    rewrite mult_IZR; pose proof underflow_pos; unfold spare; lra.
  Qed.

  Lemma norm_error f norm :
    in_blocks depth parts (fun i => f i * f i) I norm ->
    0 <= norm /\ 0 <= dot I f f
      /\ Rabs (norm - dot I f f) <= growth roundings * dot I f f + spare / 1024.
  Proof.
    intros Hnorm.
    repeat split; [| apply dot_nonneg |].
    - destruct Hnorm as (blocks & value & _ & _ & _ & Hblocks & Htotal).
      apply adds_up_nonneg with (1 := Htotal); intros J [_ HJ]%Hblocks.
      apply adds_up_nonneg with (1 := HJ); intros; apply Rle_0_sqr.
    - destruct (blocked_error _ _ _ Hnorm) as [_ Herror].
      now rewrite (sum_ext I (fun i => Rabs _) (fun i => f i * f i)) in Herror
        by (intros; apply Rabs_pos_eq, Rle_0_sqr).
  Qed.

  (** The product errs by 3m + 13 roundings of the computed norms. *)
  Theorem product_distance_error :
    0 <= left_norm /\ 0 <= right_norm
    /\ Rabs (scaled_squared_distance - product)
       <= growth (3 * roundings + 13) * (1 + / 2 ^ 16) * (left_norm + right_norm) + spare / 128
    /\ right_norm <= 2.001 * (left_norm + scaled_squared_distance) + spare / 128.
  Proof.
    destruct (norm_error p _ (left_summed Hrun)) as (Hleft_sign & Hleft_exact & Hleft%abs_le_iff).
    destruct (norm_error q _ (right_summed Hrun))
      as (Hright_sign & Hright_exact & Hright%abs_le_iff).
    change (dot I p p) with left in *; change (dot I q q) with right in *.
    destruct (blocked_error _ _ _ (multiplied_out Hrun)) as [_ Hproduct];
      unfold columns in Hproduct.
    rewrite !sum_app, !sum_map in Hproduct; cbn [sum term] in Hproduct; fold cross in Hproduct.
    rewrite (Rabs_pos_eq left_norm), (Rabs_pos_eq right_norm), abs_le_iff in Hproduct by assumption.
    assert (Hsizes : \sum_(i <- I) Rabs (-2 * p i * q i) <= left + right).
    { unfold left, right.
      rewrite sum_plus; apply sum_le; intros i _.
      generalize (Rle_0_sqr (p i - q i)), (Rle_0_sqr (p i + q i)); unfold Rsqr; by_cases; lra. }
    assert (Htriangle : right <= 2 * left + 2 * (cross + left + right)).
    { unfold cross, left, right.
      gather; apply sum_le; intros i _.
      generalize (Rle_0_sqr (2 * p i - q i)); unfold Rsqr; lra. }
    pose proof (proj1 (abs_le_iff _ _) centring_error) as Hcentring.
    pose proof spare_large.
    assert (Hgrowth : 0 <= growth roundings <= / 2 ^ 22).
    { destruct roundings_small as [_ [Hlower%IZR_le Hupper%IZR_le]].
      change (2 ^ 30)%Z with 1073741824%Z in Hupper; unfold growth, roundoff; lra. }
    replace (growth (3 * roundings + 13)) with (3 * growth roundings + growth 13)
      by (unfold growth; rewrite plus_IZR, mult_IZR; ring).
    set (g := growth roundings) in *.
    apply (Rmult_le_compat_l g) in Hsizes; [| lra].
    assert (g * left <= / 2 ^ 22 * left) by (apply Rmult_le_compat_r; lra).
    assert (g * right <= / 2 ^ 22 * right) by (apply Rmult_le_compat_r; lra).
    assert (Hnorms : left + right <= (1 + / 2 ^ 21) * (left_norm + right_norm) + spare / 256)
      by lra.
    assert (Hscaled :
      g * (left + right) <= (1 + / 2 ^ 21) * (g * (left_norm + right_norm)) + spare / 2 ^ 20).
    { apply (Rmult_le_compat_l g) in Hnorms; [| lra].
      assert (g * spare <= / 2 ^ 22 * spare) by (apply Rmult_le_compat_r; lra).
      lra. }
    assert (0 <= g * (left_norm + right_norm)) by (apply Rmult_le_pos; lra).
    pose proof squared_distance_sign.
    rewrite abs_le_iff; unfold growth, roundoff in *; lra.
  Qed.

  (** Subtracting first errs by d + 7 roundings of the distance. *)
  Lemma close_pair_error value :
    adds_up (fun i => (x i ⊖ y i) ⊗ inverse i * ((x i ⊖ y i) ⊗ inverse i)) I value ->
    Rabs (value - scaled_squared_distance)
      <= growth (count I + 7) * scaled_squared_distance + spare / 4.
  Proof.
    intros Hvalue.
    pose proof (proj1 (few_parts Hrun)) as Hfits.
    pose proof underflow_pos.
    eapply accurate_growth; [apply (accurate_adds_up 7 1) with (1 := Hvalue) |]; [| counting ..].
    intros i Hi.
    destruct (float_operands Hrun i Hi) as (Hx & Hy & _); set (exact := _ / scale i).
    assert (Hnear :
      Rabs ((x i ⊖ y i) ⊗ inverse i - exact) <= 3.1 * roundoff * Rabs exact + 8 * underflow).
    { generalize (scaled_coordinate i _ _ Hi Hx Hy), (rounded_inverse i (x i - y i) Hi).
      fold exact.
      rewrite !abs_le_iff; unfold roundoff; by_cases; lra. }
    apply accurate_near; [apply Rle_0_sqr | lia |].
    eapply Rle_trans; [apply near_product with (5 := Hnear) (6 := Hnear); lra |].
    generalize (Rle_0_sqr exact); unfold Rsqr, roundoff; by_cases; lra.
  Qed.

  Lemma value_error error value :
    centred_value value ->
    growth (3 * roundings + 13) * (1 + / 2 ^ 16) <= error <= / 2 ^ 12 ->
      growth (count I + 7) <= 9 * error ->
    0 <= value
    /\ Rabs (scaled_squared_distance - value) <= error * (left_norm + right_norm) + spare / 2
    /\ Rabs (scaled_squared_distance - value) <= 50.5 * error * value + spare / 2.
  Proof.
    intros Hvalue Herror Hdirect.
    pose proof spare_large.
    pose proof roundings_small.
    destruct product_distance_error as (Hleft & Hright & Hproduct & Htriangle).
    pose proof (growth_nonneg (3 * roundings + 13) ltac:(lia));
      set (norms := left_norm + right_norm) in *.
    assert (Hnorms : 0 <= norms) by (unfold norms; lra).
    assert (Hnear : Rabs (scaled_squared_distance - product) <= error * norms + spare / 128) by nra.
    assert (Hsmall : 0 <= error * norms <= / 2 ^ 12 * norms) by nra.
    clear Hproduct.
    assert (Hlimit : 0 <= CLOSE * left_norm) by (unfold CLOSE; lra).
    generalize (rnd_nonneg _ Hlimit), (rnd_lower _ Hlimit), (rnd_upper _ Hlimit);
      intros Hsign Hlower Hupper.
    destruct Hvalue as [[Hfar ->] | [Hclose Hvalue]].
    - assert (Hratio : norms <= 50.5 * product + spare)
        by (rewrite abs_le_iff in Hnear; unfold norms, CLOSE, roundoff in *; lra).
      repeat split; [lra | lra | nra].
    - pose proof squared_distance_sign as Hexact.
      assert (Hratio : scaled_squared_distance <= norms / 9 + spare / 64)
        by (rewrite abs_le_iff in Hnear; unfold norms, CLOSE, roundoff in *; lra).
      assert (Hvalue_sign : 0 <= value)
        by (apply adds_up_nonneg with (1 := Hvalue); intros; apply Rle_0_sqr).
      apply close_pair_error in Hvalue; pose proof (proj1 (few_parts Hrun)) as Hfits.
      repeat split; [exact Hvalue_sign | rewrite Rabs_minus_sym |].
      + assert (growth (count I + 7) * scaled_squared_distance
          <= 9 * error * scaled_squared_distance) by nra; nra.
      + apply relative_to_computed in Hvalue; [nra | counting | assumption ..].
  Qed.

  (** Each value errs by at most min(relative·value + TINY, cap). *)
  Theorem centred_distance_error value norms least bounds :
    centred_value value -> left_norm ⊕ right_norm <= norms -> 0 <= least <= value ->
    centred_bounds (count I) parts norms least bounds ->
    Rabs (scaled_squared_distance - value) <= Rmin (fst bounds * value + TINY) (snd bounds).
  Proof.
    intros Hvalue Hnorms Hleast.
    unfold centred_bounds.
    fold DEPTH depth roundings.
    set (error := Rmax _ _).
    set (most := cover (error ⊗ norms) _).
    pose proof roundings_small.
    pose proof (proj1 (few_parts Hrun)) as Hfits.
    pose proof underflow_small.
    pose proof spare_large.
    pose proof tiny_large.
    destruct (gamma_range (3 * roundings + 13) ltac:(lia)) as [Hproduct _].
    pose proof (gamma_bounds (3 * roundings + 13) ltac:(lia)) as Hproduct_small.
    pose proof (gamma_bounds (count I + 7) ltac:(counting)) as Hdirect.
    assert (Hleast_growth : 13 * roundoff <= growth (3 * roundings + 13)).
    { apply Rle_trans with (growth 13); [unfold growth, roundoff; lra | apply growth_le; lia]. }
    assert (Herror : growth (3 * roundings + 13) * (1 + / 2 ^ 16) <= error <= / 2 ^ 12
                     /\ growth (count I + 7) <= 9 * error).
    { assert (Heighth : 0 <= gamma (count I + 7) / 8) by lra.
      generalize (rnd_lower _ Heighth), (rnd_upper _ Heighth).
      unfold error, roundoff in *.
      by_cases; lra. }
    destruct (value_error error value Hvalue) as (_ & Habsolute & Hrelative); try apply Herror.
    assert (Hshare : 0 <= error <= 1) by lra.
    clearbody error.
    assert (Hcap : Rabs (scaled_squared_distance - value) <= most).
    { destruct product_distance_error as (Hleft & Hright & _).
      pose proof (rnd_lower (left_norm + right_norm) ltac:(lra));
        pose proof (rnd_nonneg (left_norm + right_norm) ltac:(lra)).
      unfold most.
      uncover_with_room.
      assert (left_norm + right_norm <= norms * (1 + growth 2) + 2 * underflow)
        by (unfold growth, roundoff in *; lra).
      nra. }
    assert (Hrate : Rabs (scaled_squared_distance - value) <= 51 ⊗ error * value + TINY).
    { assert (50.5 * error <= 51 ⊗ error)
        by (generalize (rnd_lower (51 * error) ltac:(lra)); unfold roundoff in *; lra).
      unfold spare in *; nra. }
    intros [[Hnonzero ->] | [_ ->]]; cbn [fst snd]; apply Rmin_glb; try assumption.
    apply Rmin_case; [exact Hrate |].
    pose proof (relative_from_cap most least value (Rle_trans _ _ _ (Rabs_pos _) Hcap) ltac:(lra));
      lra.
  Qed.
End Centred.
