"""What the reports and their files hold."""

import csv
import dataclasses
import io
import json
import re

import docx
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import modelsearch
from modelsearch.api.results.whatif import WhatIfResult
from modelsearch.report.records import strict_json
from tests.samples import noise, shop, signal

MODEL_KEYS = {"id", "terms", "sse", "r2", "adj_r2", "wins", "criteria", "coefficients", "wald"}


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return modelsearch.search(example="fresh", bootstrap=5).save(
        tmp_path_factory.mktemp("fresh"), ["html", "docx", "xlsx"], "full"
    )


def test_the_first_screen(fresh):
    first = (fresh / "report.md").read_text().split("\n## ")[0]
    for text in (
        "M11.3.1",
        "6.6398 + 1.4673 price_difference + 0.0052044 advertising^3",
        "all eight",
        "beats chance",
        "checks passed",
    ):
        assert text in first
    assert len(first.splitlines()) < 30


def test_every_figure_exists_and_every_format_has_every_table(fresh):
    report = (fresh / "report.md").read_text()
    assert set(re.findall(r"\((\S+\.png)\)", report)) == {path.name for path in fresh.glob("*.png")}
    tables = MarkdownIt().enable("table").render(report).count("<table")
    assert (
        tables
        == (fresh / "report.html").read_text().count("<table")
        == len(docx.Document(fresh / "report.docx").tables)
    )
    for text in (
        "Correlations in M11.1",
        "**Case B**",
        "Critical F",
        "allow for the search",
        "Zainodin",
        "--example fresh --bootstrap 5",
    ):
        assert text in report


def test_result_json_is_strict_and_has_the_documented_keys(fresh):
    text = (fresh / "result.json").read_text()
    record = json.loads(text, parse_constant=pytest.fail)
    assert record["family"] == {"degree": 3, "interactions": 1, "max_predictors": 2, "parents": 12}
    assert (record["format"], record["rows_used"], record["rows_dropped"], record["recommended"]) == (
        1,
        30,
        0,
        None,
    )
    assert record["best"] == record["ranking"][0]
    assert record["best"].keys() >= MODEL_KEYS
    assert record["validation"].keys() >= {"chance_p", "cv_rmse", "baseline_cv_rmse"}
    assert record["diagnostics"]["shapiro_wilk"]["p"] == pytest.approx(0.9601, abs=5e-5)
    assert str(fresh.parent) not in text


def test_the_csv_files_list_everything(fresh):
    parents, models = pd.read_csv(fresh / "parents.csv"), pd.read_csv(fresh / "models.csv")
    assert (len(parents), len(models)) == (12, 10)
    assert set(parents.model) == set(models.id)
    assert parents.iloc[11][["degree", "interaction_order", "status", "name"]].tolist() == [
        3,
        1,
        "selected",
        "M12.6.1",
    ]


def test_a_rerun_gives_the_same_bytes(fresh, tmp_path):
    modelsearch.search(example="fresh", bootstrap=5, jobs=1).save(tmp_path, "html,docx,xlsx", "full")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        path.name: path.read_bytes() for path in fresh.iterdir()
    }


def test_a_large_search_has_a_short_report_that_says_what_was_left_out(tmp_path):
    result = modelsearch.search(signal(600, 13), "y", interactions=1, max_predictors=13, validate=False)
    report = (result.save(tmp_path) / "report.md").read_text()
    assert len(pd.read_csv(tmp_path / "parents.csv")) == 49_107
    assert len(report.splitlines()) < 700
    assert "Not every possible model was tried" in report.split("\n## ")[0]
    assert "Widen it with --interactions 2" in report


