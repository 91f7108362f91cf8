(** Enclosures of uᵀA⁻¹v from solutions that may be anything: core/certify/definite.py.

    The posterior's mean, variance and covariance are such forms, in A = K + diag(noise). *)

From RKHS Require Export Space CharPoly.

Definition matrix_times (I : list nat) A v (i : nat) := dot I (A i) v.

(** Σ Dᵢ·vᵢ² and Σ rᵢ²/Dᵢ. *)
Definition weighted (I : list nat) D v := \sum_(i <- I) D i * (v i * v i).
Definition dual_weighted (I : list nat) D r := \sum_(i <- I) r i * r i / D i.

Definition positive_on (I : list nat) D := forall i, In i I -> 0 < D i.

(** A ⪰ diag(D). *)
Definition has_floor I A D := forall v, weighted I D v <= quadratic I A v.

(** The squared Frobenius norm of D^−½·E·D^−½. *)
Definition frobenius I D E := \sum_(i <- I) dual_weighted I D (E i) / D i.

Lemma weighted_nonneg I D v : positive_on I D -> 0 <= weighted I D v.
Proof.
  intros HD.
  apply sum_nonneg; intros i Hi%HD.
  apply Rmult_le_pos; [lra | apply Rle_0_sqr].
Qed.

Lemma dual_weighted_nonneg I D r : positive_on I D -> 0 <= dual_weighted I D r.
Proof. intros HD; apply sum_nonneg; intros i Hi%HD; now apply div_nonneg; [apply Rle_0_sqr |]. Qed.

Lemma weighted_cauchy_schwarz I D r v :
  positive_on I D -> dot I r v * dot I r v <= dual_weighted I D r * weighted I D v.
Proof.
  intros HD.
  apply discriminant; [now apply dual_weighted_nonneg | intros t].
  apply Rle_trans with (1 := weighted_nonneg I D (fun i => t * r i / D i + v i) HD).
  right; unfold weighted, dual_weighted, dot; termwise.
  field; now apply Rgt_not_eq, HD.
Qed.

Lemma dot_matrix_times I A v w : dot I v (matrix_times I A w) = bilinear_form I I A v w.
Proof. unfold matrix_times, dot, bilinear_form; termwise; ring. Qed.

(** |vᵀEv| ≤ e·vᵀDv, if e is at least E's Frobenius norm. *)
Lemma frobenius_bound I D E e v :
  positive_on I D -> 0 <= e -> frobenius I D E <= e * e ->
  Rabs (quadratic I E v) <= e * weighted I D v.
Proof.
  intros HD He Hnorm.
  pose proof (weighted_nonneg I D v HD) as Hv.
  rewrite <- (sqrt_square (e * _)) by nra; apply abs_le_sqrt.
  replace (quadratic I E v) with (dot I (matrix_times I E v) v)
    by (unfold quadratic; rewrite <- dot_matrix_times; apply sum_ext; intros; ring).
  apply Rle_trans with (1 := weighted_cauchy_schwarz I D _ _ HD).
  enough (Hrows : dual_weighted I D (matrix_times I E v) <= frobenius I D E * weighted I D v).
  { assert (dual_weighted I D (matrix_times I E v) <= e * e * weighted I D v) by nra.
    nra. }
  unfold frobenius.
  rewrite sum_mult_r; apply sum_le; intros i Hi%HD%Rinv_0_lt_compat.
  generalize (weighted_cauchy_schwarz I D (E i) v HD); unfold matrix_times, Rdiv; nra.
Qed.

(** LLᵀ. *)
Definition factor_product I (L : nat -> nat -> R) := outer I (fun _ => 1) L.

(** [with_higher_floor]: if A − 2D − LLᵀ has a scaled norm of at most 1, then A ⪰ D. *)
Theorem floor_from_factor I A D L :
  NoDup I -> positive_on I D ->
  frobenius I D (fun i j => plus_diagonal A (fun k => -2 * D k) i j - factor_product I L i j)
    <= 1 ->
  has_floor I A D.
Proof.
  intros Hdistinct HD Hnorm v.
  rewrite <- (Rmult_1_l 1) in Hnorm.
  generalize (frobenius_bound I D _ 1 v HD Rle_0_1 Hnorm).
  rewrite quadratic_minus, quadratic_plus_diagonal, abs_le_iff by exact Hdistinct.
  replace (sum I _) with (-2 * weighted I D v) by (unfold weighted; termwise; ring).
  pose proof (outer_psd I I (fun _ => 1) L (fun _ _ => Rle_0_1) v).
  unfold factor_product; lra.
Qed.

(** The noise is a floor if K is PSD. *)
Theorem floor_from_noise I K noise :
  NoDup I -> psd I K -> has_floor I (plus_diagonal K noise) noise.
Proof.
  intros Hdistinct Hpsd v.
  rewrite quadratic_plus_diagonal by exact Hdistinct.
  specialize (Hpsd v).
  unfold weighted; lra.
Qed.

Definition residual_of I A u w i := u i - matrix_times I A w i.

(** rᵀA⁻¹r ≤ slack², said without an inverse. *)
Definition has_slack (I : list nat) A r slack :=
  0 <= slack /\ forall v, dot I r v * dot I r v <= slack * slack * quadratic I A v.

(** [Definite.solve]. *)
Theorem slack_from_floor I A D r slack :
  positive_on I D -> has_floor I A D -> 0 <= slack -> dual_weighted I D r <= slack * slack ->
  has_slack I A r slack.
Proof.
  intros HD Hfloor Hslack Hnorm.
  split; [exact Hslack | intros v].
  apply Rle_trans with (1 := weighted_cauchy_schwarz I D r v HD).
  apply Rmult_le_compat; auto using dual_weighted_nonneg, weighted_nonneg.
Qed.

(** [rough_mean]: κᵀA⁻¹κ ≤ k(z, z), where g stands for k(z, ·). *)
Theorem slack_from_kernel I (H : space) (feature : nat -> H) noise g :
  NoDup I -> (forall i, In i I -> 0 <= noise i) ->
  has_slack I (plus_diagonal (fun i j => inner (feature i) (feature j)) noise)
            (fun i => inner (feature i) g) (norm g).
Proof.
  intros Hdistinct Hnoise.
  split; [apply norm_nonneg | intros v].
  replace (dot I _ v) with (inner (combination I v feature) g)
    by (rewrite inner_combination; apply sum_ext; intros; ring).
  apply Rle_trans with (1 := cauchy_schwarz_squared _ _).
  rewrite norm_squared, quadratic_plus_diagonal, Rmult_comm, norm2_combination by exact Hdistinct.
  apply Rmult_le_compat_l; [apply norm2_nonneg |].
  enough (0 <= \sum_(i <- I) noise i * (v i * v i)) by (unfold quadratic, bilinear_form; lra).
  apply sum_nonneg; intros i Hi; apply Rmult_le_pos; [now apply Hnoise | apply Rle_0_sqr].
Qed.

(** [Definite.form]: for x = A⁻¹v, and any w and w′ with residuals ρ = u − Aw and ρ′ = v − Aw′,
    uᵀx is within the product of their slacks of uᵀw′ + wᵀρ′. *)
Theorem form_enclosure I A u v x w w' slack slack' :
  symmetric_on I A -> (forall i, In i I -> matrix_times I A x i = v i) ->
  has_slack I A (residual_of I A u w) slack -> has_slack I A (residual_of I A v w') slack' ->
  Rabs (dot I u x - (dot I u w' + dot I w (residual_of I A v w'))) <= slack * slack'.
Proof.
  intros Hsymmetric Hsolves [Hnonneg Hslack] [Hnonneg' Hslack'].
  set (error i := x i - w' i).
  assert (Hresidual : forall y, dot I y (residual_of I A v w') = bilinear_form I I A y error).
  { intros y.
    rewrite <- dot_matrix_times; apply sum_ext; intros i Hi; f_equal.
    unfold residual_of.
    rewrite <- Hsolves by exact Hi.
    unfold matrix_times, dot, error.
    termwise; ring. }
  replace (_ - _) with (dot I (residual_of I A u w) error).
  - rewrite <- (sqrt_square (slack * slack')) by nra; apply abs_le_sqrt.
    apply Rle_trans with (1 := Hslack error); specialize (Hslack' error).
    replace (dot I _ error) with (quadratic I A error) in Hslack'
      by (unfold quadratic; rewrite <- Hresidual; apply sum_ext; intros; ring).
    assert (Henergy : quadratic I A error <= slack' * slack').
    { pose proof (Rle_0_sqr slack').
      unfold Rsqr in *; nra. }
    pose proof (Rle_0_sqr slack).
    unfold Rsqr in *; nra.
  - rewrite Hresidual.
    replace (bilinear_form I I A w error) with (dot I error (matrix_times I A w)).
    + unfold dot, residual_of, error.
      termwise; ring.
    + rewrite dot_matrix_times; unfold bilinear_form; rewrite sum_swap.
      termwise; rewrite Hsymmetric by assumption; ring.
Qed.
