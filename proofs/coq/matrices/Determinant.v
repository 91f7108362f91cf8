(** The determinant, by expansion along the first row, and one step of Gaussian elimination. *)

From RKHS Require Export Psd.

Section Determinant.
  Context {T : Type}.
  Implicit Types (I columns : list T) (A : T -> T -> R) (v row pivot : T -> R).

  (** Σ ±f(j, the other columns) over the columns j, with signs that alternate. *)
  Fixpoint expand columns (f : T -> list T -> R) : R :=
    match columns with
    | [] => 0
    | j :: rest => f j rest - expand rest (fun k others => f k (j :: others))
    end.

  Fixpoint minor (rows : list (T -> R)) columns : R :=
    match rows with
    | [] => match columns with [] => 1 | _ => 0 end
    | row :: below => expand columns (fun j others => row j * minor below others)
    end.

  Definition det I A := minor (map A I) I.

  Lemma expand_linear columns a b : forall f g h,
    (forall j others, h j others = a * f j others + b * g j others) ->
    expand columns h = a * expand columns f + b * expand columns g.
  Proof.
    induction columns as [| j rest IH]; intros f g h Hh; simpl; [ring |].
    rewrite Hh, (IH _ _ _ (fun k others => Hh k (j :: others))); ring.
  Qed.

  Lemma expand_scaled columns a f h :
    (forall j others, h j others = a * f j others) -> expand columns h = a * expand columns f.
  Proof. intros Hh; rewrite (expand_linear _ a 0 f f); [ring | intros; rewrite Hh; ring]. Qed.

  Lemma expand_zero columns f : (forall j others, f j others = 0) -> expand columns f = 0.
  Proof. intros Hf; rewrite (expand_scaled _ 0 f); [ring | intros; rewrite Hf; ring]. Qed.

  Lemma expand_twice columns : forall F,
    expand columns (fun j others => expand others (fun k => F j k))
    = - expand columns (fun j others => expand others (fun k => F k j)).
  Proof.
    induction columns as [| i rest IH]; intros F; simpl; [ring |].
    assert (Hsplit : forall G : T -> T -> list T -> R,
      expand rest (fun j others => G j i others - expand others (fun k l => G j k (i :: l)))
      = 1 * expand rest (fun j => G j i)
        + -1 * expand rest (fun j others => expand others (fun k l => G j k (i :: l)))).
    { intros G.
      apply expand_linear; intros; ring. }
    rewrite (Hsplit F), (Hsplit (fun j k => F k j)), (IH (fun j k l => F j k (i :: l))); ring.
  Qed.

  (** Exchanging the first two rows changes the sign. *)
  Lemma minor_swap pivot row below columns :
    minor (pivot :: row :: below) columns = - minor (row :: pivot :: below) columns.
  Proof.
    set (F j k others := pivot j * row k * minor below others).
    simpl.
    rewrite (expand_scaled _ 1 (fun j others => expand others (fun k => F j k))), expand_twice.
    - rewrite Rmult_1_l, <- (Rmult_1_l (expand _ (fun j others => row j * _))); f_equal.
      apply expand_scaled; intros j others.
      rewrite Rmult_1_l; apply expand_scaled; intros; unfold F; ring.
    - intros j others.
      symmetry.
      rewrite Rmult_1_l; apply expand_scaled; intros; unfold F; ring.
  Qed.

  (** Subtracting multiples of the first row from the others changes nothing. *)
  Lemma minor_eliminate pivot A (factor : T -> R) I : forall columns,
    minor (pivot :: map (fun i j => A i j - factor i * pivot j) I) columns
    = minor (pivot :: map A I) columns.
  Proof.
    induction I as [| i I IH]; intros columns; [reflexivity |].
    cbn [map].
    rewrite !(minor_swap pivot); f_equal.
    pose proof (minor_swap pivot pivot (map A I) columns) as Hrepeated.
    transitivity (1 * minor (A i :: pivot :: map A I) columns
                  + - factor i * minor (pivot :: pivot :: map A I) columns); [| nra].
    apply expand_linear; intros j others.
    fold minor.
    generalize (IH others); simpl; intros ->; ring.
  Qed.

  Lemma minor_zero_column A j I :
    (forall i, A i j = 0) -> forall columns, minor (map A I) (j :: columns) = 0.
  Proof.
    intros Hzero.
    induction I as [| i I IH]; intros columns; simpl; [reflexivity |].
    rewrite Hzero, expand_zero; [ring | intros; rewrite IH; ring].
  Qed.

  (** What is left of A when row and column p are eliminated: the Schur complement. *)
  Definition eliminated A p i j := A i j - A i p / A p p * A p j.

  Theorem det_eliminated A p I : A p p <> 0 -> det (p :: I) A = A p p * det I (eliminated A p).
  Proof.
    intros Hpivot.
    unfold det.
    cbn [map].
    rewrite <- (minor_eliminate (A p) A (fun i => A i p / A p p)); fold (eliminated A p); simpl.
    rewrite expand_zero; [ring |].
    intros j others.
    rewrite minor_zero_column; [ring |].
    intros i.
    unfold eliminated.
    now field.
  Qed.

  Lemma det_zero_row A p I : (forall j, In j (p :: I) -> A p j = 0) -> det (p :: I) A = 0.
  Proof.
    unfold det.
    cbn [map minor].
    generalize (minor (map A I)), (p :: I).
    intros g columns.
    revert g; induction columns as [| j rest IH]; intros g Hzero; simpl; [easy |].
    rewrite Hzero, (IH (fun others => g (j :: others))) by auto with datatypes; ring.
  Qed.
