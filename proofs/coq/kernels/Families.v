(** The kernels beyond the lecture's three are PSD, in every dimension: core/kernels/. *)

From RKHS Require Export Monotone.

Section OneFeature.
  Context {X : Type} (g : X -> R).

  Theorem cos_difference_psd : psd_kernel (fun x z => cos (g x - g z)).
  Proof.
    eapply psd_ext; [| intros; symmetry; apply cos_minus].
    apply sum_psd; [apply (rank_one_psd (fun x => cos (g x)))
                   | apply (rank_one_psd (fun x => sin (g x)))].
  Qed.

  Theorem distance_negative : conditionally_negative (fun x z => Rabs (g x - g z)).
  Proof.
    eapply negative_ext; [| intros; apply sqrt_Rsqr_abs].
    apply root_negative; [apply squared_difference_negative | intros; apply Rle_0_sqr].
  Qed.
End OneFeature.

(** min(g(x), g(z)) for g ≥ 0. It is half of |a − b| centred at 0. *)
Theorem minimum_psd {X} (g : X -> R) :
  (forall x, 0 <= g x) -> psd_kernel (fun x z => Rmin (g x) (g z)).
Proof.
  intros Hg.
  eapply psd_ext.
  - apply (scaled_psd (/ 2)); [lra |].
    exact (warped_psd g _ (centred_psd _ 0 (distance_negative (fun t => t)))).
  - intros x z.
    cbv beta.
    generalize (Hg x), (Hg z); by_cases; lra.
Qed.

(** min(x, z), on the numbers that are not negative. *)
Theorem brownian_psd : psd_kernel (fun x z : nonnegreal => Rmin x z).
Proof. apply (minimum_psd nonneg), cond_nonneg. Qed.

Lemma squared_distance_negative d : conditionally_negative (squared_distance d).
Proof.
  apply (total_negative _ (fun c (x z : point) => (x c - z c) * (x c - z c))).
  intros c.
  apply (squared_difference_negative (fun x : point => x c)).
Qed.

Lemma squared_distance_nonneg d x z : 0 <= squared_distance d x z.
Proof. apply sum_nonneg; intros; apply Rle_0_sqr. Qed.

Definition laplacian_kernel d length (x z : point) :=
  exp (- (/ length * (\sum_(c <- seq 0 d) Rabs (x c - z c)))).

Theorem laplacian_psd d length : 0 < length -> psd_kernel (laplacian_kernel d length).
Proof.
  intros Hlength%Rinv_0_lt_compat.
  apply exp_negative_psd, scaled_negative; [lra |].
  apply (total_negative _ (fun c (x z : point) => Rabs (x c - z c))).
  intros c.
  apply (distance_negative (fun x : point => x c)).
Qed.

(** exp(−(‖x − z‖/ℓ)ᵖ) for 0 < p ≤ 2. At p = 1 this is Matérn's kernel of order ½. *)
Definition powered_exponential_kernel d p length (x z : point) :=
  exp (- real_power (p / 2) (/ (length * length) * squared_distance d x z)).

Theorem powered_exponential_psd d p length :
  0 < p <= 2 -> 0 < length -> psd_kernel (powered_exponential_kernel d p length).
Proof.
  intros Hp Hlength.
  assert (Hfactor : 0 <= / (length * length)) by (apply Rlt_le, Rinv_0_lt_compat; nra).
  apply exp_negative_psd, power_negative; [lra | |].
  - apply scaled_negative, squared_distance_negative; exact Hfactor.
  - intros x z.
    apply Rmult_le_pos, squared_distance_nonneg; exact Hfactor.
Qed.

Definition rational_quadratic_kernel d alpha length (x z : point) :=
  Rpower (1 + / (2 * alpha * (length * length)) * squared_distance d x z) (- alpha).

Theorem rational_quadratic_psd d alpha length :
  0 < alpha -> 0 < length -> psd_kernel (rational_quadratic_kernel d alpha length).
Proof.
  intros Halpha Hlength.
  assert (Hfactor : 0 < / (2 * alpha * (length * length))).
  { apply Rinv_0_lt_compat, Rmult_lt_0_compat; nra. }
  apply inverse_power_psd; [lra | |].
  - apply shifted_negative, scaled_negative, squared_distance_negative; lra.
  - intros x z.
    pose proof (squared_distance_nonneg d x z).
    nra.
Qed.

Definition periodic_kernel d period length (x z : point) :=
  exp (- (/ (length * length) * (\sum_(c <- seq 0 d) 2 * (sin (PI * (x c - z c) / period))²))).

(** 2·sin²t = 1 − cos 2t. *)
Theorem periodic_psd d period length : 0 < length -> psd_kernel (periodic_kernel d period length).
Proof.
  intros Hlength.
  apply exp_negative_psd, scaled_negative; [apply Rlt_le, Rinv_0_lt_compat; nra |].
  apply (total_negative _ (fun c (x z : point) => 2 * (sin (PI * (x c - z c) / period))²)).
  intros c.
  eapply negative_ext.
  - apply (minus_kernel_negative (fun _ => / 2)).
    apply (cos_difference_psd (fun x : point => 2 * (PI * x c / period))).
  - intros x z.
    cbv beta.
    replace (2 * _ - 2 * _) with (2 * (PI * (x c - z c) / period)) by (unfold Rdiv; ring).
    rewrite cos_2a_sin; unfold Rsqr; field.
Qed.

(** At x = 0 the dot product is 0, whatever the divisor. *)
Definition cosine_kernel d (x z : point) :=
  / sqrt (linear_kernel d x x) * / sqrt (linear_kernel d z z) * linear_kernel d x z.

Theorem cosine_psd d : psd_kernel (cosine_kernel d).
Proof. apply (rescaled_psd (fun x => / sqrt (linear_kernel d x x))), linear_psd. Qed.

(** A term of 0/0 is 0, as its first factor is. *)
Definition chi_squared_kernel d gamma (x z : nat -> nonnegreal) :=
  exp (- (gamma * (\sum_(c <- seq 0 d) (x c - z c)² / (x c + z c)))).

(** (a − b)²/(a + b) = a + b − 4ab/(a + b), and 1/(a + b) is a kernel on the positive numbers. *)
Lemma chi_squared_negative {X} (g : X -> nonnegreal) :
  conditionally_negative (fun x z => (g x - g z)² / (g x + g z)).
Proof.
  set (positive x := if Rle_dec (g x) 0 then 1 else g x).
  assert (Hpositive : forall x z, 0 < positive x + positive z)
    by (intros; unfold positive; by_cases; lra).
  eapply negative_ext.
  - apply (minus_kernel_negative g), (rescaled_psd (fun x => 2 * g x)).
    exact (inverse_power_psd 1 _ Rle_0_1 (separated_negative positive) Hpositive).
  - intros x z.
    cbv beta.
    rewrite Rpower_Ropp, Rpower_1 by apply Hpositive.
    unfold positive, Rsqr.
    destruct (cond_nonneg (g x)) as [Hx | <-], (cond_nonneg (g z)) as [Hz | <-].
    all: by_cases; try lra; field; lra.
Qed.

Theorem chi_squared_psd d gamma : 0 <= gamma -> psd_kernel (chi_squared_kernel d gamma).
Proof.
  intros Hgamma.
  apply exp_negative_psd, scaled_negative; [exact Hgamma |].
  apply (total_negative _ (fun c (x z : nat -> nonnegreal) => (x c - z c)² / (x c + z c))).
  intros c.
  apply (chi_squared_negative (fun x : nat -> nonnegreal => x c)).
Qed.
