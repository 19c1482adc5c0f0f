"""The traits stage: each phrase's analysis as numbers, so that kernels can compare phrases."""

import operator
from collections.abc import Iterable, Sequence, Sized
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.pivot.graph import Graph
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.runtime.arrays import Arrays, save_arrays
from ppdb.builders.runtime.groups import Groups, by_equality, places_in_runs
from ppdb.builders.runtime.hashes import text_hashes
from ppdb.builders.runtime.joining import make_and_join
from ppdb.builders.runtime.ragged import python_texts
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.lang import Language, language
from ppdb.lang.records import Analysis, Slot, WordClass

# A text is kept as its hash, which is 0 for the empty one. What only a feature reads has 16 bits, and a rule's has 32.
TRAITS = np.dtype(
    [
        # The content words together; the same with each contrasting word replaced by its set; their sides.
        ("core", np.uint32), ("frame", np.uint16), ("sides", np.uint16),
        ("particles", np.uint32), ("affix", np.uint32), ("numbers", np.uint32), ("reading", np.uint32),
        ("headword", np.uint64), ("kanji", np.int16),
        ("words", np.uint16, 4), ("letters", np.uint16, 8),
        ("tag", np.int32), ("length", np.int8), ("content", np.int8), ("characters", np.int16), ("negations", np.int8),
        ("only_numbers", bool), ("digits", bool), ("inflected", bool), ("dangling", bool), ("capital", bool),
        ("script", np.int8), ("has_names", bool),
        # One bit for each of its words.
        ("bag", np.uint64),
        ("only_points", bool), ("is_span", bool), ("is_fragment", bool),
        ("front", np.uint16), ("end", np.uint16), ("manner", np.uint8), ("anchors", np.uint16),
        ("auxiliary", np.uint16),
        # The `WordClass` of its first word and its last.
        ("classes", np.int8, 2), ("pronouns", np.uint16),
        # Its share of running text in general, and that of its rarest word.
        ("frequency", np.float32), ("rarest", np.float32),
    ]
)  # fmt: skip
_AS_BYTES = np.dtype((np.void, TRAITS.itemsize))
_AS_ANALYSED = ("tag", "inflected", "dangling", "script", "only_points", "is_span", "is_fragment")
# What a count of one byte is held to.
_MOST = 100
_PRONOUNS = frozenset({WordClass.SUBJECT, WordClass.PRONOUN})
_KANJI = "[\u3005\u3400-\u9fff]"


def describe(space: Workspace, lang: str, stage: Stage, earlier: Sequence[Lexicon] = ()) -> Stage:
    """It also saves an index of the keys: their hashes in order, and the phrase of each.

    The traits that the `earlier` lexicons have are copied, which saves time and changes no result.
    """

    def work(folder: Path) -> None:
        graph = Graph(stage.folder)
        calls = [(graph, lang, rows, earlier) for rows in pivoting.shards(graph) or [range(0)]]
        make_and_join(space, "traits", _describe_shard, folder, calls)
        np.save(folder / "bare_words.npy", _bare_words(graph, Arrays(folder)["traits"]))
        hashes = np.concatenate([np.zeros(0, np.uint64), *map(text_hashes, graph.table("phrases")["key"].chunks)])
        order = np.argsort(hashes)
        np.save(folder / "key_hashes.npy", hashes[order])
        np.save(folder / "key_phrases.npy", order.astype(np.int32))

    return space.stage(f"traits {lang}", stage.id, work)


def _bare_words(graph: Graph, traits: np.ndarray) -> np.ndarray:
    """For each phrase with one content word, that word as a dictionary has it: "movie" for "the movie". Else -1."""
    has_one_word, cores = traits["content"] == 1, traits["core"]
    listings = graph["totals"][:, [edges.DICTIONARY, edges.FOREIGN, edges.THESAURUS]].sum(1)
    words = np.flatnonzero(has_one_word & ~traits["is_span"] & (listings > 0))
    if not len(words):
        return np.full(len(traits), -1, np.int32)
    words = words[np.lexsort((-listings[words], cores[words]))]
    found = words[np.searchsorted(cores[words], cores).clip(max=len(words) - 1)]
    return np.where(has_one_word & (cores[found] == cores), found, -1).astype(np.int32)


def _describe_shard(output: Path, graph: Graph, lang: str, rows: range, earlier: Sequence[Lexicon]) -> None:
    traits, is_new = np.zeros(len(rows), TRAITS), np.ones(len(rows), bool)
    for lexicon in earlier:
        places, numbers = lexicon.find_alike(graph, rows)
        traits[places], is_new[places] = lexicon.traits[numbers], False
    wanted = is_new.tolist()
    keys = list(compress(graph.strings("phrases", "key", rows), wanted))
    texts = list(compress(graph.spellings(rows), wanted))
    # NumPy would copy records a field at a time.
    traits.view(_AS_BYTES)[is_new] = traits_of(keys, texts, lang).view(_AS_BYTES)
    traits["headword"] = graph["headwords"][rows.start : rows.stop]
    save_arrays(output, traits=traits)


