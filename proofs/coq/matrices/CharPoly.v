(** Why [coefficients_alternate] proves a symmetric A PSD.

    The characteristic polynomial q of −A has q(−A) = 0 by the Cayley–Hamilton theorem, which is a
    hypothesis here. If q has no negative coefficient, write q(−A) = E(A²) − A·O(A²). Any v is
    O(A²)w + z with O(A²)z = 0. Then Az = 0, and vᵀAv = wᵀO(A²)E(A²)w ≥ 0.
    No eigenvalue is needed. *)

From RKHS Require Export Representer Psd.

Section SelfAdjoint.
  Context {H : space} (A : H -> H).
  Hypothesis Hadjoint : forall f g, inner (A f) g = inner f (A g).

  Definition power k f := Nat.iter k A f.

  Lemma power_succ k f : power (S k) f = power k (A f).
  Proof. induction k as [| k IH]; simpl in *; congruence. Qed.

  Lemma power_add j k f : power (j + k) f = power j (power k f).
  Proof. induction j as [| j IH]; simpl; congruence. Qed.

  Lemma power_adjoint k f g : inner (power k f) g = inner f (power k g).
  Proof.
    revert g; induction k as [| k IH]; intros g; [reflexivity |].
    rewrite (power_succ k g), <- IH; apply Hadjoint.
  Qed.

  Lemma even_powers j k f : inner (power (2 * j) f) (power (2 * k) f) = norm2 (power (j + k) f).
  Proof.
    unfold norm2; rewrite !power_adjoint, <- !power_add.
    do 2 f_equal; lia.
  Qed.

  Lemma null_power k f : norm2 (power k f) = 0 -> norm2 (A f) = 0.
  Proof.
    revert f; induction k as [| k IH]; intros f Hnull.
    - unfold norm2; rewrite Hadjoint; now apply null_orthogonal.
    - rewrite power_succ in Hnull.
      unfold norm2; rewrite Hadjoint, inner_sym.
      now apply null_orthogonal, IH.
  Qed.

  Variable m : nat.

  (** Σ cₖ·A²ᵏf over k < m. *)
  Definition in_square c f := combination (seq 0 m) c (fun k => power (2 * k) f).

  Lemma in_square_adjoint c f g : inner (in_square c f) g = inner f (in_square c g).
  Proof.
    unfold in_square; rewrite inner_combination, inner_combination_r.
    termwise; now rewrite power_adjoint.
  Qed.

  Lemma in_square_null c k z :
    (forall j, 0 <= c j) -> In k (seq 0 m) -> 0 < c k -> inner (in_square c z) z = 0 ->
    norm2 (A z) = 0.
  Proof.
    intros Hc Hk Hpositive Hzero; apply (null_power k).
    enough (c k * norm2 (power k z) <= 0) by (pose proof (norm2_nonneg (power k z)); nra).
    apply Rle_trans with (\sum_(j <- seq 0 m) c j * norm2 (power j z)).
    - apply (term_le_sum _ (fun j => c j * norm2 (power j z))); [| exact Hk].
      intros j _; apply Rmult_le_pos; [apply Hc | apply norm2_nonneg].
    - rewrite <- Hzero; unfold in_square; rewrite inner_combination.
      right; apply sum_ext; intros j _.
      rewrite <- (Nat.add_0_r j) at 2; now rewrite <- even_powers.
  Qed.

  (** The space has finite dimension: only a null vector is orthogonal to e 0, …, e (n − 1). *)
  Variables (e : nat -> H) (n : nat).
  Hypothesis Hspans : forall f, (forall i, (i < n)%nat -> inner f (e i) = 0) -> norm2 f = 0.

  Lemma annihilated_operator_nonneg even odd k :
    (forall j, 0 <= even j) -> (forall j, 0 <= odd j) ->
    In k (seq 0 m) -> 0 < even k \/ 0 < odd k ->
    (forall f g, inner (in_square even f) g = inner (A (in_square odd f)) g) ->
    forall v, 0 <= inner (A v) v.
  Proof.
    intros Heven Hodd Hk Hnonzero Hannihilates v.
    destruct (projection (fun i => in_square odd (e i)) n v) as (a & Hkeeps & _).
    set (w := combination (seq 0 n) a e); set (z := sub v (in_square odd w)).
    assert (Hodd_z : norm2 (in_square odd z) = 0).
    { apply Hspans; intros i Hi; unfold z, w.
      rewrite in_square_adjoint, inner_sub_l, <- (Hkeeps i Hi), in_square_adjoint.
      rewrite !inner_combination; apply Rminus_diag_eq, sum_ext; intros j _.
      now rewrite (in_square_adjoint odd (e j)). }
    assert (HAz : norm2 (A z) = 0).
    { destruct Hnonzero as [Hpositive | Hpositive].
      - apply (in_square_null even k); try assumption.
        rewrite Hannihilates, Hadjoint; now apply null_orthogonal.
      - apply (in_square_null odd k); try assumption.
        now apply null_orthogonal. }
    assert (Hreplace : forall g, inner (A v) g = inner (A (in_square odd w)) g).
    { intros g; generalize (null_orthogonal _ g HAz).
      rewrite !Hadjoint; unfold z; rewrite inner_sub_l; lra. }
    rewrite Hreplace, Hadjoint, inner_sym, Hreplace, <- Hannihilates; unfold in_square.
    rewrite inner_combination; apply sum_nonneg; intros i _.
    apply Rmult_le_pos; [apply Heven |].
    rewrite inner_combination_r; apply sum_nonneg; intros j _.
    apply Rmult_le_pos; [apply Hodd |].
    rewrite even_powers; apply norm2_nonneg.
  Qed.
