"""From terms as users write them to products of an encoding's variables."""

from collections.abc import Iterable
from itertools import product as every_choice

from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.predictors import Categorical, Predictor
from modelsearch.errors import ModelSearchError
from modelsearch.names import find_name
from modelsearch.options import opt
from modelsearch.terms import Factor, Term


def resolve_terms(terms: Iterable[Term], encoding: Encoding) -> tuple[Product, ...]:
    """A categorical predictor named without a level stands for all of its dummies."""
    products: dict[Product, None] = {}
    for term in terms:
        choices = []
        for factor in term.factors:
            choices += [variables_of(factor, encoding)] * factor.power
        owners = [encoding.variables[choice[0]] for choice in choices]
        categorical = [position for position, level in owners if level is not None]
        if len(set(categorical)) < len(categorical):
            raise ModelSearchError(
                f"The term {term} multiplies a categorical predictor by itself. Name it once, with no power."
            )
        products.update((tuple(sorted(choice)), None) for choice in every_choice(*choices))
    return tuple(products)


def variables_of(factor: Factor, encoding: Encoding) -> list[int]:
    predictor = find_predictor(factor.name, encoding)
    position = encoding.predictors.index(predictor)
    owned = {level: number for number, (owner, level) in enumerate(encoding.variables) if owner == position}
    if not owned:
        raise ModelSearchError(f"{predictor.name} has only one level in the rows used. Leave it out.")
    if factor.level is None:
        return list(owned.values())
    if not isinstance(predictor, Categorical):
        raise ModelSearchError(
            f"{factor} names a level, but {predictor.name} is numeric. Add {opt.categorical(predictor.name)}."
        )
    level = find_name(factor.level, predictor.all_levels, "level", str(factor))
    if level == predictor.reference:
        raise ModelSearchError(
            f"{factor} is the reference level, which has no dummy. "
            f"Choose another reference with {opt.reference(f'{predictor.name}=LEVEL')}."
        )
    return [owned[level]]


def find_predictor(name: str, encoding: Encoding) -> Predictor:
    names = [predictor.name for predictor in encoding.predictors]
    return encoding.predictors[names.index(find_name(name, names, "predictor", "In a term"))]
