"""A user's own table of pairs, in any form that a corpus may have."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ppdb.batching import batches
from ppdb.builders.corpus.filtering import MAX_CHARACTERS
from ppdb.builders.corpus.formats import readers
from ppdb.builders.corpus.pairs import Corpus, LanguagePair
from ppdb.builders.corpus.recognising import FOR_SYNONYMS, Warn, find_tables
from ppdb.builders.dictionary.glosses import gloss_phrase
from ppdb.builders.dictionary.senses import WEIGHT
from ppdb.builders.pivot import edges
from ppdb.builders.runtime.workspace import Stage, Workspace, shard_path
from ppdb.errors import InputError
from ppdb.io.files import StrPath, file_name, label

_SHARD_ROWS = 100_000
_IS_GLOSSARY = "is_glossary"


def inspect_tables(path: StrPath, choices: Sequence[LanguagePair], encoding: str | None, warn: Warn) -> list[Corpus]:
    """How to read each of the file's tables."""
    form = readers.find_form(path, encoding, alone=True, comments=True)
    if not form:
        raise InputError(f"{label(path)} doesn't have two columns; separate the two languages by a tab; {FOR_SYNONYMS}")
    tables = find_tables(Corpus(choices[0], (path,), encoding, form, is_dictionary=True), choices, None, warn)
    for table in tables:
        # The second column may be a reading, or else it is the translation and every row has a note.
        if not any(table.headings) and 0 in table.columns and 1 not in table.columns:
            warn(
                f"{table.name}: read column {max(table.columns) + 1} as the translation, and passed over column 2; "
                f"if that is wrong, add a first row that heads the two sides' columns {' and '.join(table.languages)}"
            )
    return tables


def read_table(space: Workspace, table: Corpus, identity: str) -> Stage:
    def work(folder: Path) -> dict[str, bool]:
        for number, shard in enumerate(batches(table_edges(table), _SHARD_ROWS)):
            edges.write_edges(shard_path(folder, number), shard)
        return {_IS_GLOSSARY: True}

    return space.stage(f"dictionary {file_name(table.paths[0])}", (identity, table._replace(paths=())), work)


def glossaries(dictionaries: Sequence[Stage]) -> list[Stage]:
    """Those that are a user's own tables."""
    return [stage for stage in dictionaries if stage.facts.get(_IS_GLOSSARY)]


def table_edges(table: Corpus) -> Iterator[edges.Edge]:
    src_lang, trg_lang = table.languages
    for src, trg, *_ in table.rows():
        if max(len(src), len(trg)) > MAX_CHARACTERS:
            continue
        src, src_tag = gloss_phrase(src, src_lang)
        trg, trg_tag = gloss_phrase(trg, trg_lang)
        if src and trg:
            yield src_lang, src, src_tag, trg_lang, trg, trg_tag, edges.DICTIONARY, WEIGHT
