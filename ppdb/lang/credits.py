"""The libraries whose data a language puts in a database, and their terms as they are installed.

A library that only splits text or lists stop words leaves none of its data there. A package's metadata names the
licence of its code, and its data often has another, so the line for the data is given here.
"""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from typing import NamedTuple

from ppdb.lang import language
from ppdb.lang.codes import library_code
from ppdb.lang.inflected import Inflected
from ppdb.records import Source

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_LICENCE = re.compile(r"licen[cs]e", re.IGNORECASE)
_HEADING = re.compile(r"^(?=#+ )", re.MULTILINE)


class Library(NamedTuple):
    package: str
    credit: str
    licence: str


_SIMPLEMMA = Library(
    "simplemma",
    "lemmas and forms from Simplemma, by Adrien Barbaresi",
    "MIT; its data has its sources' licences, the Open Database License among them",
)
_WORDFREQ = Library("wordfreq", "word frequencies from wordfreq, by Robyn Speer", "Apache 2.0; its data CC BY-SA 4.0")
# For the languages whose lemmas and forms are not Simplemma's.
_OWN_FORMS = {
    "en": Library("lemminflect", "forms from LemmInflect, by Brad Jascob, after the NIH's SPECIALIST Lexicon", "MIT"),
    "ja": Library("ipadic", "lemmas from IPAdic, by the Nara Institute of Science and Technology", "its own licence"),
    "ko": Library("kiwipiepy_model", "lemmas from Kiwi's model, by Minchul Lee and others", "Apache 2.0"),
    "ru": Library("pymorphy3-dicts-ru", "lemmas and forms from OpenCorpora, through pymorphy3", "CC BY-SA 3.0"),
    "zh": Library("opencc", "traditional spellings from OpenCC, by Carbo Kuo and others", "Apache 2.0"),
}


def library_sources(languages: Iterable[str]) -> list[Source]:
    """Each library once. One that is not installed was not used."""
    used = dict.fromkeys(library for code in languages for library in _libraries(code))
    sources = []
    for library in used:
        if installed := next(iter(distributions(name=library.package)), None):
            name = f"{library.package} {installed.version}"
            sources.append(Source(name, "", library.credit, library.licence, _terms(installed)))
    return sources


def _libraries(code: str) -> Iterator[Library]:
    import wordfreq
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if code in _OWN_FORMS:
        yield _OWN_FORMS[code]
    elif isinstance(language(code), Inflected) and library_code(code, SUPPORTED_LANGUAGES):
        yield _SIMPLEMMA
    if library_code(code, wordfreq.available_languages()):
        yield _WORDFREQ


def _terms(installed: Distribution) -> str:
    """What its description says of licences, where that of the data is usually found, and then its licence files."""
    parts = _about_licences(str(installed.metadata.json.get("description", "")))
    for file in sorted(installed.files or ()):
        if _LICENCE_FILE.match(file.name) and file.locate().is_file():  # type: ignore[attr-defined]
            parts.append(f"[{file.name}]\n{file.read_binary().decode('utf-8', 'replace')}")
    return "\n\n".join("\n".join(part.strip().splitlines()) for part in parts)


def _about_licences(description: str) -> list[str]:
    """The Markdown sections that are headed so, or else the paragraphs that mention one."""
    sections = [section for section in _HEADING.split(description) if _LICENCE.search(section.partition("\n")[0])]
    return sections or [paragraph for paragraph in description.split("\n\n") if _LICENCE.search(paragraph)]
