(** Completeness, linear functionals, and the Riesz representation theorem. *)

From RKHS Require Export Space Limits.

Section Hilbert.
  Context {H : space}.
  Implicit Types (f g : H) (gs : nat -> H) (F : H -> R).

  Definition cauchy gs :=
    forall eps, 0 < eps -> exists start, forall n m,
      (start <= n)%nat -> (start <= m)%nat -> norm (sub (gs n) (gs m)) <= eps.

  Definition converges gs g :=
    forall eps, 0 < eps -> exists start, forall n, (start <= n)%nat -> norm (sub (gs n) g) <= eps.

  Definition is_linear F :=
    (forall f g, F (add f g) = F f + F g) /\ (forall c f, F (scale c f) = c * F f).

  Definition bounded_by c F := forall g, Rabs (F g) <= c * norm g.

  Lemma linear_sub F : is_linear F -> forall f g, F (sub f g) = F f - F g.
  Proof.
    intros [Hadd Hscale] f g.
    unfold sub; rewrite Hadd, Hscale; ring.
  Qed.

  Lemma inner_linear f : is_linear (inner f).
  Proof. split; intros; now bilinear. Qed.

  Lemma orthogonal_null f g : norm2 g = 0 -> inner f g = 0.
  Proof. rewrite inner_sym; apply null_orthogonal. Qed.

  Lemma agree_on_span {T} F f (I : list T) a e :
    is_linear F -> (forall g, norm2 g = 0 -> F g = 0) ->
    (forall i, In i I -> inner f (e i) = F (e i)) ->
    inner f (combination I a e) = F (combination I a e).
  Proof.
    intros [Hadd Hscale] Hnull Hagree.
    induction I as [| i I IH]; simpl; bilinear.
    - now rewrite Hnull by now bilinear.
    - rewrite Hadd, Hscale, Hagree, IH; auto with datatypes.
  Qed.

  Lemma cauchy_by_rate gs :
    (forall n m, norm (sub (gs n) (gs m)) <= harmonic n + harmonic m) -> cauchy gs.
  Proof.
    intros Hrate eps Heps.
    destruct (harmonic_vanishes 2 eps Heps) as [start Hsmall].
    exists start; intros n m Hn%Hsmall Hm%Hsmall.
    specialize (Hrate n m); lra.
  Qed.

  (** A bounded F turns a small enough distance into a difference below eps. *)
  Lemma bounded_continuous c F eps :
    is_linear F -> bounded_by c F -> 0 < eps ->
    exists reach, 0 < reach /\ forall f g, norm (sub f g) <= reach -> Rabs (F f - F g) < eps.
  Proof.
    intros Hlinear Hbounded Heps.
    destruct (harmonic_vanishes (Rabs c) eps Heps) as [n Hsmall].
    exists (harmonic n); split; [apply harmonic_range |]; intros f g Hnear.
    rewrite <- linear_sub by exact Hlinear.
    apply Rle_lt_trans with (1 := Hbounded _), Rle_lt_trans with (2 := Hsmall n (le_n n)).
    pose proof (norm_nonneg (sub f g)) as Hnorm.
    by_cases; nra.
  Qed.

  Lemma cauchy_values c F gs :
    is_linear F -> bounded_by c F -> cauchy gs -> Cauchy_crit (fun n => F (gs n)).
  Proof.
    intros Hlinear Hbounded Hcauchy eps Heps.
    destruct (bounded_continuous c F eps) as (reach & Hreach & Hclose); try assumption.
    destruct (Hcauchy reach Hreach) as [start Hnear].
    exists start; intros n m Hn Hm.
    now apply Hclose, Hnear.
  Qed.

  Lemma converges_weakly gs g f : converges gs g -> Un_cv (fun n => inner f (gs n)) (inner f g).
  Proof.
    intros Hconverges eps Heps.
    destruct (bounded_continuous _ _ eps (inner_linear f) (cauchy_schwarz f) Heps)
      as (reach & Hreach & Hclose).
    destruct (Hconverges reach Hreach) as [start Hnear].
    exists start; intros n Hn.
    now apply Hclose, Hnear.
  Qed.

  (** Even where a Cauchy sequence has no limit, its inner products have. *)
  Lemma cauchy_weak_limit gs :
    cauchy gs -> exists F, forall f, Un_cv (fun n => inner f (gs n)) (F f).
  Proof.
    intros Hcauchy.
    apply (functional_choice (fun f => Un_cv (fun n => inner f (gs n)))); intros f.
    destruct (R_complete _ (cauchy_values _ _ gs (inner_linear f) (cauchy_schwarz f) Hcauchy))
      as [limit Hlimit].
    now exists limit.
  Qed.

  (** F is within eps of ⟨f, ·⟩. *)
  Definition approximates F eps f := bounded_by eps (fun g => F g - inner f g).

  Lemma approximants_close F eps eps' f f' :
    0 <= eps + eps' -> approximates F eps f -> approximates F eps' f' ->
    norm (sub f f') <= eps + eps'.
  Proof.
    intros Hnonneg Hf%(fun Hf => Hf (sub f f')) Hf'%(fun Hf' => Hf' (sub f f')).
    rewrite abs_le_iff in Hf, Hf'.
    pose proof (norm_squared (sub f f')) as Hsquare.
    unfold norm2 in Hsquare; rewrite inner_sub_l in Hsquare.
    nra.
  Qed.

  (** An f that nearly minimises ‖f‖² − 2·F(f) nearly represents F. *)
  Lemma approximant_exists c F eps :
    is_linear F -> bounded_by c F -> 0 < eps -> exists f, approximates F eps f.
  Proof.
    intros [Hadd Hscale] Hbounded Heps.
    destruct (near_minimum (fun f => norm2 f - 2 * F f) (- c * c) (eps * eps)) as [f Hnear].
    - exact (inhabits zero).
    - intros f; rewrite <- norm_squared.
      pose proof (proj1 (abs_le_iff _ _) (Hbounded f)) as Hrange.
      pose proof (Rle_0_sqr (norm f - c)) as Hsquare.
      unfold Rsqr in Hsquare; lra.
    - nra.
    - exists f; intros g.
      rewrite <- (sqrt_square eps), Rmult_comm by lra.
      unfold norm; rewrite <- sqrt_mult_alt by apply norm2_nonneg.
      apply abs_le_sqrt, discriminant; [apply norm2_nonneg |]; intros t.
      generalize (Hnear (add f (scale (- t) g))).
      rewrite Hadd, Hscale; bilinear; rewrite (inner_sym g f); lra.
  Qed.

  Definition approximants F gs := forall n, approximates F (harmonic n) (gs n).

  Lemma approximants_exist c F : is_linear F -> bounded_by c F -> exists gs, approximants F gs.
  Proof.
    intros Hlinear Hbounded.
    apply (functional_choice (fun n => approximates F (harmonic n))); intros n.
    now apply (approximant_exists c), harmonic_range.
  Qed.

  Lemma approximants_cauchy F gs : approximants F gs -> cauchy gs.
  Proof.
    intros Hgs.
    apply cauchy_by_rate; intros n m.
    apply (approximants_close F); [| apply Hgs | apply Hgs].
    generalize (harmonic_range n), (harmonic_range m); lra.
  Qed.

  Lemma approximants_limit F gs f : approximants F gs -> Un_cv (fun n => inner f (gs n)) (F f).
  Proof.
    intros Hgs.
    apply (limit_by_rate _ _ (norm f)); intros n.
    rewrite Rabs_minus_sym, inner_sym, Rmult_comm.
    apply Hgs.
  Qed.

  Lemma approximants_norm c F gs n :
    0 <= c -> bounded_by c F -> approximants F gs -> norm (gs n) <= harmonic n + c.
  Proof.
    intros Hc Hbounded Hgs.
    rewrite <- norm_sub_zero.
    apply (approximants_close F); [generalize (harmonic_range n); lra | apply Hgs |].
    intros g; rewrite inner_zero_l, Rminus_0_r.
    apply Hbounded.
  Qed.
End Hilbert.

Definition complete (H : space) := forall gs : nat -> H, cauchy gs -> exists g, converges gs g.

(** On a complete space, a bounded linear functional is the inner product with one vector. *)
Theorem riesz_representation (H : space) (F : H -> R) c :
  complete H -> is_linear F -> bounded_by c F ->
  exists r, (forall g, F g = inner g r)
            /\ forall r', (forall g, F g = inner g r') -> norm2 (sub r r') = 0.
Proof.
  intros Hcomplete Hlinear Hbounded.
  destruct (approximants_exist c F Hlinear Hbounded) as [gs Hgs].
  destruct (Hcomplete gs (approximants_cauchy F gs Hgs)) as [r Hr].
  assert (Hrepresents : forall g, F g = inner g r).
  { intros g.
    exact (UL_sequence _ _ _ (approximants_limit F gs g Hgs) (converges_weakly gs r g Hr)). }
  exists r; split; [exact Hrepresents |].
  intros r' Hr'.
  unfold norm2; rewrite (linear_sub _ (inner_linear _)), <- Hrepresents, <- Hr'; ring.
Qed.
