"""The report of `compare`."""

from pathlib import Path

from modelsearch.api.results.report import StudyReport
from modelsearch.report.document import Block, Paragraph, TableBlock
from modelsearch.report.families import words
from modelsearch.report.files import Files, model_files
from modelsearch.report.notation import Legend, labelled
from modelsearch.report.numbers import DASH, count, fixed, p_value, significant
from modelsearch.report.records import Record, models_record
from modelsearch.report.sections import data, methods, model, ranking
from modelsearch.report.sections.decisions import poor_verdict
from modelsearch.report.sections.dependence import cautions
from modelsearch.results.study import Comparison


class ComparisonResult(StudyReport, Comparison):
    """What `compare` returns."""

    def _title(self) -> str:
        return f"Models of {labelled(self.study, self.study.response)} compared"

    def _first_screen(self) -> list[Block]:
        best = self.best
        verdict = (
            f"Model {best.id} wins {best.wins} of the eight criteria, on the same {count(best.rows)} rows."
        )
        header = ["Model", "Terms", "SSE", "R²", "Adjusted R²"]
        table = model.models_table("The models", self.models, header, lambda one: ", ".join(one.terms))
        fit = [model.fit_sentence(best)] if best.distribution.iterative else []
        return [
            *(block for one in self.models for block in poor_verdict(one)),
            Paragraph(" ".join([verdict, *fit, *cautions(self.study.dependence)])),
            table,
            ranking.criteria_table(self.models),
            self._nested_tests(),
        ]

    def _nested_tests(self) -> Block:
        if not self.nestings:
            return Paragraph("No model holds all the terms of another, so none is tested against another.")
        rows = []
        for step in self.nestings:
            test = step.test
            cells = (
                [significant(test.statistic), model.df_text(test), p_value(test.p)] if test else [DASH] * 3
            )
            rows.append(
                [f"{step.smaller} to {step.larger}", ", ".join(step.added), fixed(step.r2_change, 4), *cells]
            )
        kind, change, statistic = words(self.best.distribution).nested
        if self.best.clusters or not self.best.has_classical_tests:
            kind, statistic = "clustered Wald" if self.best.clusters else "Wald", "F"
        header = ["Step", "Terms added", change, statistic, "df", "p"]
        return TableBlock(f"Nested models ({kind} tests)", header, rows, "llrrrr")

    def _rows_lost(self) -> list[Block]:
        return data.rows_lost(self.study)

    def _digest(self, *, notes: bool) -> list[Block]:
        return data.data_digest(self.study, notes=notes)

    def _sections(self) -> list[Block]:
        blocks = ranking.criteria_figure(self.models)
        for one in self.models:
            blocks += [model.coefficient_table(one, caption=f"Coefficients of model {one.id}")]
        return (
            blocks + data.data_section(self.study, Legend(self.study)) + methods.methods_section(self.study)
        )

    def _record(self) -> Record:
        ranked = [self.models[number] for number in self.order]
        return models_record(self.study, self.best, ranked) | {"nested": self.nestings}

    def _files(self, folder: Path) -> Files:
        return model_files(folder, self.best)
