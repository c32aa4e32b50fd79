"""Predictors that can stand in for each other."""

from functools import cached_property

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.inference.akaike import directions_of
from modelsearch.inference.extension import Added, ExtendedFit, padded
from modelsearch.model.equation import Equation

# The squared partial correlation that is enough: by itself, or if it leaves the model's own column unclear.
_SAME, _MUCH_THE_SAME = 0.8, 0.5
_CLEAR = 0.05


class StandIns:
    """The columns that a model needs, each with the directions of its part in the fit."""

    def __init__(self, fit: ExtendedFit, equation: Equation) -> None:
        self._fit = fit
        self._parameters: dict[str, list[int]] = {}
        for number, product in enumerate(equation.products, 1):
            for column in equation.encoding.columns_in(product):
                self._parameters.setdefault(column, []).append(number)

    @cached_property
    def _needed(self) -> dict[str, Floats]:
        parts = {name: self._fit.beside_the_rest(own, own=True) for name, own in self._parameters.items()}
        return {name: own for name, own in parts.items() if self._fit.p(own) < _CLEAR}

    def stood_in_for(self, added: Added) -> str | None:
        """The one whose part these columns repeat best, if they repeat enough of it."""
        fit, found = self._fit, dict[str, float]()
        coordinates = padded(added.coordinates, len(fit.fit))
        beside = coordinates @ fit.beside_the_model(added)
        for column, own in self._needed.items():
            part, space = fit.fit @ own, directions_of(np.hstack([coordinates @ own, beside]).T)
            repeated = part @ space[: len(part)]
            share = float(repeated @ repeated) / max(float(part @ part), 1e-300)
            if share > _SAME or (
                share > _MUCH_THE_SAME and fit.p(fit.beside_the_rest(self._parameters[column])) > _CLEAR
            ):
                found[column] = share
        return max(found, key=found.__getitem__, default=None)
