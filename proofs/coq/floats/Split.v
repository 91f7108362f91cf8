(** The exact split behind [Bounded.matvec]: arithmetic/rounding.py. *)

From RKHS Require Export Cover.

Lemma abs_products {T} (I : list T) x y :
  \sum_(i <- I) Rabs (x i * y i) = \sum_(i <- I) Rabs (x i) * Rabs (y i).
Proof. apply sum_ext; intros; apply Rabs_mult. Qed.

Lemma large_float_on_grid e x : is_float x -> two_to (e + 52) <= Rabs x -> on_grid e x.
Proof.
  intros (f & _ & Hgrid & Hsize) Hlarge.
  destruct (Z_le_gt_dec e f) as [Hcoarse | Hfine]; [now apply (grid_finer f) |].
  pose proof (two_to_le (f + 53) (e + 52) ltac:(lia)).
  assert (Hpower : on_grid e (two_to (e + 52))) by (apply grid_power; lia).
  replace (two_to (e + 52)) with (Rabs x) in Hpower by lra.
  revert Hpower; by_cases; [intros Hpower%grid_opp; now rewrite Ropp_involutive in Hpower | easy].
Qed.

Lemma split_bits n :
  (0 <= n <= 2 ^ 36)%Z ->
  let bits := ((53 - bit_length n) / 2)%Z in (0 <= bits <= 50 /\ n * 2 ^ (bits + bits) <= 2 ^ 53)%Z.
Proof.
  intros Hn bits.
  pose proof (Z.log2_up_nonneg (n + 1) : (0 <= bit_length n)%Z) as Hlength.
  assert (Hshort : (bit_length n <= 37)%Z) by (apply Z.log2_up_le_pow2; lia).
  assert (Hbelow : (n + 1 <= 2 ^ bit_length n)%Z)
    by (apply Z.log2_up_le_pow2; (lia || reflexivity)).
  assert (Hhalf : (0 <= bits /\ bits + bits <= 53 - bit_length n)%Z).
  { pose proof (Z.mul_div_le (53 - bit_length n) 2).
    split; [apply Z.div_pos |]; lia. }
  split; [lia |]; apply Z.le_trans with (2 ^ bit_length n * 2 ^ (bits + bits))%Z.
  - apply Z.mul_le_mono_nonneg_r; [apply Z.pow_nonneg |]; lia.
  - rewrite <- Z.pow_add_r by lia; apply Z.pow_le_mono_r; lia.
Qed.

