(** The approximation error under the source condition: the lecture's Theorem 3.4, corrected. *)

From RKHS Require Export Rkhs Ordinal Constants.

(** f* = L^(s/2)·g with ‖g‖ ≤ B in L², where (Lφ)(x) = E k(x, X)·φ(X). The power of L is taken on
    orthonormal eigenfunctions φⱼ with eigenvalues μⱼ, in which g has the coefficients gⱼ. *)
Definition source_condition {X} (D : distribution X) (k : X -> X -> R) (fstar : X -> R) s B :=
  exists (m : nat) (mu g : nat -> R) (phi : nat -> X -> R),
    (forall i j, (i < m)%nat -> (j < m)%nat ->
       mean D (fun x => phi i x * phi j x) = if Nat.eq_dec i j then 1 else 0)
    /\ (forall j, (j < m)%nat -> 0 < mu j /\ forall x, In x (support D) ->
          mean D (fun z => k x z * phi j z) = mu j * phi j x)
    /\ (forall x, In x (support D) -> fstar x = \sum_(j <- seq 0 m) mu j ^^ (s / 2) * g j * phi j x)
    /\ \sum_(j <- seq 0 m) g j * g j <= B * B.

Lemma parseval {X} (D : distribution X) m (phi : nat -> X -> R) a b :
  (forall i j, (i < m)%nat -> (j < m)%nat ->
     mean D (fun x => phi i x * phi j x) = if Nat.eq_dec i j then 1 else 0) ->
  mean D (fun x => (\sum_(j <- seq 0 m) a j * phi j x) * (\sum_(j <- seq 0 m) b j * phi j x))
  = \sum_(j <- seq 0 m) a j * b j.
Proof.
  intros Horthonormal.
  rewrite (mean_ext D _
    (fun x => \sum_(j <- seq 0 m) \sum_(i <- seq 0 m) a i * b j * (phi i x * phi j x)))
    by (intros x _; termwise; ring).
  rewrite mean_sum; apply sum_ext; intros j Hj.
  rewrite mean_sum, (sum_ext _ _ (fun i => a i * b j * (if Nat.eq_dec i j then 1 else 0))).
  - rewrite (sum_single _ _ j (seq_NoDup _ _) Hj); [| intros i Hi].
    all: destruct Nat.eq_dec; (easy || ring).
  - intros i Hi%in_seq; apply in_seq in Hj.
    now rewrite mean_scale, Horthonormal by lia.
Qed.

(** The error along one eigenfunction, by AM–GM on μ + λ with the weights s and 1 − s. *)
Lemma error_in_one_direction mu lam s :
  0 < mu -> 0 < lam -> 0 < s <= 1 ->
  mu ^^ s * lam / (mu + lam) <= s ^^ s * (1 - s) ^^ (1 - s) * lam ^^ s.
Proof.
  intros Hmu Hlam Hs.
  apply div_le_iff; [lra |].
  pose proof (weighted_am_gm [(mu, s); (lam, 1 - s)] fst snd) as Hmeans; simpl in Hmeans.
  rewrite !Rplus_0_r in Hmeans.
  eapply Rle_trans; [right | apply Rmult_le_compat_l, Hmeans].
  - destruct (Req_dec s 1) as [-> | Hbelow]; [| same_powers].
    replace (1 - 1) with 0 by ring.
    unfold Rpower at 3 6; rewrite !Rmult_0_l, exp_0; same_powers.
  - apply Rlt_le; positivity.
  - intros i [<- | [<- | []]]; simpl; lra.
  - ring.
Qed.

(** The least of t/4 + D(tλ)/t over t > 0. At s = 1 it is reached only as t tends to 0. *)
Lemma best_trade_off A lam s B :
  0 < lam -> 0 < s <= 1 -> 0 < B ->
  (forall t, 0 < t -> A <= t / 4 + squared_loss_approximation_error (t * lam) s B / t) ->
  A <= sharp_approximation_error lam s B.
Proof.
  intros Hlam Hs HB Hbound.
  unfold squared_loss_approximation_error, sharp_approximation_error in *.
  destruct (Req_dec s 1) as [-> | Hbelow].
  - apply le_epsilon; intros eps Heps.
    apply Rle_trans with (1 := Hbound (4 * eps) ltac:(lra)); right.
    rewrite Rplus_comm; f_equal; [| field].
    replace (2 - 1) with 1 by ring.
    same_powers.
  - set (size := (4 * s ^^ s * (B * B) * lam ^^ s) ^^ (1 / (2 - s))).
    apply Rle_trans with (1 := Hbound ((1 - s) * size) ltac:(unfold size; positivity)); right.
    replace ((2 - s) / 4 * size) with ((1 - s) * size / 4 + size / 4) by field.
    unfold size; f_equal; same_powers.
Qed.

(** A number below both the sharp bound and M is below their weighted geometric mean. *)
Lemma interpolation A lam s B M :
  0 < lam -> 0 < s <= 1 -> 0 < B -> 0 < M ->
  A <= sharp_approximation_error lam s B -> A <= M -> A <= lecture_approximation_error lam s B M.
Proof.
  unfold sharp_approximation_error, lecture_approximation_error.
  intros Hlam Hs HB HM Hsharp Htrivial.
  destruct (Rle_lt_dec A 0) as [Hnegative | HA].
  { apply Rle_trans with (1 := Hnegative), Rlt_le; positivity. }
  assert (Hentropy : (2 - s) * ln (2 - s) + s * ln s <= (1 - s) * (2 * ln 2)).
  { pose proof (ln_below_tangent s ltac:(lra)) as Hs_log.
    pose proof (ln_below_tangent (2 - s) ltac:(lra)) as Hat_one.
    pose proof (ln_below_tangent ((2 - s) / 2) ltac:(lra)) as Hat_two.
    rewrite ln_quotient in Hat_two by lra; nra. }
  revert Hsharp Htrivial.
  rewrite !(le_by_logarithms A) by positivity.
  expand_logarithms; intros Hsharp Htrivial.
  apply (Rmult_le_compat_l (2 - s)) in Hsharp; [| lra].
  rewrite Rmult_plus_distr_l, <- Rmult_assoc in Hsharp.
  replace ((2 - s) * (1 / (2 - s))) with 1 in Hsharp by (field; lra).
  nra.
Qed.

Section Approximation.
  Context {X : Type} {H : space} (k : X -> X -> R) (feature : X -> H) (P : population X).
  Variables (fstar : X -> R) (s B : R).
  Hypothesis Hreproduces : reproduces k feature.
  Hypothesis Hsource : source_condition (inputs P) k fstar s B.
  Hypothesis Hs : 0 < s <= 1.

  Local Notation D := (inputs P).

  (** For the squared loss: the f that shrinks each coefficient of f* by μ/(μ + λ). *)
  Theorem squared_loss_approximation lam :
    0 < lam ->
    exists f, mean D (fun x => (as_function feature f x - fstar x)²) + lam * norm2 f
              <= squared_loss_approximation_error lam s B.
  Proof.
    intros Hlam; destruct Hsource as (m & mu & g & phi & Horthonormal & Heigen & Hfstar & Hsize).
    set (series a x := \sum_(j <- seq 0 m) a j * phi j x).
    set (c j := mu j ^^ (s / 2) * g j / (mu j + lam)).
    set (f := combination (support D) (fun x => mass D x * series c x) feature).
    assert (Hinner : forall h, inner h f = mean D (fun x => series c x * inner h (feature x))).
    { intros h; unfold f, mean; rewrite inner_combination_r.
      apply sum_ext; intros x _; ring. }
    assert (Hvalues :
      forall x, In x (support D) -> inner f (feature x) = series (fun j => c j * mu j) x).
    { intros x Hx; rewrite inner_sym, Hinner.
      rewrite (mean_ext D _ (fun z => \sum_(j <- seq 0 m) c j * (k x z * phi j z)))
        by (intros z _; rewrite Hreproduces; unfold series; termwise; ring).
      rewrite mean_sum; apply sum_ext; intros j Hj%in_seq.
      rewrite mean_scale, (proj2 (Heigen j ltac:(lia)) x Hx); ring. }
    assert (Hnorm : norm2 f = \sum_(j <- seq 0 m) c j * (c j * mu j)).
    { unfold norm2; rewrite Hinner, <- (parseval D m phi) by exact Horthonormal.
      apply mean_ext; intros x Hx; now rewrite Hvalues. }
    assert (Hdistance : mean D (fun x => (as_function feature f x - fstar x)²)
                        = \sum_(j <- seq 0 m) (- lam * c j) * (- lam * c j)).
    { rewrite <- (parseval D m phi) by exact Horthonormal.
      apply mean_ext; intros x Hx; apply (f_equal Rsqr).
      unfold as_function; rewrite Hvalues, Hfstar by exact Hx.
      unfold series; rewrite sum_minus; apply sum_ext; intros j Hj%in_seq.
      destruct (Heigen j ltac:(lia)) as [Hmu _].
      unfold c; field; lra. }
    exists f; rewrite Hdistance, Hnorm.
    set (worst := s ^^ s * (1 - s) ^^ (1 - s) * lam ^^ s).
    apply Rle_trans with (worst * (\sum_(j <- seq 0 m) g j * g j)).
    - gather; apply sum_le; intros j Hj%in_seq.
      destruct (Heigen j ltac:(lia)) as [Hmu _].
      apply Rle_trans with (mu j ^^ s * lam / (mu j + lam) * (g j * g j)).
      + replace (mu j ^^ s) with (mu j ^^ (s / 2) * mu j ^^ (s / 2)) by same_powers.
        right; unfold c; field; lra.
      + apply Rmult_le_compat_r; [apply Rle_0_sqr | now apply error_in_one_direction].
    - apply Rle_trans with (worst * (B * B)).
      + apply Rmult_le_compat_l; [apply Rlt_le; unfold worst; positivity | exact Hsize].
      + unfold worst, squared_loss_approximation_error; lra.
  Qed.

  (** The loss is 1-Lipschitz, and |u| ≤ t/4 + u²/t. *)
  Lemma excess_by_squares f t :
    0 < t -> risk P f - risk P fstar <= t / 4 + / t * mean D (fun x => (f x - fstar x)²).
  Proof.
    intros Ht.
    unfold risk; rewrite <- mean_minus, <- mean_scale, <- (mean_const D (t / 4)), <- mean_plus.
    apply mean_le; intros x _.
    unfold mean_distance; rewrite <- mean_minus.
    apply mean_at_most; intros y _.
    apply Rle_trans with (Rabs (f x - fstar x)); [by_cases; lra |].
    rewrite Rsqr_abs; generalize (Rabs (f x - fstar x)); intros u.
    replace (t / 4 + / t * u²) with (u + (u - t / 2)² / t) by (unfold Rsqr; field; lra).
    generalize (div_nonneg _ t (Rle_0_sqr (u - t / 2)) Ht); lra.
  Qed.

  (** A(λ), the least value of 𝓔(f) + λ‖f‖², is below the sharp bound; and below the lecture's if
      |Y| ≤ M. Here A is any number that no f undercuts. *)
  Theorem approximation_error lam A :
    0 < lam -> 0 < B ->
    (forall f, A <= risk P (as_function feature f) - risk P fstar + lam * norm2 f) ->
    A <= sharp_approximation_error lam s B
    /\ forall M, 0 < M -> always P (fun y => Rabs y <= M) ->
      A <= lecture_approximation_error lam s B M.
  Proof.
    intros Hlam HB HA.
    assert (Hsharp : A <= sharp_approximation_error lam s B).
    { apply best_trade_off; try assumption; intros t Ht.
      destruct (squared_loss_approximation (t * lam)) as [f Hf]; [positivity |].
      apply (Rmult_le_compat_l (/ t)) in Hf; [| auto with real].
      assert (Hpenalty : / t * (t * lam * norm2 f) = lam * norm2 f) by (field; lra).
      generalize (HA f), (excess_by_squares (as_function feature f) t Ht); lra. }
    split; [exact Hsharp |]; intros M HM Hrange.
    apply interpolation; try assumption.
    assert (Hzero : risk P (as_function feature zero) <= M).
    { apply mean_at_most; intros x Hx.
      apply mean_at_most; intros y Hy.
      unfold as_function; rewrite inner_zero_l, Rminus_0_r.
      now apply (Hrange x). }
    assert (Hnonneg : 0 <= risk P fstar).
    { apply mean_at_least; intros x _.
      apply mean_at_least; intros y _; apply Rabs_pos. }
    generalize (HA zero); bilinear; lra.
  Qed.
End Approximation.
