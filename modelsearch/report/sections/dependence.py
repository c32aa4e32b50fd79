"""What is said of rows that are not independent."""

from modelsearch.data.membership import FEWEST_GROUPS
from modelsearch.options import opt
from modelsearch.study.dependence import Clusters, Dependence

_FORWARD = "{} forward folds", "a holdout of the last {} of the rows", "{} of the rows, drawn in blocks"
_PHRASES = {
    "serial": ("{} folds of neighbouring rows", *_FORWARD[1:]),
    "grouped": ("{} folds of whole groups", "a holdout of {} of the groups", "{} of the groups"),
}


def phrases(dependence: Dependence) -> tuple[str, str, str]:
    """For folds, a holdout and the bootstrap, each with a place for its amount."""
    if dependence.forward:
        return _FORWARD
    return _PHRASES.get(dependence.kind, ("{} folds", "a holdout of {} of the rows", "{} of the rows"))


def clustered_by(clusters: Clusters) -> str:
    ways = (
        f"{name} ({count:,} groups)" for name, count in zip(clusters.columns, clusters.counts, strict=True)
    )
    return f"clustered by {' and '.join(ways)}"


def cautions(dependence: Dependence) -> list[str]:
    """What the first screen must say, because the user did not ask for it."""
    if dependence.too_few:
        return [
            f"There are under three groups of {dependence.too_few}, so no clustered error exists. These errors take "
            "the rows as independent, and cannot tell an effect from any other difference between the groups."
        ]
    if dependence.kind == "serial" and not dependence.time:
        return [
            "Neighbouring rows are alike, as in a series or a file sorted by group, so validation held "
            f"out whole runs of rows. {opt.series(False)} treats the rows as independent."
        ]
    if not dependence.found:
        return []
    steps = (
        [f"each {dependence.absorbed} has its own intercept"]
        if dependence.absorbed in dependence.found
        else []
    )
    steps += [f"errors are {clustered_by(dependence.clusters)}"] if dependence.clusters else []
    outcome = f"so {', and '.join(steps)}" if steps else "which the standard errors in use ignore"
    return [
        f"Rows that share a value of {' or '.join(dependence.found)} are alike, {outcome}. "
        f"{opt.group(False)} treats the rows as independent."
    ]


def group_notes(dependence: Dependence) -> list[str]:
    notes = []
    if absorbed := dependence.absorbed:
        notes.append(
            f"Each {absorbed} has its own intercept: the one shown, which is their average, plus an offset. "
            f"R² and the sums of squares are of the variation within each {absorbed}."
        )
    if dependence.clusters and (fewest := min(dependence.clusters.counts)) < FEWEST_GROUPS:
        notes.append(
            f"With only {fewest} groups, tests are "
            f"weak. So few groups are usually better as a category among the predictors, or with {opt.absorb}."
        )
    return notes


def resampling_text(dependence: Dependence) -> str:
    """How and why validation departs from that of independent rows."""
    absorbed, whole, time = dependence.absorbed, dependence.whole, dependence.time
    known = (
        f" Held-out errors are for a new row of a known {absorbed}: its intercept comes from that "
        f"{absorbed}'s other rows, and the mean alone is their mean."
    ) * bool(absorbed)
    reason = f"the rows are in order of {time}" if time else "neighbouring residuals are alike"
    kept = "".join(f"the rows of each {name} together and " for name in dependence.ways)
    return {
        "serial": f"The rows are treated as a series, since {reason}: shuffles keep the serial dependence, and "
        + (
            "each fold predicts later rows from earlier ones."
            if time
            else "each fold is a run of neighbours."
        ),
        "panel": f"The rows are treated as a panel: shuffles keep {kept}the serial dependence, and each fold "
        f"predicts later dates from earlier ones.{known}",
        "grouped": f"Shuffles and folds keep the rows of each {whole} together."
        + (known or f" Held-out errors are for a new {whole}."),
    }.get(dependence.kind, known.strip())
