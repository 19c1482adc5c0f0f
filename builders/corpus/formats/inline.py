"""The words of a translator's segment, without its tags.

What stands alone, such as a line break or a placeholder, parts the words on either side of it. Formatting that opens
and closes doesn't, since it may begin inside a word.
"""

import html
import html.entities
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

# Stands for what parts two words, until the spaces around it are settled. XML can't hold it.
GAP = "\0"

# The elements of TMX, XLIFF and TBX that hold the original document's markup, and not its text.
_LONE_CODES = frozenset(("ph", "x", "ut", "cp"))
_PAIRED_CODES = frozenset(("bpt", "ept", "it", "bx", "ex", "sc", "ec"))

_HTML_FORMATTING = frozenset(
    "a abbr b big cite code del em font i ins kbd mark s small span strike strong sub sup tt u var wbr".split()
)
_HTML_BREAKS = frozenset("blockquote br dd div dl dt h1 h2 h3 h4 h5 h6 hr img li ol p pre table td th tr ul".split())
_TAG = re.compile(
    r"""<(?P<closing>/)?(?P<name>[A-Za-z][A-Za-z0-9:_-]*+)
    (?P<attributes>(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))*+)
    \s*+(?P<empty>/)?>""",
    re.VERBOSE,
)
_CLOSING_TAG = re.compile(r"</([A-Za-z][A-Za-z0-9:_-]*+)")
_ENTITY = re.compile(r"&(?:(?P<name>[A-Za-z0-9]{2,31};)|#[0-9]{1,7};|#x[0-9A-Fa-f]{1,6};)")
_OMEGAT_NAME = re.compile("[a-z]+[0-9]+")


def segment_text(segment: Element) -> str:
    """The text of a `<seg>`, `<source>`, `<target>` or `<term>`."""
    return without_tags("".join(_pieces(segment)))


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag in _LONE_CODES or child.tag in _PAIRED_CODES:
            yield GAP if _parts_words(child) else ""
        elif child.get("mtype") != "x-sdl-deleted":
            yield from _pieces(child)
        yield child.tail or ""


def _parts_words(code: Element) -> bool:
    """The HTML that a code stands for, if it says, counts for more than the kind of code that a tool chose."""
    names = {tag["name"].lower() for tag in _TAG.finditer(code.text or "")}
    if names & _HTML_BREAKS:
        return True
    if names and names <= _HTML_FORMATTING:
        return False
    return code.tag in _LONE_CODES


def without_tags(text: str) -> str:
    """Take out tags that are written as text: HTML's, and OmegaT's `<a2>`. `<Enter>` and `<none>` are not tags."""
    if "<" in text:
        text = _replace_tags(text)
    return _ENTITY.sub(_character, close_gaps(text))


def _character(entity: re.Match[str]) -> str:
    """What HTML's `&nbsp;` or `&#8230;` stands for."""
    if entity["name"]:
        return html.entities.html5.get(entity["name"], entity[0])
    return html.unescape(entity[0])


def _replace_tags(text: str) -> str:
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if tag["empty"] or name in _HTML_BREAKS:
            return GAP
        if name in _HTML_FORMATTING or name in closed or tag["attributes"] or _OMEGAT_NAME.fullmatch(name):
            return ""
        return tag[0]

    return _TAG.sub(replacement, text)


def close_gaps(text: str) -> str:
    if GAP not in text:
        return text
    pieces = (piece.strip() for piece in text.split(GAP))
    return " ".join(piece for piece in pieces if piece)
