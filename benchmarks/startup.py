"""The fresh example as a whole process, beside one that only imports and saves blank figures."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.common import median_seconds, run_python, show

BLANK = """
import joblib, numba, numpy, pandas, rich.progress, scipy.stats, tabulate, typer
from matplotlib.figure import Figure
for number in range({figures}):
    figure = Figure()
    figure.subplots()
    figure.savefig(f"{{number}}.png")
"""
EXAMPLE = ("-m", "modelsearch", "search", "--example", "fresh")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        first = run_python(*EXAMPLE, "--out", f"{folder}/report", NUMBA_CACHE_DIR=f"{folder}/cache")
        figures = len(list(Path(folder, "report").glob("*.png")))
    commands = [
        ("-c", BLANK.format(figures=figures)),
        EXAMPLE,
        (*EXAMPLE, "--no-validate"),
        ("-m", "modelsearch", "--help"),
    ]
    blank, whole, bare, helping = median_seconds(
        [partial(run_python, *command) for command in commands], repeats=9
    )
    rows = [
        [f"imports and {figures} blank figures", f"{blank:.2f} s", "1"],
        ["search --example fresh", f"{whole:.2f} s", f"{whole / blank:.2f}"],
        ["the same with --no-validate", f"{bare:.2f} s", f"{bare / blank:.2f}"],
        ["--help", f"{helping:.2f} s", f"{helping / blank:.2f}"],
        ["the first run, which compiles", f"{first:.1f} s", f"{first / blank:.1f}"],
    ]
    show("Whole processes", ["process", "time", "ratio"], rows)


if __name__ == "__main__":
    main()
