"""What the user chose, held as the keywords of `search`. A column's role is one more view of those."""

from collections.abc import Mapping, Sequence
from dataclasses import Field
from typing import Any, TypeAlias

from modelsearch.data.preview import Preview
from modelsearch.data.roles import Treatment
from modelsearch.options import Pairs, SearchOptions, Texts, types_of
from modelsearch.study.study import Study

Keywords: TypeAlias = Mapping[str, Any]

# The keyword that gives each role, with the role's name.
ROLES = {
    "numeric": "predictor",
    "categorical": "category",
    "time": "time",
    "group": "group",
    "treatment": "treatment",
    "weights": "weight",
    "exclude": "left out",
    "sampling_weights": "survey weight",
    "frequency": "frequency",
    "trials": "trials",
    "exposure": "exposure",
    "absorb": "own intercepts",
}
_PREDICTING = ("numeric", "categorical", "treatment")
FIELDS = SearchOptions.__dataclass_fields__


def typed(item: Field[Any], texts: Sequence[str]) -> Any:
    """An option's value from what its controls hold, or None for its default."""
    held, texts = types_of(item)[1], [text for text in texts if text.strip()]
    if held is bool:
        return None if bool(texts) == item.default else bool(texts)
    if not texts:
        return None
    if item.type in (Texts, Pairs):
        return texts
    if held in (int, float, int | None, float | None):
        try:
            number = float(texts[0])
        except ValueError:
            return texts[0]  # The command will say what it takes.
        return None if number == item.default else int(number) if number.is_integer() else number
    return None if texts[0] == item.default else texts[0]


def with_value(keywords: Keywords, name: str, value: Any) -> Keywords:
    return {key: one for key, one in {**keywords, name: value}.items() if one is not None and one != []}


def with_added(keywords: Keywords, name: str, value: Any) -> Keywords:
    """An option that takes several values keeps those that it has."""
    if FIELDS[name].type != Texts:
        return with_value(keywords, name, value)
    added = value if isinstance(value, list) else [str(value)]
    return with_value(keywords, name, list(dict.fromkeys([*keywords.get(name, ()), *added])))


def without(keywords: Keywords, name: str, value: Any) -> Keywords:
    held = keywords.get(name)
    if isinstance(held, list):
        return with_value(keywords, name, [one for one in held if one != value])
    return with_value(keywords, name, None) if held == value else keywords


def with_role(keywords: Keywords, column: str, role: str, preview: Preview) -> Keywords:
    """Going back to what the column would be by itself names no option, which would also vouch for its codes."""
    undone = named_role(keywords, column) is not None
    keywords = _without_roles(keywords, column)
    if role in _PREDICTING and "predictors" in keywords:
        keywords = with_added(keywords, "predictors", column)
    if undone and role == _keyword(preview.column(column).treatment):
        return keywords
    return with_added(keywords, role, column)


def with_target(keywords: Keywords, column: str | None) -> Keywords:
    return with_value(_without_roles(keywords, column), "target", column)


def _without_roles(keywords: Keywords, column: str | None) -> Keywords:
    for name in (*ROLES, "predictors"):
        keywords = without(keywords, name, column)
    return keywords


def named_role(keywords: Keywords, column: str) -> str | None:
    named = (name for name in reversed(ROLES) if column in _as_list(keywords.get(name)))
    return next(named, None)


def found_roles(study: Study) -> dict[str, tuple[str, str]]:
    """The keyword of each column's role, and the reason for it if there is one."""
    roles = {one.column: (_keyword(one), _reason(one)) for one in study.dataset.treatments}
    roles |= {name: ("exclude", why) for name, why in study.design.left_out.items()}
    roles |= dict.fromkeys(study.dataset.time_parts, ("time", ""))
    return roles | {name: ("group", "") for name in [study.dependence.unit] if name}


def plain_role(preview: Preview, column: str) -> tuple[str, str]:
    """Before there is a study."""
    one = preview.column(column)
    return ("time", "") if one.kind == "dates" else (_keyword(one.treatment), _reason(one.treatment))


def _keyword(treatment: Treatment) -> str:
    return "exclude" if treatment.role == "left out" else treatment.role


def _reason(treatment: Treatment) -> str:
    return "" if treatment.role in ("categorical", "time") else treatment.detail


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
