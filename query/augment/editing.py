"""Drawing a sentence's edits from what may stand at each of its places."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from ppdb.lang import Language
from ppdb.lang.records import Place
from ppdb.public import public
from ppdb.query.context.gaps import in_case_of
from ppdb.records import Paraphrase

# A start and an end, in characters.
Span = tuple[int, int]


@public
class Edit(NamedTuple):
    """`old`, at `start:end` of the original, became `new`. An article or a possessive that follows suit scores 1."""

    start: int
    end: int
    old: str
    new: str
    score: float


@public
class Rewritten(NamedTuple):
    """A sentence after its edits, whose offsets count characters."""

    text: str
    edits: list[Edit]

    def moved(self, offset: int) -> int:
        """Where an offset of the original sentence now is. One inside an edit goes to the start of the new text.

        >>> ppdb.Augmenter(db, min_score=0.7).rewrite("It was creepy in Kyoto.").moved(17)
        16
        """
        offset = next((edit.start for edit in self.edits if edit.start < offset < edit.end), offset)
        return offset + sum(len(edit.new) - len(edit.old) for edit in self.edits if edit.end <= offset)


class Passage(NamedTuple):
    """A text to rewrite, and what its labels demand: spans to `keep` as they are, and a test for each edit."""

    text: str
    keep: Sequence[Span] = ()
    allows: Callable[[Edit], bool] = lambda edit: True


class Option(NamedTuple):
    """A place in a sentence, and what may stand there, best first."""

    place: Place
    paraphrases: list[Paraphrase]


def draw(
    text: str, known: Language, options: Sequence[Option], rate: float, chance: Random, judged: bool
) -> list[Edit]:
    """`judged` says that the scores are the context scorer's."""
    wanted = _how_many(text, known, rate, chance)
    weight = _judged_weight if judged else _weight

    def turn(option: Option) -> tuple[bool, bool, float]:
        """Vetted replacements are drawn first, and after that the surer ones are likelier."""
        place = option.place
        return place.alone, not place.vetted, chance.expovariate(weight(place, option.paraphrases[0]))

    edits: list[Edit] = []
    # An edit also takes the offset just after it, so that no two touch.
    taken: set[int] = set()
    for place, listed in sorted(options, key=turn):
        if not wanted or place.alone and edits:
            break
        [paraphrase] = chance.choices(listed, [weight(place, item) for item in listed])
        made = edits_for(text, known, place, paraphrase)
        offsets = {offset for edit in made for offset in range(edit.start, edit.end + 1)}
        if taken.isdisjoint(offsets):
            taken |= offsets
            edits += made
            wanted -= 1
    return sorted(edits)


def edits_for(text: str, known: Language, place: Place, paraphrase: Paraphrase) -> list[Edit]:
    """The edit that puts the paraphrase in, and those of the neighbours that must agree with it."""
    old, new = text[place.start : place.end], paraphrase.text
    edits = [Edit(place.start, place.end, old, in_case_of(old, new, known), paraphrase.score)]
    for other in known.agreement(text, place.start, new), known.agreement_after(text, place.end, new):
        if other:
            edits.append(Edit(other.start, other.end, text[other.start : other.end], other.text, 1.0))
    return edits


def applied(text: str, edits: list[Edit]) -> Rewritten:
    pieces = []
    done = 0
    for edit in edits:
        pieces += [text[done : edit.start], edit.new]
        done = edit.end
    return Rewritten("".join(pieces) + text[done:], edits)


def _how_many(text: str, known: Language, rate: float, chance: Random) -> int:
    """The rate's share of the words, rounded at random, and at least one."""
    if not rate:
        return 0
    words = len(known.units(text)) / known.units_in_a_word
    return max(1, int(rate * words + chance.random()))


def _weight(place: Place, paraphrase: Paraphrase) -> float:
    """Never 0, since it serves as a rate."""
    return paraphrase.score ** (1 if place.vetted else 4) + 1e-300


def _judged_weight(place: Place, paraphrase: Paraphrase) -> float:
    """The scorer's scores crowd just under 1, where their odds tell them apart."""
    return (paraphrase.score / (1.001 - paraphrase.score)) ** 4 + 1e-300
