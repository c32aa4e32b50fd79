"""Checking an error as the command line words it."""

import re
from contextlib import contextmanager

import pytest

from modelsearch.errors import ModelSearchError


@contextmanager
def refused(match):
    with pytest.raises(ModelSearchError) as raised:
        yield raised
    assert re.search(match, raised.value.with_flags)
