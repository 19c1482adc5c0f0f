"""A language's extraction rules, as arrays over its token types."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppdb.builders.corpus.bitext import Bitext
from ppdb.builders.phrases.spans import spell
from ppdb.builders.runtime.arrays import Arrays, save_arrays
from ppdb.builders.runtime.joining import make_and_join
from ppdb.builders.runtime.ragged import Ragged, from_strings
from ppdb.builders.runtime.workspace import Workspace
from ppdb.lang import Language, language
from ppdb.lang.records import SENTENCE_START, TokenRule

_TASK_TYPES = 10_000


class Side(NamedTuple):
    lang: str
    texts: Ragged
    # [type, place in a phrase]: a row of `texts`. A last column has the type as it was written.
    forms: np.ndarray
    glue: np.ndarray
    flags: np.ndarray
    verbatim_flags: np.ndarray
    classes: np.ndarray
    tags: np.ndarray
    words: np.ndarray
    # Whether the type has a letter of the language's script.
    lexical: np.ndarray
    # Neighbouring words, as `first << 32 | second`, whose first is not trimmed.
    idioms: np.ndarray

    def spell(self, starts: np.ndarray, ends: np.ndarray, types: np.ndarray, form: int | None = None) -> pa.Array:
        """With a `form`, every token takes that column, whatever its place."""
        forms = self.forms[types] if form is None else np.repeat(self.forms[types, form, None], 4, 1)
        return spell(starts, ends, forms, self.glue[types], self.texts)


class SavedSide(NamedTuple):
    """A side as a task is given it."""

    lang: str
    folder: Path

    def load(self) -> Side:
        saved = Arrays(self.folder)
        return Side(self.lang, Ragged(saved["bytes"], saved["starts"]), *(saved[name] for name in Side._fields[2:]))


def side_rules(space: Workspace, languages: tuple[str, str], bitext: Bitext, tight: bool) -> list[SavedSide]:
    def work(folder: Path) -> None:
        for lang, vocabulary in zip(languages, bitext.vocabularies):
            (folder / lang).mkdir(exist_ok=True)
            types = range(len(vocabulary["words"]))
            calls = [(lang, vocabulary, types[first : first + _TASK_TYPES], tight) for first in types[::_TASK_TYPES]]
            make_and_join(space, "rules", _rules_of, folder / lang, calls)
            np.save(folder / lang / "idioms.npy", _idioms(language(lang), vocabulary))

    stage = space.stage(f"rules {'-'.join(languages)}", (bitext.stage.id, tight), work)
    return [SavedSide(lang, stage.folder / lang) for lang in languages]


def _rules_of(output: Path, lang: str, vocabulary: Arrays, types: range, tight: bool) -> None:
    known = language(lang)
    tags, written, usual = (vocabulary.strings("types", name, types) for name in ("tag", "text", "usual"))
    texts = list(map(partial(_truecased, known), tags, written, usual))
    rules = list(map(known.token_rule if tight else _no_rule, texts, tags))
    spellings = [(*found.texts, text) for found, text in zip(rules, written)]
    # Each type has a row of `texts` for each place. One that repeats an earlier row is left empty.
    firsts = np.array([list(map(five.index, five)) for five in spellings], np.int32)
    spelt = from_strings([form * (five.index(form) == n) for five in spellings for n, form in enumerate(five)])
    save_arrays(
        output,
        forms=firsts + firsts.shape[1] * np.array(types, np.int32)[:, None],
        bytes=spelt.values,
        lengths=spelt.lengths,
        glue=np.array(list(map(known.glue, texts)), np.uint8),
        flags=np.array([found.flags for found in rules], np.uint8),
        verbatim_flags=np.array([found.verbatim_flags for found in rules], np.uint8),
        classes=np.array([found.word_class for found in rules], np.uint8),
        tags=np.array([found.tag for found in rules], np.int32),
        words=vocabulary["words"][types.start : types.stop],
        lexical=np.array(list(map(known.is_lexical, texts))),
    )


def _idioms(known: Language, vocabulary: Arrays) -> np.ndarray:
    words = [word for idiom in sorted(known.words("idiom")) for word in idiom.split("_")]
    types = vocabulary.rows_of("types", "word", pa.array(words, pa.string())).reshape(-1, 2)
    numbers = vocabulary["words"][types[(types >= 0).all(1)]].astype(np.int64)
    return numbers[:, 0] << 32 | numbers[:, 1]


def _no_rule(text: str, tag: str) -> TokenRule:
    return TokenRule(0, (text,) * 4)


def _truecased(known: Language, tag: str, text: str, usual: str | None) -> str:
    """A sentence's first word takes the case that it usually has elsewhere."""
    return text if tag != SENTENCE_START else usual or (known.lower(text) if text.istitle() else text)
