(** The Moore–Aronszajn theorem: a PSD kernel has one RKHS, and only one. *)

From RKHS Require Export Completion.

(** The function x ↦ ⟨f, k(x, ·)⟩ that a vector stands for. *)
Definition as_function {X} {H : space} (feature : X -> H) (f : H) x := inner f (feature x).

(** A Hilbert space of functions that k reproduces: a vector is determined by its values. *)
Definition is_rkhs {X} (k : X -> X -> R) (H : space) (feature : X -> H) :=
  complete H /\ reproduces k feature
  /\ forall f g, (forall x, as_function feature f x = as_function feature g x) -> f = g.

(** The vector Σ aᵢ·k(xᵢ, ·). *)
Definition expand {X} {H : space} (feature : X -> H) (f : list (R * X)) :=
  combination f fst (fun s => feature (snd s)).

Section OneSpace.
  Context {X : Type} (k : X -> X -> R) (Hpsd : psd_kernel k) {H : space} (feature : X -> H).
  Hypothesis Hrkhs : is_rkhs k H feature.
  Local Notation expansions := (pre_rkhs k Hpsd).

  Lemma inner_expand f (g : expansions) :
    inner f (expand feature g) = against k Hpsd (as_function feature f) g.
  Proof. apply inner_combination_r. Qed.

  Lemma expand_isometric (f g : expansions) :
    inner (expand feature f) (expand feature g) = inner f g.
  Proof.
    destruct Hrkhs as (_ & Hreproduces & _).
    unfold expand; rewrite inner_combination.
    apply sum_ext; intros s _.
    rewrite inner_combination_r.
    termwise; rewrite Hreproduces; ring.
  Qed.

  Lemma values_bounded f : bounded_by (norm f) (against k Hpsd (as_function feature f)).
  Proof.
    intros g; rewrite <- inner_expand.
    unfold norm at 2; unfold norm2; rewrite <- expand_isometric.
    apply cauchy_schwarz.
  Qed.

  (** Expansions that approximate a function converge to a vector that stands for it. *)
  Lemma limit_of_approximants u fs :
    approximants (against k Hpsd u) fs ->
    exists f, converges (fun n => expand feature (fs n)) f
      /\ forall x, as_function feature f x = u x.
  Proof.
    intros Hfs.
    destruct (proj1 Hrkhs (fun n => expand feature (fs n))) as [f Hf].
    { intros eps Heps.
      destruct (approximants_cauchy _ fs Hfs eps Heps) as [start Hstart].
      exists start; intros n m Hn Hm.
      generalize (Hstart n m Hn Hm).
      unfold norm; rewrite !norm2_sub.
      unfold norm2; now rewrite !expand_isometric. }
    exists f; split; [exact Hf |]; intros x.
    enough (Hsame : inner (expand feature (representer x)) f = against k Hpsd u (representer x)).
    { rewrite inner_sym, inner_expand in Hsame.
      unfold against in Hsame; simpl in Hsame; lra. }
    apply (limits_eq _ _ _ _ (converges_weakly _ _ _ Hf) (approximants_limit _ fs _ Hfs)).
    intros n; apply expand_isometric.
  Qed.

  Lemma approximants_converge f fs :
    approximants (against k Hpsd (as_function feature f)) fs ->
    converges (fun n => expand feature (fs n)) f.
  Proof.
    intros (g & Hconverges & Hvalues)%limit_of_approximants.
    now replace f with g by now apply Hrkhs.
  Qed.

  Lemma has_approximants f : exists fs, approximants (against k Hpsd (as_function feature f)) fs.
  Proof. exact (approximants_exist _ _ (against_linear _ _ _) (values_bounded f)). Qed.
End OneSpace.

(** Every function of the first space is in the second, with the same inner products. *)
Definition contained_in {X} {H H' : space} (feature : X -> H) (feature' : X -> H') :=
  let same f f' := forall x, as_function feature f x = as_function feature' f' x in
  (forall f, exists f', same f f')
  /\ forall f g f' g', same f f' -> same g g' -> inner f g = inner f' g'.

Lemma rkhs_included {X} (k : X -> X -> R) H feature H' feature' :
  psd_kernel k -> is_rkhs k H feature -> is_rkhs k H' feature' -> contained_in feature feature'.
Proof.
  intros Hpsd Hrkhs Hrkhs'; split.
  - intros f.
    destruct (has_approximants k Hpsd feature Hrkhs f) as [fs Hfs].
    destruct (limit_of_approximants k Hpsd feature' Hrkhs' _ fs Hfs) as (f' & _ & Hvalues).
    now exists f'.
  - intros f g f' g' Hf Hg.
    destruct (has_approximants k Hpsd feature Hrkhs g) as [gs Hgs].
    pose proof (approximants_converge k Hpsd feature Hrkhs g gs Hgs) as Hconverges.
    destruct (limit_of_approximants k Hpsd feature' Hrkhs' _ gs Hgs) as (h & Hconverges' & Hh).
    replace g' with h by (apply Hrkhs'; intros x; now rewrite Hh).
    apply (limits_eq _ _ _ _ (converges_weakly _ _ f Hconverges)
      (converges_weakly _ _ f' Hconverges')).
    intros n; rewrite !(inner_expand k Hpsd).
    apply sum_ext; intros s _; now rewrite Hf.
Qed.

(** A PSD kernel has an RKHS, in which the finite sums are dense. Any other RKHS of that kernel has
    the same functions and the same inner products. *)
Theorem moore_aronszajn {X} (k : X -> X -> R) :
  psd_kernel k ->
  exists H feature,
    is_rkhs k H feature
    /\ (forall f, exists fs, converges (fun n => expand feature (fs n)) f)
    /\ forall H' feature',
         is_rkhs k H' feature' -> contained_in feature feature' /\ contained_in feature' feature.
Proof.
  intros Hpsd.
  exists (completion k Hpsd), (completion_feature k Hpsd).
  assert (Hrkhs : is_rkhs k _ (completion_feature k Hpsd)).
  { split; [apply completion_complete | split].
    - intros x z; rewrite completion_reproduces.
      simpl; unfold evaluate; simpl; ring.
    - intros f g Hsame; apply member_eq; intros x.
      rewrite <- !completion_reproduces; apply Hsame. }
  split; [exact Hrkhs | split].
  - intros f.
    destruct (has_approximants k Hpsd _ Hrkhs f) as [fs Hfs].
    exists fs; exact (approximants_converge k Hpsd _ Hrkhs f fs Hfs).
  - intros H' feature' Hrkhs'.
    split; now apply (rkhs_included k).
Qed.
