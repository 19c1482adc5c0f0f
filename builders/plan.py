"""What a build will read and where it will write, settled and checked before any work starts."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ppdb.builders.sources import jmdict, starter
from ppdb.builders.sources.corpus import Corpus, LanguagePair, ReadOptions, find_corpora
from ppdb.builders.sources.dictionary import inspect_dictionary, read_dictionary, read_starter_dictionary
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
    pairs: Callable[[], Iterable[tuple[str, str]]]


@dataclass(frozen=True)
class Plan:
    languages: list[str]
    parallels: list[Parallel]
    dictionaries: list[Callable[[], Stage]]
    sources: list[Source]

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
    digests = {path: _digest(path) for path in (*corpus, *dictionaries)}
    sources = [Source(Path(path).name, digests[path]) for path in corpus]
    readers: list[Callable[[], Stage]] = []
    if corpus:
        corpora = find_corpora(corpus, choices, options)
        parallels = [_given(pair, [one for one in corpora if one.languages == pair], digests) for pair in choices]
    else:
        starter.check_languages(languages)
        pairs = map(_english_last, choices)
        parallels = [Parallel(pair, starter.ARCHIVE.sha256, partial(starter.pairs, space, pair)) for pair in pairs]
        sources.append(starter.TATOEBA)
        if starter_dictionary:
            readers.append(partial(read_starter_dictionary, space, languages))
            sources.append(Source("JMdict", starter.ARCHIVE.sha256, jmdict.CREDIT, jmdict.LICENCE))
    for path in dictionaries:
        table = inspect_dictionary(path, choices, options.encoding)
        readers.append(partial(read_dictionary, space, path, digests[path], table, languages))
        credit = () if table else (jmdict.CREDIT, jmdict.LICENCE)
        sources.append(Source(Path(path).name, digests[path], *credit))
    return Plan(languages, parallels, readers, sources)


def _digest(path: StrPath) -> str:
    if not os.path.isfile(path):
        if os.path.exists(path) and not os.path.isdir(path) or path == "-":
            raise InputError(f"{path} is a stream, and a build reads its input twice; save it to a file first")
        with open_bytes(path):
            pass
    return sha256(path)


def _given(pair: LanguagePair, corpora: list[Corpus], digests: dict[StrPath, str]) -> Parallel:
    if not corpora:
        raise InputError(f"none of the corpora is {'-'.join(pair)}; give one, or leave out --pivot {pair[1]}")
    step = 1 if _english_last(pair) == pair else -1

    def pairs() -> Iterable[tuple[str, str]]:
        return (row[::step] for one in corpora for row in one.pairs())  # type: ignore[misc]

    identity = [one._replace(paths=tuple(digests[path] for path in one.paths)) for one in corpora]
    return Parallel(_english_last(pair), identity, pairs)
