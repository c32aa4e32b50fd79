"""Time and peak memory as rows and parents grow. Memory is that of a whole process, data included."""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import SCRIPT, planted, seconds_and_megabytes, show

REPEATS = 3
COMMAND = ("-m", "modelsearch", "search", "--target", "y")


def many_rows(file: Path) -> None:
    """The command and the script take turns."""
    rows, processes = [], [(*COMMAND, str(file)), ("-c", SCRIPT, str(file), "y")]
    for count in (100_000, 1_000_000):
        planted(5, count).to_csv(file, index=False)
        rounds = [[seconds_and_megabytes(*one) for one in processes] for _ in range(REPEATS)]
        ours, theirs = (
            [median(each) for each in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)
        )
        figures = (
            text for seconds, peak in (ours, theirs) for text in (f"{seconds:.1f} s", f"{peak:.0f} MB")
        )
        rows.append([f"{count:,}", *figures, f"{ours[0] / theirs[0]:.1f}"])
    header = ["rows", "the default command", "memory", "the script", "memory", "ratio"]
    show("Five predictors in a CSV file", header, rows)


def many_parents(file: Path) -> None:
    planted(18).to_csv(file, index=False)
    flags = "--interactions", "1", "--max-predictors", "18", "--no-validate"
    seconds, memory = seconds_and_megabytes(*COMMAND, str(file), *flags)
    row = [f"{3 * (2 * (2**18 - 1) - 18):,}", f"{seconds:.0f} s", f"{memory:.0f} MB"]
    show(
        "18 predictors, first order, with the report and both CSV files",
        ["parents", "command", "peak"],
        [row],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        many_rows(Path(folder) / "data.csv")
        many_parents(Path(folder) / "data.csv")
