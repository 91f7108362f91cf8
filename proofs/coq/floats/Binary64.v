(** IEEE 754 binary64, as Flocq defines it, meets the model. Only this file needs Flocq.

    Overflow is excluded thus: an operation whose result is finite returns [rnd] of the exact
    result, and had finite operands, except that a divisor may have been infinite. *)

From Flocq Require Import Core Relative BinarySingleNaN.
From RKHS Require Export Model.

Local Notation exponents := (FLT_exp (-1074) 53).
Local Notation nearest := (round radix2 exponents ZnearestE).
Local Instance precision : Prec_gt_0 53 := eq_refl.
Local Instance range : Prec_lt_emax 53 1024 := eq_refl.

Lemma two_to_bpow e : two_to e = bpow radix2 e.
Proof. symmetry; apply bpow_powerRZ. Qed.

Lemma same_floats x : is_float x <-> generic_format radix2 exponents x.
Proof.
  split.
  - intros (e & He & [m ->] & [Hsize | Hsize]); rewrite !two_to_bpow in *.
    + apply generic_format_FLT; exists (Float radix2 m e); [reflexivity | | exact He].
      rewrite Rabs_mult, <- abs_IZR, (Rabs_pos_eq (bpow _ _)), bpow_plus in Hsize
        by apply bpow_ge_0.
      apply lt_IZR, (Rmult_lt_reg_r (bpow radix2 e)); [apply bpow_gt_0 |].
      now rewrite (Rmult_comm (bpow _ _)) in Hsize.
    + apply generic_format_abs_inv; rewrite Hsize.
      apply generic_format_FLT_bpow; [exact precision | lia].
  - intros [[m e] -> Hm He]%FLT_format_generic; [| exact precision].
    exists e; unfold on_grid, F2R; rewrite !two_to_bpow; cbn [Fnum Fexp] in *.
    repeat split; [exact He | now exists m |].
    rewrite Rabs_mult, <- abs_IZR, (Rabs_pos_eq (bpow _ _)), bpow_plus, Rmult_comm
      by apply bpow_ge_0.
    apply Rmult_le_compat_l; [apply bpow_ge_0 | now apply IZR_le, Z.lt_le_incl].
Qed.

Lemma half_ulp x : / 2 * ulp radix2 exponents x <= Rmax (roundoff * Rabs x) underflow.
Proof.
  pose proof smallest_normal as Hnormal.
  rewrite two_to_bpow in Hnormal.
  destruct (Rle_or_lt (bpow radix2 (-1022)) (Rabs x)) as [Hlarge | Hsmall].
  - apply Rle_trans with (2 := Rmax_l _ _).
    generalize (ulp_FLT_le radix2 (-1074) 53 x Hlarge).
    unfold roundoff.
    simpl (bpow _ _); lra.
  - apply Rle_trans with (2 := Rmax_r _ _).
    rewrite ulp_FLT_small; [| exact precision | now apply Rlt_trans with (1 := Hsmall), bpow_lt].
    rewrite (bpow_plus radix2 (-52) (-1022) : bpow radix2 (-1074) = _), Hnormal.
    simpl (bpow _ _); lra.
Qed.

Lemma nearest_standard x :
  Rabs (nearest x - x) <= Rmax (roundoff * Rmin (Rabs x) (Rabs (nearest x))) underflow.
Proof.
  apply Rmin_case; apply Rle_trans with (2 := half_ulp _).
  - apply error_le_half_ulp; auto with typeclass_instances.
  - apply error_le_half_ulp_round; auto with typeclass_instances.
Qed.

(** Rounding to nearest, with ties to even. *)
Definition binary64 : rounding.
Proof.
  refine {| rnd := nearest; next_down := pred radix2 exponents; next_up := succ radix2 exponents;
            rnd_standard := nearest_standard |}.
  - intros x.
    apply same_floats, generic_format_round; auto with typeclass_instances.
  - intros x y Hy%same_floats; apply (round_N_pt radix2 exponents _ x), Hy.
  - intros x.
    apply pred_round_le_id; auto with typeclass_instances.
  - intros x.
    apply succ_round_ge_id; auto with typeclass_instances.
Defined.

Local Notation double := (binary_float 53 1024).
Local Notation finite x := (is_finite x = true).
Local Notation rounds_to result exact := (B2R result = @rnd binary64 exact).

Lemma overflow_not_finite (x : double) sign :
  B2SF x = binary_overflow 53 1024 mode_NE sign -> ~ finite x.
Proof. now destruct x. Qed.

(** Each of Flocq's theorems has two cases, and a finite result rules out the second. *)
Ltac no_overflow correct :=
  generalize correct; cbv zeta; case Rlt_bool; [tauto |];
  intros Hoverflow; exfalso; eapply overflow_not_finite; [apply Hoverflow | assumption].

Theorem finite_sum (x y : double) :
  finite (Bplus mode_NE x y) ->
  finite x /\ finite y /\ rounds_to (Bplus mode_NE x y) (B2R x + B2R y).
Proof.
  intros Hresult.
  assert (finite x /\ finite y) as [Hx Hy] by now destruct x as [| [] | |], y as [| [] | |].
  no_overflow (Bplus_correct 53 1024 _ _ mode_NE x y Hx Hy).
Qed.

Theorem finite_product (x y : double) :
  finite (Bmult mode_NE x y) ->
  finite x /\ finite y /\ rounds_to (Bmult mode_NE x y) (B2R x * B2R y).
Proof.
  intros Hresult.
  assert (finite x /\ finite y) as [Hx Hy] by now destruct x, y.
  no_overflow (Bmult_correct 53 1024 _ _ mode_NE x y).
Qed.

Theorem finite_fma (x y z : double) :
  finite (Bfma mode_NE x y z) ->
  finite x /\ finite y /\ finite z /\ rounds_to (Bfma mode_NE x y z) (B2R x * B2R y + B2R z).
Proof.
  intros Hresult.
  assert (finite x /\ finite y /\ finite z) as (Hx & Hy & Hz)
    by now destruct x as [| [] | | []], y as [| [] | | []], z as [| [] | |].
  no_overflow (Bfma_correct 53 1024 _ _ mode_NE x y z Hx Hy Hz).
Qed.

Theorem finite_quotient (x y : double) :
  finite (Bdiv mode_NE x y) -> finite y ->
  finite x /\ B2R y <> 0 /\ rounds_to (Bdiv mode_NE x y) (B2R x / B2R y).
Proof.
  intros Hresult Hy.
  assert (Hx : finite x) by now destruct x, y.
  assert (Hnonzero : B2R y <> 0).
  { destruct y as [| | | sign m e]; try now destruct x.
    now apply F2R_neq_0; destruct sign. }
  no_overflow (Bdiv_correct 53 1024 _ _ mode_NE x y Hnonzero).
Qed.

Theorem finite_root (x : double) :
  finite (Bsqrt mode_NE x) -> finite x /\ rounds_to (Bsqrt mode_NE x) (sqrt (B2R x)).
Proof.
  intros Hresult.
  split; [now destruct x as [| [] | |] | apply Bsqrt_correct].
Qed.
