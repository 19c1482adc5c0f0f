"""Reading the rows of a JSON Lines or Parquet export. A malformed one raises ValueError with what is wrong.

A row needs only `lang`, `phrase`, `paraphrase` and `score`, so that it is easy to add one.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgpack

from ppdb import tags
from ppdb.builders.imports.formats import Pair
from ppdb.errors import InputError
from ppdb.io import exchange
from ppdb.io.json_lines import parse_object
from ppdb.io.lines import SURROGATE
from ppdb.store.cut import Cut
from ppdb.store.record_shapes import is_description
from ppdb.text import language_code

Row = dict[str, Any]
# Sums of rounded probabilities can pass 1 by a little.
_MOST_SCORE = 1.01
_MOST_NUMBER = 1 << 53


class Stored(NamedTuple):
    """What a row has beyond a `Pair`'s fields."""

    # The fields of a `Listed` that follow its tag.
    details: Sequence[Any]
    phrase_frequency: int
    # The phrase's record in the table of opposites.
    opposites: bytes | None


def pack_stored(stored: Stored) -> bytes:
    return msgpack.packb(stored)


def unpack_stored(packed: bytes) -> Stored:
    return Stored(*msgpack.unpackb(packed))


def parse_row(row: Row) -> Pair:
    for name in ("lang", "phrase", "paraphrase", "score"):
        if row.get(name) is None:
            raise ValueError(f'it has no "{name}"')
    counts = [_whole(count, "counts") for count in _list(row, "counts")] or [0, 0, 0]
    if len(counts) != 3:
        raise ValueError('"counts" is not three numbers')
    details = (
        *(float(_number(row.get(name), name)) for name in ("statistical", "neural", "dictionary")),
        [_text(pivot, "pivots") for pivot in _list(row, "pivots")],
        counts,
        _whole(row.get("sense"), "sense"),
        _whole(row.get("frequency"), "frequency"),
    )
    stored = Stored(details, _whole(row.get("phrase_frequency"), "phrase_frequency"), _opposites(row))
    return Pair(
        _text(row["phrase"], "phrase"),
        _text(row["paraphrase"], "paraphrase"),
        float(_number(row["score"], "score", _MOST_SCORE)),
        _tag(row),
        lang=language_code(_text(row["lang"], "lang").strip()),
        stored=pack_stored(stored),
    )


def _tag(row: Row) -> int:
    tag = _bits(_list(row, "pos"), tags.PARTS_OF_SPEECH, "a part of speech")
    tag |= _bits(_list(row, "register"), tags.REGISTERS, "a register")
    if label := row.get("entailment"):
        tag |= _bits([label], tags.ENTAILMENTS, "an entailment label")
    if _flag(row, "is_lemma"):
        tag |= tags.LEMMA
    if _flag(row, "on_request"):
        tag |= tags.ON_REQUEST
    return tag


def _bits(names: list[Any], bits: Mapping[str, int], what: str) -> int:
    tag = 0
    for name in names:
        if not isinstance(name, str) or name not in bits:
            raise ValueError(f"{str(name)[:30]!r} is not {what}")
        tag |= bits[name]
    return tag


def _opposites(row: Row) -> bytes | None:
    opposites = _list(row, "opposites")
    if not opposites:
        return None
    if not all(isinstance(one, dict) for one in opposites):
        raise ValueError('"opposites" is not a list of objects')
    texts = [_text(one.get("text"), "opposites") for one in opposites]
    their_tags = [_tag(one) & ~tags.ENTAILMENT | tags.EXCLUSION for one in opposites]
    return msgpack.packb([texts, their_tags, [_whole(one.get("frequency"), "frequency") for one in opposites]])


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str) or SURROGATE.search(value):
        raise ValueError(f'"{name}" has {str(value)[:30]!r} where text belongs')
    return value


def _number(value: Any, name: str, most: float = _MOST_NUMBER) -> float:
    """A missing one is 0."""
    if value is None:
        return 0
    if type(value) not in (int, float) or not 0 <= value <= most:
        kind = "a probability" if most == _MOST_SCORE else "a number from 0 up"
        raise ValueError(f'"{name}" has {repr(value)[:30]} where {kind} belongs')
    return value


def _whole(value: Any, name: str) -> int:
    """pandas writes 3.0 for 3 in a column that has gaps."""
    return round(_number(value, name))


def _flag(row: Row, name: str) -> bool:
    if row.get(name) not in (None, False, True):
        raise ValueError(f'"{name}" is neither true nor false')
    return bool(row.get(name))


def _list(row: Row, name: str) -> list[Any]:
    value = row.get(name)
    if not isinstance(value, list | None):
        raise ValueError(f'"{name}" is not a list')
    return value or []


def parse_description(text: Any) -> Row:
    """A row's `database`, checked so that the file that stores it will open."""
    described = parse_object(text) if isinstance(text, str) else None
    if described is None or not _is_sound(described):
        raise ValueError('"database" is not as ppdb export wrote it')
    return {name: value for name, value in described.items() if name not in exchange.FILE_FACTS}


def _is_sound(described: Row) -> bool:
    try:
        msgpack.packb(described)
        cut = Cut(**described["cut"]) if described.get("cut") else ()
        corpora = described.get("corpora", ())
        return (
            is_description({**described, "languages": {}})
            and all(map(math.isfinite, cut))
            and all(isinstance(described.get(name, ""), str) for name in ("method", "origin"))
            and all(isinstance(lang, str) for corpus in corpora for lang in corpus["languages"])
            and all(isinstance(count, int) for corpus in corpora for count in corpus["dropped"].values())
        )
    except (TypeError, ValueError, OverflowError):
        return False


def merge_descriptions(descriptions: list[Row], name: str) -> Row:
    """One export may hold the languages of several files."""
    if not descriptions:
        return {}
    merged = dict(descriptions[0])
    if any(one.get("cut") != merged.get("cut") for one in descriptions):
        raise InputError(
            f"{name} has languages from databases whose scores differ in kind; export and import each with its --lang"
        )
    for field in ("sources", "corpora"):
        merged[field] = list(merged.get(field, ()))
        for one in descriptions[1:]:
            merged[field] += [item for item in one.get(field, ()) if item not in merged[field]]
    return merged
