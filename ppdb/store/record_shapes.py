"""Whether a decoded record has the shape that docs/format.md gives it. A file with no checksums may hold anything."""

from typing import Any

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
    return type(record) is str


def is_description(meta: Any) -> bool:
    def has(items: Any, **kinds: Any) -> bool:
        return _all(items, dict) and all(_row([item.get(name) for name in kinds], *kinds.values()) for item in items)

    return (
        has([meta], languages=dict)
        and has(list(meta["languages"].values()), phrases=int, pairs=int)
        and has(meta.get("sources", []), name=str, sha256=str, credit=str, licence=str)
        # Earlier releases stored no terms.
        and all(type(source.get("terms", "")) is str for source in meta.get("sources", []))
        and has(meta.get("corpora", []), languages=list, read=int, dropped=dict, neural_pairs=int)
    )


def kept_pairs(corpus: dict[str, Any]) -> int:
    """How many sentence pairs were used, of one of the `corpora` in a database's description."""
    return corpus["read"] - sum(corpus.get("dropped", {}).values())
