"""Readers of corpora and dictionaries."""
