"""What is said of the predictors that a search left out. Only one that was tested can be called weak."""

from collections import defaultdict
from collections.abc import Collection
from math import nan

from modelsearch.decisions.focal import Focals
from modelsearch.fitted.model import Model
from modelsearch.report.numbers import join_words

NO_EFFECT, LEFT_OUT = "no detectable effect", "left out"
_RELATED = "left out, though the data show some effect"
_TWINS = "carry much the same information; one of them is needed"
_MOST_NAMES = 12


def is_weak(model: Model, column: str) -> bool:
    """Whether it was tested beside the model's terms, showed nothing, and repeats none of them."""
    return _standing(model, column) == NO_EFFECT


def left_out_sentences(focals: Focals, barred: Collection[str] = (), *, brief: bool = True) -> list[str]:
    """If `brief`, a long list is only counted."""
    model, kinds, twins = focals.model, dict[str, list[str]](), defaultdict(list)
    stand_ins = (
        {one.column: one.stands_in_for for one in model.adjustment.left_out} if model.adjustment else {}
    )
    for name in (name for name in focals.offered if name not in (*focals.used, *barred)):
        standing = _standing(model, name)
        if (twin := stand_ins.get(name)) and standing != _RELATED:
            twins[twin].append(name)
        else:
            kinds.setdefault(standing, []).append(name)

    return [
        *(f"{join_words([twin, *named(names, brief)])} {_TWINS}." for twin, names in twins.items()),
        *(
            f"{kind.capitalize()}: {', '.join(named(kinds[kind], brief))}."
            for kind in (_RELATED, NO_EFFECT, LEFT_OUT)
            if kind in kinds
        ),
    ]


def named(names: list[str], brief: bool = True) -> list[str]:
    return (
        [f"{len(names):,} predictors that the report names"] if brief and len(names) > _MOST_NAMES else names
    )


def _standing(model: Model, column: str) -> str:
    """Among many predictors some look significant by chance, so an effect must pass Bonferroni's rule."""
    tested = model.adjustment.left_out if model.adjustment else ()
    own = [one for one in tested if model.all_inputs.source(one.column) == column]
    alpha = model.options.get("alpha", 0.05)
    p = min((one.p for one in own if one.p is not None), default=nan)
    if p * len(tested) <= alpha:
        return _RELATED
    return NO_EFFECT if p > alpha and all(one.refitted and not one.stands_in_for for one in own) else LEFT_OUT
