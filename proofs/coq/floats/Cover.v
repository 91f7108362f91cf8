(** A bound is itself computed in floats, and [cover] makes up for that: arithmetic/rounding.py. *)

From RKHS Require Export Code.

(** [computed] was made from non-negative terms by sums and products. It falls short of [exact] by
    at most k roundings and m underflows. *)
Record short (k m : Z) (computed exact : R) : Prop := {
  short_counts : (0 <= k /\ 0 <= m)%Z;
  short_signs : 0 <= computed /\ 0 <= exact;
  short_bound : (1 - growth k) * exact <= computed + IZR m * underflow }.

(** What is left of TINY, for underflows that happened elsewhere. *)
Definition spare := 2 ^ 50 * underflow.

Lemma spare_covers m : (m <= 2 ^ 48)%Z -> IZR m * underflow <= spare / 4.
Proof.
  intros Hm%underflows_le.
  change (2 ^ 48)%Z with 281474976710656%Z in Hm; unfold spare; lra.
Qed.

Lemma accurate_growth k m s x size l :
  accurate k m s x size -> (k <= l <= 2 ^ 38 /\ m <= 2 ^ 47)%Z ->
  Rabs (s - x) <= growth l * size + spare / 4.
Proof.
  intros Hs Hcounts.
  pose proof Hs as [Hk Hsize _].
  pose proof (Rabs_pos x).
  apply Rle_trans with (1 := accurate_error _ _ _ _ _ Hs ltac:(lia)).
  apply Rplus_le_compat; [| apply spare_covers; lia].
  apply Rmult_le_compat_r; [lra | now apply growth_le].
Qed.

Lemma spare_large : 0 < 1024 * underflow <= spare.
Proof. pose proof underflow_pos; unfold spare; lra. Qed.

Lemma unit_range : roundoff <= UNIT <= 1.
Proof. unfold UNIT, roundoff; lra. Qed.

Lemma tiny_large : 2 ^ 53 * underflow <= TINY.
Proof. unfold TINY; rewrite smallest_normal; lra. Qed.

Lemma unit_nonneg : 0 <= UNIT.
Proof. unfold UNIT; lra. Qed.

Lemma tiny_nonneg : 0 <= TINY.
Proof. generalize tiny_large, underflow_pos; lra. Qed.

Lemma short_exact x : 0 <= x -> short 0 0 x x.
Proof. split; [lia | lra | unfold growth; lra]. Qed.

Lemma short_weaken k m l n b x :
  short k m b x -> (k <= l)%Z -> (m <= n)%Z -> short l n b x.
Proof.
  intros [Hcounts Hsigns Hbound] Hkl Hmn.
  split; [lia | exact Hsigns |].
  generalize (growth_le _ _ Hkl), (underflows_le _ _ Hmn); nra.
Qed.

Lemma short_plus k m l n a b x y :
  short k m a x -> short l n b y -> short (Z.max k l) (m + n) (a + b) (x + y).
Proof.
  intros Ha Hb.
  destruct (short_weaken _ _ (Z.max k l) m _ _ Ha); try lia.
  destruct (short_weaken _ _ (Z.max k l) n _ _ Hb); try lia.
  split; [lia | lra | rewrite plus_IZR; lra].
Qed.

(** A product would enlarge what its factors lost to underflow, so they may have lost nothing. *)
Lemma short_mult k m l n a b x y :
  short k m a x -> short l n b y -> (m + n <= 0)%Z -> short (k + l) 0 (a * b) (x * y).
Proof.
  intros [[Hk Hm] [Ha Hx] Hfirst] [[Hl Hn] [Hb Hy] Hsecond] Hnone.
  replace m with 0%Z in Hfirst by lia; replace n with 0%Z in Hsecond by lia.
  split; [lia | nra |]; rewrite growth_plus.
  apply growth_nonneg in Hk; apply growth_nonneg in Hl.
  pose proof (Rmult_le_pos _ _ Hx Hy) as Hxy.
  pose proof (Rmult_le_pos _ _ Ha Hb) as Hab.
  destruct (Rle_dec (growth k + growth l) 1) as [Hsmall | Hlarge]; [| nra].
  assert (Hproduct : (1 - growth k) * x * ((1 - growth l) * y) <= a * b)
    by (apply Rmult_le_compat; nra).
  pose proof (Rmult_le_pos _ _ (Rmult_le_pos _ _ Hk Hl) Hxy).
  lra.
Qed.

Lemma short_scaled k m c b x : short k m b x -> 0 <= c <= 1 -> short k m (c * b) (c * x).
Proof.
  intros [[Hk Hm] Hsigns Hbound] Hc.
  split; [lia | nra |].
  pose proof (underflows_nonneg m Hm).
  nra.
