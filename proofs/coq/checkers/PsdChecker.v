(** Executable checks of the evidence for and against [psd_claim], and their soundness. *)

From RKHS Require Export Psd Rationals.

Definition entry (M : list (list Q)) i j := nth j (nth i M []) 0%Q.

Section Checker.
  Variables (K : list (list Q)) (rtol atol : Q).

  Local Notation I := (seq 0 (length K)).
  Local Notation real_K := (fun i j => Q2R (entry K i j)).

  Definition claim_about := psd_claim (length K) real_K (Q2R rtol) (Q2R atol).

  Definition qwidened i j :=
    (if Nat.eqb i j then entry K i i * (1 + rtol) + atol
     else (entry K i j + entry K j i) * (1 # 2))%Q.

  Definition qclose_pair i j :=
    (let over := qabs (entry K i j - entry K j i) - atol in
     Qle_bool over 0 || Qle_bool (over * over) (rtol * rtol * (entry K i i * entry K j j)))%Q.

  (** diag(d)·S·diag(d) − U·diag(w)·Uᵀ. A float factor has every wₗ = 1; an exact one needs w. *)
  Definition qresidual (d w : list Q) (U : list (list Q)) i j :=
    (nth i d 0%Q * nth j d 0%Q * qwidened i j
     - qsum (seq 0 (length w)) (fun l => nth l w 0%Q * (entry U i l * entry U j l)))%Q.

  Definition check_factor d w U :=
    Qle_bool 0 rtol
    && forallb (Qle_bool 0) w
    && forallb (fun i =>
         forallb (qclose_pair i) I
         && qlt_bool 0 (nth i d 0%Q)
         && Qle_bool (qsum I (fun j => qabs (qresidual d w U i j)))
                     (qmul (2 # 1) (qresidual d w U i i))) I.

  Definition check_witness (v : list Q) :=
    (let Kv i := qsum I (fun j => nth i v 0%Q * nth j v 0%Q * entry K i j) in
     let added i := (qwidened i i - entry K i i) * (nth i v 0%Q * nth i v 0%Q) in
     qlt_bool (qsum I Kv + qsum I added) 0)%Q.

  Definition check_pair i j :=
    Qle_bool 0 rtol && Nat.ltb i (length K) && Nat.ltb j (length K) && negb (qclose_pair i j).

  Lemma real_widened i j : Q2R (qwidened i j) = widened real_K (Q2R rtol) (Q2R atol) i j.
  Proof. unfold qwidened, widened; destruct (Nat.eqb i j); now to_reals. Qed.

  Lemma real_close_pair i j :
    0 <= Q2R rtol -> qclose_pair i j = true <-> close_pair real_K (Q2R rtol) (Q2R atol) i j.
  Proof.
    intros Hrtol; rewrite (asymmetric_pair_test _ _ _ i j Hrtol).
    unfold qclose_pair; cbv zeta; now to_reals.
  Qed.

  Theorem check_factor_sound d w U : check_factor d w U = true -> claim_about.
  Proof.
    unfold check_factor; to_reals; rewrite !forallb_forall; intros [[Hrtol Hweights] Hrows].
    set (scale i := Q2R (nth i d 0%Q)).
    set (A i j := scale i * scale j * widened real_K (Q2R rtol) (Q2R atol) i j).
    set (product := outer (seq 0 (length w)) (fun l => Q2R (nth l w 0%Q))
                          (fun i l => Q2R (entry U i l))).
    assert (Hresidual : forall i j, Q2R (qresidual d w U i j) = A i j - product i j).
    { intros i j; unfold qresidual; to_reals; rewrite real_widened; f_equal.
      apply sum_ext; intros l _; now to_reals. }
    split.
    { intros i j Hi Hj; generalize (Hrows i Hi); to_reals; rewrite forallb_forall.
      intros [[Hclose _] _]; now apply real_close_pair, Hclose. }
    apply (scaling_psd _ _ scale).
    { intros i Hi; generalize (Hrows i Hi); to_reals; unfold scale; lra. }
    apply (residual_dominant_psd _ A (seq 0 (length w)) (fun l => Q2R (nth l w 0%Q))
             (fun i l => Q2R (entry U i l)) (fun i j => A i j - product i j) (fun _ _ => 0)).
    - intros l Hl%in_seq; rewrite <- (real_whole 0).
      apply real_le, Hweights, nth_In; lia.
    - intros i j _ _; unfold A, product, outer; rewrite widened_symmetric.
      f_equal; [ring | termwise; ring].
    - easy.
    - intros i j _ _; fold product; by_cases; lra.
    - intros i Hi; generalize (Hrows i Hi); to_reals; rewrite Hresidual; intros [_ Hdominant].
      apply Rle_trans with (2 := Hdominant), sum_le; intros j _.
      to_reals; rewrite Hresidual; lra.
  Qed.

  Theorem check_witness_sound v : check_witness v = true -> ~ claim_about.
  Proof.
    unfold check_witness; cbv zeta; to_reals; intros Hnegative.
    apply (witness_refutes _ _ _ _ (fun i => Q2R (nth i v 0%Q))).
    apply Rle_lt_trans with (2 := Hnegative); right; f_equal; apply sum_ext; intros i _; to_reals.
    - apply sum_ext; intros j _; now to_reals.
    - now rewrite real_widened.
  Qed.

  Theorem check_pair_sound i j : check_pair i j = true -> ~ claim_about.
  Proof.
    unfold check_pair; to_reals; rewrite !Nat.ltb_lt, negb_true_iff, <- not_true_iff_false.
    intros [[[Hrtol Hi] Hj] Hfar] [Hclose _].
    apply Hfar, real_close_pair, Hclose; [exact Hrtol | apply in_seq; lia ..].
  Qed.
End Checker.
