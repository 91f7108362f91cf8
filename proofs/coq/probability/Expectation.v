(** Finitely supported distributions, and independent samples from them. *)

From Coq Require Export Permutation.
From RKHS Require Export Limits.

Record distribution (Z : Type) := {
  support : list Z;
  mass : Z -> R;
  mass_nonneg : forall z, 0 <= mass z;
  mass_total : sum support mass = 1 }.

Arguments support {Z}.
Arguments mass {Z}.
Arguments mass_nonneg {Z}.
Arguments mass_total {Z}.

(** Among the members of a list that satisfy P, one has the least f. *)
Lemma least_exists {T} (I : list T) (P : T -> Prop) (f : T -> R) :
  (exists i, In i I /\ P i) -> exists i, In i I /\ P i /\ forall j, In j I -> P j -> f i <= f j.
Proof.
  induction I as [| head I IH]; intros (some & Hsome & HP); [easy |].
  destruct (classic (exists i, In i I /\ P i)) as [(i & Hi & HPi & Hleast)%IH | Hnone].
  - destruct (classic (P head /\ f head <= f i)) as [[Hhead Hbelow] | Hnot].
    + exists head; repeat split; [now left | exact Hhead |].
      intros j [<- | Hj] HPj; [lra | generalize (Hleast j Hj HPj); lra].
    + exists i; repeat split; [now right | exact HPi |].
      intros j [<- | Hj] HPj; [| now apply Hleast].
      apply Rlt_le, Rnot_le_lt; tauto.
  - destruct Hsome as [<- | Hsome]; [| exfalso; eauto].
    exists head; repeat split; [now left | exact HP |].
    intros j [<- | Hj] HPj; [lra | exfalso; eauto].
Qed.

Lemma sum_permutation {T} (I J : list T) f : Permutation I J -> sum I f = sum J f.
Proof. induction 1; simpl; lra. Qed.