End SelfAdjoint.

Definition euclidean (n : nat) : space.
Proof.
  refine {| vector := nat -> R;
            zero _ := 0;
            add v w i := v i + w i;
            scale c v i := c * v i;
            inner v w := \sum_(i <- seq 0 n) v i * w i |}; intros.
  - termwise; ring.
  - apply sum_zero; intros; ring.
  - termwise; ring.
  - termwise; ring.
  - apply sum_nonneg; intros; apply Rle_0_sqr.
Defined.

Definition matrix_times n (A : nat -> nat -> R) (v : nat -> R) i := \sum_(j <- seq 0 n) A i j * v j.

(** If Σ qₖ·(−A)ᵏ = 0 over k ≤ degree, with no qₖ negative and the last one positive, A is PSD. *)
Theorem alternating_coefficients_psd n A q degree :
  symmetric_on (seq 0 n) A -> (forall k, 0 <= q k) -> 0 < q degree ->
  (forall v i, In i (seq 0 n) ->
     \sum_(k <- seq 0 (S degree)) q k * (-1) ^ k * Nat.iter k (matrix_times n A) v i = 0) ->
  psd (seq 0 n) A.
Proof.
  intros Hsymmetric Hq Hleading Hannihilates v.
  set (operator := matrix_times n A : euclidean n -> euclidean n).
  assert (Hadjoint : forall f g, inner (operator f) g = inner f (operator g)).
  { intros f g; simpl; unfold operator, matrix_times.
    rewrite (sum_ext _ _ _ (fun i _ => sum_mult_r _ _ _)), sum_swap.
    termwise; rewrite Hsymmetric by assumption; ring. }
  set (padded k := if le_dec k degree then q k else 0).
  assert (Hpadded : forall k, 0 <= padded k).
  { intros k; unfold padded; destruct (le_dec k degree); [apply Hq | lra]. }
  apply Rle_trans with (inner (operator v) v).
  2: { right; simpl; unfold operator, matrix_times, quadratic, bilinear_form; termwise; ring. }
  apply (annihilated_operator_nonneg operator Hadjoint (S degree)
           (fun i j => if Nat.eq_dec i j then 1 else 0) n)
    with (even := fun k => padded (2 * k)%nat) (odd := fun k => padded (S (2 * k)))
         (k := Nat.div2 degree); auto.
  - intros f Horthogonal; apply sum_zero; intros i Hi.
    enough (f i = 0) as -> by ring.
    rewrite <- (Horthogonal i) by (apply in_seq in Hi; lia); simpl.
    rewrite (sum_single _ _ i (seq_NoDup n 0) Hi).
    + destruct (Nat.eq_dec i i); [ring | easy].
    + intros j Hj; destruct (Nat.eq_dec i j); [congruence | ring].
  - apply in_seq; pose proof (Nat.div2_odd degree); lia.
  - replace (q degree) with (padded degree) in Hleading
      by (unfold padded; destruct (le_dec degree degree); [reflexivity | lia]).
    rewrite (Nat.div2_odd degree) in Hleading.
    destruct (Nat.odd degree); [right; rewrite Nat.add_1_r in Hleading
                               | left; rewrite Nat.add_0_r in Hleading]; exact Hleading.
  - intros f g; set (term k := padded k * (-1) ^ k * inner (power operator k f) g).
    assert (Hpairs : forall count start, sum (seq (2 * start) (2 * count)) term
                     = \sum_(k <- seq start count) (term (2 * k)%nat + term (S (2 * k)))).
    { induction count as [| count IH]; intros start; [reflexivity |].
      replace (2 * S count)%nat with (S (S (2 * count))) by lia; cbn [seq sum].
      rewrite <- IH; replace (2 * S start)%nat with (S (S (2 * start))) by lia; ring. }
    apply Rminus_diag_uniq; transitivity (sum (seq (2 * 0) (2 * S degree)) term).
    + rewrite Hpairs, Hadjoint; unfold in_square; rewrite !inner_combination, sum_minus.
      apply sum_ext; intros k _; unfold term.
      rewrite pow_1_even, pow_1_odd, <- Hadjoint; cbn [power Nat.iter nat_rect].
      unfold power, Nat.iter; ring.
    + replace (2 * S degree)%nat with (S degree + S degree)%nat by lia.
      rewrite seq_app, sum_app, (sum_zero (seq (2 * 0 + _) _)), Rplus_0_r.
      * unfold term; cbn [inner euclidean].
        rewrite (sum_ext _ _ _ (fun k _ => sum_mult_l _ _ _)), sum_swap.
        apply sum_zero; intros i Hi.
        rewrite <- (Rmult_0_l (g i)), <- (Hannihilates f i Hi), sum_mult_r.
        apply sum_ext; intros k Hk%in_seq; unfold padded.
        destruct (le_dec k degree); [symmetry; apply Rmult_assoc | lia].
      * intros k Hk%in_seq; unfold term, padded.
        destruct (le_dec k degree); [lia | ring].
Qed.
