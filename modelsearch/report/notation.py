"""How equations and terms are printed, and the short names that keep wide tables narrow."""

import re
from collections.abc import Iterable

from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import Numeric
from modelsearch.design.shapes import Bend, Composite, Indicator
from modelsearch.expressions import exactly, shifted
from modelsearch.model.fitted import Model
from modelsearch.model.study import Study
from modelsearch.names import listed
from modelsearch.report.numbers import significant
from modelsearch.terms import Factor, Term, quote_name

_LINE = 90
_SHORT_NAME = 4


class Legend:
    """Y for the response and X1, X2, ... for the predictors, unless their own names are as short."""

    def __init__(self, study: Study, *, shorten: bool = True) -> None:
        names = [study.response, *study.predictors]
        self.used = shorten and any(len(name) > _SHORT_NAME for name in names[1:])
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


def equation_text(model: Model) -> str:
    encoding, digits = model.equation.encoding, model.digits
    names = [""] * (model.equation.intercept is not None)
    names += [" " + _product(encoding.term(product), encoding, digits) for product in model.equation.products]
    parts = [
        f"{'-' if row.estimate < 0 else '+'} {_trimmed(abs(row.estimate), digits)}{name}"
        for row, name in zip(model.coefficients, names, strict=True)
    ]
    start = (
        f"{quote_name(model.response)} = {parts[0].removeprefix('+ ').replace('- ', '-', parts[0][0] == '-')}"
    )
    line = " ".join([start, *parts[1:]])
    lines = [line] if len(line) <= _LINE else [start, *(f"    {part}" for part in parts[1:])]
    return "\n".join([*lines, *(f"where {definition}" for definition in _definitions(encoding, digits))])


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
    return re.sub(r"\.0*(?=e|$)|(?<=\.\d)(\d*?)0+(?=e|$)", r"\1", significant(value, digits))
