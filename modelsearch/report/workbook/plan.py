"""The steps after a series' last, and what the calendar and the past already settle about them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived, TimeFeatures
from modelsearch.data.time.timeline import Times
from modelsearch.fitted.model import Model

_FEWEST_STEPS, _MOST_STEPS = 4, 52


@dataclass(frozen=True)
class Plan:
    """`known` has the derived columns as they would be if all else were 0 from now on, series after series."""

    time: TimeFeatures
    times: Times
    known: pd.DataFrame
    lasting_errors: Floats

    @classmethod
    def of(cls, model: Model, rows: Rows) -> "Plan | None":
        """A third as long as the history."""
        time, memory = model.inputs.time, model.equation.memory
        if time is None or not (time.derived or memory):
            return None
        fitted = np.unique(rows.columns[time.column])
        count = min(max(len(fitted) // 3, _FEWEST_STEPS), _MOST_STEPS)
        behind = round(time.last_position - time.timeline.positions(fitted[-1:])[0])
        times = time.timeline.after(fitted[-1], behind + np.arange(1, count + 1))
        frame = pd.DataFrame({time.column: times}).assign(**dict.fromkeys(model.inputs.carried, 0.0))
        errors = memory.expected(Rows.from_frame(frame)) if memory else np.zeros(count)
        if time.panel and model.inputs.carried:
            frame = pd.DataFrame({time.panel.column: pd.Categorical(time.panel.levels)}).merge(
                frame, how="cross"
            )
        return cls(time, times, time.replay(frame), errors)

    def carried_in(self, feature: Derived, step: int) -> list[float]:
        """What each series' past gives a lag or an adstock at this step."""
        return list(self.known[feature.name].iloc[step :: len(self.times)].tolist())
