"""The terms that a user writes, read against a table: the columns, features and shapes that they need."""

import re
from collections.abc import Sequence
from dataclasses import replace

from modelsearch.data.dataset import Dataset
from modelsearch.data.time.candidates import season_named
from modelsearch.data.time.cycles import SEASONS
from modelsearch.data.time.features import carried_features
from modelsearch.data.time.replay import HOLIDAYS, Derived
from modelsearch.design.learning import Recipe
from modelsearch.design.predictors import Dummies
from modelsearch.design.recipes import parse_composites
from modelsearch.design.shapes import Bend, Indicator, Plain, Shape, Transformed
from modelsearch.errors import ModelSearchError
from modelsearch.expressions import (
    BENDS,
    OVER_TIME,
    WAVES,
    Call,
    Expression,
    calls_in,
    column_in,
    parse_expression,
)
from modelsearch.names import find_name, matches, quoted
from modelsearch.options import ModelOptions, opt
from modelsearch.reading.table import Table
from modelsearch.terms import Factor, Term, parse_terms

_OTHER_NOTATION = re.compile(r"[+*#~]|^(ln|factor|as\.factor|poly|I|C)\(|^[ic]\.|^\(")


class Formula:
    """Each of `texts` is a list of terms. The target in `options` is a plain column."""

    def __init__(self, texts: Sequence[str], table: Table, options: ModelOptions) -> None:
        self._table, self._options = table, options
        self._composites = {
            composite.name: [table.find(member, opt.composite) for member in composite.columns]
            for composite in parse_composites(options)
        }
        self._from_time = ["trend"] if options.trend else []
        self._from_time += [options.season, "season"] if options.season else []
        self._from_time += [HOLIDAYS + options.holidays.upper()] if options.holidays else []
        self._calendar: dict[str, Derived] = {}
        if time := options.time:  # A term may name what the calendar offers, unless a column has that name.
            offered = [Derived("trend", "trend", time), *(season_named(cycle, time) for cycle in SEASONS)]
            self._calendar = {
                one.name: one
                for one in offered
                if not matches(one.name, table.names) and one.name not in self._from_time
            }
            self._from_time += self._calendar
        names = list(dict.fromkeys([*table.names, *self._composites, *self._from_time]))
        self._models = [parse_terms(text, names) for text in texts]
        typed = (name for terms in self._models for term in terms for name in term.predictors)
        self._expressions = {name: parse_expression(name, names) for name in typed}

    def columns(self) -> list[str]:
        """The predictor columns that the terms, and the composite, lag and adstock options, need."""
        target, columns = matches(self._options.target or "", self._table.names), []
        for expression in self._expressions.values():
            name, lagged = column_in(expression), any(call.function == "lag" for call in calls_in(expression))
            if any(call.function in WAVES for call in calls_in(expression)):
                continue
            if name in self._composites and isinstance(expression, Call):
                raise ModelSearchError(f"Cannot fit {expression}: a composite enters only as it is.")
            if name in self._composites:
                columns += self._composites[name]
            elif name in target and not lagged:
                raise ModelSearchError(
                    f"{quoted(name)} is the response, so it cannot be in a term. Leave it out."
                )
            elif name not in self._from_time:
                columns.append(self._column(name))
        columns += [member for members in self._composites.values() for member in members]
        columns += [feature.source for feature in carried_features(self._options, self._table.names)]
        return [name for name in columns if name not in target]

    def features(self) -> list[Derived]:
        """What the terms spell out: lags, adstocks, waves, a trend and seasons."""
        calls = (call for expression in self._expressions.values() for call in calls_in(expression))
        named = (self._calendar.get(column_in(one)) for one in self._expressions.values())
        return [*filter(None, named)] + [
            Derived.of(call.function, str(call.argument), call.number)
            for call in calls
            if call.function in OVER_TIME + WAVES and call.number is not None
        ]

    def resolve(
        self, offered: Recipe, dataset: Dataset, derived: Sequence[Derived], *, intercept: bool
    ) -> tuple[Recipe, list[list[Term]]]:
        """The recipe for just these terms, and each text's terms under the recipe's names.

        A trend, season or lag that an option adds, and that no term names, joins every model.
        """
        shapes = {
            name: self._shape(expression, offered, dataset) for name, expression in self._expressions.items()
        }
        names = {typed: shape.name for typed, shape in shapes.items()}
        unused = {feature.name for feature in derived} - {
            c for shape in shapes.values() for c in shape.columns
        }
        added = [shape for shape in offered.predictors if shape.columns[0] in unused]
        models = [[term.renamed(names) for term in terms] for terms in self._models]
        used = {shape.name: shape for shape in (*shapes.values(), *added)}
        if not intercept:  # The first category that stands alone takes the intercept's place.
            alone = (term.factors[0] for terms in models for term in terms if len(term.factors) == 1)
            for factor in alone:
                shape = used[factor.name]
                if (
                    factor.level is None
                    and isinstance(shape, Plain | Dummies)
                    and dataset.frame[shape.name].dtype == "category"
                ):
                    used[shape.name] = Dummies(shape.name, every_level=True)
                    break
        joining = [Term((Factor(shape.name),)) for shape in added]
        return replace(offered, predictors=tuple(used.values())), [terms + joining for terms in models]

    def added_to(self, offered: Recipe, dataset: Dataset) -> Recipe:
        """With the bends and transforms that the terms name. A transform takes its column's place."""
        shapes = list(offered.predictors)
        for name, expression in self._expressions.items():
            if isinstance(expression, Call) and not offered.find(name):
                shape = self._shape(expression, offered, dataset)
                own = Plain(shape.columns[0])
                if isinstance(shape, Transformed) and own in shapes and own.name not in self._expressions:
                    shapes[shapes.index(own)] = shape
                elif shape not in shapes:
                    shapes.append(shape)
        return replace(offered, predictors=tuple(shapes))

    def _column(self, name: str) -> str:
        if not matches(name, self._table.names) and _OTHER_NOTATION.search(name):
            raise ModelSearchError(
                f"There is no column {quoted(name)}. Separate terms with commas, and write a product as a:b, a "
                f"power as a^2 and a logarithm as log(a). For a factor, name its column and add {opt.categorical}."
            )
        return self._table.find(name, "In a term")

    def _shape(self, expression: Expression, offered: Recipe, dataset: Dataset) -> Shape | Dummies:
        """`tv` stands for `adstock(tv)` or `log(tv)` if an option makes it so, unless that is named as well."""
        name = str(expression)
        if shape := offered.find(name):
            beside = shape.name != name and shape.name in map(str, self._expressions.values())
            return Plain(name) if beside and name in dataset.frame else shape
        if isinstance(expression, str):
            return Plain(find_name(name, dataset.predictors, "predictor", "In a term"))
        function, argument, number = expression.function, expression.argument, expression.number
        if function in WAVES:
            raise ModelSearchError(f"{name} needs the cycles in a year, as in {Call(function, argument, 1)}.")
        if function == "adstock":  # One with a rate is among those offered.
            raise ModelSearchError(
                f"{name} needs a rate. Write {Call(function, argument, 0.5)}, or add {opt.adstock}."
            )
        if isinstance(argument, Call) and argument.function not in OVER_TIME:
            raise ModelSearchError(f"Cannot fit {name}: {function} takes a column, or its lag or adstock.")
        column = find_name(str(argument), dataset.predictors, "predictor", "In a term")
        if function not in BENDS:
            return Transformed.of(column, function, number or 0.0)
        if number is None:
            raise ModelSearchError(
                f"{name} needs a value of the column, as in {Call(function, column, 12.5)}."
            )
        return Indicator(column, number) if function == "at" else Bend(column, function, number)
