(** The core's float routines, as they ran on symbolic operands. Do not edit: this file is written
    by [python -m proofs.tracing], and a test compares it with the code. *)

From RKHS Require Export Library.

Definition UNIT := 1 / 2 ^ 53.
Definition TINY := 1 * two_to (-1022).
Definition ELEMENTARY_ULPS := 4.
Definition ELEMENTARY_ERROR := 9 / 2 ^ 53.
Definition SCALING_ERROR := 1 * two_to (-533).
Definition CLOSE := 1 / 2 ^ 4.
Definition DEPTH := 200%Z.
Definition MAX_SCALE_EXPONENT := 540%Z.

Section Code.
Context {model : rounding}.

(** [gamma]. *)
Definition gamma (k : Z) :=
  (IZR k ⊗ UNIT) ⊗ (4097 / 2 ^ 12).

(** [cover]. *)
Definition cover bound (k : Z) :=
  (bound ⊗ (1 ⊕ gamma (k + 4))) ⊕ TINY.

(** [split]. An infinity or a NaN can stop at: max or min. *)
Definition split_parts {T} (I : list T) (x : T -> R) bits result :=
  exists high1 low2 top3,
  is_float high1 /\
  (forall j, In j I -> x j <= high1) /\
  is_float low2 /\
  (forall j, In j I -> low2 <= x j) /\
  exponent_of (Rmax high1 (- low2)) top3 /\
  result = (fun j => (x j ⊕ ((3 / 2 ^ 1) ⊗ two_to ((top3 - bits) + 52))) ⊖ ((3 / 2 ^ 1) ⊗ two_to
    ((top3 - bits) + 52)), fun j => x j ⊖ ((x j ⊕ ((3 / 2 ^ 1) ⊗ two_to ((top3 - bits) + 52))) ⊖
    ((3 / 2 ^ 1) ⊗ two_to ((top3 - bits) + 52)))).

(** [Bounded.rounded]. *)
Definition rounded value inherited :=
  Bounded value (cover ((UNIT ⊗ Rabs value) ⊕ inherited) 16).

(** [Bounded.between]. An infinity or a NaN can stop at: max or min. *)
Definition between lower upper :=
  Bounded ((lower ⊘ 2) ⊕ (upper ⊘ 2)) (cover (Rmax (upper ⊖ ((lower ⊘ 2) ⊕ (upper ⊘ 2))) (((lower ⊘
    2) ⊕ (upper ⊘ 2)) ⊖ lower)) 16).

(** [Bounded.interval]. An infinity or a NaN can stop at: nextafter. *)
Definition ends (x : midrad) :=
  (next_down (mid x ⊖ rad x), next_up (mid x ⊕ rad x)).

(** [Bounded.__neg__]. *)
Definition bounded_neg (x : midrad) :=
  Bounded (- (mid x)) (rad x).

(** [Bounded.abs]. *)
Definition bounded_abs (x : midrad) :=
  Bounded (Rabs (mid x)) (rad x).

(** [Bounded.__add__]. *)
Definition bounded_add (x y : midrad) :=
  rounded (mid x ⊕ mid y) (rad x ⊕ rad y).

(** [Bounded.__mul__]. *)
Definition bounded_mul (x y : midrad) :=
  rounded (mid x ⊗ mid y) ((Rabs (mid x) ⊗ rad y) ⊕ (rad x ⊗ (Rabs (mid y) ⊕ rad y))).

(** [Bounded.__truediv__]. An infinity or a NaN can stop at: a divisor, max or min, nextafter. *)
Definition bounded_div (x y : midrad) result :=
  mid y <> 0 /\
  Rmax (next_down (Rabs (mid y) ⊖ rad y)) 0 <> 0 /\
  result = rounded (mid x ⊘ mid y) (cover (rad x ⊕ (cover (Rabs (mid x ⊘ mid y)) 16 ⊗ rad y)) 16 ⊘
    Rmax (next_down (Rabs (mid y) ⊖ rad y)) 0).

(** [Bounded.maximum]. An infinity or a NaN can stop at: max or min, nextafter. *)
Definition bounded_max (x y : midrad) :=
  between (Rmax (next_down (mid x ⊖ rad x)) (next_down (mid y ⊖ rad y))) (Rmax (next_up (mid x ⊕
    rad x)) (next_up (mid y ⊕ rad y))).

