"""LibreOffice works out each calculator, which must agree with `predict`."""

import io
import shutil
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import modelsearch
from modelsearch.cli.commands import app
from modelsearch.report.document import Document
from modelsearch.report.workbook import table_to_xlsx, to_xlsx
from tests.laws.studies import Mix, study, table

HOSTILE = ["=1+1", "<r>&</r>", "a*", "007", 'say "x"']


def frame():
    rows = table(Mix("log(y)", time="carry-over"))
    rows = rows.assign(year=1990 + rows.week / 10, day=pd.date_range("2019-01-07", periods=300, freq="7D"))
    rows["monthly"] = pd.date_range("1990-01-31", periods=300, freq="ME")
    rows["working"] = pd.bdate_range("2020-01-06", periods=300)
    return rows.assign(**{"=A1": np.resize(HOSTILE, 300)})


def named(target, terms, **options):
    return lambda: modelsearch.fit(frame(), target, terms, **options)


def searched(target, predictors, **options):
    return lambda: modelsearch.search(
        frame(), target, predictors=predictors, shuffles=19, folds=2, jobs=1, **options
    )


MIXES = [
    *(
        Mix(response, searched=True)
        for response in ("y", "log(y)", "sqrt(y)", "inverse(y)", "binomial", "trials")
    ),
    Mix("poisson", exposure=True, searched=True),
    Mix("negative-binomial", "sampling_weights", exposure=True),
    Mix("log(y)", groups="absorb", searched=True),
    Mix("y", groups="absorb", time="carry-over"),
    Mix("sqrt(y)", groups="group", time="feedback"),
    Mix("y", time="fitted rate", searched=True),
    Mix("log(y)", time="feedback"),
    Mix("binomial", time="feedback"),
    Mix("poisson", time="feedback"),
    Mix("y", "frequency", estimator=True),
    Mix("binomial", estimator=True),
    Mix("y", gaps=True, searched=True),
]
MODELS = {
    **{str(tuple(filter(None, mix))): lambda mix=mix: study(mix)[0] for mix in MIXES},
    "a cubic far from 0": named("y", "year, year^2, year^3, z"),
    "centred products": named("y", "x, z, x:z, x^2:z, kind, x:kind", center=True),
    "bends": named("y", "above(x, 4), below(x, 2), at(cases, 2), log1p(tv), inverse(w), sqrt(x + 2)"),
    "Box-Cox": named("boxcox(y)", "boxcox(x), z"),
    "Tukey": named("tukey(y)", "tukey(w), z"),
    "a shifted logarithm": named("log(y + 2)", "x, z"),
    "log1p": named("log1p(y)", "x, kind"),
    "a composite": named("y", "both, x", composite="both=pca(z,junk,tv)"),
    "no intercept": named("y", "kind, x", intercept=False),
    "awkward text": named("y", "`=A1`, x"),
    "months and holidays": named("log(y)", "x, month, trend", time="day", holidays="US", lag="x=3"),
    "month ends": named("y", "x, sine(monthly, 1), sqrt(adstock(tv, 0.3))", time="monthly"),
    "working days": named("y", "z, weekday", time="working"),
    "a searched series": searched("y", "x,z,tv", time="day"),
    "the paper's study": lambda: modelsearch.search(example="fresh"),
}


def inputs_of(sheet):
    """The header's cell, and each case's input cells by name."""
    free = [cell for row in sheet.iter_rows() for cell in row if not cell.protection.locked]
    label = next(
        cell for row in sheet.iter_rows() for cell in row if str(cell.value).startswith("Predicted ")
    )
    if label.column == 1:
        return [({sheet.cell(cell.row, 1).value: cell for cell in free}, sheet.cell(label.row, 2).coordinate)]
    shared = {sheet.cell(cell.row, 1).value: cell for cell in free if cell.row < label.row}
    return [
        (
            shared | {sheet.cell(label.row, cell.column).value: cell for cell in row[: label.column - 1]},
            row[label.column - 1].coordinate,
        )
        for row in sheet.iter_rows(min_row=label.row + 1)
    ]


