"""The exact search: branch and bound over every subset of a family's terms."""

from modelsearch.procedures.exact.branch_and_bound import search_subsets
from modelsearch.procedures.exact.options import ExactOptions, ExactOutcome

__all__ = ["ExactOptions", "ExactOutcome", "search_subsets"]
