from fractions import Fraction
from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rkhs_ref import ordinal

MASSES = arrays(int, (2, 4), elements=st.integers(0, 5)).filter(np.any)
PREDICTIONS = arrays(float, 2, elements=st.floats(-5, 8))


def test_truncation_and_rounding():
    prediction = [-3, np.nextafter(0.5, 0), 0.5, 1.5, 2.49, 9]
    assert ordinal.truncate(prediction, 3).tolist() == [0, *prediction[1:5], 3]
    assert ordinal.round_to_level(prediction, 3).tolist() == [0, 0, 1, 2, 2, 3]


def test_mean_absolute_error():
    assert ordinal.mean_absolute_error([0, 1, 3], [1, 1, 1]) == 1
    assert ordinal.mean_absolute_error([0, 1, 3], [1, 1, 1], weights=[1, 0, 3]) == 1.75


def test_excess_risk_subtracts_the_bayes_risk():
    coin = ordinal.FiniteDistribution([[0.5, 0.5]])
    assert coin.risk(coin.bayes_rule()) == Fraction(1, 2)
    assert coin.excess_risk([0.3]) == 0
    assert coin.excess_risk([3]) == 2


@given(MASSES, PREDICTIONS)
def test_no_prediction_beats_the_median(mass, prediction):
    law = ordinal.FiniteDistribution(mass)
    assert law.excess_risk(prediction) >= 0
    assert min(map(law.excess_risk, product(range(4), repeat=2))) == 0


@given(MASSES, PREDICTIONS)
def test_truncation_never_hurts_and_rounding_at_most_doubles_the_excess(mass, prediction):
    law = ordinal.FiniteDistribution(mass)
    excess = law.excess_risk(prediction)
    assert law.excess_risk(ordinal.truncate(prediction, law.max_level)) <= excess
    assert law.excess_risk(ordinal.round_to_level(prediction, law.max_level)) <= 2 * excess