(** [Bounded.give_or_take]. *)
Definition bounded_widened (x y : midrad) :=
  Bounded (mid x) (cover (rad x ⊕ (Rabs (mid y) ⊕ rad y)) 16).

(** [Bounded.sqrt]. An infinity or a NaN can stop at: fmin, max or min. *)
Definition bounded_sqrt (x : midrad) result :=
  (rnd (sqrt (Rmax (mid x) 0)) <> 0 /\
  result = rounded (rnd (sqrt (Rmax (mid x) 0))) (rad x ⊘ rnd (sqrt (Rmax (mid x) 0))))
  \/
  (result = rounded (rnd (sqrt (Rmax (mid x) 0))) (rnd (sqrt (rad x)))).

(** [Bounded.exp]. An infinity or a NaN can stop at: exp, max or min, nextafter. *)
Definition bounded_exp (x : midrad) result :=
  (exists high1 value2,
  is_float high1 /\
  rad x <= high1 /\
  high1 <= (1 / 2 ^ 10) /\
  within_ulps ELEMENTARY_ULPS (exp (mid x)) value2 /\
  result = Bounded value2 ((((rad x ⊕ ELEMENTARY_ERROR) ⊗ (513 / 2 ^ 9)) ⊗ value2) ⊕ TINY))
  \/
  (exists high1 value2 value3,
  is_float high1 /\
  rad x <= high1 /\
  ~ high1 <= (1 / 2 ^ 10) /\
  within_ulps ELEMENTARY_ULPS (exp (next_down (mid x ⊖ rad x))) value2 /\
  within_ulps ELEMENTARY_ULPS (exp (next_up (mid x ⊕ rad x))) value3 /\
  result = between (next_down (value2 ⊖ cover (ELEMENTARY_ERROR ⊗ value2) 16)) (next_up (value3 ⊕
    cover (ELEMENTARY_ERROR ⊗ value3) 16))).

(** [Bounded.log1p]. An infinity or a NaN can stop at: a divisor, max or min, nextafter. *)
Definition bounded_log1p (x : midrad) result :=
  exists value1,
  within_ulps ELEMENTARY_ULPS (ln (1 + (mid x))) value1 /\
  Rmax (next_down (1 ⊕ next_down (mid x ⊖ rad x))) 0 <> 0 /\
  result = Bounded value1 (cover ((ELEMENTARY_ERROR ⊗ Rabs value1) ⊕ (rad x ⊘ Rmax (next_down (1 ⊕
    next_down (mid x ⊖ rad x))) 0)) 16).

(** [Bounded.sin_pi]. *)
Definition bounded_sin_pi (x : midrad) result :=
  exists whole1 whole2 value3,
  nearest_whole (mid x) whole1 /\
  nearest_whole (whole1 ⊘ 2) whole2 /\
  within_ulps ELEMENTARY_ULPS (sin (((mid x ⊖ whole1) ⊗ (1 ⊖ (4 ⊗ Rabs ((whole1 ⊘ 2) ⊖ whole2)))) ⊗
    (884279719003555 / 2 ^ 48))) value3 /\
  result = Bounded value3 (cover (((ELEMENTARY_ERROR ⊕ (2 ⊗ gamma 2)) ⊗ Rabs value3) ⊕
    ((884279719003555 / 2 ^ 48) ⊗ rad x)) 16).

(** [float_bounds]. An infinity or a NaN can stop at: max or min, nextafter. *)
Definition monotone_bounds f start stop (x : midrad) result :=
  exists value1 value2,
  within_ulps (ELEMENTARY_ULPS + 1) (f (Rmax (next_down (mid x ⊖ rad x)) start)) value1 /\
  within_ulps (ELEMENTARY_ULPS + 1) (f (Rmin (next_up (mid x ⊕ rad x)) stop)) value2 /\
  result = (next_down (Rmin value1 value2 ⊖ cover (((ELEMENTARY_ERROR ⊕ (2 ⊗ UNIT)) ⊗ Rabs (Rmin
    value1 value2)) ⊕ 0) 16), next_up (Rmax value1 value2 ⊕ cover (((ELEMENTARY_ERROR ⊕ (2 ⊗ UNIT))
    ⊗ Rabs (Rmax value1 value2)) ⊕ 0) 16)).

