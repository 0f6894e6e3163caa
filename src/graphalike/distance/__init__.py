"""Exact graph edit distance, with proofs or bounds."""
