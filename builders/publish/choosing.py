"""Which of a phrase's sightings become its examples."""

import numpy as np
import pyarrow as pa

from ppdb.builders.publish.sightings import INFLECTED
from ppdb.builders.runtime import packing
from ppdb.builders.runtime.groups import Groups, by_equality, by_number, by_text, places_in_runs
from ppdb.builders.runtime.ragged import python_texts, starts_of

# A phrase keeps sentences for this many of its pivots, and for this many phrases that share a translation with it.
BY_PIVOT, BY_TRANSLATION = 4, 6
# A translation and pivot that are seen more often than this make too many pairs.
_MOST_TWINS = 12
# Of two sightings, the better one is the lower in these columns.
_ORDER = ("cost", "translation", "sentence", "first", "last")


def best_by_pivot(sightings: pa.Table) -> pa.Table:
    """One row for each phrase and pivot, with the sum of their `uses`. A table that has none counts its rows."""
    groups = by_equality(sightings["key"])[0].within(by_equality(sightings["other"])[0])
    uses = groups.sums(sightings["uses"].to_numpy() if "uses" in sightings.column_names else None)
    best = groups.best_row(*(-sightings[name].to_numpy() for name in _ORDER))
    return sightings.select(["key", "other", *_ORDER]).take(best).append_column("uses", [uses.astype(np.int32)])


def twins(sightings: pa.Table) -> pa.Table:
    """Each sighting beside that of another phrase, in a different sentence with the same translation and pivot."""
    groups = by_number(sightings["translation"].to_numpy()).within(by_equality(sightings["other"])[0])
    sizes, order = groups.sums(), np.argsort(groups.of_rows)
    partners = np.where(sizes <= _MOST_TWINS, sizes, 0)[groups.of_rows]
    ones = np.repeat(np.arange(len(sightings)), partners)
    others = order[starts_of(sizes)[groups.of_rows[ones]] + places_in_runs(ones)]

    sentences, (keys, texts) = sightings["sentence"].to_numpy(), by_equality(sightings["key"])
    differ = (sentences[ones] != sentences[others]) & (keys.of_rows[ones] != keys.of_rows[others])
    ones, others = ones[differ], others[differ]
    both = zip(python_texts(texts.take(keys.of_rows[ones])), python_texts(texts.take(keys.of_rows[others])))
    are_apart = np.array([one not in other and other not in one for one, other in both], bool)
    beside = sightings.take(others[are_apart])
    found = sightings.take(ones[are_apart])
    return found.append_column("twin", beside["key"]).append_column("twin_cost", beside["cost"])


def choose(by_pivot: pa.Table, twinned: pa.Table) -> pa.Table:
    """The examples of some phrases, in the order in which they are stored."""
    best = best_by_pivot(by_pivot)
    both = pa.concat_tables([_commonest_pivots(best), _commonest_twins(twinned).select(best.column_names)])
    keys, pivots = (by_text(both[name])[0].of_rows for name in ("key", "other"))
    costs, translations, sentences, firsts, lasts = (both[name].to_numpy() for name in _ORDER)
    uses, is_inflected = both["uses"].to_numpy(), costs >= INFLECTED
    # An example that was chosen several times is kept where it first comes.
    example = translations, pivots, lasts, firsts, sentences
    order = np.lexsort((-uses, *example, is_inflected, keys))
    is_new = np.zeros(len(order), bool)
    for column in (*example, is_inflected, keys):
        is_new |= places_in_runs(column[order]) == 0
    order = order[is_new]
    return both.take(order[np.lexsort((-uses[order], is_inflected[order], keys[order]))])


def _commonest_pivots(best: pa.Table) -> pa.Table:
    keys, _ = by_equality(best["key"])
    is_crowded = (keys.sums() > BY_PIVOT)[keys.of_rows]
    crowded = best.filter(is_crowded)
    ties = (by_text(crowded["other"])[0].of_rows, *(crowded[name].to_numpy() for name in reversed(_ORDER)))
    worth = -crowded["uses"].to_numpy(), crowded["cost"].to_numpy() >= INFLECTED
    kept = _first(keys.take(np.flatnonzero(is_crowded)), BY_PIVOT, *ties, *worth)
    return pa.concat_tables([best.filter(~is_crowded), crowded.take(kept)])


def _commonest_twins(twinned: pa.Table) -> pa.Table:
    keys, _ = by_equality(twinned["key"])
    others, _ = by_text(twinned["twin"])
    pairs = keys.within(others)
    costs, translations, sentences, firsts, lasts = (twinned[name].to_numpy() for name in _ORDER)
    pivots = by_text(twinned["other"])[0].of_rows
    measures = costs + twinned["twin_cost"].to_numpy(), translations, pivots, sentences, firsts, lasts, costs
    best = pairs.best_row(*(-measure for measure in measures))
    kept = best[_first(keys.take(best), BY_TRANSLATION, others.of_rows[best], -pairs.sums())]
    return twinned.take(kept).append_column("uses", [np.zeros(len(kept), np.int32)])


def _first(groups: Groups, most: int, *measures: np.ndarray) -> np.ndarray:
    """The first rows of each group, in the order that `np.lexsort` gives the measures."""
    order = np.lexsort((*measures, groups.of_rows))
    return order[places_in_runs(groups.of_rows[order]) < most]


def packed(chosen: pa.Table) -> pa.Table:
    """What `ppdb.store.writer.pack_examples` gives for each key."""
    groups, keys = by_equality(chosen["key"])
    fields = [chosen[name] for name in ("sentence", "first", "last", "other", "translation")]
    occurrences = packing.tuples(*map(packing.values, (*fields, chosen["cost"].to_numpy() >= INFLECTED)))
    return pa.table({"key": keys.cast(pa.binary()), "value": packing.lists(occurrences, starts_of(groups.sums()))})
