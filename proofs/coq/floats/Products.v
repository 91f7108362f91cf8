(** [Bounded]'s sums and products of arrays. *)

From RKHS Require Export Determinant Operations Split.

Lemma sum_moves {T} (I : list T) f g r :
  (forall i, In i I -> Rabs (f i - g i) <= r i) -> Rabs (sum I f - sum I g) <= sum I r.
Proof. intros Hclose; rewrite sum_minus; now apply Rle_trans with (1 := sum_abs _ _), sum_le. Qed.

Section Products.
  Context {model : rounding} {T : Type} (I : list T).
  Hypothesis Hfits : fits I.

  Lemma accurate_gamma k m s x size l :
    accurate k m s x size -> (k <= l <= 2 ^ 38 /\ m <= 2 ^ 47)%Z ->
    Rabs (s - x) <= gamma l * size + spare / 4.
  Proof.
    intros Hs Hcounts.
    pose proof Hs as [Hk Hsize _].
    pose proof (Rabs_pos x).
    apply Rle_trans with (1 := accurate_growth _ _ _ _ _ l Hs Hcounts).
    pose proof (gamma_bounds l ltac:(lia)).
    nra.
  Qed.

  Lemma rounding_of_sum term s k :
    adds_up term I s -> (count I <= k <= 2 ^ 38)%Z ->
    Rabs (s - sum I term) <= gamma k * (\sum_(i <- I) Rabs (term i)) + spare / 4.
  Proof.
    intros Hs Hk.
    apply accurate_gamma with (1 := accurate_dot _ _ _ Hs Hfits); counting.
  Qed.

  Theorem dot_contains x y result :
    bounded_dot I x y result -> contains result (\sum_(i <- I) x i * y i).
  Proof.
    intros (value & size & Hvalue & Hsize & ->).
    pose proof spare_large.
    eapply rounded_contains_near; [count_roundings | counting | eauto with floats |].
    assert (Herror :
      Rabs (\sum_(i <- I) x i * y i - value) <= cover (gamma (count I) ⊗ size) (count I + 1)).
    { uncover.
      rewrite Rabs_minus_sym, <- abs_products.
      generalize (rounding_of_sum _ _ (count I) Hvalue ltac:(counting)); lra. }
    pose proof (Rabs_pos value).
    unfold roundoff; lra.
  Qed.

  (** Cauchy–Schwarz, with bounds on both norms. *)
  Lemma dot_le_norms (x y : T -> R) s t :
    sqrt (dot I x x) <= s -> sqrt (dot I y y) <= t ->
      \sum_(i <- I) Rabs (x i) * Rabs (y i) <= s * t.
  Proof.
    intros Hs Ht.
    apply Rle_trans with (sqrt (dot I x x) * sqrt (dot I y y));
      [| apply Rmult_le_compat; auto using sqrt_pos].
    rewrite <- sqrt_mult by apply dot_nonneg; apply Rle_trans with (1 := Rle_abs _), abs_le_sqrt.
    apply Rle_trans with (1 := dot_cauchy_schwarz I _ _); right.
    f_equal; apply sum_ext; intros; by_cases; lra.
  Qed.

  Lemma squares_covered x s most :
    adds_up (fun i => x i * x i) I s -> s <= most -> dot I x x <= cover most (count I).
  Proof.
    intros Hs Hmost.
    destruct (short_adds_up 0 0 _ _ _ _ Hs Hfits (fun i _ => short_exact _ (Rle_0_sqr (x i))))
      as [Hcounts Hsigns Hbound]; [lia |].
    apply (below_cover (0 + count I) (count I * 0 + 2 * count I) _ (dot I x x)).
    - unfold Rsqr, dot in *.
      split; [exact Hcounts | lra | lra].
    - counting.
    - pose proof spare_large.
      lra.
  Qed.

  Lemma row_norm_bounds x norm : row_norm I x norm -> is_float norm /\ sqrt (dot I x x) <= norm.
  Proof.
    intros (s & Hs & ->).
    split; [apply cover_float | uncover].
    generalize (sqrt_le_1_alt _ _ (squares_covered x s s Hs (Rle_refl s))), spare_large; lra.
  Qed.

  Variables (a b : T -> midrad) (x y : T -> R).
  Hypothesis Ha : forall i, In i I -> contains (a i) (x i).
  Hypothesis Hb : forall i, In i I -> contains (b i) (y i).

  Lemma inherited_by_sum radii :
    adds_up (fun i => rad (a i)) I radii ->
    Rabs (sum I x - \sum_(i <- I) mid (a i)) <= cover radii (count I).
  Proof.
    intros Hradii.
    uncover.
    pose proof spare_large.
    generalize (sum_moves I x _ _ (fun i Hi => within_radius _ _ (Ha i Hi))); lra.
  Qed.

  Theorem sum_contains result : bounded_sum I a result -> contains result (sum I x).
  Proof.
    intros (radii & size & value & Hradii & Hsize & Hvalue & ->).
    pose proof spare_large.
    eapply rounded_contains_near; [count_roundings | counting | eauto with floats |].
    assert (Herror :
      Rabs (value - \sum_(i <- I) mid (a i)) <= cover (gamma (count I) ⊗ size) (count I)).
    { uncover.
      generalize (rounding_of_sum _ _ (count I) Hvalue ltac:(counting)); lra. }
    apply inherited_by_sum in Hradii; pose proof (Rabs_pos value).
    rewrite abs_le_iff in *; unfold roundoff; lra.
  Qed.

  Theorem total_contains result : bounded_total I a result -> contains result (sum I x).
  Proof.
    intros [(radii & _ & value & Hradii & _ & _ & -> & ->)
      | (radii & size & value & ? & ? & _ & ?)].
    - eapply rounded_contains; [count_roundings | counting |].
      apply inherited_by_sum in Hradii; pose proof spare_large.
      match goal with |- context [UNIT * ?size] => assert (0 <= UNIT * size) by nonneg end; lra.
    - apply sum_contains; now exists radii, size, value.
  Qed.

  (** One group's sum, whose members are I, among [all] the entries. *)
  Theorem group_sum_contains all result :
    bounded_group_sum all I a result -> I <> [] -> (count I <= count all)%Z -> fits all ->
    contains result (sum I x).
  Proof.
    intros (radii & size & value & Hradii & Hsize & Hvalue & ->) Hsome Hpart Hall.
    split; [eauto with floats | apply cover_float | cbn [mid rad]].
    assert (Hone : (1 <= count I)%Z) by (destruct I; [easy | rewrite count_cons; counting]).
    set (factor := gamma 1 ⊗ _).
    assert (Hfactor : growth (count I - 1) <= factor <= 1).
    { pose proof (gamma_range 1 ltac:(lia)) as Hgamma.
      pose proof underflow_small.
      pose proof (IZR_le (count I - 1) 68719476736 ltac:(counting)) as Hcount.
      assert (Hproduct : 0 <= gamma 1 * IZR (count I - 1))
        by (apply Rmult_le_pos; [nonneg | apply IZR_le; lia]).
      generalize (rnd_lower _ Hproduct), (rnd_upper _ Hproduct), (rnd_nonneg _ Hproduct);
        fold factor.
      assert (Hcases : (count I - 1 = 0 \/ 1 <= count I - 1)%Z) by lia.
      unfold growth, roundoff in *.
      destruct Hcases as [-> | Hmore%IZR_le]; nra. }
    assert (Hshare : 0 <= factor <= 1)
      by (pose proof (growth_nonneg (count I - 1) ltac:(lia)); lra).
    uncover.
    pose proof spare_large.
    pose proof (sum_error _ _ _ Hvalue Hfits (fun i Hi => mid_float _ _ (Ha i Hi))) as Herror.
    rewrite Z.max_r in Herror by lia.
    pose proof (sum_moves I x _ _ (fun i Hi => within_radius _ _ (Ha i Hi))).
    assert (0 <= \sum_(i <- I) Rabs (mid (a i))) by nonneg.
    rewrite abs_le_iff in *; nra.
  Qed.

  (** What the errors of the operands do to a dot product. *)
  Lemma inherited_by_product :
    Rabs (\sum_(i <- I) x i * y i - \sum_(i <- I) mid (a i) * mid (b i))
    <= \sum_(i <- I) Rabs (mid (a i)) * rad (b i)
       + \sum_(i <- I) rad (a i) * (Rabs (mid (b i)) + rad (b i)).
  Proof.
    rewrite sum_plus; apply sum_moves; intros i Hi.
    apply product_error; [now apply Ha | now apply Hb].
  Qed.

  (** One row of [matvec]. *)
  Theorem matvec_contains result :
    bounded_matvec I a b result -> contains result (\sum_(i <- I) x i * y i).
  Proof.
    intros (row & column & highs & first & second & radii & slack & size & Hrow & Hcolumn
            & Hhighs & Hfirst & Hsecond & Hradii & Hslack & Hsize & ->).
    set (bits := ((53 - _) / 2)%Z) in *.
    pose proof spare_large as Hspare.
    assert (Hbits : (0 <= bits <= 50 /\ count I * 2 ^ (bits + bits) <= 2 ^ 53)%Z)
      by (apply split_bits; counting).
    destruct (split_exact _ _ _ _ Hrow) as [e Hrow_parts]; [eauto with floats | lia |].
    destruct (split_exact _ _ _ _ Hcolumn) as [f Hcolumn_parts]; [eauto with floats | lia |].
    apply (high_product I e f bits) in Hhighs; try easy;
      [| now apply Hrow_parts | now apply Hcolumn_parts].
    assert (Hparts : \sum_(i <- I) mid (a i) * mid (b i)
      = \sum_(i <- I) fst row i * fst column i
        + (\sum_(i <- I) snd row i * fst column i + \sum_(i <- I) mid (a i) * snd column i)).
    { rewrite !sum_plus; apply sum_ext; intros i Hi.
      destruct (Hrow_parts i Hi) as [-> _], (Hcolumn_parts i Hi) as [-> _]; ring. }
    set (g := gamma (count I + 1)).
    assert (Hlows : Rabs (first ⊕ second - (\sum_(i <- I) snd row i * fst column i
                                            + \sum_(i <- I) mid (a i) * snd column i))
      <= g * (\sum_(i <- I) Rabs (snd row i) * Rabs (fst column i)
              + \sum_(i <- I) Rabs (mid (a i)) * Rabs (snd column i)) + spare / 4).
    { rewrite <- !abs_products; eapply accurate_gamma.
      - apply accurate_rnd; [apply accurate_plus; now apply accurate_dot | counting].
      - counting. }
    assert (Hweights : \sum_(i <- I) Rabs (mid (a i)) * rad (b i)
                       + g * (\sum_(i <- I) Rabs (mid (a i)) * Rabs (snd column i))
      <= \sum_(i <- I) Rabs (mid (a i)) * cover (rad (b i) ⊕ g ⊗ Rabs (snd column i)) 16).
    { gather; apply sum_le; intros i Hi; pose proof (Rabs_pos (mid (a i))).
      enough (rad (b i) + g * Rabs (snd column i) <= cover (rad (b i) ⊕ g ⊗ Rabs (snd column i)) 16)
        by nra.
      unfold g.
      uncover.
      lra. }
    eapply rounded_contains; [apply short_exact; unfold g; nonneg | counting |].
    rewrite <- (Rplus_0_r (Rabs _)); apply Rplus_le_compat; [unfold g in * | lra].
    uncover.
    pose proof inherited_by_product.
    rewrite abs_le_iff in *; lra.
  Qed.

  (** One entry of [matmul]. *)
  Theorem matmul_contains result :
    bounded_matmul I a b result -> contains result (\sum_(i <- I) x i * y i).
  Proof.
    intros (row & row_radii & column & column_radii & value & bound
            & [? Hrow]%row_norm_bounds & [? Hrow_radii]%row_norm_bounds
              & [? Hcolumn]%row_norm_bounds
            & [? Hcolumn_radii]%row_norm_bounds & Hvalue & Hbound & ->).
    assert (Hsigns : 0 <= row /\ 0 <= row_radii /\ 0 <= column /\ 0 <= column_radii)
      by (repeat split; (eapply Rle_trans; [| eassumption]); apply sqrt_pos).
    destruct Hsigns as (? & ? & ? & ?); set (first := cover _ 16) in *; pose proof spare_large.
    assert (Hfirst : gamma (count I) * row + row_radii <= first) by (unfold first; uncover; lra).
    assert (Hsign : 0 <= first) by (unfold first; nonneg).
    assert (Hterms : short 1 0 (first * column + (row ⊕ row_radii) * column_radii)
                           (first * column + (row + row_radii) * column_radii)).
    { eapply short_weaken; [count_roundings | lia | lia]. }
    assert (Hshort : short 3 4 bound (first * column + (row + row_radii) * column_radii)).
    { pose proof (rnd_nonneg (row + row_radii) ltac:(lra)).
      destruct (short_adds_up 0 0 _ (fun t => t) _ _ Hbound) as [_ [Hnonneg _] Hsum];
        [easy | | lia |].
      - intros t [<- | [<- | []]]; apply short_exact; nonneg.
      - destruct Hterms as [_ Hsigns Hterms]; split; [lia | lra |].
        change (count [_; _]) with 2%Z in Hsum; cbn [sum Z.add Z.mul Pos.mul] in Hsum.
        unfold growth, roundoff in *; lra. }
    eapply rounded_contains_near; [exact Hshort | lia | eauto with floats |].
    pose proof (rounding_of_sum _ _ (count I) Hvalue ltac:(counting)) as Hrounding.
    cbv beta in Hrounding.
    rewrite abs_products in Hrounding.
    pose proof (dot_le_norms _ _ _ _ Hrow Hcolumn) as Hmids.
    apply (Rmult_le_compat_l (gamma (count I))) in Hmids; [| nonneg].
    assert (Hinherited : Rabs (\sum_(i <- I) x i * y i - \sum_(i <- I) mid (a i) * mid (b i))
                         <= row * column_radii + row_radii * column + row_radii * column_radii).
    { apply Rle_trans with (1 := inherited_by_product).
      eapply Rle_trans; [| repeat apply Rplus_le_compat; apply dot_le_norms; eassumption].
      rewrite !sum_plus; apply sum_le; intros i Hi.
      rewrite !(Rabs_pos_eq (rad _)) by eauto with floats; lra. }
    apply (Rmult_le_compat_r column) in Hfirst; [| assumption].
    pose proof (Rabs_pos value).
    rewrite abs_le_iff in *; unfold roundoff; lra.
  Qed.

  (** [square_sums] holds a number that is at least Σ yᵢ·xᵢ². *)
  Theorem square_sum_bounds result :
    bounded_square_sum I a b result ->
    contains result (mid result) /\ \sum_(i <- I) y i * (x i * x i) <= mid result.
  Proof.
    intros (s & Hs & ->).
    pose proof spare_large.
    cbn [rounded mid]; split.
    { eapply rounded_contains_near; [count_roundings | lia | apply cover_float |].
      unfold roundoff.
      by_cases; lra. }
    set (size c := Rabs (mid c) + rad c).
    assert (Hsquare : forall i, In i I ->
      short 4 0 (rnd (size (a i)) ⊗ rnd (size (a i)) ⊕ TINY) (size (a i) * size (a i))).
    { intros i Hi.
      set (square := _ ⊗ _).
      assert (Hshort : short 3 1 square (size (a i) * size (a i))).
      { eapply short_weaken; [unfold square, size; count_roundings | lia | lia]. }
      destruct Hshort as [_ Hsigns Hbound]; generalize tiny_large, underflow_pos; intros.
      pose proof (rnd_lower (square + TINY) ltac:(lra)).
      pose proof (rnd_nonneg (square + TINY) ltac:(lra)).
      split; [lia | lra | unfold growth, roundoff in *; lra]. }
    eapply below_cover.
    - eapply (short_adds_up _ _ _ _ _ _ Hs Hfits).
      + intros i Hi.
        eapply short_mult; [count_roundings | exact (Hsquare i Hi) | lia].
      + lia.
    - counting.
    - rewrite <- (Rplus_0_r (sum _ _)) at 1; apply Rplus_le_compat;
        [apply sum_le; intros i Hi | lra].
      generalize (within_radius _ _ (Ha i Hi)), (within_radius _ _ (Hb i Hi)); intros Hx Hy.
      assert (x i * x i <= size (a i) * size (a i)) by (revert Hx; unfold size; by_cases; nra).
      assert (Rabs (y i) <= Rabs (mid (b i)) + rad (b i)) by (revert Hy; by_cases; lra).
      generalize (Rle_abs (y i)), (Rabs_pos (y i)), (Rle_0_sqr (x i)); unfold Rsqr; nra.
  Qed.
End Products.
