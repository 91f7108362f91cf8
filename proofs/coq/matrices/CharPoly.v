(** Why [coefficients_alternate] proves a symmetric A PSD.

    If det(xI + A) has no negative coefficient, it has no positive root. Take the least x ≥ 0 for
    which xI + A is PSD. Were x positive, that matrix would be regular, and a smaller x would do.
    Neither an eigenvalue nor the Cayley–Hamilton theorem is needed. *)

From RKHS Require Export Determinant.

(** A + diag(d). *)
Definition plus_diagonal (A : nat -> nat -> R) d i j := A i j + if Nat.eq_dec i j then d i else 0.

Lemma quadratic_plus_diagonal I A d v :
  NoDup I ->
  quadratic I (plus_diagonal A d) v = quadratic I A v + \sum_(i <- I) d i * (v i * v i).
Proof.
  intros Hdistinct.
  unfold quadratic, bilinear_form, plus_diagonal.
  rewrite sum_plus; apply sum_ext; intros i Hi.
  rewrite (sum_ext _ _ _ (fun j _ => Rmult_plus_distr_l _ _ _)), <- sum_plus; f_equal.
  rewrite (sum_single I _ i Hdistinct Hi).
  - destruct (Nat.eq_dec i i); [ring | easy].
  - intros j Hj.
    destruct (Nat.eq_dec i j); [congruence | ring].
Qed.

Lemma quadratic_shifted I A x v :
  NoDup I -> quadratic I (plus_diagonal A (fun _ => x)) v = quadratic I A v + x * dot I v v.
Proof. intros Hdistinct; unfold dot; now rewrite quadratic_plus_diagonal, sum_mult_l. Qed.

Lemma symmetric_shifted I A d : symmetric_on I A -> symmetric_on I (plus_diagonal A d).
Proof.
  intros Hsymmetric i j Hi Hj.
  unfold plus_diagonal.
  rewrite (Hsymmetric i j Hi Hj).
  destruct (Nat.eq_dec i j), (Nat.eq_dec j i); congruence.
Qed.

(** A regular PSD matrix has ‖v‖² ≤ C·vᵀAv for some C. *)
Lemma regular_psd_coercive (I : list nat) : NoDup I -> forall A,
  symmetric_on I A -> psd I A -> det I A <> 0 ->
  exists C, 0 < C /\ forall v, dot I v v <= C * quadratic I A v.
Proof.
  induction 1 as [| p I Hfresh _ IH]; intros A Hsymmetric Hpsd Hregular.
  { exists 1; unfold dot, quadratic, bilinear_form; simpl; split; intros; lra. }
  pose proof (positive_pivot p I A Hfresh Hsymmetric Hpsd Hregular) as Hpivot.
  assert (Hrest : psd I (eliminated A p)) by (apply eliminated_psd; auto; lra).
  rewrite det_eliminated in Hregular by lra.
  destruct (IH (eliminated A p)) as (C & HC & Hcoercive); [now apply symmetric_tail | easy | nra |].
  set (m j := A p j / A p p).
  pose proof (dot_nonneg I m) as Hm.
  assert (Hinverse : 0 < 2 / A p p) by (apply Rdiv_lt_0_compat; lra).
  exists (2 / A p p + (2 * dot I m m + 1) * C); split; [nra | intros v].
  rewrite quadratic_eliminated by (auto; lra).
  replace (dot I (A p) v / A p p) with (dot I m v) by (unfold dot, m, Rdiv; termwise; ring).
  assert (Hfirst : v p * v p <= 2 * (v p + dot I m v)² + 2 * dot I m m * dot I v v).
  { generalize (dot_cauchy_schwarz I m v), (Rle_0_sqr (v p + 2 * dot I m v)); unfold Rsqr; lra. }
  change (dot (p :: I) v v) with (v p * v p + dot I v v).
  generalize (Rle_0_sqr (v p + dot I m v)), (Hrest v), (Hcoercive v).
  revert Hfirst; generalize (v p + dot I m v)², (quadratic I (eliminated A p) v).
  intros square rest Hfirst Hsquare Hnonneg Hothers.
  apply Rle_trans with (2 / A p p * (A p p * square) + (2 * dot I m m + 1) * C * rest).
  - replace (2 / A p p * (A p p * square)) with (2 * square) by (field; lra); nra.
  - assert (0 <= A p p * square) by nra.
    assert (0 <= (2 * dot I m m + 1) * C) by nra.
    generalize dependent (A p p * square); generalize dependent ((2 * dot I m m + 1) * C).
    intros.
    nra.
