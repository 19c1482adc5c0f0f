"""Labelling pairs, fitting the ranker on them, and judging its lists."""
