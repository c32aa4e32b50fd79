"""Bell and McCaffrey's (2002) clustered errors, CR2, with each coefficient's own degrees of freedom."""

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups

_FEW, _MOST_CELLS = 50, 2e7
# A direction with this leverage in one group is fitted to that group alone, whose residuals say nothing of it.
_ALONE = 1 - 1e-8
_MOST_UNSEEN = 0.5


def are_few(groups: Groups, coefficients: int, *, absorbed: bool) -> bool:
    """Uneven groups count as the number of even ones that are as concentrated."""
    sizes = groups.sizes[groups.sizes > absorbed]
    effective = sizes.sum() ** 2 / (sizes @ sizes)
    return bool(effective < _FEW and groups.count * max(coefficients**2, groups.count) <= _MOST_CELLS)


class FewGroups:
    """All in the coordinates of a fit's orthonormal `basis`."""

    def __init__(self, basis: Floats, groups: Groups) -> None:
        parts = np.split(basis[:, groups.order], np.cumsum(groups.sizes)[:-1], axis=1)
        self._groups, self._leverages = groups, np.array([part @ part.T for part in parts])
        values, vectors = np.linalg.eigh(self._leverages)
        alone = values > _ALONE
        self._adjusting = vectors * (~alone / np.sqrt(np.where(alone, 1.0, 1 - values)))[:, None] @ vectors.mT
        self._unseen = np.sum(vectors * alone[:, None] @ vectors.mT, axis=0)

    def middle(self, scores: Floats) -> Floats:
        sums = np.einsum("gij,jg->ig", self._adjusting, self._groups.sums(scores))
        return np.asarray(sums @ sums.T)

    def df(self, contrast: Floats) -> float:
        """Satterthwaite's; 0 if most of its variance is within single groups, so that it has no clustered error."""
        if contrast @ self._unseen @ contrast >= _MOST_UNSEEN * (contrast @ contrast):
            return 0.0
        adjusted = self._adjusting @ contrast
        pulled = np.einsum("gij,gj->gi", self._leverages, adjusted)
        products = np.diag(np.einsum("gi,gi->g", adjusted, pulled)) - pulled @ pulled.T
        return float(products.trace() ** 2 / np.sum(products**2))
