(** The enclosure of ln det A from any triangular factor: [Definite.log_determinant].

    No eigenvalue is needed: two matrices are compared pivot by pivot. *)

From Coq Require Import FunctionalExtensionality.
From RKHS Require Export Posterior Powers.

Record definite I A D : Prop := {
  definite_symmetric : symmetric_on I A;
  definite_positive : positive_on I D;
  definite_floor : has_floor I A D }.

Lemma definite_eliminated p I A D :
  ~ In p I -> definite (p :: I) A D -> 0 < A p p /\ definite I (eliminated A p) D.
Proof.
  intros Hfresh [Hsymmetric HD Hfloor].
  assert (Htail : positive_on I D) by (intros i Hi; now apply HD, in_cons).
  assert (Hsplit :
    forall v t, weighted (p :: I) D (with_entry v p t) = D p * (t * t) + weighted I D v).
  { intros v t.
    unfold weighted.
    simpl; rewrite entry_set; f_equal.
    termwise; now rewrite (entry_kept p I). }
  pose proof (HD p (in_eq p I)) as Hfirst.
  assert (Hpivot : 0 < A p p).
  { generalize (Hfloor (with_entry (fun _ => 0) p 1)), (weighted_nonneg I D (fun _ => 0) Htail).
    rewrite Hsplit, quadratic_unit by assumption; lra. }
  repeat split; [exact Hpivot | now apply symmetric_tail | exact Htail | intros v].
  generalize (Hfloor (completed p I A v 0)); rewrite quadratic_completed by (auto; lra).
  unfold completed.
  rewrite Hsplit; generalize (0 - dot I (A p) v / A p p); intros t; nra.
Qed.

Lemma definite_det I D : NoDup I -> forall A, definite I A D -> 0 < det I A.
Proof.
  induction 1 as [| p I Hfresh _ IH]; intros A HA; [exact Rlt_0_1 |].
  destruct (definite_eliminated p I A D Hfresh HA) as [Hpivot Hrest%IH].
  rewrite det_eliminated; nra.
Qed.

Lemma ln_ratio_le a b : 0 < a -> 0 < b -> ln a - ln b <= a / b - 1.
Proof.
  intros Ha Hb.
  generalize (exp_above_tangent (ln a + - ln b)).
  rewrite exp_plus, exp_Ropp, !exp_ln by assumption; unfold Rdiv; lra.
Qed.

Lemma remaining_budget a b pivot rest C :
  0 < pivot -> 0 <= C -> (forall t, (a * t + b)² <= C * (pivot * t * t + rest)) -> 0 <= rest ->
  a * a <= C * pivot -> b² <= (C - a * a / pivot) * rest.
Proof.
  unfold Rsqr.
  intros Hpivot HC Hbound Hrest Ha.
  replace (_ * rest) with ((C * pivot - a * a) * rest / pivot) by (field; lra).
  apply le_div_iff; [exact Hpivot |].
  assert (Hroots : - (a * b) * - (a * b) <= (C * pivot - a * a) * (C * rest - b * b)).
  { apply discriminant; [lra | intros t; specialize (Hbound t); lra]. }
  destruct HC as [HC | <-]; [apply (Rmult_le_reg_l C); lra |].
  specialize (Hbound 0).
  assert (a = 0) as -> by nra.
  nra.
Qed.

(** If A ⪯ c·B + Σ αₖwₖwₖᵀ and wₖᵀB⁻¹wₖ ≤ Cₖ, then ln det A − ln det B ≤ n(c − 1) + Σ αₖCₖ. *)
Lemma log_det_compared {K} (terms : list K) alpha c D D' I :
  NoDup I -> (forall k, In k terms -> 0 <= alpha k) -> forall A B (w : K -> nat -> R) C,
  definite I A D -> definite I B D' ->
  (forall v, quadratic I A v
    <= c * quadratic I B v + \sum_(k <- terms) alpha k * (dot I (w k) v)²) ->
  (forall k, 0 <= C k /\ forall v, (dot I (w k) v)² <= C k * quadratic I B v) ->
  ln (det I A) - ln (det I B) <= INR (length I) * (c - 1) + \sum_(k <- terms) alpha k * C k.
