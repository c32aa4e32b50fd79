"""The F test, as the global test, the Wald test and comparisons of nested models report it."""

from dataclasses import dataclass

from scipy import special


@dataclass(frozen=True)
class FTest:
    """Without `df2` it is a chi-square test, whose statistic is `f` times `df1`."""

    f: float
    df1: int
    df2: int | None
    p: float
    critical: float

    @property
    def scale(self) -> int:
        """What turns `f` and `critical` into the test's own statistic."""
        return self.df1 if self.df2 is None else 1

    @property
    def statistic(self) -> float:
        return self.f * self.scale

    @classmethod
    def of(cls, f: float, df1: int, df2: int | None, alpha: float) -> "FTest":
        f = max(f, 0.0)
        if df2 is None:
            return cls(
                f, df1, df2, float(special.chdtrc(df1, f * df1)), float(special.chdtri(df1, alpha)) / df1
            )
        return cls(f, df1, df2, float(special.fdtrc(df1, df2, f)), float(special.fdtri(df1, df2, 1 - alpha)))
