"""`ppdb serve`: a JSON API and a page."""