Qed.

(** A large enough multiple of the identity makes any matrix PSD. *)
Lemma large_shift (I : list nat) A v :
  0 <= quadratic I A v + (\sum_(i <- I) \sum_(j <- I) Rabs (A i j)) * dot I v v.
Proof.
  unfold quadratic, bilinear_form.
  rewrite sum_mult_r, sum_plus; apply sum_nonneg; intros i Hi.
  rewrite sum_mult_r, sum_plus; apply sum_nonneg; intros j Hj.
  assert (Hterm : forall k, In k I -> v k * v k <= dot I v v).
  { intros k.
    apply (term_le_sum I (fun k => v k * v k)); intros; apply Rle_0_sqr. }
  generalize (entry_bound (v i) (v j) (A i j) _ (Rle_refl _)), (Rabs_pos (A i j)).
  generalize (Hterm i Hi), (Hterm j Hj); nra.
Qed.

Theorem no_positive_root_psd I A :
  NoDup I -> symmetric_on I A ->
  (forall x, 0 < x -> det I (plus_diagonal A (fun _ => x)) <> 0) -> psd I A.
Proof.
  intros Hdistinct Hsymmetric Hregular v.
  apply Rnot_lt_le; intros Hnegative.
  set (too_small x := exists w, quadratic I A w + x * dot I w w < 0).
  assert (Hlarger : forall w, quadratic I A w < 0 -> forall x,
            quadratic I A w + x * dot I w w < 0 -> exists y, x < y /\ too_small y).
  { intros w Hw x Hx.
    pose proof (dot_nonneg I w).
    exists (x + - (quadratic I A w + x * dot I w w) / (dot I w w + 1)); set (step := _ / _).
    assert (step * (dot I w w + 1) = - (quadratic I A w + x * dot I w w))
      by (unfold step; field; lra).
    split; [| exists w]; nra. }
  destruct (Hlarger v Hnegative 0) as (some & Hsome & Hsmall); [lra |].
  destruct (completeness too_small) as (least & Habove & Hleast); [| now exists some |].
  { exists (\sum_(i <- I) \sum_(j <- I) Rabs (A i j)); intros x [w Hw].
    generalize (large_shift I A w), (dot_nonneg I w); nra. }
  pose proof (Habove some Hsmall) as Hpositive.
  destruct (regular_psd_coercive I Hdistinct (plus_diagonal A (fun _ => least)))
    as (C & HC & Hcoercive); [now apply symmetric_shifted | | apply Hregular; lra |].
  - intros w.
    rewrite quadratic_shifted by exact Hdistinct; apply Rnot_lt_le; intros Hw.
    destruct (Hlarger w) with (2 := Hw) as (y & Hy & Hy_small%Habove); [| lra].
    pose proof (dot_nonneg I w).
    nra.
  - enough (least <= least - / C) by (pose proof (Rinv_0_lt_compat C HC); lra).
    apply Hleast; intros x [w Hw]; specialize (Hcoercive w).
    rewrite quadratic_shifted, Rmult_comm in Hcoercive by exact Hdistinct.
    apply div_le_iff in Hcoercive; [| exact HC].
    pose proof (dot_nonneg I w).
    unfold Rdiv in Hcoercive; nra.
Qed.

(** If det(xI + A) = Σ qₖxᵏ over k ≤ n, with no qₖ negative and qₙ = 1, then A is PSD. *)
Theorem alternating_coefficients_psd n A q :
  symmetric_on (seq 0 n) A ->
  (forall x, det (seq 0 n) (plus_diagonal A (fun _ => x)) = \sum_(k <- seq 0 (S n)) q k * x ^ k) ->
  (forall k, 0 <= q k) -> q n = 1 -> psd (seq 0 n) A.
Proof.
  intros Hsymmetric Hpolynomial Hq Hleading.
  apply no_positive_root_psd; [apply seq_NoDup | exact Hsymmetric | intros x Hx].
  rewrite Hpolynomial; apply Rgt_not_eq, Rlt_le_trans with (q n * x ^ n).
  - rewrite Hleading, Rmult_1_l; now apply pow_lt.
  - apply (term_le_sum _ (fun k => q k * x ^ k)); [| apply in_seq; lia].
    intros k _.
    apply Rmult_le_pos; [apply Hq | apply pow_le; lra].
Qed.
