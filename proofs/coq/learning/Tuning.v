(** The best λ for a bound with one rising and one falling power, and the rate that it gives. *)

From RKHS Require Export Sums.

Local Infix "^^" := Rpower (at level 30, right associativity).

Lemma exp_above_tangent x : 1 + x <= exp x.
Proof.
  destruct (Rtotal_order x 0) as [Hnegative | [-> | Hpositive]].
  - destruct (MVT_cor2 exp exp x 0 Hnegative) as (c & Hmean & _ & Hc%exp_increasing).
    + intros c _; apply derivable_pt_lim_exp.
    + rewrite exp_0 in *; nra.
  - rewrite exp_0; lra.
  - apply Rlt_le, exp_ineq1; lra.
Qed.

(** a·λ^α + b·λ^−β is least at any λ where α times the first term is β times the second. *)
Theorem balanced_powers a b alpha beta best lam :
  0 <= a -> 0 <= b ->
  alpha * (a * best ^^ alpha) = beta * (b * best ^^ (- beta)) ->
  a * best ^^ alpha + b * best ^^ (- beta) <= a * lam ^^ alpha + b * lam ^^ (- beta).
Proof.
  intros Ha Hb Hbalance; set (t := ln lam - ln best).
  assert (Htangent : forall c power, 0 <= c ->
    c * best ^^ power * (1 + power * t) <= c * lam ^^ power).
  { intros c power Hc; unfold Rpower.
    replace (power * ln lam) with (power * ln best + power * t) by (unfold t; ring).
    rewrite exp_plus, Rmult_assoc.
    apply Rmult_le_compat_l; [exact Hc |].
    apply Rmult_le_compat_l; [apply Rlt_le, exp_pos | apply exp_above_tangent]. }
  pose proof (Htangent a alpha Ha).
  pose proof (Htangent b (- beta) Hb).
  apply (Rmult_eq_compat_r t) in Hbalance; lra.
Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros Hx Hy; unfold Rdiv; rewrite ln_mult, ln_Rinv; auto with real. Qed.

Lemma times_exp c x : 0 < c -> c * exp x = exp (ln c + x).
Proof. intros Hc; now rewrite exp_plus, exp_ln. Qed.

Section LectureTuning.
  Variables a s : R.
  Hypothesis Ha : 0 < a.
  Hypothesis Hs : 0 < s.

  Definition risk_bound b lam := a * lam ^^ (s / 2) + b / sqrt lam.
  Definition best_lambda b := (b / (s * a)) ^^ (2 / (1 + s)).
  Definition least_bound b := (1 + s) * (a ^^ (1 / (1 + s)) * (b / s) ^^ (s / (1 + s))).

  (** The bound equals [least_bound] at [best_lambda], and no λ > 0 does better. *)
  Theorem tuning b :
    0 < b ->
    risk_bound b (best_lambda b) = least_bound b
    /\ forall lam, 0 < lam -> least_bound b <= risk_bound b lam.
  Proof.
    intros Hb.
    assert (Hpowers : forall lam, 0 < lam ->
      risk_bound b lam = a * lam ^^ (s / 2) + b * lam ^^ (- / 2)).
    { intros lam Hlam; now rewrite Rpower_Ropp, Rpower_sqrt. }
    assert (Hlog : ln (best_lambda b) = 2 / (1 + s) * (ln b - (ln s + ln a))).
    { unfold best_lambda, Rpower; rewrite ln_exp, ln_quotient, ln_mult; nra. }
    assert (Hrising : a * best_lambda b ^^ (s / 2) = a ^^ (1 / (1 + s)) * (b / s) ^^ (s / (1 + s))).
    { unfold Rpower; rewrite Hlog, ln_quotient, <- exp_plus, times_exp by assumption.
      f_equal; field; lra. }
    assert (Hfalling : b * best_lambda b ^^ (- / 2) = s * (a * best_lambda b ^^ (s / 2))).
    { unfold Rpower; rewrite Hlog, !times_exp by assumption.
      f_equal; field; lra. }
    assert (Hvalue : a * best_lambda b ^^ (s / 2) + b * best_lambda b ^^ (- / 2) = least_bound b).
    { unfold least_bound; rewrite Hfalling, Hrising; ring. }
    split.
    - rewrite Hpowers; [exact Hvalue | apply exp_pos].
    - intros lam Hlam; rewrite Hpowers, <- Hvalue by exact Hlam.
      apply balanced_powers; lra.
  Qed.

  (** With b = c/√n the best λ is a constant times n^(−1/(1+s)), and the bound there is a constant
      times n^(−s/(2(1+s))). By [tuning], no other choice of λ gives this bound a better rate. *)
  Theorem tuning_rate c n :
    0 < c -> 0 < n ->
    best_lambda (c / sqrt n) = best_lambda c * n ^^ (- (1 / (1 + s)))
    /\ least_bound (c / sqrt n) = least_bound c * n ^^ (- (s / (2 * (1 + s)))).
  Proof.
    intros Hc Hn.
    assert (Hsa : 0 < s * a) by nra.
    pose proof (sqrt_lt_R0 n Hn) as Hroot.
    pose proof (Rdiv_lt_0_compat _ _ Hc Hroot) as Hb.
    assert (Hlog : ln (sqrt n) = ln n / 2).
    { rewrite <- Rpower_sqrt by exact Hn; unfold Rpower; rewrite ln_exp; lra. }
    unfold best_lambda, least_bound, Rpower.
    rewrite !ln_quotient, Hlog, Rmult_assoc, <- !exp_plus by assumption.
    split; [f_equal | do 2 f_equal]; field; lra.
  Qed.
End LectureTuning.
