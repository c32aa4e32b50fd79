"""Holding the second search to --sign and --vif, and to coefficients that exist."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import Categorical, Predictor
from modelsearch.design.shapes import Composite
from modelsearch.method.rules import TIE
from modelsearch.method.steering import Steering
from modelsearch.names import matches
from modelsearch.procedures.predictive.dictionary import Dictionary
from modelsearch.procedures.predictive.fitting import FittedTerms
from modelsearch.procedures.predictive.forms import Form, Kind

_STEP = 1e-4


def breaches(
    steering: Steering,
    encoding: Encoding,
    rows: Rows,
    dictionary: Dictionary,
    fit: FittedTerms,
    timed: Sequence[Derived],
) -> Flags:
    """The terms to bar before searching again: none if the fit obeys, or only forced terms are at fault."""
    barred, equation = np.zeros(len(dictionary.keys), np.bool_), fit.solution.equation
    names = [predictor.name for predictor in encoding.predictors]
    for factor, sign in steering.signs:
        lasting = [factor.name, *(lag for name, lag in steering.lags if name == factor.name)]
        owners = [names.index(found) for name in lasting for found in matches(name, names)[:1]]
        before, after = _moved([encoding.predictors[owner] for owner in owners], factor.level, rows, timed)
        changes = equation.expected(after) - equation.expected(before)
        if (
            sign * np.average(changes, weights=rows.columns.get(encoding.weights or ""))
            < -TIE * abs(changes).mean()
        ):
            for owner in owners:
                barred |= dictionary.holding(owner) & ~dictionary.forced
    if steering.vif and fit.products and not barred[list(fit.terms)].any():
        factors = zip(fit.terms, fit.solution.inflation_factors, strict=True)
        over = [
            (len(dictionary.keys[term]), value, term)
            for term, value in factors
            if value > steering.vif * (1 + TIE) and not dictionary.forced[term]
        ]
        if over:
            barred[max(over)[2]] = True  # A product goes before the terms that it needs.
    return barred


def separating_terms(dictionary: Dictionary, fit: FittedTerms, observed: Floats) -> tuple[Flags, list[str]]:
    """In a separated fit, the most complex of the terms that run away; with its predictor's name if that must go.

    Firth's fit has none, but a predictor that foretells every row by itself is likely to be derived from the response.
    """
    barred = np.zeros(len(dictionary.keys), np.bool_)
    if fit.fitter.design.distribution.binary:
        for term in fit.terms:
            form = dictionary.forms[dictionary.keys[term][0]]
            if not dictionary.forced[term] and _foretells(form, observed > 0):
                return dictionary.holding(form.owner) & ~dictionary.forced, list(form.parts[0].columns)
    if not fit.solution.separated or not fit.products:
        return barred, []
    errors = np.linalg.norm(fit.solution.inverse_root[1:], axis=1)
    runaways = [
        (dictionary.kinds[term], error, term)
        for term, error in zip(fit.terms, errors, strict=True)
        if error >= errors.max() / 100 and not dictionary.forced[term]
    ]
    if not runaways:
        return barred, []
    kind, _, term = max(runaways)
    if kind > Kind.NATURAL:
        barred[term] = True
        return barred, []
    form = dictionary.forms[dictionary.keys[term][0]]
    return dictionary.holding(form.owner) & ~dictionary.forced, list(form.parts[0].columns)


def _foretells(form: Form, events: Flags) -> bool:
    if form.cells is not None:
        return not np.isin(form.cells[events], form.cells[~events]).any()
    yes, no = form.values[0, events], form.values[0, ~events]
    return bool(yes.min(initial=np.inf) > no.max(initial=-np.inf) or yes.max() < no.min())


def _moved(
    predictors: list[Predictor], level: str | None, rows: Rows, timed: Sequence[Derived]
) -> tuple[Rows, Rows]:
    """Every row at the reference and at the level, or as it is and with the predictors a little higher."""
    before, after = dict(rows.columns), dict(rows.columns)
    for predictor in predictors:
        if isinstance(predictor, Categorical):
            named = next(iter(matches(level or "", predictor.levels)), predictor.reference)
            for columns, value in ((before, predictor.reference), (after, named)):
                columns[predictor.name] = pd.Categorical([value] * len(rows))
            continue
        step = _STEP * np.ptp(rows.columns[predictors[0].columns[0]])
        directions = np.sign(predictor.shape.weights) if isinstance(predictor.shape, Composite) else [1.0]
        for name, direction in zip(predictor.columns, directions, strict=True):
            after[name] = rows.columns[name] + direction * step
            source = next((one.source for one in timed if one.name == name), name)
            for one in timed:
                if one.needs_history and one.source == source and one.name != name:
                    after[one.name] = rows.columns[one.name] + step
    return Rows(before, rows.numbers), Rows(after, rows.numbers)
