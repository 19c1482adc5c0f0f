"""Putting a user's pairs into a finished database, and taking others out."""
