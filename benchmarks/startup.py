"""The fresh example as a whole process, beside the script that a user would otherwise run."""

import resource
import tempfile
from statistics import median

from benchmarks.common import SCRIPT, first_output_and_end, show
from modelsearch.examples import EXAMPLES

EXAMPLE = ("-m", "modelsearch", "search", "--example", "fresh")
FRESH = EXAMPLES["fresh"]
PROCESSES = {
    "read_csv and one statsmodels fit": ("-c", SCRIPT, str(FRESH.path), FRESH.target, *FRESH.predictors),
    "search --example fresh": EXAMPLE,
    "the same with --report short": (*EXAMPLE, "--report", "short"),
    "--help": ("-m", "modelsearch", "--help"),
}
REPEATS = 9


def processor_seconds(*arguments: str, **environment: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    first_output_and_end(*arguments, **environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def warm_runs() -> None:
    """They take turns, and the first round only warms up."""
    rounds = [[first_output_and_end(*one) for one in PROCESSES.values()] for _ in range(REPEATS + 1)][1:]
    times = [[median(ends) for ends in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]
    rows = [
        [name, f"{first:.2f} s", f"{first / times[0][0]:.2f}", f"{end:.2f} s", f"{end / times[0][1]:.2f}"]
        for name, (first, end) in zip(PROCESSES, times, strict=True)
    ]
    show("Whole processes", ["process", "until it prints", "ratio", "until it ends", "ratio"], rows)


def first_run() -> None:
    with tempfile.TemporaryDirectory() as cache:
        first, second = (processor_seconds(*EXAMPLE, NUMBA_CACHE_DIR=cache) for _ in range(2))
    script = processor_seconds(*next(iter(PROCESSES.values())))
    row = [f"{first:.1f} s", f"{second:.1f} s", f"{first - second:.1f} s", f"{first / script:.1f}"]
    show("Processor time", ["first run", "second run", "compiling", "first run / script"], [row])


if __name__ == "__main__":
    warm_runs()
    first_run()
