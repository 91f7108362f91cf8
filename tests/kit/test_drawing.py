import numpy as np
import pytest
from scipy.spatial.distance import cdist

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.testing import plot_refutation


def box(X, Y):
    return 1.0 * (cdist(X, Y) < 1)


@pytest.mark.parametrize("d", [1, 2])
def test_the_witness_and_its_function_are_drawn(d):
    failure = rk.check_kernel(box, dims=(d,)).failed["psd"]
    X, v = failure.witness["points"], failure.witness["weights"]
    axes, other = plot_refutation(failure, box).axes
    dots = axes.collections[-1]
    assert dots.get_offsets()[:, :d].tolist() == X.tolist()
    assert dots.get_array().tolist() == v.tolist()
    assert f"{v @ box(X, X) @ v:.4g}" in axes.get_title()
    if d == 1:
        x, f = other.lines[0].get_data()
        assert np.array_equal(f, box(x[:, None], X) @ v)


def test_points_outside_the_domain_are_left_blank():
    failure = rk.check_kernel(box, dims=(1,)).failed["psd"]
    least = failure.witness["points"].min()
    figure = plot_refutation(failure, lambda X, Y: box(X, Y) if X.min() >= least else 1 / 0)
    x, f = figure.axes[1].lines[0].get_data()
    assert np.array_equal(np.ma.getmaskarray(f), x < least)


@pytest.mark.parametrize(
    ("fn", "d", "words"), [(box, 3, "in 3 dimensions"), (rk.Linear(), 1, "nothing to draw")]
)
def test_what_cannot_be_drawn_is_refused(fn, d, words):
    with pytest.raises(rk.InputError, match=words):
        plot_refutation(rk.check_kernel(fn, dims=(d,)))


def test_the_command_draws_and_keeps_its_report(tmp_path, capsys):
    picture = tmp_path / "witness.png"
    words = ["check-kernel", "scipy.spatial.distance:cdist", "--plot", str(picture), "--dims"]
    assert main([*words, "3"]) == 1
    assert "in 3 dimensions" in capsys.readouterr().out
    assert not picture.exists()
    assert main([*words, "2"]) == 1
    assert picture.read_bytes().startswith(b"\x89PNG")
