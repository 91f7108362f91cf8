(** The bounds of rates/lecture.py and rates/theorems.py, and their values at the best λ.

    A test compares each definition here with the Python formula, symbolically. *)

From RKHS Require Export Tuning Concentration.

Definition squared_loss_approximation_error lam s B :=
  s ^^ s * (1 - s) ^^ (1 - s) * (B * B) * lam ^^ s.
Definition sharp_approximation_error lam s B :=
  (2 - s) / 4 * (4 * s ^^ s * (B * B) * lam ^^ s) ^^ (1 / (2 - s)).
Definition lecture_approximation_error lam s B M := B * (M * lam) ^^ (s / 2).

Definition uniform_error lam n K0 M delta :=
  K0 * sqrt (2 * M / n) * (1 + deviation delta) / sqrt lam.

Definition stability_factor (delta : option R) := if delta then 2 + deviation delta else 1.
Definition stability_error lam n K0 delta :=
  stability_factor delta * stability_factor delta * (K0 * K0) / (2 * lam * n).

Definition lecture_lam n s B K0 M delta :=
  best_lam (B * M ^^ (s / 2)) (uniform_error 1 n K0 M delta) s.
Definition lecture_risk n s B K0 M delta :=
  best_bound (B * M ^^ (s / 2)) (uniform_error 1 n K0 M delta) s.

Definition uniform_lam n s B K0 M delta :=
  (uniform_error 1 n K0 M delta / (2 * s / (2 - s) * sharp_approximation_error 1 s B))
  ^^ (2 * (2 - s) / (2 + s)).
Definition uniform_risk n s B K0 M delta :=
  (2 + s) / (2 * s) * uniform_error (uniform_lam n s B K0 M delta) n K0 M delta.

Definition stability_lam n s B K0 delta :=
  (4 * stability_error 1 n K0 delta) ^^ (1 - s / 2) / (2 * s * B).
Definition stability_risk n s B K0 delta := B * (4 * stability_error 1 n K0 delta) ^^ (s / 2).

Lemma stability_factor_positive delta : 0 < stability_factor delta.
Proof. generalize (deviation_nonneg delta); destruct delta; simpl; lra. Qed.

Section Tuned.
  Variables (n s B K0 M : R) (delta : option R).
  Hypotheses (Hn : 0 < n) (Hs : 0 < s <= 1) (HB : 0 < B) (HK0 : 0 < K0).

  Lemma stability_lam_positive : 0 < stability_lam n s B K0 delta.
  Proof. unfold stability_lam; positivity. Qed.

  Lemma stability_tuned :
    let lam := stability_lam n s B K0 delta in
    sharp_approximation_error lam s B + stability_error lam n K0 delta
      = stability_risk n s B K0 delta.
  Proof.
    pose proof (stability_factor_positive delta) as Hfactor.
    set (total := stability_risk n s B K0 delta).
    replace total with ((2 - s) / 2 * total + s / 2 * total) by field.
    unfold total, stability_risk, stability_lam, stability_error, sharp_approximation_error.
    cbv zeta; f_equal; same_powers.
  Qed.

  Hypothesis HM : 0 < M.

  Lemma lecture_tuned :
    let lam := lecture_lam n s B K0 M delta in
    lecture_approximation_error lam s B M + uniform_error lam n K0 M delta
    = lecture_risk n s B K0 M delta.
  Proof.
    intros lam; pose proof (deviation_nonneg delta) as Hdeviation.
    assert (Hlam : 0 < lam) by apply power_positive.
    etransitivity; [| apply tuning; unfold uniform_error; positivity].
    fold (lecture_lam n s B K0 M delta) lam.
    unfold lecture_approximation_error, uniform_error; f_equal; same_powers.
  Qed.

  Lemma uniform_tuned :
    let lam := uniform_lam n s B K0 M delta in
    sharp_approximation_error lam s B + uniform_error lam n K0 M delta
      = uniform_risk n s B K0 M delta.
  Proof.
    intros lam; pose proof (deviation_nonneg delta) as Hdeviation.
    replace (sharp_approximation_error lam s B)
      with ((2 - s) / (2 * s) * uniform_error lam n K0 M delta).
    - unfold uniform_risk; fold lam; field; lra.
    - unfold lam, uniform_lam, uniform_error, sharp_approximation_error; same_powers.
  Qed.

  (** Each bound, and the lecture's λ, is its value at n = 1 times a power of n. *)
  Theorem rate_exponents :
    lecture_lam n s B K0 M delta = lecture_lam 1 s B K0 M delta * n ^^ (- 1 / (1 + s))
    /\ lecture_risk n s B K0 M delta = lecture_risk 1 s B K0 M delta * n ^^ (- s / (2 * (1 + s)))
    /\ uniform_risk n s B K0 M delta = uniform_risk 1 s B K0 M delta * n ^^ (- s / (2 + s))
    /\ stability_risk n s B K0 delta = stability_risk 1 s B K0 delta * n ^^ (- s / 2).
  Proof.
    pose proof (deviation_nonneg delta) as Hdeviation.
    pose proof (stability_factor_positive delta) as Hfactor.
    unfold lecture_lam, lecture_risk, uniform_risk, uniform_lam, stability_risk.
    unfold best_lam, best_bound, uniform_error, stability_error, sharp_approximation_error.
    repeat split; same_powers.
  Qed.
End Tuned.
