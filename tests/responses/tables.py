import numpy as np
import pandas as pd

_BREAKS = """26 30 54 25 70 52 51 26 67 18 21 29 17 12 18 35 30 36 36 21 24 18 10 43 28 15 26
27 14 29 19 29 31 41 20 44 42 26 19 16 39 28 21 39 29 20 21 24 17 13 15 15 16 28"""


def warpbreaks():
    """R's warpbreaks (Tippett 1950), with t = rep(1:3, 18) and many = breaks > 25."""
    breaks = np.array(_BREAKS.split(), dtype=int)
    wool, tension = np.repeat(list("AB"), 27), np.tile(np.repeat(list("LMH"), 9), 2)
    return pd.DataFrame(
        {"breaks": breaks, "wool": wool, "tension": tension, "t": [1, 2, 3] * 18, "many": breaks > 25}
    )


def customers(rows=400, seed=0):
    """`left` is logistic, and `calls` negative binomial with theta 2 over `years`."""
    random = np.random.default_rng(seed)
    age, plan = random.normal(40, 10, rows), random.choice(["basic", "plus"], rows, p=[0.6, 0.4])
    linear, years = 0.07 * (age - 40) - 0.8 * (plan == "plus"), random.uniform(0.5, 4, rows)
    return pd.DataFrame(
        {
            "age": age,
            "plan": plan,
            "years": years,
            "left": np.where(random.random(rows) < 1 / (1 + np.exp(0.7 - linear)), "Yes", "No"),
            "calls": random.poisson(years * np.exp(linear / 2) * random.gamma(2, 0.5, rows)),
        }
    )
