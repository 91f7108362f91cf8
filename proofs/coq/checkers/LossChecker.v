(** The formulas of Losses.v again, on rationals and intervals, each shown to enclose its twin. *)

From RKHS Require Export Losses Intervals.

Definition real_loss (l : loss Q) : loss R :=
  match l with
  | Absolute => Absolute
  | Pinball tau => Pinball (Q2R tau)
  | EpsilonInsensitive eps => EpsilonInsensitive (Q2R eps)
  | Huber delta => Huber (Q2R delta)
  | Squared => Squared
  | Hinge => Hinge
  end.

Definition real_form (form : dual_form Q) : dual_form R :=
  DualForm (option_map (fun ends => (Q2R (fst ends), Q2R (snd ends))) (box form))
           (option_map Q2R (epsilon form)) (option_map Q2R (curvature form)).

Definition qvalid_loss (l : loss Q) y :=
  match l with
  | Pinball tau => Qle_bool 0 tau && Qle_bool tau 1
  | EpsilonInsensitive parameter | Huber parameter => Qle_bool 0 parameter
  | Hinge => Qeq_bool y 1 || Qeq_bool y (-1 # 1)
  | Absolute | Squared => true
  end.

Definition qform_of (l : loss Q) y : dual_form Q :=
  match l with
  | Absolute => DualForm (Some (-1 # 1, 1)) None None
  | Pinball tau => DualForm (Some (qsub tau 1, tau)) None None
  | EpsilonInsensitive eps => DualForm (Some (-1 # 1, 1)) (Some eps) None
  | Huber delta => DualForm (Some (- delta, delta)) None (Some 1)
  | Squared => DualForm None None (Some (1 # 2))
  | Hinge => DualForm (Some (qmin y 0, qmax y 0)) None None
  end%Q.

Lemma qvalid_loss_sound l y : qvalid_loss l y = true -> valid_loss (real_loss l) (Q2R y).
Proof. destruct l; cbn [qvalid_loss real_loss valid_loss]; now to_reals. Qed.

Lemma real_form_of l y : real_form (qform_of l y) = form_of (real_loss l) (Q2R y).
Proof. destruct l; unfold real_form; simpl; now to_reals. Qed.

Section Formulas.
  Variable form : dual_form Q.

  Definition qin_box u :=
    match box form with Some (lo, hi) => Qle_bool lo u && Qle_bool u hi | None => true end.

  Definition iclip u :=
    match box form with Some (lo, hi) => imin (imax u (exactly lo)) (exactly hi) | None => u end.

  Definition igain u v r :=
    (let slope := match curvature form with
                  | Some q => r - (v + u) * exactly q * exactly (1 # 2)
                  | None => r
                  end in
     match epsilon form with
     | Some eps => (v - u) * slope - exactly eps * (iabs v - iabs u)
     | None => (v - u) * slope
     end)%interval.

  Definition ishortfall u r :=
    let gain_at v := igain u (exactly v) r in
    match curvature form, box form, epsilon form with
    | Some q, _, _ => igain u (iclip (imul r (exactly (/ q)))) r
    | None, Some (lo, hi), None => imax (gain_at lo) (gain_at hi)
    | None, Some (lo, hi), Some _ => imax (imax (gain_at lo) (gain_at hi)) (gain_at 0%Q)
    | None, None, _ => gain_at 0%Q
    end.

  Lemma qin_box_sound u : qin_box u = true -> in_box (real_form form) (Q2R u).
  Proof.
    unfold qin_box, in_box; simpl.
    destruct (box form) as [[lo hi] |]; simpl; now to_reals.
  Qed.

  Lemma enclose_clip U u : encloses U u -> encloses (iclip U) (clip (real_form form) u).
  Proof.
    intros Hu; unfold iclip, clip; simpl.
    destruct (box form) as [[lo hi] |]; simpl; enclose.
  Qed.

  Lemma enclose_gain U V E u v r :
    encloses U u -> encloses V v -> encloses E r ->
    encloses (igain U V E) (gain (real_form form) u v r).
  Proof.
    intros Hu Hv Hr; unfold igain, gain; simpl.
    destruct (curvature form), (epsilon form); simpl; enclose.
  Qed.

  Lemma enclose_shortfall U E u r :
    valid_form (real_form form) -> encloses U u -> encloses E r ->
    encloses (ishortfall U E) (shortfall (real_form form) u r).
  Proof.
    intros [_ Hkind] Hu Hr; unfold ishortfall, shortfall; simpl in *.
    destruct (curvature form) as [q |]; simpl in *.
    - apply enclose_gain, Hr; [exact Hu |].
      apply enclose_clip; enclose.
      apply real_inv; destruct (epsilon form); simpl in Hkind; lra.
    - destruct (box form) as [[lo hi] |], (epsilon form); simpl; enclose.
      all: apply enclose_gain; enclose.
  Qed.
End Formulas.
