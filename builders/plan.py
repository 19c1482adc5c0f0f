"""What a build will read and where it will write, settled and checked before any work starts."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.builders.bitext import Rows
from ppdb.builders.sources import jmdict, starter
from ppdb.builders.sources.corpus import Corpus, LanguagePair, ReadOptions, find_corpora
from ppdb.builders.sources.dictionary import inspect_dictionary, read_dictionary, read_starter_dictionary
from ppdb.builders.sources.given_links import with_links
from ppdb.builders.workspace import Stage, Workspace, fingerprint
from ppdb.errors import InputError
from ppdb.files import StrPath, open_bytes, sha256
from ppdb.records import Source
from ppdb.text import language_code


class Parallel(NamedTuple):
    """All the sentence pairs of one language pair, from any number of corpora."""

    languages: LanguagePair
    # Changes whenever the pairs could.
    identity: object
    rows: Rows
    # About how much text there is.
    megabytes: float
    pairs: float
    tokenized: bool = False
    linked: bool = False


@dataclass(frozen=True)
class Plan:
    languages: list[str]
    parallels: list[Parallel]
    dictionaries: list[Callable[[], Stage]]
    sources: list[Source]
    dictionary_megabytes: float

    @property
    def inputs(self) -> str:
        """Equal for two builds from the same files in the same languages, whatever their settings."""
        return fingerprint(sorted(self.languages), sorted({source.sha256 for source in self.sources}))


def language_pairs(lang: str, pivots: Sequence[str]) -> list[LanguagePair]:
    """The language with each pivot. The default pivot is English, or Japanese for English."""
    lang = language_code(lang)
    codes = list(dict.fromkeys(map(language_code, pivots))) or ["ja" if lang == "en" else "en"]
    if lang in codes:
        raise InputError(f"{lang} can't be its own pivot; give --pivot the other language of the corpus")
    return [(lang, code) for code in codes]


def stored_languages(choices: Sequence[LanguagePair]) -> list[str]:
    """The languages in the order that names the file, so that `--lang en` and `--lang ja` both give ja-en."""
    return list(dict.fromkeys([*_english_last(choices[0]), *(pivot for _, pivot in choices)]))


def _english_last(pair: LanguagePair) -> LanguagePair:
    return (pair[1], pair[0]) if pair[0] == "en" else pair


def make_plan(
    space: Workspace,
    choices: Sequence[LanguagePair],
    corpus: Sequence[StrPath],
    dictionaries: Sequence[StrPath],
    options: ReadOptions,
    starter_dictionary: bool,
) -> Plan:
    languages = stored_languages(choices)
    digests = {path: _digest(path) for path in (*corpus, *dictionaries, *options.links)}
    sources = [Source(Path(path).name, digests[path]) for path in corpus]
    readers: list[Callable[[], Stage]] = []
    if corpus:
        corpora = find_corpora(corpus, choices, options)
        if options.links and len(options.links) != len(corpora):
            raise InputError(
                f"there are {len(options.links)} --links for {len(corpora)} corpora; give one for each, in order"
            )
        both = list(zip_longest(corpora, options.links))
        parallels = [
            _given(pair, [two for two in both if two[0].languages == pair], digests, options) for pair in choices
        ]
    elif options.links or options.tokenized:
        raise InputError("--links and --tokenized describe a corpus, and there is none; give its files")
    else:
        starter.check_languages(languages)
        pairs = map(_english_last, choices)
        parallels = [
            Parallel(pair, starter.ARCHIVE.sha256, partial(starter.pairs, space, pair), *starter.size(pair))
            for pair in pairs
        ]
        sources.append(starter.TATOEBA)
        if starter_dictionary:
            readers.append(partial(read_starter_dictionary, space, languages))
            sources.append(Source("JMdict", starter.ARCHIVE.sha256, jmdict.CREDIT, jmdict.LICENCE))
    for path in dictionaries:
        table = inspect_dictionary(path, choices, options.encoding)
        readers.append(partial(read_dictionary, space, path, digests[path], table, languages))
        credit = () if table else (jmdict.CREDIT, jmdict.LICENCE)
        sources.append(Source(Path(path).name, digests[path], *credit))
    size = sum(map(_megabytes, dictionaries)) + starter.DICTIONARY_MEGABYTES * (starter_dictionary and not corpus)
    return Plan(languages, parallels, readers, sources, size)


def _digest(path: StrPath) -> str:
    if not os.path.isfile(path):
        if os.path.exists(path) and not os.path.isdir(path) or path == "-":
            raise InputError(f"{path} is a stream, and a build reads its input twice; save it to a file first")
        with open_bytes(path):
            pass
    return sha256(path)


def _megabytes(path: StrPath) -> float:
    with open(path, "rb") as raw, open_bytes(path) as stream:
        packed = raw.read(8) != stream.read(8)
    return os.path.getsize(path) * (3.5 if packed else 1) / 1e6


def _given(
    pair: LanguagePair, corpora: list[tuple[Corpus, StrPath | None]], digests: dict[StrPath, str], options: ReadOptions
) -> Parallel:
    if not corpora:
        raise InputError(f"none of the corpora is {'-'.join(pair)}; give one, or leave out --pivot {pair[1]}")
    turn = _english_last(pair) != pair

    def rows() -> Iterable[tuple[Any, ...]]:
        for one, links in corpora:
            pairs = ((trg, src) for src, trg in one.pairs()) if turn else one.pairs()
            yield from with_links(pairs, links, options.encoding, one.swapped != turn) if links else pairs

    identity = [
        (one._replace(paths=tuple(digests[path] for path in one.paths)), links and digests[links])
        for one, links in corpora
    ]
    size = sum(_megabytes(path) for one, _ in corpora for path in one.paths)
    sample = [len(f"{src} {trg} ".encode()) for src, trg in islice(corpora[0][0].pairs(), 100)]
    linked = bool(options.links)
    return Parallel(
        _english_last(pair),
        identity,
        rows,
        size,
        size * 1e6 * len(sample) / sum(sample),
        options.tokenized or linked,
        linked,
    )
