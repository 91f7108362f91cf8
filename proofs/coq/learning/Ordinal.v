(** Medians, truncation and rounding under the absolute loss: ordinal.py.

    The outcomes y i have the masses [mass i] at one value of X. Summing over the values of X gives
    the same statements about the risk and the excess risk. *)

From RKHS Require Export Sums.

(** Clipping to [0, M] moves no prediction away from any outcome. *)
Theorem truncation M y prediction :
  0 <= y <= M -> Rabs (y - Rmin (Rmax prediction 0) M) <= Rabs (y - prediction).
Proof. intros Hy; by_cases; lra. Qed.

Section Ordinal.
  Context {Outcome : Type} (I : list Outcome) (mass y : Outcome -> R).
  Hypothesis Hmass : forall i, In i I -> 0 <= mass i.

  Definition risk t := \sum_(i <- I) mass i * Rabs (y i - t).

  (** P(Y ≤ m) ≥ ½ and P(Y ≥ m) ≥ ½. *)
  Definition median m :=
    sum I mass <= 2 * (\sum_(i <- I) (if Rle_dec (y i) m then mass i else 0))
    /\ sum I mass <= 2 * (\sum_(i <- I) (if Rle_dec m (y i) then mass i else 0)).

  Theorem median_minimises m t : median m -> risk m <= risk t.
  Proof.
    intros [Hbelow Habove].
    destruct (Rle_dec m t) as [Hright | Hleft].
    - enough (risk m + (t - m) * (2 * (\sum_(i <- I) (if Rle_dec (y i) m then mass i else 0))
                                  - sum I mass) <= risk t) by nra.
      unfold risk; rewrite (sum_mult_l I 2); gather.
      apply sum_le; intros i Hi%Hmass; by_cases; nra.
    - enough (risk m + (m - t) * (2 * (\sum_(i <- I) (if Rle_dec m (y i) then mass i else 0))
                                  - sum I mass) <= risk t) by nra.
      unfold risk; rewrite (sum_mult_l I 2); gather.
      apply sum_le; intros i Hi%Hmass; by_cases; nra.
  Qed.

  Theorem truncation_risk M t :
    (forall i, In i I -> 0 <= y i <= M) -> risk (Rmin (Rmax t 0) M) <= risk t.
  Proof.
    intros Hy; apply sum_le; intros i Hi.
    apply Rmult_le_compat_l; [now apply Hmass | now apply truncation, Hy].
  Qed.

  (** With whole outcomes, rounding t to a nearest whole number at most doubles the excess risk,
      because the risk is affine between neighbouring whole numbers. *)
  Theorem rounding_risk m t level :
    (forall i, In i I -> exists whole, y i = IZR whole) ->
    median m -> Rabs (t - IZR level) <= / 2 ->
    risk (IZR level) - risk m <= 2 * (risk t - risk m).
  Proof.
    intros Hwhole Hmedian Hnear.
    set (theta := Rabs (t - IZR level)) in *.
    set (neighbour := if Rle_dec (IZR level) t then IZR level + 1 else IZR level - 1).
    assert (Haffine : risk t = (1 - theta) * risk (IZR level) + theta * risk neighbour).
    { unfold risk; gather; apply sum_ext; intros i Hi.
      destruct (Hwhole i Hi) as [whole ->].
      assert (Hapart : IZR whole + 1 <= IZR level \/ IZR whole = IZR level
                       \/ IZR level + 1 <= IZR whole).
      { rewrite <- !plus_IZR.
        destruct (Z.lt_total whole level) as [Hless | [-> | Hmore]]; [left | auto | do 2 right].
        all: apply IZR_le; lia. }
      enough (Rabs (IZR whole - t) = (1 - theta) * Rabs (IZR whole - IZR level)
                                     + theta * Rabs (IZR whole - neighbour)) as -> by ring.
      revert Hnear; unfold theta, neighbour.
      destruct Hapart as [Hless | [-> | Hmore]]; by_cases; nra. }
    pose proof (median_minimises m neighbour Hmedian).
    pose proof (median_minimises m (IZR level) Hmedian).
    assert (0 <= theta) by apply Rabs_pos.
    nra.
  Qed.
End Ordinal.
