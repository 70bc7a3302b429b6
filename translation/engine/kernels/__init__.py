"""Support for the code that Numba compiles."""
