(** Each operation of [Bounded] on single numbers contains the exact result. *)

From RKHS Require Export Cover.

Lemma product_error x y a b r s :
  Rabs (x - a) <= r -> Rabs (y - b) <= s -> Rabs (x * y - a * b) <= Rabs a * s + r * (Rabs b + s).
Proof.
  intros Hx Hy.
  replace (x * y - a * b) with (a * (y - b) + (x - a) * y) by ring.
  apply Rle_trans with (1 := Rabs_triang _ _); rewrite !Rabs_mult.
  apply Rplus_le_compat; apply Rmult_le_compat; auto with floats.
  revert Hy; by_cases; lra.
Qed.

(** [sqrt] is 0 below 0, as [Reals.sqrt] is in the package. *)
Lemma sqrt_clipped x : sqrt x = sqrt (Rmax x 0).
Proof.
  unfold Rmax.
  destruct (Rle_dec x 0) as [[Hnegative | ->] |]; try reflexivity.
  rewrite sqrt_0; unfold sqrt; destruct (Rcase_abs x); [reflexivity | exfalso; lra].
Qed.

(** |√x − √a| is at most |x − a|/√a, and at most √|x − a|. *)
Lemma root_errors x a :
  Rabs (sqrt x - sqrt a) * sqrt a <= Rabs (x - a) /\ Rabs (sqrt x - sqrt a) <= sqrt (Rabs (x - a)).
Proof.
  assert (Hproduct : Rabs (sqrt x - sqrt a) * (sqrt x + sqrt a) <= Rabs (x - a)).
  { rewrite <- (Rabs_pos_eq (_ + _)), <- Rabs_mult by nonneg.
    replace (_ * _) with (sqrt x * sqrt x - sqrt a * sqrt a) by ring.
    rewrite (sqrt_clipped x), (sqrt_clipped a), !sqrt_sqrt by apply Rmax_r; by_cases; lra. }
  pose proof (sqrt_pos x).
  pose proof (sqrt_pos a).
  split; [| apply abs_le_sqrt]; apply Rle_trans with (2 := Hproduct); by_cases; nra.
Qed.

