"""What the `model` in model.json holds, in the current format.

These names are the file's, and change only with a migration. No field has a default, and no other key is allowed.
"""

from dataclasses import dataclass
from typing import Any, Literal, dataclass_transform

Numbers = tuple[float, ...]
Texts = tuple[str, ...]


@dataclass_transform()
class Record:
    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    def __init_subclass__(cls) -> None:
        dataclass(cls)


class Transform(Record):
    kind: Literal["log", "log1p", "sqrt", "inverse", "boxcox", "tukey"]
    power: float
    unit: float
    shift: float


class Plain(Record):
    column: str


class Transformed(Record):
    column: str
    transform: Transform


class Bend(Record):
    column: str
    kind: Literal["above", "below"]
    knot: float


class Indicator(Record):
    column: str
    value: float
    width: float


class Composite(Record):
    name: str
    columns: Texts
    kind: Literal["mean", "pca"]
    offsets: Numbers
    weights: Numbers
    loadings: Numbers
    explained: float


class Numeric(Record):
    name: str
    shape: Plain | Transformed | Bend | Indicator | Composite
    center: float
    origin: float
    exponent: int
    highest_power: int


class Categorical(Record):
    name: str
    levels: Texts
    reference: str | None


class Distribution(Record):
    name: Literal["normal", "binomial", "proportion", "poisson", "negative-binomial"]
    theta: float | None


class Encoding(Record):
    response: Numeric
    predictors: tuple[Numeric | Categorical, ...]
    weights: str | None
    absorbed: str | None
    distribution: Distribution
    exposure: str | None
    nonnegative: bool
    sampled: bool


class Range(Record):
    name: str
    low: float
    high: float


class Smearing(Record):
    residuals: Numbers
    shares: Numbers
    largest: float


class Offsets(Record):
    column: str
    levels: Texts
    values: Numbers
    new: float


class Intercepts(Record):
    offsets: Offsets
    centres: tuple[Numbers, ...]
    variances: Numbers


class Clusters(Record):
    columns: Texts
    counts: tuple[int, ...]
    dfs: Numbers


class Timeline(Record):
    unit: Literal["number", "second", "day", "business day", "week", "month"]
    size: float
    origin: float


class Memory(Record):
    column: str
    timeline: Timeline
    last: float
    persistence: tuple[float, float]
    reversal: tuple[float, float]
    variance: float
    pending: Numbers


class Equation(Record):
    encoding: Encoding
    products: tuple[tuple[int, ...], ...]
    intercept: float | None
    parameters: Numbers
    term_means: Numbers
    covariance_root: tuple[Numbers, ...]
    smearing: Smearing | None
    guard: tuple[Range, ...]
    intercepts: Intercepts | None
    memory: Memory | None


class ColumnSummary(Record):
    name: str
    low: float
    high: float
    mean: float
    levels: Texts
    mode: str
    switch: float | None
    classes: Texts
    count: bool


class Derived(Record):
    name: str
    kind: Literal["trend", "season", "holiday", "sine", "cosine", "lag", "adstock"]
    source: str
    amount: float
    tail: tuple[float | None, ...]
    replaces: bool
    fitted: bool
    tried: bool


class Panel(Record):
    column: str
    levels: Texts
    firsts: Numbers
    lasts: Numbers


class TimeFeatures(Record):
    column: str
    timeline: Timeline
    last_position: float
    derived: tuple[Derived, ...]
    panel: Panel | None
    breaks: Numbers


class Filling(Record):
    names: Texts
    levels: tuple[Texts, ...]
    lows: Numbers
    highs: Numbers
    means: Numbers
    spreads: Numbers
    precision: tuple[Numbers, ...]


class DataSummary(Record):
    columns: tuple[ColumnSummary, ...]
    time: TimeFeatures | None


class FTest(Record):
    f: float
    df1: int
    df2: int | None
    p: float
    critical: float


class Verdict(Record):
    poor: bool
    text: str


class Rival(Record):
    direction: Numbers
    score: float
    weight: float


class LeftOut(Record):
    column: str
    p: float | None
    refitted: bool
    stands_in_for: str | None


class RateError(Record):
    column: str
    std_error: float
    shift: float


class HeldOutErrors(Record):
    column: str | None
    places: Numbers
    spreads: Numbers
    quantiles: Numbers


class Adjustment(Record):
    refit: Equation
    df: int
    shift: Numbers
    departures: tuple[Numbers, ...]
    projections: tuple[Numbers, ...]
    variants: tuple[int, ...]
    rivals: tuple[Rival, ...]
    left_out: tuple[LeftOut, ...]
    rates: tuple[RateError, ...]
    errors: HeldOutErrors | None
    averaged: tuple[Equation, ...]
    searched: bool


class Origin(Record):
    file: str | None
    predictors: Texts
    inputs: DataSummary
    fingerprint: str
    filling: Filling | None


class Goodness(Record):
    deviance: float
    null_deviance: float
    df_residual: int
    dispersion: float
    pearson: float
    misfit: float
    compared_deviance: float
    separating: Texts
    separated_rows: int
    unbounded: Texts
    estimator: Literal["", "robust", "firth"]


class Pooling(Record):
    imputations: int
    rows_imputed: int
    df: int


class Model(Record):
    id: str
    equation: Equation
    inputs: DataSummary
    rows: int
    goodness: Goodness
    standardised: Numbers
    confidence: float
    errors: str
    wins: int | None
    wald: FTest | None
    verdict: Verdict | None
    options: dict[str, Any]
    adjustment: Adjustment | None
    clusters: Clusters | None
    pooling: Pooling | None
    failed_checks: Texts
    origin: Origin | None
