(** An executable [certify_gap] and [verify] over the rationals, proved sound in the reals. *)

From RKHS Require Export Gap Certificate KernelChecker.

Section Checker.
  Context {X : Type} (C : certificate X) (gram : X -> X -> interval).

  Local Notation I := (samples C).
  Local Notation qform s := (qform_of (loss_used C) (outcome s)).

  Definition qshare : sample X -> Q :=
    let total := qsum I weight in fun s => qdiv (weight s) total.

  (** u = 2λa/p, clipped and balanced as in Python. It is not trusted: [admissible] tests it.
      Where Python avoids a division by 0, the rationals' x/0 = 0 gives the same terms. *)
  Definition dual_point (p : sample X -> Q) : sample X -> Q :=
    let u s := lower (iclip (qform s) (exactly (qdiv ((2 # 1) * lambda C * coef s) (p s)))) in
    let above s := qmax (u s) 0 in
    let below s := qmax (- u s) 0 in
    let up := qsum I (fun s => qmul (p s) (above s)) in
    let down := qsum I (fun s => qmul (p s) (below s)) in
    if with_intercept C then fun s => qdiv (above s * down - below s * up) (qmax up down) else u.

  Definition admissible (p u : sample X -> Q) :=
    qlt_bool 0 (lambda C)
    && qlt_bool 0 (qsum I weight)
    && forallb (fun s => Qle_bool 0 (weight s) && qvalid_loss (loss_used C) (outcome s)
                         && qin_box (qform s) (u s)) I
    && Qeq_bool (if with_intercept C then qsum I (fun s => qmul (p s) (u s)) else intercept C) 0.

  (** [_gap_terms]: the anchor, the shortfall and the drift. *)
  Definition gap_terms (p u : sample X -> Q) :=
    let fitted s := isum I (fun t => iscale (coef t) (gram (input t) (input s))) in
    let table := map (fun s => (s, fitted s)) I in
    let centred s := exactly (qsub (outcome s) (intercept C)) in
    let d s := qabs (lambda C * coef s - p s * u s * (1 # 2)) in
    (isum table (fun '(s, value) =>
       iadd (iscale (p s) (igain (qform s) (exactly 0) (exactly (u s)) (centred s)))
            (iscale (lambda C * coef s - p s * u s) value)),
     isum table (fun '(s, value) =>
       iscale (p s) (ishortfall (qform s) (exactly (u s)) (isub (centred s) value))),
     imul (iscale (qsum I d) (isum I (fun s => iscale (d s) (gram (input s) (input s)))))
          (exactly (/ lambda C))).

  (** [certify_gap]: upper bounds on J(solution) and on the gap, and a lower bound on every J. *)
  Record gap_bounds := { primal : Q; dual : Q; gap : Q }.

  Definition certify_gap : option gap_bounds :=
    let p := qshare in
    let u := dual_point p in
    if admissible p u then
      let '(anchor, shortfall, drift) := gap_terms p u in
      let primal := upper (iadd anchor shortfall) in
      let dual := qmax (lower (isub anchor drift)) 0 in
      Some {| primal := primal; dual := dual;
              gap := qmin (upper (iadd shortfall drift)) (qsub primal dual) |}
    else None.

  Definition check_gap :=
    match certify_gap with
    | Some found => Qle_bool (objective_lower C) (dual found)
                    && Qle_bool (primal found) (objective_upper C)
                    && Qle_bool (gap found) (gap_bound C)
    | None => false
    end.

  Context {H : space} (section : X -> H).

  Definition gram_encloses :=
    forall s t, In s I -> In t I ->
      encloses (gram (input s) (input t)) (inner (section (input s)) (section (input t))).

  Definition real_problem : problem H (sample X) := {|
    rows := I;
    feature s := section (input s);
    target s := Q2R (outcome s);
    share s := Q2R (qshare s);
    form s := real_form (qform s);
    lam := Q2R (lambda C);
    has_intercept := with_intercept C |}.

  Local Notation a := (fun s : sample X => Q2R (coef s)).
  Local Notation b := (Q2R (intercept C)).

  Lemma admissible_sound u :
    admissible qshare u = true ->
    well_posed real_problem /\ feasible real_problem (fun s => Q2R (u s)) /\ allowed real_problem b
    /\ forall g c, stated_objective C section g c = objective real_problem g c.
  Proof.
    unfold admissible; to_reals; rewrite forallb_forall.
    intros [[[Hlambda Htotal] Hrows] Hintercept].
    assert (Hshare : forall s, Q2R (qshare s) = Q2R (weight s) / (\sum_(t <- I) Q2R (weight t))).
    { intros s; unfold qshare; rewrite real_div; to_reals; [reflexivity | lra]. }
    assert (Hrow : forall s, In s I ->
      0 <= Q2R (weight s) /\ valid_loss (real_loss (loss_used C)) (Q2R (outcome s))
      /\ in_box (real_form (qform s)) (Q2R (u s))).
    { intros s Hs; generalize (Hrows s Hs); to_reals.
      intuition auto using qvalid_loss_sound, qin_box_sound. }
    split; [split | split; [split | split]]; cbn [real_problem rows share form lam has_intercept].
    - exact Hlambda.
    - intros s Hs; rewrite Hshare; apply div_nonneg; [now apply Hrow | exact Htotal].
    - intros s Hs; rewrite real_form_of; now apply form_of_valid, Hrow.
    - intros s Hs; now apply Hrow.
    - intros Hwith; rewrite Hwith, real_sum in Hintercept; rewrite <- Hintercept.
      apply sum_ext; intros s _; now to_reals.
    - intros Hwithout; cbn in Hwithout; now rewrite Hwithout in Hintercept.
    - intros g c; apply Rplus_eq_compat_r; unfold Rdiv; rewrite sum_mult_r.
      apply sum_ext; intros s Hs; unfold residual; cbn [real_problem share form target feature].
      rewrite Hshare, real_form_of, <- form_of_value by now apply Hrow.
      replace (Q2R (outcome s) - c - inner g (section (input s)))
        with (Q2R (outcome s) - (inner g (section (input s)) + c)) by ring.
      unfold Rdiv; ring.
  Qed.

  Lemma gap_terms_enclose u :
    gram_encloses -> well_posed real_problem ->
    let '(A, shortfall, D) := gap_terms qshare u in
    encloses A (anchor real_problem a b (fun s => Q2R (u s)))
    /\ encloses shortfall (total_shortfall real_problem a b (fun s => Q2R (u s)))
    /\ encloses D (drift real_problem a (fun s => Q2R (u s))).
  Proof.
    intros Hgram Hposed.
    assert (Hfitted : forall s, In s I ->
      encloses (isum I (fun t => iscale (coef t) (gram (input t) (input s))))
               (inner (candidate C section) (section (input s)))).
    { intros s Hs; unfold candidate; rewrite inner_combination; enclose; now apply Hgram. }
    unfold gap_terms, anchor, total_shortfall, drift, residual; rewrite !isum_map.
    cbn [real_problem rows share form lam target feature]; split; [| split].
    - apply enclose_sum; intros s Hs; specialize (Hfitted s Hs); enclose.
      apply enclose_gain; enclose.
    - apply enclose_sum; intros s Hs; specialize (Hfitted s Hs); enclose.
      apply enclose_shortfall; [now apply Hposed | |]; enclose.
    - enclose.
      + to_reals; apply sum_ext; intros s _; now to_reals.
      + now apply Hgram.
      + apply real_inv, Rgt_not_eq, Hposed.
  Qed.

  (** If the checker accepts, the certificate's claim holds in every space whose Gram matrix lies
      within [gram]. *)
  Theorem check_gap_sound : check_gap = true -> gram_encloses -> certified C section.
  Proof.
    unfold check_gap, certify_gap; generalize (dual_point qshare); intros u Haccepted Hgram.
    destruct (admissible qshare u) eqn:Hadmissible; [| discriminate].
    destruct (admissible_sound u Hadmissible) as (Hposed & Hfeasible & Hb & Hobjective).
    pose proof (gap_terms_enclose u Hgram Hposed) as Hterms.
    destruct (gap_terms qshare u) as [[A shortfall] D]; unfold encloses in Hterms.
    revert Haccepted; cbn [primal dual gap iadd isub lower upper]; to_reals; intros Haccepted.
    pose proof (primal_identity real_problem a b (fun s => Q2R (u s))) as Hprimal.
    change (combination _ _ _) with (candidate C section) in Hprimal.
    unfold certified; rewrite Hobjective.
    split; [exact Hb | split; [lra |]].
    intros g c Hc; rewrite Hobjective.
    pose proof (proj1 (gap_theorem real_problem Hposed a b _ g c Hfeasible Hb Hc)) as Hdual.
    pose proof (objective_nonneg real_problem Hposed g c) as Hnonneg.
    revert Haccepted; by_cases; lra.
  Qed.
End Checker.

(** The kernel's values are bounded inside Coq, at each precision in turn until one suffices. *)
Definition check_with_kernel precisions d k (C : certificate (list Q)) :=
  match find (fun bits => check_gap C (kernel_bounds bits d k)) precisions with
  | Some _ => valid_kernel k
  | None => false
  end.

(** The kernel is PSD, so it has an RKHS; and the claim holds in every space that reproduces it. *)
Definition certified_for_kernel d k (C : certificate (list Q)) :=
  psd_kernel (real_kernel d k)
  /\ forall (H : space) (section : point -> H),
       reproduces (real_kernel d k) section -> certified C (fun x => section (real_point x)).

Theorem check_with_kernel_sound precisions d k C :
  check_with_kernel precisions d k C = true -> certified_for_kernel d k C.
Proof.
  unfold check_with_kernel.
  destruct (find _ precisions) as [bits |] eqn:Hfound; [intros Hvalid | discriminate].
  split; [now apply valid_kernel_psd |].
  intros H section Hreproduces.
  apply (check_gap_sound C (kernel_bounds bits d k)); [apply (find_some _ _ Hfound) |].
  intros s t _ _; rewrite Hreproduces; now apply kernel_bounds_enclose.
Qed.

(** For any other kernel, inputs are row numbers in a table of bounds on its lower triangle. *)
Definition tabulated (table : list (list interval)) i j :=
  nth (Nat.min i j) (nth (Nat.max i j) table []) (exactly 0).

(** The claim holds in every space whose Gram matrix lies within the table. *)
Definition certified_for_table table (C : certificate nat) :=
  forall (H : space) (section : nat -> H),
    gram_encloses C (tabulated table) section -> certified C section.

Theorem check_with_table_sound table C :
  check_gap C (tabulated table) = true -> certified_for_table table C.
Proof. intros Haccepted H section; now apply check_gap_sound. Qed.
