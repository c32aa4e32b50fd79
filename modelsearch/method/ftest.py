"""The F test, as the global test, the Wald test and comparisons of nested models report it."""

from dataclasses import dataclass

from scipy import special


@dataclass(frozen=True)
class FTest:
    f: float
    df1: int
    df2: int
    p: float
    critical: float

    @classmethod
    def of(cls, f: float, df1: int, df2: int, alpha: float) -> "FTest":
        f = max(f, 0.0)
        return cls(f, df1, df2, float(special.fdtrc(df1, df2, f)), float(special.fdtri(df1, df2, 1 - alpha)))
