"""Choosing how to resample, from how the rows depend on each other."""

from functools import partial

from modelsearch.data.membership import FEWEST_GROUPS, groups_in
from modelsearch.model.extension import Dependence
from modelsearch.model.residuals import Residuals
from modelsearch.model.series import is_series, sorted_by_number
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.predictive.search import PredictiveSearch
from modelsearch.procedures.procedure import Sample
from modelsearch.procedures.selection import Candidate
from modelsearch.validation.folds import fitter_of
from modelsearch.validation.grouped import Absorbed, Grouped, SerialPanel
from modelsearch.validation.resampling import Resampling, Serial

# With this many absorbed groups, keeping them whole costs little power and assumes nothing about their rows.
_MANY_GROUPS = 30


def choose_resampling(
    study: Study, options: SearchOptions, sample: Sample, winner: Candidate | None, second: PredictiveSearch
) -> Resampling:
    if grouped := grouped_resampling(study, options.seed):
        return grouped
    rows, columns = study.rows, study.dataset.predictors
    if study.dataset.time or not options.series:
        return Serial(options.seed, study.dataset.time) if options.series else Resampling(options.seed)
    solution = fitter_of(sample).solve(winner.products if winner else ())
    series = is_series(Residuals.of(solution, sample.design, rows), columns)
    if series and sorted_by_number(rows, columns):
        fit = second.run(rows, study.design).fit
        series = is_series(Residuals.of(fit.solution, fit.fitter.design, rows), columns)
    return Serial(options.seed) if series else Resampling(options.seed)


def declared_resampling(study: Study, seed: int = 0, *, serial: bool) -> Resampling:
    """From the study's groups, and otherwise from whether it is said to be `serial`."""
    return grouped_resampling(study, seed) or (
        Serial(seed, study.dataset.time) if serial else Resampling(seed)
    )


def dependence_of(study: Study, resampling: Resampling) -> Dependence:
    if study.options.errors == "newey-west" and not isinstance(resampling, Serial):
        resampling = Serial(resampling.seed)
    covariance, freedom = partial(resampling.covariance, study.rows), partial(resampling.freedom, study.rows)
    return Dependence(covariance, freedom, independent=type(resampling) is Resampling)


def grouped_resampling(study: Study, seed: int) -> Resampling | None:
    """None if the rows are in no groups."""
    grouping, dataset, absorbed = study.grouping, study.dataset, study.design.absorbed
    whole, time = grouping.unit, dataset.time
    if absorbed and absorbed.count >= _MANY_GROUPS and study.options.group is not False:
        whole = whole or grouping.absorbed
    in_panel = dataset.series and study.options.group is not False
    over_time = time and (absorbed or in_panel) and groups_in(study.rows, time).count >= FEWEST_GROUPS
    if time and (grouping.shocks or (over_time and not whole)):
        return SerialPanel(
            seed,
            time=time,
            series=dataset.series,
            whole=whole,
            grouping=grouping,
            weights=dataset.weights,
        )
    if whole:
        return Grouped(seed, grouping, dataset.weights, whole)
    return Absorbed(seed, grouping, dataset.weights) if absorbed else None
