(** Finite sums of reals, and the few facts about reals that the other files share.

    A sum runs over any list of indices, so every theorem holds for every n. *)

From Coq Require Export Reals Lra Lia List.
Export ListNotations.
Open Scope R_scope.

(** Splits on every absolute value, maximum, minimum and comparison in the goal. *)
Ltac by_cases :=
  unfold Rabs, Rmax, Rmin;
  repeat match goal with
  | |- context [Rcase_abs ?x] =>
      lazymatch x with context [if _ then _ else _] => fail | _ => destruct (Rcase_abs x) end
  | |- context [Rle_dec ?x ?y] =>
      lazymatch constr:((x, y)) with
      | context [if _ then _ else _] => fail
      | _ => destruct (Rle_dec x y)
      end
  end.

Lemma abs_le_iff x bound : Rabs x <= bound <-> - bound <= x <= bound.
Proof. by_cases; lra. Qed.

Lemma abs_le_sqrt x y : x * x <= y -> Rabs x <= sqrt y.
Proof.
  intros Hsquare.
  rewrite <- sqrt_Rsqr_abs.
  now apply sqrt_le_1_alt.
Qed.

Lemma div_nonneg x y : 0 <= x -> 0 < y -> 0 <= x / y.
Proof.
  intros Hx Hy.
  apply Rmult_le_pos; [exact Hx |].
  now apply Rlt_le, Rinv_0_lt_compat.
Qed.

Lemma le_div_iff x y z : 0 < z -> (x <= y / z <-> x * z <= y).
Proof.
  intros Hz.
  assert (Hcancel : y / z * z = y) by (field; lra).
  split; nra.
Qed.

Lemma div_le_iff x y z : 0 < z -> (y / z <= x <-> y <= x * z).
Proof.
  intros Hz.
  assert (Hcancel : y / z * z = y) by (field; lra).
  split; nra.
Qed.

(** A quadratic that is never negative has no positive discriminant. *)
Lemma discriminant a b c :
  0 <= a -> (forall t, 0 <= a * t * t + 2 * b * t + c) -> b * b <= a * c.
Proof.
  intros [Hpositive | <-] Hnonneg.
  - specialize (Hnonneg (- b / a)).
    replace (a * (- b / a) * (- b / a) + 2 * b * (- b / a) + c)
      with ((a * c - b * b) / a) in Hnonneg by (field; lra).
    apply le_div_iff in Hnonneg; lra.
  - destruct (Req_dec b 0) as [-> | Hb]; [lra |].
    specialize (Hnonneg (- (c + 1) / (2 * b))).
    replace (2 * b * (- (c + 1) / (2 * b))) with (- (c + 1)) in Hnonneg by (field; lra).
    lra.
Qed.

(** Bounds that hold for all late terms of a sequence hold for its limit. *)
Lemma limit_ge u limit bound start :
  Un_cv u limit -> (forall n, (start <= n)%nat -> bound <= u n) -> bound <= limit.
Proof.
  intros Hlimit Hbound.
  apply Rnot_lt_le; intros Hbelow.
  destruct (Hlimit (bound - limit)) as [n Hclose]; [lra |].
  specialize (Hclose (n + start)%nat ltac:(lia)).
  specialize (Hbound (n + start)%nat ltac:(lia)).
  revert Hclose; unfold R_dist; by_cases; lra.
Qed.

Lemma limit_le u limit bound start :
  Un_cv u limit -> (forall n, (start <= n)%nat -> u n <= bound) -> limit <= bound.
Proof.
  intros Hlimit Hbound.
  apply Ropp_le_cancel, (limit_ge (opp_seq u) _ _ start); [now apply CV_opp |].
  intros n Hn.
  now apply Ropp_le_contravar, Hbound.
Qed.

Fixpoint sum {T} (I : list T) (f : T -> R) : R :=
  match I with
  | [] => 0
  | i :: rest => f i + sum rest f
  end.

Notation "\sum_ ( i <- I ) e" := (sum I (fun i => e))
  (at level 41, e at level 41, i at level 50, I at level 50,
   format "\sum_ ( i  <-  I )  e") : R_scope.

