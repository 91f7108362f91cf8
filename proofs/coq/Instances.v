(** The hypotheses of the main theorems can be met. Each example applies one to given objects. *)

From RKHS Require Export Kernels Rates.

(** The Gaussian kernel of the plane has an RKHS, and evaluation at a point is a bounded linear
    functional on it, so it has a Riesz representer. *)
Example gaussian_space :
  exists H feature,
    is_rkhs (gaussian_kernel 2 1) H feature
    /\ forall x, exists r : H, forall g, as_function feature g x = inner g r.
Proof.
  destruct (moore_aronszajn _ (gaussian_psd 2 1 Rlt_0_1)) as (H & feature & Hrkhs & _).
  exists H, feature; split; [exact Hrkhs |]; intros x.
  destruct Hrkhs as (Hcomplete & Hreproduces & _).
  edestruct (riesz_representation H (fun g => as_function feature g x)) as (r & Hr & _).
  - exact Hcomplete.
  - split; intros; unfold as_function; now bilinear.
  - intros g; exact (pointwise_bound _ _ Hreproduces g x).
  - now exists r.
Qed.

(** The hinge loss with an intercept, on two points with opposite labels. *)
Example hinge_minimiser (H : space) (e : R -> H) :
  let P := {| rows := [-1; 1]; Problem.feature := e; target y := y; share _ := / 2;
              form := form_of Hinge; lam := 1; has_intercept := true |} in
  exists g b, minimiser P g b.
Proof.
  apply minimiser_exists; split; simpl; try (intros; lra).
  intros y Hy; apply (form_of_valid Hinge); simpl; intuition.
Qed.

(** −1 or 1, each with probability ½. *)
Definition coin : distribution R.
Proof. refine {| support := [-1; 1]; mass _ := / 2 |}; simpl; intros; lra. Defined.

Lemma coin_range z : In z (support coin) -> -1 <= z <= 1.
Proof. simpl; lra. Qed.

Example hoeffding_for_a_coin t : (exp (- t) + exp t) / 2 <= exp (t * t / 2).
Proof.
  generalize (hoeffding_lemma coin _ _ _ t coin_range); unfold mean; simpl.
  replace (t * (-1 - _)) with (- t) by field.
  replace (t * (1 - _)) with t by field.
  replace (t * t * _ / 8) with (t * t / 2) by field; lra.
Qed.

(** The sum of 100 tosses exceeds its mean by more than 20 with probability at most e⁻². *)
Example mcdiarmid_for_tosses :
  let total sample := \sum_(z <- sample) z in
  forall n, INR n = 100 ->
  1 - exp (-2) <= probability_at_most coin n total (expectation coin n total + 20).
Proof.
  intros total n Hn.
  eapply Rle_trans; [right | apply (mcdiarmid coin n total (fun _ => 2))].
  all: rewrite ?sum_const, ?seq_length, ?Hn; try lra.
  - do 2 f_equal; field.
  - intros before z z' after [_ Hsample] Hz'%coin_range.
    generalize (coin_range z (Hsample z (in_elt _ _ _))).
    unfold total; rewrite !sum_app; simpl; lra.
Qed.

(** The waves z ↦ sin(t·z), for all real t. *)
Definition waves t z := sin (t * z).

Lemma waves_bounded : bounded_class waves.
Proof.
  split; [exact (inhabits 0) |]; intros z.
  exists 1; intros t; apply abs_le_iff, SIN_bound.
Qed.

Example symmetrised_waves n :
  expectation coin n (fun sample => sup (fun t => optimism coin (waves t) sample))
  <= 2 * expectation coin n (rademacher waves).
Proof. apply symmetrisation, waves_bounded. Qed.

Example contracted_waves sample :
  rademacher (fun t z => Rabs (waves t z)) sample <= 1 * rademacher waves sample
  /\ absolute_rademacher (fun t z => Rabs (waves t z)) sample
     <= 2 * 1 * absolute_rademacher waves sample.
Proof.
  assert (Hlipschitz : lipschitz 1 Rabs) by (intros a b; by_cases; lra).
  split; [apply (contraction (fun _ => Rabs)) | apply (contraction_absolute (fun _ => Rabs))].
  all: auto using Rle_0_1, Rabs_R0, waves_bounded.
Qed.

(** x + 1/x ≥ 2, by the weights ½ and ½, and so by [weighted_am_gm]. *)
Example tuned_reciprocal x : 2 <= x ^^ (-1) + x ^^ 1.
Proof.
  pose proof (tuning_lower_bound [-1; 1] [] [tt] (fun _ => 1) (fun _ => / 2) (fun i _ => i)
                                 (fun _ => x)) as Hbound.
  unfold monomial in Hbound; simpl in Hbound.
  replace (1 / / 2) with 2 in Hbound by field.
  rewrite !Rmult_1_r, !Rmult_1_l, !Rplus_0_r, Rpower_sqrt, sqrt_sqrt in Hbound by lra.
  apply Hbound; intros; (lra || easy).
