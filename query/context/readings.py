"""What a masked language model is asked about the candidates for a span, and the features that its answers give.

Each reading is a generator that yields its rows, is sent their answers, and returns its features. So the rows of many
spans can go through the model together.
"""

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ppdb.neural.rows import Answer, Question, Row
from ppdb.query.context.gaps import Gap
from ppdb.query.context.listing import Features

if TYPE_CHECKING:
    from ppdb.neural.masked import MaskedModel

Reading = Generator[list[Row], list[Answer], Features]

# No side of a span, and no span, is read for more subwords than this.
_MOST_SUBWORDS = 60
# A log-probability below this says no more than that the model wouldn't write the word.
_LEAST = -18.0


class Cut(NamedTuple):
    """A gap in subwords."""

    before: list[int]
    span: list[int]
    after: list[int]


def cut(model: "MaskedModel", gap: Gap) -> Cut:
    """A space goes with the word after it, as tokenisers expect."""
    before = gap.before.rstrip()
    space = " " if before != gap.before else ""
    span = model.subwords(space + gap.phrase, not before) or [model.mask]
    # The longest row is the glance's: the span, each side twice, a mask and the special subwords.
    room = model.positions - 1 - len(model.opening + model.between + model.closing)
    most = min(_MOST_SUBWORDS, room // 5)
    return Cut(model.subwords(before, True)[-most:] if before else [], span[:most], model.subwords(gap.after)[:most])


def read_together(model: "MaskedModel", readings: Sequence[Reading]) -> list[Features]:
    asked = [next(reading) for reading in readings]
    answers = iter(model.answer([row for rows in asked for row in rows]))
    found = []
    for reading, rows in zip(readings, asked):
        try:
            reading.send([next(answers) for _ in rows])
        except StopIteration as finished:
            found.append(finished.value)
    return found


def _held(values: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.maximum(values, _LEAST)


def at_a_glance(model: "MaskedModel", own: Cut, others: Sequence[Cut], parts_of_speech: np.ndarray) -> Reading:
    """Two rows serve all the candidates: the sentence with the span masked, alone and after the sentence as it is."""
    shown = [*model.opening, *own.before, *own.span, *own.after, *model.between]
    subwords = [subword for other in others for subword in other.span]
    at_phrase = len(model.opening) + len(own.before)
    questions = [Question(at_phrase, subwords), Question(len(shown) + len(own.before), subwords)]
    row = Row([*shown, *own.before, model.mask, *own.after, *model.closing], questions)
    alone = Row([*model.opening, *own.before, model.mask, *own.after, *model.closing], [Question(at_phrase, subwords)])
    paired, masked = yield [row, alone]

    lengths = np.array([len(other.span) for other in others])
    firsts = np.cumsum(lengths) - lengths
    vectors = model.static_vectors([own.span, *(other.span for other in others)])
    features = {
        "subwords": np.log(lengths),
        "one subword": lengths == 1,
        "phrase's subwords": np.full(len(others), np.log(len(own.span))),
        "same first subword": np.array([other.span[0] == own.span[0] for other in others]),
        "static cosine": vectors[1:] @ vectors[0],
    }
    names = ("at the phrase", "in the masked copy", "masked")
    for name, values in zip(names, [*paired.log_probabilities, *masked.log_probabilities]):
        features[f"first subword {name}"] = _held(values[firsts])
        features[f"mean subword {name}"] = np.add.reduceat(_held(values), firsts) / lengths
    # The candidates that the model expects say which part of speech the place calls for.
    expected = np.exp(features["mean subword in the masked copy"])
    called_for = expected @ parts_of_speech / expected.sum()
    return features | {"part of speech": np.log(0.05 + parts_of_speech @ called_for)}


def in_its_place(model: "MaskedModel", own: Cut, others: Sequence[Cut]) -> Reading:
    """A row for each candidate, with the subword on each side of it masked.

    A candidate that fits suggests those neighbours as well as the phrase does, which "tender" fails to do for "drink",
    and leaves the sentence's states much as they were.
    """
    cuts, opening, rows = [own, *others], len(model.opening), []
    for one in cuts:
        subwords = [*model.opening, *one.before, *one.span, *one.after, *model.closing]
        start = opening + len(one.before)
        places = [start - 1] * bool(one.before) + [start + len(one.span)] * bool(one.after)
        masked = [model.mask if n in places else subword for n, subword in enumerate(subwords)]
        rows.append(Row(masked, [Question(place, [subwords[place]]) for place in places], wants_states=True))
    answers = yield rows

    spans, sides = [], []
    shared_before = opening + min(len(one.before) for one in cuts)
    for one, answer in zip(cuts, answers):
        assert answer.states is not None
        start = opening + len(one.before)
        end = start + len(one.span)
        mean = answer.states[start:end].mean(0)
        spans.append(mean / np.linalg.norm(mean))
        sides.append(np.concatenate([answer.states[start - shared_before : start], answer.states[end:]]))
    drifts = np.array([1 - (states * sides[0]).sum(1) for states in sides[1:]]).clip(1e-4)
    neighbours = _held(np.array([[float(found[0]) for found in answer.log_probabilities] for answer in answers]))
    changes = neighbours[1:] - neighbours[0]
    return {
        "cosine in place": np.array(spans[1:]) @ spans[0],
        "drift of the other words": np.log(drifts.sum(1)),
        "neighbours": changes.sum(1),
        "worse neighbour": changes.min(1, initial=0),
    }


def masked_whole(model: "MaskedModel", own: Cut, others: Sequence[Cut]) -> Reading:
    """A row for each length of candidate, with a mask for each subword."""
    groups: dict[tuple[tuple[int, ...], int], list[int]] = {}
    cuts = [own, *others]
    for n, one in enumerate(cuts):
        groups.setdefault((tuple(one.before), len(one.span)), []).append(n)
    rows = []
    for (before, length), members in groups.items():
        start = len(model.opening) + len(before)
        questions = [Question(start + i, [cuts[n].span[i] for n in members]) for i in range(length)]
        rows.append(Row([*model.opening, *before, *[model.mask] * length, *own.after, *model.closing], questions))
    answers = yield rows

    means, totals = np.zeros(len(cuts)), np.zeros(len(cuts))
    for members, answer in zip(groups.values(), answers):
        values = _held(np.array(answer.log_probabilities))
        means[members], totals[members] = values.mean(0), np.maximum(values.sum(0), 2 * _LEAST)
    return {
        "masked, mean": means[1:],
        "masked, in all": totals[1:],
        "masked, beside the phrase": np.minimum(totals[1:] - totals[0], 0),
    }
