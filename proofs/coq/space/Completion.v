(** The completion of the pre-RKHS, built as a space of functions.

    It holds the functions u for which Σ aᵢ·u(xᵢ) is bounded by a multiple of ‖Σ aᵢ·k(xᵢ, ·)‖. Each
    is the limit of a Cauchy sequence of expansions, and inner products are limits along it. *)

From Coq Require Import FunctionalExtensionality.
From RKHS Require Export PreRkhs Hilbert.

Section Completion.
  Context {X : Type} (k : X -> X -> R) (Hpsd : psd_kernel k).
  Local Notation expansions := (pre_rkhs k Hpsd).

  (** Σ aᵢ·u(xᵢ), which will be the inner product of u with Σ aᵢ·k(xᵢ, ·). *)
  Definition against (u : X -> R) (f : expansions) := \sum_(s <- f) fst s * u (snd s).

  Lemma against_linear u : is_linear (against u).
  Proof.
    split; [intros f g; apply sum_app |].
    intros c f; unfold against; simpl; unfold times; rewrite sum_map.
    termwise; simpl; ring.
  Qed.

  Lemma against_plus u v f : against (fun x => u x + v x) f = against u f + against v f.
  Proof. unfold against; termwise; ring. Qed.

  Lemma against_scale c u f : against (fun x => c * u x) f = c * against u f.
  Proof. unfold against; termwise; ring. Qed.

  Lemma against_expansion (f g : expansions) : against (evaluate k f) g = inner f g.
  Proof. symmetry; apply pairing_by_values. Qed.

  Definition belongs u := exists c, 0 <= c /\ bounded_by c (against u).

  Lemma belongs_expansion (f : expansions) : belongs (evaluate k f).
  Proof.
    exists (norm f); split; [apply norm_nonneg |].
    intros g; rewrite against_expansion.
    apply cauchy_schwarz.
  Qed.

  Lemma belongs_plus u v : belongs u -> belongs v -> belongs (fun x => u x + v x).
  Proof.
    intros (c & Hc & Hu) (d & Hd & Hv).
    exists (c + d); split; [lra |].
    intros f; rewrite against_plus.
    generalize (Hu f), (Hv f); by_cases; lra.
  Qed.

  Lemma belongs_scale a u : belongs u -> belongs (fun x => a * u x).
  Proof.
    intros (c & Hc & Hu).
    exists (Rabs a * c); split; [by_cases; nra |].
    intros f; rewrite against_scale, Rabs_mult, Rmult_assoc.
    apply Rmult_le_compat_l; [apply Rabs_pos | apply Hu].
  Qed.

  Record member := Member { values :> X -> R; values_belong : belongs values }.
  Implicit Types u v : member.

  Lemma member_eq u v : (forall x, u x = v x) -> u = v.
  Proof.
    destruct u as [u Hu], v as [v Hv]; simpl.
    intros <-%functional_extensionality.
    f_equal; apply proof_irrelevance.
  Qed.

  Definition of_expansion (f : expansions) := Member _ (belongs_expansion f).
  Definition member_plus u v := Member _ (belongs_plus _ _ (values_belong u) (values_belong v)).
  Definition member_scale c u := Member _ (belongs_scale c _ (values_belong u)).

  Lemma sequence_exists u : exists fs, approximants (against u) fs.
  Proof.
    destruct (values_belong u) as (c & _ & Hbounded).
    exact (approximants_exist c _ (against_linear u) Hbounded).
  Qed.

  (** Expansions that tend to u. *)
  Definition sequence u := proj1_sig (constructive_indefinite_description _ (sequence_exists u)).

  Lemma sequence_approximates u : approximants (against u) (sequence u).
  Proof. exact (proj2_sig (constructive_indefinite_description _ (sequence_exists u))). Qed.

  Lemma sequence_bounded u : exists c, forall n, norm (sequence u n) <= c.
  Proof.
    destruct (values_belong u) as (c & Hc & Hbounded).
    exists (1 + c); intros n.
    pose proof (approximants_norm c _ _ n Hc Hbounded (sequence_approximates u)) as Hnorm.
    generalize (harmonic_range n); lra.
  Qed.

  Lemma products_cauchy u v : Cauchy_crit (fun n => against u (sequence v n)).
  Proof.
    destruct (values_belong u) as (c & _ & Hbounded).
    apply (cauchy_values c); [apply against_linear | exact Hbounded |].
    exact (approximants_cauchy _ _ (sequence_approximates v)).
  Qed.

  Definition member_inner u v := proj1_sig (R_complete _ (products_cauchy u v)).

  Lemma member_inner_limit u v : Un_cv (fun n => against u (sequence v n)) (member_inner u v).
  Proof. exact (proj2_sig (R_complete _ (products_cauchy u v))). Qed.

  (** Along the two sequences, ⟨u, vₙ⟩ and ⟨uₙ, vₙ⟩ have the same limit. *)
  Lemma diagonal_close u v :
    exists c, forall n,
      Rabs (against u (sequence v n) - inner (sequence u n) (sequence v n)) <= c * harmonic n.
  Proof.
    destruct (sequence_bounded v) as [c Hc].
    exists c; intros n.
    apply Rle_trans with (1 := sequence_approximates u n _).
    generalize (Hc n), (harmonic_range n); nra.
  Qed.

  Lemma member_inner_sym u v : member_inner u v = member_inner v u.
  Proof.
    enough (Hle : forall u v, member_inner u v <= member_inner v u) by now apply Rle_antisym.
    clear u v; intros u v.
    destruct (diagonal_close u v) as [c Hc], (diagonal_close v u) as [d Hd].
    apply (limits_le _ _ _ _ (c + d) (member_inner_limit u v) (member_inner_limit v u)); intros n.
    generalize (Hc n), (Hd n).
    rewrite (inner_sym (sequence v n)), !abs_le_iff; lra.
  Qed.

  Lemma member_inner_nonneg u : 0 <= member_inner u u.
  Proof.
    destruct (diagonal_close u u) as [c Hc].
    apply (limits_le _ _ _ _ c (limit_constant 0) (member_inner_limit u u)); intros n.
    generalize (Hc n), (inner_nonneg (sequence u n)).
    rewrite abs_le_iff; lra.
  Qed.

  Lemma member_inner_expansion f u : member_inner (of_expansion f) u = against u f.
  Proof.
    apply (limits_eq _ _ _ _ (member_inner_limit _ u)
                     (approximants_limit _ _ f (sequence_approximates u))).
    intros n; apply against_expansion.
  Qed.

  Lemma member_inner_plus u v w :
    member_inner (member_plus u v) w = member_inner u w + member_inner v w.
  Proof.
    apply (limits_eq _ _ _ _ (member_inner_limit _ w)
                     (CV_plus _ _ _ _ (member_inner_limit u w) (member_inner_limit v w))).
    intros n; apply against_plus.
  Qed.

  Lemma member_inner_scale c u v : member_inner (member_scale c u) v = c * member_inner u v.
  Proof.
    apply (limits_eq _ _ _ _ (member_inner_limit _ v) (limit_scale c _ _ (member_inner_limit u v))).
    intros n; apply against_scale.
  Qed.

  Definition completion : space := {|
    vector := member;
    zero := of_expansion [];
    add := member_plus;
    scale := member_scale;
    inner := member_inner;
    inner_sym := member_inner_sym;
    inner_zero_l := member_inner_expansion [];
    inner_add_l := member_inner_plus;
    inner_scale_l := member_inner_scale;
    inner_nonneg := member_inner_nonneg |}.

  Definition completion_feature x : completion := of_expansion (representer x).

  (** ⟨u, k(x, ·)⟩ = u(x). *)
  Lemma completion_reproduces (u : completion) x : inner u (completion_feature x) = values u x.
  Proof.
    rewrite inner_sym.
    transitivity (against (values u) (representer x)); [apply member_inner_expansion |].
    unfold against; simpl; ring.
  Qed.

  (** ‖u‖ is the least bound on Σ aᵢ·u(xᵢ): it is one, and no other is smaller. *)
  Lemma norm_is_bound (u : completion) : bounded_by (norm u) (against (values u)).
  Proof.
    intros f; rewrite <- member_inner_expansion, Rmult_comm.
    replace (norm f) with (@norm completion (of_expansion f)).
    - exact (@cauchy_schwarz completion _ u).
    - unfold norm, norm2; f_equal.
      rewrite <- against_expansion; apply member_inner_expansion.
  Qed.

  Lemma norm_is_least (u : completion) c :
    0 <= c -> bounded_by c (against (values u)) -> norm u <= c.
  Proof.
    intros Hc Hbounded.
    apply norm_le; [exact Hc |].
    apply (limits_le _ _ _ _ c (member_inner_limit u u) (limit_constant _)); intros n.
    apply Rle_trans with (1 := Rle_abs _), Rle_trans with (1 := Hbounded _).
    generalize (approximants_norm c _ _ n Hc Hbounded (sequence_approximates u)); nra.
  Qed.

  Lemma against_sub (u v : completion) f :
    against (values (sub u v)) f = against (values u) f - against (values v) f.
  Proof. unfold against; simpl; termwise; ring. Qed.

  (** A Cauchy sequence converges at each point, and the pointwise limit is its limit in norm. *)
  Theorem completion_complete : complete completion.
  Proof.
    intros us Hcauchy.
    destruct (cauchy_weak_limit us Hcauchy) as [F HF].
    set (limit x := F (completion_feature x)).
    assert (Hlimit : forall f, Un_cv (fun m => against (values (us m)) f) (against limit f)).
    { intros f; apply limit_sum; intros s _; apply limit_scale.
      apply Un_cv_ext with (2 := HF _); intros m.
      now rewrite inner_sym, completion_reproduces. }
    assert (Hnear : forall eps, 0 < eps -> exists start, forall n, (start <= n)%nat ->
                      bounded_by eps (fun f => against (values (us n)) f - against limit f)).
    { intros eps Heps.
      destruct (Hcauchy eps Heps) as [start Hstart].
      exists start; intros n Hn f.
      apply (limit_le _ _ _ start (cv_cvabs _ _ (CV_minus _ _ _ _ (limit_constant _) (Hlimit f)))).
      intros m Hm; rewrite <- against_sub.
      apply Rle_trans with (1 := norm_is_bound _ f).
      apply Rmult_le_compat_r; [apply norm_nonneg | now apply Hstart]. }
    assert (Hbelongs : belongs limit).
    { destruct (Hnear 1 Rlt_0_1) as [n Hn].
      exists (norm (us n) + 1); split; [generalize (norm_nonneg (us n)); lra |].
      intros f; generalize (Hn n (le_n n) f), (norm_is_bound (us n) f).
      rewrite !abs_le_iff; lra. }
    exists (Member limit Hbelongs); intros eps Heps.
    destruct (Hnear eps Heps) as [start Hstart].
    exists start; intros n Hn.
    apply norm_is_least; [lra |].
    intros f; rewrite against_sub.
    now apply Hstart.
  Qed.
End Completion.
