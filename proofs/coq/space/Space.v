(** Real inner-product spaces with feature vectors.

    A [space] asks less than a Hilbert space does: no completeness, and a vector of norm 0 need
    not be [zero]. So what holds for every [space] holds for the RKHS, and for the pre-RKHS. *)

From RKHS Require Export Sums.

Record space := {
  vector :> Type;
  zero : vector;
  add : vector -> vector -> vector;
  scale : R -> vector -> vector;
  inner : vector -> vector -> R;
  inner_sym : forall f g, inner f g = inner g f;
  inner_zero_l : forall g, inner zero g = 0;
  inner_add_l : forall f g h, inner (add f g) h = inner f h + inner g h;
  inner_scale_l : forall c f g, inner (scale c f) g = c * inner f g;
  inner_nonneg : forall f, 0 <= inner f f }.

Arguments zero {_}.
Arguments add {_}.
Arguments scale {_}.
Arguments inner {_}.
Arguments inner_sym {_}.
Arguments inner_nonneg {_}.

Section Space.
  Context {H : space}.
  Implicit Types f g h : H.

  Definition sub f g := add f (scale (-1) g).
  Definition norm2 f := inner f f.
  Definition norm f := sqrt (norm2 f).

  Lemma inner_zero_r g : inner g zero = 0.
  Proof. now rewrite inner_sym, inner_zero_l. Qed.

  Lemma inner_add_r f g h : inner h (add f g) = inner h f + inner h g.
  Proof. now rewrite !(inner_sym h), inner_add_l. Qed.

  Lemma inner_scale_r c f g : inner g (scale c f) = c * inner g f.
  Proof. now rewrite !(inner_sym g), inner_scale_l. Qed.
End Space.

Ltac bilinear :=
  unfold norm2, sub;
  repeat first [ rewrite inner_add_l | rewrite inner_scale_l | rewrite inner_zero_l
               | rewrite inner_add_r | rewrite inner_scale_r | rewrite inner_zero_r ].

Section Geometry.
  Context {H : space}.
  Implicit Types f g h : H.

  Lemma inner_sub_l f g h : inner (sub f g) h = inner f h - inner g h.
  Proof. bilinear; ring. Qed.

  Lemma norm2_sub f g : norm2 (sub f g) = norm2 f - 2 * inner f g + norm2 g.
  Proof. bilinear; rewrite (inner_sym g f); ring. Qed.

  Lemma norm_sub_zero f : norm (sub f zero) = norm f.
  Proof. unfold norm; bilinear; f_equal; ring. Qed.

  Lemma norm2_nonneg f : 0 <= norm2 f.
  Proof. apply inner_nonneg. Qed.

  Lemma norm_nonneg f : 0 <= norm f.
  Proof. apply sqrt_pos. Qed.

  Lemma norm_squared f : norm f * norm f = norm2 f.
  Proof. apply sqrt_sqrt, norm2_nonneg. Qed.

  Lemma cauchy_schwarz_squared f g : inner f g * inner f g <= norm2 f * norm2 g.
  Proof.
    apply discriminant; [apply norm2_nonneg |].
    intros t.
    generalize (norm2_nonneg (add (scale t f) g)).
    bilinear; rewrite (inner_sym g f); lra.
  Qed.

  (** |⟨f, g⟩| ≤ ‖f‖·‖g‖. *)
  Theorem cauchy_schwarz f g : Rabs (inner f g) <= norm f * norm g.
  Proof.
    unfold norm; rewrite <- sqrt_mult by apply norm2_nonneg.
    apply abs_le_sqrt, cauchy_schwarz_squared.
  Qed.

  Lemma norm_le f c : 0 <= c -> norm2 f <= c * c -> norm f <= c.
  Proof.
    intros Hc Hsquare.
    rewrite <- (sqrt_square c Hc).
    now apply sqrt_le_1_alt.
  Qed.

  Lemma inner_at_most f g c d : norm f <= c -> norm g <= d -> - (c * d) <= inner f g <= c * d.
  Proof.
    intros Hf Hg.
    apply abs_le_iff, Rle_trans with (1 := cauchy_schwarz f g).
    apply Rmult_le_compat; auto using norm_nonneg.
  Qed.

  Lemma null_orthogonal f g : norm2 f = 0 -> inner f g = 0.
  Proof.
    intros Hnull.
    pose proof (cauchy_schwarz_squared f g) as Hbound.
    rewrite Hnull in Hbound; nra.
  Qed.

  (** Σ aᵢ·eᵢ. *)
  Definition combination {T} (I : list T) (a : T -> R) (e : T -> H) : H :=
    fold_right (fun i => add (scale (a i) (e i))) zero I.

  Lemma inner_combination {T} (I : list T) a e g :
    inner (combination I a e) g = \sum_(i <- I) a i * inner (e i) g.
  Proof.
    induction I as [| i I IH]; simpl; bilinear; [reflexivity |].
    now rewrite IH.
  Qed.

  Lemma inner_combination_r {T} (I : list T) a e g :
    inner g (combination I a e) = \sum_(i <- I) a i * inner g (e i).
  Proof.
    rewrite inner_sym, inner_combination.
    termwise; now rewrite inner_sym.
  Qed.

  (** ‖Σ aᵢ·eᵢ‖² = aᵀKa, for the Gram matrix K. *)
  Theorem norm2_combination {T} (I : list T) a e :
    norm2 (combination I a e) = \sum_(i <- I) \sum_(j <- I) a i * a j * inner (e i) (e j).
  Proof.
    unfold norm2; rewrite inner_combination.
    apply sum_ext; intros i _.
    rewrite inner_combination_r.
    termwise; ring.
  Qed.

  (** ‖Σ dᵢ·eᵢ‖² ≤ Σ|dᵢ| · Σ|dᵢ|‖eᵢ‖², which bounds the drift in certify/gap.py. *)
  Theorem norm2_combination_le {T} (I : list T) d e :
    norm2 (combination I d e)
    <= (\sum_(i <- I) Rabs (d i)) * (\sum_(i <- I) Rabs (d i) * norm2 (e i)).
  Proof.
    set (half i j := Rabs (d i) * Rabs (d j) * norm2 (e i) / 2).
    apply Rle_trans
      with (\sum_(i <- I) \sum_(j <- I) half i j + \sum_(i <- I) \sum_(j <- I) half j i).
    - rewrite norm2_combination, sum_plus.
      apply sum_le; intros i _; rewrite sum_plus.
      apply sum_le; intros j _; unfold half.
      generalize (norm2_nonneg (add (e i) (e j))), (norm2_nonneg (sub (e i) (e j))).
      rewrite (Rmult_comm (Rabs (d j))), <- Rabs_mult.
      generalize (d i * d j); intros product.
      bilinear; rewrite (inner_sym (e j) (e i)).
      by_cases; nra.
    - rewrite (sum_swap I I (fun i j => half j i)).
      right; termwise; unfold half; field.
  Qed.