End Determinant.

Definition dot {T} (I : list T) (v w : T -> R) := \sum_(i <- I) v i * w i.

Lemma dot_nonneg {T} (I : list T) v : 0 <= dot I v v.
Proof. apply sum_nonneg; intros; apply Rle_0_sqr. Qed.

Lemma dot_cauchy_schwarz {T} (I : list T) v w : dot I v w * dot I v w <= dot I v v * dot I w w.
Proof.
  apply discriminant; [apply dot_nonneg | intros t].
  apply Rle_trans with (1 := dot_nonneg I (fun i => t * v i + w i)).
  right; unfold dot; termwise; ring.
Qed.

Lemma symmetric_tail {T} (p : T) I A : symmetric_on (p :: I) A -> symmetric_on I (eliminated A p).
Proof.
  intros Hsymmetric i j Hi Hj.
  unfold eliminated.
  rewrite (Hsymmetric i j), (Hsymmetric i p), (Hsymmetric j p) by auto with datatypes.
  unfold Rdiv; ring.
Qed.

Lemma quadratic_cons {T} (p : T) I A v :
  symmetric_on (p :: I) A ->
  quadratic (p :: I) A v = A p p * v p * v p + 2 * dot I (A p) v * v p + quadratic I A v.
Proof.
  intros Hsymmetric.
  unfold quadratic, bilinear_form.
  simpl; rewrite <- sum_plus.
  enough (\sum_(j <- I) v p * v j * A p j + \sum_(j <- I) v j * v p * A j p
          = 2 * dot I (A p) v * v p) by lra.
  unfold dot.
  termwise; rewrite (Hsymmetric i p) by auto with datatypes; ring.
Qed.

(** Completing the square. *)
Lemma quadratic_eliminated {T} (p : T) I A v :
  symmetric_on (p :: I) A -> A p p <> 0 ->
  quadratic (p :: I) A v
  = A p p * (v p + dot I (A p) v / A p p)² + quadratic I (eliminated A p) v.
Proof.
  intros Hsymmetric Hpivot.
  unfold eliminated.
  rewrite quadratic_cons, quadratic_minus by exact Hsymmetric.
  replace (quadratic I (fun i j => _ * _) v) with (dot I (A p) v * (dot I (A p) v * / A p p)).
  - unfold Rsqr.
    now field.
  - unfold quadratic, bilinear_form, dot at 1.
    rewrite sum_mult_r; apply sum_ext; intros i Hi.
    unfold dot.
    termwise; rewrite (Hsymmetric i p) by auto with datatypes; now field.
