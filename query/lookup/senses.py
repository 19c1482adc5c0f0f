"""A list in groups by sense, each with its pivots and a name in the phrase's own language."""

from collections import Counter
from collections.abc import Sequence
from math import log

from ppdb.query.lookup import entries
from ppdb.query.lookup.stores import Found, Stores
from ppdb.records import Detail, Sense
from ppdb.text import width

_NAMED_PIVOTS = 3
# In a terminal's cells. A name gets no second paraphrase that would make it wider.
_NAME_WIDTH = 32


def named_senses(
    stores: Stores, found: Found, listed: Sequence[Detail], long_list: Sequence[Detail] | None = None
) -> list[Sense]:
    """`listed` in groups, in the order of their first paraphrases. No two have the same name.

    A name may take its second paraphrase from `long_list`, which by default is the stored one.
    """
    senses = _groups(listed)
    if long_list is None:
        long_list = entries.details(stores, found, min_score=0)
    uses: Counter[str] = Counter()
    for sense in senses:
        stored = [item for item in long_list if item.sense == sense.paraphrases[0].sense]
        name = _name(stores, found, sense.paraphrases, stored)
        # No paraphrase is in two senses, but one with a comma can read like two.
        uses[name] += 1
        sense.name = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return senses


def _name(stores: Stores, found: Found, shown: list[Detail], stored: list[Detail]) -> str:
    """The two most telling paraphrases, since each narrows the other's meaning. Those that are shown come first."""
    from difflib import get_close_matches

    shown_texts = {item.text for item in shown}
    of_this_sense = {found.key, *shown_texts, *(item.text for item in stored)}

    def merit(item: Detail) -> float:
        familiarity = log(2 + (item.frequency or 0))
        return item.score * familiarity * _share_of_own_list(stores, found.lang, item.text, of_this_sense)

    first, *others = sorted(shown, key=merit, reverse=True)
    unshown = [item for item in stored if item.text not in shown_texts and set(item.pos) & set(first.pos)]
    for second in others + sorted(unshown, key=merit, reverse=True):
        name = f"{first.text}, {second.text}"
        is_spelt_alike = get_close_matches(second.text, [first.text])
        if width(name) <= _NAME_WIDTH and not is_spelt_alike:
            return name
    return first.text


def _share_of_own_list(stores: Stores, lang: str, text: str, among: set[str]) -> float:
    """By score, with add-one smoothing. It is low for a word that has other senses too."""
    entry = stores.entry(lang, stores.key(text, lang))
    inside = sum(score for other, score in zip(entry.texts, entry.scores) if other in among)
    return (inside + 1) / (sum(entry.scores) + 2)


def _groups(listed: Sequence[Detail]) -> list[Sense]:
    groups: dict[int | None, list[Detail]] = {}
    for item in listed:
        groups.setdefault(item.sense, []).append(item)
    everywhere = _pivot_weights(listed)
    senses = []
    for members in groups.values():
        # A pivot marks a group well if it has much weight there, and little in the others.
        merits = {pivot: weight * weight / everywhere[pivot] for pivot, weight in _pivot_weights(members).items()}
        pivots = sorted(merits, key=lambda pivot: -merits[pivot])[:_NAMED_PIVOTS]
        senses.append(Sense(tuple(pivots), members))
    return senses


def _pivot_weights(listed: Sequence[Detail]) -> Counter[str]:
    """Each paraphrase has its pivots strongest first."""
    weights: Counter[str] = Counter()
    for item in listed:
        weights.update({pivot: 1 / rank for rank, pivot in enumerate(item.pivots, 1)})
    return weights
