(** Kernels with rational parameters: their meaning in the reals, and bounds on their values. *)

From RKHS Require Export Kernels Exponential.

Inductive kernel :=
  | Linear
  | Polynomial (degree : nat) (offset : Q)
  | Gaussian (sigma : Q)
  | Sum (k l : kernel)
  | Product (k l : kernel)
  | Scaled (factor : Q) (k : kernel)
  | Power (k : kernel) (exponent : nat).

Definition real_point (x : list Q) : point := fun c => Q2R (nth c x 0%Q).

(** The kernel on ℝᵈ. *)
Fixpoint real_kernel d k : point -> point -> R :=
  match k with
  | Linear => linear_kernel d
  | Polynomial degree offset => polynomial_kernel d degree (Q2R offset)
  | Gaussian sigma => gaussian_kernel d (Q2R sigma)
  | Sum k l => fun x z => real_kernel d k x z + real_kernel d l x z
  | Product k l => fun x z => real_kernel d k x z * real_kernel d l x z
  | Scaled factor k => fun x z => Q2R factor * real_kernel d k x z
  | Power k exponent => fun x z => real_kernel d k x z ^ exponent
  end.

Fixpoint valid_kernel k : bool :=
  match k with
  | Linear => true
  | Polynomial _ offset => Qle_bool 0 offset
  | Gaussian sigma => qlt_bool 0 sigma
  | Sum k l | Product k l => valid_kernel k && valid_kernel l
  | Scaled factor k => Qle_bool 0 factor && valid_kernel k
  | Power k _ => valid_kernel k
  end.

Definition qdot d (x z : list Q) := qsum (seq 0 d) (fun c => qmul (nth c x 0%Q) (nth c z 0%Q)).

Definition qdistance d (x z : list Q) :=
  qsum (seq 0 d) (fun c => let step := qsub (nth c x 0%Q) (nth c z 0%Q) in qmul step step).

(** Only the Gaussian's bounds have any width, and it is about 2^−bits. *)
Fixpoint kernel_bounds bits d k (x z : list Q) : interval :=
  match k with
  | Linear => exactly (qdot d x z)
  | Polynomial degree offset => exactly (Nat.iter degree (qmul (qadd (qdot d x z) offset)) 1%Q)
  | Gaussian sigma => exp_minus bits (qdiv (qdistance d x z) (qmul sigma sigma))
  | Sum k l => iadd (kernel_bounds bits d k x z) (kernel_bounds bits d l x z)
  | Product k l => imul (kernel_bounds bits d k x z) (kernel_bounds bits d l x z)
  | Scaled factor k => iscale factor (kernel_bounds bits d k x z)
  | Power k exponent => Nat.iter exponent (imul (kernel_bounds bits d k x z)) (exactly 1)
  end.

Theorem valid_kernel_psd d k : valid_kernel k = true -> psd_kernel (real_kernel d k).
Proof.
  induction k; cbn [valid_kernel real_kernel]; to_reals; intros Hvalid.
  - apply linear_psd.
  - now apply polynomial_psd.
  - now apply gaussian_psd.
  - apply sum_psd; tauto.
  - apply product_psd; tauto.
  - apply scaled_psd; tauto.
  - apply power_psd; tauto.
Qed.

Lemma real_dot d x z : Q2R (qdot d x z) = linear_kernel d (real_point x) (real_point z).
Proof. unfold qdot; to_reals; apply sum_ext; intros c _; now to_reals. Qed.

Lemma real_distance d x z :
  Q2R (qdistance d x z) = squared_distance d (real_point x) (real_point z).
Proof. unfold qdistance; to_reals; apply sum_ext; intros c _; cbv zeta; now to_reals. Qed.

Theorem kernel_bounds_enclose bits d k x z :
  valid_kernel k = true ->
  encloses (kernel_bounds bits d k x z) (real_kernel d k (real_point x) (real_point z)).
Proof.
  induction k; cbn [valid_kernel real_kernel kernel_bounds]; to_reals; intros Hvalid.
  4-6: enclose; tauto.
  - apply enclose_exactly, real_dot.
  - apply enclose_exactly; unfold polynomial_kernel.
    induction degree as [| degree IH]; simpl; to_reals; [reflexivity |].
    now rewrite IH, real_dot.
  - assert (Hratio : Q2R (qdiv (qdistance d x z) (qmul sigma sigma))
                     = squared_distance d (real_point x) (real_point z) / (Q2R sigma * Q2R sigma)).
    { rewrite real_div, real_distance; to_reals; [reflexivity | nra]. }
    unfold gaussian_kernel; rewrite <- Hratio; apply exp_minus_encloses.
    rewrite Hratio; apply div_nonneg; [| nra].
    apply sum_nonneg; intros c _; apply Rle_0_sqr.
  - induction exponent; simpl; enclose; tauto.
Qed.