(** [float_bounds]. An infinity or a NaN can stop at: nextafter. *)
Definition slope_bounds f (x : midrad) result :=
  exists value1,
  within_ulps (ELEMENTARY_ULPS + 1) (f (mid x)) value1 /\
  result = (next_down (value1 ⊖ cover (((ELEMENTARY_ERROR ⊕ (2 ⊗ UNIT)) ⊗ Rabs value1) ⊕ rad x)
    16), next_up (value1 ⊕ cover (((ELEMENTARY_ERROR ⊕ (2 ⊗ UNIT)) ⊗ Rabs value1) ⊕ rad x) 16)).

(** [Bounded.sum]. *)
Definition bounded_total {T} (I : list T) (x : T -> midrad) result :=
  (exists sum1 sum2 total3,
  adds_up (fun k => rad (x k)) I sum1 /\
  adds_up (fun k => Rabs (mid (x k))) I sum2 /\
  sum2 < (1 * two_to (1023)) /\
  total3 = rnd (sum I (fun k => mid (x k))) /\
  result = rounded total3 (cover sum1 (count I) ⊕ (UNIT ⊗ Rabs total3)))
  \/
  (exists sum1 sum2 sum3,
  adds_up (fun k => rad (x k)) I sum1 /\
  adds_up (fun k => Rabs (mid (x k))) I sum2 /\
  ~ sum2 < (1 * two_to (1023)) /\
  adds_up (fun k => mid (x k)) I sum3 /\
  result = rounded sum3 (cover sum1 (count I) ⊕ cover (gamma (count I) ⊗ sum2) (count I))).

(** [Bounded.sum]. *)
Definition bounded_sum {T} (I : list T) (x : T -> midrad) result :=
  exists sum1 sum2 sum3,
  adds_up (fun k => rad (x k)) I sum1 /\
  adds_up (fun k => Rabs (mid (x k))) I sum2 /\
  adds_up (fun k => mid (x k)) I sum3 /\
  result = rounded sum3 (cover sum1 (count I) ⊕ cover (gamma (count I) ⊗ sum2) (count I)).

(** [Bounded.group_sums]. *)
Definition bounded_group_sum {T} (I members : list T) (x : T -> midrad) result :=
  exists sum1 sum2 sum3,
  adds_up (fun k => rad (x k)) members sum1 /\
  adds_up (fun k => Rabs (mid (x k))) members sum2 /\
  adds_up (fun k => mid (x k)) members sum3 /\
  result = Bounded sum3 (cover (sum1 ⊕ ((gamma 1 ⊗ IZR (count members - 1)) ⊗ sum2)) (count I + 2)).

(** [Bounded.dot_products]. *)
Definition bounded_dot {T} (I : list T) (x y : T -> R) result :=
  exists sum1 sum2,
  adds_up (fun k => x k * y k) I sum1 /\
  adds_up (fun k => Rabs (x k) * Rabs (y k)) I sum2 /\
  result = rounded sum1 (cover (gamma (count I) ⊗ sum2) (count I + 1)).

(** [Bounded.matvec]. *)
Definition bounded_matvec {T} (I : list T) (x y : T -> midrad) result :=
  exists parts1 parts2 sum3 sum4 sum5 sum6 sum7 sum8,
  split_parts I (fun k => mid (x k)) ((53 - bit_length (count I)) / 2) parts1 /\
  split_parts I (fun k => mid (y k)) ((53 - bit_length (count I)) / 2) parts2 /\
  adds_up (fun k => fst parts1 k * fst parts2 k) I sum3 /\
  adds_up (fun k => snd parts1 k * fst parts2 k) I sum4 /\
  adds_up (fun k => mid (x k) * snd parts2 k) I sum5 /\
  adds_up (fun k => rad (x k) * (Rabs (mid (y k)) ⊕ rad (y k))) I sum6 /\
  adds_up (fun k => Rabs (mid (x k)) * cover (rad (y k) ⊕ (gamma (count I + 1) ⊗ Rabs (snd parts2
    k))) 16) I sum7 /\
  adds_up (fun k => Rabs (snd parts1 k) * Rabs (fst parts2 k)) I sum8 /\
  result = rounded (sum3 ⊕ (sum4 ⊕ sum5)) (cover ((sum6 ⊕ sum7) ⊕ (gamma (count I + 1) ⊗ sum8))
    (count I + 4)).

