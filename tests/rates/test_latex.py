"""LaTeX in, and a proof out that compiles."""

import os
import shutil
import subprocess

import pytest

from rkhs_ref import InputError
from rkhs_ref.cli.main import main
from rkhs_ref.rates import tune
from rkhs_ref.symbolic.names import Names
from rkhs_ref.symbolic.reading import Reader

READER = Reader(Names([]).exactly)


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\frac{\sigma^2}{nh^d}", "sigma^2/(n h^d)"),
        (r"$\lambda^{2r} + \dfrac1{n\lambda}.$", "lambda^(2r) + 1/(n lambda)"),
        (r"\frac12 h^2n + \tfrac 1n + \frac{12}{5}", "h^2 n/2 + 1/n + 12/5"),
        (r"\log^2 n + \ln^{d+1}(1/\lambda)", "log(n)^2 + log(1/lambda)^(d + 1)"),
        (r"\log n\log\log n + \log_2 K", "log(n) log(log(n)) + log2(K)"),
        (r"\sqrt{\frac{\log\frac{2n}{\delta}}{n}}", "sqrt(log(2n/delta)/n)"),
        (r"\sqrt[3]{n} + \sqrt n\lambda", "cbrt(n) + sqrt(n) lambda"),
        (r"C_1\left(\frac{k}{n}\right)^{2/d}", "C_1*(k/n)^(2/d)"),
        (r"e^{-\mu\eta T} + \exp\bigl(-\tfrac{k}{8}\bigr)", "exp(-mu eta T) + exp(-k/8)"),
        (r"\log(en/k) \cdot 2^{j} \times n(1-p)", "log(exp(1) n/k) * 2^j n*(1 - p)"),
        (r"\min\{r, 1/\lambda\} + (\varepsilon \vee h^2)", "min(r, 1/lambda) + max(epsilon, h^2)"),
        (r"d_{\mathrm{eff}}\,\sigma_{\max} |\log h|", "d_eff sigma_max abs(log(h))"),
        (r"\begin{align} &h^4 \\ &\quad + \frac{1}{nh} \label{eq:1}, \end{align}", "h^4 + 1/(n h)"),
        ("h^{4} + (nh)^{-1}", "h^4 + 1/(n h)"),
    ],
)
def test_latex_reads_as_it_prints(latex, plain):
    assert READER.expression(latex) == READER.expression(plain)


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        (r"\log 1/\delta", "two readings"),
        (r"\log n\lambda", "two readings"),
        (r"1/n\lambda", "two readings"),
        (r"a \wedge b + c", "two readings"),
        (r"\phi(\lambda)", r"write \\cdot"),
        (r"\|f\|^2", "a name in place of the norm"),
        (r"\sum_j \mu_j", r"'\\sum' at column 1"),
        (r"\input{file}", "no meaning"),
        (r"\frac{1}", "the end"),
        (r"\frac" * 150, "nested"),
    ],
)
def test_doubtful_latex_is_refused(latex, words):
    with pytest.raises(InputError, match=words):
        READER.expression(latex)


def test_every_argument_takes_latex():
    bound = r"\lambda_n^{2r} + \frac{\mathcal{N}(\lambda_n)}{n\varepsilon^2}"
    assume = r"r \in [\tfrac12, 1],\ b > 1,\ n^{-1/4} \leq \varepsilon \le 1"
    tuning = tune(bound, r"\lambda_n", assume, keep=r"\varepsilon", eigenvalues="j^{-b}")
    assert str(tuning.rate) == "(epsilon**2*n)**(-2*b*r/(2*b*r + 1))"
    assert tuning.optimum["lambda_n"] == tuning.optimum[r"\lambda_n"]


def test_the_proofs_compile(tmp_path, capsys):
    if not shutil.which("pdflatex") and not os.environ.get("RKHS_REF_REQUIRE_TEX"):
        pytest.skip("needs pdflatex")
    tunings = [
        tune("λ^(s/2) + 1/sqrt(nλ)", "λ", "0 < s <= 1"),
        tune("lam + 1/(n lam) + log(n)/n^a + 1/m_a_b", "lam m_a_b", "a > 0"),
        tune("exp(-mu eta T) + eta log(1/eta) + min(eta, 1/T)", "eta", "mu > 0, eta <= 1/2", n="T"),
        tune("h^2 + log(2n/δ)/(n h) + 1/(n ε h)^2", "h", "δ < 1, ε <= 1", keep="δ ε"),
        tune("k^-2 + 2^0.123 k log(e n/k)/(n + 1)", "k", "1 <= k <= n"),
        tune("1/N + 1/D", "N D", "6 N D <= C"),
    ]
    assert (
        main(["rate", "lam + N(lam)/n", "--over", "lam", "--eigenvalues", "2^-j", "--proof"]) == 0
    )
    body = [capsys.readouterr().out, *(t.proof() for t in tunings)]
    body += [rf"\[{t.latex()}\]" for t in tunings]
    start = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm}\begin{document}"
    (tmp_path / "proofs.tex").write_text("\n\n".join([start, *body, r"\end{document}"]), "ascii")
    command = [
        "pdflatex",
        "-halt-on-error",
        "-interaction=nonstopmode",
        "-no-shell-escape",
        "proofs",
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stdout[-2000:]
    assert (tmp_path / "proofs.pdf").stat().st_size
