(** What a certificate holds and what it claims. This file is the statement, with no checking. *)

From RKHS Require Export Space LossChecker.

Record sample (X : Type) := Sample { input : X; outcome : Q; weight : Q; coef : Q }.

Record certificate (X : Type) := {
  samples : list (sample X);
  loss_used : loss Q;
  lambda : Q;
  with_intercept : bool;
  intercept : Q;
  objective_lower : Q;
  objective_upper : Q;
  gap_bound : Q }.

Arguments Sample {X}.
Arguments input {X}.
Arguments outcome {X}.
Arguments weight {X}.
Arguments coef {X}.
Arguments samples {X}.
Arguments loss_used {X}.
Arguments lambda {X}.
Arguments with_intercept {X}.
Arguments intercept {X}.
Arguments objective_lower {X}.
Arguments objective_upper {X}.
Arguments gap_bound {X}.

Section Claim.
  (** [section x] stands for k(x, ·). *)
  Context {X : Type} (C : certificate X) {H : space} (section : X -> H).

  (** f = Σ aᵢ·k(xᵢ, ·). *)
  Definition candidate :=
    combination (samples C) (fun s => Q2R (coef s)) (fun s => section (input s)).

  (** J(g, b) = Σ wᵢ·loss(yᵢ, g(xᵢ) + b) / Σ wᵢ + λ‖g‖². *)
  Definition stated_objective (g : H) b :=
    (\sum_(s <- samples C)
       Q2R (weight s) * loss_value (real_loss (loss_used C)) (Q2R (outcome s))
                                   (inner g (section (input s)) + b))
    / (\sum_(s <- samples C) Q2R (weight s))
    + Q2R (lambda C) * norm2 g.

  (** The solution's intercept is allowed, so it competes too, and J(solution) is at most the upper
      bound. Every competitor's J is at least the lower bound, and at most the gap below
      J(solution). So the minimum of J lies between the two bounds. *)
  Definition certified :=
    let J_solution := stated_objective candidate (Q2R (intercept C)) in
    (with_intercept C = false -> Q2R (intercept C) = 0)
    /\ J_solution <= Q2R (objective_upper C)
    /\ forall g b, (with_intercept C = false -> b = 0) ->
         Q2R (objective_lower C) <= stated_objective g b
         /\ J_solution - stated_objective g b <= Q2R (gap_bound C).
End Claim.