(** [_row_norms]. *)
Definition row_norm {T} (I : list T) (x : T -> R) result :=
  exists sum1,
  adds_up (fun k => x k * x k) I sum1 /\
  result = cover (rnd (sqrt (cover sum1 (count I)))) 16.

(** [Bounded.matmul]. *)
Definition bounded_matmul {T} (I : list T) (x y : T -> midrad) result :=
  exists norm1 norm2 norm3 norm4 sum5 sum6,
  row_norm I (fun k => mid (x k)) norm1 /\
  row_norm I (fun k => rad (x k)) norm2 /\
  row_norm I (fun k => mid (y k)) norm3 /\
  row_norm I (fun k => rad (y k)) norm4 /\
  adds_up (fun k => mid (x k) * mid (y k)) I sum5 /\
  adds_up (fun t => t) [cover ((gamma (count I) ⊗ norm1) ⊕ norm2) 16 * norm3; (norm1 ⊕ norm2) *
    norm4] sum6 /\
  result = rounded sum5 sum6.

(** [Bounded.square_sums]. *)
Definition bounded_square_sum {T} (I : list T) (x y : T -> midrad) result :=
  exists sum1,
  adds_up (fun k => (Rabs (mid (y k)) ⊕ rad (y k)) * (((Rabs (mid (x k)) ⊕ rad (x k)) ⊗ (Rabs (mid
    (x k)) ⊕ rad (x k))) ⊕ TINY)) I sum1 /\
  result = rounded (cover sum1 (count I + 5)) 0.

(** [Bounded.distances]. *)
Definition bounded_distance {T} (I : list T) power (x y : T -> R) shift weight result :=
  exists total1,
  subtracts_first I power (fun k => x k) (fun k => y k) shift weight total1 /\
  result = Bounded total1 ((gamma (count I + 7) ⊗ total1) ⊕ TINY).

(** [SharedBound.size]. An infinity or a NaN can stop at: max or min. *)
Definition tile_size (x : shared) :=
  Rmax (- (low x)) (high x).

(** [SharedBound.exponent_error]. An infinity or a NaN can stop at: max or min. *)
Definition exponent_error (x : shared) :=
  Rmin (cap x) (cover ((relative x ⊗ Rmax (Rmin (- (low x)) 64) (high x)) ⊕ floor x) 16).

(** [Quick.radius]. An infinity or a NaN can stop at: max or min. *)
Definition quick_radius (x : shared) :=
  Rmin (cover ((relative x ⊗ Rabs (entry x)) ⊕ floor x) 16) (cap x).

(** [Quick.__neg__]. *)
Definition quick_neg (x : shared) result :=
  relative x <= (1 / 2 ^ 10) /\
  result = Shared (- (entry x)) (- (high x)) (- (low x)) (relative x) (floor x) (cap x).

