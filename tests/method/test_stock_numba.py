"""A numba that has moved its private hooks costs only time."""

import os
import subprocess
import sys

import modelsearch

SCRIPT = """
import sys, numba
numba.version_info, sys.modules["modelsearch.method.numba_hooks"] = (99, 0, 0), None
import modelsearch
print(modelsearch.search(example="fresh", validate=False).ranking[["id", "wins"]].to_csv())
"""


def test_a_later_numba_is_used_as_it_comes(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True, check=True
    )
    expected = modelsearch.search(example="fresh", validate=False).ranking[["id", "wins"]].to_csv()
    assert printed.stdout.split() == expected.split()
