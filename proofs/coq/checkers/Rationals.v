(** Rational arithmetic for the checkers, and what each operation means in the reals. *)

From Coq Require Export QArith Qreals.
From RKHS Require Export Sums.
Open Scope R_scope.

(** mantissa·2^exponent, which is how a float is written down exactly. *)
Definition dyadic (mantissa exponent : Z) : Q :=
  match exponent with
  | Zneg places => mantissa # Pos.shiftl 1 (Npos places)
  | _ => Z.shiftl mantissa exponent # 1
  end.

(** Long computations use these, as the library's own operations let denominators grow. The
    denominators come first in each product: a power of two then costs only a shift. *)
Definition qadd x y := Qred ((Zpos (Qden y) * Qnum x + Zpos (Qden x) * Qnum y) # (Qden x * Qden y)).
Definition qsub x y := qadd x (- y).
Definition qmul x y := Qred (x * y).
Definition qdiv x y := Qred (x / y).

Definition qlt_bool x y := negb (Qle_bool y x).
Definition qmax x y := if Qle_bool x y then y else x.
Definition qmin x y := if Qle_bool x y then x else y.
Definition qabs x := qmax x (- x).
Definition qsum {T} (I : list T) (f : T -> Q) := fold_right (fun i => qadd (f i)) 0%Q I.

Lemma real_red x : Q2R (Qred x) = Q2R x.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma real_le x y : Qle_bool x y = true <-> Q2R x <= Q2R y.
Proof. rewrite Qle_bool_iff; split; [apply Qle_Rle | apply Rle_Qle]. Qed.

Lemma real_lt x y : qlt_bool x y = true <-> Q2R x < Q2R y.
Proof. unfold qlt_bool; rewrite negb_true_iff, <- not_true_iff_false, real_le; lra. Qed.

Lemma real_eq x y : Qeq_bool x y = true <-> Q2R x = Q2R y.
Proof. rewrite Qeq_bool_iff; split; [apply Qeq_eqR | apply eqR_Qeq]. Qed.

Lemma real_le_cases x y : BoolSpec (Q2R x <= Q2R y) (Q2R y < Q2R x) (Qle_bool x y).
Proof.
  destruct (Qle_bool x y) eqn:Htest; constructor; [now apply real_le |].
  apply real_lt; unfold qlt_bool; now rewrite Htest.
Qed.

Lemma real_whole z : Q2R (z # 1) = IZR z.
Proof. unfold Q2R; simpl; field. Qed.

Lemma real_half : Q2R (1 # 2) = / 2.
Proof. unfold Q2R; simpl; field. Qed.

Lemma real_add x y : Q2R (qadd x y) = Q2R x + Q2R y.
Proof.
  unfold qadd; rewrite real_red, <- Q2R_plus.
  now rewrite (Z.mul_comm _ (Qnum x)), (Z.mul_comm _ (Qnum y)).
Qed.

Lemma real_sub x y : Q2R (qsub x y) = Q2R x - Q2R y.
Proof. unfold qsub; now rewrite real_add, Q2R_opp. Qed.

Lemma real_mul x y : Q2R (qmul x y) = Q2R x * Q2R y.
Proof. unfold qmul; now rewrite real_red, Q2R_mult. Qed.

Lemma real_inv x : Q2R x <> 0 -> Q2R (/ x) = / Q2R x.
Proof.
  intros Hx; apply Q2R_inv; intros Hzero%Qeq_eqR.
  now rewrite real_whole in Hzero.
Qed.

Lemma real_div x y : Q2R y <> 0 -> Q2R (qdiv x y) = Q2R x / Q2R y.
Proof. intros Hy; unfold qdiv, Qdiv; now rewrite real_red, Q2R_mult, real_inv. Qed.

Lemma real_max x y : Q2R (qmax x y) = Rmax (Q2R x) (Q2R y).
Proof. unfold qmax; destruct (real_le_cases x y); by_cases; lra. Qed.

Lemma real_min x y : Q2R (qmin x y) = Rmin (Q2R x) (Q2R y).
Proof. unfold qmin; destruct (real_le_cases x y); by_cases; lra. Qed.

Lemma real_abs x : Q2R (qabs x) = Rabs (Q2R x).
Proof. unfold qabs; rewrite real_max, Q2R_opp; by_cases; lra. Qed.

Lemma real_sum {T} (I : list T) f : Q2R (qsum I f) = \sum_(i <- I) Q2R (f i).
Proof.
  induction I as [| i I IH]; simpl; [apply real_whole |].
  now rewrite real_add, IH.
Qed.

(** Turns the tests and the rational operations in the goal into real ones. *)
Ltac to_reals :=
  rewrite ?andb_true_iff, ?orb_true_iff, ?real_le, ?real_lt, ?real_eq;
  repeat match goal with
  | |- context [Q2R (qadd ?x ?y)] => rewrite (real_add x y)
  | |- context [Q2R (qsub ?x ?y)] => rewrite (real_sub x y)
  | |- context [Q2R (qmul ?x ?y)] => rewrite (real_mul x y)
  | |- context [Q2R (qmax ?x ?y)] => rewrite (real_max x y)
  | |- context [Q2R (qmin ?x ?y)] => rewrite (real_min x y)
  | |- context [Q2R (qabs ?x)] => rewrite (real_abs x)
  | |- context [Q2R (qsum ?I ?f)] => rewrite (real_sum I f)
  | |- context [Q2R (Qplus ?x ?y)] => rewrite (Q2R_plus x y)
  | |- context [Q2R (Qminus ?x ?y)] => rewrite (Q2R_minus x y)
  | |- context [Q2R (Qmult ?x ?y)] => rewrite (Q2R_mult x y)
  | |- context [Q2R (Qopp ?x)] => rewrite (Q2R_opp x)
  | |- context [Q2R (?z # 1)] => rewrite (real_whole z)
  | |- context [Q2R (1 # 2)] => rewrite real_half
  end.
