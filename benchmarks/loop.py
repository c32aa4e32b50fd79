"""The loop that a user would write: pandas `corr`, and a statsmodels refit at every step."""

import numpy as np
import pandas as pd
import statsmodels.api as sm


def select_model(terms: pd.DataFrame, response: pd.Series) -> list[str] | None:
    """One parent's selected terms, or None."""
    terms = terms[without_collinear(terms, response)]
    if 2 * (terms.shape[1] + 1) >= len(terms):
        return None
    design = sm.add_constant(terms)
    fit = unrestricted = sm.OLS(response, design).fit()
    if fit.f_pvalue > 0.05:
        return None
    while fit.pvalues.drop("const").max() > 0.05:
        design = design.drop(columns=fit.tvalues.drop("const").abs().idxmin())
        if design.shape[1] == 1:
            return None
        fit = sm.OLS(response, design).fit()
    if fit is not unrestricted and unrestricted.compare_f_test(fit)[1] <= 0.05:
        return None
    return list(design.columns[1:]) if len(design) >= 5 * (design.shape[1] - 1) else None


def without_collinear(terms: pd.DataFrame, response: pd.Series) -> pd.Index:
    collinear = (terms.corr().abs() > 0.95) & ~np.eye(terms.shape[1], dtype=bool)
    strength = terms.corrwith(response).abs()
    while (counts := collinear.sum()).max() > 0:
        most = counts.index[counts == counts.max()]
        if counts.max() > 1:
            gone = [strength[most].idxmin()]
        else:
            gone = [term for term in most if strength[term] < strength[collinear[term].idxmax()]]
        collinear = collinear.drop(index=gone, columns=gone)
    return collinear.index
