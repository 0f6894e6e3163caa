"""Measuring ways of ranking against edit distances."""
