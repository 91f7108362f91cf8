(** Hoeffding's lemma and McDiarmid's inequality. *)

From RKHS Require Export Expectation Powers.

(** A convex function with the value 0 and the slope 0 at 0 is never negative. *)
Lemma convex_nonneg f f' f'' h :
  (forall x, derivable_pt_lim f x (f' x)) -> (forall x, derivable_pt_lim f' x (f'' x)) ->
  (forall x, 0 <= f'' x) -> f 0 = 0 -> f' 0 = 0 -> 0 <= f h.
Proof.
  intros Hfirst Hsecond Hconvex Hvalue Hslope.
  assert (Hrising : forall x y, x < y -> f' x <= f' y).
  { intros x y Hless.
    destruct (MVT_cor2 f' f'' x y Hless) as (c & Hmean & _); [auto |].
    generalize (Hconvex c); nra. }
  destruct (Rtotal_order h 0) as [Hnegative | [-> | Hpositive]]; [| lra |].
  - destruct (MVT_cor2 f f' h 0 Hnegative) as (c & Hmean & _ & Hc%Hrising); [auto | nra].
  - destruct (MVT_cor2 f f' 0 h Hpositive) as (c & Hmean & Hc%Hrising & _); [auto | nra].
Qed.

Lemma derivative_is f x slope slope' :
  derivable_pt_lim f x slope -> slope = slope' -> derivable_pt_lim f x slope'.
Proof. now intros Hderivative <-. Qed.

(** One rule of differentiation, chosen by the shape of the function. *)
Local Ltac differentiate :=
  match goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply derivable_pt_lim_const
  | |- derivable_pt_lim (fun x => x) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun x => @?f x + @?g x) _ _ => apply (derivable_pt_lim_plus f g)
  | |- derivable_pt_lim (fun x => @?f x - @?g x) _ _ => apply (derivable_pt_lim_minus f g)
  | |- derivable_pt_lim (fun x => @?f x * @?g x) _ _ => apply (derivable_pt_lim_mult f g)
  | |- derivable_pt_lim (fun x => @?f x / @?g x) _ _ => apply (derivable_pt_lim_div f g)
  | |- derivable_pt_lim (fun x => ln (@?f x)) _ _ =>
      apply (derivable_pt_lim_comp f ln); [| apply derivable_pt_lim_ln]
  | |- _ => apply derivable_pt_lim_exp
  end.

(** Hoeffding's lemma for a coin. The second derivative is ¼ − q(1 − q) = (q − ½)². *)
Lemma hoeffding_coin p h : 0 <= p <= 1 -> 1 - p + p * exp h <= exp (p * h + h * h / 8).
Proof.
  intros Hp.
  assert (Hpositive : forall x, 0 < 1 - p + p * exp x).
  { intros x; generalize (exp_pos x); destruct (Req_dec p 1); nra. }
  rewrite <- (exp_ln _ (Hpositive h)).
  apply exp_monotone.
  enough (0 <= p * h + h * h * / 8 - ln (1 - p + p * exp h)) by lra.
  apply (convex_nonneg (fun x => p * x + x * x * / 8 - ln (1 - p + p * exp x))
                       (fun x => p + x * / 4 - p * exp x / (1 - p + p * exp x))
                       (fun x => (p * exp x / (1 - p + p * exp x) - / 2)²)).
  1, 2: intros x; specialize (Hpositive x).
  1, 2: eapply derivative_is; [repeat differentiate; lra | unfold Rsqr; field; lra].
  - intros x; apply Rle_0_sqr.
  - replace (1 - p + p * exp 0) with 1 by (rewrite exp_0; ring).
    rewrite ln_1; ring.
  - rewrite exp_0; field; lra.
Qed.

Lemma exp_convex p h : 0 <= p <= 1 -> exp (p * h) <= 1 - p + p * exp h.
Proof.
  intros Hp.
  assert (Htangent : forall x, exp (p * h) * (1 + (x - p * h)) <= exp x).
  { intros x.
    replace (exp x) with (exp (p * h) * exp (x - p * h)) by (rewrite <- exp_plus; f_equal; ring).
    apply Rmult_le_compat_l; [apply Rlt_le, exp_pos | apply exp_above_tangent]. }
  pose proof (Rmult_le_compat_l (1 - p) _ _ ltac:(lra) (Htangent 0)) as Hat_zero.
  pose proof (Rmult_le_compat_l p _ _ ltac:(lra) (Htangent h)) as Hat_h.
  rewrite exp_0 in Hat_zero; lra.
Qed.

(** √(2·ln(1/δ)), and 0 in expectation. *)
Definition deviation (delta : option R) :=
  match delta with Some d => sqrt (-2 * ln d) | None => 0 end.

Definition valid_delta (delta : option R) :=
  match delta with Some d => 0 < d < 1 | None => True end.

Lemma deviation_nonneg delta : 0 <= deviation delta.
Proof. destruct delta; [apply sqrt_pos | apply Rle_refl]. Qed.

Section Concentration.
  Context {Z : Type} (D : distribution Z).

  (** If a ≤ f ≤ b, then E exp(t·(f − E f)) ≤ exp(t²·(b − a)²/8). *)
  Theorem hoeffding_lemma f a b t :
    (forall z, In z (support D) -> a <= f z <= b) ->
    mean D (fun z => exp (t * (f z - mean D f))) <= exp (t * t * ((b - a) * (b - a)) / 8).
  Proof.
    intros Hrange.
    assert (Hmean : a <= mean D f <= b).
    { split; [apply mean_at_least | apply mean_at_most]; apply Hrange. }
    destruct (Req_dec a b) as [<- | Hwide].
    { apply mean_at_most; intros z Hz%Hrange.
      replace (f z) with (mean D f) by lra.
      apply exp_monotone; lra. }
    set (share x := / (b - a) * (x - a)); set (h := t * (b - a)); set (p := share (mean D f)).
    assert (Hshare : forall x, a <= x <= b -> 0 <= share x <= 1).
    { intros x Hx; unfold share; rewrite Rmult_comm.
      split; [apply div_nonneg | apply div_le_iff]; lra. }
    apply Rle_trans with (mean D (fun z => exp (- p * h) * (1 + (exp h - 1) * share (f z)))).
    - apply mean_le; intros z Hz%Hrange%Hshare.
      replace (t * (f z - mean D f)) with (- p * h + share (f z) * h)
        by (unfold p, share, h; field; lra).
      rewrite exp_plus.
      apply Rmult_le_compat_l; [apply Rlt_le, exp_pos |].
      generalize (exp_convex _ h Hz); lra.
    - replace (t * t * _ / 8) with (- p * h + (p * h + h * h / 8)) by (unfold h; field).
      rewrite mean_scale, exp_plus.
      apply Rmult_le_compat_l; [apply Rlt_le, exp_pos |].
      apply Rle_trans with (2 := hoeffding_coin p h (Hshare _ Hmean)).
      unfold p, share; rewrite mean_plus, !mean_scale, mean_minus, !mean_const; lra.
  Qed.

  (** Changing the point at position i changes F by at most cᵢ. *)
  Definition bounded_differences n (F : list Z -> R) (c : nat -> R) :=
    forall before z z' after,
      drawn D n (before ++ z :: after) -> In z' (support D) ->
      F (before ++ z' :: after) - F (before ++ z :: after) <= c (length before).

  (** Hoeffding's lemma, one point at a time. *)
  Lemma moment_bound t n : forall F c,
    bounded_differences n F c ->
    expectation D n (fun sample => exp (t * (F sample - expectation D n F)))
    <= exp (t * t * (\sum_(i <- seq 0 n) c i * c i) / 8).
  Proof.
    induction n as [| n IH]; intros F c Hdifferences; [apply exp_monotone; simpl; lra |].
    cbn [seq sum expectation]; rewrite <- seq_shift, sum_map.
    set (G z := expectation D n (fun rest => F (z :: rest))); fold G.
    set (later := t * t * (\sum_(i <- seq 0 n) c (S i) * c (S i)) / 8).
    apply Rle_trans with (mean D (fun z => exp later * exp (t * (G z - mean D G)))).
    - apply mean_le; intros z Hz.
      rewrite (expectation_ext D n _
        (fun rest => exp (t * (G z - mean D G)) * exp (t * (F (z :: rest) - G z)))).
      + rewrite expectation_scale, (Rmult_comm (exp later)).
        apply Rmult_le_compat_l; [apply Rlt_le, exp_pos |].
        apply (IH (fun rest => F (z :: rest)) (fun i => c (S i))).
        intros before old new after Hdrawn.
        now apply (Hdifferences (z :: before)), drawn_cons.
      + intros rest _; rewrite <- exp_plus; f_equal; ring.
    - destruct (least_on_support D G) as (lowest & Hlowest & Hleast).
      replace (t * t * _ / 8) with (later + t * t * ((G lowest + c 0%nat - G lowest)
                                                     * (G lowest + c 0%nat - G lowest)) / 8)
        by (unfold later; field).
      rewrite mean_scale, exp_plus.
      apply Rmult_le_compat_l; [apply Rlt_le, exp_pos |].
      apply hoeffding_lemma; intros z Hz; split; [now apply Hleast |].
      rewrite <- (Rmult_1_l (G lowest)).
      apply expectation_affine; intros rest Hrest.
      generalize (Hdifferences [] lowest z rest (drawn_cons D n _ _ Hlowest Hrest) Hz); simpl; lra.
  Qed.

  (** P(F ≤ E F + eps) ≥ 1 − exp(−2·eps²/Σ cᵢ²). *)
  Theorem mcdiarmid n F c eps :
    let spread := \sum_(i <- seq 0 n) c i * c i in
    bounded_differences n F c -> 0 < spread -> 0 <= eps ->
    1 - exp (-2 * (eps * eps) / spread) <= probability_at_most D n F (expectation D n F + eps).
  Proof.
    intros spread Hdifferences Hspread Heps.
    set (t := 4 * eps / spread).
    assert (Ht : 0 <= t) by (apply div_nonneg; lra).
    assert (Hmarkov : - exp (- t * eps)
                      * expectation D n (fun sample => exp (t * (F sample - expectation D n F))) + 1
                      <= probability_at_most D n F (expectation D n F + eps)).
    { rewrite <- expectation_scale, <- (expectation_const D n 1), <- expectation_plus.
      apply expectation_le; intros sample _.
      rewrite Ropp_mult_distr_l_reverse, <- exp_plus.
      set (exponent := - t * eps + _).
      generalize (exp_pos exponent), (exp_above_tangent exponent).
      unfold exponent; by_cases; nra. }
    replace (-2 * (eps * eps) / spread) with (- t * eps + t * t * spread / 8)
      by (unfold t; field; lra).
    pose proof (moment_bound t n F c Hdifferences) as Hmoment; fold spread in Hmoment.
    rewrite exp_plus; generalize (exp_pos (- t * eps)); nra.
  Qed.

  (** With one c for all points, solved for eps. *)
  Corollary concentration delta n F c :
    valid_delta delta -> (0 < n)%nat -> 0 < c -> bounded_differences n F (fun _ => c) ->
    guaranteed D delta n F (expectation D n F + c * sqrt (INR n) * deviation delta / 2).
  Proof.
    intros Hdelta Hn%lt_0_INR Hc Hdifferences.
    destruct delta as [d |]; simpl in *; [| lra].
    pose proof (ln_below_tangent d (proj1 Hdelta)) as Hlog.
    eapply Rle_trans; [right | apply (mcdiarmid n F _ _ Hdifferences)].
    all: rewrite ?sum_const, ?seq_length.
    - rewrite <- (exp_ln d) at 1 by apply Hdelta; do 2 f_equal.
      transitivity (- (sqrt (INR n) * sqrt (INR n)) * (sqrt (-2 * ln d) * sqrt (-2 * ln d))
                    / (2 * INR n)); [rewrite !sqrt_sqrt by lra |]; field; lra.
    - positivity.
    - assert (Hroot : 0 < sqrt (-2 * ln d)) by (apply sqrt_lt_R0; lra).
      apply Rlt_le; positivity.
  Qed.
End Concentration.
