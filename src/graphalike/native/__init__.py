"""Numba extensions that the solver is written in: structs, SIMD lanes and a clock."""
