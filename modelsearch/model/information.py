"""The information criteria on their usual scale."""

from math import log
from typing import NamedTuple


class Information(NamedTuple):
    log_likelihood: float
    aic: float
    aicc: float | None
    bic: float

    @classmethod
    def of(cls, log_likelihood: float, parameters: int, rows: int) -> "Information":
        aic, spare = 2 * parameters - 2 * log_likelihood, rows - parameters - 1
        aicc = aic + 2 * parameters * (parameters + 1) / spare if spare > 0 else None
        return cls(log_likelihood, aic, aicc, parameters * log(rows) - 2 * log_likelihood)
