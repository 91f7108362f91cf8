(** What a proof or a witness shows about a matrix: core/certify/psd. *)

From RKHS Require Export Sums.

Section Matrices.
  (** A matrix is a function of two indices, read on the list I. *)
  Context {T : Type}.
  Implicit Types (I : list T) (A S : T -> T -> R) (v w : T -> R).

  (** vᵀAw, for v on the rows I and w on the columns J. *)
  Definition bilinear_form I J A v w := \sum_(i <- I) \sum_(j <- J) v i * w j * A i j.
  Definition quadratic I A v := bilinear_form I I A v v.
  Definition psd I A := forall v, 0 <= quadratic I A v.
  Definition symmetric_on I A := forall i j, In i I -> In j I -> A i j = A j i.

  (** Σₗ wₗ·UᵢₗUⱼₗ. With every wₗ = 1 this is UUᵀ. *)
  Definition outer {C} (columns : list C) (weight : C -> R) (U : T -> C -> R) i j :=
    \sum_(l <- columns) weight l * (U i l * U j l).

  Lemma quadratic_minus I A S v :
    quadratic I (fun i j => A i j - S i j) v = quadratic I A v - quadratic I S v.
  Proof. unfold quadratic, bilinear_form; termwise; ring. Qed.

  Lemma outer_psd {C} I (columns : list C) weight U :
    (forall l, In l columns -> 0 <= weight l) -> psd I (outer columns weight U).
  Proof.
    unfold outer; induction columns as [| l columns IH]; intros Hweight v.
    - apply sum_nonneg; intros i _.
      apply sum_nonneg; intros j _; simpl; lra.
    - specialize (IH (fun l Hl => Hweight l (or_intror Hl)) v).
      pose proof (Rmult_le_pos _ _ (Hweight l (or_introl eq_refl))
                                   (Rle_0_sqr (\sum_(i <- I) v i * U i l))) as Hsquare.
      apply Rle_trans with (1 := Rplus_le_le_0_compat _ _ Hsquare IH).
      right; unfold Rsqr, quadratic, bilinear_form; simpl.
      rewrite (sum_mult_r I), sum_mult_l, sum_plus; apply sum_ext; intros i _.
      rewrite !(sum_mult_l I), sum_plus; apply sum_ext; intros j _; ring.
  Qed.

  Lemma symmetric_average I A v :
    symmetric_on I A ->
    \sum_(i <- I) v i * v i * (\sum_(j <- I) A i j)
    = \sum_(i <- I) \sum_(j <- I) (v i * v i + v j * v j) / 2 * A i j.
  Proof.
    intros Hsymmetric; set (half i j := v i * v i / 2 * A i j).
    transitivity (\sum_(i <- I) \sum_(j <- I) half i j + \sum_(i <- I) \sum_(j <- I) half j i).
    - rewrite (sum_swap I I (fun i j => half j i)); termwise; unfold half; field.
    - termwise; unfold half; rewrite Hsymmetric by assumption; field.
  Qed.

  Lemma entry_bound x y entry bound :
    Rabs entry <= bound -> 0 <= x * y * entry + (x * x + y * y) / 2 * bound.
  Proof.
    rewrite abs_le_iff; intros Hentry.
    generalize (Rle_0_sqr (x + y)), (Rle_0_sqr (x - y)); unfold Rsqr; nra.
  Qed.

  (** Gershgorin: if |A − Â| ≤ E entry by entry and 2Âᵢᵢ ≥ Σⱼ (|Â| + E)ᵢⱼ, then A is PSD. *)
  Theorem dominant_psd I A computed error :
    symmetric_on I computed -> symmetric_on I error ->
    (forall i j, In i I -> In j I -> Rabs (A i j - computed i j) <= error i j) ->
    (forall i, In i I -> \sum_(j <- I) (Rabs (computed i j) + error i j) <= 2 * computed i i) ->
    psd I A.
  Proof.
    intros Hcomputed Herror Hclose Hdominant v.
    set (size i j := Rabs (computed i j) + error i j).
    assert (Hsize : symmetric_on I size).
    { intros i j Hi Hj; unfold size; now rewrite (Hcomputed i j), (Herror i j). }
    pose proof (symmetric_average I size v Hsize) as Haverage.
    enough (\sum_(i <- I) v i * v i * (\sum_(j <- I) size i j)
            <= quadratic I A v
               + \sum_(i <- I) \sum_(j <- I) (v i * v i + v j * v j) / 2 * size i j) by lra.
    unfold quadratic, bilinear_form; rewrite sum_plus.
    apply sum_le; intros i Hi; rewrite sum_plus.
    (* Each term on the right is non-negative, and the one with j = i suffices. *)
    eapply Rle_trans; [| apply term_le_sum with (2 := Hi)].
    - specialize (Hdominant i Hi); specialize (Hclose i i Hi Hi).
      assert (\sum_(j <- I) size i j <= A i i + size i i).
      { apply Rle_trans with (1 := Hdominant); revert Hclose; unfold size; by_cases; lra. }
      generalize (Rle_0_sqr (v i)); unfold Rsqr; nra.
    - intros j Hj; apply entry_bound.
      generalize (Hclose i j Hi Hj); unfold size; by_cases; lra.
  Qed.

  (** [residual_is_dominant]: the same test on the computed A − UUᵀ proves A PSD, whatever U is. *)
  Theorem residual_dominant_psd {C} I A (columns : list C) weight U computed error :
    (forall l, In l columns -> 0 <= weight l) ->
    symmetric_on I computed -> symmetric_on I error ->
    (forall i j, In i I -> In j I ->
       Rabs (A i j - outer columns weight U i j - computed i j) <= error i j) ->
    (forall i, In i I -> \sum_(j <- I) (Rabs (computed i j) + error i j) <= 2 * computed i i) ->
    psd I A.
  Proof.
    intros Hweight Hcomputed Herror Hclose Hdominant v.
    pose proof (dominant_psd I _ computed error Hcomputed Herror Hclose Hdominant v) as Hresidual.
    rewrite quadratic_minus in Hresidual.
    pose proof (outer_psd I columns weight U Hweight v); lra.
  Qed.

  (** [PsdClaim.scaled]: S is PSD if diag(d)·S·diag(d) is. *)
  Theorem scaling_psd I S d :
    (forall i, In i I -> d i <> 0) -> psd I (fun i j => d i * d j * S i j) -> psd I S.
  Proof.
    intros Hd Hscaled v.
    apply Rle_trans with (1 := Hscaled (fun i => v i / d i)).
    right; unfold quadratic, bilinear_form; termwise; field; auto.
  Qed.

  (** It may round the diagonal down: raising the diagonal keeps a matrix PSD. *)
  Theorem larger_diagonal_psd (eq_dec : forall i j : T, {i = j} + {i <> j}) I A S :
    (forall i, In i I -> A i i <= S i i) -> (forall i j, i <> j -> A i j = S i j) ->
    psd I A -> psd I S.
  Proof.
    intros Hdiagonal Hothers Hpsd v; apply Rle_trans with (1 := Hpsd v).
    apply sum_le; intros i Hi.
    apply sum_le; intros j _.
    destruct (eq_dec i j) as [<- | Hdifferent]; [| rewrite Hothers by exact Hdifferent; lra].
    apply Rmult_le_compat_l; [apply Rle_0_sqr | now apply Hdiagonal].
  Qed.

  (** Rows and columns of zeros can be left out. *)
  Theorem zero_rows_psd I S keep :
    (forall i j, In i I -> In j I -> keep i = false -> S i j = 0 /\ S j i = 0) ->
    psd (filter keep I) S -> psd I S.
  Proof.
    intros Hzero Hkept v.
    assert (Hfilter : forall f, (forall i, In i I -> keep i = false -> f i = 0) ->
                                sum (filter keep I) f = sum I f).
    { clear; induction I as [| i I IH]; simpl; intros f Hf; [reflexivity |].
      rewrite <- IH by auto.
      destruct (keep i) eqn:Hkeep; simpl; [| rewrite (Hf i) by auto]; ring. }
    apply Rle_trans with (1 := Hkept v); right; unfold quadratic, bilinear_form.
    rewrite Hfilter.
    - apply sum_ext; intros i Hi.
      apply Hfilter; intros j Hj Hdropped.
      rewrite (proj2 (Hzero j i Hj Hi Hdropped)); ring.
    - intros i Hi Hdropped.
      apply sum_zero; intros j [Hj _]%filter_In.
      rewrite (proj1 (Hzero i j Hi Hj Hdropped)); ring.
  Qed.

  (** So can repeats: [first i] is a kept row that equals row i. *)
  Theorem repeated_rows_psd (eq_dec : forall i j : T, {i = j} + {i <> j}) I kept S first :
    NoDup kept -> (forall i, In i I -> In (first i) kept) ->
    (forall i j, In i I -> In j I -> S i j = S (first i) (first j)) ->
    psd kept S -> psd I S.
  Proof.
    intros Hdistinct Hfirst Hsame Hkept v.
    set (merged k := \sum_(i <- I) (if eq_dec (first i) k then v i else 0)).
    assert (Hmerged : forall f, \sum_(k <- kept) merged k * f k = \sum_(i <- I) v i * f (first i)).
    { intros f; unfold merged.
      rewrite (sum_ext _ _ _ (fun k _ => sum_mult_r _ _ _)), sum_swap.
      apply sum_ext; intros i Hi.
      rewrite (sum_single _ _ _ Hdistinct (Hfirst i Hi)).
      - now destruct (eq_dec (first i) (first i)).
      - intros k Hk; destruct (eq_dec (first i) k); [congruence | ring]. }
    apply Rle_trans with (1 := Hkept merged); right; unfold quadratic, bilinear_form.
    transitivity (\sum_(k <- kept) merged k * (\sum_(l <- kept) merged l * S k l)).
    { apply sum_ext; intros k _; rewrite sum_mult_l; apply sum_ext; intros l _; ring. }
    rewrite Hmerged; apply sum_ext; intros i Hi.
    rewrite Hmerged; termwise.
    rewrite <- Hsame by assumption; ring.
  Qed.

  (** [schur_complement]: for M = [[A, B], [Bᵀ, C]] on I ++ J, with AX = d·B and d > 0, M is PSD
      if A and d·C − BᵀX are. *)
  Theorem schur_complement_psd I J (M X : T -> T -> R) d :
    symmetric_on (I ++ J) M -> 0 < d ->
    (forall i j, In i I -> In j J -> \sum_(l <- I) M i l * X l j = d * M i j) ->
    psd I M -> psd J (fun j k => d * M j k - \sum_(i <- I) M i j * X i k) -> psd (I ++ J) M.
  Proof.
    intros Hsymmetric Hd Hsolves Hhead Htail v.
    set (Xv i := \sum_(j <- J) X i j * v j).
    assert (Htranspose : forall K L w w', incl K (I ++ J) -> incl L (I ++ J) ->
                                          bilinear_form K L M w w' = bilinear_form L K M w' w).
    { intros K L w w' HK HL; unfold bilinear_form; rewrite sum_swap.
      termwise; rewrite Hsymmetric by auto; ring. }
    assert (Hside : forall w, bilinear_form I I M w Xv = d * bilinear_form I J M w v).
    { intros w; unfold bilinear_form, Xv; rewrite sum_mult_l; apply sum_ext; intros i Hi.
      transitivity (\sum_(j <- J) \sum_(l <- I) w i * v j * (M i l * X l j)).
      - rewrite sum_swap; termwise; ring.
      - rewrite sum_mult_l; apply sum_ext; intros j Hj.
        rewrite <- sum_mult_l, Hsolves by assumption; ring. }
    assert (Hblocks : quadratic (I ++ J) M v
      = quadratic I M v + bilinear_form I J M v v + bilinear_form J I M v v + quadratic J M v).
    { unfold quadratic, bilinear_form.
      rewrite (sum_ext _ _ _ (fun i _ => sum_app _ _ _)), <- sum_plus, !sum_app; ring. }
    assert (Hshifted : quadratic I M (fun i => d * v i + Xv i)
      = d * d * quadratic I M v + d * bilinear_form I I M v Xv + d * bilinear_form I I M Xv v
        + bilinear_form I I M Xv Xv).
    { unfold quadratic, bilinear_form; clearbody Xv; termwise; ring. }
    assert (Hcomplement : quadratic J (fun j k => d * M j k - \sum_(i <- I) M i j * X i k) v
                          = d * quadratic J M v - bilinear_form J I M v Xv).
    { rewrite quadratic_minus; unfold quadratic, bilinear_form; f_equal; [termwise; ring |].
      apply sum_ext; intros j Hj.
      rewrite (sum_ext _ _ _ (fun k _ => sum_mult_l _ _ _)), sum_swap; unfold Xv.
      termwise; rewrite Hsymmetric by auto with datatypes; ring. }
    generalize (Hhead (fun i => d * v i + Xv i)), (Htail v).
    rewrite Hblocks, Hshifted, Hcomplement, (Htranspose I I Xv v), !Hside, !(Htranspose J I)
      by auto with datatypes.
    intros Hfirst Hsecond.
    apply (Rmult_le_reg_l (d * d)); nra.
  Qed.
