(** Targets that the minimiser does not reach can be moved in: certify/far_targets.py. *)

From RKHS Require Export Limits Problem.

(** Past ε + q·|end of the box|, the loss is linear, and its slope is that end. *)
Definition bend (form : dual_form R) slope :=
  match epsilon form with Some eps => eps | None => 0 end
  + match curvature form with Some q => q * Rabs slope | None => 0 end.

(** The residual r is past a bend, and moving by d takes it farther out along that slope. *)
Definition outward form r d slope :=
  exists lo hi, box form = Some (lo, hi)
    /\ (slope = hi /\ bend form hi < r /\ 0 <= d \/ slope = lo /\ r < - bend form lo /\ d <= 0).

Lemma outward_value form r d slope :
  valid_form form -> outward form r d slope -> value form (r + d) = value form r + slope * d.
Proof.
  intros Hvalid (lo & hi & Hbox & Hside).
  assert (Hslope : forall s, r <= s /\ slope = hi /\ bend form hi < r
                             \/ s <= r /\ slope = lo /\ r < - bend form lo ->
                             largest_slope form s = slope).
  { intros s; revert Hvalid.
    unfold valid_form, in_box, largest_slope, clip, bend; rewrite Hbox.
    destruct (curvature form) as [q |], (epsilon form) as [eps |]; intros [Hzero Hkind]; try tauto.
    - assert (Hquotient : s / q * q = s) by (field; lra).
      by_cases; nra.
    - by_cases; lra.
    - by_cases; lra. }
  rewrite !(value_attained form Hvalid), !Hslope by lra.
  rewrite (minorant_affine _ _ (r + d) r); ring.
Qed.

Lemma outward_open form r d slope :
  outward form r d slope ->
  exists room, 0 < room /\ forall s, Rabs (s - r) < room -> outward form s d slope.
Proof.
  intros (lo & hi & Hbox & [Habove | Hbelow]).
  1: exists (r - bend form hi).
  2: exists (- bend form lo - r).
  all: split; [lra |]; intros s Hnear%Rabs_def2.
  all: exists lo, hi; split; [exact Hbox | lra].
Qed.

(** What holds for all small t > 0 at each member of a list holds at all of them at once. *)
Lemma small_enough {T} (I : list T) (Q : T -> R -> Prop) :
  (forall i, In i I -> exists limit, 0 < limit /\ forall t, 0 < t <= limit -> Q i t) ->
  exists limit, 0 < limit <= 1 /\ forall t i, 0 < t <= limit -> In i I -> Q i t.
Proof.
  induction I as [| head I IH]; intros Heach; [exists 1; split; [lra | easy] |].
  destruct IH as (limit & Hlimit & Hrest); [auto with datatypes |].
  destruct (Heach head (in_eq _ _)) as (own & Hown & Hhead).
  exists (Rmin limit own); split; [by_cases; lra |].
  intros t i Ht [<- | Hi]; [apply Hhead | apply Hrest; [| exact Hi]]; revert Ht; by_cases; lra.
Qed.

Section FarTargets.
  Context {H : space} {Row : Type} (P : problem H Row) (moved_y slope : Row -> R).
  Hypothesis Hposed : well_posed P.

  Definition moved := {|
    rows := rows P; feature := feature P; target := moved_y; share := share P; form := form P;
    lam := lam P; has_intercept := has_intercept P |}.

  Local Notation distance i := (target P i - moved_y i).

  Definition on_linear_pieces g b :=
    forall i, In i (rows P) ->
      distance i = 0 \/ outward (form P i) (residual moved g b i) (distance i) (slope i).

  Definition far_constant := \sum_(i <- rows P) share P i * (slope i * distance i).

  (** There J = J′ + C. *)
  Theorem objective_moved g b :
    on_linear_pieces g b -> objective P g b = objective moved g b + far_constant.
  Proof.
    intros Hpieces.
    enough (Hloss : mean_loss P g b = mean_loss moved g b + far_constant).
    { unfold objective; rewrite Hloss; simpl; ring. }
    unfold mean_loss, far_constant; cbn [rows share form moved].
    gather; apply sum_ext; intros i Hi.
    replace (residual P g b i) with (residual moved g b i + distance i)
      by (unfold residual; simpl; ring).
    destruct (Hpieces i Hi) as [-> | Houtward]; [rewrite Rplus_0_r; ring |].
    rewrite (outward_value _ _ _ _ (form_valid P Hposed i Hi) Houtward); ring.
  Qed.

  (** A minimiser of J′ on those pieces minimises the convex J locally, and so globally. *)
  Theorem far_targets g b : minimiser moved g b -> on_linear_pieces g b -> minimiser P g b.
  Proof.
    intros [Hb Hbest] Hpieces; split; [exact Hb |]; intros f c Hc.
    set (g_at t := add (scale (1 - t) g) (scale t f)); set (b_at t := (1 - t) * b + t * c).
    destruct (small_enough (rows P) (fun i t => distance i = 0 \/
                outward (form P i) (residual moved (g_at t) (b_at t) i) (distance i) (slope i)))
      as (t & Ht & Hnear).
    { intros i [Hsame | (room & Hroom & Hopen)%outward_open]%Hpieces; [exists 1; auto with real |].
      set (change := residual moved f c i - residual moved g b i).
      destruct (harmonic_vanishes (Rabs change) room Hroom) as [n Hsmall].
      exists (harmonic n); split; [apply harmonic_range |]; intros t Ht.
      right; apply Hopen.
      replace (_ - _) with (t * change) by (unfold change, residual, g_at, b_at; bilinear; ring).
      generalize (Hsmall n (le_n n)); by_cases; nra. }
    assert (Hallowed : allowed moved (b_at t)).
    { intros Hnone; unfold b_at; rewrite (Hb Hnone), (Hc Hnone); ring. }
    specialize (Hbest (g_at t) _ Hallowed).
    pose proof (objective_moved g b Hpieces) as Hat_start.
    pose proof (objective_moved _ _ (fun i => Hnear t i ltac:(lra))) as Hat_t.
    pose proof (strongly_convex P Hposed f c g b t ltac:(lra)) as Hconvex.
    assert (Hpenalty : 0 <= lam P * t * (1 - t) * norm2 (sub f g)).
    { pose proof (lam_positive P Hposed) as Hlam.
      apply Rmult_le_pos; [apply Rmult_le_pos; nra | apply norm2_nonneg]. }
    apply (Rmult_le_reg_l t); unfold g_at, b_at in *; lra.
  Qed.
End FarTargets.