Section Sums.
  Context {T : Type}.
  Implicit Types (I J : list T) (f g : T -> R).

  Lemma sum_le I f g : (forall i, In i I -> f i <= g i) -> sum I f <= sum I g.
  Proof.
    induction I as [| i I IH]; simpl; intros Hle; [lra |].
    apply Rplus_le_compat; auto.
  Qed.

  Lemma sum_ext I f g : (forall i, In i I -> f i = g i) -> sum I f = sum I g.
  Proof.
    induction I as [| i I IH]; simpl; intros Heq; [reflexivity |].
    f_equal; auto.
  Qed.

  Lemma sum_zero I f : (forall i, In i I -> f i = 0) -> sum I f = 0.
  Proof.
    induction I as [| i I IH]; simpl; intros Hzero; [reflexivity |].
    rewrite Hzero, IH by auto; ring.
  Qed.

  Lemma sum_nonneg I f : (forall i, In i I -> 0 <= f i) -> 0 <= sum I f.
  Proof.
    intros Hnonneg.
    rewrite <- (sum_zero I (fun _ => 0)) by reflexivity.
    now apply sum_le.
  Qed.

  Lemma sum_plus I f g : sum I f + sum I g = \sum_(i <- I) (f i + g i).
  Proof. induction I; simpl; lra. Qed.

  Lemma sum_minus I f g : sum I f - sum I g = \sum_(i <- I) (f i - g i).
  Proof. induction I; simpl; lra. Qed.

  Lemma sum_opp I f : - sum I f = \sum_(i <- I) - f i.
  Proof. induction I; simpl; lra. Qed.

  Lemma sum_mult_l I c f : c * sum I f = \sum_(i <- I) c * f i.
  Proof. induction I; simpl; lra. Qed.

  Lemma sum_mult_r I c f : sum I f * c = \sum_(i <- I) f i * c.
  Proof. induction I; simpl; lra. Qed.

  Lemma sum_const I c : \sum_(i <- I) c = INR (length I) * c.
  Proof.
    induction I as [| i I IH]; cbn [sum length]; [simpl; lra |].
    rewrite S_INR; lra.
  Qed.

  Lemma sum_app I J f : sum (I ++ J) f = sum I f + sum J f.
  Proof. induction I; simpl; lra. Qed.

  Lemma sum_abs I f : Rabs (sum I f) <= \sum_(i <- I) Rabs (f i).
  Proof.
    induction I as [| i I IH]; simpl; [rewrite Rabs_R0; lra |].
    pose proof (Rabs_triang (f i) (sum I f)); lra.
  Qed.

  Lemma term_le_sum I f i : (forall j, In j I -> 0 <= f j) -> In i I -> f i <= sum I f.
  Proof.
    intros Hnonneg Hi.
    destruct (in_split _ _ Hi) as (before & after & ->).
    rewrite sum_app; simpl.
    assert (0 <= sum before f) by (apply sum_nonneg; auto with datatypes).
    assert (0 <= sum after f) by (apply sum_nonneg; auto with datatypes).
    lra.
  Qed.

  Lemma sum_single I f i : NoDup I -> In i I -> (forall j, j <> i -> f j = 0) -> sum I f = f i.
  Proof.
    intros Hdistinct Hi Hothers.
    destruct (in_split _ _ Hi) as (before & after & ->).
    apply NoDup_remove_2 in Hdistinct; rewrite in_app_iff in Hdistinct.
    rewrite sum_app; simpl; rewrite !sum_zero; [ring | |].
    all: intros j Hj; apply Hothers; intros ->; tauto.
  Qed.
End Sums.

Lemma sum_map {S T} (I : list S) (h : S -> T) f : sum (map h I) f = \sum_(i <- I) f (h i).
Proof. induction I; simpl; lra. Qed.

Lemma sum_swap {S T} (I : list S) (J : list T) f :
  \sum_(i <- I) \sum_(j <- J) f i j = \sum_(j <- J) \sum_(i <- I) f i j.
Proof.
  induction I as [| i I IH]; simpl.
  - now rewrite sum_zero.
  - now rewrite IH, sum_plus.
Qed.

(** Moves factors inside sums, and merges sums over one list. *)
Ltac gather :=
  repeat first [ rewrite sum_mult_l | rewrite sum_mult_r | rewrite sum_opp
               | rewrite sum_plus | rewrite sum_minus ].

(** Reduces an identity between sums, nested or not, to one between their terms. *)
Ltac termwise := gather; repeat (apply sum_ext; intros ? ?; gather).