Proof.
  intros Hdistinct Halpha.
  induction Hdistinct as [| p I Hfresh Hdistinct IH];
    intros A B w C HA HB Hbelow HC.
  { enough (0 <= \sum_(k <- terms) alpha k * C k) by (unfold det; simpl; lra).
    apply sum_nonneg; intros k Hk; apply Rmult_le_pos; [now apply Halpha | apply HC]. }
  destruct (definite_eliminated p I A D Hfresh HA) as [Ha HA'].
  destruct (definite_eliminated p I B D' Hfresh HB) as [Hb HB'].
  destruct HA as [HA _ _], HB as [HB _ _].
  set (w' k j := w k j - w k p * (B p j / B p p)).
  set (unit := with_entry (fun _ => 0) p 1).
  assert (Hunit : forall k, dot (p :: I) (w k) unit = w k p).
  { intros k.
    unfold dot, unit.
    simpl; rewrite entry_set, sum_zero; [ring |].
    intros i Hi.
    rewrite (entry_kept p I) by assumption; ring. }
  assert (Hdot :
    forall k v t, dot (p :: I) (w k) (completed p I B v t) = w k p * t + dot I (w' k) v).
  { intros k v t.
    change (dot (p :: I) ?a ?b) with (a p * b p + dot I a b); unfold completed.
    rewrite entry_set, dot_kept by exact Hfresh.
    enough (dot I (w' k) v = dot I (w k) v - w k p * (dot I (B p) v / B p p)) by lra.
    unfold dot, w', Rdiv.
    termwise; ring. }
  assert (Hfirst : forall k, w k p * w k p <= C k * B p p).
  { intros k.
    generalize (proj2 (HC k) unit); rewrite Hunit; unfold unit.
    now rewrite quadratic_unit. }
  assert (Hpivots : A p p / B p p <= c + \sum_(k <- terms) alpha k * (w k p * w k p / B p p)).
  { apply div_le_iff; [exact Hb |]; generalize (Hbelow unit); unfold unit at 1 2.
    rewrite !quadratic_unit by assumption; intros Hle; apply Rle_trans with (1 := Hle); right.
    rewrite Rmult_plus_distr_r; f_equal; termwise; rewrite Hunit; unfold Rsqr; field; lra. }
  rewrite !det_eliminated, !ln_mult by (eauto using definite_det; lra).
  cbn [length].
  rewrite S_INR; pose proof (ln_ratio_le _ _ Ha Hb) as Hlog.
  enough (Hrest : ln (det I (eliminated A p)) - ln (det I (eliminated B p))
    <= INR (length I) * (c - 1) + \sum_(k <- terms) alpha k * (C k - w k p * w k p / B p p)).
  { rewrite (sum_ext _ _ _ (fun k _ => Rmult_minus_distr_l _ _ _)), <- sum_minus in Hrest; lra. }
  apply (IH _ _ w' _ HA' HB').
  - intros v.
    generalize (Hbelow (completed p I B v 0)).
    rewrite (quadratic_eliminated p I A), quadratic_completed by (auto; lra).
    rewrite (sum_ext _ _ (fun k => alpha k * (dot I (w' k) v)²))
      by (intros; rewrite Hdot; do 2 f_equal; ring).
    unfold completed at 3.
    rewrite quadratic_kept by exact Hfresh.
    match goal with |- A p p * ?t² + _ <= _ -> _ => pose proof (Rle_0_sqr t) end; nra.
  - intros k.
    split; [generalize (proj2 (div_le_iff _ _ _ Hb) (Hfirst k)); lra | intros v].
    apply remaining_budget; [exact Hb | apply HC | intros t | | apply Hfirst].
    + rewrite <- Hdot, <- quadratic_completed by (auto; lra); apply HC.
    + destruct HB' as [_ Hpositive Hfloor].
      apply Rle_trans with (2 := Hfloor v), weighted_nonneg, Hpositive.
Qed.

(** For E = A − B and any t > 0, 2·vᵀEv ≤ t·vᵀDv + ‖D^−½·Ev‖²/t. Take t = e/√n. *)
Lemma log_det_close I A B D s s' e :
  NoDup I -> I <> [] -> 0 < s -> 0 < e -> positive_on I D ->
  definite I A (fun i => s' * D i) -> definite I B (fun i => s * D i) ->
  frobenius I D (fun i j => A i j - B i j) <= e * e ->
  ln (det I A) - ln (det I B) <= sqrt (INR (length I)) * e / s.
Proof.
  intros Hdistinct Hsome Hs He HD HA HB Hnorm.
  set (E i j := A i j - B i j) in *.
  set (root := sqrt (INR (length I))).
  set (t := e / root).
  assert (Hroot : 0 < root) by (apply sqrt_lt_R0, lt_0_INR; destruct I; [easy | simpl; lia]).
  assert (Ht : 0 < t) by now apply Rdiv_lt_0_compat.
  assert (Hfloor : forall v, weighted I D v <= quadratic I B v / s).
  { intros v.
    apply le_div_iff, Rle_trans with (2 := definite_floor _ _ _ HB v); [exact Hs |].
    right; unfold weighted; termwise; ring. }
  eapply Rle_trans.
  - apply (log_det_compared I (fun k => / (2 * t * D k)) (1 + t / (2 * s)))
      with (w := E) (C := fun k => dual_weighted I D (E k) / s) (3 := HA) (4 := HB).
    + exact Hdistinct.
    + intros k Hk%HD; apply Rlt_le, Rinv_0_lt_compat; nra.
    + intros v.
      enough (Hform : quadratic I E v
        <= t / 2 * weighted I D v + \sum_(k <- I) / (2 * t * D k) * (dot I (E k) v)²).
      { unfold E at 1 in Hform.
        rewrite quadratic_minus in Hform; specialize (Hfloor v).
        replace (_ * quadratic I B v) with (quadratic I B v + t / 2 * (quadratic I B v / s))
          by (field; lra); nra. }
      unfold quadratic.
      rewrite <- dot_matrix_times; unfold dot at 1, weighted, matrix_times.
      rewrite sum_mult_l, sum_plus; apply sum_le; intros k Hk%HD.
      generalize (dot I (E k) v); intros y; apply Rminus_le, Ropp_le_cancel; rewrite Ropp_0.
      replace (- _) with ((t * D k * v k - y)² / (2 * t * D k)) by (unfold Rsqr; field; lra).
      apply div_nonneg; [apply Rle_0_sqr | nra].
    + intros k.
      pose proof (dual_weighted_nonneg I D (E k) HD) as Hrow.
      split; [now apply div_nonneg | intros v].
      apply Rle_trans with (1 := weighted_cauchy_schwarz I D _ _ HD).
      specialize (Hfloor v).
      unfold Rdiv in *; nra.
  - replace (sum I _) with (frobenius I D E * / (2 * t * s))
      by (unfold frobenius; rewrite sum_mult_r; apply sum_ext; intros k Hk%HD; field; lra).
    rewrite <- (sqrt_sqrt (INR _)) by apply pos_INR; fold root.
    apply Rle_trans with (root * root * (t / (2 * s)) + e * e * / (2 * t * s)).
    + assert (0 < / (2 * t * s)) by (apply Rinv_0_lt_compat; nra).
      nra.
    + right; unfold t; field; lra.
Qed.

Lemma log_det_triangular L D n : (forall i j, (i < j)%nat -> L i j = 0) -> forall start,
  definite (seq start n) (factor_product (seq start n) L) D ->
  ln (det (seq start n) (factor_product (seq start n) L))
  = 2 * (\sum_(i <- seq start n) ln (Rabs (L i i))).
Proof.
  intros Hlower.
  induction n as [| n IH]; intros p Hdefinite.
  { unfold det.
    simpl; rewrite ln_1; ring. }
  cbn [seq sum] in *.
  set (rest := seq (S p) n) in *.
  set (B := factor_product (p :: rest) L) in *.
  destruct (definite_eliminated p rest B D) as [Hpivot Hrest];
    [unfold rest; rewrite in_seq; lia | easy |].
  assert (Hedge : forall i, B i p = L i p * L p p /\ B p i = L i p * L p p).
  { intros i.
    unfold B, factor_product, outer; simpl.
    split; rewrite sum_zero; try ring; intros l Hl%in_seq; rewrite (Hlower p l) by lia; ring. }
  assert (Hcorner : B p p = L p p * L p p) by apply Hedge.
  assert (Hsame : eliminated B p = factor_product rest L).
  { extensionality i; extensionality j; unfold eliminated.
    rewrite Hcorner, (proj1 (Hedge i)), (proj2 (Hedge j)).
    unfold B, factor_product, outer.
    simpl; field; nra. }
  rewrite det_eliminated, ln_mult; [| exact Hpivot | | lra].
  - rewrite Hsame in *; unfold rest; rewrite IH by exact Hrest.
    replace (B p p) with (Rabs (L p p) * Rabs (L p p)) by (by_cases; lra).
    rewrite ln_mult by (by_cases; nra); ring.
  - apply (definite_det _ D); [apply seq_NoDup | exact Hrest].
Qed.

(** If A ⪰ D > 0, L is lower triangular and ‖D^−½·(A − LLᵀ)·D^−½‖ ≤ e < 1 in Frobenius's norm,
    then ln det A is within √n·e/(1 − e) of 2Σ ln|Lᵢᵢ|. *)
Theorem log_determinant_enclosure n A D L e :
  let I := seq 0 n in
  (0 < n)%nat -> definite I A D -> (forall i j, (i < j)%nat -> L i j = 0) -> 0 < e < 1 ->
  frobenius I D (fun i j => A i j - factor_product I L i j) <= e * e ->
  Rabs (ln (det I A) - 2 * (\sum_(i <- I) ln (Rabs (L i i)))) <= sqrt (INR n) * e / (1 - e).
Proof.
  intros I Hn [Hsymmetric HD Hfloor] Hlower He Hnorm.
  set (B := factor_product I L) in *.
  assert (Hdefinite : forall M, symmetric_on I M ->
    (forall v, (1 - e) * weighted I D v <= quadratic I M v) ->
      definite I M (fun i => (1 - e) * D i)).
  { intros M HM Hform.
    split; [exact HM | intros i Hi%HD; nra | intros v].
    apply Rle_trans with (2 := Hform v); right; unfold weighted; termwise; ring. }
  assert (HA : definite I A (fun i => (1 - e) * D i)).
  { apply Hdefinite; [exact Hsymmetric | intros v].
    generalize (Hfloor v), (weighted_nonneg I D v HD); nra. }
  assert (HB : definite I B (fun i => (1 - e) * D i)).
  { apply Hdefinite; [intros i j _ _; apply sum_ext; intros; ring | intros v].
    generalize (Hfloor v), (frobenius_bound I D _ e v HD ltac:(lra) Hnorm).
    rewrite quadratic_minus, abs_le_iff; lra. }
  assert (Hsome : I <> []) by (unfold I; destruct n; [lia | easy]).
  unfold I at 2.
  rewrite <- (log_det_triangular L _ n Hlower 0 HB); fold I B.
  replace (INR n) with (INR (length I)) by (unfold I; now rewrite seq_length).
  apply abs_le_iff; split; [apply Ropp_le_cancel; rewrite Ropp_involutive, Ropp_minus_distr |].
  all: apply (log_det_close I _ _ D (1 - e) (1 - e)); try (assumption || apply seq_NoDup || lra).
  apply Rle_trans with (2 := Hnorm); right.
  apply sum_ext; intros i _; f_equal; apply sum_ext; intros j _; unfold Rdiv; ring.
Qed.
