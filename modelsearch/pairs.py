"""Options written NAME=VALUE."""

from collections.abc import Iterator, Sequence

from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option
from modelsearch.names import find_name, matches, quoted


def single_pairs(items: Sequence[str]) -> Iterator[str]:
    """Each item is one pair, or several separated by commas."""
    for item in items:
        pieces = item.split(",")
        yield from pieces if all("=" in piece for piece in pieces) else [item]


def split_pairs(
    items: Sequence[str], names: Sequence[str], flag: Option | str, kind: str = "column"
) -> list[tuple[str, str]]:
    """Each pair's name, as one of `names`, and its value. Both may hold = themselves."""
    pairs = []
    for piece in single_pairs(items):
        cuts = [(piece[:at], piece[at + 1 :].strip()) for at, letter in enumerate(piece) if letter == "="]
        if not cuts:
            raise ModelSearchError(f"{flag} takes NAME=VALUE, and {quoted(piece)} has no = in it.")
        name, value = next((cut for cut in cuts if matches(cut[0], names)), cuts[0])
        pairs.append((find_name(name, names, kind, flag), value))
    return pairs
