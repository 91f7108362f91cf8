(** The least value of a sum of powers: rates.tune, and the lecture's choice of λ. *)

From RKHS Require Export Powers.

Section Certificate.
  (** Term or limit i is cᵢ·Π xⱼ^eᵢⱼ in the tuned parameters xⱼ, and has the weight wᵢ. *)
  Context {Row Tuned : Type} (terms limits : list Row) (tuned : list Tuned).
  Variables (c w : Row -> R) (e : Row -> Tuned -> R).

  Definition monomial (x : Tuned -> R) i := c i * product tuned (fun j => x j ^^ e i j).

  (** If the terms' weights sum to 1 and the weighted exponents cancel, then no x that keeps every
      limit at most 1 takes the sum of the terms below a number that does not depend on x. *)
  Theorem tuning_lower_bound x :
    (forall i, In i (terms ++ limits) -> 0 < c i /\ 0 <= w i) -> sum terms w = 1 ->
    (forall j, In j tuned -> \sum_(i <- terms ++ limits) w i * e i j = 0) ->
    (forall i, In i limits -> monomial x i <= 1) ->
    product terms (fun i => (c i / w i) ^^ w i) * product limits (fun i => c i ^^ w i)
    <= sum terms (monomial x).
  Proof.
    intros Hrows Htotal Hcancel Hlimits.
    set (log_power i := \sum_(j <- tuned) e i j * ln (x j)).
    assert (Hlog :
      forall i, 0 < c i -> 0 < monomial x i /\ ln (monomial x i) = ln (c i) + log_power i).
    { intros i Hc; unfold monomial; rewrite product_of_powers.
      pose proof (exp_pos (log_power i)) as Hpower.
      split; [positivity | now rewrite ln_mult, ln_exp]. }
    assert (Hfree : \sum_(i <- terms ++ limits) w i * log_power i = 0).
    { transitivity (\sum_(j <- tuned) (\sum_(i <- terms ++ limits) w i * e i j) * ln (x j)).
      - rewrite (sum_ext tuned _ _ (fun j _ => sum_mult_r _ _ _)), sum_swap.
        unfold log_power; termwise; ring.
      - apply sum_zero; intros j ->%Hcancel; ring. }
    assert (Hterms : \sum_(i <- terms) w i * ln (monomial x i / w i)
                     = \sum_(i <- terms) w i * ln (c i / w i)
                       + \sum_(i <- terms) w i * log_power i).
    { gather; apply sum_ext; intros i Hi.
      destruct (Hrows i) as [Hc [Hw | <-]]; [auto with datatypes | | ring].
      destruct (Hlog i Hc) as [Hmonomial Hexpanded].
      rewrite !ln_quotient, Hexpanded by assumption; ring. }
    assert (Hbelow : \sum_(i <- limits) w i * ln (c i) <= - (\sum_(i <- limits) w i * log_power i)).
    { gather; apply sum_le; intros i Hi.
      destruct (Hrows i) as [Hc Hw]; [auto with datatypes |].
      destruct (Hlog i Hc) as [Hmonomial%ln_below_tangent Hexpanded].
      specialize (Hlimits i Hi); nra. }
    eapply Rle_trans; [| apply (weighted_am_gm terms _ w); [| exact Htotal]].
    - rewrite !product_of_powers, <- exp_plus.
      apply exp_monotone.
      rewrite sum_app in Hfree; lra.
    - intros i Hi.
      destruct (Hrows i) as [Hc Hw]; [auto with datatypes |].
      split; [now apply Hlog | exact Hw].
  Qed.
End Certificate.

(** a·λ^(s/2) + b/√λ is least at [best_lam], where it equals [best_bound]. *)
Definition best_lam a b s := (b / (s * a)) ^^ (2 / (1 + s)).
Definition best_bound a b s := (1 + s) * a ^^ (1 / (1 + s)) * (b / s) ^^ (s / (1 + s)).

Theorem tuning a b s :
  0 < a -> 0 < b -> 0 < s ->
  let bound lam := a * lam ^^ (s / 2) + b / sqrt lam in
  bound (best_lam a b s) = best_bound a b s /\ forall lam, 0 < lam -> best_bound a b s <= bound lam.
Proof.
  intros Ha Hb Hs bound; split.
  - transitivity (1 / (1 + s) * best_bound a b s + s / (1 + s) * best_bound a b s); [| field; lra].
    unfold bound, best_lam, best_bound; f_equal; same_powers.
  - intros lam Hlam.
    set (weighted := [(a * lam ^^ (s / 2), 1 / (1 + s)); (b / sqrt lam, s / (1 + s))]).
    pose proof (weighted_am_gm weighted fst snd) as Hmeans; simpl in Hmeans.
    rewrite !Rplus_0_r in Hmeans.
    eapply Rle_trans; [right | apply Hmeans].
    + unfold best_bound; same_powers.
    + intros i [<- | [<- | []]]; simpl; (split; [| apply Rlt_le]); positivity.
    + field; lra.
Qed.
