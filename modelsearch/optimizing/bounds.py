"""Reading --bounds."""

import re
from collections.abc import Mapping, Sequence

from modelsearch.errors import ModelSearchError
from modelsearch.options import opt
from modelsearch.pairs import split_pairs

_END = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)\s*(%?)\s*")


def read_bounds(items: Sequence[str], today: Mapping[str, float]) -> dict[str, tuple[float, float]]:
    """A percentage is a change from the column's value `today`."""
    bounds = {}
    for name, text in split_pairs(items, list(today), opt.bounds, "number that is being chosen"):
        ends = [found for part in text.replace("−", "-").split("..") if (found := _END.fullmatch(part))]
        values = [today[name] * (1 + float(one[1]) / 100) if one[2] else float(one[1]) for one in ends]
        if len(values) != 2 or text.count("..") != 1 or values[0] > values[1]:
            raise ModelSearchError(
                f"Cannot read {opt.bounds(f'{name}={text}')}. Write the lower end first, as in {name}=160..190 or "
                f"{name}=-50%..+100%."
            )
        bounds[name] = values[0], values[1]
    return bounds
