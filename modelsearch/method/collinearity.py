"""Step 2: remove collinear terms by cases A, B and C."""

from modelsearch.method import events
from modelsearch.method.compiling import kernel
from modelsearch.method.membership import compact, lock
from modelsearch.method.rules import TIE
from modelsearch.method.state import Constraints, Problem, Workspace


@kernel
def remove_collinear(problem: Problem, constraints: Constraints, work: Workspace, k: int) -> int:
    """Returns how many terms are left. Pairs of two locked terms stay."""
    present, counts, paired = work.present, work.counts, work.spare
    suspects = 0
    for position in range(k, 0, -1):
        term = work.terms[position]
        count = 0
        for index in range(problem.partner_starts[term], problem.partner_starts[term + 1]):
            count += present[problem.partners[index]]
        counts[term] = count
        paired[suspects] = term
        suspects += count > 0

    for round_number in range(k):
        if constraints.locking:
            lock(constraints, work, k)
        highest, sharing, weakest, still = 0, 0, 2.0, 0
        for suspect in range(suspects):
            term = paired[still] = paired[suspect]
            still += present[term] & (counts[term] > 0)
            if counts[term] >= highest and present[term] and not work.locked[term]:
                if counts[term] > highest:
                    highest, sharing, weakest = counts[term], 0, 2.0
                sharing += 1
                weakest = min(weakest, abs(problem.response_correlations[term]))
        suspects = still
        if highest == 0:
            break
        for suspect in range(suspects - 1, -1, -1):
            term = paired[suspect]
            if counts[term] != highest or not present[term] or work.locked[term]:
                continue
            if highest > 1:  # Cases A and B: one term goes, the latest of the weakest.
                goes = abs(problem.response_correlations[term]) <= weakest + TIE
            else:  # Case C: the weaker of every pair goes.
                goes = _loses_to_partner(problem, work, term)
            if not goes:
                continue
            group = constraints.group[term]
            for member in range(group, len(present)):
                if constraints.group[member] != group:
                    break
                if present[member]:
                    present[member] = False
                    for index in range(problem.partner_starts[member], problem.partner_starts[member + 1]):
                        counts[problem.partners[index]] -= 1
                    events.record(
                        work,
                        events.COLLINEAR,
                        float(member),
                        float(round_number),
                        float(highest),
                        float(sharing),
                    )
            if highest > 1:
                break
    return compact(work, k)


@kernel
def _loses_to_partner(problem: Problem, work: Workspace, term: int) -> bool:
    for index in range(problem.partner_starts[term], problem.partner_starts[term + 1]):
        partner = problem.partners[index]
        if work.present[partner]:
            lead = abs(problem.response_correlations[term]) - abs(problem.response_correlations[partner])
            return bool(work.locked[partner] or (term > partner if abs(lead) <= TIE else lead < 0))
    return False
