(** The quick pass's dot products, distances and products with a vector: arithmetic/quick.py. *)

From RKHS Require Export Tiles.

Section QuickProducts.
  Context {model : rounding} {T : Type} (I : list T).
  Hypothesis Hfits : fits I.

  Theorem quick_dot_shares x y result :
    quick_dot I x y result -> shares result (\sum_(i <- I) x i * y i).
  Proof.
    intros (value & first & first_most & second & second_most & least & most & Hvalue & Hfirst & _
      & Hfirst_most
            & Hsecond & _ & Hsecond_most & ? & ? & ? & ? & ->).
    apply (squares_covered I Hfits _ _ _ Hfirst), sqrt_le_1_alt in Hfirst_most.
    apply (squares_covered I Hfits _ _ _ Hsecond), sqrt_le_1_alt in Hsecond_most.
    set (error := cover _ 16).
    assert (Herror : Rabs (\sum_(i <- I) x i * y i - value) <= error).
    { unfold error.
      uncover.
      rewrite Rabs_minus_sym.
      apply Rle_trans with (1 := rounding_of_sum I Hfits _ _ (count I) Hvalue ltac:(counting)).
      rewrite abs_products; pose proof spare_large; apply Rplus_le_compat; [| lra].
      apply Rmult_le_compat_l; [nonneg | now apply dot_le_norms]. }
    pose proof (Rabs_pos (\sum_(i <- I) x i * y i - value)).
    pose proof (adds_up_float _ _ _ Hvalue).
    split_shares; try apply cover_float; lra.
  Qed.

  Theorem quick_distance_shares power x y weight shift result :
    distance_input I power x y weight -> quick_distance I power x y shift weight result ->
    shares result (scaled_distance I power x y weight shift).
  Proof.
    intros Hinput (s & most & Hs & ? & Hmost & Hsmall & ->).
    destruct (subtracts_first_error I _ _ _ _ _ s Hinput Hs) as (Hfloat & Hsign & Herror).
    destruct (gamma_range (count I + 7) ltac:(counting)) as [Hgamma _].
    pose proof (growth_nonneg (count I + 7) ltac:(counting)).
    pose proof tiny_large.
    pose proof spare_large.
    assert (Hrelative :
      Rabs (scaled_distance I power x y weight shift - s) <= gamma (count I + 7) * s + spare)
        by nra.
    split_shares; [apply rnd_float | lra | lra | |].
    - rewrite (Rabs_pos_eq s Hsign); unfold spare in *; lra.
    - uncover.
      nra.
  Qed.

  Variables (b : T -> midrad) (y : T -> R).
  Hypothesis Hb : forall i, In i I -> contains (b i) (y i).

  Local Notation size i := (Rabs (mid (b i)) + rad (b i)).
  Local Notation roundings := (Z.min (count I) 64 + count I / 64)%Z.

  Lemma roundings_range : (0 <= count I / 64 <= 2 ^ 30)%Z.
  Proof. split; [apply Z.div_pos | apply Z.div_le_upper_bound]; counting. Qed.

  (** The error of one row, if entry i errs by at most [error i]. *)
  Lemma short_sums_error (row x error : T -> R) value :
    in_blocks (Z.min (count I) 64) (count I / 64 + 1) (fun i => row i * mid (b i)) I value ->
    (forall i, In i I -> Rabs (x i - row i) <= error i) ->
    is_float value /\
    Rabs (\sum_(i <- I) x i * y i - value)
    <= \sum_(i <- I)
      (Rabs (row i) * (rad (b i) + gamma roundings * size i) + error i * size i) + spare / 4.
  Proof.
    pose proof roundings_range.
    intros [Hfloat Hvalue]%accurate_in_blocks Herror; [| counting].
    split; [exact Hfloat |]; apply (accurate_gamma _ _ _ _ _ roundings) in Hvalue;
      [| pose proof (count_nonneg I); nia].
    pose proof (sum_moves I _ _ _ (fun i Hi =>
      product_error _ _ _ _ _ _ (Herror i Hi) (within_radius _ _ (Hb i Hi)))) as Hinherited.
    cbv beta in *.
    set (total := \sum_(i <- I) (_ + error i * _)) at 1.
    enough (\sum_(i <- I) (Rabs (row i) * rad (b i) + error i * size i)
            + gamma roundings * (\sum_(i <- I) Rabs (row i * mid (b i))) <= total)
      by (rewrite abs_le_iff in *; lra).
    unfold total.
    gather; apply sum_le; intros i Hi; rewrite Rabs_mult.
    assert (0 <= Rabs (row i) * (gamma roundings * rad (b i))) by nonneg.
    lra.
  Qed.

  (** One row of [Quick.matvec], if each entry has its own radius. *)
  Theorem unshared_matvec_contains a x result :
    (forall i, In i I -> contains (a i) (x i)) -> unshared_matvec I a b result ->
    contains result (\sum_(i <- I) x i * y i).
  Proof.
    intros Ha (value & slack & radii & Hvalue & Hslack & Hradii & ->).
    pose proof roundings_range.
    destruct (short_sums_error _ x _ value Hvalue (fun i Hi => within_radius _ _ (Ha i Hi)))
      as [? Herror].
    apply rounded_contains_within; [assumption | uncover]; pose proof spare_large.
    apply Rle_trans with (1 := Herror), Rplus_le_compat; [| lra].
    rewrite sum_plus; apply sum_le; intros i Hi.
    apply Rplus_le_compat_r, Rmult_le_compat_l; [apply Rabs_pos | uncover; lra].
  Qed.

  (** One row, if the tile shares the bound t. *)
  Theorem quick_matvec_contains t row x result :
    I <> [] ->
    (forall i, In i I ->
      shares (Shared (row i) (low t) (high t) (relative t) (floor t) (cap t)) (x i)) ->
    quick_matvec I t row b result -> contains result (\sum_(i <- I) x i * y i).
  Proof.
    intros Hsome Ht Hrun.
    pose proof roundings_range.
    pose proof spare_large.
    assert (0 <= relative t /\ 0 <= floor t) as [? ?].
    { destruct I as [| i rest]; [easy |]; generalize (shared_signs _ _ (Ht i (in_eq _ _))); simpl;
        lra. }
    assert (Hrow : low t >= 0 -> forall i, In i I -> 0 <= row i).
    { intros Hlow i Hi%Ht%shared_range; simpl in Hi; lra. }
    destruct Hrun as [(value & slack & sizes & Hvalue & Hlow & Hslack & Hsizes & ->)
                     | (value & slack & sizes & Hvalue & _ & Hslack & Hsizes & ->)];
      [specialize (Hrow Hlow) | clear Hrow].
    all: destruct
      (short_sums_error row x _ value Hvalue (fun i Hi => within_relative _ _ (Ht i Hi)))
        as [? Herror].
    all: apply rounded_contains_within; [assumption | uncover].
    all: apply Rle_trans with (1 := Herror), Rplus_le_compat; [| lra].
    all: rewrite sum_mult_l, sum_plus; apply sum_le; intros i Hi; cbn [relative entry floor].
    all: set (weight := cover _ 16).
    all: assert (Hweight : rad (b i) + gamma roundings * size i + relative t * size i <= weight)
           by (unfold weight; uncover; lra).
    - rewrite (Rabs_pos_eq (row i)) by auto; specialize (Hrow i Hi); nra.
    - pose proof (Rabs_pos (row i)).
      nra.
  Qed.
End QuickProducts.
