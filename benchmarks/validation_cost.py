"""What validation adds to a default run on a clear signal."""

from functools import partial

import modelsearch
from benchmarks.common import median_seconds, planted, show
from modelsearch.method.budget import choose_family
from modelsearch.method.pool import Dimensions


def main() -> None:
    rows = []
    for predictors, repeats in ((8, 7), (10, 3), (13, 1), (20, 1), (76, 1)):
        search = partial(modelsearch.search, planted(predictors), "y")
        bare, whole = median_seconds([partial(search, validate=False), search], repeats)
        family = choose_family(Dimensions((1,) * predictors, (3,) * predictors), 1_000, 3, None, None)
        sizes = predictors, family.interactions, family.max_predictors, f"{family.parents:,}"
        rows.append([*sizes, f"{bare:.3f} s", f"{whole:.1f} s", f"{whole / bare:.1f}"])
    header = ["predictors", "interactions", "max predictors", "parents", "bare", "validated", "ratio"]
    show("The automatic family on 1,000 rows, on all cores", header, rows)


if __name__ == "__main__":
    main()
