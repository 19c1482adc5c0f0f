"""One loaded copy of a model for all its users, which is freed when the last of them goes."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from ppdb.neural import devices

Model = TypeVar("Model")

_LOADED: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


def shared(load: Callable[..., Model], *settings: str) -> Model:
    """The model that is in use with these settings, or else a new one. No setting may be "auto"."""
    key = load, *settings
    with devices.EXCLUSIVE:
        return _LOADED.get(key) or _LOADED.setdefault(key, load(*settings))