(** [Quick.__add__]. An infinity or a NaN can stop at: max or min. *)
Definition quick_add (x y : shared) result :=
  (low x < 0 /\
  UNIT <= (1 / 2 ^ 10) /\
  result = Shared (entry x ⊕ entry y) (low x ⊕ low y) (high x ⊕ high y) UNIT (cover (cap x ⊕ cap y)
    16) (cover ((cap x ⊕ cap y) ⊕ (UNIT ⊗ Rmax (- (low x ⊕ low y)) (high x ⊕ high y))) 16))
  \/
  (~ low x < 0 /\
  low y < 0 /\
  UNIT <= (1 / 2 ^ 10) /\
  result = Shared (entry x ⊕ entry y) (low x ⊕ low y) (high x ⊕ high y) UNIT (cover (cap x ⊕ cap y)
    16) (cover ((cap x ⊕ cap y) ⊕ (UNIT ⊗ Rmax (- (low x ⊕ low y)) (high x ⊕ high y))) 16))
  \/
  (~ low x < 0 /\
  ~ low y < 0 /\
  low x ⊕ low y <> 0 /\
  Rmin (cover (Rmax (relative x) (relative y) ⊕ UNIT) 16) (cover (cover ((cap x ⊕ cap y) ⊕ (UNIT ⊗
    Rmax (- (low x ⊕ low y)) (high x ⊕ high y))) 16 ⊘ (low x ⊕ low y)) 16) <= (1 / 2 ^ 10) /\
  result = Shared (entry x ⊕ entry y) (low x ⊕ low y) (high x ⊕ high y) (Rmin (cover (Rmax
    (relative x) (relative y) ⊕ UNIT) 16) (cover (cover ((cap x ⊕ cap y) ⊕ (UNIT ⊗ Rmax (- (low x ⊕
    low y)) (high x ⊕ high y))) 16 ⊘ (low x ⊕ low y)) 16)) (cover (floor x ⊕ floor y) 16) (cover
    ((cap x ⊕ cap y) ⊕ (UNIT ⊗ Rmax (- (low x ⊕ low y)) (high x ⊕ high y))) 16))
  \/
  (~ low x < 0 /\
  ~ low y < 0 /\
  ~ low x ⊕ low y <> 0 /\
  cover (Rmax (relative x) (relative y) ⊕ UNIT) 16 <= (1 / 2 ^ 10) /\
  result = Shared (entry x ⊕ entry y) (low x ⊕ low y) (high x ⊕ high y) (cover (Rmax (relative x)
    (relative y) ⊕ UNIT) 16) (cover (floor x ⊕ floor y) 16) (cover ((cap x ⊕ cap y) ⊕ (UNIT ⊗ Rmax
    (- (low x ⊕ low y)) (high x ⊕ high y))) 16)).

(** [Quick.__mul__]. An infinity or a NaN can stop at: max or min. *)
Definition quick_mul (x y : shared) result :=
  cover (((relative x ⊕ relative y) ⊕ (relative x ⊗ relative y)) ⊕ UNIT) 16 <= (1 / 2 ^ 10) /\
  result = Shared (entry x ⊗ entry y) (Rmin (Rmin (Rmin (low x ⊗ low y) (low x ⊗ high y)) (high x ⊗
    low y)) (high x ⊗ high y)) (Rmax (Rmax (Rmax (low x ⊗ low y) (low x ⊗ high y)) (high x ⊗ low
    y)) (high x ⊗ high y)) (cover (((relative x ⊕ relative y) ⊕ (relative x ⊗ relative y)) ⊕ UNIT)
    16) (cover (((2 ⊗ tile_size x) ⊗ floor y) ⊕ (floor x ⊗ (tile_size y ⊕ cap y))) 16) (cover
    (((tile_size x ⊗ cap y) ⊕ (cap x ⊗ (tile_size y ⊕ cap y))) ⊕ (UNIT ⊗ (tile_size x ⊗ tile_size
    y))) 16).

(** [Quick.sqrt]. *)
Definition quick_sqrt (x : shared) result :=
  low x >= 0 /\
  cover (relative x ⊕ UNIT) 16 <= (1 / 2 ^ 10) /\
  result = Shared (rnd (sqrt (entry x))) (rnd (sqrt (low x))) (rnd (sqrt (high x))) (cover
    (relative x ⊕ UNIT) 16) (cover (rnd (sqrt (floor x))) 16) (cover (((rnd (sqrt (relative x)) ⊗
    rnd (sqrt (cap x))) ⊕ rnd (sqrt (floor x))) ⊕ (UNIT ⊗ rnd (sqrt (high x)))) 16).

