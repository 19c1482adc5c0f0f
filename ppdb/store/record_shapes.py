"""Whether a decoded record has the shape that docs/format.md gives it. A file with no checksums may hold anything."""

from typing import Any

MAX_KEY_BYTES = 511
_NUMBER = (int, float)


def _row(value: Any, *kinds: Any) -> bool:
    return type(value) is list and len(value) == len(kinds) and all(map(isinstance, value, kinds))


def _all(values: Any, kind: Any) -> bool:
    return type(values) is list and all(isinstance(value, kind) for value in values)


def is_record(kind: str, record: Any) -> bool:
    if kind == "entries":
        return (
            _row(record, list, list, list, int)
            and len(record[0]) == len(record[1]) == len(record[2])
            and {*map(type, record[0])} == {str}
            and {*map(type, record[1])} <= {int, float}
            and {*map(type, record[2])} == {int}
        )
    if kind == "details":
        return (
            _row(record, *[list] * 5)
            and len({*map(len, record)}) == 1
            and all(_all(column, _NUMBER) for column in record[:3])
            and all(_all(pivots, str) for pivots in record[3])
            and all(_row(counts, int, int, int) for counts in record[4])
        )
    if kind == "examples":
        return type(record) is list and all(_row(one, int, int, int, str, int, int) for one in record)
    if kind == "corrections":
        return type(record) is list and all(_row(one, str, str, str, str, str, bool) for one in record)
    if kind == "originals":
        return _row(record, *[bytes | None] * 3)
    return type(record) is str


def _has(items: Any, **kinds: Any) -> bool:
    return _all(items, dict) and all(_row([item.get(name) for name in kinds], *kinds.values()) for item in items)


def _describes_corrections(described: Any) -> bool:
    if not _has([described], files=list, languages=dict) or type(described.get("records", {})) is not dict:
        return False
    # Only an export's description has the records themselves.
    tables = list(described.get("records", {}).values())
    return (
        _has(described["files"], action=str, name=str)
        and _has(list(described["languages"].values()), added=int, blocked=int, blocked_phrases=int, entries=int)
        and _all(tables, dict)
        and all(0 < len(key.encode()) <= MAX_KEY_BYTES for table in tables for key in table)
        and all(is_record("corrections", record) for table in tables for record in table.values())
    )


def is_description(meta: Any) -> bool:
    return (
        _has([meta], languages=dict)
        and _has(list(meta["languages"].values()), phrases=int, pairs=int)
        and _has(meta.get("sources", []), name=str, sha256=str, credit=str, licence=str)
        # Earlier releases stored no terms.
        and all(type(source.get("terms", "")) is str for source in meta.get("sources", []))
        and _has(meta.get("corpora", []), languages=list, read=int, dropped=dict, neural_pairs=int)
        and ("corrections" not in meta or _describes_corrections(meta["corrections"]))
    )


def kept_pairs(corpus: dict[str, Any]) -> int:
    """How many sentence pairs were used, of one of the `corpora` in a database's description."""
    return corpus["read"] - sum(corpus.get("dropped", {}).values())
