"""From ranked lists to packed entries, a column at a time.

The entries of a phrase and of its forms are a table with a row for each paraphrase. Its columns are the fields of
`Listed`, with `pivots` and `counts` already packed, and those of the entry: `key`, `weight`, `is_derived` for a form's,
and `opens`, which is true in its first row. A form may have another entry's key, so nothing more is packed until all
the rows of a key have met.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.rank.forms import Form, Offered, inflected, merge
from ppdb.builders.runtime import buckets, packing
from ppdb.builders.runtime.groups import Groups, by_text
from ppdb.builders.runtime.ragged import python_texts, starts_of, write_table
from ppdb.lang import Language, language
from ppdb.store.reader import MAX_KEY_BYTES
from ppdb.store.writer import SCORE_DIGITS
from ppdb.tags import CONJUGATION, LEMMA

# People type a hyphenated compound with spaces too, though "has been" is then something else.
_HYPHENATED = re.compile(r"\w\w+(-\w\w+)+")
_PROBABILITIES = ("statistical", "neural", "dictionary")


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


def entry_rows(known: Language, phrases: Phrases, listed: pa.Table, with_forms: bool) -> pa.Table:
    owners = np.repeat(np.arange(len(phrases.keys)), np.diff(phrases.starts))
    texts, tags = python_texts(listed["text"]), listed["tag"].to_numpy()
    written = list(texts)
    rows = np.flatnonzero(tags & CONJUGATION)
    for row, tag, phrase_tag in zip(rows.tolist(), tags[rows].tolist(), phrases.tags[owners[rows]].tolist()):
        written[row] = known.beside(texts[row], tag, phrase_tag)
    own = _with(
        listed,
        text=pa.array(written, pa.string()),
        tag=tags & ~CONJUGATION,
        **_of_entries(phrases.keys, phrases.weights, np.diff(phrases.starts), is_derived=False),
    )
    forms = list(_forms(known, phrases, texts, tags.tolist(), written)) if with_forms else []
    table = pa.concat_tables([own, _form_rows(phrases, own, forms)]) if forms else own
    return table.filter(pc.less_equal(pc.binary_length(table["key"]), MAX_KEY_BYTES))


def _with(table: pa.Table, **columns: np.ndarray | pa.Array) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns)) | columns)


def _of_entries(keys: Sequence[str], weights: np.ndarray, lengths: np.ndarray, is_derived: bool) -> dict[str, pa.Array]:
    owners = np.repeat(np.arange(len(keys)), lengths)
    return {
        "key": pa.array(keys, pa.string()).take(owners),
        "weight": weights.round().astype(np.int64)[owners],
        "is_derived": np.full(len(owners), is_derived),
        "opens": np.diff(owners, prepend=-1) > 0,
    }


def _forms(
    known: Language, phrases: Phrases, texts: list[str], tags: list[int], written: list[str]
) -> Iterator[tuple[int, Form]]:
    """Each form, after the number of its phrase."""
    lists = pairwise(phrases.starts.tolist())
    marks = zip(phrases.tags.tolist(), phrases.inflects.tolist(), phrases.is_in_use.tolist())
    for n, (key, (start, end), (tag, inflects, is_in_use)) in enumerate(zip(phrases.keys, lists, marks)):
        is_compound = "-" in key and known.space and _HYPHENATED.fullmatch(key)
        if is_compound and not known.function_words >= {*key.split("-")}:
            yield n, Form(key.replace("-", " "), {text: place for place, text in enumerate(written[start:end])})
        if inflects:
            for form in inflected(known, phrases.lemmas[n], tag, texts[start:end], tags[start:end], is_in_use):
                yield n, form


def _form_rows(phrases: Phrases, own: pa.Table, numbered: list[tuple[int, Form]]) -> pa.Table:
    """A form's entry has half the frequency of its base form's, and so do the paraphrases in it."""
    bases, forms = np.array([n for n, _ in numbered]), [form for _, form in numbered]
    matching = np.array([len(form.matching) for form in forms])
    lengths = matching + [len(form.unchanged) for form in forms]
    owners, starts = np.repeat(np.arange(len(forms)), lengths), starts_of(lengths)
    places = chain.from_iterable(some for form in forms for some in (form.matching.values(), form.unchanged))
    rows = own.take(phrases.starts[bases][owners] + np.fromiter(places, np.int64))

    is_lemma = np.arange(len(owners)) >= (starts[:-1] + matching)[owners]
    in_form = pa.array([text for form in forms for text in form.matching], pa.string())
    # The lemmas come last, so none has a higher score than the paraphrase before them.
    scores = rows["score"].to_numpy()
    most = np.where(matching > 0, scores[starts[:-1] + matching - 1], 1)[owners]
    return _with(
        rows,
        text=pc.replace_with_mask(rows["text"].combine_chunks(), pa.array(~is_lemma), in_form),
        score=np.where(is_lemma, np.minimum(scores, most), scores),
        tag=rows["tag"].to_numpy() | np.int32(LEMMA) * is_lemma,
        frequency=rows["frequency"].to_numpy() // 2,
        **_of_entries([form.key for form in forms], phrases.weights[bases] / 2, lengths, is_derived=True),
    )


def rounded(scores: np.ndarray) -> np.ndarray:
    """As they are stored."""
    scale = 10 ** (SCORE_DIGITS - 1 - np.floor(np.log10(scores)))
    return np.round(scores * scale) / scale


def pack_bucket(output: Path, dealt: Sequence[Path], bucket: int, lang: str, keep: int) -> None:
    """Write the fields of a `Record` for each key of the bucket, in order."""
    table = buckets.gather(dealt, bucket)
    opens = table["opens"].to_numpy()
    entries, keys = by_text(table["key"].filter(opens))
    of_rows = entries.of_rows[np.cumsum(opens) - 1]
    weights = entries.sums(table["weight"].to_numpy()[opens]).astype(np.int64)

    # The files come in the order of their phrases, so a key's own list is followed by its base forms' in order.
    order = np.argsort(2 * of_rows + table["is_derived"].to_numpy(), kind="stable")
    is_contested = (entries.sums() > 1)[of_rows[order]]
    alone, contested = order[~is_contested], order[is_contested]
    merged = _merged(language(lang), table.take(contested), keep)
    scores, senses = table["score"].to_numpy().copy(), table["sense"].to_numpy().copy()
    scores[contested[merged.rows]] = rounded(merged.scores)
    senses[contested] = merged.senses

    order = np.concatenate([alone, contested[merged.rows]])
    order = order[np.argsort(of_rows[order], kind="stable")]
    sizes = np.bincount(of_rows[order], minlength=len(keys))
    listed = _with(table.drop_columns("key"), score=scores, sense=senses).take(order)
    write_table(output, pa.table({"key": keys.cast(pa.binary()), **_packed(listed, sizes, weights), "size": sizes}))


class _Merged(NamedTuple):
    # The rows that are kept, in order, and their scores.
    rows: np.ndarray
    scores: np.ndarray
    # For every row.
    senses: np.ndarray


def _merged(known: Language, table: pa.Table, keep: int) -> _Merged:
    """Of the rows of the keys that have several lists."""
    opens, senses = table["opens"].to_numpy(), table["sense"].to_numpy()
    lists, ends = np.cumsum(opens) - 1, [*np.flatnonzero(opens)[1:].tolist(), len(table)]
    of_lists, keys = by_text(table["key"].filter(opens))
    first_lists = starts_of(of_lists.sums())
    bounds = [0, *ends]

    fields = (table["score"].to_numpy(), table["tag"].to_numpy(), table["dictionary"].to_numpy() > 0)
    marks = (*fields, table["is_derived"].to_numpy())
    offered = list(map(Offered, range(len(table)), python_texts(table["text"]), *(one.tolist() for one in marks)))
    kept: list[Offered] = []
    for key, (first, last) in zip(python_texts(keys), pairwise(first_lists.tolist())):
        found = merge(known, key, offered[bounds[first] : bounds[last]]) or offered[bounds[first] : bounds[first + 1]]
        kept += found[:keep]

    # Each list numbers its senses from 1, and "leaves" has no sense that is both of "leaf" and of "leave".
    used = starts_of(senses[Groups(lists, len(of_lists.of_rows)).best_row(senses)])
    apart = senses + (used[:-1] - used[first_lists[of_lists.of_rows]])[lists]
    return _Merged(np.array([item.row for item in kept], int), np.array([item.score for item in kept]), apart)


def _packed(listed: pa.Table, sizes: np.ndarray, weights: np.ndarray) -> dict[str, pa.Array]:
    """What `ppdb.store.writer.pack` gives for each list."""
    starts = starts_of(sizes)
    entry = packing.values(listed["text"]), packing.floats(listed["score"].to_numpy()), packing.values(listed["tag"])
    details = (
        *(packing.floats(listed[name].to_numpy()) for name in _PROBABILITIES),
        listed["pivots"],
        listed["counts"],
        packing.values(listed["sense"]),
        packing.values(listed["frequency"]),
    )
    return {
        "entry": packing.tuples(*(packing.lists(column, starts) for column in entry), packing.values(weights)),
        "details": packing.tuples(*(packing.lists(column, starts) for column in details)),
    }
