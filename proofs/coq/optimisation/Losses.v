(** The six losses and their common form, max over u in a box of u·r − ε|u| − q·u²/2: losses.py.

    The definitions follow [DualForm] line by line. The types take the numbers as a parameter, so
    that the checker can use them with rationals. *)

From RKHS Require Export Sums.

Record dual_form (A : Type) := DualForm {
  box : option (A * A);
  epsilon : option A;
  curvature : option A }.

Arguments DualForm {A}.
Arguments box {A}.
Arguments epsilon {A}.
Arguments curvature {A}.

Section DualForm.
  Variable form : dual_form R.

  Definition in_box u := match box form with Some (lo, hi) => lo <= u <= hi | None => True end.

  (** The box holds 0; the whole line needs q; and no loss has both ε and q. *)
  Definition valid_form :=
    in_box 0 /\
    match curvature form, epsilon form with
    | Some q, None => 0 < q
    | None, Some eps => box form <> None /\ 0 <= eps
    | None, None => box form <> None
    | Some _, Some _ => False
    end.

  Definition clip u := match box form with Some (lo, hi) => Rmin (Rmax u lo) hi | None => u end.

  Definition gain u v r :=
    let slope := match curvature form with Some q => r - (v + u) * q * / 2 | None => r end in
    match epsilon form with
    | Some eps => (v - u) * slope - eps * (Rabs v - Rabs u)
    | None => (v - u) * slope
    end.

  Definition minorant u r := gain 0 u r.

  (** The largest gain over [_maximisers]. *)
  Definition shortfall u r :=
    match curvature form, box form, epsilon form with
    | Some q, _, _ => gain u (clip (r / q)) r
    | None, Some (lo, hi), None => Rmax (gain u lo r) (gain u hi r)
    | None, Some (lo, hi), Some _ => Rmax (Rmax (gain u lo r) (gain u hi r)) (gain u 0 r)
    | None, None, _ => gain u 0 r
    end.

  Definition value r := shortfall 0 r.

  (** [_largest_slope] of certify/band.py. *)
  Definition largest_slope r :=
    let tube := match epsilon form with Some eps => eps | None => 0 end in
    match curvature form, box form with
    | Some q, _ => clip (r / q)
    | None, Some (lo, hi) =>
        (if Rle_dec tube r then hi else 0) + (if Rle_dec (- tube) r then 0 else lo)
    | None, None => 0
    end.

  Lemma gain_difference u v r : gain u v r = minorant v r - minorant u r.
  Proof.
    unfold minorant, gain.
    destruct (curvature form), (epsilon form); lra.
  Qed.

  Lemma minorant_affine u r s : minorant u r = minorant u s + u * (r - s).
  Proof.
    unfold minorant, gain.
    destruct (curvature form), (epsilon form); lra.
  Qed.

  Lemma minorant_zero r : minorant 0 r = 0.
  Proof. unfold minorant; rewrite gain_difference; ring. Qed.

  (** The factored [shortfall] is loss(r) − minorant(u, r), for every u. *)
  Theorem shortfall_is_difference u r : shortfall u r = value r - minorant u r.
  Proof.
    unfold value, shortfall.
    destruct (curvature form), (box form) as [[lo hi] |], (epsilon form).
    all: rewrite !gain_difference, !minorant_zero.
    all: by_cases; lra.
  Qed.

  Hypothesis Hvalid : valid_form.

  Lemma clip_in_box u : in_box (clip u).
  Proof.
    destruct Hvalid as [Hzero _]; unfold in_box, clip in *.
    destruct (box form) as [[lo hi] |]; [by_cases; lra | exact I].
  Qed.

  Lemma shrink_in_box u t : in_box u -> 0 <= t <= 1 -> in_box (t * u).
  Proof.
    destruct Hvalid as [Hzero _]; unfold in_box in *.
    destruct (box form) as [[lo hi] |]; [nra | trivial].
  Qed.

  (** One goal for each of the four kinds of valid form, with the definitions laid open. *)
  Local Ltac each_kind :=
    revert Hvalid;
    unfold valid_form, value, shortfall, minorant, gain, largest_slope, clip, in_box;
    destruct (curvature form) as [q |], (box form) as [[lo hi] |], (epsilon form) as [eps |];
    intros [Hzero Hkind]; try tauto; rewrite ?Rabs_R0.

  (** No point of the box does better than [_maximisers]. *)
  Theorem minorant_le_value u r : in_box u -> minorant u r <= value r.
  Proof.
    each_kind; intros Hu.
    1, 2: set (t := r / q); replace r with (q * t) by (unfold t; field; lra).
    - assert (Hnearest : let v := Rmin (Rmax t lo) hi in 0 <= (v - u) * (2 * t - v - u)).
      { simpl; pose proof (Rle_0_sqr (t - u)); unfold Rsqr in *; by_cases; nra. }
      simpl in Hnearest; nra.
    - pose proof (Rle_0_sqr (t - u)); unfold Rsqr in *; nra.
    - rewrite (Rabs_left1 lo), (Rabs_pos_eq hi), !Rmax_Rle by lra.
      destruct (Rle_dec 0 u), (Rle_dec eps r), (Rle_dec r (- eps)); by_cases.
      all: first [ right; nra | left; left; nra | left; right; nra ].
    - apply Rmax_Rle; destruct (Rle_dec 0 r); [right | left]; nra.
  Qed.

  Lemma largest_slope_in_box r : in_box (largest_slope r).
  Proof. each_kind; by_cases; lra. Qed.

  (** The maximum is attained, at [largest_slope]. *)
  Theorem value_attained r : value r = minorant (largest_slope r) r.
  Proof.
    each_kind.
    - rewrite (Rabs_left1 lo), (Rabs_pos_eq hi) by lra.
      destruct (Rle_dec eps r), (Rle_dec (- eps) r); by_cases; nra.
    - by_cases; nra.
  Qed.

  Lemma largest_slope_monotone r s : r <= s -> largest_slope r <= largest_slope s.
  Proof.
    each_kind; intros Hle.
    1, 2: assert (r / q <= s / q) by (apply Rmult_le_compat_r; auto with real).
    all: by_cases; lra.
  Qed.

  (** The loss lies above each of its tangents. *)
  Lemma value_tangent r s : value r + largest_slope r * (s - r) <= value s.
  Proof.
    rewrite (value_attained r), <- minorant_affine.
    apply minorant_le_value, largest_slope_in_box.
  Qed.

  Theorem value_convex r s t :
    0 <= t <= 1 -> value ((1 - t) * r + t * s) <= (1 - t) * value r + t * value s.
  Proof.
    intros Ht.
    pose proof (value_tangent ((1 - t) * r + t * s) r) as Hr.
    pose proof (value_tangent ((1 - t) * r + t * s) s) as Hs.
    apply (Rmult_le_compat_l (1 - t)) in Hr; [| lra].
    apply (Rmult_le_compat_l t) in Hs; lra.
  Qed.

  Theorem value_nonneg r : 0 <= value r.
  Proof.
    rewrite <- (minorant_zero r).
    apply minorant_le_value, Hvalid.
  Qed.
