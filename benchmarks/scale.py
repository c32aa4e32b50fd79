"""Time and peak memory as rows and parents grow. Memory is that of a whole process, data included."""

import tempfile
from functools import partial
from pathlib import Path

import modelsearch
from benchmarks.common import median_seconds, planted, seconds_and_megabytes, show

SEARCH = """
import modelsearch
from benchmarks.common import planted
modelsearch.search(planted(5, {rows}), "y", validate=False)
"""


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "data.csv"
        for count in (100_000, 1_000_000):
            frame = planted(5, count)
            (seconds,) = median_seconds([partial(modelsearch.search, frame, "y", validate=False)], repeats=3)
            frame.to_csv(file, index=False)
            whole, memory = seconds_and_megabytes("-m", "modelsearch", "search", str(file), "--target", "y")
            bare_memory = seconds_and_megabytes("-c", SEARCH.format(rows=count))[1]
            rows.append(
                [
                    f"{count:,}",
                    f"{seconds:.2f} s",
                    f"{bare_memory:.0f} MB",
                    f"{whole:.1f} s",
                    f"{memory:.0f} MB",
                ]
            )
        header = ["rows", "search()", "its process", "default command on a CSV", "its process"]
        show("Five predictors", header, rows)

        planted(18).to_csv(file, index=False)
        flags = "--target", "y", "--interactions", "1", "--no-validate"
        seconds, memory = seconds_and_megabytes("-m", "modelsearch", "search", str(file), *flags)
        parents = 3 * (2 * (2**18 - 1) - 18)
        row = [f"{parents:,}", f"{seconds:.0f} s", f"{memory:.0f} MB"]
        show(
            "18 predictors, first order, with the report and both CSV files",
            ["parents", "command", "peak"],
            [row],
        )


if __name__ == "__main__":
    main()
