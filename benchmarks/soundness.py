"""Seeded examples and problems against the tests' exact definitions. Run from a checkout:

    python -m benchmarks.soundness [--examples 100000] [--problems 5000] [--first-seed 0]

It counts each outcome and lists its first seeds. `run(kind, seed)` in tests/soundness/examples.py
repeats one case. The exit status is 1 if anything was wrong, crashed or hung.
"""

import argparse
import signal
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from rkhs_ref.runtime.progress import with_progress

# A case that takes more CPU seconds than this counts as a hang.
PATIENCE = 30


def main() -> int:
    parser = argparse.ArgumentParser(description="Check verdicts against exact answers.")
    parser.add_argument("--examples", type=int, default=100_000)
    parser.add_argument("--problems", type=int, default=5_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()

    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from soundness.examples import EXAMPLES, run, solved_problem

    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGVTALRM, _give_up)
    counts = {kind: round(share * options.examples) for kind, share in EXAMPLES.items()}
    sound = True
    for kind, count in (counts | {solved_problem: options.problems}).items():
        seeds = range(options.first_seed, options.first_seed + count)
        sound &= _report(kind.__name__, lambda seed, kind=kind: run(kind, seed), seeds)
    return 0 if sound else 1


def _report(name: str, case: Callable[[int], str], seeds: range) -> bool:
    outcomes, seconds = defaultdict(list), []
    for seed in with_progress(seeds, name, len(seeds)):
        start = time.process_time()
        outcomes[_outcome(case, seed)].append(seed)
        seconds.append(time.process_time() - start)
    slowest = max(seconds, default=0)
    print(f"{name}: {len(seeds)} cases, {sum(seconds):.0f} s of CPU, slowest {slowest:.2f} s")
    for outcome, found in sorted(outcomes.items()):
        print(f"  {len(found):6}  {outcome}  {found[:8]}", flush=True)
    return not any(outcome.startswith("FAILED") for outcome in outcomes)


def _outcome(case: Callable[[int], str], seed: int) -> str:
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        return case(seed)
    except Exception as error:
        return f"FAILED with {error!r:.100}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _give_up(*_: object) -> None:
    raise TimeoutError(f"no answer in {PATIENCE} s")


if __name__ == "__main__":
    sys.exit(main())
