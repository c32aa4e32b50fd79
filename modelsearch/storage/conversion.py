"""Between the records of model.json and the classes that compute."""

from dataclasses import fields
from functools import cache
from typing import Any

from modelsearch.data.time.replay import Derived, Panel, TimeFeatures
from modelsearch.data.time.timeline import Timeline
from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import Categorical, Numeric
from modelsearch.design.shapes import Bend, Composite, Indicator, Plain, Transformed
from modelsearch.families import DISTRIBUTIONS
from modelsearch.families.counts import NegativeBinomial
from modelsearch.families.distributions import Distribution
from modelsearch.families.smearing import Smearing
from modelsearch.families.transforms import Transform
from modelsearch.fitted.estimates import Verdict
from modelsearch.fitted.model import Model
from modelsearch.fitting.solution import Goodness
from modelsearch.imputation.filling import Filling
from modelsearch.inference.adjustment import Adjustment, LeftOut, RateError, Rival
from modelsearch.inference.held_out import HeldOutErrors
from modelsearch.inference.pooling import Pooling
from modelsearch.method.ftest import FTest
from modelsearch.model.equation import Equation
from modelsearch.model.extrapolation import Range
from modelsearch.model.inputs import ColumnSummary, DataSummary
from modelsearch.model.intercepts import Intercepts, Offsets
from modelsearch.model.memory import Memory
from modelsearch.model.origin import Origin
from modelsearch.storage import schema
from modelsearch.study.dependence import Clusters

_CLASSES = (
    *(Transform, Plain, Transformed, Bend, Indicator, Composite, Numeric, Categorical, Encoding),
    *(Offsets, Intercepts, Range, Smearing, Equation, Goodness, FTest, Verdict, Clusters, Origin, Model),
    *(ColumnSummary, Timeline, Derived, Panel, TimeFeatures, DataSummary, Filling, Pooling, Memory),
    *(Rival, LeftOut, RateError, HeldOutErrors, Adjustment),
)
# Each record has its class's name, and the same fields.
_RECORDS: dict[type, Any] = {cls: getattr(schema, cls.__name__) for cls in _CLASSES}
_BY_RECORD: dict[type, Any] = {record: cls for cls, record in _RECORDS.items()}


def to_stored(value: Any) -> Any:
    """Plain JSON values, with exactly the schema's keys."""
    if isinstance(value, Distribution):
        return {"name": value.key, "theta": value.theta}
    if record := _RECORDS.get(type(value)):
        return {key: to_stored(getattr(value, key)) for key in _keys(record)}
    return [to_stored(item) for item in value] if isinstance(value, tuple) else value


def from_record(value: Any) -> Any:
    if isinstance(value, schema.Distribution):
        return DISTRIBUTIONS[value.name] if value.theta is None else NegativeBinomial(value.theta)
    if isinstance(value, schema.Record):
        record: Any = type(value)
        return _BY_RECORD[record](**{key: from_record(getattr(value, key)) for key in _keys(record)})
    return tuple(map(from_record, value)) if isinstance(value, tuple) else value


@cache
def _keys(record: Any) -> list[str]:
    """None may be left over, to be lost in saving or take a default in loading."""
    keys = [item.name for item in fields(record)]
    if unmatched := set(keys) ^ {
        one.name for one in fields(_BY_RECORD[record]) if one.metadata.get("saved", True)
    }:
        raise NotImplementedError(
            f"{record.__name__} and its record in the schema differ in {sorted(unmatched)}."
        )
    return keys
