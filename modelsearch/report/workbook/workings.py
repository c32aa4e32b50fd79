"""The sheets behind a calculator: a row for each step from the inputs to the prediction, and a column for each case."""

from collections.abc import Mapping, Sequence
from typing import Any

from modelsearch.design.encoding import Product
from modelsearch.design.predictors import Numeric
from modelsearch.fitted.model import Model
from modelsearch.report.workbook import formulas
from modelsearch.report.workbook.book import Book, Formula
from modelsearch.report.workbook.formulas import number

_NAMES, _CONSTANTS, _FIRST_CASE = 0, 1, 2


class Lists:
    """Levels and other constants, each list in a column of its own."""

    def __init__(self, book: Book) -> None:
        self._sheet, self._ranges = book.sheet("Lists"), dict[tuple[str, tuple[Any, ...]], str]()
        self._sheet.cells.protect(options={"format_columns": True})

    def range(self, name: str, values: Sequence[Any]) -> str:
        key, column = (name, tuple(values)), len(self._ranges)
        if key not in self._ranges:
            self._sheet.cells.set_column(column, column, 20)
            for row, value in enumerate([name, *values]):
                self._sheet.put(row, column, value, "" if row else "header")
            self._ranges[key] = self._sheet.at(1, column, len(values))
        return self._ranges[key]

    def position(self, name: str, levels: Sequence[str], cell: str) -> str:
        """From 1, or 0 for none. MATCH would ignore case, and read * and ? as wildcards."""
        cells = self.range(name, levels)
        return f'SUMPRODUCT(EXACT({cells},{cell}&"")*(ROW({cells})-1))'


class Workings:
    """Follows `Equation.expected`. Cases are added in turn, so that one can use an earlier one's cells."""

    def __init__(self, book: Book, model: Model) -> None:
        self._sheet, self.lists = book.sheet("Workings"), Lists(book)
        self._sheet.cells.protect(options={"format_columns": True})
        self._sheet.cells.set_column(_NAMES, _NAMES, 44)
        self._model, self._equation = model, model.equation
        self._row, self._column = 0, _FIRST_CASE

    def step(self, name: str, formula: str, constant: float | None = None) -> str:
        """The reference to a new cell. Every case takes the same steps."""
        if self._column == _FIRST_CASE:
            self._sheet.put(self._row, _NAMES, name)
            self._sheet.put(self._row, _CONSTANTS, constant)
        self._sheet.put(self._row, self._column, Formula(formula))
        self._row += 1
        return self._sheet.at(self._row - 1, self._column)

    def outside(self, columns: Mapping[str, str]) -> str:
        """The name of the first of these that is outside its fitted range, or an error if none is."""
        first = self._row
        for name, cell in columns.items():
            self.step(name, f"IF(IFERROR({self.excludes(name, cell)},FALSE),1,0)")
        flags, names = (self._sheet.at(first, column, len(columns)) for column in (self._column, _NAMES))
        return f"INDEX({names},MATCH(1,{flags},0))" if columns else "NA()"

    def excludes(self, name: str, cell: str) -> str:
        column = self._model.inputs.column(name)
        slack = 1e-9 * (column.high - column.low)
        return f"OR({cell}<{number(column.low - slack)},{cell}>{number(column.high + slack)})"

    def prediction(self, columns: Mapping[str, str], offset: str) -> str:
        """Ends the case. `columns` has each number, and for a category its level's position."""
        equation, link = self._equation, self._equation.link
        guard = [one for one in equation.guard if one.name in columns]
        held, shares = dict(columns), {}
        for one in guard:
            value, low, high = columns[one.name], number(one.low), number(one.high)
            held[one.name] = edge = self.step(
                f"{one.name}, held in its range", f"MAX(MIN({value},{high}),{low})"
            )
            shares[one.name] = self.step(
                f"{one.name}, how far the guard goes on", f"1-1/(1+ABS({value}-{edge})/({high}-{low}))"
            )
        at_edges = self._deviations(held, "scaled")
        at_middles = {
            one.name: at_edges
            | self._deviations(held | {one.name: number((one.low + one.high) / 2)}, "at mid-range", one.name)
            for one in guard
        }
        first = self._row
        self.step("Intercept", "1", equation.parameters[0])
        terms = zip(
            self._model.terms, equation.products, equation.term_means, equation.parameters[1:], strict=True
        )
        for name, product, centre, parameter in terms:
            edge = self._term(product, at_edges)
            chords = (
                f"+2*{shares[column]}*({edge}-({self._term(product, at_middles[column])}))"
                for column in equation.encoding.columns_in(product)
                if column in shares
            )
            self.step(f"{name}, centred", f"{edge}{''.join(chords)}-{number(centre)}", parameter)
        parameters, values = (
            self._sheet.at(first, at, self._row - first) for at in (_CONSTANTS, self._column)
        )
        if exposure := equation.encoding.exposure:
            offset += f"+LN({columns[exposure]})"
        linear = self.step("On the fitted scale", f"SUMPRODUCT({parameters},{values})+{offset}")
        points = (link.smearing.residuals, link.smearing.shares) if link.smearing else ((0.0,), (1.0,))
        smearing = (
            map(self.lists.range, ("Smearing residuals", "Their shares"), points)
            if link.transform
            else ("", "")
        )
        prediction = self.step("Prediction", formulas.mean(link, linear, *smearing))
        self._row, self._column = 0, self._column + 1
        return prediction

    def _deviations(
        self, columns: Mapping[str, str], label: str, reading: str | None = None
    ) -> dict[int, str]:
        """Of each variable, or of those `reading` one column."""
        encoding, cells = self._equation.encoding, {}
        for variable, (position, level) in enumerate(encoding.variables):
            predictor = encoding.predictors[position]
            if reading is not None and reading not in predictor.columns:
                continue
            if isinstance(predictor, Numeric):
                cells[variable] = self.step(
                    f"{predictor.name}, {label}", formulas.deviation(predictor, columns)
                )
            else:
                place = self._model.inputs.column(predictor.name).levels.index(str(level)) + 1
                cells[variable] = self.step(
                    f"{predictor.name}[{level}]", f"IF({columns[predictor.name]}={place},1,0)"
                )
        return cells

    def _term(self, product: Product, deviations: Mapping[int, str]) -> str:
        origins = self._equation.encoding.origins[list(product)].tolist()
        return formulas.term([deviations[variable] for variable in product], origins)
