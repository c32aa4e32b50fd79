"""How much the choice of model depends on the sample: the bootstrap, and Akaike weights."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from modelsearch.arrays import Arrays, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design, with_references
from modelsearch.engine.workers import Workers
from modelsearch.procedures.procedure import Procedure
from modelsearch.validation.choices import METHOD, Chooser
from modelsearch.validation.resampling import BOOTSTRAP, generator, resampled_rows

# Burnham and Anderson's limit on the difference in AIC for a model with substantial support.
RIVAL_AIC = 2.0


@dataclass(frozen=True)
class Stability:
    """Shares of the resamples, the largest first. `winner` is the share that chose the best model itself."""

    resamples: int
    serial: bool
    winner: float
    no_model: float
    terms: dict[str, float]
    predictors: dict[str, float]


def bootstrap(
    procedure: Procedure,
    design: Design,
    rows: Rows,
    best: list[str],
    count: int,
    seed: int,
    workers: Workers,
    *,
    serial: bool,
) -> Stability:
    # With one reference level throughout, a dummy means the same in every resample.
    names = [predictor.name for predictor in design.encoding.predictors]
    recipe = with_references(procedure.plan.recipe, design.encoding, names)
    fixed = replace(procedure, plan=replace(procedure.plan, recipe=recipe))
    terms = Counter(dict.fromkeys(best, 0))
    predictors = Counter(dict.fromkeys(names, 0))
    same = empty = 0
    for chosen, used in workers.map(
        _search_resample, (fixed, rows, seed, serial), range(count), "Bootstrap", cells=rows.cells
    ):
        terms.update(chosen.tolist())
        predictors.update(used.tolist())
        same += bool(best) and set(chosen.tolist()) == set(best)
        empty += not len(chosen)
    by_term, by_predictor = (
        {name: n / count for name, n in counts.most_common()} for counts in (terms, predictors)
    )
    return Stability(count, serial, same / count, empty / count, by_term, by_predictor)


def _search_resample(shared: tuple[Procedure, Rows, int, bool], draw: int) -> Arrays:
    procedure, rows, seed, serial = shared
    sample = rows.take(resampled_rows(len(rows), generator(seed, BOOTSTRAP, draw), serial=serial))
    chooser = Chooser(procedure, sample, Workers())
    terms = [chooser.design.encoding.term(product) for product in chooser.choose(METHOD) or ()]
    names = sorted({name for term in terms for name in term.predictors})
    return np.array([str(term) for term in terms], np.str_), np.array(names, np.str_)


def akaike(rows: int, sizes: Ints, sse: Floats) -> tuple[Floats, Floats]:
    """Each model's AIC on the usual logarithmic scale, less the lowest, and its Akaike weight."""
    scores = rows * np.log(np.maximum(sse, 1e-300)) + 2 * sizes
    differences = scores - scores.min(initial=np.inf)
    likelihoods = np.exp(-np.minimum(differences, 1400.0) / 2)
    return differences, likelihoods / (likelihoods.sum() or 1.0)
