"""Outside programs: the documented examples, programs that misbehave, and the parser."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rkhs_ref as rk
from rkhs_ref.cli.main import main
from rkhs_ref.testing import Program, check_solver
from rkhs_ref.testing.engine.calling import ProgramError
from rkhs_ref.testing.engine.protocol import ReportedError, numbers, read_answer, request_line

PAGE = (Path(__file__).parents[2] / "docs" / "other-languages.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r'title="(\S+)"\n(.*?)```\s+```sh\n(.*?)```', PAGE, re.DOTALL)
POINT = np.zeros((1, 1))


def python(code):
    return [sys.executable, "-S", "-c", f"import json, math, os, sys, time\n{code}"]


def server(answer):
    """A program that answers each request r with this expression."""
    loop = "for r in map(json.loads, sys.stdin):\n"
    return python(f"{loop} print(json.dumps({{'id': r['id'], **({answer})}}), flush=True)")


def has_ended(pid):
    """An orphan can stay a zombie, and a killed process takes a moment to go."""
    for _ in range(200):
        command = ["ps", "-o", "stat=", "-p", str(pid)]
        if subprocess.run(command, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.02)
    return False


needs_ps = pytest.mark.skipif(not shutil.which("ps"), reason="ps is not installed")


@pytest.mark.parametrize(("tool", "index"), [("node", 0), ("cc", 1)])
def test_the_documented_programs_pass(tool, index, tmp_path, monkeypatch):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    name, source, commands = EXAMPLES[index]
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(source)
    for words in map(shlex.split, commands.splitlines()):
        assert (main(words[1:]) if words[0] == "rkhs-ref" else subprocess.call(words)) == 0


def test_a_program_s_fault_is_shrunk_and_its_snippet_runs_alone(capsys):
    command = server("{'K': [[math.tanh(x * y + 1) for y, in r['Y']] for x, in r['X']]}")
    assert main(["check-kernel", "--command", shlex.join(command), "--dims", "1", "--json"]) == 1
    (failure,) = json.loads(capsys.readouterr().out)["failures"]
    assert failure["check"] == "psd"
    assert len(failure["witness"]["points"]) == 2
    names = {}
    with pytest.raises(AssertionError):
        exec(failure["snippet"], names)
    names["program"].close()


def test_an_error_in_an_answer_is_a_reported_exception(capsys):
    command = shlex.join(server("{'error': 'no such method'}"))
    assert main(["check-kernel", "--command", command, "--dims", "1", "--gram", "--diag"]) == 1
    assert "exception: fn raises an exception" in (text := capsys.readouterr().out)
    assert "no such method" in text


def test_a_solver_may_answer_with_predictions():
    # With one row, f(z) = y·x·z/(x² + λ).
    (x, y), limits = ("r['X'][0][0]", "r['y'][0]"), {"kernels": [rk.Linear()], "sizes": [1]}
    for factor, ok in [(1, True), (2, False)]:
        values = f"[{y} * {x} * z / ({x} ** 2 + {factor} * r['lam']) for z, in r['Z']]"
        with Program(server(f"{{'predictions': {values}}}")) as program:
            assert check_solver(program.fit, rk.Squared(), dims=[1], **limits).ok is ok


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("time.sleep(60)", "no answer within"),
        ("while True: sys.stderr.write('x' * 9999)", "no answer within"),
        ("sys.exit('out of luck')", "(?s)status 1 without answering.*out of luck"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("os.close(1); time.sleep(60)", "closed its output"),
        ("os.fork() or time.sleep(60)", "status 0 without answering"),
        ("while True: sys.stdout.write('1,' * 9999)", "more than 65936 bytes"),
        ("os.write(1, b'Welcome\\n{}\\n')", "more than one line"),
        ("os.write(1, b'\\xff\\x1b[2J\\n')", r"\\x1b.*not valid JSON"),
        ("print(input())", 'lacks "K"'),
        ("""print('{"id":1,"K":[[-nan]]}')""", "Write null"),
        ("""print('{"id":2,"K":[[1]]}')""", 'with "id":1'),
        ("""print('{"id":1,"K":[["1"]]}')""", "only numbers"),
        ("""print('{"id":1,"K":[[1],[1,2]]}')""", "differ in length"),
        ("print('[' * 50000)", "nested too deeply"),
    ],
)
def test_a_program_that_misbehaves_gets_a_clear_message(code, words):
    waits = "within" in words or "closed" in words
    with Program(python(code), timeout=0.7 if waits else 30) as program:
        with pytest.raises(rk.InputError, match=words) as caught:
            program.kernel(POINT, POINT)
        assert '"op":"kernel"' in str(caught.value)
        assert len(str(caught.value)) < 1500
        with pytest.raises(rk.InputError, match="closed"):
            program.kernel(POINT, POINT)


def test_a_program_that_does_not_read_cannot_block_a_large_request():
    with Program(python("time.sleep(60)"), 0.2) as program, pytest.raises(ProgramError):
        program.kernel(np.ones((100_000, 1)), POINT)


@needs_ps
@pytest.mark.parametrize("ending", ["timeout", signal.SIGINT, signal.SIGTERM])
def test_no_process_is_left(ending, tmp_path):
    code = (
        "import signal; signal.signal(15, signal.SIG_IGN); os.fork(); "
        "open(str(os.getpid()), 'w').close(); time.sleep(120)"
    )
    words = ["check-kernel", "--command", shlex.join(python(code))]
    words += ["--timeout", "2" if ending == "timeout" else "100"]
    # A shell starts background jobs with SIGINT ignored.
    start = "import signal, sys; signal.signal(2, signal.default_int_handler); "
    start += "from rkhs_ref.cli.main import main; sys.exit(main())"
    with subprocess.Popen([sys.executable, "-c", start, *words], cwd=tmp_path) as command:
        while len(pids := list(tmp_path.iterdir())) < 2 and command.poll() is None:
            time.sleep(0.02)
        if ending != "timeout":
            command.send_signal(ending)
    assert command.returncode == (2 if ending == "timeout" else 130)
    assert len(pids) == 2
    assert all(has_ended(pid.name) for pid in pids)


def test_no_shell_sees_the_command():
    command = shlex.join(server("{'error': ' '.join(sys.argv[1:])}")) + " $HOME * ; `id` | cat"
    with Program(command) as program, pytest.raises(ReportedError) as caught:
        program.kernel(POINT, POINT)
    assert str(caught.value) == "$HOME * ; `id` | cat"


def test_a_python_function_is_found_in_the_working_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("chatty_kernel.py").write_text("def k(X, Y):\n print('hi')\n return 2 * X @ Y.T")
    words = ["check-kernel", "chatty_kernel:k", "--dims", "1", "--domain=-1,1", "--json"]
    assert main(words) == 0
    assert json.loads(capsys.readouterr().out)["status"] == "passed"
    assert main([*words, "--reference", "linear"]) == 1
    (failure,) = json.loads(capsys.readouterr().out)["failures"]
    with pytest.raises(AssertionError):
        exec(failure["snippet"], {})


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("check-kernel", "is required"),
        ("check-kernel math", "MODULE:FUNCTION"),
        ("check-kernel math:nothing", "cannot load"),
        ("check-kernel math:pi", "must be callable"),
        ("check-kernel math:exp --dims a", "list of numbers"),
        ("check-kernel math:exp --sigma 2", "--reference gaussian"),
        ("check-kernel math:exp --command cat", "not allowed"),
        ("check-kernel --command ''", "empty"),
        ('check-kernel --command "\'"', "cannot be split"),
        ("check-kernel --command ./no-such-program", "cannot start"),
        ("check-kernel --command cat --gram a:b", "take no value"),
        ("check-solver --command cat --timeout 0", "timeout is 0"),
        ("check-solver math:exp --sizes 0", "sizes is"),
    ],
)
def test_bad_commands_are_refused(line, words, capsys):
    assert main(shlex.split(line)) == 2
    assert words in capsys.readouterr().err


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.just(10**400)
    | st.floats()
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
)
OBJECTS = st.fixed_dictionaries({"id": st.just(1) | JSON}, optional={"K": JSON, "error": JSON})
LINES = OBJECTS.map(lambda value: json.dumps(value).encode())
SPLICED = st.builds(
    lambda line, at, junk: line[:at] + junk + line[at + 1 :], LINES, st.integers(0, 30), st.binary()
)


@given(st.binary() | LINES | SPLICED)
def test_any_bytes_give_numbers_or_a_clear_error(data):
    with suppress(ProgramError, ReportedError):
        values = numbers(read_answer(data, 1), "K")
        assert values.dtype == np.float64
        assert values.ndim <= 2


@given(st.lists(st.lists(st.floats(), min_size=2, max_size=2), min_size=1))
def test_floats_cross_the_protocol_exactly(rows):
    line = request_line(7, "kernel", {"K": np.array(rows)})
    np.testing.assert_array_equal(numbers(read_answer(line, 7), "K"), rows)
