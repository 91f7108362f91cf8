"""Random bounds with logarithms, exponentials, sums and minima, against numerical minimisation."""

import os
import random

import pytest
from numerical_rates import check

from rkhs_ref import InputError
from rkhs_ref.rates import tune

POWERS = ["1/2", "1", "1", "2", "3/2", "a"]


def monomial(chance, names, way):
    """It rises with each of `names` if `way` is 1, and falls if it is -1."""
    return "*".join(f"{name}^({way}*{chance.choice(POWERS)})" for name in names)


def term(chance, names, way, kept):
    def plain():
        scale = chance.choice(
            ["", "", "*log(n)", "/(n + 1)", *kept]
            if way > 0
            else ["/n", "/n", "/sqrt(n - 1)", "/n^2", "*log(2*n)/n", *(f"{x}/n" for x in kept)]
        )
        return monomial(chance, chance.sample(names, chance.randint(1, len(names))), way) + scale

    x, p = chance.choice(names), chance.choice([*POWERS, "-1"])
    forms = [
        "{0}", "{0}", "{0}",
        f"{{0}}*log(1/{x})^({p})",
        f"{{0}}*log(2 + n*{x}^{chance.choice('123')})^({p})",
        f"{{0}}*log(1 + {{1}})^({p})",
        f"{{0}}*log(log(3 + 1/{x}))",
        f"({{0}} + {{1}})^({p.lstrip('-')})",
        "{0}/(1 + {1})", "min({0}, {1})", "max({0}, {1})",
        "exp(-1/({0}))", "{1}*exp(-2/({0}))",
        f"exp({x}^({way}*{chance.choice(POWERS)}))/n",
        f"log(1/{x})^({-way}*{chance.choice(POWERS)})" + ("/n" if way < 0 else ""),
    ]  # fmt: skip
    return chance.choice(forms).format(plain(), plain())


def drawn(seed):
    chance = random.Random(seed)
    names, kept = ["x", "y"][: chance.choice([1, 1, 2])], chance.choice([[], [], [], ["*d"]])
    terms = [term(chance, [name], 1, kept) for name in names]
    terms += [
        term(chance, names, way, kept)
        for way in [-1, *chance.sample([1, -1], chance.randint(0, 1))]
    ]
    limits = [f"{name} <= 1/2" for name in names]
    limits += chance.choice([[], [], ["x >= 1/n"], ["n*x^2 >= log(1/x)"]])
    return " + ".join(terms), names, ["1/2 <= a <= 2", *limits]


@pytest.mark.parametrize("start", range(0, int(os.environ.get("RANDOM_BOUNDS", "40")), 20))
def test_answers_are_right_and_refusals_are_few(start):
    answered = 0
    for seed in range(start, start + 20):
        bound, names, assume = drawn(seed)
        keep = ["d"] if "d" in bound else []
        try:
            tuning = tune(bound, names, assume, keep=keep)
        except InputError:
            continue
        answered += 1
        for a, d in [(0.5, 0.3), (1, -0.7), (1.75, 1.4)]:
            try:
                check(tuning, {"a": a}, {"d": d})
            except AssertionError as error:
                pytest.fail(f"{bound} with {assume} at a = {a}, d = n^{d}: {tuning.rate}; {error}")
    assert answered >= 10
