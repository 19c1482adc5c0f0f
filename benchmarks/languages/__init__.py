"""How good the lists are in each language."""