End DualForm.

Inductive loss (A : Type) :=
  | Absolute
  | Pinball (tau : A)
  | EpsilonInsensitive (eps : A)
  | Huber (delta : A)
  | Squared
  | Hinge.

Arguments Absolute {A}.
Arguments Pinball {A}.
Arguments EpsilonInsensitive {A}.
Arguments Huber {A}.
Arguments Squared {A}.
Arguments Hinge {A}.

(** The losses as they are usually written. *)
Definition loss_value (l : loss R) y prediction :=
  let r := y - prediction in
  match l with
  | Absolute => Rabs r
  | Pinball tau => Rmax (tau * r) ((tau - 1) * r)
  | EpsilonInsensitive eps => Rmax 0 (Rabs r - eps)
  | Huber delta => if Rle_dec (Rabs r) delta then r * r / 2 else delta * (Rabs r - delta / 2)
  | Squared => r * r
  | Hinge => Rmax 0 (1 - y * prediction)
  end.

Definition valid_loss (l : loss R) y :=
  match l with
  | Pinball tau => 0 <= tau <= 1
  | EpsilonInsensitive eps => 0 <= eps
  | Huber delta => 0 <= delta
  | Hinge => y = 1 \/ y = -1
  | Absolute | Squared => True
  end.

(** [Loss.dual_form]. *)
Definition form_of (l : loss R) y :=
  match l with
  | Absolute => DualForm (Some (-1, 1)) None None
  | Pinball tau => DualForm (Some (tau - 1, tau)) None None
  | EpsilonInsensitive eps => DualForm (Some (-1, 1)) (Some eps) None
  | Huber delta => DualForm (Some (- delta, delta)) None (Some 1)
  | Squared => DualForm None None (Some (/ 2))
  | Hinge => DualForm (Some (Rmin y 0, Rmax y 0)) None None
  end.

Theorem form_of_valid l y : valid_loss l y -> valid_form (form_of l y).
Proof.
  destruct l; unfold valid_form, in_box; simpl; intros Hloss.
  all: repeat split; try discriminate; by_cases; lra.
Qed.

(** Each dual form gives its loss. *)
Theorem form_of_value l y prediction :
  valid_loss l y -> value (form_of l y) (y - prediction) = loss_value l y prediction.
Proof.
  destruct l; unfold value, shortfall, gain, clip; simpl; intros Hloss.
  - by_cases; lra.
  - by_cases; lra.
  - by_cases; nra.
  - replace ((y - prediction) / 1) with (y - prediction) by field.
    generalize (y - prediction); intros r; by_cases; nra.
  - field.
  - destruct Hloss as [-> | ->]; by_cases; lra.
Qed.
