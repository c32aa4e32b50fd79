"""Every model and every parent of a search, as tables that come in pieces."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from modelsearch.design.encoding import Encoding
from modelsearch.engine.family_search import FamilySearch
from modelsearch.method.criteria import CRITERIA, multipliers
from modelsearch.method.rules import SELECTED, STATUSES, residual_df
from modelsearch.procedures.selection import Ranking
from modelsearch.terms import quote_name

_PIECE = 20_000


def model_frames(ranking: Ranking, encoding: Encoding) -> Iterator[pd.DataFrame]:
    rows, sizes = ranking.task.problem.rows, ranking.models.sizes
    spelt = [str(encoding.term(product)) for product in ranking.task.pool.products]
    for start in range(0, max(len(ranking.order), 1), _PIECE):
        numbers = ranking.order[start : start + _PIECE]
        k, share = sizes[numbers], ranking.models.sse[numbers]
        sse = share * ranking.task.total_squares
        columns = {
            "rank": start + 1 + np.arange(len(numbers)),
            "id": [ranking.name(number) for number in numbers.tolist()],
            "terms": [
                ", ".join(spelt[term] for term in ranking.models.terms_of(n)) for n in numbers.tolist()
            ],
            "k": k,
            "wins": ranking.wins[numbers],
            "sse": sse,
            "r2": 1 - share,
            "adj_r2": 1 - share * (rows - 1) / residual_df(rows, k),
            **dict(zip(CRITERIA, multipliers(rows, k + 1).T * sse, strict=True)),
            "akaike_weight": ranking.akaike[1][numbers],
        }
        if encoding.distribution.iterative:
            columns["delta_aic"] = ranking.akaike[0][numbers]
        yield pd.DataFrame(columns)


def parent_frames(search: FamilySearch, encoding: Encoding) -> Iterator[pd.DataFrame]:
    """`name` is the parent's own final name, and `model` that of the lowest parent with the same terms."""
    names = [quote_name(encoding.predictors[position].name) for position in search.task.pool.searched]
    family = iter(search.task.family)
    for start in range(0, len(search.status), _PIECE):
        parents = list(islice(family, _PIECE))
        part = slice(start, start + len(parents))
        indices, selected = range(part.start, part.stop), (search.status[part] == SELECTED).tolist()
        models = search.model[part].tolist()
        model_names = {model: search.model_name(model) if model >= 0 else "" for model in set(models)}
        yield pd.DataFrame(
            {
                "parent": [f"M{index + 1}" for index in indices],
                "degree": [parent.degree for parent in parents],
                "interaction_order": [parent.order for parent in parents],
                "predictors": [
                    ", ".join([names[position] for position in parent.subset]) for parent in parents
                ],
                "status": np.array(STATUSES, dtype=object)[search.status[part]],
                "removed": search.removed[part],
                "eliminated": search.eliminated[part],
                "name": [
                    search.name(index) if kept else "" for index, kept in zip(indices, selected, strict=True)
                ],
                "model": [model_names[model] for model in models],
            }
        )
