"""The rules of the method. The steps are compiled kernels."""
