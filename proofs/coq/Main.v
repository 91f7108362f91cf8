(** * The main theorems, with their definitions

    To check what is proved, read this file and skip its proofs. Each [def_…] line repeats a
    definition, and Coq checks it against the one that is in use. [\sum_(i <- I) e] is a sum
    over the list I, and x^^a is exp(a·ln x). Instances.v meets the hypotheses with given objects.

    The axioms are five of the standard library's: [classic], [functional_extensionality_dep],
    [constructive_indefinite_description], and the reals' [sig_forall_dec] and [sig_not_dec]. *)

From RKHS Require Export Rates Band.

(** ** 1. The space *)

(** A space has a symmetric, bilinear, non-negative inner product, and no other law. So every real
    Hilbert space is one. *)
Example def_space : forall V zero add scale (inner : V -> V -> R),
  (forall f g, inner f g = inner g f) -> (forall g, inner zero g = 0) ->
  (forall f g h, inner (add f g) h = inner f h + inner g h) ->
  (forall c f g, inner (scale c f) g = c * inner f g) -> (forall f, 0 <= inner f f) -> space
  := Build_space.

Section Space.
  Context {X : Type} {H : space} (k : X -> X -> R) (feature : X -> H).
  Variables (f g : H) (gs : nat -> H).

  Example def_norm :
    (sub f g, norm2 f, norm f) = (add f (scale (-1) g), inner f f, sqrt (inner f f)) := eq_refl.
  Example def_cauchy : cauchy gs = forall eps, 0 < eps -> exists N, forall n m,
    (N <= n)%nat -> (N <= m)%nat -> norm (sub (gs n) (gs m)) <= eps := eq_refl.
  Example def_converges : converges gs g = forall eps, 0 < eps -> exists N, forall n,
    (N <= n)%nat -> norm (sub (gs n) g) <= eps := eq_refl.
  Example def_complete : complete H = forall gs : nat -> H, cauchy gs -> exists g, converges gs g
    := eq_refl.

  (** Riesz: a bounded linear functional is the inner product with one vector, and only one. *)
  Theorem riesz_representation (F : H -> R) c :
    complete H ->
    (forall f g, F (add f g) = F f + F g) /\ (forall a f, F (scale a f) = a * F f) ->
    (forall f, Rabs (F f) <= c * norm f) ->
    exists r, (forall f, F f = inner f r)
              /\ forall r', (forall f, F f = inner f r') -> norm2 (sub r r') = 0.
  Proof. apply Hilbert.riesz_representation. Qed.

  (** A PSD kernel; the lists hold the pairs (aᵢ, xᵢ). *)
  Example def_psd_kernel : psd_kernel k = ((forall x z, k x z = k z x)
    /\ forall I, 0 <= \sum_(i <- I) \sum_(j <- I) fst i * fst j * k (snd i) (snd j)) := eq_refl.

  (** [feature x] is k(x, ·). An RKHS is complete, and each vector is its function. *)
  Example def_as_function x : as_function feature f x = inner f (feature x) := eq_refl.
  Example def_reproduces :
    reproduces k feature = forall x z, inner (feature x) (feature z) = k x z := eq_refl.
  Example def_is_rkhs : is_rkhs k H feature = (complete H /\ reproduces k feature
    /\ forall f g, (forall x, as_function feature f x = as_function feature g x) -> f = g)
    := eq_refl.

  (** Σ aᵢ·k(xᵢ, ·). *)
  Example def_expand :
    expand feature = fold_right (fun i => add (scale (fst i) (feature (snd i)))) zero := eq_refl.

  (** Each function of one space is in the other, with the same inner products. *)
  Example def_contained_in (H' : space) (feature' : X -> H') : contained_in feature feature' =
    let same f f' := forall x, as_function feature f x = as_function feature' f' x in
    (forall f, exists f', same f f')
    /\ forall f g f' g', same f f' -> same g g' -> inner f g = inner f' g' := eq_refl.
End Space.

(** Moore–Aronszajn: a PSD kernel has an RKHS, which completes the finite sums, and is unique. *)
Theorem moore_aronszajn {X} (k : X -> X -> R) :
  psd_kernel k ->
  exists H feature,
    is_rkhs k H feature
    /\ (forall f, exists fs, converges (fun n => expand feature (fs n)) f)
    /\ forall H' feature',
         is_rkhs k H' feature' -> contained_in feature feature' /\ contained_in feature' feature.
Proof. apply Rkhs.moore_aronszajn. Qed.

(** ** 2. The estimator *)

Example def_loss l y prediction : (loss_value l y prediction, valid_loss l y) =
  let r := y - prediction in
  match l with
  | Absolute => (Rabs r, True)
  | Pinball tau => (Rmax (tau * r) ((tau - 1) * r), 0 <= tau <= 1)
  | EpsilonInsensitive eps => (Rmax 0 (Rabs r - eps), 0 <= eps)
  | Huber d => (if Rle_dec (Rabs r) d then r * r / 2 else d * (Rabs r - d / 2), 0 <= d)
  | Squared => (r * r, True)
  | Hinge => (Rmax 0 (1 - y * prediction), y = 1 \/ y = -1)
  end.
Proof. now destruct l. Qed.

(** For each loss, with weights, and with or without an intercept, J has a minimiser f̂. Any f that
    comes within a gap of the minimum has |f(z) − f̂(z)| ≤ √(k(z, z)·gap/λ), where e is k(z, ·). *)
Theorem minimiser_exists (H : space) {Row} (I : list Row) (section : Row -> H) y p l lam free :
  0 < lam -> (forall i, In i I -> 0 <= p i /\ valid_loss l (y i)) ->
  let J g b := \sum_(i <- I) p i * loss_value l (y i) (inner g (section i) + b) + lam * norm2 g in
  let allowed b := free = false -> b = 0 in
  exists best best_b, allowed best_b /\ forall f b, allowed b ->
    J best best_b <= J f b
    /\ forall gap e, J f b - J best best_b <= gap ->
         Rabs (inner f e - inner best e) <= sqrt (norm2 e * (gap / lam)).
Proof.
  intros Hlam Hrows J is_allowed.
  set (P := Build_problem H Row I section y p (fun i => form_of l (y i)) lam free).
  assert (Hposed : well_posed P).
  { split; [exact Hlam | apply Hrows | intros i Hi; now apply form_of_valid, Hrows]. }
  assert (HJ : forall g b, J g b = objective P g b).
  { intros g b; apply Rplus_eq_compat_r, sum_ext; intros i Hi.
    rewrite <- form_of_value by now apply Hrows.
    unfold residual; cbn [P share form target feature]; do 2 f_equal; ring. }
  destruct (Existence.minimiser_exists P Hposed) as (best & best_b & Hbest).
  exists best, best_b; split; [apply Hbest |]; intros f b Hb.
  rewrite !HJ; split; [now apply Hbest |]; intros gap e Hgap.
  now apply (margin_bound P best f best_b b).
Qed.

(** ** 3. Probability, for every finitely supported distribution *)

Example def_distribution Z : forall (support : list Z) mass,
  (forall z, 0 <= mass z) -> \sum_(z <- support) mass z = 1 -> distribution Z
  := Build_distribution Z.

Section Probability.
  Context {Z T : Type} (D : distribution Z) (n : nat) (F : list Z -> R).

  (** E g(Z); E F(Z₁, …, Zₙ) for independent Zᵢ; and P(F ≤ bound). *)
  Example def_mean g : mean D g = \sum_(z <- support D) mass D z * g z := eq_refl.
  Example def_expectation : (expectation D 0 F, expectation D (S n) F)
    = (F [], mean D (fun z => expectation D n (fun rest => F (z :: rest)))) := eq_refl.
  Example def_probability bound : probability_at_most D n F bound
    = expectation D n (fun sample => if Rle_dec (F sample) bound then 1 else 0) := eq_refl.

  (** F ≤ bound with probability at least 1 − δ, or in expectation if there is no δ. *)
  Example def_guaranteed d bound :
    (guaranteed D (Some d) n F bound, guaranteed D None n F bound)
    = (1 - d <= probability_at_most D n F bound, expectation D n F <= bound) := eq_refl.
  Example def_valid_delta d : (valid_delta (Some d), valid_delta None) = (0 < d < 1, True)
    := eq_refl.

  Theorem hoeffding_lemma g a b t :
    (forall z, In z (support D) -> a <= g z <= b) ->
    mean D (fun z => exp (t * (g z - mean D g))) <= exp (t * t * ((b - a) * (b - a)) / 8).
  Proof. apply Concentration.hoeffding_lemma. Qed.

  (** McDiarmid: if point i moves F by at most cᵢ, then P(F > E F + ε) ≤ exp(−2ε²/Σ cᵢ²). *)
  Theorem mcdiarmid c eps :
    let spread := \sum_(i <- seq 0 n) c i * c i in
    (forall before z z' after,
       let sample := before ++ z :: after in
       length sample = n /\ incl sample (support D) -> In z' (support D) ->
       F (before ++ z' :: after) - F sample <= c (length before)) ->
    0 < spread -> 0 <= eps ->
    1 - exp (-2 * (eps * eps) / spread) <= probability_at_most D n F (expectation D n F + eps).
  Proof. apply Concentration.mcdiarmid. Qed.

  (** A class of functions f t, which is not empty and is bounded at each point. *)
  Variable f : T -> Z -> R.
  Example def_bounded_class :
    bounded_class f = (inhabited T /\ forall z, exists c, forall t, Rabs (f t z) <= c) := eq_refl.
  Example def_sup (g : T -> R) : inhabited T -> (exists c, forall t, g t <= c) ->
    is_lub (fun y => exists t, y = g t) (sup g) := sup_is_lub g.

  (** E sup Σ ρᵢ·f(zᵢ), over independent signs ρᵢ. *)
  Example def_mean_over_signs (z : Z) rest G : (mean_over_signs [] G, mean_over_signs (z :: rest) G)
    = (G [], (mean_over_signs rest (fun signed => G ((1, z) :: signed))
              + mean_over_signs rest (fun signed => G ((-1, z) :: signed))) / 2) := eq_refl.
  Example def_rademacher sample : rademacher f sample
    = mean_over_signs sample (fun signed => sup (fun t => \sum_(s <- signed) fst s * f t (snd s)))
    := eq_refl.

  Theorem symmetrisation :
    bounded_class f ->
    expectation D n (fun sample => sup (fun t => \sum_(z <- sample) (mean D (f t) - f t z)))
    <= 2 * expectation D n (rademacher f).
  Proof. intros Hf; now apply Symmetrisation.symmetrisation. Qed.

  (** The form with no absolute value inside the supremum. The lecture's form is false. *)
  Theorem contraction (phi : Z -> R -> R) L sample :
    0 <= L -> (forall z a b, Rabs (phi z a - phi z b) <= L * Rabs (a - b)) -> bounded_class f ->
    rademacher (fun t z => phi z (f t z)) sample <= L * rademacher f sample.
  Proof. intros HL Hphi; now apply Symmetrisation.contraction. Qed.
End Probability.

(** ** 4. The rates, for the absolute loss without an intercept *)

(** The constants: a λ and a bound for each route. A test compares them with [rates.guarantee]. *)
Section Constants.
  Variables (n s B K0 M : R) (delta : option R).
  Let root := match delta with Some d => sqrt (-2 * ln d) | None => 0 end.
  Let a := B * M ^^ (s / 2).
  Let b := K0 * sqrt (2 * M / n) * (1 + root).
  Let v := if delta then 2 + root else 1.
  Let tau := 2 * (v * v) * (K0 * K0) / n.

  Example def_lecture : (lecture_lam n s B K0 M delta, lecture_risk n s B K0 M delta)
    = ((b / (s * a)) ^^ (2 / (1 + s)), (1 + s) * a ^^ (1 / (1 + s)) * (b / s) ^^ (s / (1 + s))).
  Proof.
    replace b with (uniform_error 1 n K0 M delta); [reflexivity |].
    unfold uniform_error; rewrite sqrt_1; unfold b, root, deviation; field.
  Qed.

  Example def_stability : 0 < n -> (stability_lam n s B K0 delta, stability_risk n s B K0 delta)
    = (tau ^^ (1 - s / 2) / (2 * s * B), B * tau ^^ (s / 2)).
  Proof.
    intros Hn; replace tau with (4 * stability_error 1 n K0 delta); [reflexivity |].
    unfold stability_error, tau; change v with (stability_factor delta); field; lra.
  Qed.

  Theorem rates_in_n :
    0 < n -> 0 < s <= 1 -> 0 < B -> 0 < K0 -> 0 < M ->
    lecture_risk n s B K0 M delta = lecture_risk 1 s B K0 M delta * n ^^ (- s / (2 * (1 + s)))
    /\ stability_risk n s B K0 delta = stability_risk 1 s B K0 delta * n ^^ (- s / 2).
  Proof. intros; split; now apply (rate_exponents n s B K0 M). Qed.
End Constants.

Section Learning.
  (** A population is the law of X, [inputs P], and the law of Y at each x, [outcomes P x]. *)
  Context {X : Type} {H : space} (k : X -> X -> R) (feature : X -> H) (P : population X).
  Variables (fstar : X -> R) (s B K0 : R).
  Local Notation D := (inputs P).

  Example def_joint g :
    mean (joint P) g = mean D (fun x => mean (outcomes P x) (fun y => g (x, y)))
    := sum_over_pairs P g.
  Example def_risk f : risk P f = mean D (fun x => mean (outcomes P x) (fun y => Rabs (y - f x)))
    := eq_refl.
  Example def_always Q :
    always P Q = forall x y, In x (support D) -> In y (support (outcomes P x)) -> Q y := eq_refl.
  Example def_conditional_median : conditional_median P fstar = forall x,
    / 2 <= mean (outcomes P x) (fun y => if Rle_dec y (fstar x) then 1 else 0)
    /\ / 2 <= mean (outcomes P x) (fun y => if Rle_dec (fstar x) y then 1 else 0) := eq_refl.

  (** A conditional median exists, and no function has a smaller risk. *)
  Theorem bayes_rule :
    (exists m, conditional_median P m)
    /\ forall m f, conditional_median P m -> risk P m <= risk P f.
  Proof. apply Ordinal.bayes_rule. Qed.

  (** f* = L^(s/2)·g with ‖g‖ ≤ B, written in orthonormal eigenfunctions of L. The theorems below
      hold against any such f*, and so against the Bayes rule when it is one. *)
  Example def_source_condition : source_condition D k fstar s B =
    exists (m : nat) (mu g : nat -> R) (phi : nat -> X -> R),
      (forall i j, (i < m)%nat -> (j < m)%nat ->
         mean D (fun x => phi i x * phi j x) = if Nat.eq_dec i j then 1 else 0)
      /\ (forall j, (j < m)%nat -> 0 < mu j /\ forall x, In x (support D) ->
            mean D (fun z => k x z * phi j z) = mu j * phi j x)
      /\ (forall x, In x (support D) ->
            fstar x = \sum_(j <- seq 0 m) mu j ^^ (s / 2) * g j * phi j x)
      /\ \sum_(j <- seq 0 m) g j * g j <= B * B := eq_refl.

  Example def_setting : setting k feature P fstar s B K0 =
    (reproduces k feature /\ 0 < K0 /\ (forall x, In x (support D) -> k x x <= K0 * K0)
     /\ 0 < s <= 1 /\ 0 < B /\ source_condition D k fstar s B) := eq_refl.

  Let excess f := risk P (as_function feature f) - risk P fstar.

  (** Two bounds on the infimum of 𝓔(f) + λ‖f‖²; A is any lower bound of that set. *)
  Theorem approximation_error lam A :
    reproduces k feature -> source_condition D k fstar s B -> 0 < s <= 1 -> 0 < lam -> 0 < B ->
    (forall f, A <= excess f + lam * norm2 f) ->
    A <= (2 - s) / 4 * (4 * s ^^ s * (B * B) * lam ^^ s) ^^ (1 / (2 - s))
    /\ forall M, 0 < M -> always P (fun y => Rabs y <= M) -> A <= B * (M * lam) ^^ (s / 2).
  Proof. intros Hreproduces Hsource Hs; now apply (Approximation.approximation_error k). Qed.

  (** The estimator minimises Σ |yᵢ − f(xᵢ)|/n + λ‖f‖² over the whole space, and it exists. *)
  Example def_is_estimator lam fit : is_estimator feature lam fit =
    let J sample f := (\sum_(z <- sample) Rabs (snd z - as_function feature f (fst z)))
                      / INR (length sample) + lam * norm2 f in
    forall sample f, J sample (fit sample) <= J sample f := eq_refl.

  Theorem estimator_exists lam : 0 < lam -> exists fit, is_estimator feature lam fit.
  Proof. apply Rates.estimator_exists. Qed.

  (** The lecture's rate. No constant depends on the support. *)
  Theorem lecture_rate n delta fit M :
    setting k feature P fstar s B K0 -> (0 < n)%nat -> valid_delta delta ->
    0 < M -> always P (fun y => Rabs y <= M) ->
    is_estimator feature (lecture_lam (INR n) s B K0 M delta) fit ->
    guaranteed (joint P) delta n (fun sample => excess (fit sample))
               (lecture_risk (INR n) s B K0 M delta).
  Proof. intros Hsetting Hn Hdelta; now apply (Rates.lecture_rate k). Qed.

  (** The faster rate, for the same estimator at another λ, and with no bound on Y. *)
  Theorem stability_rate n delta fit :
    setting k feature P fstar s B K0 -> (0 < n)%nat -> valid_delta delta ->
    is_estimator feature (stability_lam (INR n) s B K0 delta) fit ->
    guaranteed (joint P) delta n (fun sample => excess (fit sample))
               (stability_risk (INR n) s B K0 delta).
  Proof. apply Rates.stability_rate. Qed.
End Learning.

(** Weighted AM–GM, from which [rates.tune] takes its lower bounds. *)
Theorem weighted_am_gm {T} (I : list T) (term w : T -> R) :
  (forall i, In i I -> 0 < term i /\ 0 <= w i) -> \sum_(i <- I) w i = 1 ->
  fold_right (fun i rest => (term i / w i) ^^ w i * rest) 1 I <= \sum_(i <- I) term i.
Proof. apply Powers.weighted_am_gm. Qed.

(** ** 5. The verdicts *)

From RKHS Require Export GapChecker.

(** What a certificate claims, given the vectors k(x, ·). Its numbers are rationals, read by [Q2R].
    [check_gap] is a program that runs in Coq, on bounds for the Gram matrix. *)
Theorem certificate_sound {X} (C : certificate X) gram (H : space) (section : X -> H) :
  check_gap C gram = true ->
  (forall s t, In s (samples C) -> In t (samples C) ->
     let bounds := gram (input s) (input t) in
     Q2R (lower bounds) <= inner (section (input s)) (section (input t)) <= Q2R (upper bounds)) ->
  let J g b := (\sum_(s <- samples C) Q2R (weight s) * loss_value (real_loss (loss_used C))
                                        (Q2R (outcome s)) (inner g (section (input s)) + b))
               / (\sum_(s <- samples C) Q2R (weight s)) + Q2R (lambda C) * norm2 g in
  let f := fold_right (fun s => add (scale (Q2R (coef s)) (section (input s)))) zero (samples C) in
  let allowed b := with_intercept C = false -> b = 0 in
  allowed (Q2R (intercept C)) /\ J f (Q2R (intercept C)) <= Q2R (objective_upper C)
  /\ forall g b, allowed b ->
       Q2R (objective_lower C) <= J g b /\ J f (Q2R (intercept C)) - J g b <= Q2R (gap_bound C).
Proof. apply check_gap_sound. Qed.

From RKHS Require Export Mixture Rules LogDeterminant Centred Quick Residual.

(** [det] is the determinant, by expansion along the first row. A symmetric matrix is PSD if
    det(xI + A) has no negative coefficient. *)
Theorem alternating_coefficients_psd n A q :
  (forall i j, In i (seq 0 n) -> In j (seq 0 n) -> A i j = A j i) ->
  (forall x, det (seq 0 n) (fun i j => A i j + if Nat.eq_dec i j then x else 0)
             = \sum_(k <- seq 0 (S n)) q k * x ^ k) ->
  (forall k, 0 <= q k) -> q n = 1 ->
  forall v, 0 <= \sum_(i <- seq 0 n) \sum_(j <- seq 0 n) v i * v j * A i j.
Proof. apply CharPoly.alternating_coefficients_psd. Qed.

(** A completely monotone function of a conditionally negative ψ > 0 is a kernel. Here D n is
    (−1)ⁿ times the n-th derivative of D 0. *)
Theorem completely_monotone_psd {X} (D : nat -> R -> R) (psi : X -> X -> R) :
  (forall n t, 0 < t -> derivable_pt_lim (D n) t (- D (S n) t) /\ 0 <= D n t) ->
  (forall x z, 0 < psi x z /\ psi x z = psi z x) ->
  (forall I, \sum_(i <- I) fst i = 0 ->
             \sum_(i <- I) \sum_(j <- I) fst i * fst j * psi (snd i) (snd j) <= 0) ->
  psd_kernel (fun x z => D O (psi x z)).
Proof.
  intros HD Hpsi Hnegative.
  apply Monotone.completely_monotone_psd; [now exists D | split; [| exact Hnegative] |].
  all: intros x z; apply Hpsi.
Qed.

(** ** 6. The floats

    The model has no overflow. Binary64.v derives it from Flocq's IEEE 754, for each operation with
    a finite result. Routines such as [bounded_mul] are traced from the Python into Code.v. *)
Section Floats.
  Context {model : rounding} {T : Type} (I : list T).

  (** [rnd] gives a nearest float64, with gradual underflow. *)
  Example def_is_float x : is_float x = exists e, (-1074 <= e)%Z
    /\ (exists m, x = IZR m * powerRZ 2 e) /\ Rabs x <= powerRZ 2 (e + 53) := eq_refl.
  Example def_rnd x : is_float (rnd x) /\ forall y, is_float y -> Rabs (rnd x - x) <= Rabs (y - x)
    := conj (rnd_float x) (rnd_nearest x).
  Example def_count : (count I, underflow) = (Z.of_nat (length I), powerRZ 2 (-1075)) := eq_refl.

  (** [adds_up term I s]: s is a computed sum, in any order, with or without fused multiply-add. *)
  Example def_adds_up (term : T -> R) :
    adds_up term [] 0
    /\ (forall i I s, adds_up term I s -> adds_up term (i :: I) (rnd (term i + s)))
    /\ (forall I J s t, adds_up term I s -> adds_up term J t -> adds_up term (I ++ J) (rnd (s + t)))
    /\ (forall I J s, Permutation I J -> adds_up term I s -> adds_up term J s).
  Proof. repeat split; intros; econstructor; eassumption. Qed.

  (** An enclosure is a midpoint and a radius. *)
  Example def_contains b x :
    contains b x <-> is_float (mid b) /\ is_float (rad b) /\ Rabs (x - mid b) <= rad b.
  Proof. split; [now intros [] | intros (Hmid & Hrad & Hwithin); now split]. Qed.

  Hypothesis Hfits : (count I <= 2 ^ 36)%Z.

  (** A dot product of length n errs by about n·2⁻⁵³·Σ|xᵢyᵢ|, and 2n underflows of 2⁻¹⁰⁷⁵. *)
  Theorem dot_product_error x y s :
    adds_up (fun i => x i * y i) I s ->
    Rabs (s - \sum_(i <- I) x i * y i)
    <= IZR (count I) * (/ 2 ^ 53 * (1 + / 2 ^ 13)) * (\sum_(i <- I) Rabs (x i * y i))
       + IZR (2 * count I) * underflow.
  Proof. intros Hs; exact (Summation.dot_product_error _ I s Hs Hfits). Qed.

  (** The product of two enclosures holds the exact product. *)
  Theorem mul_contains a b x y : contains a x -> contains b y -> contains (bounded_mul a b) (x * y).
  Proof. apply Operations.mul_contains. Qed.

  (** So does each row of a matrix times a vector, by the exact split. *)
  Theorem matvec_contains a b x y result :
    (forall i, In i I -> contains (a i) (x i)) -> (forall i, In i I -> contains (b i) (y i)) ->
    bounded_matvec I a b result -> contains result (\sum_(i <- I) x i * y i).
  Proof. intros Ha Hb; exact (Products.matvec_contains I Hfits a b x y Ha Hb result). Qed.
End Floats.
