(** What is assumed of NumPy and Python beyond the model, in the words that Code.v uses. *)

From RKHS Require Export Summation.

Notation "a ⊕ b" := (rnd (a + b)) (at level 50, left associativity) : R_scope.
Notation "a ⊖ b" := (rnd (a - b)) (at level 50, left associativity) : R_scope.
Notation "a ⊗ b" := (rnd (a * b)) (at level 40, left associativity) : R_scope.
Notation "a ⊘ b" := (rnd (a / b)) (at level 40, left associativity) : R_scope.

(** One entry of a [Bounded], and what it says of the exact number x. *)
Record midrad := Bounded { mid : R; rad : R }.

Record contains b x : Prop := {
  mid_float : is_float (mid b);
  rad_float : is_float (rad b);
  within_radius : Rabs (x - mid b) <= rad b }.

(** The hypothesis on NumPy's elementary functions, which a test measures. An ulp of x is at most
    2u·|x| + 2⁻¹⁰⁷⁴. *)
Record within_ulps (ulps exact computed : R) : Prop := {
  elementary_float : is_float computed;
  elementary_sign : 0 <= exact -> 0 <= computed;
  elementary_error :
    Rabs (computed - exact) <= ulps * (2 * roundoff * Rabs exact + 2 * underflow) }.

(** [np.rint]. *)
Definition nearest_whole x whole := is_float whole /\ on_grid 0 whole /\ Rabs (x - whole) <= / 2.

(** The exponent that [math.frexp] returns. *)
Definition exponent_of x top := (-1074 <= top)%Z /\ Rabs x <= two_to top.

Definition bit_length n := Z.log2_up (n + 1).

(** One entry of a tile of [Quick], with the tile's [SharedBound]. *)
Record shared := Shared { entry : R; low : R; high : R; relative : R; floor : R; cap : R }.

(** [float_distances], for one pair of points. Each coordinate is scaled by 2^shift before it is
    subtracted, or after. The rest of its scale is a weight, which multiplies each term, in either
    order, or the whole sum if all are equal. *)
Definition subtracts_first {model : rounding} {T} (I : list T) (power : nat) x y shift weight s :=
  exists difference : T -> R,
    (forall i, In i I ->
       difference i = x i ⊗ two_to (shift i) ⊖ y i ⊗ two_to (shift i)
       \/ difference i = (x i ⊖ y i) * two_to (shift i)) /\
    let first i := Rabs (difference i) ^ pred power in
    let second i := Rabs (difference i) in
    (adds_up (fun i => rnd (weight i) * (first i ⊗ second i)) I s
     \/ adds_up (fun i => (rnd (weight i) ⊗ second i) * first i) I s
     \/ exists common total, 1 <= common <= 16 /\ (forall i, In i I -> weight i = common)
          /\ adds_up (fun i => first i * second i) I total /\ s = rnd common ⊗ total).
