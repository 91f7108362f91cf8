(** Real powers, and the weighted inequality of arithmetic and geometric means. *)

From RKHS Require Export Sums.

(** x^^a = exp(a·ln x). So x^^0 = 1 for every x, even 0. *)
Infix "^^" := Rpower (at level 30, right associativity) : R_scope.

Lemma exp_above_tangent x : 1 + x <= exp x.
Proof.
  destruct (Rtotal_order x 0) as [Hnegative | [-> | Hpositive]].
  - destruct (MVT_cor2 exp exp x 0 Hnegative) as (c & Hmean & _ & Hc%exp_increasing).
    + intros c _; apply derivable_pt_lim_exp.
    + rewrite exp_0 in *; nra.
  - rewrite exp_0; lra.
  - apply Rlt_le, exp_ineq1; lra.
Qed.

Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof. intros [Hless | ->]; [now apply Rlt_le, exp_increasing | apply Rle_refl]. Qed.

Lemma ln_below_tangent x : 0 < x -> ln x <= x - 1.
Proof.
  intros Hx.
  generalize (exp_above_tangent (ln x)).
  rewrite exp_ln by exact Hx; lra.
Qed.

Lemma le_by_logarithms x y : 0 < x -> 0 < y -> (x <= y <-> ln x <= ln y).
Proof.
  intros Hx Hy; split.
  - intros [Hless | ->]; [now apply Rlt_le, ln_increasing | apply Rle_refl].
  - intros Hle%exp_monotone.
    now rewrite !exp_ln in Hle.
Qed.

Lemma power_positive x a : 0 < x ^^ a.
Proof. apply exp_pos. Qed.

Lemma ln_of_power x a : ln (x ^^ a) = a * ln x.
Proof. apply ln_exp. Qed.

Lemma ln_of_root x : 0 < x -> ln (sqrt x) = ln x / 2.
Proof. intros Hx; rewrite <- Rpower_sqrt, ln_of_power by exact Hx; lra. Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros Hx Hy; unfold Rdiv; rewrite ln_mult, ln_Rinv; auto with real. Qed.

Lemma ln_four : ln 4 = 2 * ln 2.
Proof. replace 4 with (2 * 2) by ring; rewrite ln_mult; lra. Qed.

(** Proves that a product of powers, roots and positive numbers is positive. *)
Ltac positivity :=
  repeat match goal with
  | |- _ => assumption
  | |- 0 < _ ^^ _ => apply power_positive
  | |- 0 < _ * _ => apply Rmult_lt_0_compat
  | |- 0 < _ / _ => apply Rdiv_lt_0_compat
  | |- 0 < sqrt _ => apply sqrt_lt_R0
  end; lra.

(** Expands the logarithm of such a product. *)
Ltac expand_logarithms :=
  repeat match goal with
  | |- context [ln (?x ^^ ?a)] => rewrite (ln_of_power x a)
  | |- context [ln (?x * ?y)] => rewrite (ln_mult x y) by positivity
  | |- context [ln (?x / ?y)] => rewrite (ln_quotient x y) by positivity
  | |- context [ln (sqrt ?x)] => rewrite (ln_of_root x) by positivity
  end; rewrite ?ln_four, ?ln_1.

(** Proves two such products equal, by comparing their exponents. *)
Ltac same_powers := apply ln_inv; [positivity | positivity | expand_logarithms; field; lra].

Definition product {T} (I : list T) (f : T -> R) := fold_right (fun i rest => f i * rest) 1 I.

Lemma product_of_powers {T} (I : list T) x a :
  product I (fun i => x i ^^ a i) = exp (\sum_(i <- I) a i * ln (x i)).
Proof.
  induction I as [| i I IH]; simpl; [now rewrite exp_0 |].
  now rewrite exp_plus, IH.
Qed.

(** Π (Tᵢ/wᵢ)^wᵢ ≤ Σ Tᵢ for weights that sum to 1. A term of weight 0 gives the factor 1. *)
Theorem weighted_am_gm {T} (I : list T) (term w : T -> R) :
  (forall i, In i I -> 0 < term i /\ 0 <= w i) -> sum I w = 1 ->
  product I (fun i => (term i / w i) ^^ w i) <= sum I term.
Proof.
  intros Hpositive Htotal.
  rewrite product_of_powers.
  set (log_mean := \sum_(i <- I) w i * ln (term i / w i)).
  apply Rle_trans with
    (\sum_(i <- I) exp log_mean * ((1 - log_mean) * w i + w i * ln (term i / w i))).
  - rewrite <- sum_mult_l, <- sum_plus, <- sum_mult_l, Htotal.
    fold log_mean; lra.
  - apply sum_le; intros i [Hterm [Hw | <-]]%Hpositive; [| lra].
    replace (term i) with (w i * exp log_mean * exp (ln (term i / w i) - log_mean)) at 2.
    + apply Rle_trans with (w i * exp log_mean * (1 + (ln (term i / w i) - log_mean))); [lra |].
      apply Rmult_le_compat_l; [generalize (exp_pos log_mean); nra | apply exp_above_tangent].
    + rewrite Rmult_assoc, <- exp_plus, Rplus_minus, exp_ln by positivity.
      field; lra.
Qed.
