"""The sheet on which a user types values and reads the prediction: one case, or a plan for a model with time."""

from collections.abc import Sequence
from math import floor, log10

import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.fitted.model import Model
from modelsearch.fitted.prediction import OUTSIDE
from modelsearch.report.families import outcome_name
from modelsearch.report.workbook.book import Formula, Sheet
from modelsearch.report.workbook.formulas import number
from modelsearch.report.workbook.plan import Plan
from modelsearch.report.workbook.workings import Workings

_ADVICE = "Type a number in each yellow cell, or pick a level from its list. For intervals, run modelsearch predict."
_NONE = '"No prediction: a value is missing, or is one that the model cannot take."'


def add_calculator(sheet: Sheet, model: Model, rows: Rows) -> None:
    plan = Plan.of(model, rows)
    calculator = _Calculator(sheet, model, plan)
    if plan:
        calculator.add_plan(plan)
    else:
        calculator.add_case()


class _Calculator:
    def __init__(self, sheet: Sheet, model: Model, plan: Plan | None) -> None:
        self._sheet, self._model, self._plan = sheet, model, plan
        self._workings = Workings(sheet.book, model)
        inputs, encoding = model.inputs, model.equation.encoding
        typed = (name for name in encoding.columns if not inputs.derived(name))
        self._names = [name for name in dict.fromkeys([*typed, *inputs.carried]) if name != model.target]
        self._levels = {name: inputs.column(name).levels for name in self._names}
        self._outcome = f"Predicted {outcome_name(model)}"
        response = inputs.column(model.target)
        decimals = min(max(3 - floor(log10(response.high - response.low or 1.0)), 0), 12)
        self._digits = f"#,##0.{'0' * decimals}".rstrip(".")
        self._series: str | None = None
        self._offsets = model.equation.intercepts and model.equation.intercepts.offsets
        if (
            self._offsets
            and self._offsets.column not in self._names
            and not (plan and plan.time.column == self._offsets.column)
        ):
            self._names.insert(0, self._offsets.column)
            self._levels[self._offsets.column] = self._offsets.levels
        sheet.cells.hide_gridlines(2)
        sheet.cells.protect(options={"format_columns": True})
        sheet.put(0, 0, f"Calculator for {model.target}", "title")
        for row, text in enumerate([_ADVICE, *model.warnings], 1):
            sheet.put(row, 0, text, "warning" if row > 1 else "")
        self._top = 3 + len(model.warnings)

    def add_case(self) -> None:
        sheet, top = self._sheet, self._top
        sheet.cells.set_column(0, 0, min(max(map(len, [*self._names, self._outcome])) + 4, 60))
        sheet.cells.set_column(1, 3, 18)
        for column, text in enumerate(["Predictor", "Value", "Lowest fitted", "Highest fitted"]):
            sheet.put(top, column, text, "right header" if column else "header")
        cells = {}
        for row, name in enumerate(self._names, top + 1):
            sheet.put(row, 0, name)
            cells[name] = self._input(row, 1, name)
            if self._has_range(name):
                fitted = self._model.inputs.column(name)
                sheet.put(row, 2, fitted.low)
                sheet.put(row, 3, fitted.high)
                sheet.put(
                    row,
                    4,
                    Formula(f'IF({self._workings.excludes(name, cells[name])},"  {OUTSIDE}","")'),
                    "warning",
                )
        row = top + len(self._names) + 2
        sheet.put(row, 0, self._outcome, "strong")
        self._answer(row, 1, cells, [])

    def add_plan(self, plan: Plan) -> None:
        sheet, top, cells = self._sheet, self._top, {}
        if (panel := plan.time.panel) and self._model.inputs.carried:
            self._levels[panel.column] = panel.levels
            self._names = [name for name in self._names if name != panel.column]
            sheet.put(top, 0, panel.column, "strong")
            cells[panel.column] = self._input(top, 1, panel.column)
            self._series = self._workings.lists.position(panel.column, panel.levels, cells[panel.column])
            top += 2
        names = [name for name in self._names if name != plan.time.column]
        sheet.cells.set_column(0, len(names) + 1, 18)
        sheet.cells.freeze_panes(top + 1, 0)
        for column, text in enumerate([plan.time.column, *names, self._outcome]):
            sheet.put(top, column, text, "right header")
        earlier: list[dict[str, str]] = []
        for row, time in enumerate(pd.Series(plan.times).tolist(), top + 1):
            sheet.put(row, 0, time, "right")
            cells[plan.time.column] = sheet.at(row, 0)
            cells |= {name: self._input(row, column, name) for column, name in enumerate(names, 1)}
            earlier.append(self._answer(row, len(names) + 1, cells, earlier))

    def _has_range(self, name: str) -> bool:
        feature = self._model.inputs.derived(name)
        if self._levels.get(name) or name == self._model.equation.encoding.bare_exposure:
            return False
        return feature is None or feature.needs_history

    def _input(self, row: int, column: int, name: str) -> str:
        sheet = self._sheet
        if levels := self._levels[name]:
            known = {one.name: one.mode for one in self._model.inputs.columns}
            sheet.put(row, column, known.get(name) or levels[0], "input", "@")
            rule = {"validate": "list", "source": f"={self._workings.lists.range(name, levels)}"}
        else:
            summary = self._model.inputs.column(name)
            rounded = min(max(float(f"{summary.typical:.4g}"), summary.low), summary.high)
            sheet.put(row, column, rounded, "input")
            rule = {
                "validate": "decimal",
                "criteria": ">",
                "value": "-1E+300",
                "error_message": "Type a number.",
            }
        sheet.cells.data_validation(row, column, row, column, rule)
        return sheet.at(row, column)

    def _answer(
        self, row: int, column: int, cells: dict[str, str], earlier: Sequence[dict[str, str]]
    ) -> dict[str, str]:
        """Writes one case's prediction and its note, and gives its working cells by their columns' names."""
        model, workings, values = self._model, self._workings, {}
        needed = model.equation.encoding.columns
        for name in (name for name in cells if name in (*needed, *model.inputs.carried)):
            cell = cells[name]
            typed = f"IF(ISNUMBER({cell}),{cell},NA())"
            values[name] = workings.step(
                name, self._position(name, cell) if model.inputs.column(name).levels else typed
            )
        for feature in model.inputs.features:
            values[feature.name] = workings.step(feature.name, self._derived(feature, values, earlier))
        outside = workings.outside({name: values[name] for name in needed if self._has_range(name)})
        offset = number(self._plan.lasting_errors[len(earlier)]) if self._plan else "0"
        prediction = workings.prediction(values, f"{offset}+{self._group_offset(cells)}")
        self._sheet.put(row, column, Formula(f'IFERROR({prediction},"")'), "result", self._digits)
        note = f'"  "&IF(ISERROR({prediction}),{_NONE},IFERROR({outside}&" is {OUTSIDE}",""))'
        self._sheet.put(row, column + 1, Formula(note), "warning")
        return values | {model.target: prediction}

    def _position(self, name: str, cell: str) -> str:
        found = self._workings.lists.position(name, self._model.inputs.column(name).levels, cell)
        return f"IF({found}=0,NA(),{found})"

    def _group_offset(self, cells: dict[str, str]) -> str:
        """An empty cell stands for a new group."""
        if not (offsets := self._offsets):
            return "0"
        if offsets.column not in cells or (self._plan and self._plan.time.column == offsets.column):
            return number(offsets.new)
        lists = self._workings.lists
        values = lists.range(
            f"Offsets by {offsets.column}, after a new one's", [offsets.new, *offsets.values]
        )
        return f"INDEX({values},1+{lists.position(offsets.column, offsets.levels, cells[offsets.column])})"

    def _derived(self, feature: Derived, values: dict[str, str], earlier: Sequence[dict[str, str]]) -> str:
        assert self._plan is not None
        step = len(earlier)
        if not feature.needs_history:
            value, levels = (
                self._plan.known[feature.name].iloc[step],
                self._model.inputs.column(feature.name).levels,
            )
            return (str(levels.index(value) + 1) if value in levels else "NA()") if levels else number(value)
        if feature.kind == "lag" and step >= feature.amount:
            return earlier[-int(feature.amount)][feature.source]
        own = "" if feature.kind == "lag" else f"{values[feature.source]}+"
        if earlier and own:
            return f"{own}{number(feature.amount)}*{earlier[-1][feature.name]}"
        past = self._plan.carried_in(feature, step)
        if self._series is None:
            return own + number(past[0])
        known = [Formula("NA()") if pd.isna(value) else value for value in past]
        cells = self._workings.lists.range(f"{feature.name}, carried into step {step + 1}", known)
        return f"{own}IF({self._series}=0,NA(),INDEX({cells},{self._series}))"
