"""Each step turns the `model` of one format into that of the next. A released step never changes."""

from modelsearch.storage.migrations.format_4 import Stored, from_3_to_4


def _from_1_to_2(model: Stored) -> None:
    equation, time = model["equation"], model["inputs"]["time"]
    encoding = equation["encoding"]
    for variable in (encoding["response"], *encoding["predictors"]):
        if "levels" not in variable:
            variable["shape"] = _shape(variable)
    if time:
        time["panel"] = None
    for feature in time["derived"] if time else ():
        feature["replaces"], feature["fitted"] = feature["kind"] == "adstock", False
    equation["guard"] = model["allowance"] = model["origin"] = None
    encoding["absorbed"] = equation["intercepts"] = model["clusters"] = None
    encoding["distribution"] = {"name": "normal", "theta": None}
    encoding["exposure"] = model["likelihood"] = None
    for column in model["inputs"]["columns"]:
        column |= {"classes": [], "count": False}
    model["df_residual"] = model["rows"] - len(equation["products"]) - (equation["intercept"] is not None)


def _shape(variable: Stored) -> Stored:
    columns, transform, composite = (variable.pop(key) for key in ("columns", "transform", "composite"))
    if composite:
        return {"name": variable["name"], "columns": columns, **composite}
    (column,) = columns
    return {"column": column, "transform": transform | {"shift": 0.0}} if transform else {"column": column}


def _from_2_to_3(model: Stored) -> None:
    reruns = model["allowance"] and model["allowance"]["reruns"]
    for guard in filter(None, (model["equation"]["guard"], reruns and reruns["guard"])):
        guard |= {"damping": 0.0, "plane": [0.0] * (len(guard["predictors"]) + 1)}


MIGRATIONS = (_from_1_to_2, _from_2_to_3, from_3_to_4)
FORMAT = len(MIGRATIONS) + 1
