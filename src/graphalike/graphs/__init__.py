"""Graphs as flat arrays, and their conversion from other libraries."""