Qed.

(** v with t for its entry p. *)
Definition with_entry (v : nat -> R) p t i := if Nat.eq_dec i p then t else v i.

Lemma entry_set v p t : with_entry v p t p = t.
Proof. unfold with_entry; now destruct Nat.eq_dec. Qed.

Section Fresh.
  Variables (p : nat) (I : list nat).
  Hypothesis Hfresh : ~ In p I.

  Lemma entry_kept v t i : In i I -> with_entry v p t i = v i.
  Proof. unfold with_entry; now destruct Nat.eq_dec as [-> |]. Qed.

  Lemma dot_kept a v t : dot I a (with_entry v p t) = dot I a v.
  Proof. unfold dot; termwise; now rewrite entry_kept. Qed.

  Lemma quadratic_kept A v t : quadratic I A (with_entry v p t) = quadratic I A v.
  Proof. unfold quadratic, bilinear_form; termwise; now rewrite !entry_kept. Qed.

  Variable A : nat -> nat -> R.
  Hypothesis Hsymmetric : symmetric_on (p :: I) A.

  (** Entry p is t away from where it makes the form least. *)
  Definition completed v t := with_entry v p (t - dot I (A p) v / A p p).

  Lemma quadratic_completed v t :
    A p p <> 0 ->
    quadratic (p :: I) A (completed v t) = A p p * t * t + quadratic I (eliminated A p) v.
  Proof.
    intros Hpivot.
    unfold completed.
    rewrite quadratic_eliminated, entry_set, dot_kept, quadratic_kept by assumption.
    unfold Rsqr; ring.
  Qed.

  Lemma eliminated_psd : A p p <> 0 -> psd (p :: I) A -> psd I (eliminated A p).
  Proof.
    intros Hpivot Hpsd v.
    generalize (Hpsd (completed v 0)).
    rewrite quadratic_completed by exact Hpivot; lra.
  Qed.

  Lemma quadratic_unit : quadratic (p :: I) A (with_entry (fun _ => 0) p 1) = A p p.
  Proof.
    rewrite quadratic_cons, entry_set, dot_kept, quadratic_kept by exact Hsymmetric.
    unfold quadratic, bilinear_form, dot.
    rewrite !sum_zero; intros; try apply sum_zero; intros; ring.
  Qed.
End Fresh.

(** A PSD matrix whose determinant is not 0 has a positive first pivot. *)
Lemma positive_pivot (p : nat) I A :
  ~ In p I -> symmetric_on (p :: I) A -> psd (p :: I) A -> det (p :: I) A <> 0 -> 0 < A p p.
Proof.
  intros Hfresh Hsymmetric Hpsd Hregular.
  pose proof (Hpsd (with_entry (fun _ => 0) p 1)) as Hdiagonal.
  rewrite quadratic_unit in Hdiagonal by assumption.
  destruct Hdiagonal as [Hpositive | Hzero]; [exact Hpositive |].
  assert (Hrow : dot I (A p) (A p) * dot I (A p) (A p) <= A p p * quadratic I A (A p)).
  { apply discriminant; [lra | intros t].
    generalize (Hpsd (with_entry (A p) p t)).
    now rewrite quadratic_cons, entry_set, dot_kept, quadratic_kept. }
  contradict Hregular; apply det_zero_row; intros j [<- | Hj]; [easy |].
  assert (Hterm : A p j * A p j <= dot I (A p) (A p)).
  { apply (term_le_sum I (fun j => A p j * A p j)); [intros; apply Rle_0_sqr | exact Hj]. }
  rewrite <- Hzero in Hrow.
  assert (Hnull : dot I (A p) (A p) = 0) by nra.
  nra.
Qed.