End Matrices.

(** The exact question of [check_psd]. As there, the root of a negative number is 0. *)
Section Claim.
  Variables (n : nat) (K : nat -> nat -> R) (rtol atol : R).

  Definition close_pair i j := Rabs (K i j - K j i) <= rtol * sqrt (K i i * K j j) + atol.

  (** S = (K + Kᵀ)/2 + rtol·diag(K) + atol·I. *)
  Definition widened i j :=
    if Nat.eqb i j then K i i * (1 + rtol) + atol else (K i j + K j i) * / 2.

  Definition psd_claim :=
    (forall i j, In i (seq 0 n) -> In j (seq 0 n) -> close_pair i j) /\ psd (seq 0 n) widened.

  Lemma widened_symmetric i j : widened i j = widened j i.
  Proof.
    unfold widened; rewrite (Nat.eqb_sym j i).
    destruct (Nat.eqb_spec i j) as [-> | _]; ring.
  Qed.

  (** [asymmetric_pair] decides the first half without a root. *)
  Theorem asymmetric_pair_test i j :
    0 <= rtol ->
    let over := Rabs (K i j - K j i) - atol in
    close_pair i j <-> over <= 0 \/ over * over <= rtol * rtol * (K i i * K j j).
  Proof.
    intros Hrtol over; unfold close_pair.
    replace (Rabs (K i j - K j i)) with (over + atol) by (unfold over; ring).
    generalize (K i i * K j j); intros product.
    destruct (Rle_dec 0 product) as [Hnonneg | Hnegative].
    - rewrite <- (sqrt_sqrt product Hnonneg) at 2.
      pose proof (Rmult_le_pos _ _ Hrtol (sqrt_pos product)) as Hroom.
      replace (rtol * rtol * _) with (rtol * sqrt product * (rtol * sqrt product)) by ring.
      generalize dependent (rtol * sqrt product); intros room Hroom.
      destruct (Rle_dec over 0); split; nra.
    - replace (sqrt product) with 0
        by (unfold sqrt; destruct (Rcase_abs product); [reflexivity | exfalso; lra]).
      assert (rtol * rtol * product <= 0) by (assert (0 <= rtol * rtol); nra).
      split; [lra | intros [Hsmall | Hsmall]; nra].
  Qed.

  (** [negative_value] finds vᵀSv as vᵀKv plus what the tolerance adds to the diagonal. *)
  Theorem witness_refutes v :
    quadratic (seq 0 n) K v + \sum_(i <- seq 0 n) (widened i i - K i i) * (v i * v i) < 0 ->
    ~ psd_claim.
  Proof.
    intros Hnegative [_ Hpsd].
    apply (Rlt_not_le _ _ Hnegative), Rle_trans with (1 := Hpsd v); right.
    generalize (seq_NoDup n 0); generalize (seq 0 n); unfold quadratic, bilinear_form.
    intros I Hdistinct; induction Hdistinct as [| i I Hfresh _ IH]; simpl; [ring |].
    rewrite <- !sum_plus, IH.
    enough (\sum_(j <- I) v i * v j * widened i j + \sum_(j <- I) v j * v i * widened j i
            = \sum_(j <- I) v i * v j * K i j + \sum_(j <- I) v j * v i * K j i) by lra.
    rewrite !sum_plus; apply sum_ext; intros j Hj.
    rewrite (widened_symmetric j i); unfold widened.
    destruct (Nat.eqb_spec i j) as [-> | _]; [contradiction | field].
  Qed.
End Claim.
