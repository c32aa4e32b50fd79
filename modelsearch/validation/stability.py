"""How much the choice of model depends on the sample: the bootstrap."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from modelsearch.arrays import Arrays
from modelsearch.data.rows import Rows
from modelsearch.design.learning import with_references
from modelsearch.engine.workers import Workers
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.resampling.rows import Resampling
from modelsearch.study.dependence import Dependence


@dataclass(frozen=True)
class Stability:
    """Shares of the resamples, the largest first. `winner` is the share that chose the best model itself."""

    resamples: int
    dependence: Dependence
    winner: float
    no_model: float
    terms: dict[str, float]
    predictors: dict[str, float]


def bootstrap(
    procedure: Procedure,
    sample: Sample,
    best: list[str],
    count: int,
    resampling: Resampling,
    workers: Workers,
) -> Stability:
    design, rows = sample.design, sample.rows
    # With one reference level throughout, a dummy means the same in every resample.
    names = [predictor.name for predictor in design.encoding.predictors]
    recipe = with_references(procedure.plan.recipe, design.encoding, names)
    fixed = replace(procedure, plan=replace(procedure.plan, recipe=recipe))
    terms = Counter(dict.fromkeys(best, 0))
    predictors = Counter(dict.fromkeys(names, 0))
    same = empty = 0
    for chosen, used in workers.map(
        _search_resample, (fixed, rows, resampling), range(count), "Bootstrap", cells=rows.cells
    ):
        terms.update(chosen.tolist())
        predictors.update(used.tolist())
        same += bool(best) and set(chosen.tolist()) == set(best)
        empty += not len(chosen)
    by_term, by_predictor = (
        {name: n / count for name, n in counts.most_common()} for counts in (terms, predictors)
    )
    return Stability(count, resampling.dependence, same / count, empty / count, by_term, by_predictor)


def _search_resample(shared: tuple[Procedure, Rows, Resampling], draw: int) -> Arrays:
    procedure, rows, resampling = shared
    sample = procedure.sample(rows.take(resampling.bootstrap(rows, draw)), Workers())
    terms = [sample.design.encoding.term(product) for product in procedure.terms(sample)]
    names = sorted({name for term in terms for name in term.predictors})
    return np.array([str(term) for term in terms], np.str_), np.array(names, np.str_)