(** [Quick.log1p]. *)
Definition quick_log1p (x : shared) result :=
  exists value1 value2,
  low x >= 0 /\
  floor x <= (1 / 2 ^ 10) /\
  within_ulps ELEMENTARY_ULPS (ln (1 + (entry x))) value1 /\
  within_ulps ELEMENTARY_ULPS (ln (1 + (high x))) value2 /\
  cover ((relative x ⊗ (257 / 2 ^ 8)) ⊕ ELEMENTARY_ERROR) 16 <= (1 / 2 ^ 10) /\
  result = Shared value1 0 (cover (value2 ⊗ (1025 / 2 ^ 10)) 16) (cover ((relative x ⊗ (257 / 2 ^
    8)) ⊕ ELEMENTARY_ERROR) 16) (cover (floor x ⊗ (257 / 2 ^ 8)) 16) (cover ((cap x ⊗ (257 / 2 ^
    8)) ⊕ (ELEMENTARY_ERROR ⊗ (value2 ⊗ (1025 / 2 ^ 10)))) 16).

(** [Quick.exp]. An infinity or a NaN can stop at: exp, max or min. *)
Definition quick_exp (x : shared) result :=
  (exists value1 value2,
  ~ high x > 700 /\
  ~ (floor x ⊕ exponent_error x) > (1 / 2 ^ 10) /\
  low x < (-64) /\
  within_ulps ELEMENTARY_ULPS (exp (Rmax (entry x) (-64))) value1 /\
  within_ulps ELEMENTARY_ULPS (exp (Rmax (high x) (-64))) value2 /\
  ((exponent_error x ⊕ ELEMENTARY_ERROR) ⊗ (513 / 2 ^ 9)) <= (1 / 2 ^ 10) /\
  result = Shared value1 0 (value2 ⊗ (1025 / 2 ^ 10)) ((exponent_error x ⊕ ELEMENTARY_ERROR) ⊗ (513
    / 2 ^ 9)) (1 / 2 ^ 92) (cover ((((exponent_error x ⊕ ELEMENTARY_ERROR) ⊗ (513 / 2 ^ 9)) ⊗
    (value2 ⊗ (1025 / 2 ^ 10))) ⊕ (1 / 2 ^ 92)) 16))
  \/
  (exists value1 value2,
  ~ high x > 700 /\
  ~ (floor x ⊕ exponent_error x) > (1 / 2 ^ 10) /\
  ~ low x < (-64) /\
  within_ulps ELEMENTARY_ULPS (exp (entry x)) value1 /\
  within_ulps ELEMENTARY_ULPS (exp (Rmax (high x) (-64))) value2 /\
  ((exponent_error x ⊕ ELEMENTARY_ERROR) ⊗ (513 / 2 ^ 9)) <= (1 / 2 ^ 10) /\
  result = Shared value1 0 (value2 ⊗ (1025 / 2 ^ 10)) ((exponent_error x ⊕ ELEMENTARY_ERROR) ⊗ (513
    / 2 ^ 9)) 0 (cover ((((exponent_error x ⊕ ELEMENTARY_ERROR) ⊗ (513 / 2 ^ 9)) ⊗ (value2 ⊗ (1025
    / 2 ^ 10))) ⊕ 0) 16)).

(** [Quick.dot_products]. An infinity or a NaN can stop at: max or min. *)
Definition quick_dot {T} (I : list T) (x y : T -> R) result :=
  exists sum1 sum2 high3 sum4 high5 low6 high7,
  adds_up (fun k => x k * y k) I sum1 /\
  adds_up (fun k => x k * x k) I sum2 /\
  is_float high3 /\
  sum2 <= high3 /\
  adds_up (fun k => y k * y k) I sum4 /\
  is_float high5 /\
  sum4 <= high5 /\
  is_float low6 /\
  low6 <= sum1 /\
  is_float high7 /\
  sum1 <= high7 /\
  result = Shared sum1 low6 high7 0 (cover (gamma (count I) ⊗ (rnd (sqrt (cover high3 (count I))) ⊗
    rnd (sqrt (cover high5 (count I))))) 16) (cover (gamma (count I) ⊗ (rnd (sqrt (cover high3
    (count I))) ⊗ rnd (sqrt (cover high5 (count I))))) 16).

(** [Quick.distances]. *)
Definition quick_distance {T} (I : list T) power (x y : T -> R) shift weight result :=
  exists total1 high2,
  subtracts_first I power (fun k => x k) (fun k => y k) shift weight total1 /\
  is_float high2 /\
  total1 <= high2 /\
  gamma (count I + 7) <= (1 / 2 ^ 10) /\
  result = Shared total1 0 high2 (gamma (count I + 7)) TINY (cover (gamma (count I + 7) ⊗ high2)
    16).

