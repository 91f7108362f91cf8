(** Sums and dot products, added in any order, with or without fused multiply-add. *)

From Coq Require Export Permutation.
From RKHS Require Export Model.

Definition count {T} (I : list T) := Z.of_nat (length I).

(** The theorems allow 2³⁶ terms in a sum, which would fill 550 GB. *)
Definition fits {T} (I : list T) := (count I <= 2 ^ 36)%Z.

(** A bound on the relative error of k ≤ 2³⁸ roundings in a row. *)
Definition growth k := IZR k * (roundoff * (1 + / 2 ^ 13)).

Lemma count_nonneg {T} (I : list T) : (0 <= count I)%Z.
Proof. apply Nat2Z.is_nonneg. Qed.

Lemma count_app {T} (I J : list T) : count (I ++ J) = (count I + count J)%Z.
Proof. unfold count; rewrite app_length; lia. Qed.

Lemma count_cons {T} (i : T) I : count (i :: I) = (count I + 1)%Z.
Proof. unfold count; cbn [length]; lia. Qed.

Lemma sum_count {T} (I : list T) c : \sum_(i <- I) c = IZR (count I) * c.
Proof. now rewrite sum_const, INR_IZR_INZ. Qed.

Lemma sum_permutation {T} (I J : list T) f : Permutation I J -> sum I f = sum J f.
Proof. induction 1; simpl; lra. Qed.

Lemma growth_le k l : (k <= l)%Z -> growth k <= growth l.
Proof. intros Hle%IZR_le; unfold growth, roundoff; lra. Qed.

Lemma growth_plus k l : growth (k + l) = growth k + growth l.
Proof. unfold growth; rewrite plus_IZR; ring. Qed.

Lemma growth_nonneg k : (0 <= k)%Z -> 0 <= growth k.
Proof. intros Hk%IZR_le; unfold growth, roundoff; lra. Qed.

Lemma growth_range k : (0 <= k <= 2 ^ 38)%Z -> 0 <= growth k <= / 2 ^ 14.
Proof.
  intros [Hnonneg%IZR_le Hlimit%IZR_le].
  change (2 ^ 38)%Z with 274877906944%Z in Hlimit.
  unfold growth, roundoff; lra.
Qed.

Lemma underflows_nonneg m : (0 <= m)%Z -> 0 <= IZR m * underflow.
Proof. intros Hm%IZR_le; pose proof underflow_pos; nra. Qed.

Lemma underflows_le m n : (m <= n)%Z -> IZR m * underflow <= IZR n * underflow.
Proof. intros Hle%IZR_le; pose proof underflow_pos; nra. Qed.

(** [computed] is a sum of terms whose sizes add up to [size], each rounded at most k times, with
    at most m underflows in all. So it errs by about k·u·size + m·2⁻¹⁰⁷⁵. *)
Record accurate (k m : Z) (computed exact size : R) : Prop := {
  accurate_counts : (0 <= k /\ 0 <= m)%Z;
  accurate_size : Rabs exact <= size;
  accurate_bound :
    Rabs (computed - exact) + size <= (1 + growth k) * (size + IZR m * underflow) }.

Lemma accurate_exact x : accurate 0 0 x x (Rabs x).
Proof. split; [lia | lra | unfold growth; by_cases; lra]. Qed.

Lemma accurate_weaken k m k' m' s x size :
  accurate k m s x size -> (k <= k')%Z -> (m <= m')%Z -> accurate k' m' s x size.
