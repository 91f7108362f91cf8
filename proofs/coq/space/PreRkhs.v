(** Positive semi-definite kernels and the pre-RKHS of finite sums Σ aᵢ·k(xᵢ, ·): space.py. *)

From RKHS Require Export Space.

Section PreRkhs.
  Context {X : Type}.

  (** The terms (aᵢ, xᵢ). *)
  Definition expansion := list (R * X).
  Implicit Types (k : X -> X -> R) (f g h : expansion).

  (** f(z) = Σ aᵢ·k(xᵢ, z). *)
  Definition evaluate k f z := \sum_(s <- f) fst s * k (snd s) z.

  (** ⟨f, g⟩ = Σ aᵢ·bⱼ·k(xᵢ, zⱼ). *)
  Definition pairing k f g := \sum_(s <- f) \sum_(t <- g) fst s * fst t * k (snd s) (snd t).

  Definition times c f : expansion := map (fun s => (c * fst s, snd s)) f.
  Definition representer x : expansion := [(1, x)].

  Definition symmetric k := forall x z, k x z = k z x.
  Definition psd_kernel k := symmetric k /\ forall f, 0 <= pairing k f f.

  Theorem pairing_symmetric k f g : symmetric k -> pairing k f g = pairing k g f.
  Proof.
    intros Hsymmetric.
    unfold pairing; rewrite sum_swap.
    termwise; rewrite Hsymmetric; ring.
  Qed.

  (** With symmetry, the next two make the pairing bilinear. *)
  Theorem pairing_additive k f g h : pairing k (f ++ g) h = pairing k f h + pairing k g h.
  Proof. apply sum_app. Qed.

  Theorem pairing_homogeneous k c f g : pairing k (times c f) g = c * pairing k f g.
  Proof.
    unfold pairing, times; rewrite sum_map.
    termwise; simpl; ring.
  Qed.

  (** ⟨f, g⟩ = Σ bⱼ·f(zⱼ), which is how [Function.inner] computes it. *)
  Lemma pairing_by_values k f g : pairing k f g = \sum_(t <- g) fst t * evaluate k f (snd t).
  Proof.
    unfold pairing, evaluate; rewrite sum_swap.
    termwise; ring.
  Qed.

  (** ⟨f, g⟩ depends on the functions alone, not on how they are written. *)
  Theorem pairing_well_defined k f f' g g' :
    symmetric k ->
    (forall z, evaluate k f z = evaluate k f' z) ->
    (forall z, evaluate k g z = evaluate k g' z) ->
    pairing k f g = pairing k f' g'.
  Proof.
    intros Hsymmetric Hf Hg.
    transitivity (pairing k f' g).
    - rewrite !pairing_by_values.
      termwise; now rewrite Hf.
    - rewrite !(pairing_symmetric k f'), !pairing_by_values by exact Hsymmetric.
      termwise; now rewrite Hg.
  Qed.

  (** ⟨f, k(x, ·)⟩ = f(x). *)
  Theorem reproducing_property k f x : pairing k f (representer x) = evaluate k f x.
  Proof. rewrite pairing_by_values; simpl; ring. Qed.

  (** The pre-RKHS is a [space], so Cauchy–Schwarz and all of Space.v hold in it. *)
  Definition pre_rkhs k (Hpsd : psd_kernel k) : space := {|
    vector := expansion;
    zero := [];
    add := @app _;
    scale := times;
    inner := pairing k;
    inner_sym f g := pairing_symmetric k f g (proj1 Hpsd);
    inner_zero_l g := eq_refl;
    inner_add_l := pairing_additive k;
    inner_scale_l := pairing_homogeneous k;
    inner_nonneg := proj2 Hpsd |}.

  (** Every PSD kernel has feature vectors: Moore–Aronszajn, short of the completion. *)
  Theorem psd_kernel_has_features k :
    psd_kernel k -> exists (H : space) (feature : X -> H), reproduces k feature.
  Proof.
    intros Hpsd.
    exists (pre_rkhs k Hpsd), representer.
    intros x z; simpl; unfold pairing; simpl; ring.
  Qed.

  (** A reproducing kernel is symmetric and positive semi-definite. *)
  Theorem reproducing_kernel_psd k (H : space) (feature : X -> H) :
    reproduces k feature -> psd_kernel k.
  Proof.
    intros Hreproduces; split.
    - intros x z.
      rewrite <- !Hreproduces; apply inner_sym.
    - intros f.
      apply Rle_trans with (norm2 (combination f fst (fun s => feature (snd s)))).
      + apply norm2_nonneg.
      + rewrite norm2_combination; unfold pairing.
        right; termwise; now rewrite Hreproduces.
  Qed.

  (** ⟨f, f⟩ = 0 exactly when f is the zero function. *)
  Theorem pairing_definite k f :
    psd_kernel k -> (pairing k f f = 0 <-> forall x, evaluate k f x = 0).
  Proof.
    intros Hpsd; split.
    - intros Hnull x.
      rewrite <- reproducing_property.
      exact (@null_orthogonal (pre_rkhs k Hpsd) f (representer x) Hnull).
    - intros Hvanishes.
      rewrite pairing_by_values.
      apply sum_zero; intros s _.
      rewrite Hvanishes; ring.
  Qed.
End PreRkhs.
