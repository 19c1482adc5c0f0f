"""The papers that come with data, such as README and LICENSE: their whole text, and their licence in a line."""

import html
import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

import charset_normalizer

from ppdb.io.files import Alias, Content
from ppdb.records import Source

_LINE_CHARACTERS = 300

_LINK = re.compile(r"""<a\s+href=["']?(?P<address>[^"'\s<>]+)[^<>]{0,200}>(?P<text>[^<>]*)</a>""", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_FIELD = re.compile(r"^ *Licen[cs]e:(.*\S)", re.MULTILINE)
_LICENCE = re.compile(r"\blicen[cs]e", re.IGNORECASE)
_UNDER = re.compile(r"\bunder\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
# A sentence with all of these limits what the data is for. The GPL's "only for noncommercial distribution" doesn't.
_LIMIT = [
    re.compile(rf"\b({words})\b", re.IGNORECASE) for words in ("only", "used?|purposes?", "research|non-?commercial")
]


class Paper(NamedTuple):
    name: str
    text: str

    @property
    def is_licence(self) -> bool:
        return self.name.rpartition("/")[2].lower().startswith(("licen", "copying"))


def papers_among(contents: Iterable[Content]) -> list[Paper]:
    papers = []
    for file, _, paper in contents:
        if isinstance(file, Alias) and file.member and (text := decoded(paper)):
            papers.append(Paper(file.member.encode("utf-8", "replace").decode(), text))
    return papers


def decoded(paper: bytes) -> str:
    """No option names a paper's encoding, so it is guessed if it isn't UTF-8. What is not text gives nothing."""
    try:
        text = paper.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = str(charset_normalizer.from_bytes(paper).best() or "")
    return "\n".join(text.splitlines()).strip("\n").rstrip()


def with_papers(source: Source, papers: list[Paper]) -> Source:
    """The terms in a file's archive, after any that the file states itself."""
    terms = "\n\n".join(filter(None, (source.terms, whole_terms(papers))))
    return source._replace(licence=source.licence or licence_line(papers), terms=terms)


def whole_terms(papers: Iterable[Paper]) -> str:
    """A README counts too, since it may hold the only statement of the licence, or whom to cite."""
    return "\n\n".join(f"[{paper.name}]\n{paper.text}" for paper in papers)


def licence_line(papers: list[Paper]) -> str:
    """What the licence is called, and the first sentence that keeps the data to research or non-commercial use."""
    name = _shortened(_licence_name(papers))
    sentences = (sentence for paper in papers for sentence in _SENTENCE_END.split(paper.text))
    limits = (sentence for sentence in sentences if all(word.search(sentence) for word in _LIMIT))
    limit = _shortened(next(limits, ""))
    return name if limit in name else ": ".join(filter(None, (name, limit)))


def _licence_name(papers: list[Paper]) -> str:
    """The README comes first, since OPUS's LICENSE often says only that the sources' terms apply."""
    readme = "\n".join(paper.text for paper in papers if not paper.is_licence)
    licence = next((paper.text for paper in papers if paper.is_licence), "")
    statements = _FIELD.findall(readme)
    statements += [line for line in readme.splitlines() if _UNDER.search(line) and _LICENCE.search(line)]
    if statements and not (licence and _links_into_archive(statements[0])):
        return statements[0]
    return licence.strip().partition("\n\n")[0]


def _links_into_archive(text: str) -> bool:
    return any("://" not in link["address"] for link in _LINK.finditer(text))


def without_markup(text: str) -> str:
    """HTML as text. A link to the web keeps its address."""

    def spelt(link: re.Match[str]) -> str:
        return f"{link['text']}, {link['address']}" if "://" in link["address"] else link["text"]

    return html.unescape(_TAG.sub("", _LINK.sub(spelt, text)))


def _shortened(text: str) -> str:
    line = " ".join(without_markup(text).split())
    return line if len(line) <= _LINE_CHARACTERS else f"{textwrap.wrap(line, _LINE_CHARACTERS)[0]} ..."
