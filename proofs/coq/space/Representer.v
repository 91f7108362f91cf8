(** The projection on the span of a sample, and the representer theorem. *)

From RKHS Require Export Hilbert.

Section Representer.
  (** e i stands for k(xᵢ, ·), for i = 0, …, n − 1. *)
  Context {H : space} (e : nat -> H) (n : nat).

  Local Notation span a := (combination (seq 0 n) a e).

  (** On a finite span, every linear F is an inner product. The proof is Gram–Schmidt, and the
      vectors need not be independent. *)
  Lemma represented_on_span start F :
    is_linear F -> (forall g, norm2 g = 0 -> F g = 0) ->
    exists a, forall i, In i (seq start n) -> inner (combination (seq start n) a e) (e i) = F (e i).
  Proof.
    revert start F; induction n as [| m IH]; intros start F Hlinear Hnull.
    { exists (fun _ => 0); intros i []. }
    set (others := seq (S start) m).
    destruct (IH (S start) F Hlinear Hnull) as [a Ha].
    destruct (IH (S start) _ (inner_linear (e start)) (orthogonal_null _)) as [c Hc].
    fold others in Ha, Hc.
    set (known := combination others a e) in *.
    set (fresh := sub (e start) (combination others c e)).
    assert (Hstep : exists t, t * inner fresh fresh = F fresh - inner known fresh).
    { destruct (Req_dec (norm2 fresh) 0) as [Hzero | Hnonzero].
      - exists 0; rewrite Hnull, (orthogonal_null known) by exact Hzero; ring.
      - exists ((F fresh - inner known fresh) / norm2 fresh); unfold norm2; now field. }
    destruct Hstep as [t Ht].
    set (found := add known (scale t fresh)).
    assert (Hothers : forall i, In i others -> inner found (e i) = F (e i)).
    { intros i Hi; unfold found, fresh; bilinear.
      rewrite Ha, Hc by exact Hi; ring. }
    assert (Hfirst : inner found (e start) = F (e start)).
    { assert (Hfresh : inner found fresh = F fresh).
      { unfold found; rewrite inner_add_l, inner_scale_l; lra. }
      unfold fresh in Hfresh.
      rewrite (linear_sub _ (inner_linear found)), (linear_sub F Hlinear) in Hfresh.
      rewrite (agree_on_span F found others) in Hfresh by assumption; lra. }
    exists (fun i => if Nat.eq_dec i start then t else a i - t * c i).
    intros i Hi.
    replace (F (e i)) with (inner found (e i)) by (destruct Hi as [<- | Hi]; auto).
    unfold found, known, fresh; bilinear.
    rewrite !inner_combination; simpl; fold others.
    destruct (Nat.eq_dec start start) as [_ | []]; [| reflexivity].
    enough (\sum_(j <- others) (if Nat.eq_dec j start then t else a j - t * c j) * inner (e j) (e i)
            = \sum_(j <- others) a j * inner (e j) (e i)
              - t * (\sum_(j <- others) c j * inner (e j) (e i))) by lra.
    gather; apply sum_ext; intros j Hj%in_seq.
    destruct (Nat.eq_dec j start); [lia | ring].
  Qed.

  (** [Function.project]: some expansion keeps each g(xᵢ), and ‖g‖² = ‖Pg‖² + ‖g − Pg‖². *)
  Theorem projection g :
    exists a, (forall i, (i < n)%nat -> inner (span a) (e i) = inner g (e i))
              /\ norm2 g = norm2 (span a) + norm2 (sub g (span a)).
  Proof.
    destruct (represented_on_span 0 _ (inner_linear g) (orthogonal_null g)) as [a Hkeeps].
    exists a; split.
    - intros i Hi; apply Hkeeps, in_seq; lia.
    - enough (inner g (span a) = norm2 (span a)) by (rewrite norm2_sub; lra).
      unfold norm2; rewrite (inner_combination_r _ a e g), (inner_combination_r _ a e (span a)).
      apply sum_ext; intros i Hi; now rewrite Hkeeps.
  Qed.

  (** Any function of the n values g(xᵢ), plus a penalty on ‖g‖². *)
  Variables (data_fit : list R -> R) (penalty : R -> R).

  Definition regularised g :=
    data_fit (map (fun i => inner g (e i)) (seq 0 n)) + penalty (norm2 g).

  Lemma projected_objective g :
    exists a, regularised g - regularised (span a)
              = penalty (norm2 (span a) + norm2 (sub g (span a))) - penalty (norm2 (span a)).
  Proof.
    destruct (projection g) as (a & Hkeeps & Hpythagoras); exists a.
    unfold regularised; rewrite <- Hpythagoras.
    rewrite (map_ext_in (fun i => inner (span a) (e i)) (fun i => inner g (e i))); [ring |].
    intros i Hi%in_seq; apply Hkeeps; lia.
  Qed.

  (** If the penalty does not decrease, some expansion does as well as any given g. *)
  Theorem representer_some g :
    (forall s t, 0 <= s <= t -> penalty s <= penalty t) ->
    exists a, regularised (span a) <= regularised g.
  Proof.
    intros Hmonotone.
    destruct (projected_objective g) as [a Hdifference]; exists a.
    pose proof (norm2_nonneg (span a)).
    pose proof (norm2_nonneg (sub g (span a))).
    pose proof (Hmonotone (norm2 (span a)) (norm2 (span a) + norm2 (sub g (span a)))).
    lra.
  Qed.

  (** If it strictly increases, every minimiser is an expansion. *)
  Theorem representer_every best :
    (forall s t, 0 <= s < t -> penalty s < penalty t) ->
    (forall g, regularised best <= regularised g) ->
    exists a, norm2 (sub best (span a)) = 0.
  Proof.
    intros Hincreasing Hbest.
    destruct (projected_objective best) as [a Hdifference]; exists a.
    pose proof (Hbest (span a)).
    pose proof (norm2_nonneg (span a)).
    pose proof (norm2_nonneg (sub best (span a))).
    pose proof (Hincreasing (norm2 (span a)) (norm2 (span a) + norm2 (sub best (span a)))).
    lra.
  Qed.
End Representer.
