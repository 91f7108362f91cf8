(** Every problem has a minimiser, for each loss, with or without an intercept.

    The space need not be complete, as only the span of the sample matters. *)

From RKHS Require Export Representer Problem.

(** A loss does not rise as the residual moves towards 0. *)
Lemma value_towards_zero form r s :
  valid_form form -> r = s \/ 0 <= r <= s \/ s <= r <= 0 -> value form r <= value form s.
Proof.
  intros Hvalid [-> | Hbetween]; [apply Rle_refl |].
  assert (Hzero : value form 0 <= 0).
  { rewrite (value_attained form Hvalid).
    generalize (largest_slope form 0); intros u.
    destruct Hvalid as [_ Hkind]; unfold minorant, gain.
    generalize (Rle_0_sqr u); unfold Rsqr.
    destruct (curvature form), (epsilon form); try tauto; rewrite ?Rabs_R0; by_cases; nra. }
  pose proof (value_nonneg form Hvalid r) as Hr.
  pose proof (value_nonneg form Hvalid s) as Hs.
  pose proof (value_tangent form Hvalid r 0) as Hat_zero.
  pose proof (value_tangent form Hvalid r s) as Hat_s.
  destruct (Rle_dec 0 (largest_slope form r)), Hbetween; nra.
Qed.

(** A Cauchy sequence has a limit g, as far as g and finitely many other vectors can tell. *)
Lemma limit_on_span {H : space} (gs : nat -> H) (es : list H) :
  cauchy gs -> exists g, forall e, In e (g :: es) -> Un_cv (fun n => inner e (gs n)) (inner g e).
Proof.
  intros [F HF]%cauchy_weak_limit.
  assert (Hlinear : is_linear F).
  { split.
    - intros f g; apply (limits_eq _ _ _ _ (HF _) (CV_plus _ _ _ _ (HF f) (HF g))).
      intros n; now bilinear.
    - intros c f; apply (limits_eq _ _ _ _ (HF _) (limit_scale c _ _ (HF f))).
      intros n; now bilinear. }
  assert (Hnull : forall f, norm2 f = 0 -> F f = 0).
  { intros f Hf; apply (limits_eq _ _ _ _ (HF f) (limit_constant 0)).
    intros n; now apply null_orthogonal. }
  set (listed i := nth i es zero).
  destruct (represented_on_span listed (length es) 0 F Hlinear Hnull) as [a Ha].
  exists (combination (seq 0 (length es)) a listed); intros e [<- | He].
  - now rewrite (agree_on_span F).
  - destruct (In_nth es e zero He) as (i & Hi & <-).
    fold (listed i); rewrite Ha; [apply HF | apply in_seq; lia].
Qed.

