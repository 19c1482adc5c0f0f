"""What OPUS has for a pair of languages, from its web API. The parameters and fields are those that OpusTools uses."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ppdb.builders.corpus.downloads.services import read_json, service_address
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.runtime.workspace import Workspace
from ppdb.errors import InputError, ResourceError
from ppdb.io.files import is_url, label
from ppdb.lang.codes import standard_code
from ppdb.lang.names import default_pivot, in_stored_order
from ppdb.records import OpusCorpus
from ppdb.text import language_code

ADDRESS_VARIABLE = "PPDB_OPUS_API"
_ADDRESS = "https://opus.nlpl.eu/opusapi"
PREFIX = "opus:"


def corpora(lang: str, pivot: str | None = None, *, progress: bool = False) -> list[OpusCorpus]:
    """List the latest version of each corpus that OPUS has for two languages, the largest first.

    Args:
        lang: The language's code. Corpora in its other codes, such as zh_CN and cmn for zh, are listed too.
        pivot: The other language. The default is English, or Japanese for English.
        progress: Show progress on standard error, and a warning if OPUS is out of reach and its last answer is used.

    >>> [corpus.argument for corpus in ppdb.corpora("ja") if corpus.name == "JESC"]
    ['opus:JESC']
    """
    lang = language_code(lang)
    pivot = language_code(pivot) if pivot else default_pivot(lang)
    if lang == pivot:
        raise InputError(f"{lang} can't be its own pivot; give --pivot another language")
    index = Index(Workspace(Path(), progress=progress))
    return sorted(latest(index.corpora((lang, pivot))), key=lambda corpus: -corpus.bytes)


def corpus_remedy(lang: str) -> str:
    """The end of an error about a language that a build has no data for."""
    return (
        f"choose a corpus from ppdb corpora --lang {lang}, "
        f"or give your own: ppdb build --lang {lang} corpus.{lang} corpus.en"
    )


def latest(versions: Iterable[OpusCorpus]) -> list[OpusCorpus]:
    """One version of each. OPUS marks a corpus's latest, but that one may lack a pair that an earlier one had."""
    newest_first = sorted(versions, key=_age_order, reverse=True)
    chosen: dict[tuple[str, tuple[str, str]], OpusCorpus] = {}
    for corpus in newest_first:
        chosen.setdefault((corpus.name, corpus.languages), corpus)
    return list(chosen.values())


def _age_order(corpus: OpusCorpus) -> tuple[bool, list[int]]:
    return corpus.is_latest, [int(number) for number in re.findall(r"\d+", corpus.version)]


def language_of(code: str, languages: Collection[str]) -> str | None:
    """Which of the languages OPUS files under a code such as `zh`, `zh_CN`, `cmn` or `zhs`."""
    main, *others = re.split("[_@]", code.lower())
    if others and others[0] != main and others[0] in languages:
        return None  # OpenSubtitles' zh_en is the English side of subtitles that are in both.
    if main in languages:
        return main
    return next((lang for lang in languages if standard_code(lang) == standard_code(main)), None)


def variants(codes: Iterable[str], pair: LanguagePair) -> list[str]:
    """Those of the codes that are not the pair's own."""
    return [code for code in codes if code not in pair]


class Index:
    """Asks each question once."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._address = service_address(ADDRESS_VARIABLE, _ADDRESS)
        self._answers: dict[str, list[Any]] = {}

    def corpora(self, pair: LanguagePair) -> list[OpusCorpus]:
        """Every version of every corpus in Moses format, in any of the two languages' codes."""
        # A question about one code brings all its pairs, so it is asked of the language that has fewer.
        asked, _ = in_stored_order(pair)
        found = []
        try:
            for code in self._ask("languages", languages="True"):
                if language_of(code, pair) != asked:
                    continue
                for row in self._ask("corpora", source=code, preprocessing="moses"):
                    if {language_of(row["source"], pair), language_of(row["target"], pair)} == set(pair):
                        found.append(_corpus(row))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ResourceError(
                f"{label(self._address)} did not answer as OPUS's API does; "
                f"check {ADDRESS_VARIABLE}, or give the URL of the corpus's Moses zip in place of its name"
            ) from None
        return [corpus._replace(argument=_argument(corpus, found, pair)) for corpus in found]

    def _ask(self, field: str, **parameters: str) -> list[Any]:
        url = f"{self._address}?{urlencode(parameters)}"
        if url not in self._answers:
            self._answers[url] = read_json(self._space, url)[field]
        return self._answers[url]


def _argument(corpus: OpusCorpus, found: list[OpusCorpus], pair: LanguagePair) -> str:
    """A name alone gets the largest of a corpus's texts, so one of several is listed with a code."""
    codes = variants(corpus.languages, pair)
    if not codes and any(other.name == corpus.name and other.languages != corpus.languages for other in found):
        codes = [in_stored_order(pair)[0]]
    return f"{corpus.argument}:{'-'.join(codes)}" if codes else corpus.argument


def _corpus(row: Mapping[str, Any]) -> OpusCorpus:
    """OPUS gives sizes in KiB, an unknown number as an empty string, and `latest` as a word."""
    if not is_url(row["url"]):
        raise ValueError("not a URL")
    return OpusCorpus(
        argument=PREFIX + row["corpus"],
        name=row["corpus"],
        version=str(row["version"]),
        is_latest=str(row["latest"]) == "True",
        languages=(row["source"], row["target"]),
        pairs=int(row["alignment_pairs"]) if row["alignment_pairs"] else None,
        bytes=1024 * int(row["size"] or 0),
        url=row["url"],
    )
