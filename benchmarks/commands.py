"""Every command with default settings, from Python and as a whole process, on a small and a large real table."""

import tempfile
from pathlib import Path

import modelsearch
from benchmarks.common import run_python, show, timed
from benchmarks.real_tables import RealTable

# A table, the terms of a named model, and a change.
WORKLOADS = (
    (RealTable("carData/Duncan", "prestige"), "income, education, type", "income=+10%"),
    (RealTable("ggplot2/diamonds", "price"), "carat, carat^2, cut, color, clarity", "carat=+10%"),
)


def timings(table: RealTable, terms: str, change: str, folder: str) -> dict[str, tuple[float, float]]:
    """From Python, each call starts from the file and ends with the text that the command prints."""
    file, model, target = f"{folder}/data.csv", f"{folder}/report/model.json", table.target
    table.load().to_csv(file, index=False)
    modelsearch.search(file, target).save(f"{folder}/report")
    data, fewer = (file, "--target", target), terms.partition(",")[0]
    commands = {
        "search": (lambda: modelsearch.search(file, target).summary(), data),
        "explain": (lambda: modelsearch.explain(file, target, parent=3).summary(), (*data, "--parent", "3")),
        "fit": (lambda: modelsearch.fit(file, target, terms).summary(), (*data, "--terms", terms)),
        "compare": (
            lambda: modelsearch.compare(file, target, models=[fewer, terms]).summary(),
            (*data, "--model", fewer, "--model", terms),
        ),
        "predict": (lambda: modelsearch.predict(model, file).to_csv(), (model, file)),
        "whatif": (lambda: modelsearch.whatif(model, change).summary(), (model, change)),
        "optimize": (lambda: modelsearch.optimize(model, vary=fewer).summary(), (model, "--vary", fewer)),
        "dueto": (
            lambda: modelsearch.dueto(model, file, start="1..20", end="21..40").summary(),
            (model, file, "--from", "1..20", "--to", "21..40"),
        ),
    }
    return {
        name: (timed(call)[0], run_python("-m", "modelsearch", name, *flags))
        for name, (call, flags) in commands.items()
    }


def main() -> None:
    columns, header = [], ["command"]
    for table, *rest in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(timings(table, *rest, folder))
        size = f"{Path(table.source).name}, {len(table.load()):,} rows"
        header += [f"{size}: Python", "command line"]
    rows = [[name, *(f"{one:.2f} s" for column in columns for one in column[name])] for name in columns[0]]
    show("Every command", header, rows)


if __name__ == "__main__":
    main()