Section Split.
  Context {model : rounding}.

  (** Adding the pivot 1.5·2ᵉ⁺⁵² rounds to the grid 2ᵉ, and both subtractions are exact. *)
  Lemma split_entry x top bits :
    is_float x -> exponent_of x top -> (0 <= bits <= 50)%Z ->
    let pivot := (3 / 2 ^ 1) ⊗ two_to (top - bits + 52) in
    let high := x ⊕ pivot ⊖ pivot in
    x = high + (x ⊖ high) /\ on_grid (top - bits) high /\ Rabs high <= two_to top.
  Proof.
    intros Hx [Htop Hsize%abs_le_iff] Hbits; set (e := (top - bits)%Z);
      set (step := two_to (e + 51)).
    assert (Hdouble : two_to (e + 52) = 2 * step /\ two_to (e + 53) = 4 * step).
    { unfold step.
      rewrite !(two_to_plus e); unfold two_to at 2 4 6 8; simpl; lra. }
    pose proof (two_to_le top (e + 51) ltac:(lia) : _ <= step) as Hroom.
    pose proof (two_to_pos top).
    assert (Hsteps : on_grid top (3 * step)).
    { replace (3 * step) with (step + step + step) by ring.
      repeat apply grid_plus; apply grid_power; lia. }
    assert (Hnear : forall d, on_grid top d -> - step <= d <= step -> is_float (3 * step + d)).
    { intros d Hd Hrange.
      apply (grid_float e); [| | by_cases; lra].
      all: apply (grid_finer top); [lia | now apply grid_plus]. }
    assert (Hpivot : is_float (3 * step)).
    { rewrite <- (Rplus_0_r (3 * step)); apply Hnear; [apply grid_zero | lra]. }
    replace (3 / 2 ^ 1 * _) with (3 * step) by lra; rewrite (rnd_exact _ Hpivot); cbv zeta.
    assert (Hsum : 3 * step + - two_to top <= x ⊕ 3 * step <= 3 * step + two_to top).
    { split; [apply rnd_ge | apply rnd_le]; try lra.
      all: apply Hnear; [auto using grid_opp, grid_power with zarith | lra]. }
    set (high := x ⊕ 3 * step - 3 * step).
    assert (Hgrid : on_grid e high).
    { apply grid_minus; [| apply (grid_finer top); [lia | exact Hsteps]].
      apply large_float_on_grid; [apply rnd_float | by_cases; lra]. }
    assert (Hhigh : is_float high).
    { apply (grid_float e); unfold high; auto with floats; by_cases; lra. }
    rewrite (rnd_exact high Hhigh), rnd_exact; [repeat split; [ring | exact Hgrid |] |].
    { unfold high.
      by_cases; lra. }
    pose proof Hx as (f & Hf & Hx_grid & Hx_size).
    destruct (Z_le_gt_dec f e) as [Hfine | Hcoarse].
    - exists f; repeat split; [exact Hf | now apply grid_minus, (grid_finer e) |].
      generalize (rnd_nearest (x + 3 * step) _ Hpivot); revert Hx_size; unfold high; by_cases; lra.
    - unfold high.
      rewrite rnd_exact; [replace (x - _) with 0 by ring; apply float_zero |].
      apply (grid_float e); [auto with floats | | by_cases; lra].
      apply grid_plus; [apply (grid_finer f) | apply (grid_finer top)]; (lia || assumption).
  Qed.

  Context {T : Type} (I : list T).

  (** [split]: x = high + low exactly, and high is 2ᵉ times whole numbers of size at most 2^bits. *)
  Theorem split_exact x bits parts :
    split_parts I x bits parts -> (forall i, In i I -> is_float (x i)) -> (0 <= bits <= 50)%Z ->
    exists e, forall i, In i I ->
      x i = fst parts i + snd parts i /\ on_grid e (fst parts i)
      /\ Rabs (fst parts i) <= two_to (e + bits).
  Proof.
    intros (most & least & top & _ & Hmost & _ & Hleast & [Htop Hsize] & ->) Hx Hbits.
    exists (top - bits)%Z; intros i Hi; replace (top - bits + bits)%Z with top by lia.
    apply split_entry; [now apply Hx | split; [exact Htop |] | exact Hbits].
    generalize (Hmost i Hi), (Hleast i Hi); revert Hsize; by_cases; lra.
  Qed.

  (** The product of two high parts is exact, unless it underflows. *)
  Lemma high_product e f bits x y s :
    adds_up (fun i => x i * y i) I s -> fits I -> (0 <= bits)%Z ->
      (count I * 2 ^ (bits + bits) <= 2 ^ 53)%Z ->
    (forall i, In i I -> on_grid e (x i) /\ Rabs (x i) <= two_to (e + bits)) ->
    (forall i, In i I -> on_grid f (y i) /\ Rabs (y i) <= two_to (f + bits)) ->
    Rabs (s - \sum_(i <- I) x i * y i) <= spare / 4.
  Proof.
    intros Hs Hfits Hbits Hcount Hx Hy.
    pose proof spare_large as Hspare.
    assert (Hsize : \sum_(i <- I) Rabs (x i * y i) <= two_to (e + f + 53)).
    { apply Rle_trans with (\sum_(i <- I) two_to (e + bits) * two_to (f + bits)).
      - rewrite abs_products; apply sum_le; intros i Hi.
        apply Rmult_le_compat; auto with floats; [now apply Hx | now apply Hy].
      - rewrite sum_count, <- two_to_plus.
        replace (e + bits + (f + bits))%Z with (e + f + (bits + bits))%Z by lia.
        apply IZR_le in Hcount; rewrite mult_IZR, <- !two_to_whole in Hcount by lia.
        rewrite !(two_to_plus (e + f)); pose proof (two_to_pos (e + f)); nra. }
    destruct (Z_le_gt_dec (-1074) (e + f)) as [Hcoarse | Hfine].
    - rewrite <- (adds_up_exactly (e + f) _ _ _ Hs Hcoarse); [by_cases; lra | | exact Hsize].
      intros i Hi.
      apply grid_mult; [now apply Hx | now apply Hy].
    - apply Rle_trans with (1 := dot_product_error _ _ _ Hs Hfits).
      pose proof (two_to_le (e + f + 53) (-1022) ltac:(lia)) as Htiny.
      rewrite smallest_normal in Htiny.
      pose proof (growth_range (count I) ltac:(counting)) as Hgrowth.
      pose proof (underflows_le (2 * count I) 137438953472 ltac:(counting)).
      unfold spare in *; nra.
  Qed.
End Split.
