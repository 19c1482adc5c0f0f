"""The entries of some phrases and of their forms, as a table with a row for each paraphrase.

Its columns are the fields of `Listed`, with `pivots` and `counts` already packed, and those of the entry: `key`,
`weight`, `is_derived` for a form's, and `opens`, which is true in its first row. A form may have another entry's key,
so nothing more is packed until all the rows of a key have met, in `records`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.rank import models
from ppdb.builders.rank.forms import Form, in_the_plural, inflected
from ppdb.builders.rank.scoring import GOOD
from ppdb.builders.rank.selection import is_in_the_tail
from ppdb.builders.runtime.groups import places_in_runs
from ppdb.builders.runtime.ragged import python_texts, starts_of
from ppdb.lang import Language
from ppdb.store.reader import MAX_KEY_BYTES
from ppdb.store.writer import SCORE_DIGITS
from ppdb.tags import CONJUGATION, ENTAILMENT, EQUIVALENCE, LEMMA, NOUN

# People type a hyphenated compound with spaces too, though "has been" is then something else.
_HYPHENATED = re.compile(r"\w\w+(-\w\w+)+")
# Forms are most of a database, so only the paraphrases with this score are inflected, or else the first few.
_INFLECTED_FLOOR, _LEAST_INFLECTED = 0.2, 4


class Phrases(NamedTuple):
    """Some phrases, and where each one's list starts in a table of paraphrases."""

    keys: list[str]
    # As each one is written before it is inflected.
    lemmas: list[str]
    tags: np.ndarray
    weights: np.ndarray
    starts: np.ndarray
    # Whether its forms get entries, and whether its rarer ones do too.
    inflects: np.ndarray
    is_in_use: np.ndarray


class OwnRows(NamedTuple):
    """The phrases' own entries, and what inflecting them needs: each paraphrase as a lemma, and its whole tag."""

    table: pa.Table
    phrases: Phrases
    lemmas: list[str]
    tags: list[int]


class FormRows(NamedTuple):
    """The entries of some forms, with a row for each paraphrase."""

    # For each form, its key and the number of its phrase.
    keys: list[str]
    bases: np.ndarray
    # For each row, its form, the row of the phrase's own entry that it comes from, and its text.
    owners: np.ndarray
    rows: np.ndarray
    texts: pa.Array
    is_lemma: np.ndarray


def own_rows(known: Language, phrases: Phrases, listed: pa.Table) -> OwnRows:
    owners = np.repeat(np.arange(len(phrases.keys)), np.diff(phrases.starts))
    texts, tags = python_texts(listed["text"]), listed["tag"].to_numpy()
    written = list(texts)
    rows = np.flatnonzero(tags & CONJUGATION)
    for row, tag, phrase_tag in zip(rows.tolist(), tags[rows].tolist(), phrases.tags[owners[rows]].tolist()):
        written[row] = known.beside(texts[row], tag, phrase_tag)
    for n in np.flatnonzero(phrases.tags & NOUN).tolist():
        if known.is_plural(phrases.keys[n]):
            own = slice(phrases.starts[n], phrases.starts[n + 1])
            written[own] = in_the_plural(known, phrases.keys[n], written[own], tags[own].tolist())
    table = with_columns(
        listed,
        text=pa.array(written, pa.string()),
        tag=tags & ~CONJUGATION,
        **_of_entries(phrases.keys, phrases.weights, np.diff(phrases.starts), is_derived=False),
    )
    return OwnRows(table, phrases, texts, tags.tolist())


def with_forms(known: Language, own: OwnRows, score: Callable[[FormRows], np.ndarray] | None) -> pa.Table:
    """The rows, and those of the phrases' other spellings and forms. With no `score`, a form keeps its lemma's."""
    respelt, forms = _form_rows(own, list(_respellings(known, own))), form_rows(known, own)
    return pa.concat_tables([own.table, _derived(own, respelt, None), _derived(own, forms, score)])


def storable(table: pa.Table) -> pa.Table:
    return table.filter(pc.less_equal(pc.binary_length(table["key"]), MAX_KEY_BYTES))


def with_columns(table: pa.Table, **columns: np.ndarray | pa.Array) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns)) | columns)


