(** The risk under the absolute loss, its Bayes rule, truncation and rounding: ordinal.py. *)

From RKHS Require Export Expectation.

Section OneInput.
  (** The law of Y at one value of X. *)
  Variable D : distribution R.

  Definition mean_distance t := mean D (fun y => Rabs (y - t)).

  Definition mass_up_to m := mean D (fun y => if Rle_dec y m then 1 else 0).
  Definition mass_from m := mean D (fun y => if Rle_dec m y then 1 else 0).

  (** P(Y ≤ m) ≥ ½ and P(Y ≥ m) ≥ ½. *)
  Definition median m := / 2 <= mass_up_to m /\ / 2 <= mass_from m.

  (** The least outcome m with P(Y ≤ m) ≥ ½ is a median. *)
  Theorem median_exists : exists m, In m (support D) /\ median m.
  Proof.
    destruct (least_exists (support D) (fun m => / 2 <= mass_up_to m) (fun m => m))
      as (m & Hm & Hhalf & Hleast).
    { destruct (least_on_support D Ropp) as (top & Htop & Hlargest).
      exists top; split; [exact Htop |].
      apply mean_at_least; intros y Hy%Hlargest; by_cases; lra. }
    exists m; repeat split; [exact Hm | exact Hhalf |].
    destruct (classic (exists y, In y (support D) /\ y < m)) as [Hsome | Hnone].
    - destruct (least_exists _ _ Ropp Hsome) as (previous & Hprevious & Hless & Hlargest).
      assert (Hcover : 1 <= mass_up_to previous + mass_from m).
      { unfold mass_up_to, mass_from; rewrite <- mean_plus.
        apply mean_at_least; intros y Hy.
        generalize (Hlargest y Hy); by_cases; lra. }
      generalize (Hleast previous Hprevious); lra.
    - apply mean_at_least; intros y Hy.
      destruct (Rle_dec m y) as [| Hless%Rnot_le_lt]; [lra | exfalso; eauto].
  Qed.

  Lemma median_minimises m t : median m -> mean_distance m <= mean_distance t.
  Proof.
    intros [Hbelow Habove].
    set (share := if Rle_dec m t then mass_up_to m else mass_from m).
    enough (Hgain : mean_distance m + Rabs (t - m) * (2 * share - 1) <= mean_distance t).
    { revert Hgain; unfold share; by_cases; nra. }
    unfold share, mean_distance, mass_up_to, mass_from; destruct (Rle_dec m t).
    all: rewrite <- mean_scale, <- (mean_const D 1) at 1.
    all: rewrite <- mean_minus, <- mean_scale, <- mean_plus.
    all: apply mean_le; intros y _; rewrite ?mean_const; by_cases; lra.
  Qed.

  (** The mean distance is affine between neighbouring whole numbers. *)
  Lemma rounding_distance m t level :
    (forall y, In y (support D) -> exists whole, y = IZR whole) ->
    median m -> Rabs (t - IZR level) <= / 2 ->
    mean_distance (IZR level) - mean_distance m <= 2 * (mean_distance t - mean_distance m).
  Proof.
    intros Hwhole Hmedian Hnear.
    set (theta := Rabs (t - IZR level)) in *.
    set (neighbour := if Rle_dec (IZR level) t then IZR level + 1 else IZR level - 1).
    assert (Haffine : mean_distance t
                      = (1 - theta) * mean_distance (IZR level) + theta * mean_distance neighbour).
    { unfold mean_distance; rewrite <- !mean_scale, <- mean_plus.
      apply mean_ext; intros y [whole ->]%Hwhole.
      assert (Hapart : IZR whole + 1 <= IZR level \/ IZR whole = IZR level
                       \/ IZR level + 1 <= IZR whole).
      { rewrite <- !plus_IZR.
        destruct (Z.lt_total whole level) as [Hless | [-> | Hmore]]; [left | auto | do 2 right].
        all: apply IZR_le; lia. }
      revert Hnear; unfold theta, neighbour.
      destruct Hapart as [Hless | [-> | Hmore]]; by_cases; nra. }
    assert (Htheta : 0 <= theta) by apply Rabs_pos.
    pose proof (median_minimises m neighbour Hmedian) as Hneighbour.
    pose proof (median_minimises m (IZR level) Hmedian) as Hlevel.
    nra.
  Qed.