Qed.

Lemma short_step k m lost b b' x :
  short k m b x -> (0 <= lost)%Z -> 0 <= b' -> (1 - roundoff) * b - IZR lost * underflow <= b' ->
  short (k + 1) (m + lost) b' x.
Proof.
  intros [[Hk Hm] Hsigns Hbound] Hlost Hb' Hstep.
  split; [lia | lra |].
  pose proof (Rmult_le_pos _ _ (growth_nonneg k Hk) (proj2 Hsigns)).
  pose proof (underflows_nonneg m Hm).
  rewrite growth_plus, plus_IZR; unfold growth at 2; unfold roundoff in *; lra.
Qed.

(** Roundings that are paid for and not used leave room. *)
Lemma short_enlarged more k m b x :
  short k m b x -> (0 <= more)%Z -> short (k + more) m b (x * (1 + growth more)).
Proof.
  intros [[Hk Hm] [Hb Hx] Hbound] Hmore.
  split; [lia | |].
  all: apply growth_nonneg in Hk; apply growth_nonneg in Hmore; rewrite ?growth_plus.
  - nra.
  - assert (0 <= (growth k + growth more) * growth more * x) by (apply Rmult_le_pos; nra).
    lra.
Qed.

Section Cover.
  Context {model : rounding}.

  Lemma short_rnd k m b x : short k m b x -> short (k + 1) (m + 1) (rnd b) x.
  Proof.
    intros Hb.
    pose proof (proj1 (short_signs _ _ _ _ Hb)) as Hsign.
    apply (short_step _ _ _ b); [exact Hb | lia | now apply rnd_nonneg |].
    rewrite Rmult_1_l; now apply rnd_lower.
  Qed.

  Lemma short_rnd_normal k m b x :
    short k m b x -> Rabs (rnd b - b) <= roundoff * Rabs b -> short (k + 1) (m + 0) (rnd b) x.
  Proof.
    intros Hb Herror.
    pose proof (proj1 (short_signs _ _ _ _ Hb)) as Hsign.
    apply (short_step _ _ _ b); [exact Hb | lia | now apply rnd_nonneg |].
    rewrite (Rabs_pos_eq b Hsign), abs_le_iff in Herror; lra.
  Qed.

  Lemma adds_up_nonneg {T} term (I : list T) s :
    adds_up term I s -> (forall i, In i I -> 0 <= term i) -> 0 <= s.
  Proof.
    induction 1; intros Hterms; eauto using Permutation_in, Rle_refl.
    all: apply rnd_nonneg, Rplus_le_le_0_compat; auto using in_or_app with datatypes.
  Qed.

  Lemma short_of_sum {T} k m l n term exact (I : list T) s :
    (forall i, In i I -> short k m (term i) (exact i)) -> (0 <= k /\ 0 <= m)%Z ->
    (0 <= l <= 2 ^ 38 /\ 0 <= n)%Z -> adds_up term I s ->
    Rabs (s - sum I term) <= growth l * (\sum_(i <- I) Rabs (term i)) + IZR n * underflow ->
    short (k + l) (count I * m + n) s (sum I exact).
  Proof.
    intros Hterms [Hk Hm] [Hl Hn] Hs Herror.
    pose proof (count_nonneg I) as Hcount.
    assert (Hexact : 0 <= sum I exact) by (apply sum_nonneg; intros; now apply Hterms).
    split; [nia | split; [apply adds_up_nonneg with (1 := Hs); apply Hterms | exact Hexact] |].
    rewrite (sum_ext I (fun i => Rabs (term i)) term), abs_le_iff in Herror
      by (intros; now apply Rabs_pos_eq, Hterms).
    assert (Htotal : (1 - growth k) * sum I exact <= sum I term + IZR (count I * m) * underflow).
    { rewrite mult_IZR, Rmult_assoc, <- sum_count; gather; apply sum_le, Hterms. }
    pose proof (underflows_nonneg (count I * m) ltac:(nia)).
    pose proof (Rmult_le_pos _ _ (growth_nonneg k Hk) Hexact).
    apply growth_range in Hl; rewrite growth_plus, plus_IZR; nra.
  Qed.

  Lemma short_adds_up {T} k m term exact (I : list T) s :
    adds_up term I s -> fits I -> (forall i, In i I -> short k m (term i) (exact i)) ->
    (0 <= k /\ 0 <= m)%Z -> short (k + count I) (count I * m + 2 * count I) s (sum I exact).
  Proof.
    intros Hs Hfits Hterms Hcounts.
    pose proof (count_nonneg I).
    apply short_of_sum with (4 := Hs); auto using dot_product_error.
    unfold fits in Hfits; lia.
  Qed.

  Lemma short_float_sum {T} k m term exact (I : list T) s :
    adds_up term I s -> fits I -> (forall i, In i I -> is_float (term i)) ->
    (forall i, In i I -> short k m (term i) (exact i)) -> (0 <= k /\ 0 <= m)%Z ->
    short (k + Z.max 0 (count I - 1)) (count I * m + 0) s (sum I exact).
  Proof.
    intros Hs Hfits Hfloats Hterms Hcounts.
    apply short_of_sum with (4 := Hs); auto.
    - unfold fits in Hfits; lia.
    - generalize (sum_error _ _ _ Hs Hfits Hfloats); lra.
  Qed.

  (** [gamma] is at least the growth of k roundings, with room for second-order terms. *)
  Lemma gamma_range k :
    (0 <= k <= 2 ^ 39)%Z -> growth k * (1 + 3 / 2 ^ 15) <= gamma k <= 2 * growth k + 3 * underflow.
  Proof.
    intros [Hk _].
    pose proof (IZR_le _ _ Hk) as Hreal.
    pose proof underflow_small as Hunderflow.
    unfold gamma.
    set (product := IZR k * UNIT).
    assert (Hproduct : 0 <= product) by (apply Rmult_le_pos; [exact Hreal | exact unit_nonneg]).
    generalize (rnd_nonneg _ Hproduct), (rnd_lower _ Hproduct), (rnd_upper _ Hproduct).
    generalize (rnd product); intros first Hfirst.
    match goal with |- context [rnd ?t] => assert (Hsecond : 0 <= t) by lra end.
    generalize (rnd_nonneg _ Hsecond), (rnd_lower _ Hsecond), (rnd_upper _ Hsecond).
    assert (Hwhole : k = 0%Z \/ (1 <= k)%Z) by lia.
    unfold product, growth, UNIT, roundoff.
    destruct Hwhole as [-> | Hone%IZR_le]; lra.
  Qed.

  Lemma gamma_bounds k : (0 <= k <= 2 ^ 38)%Z -> 0 <= growth k <= gamma k /\ gamma k <= / 2 ^ 12.
  Proof.
    intros Hk.
    generalize (gamma_range k ltac:(lia)), (growth_range k Hk), underflow_small; lra.
  Qed.

  Lemma gamma_share k : (0 <= k <= 2 ^ 38)%Z -> 0 <= gamma k <= 1.
  Proof. intros Hk%gamma_bounds; lra. Qed.

  (** [cover]: a bound that fell short by [roundings] roundings, or one more, is a bound again. *)
  Theorem cover_covers k m bound exact roundings :
    short k m bound exact -> (k - 1 <= roundings < 2 ^ 38)%Z -> (m <= 2 ^ 51)%Z ->
    exact + spare <= cover bound roundings.
  Proof.
    intros Hshort Hk Hm.
    set (most := (roundings + 1)%Z).
    destruct (short_weaken _ _ most 2251799813685248 _ _ Hshort)
      as [[Hr _] [Hbound Hexact] Hfalls]; try lia.
    pose proof (growth_range most ltac:(lia)) as Hgrowth.
    destruct (gamma_range (roundings + 4) ltac:(lia)) as [Hgamma _].
    replace (roundings + 4)%Z with (most + 3)%Z in Hgamma at 1 by lia.
    rewrite growth_plus in Hgamma; unfold growth at 2 in Hgamma.
    pose proof underflow_small as Hunderflow.
    pose proof tiny_large as Htiny.
    unfold cover.
    set (factor := 1 ⊕ _).
    set (least := 1 + growth most * (1 + 5 / 2 ^ 16) + (2 + / 2 ^ 12) * roundoff).
    assert (Hfactor : least <= factor).
    { eapply Rle_trans; [| apply rnd_lower]; unfold least, roundoff in *; lra. }
    assert (Hleast : 1 <= least <= 2) by (unfold least, roundoff; lra).
    assert (Hproduct : 0 <= bound * least <= bound * factor) by nra.
    pose proof (rnd_lower (bound * factor) ltac:(lra)) as Hrounded.
    pose proof (rnd_nonneg (bound * factor) ltac:(lra)) as Hsign.
    eapply Rle_trans; [| apply rnd_lower; lra].
    assert (Hpays : 1 <= (1 - 2 * roundoff) * least * (1 - growth most))
      by (unfold least, roundoff; nra).
    assert (Hrestored : exact <= (1 - 2 * roundoff) * least * ((1 - growth most) * exact)) by nra.
    assert (Hlost : least * ((1 - growth most) * exact) <= bound * least + 2 ^ 52 * underflow)
      by nra.
    unfold spare, roundoff in *; lra.
  Qed.

  Lemma cover_float bound k : is_float (cover bound k).
  Proof. apply rnd_float. Qed.

  Lemma cover_nonneg bound k : 0 <= bound -> (0 <= k < 2 ^ 38)%Z -> 0 <= cover bound k.
  Proof.
    intros Hbound Hk.
    generalize (cover_covers _ _ _ _ k (short_exact _ Hbound)), spare_large; intros Hcovers.
    specialize (Hcovers ltac:(lia) ltac:(lia)).
    lra.
  Qed.

  (** The form in which the proofs use it. *)
  Lemma below_cover k m bound exact roundings x :
    short k m bound exact -> (k - 1 <= roundings < 2 ^ 38 /\ m <= 2 ^ 51)%Z -> x <= exact + spare ->
    x <= cover bound roundings.
  Proof. intros Hshort [Hk Hm] Hx; eapply Rle_trans, cover_covers; eassumption. Qed.
