"""The files that `ppdb augment` reads and writes back. `reading.py` chooses among the formats."""
