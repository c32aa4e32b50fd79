"""Gaps, repeats and times off the step: notes for any model, errors for one that looks back."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsearch.arrays import Ints
from modelsearch.data.labels import labelled
from modelsearch.data.time.history import LONGEST_GAP
from modelsearch.data.time.timeline import Timeline, time_text
from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, quoted
from modelsearch.options import opt

_SHOWN, _MOST_BROKEN = 3, 0.15


@dataclass(frozen=True)
class Faults:
    """Each text is a sentence without its full stop, or empty. `breaks` are as in `TimeFeatures`."""

    repeats: str
    uneven: str
    gaps: str
    breaks: tuple[float, ...]
    share: float  # Of the rows that repeat a time or follow a gap.

    @property
    def allow_carry_over(self) -> bool:
        return not self.uneven and self.share <= _MOST_BROKEN

    def assumptions(self) -> list[str]:
        """Of carry-over."""
        return [
            *[
                f"Carry-over passes a gap of up to {LONGEST_GAP} steps as if it were not there, and starts "
                "again after a longer one."
            ]
            * bool(self.gaps),
            *["A repeated time carries over the mean of its rows."] * bool(self.repeats),
        ]

    def notes(self) -> list[str]:
        return [f"{fault}." for fault in (self.repeats, self.uneven, self.gaps) if fault]

    def refuse(self, kinds: Collection[str]) -> None:
        flag = opt.adstock if "adstock" in kinds else opt.lag if "lag" in kinds else None
        if flag and self.repeats and not self.allow_carry_over:
            raise ModelSearchError(
                f"{self.repeats}. {flag} needs one row for each time: add the rows up, "
                f"name the column that tells the series apart with {opt.group}, or choose one series with {opt.where}."
            )
        if flag and self.uneven:
            raise ModelSearchError(f"{self.uneven}. {flag} needs even steps: correct the times.")
        if flag == opt.adstock and self.gaps and not self.allow_carry_over:
            raise ModelSearchError(
                f"{self.gaps}. {opt.adstock} needs the spend at every step: add the missing rows with their "
                "spend, 0 if none. To keep a row out of the fit, empty its response instead of dropping it."
            )


def find_faults(times: pd.Series, timeline: Timeline, series: pd.Series | None = None) -> Faults:
    """The faults of these sorted times, which are indexed by row number, within each of the `series`."""
    codes, labels = (np.zeros(len(times), np.int64), []) if series is None else labelled(series)
    order = np.argsort(codes, stable=True)[np.sum(codes < 0) :]
    values, rows, codes = times.to_numpy()[order], times.index[order], codes[order]
    positions = timeline.positions(values)
    steps = np.where(np.diff(codes) == 0, np.diff(positions), 1)
    column, step = quoted(times.name), timeline.step

    def place(at: int) -> str:
        return time_text(values[at]) + ("" if series is None else f" for {series.name} {labels[codes[at]]}")

    repeated = np.flatnonzero((steps == 0) & (np.append(1, steps[:-1]) != 0))
    repeats = [
        f"{place(at)} (rows {listed(rows[(values == values[at]) & (codes == codes[at])], 3)})"
        for at in repeated[:_SHOWN]
    ]
    off_step = np.flatnonzero(positions % 1)
    uneven = [f"{time_text(values[at])} (row {rows[at]})" for at in off_step[:_SHOWN]]
    jumps = np.flatnonzero((steps > 1) & (len(off_step) == 0))
    gaps = [
        f"{steps[at] - 1:,.0f} missing between {time_text(values[at])} and {place(at + 1)}"
        for at in jumps[:_SHOWN]
    ]
    return Faults(
        _sentence(f"Some times in {column} are repeated", repeats, repeated),
        _sentence(f"Some times in {column} are off its step of {step}", uneven, off_step),
        _sentence(f"{column} has gaps in its steps of {step}", gaps, jumps),
        tuple(np.unique(positions[1:][steps != 1]).tolist()),
        float(np.mean(steps != 1)) if len(steps) else 0.0,
    )


def _sentence(opening: str, examples: list[str], found: Ints) -> str:
    more = f"; and {len(found) - _SHOWN:,} more" if len(found) > _SHOWN else ""
    return f"{opening}: {'; '.join(examples)}{more}" if examples else ""