def test_users_names_stay_text(tmp_path):
    names = {
        "price": "=cmd|' /c calc'!A0",
        "ads": "<b>$x^2$</b> *é*",
        "region": "a|b",
        "sales": "\x1b[31my_$",
    }
    frame = shop().drop(columns="w").rename(columns=names).replace({"West": "<script>"})
    result = modelsearch.search(frame, names["sales"], bootstrap=2)
    result.save(tmp_path, "html")
    rendered = MarkdownIt().enable("table").render((tmp_path / "report.md").read_text())
    for page in (
        rendered,
        (tmp_path / "report.html").read_text(),
        result._repr_html_(),
        result.best._repr_html_(),
    ):
        assert "&lt;b&gt;$x^2$&lt;/b&gt; *é*" in re.sub("</?span[^>]*>", "", page)
        assert not re.search("<script|<b>|<em>", page)
    assert "\x1b" not in result.summary()
    for name in ("parents.csv", "models.csv"):
        cells = [cell for row in csv.reader(io.StringIO((tmp_path / name).read_text())) for cell in row]
        assert any(cell.startswith("'=") for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


def exact_sum():
    return noise(30, 3).assign(y=lambda rows: rows.x1 + rows.x2)


@pytest.mark.parametrize(
    ("run", "text"),
    [
        (lambda: modelsearch.search(noise(30, 1, seed=1), "y", bootstrap=3), "No model found for y"),
        (lambda: modelsearch.search(exact_sum(), "y"), "exact function of these terms"),
        (lambda: modelsearch.search(shop(), "sales", predictors="region"), "region West in place of North"),
        (lambda: modelsearch.search(example="andy", method="backward"), "Backward elimination"),
        (
            lambda: modelsearch.search(example="fresh", exact=True, rules=False),
            "The best subset of each size",
        ),
        (lambda: modelsearch.search(shop(), "sales", composite="s=pca(ads,w)", holdout=0.3), "Loading"),
        (lambda: modelsearch.search(shop(), "sales", sign="price=+", vif=5, drop_rows=[3]), "set aside"),
        (lambda: modelsearch.fit(example="andy", terms="advert"), "Analysis of variance"),
        (lambda: modelsearch.compare(example="andy", models=["price", "price, advert"]), "Partial F"),
        (lambda: modelsearch.explain(example="fresh", parent="M12"), "M12.6.1"),
        (
            lambda: modelsearch.whatif(modelsearch.fit(shop(), "sales", "ads, region").best, "ads=+1"),
            "effects.png",
        ),
        (
            lambda: modelsearch.dueto(modelsearch.fit(shop(), "sales", "ads").best, shop(), 1, 2),
            "waterfall.png",
        ),
    ],
)
def test_each_kind_of_result_has_a_report(run, text, tmp_path):
    result = run()
    report = (result.save(tmp_path) / "report.md").read_text()
    assert text in report
    assert not re.search(r"\b(nan|None|inf)\b", report + repr(result))
    assert json.loads((tmp_path / "result.json").read_text()) == result.to_dict()


def test_results_give_tables_by_term_model_and_row():
    result = modelsearch.search(example="fresh", validate=False)
    assert result.term_table.term.tolist() == ["Intercept", *result.best.terms]
    assert result.ranking.id.tolist() == result.model_table.id.tolist()
    assert np.sum(result.row_table.residual**2) == pytest.approx(1.411046, abs=5e-7)


def test_best_subsets_of_many_predictors_need_no_limit_on_the_parents():
    result = modelsearch.search(
        signal(100, 26), "y", exact=True, rules=False, degree=1, interactions=0, validate=False
    )
    assert [len(model.terms) for model in result.best_by_size] == list(range(1, 27))
    assert result.to_dict()["proved_optimal"] is True
    assert result.family.max_predictors < 26


def test_a_column_in_several_forms_lists_them_all():
    summary = modelsearch.fit(example="andy", terms="price, log(price), advert").summary(999)
    assert "price (used as price and log(price))" in summary


def test_result_json_has_the_published_keys_and_no_field_of_a_result():
    @dataclasses.dataclass(frozen=True, repr=False)
    class Extended(WhatIfResult):
        private: int = 0

    result = modelsearch.whatif(modelsearch.fit(example="andy", terms="price").best, {"price": "+1"})
    record = Extended(**vars(result)).to_dict()
    assert " ".join(record) == (
        "format target model level over rows rows_used baseline before changes effect at_once total marginals "
        "curves return_on_spend returns outside outside_shares verdict warnings"
    )
    assert list(record["effect"]) == ["estimate", "low", "high"]
    with pytest.raises(TypeError, match="not JSON serializable"):
        strict_json({"unlisted": result.model.equation})


def test_a_report_does_not_run_the_ordinary_search_but_its_attributes_do(tmp_path):
    whole = modelsearch.search(example="fresh", validate=False)
    result = dataclasses.replace(whole, selection=dataclasses.replace(whole.selection, ordinary=None))
    record = result.to_dict()
    assert (record["status_counts"], record["distinct_models"]) == ({}, None)
    assert not (result.save(tmp_path) / "parents.csv").exists()
    assert "Possible models" not in (tmp_path / "report.md").read_text(encoding="utf-8")
    assert result.ordinary_best.id == result.trace.name == "M11.3.1"
    assert len(result.parent_table) == sum(result.status_counts.values()) == 12
    assert result.to_dict() == record
