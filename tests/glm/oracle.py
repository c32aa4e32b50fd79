"""The steps for a likelihood in plain statsmodels, with a full refit for every decision."""

import warnings

import numpy as np
import statsmodels.api as sm
from scipy import optimize, stats

from tests.oracle.design import Design, term_order
from tests.oracle.steps import Run


class LikelihoodDesign(Design):
    """`y` and `weights` are the rates and their weights, which the correlations use."""

    def __init__(self, frame, target, distribution, weights=None, exposure=None):
        super().__init__(frame.drop(columns=[exposure] if exposure else []), target, weights)
        self.distribution, self.response, self.prior = distribution, self.y.to_numpy(), self.weights
        self.prior = self.prior if weights else None
        self.exposure = frame[exposure].to_numpy(float) if exposure else np.ones(self.n)
        self.y, self.weights = self.y / self.exposure, self.weights * self.exposure
        events = self.response.sum()
        self.effective = min(events, self.n - events if distribution == "binomial" else self.n)
        self.family = sm.families.Binomial() if distribution == "binomial" else sm.families.Poisson()
        if distribution == "negative-binomial":
            self.family = self._likeliest_family(self.terms_of(1, 0, range(len(self.names))))

    def _likeliest_family(self, terms):
        def cost(log_alpha):
            self.family = sm.families.NegativeBinomial(alpha=np.exp(log_alpha))
            return -self.glm(terms).llf

        best = optimize.minimize_scalar(cost, bounds=(-8, 4), options={"xatol": 1e-9})
        return sm.families.NegativeBinomial(alpha=np.exp(best.x))

    def matrix(self, terms):
        return np.column_stack([np.ones(self.n), *(stats.zscore(self.column(term)) for term in terms)])

    def glm(self, terms):
        model = sm.GLM(
            self.response, self.matrix(terms), self.family, np.log(self.exposure), freq_weights=self.prior
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return model.fit(tol=1e-11)

    def dispersion(self, fit):
        free = self.n - len(fit.params)
        return max(fit.pearson_chi2 / free, 1) if self.distribution == "poisson" else 1

    def is_separated(self, terms):
        signed = self.matrix(terms) * np.where(self.response > 0, 1, -1)[:, None]
        fixed = (self.response > 0) & (self.distribution != "binomial")
        free = signed[~fixed]
        if not len(free):
            return False
        zeros = np.zeros(self.n)
        return (
            optimize.linprog(-free.sum(0), -free, zeros[~fixed], signed[fixed], zeros[fixed], (-1, 1)).fun
            < -1e-6
        )

    def average_effect(self, terms, name):
        total, factor = 0.0, (self.names.index(name), 0)
        for term, slope in zip(terms, self.glm(terms).params[1:], strict=True):
            if factor in term:
                rest = term[: term.index(factor)] + term[term.index(factor) + 1 :]
                total += slope / self.column(term).std() * term.count(factor) * self.column(rest).mean()
        return total


class LikelihoodRun(Run):
    """`sse` is the deviance, and `wald` the likelihood-ratio statistic with its p-value."""

    def _steps(self):
        design, rules = self.design, self.rules
        self._drop([term for term in self.terms if design.is_constant(term)], self.removed)
        if not self.terms:
            return "no_terms_left"
        self._remove_collinear()
        if 2 * (len(self.terms) + 1) >= design.n or len(self.terms) + 1 >= design.effective:
            return "too_many_terms"
        self._remove_dependent()
        self._remove_inflated()
        if not self.terms:
            return "no_terms_left"
        if design.is_separated(self.terms):
            return "separated"
        if failure := self._test():
            return failure
        if design.effective < rules.rows_per_term * len(self.terms):
            return "too_few_rows_per_term"
        for name, sign in rules.sign.items():
            if design.average_effect(self.terms, name) * (1 if sign == "+" else -1) < -1e-10:
                return "sign_disagrees"
        self.sse = design.glm(self.terms).deviance
        return "selected"

    def _test(self):
        unrestricted = self.design.glm(self.terms)
        if self._ratio_test([], unrestricted)[1] > self.rules.alpha:
            return "global_test_failed"
        while weakest := self._weakest():
            self._drop(weakest, self.eliminated)
        if not self.terms:
            return "no_terms_left"
        if self.eliminated:
            self.wald = self._ratio_test(self.terms, unrestricted)
            if self.wald[1] <= self.rules.alpha:
                return "wald_test_failed"
        return None

    def _ratio_test(self, terms, larger):
        statistic = (self.design.glm(terms).deviance - larger.deviance) / self.design.dispersion(larger)
        return statistic, stats.chi2.sf(statistic, len(larger.params) - 1 - len(terms))

    def _weakest(self):
        if not (free := self._removable()):
            return []
        fit = self.design.glm(self.terms)
        covariance = self.design.dispersion(fit) * np.linalg.inv(
            -fit.model.hessian(fit.params, 1, observed=True)
        )
        p = {}
        for term in free:
            at = [1 + self.terms.index(member) for member in self._group(term)]
            p[term] = stats.chi2.sf(
                fit.params[at] @ np.linalg.solve(covariance[np.ix_(at, at)], fit.params[at]), len(at)
            )
        term = max((t for t in p if p[t] >= max(p.values()) - 1e-9), key=term_order)
        return self._group(term) if p[term] > self.rules.alpha else []