(** [Quick.matvec]. *)
Definition quick_matvec {T} (I : list T) (x : shared) (row : T -> R) (y : T -> midrad) result :=
  (exists total1 sum2 sum3,
  in_blocks (Z.min (count I) 64) (count I / 64 + 1) (fun k => row k * mid (y k)) I total1 /\
  low x >= 0 /\
  adds_up (fun k => row k * cover ((rad (y k) ⊕ (gamma (Z.min (count I) 64 + (count I / 64)) ⊗
    (Rabs (mid (y k)) ⊕ rad (y k)))) ⊕ (relative x ⊗ (Rabs (mid (y k)) ⊕ rad (y k)))) 16) I sum2 /\
  adds_up (fun k => Rabs (mid (y k)) ⊕ rad (y k)) I sum3 /\
  result = rounded total1 (cover (sum2 ⊕ (floor x ⊗ sum3)) (count I + 4)))
  \/
  (exists total1 sum2 sum3,
  in_blocks (Z.min (count I) 64) (count I / 64 + 1) (fun k => row k * mid (y k)) I total1 /\
  ~ low x >= 0 /\
  adds_up (fun k => Rabs (row k) * cover ((rad (y k) ⊕ (gamma (Z.min (count I) 64 + (count I / 64))
    ⊗ (Rabs (mid (y k)) ⊕ rad (y k)))) ⊕ (relative x ⊗ (Rabs (mid (y k)) ⊕ rad (y k)))) 16) I sum2
    /\
  adds_up (fun k => Rabs (mid (y k)) ⊕ rad (y k)) I sum3 /\
  result = rounded total1 (cover (sum2 ⊕ (floor x ⊗ sum3)) (count I + 4))).

(** [Quick.matvec]. *)
Definition unshared_matvec {T} (I : list T) (x y : T -> midrad) result :=
  exists total1 sum2 sum3,
  in_blocks (Z.min (count I) 64) (count I / 64 + 1) (fun k => mid (x k) * mid (y k)) I total1 /\
  adds_up (fun k => Rabs (mid (x k)) * cover (rad (y k) ⊕ (gamma (Z.min (count I) 64 + (count I /
    64)) ⊗ (Rabs (mid (y k)) ⊕ rad (y k)))) 16) I sum2 /\
  adds_up (fun k => rad (x k) * (Rabs (mid (y k)) ⊕ rad (y k))) I sum3 /\
  result = rounded total1 (cover (sum2 ⊕ sum3) (count I + 4)).

(** [centred._error_bounds]. An infinity or a NaN can stop at: a divisor, max or min. *)
Definition centred_bounds (d parts : Z) norms least result :=
  (least <> 0 /\
  result = (Rmin (51 ⊗ Rmax (gamma ((3 * (Z.min (d + 2) 200 + parts)) + 13)) (gamma (d + 7) ⊘ 8))
    (cover (cover (Rmax (gamma ((3 * (Z.min (d + 2) 200 + parts)) + 13)) (gamma (d + 7) ⊘ 8) ⊗
    norms) (d + 4) ⊘ least) 16), cover (Rmax (gamma ((3 * (Z.min (d + 2) 200 + parts)) + 13))
    (gamma (d + 7) ⊘ 8) ⊗ norms) (d + 4)))
  \/
  (~ least <> 0 /\
  result = (51 ⊗ Rmax (gamma ((3 * (Z.min (d + 2) 200 + parts)) + 13)) (gamma (d + 7) ⊘ 8), cover
    (Rmax (gamma ((3 * (Z.min (d + 2) 200 + parts)) + 13)) (gamma (d + 7) ⊘ 8) ⊗ norms) (d + 4))).

(** [dominance_bound]. *)
Definition dominance_bound residual_sums product_sums (n : Z) :=
  cover ((residual_sums ⊕ (gamma (n + 2) ⊗ product_sums)) ⊕ (IZR (2 * n) ⊗ SCALING_ERROR)) ((((n +
    64) + n) + 3) + 3).

End Code.
