"""Marking the classes of the public API."""

from typing import TypeVar

Class = TypeVar("Class", bound=type)


def public(cls: Class) -> Class:
    """Pickles and tracebacks then name it as `ppdb.Name`, which stays when its private module moves."""
    cls.__module__ = "ppdb"
    return cls
