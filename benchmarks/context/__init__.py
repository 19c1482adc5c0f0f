"""Labelling, fitting and scoring the scorer of a candidate in a sentence."""
