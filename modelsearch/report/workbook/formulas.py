"""An equation's parts as spreadsheet formulas. An argument that is a string is a reference or a formula."""

from collections.abc import Mapping, Sequence
from math import isfinite

from modelsearch.design.predictors import Numeric
from modelsearch.design.shapes import Bend, Composite, Indicator, Transformed
from modelsearch.families.distributions import LARGEST_LOG
from modelsearch.families.link import Link
from modelsearch.families.transforms import Transform


def number(value: float) -> str:
    if not isfinite(value):
        return "NA()"
    text = repr(float(value)).upper().removesuffix(".0")
    return f"({text})" if text.startswith("-") else text


def deviation(predictor: Numeric, columns: Mapping[str, str]) -> str:
    """As `Encoding.deviations`."""
    shape, x = predictor.shape, columns[predictor.columns[0]]
    match shape:
        case Transformed():
            x = _applied(shape.transform, x)
        case Bend():
            x = f"MAX({'' if shape.kind == 'above' else '-'}({_plus(x, -shape.knot)}),0)"
        case Indicator():
            x = f"MAX(1-ABS({_plus(x, -shape.value)})/{number(shape.width)},0)"
        case Composite():
            parts = zip(shape.weights, shape.columns, shape.offsets, strict=True)
            x = "+".join(
                f"{number(weight)}*({_plus(columns[name], -offset)})" for weight, name, offset in parts
            )
    return f"({_plus(x, -predictor.origin)})*{number(2.0**-predictor.exponent)}"


def term(deviations: Sequence[str], origins: Sequence[float]) -> str:
    """As `term_columns`: a product less its value at the origins, formed so that no digits cancel."""
    column, at_origins = deviations[0], origins[0]
    for factor, origin in zip(deviations[1:], origins[1:], strict=True):
        column = f"({column})*({_plus(factor, origin)})" + f"+{number(at_origins)}*{factor}" * bool(
            at_origins
        )
        at_origins *= origin
    return column


def mean(link: Link, linear: str, residuals: str, shares: str) -> str:
    """As `Link.mean`. The smearing's residuals and their shares are ranges."""
    if link.transform:
        found = _smeared(link, link.transform, linear, residuals, shares)
    elif link.is_identity:
        found = linear
    else:
        held = f"MAX(MIN({linear},{number(LARGEST_LOG)}),{number(-LARGEST_LOG)})"
        found = f"EXP({held})" if link.distribution.multiplies else f"1/(1+EXP(-{held}))"
    return f"MAX({found},0)" if link.nonnegative else found


def _plus(x: str, amount: float) -> str:
    return f"{x}{'+' if amount > 0 else '-'}{number(abs(amount))}" if amount else x


def _applied(transform: Transform, x: str) -> str:
    x, power = _plus(x, transform.shift + (transform.kind == "log1p")), number(transform.power)
    scaled = x if transform.unit == 1 else f"({x})/{number(transform.unit)}"
    if transform.power == 0:
        return f"LN({scaled})"
    if transform.kind in ("sqrt", "inverse"):
        return f"SQRT({x})" if transform.kind == "sqrt" else f"1/({x})"
    powered = f"POWER({scaled},{power})"
    value = f"({powered}-1)/{power}" if transform.kind == "boxcox" else f"{number(transform.sign)}*{powered}"
    return f"IF({x}>0,{value},NA())"


def _smeared(link: Link, transform: Transform, linear: str, residuals: str, shares: str) -> str:
    unit, power, shift = number(transform.unit), transform.power, transform.shift
    if power == 0:
        return _plus(
            f"{unit}*SUMPRODUCT({shares}*EXP({linear}+{residuals}))", -shift - (transform.kind == "log1p")
        )

    def powered(value: str) -> str:
        return (
            f"(1+{number(power)}*({value}))"
            if transform.kind == "boxcox"
            else f"({number(transform.sign)}*({value}))"
        )

    least = "0"
    if power < 0 and link.smearing:  # A cap on the response is a floor under its negative power.
        caps = link.smearing.ceiling(transform), link.smearing.largest
        low, high = (number(((cap + shift) / transform.unit) ** power) for cap in caps)
        least = f"MAX(MIN({powered(linear)},{high}),{low})"
    each = powered(f"{linear}+{residuals}")
    floored = f"({each}>{least})*{each}+({each}<={least})*{least}"
    return _plus(f"{unit}*SUMPRODUCT({shares}*({floored})^{number(1 / power)})", -shift)