def filled_in(result, beyond):
    """The workbook with new values typed in, the same as a table, and where the predictions are."""
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx(Document("t", []), result.examined)))
    cases, random = inputs_of(book["Calculator"]), np.random.default_rng(int(beyond))
    fitted = result.study.dataset.frame
    for cells, _ in cases:
        for name, cell in cells.items():
            if cell.protection.locked:
                continue
            values = fitted[name].dropna()
            if isinstance(cell.value, str):
                cell.value, cell.data_type = str(random.choice(values.astype(str))), "s"
            elif beyond:
                low, high = values.min(), values.max()
                cell.value = float(random.choice([high + 0.7 * (high - low), low - 0.3 * abs(low)]))
            else:
                cell.value = float(random.choice(values))
    rows = pd.DataFrame([{name: cell.value for name, cell in cells.items()} for cells, _ in cases])
    return book, rows, [place for _, place in cases]


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder, wanted = tmp_path_factory.mktemp("books"), {}
    for number, (name, make) in enumerate(MODELS.items()):
        result = make()
        for beyond in (False, True):
            book, rows, places = filled_in(result, beyond)
            book.save(folder / f"{number}-{beyond}.xlsx")
            wanted[name, beyond] = (
                folder / "out" / f"{number}-{beyond}.xlsx",
                result.model.predict(rows),
                places,
            )
    modelsearch.search(example="fresh").save(folder / "saved", "xlsx")
    files = [*folder.glob("*.xlsx"), folder / "saved" / "report.xlsx"]
    command = [
        "soffice",
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        "xlsx",
    ]
    subprocess.run(
        [*command, "--outdir", folder / "out", *files], check=True, capture_output=True, timeout=600
    )
    return folder, wanted


@pytest.mark.parametrize("beyond", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_a_calculator_equals_predict(recalculated, name, beyond):
    path, expected, places = recalculated[1][name, beyond]
    sheet = openpyxl.load_workbook(path, data_only=True)["Calculator"]
    assert expected.prediction.notna().all()
    assert [sheet[place].value for place in places] == pytest.approx(
        expected.prediction.tolist(), rel=1e-9, abs=0
    )
    marked = ["outside" in sheet[place].offset(column=1).value for place in places]
    assert marked == expected.note.str.contains("outside the fitted range").tolist()
    assert any(marked) or not beyond


def test_an_untouched_workbook_shows_its_prediction_and_its_tables_as_numbers(recalculated):
    book = openpyxl.load_workbook(recalculated[0] / "out" / "report.xlsx", data_only=True)
    found = {row[0]: row[1] for row in book["Calculator"].values}
    by_hand = 6.6398 + 1.4673 * found["price_difference"] + 0.0052044 * found["advertising"] ** 3
    assert found["Predicted demand"] == pytest.approx(by_hand, rel=1e-4)
    assert ("price_difference", 1.467) in [row[:2] for row in book["Report"].values]
    assert book["Fitted rows"].max_row == 31


def test_text_is_never_a_formula_and_numbers_are_numbers():
    content = table_to_xlsx(pd.DataFrame({"=A1": HOSTILE, "typed": ["1.5", "-2", "x", None, "1e3"]}), "Rows")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
    columns = list(zip(*openpyxl.load_workbook(io.BytesIO(content))["Rows"].values, strict=True))
    assert columns == [("=A1", *HOSTILE), ("typed", 1.5, -2, "x", None, 1000)]


def test_predict_writes_a_workbook_and_replaces_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame().to_csv("rows.csv", index=False)
    result = modelsearch.fit("rows.csv", "y", "x, kind")
    command = ["predict", str(result.save() / "model.json"), "rows.csv"]
    for flags, path in (
        (["--out", "p.xlsx"], "p.xlsx"),
        (["--format", "xlsx"], "reports/y-predict/predictions.xlsx"),
    ):
        assert CliRunner().invoke(app, [*command, *flags]).exit_code == 0
        found = pd.read_excel(path, dtype=object, engine="openpyxl")
        assert found.prediction.tolist() == pytest.approx(
            result.model.predict("rows.csv").prediction.tolist()
        )
        assert found.x.tolist() == pytest.approx(frame().x.tolist())
    before = (tmp_path / "rows.csv").read_bytes()
    assert "Choose another name" in str(CliRunner().invoke(app, [*command, "--out", "rows.csv"]).exception)
    assert (tmp_path / "rows.csv").read_bytes() == before
