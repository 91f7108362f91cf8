(** Rigorous bounds on exp(−t) in fixed-point arithmetic: halve t, sum the series, square back. *)

From RKHS Require Export Intervals.

(** 1 − t/(k+1)·(1 − t/(k+2)·(…)), with [terms] levels. *)
Fixpoint horner (t : R) (k terms : nat) : R :=
  match terms with
  | O => 1
  | S fewer => 1 - t * horner t (S k) fewer / INR (S k)
  end.

Lemma horner_range t k terms : 0 <= t <= 1 -> 0 <= horner t k terms <= 1.
Proof.
  intros Ht; revert k; induction terms as [| terms IH]; intros k; cbn [horner]; [lra |].
  specialize (IH (S k)).
  assert (1 <= INR (S k)) by (apply (le_INR 1); lia).
  enough (0 <= t * horner t (S k) terms / INR (S k) <= 1) by lra.
  split; [apply div_nonneg | apply div_le_iff]; nra.
Qed.

Lemma horner_series t k terms :
  E1 (- t) (k + terms) = E1 (- t) k + / INR (fact k) * (- t) ^ k * (horner t k terms - 1).
Proof.
  revert k; induction terms as [| terms IH]; intros k; cbn [horner].
  - rewrite Nat.add_0_r; ring.
  - rewrite <- Nat.add_succ_comm, IH; unfold E1.
    rewrite tech5, fact_simpl, mult_INR; cbn [pow].
    field; split; [apply not_0_INR; lia | apply INR_fact_neq_0].
Qed.

