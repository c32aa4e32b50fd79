"""What each control does to its tab. None of them waits: slow work becomes a job."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from modelsearch.app import choices
from modelsearch.app.jobs import Job
from modelsearch.app.questions import FORMS, Asked, Form
from modelsearch.app.runs import Source
from modelsearch.app.tab import DATA, EXPLORE, Tab, Values
from modelsearch.data.named_columns import find_all
from modelsearch.errors import ModelSearchError
from modelsearch.examples import EXAMPLES
from modelsearch.options import RUNNING, Pairs, Texts, opt
from modelsearch.reading.sources import too_large

ACTIONS: dict[str, Callable[[Tab, str, Values], None]] = {}


def _action(act: Callable[[Tab, str, Values], None]) -> Callable[[Tab, str, Values], None]:
    """It gets the subject that its control names, and the values of that control or its form."""
    ACTIONS[act.__name__] = act
    return act


def may_set(name: str) -> bool:
    """Not an option that names a folder or an address, which a page has no business with."""
    return name in choices.FIELDS and choices.FIELDS[name].metadata["panel"] != RUNNING and name != "example"


def upload(tab: Tab, path: Path, name: str) -> None:
    source = tab.desk.keep(path, name)
    form = FORMS.get(tab.form) if tab.step == EXPLORE and source.path.suffix.lower() != ".json" else None
    if form is None or not form.rows:
        return tab.open(source)
    tab.redraft(tab.form, rows=source, job=None)
    if not form.main:
        ask(tab, tab.form, tab.draft(tab.form).values)


@_action
def oversize(tab: Tab, name: str, _: Values) -> None:
    raise too_large(name)


@_action
def example(tab: Tab, name: str, _: Values) -> None:
    one = EXAMPLES[name]
    tab.open(Source(one.path, name), {"target": one.target, "predictors": list(one.predictors)})


@_action
def close(tab: Tab, *_: object) -> None:
    tab.source = tab.preview = tab.study = None


@_action
def go(tab: Tab, step: str, _: Values) -> None:
    tab.step = step if tab.allows(step) else tab.step


@_action
def part(tab: Tab, name: str, _: Values) -> None:
    tab.part = name


@_action
def form(tab: Tab, name: str, _: Values) -> None:
    tab.form = name


@_action
def find(tab: Tab, _: str, values: Values) -> None:
    tab.find = _one(values)


@_action
def target(tab: Tab, _: str, values: Values) -> None:
    tab.choose(choices.with_target(tab.keywords, _one(values) or None))


@_action
def sheet(tab: Tab, _: str, values: Values) -> None:
    tab.choose({"sheet": _one(values)})


@_action
def role(tab: Tab, column: str, values: Values) -> None:
    if tab.preview and tab.preview.value and _one(values) in choices.ROLES:
        tab.choose(choices.with_role(tab.keywords, column, _one(values), tab.preview.value))


@_action
def where(tab: Tab, _: str, values: Values) -> None:
    test = " ".join(_one(values, name) for name in ("column", "sign", "value"))
    tab.choose(choices.with_added(tab.keywords, "where", test))


@_action
def option(tab: Tab, name: str, values: Values) -> None:
    if may_set(name):
        item = choices.FIELDS[name]
        value = (
            (False if _one(values, name) else None)
            if "off" in item.metadata
            else _value(item.name, values, None)
        )
        tab.choose(choices.with_value(tab.keywords, name, value), typed=True)


@_action
def answer(tab: Tab, pair: str, _: Values) -> None:
    name, value = json.loads(pair)
    if not (may_set(name) and tab.preview):
        return
    if choices.FIELDS[name].metadata["metavar"] == "COLUMNS" and (preview := tab.preview.value):
        # One by one, so that each column's role can be changed again.
        value = [*find_all(preview.table, value if isinstance(value, list) else [value], getattr(opt, name))]
    tab.choose(choices.with_added(tab.keywords, name, value))


@_action
def undo(tab: Tab, pair: str, _: Values) -> None:
    tab.choose(choices.without(tab.keywords, *json.loads(pair)))


@_action
def run(tab: Tab, *_: object) -> None:
    if tab.study is None:
        raise ModelSearchError(f"Choose the {opt.target} first: the column that the model should explain.")
    if tab.source and not tab.running:
        tab.running = Job(partial(tab.desk.search, tab.source, tab.keywords, tab.study), "Starting")


@_action
def cancel(tab: Tab, *_: object) -> None:
    if tab.running:
        tab.running.cancel()
    tab.running = None


@_action
def earlier(tab: Tab, _: str, values: Values) -> None:
    step = tab.step
    tab.show(tab.desk.runs[int(_one(values))])
    tab.step = step if step != DATA and tab.allows(step) else tab.step


@_action
def revise(tab: Tab, *_: object) -> None:
    if tab.run and tab.run.result:
        tab.open(tab.run.source, tab.run.keywords)


@_action
def profile(tab: Tab, _: str, values: Values) -> None:
    assert tab.run is not None
    controls = enumerate(tab.run.profiler.controls)
    given = [(one, text) for at, one in controls if (text := _one(values, f"value-{at}"))]
    setting = {one.name: float(text) if one.step else one.values[int(text)] for one, text in given}
    tab.settings = {**tab.settings, tab.run: setting}
    tab.revision += not values  # A reset.


@_action
def draft(tab: Tab, name: str, values: Values) -> None:
    tab.redraft(name, values=values)


@_action
def own_rows(tab: Tab, name: str, _: Values) -> None:
    tab.redraft(name, rows=None, job=None)


@_action
def ask(tab: Tab, name: str, values: Values) -> None:
    assert tab.run is not None
    one, run = FORMS[name], tab.run
    table, rows = run.source if run.result else tab.source, tab.draft(name).rows

    def keywords() -> choices.Keywords:
        given = {option: _value(option, values, one) for option in (*one.main, *one.more)}
        return {option: value for option, value in given.items() if value is not None}

    tab.redraft(
        name, values=values, job=Job(lambda _: one.ask(Asked(run, keywords(), table, rows)), "Working it out")
    )


@_action
def adopt(tab: Tab, name: str, _: Values) -> None:
    if (job := tab.draft(name).job) and job.value and job.value.run:
        tab.show(job.value.run)


def _one(values: Values, name: str = "value") -> str:
    return next(iter(values.get(name, ())), "")


def _value(name: str, values: Values, form: Form | None) -> object:
    """A box has its option's name, a box for one column NAME:COLUMN, and a column's tick NAME[]."""
    item = form.kind.__dataclass_fields__[name] if form else choices.FIELDS[name]
    texts = list(values.get(name, ()))
    if item.type == Pairs:
        boxes = (key for key in values if key.startswith(f"{name}:") and _one(values, key).strip())
        texts = [f"{key.partition(':')[2]}={_one(values, key)}" for key in boxes]
    elif item.type == Texts and name != "terms":
        texts = [part.strip() for text in texts for part in text.split(";")]
    return choices.typed(item, [*texts, *values.get(f"{name}[]", ())])
