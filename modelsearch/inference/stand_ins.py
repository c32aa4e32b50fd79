"""Predictors that can stand in for each other."""

import numpy as np

from modelsearch.inference.extension import Added, ExtendedFit, padded
from modelsearch.model.equation import Equation

# The squared partial correlation that is enough: by itself, or if it leaves the model's own column unclear.
_SAME, _MUCH_THE_SAME = 0.8, 0.5
_CLEAR = 0.05


def stood_in_for(fit: ExtendedFit, equation: Equation, added: Added) -> str | None:
    """The needed column of the model whose part in the fit these columns repeat best, if they repeat enough of it."""
    encoding, found = equation.encoding, dict[str, float]()
    beside, coordinates = fit.beside_the_model(added), padded(added.coordinates, len(fit.fit))
    read = [encoding.columns_in(product) for product in equation.products]
    for column in dict.fromkeys(name for names in read for name in names):
        parameters = [number for number, names in enumerate(read, 1) if column in names]
        own = fit.beside_the_rest(parameters, own=True)
        part, space = fit.fit @ own, np.linalg.qr((coordinates @ np.hstack([own, beside])).T)[0]
        share = float(np.sum((part @ space[: len(part)]) ** 2) / max(part @ part, 1e-300))
        needed = share > _MUCH_THE_SAME and fit.p(own) < _CLEAR
        if needed and (share > _SAME or fit.p(fit.beside_the_rest(parameters)) > _CLEAR):
            found[column] = share
    return max(found, key=found.__getitem__, default=None)
