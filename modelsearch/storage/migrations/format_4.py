"""Format 4 weights the smearing points, guards by ranges alone, and has a refit in place of the reruns."""

from collections import defaultdict
from itertools import product
from math import expm1, ldexp, log, prod
from typing import Any

import numpy as np
from scipy import special

Stored = dict[str, Any]


def from_3_to_4(model: Stored) -> None:
    equation, old = model["equation"], model.pop("allowance")
    encoding, points = equation["encoding"], equation["smearing"]
    target = encoding["response"]["shape"]["column"]
    response = next(column for column in model["inputs"]["columns"] if column["name"] == target)
    encoding["nonnegative"], encoding["sampled"], model["pooling"] = response["count"], False, None
    if model["origin"]:
        model["origin"]["filling"] = None
    if model["clusters"]:
        model["clusters"]["dfs"] = []
    equation["memory"], model["failed_checks"] = None, []
    for time in filter(
        None, (model["inputs"]["time"], model["origin"] and model["origin"]["inputs"]["time"])
    ):
        time.update(breaks=[], derived=[one | {"tried": False} for one in time["derived"]])
    # The points were the means of bins, the first of which held one row more than the others.
    sizes = [model["rows"] // len(points) + (at < model["rows"] % len(points)) for at in range(len(points))]
    equation["smearing"] = _smearing(points, sizes, equation.pop("ceiling"))
    equation["guard"] = _ranges(equation["guard"], equation)
    model["goodness"], model["adjustment"] = _goodness(model), None
    if old is None:
        return
    reruns = old["reruns"] or {"fits": []}
    model["adjustment"] = {
        "refit": equation | {"covariance_root": _widened(equation, old, model["confidence"])},
        **{key: [] for key in ("shift", "departures", "projections", "variants", "rivals", "left_out")},
        **{key: old[key] for key in ("errors", "searched")},
        "df": old["freedom"],
        "rates": _rate_errors(reruns) if reruns["fits"] else [],
        "averaged": [_equation(fit, reruns, equation, response) for fit in reruns["fits"]],
    }


def _goodness(model: Stored) -> Stored:
    sse, df, fit = model.pop("sse"), model.pop("df_residual"), model.pop("likelihood")
    plain = {"dispersion": sse / df, **dict.fromkeys(("pearson", "misfit", "compared_deviance"), sse)}
    plain |= {"deviance": sse, "null_deviance": model.pop("total_squares"), "df_residual": df}
    plain |= {"separating": [], "separated_rows": 0, "unbounded": [], "estimator": ""}
    return plain | {"misfit": -2 * fit.pop("log_likelihood")} | fit if fit else plain


def _smearing(points: list[float], sizes: list[int], largest: float) -> Stored | None:
    shares = [size / sum(sizes) for size in sizes]
    return {"residuals": points, "shares": shares, "largest": largest} if points else None


def _owners(encoding: Stored) -> list[Stored]:
    """Each variable's predictor."""
    return [one for one in encoding["predictors"] for _ in one.get("levels", [None])]


def _ranges(guard: Stored | None, equation: Stored) -> list[Stored]:
    """Only those of the columns in which the predictions are curved."""
    encoding, owners, curved = equation["encoding"], _owners(equation["encoding"]), set()
    steep = equation["smearing"] or encoding["distribution"]["name"] in ("poisson", "negative-binomial")
    for term in equation["products"]:
        shapes = [owners[variable]["shape"] for variable in term if "shape" in owners[variable]]
        if steep or len(shapes) > 1 or any(shape.keys() & {"transform", "knot", "width"} for shape in shapes):
            curved |= {name for shape in shapes for name in shape.get("columns") or [shape["column"]]}
    return (
        [one for one in guard["predictors"] if one["name"] in curved and one["low"] < one["high"]]
        if guard
        else []
    )


def _widened(equation: Stored, old: Stored, level: float) -> list[list[float]]:
    """The covariance that gives each term the interval that it had: a robust error, times Šidák's multiplier."""
    root, owners, terms = (
        np.array(equation["covariance_root"]),
        _owners(equation["encoding"]),
        equation["products"],
    )
    if old["std_errors"] and terms:
        exponents = [sum(owners[variable].get("exponent", 0) for variable in term) for term in terms]
        robust = np.ldexp(old["std_errors"][-len(terms) :], exponents)
        root[1:] *= np.maximum(robust / np.maximum(np.linalg.norm(root[1:], axis=1), 1e-300), 1.0)[:, None]
    tails = np.array([-expm1(log(level) / old["comparisons"]), 1 - level])
    return list((root * np.divide(*special.stdtrit(old["freedom"], tails / 2))).tolist())


def _rate_errors(reruns: Stored) -> list[Stored]:
    """The spread of the rates that the reruns chose."""
    time, owners = reruns["inputs"]["time"], _owners(reruns["basis"]["encoding"])
    stocks = {one["name"]: one for one in time["derived"] if one["kind"] == "adstock"} if time else {}
    rates = defaultdict(list)
    for fit in reruns["fits"]:
        variables = (
            v for column in fit["columns"] if column for v in reruns["basis"]["products"][column - 1]
        )
        for name in {
            owners[variable].get("shape", {}).get("column") for variable in variables
        } & stocks.keys():
            rates[stocks[name]["source"]].append(stocks[name]["amount"])
    return [
        {"column": name, "std_error": float(np.std(own)), "shift": 0.0} for name, own in sorted(rates.items())
    ]


def _equation(fit: Stored, reruns: Stored, own: Stored, response: Stored) -> Stored:
    """A rerun, whose terms were products of standardised variables. Numbers are centred, and dummies multiplied out."""
    basis, predictors, variable = reruns["basis"], [], 0
    for one in basis["encoding"]["predictors"]:
        if "shape" in one:
            middle = one["origin"] + ldexp(basis["means"][variable], one["exponent"])
            one = one | {"center": middle, "origin": middle}
        predictors.append(one)
        variable += len(one.get("levels", [None]))
    shape = {"column": response["name"]} | ({"transform": fit["transform"]} if fit["transform"] else {})
    encoding = own["encoding"] | {
        "response": own["encoding"]["response"] | {"shape": shape},
        "predictors": predictors,
    }
    owners, slopes = _owners(encoding), defaultdict[tuple[int, ...], float](float)
    for column, slope in zip(fit["columns"], fit["coefficients"], strict=True):
        term = basis["products"][column - 1] if column else []
        parts = ([((v,), 1.0)] + [((), -basis["means"][v])] * ("levels" in owners[v]) for v in term)
        for factors in product(*parts):
            size = prod(value for _, value in factors) / prod(basis["spreads"][v] for v in term)
            slopes[tuple(sorted(v for kept, _ in factors for v in kept))] += slope * size
    level, intercepts = slopes.pop((), 0.0), None
    if reruns["offsets"]:
        scales = list(dict.fromkeys(str(one["transform"]) for one in reruns["fits"]))
        intercepts = {
            "offsets": reruns["offsets"][scales.index(str(fit["transform"]))],
            "centres": [],
            "variances": [],
        }
    smearing = _smearing(fit["smearing"], [1] * len(fit["smearing"]), response["high"])
    shared = own["smearing"] and own["smearing"]["residuals"] == fit["smearing"]
    equation = {
        "encoding": encoding | {"distribution": fit["distribution"]},
        "products": list(slopes),
        "intercept": level,
        "parameters": [level, *slopes.values()],
        "term_means": [0.0] * len(slopes),
        "covariance_root": [],
        "smearing": own["smearing"] if shared else smearing,
        "intercepts": intercepts,
        "memory": None,
    }
    return equation | {"guard": _ranges(reruns["guard"], equation)}
