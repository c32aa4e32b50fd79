"""How equations and terms are printed, and the short names that keep wide tables narrow."""

import re
from collections.abc import Iterable, Sequence

from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import Numeric
from modelsearch.design.shapes import Bend, Composite, Indicator
from modelsearch.expressions import exactly, shifted
from modelsearch.fitted.model import Model
from modelsearch.names import listed
from modelsearch.report.document import TableBlock, Text
from modelsearch.report.families import outcome_name, words_for
from modelsearch.report.numbers import significant
from modelsearch.report.precision import needed_digits
from modelsearch.study.study import Study
from modelsearch.terms import Factor, Term, quote_name

_LINE = 90
_LONGEST_NAME, _WIDEST_HEADING = 24, 8


class Legend:
    """The variables' own names, or where those are too long, Y for the response and X1, X2, ... for the rest."""

    def __init__(self, study: Study, *, shorten: bool = True) -> None:
        names = [study.response, *study.predictors]
        self.used = shorten and any(len(name) > _LONGEST_NAME for name in names[1:])
        letter = "V" if any(re.fullmatch(r"[Xx]\d+", name) for name in names) else "X"
        short = ["Y", *(f"{letter}{number}" for number in range(1, len(names)))]
        self.short = dict(zip(names, short if self.used else names, strict=True))

    def term(self, term: Term) -> str:
        return str(term.renamed(self.short))

    def terms(self, terms: Iterable[Term], most: int | None = None) -> str:
        spelt = [self.term(term) for term in terms]
        return listed(spelt, most or len(spelt)) or "none"

    def model(self, model: Model, most: int | None = None) -> str:
        return self.terms(map(model.equation.encoding.term, model.equation.products), most)

    def key(self) -> str:
        """A sentence to put near a table, or nothing."""
        return f"{'; '.join(f'{short} = {name}' for name, short in self.short.items())}." if self.used else ""


def labelled(study: Study, name: str) -> str:
    label = study.dataset.labels.get(name)
    return f"{label} ({name})" if label and label != name else name


def matrix_table(caption: str, names: Sequence[str], rows: Sequence[Sequence[Text]]) -> TableBlock:
    """A square table. Names that would widen its columns head the rows only, and the columns are numbered."""
    header = list(names)
    if max(map(len, names)) > _WIDEST_HEADING:
        header = [f"({number})" for number in range(1, len(names) + 1)]
        names = [f"{number} {name}" for number, name in zip(header, names, strict=True)]
    return TableBlock(caption, ["", *header], [[name, *row] for name, row in zip(names, rows, strict=True)])


def equation_text(model: Model, most: int | None = None) -> str:
    """With over `most` terms, categories are named in place of their levels, and the last terms are counted."""
    encoding, digits = model.equation.encoding, needed_digits(model)
    terms = [encoding.term(product) for product in model.equation.products]
    names = [f" {_product(term, encoding, digits)}" for term in terms]
    names = names if model.equation.intercept is None else ["", *names]
    parts = [
        f"{'-' if row.estimate < 0 else '+'} {_trimmed(abs(row.estimate), digits)}{name}"
        for row, name in zip(model.coefficients, names, strict=True)
    ]
    if most and len(terms) > most:
        parts = parts[: -len(terms)] + _abridged(terms, parts[-len(terms) :], most)
    parts += [f"+ [an offset for each {encoding.absorbed}]"] if encoding.absorbed else []
    if encoding.exposure:
        parts.append(f"+ log({quote_name(encoding.exposure)})")
    first = re.sub("^- ", "-", parts[0].removeprefix("+ "))
    lines = _packed([f"{_left_side(model)} = {first}", *parts[1:]])
    if definitions := _definitions(encoding, digits):
        lines += _packed(["where", *(f"{one};" for one in definitions[:-1]), definitions[-1]])
    return "\n".join(lines)


def _left_side(model: Model) -> str:
    outcome = outcome_name(model)
    return words_for(model).left_side(model, quote_name(outcome) if outcome == model.target else outcome)


def _abridged(terms: list[Term], parts: list[str], most: int) -> list[str]:
    groups: dict[Term, list[str]] = {}
    for term, part in zip(terms, parts, strict=True):
        groups.setdefault(term.without_levels(), []).append(part)
    short = [
        own[0] if len(own) == 1 else f"+ [{len(own):,} terms for {term}]" for term, own in groups.items()
    ]
    rest = sum(map(len, list(groups.values())[most:]))
    return [*short[:most], f"+ [{rest:,} more]"] if rest else short


def _packed(parts: list[str]) -> list[str]:
    lines = [parts[0]]
    for part in parts[1:]:
        if len(lines[-1]) + len(part) < _LINE:
            lines[-1] += f" {part}"
        else:
            lines.append(f"    {part}")
    return lines


def _product(term: Term, encoding: Encoding, digits: int) -> str:
    centers = {p.name: p.center for p in encoding.predictors if isinstance(p, Numeric)}
    factors = []
    for factor in term.factors:
        text = str(Factor(factor.name, 1, factor.level))
        if center := centers.get(factor.name):
            text = f"({_less(text, center, digits + 3)})"
        factors.append(text if factor.power == 1 else f"{text}^{factor.power}")
    return " × ".join(factors)


def _definitions(encoding: Encoding, digits: int) -> list[str]:
    definitions = []
    for variable in (encoding.response, *encoding.predictors):
        if not isinstance(variable, Numeric):
            continue
        if variable.transform and variable.transform.kind not in ("log", "sqrt"):
            definitions.append(f"{variable.name} = {variable.transform.formula(variable.columns[0])}")
        if isinstance(bend := variable.shape, Bend):
            past, short = shifted(bend.column, -bend.knot), f"{exactly(bend.knot)} - {bend.column}"
            definitions.append(f"{variable.name} = max({past if bend.kind == 'above' else short}, 0)")
        if isinstance(indicator := variable.shape, Indicator):
            definitions.append(
                f"{variable.name} = 1 if {indicator.column} is {exactly(indicator.value)}, else 0"
            )
        if isinstance(composite := variable.shape, Composite):
            parts = zip(composite.weights, variable.columns, composite.offsets, strict=True)
            summed = " + ".join(
                f"{_trimmed(weight, digits)} {f'({_less(name, offset, digits)})' if offset else name}"
                for weight, name, offset in parts
            )
            definitions.append(f"{variable.name} = {summed}")
    return definitions


def _less(name: str, amount: float, digits: int) -> str:
    return f"{name} {'+' if amount < 0 else '-'} {_trimmed(abs(amount), min(digits, 16))}"


def _trimmed(value: float, digits: int) -> str:
    """Without thousands separators, since an equation is copied into programs."""
    return re.sub(r",|\.0*(?=e|$)|(?<=\.\d)(\d*?)0+(?=e|$)", r"\1", significant(value, digits))
