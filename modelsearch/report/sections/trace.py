"""One parent's way through the steps."""

from modelsearch.engine.tracing import LARGEST_MATRIX_KEPT, Round, Trace
from modelsearch.method.ftest import FTest
from modelsearch.options import opt
from modelsearch.report.document import Block, Heading, Paragraph, Strong, TableBlock, Text
from modelsearch.report.families import words
from modelsearch.report.families.measure import Wording
from modelsearch.report.notation import Legend, matrix_table
from modelsearch.report.numbers import capitalised, count, fixed, join_words, p_value, plural, significant
from modelsearch.report.sections.model import df_text
from modelsearch.study.study import Study
from modelsearch.terms import Term

STATUS_MEANINGS = {
    "selected": "passed every step",
    "no_terms_left": "lost every term",
    "too_many_terms": "had too many terms for the number of rows",
    "global_test_failed": "failed the global test",
    "wald_test_failed": "failed the joint test of the eliminations",
    "too_few_rows_per_term": "had too few rows for each remaining term",
    "sign_disagrees": f"disagreed with {opt.sign} and had to be set aside",
    "separated": "separated the response, so that some estimates would be infinite",
}
_CASES = {
    "A": "one term is in the most pairs",
    "B": "several terms are in the most pairs, so the one least correlated with the response goes",
    "C": "no term is in more than one pair, so the one less correlated with the response goes from each",
}
_WIDEST_MATRIX, _MOST_ROUNDS, _MOST_ROWS = 12, 8, 30


def trace_blocks(study: Study, trace: Trace, legend: Legend, *, full: bool) -> list[Block]:
    """Unless `full`, a long trace is shortened."""
    most = None if full else _MOST_ROWS
    order = f"interactions up to order {trace.order}" if trace.order else "no interactions"
    blocks: list[Block] = [
        Paragraph(
            f"Parent M{trace.parent} takes {join_words(trace.predictors)} to degree {trace.degree} with {order}. "
            f"It has {plural(len(trace.terms), 'term')}: {legend.terms(trace.terms, most)}."
        )
    ]
    if trace.constant:
        blocks.append(Paragraph(f"Removed as constant: {legend.terms(trace.constant, most)}."))
    blocks.append(Heading("Multicollinearity", 2))
    if len(trace.rounds[0].terms) > (limit := LARGEST_MATRIX_KEPT if full else _WIDEST_MATRIX):
        more = "" if full else f"; explain shows them up to {LARGEST_MATRIX_KEPT}"
        blocks.append(
            Paragraph(f"Correlation matrices of over {limit} terms are too wide to show here{more}.")
        )
    detailed = full or (len(trace.rounds) <= _MOST_ROUNDS and len(trace.rounds[0].pairs) <= _MOST_ROWS)
    for one in trace.rounds if detailed else ():
        blocks += _round(study, one, legend, full)
    if not detailed:
        rows = [[r.name, count(len(r.pairs)), r.case or "", legend.terms(r.removed, 8)] for r in trace.rounds]
        blocks.append(
            TableBlock(
                "Collinear pairs and removals",
                ["Model", "Pairs", "Case", "Removed"],
                abridged(rows, most),
                "lrll",
            )
        )
    if trace.dependent:
        blocks.append(
            Paragraph(
                f"Removed as exactly dependent on earlier terms: {legend.terms(trace.dependent, most)}."
            )
        )
    if trace.inflated:
        rows = [[legend.term(term), significant(factor)] for term, factor in trace.inflated]
        blocks.append(TableBlock("Removed by the VIF limit, in order", ["Term", "VIF"], abridged(rows, most)))
    blocks += _tests(trace, legend, most, words(study.design.distribution))
    if trace.not_needed:
        blocks.append(
            Paragraph(f"The fit is exact, and stays so without {legend.terms(trace.not_needed, most)}.")
        )
    if trace.name:
        return [
            *blocks,
            Paragraph(["The selected model is ", Strong(trace.name), f": {legend.terms(trace.remaining)}."]),
        ]
    return [
        *blocks,
        Paragraph(["The status is ", Strong(trace.status), f": it {STATUS_MEANINGS[trace.status]}."]),
    ]


