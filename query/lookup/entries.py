"""From a stored entry to the paraphrases that pass a lookup's filters."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple, TypedDict

from ppdb import tags
from ppdb.choices import check_count
from ppdb.query.lookup.stores import Entry, Found, Stores
from ppdb.records import Detail


class Filters(TypedDict, total=False):
    """The keyword arguments that every lookup takes."""

    # With none, and no `entailment`, the list ends at the database's cut.
    min_score: float | None
    # Keep those known to be a noun, verb, adjective, adverb or other.
    pos: str | None
    # Let archaic, vulgar and derogatory paraphrases of a neutral phrase through.
    all_registers: bool
    # Keep those with one of these PPDB 2.0 labels.
    entailment: Collection[str] | None
    # Keep those that the corpora have more often than the phrase.
    simpler: bool


class _Columns(NamedTuple):
    """An entry's stored details, each list in rank order. Formats 1 and 2 lack the last two."""

    statistical: Sequence[float]
    neural: Sequence[float]
    dictionary: Sequence[float]
    pivots: Sequence[list[str]]
    counts: Sequence[list[int]]
    senses: Sequence[int] = ()
    frequencies: Sequence[int] = ()


def passing(
    stores: Stores,
    found: Found,
    k: int | None,
    min_score: float | None = None,
    pos: str | None = None,
    all_registers: bool = False,
    entailment: Collection[str] | None = None,
    simpler: bool = False,
) -> list[int]:
    """The first `k` positions in an entry that pass the filters."""
    check_count("k", k)
    wanted = 0 if pos is None else tags.pos_bit(pos)
    barred = 0 if all_registers else tags.ON_REQUEST
    labels = tags.entailment_bits(entailment) if entailment else None
    scores, cut = found.entry.scores, stores.by_language[found.lang].cut
    if cut and min_score is None and not labels:
        scores = scores[: cut.length(scores)]
    least = min_score or 0
    positions = [
        n
        for n, (score, tag) in enumerate(zip(scores, found.entry.tags))
        if score >= least and tag & (wanted | barred) == wanted and (not labels or tag & tags.ENTAILMENT in labels)
    ]
    if simpler:
        stores.require_senses_and_frequencies(found.lang, "--simpler")
        frequencies = _columns(stores, found).frequencies if positions else ()
        positions = [n for n in positions if frequencies[n] > found.entry.weight]
    return positions[:k]


def details(stores: Stores, found: Found, k: int | None = None, **filters: Any) -> list[Detail]:
    """The paraphrases that pass the filters, and after them the opposites if those are asked for."""
    listed = _details_at(stores, found, passing(stores, found, k, **filters))
    if tags.EXCLUSION in tags.entailment_bits(filters.get("entailment") or ()):
        listed += _opposites(stores, found, **filters)
    return listed[:k]


def _opposites(stores: Stores, found: Found, simpler: bool = False, **filters: Any) -> list[Detail]:
    """None is a paraphrase, so each has a score of 0."""
    stored = stores.opposites(found.lang, found.key)
    entry = Entry(stored.texts, [0.0] * len(stored.texts), stored.tags)
    return [
        Detail(
            stored.texts[n],
            0.0,
            *_tag_names(stored.tags[n]),
            statistical=0.0,
            neural=0.0,
            dictionary=0.0,
            pivots=(),
            counts=(0, 0, 0),
            sense=0,
            frequency=stored.frequencies[n],
        )
        for n in passing(stores, found._replace(entry=entry), None, **filters)
        if not simpler or stored.frequencies[n] > found.entry.weight
    ]


def _details_at(stores: Stores, found: Found, chosen: list[int]) -> list[Detail]:
    if not chosen:
        return []
    entry, columns = found.entry, _columns(stores, found)
    is_known = stores.has_senses_and_frequencies(found.lang)
    sense_numbers = {stored: number for number, stored in enumerate(dict.fromkeys(columns.senses), 1)}
    return [
        Detail(
            entry.texts[n],
            entry.scores[n],
            *_tag_names(entry.tags[n]),
            statistical=_rounded(columns.statistical[n]),
            neural=_rounded(columns.neural[n]),
            dictionary=_rounded(columns.dictionary[n]),
            pivots=tuple(columns.pivots[n]),
            counts=tuple(columns.counts[n]),
            sense=sense_numbers[columns.senses[n]] if is_known else None,
            frequency=columns.frequencies[n] if is_known else None,
            is_lemma=is_known and bool(entry.tags[n] & tags.LEMMA),
        )
        for n in chosen
    ]


def _columns(stores: Stores, found: Found) -> _Columns:
    store = stores.by_language[found.lang]
    record = store.get("details", found.lang, found.key)
    if not record or len(record[0]) != len(found.entry.texts):
        raise store.damaged(ValueError("an entry's details are missing"))
    return _Columns(*record)


def _rounded(probability: float) -> float:
    """To the digits that its 32 bits hold."""
    return float(f"{probability:.6g}")


@cache
def _tag_names(tag: int) -> tuple[tuple[str, ...], tuple[str, ...], str]:
    return tags.names(tag, tags.PARTS_OF_SPEECH), tags.names(tag, tags.REGISTERS), tags.entailment(tag)
