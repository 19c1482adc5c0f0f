"""A language's commonest words, and their synonyms in LibreOffice's thesauri, which Debian has as mythes-*."""

import os
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

import click
import wordfreq

from ppdb.lang import libraries, scripts
from ppdb.lang.codes import library_code

MYTHES = Path(os.environ.get("PPDB_MYTHES", "/usr/share/mythes"))
# English's is drawn from WordNet, which builds read.
THESAURI = {
    "de": "de_DE", "fr": "fr_FR", "es": "es_ES", "ru": "ru_RU", "sv": "sv_SE", "hu": "hu_HU", "sl": "sl_SI",
    "it": "it_IT", "pt": "pt_PT", "pl": "pl_PL", "bg": "bg_BG", "cs": "cs_CZ", "id": "id_ID", "nb": "nb_NO",
}  # fmt: skip
SCORED = 2000
# The notes by which the thesauri mark an opposite, or a broader or narrower term.
_NO_SYNONYM = re.compile(
    r"[(\[](Oberbegriff|Antonym|Antónimo|антоним|antonim|ant\]"
    r"|pojęcie (nad|pod)rzędne|(nad|pod|proti)pomenka|kategória)"
)
_NOTE = re.compile(r"\s*\([^()]*\)\s*")


def content_words(lang):
    """The commonest first, without the stop words."""
    every = map(libraries.as_written, wordfreq.iter_wordlist(library_code(lang, wordfreq.available_languages())))
    words = (word for word in every if word.isalpha() and word not in libraries.stop_words(lang))
    return (word for word in words if not (scripts.needs_own_script(lang) and word.isascii()) and len(word) > 1)


def commonest(lang, skipped=0):
    """The words after the `SCORED` commonest are for development."""
    return list(islice(content_words(lang), skipped, skipped + SCORED))


def gold_rows(lang, skipped=0):
    """The commonest content words that the thesaurus has, each with its synonyms."""
    meanings = _meanings(lang)
    rows = ((word, _synonyms(meanings.get(word, ()), word)) for word in content_words(lang))
    return list(islice((row for row in rows if row[1]), skipped, skipped + SCORED))


def _meanings(lang):
    """Each headword's lines. Like wordfreq's words, a headword is case-folded."""
    path = MYTHES / f"th_{THESAURI[lang]}_v2.dat"
    if not path.exists():
        raise click.ClickException(f"{path} is missing; install its mythes package, or set PPDB_MYTHES to its folder")
    encoding, _, text = path.read_bytes().partition(b"\n")
    meanings, headword = defaultdict(list), ""
    for line in text.decode(encoding.decode("utf-8-sig").strip()).splitlines():
        first, _, rest = line.partition("|")
        if rest.isdigit():
            headword = first.casefold()
        else:
            meanings[headword].append(line)
    return meanings


def _synonyms(lines, word):
    found = []
    for kind, *others in (line.split("|") for line in lines):
        if not _NO_SYNONYM.search(kind):
            found += [_NOTE.sub(" ", other).strip() for other in others if not _NO_SYNONYM.search(other)]
    return [text for text in found if text and text.casefold() != word]