Section FixedPoint.
  (** A pair of integers stands for an interval, in units of 2^−bits. *)
  Variable bits : positive.

  Definition unit_count := Pos.shiftl 1 (Npos bits).
  Local Notation one := (Zpos unit_count).

  Definition holds (ends : Z * Z) x := IZR (fst ends) <= x * IZR one <= IZR (snd ends).

  Definition fixed_quotient (ends : Z * Z) (divisor : positive) :=
    (fst ends / Zpos divisor, - (- snd ends / Zpos divisor))%Z.

  (** For two numbers that are not negative. *)
  Definition fixed_product (x y : Z * Z) :=
    (Z.shiftr (Z.max 0 (fst x) * Z.max 0 (fst y)) (Zpos bits),
     - Z.shiftr (- (snd x * snd y)) (Zpos bits))%Z.

  (** The tail that is left out lies in [0, 1]. *)
  Fixpoint fixed_horner (t : Z * Z) (k terms : nat) : Z * Z :=
    match terms with
    | O => (0, one)%Z
    | S fewer =>
        let part :=
          fixed_quotient (fixed_product t (fixed_horner t (S k) fewer)) (Pos.of_succ_nat k) in
        (one - snd part, one - fst part)%Z
    end.

  Definition to_fixed (t : Q) :=
    let scaled := Z.shiftl (Qnum t) (Zpos bits) in
    fixed_quotient (scaled, scaled) (Qden t).

  (** Soundness does not depend on the numbers of terms and of halvings; only the width does. *)
  Fixpoint fixed_exp (t : Q) (halvings : nat) : Z * Z :=
    match halvings with
    | O => if Qle_bool t 1 then fixed_horner (to_fixed t) 0 (Pos.to_nat bits / 10 + 2)
           else (0, one)%Z
    | S fewer => let root := fixed_exp (Qnum t # xO (Qden t)) fewer in fixed_product root root
    end.

  (** Bounds on exp(−t), for t ≥ 0. The halvings bring t below 2⁻⁷. *)
  Definition exp_minus (t : Q) :=
    let halvings := Z.to_nat (Z.log2 (Qnum t) - Z.log2 (Zpos (Qden t)) + 8) in
    let ends := if Qle_bool (Zpos bits # 1) t then (0, 1)%Z else fixed_exp t halvings in
    Interval (fst ends # unit_count) (snd ends # unit_count).

  Lemma one_is_power : one = (2 ^ Zpos bits)%Z.
  Proof. now rewrite <- Pos2Z.inj_pow. Qed.

  Lemma positive_real p : 0 < IZR (Zpos p).
  Proof. now apply IZR_lt. Qed.

  Lemma quotient_rounds_outwards ends divisor x :
    IZR (fst ends) <= x * IZR one * IZR (Zpos divisor) <= IZR (snd ends) ->
    holds (fixed_quotient ends divisor) x.
  Proof.
    pose proof (positive_real divisor) as Hdivisor.
    pose proof (IZR_le _ _ (Z.mul_div_le (fst ends) (Zpos divisor) eq_refl)) as Hfloor.
    pose proof (IZR_le _ _ (Z.mul_div_le (- snd ends) (Zpos divisor) eq_refl)) as Hceiling.
    unfold holds, fixed_quotient; cbn [fst snd].
    rewrite mult_IZR, ?opp_IZR in *; nra.
  Qed.

  Lemma product_holds ends ends' x y :
    0 <= x -> 0 <= y -> holds ends x -> holds ends' y -> holds (fixed_product ends ends') (x * y).
  Proof.
    intros Hx Hy [Hx_lower Hx_upper] [Hy_lower Hy_upper].
    pose proof (positive_real unit_count) as Hone.
    assert (Hclamp : forall z r, 0 <= r -> IZR z <= r -> 0 <= IZR (Z.max 0 z) <= r).
    { intros z r Hr Hz; split; [apply IZR_le; lia | now apply Z.max_case]. }
    unfold fixed_product; rewrite !Z.shiftr_div_pow2, <- one_is_power by lia.
    apply (quotient_rounds_outwards
             (Z.max 0 (fst ends) * Z.max 0 (fst ends'), snd ends * snd ends')%Z).
    cbn [fst snd]; rewrite !mult_IZR.
    replace (x * y * IZR one * IZR one) with (x * IZR one * (y * IZR one)) by ring.
    apply Hclamp in Hx_lower; [| nra].
    apply Hclamp in Hy_lower; [| nra].
    split; apply Rmult_le_compat; lra.
  Qed.

  Lemma horner_holds ends t terms more : forall k,
    0 <= t <= 1 -> holds ends t -> holds (fixed_horner ends k terms) (horner t k (terms + more)).
  Proof.
    pose proof (positive_real unit_count) as Hone.
    induction terms as [| terms IH]; intros k Ht Hends; cbn [fixed_horner horner Nat.add].
    - pose proof (horner_range t k more Ht); unfold holds; cbn [fst snd]; nra.
    - set (part := fixed_quotient _ _); set (tail := horner t (S k) (terms + more)).
      enough (holds part (t * tail / INR (S k)))
        by (unfold holds in *; cbn [fst snd]; rewrite !minus_IZR; lra).
      apply quotient_rounds_outwards.
      replace (_ * IZR (Zpos (Pos.of_succ_nat k))) with (t * tail * IZR one).
      + apply product_holds; [lra | now apply horner_range | exact Hends | now apply IH].
      + rewrite INR_IZR_INZ; cbn [Z.of_nat]; field; apply Rgt_not_eq, positive_real.
  Qed.

  Lemma to_fixed_holds t : holds (to_fixed t) (Q2R t).
  Proof.
    apply quotient_rounds_outwards; cbn [fst snd].
    rewrite Z.shiftl_mul_pow2, <- one_is_power, mult_IZR by lia.
    split; right; unfold Q2R; field; apply Rgt_not_eq, positive_real.
  Qed.

  Lemma series_holds t terms :
    0 <= Q2R t <= 1 -> holds (fixed_horner (to_fixed t) 0 terms) (exp (- Q2R t)).
  Proof.
    intros Ht; pose proof (positive_real unit_count) as Hone.
    assert (Hpartial : forall n, (terms <= n)%nat ->
                       holds (fixed_horner (to_fixed t) 0 terms) (E1 (- Q2R t) n)).
    { intros n Hn; replace (E1 (- Q2R t) n) with (horner (Q2R t) 0 (terms + (n - terms))).
      - now apply horner_holds, to_fixed_holds.
      - replace (terms + (n - terms))%nat with n by lia.
        change n with (0 + n)%nat at 2; rewrite horner_series; unfold E1; simpl; field. }
    split.
    - apply div_le_iff, (limit_ge _ _ _ terms (E1_cvg _)); [exact Hone |].
      intros n Hn; now apply div_le_iff, Hpartial.
    - apply le_div_iff, (limit_le _ _ _ terms (E1_cvg _)); [exact Hone |].
      intros n Hn; now apply le_div_iff, Hpartial.
  Qed.

  Lemma exp_holds halvings : forall t, 0 <= Q2R t -> holds (fixed_exp t halvings) (exp (- Q2R t)).
  Proof.
    induction halvings as [| halvings IH]; intros t Ht; cbn [fixed_exp].
    - destruct (real_le_cases t 1) as [Hsize | Hsize]; rewrite real_whole in Hsize.
      + now apply series_holds.
      + pose proof (exp_increasing (- Q2R t) 0 ltac:(lra)) as Hsmall; rewrite exp_0 in Hsmall.
        pose proof (exp_pos (- Q2R t)); pose proof (positive_real unit_count).
        unfold holds; cbn [fst snd]; nra.
    - set (half := Qnum t # xO (Qden t)).
      assert (Hhalf : Q2R half = Q2R t / 2).
      { unfold Q2R, half; cbn [Qnum Qden]; rewrite (Pos2Z.inj_xO (Qden t)), mult_IZR.
        field; apply Rgt_not_eq, positive_real. }
      replace (- Q2R t) with (- Q2R half + - Q2R half) by lra; rewrite exp_plus.
      apply product_holds; try apply Rlt_le, exp_pos; apply IH; lra.
  Qed.

  (** exp(−t) ≤ 2^−bits once t ≥ bits, because e > 2. *)
  Lemma negligible_holds t : IZR (Zpos bits) <= t -> holds (0, 1)%Z (exp (- t)).
  Proof.
    intros Hlarge.
    assert (Hpower : forall n, 2 ^ n <= exp (INR n)).
    { induction n as [| n IH]; [simpl; rewrite exp_0; lra |].
      rewrite S_INR, exp_plus; cbn [pow].
      pose proof (exp_ineq1 1 ltac:(lra)); pose proof (exp_pos (INR n)); nra. }
    specialize (Hpower (Pos.to_nat bits)).
    rewrite pow_IZR, INR_IZR_INZ, positive_nat_Z, <- one_is_power in Hpower.
    assert (Hone : IZR one <= exp t) by (destruct Hlarge as [Hless%exp_increasing | <-]; lra).
    assert (Hinverse : exp (- t) * exp t = 1) by now rewrite <- exp_plus, Rplus_opp_l, exp_0.
    pose proof (exp_pos (- t)); pose proof (positive_real unit_count).
    unfold holds; cbn [fst snd]; nra.
  Qed.

  Theorem exp_minus_encloses t : 0 <= Q2R t -> encloses (exp_minus t) (exp (- Q2R t)).
  Proof.
    intros Ht; pose proof (positive_real unit_count) as Hone.
    unfold exp_minus; set (ends := if Qle_bool _ t then _ else _).
    enough (Hends : holds ends (exp (- Q2R t))).
    { split; [apply div_le_iff | apply le_div_iff]; try exact Hone; apply Hends. }
    unfold ends; destruct (real_le_cases (Zpos bits # 1) t) as [Hlarge | _].
    - apply negligible_holds; now rewrite <- real_whole.
    - now apply exp_holds.
  Qed.
End FixedPoint.
