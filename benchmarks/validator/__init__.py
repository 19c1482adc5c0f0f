"""Fitting and scoring the validator, for pairs with no context."""
