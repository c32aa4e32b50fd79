"""The best budget, price or settings."""

from modelsearch.inference.uncertainty import Interval
from modelsearch.optimizing.answer import Optimization
from modelsearch.optimizing.budget import Split
from modelsearch.optimizing.settings import Optimum
from modelsearch.options import opt
from modelsearch.report.document import Block, Bullets, Figure, Paragraph, Strong, TableBlock
from modelsearch.report.families import outcome_name
from modelsearch.report.numbers import DASH, join_words, plural, significant
from modelsearch.report.sections.decisions import cells, warnings
from modelsearch.report.sections.model import level_text

_ASSOCIATIONS = (
    "These are associations in the data. They hold for a decision only if nothing left out moves with them."
)
_ALIKE = 0.1


def optimum_blocks(result: Optimization) -> list[Block]:
    found = result.found
    return [
        *warnings(result.model),
        *(_split(result, found) if isinstance(found, Split) else _settings(result, found)),
    ]


def optimum_figures(result: Optimization) -> list[Block]:
    from modelsearch.report.figures.budget import budget_plot, response_curves
    from modelsearch.report.figures.decisions import effect_curves

    if not isinstance(split := result.found, Split):
        curves, name = split.curves(), "profit" if result.options.price else outcome_name(result.model)
        others = ", the others at their best" * (len(split.settings) > 1)
        caption = f"Expected {name} per row along each setting{others}, with {level_text(result.level)} bands"
        png = effect_curves(curves, [one.column for one in curves], name, split.settings)
        return [Figure("settings.png", f"{caption}; a line marks the best", png)]
    name = f"Gain in {outcome_name(result.model)}"
    return [
        Figure(
            "response-curves.png",
            "What each channel's spend gains over today's, with the best marked",
            response_curves(split.channels, name),
        ),
        Figure(
            "budget.png",
            "The best split's gain over today's, by the size of the budget",
            budget_plot(split.by_budget, name),
        ),
    ]


def _split(result: Optimization, split: Split) -> list[Block]:
    value, target = result.options.value or 1.0, outcome_name(result.model)
    added = sum(one.best - one.today for one in split.channels)
    moved = abs(added) > 1e-6 * sum(one.today for one in split.channels)
    gain = f"{_with_interval(split.gain, result.level)} in {target} over {plural(result.rows, 'row')}"
    if moved:
        opening: list[str | Strong] = [
            Strong(f"With {significant(abs(added))} {'more' if added > 0 else 'less'} to spend,"),
            f" the best split changes today's total by {gain}.",
        ]
    elif split.gain.low > 0:
        opening = [Strong("A clear gain:"), f" the same budget, split as below, adds {gain}."]
    else:
        opening = [
            Strong("Keep the split."),
            f" The most promising one, below, adds {gain}, which could be nothing. A test of {split.to_test} would "
            "teach the most.",
        ]
    rows = [
        [
            one.column,
            significant(one.today),
            significant(one.best),
            f"{one.best / one.today - 1:+z.0%}",
            *(_multiple(slope.times(value)) for slope in (one.marginal, one.marginal_at_best)),
        ]
        for one in split.channels
    ]
    worth = f"each 1 of {target} is worth {value:g}" + f"; set {opt.value} to your margin" * (
        result.options.value is None
    )
    notes = [f"A return is what comes back for each further 1 spent, with its carry-over, if {worth}."]
    if bounds := [f"{one.column} ({one.bound})" for one in split.channels if one.bound]:
        notes.append(
            f"On a bound: {join_words(bounds)}. {opt.bounds} moves them, but the curves are less sure far from "
            "today's spend."
        )
    if split.seasonal is None:
        notes.append("The curves are the model's own terms, so the gain is only as good as their shapes.")
    else:
        notes.append(
            "Each channel was refitted to carry over and to saturate, and the intervals cover the curves that the "
            "data allow."
        )
    if split.seasonal:
        notes.append(
            f"Spend on {join_words(split.seasonal)} follows the season, so its return may be the season's own demand."
        )
    header = ["Channel", "Today", "Best", "Change", "Return today", "Return at the best"]
    return [Paragraph(opening), TableBlock("", header, rows), Bullets([*notes, _ASSOCIATIONS])]


def _settings(result: Optimization, found: Optimum) -> list[Block]:
    options, what = result.options, "profit" if result.options.price else outcome_name(result.model)
    chosen = join_words(f"{name} {_text(value)}" for name, value in found.settings.items())
    aim = {"max": "is highest", "min": "is lowest"}.get(options.goal.lower(), f"is nearest to {options.goal}")
    text = (
        f"There the model expects {_with_interval(found.predicted, result.level)} per row, a change of "
        f"{_with_interval(found.gain)} from the {plural(result.rows, 'row')} as they are."
    )
    rows = [
        [
            name,
            _text(found.today[name]),
            _text(value),
            cells(found.places[name])[1] if name in found.places else DASH,
        ]
        for name, value in found.settings.items()
    ]
    header, width = (
        ["Column", "Today", "Best", f"{level_text(result.level)} interval"],
        3 + bool(found.places),
    )
    notes = [f"The best point is on a bound: {found.edge}. A better one may lie beyond."] * bool(found.edge)
    columns = result.model.inputs
    if outside := [
        name
        for name, value in found.settings.items()
        if not isinstance(value, str)
        and not columns.column(name).low - 1e-9 * abs(value)
        <= value
        <= columns.column(name).high + 1e-9 * abs(value)
    ]:
        notes.append(f"Outside the fitted range, where the model is a guess: {join_words(outside)}.")
    notes += ["That change could be nothing."] * (not found.gain.is_clear)
    notes += _beside_simple_price(result, found)
    return [
        Paragraph(
            [
                Strong(f"{what[:1].upper() + what[1:] if options.price else what} {aim} at {chosen}."),
                f" {text}",
            ]
        ),
        TableBlock("", header[:width], [row[:width] for row in rows]),
        Bullets([*notes, _ASSOCIATIONS]),
    ]


def _beside_simple_price(result: Optimization, found: Optimum) -> list[str]:
    if result.elasticities is None or result.cost <= 0:
        return []
    (own, constant), (price,) = result.elasticities, found.settings.values()
    if constant >= -1:
        return [f"A constant elasticity would be {constant:z.2f}, at which profit rises with any price."]
    simple = result.cost * constant / (1 + constant)
    text = f"At a constant elasticity of {constant:.2f} the best price would be {significant(simple)}."
    if abs(float(price) / simple - 1) > _ALIKE and abs(own / constant - 1) > _ALIKE:
        text += f" This one differs since the model's own elasticity there is {own:z.2f}; test it before you trust it."
    elif abs(float(price) / simple - 1) > _ALIKE and found.edge:
        text += " That is beyond the bounds."
    return [text]


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else significant(value)


def _multiple(interval: Interval) -> str:
    estimate, low, high = (
        significant(one, 2 + (abs(one) >= 100)) for one in (interval.estimate, interval.low, interval.high)
    )
    return f"{estimate} ({low} to {high})" if interval.low < interval.high else estimate


def _with_interval(interval: Interval, level: float | None = None) -> str:
    estimate, ends = cells(interval)
    return (
        estimate
        if ends == DASH
        else f"{estimate} ({f'{level_text(level)} interval ' if level else ''}{ends})"
    )
