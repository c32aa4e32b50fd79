"""The widest lanes that the processor has, for tiles and for passes over the rows."""

from numba import config
from numba.core.codegen import get_host_cpu_features

from modelsearch.method.algebra.lanes import LANES, sources

# Buffers are padded for these, since they may be sent to a machine of another kind.
WIDEST = 8
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDE_LANES = WIDEST if "+avx512f" in _FEATURES else LANES

load, load_repeated, repeat = sources(WIDE_LANES)
