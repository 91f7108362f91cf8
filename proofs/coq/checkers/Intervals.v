(** Intervals with rational ends. No operation rounds, so exact inputs give exact results. *)

From RKHS Require Export Rationals.

Record interval := Interval { lower : Q; upper : Q }.

Definition encloses i x := Q2R (lower i) <= x <= Q2R (upper i).

Definition exactly q := Interval q q.
Definition ball middle radius := Interval (qsub middle radius) (qadd middle radius).
Definition iadd i j := Interval (qadd (lower i) (lower j)) (qadd (upper i) (upper j)).
Definition isub i j := Interval (qsub (lower i) (upper j)) (qsub (upper i) (lower j)).
Definition imax i j := Interval (qmax (lower i) (lower j)) (qmax (upper i) (upper j)).
Definition imin i j := Interval (qmin (lower i) (lower j)) (qmin (upper i) (upper j)).
Definition iabs i := imax i (isub (exactly 0) i).
Definition isum {T} (I : list T) (f : T -> interval) :=
  fold_right (fun i => iadd (f i)) (exactly 0) I.

Definition iscale c i :=
  let (from, to) := if Qle_bool 0 c then (lower i, upper i) else (upper i, lower i) in
  Interval (qmul c from) (qmul c to).

Definition imul i j :=
  let by_lower := iscale (lower i) j in
  let by_upper := iscale (upper i) j in
  Interval (qmin (lower by_lower) (lower by_upper)) (qmax (upper by_lower) (upper by_upper)).

Declare Scope interval_scope.
Delimit Scope interval_scope with interval.
Infix "+" := iadd : interval_scope.
Infix "-" := isub : interval_scope.
Infix "*" := imul : interval_scope.

Lemma enclose_exactly q x : Q2R q = x -> encloses (exactly q) x.
Proof. intros <-; split; apply Rle_refl. Qed.

Lemma enclose_add i j x y : encloses i x -> encloses j y -> encloses (iadd i j) (x + y).
Proof. unfold encloses; simpl; to_reals; lra. Qed.

Lemma enclose_sub i j x y : encloses i x -> encloses j y -> encloses (isub i j) (x - y).
Proof. unfold encloses; simpl; to_reals; lra. Qed.

Lemma enclose_max i j x y : encloses i x -> encloses j y -> encloses (imax i j) (Rmax x y).
Proof. unfold encloses; simpl; to_reals; by_cases; lra. Qed.

Lemma enclose_min i j x y : encloses i x -> encloses j y -> encloses (imin i j) (Rmin x y).
Proof. unfold encloses; simpl; to_reals; by_cases; lra. Qed.

Lemma enclose_abs i x : encloses i x -> encloses (iabs i) (Rabs x).
Proof. unfold encloses; simpl; to_reals; by_cases; lra. Qed.

Lemma enclose_scale c i x y : Q2R c = x -> encloses i y -> encloses (iscale c i) (x * y).
Proof.
  intros <-; unfold encloses, iscale.
  destruct (real_le_cases 0 c) as [Hsign | Hsign]; revert Hsign; simpl; to_reals; nra.
Qed.

Lemma enclose_mul i j x y : encloses i x -> encloses j y -> encloses (imul i j) (x * y).
Proof.
  intros Hx Hy.
  pose proof (enclose_scale (lower i) j _ y eq_refl Hy) as Hlower.
  pose proof (enclose_scale (upper i) j _ y eq_refl Hy) as Hupper.
  clear Hy; unfold encloses in *; simpl; to_reals.
  assert (Hbetween : Q2R (lower i) * y <= x * y <= Q2R (upper i) * y
                     \/ Q2R (upper i) * y <= x * y <= Q2R (lower i) * y).
  { destruct (Rle_dec 0 y); [left | right]; nra. }
  by_cases; lra.
Qed.

Lemma enclose_sum {T} (I : list T) f g :
  (forall i, In i I -> encloses (f i) (g i)) -> encloses (isum I f) (sum I g).
Proof.
  induction I as [| i I IH]; simpl; intros Hterms.
  - apply enclose_exactly, real_whole.
  - apply enclose_add; auto.
Qed.

Lemma isum_map {S T} (I : list S) (h : S -> T) f : isum (map h I) f = isum I (fun i => f (h i)).
Proof. induction I; simpl; congruence. Qed.

(** Walks an interval formula and the real formula of the same shape together. *)
Ltac enclose :=
  repeat match goal with
  | |- _ => assumption
  | |- encloses (iadd _ _) _ => apply enclose_add
  | |- encloses (isub _ _) _ => apply enclose_sub
  | |- encloses (imul _ _) _ => apply enclose_mul
  | |- encloses (imax _ _) _ => apply enclose_max
  | |- encloses (imin _ _) _ => apply enclose_min
  | |- encloses (iabs _) _ => apply enclose_abs
  | |- encloses (iscale _ _) _ => apply enclose_scale
  | |- encloses (isum _ _) _ => apply enclose_sum; intros ? ?
  | |- encloses (exactly _) _ => apply enclose_exactly
  | |- Q2R _ = _ => to_reals; reflexivity
  end.
