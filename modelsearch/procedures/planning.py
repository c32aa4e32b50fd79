"""From a study and its options to the plan of a search."""

from modelsearch.design.learning import with_references
from modelsearch.design.predictors import Categorical
from modelsearch.design.products import find_predictor, resolve_terms, variables_of
from modelsearch.design.recipes import renamed
from modelsearch.engine.problem import Plan
from modelsearch.errors import ModelSearchError
from modelsearch.fitting.fitter import Fitter
from modelsearch.method.budget import choose_family
from modelsearch.method.pool import Dimensions
from modelsearch.method.rules import Rules, most_terms
from modelsearch.method.steering import Steering, forced_products
from modelsearch.names import quoted
from modelsearch.options import FamilyOptions, opt
from modelsearch.pairs import single_pairs
from modelsearch.study.study import Study
from modelsearch.terms import Factor, Term, parse_terms, quote_name

_SIGNS = {"+": 1, "+1": 1, "1": 1, "positive": 1, "-": -1, "-1": -1, "negative": -1}


def make_plan(study: Study, options: FamilyOptions, *, aside: bool = False) -> Plan:
    """`aside` means that the ordinary search is run only for comparison with another procedure."""
    shape = Dimensions.of(study.design.encoding, study.design.distribution)
    interactions = _interactions(options.interactions, len(shape.widths))
    family = choose_family(
        shape, len(study.rows), options.degree, interactions, options.max_predictors, aside=aside
    )
    keep = renamed(
        [term for text in (*options.keep, *map(quote_name, study.treatments)) for term in parse_terms(text)],
        study.recipe,
    )
    steering = Steering(
        keep,
        options.hierarchy,
        options.whole_factors,
        _signs(study, options),
        options.vif,
        _lags(study) if options.sign else (),
    )
    if keep:
        _check_kept(study, steering)
    # What the user said of a level must mean the same in every fold, so its reference is fixed.
    factors = [
        *(factor for term in keep for factor in term.factors),
        *(factor for factor, _ in steering.signs),
    ]
    recipe = with_references(
        study.recipe, study.design.encoding, {f.name for f in factors if f.level is not None}
    )
    return Plan(recipe, family, Rules(options.threshold, options.alpha, options.rows_per_term), steering)


def _lags(study: Study) -> tuple[tuple[str, str], ...]:
    names = {source.columns[0]: source.name for source in study.recipe.predictors if len(source.columns) == 1}
    return tuple(
        (names[f.source], names[f.name])
        for f in study.inputs.features
        if f.kind == "lag" and {f.source, f.name} <= set(names)
    )


def _interactions(text: str | None, predictors: int) -> int | None:
    if text is None:
        return None
    if text.lower() == "all":
        return predictors
    if not text.isdecimal():
        raise ModelSearchError(f"{opt.interactions} is 0, 1, 2, ... or all, not {quoted(text)}.")
    return int(text)


def _check_kept(study: Study, steering: Steering) -> None:
    resolve_terms(steering.keep, study.design.encoding)
    forced, rows = forced_products(steering, study.design.encoding), len(study.rows)
    if len(forced) > most_terms(rows):
        raise ModelSearchError(
            f"{opt.keep} forces {len(forced)} terms in, and a model on {rows:,} rows may have "
            f"{most_terms(rows)}. Keep fewer."
        )
    Fitter.of(study.design, study.rows, forced).solve(forced)  # Refuses constant or dependent terms by name.


def _signs(study: Study, options: FamilyOptions) -> tuple[tuple[Factor, int], ...]:
    encoding, signs = study.design.encoding, []
    for piece in single_pairs(options.sign):
        name, _, sign = piece.rpartition("=")
        if not name or sign.strip().lower() not in _SIGNS:
            raise ModelSearchError(f"{opt.sign} takes PREDICTOR=+ or PREDICTOR=-, not {quoted(piece)}.")
        typed = (
            parse_terms(name)[0]
            if name.endswith("]") and name not in study.predictors
            else Term((Factor(name.strip()),))
        )
        factor = renamed([typed], study.recipe)[0].factors[0]
        predictor = find_predictor(factor.name, encoding)
        if isinstance(predictor, Categorical) and factor.level is None:
            example = Factor(predictor.name, 1, predictor.levels[0])
            raise ModelSearchError(
                f"{opt.sign} needs a level of the category {predictor.name}, such as {example}={sign}."
            )
        variables_of(factor, encoding)
        signs.append((factor, _SIGNS[sign.strip().lower()]))
    return tuple(signs)
