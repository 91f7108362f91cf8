(** The gap of a mixture: one dual point bounds the objective under all kernel weights. *)

From RKHS Require Export Psd Gap.

(** The same data, loss and λ, with another kernel. *)
Definition with_features {H H' : space} {Row} (P : problem H Row) (features : Row -> H') :=
  {| rows := rows P; feature := features; target := target P; share := share P; form := form P;
     lam := lam P; has_intercept := has_intercept P |}.

(** The dual value is a part that the kernel does not enter, less λ‖h‖². *)
Lemma dual_value {H : space} {Row} (P : problem H Row) a b u :
  well_posed P ->
  anchor P a b u - lam P * norm2 (sub (combination (rows P) a (feature P)) (dual_function P u))
  = \sum_(i <- rows P) share P i * minorant (form P i) (u i) (target P i - b)
    - lam P * norm2 (dual_function P u).
Proof.
  intros Hposed.
  set (f := combination _ a _).
  rewrite norm2_sub.
  enough (anchor P a b u
          = \sum_(i <- rows P) share P i * minorant (form P i) (u i) (target P i - b)
            + lam P * norm2 f - 2 * lam P * inner f (dual_function P u)) by lra.
  rewrite inner_dual_function by exact Hposed; unfold anchor, norm2, f.
  rewrite (inner_combination_r _ a); termwise; ring.
Qed.

Section Mixture.
  Context {Row Name : Type} (kernels : list Name) (K : Name -> Row -> Row -> R).

  (** The features have the Gram matrix Σ θₘKₘ. *)
  Definition mixes {H : space} theta (features : Row -> H) :=
    forall i j, inner (features i) (features j) = \sum_(m <- kernels) theta m * K m i j.

  Definition on_simplex theta := (forall m, In m kernels -> 0 <= theta m) /\ sum kernels theta = 1.

  Context {H : space} (P : problem H Row) (u : Row -> R).

  (** cᵀKₘc, for the coefficients c = pu/(2λ) of the dual point. *)
  Definition kernel_energy m := quadratic (rows P) (K m) (fun i => share P i * u i / (2 * lam P)).

  Lemma mixed_energy {H' : space} theta (features : Row -> H') :
    mixes theta features ->
    norm2 (dual_function (with_features P features) u)
    = \sum_(m <- kernels) theta m * kernel_energy m.
  Proof.
    intros Hmixes.
    unfold dual_function.
    rewrite norm2_combination; simpl.
    unfold kernel_energy, quadratic, bilinear_form.
    symmetry.
    rewrite (sum_ext _ _ _ (fun m _ => sum_mult_l _ _ _)), sum_swap; apply sum_ext; intros i _.
    rewrite (sum_ext _ _ _ (fun m _ => sum_mult_l _ _ _)), sum_swap; apply sum_ext; intros j _.
    rewrite Hmixes; termwise; ring.
  Qed.
End Mixture.

(** [mixture_gap]: a number below the lower bound under each single kernel is below J(g, c) under
    all weights θ, for every g of their space. *)
Theorem mixture_lower_bound {Row Name} (kernels : list Name) K {H : space} (P : problem H Row)
    (spaces : Name -> space) (single : forall m, Row -> spaces m) u a b least theta g c :
  well_posed P -> feasible P u -> allowed P b -> allowed P c ->
  (forall m i j, inner (single m i) (single m j) = K m i j) ->
  (forall m, In m kernels ->
     least <= anchor (with_features P (single m)) a b u - drift (with_features P (single m)) a u) ->
  on_simplex kernels theta -> mixes kernels K theta (feature P) -> least <= objective P g c.
Proof.
  intros Hposed Hfeasible Hb Hc Hsingle Hleast [Hnonneg Htotal] Hmixes.
  pose proof (lam_positive P Hposed) as Hlam.
  set (constant := \sum_(i <- rows P) share P i * minorant (form P i) (u i) (target P i - b)).
  assert (Heach : forall m, In m kernels -> least <= constant - lam P * kernel_energy K P u m).
  { intros m Hm%Hleast; set (Q := with_features P (single m)) in *.
    assert (HQ : well_posed Q) by (destruct Hposed; now split).
    generalize (dual_value Q a b u HQ), (drift_bound Q HQ a u).
    replace (kernel_energy K P u m) with (norm2 (dual_function Q u)).
    - cbn [Q with_features rows share form target lam].
      fold constant; lra.
    - unfold dual_function.
      rewrite norm2_combination.
      do 2 (apply sum_ext; intros ? _); simpl; now rewrite Hsingle. }
  assert (Hmean : least <= constant - lam P * norm2 (dual_function P u)).
  { rewrite (mixed_energy kernels K P u theta _ Hmixes : norm2 (dual_function P u) = _).
    rewrite <- (Rmult_1_l least), <- (Rmult_1_l constant), <- Htotal; gather.
    apply sum_le; intros m Hm; generalize (Heach m Hm), (Hnonneg m Hm); nra. }
  generalize (weak_duality P Hposed a b u g c Hfeasible Hb Hc), (dual_value P a b u Hposed).
  pose proof (norm2_nonneg (sub g (dual_function P u))).
  fold constant; nra.
Qed.