End Cover.

Lemma contains_nonneg b x : contains b x -> 0 <= rad b.
Proof. intros [_ _ Hx]; now apply Rle_trans with (1 := Rabs_pos _) (2 := Hx). Qed.

Global Hint Resolve cover_float mid_float rad_float contains_nonneg adds_up_float unit_nonneg
  tiny_nonneg sqrt_pos Rmax_r : floats.

(** Decides a claim about the counts of terms, roundings and underflows. *)
Ltac counting :=
  unfold fits in *;
  repeat match goal with
  | I : list _ |- _ =>
      lazymatch goal with _ : (0 <= count I)%Z |- _ => fail | _ => pose proof (count_nonneg I) end
  end;
  lia.

(** Proves that a computed bound is not negative. *)
Ltac nonneg :=
  first
    [ assumption
    | lazymatch goal with
      | |- 0 <= cover _ _ => apply cover_nonneg; [nonneg | counting]
      | |- 0 <= gamma _ => apply gamma_share; counting
      | |- 0 <= rnd _ => apply rnd_nonneg; nonneg
      | |- 0 <= _ + _ => apply Rplus_le_le_0_compat; nonneg
      | |- 0 <= _ * _ => apply Rmult_le_pos; nonneg
      | |- 0 <= sum _ _ => apply sum_nonneg; intros; nonneg
      | H : adds_up _ _ ?s |- 0 <= ?s => apply (adds_up_nonneg _ _ _ H); intros; nonneg
      | |- _ => solve [eauto with floats | lra]
      end ].

