"""What editors see. Only mypy reads this file, and it fails on an `ignore` that is not needed."""

from pathlib import Path
from typing import assert_type

import modelsearch


def right_calls() -> None:
    result = modelsearch.search(
        "a.csv", "y", predictors=["a"], interactions=2, sign={"a": "-"}, progress=print
    )
    assert_type(result, modelsearch.SearchResult)
    assert_type(modelsearch.fit(data="a.csv", target="y", terms="a", intercept=False), modelsearch.FitResult)
    modelsearch.compare(Path("a.csv"), "y", ["a", ["a", "b"]], drop_rows=7)
    modelsearch.explain(example="andy", parent=12)
    modelsearch.predict("model.json", "a.csv", level=0.9, sheet=2)
    modelsearch.whatif(model="model.json", changes={"a": "-5%"}, at={"b": 2})
    modelsearch.dueto("model.json", "a.csv", 1, "2024Q1", time="date")


def wrong_calls() -> None:
    modelsearch.search("a.csv", "y", degre=2)  # type: ignore[call-arg]
    modelsearch.search("a.csv", "y", degree="2")  # type: ignore[arg-type]
    modelsearch.fit("a.csv", "y", "a", exact=True)  # type: ignore[call-arg]
    modelsearch.predict("model.json", "a.csv", target="y")  # type: ignore[call-arg]
    modelsearch.whatif("model.json", value="much")  # type: ignore[arg-type]