def traits_of(keys: list[str], texts: list[str], lang: str) -> np.ndarray:
    known, traits = language(lang), np.zeros(len(keys), TRAITS)
    if keys:
        analyses = list(map(known.analyse, keys))
        found = dict(zip(Analysis._fields, zip(*analyses)))
        columns = _of_analyses(found) | _of_spelling(keys, texts) | _of_contrasts(keys, found["content"], known)
        columns |= _of_words(keys, found, known)
        columns["has_names"] = list(map(bool, map(known.names, texts, analyses)))
        for name, column in columns.items():
            traits[name] = column
    return traits


def _hashes(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, texts)), np.uint32)


def _joined_hashes(between: str, lists: Iterable[Sequence[str]]) -> np.ndarray:
    return _hashes(map(between.join, lists))


def _lengths(lists: Sequence[Sized]) -> np.ndarray:
    return np.fromiter(map(len, lists), int, len(lists))


class _Words(NamedTuple):
    """The words of some lists, end to end. Each distinct word is looked at once."""

    owners: Groups
    distinct: list[str]
    # Each word's place in `distinct`.
    places: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[str]]) -> "_Words":
        words, distinct = by_equality(pa.array(list(chain.from_iterable(lists)), pa.string()))
        owners = Groups(np.repeat(np.arange(len(lists)), _lengths(lists)), len(lists))
        return cls(owners, python_texts(distinct), words.of_rows)

    @property
    def hashes(self) -> np.ndarray:
        return _hashes(self.distinct)[self.places]


def _of_analyses(found: dict[str, tuple[Any, ...]]) -> dict[str, Any]:
    """`found` has a column for each field of `Analysis`."""
    content, numbers = _lengths(found["content"]), _lengths(found["numbers"])
    with_content = _Words.of(found["content"])
    owners, places = with_content.owners.of_rows, places_in_runs(with_content.owners.of_rows)
    words = np.zeros((len(content), TRAITS["words"].shape[0]), np.uint32)
    fits = places < words.shape[1]
    words[owners[fits], places[fits]] = with_content.hashes[fits]
    return {
        **{name: found[name] for name in _AS_ANALYSED},
        **{name: _hashes(found[name]) for name in ("particles", "affix", "reading", "auxiliary")},
        **dict(zip(Slot._fields, zip(*found["slot"]))),
        "core": _joined_hashes("", found["content"]),
        "numbers": _joined_hashes("", found["numbers"]),
        "anchors": _joined_hashes(" ", found["anchors"]),
        "words": words,
        "length": np.minimum(found["length"], _MOST),
        "content": np.minimum(content, _MOST),
        "negations": np.minimum(found["negations"], _MOST),
        "only_numbers": (numbers > 0) & (numbers >= content),
    }


def _of_words(keys: list[str], found: dict[str, tuple[Any, ...]], known: Language) -> dict[str, Any]:
    words, rarest = _Words.of(found["words"]), np.full(len(keys), np.inf)
    np.minimum.at(rarest, words.owners.of_rows, np.array(list(map(known.frequency, words.distinct)))[words.places])
    pronouns = (
        () if _PRONOUNS.isdisjoint(kinds) else sorted({word for word, kind in zip(some, kinds) if kind in _PRONOUNS})
        for some, kinds in zip(found["words"], found["classes"])
    )
    return {
        "bag": words.owners.bits(np.uint64(1) << (words.hashes % 64).astype(np.uint64)),
        "classes": np.array([list(map(operator.itemgetter(end), found["classes"])) for end in (0, -1)], np.int8).T,
        "pronouns": _joined_hashes(" ", pronouns),
        "frequency": word_frequencies(keys, known),
        "rarest": np.where(np.isinf(rarest), 0, rarest),
    }


def word_frequencies(keys: Sequence[str], known: Language) -> np.ndarray:
    """Several words have none."""
    return np.array([0 if " " in key else known.frequency(key) for key in keys], np.float32)


def _of_spelling(keys: list[str], texts: list[str]) -> dict[str, Any]:
    column, (letters,) = pa.array(keys), TRAITS["letters"].shape
    points = np.array(keys, f"U{letters}").view(np.uint32).reshape(-1, letters)
    return {
        "kanji": pc.count_substring_regex(column, _KANJI),
        "digits": pc.match_substring_regex(column, r"\p{Nd}"),
        # The rare kanji past 16 bits stay among the kanji.
        "letters": np.where(points > 0xFFFF, points | 0x8000, points),
        "characters": _lengths(keys),
        "capital": list(map(operator.ne, texts, map(str.lower, texts))),
    }


def _of_contrasts(keys: list[str], contents: Sequence[list[str]], known: Language) -> dict[str, Any]:
    contrasts, frames, sides = known.contrasts, [], []
    contrasting = contrasts.keys()
    for key, content in zip(keys, contents):
        if key not in contrasts and contrasting.isdisjoint(content):
            frames.append("".join(content))
            sides.append("")
            continue
        places = [contrasts[key]] if key in contrasts else list(map(contrasts.get, content))
        frames.append("".join(f"<{place.line}>" if place else word for word, place in zip(content or [key], places)))
        sides.append("".join(str(place.side) for place in places if place))
    return {"frame": _hashes(frames), "sides": _hashes(sides)}
