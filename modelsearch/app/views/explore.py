"""Step 3: the profiler, and the forms that put a question to the model."""

from math import ceil, floor, isfinite

import numpy as np
import pandas as pd
from htmltools import Tag, TagChild, tags

from modelsearch.app.questions import EDIT, FORMS, TRACE
from modelsearch.app.tab import PROFILER, Tab
from modelsearch.app.views.charts import Frame, prediction_chart
from modelsearch.app.views.forms import has_new_cases, legend, question
from modelsearch.app.views.widgets import Regions, box, button, problem, select, sentence, switcher
from modelsearch.decisions.profiler import Control, Profile, Profiler
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.report.document import CodeBlock, printable
from modelsearch.report.families import outcome_name
from modelsearch.report.notation import equation_text
from modelsearch.report.numbers import alike, capitalised, significant
from modelsearch.report.sections.effect_sentences import value_text
from modelsearch.report.sections.model import MOST_TERMS, level_text


def explore_step(tab: Tab, regions: Regions) -> TagChild:
    assert tab.run is not None
    absent = (TRACE,) if tab.run.result else (TRACE, EDIT)
    titles = {PROFILER: "Profiler"} | {name: form.title for name, form in FORMS.items() if name not in absent}
    current = tab.form if tab.form in titles else PROFILER
    body = _profiler(tab, regions) if current == PROFILER else question(tab, current, regions)
    return [regions.add("parts", switcher("Ways to explore", "form", titles, current)), body]


def _profiler(tab: Tab, regions: Regions) -> TagChild:
    assert tab.run is not None
    profiler = tab.run.profiler
    model = profiler.model
    if not profiler.controls:
        return problem("This model is the mean alone, so there is nothing to move.")
    cards, refusal = [], None
    try:
        profile = profiler.at(tab.settings.get(tab.run, {}))
    except ModelSearchError as error:  # Such as the logarithm of 0. The controls must stay, to put it right.
        profile, refusal = profiler.at({}), problem(error.message)
    frame = _frame(model, profile)
    for at, control in enumerate(profiler.controls):
        curve, value = profile.curves[control.name], profile.setting[control.name]
        curve = curve if has_new_cases(model, curve) else curve.assign(pi_low=np.nan, pi_high=np.nan)
        description = f"Predicted {outcome_name(model)} as {control.name} changes"
        chart = prediction_chart(
            curve, frame, description, joined=bool(control.step), mark=(value, profile.case["prediction"])
        )
        cards.append(
            tags.div(
                regions.add(f"plot_{at}", chart, key=Regions.KEPT if refusal else None),
                _control(at, control, value),
                class_="card",
            )
        )
    delays = "A value with a lag or carry-over is taken to have always been in force. " * profiler.has_delays
    return [
        tags.div(
            regions.add("case", refusal or _case(profiler, profile), spoken=True),
            button("Reset", "profile"),
            class_="card case",
        ),
        regions.add(
            "controls",
            tags.form(*cards, class_="profiler", data_input="profile"),
            key=(tab.run, tab.revision),
        ),
        legend(model, pd.DataFrame([profile.case])),
        tags.p(f"{delays}Each plot moves one value and holds the others where they are set.", class_="quiet"),
        tags.pre("\n".join(CodeBlock(equation_text(model, MOST_TERMS)).lines)),
    ]


def _frame(model: Model, profile: Profile) -> Frame:
    """The response's own range, so that the axis stays still, unless a curve leaves it."""
    response = model.inputs.column(model.target)
    ends = [0.0, 1.0] if model.distribution.name == "binomial" else [response.low, response.high]
    heights = np.concatenate([ends, *(curve["prediction"] for curve in profile.curves.values())])
    heights = heights[np.isfinite(heights)]
    margin = 0.04 * np.ptp(heights)
    return Frame(280, 170, heights.min() - margin, heights.max() + margin)


def _case(profiler: Profiler, profile: Profile) -> TagChild:
    model, case = profiler.model, profile.case
    facts, level = [], level_text(model.confidence)
    kinds = {"ci": "the mean"} | (
        {"pi": "one new case"} if has_new_cases(model, pd.DataFrame([case])) else {}
    )
    for kind, subject in kinds.items() if isfinite(case["prediction"]) else ():
        low, high = alike(case["prediction"], case[f"{kind}_low"], case[f"{kind}_high"])[1:]
        facts.append(
            tags.div(tags.dt(f"{level} interval for {subject}"), tags.dd(f"{low} to {high}", id=kind))
        )
    title = tags.dt(printable(f"Predicted {outcome_name(model)}"))
    remarks = [*model.warnings, *([f"{capitalised(case['note'])}."] if case["note"] else [])]
    return [
        tags.dl(tags.div(title, tags.dd(significant(case["prediction"]), id="prediction")), *facts),
        tags.p(sentence(" ".join(remarks)), class_="caution") if remarks else None,
    ]


def _control(at: int, control: Control, value: float | str) -> Tag:
    name = f"value-{at}"
    label = tags.label(printable(control.name), {"for": name})
    if control.step is None:
        choices = {str(place): value_text(one) for place, one in enumerate(control.values)}
        return tags.div(
            label, select(choices, str(control.values.index(value)), id=name, name=name), class_="control"
        )
    low, high = (float(end) / control.step for end in (control.values[0], control.values[-1]))
    ends = {
        "min": f"{ceil(low - 1e-6) * control.step:.12g}",
        "max": f"{floor(high + 1e-6) * control.step:.12g}",
    }
    shared = {"value": f"{value:.12g}", "data_twin": name}
    return tags.div(
        label,
        box(type="number", step="any", id=name, name=name, **shared),
        box(
            type="range",
            step=f"{control.step:g}",
            id=f"slider-{at}",
            aria_label=printable(f"Slide {control.name}"),
            **ends,
            **shared,
        ),
        class_="control",
    )
