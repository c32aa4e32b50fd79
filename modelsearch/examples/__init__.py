"""The built-in tables, with their credit."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Example:
    path: Path
    target: str
    predictors: tuple[str, ...]
    credit: str


EXAMPLES = {
    "fresh": Example(
        Path(__file__).with_name("fresh.csv"),
        "demand",
        ("price_difference", "advertising"),
        "30 sales periods of Fresh detergent, from Bowerman and O'Connell, Linear Statistical Models.",
    ),
    "andy": Example(
        Path(__file__).with_name("andy.csv"),
        "sales",
        ("price", "advert"),
        "Big Andy's Burger Barn in 75 cities, from Hill, Griffiths and Lim, Principles of Econometrics.",
    ),
}
