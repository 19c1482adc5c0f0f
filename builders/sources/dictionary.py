"""The dictionary stage: JMdict or a table of two columns to edges."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ppdb.batching import batches
from ppdb.builders import edges
from ppdb.builders.sources import forms, jmdict, starter
from ppdb.builders.sources.corpus import Corpus, LanguagePair, ReadOptions
from ppdb.builders.sources.glosses import gloss_phrase
from ppdb.builders.sources.layout import find_table
from ppdb.builders.sources.screen import MAX_CHARACTERS
from ppdb.builders.workspace import Stage, Workspace, shard_path
from ppdb.files import StrPath, file_name, label, open_bytes

# A listed pair counts as much as two aligned ones.
_WEIGHT = 2.0
_SHARD_ROWS = 100_000


def inspect_dictionary(path: StrPath, choices: Sequence[LanguagePair], encoding: str | None) -> Corpus | None:
    """How to read a dictionary's columns; None if it is JMdict."""
    remedy = f"check --lang and --pivot, and add a first row that names each side's column, such as {choices[0][0]}"
    return None if forms.markup(path) == "XML" else find_table(path, choices, ReadOptions(encoding), remedy=remedy)


def read_starter_dictionary(space: Workspace, languages: list[str]) -> Stage:
    def work(folder: Path) -> None:
        with starter.member(space, starter.DICTIONARY) as packed, gzip.open(packed) as stream:
            _convert_jmdict(space, folder, jmdict.chunks(stream, "JMdict"), "JMdict", languages)

    return space.stage("dictionary JMdict", (starter.ARCHIVE.sha256, sorted(languages)), work)


def read_dictionary(space: Workspace, path: StrPath, digest: str, table: Corpus | None, languages: list[str]) -> Stage:
    def work(folder: Path) -> None:
        if table:
            for number, shard in enumerate(batches(_table_edges(table), _SHARD_ROWS)):
                edges.write_edges(shard_path(folder, number), shard)
        else:
            _convert_jmdict(space, folder, _chunks(path), label(path), languages)

    reading = table and table._replace(paths=())
    return space.stage(f"dictionary {file_name(path)}", (digest, reading, sorted(languages)), work)


def _chunks(path: StrPath) -> Iterator[jmdict.Chunk]:
    with open_bytes(path) as stream:
        yield from jmdict.chunks(stream, label(path))


def _convert_jmdict(
    space: Workspace, folder: Path, chunks: Iterable[jmdict.Chunk], name: str, languages: list[str]
) -> None:
    space.fill("dictionary", jmdict.convert, folder, ((chunk, name, languages) for chunk in chunks))


def _table_edges(table: Corpus) -> Iterator[edges.Edge]:
    src_lang, trg_lang = table.languages
    for src, trg, *_ in table.rows():
        if max(len(src), len(trg)) > MAX_CHARACTERS:
            continue
        (src, src_tag), (trg, trg_tag) = gloss_phrase(src, src_lang), gloss_phrase(trg, trg_lang)
        if src and trg:
            yield src_lang, src, src_tag, trg_lang, trg, trg_tag, edges.DICTIONARY, _WEIGHT
