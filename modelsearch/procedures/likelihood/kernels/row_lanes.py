"""The lanes of the passes over the rows, which are long enough for the widest that the processor has."""

from numba.core.codegen import get_host_cpu_features

from modelsearch.method.algebra.lanes import LANES, sources

# Buffers are padded for these, since they may be sent to a machine of another kind.
WIDEST = 8
ROW_LANES = WIDEST if "+avx512f" in get_host_cpu_features() else LANES

load, _, repeat = sources(ROW_LANES)
