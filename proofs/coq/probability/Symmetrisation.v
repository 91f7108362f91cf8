(** Rademacher averages: symmetrisation and contraction.

    A class of functions is a family f t, indexed by any inhabited type, that is bounded at each
    point. Both proofs take one point at a time, and an offset carries the points already taken. *)

From RKHS Require Export Expectation.

Section Signs.
  Context {Z : Type}.
  Implicit Types F G : list (R * Z) -> R.

  (** The mean of F over all 2ⁿ ways to pair each point zᵢ with a sign ρᵢ. *)
  Fixpoint mean_over_signs (sample : list Z) F :=
    match sample with
    | [] => F []
    | z :: rest => (mean_over_signs rest (fun signed => F ((1, z) :: signed))
                    + mean_over_signs rest (fun signed => F ((-1, z) :: signed))) / 2
    end.

  Lemma mean_over_signs_le sample : forall F G,
    (forall signed, F signed <= G signed) -> mean_over_signs sample F <= mean_over_signs sample G.
  Proof.
    induction sample as [| z rest IH]; intros F G Hle; simpl; [apply Hle |].
    apply Rmult_le_compat_r; [lra |].
    apply Rplus_le_compat; apply IH; intros signed; apply Hle.
  Qed.

  Lemma mean_over_signs_plus sample : forall F G,
    mean_over_signs sample F + mean_over_signs sample G
    = mean_over_signs sample (fun signed => F signed + G signed).
  Proof.
    induction sample as [| z rest IH]; intros F G; simpl; [reflexivity |].
    rewrite <- !IH; lra.
  Qed.

  Lemma mean_over_signs_scale c sample : forall F,
    c * mean_over_signs sample F = mean_over_signs sample (fun signed => c * F signed).
  Proof.
    induction sample as [| z rest IH]; intros F; simpl; [reflexivity |].
    rewrite <- !IH; lra.
  Qed.

  (** Σ ρᵢ·g(zᵢ). *)
  Definition correlation (g : Z -> R) (signed : list (R * Z)) :=
    \sum_(s <- signed) fst s * g (snd s).

  Context {T : Type}.
  Implicit Types (f g : T -> Z -> R) (offset : T -> R).

  Definition bounded_class f := inhabited T /\ forall z, is_bounded (fun t => f t z).

  (** n times the Rademacher complexity of the class on the sample, without and with the absolute
      value inside the supremum. *)
  Definition rademacher f sample :=
    mean_over_signs sample (fun signed => sup (fun t => correlation (f t) signed)).

  Definition absolute_rademacher f sample :=
    mean_over_signs sample (fun signed => sup (fun t => Rabs (correlation (f t) signed))).

  Lemma correlation_bounded f signed :
    bounded_class f -> is_bounded (fun t => correlation (f t) signed).
  Proof. intros [_ Hf]; unfold correlation; boundedness. Qed.

  Definition with_offset f offset sample :=
    mean_over_signs sample (fun signed => sup (fun t => offset t + correlation (f t) signed)).

  Section OneClass.
    Variable f : T -> Z -> R.
    Hypothesis Hf : bounded_class f.

    Lemma with_offset_cons offset z rest :
      is_bounded offset ->
      with_offset f offset (z :: rest)
      = (with_offset f (fun t => offset t + f t z) rest
         + with_offset f (fun t => offset t - f t z) rest) / 2.
    Proof.
      intros Hoffset; destruct Hf as [Hinhabited Hbounded].
      unfold with_offset, correlation; simpl; do 2 f_equal.
      all: apply Rle_antisym; apply mean_over_signs_le; intros signed.
      all: apply sup_le; [exact Hinhabited | boundedness | intros t; lra].
    Qed.

    Lemma without_offset sample : with_offset f (fun _ => 0) sample = rademacher f sample.
    Proof.
      destruct Hf as [Hinhabited Hbounded].
      apply Rle_antisym; apply mean_over_signs_le; intros signed; unfold correlation.
      all: apply sup_le; [exact Hinhabited | boundedness | intros t; lra].
    Qed.

    Lemma rademacher_le_absolute sample : rademacher f sample <= absolute_rademacher f sample.
    Proof.
      apply mean_over_signs_le; intros signed.
      apply sup_le;
        [apply Hf | now apply bounded_abs, correlation_bounded | intros t; apply Rle_abs].
    Qed.

    Variable D : distribution Z.

    (** Σ (E g − g(zᵢ)): how much smaller g looks on the sample than it is. *)
    Definition optimism (g : Z -> R) sample := \sum_(z <- sample) (mean D g - g z).

    Lemma optimism_bounded sample : is_bounded (fun t => optimism (f t) sample).
    Proof. destruct Hf as [_ Hbounded]; unfold optimism, mean; boundedness. Qed.

    (** E f is the mean of f at a second point z′. Either offset may take f(z′), and the other then
        takes −f(z); the average of the two ways is one random sign. *)
    Lemma symmetrisation_with_offsets n : forall a b,
      is_bounded a -> is_bounded b ->
      expectation D n (fun sample => sup (fun t => a t + b t + optimism (f t) sample))
      <= expectation D n (with_offset f a) + expectation D n (with_offset f b).
    Proof.
      pose proof optimism_bounded as Hoptimism; destruct Hf as [Hinhabited Hbounded].
      induction n as [| n IH]; intros a b Ha Hb.
      { apply sup_least; [exact Hinhabited |]; intros t.
        apply Rle_trans with ((a t + 0) + (b t + 0)); [unfold optimism; simpl; lra |].
        apply Rplus_le_compat; apply (sup_upper (fun t => _ t + 0)); boundedness. }
      set (up c z := expectation D n (with_offset f (fun t => c t + f t z))).
      set (down c z := expectation D n (with_offset f (fun t => c t - f t z))).
      set (left_side z := expectation D n (fun rest =>
             sup (fun t => a t + b t + optimism (f t) (z :: rest)))).
      assert (Hsplit :
        forall c d, is_bounded c -> is_bounded d -> (forall t, a t + b t = c t + d t) ->
                       mean D left_side <= mean D (up c) + mean D (down d)).
      { intros c d Hc Hd Hsum.
        rewrite <- (mean_const D (mean D (up c))), <- mean_plus.
        apply mean_le; intros z _.
        rewrite <- (mean_const D (down d z)), <- mean_plus.
        eapply Rle_trans; [| apply mean_le; intros z' _; apply IH; boundedness].
        rewrite <- expectation_mean.
        apply expectation_le; intros rest _.
        apply sup_least; [exact Hinhabited |]; intros t.
        set (swapped z' t := c t + f t z' + (d t - f t z) + optimism (f t) rest).
        apply Rle_trans with (mean D (fun z' => swapped z' t)).
        - unfold swapped; rewrite !mean_plus, !mean_const, Hsum.
          unfold optimism; simpl; lra.
        - apply mean_le; intros z' _.
          apply (sup_upper (swapped z')); unfold swapped; boundedness. }
      assert (Hsign : forall c, is_bounded c ->
                expectation D (S n) (with_offset f c) = / 2 * (mean D (up c) + mean D (down c))).
      { intros c Hc; rewrite <- mean_plus, <- mean_scale.
        apply mean_ext; intros z _.
        unfold up, down; rewrite <- expectation_plus, <- expectation_scale.
        apply expectation_ext; intros rest _.
        rewrite with_offset_cons by exact Hc; lra. }
      rewrite !Hsign by assumption.
      change (expectation D (S n) _) with (mean D left_side).
      pose proof (Hsplit a b Ha Hb (fun t => eq_refl)) as Hone_way.
      pose proof (Hsplit b a Hb Ha (fun t => Rplus_comm _ _)) as Hother_way.
      lra.
    Qed.

    (** E sup Σ (E f − f(Zᵢ)) ≤ 2·E sup Σ ρᵢ·f(Zᵢ). *)
    Theorem symmetrisation n :
      expectation D n (fun sample => sup (fun t => optimism (f t) sample))
      <= 2 * expectation D n (rademacher f).
    Proof.
      rewrite <- (expectation_ext D n _ _ (fun sample _ => without_offset sample)), double.
      eapply Rle_trans; [| apply symmetrisation_with_offsets; apply bounded_constant].
      apply expectation_le; intros sample _.
      pose proof (optimism_bounded sample) as Hoptimism.
      apply sup_le; [apply Hf | boundedness | intros t; lra].
    Qed.
  End OneClass.

  (** For one sign, whichever of two functions is larger at the point takes the plus. *)
  Lemma contraction_with_offset f g sample :
    bounded_class f -> bounded_class g ->
    (forall z t t', g t z - g t' z <= Rabs (f t z - f t' z)) ->
    forall offset, is_bounded offset -> with_offset g offset sample <= with_offset f offset sample.
  Proof.
    intros Hf Hg Hcloser.
    pose proof (fun signed => correlation_bounded f signed Hf) as Hcorrelation.
    induction sample as [| z rest IH]; intros offset Hoffset; [apply Rle_refl |].
    rewrite !with_offset_cons by assumption.
    destruct Hf as [Hinhabited Hf], Hg as [_ Hg].
    apply Rmult_le_compat_r; [lra |].
    eapply Rle_trans; [apply Rplus_le_compat; apply IH; boundedness |].
    unfold with_offset; rewrite !mean_over_signs_plus.
    apply mean_over_signs_le; intros signed.
    apply sup_plus_least; [exact Hinhabited |]; intros t t'.
    set (plus t := offset t + f t z + correlation (f t) signed).
    set (minus t := offset t - f t z + correlation (f t) signed).
    assert (Hboth : forall t t', plus t + minus t' <= sup plus + sup minus).
    { intros; apply Rplus_le_compat; apply sup_upper; unfold plus, minus; boundedness. }
    generalize (Hcloser z t t'), (Hboth t t'), (Hboth t' t).
    unfold plus, minus; by_cases; lra.
  Qed.
End Signs.

Definition lipschitz L (phi : R -> R) := forall a b, Rabs (phi a - phi b) <= L * Rabs (a - b).

Section Contraction.
  Context {Z : Type} (phi : Z -> R -> R) (L : R).
  Hypothesis HL : 0 <= L.
  Hypothesis Hlipschitz : forall z, lipschitz L (phi z).

  Lemma composed_class {T} (f : T -> Z -> R) :
    bounded_class f -> bounded_class (fun t z => phi z (f t z)).
  Proof.
    intros [Hinhabited Hf]; split; [exact Hinhabited |]; intros z.
    destruct (Hf z) as [c Hc].
    exists (Rabs (phi z 0) + L * c); intros t.
    generalize (Hlipschitz z (f t z) 0), (Hc t); by_cases; nra.
  Qed.

  (** Without an absolute value inside the supremum, L-Lipschitz maps cost the factor L. *)
  Theorem contraction {T} (f : T -> Z -> R) sample :
    bounded_class f -> rademacher (fun t z => phi z (f t z)) sample <= L * rademacher f sample.
  Proof.
    intros Hf; pose proof (composed_class f Hf) as Hcomposed.
    assert (Hscaled : bounded_class (fun t z => L * f t z)).
    { destruct Hf as [Hinhabited Hf]; split; [exact Hinhabited | intros z; boundedness]. }
    apply Rle_trans with (rademacher (fun t z => L * f t z) sample).
    - rewrite <- !without_offset by assumption.
      apply contraction_with_offset; [assumption | assumption | | apply bounded_constant].
      intros z t t'; generalize (Hlipschitz z (f t z) (f t' z)); by_cases; nra.
    - unfold rademacher; rewrite mean_over_signs_scale.
      apply mean_over_signs_le; intros signed.
      apply sup_least; [apply Hf |]; intros t.
      apply Rle_trans with (L * correlation (f t) signed);
        [right; unfold correlation; termwise; ring |].
      apply Rmult_le_compat_l; [exact HL |].
      now apply (sup_upper (fun t => correlation (f t) signed)), correlation_bounded.
  Qed.
End Contraction.

(** With the absolute value the maps must fix 0, and the factor is 2L. Add the zero function to the
    class, so that the supremum of |·| is at most the two one-sided suprema together. *)
Theorem contraction_absolute {Z T} (phi : Z -> R -> R) L (f : T -> Z -> R) sample :
  0 <= L -> (forall z, lipschitz L (phi z)) -> (forall z, phi z 0 = 0) -> bounded_class f ->
  absolute_rademacher (fun t z => phi z (f t z)) sample <= 2 * L * absolute_rademacher f sample.
Proof.
  intros HL Hlipschitz Hfixes Hf.
  set (padded t z := match t with Some t => f t z | None => 0 end).
  assert (Hpadded : bounded_class padded).
  { split; [exact (inhabits None) |]; intros z.
    destruct (proj2 Hf z) as [c Hc].
    exists (Rabs c); intros [t |]; simpl; [generalize (Hc t) |]; by_cases; lra. }
  set (side sign t z := sign * phi z (padded t z)).
  assert (Hsigned : forall sign, Rabs sign = 1 -> forall z, lipschitz L (fun a => sign * phi z a)).
  { intros sign Hsign z a b.
    rewrite <- Rmult_minus_distr_l, Rabs_mult, Hsign, Rmult_1_l; apply Hlipschitz. }
  assert (Hside : forall sign, Rabs sign = 1 -> forall t signed,
            Rmax 0 (sign * correlation (fun z => phi z (f t z)) signed)
            <= sup (fun t => correlation (side sign t) signed)).
  { intros sign Hsign t signed.
    pose proof (composed_class _ L HL (Hsigned sign Hsign) padded Hpadded) as Hclass.
    pose proof (correlation_bounded _ signed Hclass) as Hbounded.
    apply Rmax_lub.
    - apply Rle_trans with (2 := sup_upper _ None Hbounded); right.
      symmetry; apply sum_zero; intros s _; simpl; rewrite Hfixes; ring.
    - apply Rle_trans with (2 := sup_upper _ (Some t) Hbounded); right.
      unfold correlation; termwise; simpl; ring. }
  assert (Hplus : Rabs 1 = 1) by (by_cases; lra).
  assert (Hminus : Rabs (-1) = 1) by (by_cases; lra).
  assert (Hsides : absolute_rademacher (fun t z => phi z (f t z)) sample
                   <= rademacher (side 1) sample + rademacher (side (-1)) sample).
  { unfold rademacher; rewrite mean_over_signs_plus.
    apply mean_over_signs_le; intros signed.
    apply sup_least; [apply Hf |]; intros t.
    generalize (Hside 1 Hplus t signed), (Hside (-1) Hminus t signed); by_cases; lra. }
  assert (Hpadding : rademacher padded sample <= absolute_rademacher f sample).
  { apply mean_over_signs_le; intros signed.
    pose proof (bounded_abs _ (correlation_bounded f signed Hf)) as Hbounded.
    apply sup_least; [apply Hpadded |]; intros [t |].
    - apply Rle_trans with (2 := sup_upper _ t Hbounded), Rle_abs.
    - destruct (proj1 Hf) as [t].
      apply Rle_trans with (2 := sup_upper _ t Hbounded).
      unfold correlation at 1; rewrite sum_zero by (intros; simpl; ring); apply Rabs_pos. }
  pose proof (contraction _ L HL (Hsigned 1 Hplus) padded sample Hpadded) as Habove.
  pose proof (contraction _ L HL (Hsigned (-1) Hminus) padded sample Hpadded) as Hbelow.
  unfold side in Hsides; cbv beta in Habove, Hbelow; nra.
Qed.
