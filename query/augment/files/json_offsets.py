"""Finding the character offsets in a JSON example, by the shapes that annotation tools give them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ppdb.query.augment.files.conll import are_tags
from ppdb.query.augment.files.json_source import Path

# Under these keys, a start and an end are a labelled span.
_SPAN_KEYS = {"entities", "ents", "spans", "mentions"}
_LABEL_KEYS = _SPAN_KEYS | {"label", "labels", "annotations", "predictions", "relations", "tokens", "sents"}
_START = re.compile(r"(?<![a-z])(?:start|begin)(?![a-z])|Start|Begin")
_OFFSET_WORDS = {"start", "begin", "offset", "offsets", "span", "spans", "indices"}
# A key with one of these words counts something else than characters.
_OTHER_UNITS = {"time", "timestamp", "date", "ms", "sec", "seconds", "year", "frame", "page", "line", "utc", "tz"}
_TOKEN_LISTS = ("tokens", "token", "words")
_DEEPEST = 50


class Offsets(NamedTuple):
    """A start and an end, and where each is written. SQuAD writes no end."""

    start: int
    end: int
    start_path: Path
    end_path: Path | None
    # What the example says that they hold.
    quote: str | None
    # Whether their keys show that they are a span's, and not times or the like.
    is_label: bool


class Unknown(NamedTuple):
    """Something that may point into the text in a way that isn't known. With no `numbers`, it surely does."""

    path: Path
    numbers: list[int]


def find_offsets(value: Any, path: Path = ()) -> Iterator[Offsets | Unknown]:
    if len(path) > _DEEPEST:
        return
    if isinstance(value, dict):
        yield from _in_object(value, path)
    elif isinstance(value, list):
        yield from _in_array(value, path)


def _is_number(value: Any) -> bool:
    return type(value) is int


def _in_object(fields: dict[str, Any], path: Path) -> Iterator[Offsets | Unknown]:
    if path and path != ("data",) and _has_own_text(fields):
        return
    if isinstance(fields.get("start"), str) and "startOffset" in fields:
        # Label Studio counts these from the start of an HTML element.
        yield Unknown((*path, "startOffset"), [])
        return
    found = [offsets for key in fields for offsets in _starting_at(key, fields, path)]
    yield from found
    read = {one[len(path)] for offsets in found for one in (offsets.start_path, offsets.end_path) if one}
    for key, value in fields.items():
        if key in read:
            continue
        if not (_is_number(value) and _names_offsets(key)):
            yield from find_offsets(value, (*path, key))
        elif "token" not in _words(key):
            yield Unknown((*path, key), [value])
        elif not found:
            # A span that is given only by its tokens' numbers.
            yield Unknown((*path, key), [])


def _has_own_text(fields: dict[str, Any]) -> bool:
    """Whether it is another example inside this one, whose offsets count from its own text."""
    has_spans = not _SPAN_KEYS.isdisjoint(fields) and "start" not in fields
    return "qas" in fields and "context" in fields or isinstance(fields.get("text"), str) and has_spans


def _starting_at(key: str, fields: dict[str, Any], path: Path) -> Iterator[Offsets]:
    """The offsets whose start is under this key: one, or Hugging Face's lists of starts, ends and texts."""
    if not _START.search(key) or _words(key) & {"token", *_OTHER_UNITS}:
        return
    end_key = _START.sub(lambda word: "End" if word[0].istitle() else "end", key)
    starts, ends = fields[key], fields.get(end_key)
    # The example's own text is no quote.
    quotes = fields.get("text") if path and path != ("data",) else None
    is_label = key == "answer_start" or bool(path) and not _LABEL_KEYS.isdisjoint([*path, *fields])
    places: list[Path] = [(n,) for n in range(len(starts))] if isinstance(starts, list) else [()]
    for place in places:
        start, end, quote = (_at(values, place) for values in (starts, ends, quotes))
        quote = quote if isinstance(quote, str) else None
        if is_label:
            start, end = _as_number(start), _as_number(end)
        if _is_number(start) and _is_number(end):
            yield Offsets(start, end, (*path, key, *place), (*path, end_key, *place), quote, is_label)
        elif _is_number(start) and quote is not None and key == "answer_start":
            yield Offsets(start, start + len(quote), (*path, key, *place), None, quote, is_label)


def _as_number(value: Any) -> Any:
    """A data frame or a form may have written 15 as 15.0 or "15"."""
    is_whole = isinstance(value, float) and value.is_integer()
    return int(value) if is_whole or isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value) else value


def _at(values: Any, place: Path) -> Any:
    if not place:
        return values
    return dict(enumerate(values)).get(int(place[0])) if isinstance(values, list) else None


def _in_array(values: list[Any], path: Path) -> Iterator[Offsets | Unknown]:
    key = next((key for key in reversed(path) if isinstance(key, str)), "")
    is_label = not _LABEL_KEYS.isdisjoint(path)
    if key in _SPAN_KEYS and len(values) == 3 and isinstance(values[2], str):
        values = [_as_number(values[0]), _as_number(values[1]), values[2]]
    numbers = [n for n, value in enumerate(values) if _is_number(value)]
    strings = [value for value in values if isinstance(value, str)]
    if len(numbers) == 2 and numbers[1] == numbers[0] + 1 and strings:
        # spaCy's and doccano's [start, end, label].
        first, second = numbers
        yield Offsets(values[first], values[second], (*path, first), (*path, second), None, is_label)
    elif numbers and (_names_offsets(key) or len(numbers) == 2 and not _SPAN_KEYS.isdisjoint(path)):
        yield Unknown(path, [values[n] for n in numbers])
    elif len(strings) > 1 and (key in _TOKEN_LISTS or "O" in strings and are_tags(strings)):
        yield Unknown(path, [])
    else:
        for n, value in enumerate(values):
            yield from find_offsets(value, (*path, n))


def _names_offsets(key: str) -> bool:
    return bool(_words(key) & _OFFSET_WORDS) and not _words(key) & _OTHER_UNITS


def _words(key: str) -> set[str]:
    """Those of a key in snake case or camel case."""
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+", key)}
