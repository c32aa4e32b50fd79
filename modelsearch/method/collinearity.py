"""Step 2: remove collinear terms by cases A, B and C."""

import numpy as np

from modelsearch.method import events
from modelsearch.method.algebra.bits import count_bits, lowest_bit
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.membership import compact, lock
from modelsearch.method.rules import TIE
from modelsearch.method.state import Constraints, Problem, Workspace


@kernel
def remove_collinear(problem: Problem, constraints: Constraints, work: Workspace, k: int) -> int:
    """Returns how many terms are left. Pairs of two locked terms stay."""
    present, counts, paired = work.present, work.counts, work.spare
    partners, bits = problem.partners, work.bits
    for word in range(len(bits)):
        bits[word] = 0
    for position in range(1, k + 1):
        bits[work.terms[position] >> 6] |= 1 << (work.terms[position] & 63)
    suspects = 0
    for position in range(k, 0, -1):
        term = work.terms[position]
        count = 0
        for word in range(len(bits)):
            count += count_bits(partners[term, word] & bits[word])
        counts[term] = count
        paired[suspects] = term
        suspects += count > 0

    for round_number in range(k):
        if constraints.locking:
            lock(constraints, work, k)
        worst, still = 0.0, 0
        for suspect in range(suspects):
            term = paired[still] = paired[suspect]
            still += counts[term] > 0
            worst = max(worst, _blame(problem, work, term))
        suspects, highest, sharing = still, int((worst + 1.5) / 2), 0
        if highest == 0:
            break
        for suspect in range(suspects if len(work.events) else 0):
            sharing += (counts[paired[suspect]] == highest) & (not work.locked[paired[suspect]])
        # Cases A and B: one term goes, the latest of the weakest. Case C: the weaker of every pair goes.
        least = worst - TIE if highest > 1 else 0.5
        for suspect in range(suspects - 1, -1, -1):
            term = paired[suspect]
            if _blame(problem, work, term) < least or (
                highest == 1 and not _loses_to_partner(problem, work, term)
            ):
                continue
            group = constraints.group[term]
            for member in range(group, len(present)):
                if constraints.group[member] != group:
                    break
                if present[member]:
                    present[member], counts[member] = False, 0
                    bits[member >> 6] ^= 1 << (member & 63)
                    for word in range(len(bits)):
                        left = partners[member, word] & bits[word]
                        while left:
                            counts[np.uint64(64 * word + lowest_bit(left))] -= 1
                            left &= left - 1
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


@inlined
def _blame(problem: Problem, work: Workspace, term: int) -> float:
    """Higher with more partners, and among equals for a weaker term. As one number it needs no branches."""
    return float((2 * work.counts[term] - abs(problem.response_correlations[term])) * (not work.locked[term]))


@kernel
def _loses_to_partner(problem: Problem, work: Workspace, term: int) -> bool:
    for word in range(len(work.bits)):
        left = problem.partners[term, word] & work.bits[word]
        if left:
            partner = 64 * word + lowest_bit(left)
            lead = abs(problem.response_correlations[term]) - abs(problem.response_correlations[partner])
            return bool(work.locked[partner] or (term > partner if abs(lead) <= TIE else lead < 0))
    return False
