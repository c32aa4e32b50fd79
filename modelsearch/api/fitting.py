"""Fitting, comparing and explaining models that the user names."""

import re
from string import ascii_uppercase

import numpy as np

from modelsearch.api.results.compare import ComparisonResult
from modelsearch.api.results.explain import ExplanationResult
from modelsearch.api.results.fit import FitResult
from modelsearch.design.products import resolve_terms
from modelsearch.engine.tracing import trace_parent
from modelsearch.engine.workers import Workers
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitted.comparison import nestings
from modelsearch.method.ranking import rank
from modelsearch.method.rules import most_terms
from modelsearch.options import CompareOptions, ExplainOptions, FitOptions, opt
from modelsearch.procedures.dispatch import choices_in, ordinary_procedure
from modelsearch.procedures.planning import make_plan
from modelsearch.reading import Data
from modelsearch.results.examined import examine
from modelsearch.study.preparation import study_for_search, study_for_terms


def run_fit(data: Data | None, options: FitOptions) -> FitResult:
    if not options.terms:
        raise ModelSearchError(
            f"Name the model with {opt.terms}, such as {opt.terms('price, advertising^2', quoted=True)}."
        )
    terms = ", ".join(text.strip().removesuffix(",") for text in options.terms)
    study, (products,) = study_for_terms("fit", data, options, [terms], intercept=options.intercept)
    builder = ModelBuilder.of(study, products)
    return FitResult(
        study,
        examine(study, *builder.finish("fit", products, intercept=options.intercept, adjust=True)),
    )


def run_comparison(data: Data | None, options: CompareOptions) -> ComparisonResult:
    if not 2 <= len(options.models) <= len(ascii_uppercase):
        raise ModelSearchError(
            f"Name 2 to 26 models, such as {opt.models(['price', 'price, advertising'], quoted=True)}."
        )
    study, chosen = study_for_terms("compare", data, options, options.models)
    if len(set(map(frozenset, chosen))) < len(chosen):
        raise ModelSearchError(f"Two of the models have the same terms. Give each {opt.models} once.")
    rows, sizes = study.free_rows, np.array([len(products) for products in chosen])
    if sizes.max() > most_terms(rows):
        raise ModelSearchError(
            f"On {rows} rows the eight criteria exist for up to {most_terms(rows)} terms, and a model has "
            f"{sizes.max()}. Compare smaller models, or use fit."
        )
    builder = ModelBuilder.of(study, [product for products in chosen for product in products])
    builder.shared = builder.build("", max(chosen, key=len)).distribution
    order, wins = rank(
        rows, sizes, np.array([builder.build("", products).goodness.compared_deviance for products in chosen])
    )
    models = [
        builder.finish(ascii_uppercase[n], products, int(wins[n]))[0] for n, products in enumerate(chosen)
    ]
    return ComparisonResult(study, tuple(models), tuple(order.tolist()), nestings(models, options.alpha))


def run_explanation(data: Data | None, options: ExplainOptions) -> ExplanationResult:
    study = study_for_search("explain", data, options)
    plan, encoding = make_plan(study, options), study.design.encoding
    number = re.fullmatch(r"[Mm]?(\d{1,12})(\.\d+){0,2}", (options.parent or "").strip())
    if number is None or not 1 <= int(number[1]) <= plan.family.parents:
        raise ModelSearchError(
            f"{opt.parent} takes a number from 1 to {plan.family.parents:,}, as in parents.csv. "
            "Use the same data and options as in the search."
        )
    sample = ordinary_procedure(plan).sample(study.stacked.rows, Workers(), study.stacked.design)
    trace = trace_parent(sample.task, encoding, int(number[1]) - 1)
    if trace.name is None:
        return ExplanationResult(study, trace, None)
    products = resolve_terms(trace.remaining, encoding)
    builder = ModelBuilder(study, sample.fitter, choices_in(sample, plan))
    model = builder.finish(trace.name, products, None, trace.wald, adjust=True)[0]
    return ExplanationResult(study, trace, model)
