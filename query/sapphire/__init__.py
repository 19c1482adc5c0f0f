"""SAPPHIRE: phrase alignment within one language (Yoshinaka, Kajiwara and Arase 2020)."""
