"""Between the records of model.json and the classes that compute."""

from dataclasses import fields
from typing import Any

from modelsearch.data.time.replay import Derived, Panel, TimeFeatures
from modelsearch.data.time.timeline import Timeline
from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import Categorical, Numeric
from modelsearch.design.shapes import Bend, Composite, Indicator, Plain, Transformed
from modelsearch.design.transforms import Transform
from modelsearch.glm.distributions import DISTRIBUTIONS, Distribution, NegativeBinomial
from modelsearch.method.ftest import FTest
from modelsearch.model import schema
from modelsearch.model.allowance import Allowance, LeftOut, RateError, Rival
from modelsearch.model.clustering import Clusters
from modelsearch.model.equation import Equation
from modelsearch.model.extrapolation import Range
from modelsearch.model.fitted import Model, Verdict
from modelsearch.model.held_out import HeldOutErrors
from modelsearch.model.inputs import ColumnSummary, DataSummary
from modelsearch.model.intercepts import Intercepts, Offsets
from modelsearch.model.likelihood import Likelihood
from modelsearch.model.origin import Origin
from modelsearch.model.smearing import Smearing

# Each record, its class, and {key in the file: attribute} wherever the two differ.
CONVERSIONS: dict[Any, tuple[Any, dict[str, str]]] = {
    schema.Transform: (Transform, {}),
    schema.Plain: (Plain, {}),
    schema.Transformed: (Transformed, {}),
    schema.Bend: (Bend, {}),
    schema.Composite: (Composite, {}),
    schema.Numeric: (Numeric, {}),
    schema.Categorical: (Categorical, {}),
    schema.Encoding: (Encoding, {}),
    schema.Offsets: (Offsets, {}),
    schema.Intercepts: (Intercepts, {}),
    schema.Clusters: (Clusters, {}),
    schema.Equation: (Equation, {}),
    schema.Column: (ColumnSummary, {}),
    schema.Timeline: (Timeline, {}),
    schema.Derived: (Derived, {}),
    schema.Panel: (Panel, {}),
    schema.Time: (TimeFeatures, {}),
    schema.Inputs: (DataSummary, {}),
    schema.FTest: (FTest, {}),
    schema.Verdict: (Verdict, {}),
    schema.Indicator: (Indicator, {}),
    schema.Range: (Range, {}),
    schema.Smearing: (Smearing, {}),
    schema.Rival: (Rival, {}),
    schema.LeftOut: (LeftOut, {}),
    schema.RateError: (RateError, {}),
    schema.HeldOutErrors: (HeldOutErrors, {}),
    schema.Allowance: (Allowance, {}),
    schema.Origin: (Origin, {}),
    schema.Likelihood: (Likelihood, {}),
    schema.Model: (Model, {}),
}
_RECORDS = {cls: record for record, (cls, _) in CONVERSIONS.items()}


def to_stored(value: Any) -> Any:
    """Plain JSON values, with exactly the schema's keys."""
    if isinstance(value, Distribution):
        return {"name": value.name, "theta": value.theta if isinstance(value, NegativeBinomial) else None}
    if record := _RECORDS.get(type(value)):
        return {key: to_stored(getattr(value, name)) for key, name in _attributes(record).items()}
    return [to_stored(item) for item in value] if isinstance(value, tuple) else value


def from_record(value: Any) -> Any:
    if isinstance(value, schema.Distribution):
        return DISTRIBUTIONS[value.name] if value.theta is None else NegativeBinomial(value.theta)
    if isinstance(value, schema.Record):
        attributes = _attributes(type(value))
        cls = CONVERSIONS[type(value)][0]
        return cls(**{name: from_record(getattr(value, key)) for key, name in attributes.items()})
    return tuple(map(from_record, value)) if isinstance(value, tuple) else value


def _attributes(record: Any) -> dict[str, str]:
    """The attribute for each key. None may be left over, to be lost in saving or take a default in loading."""
    cls, differing = CONVERSIONS[record]
    attributes = {item.name: differing.get(item.name, item.name) for item in fields(record)}
    saved = {item.name for item in fields(cls) if item.metadata.get("saved", True)}
    if unmatched := set(attributes.values()) ^ saved:
        raise NotImplementedError(
            f"{cls.__name__} and its record in the schema differ in {sorted(unmatched)}."
        )
    return attributes