Section Expectation.
  Context {Z : Type} (D : distribution Z).
  Implicit Types (f g : Z -> R) (F G : list Z -> R).

  (** E f(Z). *)
  Definition mean f := \sum_(z <- support D) mass D z * f z.

  Lemma least_on_support f :
    exists z, In z (support D) /\ forall z', In z' (support D) -> f z <= f z'.
  Proof.
    destruct (least_exists (support D) (fun _ => True) f) as (z & Hz & _ & Hleast); [| eauto].
    generalize (mass_total D).
    destruct (support D) as [| z rest]; simpl; [lra | eauto].
  Qed.

  Lemma mean_le f g : (forall z, In z (support D) -> f z <= g z) -> mean f <= mean g.
  Proof.
    intros Hle; apply sum_le; intros z Hz.
    apply Rmult_le_compat_l; [apply mass_nonneg | now apply Hle].
  Qed.

  Lemma mean_ext f g : (forall z, In z (support D) -> f z = g z) -> mean f = mean g.
  Proof. intros Heq; apply Rle_antisym; apply mean_le; intros z ->%Heq; lra. Qed.

  Lemma mean_const c : mean (fun _ => c) = c.
  Proof. unfold mean; rewrite <- sum_mult_r, mass_total; ring. Qed.

  Lemma mean_plus f g : mean (fun z => f z + g z) = mean f + mean g.
  Proof. unfold mean; termwise; ring. Qed.

  Lemma mean_minus f g : mean (fun z => f z - g z) = mean f - mean g.
  Proof. unfold mean; termwise; ring. Qed.

  Lemma mean_scale c f : mean (fun z => c * f z) = c * mean f.
  Proof. unfold mean; termwise; ring. Qed.

  Lemma mean_sum {T} (I : list T) (f : T -> Z -> R) :
    mean (fun z => \sum_(i <- I) f i z) = \sum_(i <- I) mean (f i).
  Proof. unfold mean; rewrite sum_swap; now termwise. Qed.

  Lemma mean_at_most f c : (forall z, In z (support D) -> f z <= c) -> mean f <= c.
  Proof. intros Hle; rewrite <- (mean_const c); now apply mean_le. Qed.

  Lemma mean_at_least f c : (forall z, In z (support D) -> c <= f z) -> c <= mean f.
  Proof. intros Hle; rewrite <- (mean_const c); now apply mean_le. Qed.

  Lemma mean_swap (f : Z -> Z -> R) :
    mean (fun z => mean (f z)) = mean (fun z' => mean (fun z => f z z')).
  Proof.
    unfold mean at 2; rewrite mean_sum.
    apply sum_ext; intros z _; apply mean_scale.
  Qed.

  (** E F(Z₁, …, Zₙ), for independent Zᵢ. *)
  Fixpoint expectation n F :=
    match n with
    | O => F []
    | S m => mean (fun z => expectation m (fun rest => F (z :: rest)))
    end.

  (** P(F(Z₁, …, Zₙ) ≤ bound). *)
  Definition probability_at_most n F bound :=
    expectation n (fun sample => if Rle_dec (F sample) bound then 1 else 0).

  (** The samples that can occur. *)
  Definition drawn n (sample : list Z) := length sample = n /\ incl sample (support D).

  Lemma drawn_cons n z sample : In z (support D) -> drawn n sample -> drawn (S n) (z :: sample).
  Proof. intros Hz [<- Hsample]; split; [reflexivity | now apply incl_cons]. Qed.

  Lemma expectation_le n : forall F G,
    (forall sample, drawn n sample -> F sample <= G sample) -> expectation n F <= expectation n G.
  Proof.
    induction n as [| n IH]; intros F G Hle; simpl; [now apply Hle |].
    apply mean_le; intros z Hz.
    apply IH; intros sample Hsample.
    now apply Hle, drawn_cons.
  Qed.

  Lemma expectation_ext n F G :
    (forall sample, drawn n sample -> F sample = G sample) -> expectation n F = expectation n G.
  Proof. intros Heq; apply Rle_antisym; apply expectation_le; intros sample ->%Heq; lra. Qed.

  Lemma expectation_const n c : expectation n (fun _ => c) = c.
  Proof. induction n as [| n IH]; simpl; [reflexivity | now rewrite mean_const]. Qed.

  Lemma expectation_plus n : forall F G,
    expectation n (fun sample => F sample + G sample) = expectation n F + expectation n G.
  Proof.
    induction n as [| n IH]; intros F G; simpl; [reflexivity |].
    rewrite <- mean_plus; apply mean_ext; intros z _; apply IH.
  Qed.

  Lemma expectation_scale n c : forall F,
    expectation n (fun sample => c * F sample) = c * expectation n F.
  Proof.
    induction n as [| n IH]; intros F; simpl; [reflexivity |].
    rewrite <- mean_scale; apply mean_ext; intros z _; apply IH.
  Qed.

  Lemma expectation_affine n a c F G :
    (forall sample, drawn n sample -> F sample <= a * G sample + c) ->
    expectation n F <= a * expectation n G + c.
  Proof.
    intros Hle%expectation_le.
    now rewrite expectation_plus, expectation_scale, expectation_const in Hle.
  Qed.

  Lemma expectation_mean n : forall F : Z -> list Z -> R,
    expectation n (fun sample => mean (fun z => F z sample)) = mean (fun z => expectation n (F z)).
  Proof.
    induction n as [| n IH]; intros F; simpl; [reflexivity |].
    rewrite mean_swap; apply mean_ext; intros z _; apply IH.
  Qed.

  (** If the order of the sample does not matter to G, every point of it is like the first. *)
  Lemma exchangeable n : forall G : list Z -> Z -> R,
    (forall sample sample' z, Permutation sample sample' -> G sample z = G sample' z) ->
    expectation (S n) (fun sample => sum sample (G sample))
    = (INR n + 1) * mean (fun z => expectation n (fun rest => G (z :: rest) z)).
  Proof.
    induction n as [| n IH]; intros G Hsymmetric.
    { simpl; rewrite <- mean_scale; apply mean_ext; intros z _; ring. }
    transitivity (mean (fun z => expectation (S n) (fun rest => G (z :: rest) z)
      + (INR n + 1) * mean (fun z' => expectation n (fun rest => G (z' :: z :: rest) z')))).
    - apply mean_ext; intros z _.
      rewrite (mean_ext (fun z' => expectation n (fun rest => G (z' :: z :: rest) z'))
                        (fun z' => expectation n (fun rest => G (z :: z' :: rest) z'))).
      + rewrite <- (IH (fun rest => G (z :: rest))) by auto.
        now rewrite <- expectation_plus.
      + intros z' _; apply expectation_ext; intros rest _.
        apply Hsymmetric, perm_swap.
    - rewrite mean_plus, mean_scale, (mean_swap (fun z z' => expectation n _)), S_INR.
      simpl; ring.
  Qed.

  Lemma probability_le n F G bound bound' :
    (forall sample, drawn n sample -> G sample <= bound' -> F sample <= bound) ->
    probability_at_most n G bound' <= probability_at_most n F bound.
  Proof.
    intros Himplies; apply expectation_le; intros sample Hsample.
    generalize (Himplies sample Hsample); by_cases; lra.
  Qed.

  (** F ≤ bound with probability at least 1 − δ, or in expectation if there is no δ. *)
  Definition guaranteed (delta : option R) n F bound :=
    match delta with
    | Some d => 1 - d <= probability_at_most n F bound
    | None => expectation n F <= bound
    end.

  Lemma guaranteed_affine delta n a c F G bound bound' :
    guaranteed delta n G bound' -> 0 <= a ->
    (forall sample, drawn n sample -> F sample <= a * G sample + c) -> a * bound' + c <= bound ->
    guaranteed delta n F bound.
  Proof.
    intros HG Ha Hle Hbound; destruct delta as [d |]; simpl in *.
    - apply Rle_trans with (1 := HG), probability_le.
      intros sample Hsample%Hle; nra.
    - apply expectation_affine in Hle; nra.
  Qed.

  Lemma guaranteed_weaken delta n F bound bound' :
    guaranteed delta n F bound' -> bound' <= bound -> guaranteed delta n F bound.
  Proof. intros HF Hle; apply (guaranteed_affine _ _ 1 0 _ _ _ _ HF); intros; lra. Qed.
End Expectation.
