"""`ppdb amend`: copy a database with the user's corrections in place of any earlier ones."""

from pathlib import Path
from typing import NamedTuple

from ppdb.public import public


@public
class AmendReport(NamedTuple):
    """What `ppdb.amend` did."""

    path: Path
    languages: dict[str, dict[str, int]]
    warnings: list[str]
