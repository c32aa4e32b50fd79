"""Step 2: remove collinear terms by cases A, B and C."""

from modelsearch.method import events
from modelsearch.method.algebra.bits import count_bits, highest_bit, lowest_bit
from modelsearch.method.algebra.lanes import bits_at_least, highest, most, store, where_set
from modelsearch.method.algebra.wide_lanes import WIDE_LANES, load, repeat
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.membership import compact, lock
from modelsearch.method.rules import TIE
from modelsearch.method.state import Constraints, Problem, Workspace


@kernel
def remove_collinear(problem: Problem, constraints: Constraints, work: Workspace, k: int) -> int:
    """Returns how many terms are left. Pairs of two locked terms stay.

    A term's blame is twice its partners, less its correlation with the response. So one number puts first
    the term with the most partners, and among equals the weaker.
    """
    bits, suspects = work.bits, work.suspects
    for word in range(len(bits)):
        bits[word] = suspects[word] = 0
    for position in range(1, k + 1):
        bits[work.terms[position] >> 6] |= 1 << (work.terms[position] & 63)
    for position in range(1, k + 1):
        term, count = work.terms[position], 0
        for word in range(len(bits)):
            count += count_bits(problem.partners[term, word] & bits[word])
        work.blames[0, term] = 2 * count - abs(problem.response_correlations[term])
        suspects[term >> 6] |= (count > 0) << (term & 63)

    for round_number in range(k):
        if constraints.locking:
            _suspect_unlocked(constraints, work, k)
        worst = _worst_blame(work)
        partners, sharing = int((worst + 1.5) / 2), 0
        if partners == 0:
            break
        for word in range(len(bits) if len(work.events) else 0):
            sharing += count_bits(_blamed(work, word, 2 * partners - 1.5))
        # Cases A and B: one term goes, the latest of the weakest. Case C: the weaker of every pair goes.
        least, word, left = worst - TIE if partners > 1 else 0.5, len(bits), 0
        while word or left:
            if not left:
                word -= 1
                left = _blamed(work, word, least)
                continue
            term = 64 * word + highest_bit(left)
            left ^= 1 << (term & 63)
            if partners > 1 or (work.present[term] and _loses_to_partner(problem, work, term)):
                _remove_group(problem, constraints, work, term, (round_number, partners, sharing))
                if partners > 1:
                    break
    return compact(work, k)


@inlined
def _suspect_unlocked(constraints: Constraints, work: Workspace, k: int) -> None:
    lock(constraints, work, k)
    for word in range(len(work.bits)):
        work.suspects[word] = work.bits[word]
    for position in range(1, k + 1):
        term = work.terms[position]
        work.suspects[term >> 6] &= ~(work.locked[term] << (term & 63))


@inlined
def _worst_blame(work: Workspace) -> float:
    worst = repeat(0.0)
    for word in range(len(work.suspects)):
        for bit in range(0, 64 if work.suspects[word] else 0, WIDE_LANES):
            worst = most(worst, where_set(work.suspects[word] >> bit, load(work.blames, 0, 64 * word + bit)))
    return float(highest(worst))


@kernel
def _blamed(work: Workspace, word: int, least: float) -> int:
    """The suspects in one word that have at least this blame."""
    found = 0
    for bit in range(0, 64 if work.suspects[word] else 0, WIDE_LANES):
        found |= bits_at_least(load(work.blames, 0, 64 * word + bit), repeat(least)) << bit
    return int(found & work.suspects[word])


@inlined
def _remove_group(
    problem: Problem, constraints: Constraints, work: Workspace, term: int, why: tuple[int, int, int]
) -> None:
    group = constraints.group[term]
    for member in range(group, len(work.present)):
        if constraints.group[member] != group:
            break
        if work.present[member]:
            work.present[member] = False
            work.bits[member >> 6] ^= 1 << (member & 63)
            work.suspects[member >> 6] &= work.bits[member >> 6]
            for word in range(len(work.bits)):
                relieved = problem.partners[member, word] & work.bits[word]
                for bit in range(0, 64 if relieved else 0, WIDE_LANES):
                    relief = where_set(relieved >> bit, repeat(2.0))
                    store(work.blames, 0, 64 * word + bit, load(work.blames, 0, 64 * word + bit) - relief)
            events.record(work, events.COLLINEAR, float(member), float(why[0]), float(why[1]), float(why[2]))


@kernel
def _loses_to_partner(problem: Problem, work: Workspace, term: int) -> bool:
    for word in range(len(work.bits)):
        left = problem.partners[term, word] & work.bits[word]
        if left:
            partner = 64 * word + lowest_bit(left)
            lead = abs(problem.response_correlations[term]) - abs(problem.response_correlations[partner])
            return bool(work.locked[partner] or (term > partner if abs(lead) <= TIE else lead < 0))
    return False