End Geometry.

(** [feature x] stands for k(x, ·), and a vector g for the function x ↦ ⟨g, k(x, ·)⟩. *)
Definition reproduces {X} {H : space} (k : X -> X -> R) (feature : X -> H) :=
  forall x z, inner (feature x) (feature z) = k x z.

Section Evaluation.
  Context {X : Type} {H : space} (k : X -> X -> R) (feature : X -> H).
  Hypothesis Hreproduces : reproduces k feature.

  (** |g(x)| ≤ √k(x, x)·‖g‖. *)
  Theorem pointwise_bound g x : Rabs (inner g (feature x)) <= sqrt (k x x) * norm g.
  Proof.
    rewrite <- Hreproduces, Rmult_comm.
    apply cauchy_schwarz.
  Qed.

  (** The bound is attained at k(x, ·), so evaluation at x has the norm √k(x, x). *)
  Theorem pointwise_bound_attained x :
    inner (feature x) (feature x) = sqrt (k x x) * norm (feature x).
  Proof.
    rewrite <- Hreproduces.
    symmetry; apply norm_squared.
  Qed.

  (** Convergence in norm implies pointwise convergence. *)
  Theorem norm_convergence_is_pointwise (gs : nat -> H) g :
    Un_cv (fun n => norm (sub (gs n) g)) 0 ->
    forall x, Un_cv (fun n => inner (gs n) (feature x)) (inner g (feature x)).
  Proof.
    intros Hconverges x eps Heps.
    pose proof (sqrt_pos (k x x)) as Hroot.
    destruct (Hconverges (eps / (sqrt (k x x) + 1))) as [start Hclose].
    { apply Rdiv_lt_0_compat; lra. }
    exists start; intros n Hn.
    specialize (Hclose n Hn); unfold R_dist in *.
    pose proof (norm_nonneg (sub (gs n) g)) as Hnorm.
    rewrite Rminus_0_r, Rabs_pos_eq in Hclose by exact Hnorm.
    rewrite <- inner_sub_l.
    eapply Rle_lt_trans; [apply pointwise_bound |].
    assert (eps / (sqrt (k x x) + 1) * (sqrt (k x x) + 1) = eps) by (field; lra).
    nra.
  Qed.
End Evaluation.