Qed.

(** X is a coin, and Y is 2 + X plus an error of −1, 0 or 1, with the chances ¼, ½ and ¼. *)
Definition noisy (centre : R) : distribution R.
Proof.
  refine {| support := [centre - 1; centre; centre; centre + 1]; mass _ := / 4 |}.
  all: simpl; intros; lra.
Defined.

Definition noisy_line := {| inputs := coin; outcomes x := noisy (2 + x) |}.
Definition affine_kernel (x z : R) := 1 + x * z.

Lemma line_is_median : conditional_median noisy_line (fun x => 2 + x).
Proof. intros x; split; unfold mass_up_to, mass_from, mean; simpl; by_cases; lra. Qed.

Lemma line_range : always noisy_line (fun y => Rabs y <= 4).
Proof. intros x y Hx%coin_range; simpl; by_cases; lra. Qed.

(** The eigenfunctions are 1 and x, both of eigenvalue 1, so every s serves. *)
Lemma line_source s : source_condition coin affine_kernel (fun x => 2 + x) s 3.
Proof.
  exists 2%nat, (fun _ => 1), (fun j => 2 - INR j), (fun j x => x ^ j).
  unfold mean, affine_kernel, Rpower; rewrite ln_1, Rmult_0_r, exp_0; repeat split.
  - intros [| [| i]] [| [| j]] Hi Hj; try lia; simpl; lra.
  - lra.
  - intros x _; destruct j as [| [| j]]; try lia; simpl; lra.
  - intros x _; simpl; lra.
  - simpl; lra.
Qed.

Lemma line_setting s :
  0 < s <= 1 ->
  exists H feature, is_rkhs affine_kernel H feature
                    /\ setting affine_kernel feature noisy_line (fun x => 2 + x) s 3 2.
Proof.
  intros Hs.
  destruct (moore_aronszajn affine_kernel) as (H & feature & Hrkhs & _).
  { apply (sum_psd (fun _ _ => 1)); [apply constant_psd; lra | apply (rank_one_psd (fun x => x))]. }
  exists H, feature; split; [exact Hrkhs |].
  repeat split; try lra; [apply Hrkhs | | apply line_source].
  intros x Hx%coin_range; unfold affine_kernel; nra.
Qed.

(** All three rates hold there, against the Bayes rule, for every s, n and δ. Their proofs apply
    [approximation_error], so its hypotheses are met too. *)
Example rates_on_the_line s n delta :
  0 < s <= 1 -> (0 < n)%nat -> valid_delta delta ->
  conditional_median noisy_line (fun x => 2 + x)
  /\ exists H feature,
       let achieves lam bound :=
         exists fit, is_estimator feature lam fit
           /\ guaranteed (joint noisy_line) delta n
                (fun sample => risk noisy_line (as_function feature (fit sample))
                               - risk noisy_line (fun x => 2 + x)) bound in
       is_rkhs affine_kernel H feature
       /\ achieves (lecture_lam (INR n) s 3 2 4 delta) (lecture_risk (INR n) s 3 2 4 delta)
       /\ achieves (uniform_lam (INR n) s 3 2 4 delta) (uniform_risk (INR n) s 3 2 4 delta)
       /\ achieves (stability_lam (INR n) s 3 2 delta) (stability_risk (INR n) s 3 2 delta).
Proof.
  intros Hs Hn Hdelta; split; [exact line_is_median |].
  destruct (line_setting s Hs) as (H & feature & Hrkhs & Hsetting).
  exists H, feature; intros achieves.
  assert (Hachieves : forall lam bound, 0 < lam ->
    (forall fit, is_estimator feature lam fit -> guaranteed (joint noisy_line) delta n
       (fun sample => risk noisy_line (as_function feature (fit sample))
                      - risk noisy_line (fun x => 2 + x)) bound) -> achieves lam bound).
  { intros lam bound [fit Hfit]%(estimator_exists feature) Hbound.
    exists fit; auto. }
  split; [exact Hrkhs | repeat split]; apply Hachieves; try apply power_positive.
  - intros fit; apply (lecture_rate affine_kernel); auto using line_range; lra.
  - intros fit; apply (uniform_rate affine_kernel); auto using line_range; lra.
  - apply stability_lam_positive; lra.
  - intros fit; now apply (stability_rate affine_kernel).
Qed.
