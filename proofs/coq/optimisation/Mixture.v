(** The gap of a mixture: one dual point bounds the objective under all kernel weights. *)

From RKHS Require Export Psd Gap.

(** The same data, loss and λ, with another kernel. *)
Definition with_features {H H' : space} {Row} (P : problem H Row) (features : Row -> H') :=
  {| rows := rows P; feature := features; target := target P; share := share P; form := form P;
     lam := lam P; has_intercept := has_intercept P |}.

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
    intros Hmixes; unfold dual_function; rewrite norm2_combination; simpl.
    unfold kernel_energy, quadratic, bilinear_form; symmetry.
    rewrite (sum_ext _ _ _ (fun m _ => sum_mult_l _ _ _)), sum_swap; apply sum_ext; intros i _.
    rewrite (sum_ext _ _ _ (fun m _ => sum_mult_l _ _ _)), sum_swap; apply sum_ext; intros j _.
    rewrite Hmixes; termwise; ring.
  Qed.

  (** The lower bound at the weights θ, less λ·(maxₘ cᵀKₘc − Σ θₘ·cᵀKₘc), is below J(g, c) for all
      weights θ′ and every g of their space. *)
  Theorem mixture_gap theta a b largest :
    well_posed P -> feasible P u -> allowed P b -> mixes theta (feature P) ->
    (forall m, In m kernels -> kernel_energy m <= largest) ->
    forall theta' (H' : space) (features : Row -> H') g c,
      on_simplex theta' -> mixes theta' features -> allowed P c ->
      anchor P a b u - drift P a u
      - lam P * (largest - \sum_(m <- kernels) theta m * kernel_energy m)
      <= objective (with_features P features) g c.
  Proof.
    intros Hposed Hfeasible Hb Hmixes Hlargest theta' H' features g c [Hnonneg Htotal] Hmixes' Hc.
    set (P' := with_features P features).
    assert (Hposed' : well_posed P') by (destruct Hposed; now split).
    assert (Hdual : forall (G : space) (Q : problem G Row), well_posed Q ->
      anchor Q a b u - lam Q * norm2 (sub (combination (rows Q) a (feature Q)) (dual_function Q u))
      = \sum_(i <- rows Q) share Q i * minorant (form Q i) (u i) (target Q i - b)
        - lam Q * norm2 (dual_function Q u)).
    { intros G Q HQ; set (f := combination _ a _); rewrite norm2_sub.
      enough (anchor Q a b u
              = \sum_(i <- rows Q) share Q i * minorant (form Q i) (u i) (target Q i - b)
                + lam Q * norm2 f - 2 * lam Q * inner f (dual_function Q u)) by lra.
      rewrite inner_dual_function by exact HQ; unfold anchor, norm2, f.
      rewrite (inner_combination_r _ a); termwise; ring. }
    assert (Hworst : \sum_(m <- kernels) theta' m * kernel_energy m <= largest).
    { rewrite <- (Rmult_1_l largest), <- Htotal, sum_mult_r.
      apply sum_le; intros m Hm; apply Rmult_le_compat_l; auto. }
    pose proof (weak_duality P' Hposed' a b u g c Hfeasible Hb Hc) as Hweak.
    pose proof (drift_bound P Hposed a u) as Hdrift.
    pose proof (Hdual H P Hposed) as Hours; rewrite (Hdual H' P' Hposed') in Hweak.
    rewrite <- (mixed_energy theta' features Hmixes') in Hworst.
    rewrite <- (mixed_energy theta _ Hmixes).
    change (dual_function (with_features P (feature P)) u) with (dual_function P u).
    pose proof (norm2_nonneg (sub g (dual_function P' u))); pose proof (lam_positive P Hposed).
    fold P' in Hworst; cbn [P' with_features rows share form target lam] in Hweak; nra.
  Qed.
End Mixture.
