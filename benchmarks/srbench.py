"""Median test R² on SRBench's real tables, by its own protocol. The argument is the folder that holds them."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

import modelsearch
from benchmarks.common import show
from benchmarks.peers import plain
from benchmarks.real_data import predictions

SEEDS = (23654, 15795, 860, 5390, 16850, 29910, 4426, 21962, 14423, 28020)


def measure(file: Path) -> np.ndarray:
    frame, figures = pd.read_csv(file, sep="\t").astype(float), []
    for seed in SEEDS:
        training, new = train_test_split(frame, train_size=0.75, test_size=0.25, random_state=seed)
        model = modelsearch.search(training, "target", jobs=1).model
        predicted = predictions(model, training, new, "target").prediction, plain(training, new, "target")
        figures.append([*(r2_score(new.target, one) for one in predicted), len(model.terms) if model else 0])
    return np.median(figures, axis=0)


def main(folder: Path) -> None:
    files = sorted(folder.glob("*.tsv"))
    figures = np.array(Parallel(-1)(delayed(measure)(file) for file in files))
    named = [
        *zip((file.stem for file in files), figures, strict=True),
        ("**median**", np.median(figures, axis=0)),
    ]
    rows = [[name, f"{ours:.3f}", f"{other:.3f}", f"{terms:g}"] for name, (ours, other, terms) in named]
    show("Median test R² over ten splits", ["table", "the model to use", "plain regression", "terms"], rows)
    published = pd.read_csv(folder / "published.csv").groupby("algorithm").r2_test.median()
    print(f"\nThe best published median is {published.max():.3f}, by {published.idxmax()}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