Section Operations.
  Context {model : rounding}.

  Lemma rounded_contains_near k m value inherited exact x :
    short k m inherited exact -> (k <= 14 /\ m <= 2 ^ 50)%Z -> is_float value ->
    Rabs (x - value) <= roundoff * Rabs value + exact + spare ->
      contains (rounded value inherited) x.
  Proof.
    intros Hshort Hcounts Hvalue Hx.
    split;
      [exact Hvalue | apply cover_float | cbn [rounded mid rad]].
    uncover.
    generalize unit_range, (Rabs_pos value); nra.
  Qed.

  (** [rounded]: one operation has the exact result t, which its operands' errors move by at most
      what [inherited] stands for. *)
  Theorem rounded_contains k m t inherited exact x :
    short k m inherited exact -> (k <= 14 /\ m <= 2 ^ 50)%Z ->
    Rabs (x - t) <= exact + spare / 2 -> contains (rounded (rnd t) inherited) x.
  Proof.
    intros Hshort Hcounts Hx.
    apply rounded_contains_near with (1 := Hshort); auto with floats.
    generalize (rnd_error_result t), spare_large; generalize (Rabs (rnd t)); intros size.
    revert Hx; by_cases; lra.
  Qed.

  Lemma rounded_contains_within value inherited x :
    is_float value -> Rabs (x - value) <= inherited -> contains (rounded value inherited) x.
  Proof.
    intros Hvalue Hx.
    pose proof (Rabs_pos (x - value)).
    pose proof (Rabs_pos value).
    apply (rounded_contains_near 0 0 _ _ inherited);
      [apply short_exact; lra | lia | exact Hvalue |].
    pose proof spare_large.
    unfold roundoff; lra.
  Qed.

  Theorem between_contains lower upper x : lower <= x <= upper -> contains (between lower upper) x.
  Proof.
    intros Hx.
    unfold between.
    set (middle := _ ⊕ _).
    split; [apply rnd_float | apply cover_float | cbn [mid rad]].
    set (reach := Rmax (upper - middle) (middle - lower)).
    assert (Hreach : Rabs (x - middle) <= reach) by (unfold reach; by_cases; lra).
    assert (Hsame : Rmax (upper ⊖ middle) (middle ⊖ lower) = rnd reach).
    { generalize (rnd_monotone (upper - middle) (middle - lower)).
      generalize (rnd_monotone (middle - lower) (upper - middle)); unfold reach; by_cases; lra. }
    pose proof (Rabs_pos (x - middle)).
    rewrite Hsame; uncover.
    pose proof spare_large.
    lra.
  Qed.

  Theorem ends_enclose b x : contains b x -> fst (ends b) <= x <= snd (ends b).
  Proof.
    intros [_ _ Hx%abs_le_iff]; simpl.
    generalize (next_down_le (mid b - rad b)), (next_up_ge (mid b + rad b)); lra.
  Qed.

  Variables (a b : midrad) (x y : R).
  Hypotheses (Ha : contains a x) (Hb : contains b y).

  Theorem neg_contains : contains (bounded_neg a) (- x).
  Proof. destruct Ha as [? ? Hx]; split; simpl; auto with floats; revert Hx; by_cases; lra. Qed.

  Theorem abs_contains : contains (bounded_abs a) (Rabs x).
  Proof. destruct Ha as [? ? Hx]; split; simpl; auto with floats; revert Hx; by_cases; lra. Qed.

  Theorem add_contains : contains (bounded_add a b) (x + y).
  Proof.
    eapply rounded_contains; [count_roundings | counting |].
    generalize (within_radius _ _ Ha), (within_radius _ _ Hb), spare_large; by_cases; lra.
  Qed.

  Theorem mul_contains : contains (bounded_mul a b) (x * y).
  Proof.
    eapply rounded_contains; [count_roundings | counting |].
    pose proof (product_error _ _ _ _ _ _ (within_radius _ _ Ha) (within_radius _ _ Hb)).
    pose proof spare_large.
    lra.
  Qed.

  Theorem max_contains : contains (bounded_max a b) (Rmax x y).
  Proof.
    apply between_contains.
    generalize (ends_enclose a x Ha), (ends_enclose b y Hb); simpl; by_cases; lra.
  Qed.

  (** [give_or_take]. *)
  Theorem widened_contains t : Rabs (t - x) <= Rabs y -> contains (bounded_widened a b) t.
  Proof.
    intros Ht.
    split; [apply Ha | apply cover_float | cbn [bounded_widened mid rad]]; uncover.
    generalize (within_radius _ _ Ha), (within_radius _ _ Hb), spare_large; revert Ht; by_cases;
      lra.
  Qed.

  Theorem div_contains result : bounded_div a b result -> y <> 0 /\ contains result (x / y).
  Proof.
    intros (Hmid & Hleast & ->).
    set (least := Rmax _ 0) in *.
    set (quotient := mid a / mid b).
    pose proof (within_radius _ _ Ha) as Hx.
    pose proof (within_radius _ _ Hb) as Hy.
    assert (Hdivisor : 0 < least <= Rabs y).
    { generalize (next_down_le (Rabs (mid b) - rad b)); revert Hleast Hy; unfold least.
      generalize (next_down (Rabs (mid b) ⊖ rad b)); intros down; by_cases; lra. }
    assert (Hnonzero : y <> 0) by (revert Hdivisor; by_cases; lra).
    split; [exact Hnonzero |]; pose proof spare_large as Hspare.
    assert (Hsize : Rabs quotient <= cover (Rabs (rnd quotient)) 16).
    { apply (below_cover 1 1 _ (Rabs quotient)); [| lia | lra].
      split; [lia | auto with floats |].
      generalize (rnd_error quotient); unfold growth, roundoff; by_cases; lra. }
    set (top := cover (_ ⊕ _) 16).
    assert (Htop : Rabs (x / y - quotient) * Rabs y <= top).
    { unfold top.
      uncover.
      rewrite <- Rabs_mult.
      replace (_ * y) with (x - mid a + - quotient * (y - mid b)) by (unfold quotient; now field).
      apply Rle_trans with (1 := Rabs_triang _ _); rewrite Rabs_mult, Rabs_Ropp.
      generalize (Rabs_pos quotient), (Rabs_pos (y - mid b)); nra. }
    pose proof (Rabs_pos (x / y - quotient)) as Hsign.
    assert (Herror : Rabs (x / y - quotient) <= top / least) by (apply le_div_iff; nra).
    eapply rounded_contains; [apply short_rnd, short_exact | counting |]; lra.
  Qed.

  Theorem sqrt_contains result : bounded_sqrt a result -> contains result (sqrt x).
  Proof.
    unfold bounded_sqrt.
    rewrite <- sqrt_clipped.
    destruct (root_errors x (mid a)) as [Hfar Hnear]; pose proof (within_radius _ _ Ha) as Hx.
    pose proof spare_large as Hspare.
    pose proof (Rabs_pos (sqrt x - sqrt (mid a))) as Hsign.
    intros [[Hnonzero ->] | ->].
    - pose proof (rnd_root_error (mid a) (mid_float _ _ Ha)) as Hroot.
      rewrite (Rabs_pos_eq (sqrt _)), abs_le_iff in Hroot by apply sqrt_pos.
      assert (Hpositive : 0 < rnd (sqrt (mid a)))
        by (destruct (rnd_nonneg _ (sqrt_pos (mid a))); lra).
      assert (Hshort : short 1 0 (rad a / rnd (sqrt (mid a))) (Rabs (sqrt x - sqrt (mid a)))).
      { split; [lia | split; [apply div_nonneg; nonneg | exact Hsign] |].
        rewrite Rmult_0_l, Rplus_0_r; apply le_div_iff; [exact Hpositive |].
        pose proof (sqrt_pos (mid a)).
        unfold growth, roundoff in *; nra. }
      eapply rounded_contains; [count_roundings | counting | lra].
    - eapply rounded_contains; [count_roundings | counting |].
      pose proof (sqrt_le_1_alt _ _ Hx).
      lra.
  Qed.
End Operations.
