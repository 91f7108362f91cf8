(** Suprema and limits. This is where the axiom of choice comes in. *)

From Coq Require Export Classical IndefiniteDescription.
From RKHS Require Export Sums.

Section Supremum.
  Context {T : Type}.
  Implicit Types f g : T -> R.

  Definition is_bounded f := exists c, forall t, Rabs (f t) <= c.

  Lemma bounded_constant c : is_bounded (fun _ => c).
  Proof. now exists (Rabs c); right. Qed.

  Lemma bounded_plus f g : is_bounded f -> is_bounded g -> is_bounded (fun t => f t + g t).
  Proof.
    intros [c Hf] [d Hg].
    exists (c + d); intros t.
    generalize (Hf t), (Hg t); by_cases; lra.
  Qed.

  Lemma bounded_minus f g : is_bounded f -> is_bounded g -> is_bounded (fun t => f t - g t).
  Proof.
    intros [c Hf] [d Hg].
    exists (c + d); intros t.
    generalize (Hf t), (Hg t); by_cases; lra.
  Qed.

  Lemma bounded_scale a f : is_bounded f -> is_bounded (fun t => a * f t).
  Proof.
    intros [c Hf].
    exists (Rabs a * c); intros t.
    rewrite Rabs_mult.
    apply Rmult_le_compat_l; [apply Rabs_pos | apply Hf].
  Qed.

  Lemma bounded_abs f : is_bounded f -> is_bounded (fun t => Rabs (f t)).
  Proof.
    intros [c Hf].
    exists c; intros t.
    now rewrite Rabs_Rabsolu.
  Qed.

  Lemma bounded_sum {S} (I : list S) (f : S -> T -> R) :
    (forall i, is_bounded (f i)) -> is_bounded (fun t => \sum_(i <- I) f i t).
  Proof.
    intros Hf.
    induction I as [| i I IH]; simpl; [apply bounded_constant |].
    now apply bounded_plus.
  Qed.

  Lemma supremum_exists f :
    exists s, inhabited T -> (exists c, forall t, f t <= c) ->
              is_lub (fun y => exists t, y = f t) s.
  Proof.
    destruct (classic (inhabited T /\ exists c, forall t, f t <= c)) as [[[t] [c Hc]] | Hnone].
    - destruct (completeness (fun y => exists t, y = f t)) as [s Hs].
      + now exists c; intros y [t' ->].
      + now exists (f t), t.
      + now exists s.
    - exists 0; tauto.
  Qed.

  (** The least upper bound of f, if there is one. *)
  Definition sup f := proj1_sig (constructive_indefinite_description _ (supremum_exists f)).

  Lemma sup_is_lub f :
    inhabited T -> (exists c, forall t, f t <= c) -> is_lub (fun y => exists t, y = f t) (sup f).
  Proof. exact (proj2_sig (constructive_indefinite_description _ (supremum_exists f))). Qed.

  Lemma sup_upper f t : is_bounded f -> f t <= sup f.
  Proof.
    intros [c Hf].
    apply sup_is_lub; eauto.
    exists c; intros t'.
    now apply abs_le_iff.
  Qed.

  Lemma sup_least f c : inhabited T -> (forall t, f t <= c) -> sup f <= c.
  Proof.
    intros Hinhabited Hf.
    apply sup_is_lub; eauto.
    now intros y [t ->].
  Qed.

  Lemma sup_le f g : inhabited T -> is_bounded g -> (forall t, f t <= g t) -> sup f <= sup g.
  Proof.
    intros Hinhabited Hg Hle.
    apply sup_least; [exact Hinhabited |]; intros t.
    now apply Rle_trans with (1 := Hle t), sup_upper.
  Qed.

  Lemma sup_plus_least f g c : inhabited T -> (forall t t', f t + g t' <= c) -> sup f + sup g <= c.
  Proof.
    intros Hinhabited Hle.
    enough (sup f <= c - sup g) by lra.
    apply sup_least; [exact Hinhabited |]; intros t.
    enough (sup g <= c - f t) by lra.
    apply sup_least; [exact Hinhabited |]; intros t'.
    generalize (Hle t t'); lra.
  Qed.
End Supremum.

(** Proves that a sum or a multiple of bounded functions is bounded. *)
Ltac boundedness :=
  repeat first [ assumption | apply bounded_constant | apply bounded_minus | apply bounded_plus
               | apply bounded_scale | apply bounded_abs | apply bounded_sum; intros ? ]; auto.

(** A function that is bounded below comes within any eps of its infimum. *)
Lemma near_minimum {T} (f : T -> R) c eps :
  inhabited T -> (forall t, c <= f t) -> 0 < eps -> exists t, forall t', f t <= f t' + eps.
Proof.
  intros Hinhabited Hbelow Heps.
  destruct (sup_is_lub (fun t => - f t) Hinhabited) as [Hupper _].
  { exists (- c); intros t; now apply Ropp_le_contravar. }
  apply NNPP; intros Hnone.
  enough (sup (fun t => - f t) <= sup (fun t => - f t) - eps) by lra.
  apply sup_least; [exact Hinhabited |]; intros t.
  apply Rnot_lt_le; intros Hnear.
  apply Hnone; exists t; intros t'.
  specialize (Hupper (- f t') (ex_intro _ t' eq_refl)); lra.
Qed.

(** 1, 1/2, 1/3, … *)
Definition harmonic n := / (INR n + 1).

Lemma harmonic_range n : 0 < harmonic n <= 1.
Proof.
  pose proof (pos_INR n) as Hn.
  assert (Hinverse : harmonic n * (INR n + 1) = 1) by (unfold harmonic; field; lra).
  split; nra.
Qed.

Lemma harmonic_vanishes c eps :
  0 < eps -> exists start, forall n, (start <= n)%nat -> c * harmonic n < eps.
Proof.
  intros Heps.
  destruct (archimed (Rabs c / eps)) as [Habove%Rlt_le _].
  pose proof (div_nonneg _ _ (Rabs_pos c) Heps) as Hquotient.
  destruct (IZN (up (Rabs c / eps))) as [start Hstart]; [apply le_IZR; lra |].
  rewrite Hstart, <- INR_IZR_INZ, div_le_iff in Habove by exact Heps.
  exists start; intros n Hn%le_INR.
  pose proof (pos_INR start) as Hnonneg.
  apply (Rmult_lt_reg_r (INR n + 1)); [lra |].
  replace (c * harmonic n * (INR n + 1)) with c by (unfold harmonic; field; lra).
  generalize (Rle_abs c); nra.
Qed.

Lemma limit_by_rate u limit c : (forall n, Rabs (u n - limit) <= c * harmonic n) -> Un_cv u limit.
Proof.
  intros Hrate eps Heps.
  destruct (harmonic_vanishes c eps Heps) as [start Hsmall].
  exists start; intros n Hn.
  now apply Rle_lt_trans with (1 := Hrate n), Hsmall.
Qed.

Lemma limit_constant c : Un_cv (fun _ => c) c.
Proof. apply (limit_by_rate _ _ 0); intros n; by_cases; lra. Qed.

Lemma limit_scale c u limit : Un_cv u limit -> Un_cv (fun n => c * u n) (c * limit).
Proof. apply CV_mult, limit_constant. Qed.

Lemma limit_sum {T} (I : list T) (u : nat -> T -> R) limit :
  (forall i, In i I -> Un_cv (fun n => u n i) (limit i)) ->
  Un_cv (fun n => sum I (u n)) (sum I limit).
Proof.
  intros Hterms.
  induction I as [| i I IH]; simpl; [apply limit_constant |].
  apply CV_plus; auto with datatypes.
Qed.

(** Limits keep an inequality whose error vanishes. *)
Lemma limits_le u v a b c :
  Un_cv u a -> Un_cv v b -> (forall n, u n <= v n + c * harmonic n) -> a <= b.
Proof.
  intros Hu Hv Hle.
  assert (Herror : Un_cv (fun n => c * harmonic n) 0).
  { apply (limit_by_rate _ _ (Rabs c)); intros n.
    pose proof (harmonic_range n) as Hrange.
    by_cases; nra. }
  rewrite <- (Rplus_0_r b).
  exact (Rle_cv_lim Hle Hu (CV_plus _ _ _ _ Hv Herror)).
Qed.

Lemma limits_eq u v a b : Un_cv u a -> Un_cv v b -> (forall n, u n = v n) -> a = b.
Proof.
  intros Hu Hv Heq.
  apply Rle_antisym; [apply (limits_le u v a b 0) | apply (limits_le v u b a 0)]; try assumption.
  all: intros n; rewrite Heq; lra.
Qed.
