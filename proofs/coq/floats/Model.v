(** The standard model of float64: rounding to nearest, with gradual underflow.

    The model has no largest float. Binary64.v shows that IEEE 754 agrees with it on every
    operation whose result is finite. *)

From RKHS Require Export Sums.

Definition two_to (e : Z) := powerRZ 2 e.

(** The unit roundoff u, and the most that a result loses when it underflows. *)
Definition roundoff := / 2 ^ 53.
Definition underflow := two_to (-1075).

(** x is a whole multiple of 2ᵉ. *)
Definition on_grid e x := exists m : Z, x = IZR m * two_to e.

Definition is_float x := exists e, (-1074 <= e)%Z /\ on_grid e x /\ Rabs x <= two_to (e + 53).

(** [rnd] gives a nearest float, and ties may go either way. [next_down] and [next_up] are
    NumPy's nextafter. *)
Class rounding := {
  rnd : R -> R;
  next_down : R -> R;
  next_up : R -> R;
  rnd_float : forall x, is_float (rnd x);
  rnd_nearest : forall x y, is_float y -> Rabs (rnd x - x) <= Rabs (y - x);
  rnd_standard : forall x,
    Rabs (rnd x - x) <= Rmax (roundoff * Rmin (Rabs x) (Rabs (rnd x))) underflow;
  next_down_le : forall x, next_down (rnd x) <= x;
  next_up_ge : forall x, x <= next_up (rnd x) }.

Lemma two_to_pos e : 0 < two_to e.
Proof. apply powerRZ_lt; lra. Qed.

Lemma two_to_plus e f : two_to (e + f) = two_to e * two_to f.
Proof. apply powerRZ_add; lra. Qed.

Lemma two_to_whole e : (0 <= e)%Z -> two_to e = IZR (2 ^ e).
Proof.
  intros He.
  rewrite <- (Z2Nat.id e He), <- pow_IZR.
  symmetry; apply pow_powerRZ.
Qed.

Lemma two_to_le e f : (e <= f)%Z -> two_to e <= two_to f.
Proof.
  intros Hle.
  replace f with (e + (f - e))%Z by lia.
  rewrite two_to_plus, (two_to_whole (f - e)) by lia.
  assert (Hfactor : 1 <= IZR (2 ^ (f - e))).
  { apply IZR_le, (Zlt_le_succ 0), Z.pow_pos_nonneg; lia. }
  pose proof (two_to_pos e).
  nra.
Qed.

Lemma underflow_pos : 0 < underflow.
Proof. apply two_to_pos. Qed.

Lemma smallest_normal : two_to (-1022) = 2 ^ 53 * underflow.
Proof. exact (two_to_plus 53 (-1075)). Qed.

Lemma grid_finer e f x : (f <= e)%Z -> on_grid e x -> on_grid f x.
Proof.
  intros Hfiner [m ->].
  exists (m * 2 ^ (e - f))%Z.
  rewrite mult_IZR, <- two_to_whole, Rmult_assoc, <- two_to_plus by lia.
  do 2 f_equal; lia.
Qed.

Lemma grid_power e f : (e <= f)%Z -> on_grid e (two_to f).
Proof. intros Hle; apply (grid_finer f); [exact Hle | exists 1%Z; ring]. Qed.

Lemma grid_zero e : on_grid e 0.
Proof. exists 0%Z; ring. Qed.

Lemma grid_plus e x y : on_grid e x -> on_grid e y -> on_grid e (x + y).
Proof.
  intros [m ->] [n ->].
  exists (m + n)%Z; rewrite plus_IZR; ring.
Qed.

Lemma grid_opp e x : on_grid e x -> on_grid e (- x).
Proof.
  intros [m ->].
  exists (- m)%Z; rewrite opp_IZR; ring.
Qed.

Lemma grid_minus e x y : on_grid e x -> on_grid e y -> on_grid e (x - y).
Proof. intros Hx Hy; now apply grid_plus, grid_opp. Qed.

Lemma grid_mult e f x y : on_grid e x -> on_grid f y -> on_grid (e + f) (x * y).
Proof.
  intros [m ->] [n ->].
  exists (m * n)%Z; rewrite mult_IZR, two_to_plus; ring.
Qed.

Lemma float_on_grid x : is_float x -> on_grid (-1074) x.
Proof. intros (e & He & Hgrid & _); now apply (grid_finer e). Qed.

Lemma grid_float e x : on_grid (-1074) x -> on_grid e x -> Rabs x <= two_to (e + 53) -> is_float x.
Proof.
  intros Hfinest Hgrid Hsize.
  destruct (Z_le_gt_dec (-1074) e) as [Hcoarse | Hfine]; [now exists e |].
  exists (-1074)%Z; repeat split; [lia | exact Hfinest |].
  apply Rle_trans with (1 := Hsize), two_to_le; lia.
Qed.

Lemma float_zero : is_float 0.
Proof.
  apply (grid_float 0); try apply grid_zero.
  rewrite Rabs_R0; apply Rlt_le, two_to_pos.
Qed.

Lemma float_opp x : is_float x -> is_float (- x).
Proof.
  intros (e & He & Hgrid & Hsize).
  exists e; rewrite Rabs_Ropp; auto using grid_opp.
Qed.

Lemma float_abs x : is_float x -> is_float (Rabs x).
Proof. by_cases; auto using float_opp. Qed.

Lemma float_power e : (-1074 <= e)%Z -> is_float (two_to e).
Proof.
  intros He.
  exists e; repeat split; [exact He | apply grid_power; lia |].
  rewrite Rabs_pos_eq by apply Rlt_le, two_to_pos; apply two_to_le; lia.
Qed.

Lemma float_min x y : is_float x -> is_float y -> is_float (Rmin x y).
Proof. now by_cases. Qed.

Lemma float_max x y : is_float x -> is_float y -> is_float (Rmax x y).
Proof. now by_cases. Qed.

Create HintDb floats.
Global Hint Resolve rnd_float float_zero float_opp float_abs float_on_grid grid_plus grid_minus
  float_min float_max Rabs_pos Rle_refl : floats.

Section Rounding.
  Context {model : rounding}.

  Lemma rnd_exact x : is_float x -> rnd x = x.
  Proof. intros Hx; generalize (rnd_nearest x x Hx); by_cases; lra. Qed.

  Lemma rnd_ge x y : is_float y -> y <= x -> y <= rnd x.
  Proof. intros Hy; generalize (rnd_nearest x y Hy); by_cases; lra. Qed.

  Lemma rnd_le x y : is_float y -> x <= y -> rnd x <= y.
  Proof. intros Hy; generalize (rnd_nearest x y Hy); by_cases; lra. Qed.

  Lemma rnd_monotone x y : x <= y -> rnd x <= rnd y.
  Proof.
    intros [Hless | ->]; [| lra].
    generalize (rnd_nearest x _ (rnd_float y)), (rnd_nearest y _ (rnd_float x)); by_cases; lra.
  Qed.

  Lemma rnd_nonneg x : 0 <= x -> 0 <= rnd x.
  Proof. apply rnd_ge, float_zero. Qed.

  Lemma rnd_errors x :
    Rabs (rnd x - x) <= roundoff * Rmin (Rabs x) (Rabs (rnd x)) + underflow.
  Proof.
    apply Rle_trans with (1 := rnd_standard x).
    assert (Hsize : 0 <= Rmin (Rabs x) (Rabs (rnd x))) by (apply Rmin_glb; apply Rabs_pos).
    pose proof underflow_pos.
    apply Rmax_lub; unfold roundoff; lra.
  Qed.

  Lemma rnd_error x : Rabs (rnd x - x) <= roundoff * Rabs x + underflow.
  Proof. generalize (rnd_errors x), (Rmin_l (Rabs x) (Rabs (rnd x))); unfold roundoff; lra. Qed.

  Lemma rnd_error_result x : Rabs (rnd x - x) <= roundoff * Rabs (rnd x) + underflow.
  Proof. generalize (rnd_errors x), (Rmin_r (Rabs x) (Rabs (rnd x))); unfold roundoff; lra. Qed.

  Lemma rnd_normal_error x : two_to (-1022) <= Rabs x -> Rabs (rnd x - x) <= roundoff * Rabs x.
  Proof.
    rewrite smallest_normal; intros Hnormal.
    apply Rle_trans with (1 := rnd_standard x).
    pose proof (Rmin_l (Rabs x) (Rabs (rnd x))).
    apply Rmax_lub; unfold roundoff; lra.
  Qed.

  (** A sum of floats loses nothing to underflow, as a small one is a float. *)
  Lemma rnd_sum_error x : on_grid (-1074) x -> Rabs (rnd x - x) <= roundoff * Rabs x.
  Proof.
    intros Hgrid.
    pose proof (Rabs_pos x) as Hsize.
    destruct (Rle_dec (Rabs x) (two_to (-1022))) as [Hsmall | Hnormal].
    - rewrite rnd_exact; [unfold roundoff; by_cases; lra |].
      apply (grid_float (-1074)); try exact Hgrid.
      apply Rle_trans with (1 := Hsmall), two_to_le; lia.
    - apply rnd_normal_error; lra.
  Qed.

  (** A power of two scales a float exactly, but for underflow. *)
  Lemma rnd_scaling_error x shift :
    is_float x -> Rabs (rnd (x * two_to shift) - x * two_to shift) <= underflow.
  Proof.
    intros (e & _ & Hgrid & Hsize).
    pose proof underflow_pos;
      pose proof (two_to_pos shift) as Hshift.
    assert (Hscaled : Rabs (x * two_to shift) <= two_to (e + shift + 53)).
    { replace (e + shift + 53)%Z with (e + 53 + shift)%Z by lia.
      rewrite two_to_plus, Rabs_mult, (Rabs_pos_eq (two_to _)); nra. }
    destruct (Z_le_gt_dec (-1074) (e + shift)) as [Hcoarse | Hfine].
    - rewrite rnd_exact; [by_cases; lra |].
      exists (e + shift)%Z; auto using grid_mult, grid_power with zarith.
    - pose proof (two_to_le (e + shift + 53) (-1022) ltac:(lia)) as Htiny.
      rewrite smallest_normal in Htiny; apply Rle_trans with (1 := rnd_standard _), Rmax_lub;
        [| lra].
      pose proof (Rmin_l (Rabs (x * two_to shift)) (Rabs (rnd (x * two_to shift)))).
      unfold roundoff; lra.
  Qed.

  (** The root of a float does not underflow. *)
  Lemma rnd_root_error x : is_float x -> Rabs (rnd (sqrt x) - sqrt x) <= roundoff * Rabs (sqrt x).
  Proof.
    intros [m ->]%float_on_grid; pose proof (two_to_pos (-1074)) as Hstep.
    assert (Hcases : (m < 0 \/ m = 0 \/ 1 <= m)%Z) by lia.
    destruct Hcases as [Hm%IZR_lt | [-> | Hm%IZR_le]].
    - unfold sqrt.
      destruct Rcase_abs; [apply rnd_sum_error, grid_zero | exfalso; nra].
    - rewrite Rmult_0_l, sqrt_0; apply rnd_sum_error, grid_zero.
    - apply rnd_normal_error; rewrite Rabs_pos_eq by apply sqrt_pos.
      rewrite <- (sqrt_square (two_to (-1022))), <- two_to_plus by apply Rlt_le, two_to_pos.
      apply sqrt_le_1_alt, Rle_trans with (two_to (-1074)); [apply two_to_le; lia | nra].
  Qed.

  Lemma rnd_lower x : 0 <= x -> (1 - roundoff) * x - underflow <= rnd x.
  Proof.
    intros Hx.
    generalize (rnd_error x).
    rewrite (Rabs_pos_eq x Hx), abs_le_iff; lra.
  Qed.

  Lemma rnd_upper x : 0 <= x -> rnd x <= (1 + roundoff) * x + underflow.
  Proof.
    intros Hx.
    generalize (rnd_error x).
    rewrite (Rabs_pos_eq x Hx), abs_le_iff; lra.
  Qed.
End Rounding.

(** Underflow is negligible beside any number of ordinary size. *)
Lemma underflow_small : 0 < underflow <= / 2 ^ 200.
Proof. split; [exact underflow_pos | now apply (two_to_le _ (-200))]. Qed.

Lemma underflow_power : underflow = two_to (-1075).
Proof. reflexivity. Qed.

Global Opaque underflow.
