"""The record that the steps keep when asked to. An event is a kind, a term and three numbers."""

from modelsearch.method.compiling import inlined
from modelsearch.method.state import Workspace

# Floats, like the rest of an event, so that `record` is compiled once.
CONSTANT = 1.0
COLLINEAR = 2.0  # round, highest count, terms with that count
DEPENDENT = 3.0
INFLATED = 4.0  # 1 / sqrt(VIF)
GLOBAL_TEST = 5.0  # SSE, F, terms
ELIMINATED = 6.0  # |t| or, for whole factors, sqrt(-log p); terms before; SSE after
NOT_NEEDED = 7.0
WALD_TEST = 8.0  # SSE of the restricted model, F, p
NO_TERM = -1.0
REMOVALS = (CONSTANT, COLLINEAR, DEPENDENT, INFLATED, ELIMINATED, NOT_NEEDED)


@inlined
def record(work: Workspace, kind: float, term: float, first: float, second: float, third: float) -> None:
    if len(work.events):
        row = work.recorded[0]
        work.events[row, 0] = kind
        work.events[row, 1] = term
        work.events[row, 2] = first
        work.events[row, 3] = second
        work.events[row, 4] = third
        work.recorded[0] = row + 1
