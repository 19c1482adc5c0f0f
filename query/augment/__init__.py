"""Rewriting sentences with paraphrases."""
