"""Which rows belong together: as the user says, or as the table shows."""

from collections.abc import Sequence

import numpy as np

from modelsearch.data.dataset import Dataset
from modelsearch.data.membership import FEWEST_GROUPS, Groups, groups_in
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.options import FamilyOptions, ModelOptions
from modelsearch.study.dependence import Clusters, Dependence
from modelsearch.study.intraclass import intraclass

# A predictor with less of its variance within groups would be lost to their intercepts.
_LEAST_WITHIN = 0.01
# With this many absorbed groups, keeping them whole costs little power and assumes nothing about their rows.
_MANY_GROUPS = 30
_FEWEST_CLUSTERS, _MOST_ROWS = 3, 20_000


def find_dependence(
    dataset: Dataset, rows: Rows, design: Design, products: Sequence[Product], options: ModelOptions
) -> Dependence:
    """The evidence is in the residuals of these terms."""
    time, looking, searching = dataset.time, options.group is not False, isinstance(options, FamilyOptions)
    names = dict.fromkeys([dataset.group, dataset.absorb, *dataset.codes, time])
    groups = {name: groups_in(rows, name, dataset.weights) for name in names if name}
    repeated = {
        name: one for name, one in groups.items() if looking and FEWEST_GROUPS <= one.count < len(rows)
    }
    tested = {name: one for name, one in repeated.items() if name == time or not dataset.group}
    evidence = {
        name: max(intraclass(design, products, one, curved=searching)) for name, one in tested.items()
    }
    alike = [name for name in sorted(evidence, key=lambda name: -evidence[name]) if evidence[name] > 1]
    shocks = time is not None and time in (*alike, dataset.group)
    unit = next((name for name in (dataset.group, *dataset.nested, *alike) if name and name != time), None)
    absorbed = dataset.absorb
    may_absorb = searching and not (getattr(options, "robust", False) or dataset.imputed)
    if (
        may_absorb
        and not absorbed
        and unit in dataset.codes
        and not dataset.nested
        and dataset.frame[unit].notna().all()
    ):
        absorbed = unit if unit and _may_absorb(design, groups[unit]) else None
    whole = unit or (absorbed if looking and absorbed and groups[absorbed].count >= _MANY_GROUPS else None)
    over_time = time and (absorbed or (looking and dataset.series)) and groups[time].count >= FEWEST_GROUPS
    ways = tuple(
        name for name in (unit, time if shocks or (dataset.group and time in repeated) else None) if name
    )
    # A row that has an intercept to itself says nothing.
    counts = tuple(int(np.sum(groups[name].sizes > (name == absorbed))) for name in ways)
    too_few = next((name for name, count in zip(ways, counts, strict=True) if count < _FEWEST_CLUSTERS), None)
    clustered = ways and options.errors == "classical" and not too_few
    return Dependence(
        unit=unit,
        absorbed=absorbed,
        whole=whole,
        time=time,
        serial=bool(time),
        panel=shocks or bool(over_time and not whole),
        shocks=shocks,
        series=dataset.series,
        weights=dataset.weights,
        clusters=Clusters(ways, counts) if clustered else None,
        too_few=too_few,
        found=() if dataset.group else ways,
    )


def _may_absorb(design: Design, groups: Groups) -> bool:
    """Whether their intercepts would leave every predictor, and something of the response."""
    if design.distribution.iterative or len(groups.codes) < 2 * groups.count:
        return False
    kept = groups.sample(_MOST_ROWS, np.random.default_rng(0))
    keeps_all = (groups.take(kept).within_share(design.deviations[:, kept]) > _LEAST_WITHIN).all()
    return bool(keeps_all and groups.within_share(design.response) > 1e-12)
