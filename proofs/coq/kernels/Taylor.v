(** A function whose derivatives are all non-negative is the sum of its Taylor series (Bernstein).

    The remainder Rₙ is non-negative, and Rₙ(λx) ≤ λⁿRₙ(x), so it falls geometrically. *)

From RKHS Require Export Sums.

Lemma derivative_ext f g x d d' :
  derivable_pt_lim f x d -> (forall t, f t = g t) -> d = d' -> derivable_pt_lim g x d'.
Proof.
  intros Hf Hsame <- eps Heps.
  destruct (Hf eps Heps) as [delta Hclose].
  exists delta; intros h; rewrite <- !Hsame; apply Hclose.
Qed.

Lemma derivative_affine f a b x d :
  derivable_pt_lim f (a + b * x) d -> derivable_pt_lim (fun t => f (a + b * t)) x (b * d).
Proof.
  intros Hf.
  rewrite Rmult_comm.
  apply (derivable_pt_lim_comp (fun t => a + b * t) f); [| exact Hf].
  eapply derivative_ext.
  - apply derivable_pt_lim_plus; [apply (derivable_pt_lim_const a) |].
    apply (derivable_pt_lim_scal id b), derivable_pt_lim_id.
  - reflexivity.
  - ring.
Qed.

Lemma rises f f' a b :
  a <= b -> (forall t, a <= t <= b -> derivable_pt_lim f t (f' t) /\ 0 <= f' t) -> f a <= f b.
Proof.
  intros [Hless | ->] Hslope; [| lra].
  destruct (MVT_cor2 f f' a b Hless) as (t & Hmean & Hbetween); [intros; now apply Hslope |].
  destruct (Hslope t); [lra | nra].
Qed.

(** G n is the n-th derivative of G 0 on [0, c), and is not negative there. *)
Definition absolutely_monotone (G : nat -> R -> R) c :=
  forall n t, 0 <= t < c -> derivable_pt_lim (G n) t (G (S n) t) /\ 0 <= G n t.

Definition taylor (G : nat -> R -> R) n t := \sum_(k <- seq 0 n) G k 0 / INR (fact k) * t ^ k.
Definition remainder G n t := G O t - taylor G n t.

Lemma taylor_succ G n t :
  taylor G (S n) t = G O 0 + \sum_(k <- seq 0 n) G (S k) 0 / INR (fact (S k)) * t ^ S k.
Proof.
  unfold taylor.
  cbn [seq sum].
  rewrite <- seq_shift, sum_map.
  f_equal; simpl; field.
Qed.

Lemma remainder_at_zero G n : remainder G (S n) 0 = 0.
Proof. unfold remainder; rewrite taylor_succ, sum_zero; [| intros; cbn [pow]]; ring. Qed.

Lemma derivative_sum {T} (I : list T) (f : T -> R -> R) d x :
  (forall i, derivable_pt_lim (f i) x (d i)) ->
  derivable_pt_lim (fun t => \sum_(i <- I) f i t) x (sum I d).
Proof.
  intros Hterms.
  induction I as [| i I IH]; [apply derivable_pt_lim_const |].
  exact (derivable_pt_lim_plus _ _ _ _ _ (Hterms i) IH).
Qed.

Lemma remainder_derivative G c n t :
  absolutely_monotone G c -> 0 <= t < c ->
  derivable_pt_lim (remainder G (S n)) t (remainder (fun k => G (S k)) n t).
Proof.
  intros HG Ht.
  apply derivable_pt_lim_minus; [now apply HG |].
  eapply derivative_ext; [| intros s; symmetry; apply taylor_succ |].
  - apply derivable_pt_lim_plus; [apply derivable_pt_lim_const |].
    apply derivative_sum; intros k; apply derivable_pt_lim_scal, derivable_pt_lim_pow.
  - rewrite Rplus_0_l; apply sum_ext; intros k _.
    rewrite fact_simpl, mult_INR; cbn [pred].
    field; split; [apply INR_fact_neq_0 | now apply not_0_INR].
Qed.

Lemma remainder_shrinks c share n : 0 <= share <= 1 -> forall G t,
  absolutely_monotone G c -> 0 <= t < c ->
  0 <= remainder G n t /\ remainder G n (share * t) <= share ^ n * remainder G n t.
Proof.
  intros Hshare.
  induction n as [| n IH]; intros G t HG Ht.
  - unfold remainder, taylor.
    simpl; rewrite !Rminus_0_r, Rmult_1_l; split; [now apply HG |].
    apply (rises _ (G 1%nat)); [nra | intros s Hs; split; apply HG; nra].
  - set (slope := remainder (fun k => G (S k)) n).
    specialize (fun s => IH (fun k => G (S k)) s (fun k => HG (S k))).
    fold slope in IH.
    assert (Hslope : forall s, 0 <= s < c -> derivable_pt_lim (remainder G (S n)) s (slope s))
      by (intros; now apply (remainder_derivative G c)).
    split.
    + rewrite <- (remainder_at_zero G n) at 1.
      apply (rises _ slope); [lra | intros s Hs; split; [apply Hslope | apply IH]; lra].
    + set (room s := share ^ S n * remainder G (S n) s - remainder G (S n) (0 + share * s)).
      enough (Hroom : room 0 <= room t).
      { revert Hroom; unfold room; rewrite Rmult_0_r, !Rplus_0_l, remainder_at_zero; lra. }
      apply (rises _ (fun s => share ^ S n * slope s - share * slope (0 + share * s))); [lra |].
      intros s Hs.
      split.
      * apply derivable_pt_lim_minus; [apply derivable_pt_lim_scal | apply derivative_affine];
          apply Hslope; nra.
      * rewrite Rplus_0_l; destruct (IH s); [lra | simpl; nra].
Qed.

Theorem taylor_converges G c t :
  absolutely_monotone G c -> 0 <= t < c -> Un_cv (fun n => taylor G n t) (G O t).
Proof.
  intros HG Ht eps Heps.
  set (far := (t + c) / 2).
  set (share := t / far).
  assert (Hfar : t < far < c) by (unfold far; lra).
  assert (Hproduct : share * far = t) by (unfold share; field; lra).
  assert (Hshare : 0 <= share < 1) by nra.
  destruct (HG O far) as [_ Hvalue]; [lra |].
  destruct (pow_lt_1_zero share) with (y := eps / (G O far + 1)) as [start Hsmall].
  { by_cases; lra. }
  { apply Rdiv_lt_0_compat; lra. }
  exists start; intros n Hn%Hsmall.
  pose proof (pow_le share n (proj1 Hshare)) as Hpower.
  rewrite Rabs_pos_eq in Hn by exact Hpower.
  destruct (remainder_shrinks c share n ltac:(lra) G t HG Ht) as [Hlower _].
  destruct (remainder_shrinks c share n ltac:(lra) G far HG ltac:(lra)) as [_ Hupper].
  assert (Hterms : 0 <= taylor G n far).
  { apply sum_nonneg; intros k _; apply Rmult_le_pos; [| apply pow_le; lra].
    apply div_nonneg; [apply HG; lra | apply INR_fact_lt_0]. }
  assert (Hcancel : eps / (G O far + 1) * (G O far + 1) = eps) by (field; lra).
  rewrite Hproduct in Hupper; unfold remainder, R_dist in *.
  rewrite Rabs_minus_sym, Rabs_pos_eq by exact Hlower; nra.
Qed.
