import pytest

from rkhs_ref.cli.main import main


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["prove-kernel", "-log(1-x*y)", "--domain", "-0.5,0.5"], 0),
        (["prove-kernel", "-r", "--dims", "2"], 1),
        (["rate", "-log(h)/(n*h)+h", "--over", "h", "--assume", "h<=1/2"], 0),
        (["prove-kernel", "dot", "-dims", "2"], 2),
    ],
)
def test_a_formula_or_a_domain_may_start_with_a_minus(words, status):
    assert main(words) == status
