"""Messages from a gettext catalogue, or from several that were joined into one file."""

import gettext
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ppdb.builders.corpus.formats.inline import without_tags
from ppdb.builders.corpus.formats.messages import message_pairs
from ppdb.builders.corpus.formats.po_entries import Entry, read_entries
from ppdb.builders.corpus.names import codes_by_english_name
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label, open_bytes
from ppdb.io.lines import read_lines
from ppdb.lang.names import without_region

# What a side is called when the file doesn't state its language, as it never does for the first.
SOURCE, TARGET = "msgid", "msgstr"

_CHARSET = re.compile(rb'(?:"|\\n)Content-Type:[^"\n]*charset=([\w-]+)', re.IGNORECASE)
_LANGUAGE = re.compile(r"^Language:([^(\n]*)", re.MULTILINE | re.IGNORECASE)
# `LL` is what a template has.
_CODE = re.compile(r"(?!ll$)[a-z]{2,3}")
_PLURAL_COUNT = re.compile(r"\bnplurals *= *([0-9]{1,20})")
_PLURAL_RULE = re.compile(r"\bplural *=([^;\n]+)")
# No language has more than six.
_MAX_PLURAL_FORMS = 100
# These are "translated" by the translators' names.
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")
# A count that takes the ordinary plural in languages that have a dual too.
_SEVERAL = 5


class _Header(NamedTuple):
    """`singular` and `plural` are the places of those forms among a message's translations."""

    language: str = TARGET
    singular: int = 0
    plural: int = 1


def records(path: StrPath, encoding: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    """Each message's line and its two sides. An untranslated or fuzzy one has an empty side."""
    declared = declared_encoding(path)
    header = _Header()
    for entry in read_entries(read_lines(path, encoding or declared), label(path), encoding or declared or "utf-8"):
        if _is_header(entry):
            header = _header(entry, header, label(path))
        elif entry.texts["msgid"] not in _CREDITS:
            for message, translation in _translations(entry, header):
                finished = "" if entry.is_fuzzy else without_tags(translation)
                for source, target in message_pairs(without_tags(message), finished):
                    yield entry.line, {SOURCE: source, header.language: target}


def declared_encoding(path: StrPath) -> str | None:
    with open_bytes(path) as stream:
        declared = _CHARSET.search(stream.read(1 << 16))
    if not declared or declared[1].lower().startswith((b"utf", b"charset", b"ascii")):
        return None
    return declared[1].decode()


def _is_header(entry: Entry) -> bool:
    return not entry.texts["msgid"] and "msgctxt" not in entry.texts


def _header(entry: Entry, earlier: _Header, name: str) -> _Header:
    text = entry.texts.get("msgstr", "")
    count = _PLURAL_COUNT.search(text)
    if count and int(count[1]) > _MAX_PLURAL_FORMS:
        raise InputError(
            f"{name}, line {entry.line}: no language has {int(count[1]):,} plural forms; mend nplurals in the header"
        )
    language = _language(text) or earlier.language
    if rule := _PLURAL_RULE.search(text):
        # A template says `plural=EXPRESSION`. As in gettext, a rule that isn't valid counts as English's.
        with suppress(ValueError, ArithmeticError, SyntaxError):
            form_for = gettext.c2py(rule[1].strip())
            return _Header(language, form_for(1), form_for(_SEVERAL))
    return _Header(language)


def _language(header: str) -> str:
    """The code in `pt_BR` or "Brazilian Portuguese". Empty for anything else, which leaves the text to tell."""
    stated = _LANGUAGE.search(header)
    name = stated[1].strip().lower() if stated else ""
    code = without_region(codes_by_english_name().get(name, name))
    return code if _CODE.fullmatch(code) else ""


def _translations(entry: Entry, header: _Header) -> Iterator[tuple[str, str]]:
    texts = entry.texts
    if "msgid_plural" not in texts or "msgstr" in texts:
        yield texts["msgid"], texts.get("msgstr") or texts.get("msgstr[0]", "")
        return
    yield texts["msgid"], texts.get(f"msgstr[{header.singular}]", "")
    plural = texts.get(f"msgstr[{header.plural}]")
    if plural is not None and header.plural != header.singular:
        yield texts["msgid_plural"], plural
