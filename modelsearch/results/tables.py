"""Every model and every parent of a search, as tables that come in pieces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats, Ints
from modelsearch.design.encoding import Encoding
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Task
from modelsearch.method.criteria import CRITERIA, multipliers
from modelsearch.method.rules import SELECTED, STATUSES
from modelsearch.procedures.all_possible import Outcome
from modelsearch.terms import quote_name
from modelsearch.validation.stability import akaike

_PIECE = 20_000


@dataclass(frozen=True, repr=False)
class Ranked:
    """Models with their vote. `order` numbers them from best to worst, and `name` names one by number."""

    task: Task
    encoding: Encoding
    models: Models
    order: Ints
    wins: Ints
    name: Callable[[int], str]

    @cached_property
    def akaike(self) -> tuple[Floats, Floats]:
        return akaike(self.task.problem.rows, self.models.sizes, self.models.sse)

    def frames(self) -> Iterator[pd.DataFrame]:
        rows, sizes = self.task.problem.rows, self.models.sizes
        spelt = [str(self.encoding.term(product)) for product in self.task.pool.products]
        for start in range(0, max(len(self.order), 1), _PIECE):
            numbers = self.order[start : start + _PIECE]
            k, share = sizes[numbers], self.models.sse[numbers]
            sse = share * self.task.total_squares
            columns = {
                "rank": start + 1 + np.arange(len(numbers)),
                "id": [self.name(number) for number in numbers.tolist()],
                "terms": [
                    ", ".join(spelt[term] for term in self.models.terms_of(n)) for n in numbers.tolist()
                ],
                "k": k,
                "wins": self.wins[numbers],
                "sse": sse,
                "r2": 1 - share,
                "adj_r2": 1 - share * (rows - 1) / (rows - k - 1),
                **dict(zip(CRITERIA, multipliers(rows, k + 1).T * sse, strict=True)),
                "akaike_weight": self.akaike[1][numbers],
            }
            yield pd.DataFrame(columns)


def parent_frames(outcome: Outcome, encoding: Encoding) -> Iterator[pd.DataFrame]:
    """`name` is the parent's own final name, and `model` that of the lowest parent with the same terms."""
    names = [quote_name(predictor.name) for predictor in encoding.predictors]
    family = iter(outcome.task.family)
    for start in range(0, len(outcome.status), _PIECE):
        parents = list(islice(family, _PIECE))
        part = slice(start, start + len(parents))
        indices, selected = range(part.start, part.stop), (outcome.status[part] == SELECTED).tolist()
        models = outcome.model[part].tolist()
        model_names = {model: outcome.model_name(model) if model >= 0 else "" for model in set(models)}
        yield pd.DataFrame(
            {
                "parent": [f"M{index + 1}" for index in indices],
                "degree": [parent.degree for parent in parents],
                "interaction_order": [parent.order for parent in parents],
                "predictors": [
                    ", ".join([names[position] for position in parent.subset]) for parent in parents
                ],
                "status": np.array(STATUSES, dtype=object)[outcome.status[part]],
                "removed": outcome.removed[part],
                "eliminated": outcome.eliminated[part],
                "name": [
                    outcome.name(index) if kept else "" for index, kept in zip(indices, selected, strict=True)
                ],
                "model": [model_names[model] for model in models],
            }
        )