Ltac of_floats := apply grid_plus; apply float_on_grid; solve [eauto with floats].

(** Walks a computed bound. It finds the exact value, and counts roundings and underflows. *)
Ltac count_roundings :=
  cbv beta;
  lazymatch goal with
  | H : short _ _ ?b _ |- short _ _ ?b _ => exact H
  | H : adds_up _ _ ?s |- short _ _ ?s _ =>
      first [ eapply (short_float_sum _ _ _ _ _ _ H);
              [counting | solve [intros; cbv beta; eauto with floats] | |]
            | eapply (short_adds_up _ _ _ _ _ _ H); [counting | |] ];
      [intros ? ?; count_roundings | counting]
  | |- short _ _ (rnd (_ + _)) _ =>
      first [ eapply short_rnd_normal; [count_roundings | apply rnd_sum_error; of_floats]
            | eapply short_rnd; count_roundings ]
  | |- short _ _ (rnd (sqrt _)) _ =>
      eapply short_rnd_normal; [count_roundings | apply rnd_root_error; solve [eauto with floats]]
  | |- short _ _ (rnd _) _ => eapply short_rnd; count_roundings
  | |- short _ _ (_ + _) _ => eapply short_plus; count_roundings
  | |- short _ _ (gamma _ * _) _ => eapply short_scaled;
    [count_roundings | apply gamma_share; counting]
  | H : 0 <= ?c <= 1 |- short _ _ (?c * _) _ => eapply short_scaled; [count_roundings | exact H]
  | |- short _ _ (UNIT * _) _ => eapply short_scaled; [count_roundings | unfold UNIT; lra]
  | |- short _ _ (_ * _) _ => eapply short_mult; [count_roundings | count_roundings | counting]
  | |- short _ _ _ _ => apply short_exact; nonneg
  end.

(** Turns x ≤ cover (a computed bound) into x ≤ (its exact value) + spare. *)
Ltac uncover := eapply below_cover; [count_roundings | counting |].

(** The same, with the exact value enlarged by two roundings. *)
Ltac uncover_with_room :=
  eapply below_cover; [apply (short_enlarged 2); [count_roundings | lia] | counting |].
