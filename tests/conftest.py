import os

# Test workers already fill the cores; BLAS threads on top of them would only contend.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import coq_toolchain
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
# For a long run: pytest --hypothesis-profile=thorough
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=3000)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def coq(request, tmp_path_factory):
    """Coq, which compiles afresh for this run the parts of proofs/coq/ that the tests ask for."""
    try:
        command = coq_toolchain.coqc_command()
    except coq_toolchain.NoCoqError as error:
        coq_toolchain.unavailable(str(error))
    folder = tmp_path_factory.getbasetemp()
    # Each of xdist's workers has its own folder inside the run's.
    shared = folder.parent if hasattr(request.config, "workerinput") else folder
    return coq_toolchain.Coq(command, shared / "coq-library")


def pytest_unconfigure(config):
    """Say, below pytest's own summary, if the proofs went unchecked."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    for report in reporter.stats.get("skipped", []):
        *_, reason = report.longrepr
        if coq_toolchain.NOT_CHECKED in reason:
            reporter.write_line(reason.removeprefix("Skipped: "), yellow=True)
            return
