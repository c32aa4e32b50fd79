"""What the exact search is asked, and what it answers."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from modelsearch.engine.models import Models

Stop: TypeAlias = Literal["time", "nodes", "interrupt"]


@dataclass(frozen=True)
class ExactOptions:
    """`node_limit` is a cap that, unlike `time_limit`, stops every run at the same place.

    Callers that use only the ranking turn `by_size` off, which spares its proof.
    """

    rules: bool = True
    max_terms: int | None = None
    top: int = 20
    time_limit: float | None = None
    node_limit: int | None = None
    by_size: bool = True


@dataclass(frozen=True)
class ExactOutcome:
    """`models` are ordered by size, then terms. `best_by_size` numbers some of them, smallest first.

    `proved` covers the winner of each criterion and the top of the ranking, and `sizes_proved` covers
    `best_by_size`. No unexplored subset has a geometric mean more than the share `gap` below the best
    found. The gap can be 0 without a proof, while a single criterion or a lower place is still open.
    """

    models: Models
    best_by_size: tuple[int, ...]
    proved: bool
    sizes_proved: bool
    gap: float
    nodes: int
    stopped: Stop | None