def _of_entries(keys: Sequence[str], weights: np.ndarray, lengths: np.ndarray, is_derived: bool) -> dict[str, pa.Array]:
    owners = np.repeat(np.arange(len(keys)), lengths)
    return {
        "key": pa.array(keys, pa.string()).take(owners),
        "weight": weights.round().astype(np.int64)[owners],
        "is_derived": np.full(len(owners), is_derived),
        "opens": np.diff(owners, prepend=-1) > 0,
    }


def _respellings(known: Language, own: OwnRows) -> Iterator[tuple[int, Form]]:
    """Each with the number of its phrase."""
    for n, (key, (start, end)) in enumerate(zip(own.phrases.keys, pairwise(own.phrases.starts.tolist()))):
        is_compound = "-" in key and known.space and _HYPHENATED.fullmatch(key)
        if is_compound and not known.function_words >= {*key.split("-")}:
            texts = python_texts(own.table["text"][start:end])
            yield n, Form(key.replace("-", " "), {text: place for place, text in enumerate(texts)})


def form_rows(known: Language, own: OwnRows) -> FormRows:
    phrases, numbered = own.phrases, []
    starts, tags, is_in_use = phrases.starts.tolist(), phrases.tags.tolist(), phrases.is_in_use.tolist()
    likely = np.diff(starts_of(own.table["score"].to_numpy() >= _INFLECTED_FLOOR)[phrases.starts]).tolist()
    for n in np.flatnonzero(phrases.inflects).tolist():
        rows = slice(starts[n], min(starts[n] + max(likely[n], _LEAST_INFLECTED), starts[n + 1]))
        forms = inflected(known, phrases.lemmas[n], tags[n], own.lemmas[rows], own.tags[rows], is_in_use[n])
        numbered += [(n, form) for form in forms]
    return _form_rows(own, numbered)


def _form_rows(own: OwnRows, numbered: list[tuple[int, Form]]) -> FormRows:
    bases, forms = np.array([n for n, _ in numbered], int), [form for _, form in numbered]
    matching = np.array([len(form.matching) for form in forms], int)
    lengths = matching + np.array([len(form.unchanged) for form in forms], int)
    owners = np.repeat(np.arange(len(forms)), lengths)
    places = chain.from_iterable(some for form in forms for some in (form.matching.values(), form.unchanged))
    rows = own.phrases.starts[bases][owners] + np.fromiter(places, np.int64)
    is_lemma = np.arange(len(owners)) >= (starts_of(lengths)[:-1] + matching)[owners]
    in_form = pa.array([text for form in forms for text in form.matching], pa.string())
    texts = pc.replace_with_mask(own.table["text"].take(rows).combine_chunks(), pa.array(~is_lemma), in_form)
    return FormRows([form.key for form in forms], bases, owners, rows, texts, is_lemma)


def _derived(own: OwnRows, forms: FormRows, score: Callable[[FormRows], np.ndarray] | None) -> pa.Table:
    """A form's entry has half the frequency of its base form's, and so do the paraphrases in it."""
    rows = own.table.take(forms.rows)
    scores, tags = rows["score"].to_numpy(), rows["tag"].to_numpy() | np.int32(LEMMA) * forms.is_lemma
    if score and len(rows):
        scores = rounded(score(forms))
        is_doubtful = (tags & ENTAILMENT == EQUIVALENCE) & (scores < models.model(models.PAIRS).threshold(GOOD))
        tags[is_doubtful] &= ~ENTAILMENT
    # The lemmas come last, so none has a higher score than a paraphrase before it.
    lowest = np.ones(len(forms.keys))
    np.minimum.at(lowest, forms.owners[~forms.is_lemma], scores[~forms.is_lemma])
    scores = np.where(forms.is_lemma, np.minimum(scores, lowest[forms.owners]), scores)

    table = with_columns(rows, text=forms.texts, score=scores, tag=tags, frequency=rows["frequency"].to_numpy() // 2)
    order = np.lexsort((forms.is_lemma, -scores, forms.owners))
    if score:
        order = order[~is_in_the_tail(places_in_runs(forms.owners), scores[order])]
    lengths, weights = np.bincount(forms.owners[order], minlength=len(forms.keys)), own.phrases.weights[forms.bases] / 2
    return with_columns(table.take(order), **_of_entries(forms.keys, weights, lengths, is_derived=True))


def rounded(scores: np.ndarray) -> np.ndarray:
    """As they are stored."""
    scale = 10 ** (SCORE_DIGITS - 1 - np.floor(np.log10(scores)))
    return np.round(scores * scale) / scale
