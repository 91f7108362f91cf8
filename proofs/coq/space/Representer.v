(** The projection on the span of a sample, and the representer theorem. *)

From RKHS Require Export Space.

Section Representer.
  (** e i stands for k(xᵢ, ·), for i = 0, …, n − 1. *)
  Context {H : space} (e : nat -> H) (n : nat).

  Local Notation span a := (combination (seq 0 n) a e).

  (** Gram–Schmidt. The vectors need not be independent. *)
  Lemma projection_from start g :
    exists a, forall i, In i (seq start n) ->
      inner (combination (seq start n) a e) (e i) = inner g (e i).
  Proof.
    revert start g; induction n as [| m IH]; intros start g.
    { exists (fun _ => 0); intros i []. }
    set (others := seq (S start) m).
    destruct (IH (S start) g) as [a Ha], (IH (S start) (e start)) as [c Hc]; fold others in Ha, Hc.
    set (left_over := sub g (combination others a e)).
    set (fresh := sub (e start) (combination others c e)).
    assert (Hstep : exists t, t * norm2 fresh = inner left_over fresh).
    { destruct (Req_dec (norm2 fresh) 0) as [Hnull | Hnonnull].
      - exists 0; rewrite inner_sym, (null_orthogonal fresh) by exact Hnull; ring.
      - exists (inner left_over fresh / norm2 fresh); now field. }
    destruct Hstep as [t Ht].
    set (error := sub left_over (scale t fresh)).
    assert (Hothers : forall i, In i others -> inner error (e i) = 0).
    { intros i Hi; unfold error, left_over, fresh; bilinear.
      rewrite Ha, Hc by exact Hi; ring. }
    assert (Hfirst : inner error (e start) = 0).
    { assert (Hfresh : inner error fresh = 0).
      { unfold error; rewrite inner_sub_l, inner_scale_l, <- Ht; unfold norm2; ring. }
      unfold fresh, sub in Hfresh.
      rewrite inner_add_r, inner_scale_r, inner_combination_r, sum_zero in Hfresh; [lra |].
      intros i Hi; rewrite Hothers by exact Hi; ring. }
    exists (fun i => if Nat.eq_dec i start then t else a i - t * c i).
    intros i Hi.
    assert (Herror : inner error (e i) = 0) by (destruct Hi as [<- | Hi]; auto).
    revert Herror; unfold error, left_over, fresh; bilinear.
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
    destruct (projection_from 0 g) as [a Hkeeps]; exists a; split.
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