def _round(study: Study, one: Round, legend: Legend, full: bool) -> list[Block]:
    blocks: list[Block] = []
    if one.correlations is not None and one.terms and (full or len(one.terms) <= _WIDEST_MATRIX):
        blocks.append(_matrix(study, one, legend))
    if not one.pairs:
        return [*blocks, Paragraph(f"{one.name} has no collinear pair.")]
    pairs = "; ".join(f"{legend.term(a)} with {legend.term(b)} ({fixed(r, 4)})" for a, b, r in one.pairs)
    blocks.append(Paragraph(f"{one.name} has {plural(len(one.pairs), 'collinear pair')}: {pairs}."))
    if one.case is None:
        return [
            *blocks,
            Paragraph("These are tolerated, since both terms of each are forced in or needed by others."),
        ]
    rows = [
        [legend.term(term), str(pairs), fixed(one.with_response[term], 4), "removed" * (term in one.removed)]
        for term, pairs in one.counts.items()
    ]
    verdict: Text = [
        Strong(f"Case {one.case}"),
        f": {_CASES[one.case]}. Removed: {legend.terms(one.removed)}.",
    ]
    return [
        *blocks,
        TableBlock("", ["Term", "Pairs", f"r with {legend.short[study.response]}", ""], rows, "lrrl"),
        Paragraph(verdict),
    ]


def _matrix(study: Study, one: Round, legend: Legend) -> TableBlock:
    assert one.correlations is not None
    terms: list[Term | None] = [None, *one.terms]
    names = [legend.short[study.response], *map(legend.term, one.terms)]
    collinear = {(b, a) for a, b, _ in one.pairs}
    rows: list[list[Text]] = []
    for i, values in enumerate(one.correlations):
        cells = [
            Strong(fixed(r, 3)) if (terms[i], terms[j]) in collinear else fixed(r, 3)
            for j, r in enumerate(values[:i])
        ]
        rows.append([*cells, "1", *[""] * (len(names) - i - 1)])
    return matrix_table(f"Correlations in {one.name}", names, rows)


def _tests(trace: Trace, legend: Legend, most: int | None, named: Wording) -> list[Block]:
    if trace.global_test is None or trace.unrestricted_sse is None:
        return []
    test, passed = trace.global_test, trace.status != "global_test_failed"
    header = ["Model", named.misfit, "df", named.joint, f"Critical {named.joint}", "p"]
    blocks: list[Block] = [
        Heading("Global test", 2),
        TableBlock(
            "Global test",
            header,
            [
                [
                    trace.unrestricted_name,
                    significant(trace.unrestricted_sse, 6),
                    df_text(test),
                    *_f_cells(test),
                ]
            ],
        ),
        Paragraph(
            f"{named.joint} is {'above' if passed else 'below'} its critical value, so the terms together are "
            f"{'not ' * (not passed)}significant."
        ),
    ]
    if not passed:
        return blocks
    blocks.append(Heading("Coefficient tests", 2))
    if not trace.eliminations:
        return [*blocks, Paragraph(f"No term is eliminated, so no {named.restriction_test} is needed.")]
    rows = [
        [legend.terms(step.terms), fixed(step.t, 4), p_value(step.p), step.name, significant(step.sse, 6)]
        for step in trace.eliminations
    ]
    blocks.append(
        TableBlock(
            "Terms eliminated, in order",
            ["Term", f"|{named.single}|", "p", "Model left", f"{named.misfit} left"],
            abridged(rows, most),
            "lrrlr",
        )
    )
    if trace.wald is None or trace.restricted_sse is None:
        return blocks
    wald, justified = trace.wald, trace.status != "wald_test_failed"
    rows = [
        [
            f"Restricted, {trace.eliminations[-1].name}",
            significant(trace.restricted_sse, 6),
            count(wald.df2 and wald.df1 + wald.df2),
            "",
            "",
            "",
        ],
        [
            f"Unrestricted, {trace.unrestricted_name}",
            significant(trace.unrestricted_sse, 6),
            count(wald.df2),
            "",
            "",
            "",
        ],
        [
            "Difference",
            significant(trace.restricted_sse - trace.unrestricted_sse),
            count(wald.df1),
            *_f_cells(wald),
        ],
    ]
    title = capitalised(named.restriction_test)
    verdict = (
        f"{named.joint} is {'below' if justified else 'above'} its critical value, so the eliminations are "
        f"{'not ' * (not justified)}justified."
    )
    return [*blocks, Heading(title, 2), TableBlock(title, header, rows), Paragraph(verdict)]


def _f_cells(test: FTest) -> list[str]:
    return [fixed(test.statistic, 4), fixed(test.critical * test.scale, 4), p_value(test.p)]


def abridged(rows: list[list[str]], most: int | None) -> list[list[str]]:
    if most is None or len(rows) <= most:
        return rows
    gap = [f"({len(rows) - most:,} more)", *[""] * (len(rows[0]) - 1)]
    return [*rows[: most // 3], gap, *rows[most // 3 - most :]]
