(** The operations that keep a kernel PSD, and the lecture's three kernels: kernels/. *)

From RKHS Require Export PreRkhs.

Section Closure.
  Context {X : Type}.
  Implicit Types k l : X -> X -> R.

  Lemma psd_ext k l : psd_kernel k -> (forall x z, k x z = l x z) -> psd_kernel l.
  Proof.
    intros [Hsymmetric Hnonneg] Heq; split.
    - intros x z; rewrite <- !Heq; apply Hsymmetric.
    - intros f; apply Rle_trans with (1 := Hnonneg f).
      right; unfold pairing; termwise; now rewrite Heq.
  Qed.

  Lemma pairing_plus k l f :
    pairing (fun x z => k x z + l x z) f f = pairing k f f + pairing l f f.
  Proof. unfold pairing; termwise; ring. Qed.

  Lemma pairing_scaled c k f : pairing (fun x z => c * k x z) f f = c * pairing k f f.
  Proof. unfold pairing; termwise; ring. Qed.

  Theorem sum_psd k l : psd_kernel k -> psd_kernel l -> psd_kernel (fun x z => k x z + l x z).
  Proof.
    intros [Hk_symmetric Hk] [Hl_symmetric Hl]; split.
    - intros x z; now rewrite Hk_symmetric, Hl_symmetric.
    - intros f; rewrite pairing_plus.
      now apply Rplus_le_le_0_compat.
  Qed.

  Theorem scaled_psd c k : 0 <= c -> psd_kernel k -> psd_kernel (fun x z => c * k x z).
  Proof.
    intros Hc [Hsymmetric Hk]; split.
    - intros x z; now rewrite Hsymmetric.
    - intros f; rewrite pairing_scaled.
      now apply Rmult_le_pos.
  Qed.

  Lemma rank_one_psd (u : X -> R) : psd_kernel (fun x z => u x * u z).
  Proof.
    split; [intros x z; ring |].
    intros f.
    apply Rle_trans with (1 := Rle_0_sqr (\sum_(s <- f) fst s * u (snd s))).
    right; unfold Rsqr, pairing; termwise; ring.
  Qed.

  Lemma constant_psd c : 0 <= c -> psd_kernel (fun _ _ : X => c).
  Proof.
    intros Hc.
    apply psd_ext with (1 := scaled_psd c _ Hc (rank_one_psd (fun _ => 1))).
    intros x z; ring.
  Qed.

  Lemma rescaled_psd (u : X -> R) k : psd_kernel k -> psd_kernel (fun x z => u x * u z * k x z).
  Proof.
    intros [Hsymmetric Hk]; split.
    - intros x z; rewrite Hsymmetric; ring.
    - intros f.
      apply Rle_trans with (1 := Hk (map (fun s => (fst s * u (snd s), snd s)) f)).
      right; unfold pairing; rewrite sum_map.
      apply sum_ext; intros s _; rewrite sum_map.
      termwise; simpl; ring.
  Qed.

  (** One step of Cholesky's method: k = u⊗u + rest, where rest is PSD and vanishes at the pivot. *)
  Lemma cholesky_step k pivot :
    psd_kernel k ->
    exists u rest, psd_kernel rest /\ (forall z, rest pivot z = 0)
                   /\ forall x z, k x z = u x * u z + rest x z.
  Proof.
    intros Hpsd.
    destruct (psd_kernel_has_features k Hpsd) as (H & feature & Hreproduces).
    set (e := feature pivot).
    destruct (Req_dec (norm2 e) 0) as [Hnull | Hnonnull].
    - exists (fun _ => 0), k; split; [exact Hpsd | split].
      + intros z; rewrite <- Hreproduces; now apply null_orthogonal.
      + intros x z; ring.
    - set (orthogonal x := sub (feature x) (scale (inner e (feature x) / norm2 e) e)).
      exists (fun x => inner e (feature x) / norm e),
             (fun x z => inner (orthogonal x) (orthogonal z)).
      split; [now apply (reproducing_kernel_psd _ H orthogonal) | split].
      + intros z; unfold orthogonal; fold e.
        bilinear; now field.
      + intros x z; rewrite <- Hreproduces; unfold orthogonal.
        bilinear; rewrite (inner_sym (feature x) e); fold (norm2 e).
        rewrite <- norm_squared in *.
        field; nra.
  Qed.

  (** Schur's product theorem, by eliminating one point of the expansion at a time. *)
  Theorem product_psd k l : psd_kernel k -> psd_kernel l -> psd_kernel (fun x z => k x z * l x z).
  Proof.
    intros Hk Hl; split.
    { intros x z; now rewrite (proj1 Hk), (proj1 Hl). }
    intros f; revert k Hk.
    induction f as [| first f IH]; intros k Hk; [apply Rle_refl |].
    destruct (cholesky_step k (snd first) Hk) as (u & rest & Hrest & Hpivot & Hsplit).
    assert (Hdrop : pairing (fun x z => rest x z * l x z) (first :: f) (first :: f)
                    = pairing (fun x z => rest x z * l x z) f f).
    { unfold pairing; simpl.
      rewrite Hpivot, sum_zero by (intros; rewrite Hpivot; ring).
      ring_simplify; termwise.
      rewrite (proj1 Hrest _ (snd first)), Hpivot; ring. }
    apply Rle_trans
      with (pairing (fun x z => u x * u z * l x z + rest x z * l x z) (first :: f) (first :: f)).
    - rewrite pairing_plus, Hdrop.
      apply Rplus_le_le_0_compat; [now apply rescaled_psd | now apply IH].
    - right; unfold pairing; termwise; rewrite Hsplit; ring.
  Qed.

  Lemma power_psd k n : psd_kernel k -> psd_kernel (fun x z => k x z ^ n).
  Proof.
    intros Hk; induction n as [| n IH]; simpl.
    - apply constant_psd; lra.
    - now apply product_psd.
  Qed.

  Lemma limit_psd (ks : nat -> X -> X -> R) k :
    (forall n, psd_kernel (ks n)) -> (forall x z, Un_cv (fun n => ks n x z) (k x z)) ->
    psd_kernel k.
  Proof.
    intros Hpsd Hlimit.
    assert (Hconstant : forall c, Un_cv (fun _ => c) c).
    { intros c eps Heps; exists O; intros n _; now rewrite R_dist_eq. }
    assert (Hsum : forall (f : list (R * X)) (terms : nat -> R * X -> R) limits,
      (forall s, Un_cv (fun n => terms n s) (limits s)) ->
      Un_cv (fun n => sum f (terms n)) (sum f limits)).
    { intros f terms limits Hterms; induction f; simpl; auto using CV_plus. }
    split.
    - intros x z; apply (UL_sequence (fun n => ks n x z)); [apply Hlimit |].
      intros eps Heps; destruct (Hlimit z x eps Heps) as [start Hclose].
      exists start; intros n; rewrite (proj1 (Hpsd n)); apply Hclose.
    - intros f; apply (limit_ge (fun n => pairing (ks n) f f) _ _ O); [| intros; apply Hpsd].
      apply Hsum; intros s.
      apply Hsum; intros t.
      now apply CV_mult.
  Qed.

  (** Each partial sum of the exponential series is PSD. *)
  Lemma exp_psd k : psd_kernel k -> psd_kernel (fun x z => exp (k x z)).
  Proof.
    intros Hk.
    apply (limit_psd (fun n x z => E1 (k x z) n)); [| intros; apply E1_cvg].
    assert (Hterm : forall n, psd_kernel (fun x z => / INR (fact n) * k x z ^ n)).
    { intros n; apply scaled_psd; [| now apply power_psd].
      apply Rlt_le, Rinv_0_lt_compat, INR_fact_lt_0. }
    intros n; induction n as [| n IH]; [apply (Hterm O) |].
    apply (sum_psd _ _ IH (Hterm (S n))).
  Qed.
End Closure.

(** A point of ℝᵈ is given by its coordinates 0, …, d − 1. *)
Definition point := nat -> R.

Definition linear_kernel d (x z : point) := \sum_(c <- seq 0 d) x c * z c.
Definition polynomial_kernel d degree offset (x z : point) :=
  (linear_kernel d x z + offset) ^ degree.
Definition squared_distance d (x z : point) := \sum_(c <- seq 0 d) (x c - z c) * (x c - z c).
Definition gaussian_kernel d sigma (x z : point) :=
  exp (- (squared_distance d x z / (sigma * sigma))).

Theorem linear_psd d : psd_kernel (linear_kernel d).
Proof.
  unfold linear_kernel; induction (seq 0 d) as [| c coordinates IH]; simpl.
  - apply constant_psd; lra.
  - apply sum_psd; [apply (rank_one_psd (fun x : point => x c)) | exact IH].
Qed.

Theorem polynomial_psd d degree offset :
  0 <= offset -> psd_kernel (polynomial_kernel d degree offset).
Proof.
  intros Hoffset.
  apply power_psd, sum_psd; [apply linear_psd | now apply constant_psd].
Qed.

(** exp(−‖x − z‖²/σ²) = u(x)·u(z)·exp(2xᵀz/σ²), with u(x) = exp(−‖x‖²/σ²). *)
Theorem gaussian_psd d sigma : 0 < sigma -> psd_kernel (gaussian_kernel d sigma).
Proof.
  intros Hsigma.
  set (u x := exp (- linear_kernel d x x / (sigma * sigma))).
  apply (psd_ext (fun x z => u x * u z * exp (2 / (sigma * sigma) * linear_kernel d x z))).
  - apply rescaled_psd, exp_psd, scaled_psd; [| apply linear_psd].
    apply div_nonneg; nra.
  - intros x z; unfold u, gaussian_kernel.
    rewrite <- !exp_plus; f_equal.
    replace (squared_distance d x z)
      with (linear_kernel d x x + linear_kernel d z z - 2 * linear_kernel d x z).
    + field; lra.
    + unfold linear_kernel, squared_distance; termwise; ring.
Qed.
