"""Tables with yes/no and count responses, and the procedures' view of them."""

import numpy as np
import pandas as pd

from modelsearch.engine.workers import Workers
from modelsearch.options import SearchOptions
from modelsearch.procedures.dispatch import choose_procedure
from modelsearch.study.preparation import study_for_search

NAMES = ["binomial", "poisson", "negative-binomial"]


def table(seed, distribution, rows=150, predictors=3, category=False, shift=0.0, strength=1.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, predictors)) + 0.5 * random.normal(size=(rows, 1))
    frame = pd.DataFrame(x + shift, columns=[f"x{i}" for i in range(predictors)])
    linear = 0.7 * x[:, 0] - 0.4 * x[:, 1] + 0.25 * x[:, 0] * x[:, 1]
    if category:
        frame["g"] = random.choice(list("abc"), rows, p=[0.55, 0.35, 0.1])
        linear += 0.8 * (frame.g == "b").to_numpy()
    linear *= strength
    if distribution == "binomial":
        return frame.assign(y=(random.random(rows) < 1 / (1 + np.exp(0.5 - linear))) * 1.0)
    return frame.assign(y=random.poisson(np.exp(0.6 * linear) * random.gamma(2.0, 0.7, rows)) * 1.0)


def prepared(frame, distribution, exposure=None, **options):
    """The procedure that these options choose for the response y, and its sample of all the rows."""
    predictors = [name for name in frame if name not in ("y", exposure, options.get("weights"))]
    numeric = [name for name in frame.select_dtypes("number") if name in predictors]
    options["sign"] = tuple(f"{name}={sign}" for name, sign in options.get("sign", {}).items())
    options |= {"distribution": distribution, "exposure": exposure, "group": False}
    chosen = SearchOptions(target="y", predictors=predictors, numeric=numeric, **options)
    study = study_for_search("search", frame, chosen)
    procedure = choose_procedure(study, chosen)
    return procedure, procedure.sample(study.rows, Workers(), study.design)