Section Existence.
  Context {H : space} {Row : Type} (P : problem H Row).
  Hypothesis Hposed : well_posed P.

  Definition within eps g b :=
    allowed P b /\ forall g' b', allowed P b' -> objective P g b <= objective P g' b' + eps.

  Lemma within_exists eps : 0 < eps -> exists g b, within eps g b.
  Proof.
    intros Heps.
    destruct (near_minimum (fun t : H * sig (allowed P) => objective P (fst t) (proj1_sig (snd t)))
                           0 eps) as [(g & b & Hb) Hnear].
    - exact (inhabits (zero, exist _ 0 (fun _ => eq_refl))).
    - intros t; now apply objective_nonneg.
    - exact Heps.
    - exists g, b; split; [exact Hb |].
      intros g' b' Hb'; exact (Hnear (g', exist _ b' Hb')).
  Qed.

  (** An intercept beyond every yᵢ − g(xᵢ) can be pulled in, so one bound serves all good fits. *)
  Lemma intercepts_bounded :
    exists bound, forall eps, 0 < eps <= lam P ->
      exists g b, within eps g b /\ - bound <= b <= bound.
  Proof.
    pose proof (lam_positive P Hposed) as Hlam.
    set (size := (objective P zero 0 + lam P) / lam P).
    set (reach i := Rabs (target P i) + sqrt size * norm (feature P i)).
    assert (Hreach : forall i, In i (rows P) -> 0 <= reach i).
    { intros i _; apply Rplus_le_le_0_compat; [apply Rabs_pos |].
      apply Rmult_le_pos; apply sqrt_pos. }
    pose proof (sum_nonneg _ _ Hreach) as Hbound.
    set (bound := sum (rows P) reach) in *.
    exists bound; intros eps Heps.
    destruct (within_exists eps (proj1 Heps)) as (g & b & Hb & Hnear).
    assert (Hsize : norm g <= sqrt size).
    { apply sqrt_le_1_alt, le_div_iff; [exact Hlam |].
      generalize (Hnear zero 0 (fun _ => eq_refl)), (mean_loss_nonneg P Hposed g b).
      unfold objective at 1; lra. }
    exists g, (Rmin (Rmax b (- bound)) bound).
    split; [split | by_cases; lra].
    - intros Hnone; rewrite (Hb Hnone); by_cases; lra.
    - intros g' b' Hb'; apply Rle_trans with (2 := Hnear g' b' Hb').
      apply Rplus_le_compat_r, sum_le; intros i Hi.
      apply Rmult_le_compat_l, value_towards_zero; [now apply Hposed | now apply Hposed |].
      assert (Hrange : Rabs (target P i - inner g (feature P i)) <= bound).
      { apply Rle_trans with (2 := term_le_sum _ reach i Hreach Hi).
        generalize (cauchy_schwarz g (feature P i)), (norm_nonneg (feature P i)).
        unfold reach; by_cases; nra. }
      revert Hrange; unfold residual; by_cases; lra.
  Qed.

  (** By strong convexity, good fits are close to each other. *)
  Lemma within_close d d' g b g' b' :
    0 <= d -> 0 <= d' ->
    within (lam P * (d * d) / 2) g b -> within (lam P * (d' * d') / 2) g' b' ->
    norm (sub g g') <= d + d'.
  Proof.
    intros Hd Hd' [Hb Hnear] [Hb' Hnear'].
    assert (Hmiddle : allowed P ((1 - / 2) * b' + / 2 * b)).
    { intros Hnone; rewrite (Hb Hnone), (Hb' Hnone); ring. }
    specialize (Hnear (add (scale (1 - / 2) g') (scale (/ 2) g)) _ Hmiddle).
    specialize (Hnear' (add (scale (1 - / 2) g') (scale (/ 2) g)) _ Hmiddle).
    pose proof (strongly_convex P Hposed g b g' b' (/ 2) ltac:(lra)) as Hconvex.
    apply norm_le; [lra |].
    apply Rle_trans with (d * d + d' * d'); [| nra].
    apply (Rmult_le_reg_l (lam P)); [apply Hposed | lra].
  Qed.

  (** J lies above its tangent at (g, b), which sees only g and the sample. *)
  Lemma objective_tangent g b g' b' :
    let slope i := share P i * largest_slope (form P i) (residual P g b i) in
    let change f := 2 * lam P * inner g f - \sum_(i <- rows P) slope i * inner (feature P i) f in
    objective P g b + (change g' - change g) + sum (rows P) slope * (b - b') <= objective P g' b'.
  Proof.
    intros slope change.
    assert (Hloss : mean_loss P g b + \sum_(i <- rows P) slope i * inner (feature P i) g
                    - \sum_(i <- rows P) slope i * inner (feature P i) g'
                    + sum (rows P) slope * (b - b') <= mean_loss P g' b').
    { unfold mean_loss; gather; apply sum_le; intros i Hi.
      pose proof (value_tangent _ (form_valid P Hposed i Hi) (residual P g b i)
        (residual P g' b' i))
        as Htangent.
      apply (Rmult_le_compat_l _ _ _ (share_nonneg P Hposed i Hi)) in Htangent.
      rewrite !(inner_sym (feature P i)).
      unfold slope, residual in *; lra. }
    pose proof (Rmult_le_pos _ _ (Rlt_le _ _ (lam_positive P Hposed)) (norm2_nonneg (sub g g')))
      as Hpenalty.
    rewrite norm2_sub in Hpenalty.
    unfold objective, change, norm2 in *; lra.
  Qed.

  (** Ever better fits form a Cauchy sequence, their intercepts have a cluster point, and J at the
      limit is no larger than along the way. *)
  Theorem minimiser_exists : exists g b, minimiser P g b.
  Proof.
    pose proof (lam_positive P Hposed) as Hlam.
    set (error n := lam P * (harmonic n * harmonic n) / 2).
    assert (Herror : forall n, 0 < error n <= lam P * harmonic n /\ lam P * harmonic n <= lam P).
    { intros n; pose proof (harmonic_range n) as Hrange.
      assert (Hsquare : 0 < harmonic n * harmonic n <= harmonic n) by nra.
      unfold error; nra. }
    destruct intercepts_bounded as [bound Hbound].
    destruct (functional_choice (fun n t => within (error n) (fst t) (snd t)
                                            /\ - bound <= snd t <= bound)) as [fits Hfits].
    { intros n; destruct (Hbound (error n)) as (g & b & Hfit); [generalize (Herror n); lra |].
      now exists (g, b). }
    destruct (Bolzano_Weierstrass (fun n => snd (fits n)) _ (compact_P3 (- bound) bound)
                                  (fun n => proj2 (Hfits n))) as [b Hcluster].
    assert (Hoften : forall c eps start, 0 < eps ->
                       exists n, (start <= n)%nat /\ - eps < c * (b - snd (fits n))).
    { intros c eps start Heps.
      destruct (harmonic_vanishes (Rabs c) eps Heps) as [m Hm].
      set (radius := mkposreal _ (proj1 (harmonic_range m))).
      destruct (Hcluster (disc b radius) start) as (n & Hn & Hnear);
        [now exists radius; intros x |].
      exists n; split; [exact Hn |].
      generalize (Hm m (le_n m)), Hnear; unfold disc; simpl; by_cases; nra. }
    destruct (limit_on_span (fun n => fst (fits n)) (map (feature P) (rows P))) as [g Hg].
    { apply cauchy_by_rate; intros n m.
      eapply within_close; try apply Hfits; apply Rlt_le, harmonic_range. }
    exists g, b; split.
    - intros Hnone; apply NNPP; intros Hnonzero.
      destruct (Hoften (- b) (b * b) 0%nat) as (n & _ & Hn); [nra |].
      rewrite (proj1 (proj1 (Hfits n)) Hnone) in Hn; lra.
    - intros g' b' Hb'; apply le_epsilon; intros eps Heps.
      set (slope i := share P i * largest_slope (form P i) (residual P g b i)).
      set (change f := 2 * lam P * inner g f - \sum_(i <- rows P) slope i * inner (feature P i) f).
      assert (Hchange : Un_cv (fun n => change (fst (fits n))) (change g)).
      { apply CV_minus; [apply limit_scale, Hg; now left |].
        apply limit_sum; intros i Hi.
        rewrite (inner_sym _ g).
        apply limit_scale, Hg; right; now apply in_map. }
      destruct (Hchange (eps / 3)) as [start Hclose]; [lra |].
      destruct (harmonic_vanishes (lam P) (eps / 3)) as [start' Hsmall]; [lra |].
      destruct (Hoften (sum (rows P) slope) (eps / 3) (start + start')%nat)
        as (n & Hn & Hintercept);
        [lra |].
      specialize (Hclose n ltac:(lia)); apply Rabs_def2 in Hclose.
      specialize (Hsmall n ltac:(lia)).
      specialize (Herror n).
      pose proof (proj2 (proj1 (Hfits n)) g' b' Hb') as Hnear.
      pose proof (objective_tangent g b (fst (fits n)) (snd (fits n))) as Htangent.
      unfold change, slope in *; cbv beta zeta in Htangent; lra.
  Qed.
End Existence.