Proof.
  intros [[Hk Hm] Hsize Hbound] Hkk' Hmm'.
  split; [lia | exact Hsize |].
  apply Rle_trans with (1 := Hbound).
  generalize (growth_nonneg k Hk), (growth_le _ _ Hkk'), (Rabs_pos x).
  generalize (underflows_nonneg m Hm), (underflows_le _ _ Hmm').
  intros.
  apply Rmult_le_compat; lra.
Qed.

Lemma accurate_plus k l m n s t x y a b :
  accurate k m s x a -> accurate l n t y b -> accurate (Z.max k l) (m + n) (s + t) (x + y) (a + b).
Proof.
  intros Hs Ht.
  destruct (accurate_weaken _ _ (Z.max k l) m _ _ _ Hs) as [Hm Ha Hs_bound]; try lia.
  destruct (accurate_weaken _ _ (Z.max k l) n _ _ _ Ht) as [Hn Hb Ht_bound]; try lia.
  split; [lia | pose proof (Rabs_triang x y); lra |].
  replace (s + t - (x + y)) with (s - x + (t - y)) by ring.
  rewrite plus_IZR; pose proof (Rabs_triang (s - x) (t - y)); lra.
Qed.

Lemma accurate_error k m s x size :
  accurate k m s x size -> (k <= 2 ^ 38)%Z ->
  Rabs (s - x) <= growth k * size + IZR (2 * m) * underflow.
Proof.
  intros [[Hk Hm] _ Hbound] Hlimit.
  rewrite mult_IZR.
  pose proof (growth_range k (conj Hk Hlimit)).
  pose proof (underflows_nonneg m Hm).
  nra.
Qed.

Lemma accurate_step k m lost s s' x size :
  accurate k m s x size -> (k <= 2 ^ 38)%Z -> (0 <= lost)%Z ->
  Rabs (s' - s) <= roundoff * Rabs s + IZR lost * underflow ->
  accurate (k + 1) (m + lost) s' x size.
Proof.
  intros [[Hk Hm] Hsize Hbound] Hlimit Hlost Hstep.
  split; [lia | exact Hsize |].
  pose proof (growth_range k (conj Hk Hlimit)) as Hgrowth.
  pose proof (underflows_nonneg m Hm).
  pose proof (Rabs_pos x).
  pose proof (underflows_nonneg lost Hlost) as Hloss.
  assert (Hmoved : Rabs (s' - x) <= Rabs (s' - s) + Rabs (s - x)) by (by_cases; lra).
  assert (Hs : Rabs s <= Rabs (s - x) + Rabs x) by (by_cases; lra).
  assert (Hsecond_order : 0 <= (/ 2 ^ 14 - growth k) * (size + IZR m * underflow))
    by (apply Rmult_le_pos; lra).
  pose proof (Rmult_le_pos _ _ (proj1 Hgrowth) Hloss).
  rewrite growth_plus, plus_IZR; unfold growth at 2; unfold roundoff in *; lra.
Qed.

Section Summation.
  Context {model : rounding}.

  Lemma accurate_rnd k m s x size :
    accurate k m s x size -> (k <= 2 ^ 38)%Z -> accurate (k + 1) (m + 1) (rnd s) x size.
  Proof.
    intros Hs Hlimit.
    apply (accurate_step _ _ _ s); try easy.
    rewrite Rmult_1_l; apply rnd_error.
  Qed.

  Lemma accurate_rnd_sum k m s x size :
    accurate k m s x size -> (k <= 2 ^ 38)%Z -> on_grid (-1074) s ->
    accurate (k + 1) (m + 0) (rnd s) x size.
  Proof.
    intros Hs Hlimit Hgrid.
    apply (accurate_step _ _ _ s); try easy.
    pose proof (rnd_sum_error s Hgrid).
    lra.
  Qed.

  Context {T : Type}.

  (** [adds_up term I s]: BLAS or NumPy may return s for the sum of the terms over I. A term is a
      float or an exact product. It is rounded alone, or fused with its addition. *)
  Inductive adds_up (term : T -> R) : list T -> R -> Prop :=
  | no_terms : adds_up term [] 0
  | fused i I s : adds_up term I s -> adds_up term (i :: I) (rnd (term i + s))
  | joined I J s t : adds_up term I s -> adds_up term J t -> adds_up term (I ++ J) (rnd (s + t))
  | reordered I J s : Permutation I J -> adds_up term I s -> adds_up term J s.

  Lemma adds_up_float term I s : adds_up term I s -> is_float s.
  Proof. induction 1; auto with floats. Qed.

  Lemma adds_up_nothing term I s : adds_up term I s -> I = [] -> s = 0.
  Proof.
    induction 1 as [| | I J s t _ IHs _ IHt | I J s Hsame _ IH]; intros Hempty; try easy.
    - apply app_eq_nil in Hempty as [HI HJ].
      rewrite IHs, IHt, Rplus_0_r by assumption; apply rnd_exact, float_zero.
    - subst J; now apply IH, Permutation_nil, Permutation_sym.
  Qed.

  (** If a term has k roundings once it is a float, then the sum adds n − 1 to them. A product
      may underflow, and a float cannot. *)
  Lemma adds_up_counted k m lost term exact size I s :
    adds_up term I s -> I <> [] -> (k + count I <= 2 ^ 38)%Z -> (0 <= lost)%Z ->
    (forall i, In i I -> accurate k m (term i) (exact i) (size i)
                         /\ accurate k (m + lost) (rnd (term i)) (exact i) (size i)
                         /\ (lost = 1%Z \/ is_float (term i))) ->
    accurate (k + count I - 1) (count I * (m + lost)) s (sum I exact) (sum I size).
  Proof.
    induction 1 as [| i I s Hs IH | I J s t Hs IHs Ht IHt | I J s Hsame Hs IH];
      intros Hsome Hlimit Hlost Hterms; [easy | | |].
    - destruct (Hterms i (in_eq i I)) as (Hfused & Halone & Hkind).
      rewrite count_cons in *; cbn [sum].
      destruct I as [| j rest] eqn:HI.
      + rewrite (adds_up_nothing _ _ _ Hs eq_refl), !Rplus_0_r.
        apply accurate_weaken with (1 := Halone); change (count []) with 0%Z; lia.
      + pose proof (count_cons j rest).
        pose proof (count_nonneg rest).
        specialize (IH ltac:(easy) ltac:(lia) Hlost ltac:(auto with datatypes)).
        pose proof (accurate_plus _ _ _ _ _ _ _ _ _ _ Hfused IH) as Hsum.
        destruct Hkind as [-> | Hfloat].
        * apply accurate_weaken with (1 := accurate_rnd _ _ _ _ _ Hsum ltac:(lia)); lia.
        * apply adds_up_float in Hs.
          eapply accurate_weaken; [apply accurate_rnd_sum with (1 := Hsum) | |]; auto with floats;
            lia.
    - pose proof (adds_up_float _ _ _ Hs).
      pose proof (adds_up_float _ _ _ Ht).
      destruct I as [| i I'].
      { rewrite (adds_up_nothing _ _ _ Hs eq_refl), Rplus_0_l, rnd_exact; auto. }
      destruct J as [| j J'].
      { rewrite app_nil_r in *.
        rewrite (adds_up_nothing _ _ _ Ht eq_refl), Rplus_0_r, rnd_exact; auto. }
      generalize (count_cons i I'), (count_cons j J'), (count_nonneg I'), (count_nonneg J'); intros.
      rewrite count_app in *; rewrite !sum_app.
      specialize (IHs ltac:(easy) ltac:(lia) Hlost ltac:(auto using in_or_app)).
      specialize (IHt ltac:(easy) ltac:(lia) Hlost ltac:(auto using in_or_app)).
      eapply accurate_weaken; [apply accurate_rnd_sum; [apply accurate_plus; eassumption | |] | |];
        auto with floats; lia.
    - unfold count in *.
      rewrite <- !(sum_permutation _ _ _ Hsame), <- (Permutation_length Hsame) in *.
      apply IH; [| exact Hlimit | exact Hlost | eauto using Permutation_in].
      intros ->.
      now apply Hsome, Permutation_nil.
  Qed.

  (** A sum of n terms adds n roundings to those of the terms. *)
  Lemma accurate_adds_up k m term exact size I s :
    adds_up term I s -> (forall i, In i I -> accurate k m (term i) (exact i) (size i)) ->
    (0 <= k)%Z -> (k + count I < 2 ^ 38)%Z ->
    accurate (k + count I) (count I * (m + 1)) s (sum I exact) (sum I size).
  Proof.
    intros Hs Hterms Hk Hlimit.
    pose proof (count_nonneg I) as Hcount.
    destruct I as [| first rest] eqn:HI.
    - rewrite (adds_up_nothing _ _ _ Hs eq_refl); cbn [sum]; rewrite <- Rabs_R0 at 3.
      apply accurate_weaken with (1 := accurate_exact 0); [lia | reflexivity].
    - eapply accurate_weaken; [apply (adds_up_counted (k + 1) m 1 term) | |]; try easy; try lia.
      intros i Hi%Hterms; split; [| split; [| now left]].
      + apply accurate_weaken with (1 := Hi); lia.
      + apply accurate_rnd; [exact Hi | lia].
  Qed.

  Lemma accurate_dot term I s :
    adds_up term I s -> fits I ->
    accurate (count I) (count I) s (sum I term) (\sum_(i <- I) Rabs (term i)).
  Proof.
    unfold fits.
    intros Hs Hfits.
    eapply accurate_weaken; [apply accurate_adds_up with (1 := Hs) | |].
    1: intros i _; apply accurate_exact.
    all: lia.
  Qed.

  (** A dot product of length n errs by at most γ(n)·Σ|xᵢyᵢ|, plus 2n underflows. *)
  Theorem dot_product_error term I s :
    adds_up term I s -> fits I ->
    Rabs (s - sum I term)
    <= growth (count I) * (\sum_(i <- I) Rabs (term i)) + IZR (2 * count I) * underflow.
  Proof.
    intros Hs Hfits.
    apply accurate_error; [now apply accurate_dot | unfold fits in Hfits; lia].
  Qed.

  (** A sum of n floats adds n − 1 roundings, and no underflow. *)
  Lemma accurate_floats k m term exact size I s :
    adds_up term I s -> I <> [] -> (k + count I <= 2 ^ 38)%Z ->
    (forall i, In i I -> accurate k m (term i) (exact i) (size i) /\ is_float (term i)) ->
    accurate (k + count I - 1) (count I * m) s (sum I exact) (sum I size).
  Proof.
    intros Hs Hsome Hlimit Hterms.
    rewrite <- (Z.add_0_r m).
    apply adds_up_counted with (1 := Hs); [exact Hsome | exact Hlimit | lia |].
    intros i [Hterm Hfloat]%Hterms; rewrite rnd_exact, Z.add_0_r; auto.
  Qed.

  (** It errs by at most γ(n − 1)·Σ|terms|. *)
  Theorem sum_error term I s :
    adds_up term I s -> fits I -> (forall i, In i I -> is_float (term i)) ->
    Rabs (s - sum I term) <= growth (Z.max 0 (count I - 1)) * (\sum_(i <- I) Rabs (term i)).
  Proof.
    unfold fits.
    intros Hs Hfits Hfloats.
    destruct I as [| first rest] eqn:HI.
    { rewrite (adds_up_nothing _ _ _ Hs eq_refl); simpl; by_cases; lra. }
    eapply Rle_trans; [apply (accurate_error (Z.max 0 (count (first :: rest) - 1)) 0) |].
    - eapply accurate_weaken; [apply (accurate_floats 0 0) with (1 := Hs) | |].
      3: intros i Hi; split; [apply accurate_exact | now apply Hfloats].
      all: try discriminate; lia.
    - lia.
    - rewrite Rmult_0_l, Rplus_0_r; apply Rle_refl.
  Qed.

  (** No order of adding rounds, if the terms are on one grid and their sizes add up to 53 bits. *)
  Theorem adds_up_exactly e term I s :
    adds_up term I s -> (-1074 <= e)%Z -> (forall i, In i I -> on_grid e (term i)) ->
    \sum_(i <- I) Rabs (term i) <= two_to (e + 53) -> s = sum I term.
  Proof.
    intros Hs He.
    assert (Hexact : forall J, (forall i, In i J -> on_grid e (term i)) ->
      \sum_(i <- J) Rabs (term i) <= two_to (e + 53) -> rnd (sum J term) = sum J term).
    { intros J Hgrid Hsize.
      apply rnd_exact; exists e; repeat split; [exact He | |].
      - clear Hsize.
        induction J; simpl; auto using grid_zero, grid_plus with datatypes.
      - now apply Rle_trans with (1 := sum_abs _ _). }
    assert (Hnonneg : forall J, 0 <= \sum_(i <- J) Rabs (term i))
      by auto using sum_nonneg, Rabs_pos.
    induction Hs as [| i I s _ IH | I J s t _ IHs _ IHt | I J s Hsame _ IH]; intros Hgrid Hsize.
    - reflexivity.
    - rewrite IH; [now apply (Hexact (i :: I)) | auto with datatypes |].
      simpl in Hsize; pose proof (Rabs_pos (term i)); lra.
    - rewrite <- Hexact by assumption; rewrite sum_app in *.
      pose proof (Hnonneg I).
      pose proof (Hnonneg J).
      rewrite IHs, IHt; auto using in_or_app; lra.
    - rewrite <- (sum_permutation _ _ _ Hsame) in Hsize.
      rewrite <- (sum_permutation _ _ _ Hsame); eauto using Permutation_in.
  Qed.
End Summation.

(** The terms are added in at most [blocks] blocks of at most [depth], and then the blocks are. *)
Definition in_blocks {model : rounding} {T} depth blocks term (I : list T) s :=
  exists (parts : list (list T)) value,
    Permutation (concat parts) I /\ parts <> [] /\ (count parts <= blocks)%Z /\
    (forall J, In J parts -> (count J <= depth)%Z /\ adds_up term J (value J)) /\
    adds_up value parts s.

Lemma sum_concat {T} (parts : list (list T)) f : sum (concat parts) f = \sum_(J <- parts) sum J f.
Proof. induction parts; simpl; rewrite ?sum_app; lra. Qed.

(** A term then meets fewer than depth + blocks roundings. *)
Theorem accurate_in_blocks {model : rounding} {T} depth blocks term (I : list T) s :
  in_blocks depth blocks term I s -> (0 <= depth <= 2 ^ 10 /\ blocks <= 2 ^ 36)%Z ->
  is_float s /\
  accurate (depth + blocks - 1) (blocks * depth) s (sum I term) (\sum_(i <- I) Rabs (term i)).
Proof.
  intros (parts & value & Hsame & Hsome & Hcount & Hparts & Hs) Hlimits.
  split; [now apply adds_up_float in Hs |].
  rewrite <- !(sum_permutation _ _ _ Hsame), !sum_concat.
  eapply accurate_weaken; [apply (accurate_floats depth depth) with (1 := Hs) | |];
    [exact Hsome | lia | | lia | nia].
  intros J [Hdepth HJ]%Hparts; split; [| now apply adds_up_float in HJ].
  apply accurate_weaken with (1 := accurate_dot _ _ _ HJ ltac:(unfold fits; lia)); exact Hdepth.
Qed.