End OneInput.

(** The law of X, and the law of Y given each x. *)
Record population (X : Type) := { inputs : distribution X; outcomes : X -> distribution R }.

Arguments inputs {X}.
Arguments outcomes {X}.

Section Population.
  Context {X : Type} (P : population X).
  Implicit Types f fstar : X -> R.

  (** R(f) = E|Y − f(X)|. *)
  Definition risk f := mean (inputs P) (fun x => mean_distance (outcomes P x) (f x)).

  Definition conditional_median fstar := forall x, median (outcomes P x) (fstar x).

  (** Every possible outcome satisfies Q. *)
  Definition always (Q : R -> Prop) :=
    forall x y, In x (support (inputs P)) -> In y (support (outcomes P x)) -> Q y.

  (** A conditional median exists, and no function at all has a smaller risk. *)
  Theorem bayes_rule :
    (exists fstar, conditional_median fstar)
    /\ forall fstar f, conditional_median fstar -> risk fstar <= risk f.
  Proof.
    split.
    - apply (functional_choice (fun x => median (outcomes P x))); intros x.
      destruct (median_exists (outcomes P x)) as (m & _ & Hm).
      now exists m.
    - intros fstar f Hmedian.
      apply mean_le; intros x _.
      now apply median_minimises.
  Qed.

  (** Clipping to [0, M] does not raise the risk. *)
  Theorem truncation_risk M f :
    always (fun y => 0 <= y <= M) -> risk (fun x => Rmin (Rmax (f x) 0) M) <= risk f.
  Proof.
    intros Hrange.
    apply mean_le; intros x Hx.
    apply mean_le; intros y Hy.
    generalize (Hrange x y Hx Hy); by_cases; lra.
  Qed.

  (** With whole outcomes, rounding to a nearest whole number at most doubles the excess risk. *)
  Theorem rounding_risk fstar f (level : X -> Z) :
    always (fun y => exists whole, y = IZR whole) -> conditional_median fstar ->
    (forall x, Rabs (f x - IZR (level x)) <= / 2) ->
    risk (fun x => IZR (level x)) - risk fstar <= 2 * (risk f - risk fstar).
  Proof.
    intros Hwhole Hmedian Hnear.
    unfold risk; rewrite <- !mean_minus, <- mean_scale.
    apply mean_le; intros x Hx.
    apply rounding_distance; [intros y; now apply Hwhole | apply Hmedian | apply Hnear].
  Qed.

  Definition pairs :=
    flat_map (fun x => map (pair x) (support (outcomes P x))) (support (inputs P)).
  Definition pair_mass z := mass (inputs P) (fst z) * mass (outcomes P (fst z)) (snd z).

  Lemma sum_over_pairs (g : X * R -> R) :
    \sum_(z <- pairs) pair_mass z * g z
      = mean (inputs P) (fun x => mean (outcomes P x) (fun y => g (x, y))).
  Proof.
    unfold pairs, mean; induction (support (inputs P)) as [| x rest IH]; simpl; [reflexivity |].
    rewrite sum_app, sum_map, IH; f_equal.
    termwise; unfold pair_mass; simpl; ring.
  Qed.

  Lemma pair_mass_total : sum pairs pair_mass = 1.
  Proof.
    rewrite <- (Rmult_1_r (sum _ _)), sum_mult_r, sum_over_pairs.
    rewrite (mean_ext _ _ (fun _ => 1)); intros; apply mean_const.
  Qed.

  (** The law of (X, Y). *)
  Definition joint : distribution (X * R) := {|
    support := pairs;
    mass := pair_mass;
    mass_nonneg z := Rmult_le_pos _ _ (mass_nonneg _ _) (mass_nonneg _ _);
    mass_total := pair_mass_total |}.

  Lemma in_joint z :
    In z (support joint) ->
    In (fst z) (support (inputs P)) /\ In (snd z) (support (outcomes P (fst z))).
  Proof. now intros (x & Hx & (y & <- & Hy)%in_map_iff)%in_flat_map. Qed.

  Lemma risk_joint f : risk f = mean joint (fun z => Rabs (snd z - f (fst z))).
  Proof. symmetry; apply sum_over_pairs. Qed.
End Population.
