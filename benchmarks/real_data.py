"""Held-out RMSE on real tables, for a default search and its peers, relative to plain regression.

Everything, validation included, sees only the training rows. The peers need R's earth and `interpret-core`, and take
about an hour. They are seeded, so with a folder as the argument their errors are kept there and used again.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import modelsearch
from benchmarks import peers
from benchmarks.common import show
from benchmarks.real_tables import DESIGN, FURTHER, SET_ASIDE, RealTable

PEERS = {"ebm": "EBM", "forest": "forest", "earth": "MARS", "lasso_on_pairs": "LassoCV on pairs"}


def predictions(
    model: modelsearch.Model | None, training: pd.DataFrame, new: pd.DataFrame, target: str
) -> pd.DataFrame:
    """A model refuses a level that it has not seen, so such a row is given the most frequent one."""
    if model is None:
        return pd.DataFrame(
            {"prediction": training[target].mean(), "pi_low": np.nan, "pi_high": np.nan}, new.index
        )
    texts = [name for name in new if new[name].dtype != float]
    known = {
        name: new[name].where(new[name].isin(training[name]), training[name].mode()[0]) for name in texts
    }
    return model.predict(new.assign(**known))


def _ours(training: pd.DataFrame, new: pd.DataFrame, target: str) -> pd.DataFrame:
    result = modelsearch.search(training, target, jobs=1)
    model, best = (predictions(one, training, new, target) for one in (result.model, result.best))
    covered = ((model.pi_low <= new[target]) & (new[target] <= model.pi_high)).where(model.pi_low.notna())
    terms = len(result.model.terms) if result.model else 0
    errors = {"model": model.prediction - new[target], "best": best.prediction - new[target]}
    return pd.DataFrame(errors | {"covered": covered.astype(float), "terms": terms})


def _peer(name: str, table: RealTable, cache: Path | None) -> np.ndarray:
    if name == "ebm" and table in FURTHER:
        return np.array([np.nan])
    file = cache and cache / f"{table.source.replace('/', '-')}-{name}.npy"
    if file and file.exists():
        return np.load(file)
    predict, target = getattr(peers, name), table.target
    errors = np.concatenate([predict(a, b, target) - b[target].to_numpy() for a, b in table.splits()])
    if file:
        np.save(file, errors)
    return errors


def measure(table: RealTable, cache: Path | None) -> list[float]:
    """Rows, terms, the prediction intervals' coverage, and then each RMSE over plain regression's."""
    ours = pd.concat([_ours(*split, table.target) for split in table.splits()])
    errors = [
        _peer("plain", table, cache),
        ours.model,
        ours.best,
        *(_peer(name, table, cache) for name in PEERS),
    ]
    plain, *others = (np.sqrt(np.mean(np.square(one))) for one in errors)
    return [len(table.load()), ours.terms.median(), ours.covered.mean(), *(np.array(others) / plain)]


def _cells(label: str, rows: str, terms: float, covered: float, ratios: np.ndarray) -> list[str]:
    return [label, rows, f"{terms:g}", f"{covered:.1%}", *(f"{x:.3f}" if x > 0 else "" for x in ratios)]


def main(cache: Path | None = None) -> None:
    tables = [*SET_ASIDE, *DESIGN, *FURTHER]
    figures = np.array(Parallel(-1)(delayed(measure)(table, cache) for table in tables))
    rows = [
        _cells(table.source, f"{one[0]:,.0f}", one[1], one[2], one[3:])
        for table, one in zip(tables, figures, strict=True)
    ]
    aside, design, further = np.split(figures, np.cumsum([len(SET_ASIDE), len(DESIGN)]))
    parts = {"set aside": aside, "design": design, "both": np.vstack([aside, design]), "further": further}
    for label, part in parts.items():
        ratios, middle = part[:, 3:], (np.median(part[:, 1]), part[:, 2].mean())
        rows.append(_cells(f"**{label}** ({len(part)})", "", *middle, np.exp(np.log(ratios).mean(axis=0))))
        rows.append(["worst", "", "", "", *_cells("", "", 0, 0, ratios.max(axis=0))[4:]])
        rows.append(
            ["over 1.1", "", "", "", *(str(np.sum(one > 1.1)) if one[0] > 0 else "" for one in ratios.T)]
        )
    header = [
        "table",
        "rows",
        "terms",
        "95% intervals cover",
        "the model to use",
        "the winner",
        *PEERS.values(),
    ]
    show("Held-out RMSE relative to plain regression, and its geometric means", header, rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
