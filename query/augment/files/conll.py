"""CoNLL: a token a line with its tags in columns, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ppdb.io.arrivals import arriving
from ppdb.io.lines import sample
from ppdb.lang import by_script
from ppdb.query.augment.editing import Edit, Passage, Rewritten
from ppdb.query.augment.files.records import Example, Record, Request
from ppdb.query.augment.tokens import Tokenised, as_sentence, lemma_after

_SAMPLE_SENTENCES = 50
_DOCUMENT_START = "-DOCSTART-"
# BIO, BIOES, BILOU and BMES.
_SPAN_TAG = re.compile(r"[BIESLUM](?:[-_][^\W\d]\S*)?")
# CoNLL-2003 gives nearly every token one of these before its entity tag.
_CHUNK_TAG = re.compile(r"[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|VC|PC)")
_OUTSIDE = ("O", "0")
# Cells that say nothing of their token, so that a new token can have them too.
_EMPTY = {"O", "_", "-", ""}
# A cell of CoNLL-U's MISC column that marks an entity, such as NE=B-PER.
_ENTITY_NOTE = re.compile(r"(?:^|[=|])[BIESLU]-\w")
# CoNLL-U numbers a word 3, a token of several words 3-4, and an empty node 3.1.
_WORD_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_USUAL_COLUMNS, _TREEBANK_COLUMNS = 4, 10
_FORM, _LEMMA, _UPOS, _HEAD, _MISC = 1, 2, 3, 6, 9
_TEXT_COMMENT = re.compile(r"# *text *= *")


class _Line(NamedTuple):
    """`parts` has the cells at its even places, and what separates them at its odd ones."""

    number: int
    parts: list[str]

    @property
    def cells(self) -> list[str]:
        return self.parts[::2]

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def is_token(self) -> bool:
        """A hashtag or a lone # is a token if it has a tag, and otherwise begins a comment."""
        cells = [cell for cell in self.cells if cell]
        if not cells or _DOCUMENT_START in cells:
            return False
        if not cells[0].startswith("#"):
            return True
        is_tagged = cells[-1] == "O" or "-" in cells[-1] and bool(_SPAN_TAG.fullmatch(cells[-1]))
        return " " not in cells[0] and "=" not in cells and is_tagged

    def with_cells(self, changed: dict[int, str]) -> str:
        parts = list(self.parts)
        for column, cell in changed.items():
            parts[2 * column] = cell
        return "".join(parts)


class _Layout(NamedTuple):
    token_column: int
    # Whether the last column tags spans, as it does in all but a file of parts of speech.
    ends_in_span_tags: bool


def looks_like_conll(first: Sequence[str]) -> bool:
    """Whether these lines are tokens with a column of span tags, or sentences of tokens with parts of speech."""
    lines = [_split(0, line) for line in first]
    rows = [[cell for cell in line.cells if cell.strip()] for line in lines if line.is_token]
    if not rows:
        return any(re.match(rf"{_DOCUMENT_START}|# (sent_id|newdoc|global\.columns)\b", line) for line in first)
    is_treebank = all(map(_is_treebank_row, rows)) and not any(row[_FORM].count(" ") > 1 for row in rows)
    if is_treebank or first[0].startswith(_DOCUMENT_START):
        return True
    # The first row may be a header.
    rows = rows[1:] if len(rows) > 2 else rows
    full = [row for row in rows if len(row) == len(rows[-1]) > 1]
    if len(full) < 0.8 * len(rows) or sum(" " in "".join(row) for row in full) > 0.2 * len(full):
        return False
    columns = list(zip(*full))
    if len(rows) == 1:
        # One line of prose may have the word O in it.
        return len(columns) <= _USUAL_COLUMNS and _has_span_tags(columns[-1])
    if any(map(_has_span_tags, columns)):
        return True
    has_tagset = any(all(cell == cell.upper() for cell in cells) and "".join(cells).isupper() for cells in columns)
    has_sentences = "" in map(str.strip, first) and len(full) > 2 and len(columns) <= _TREEBANK_COLUMNS
    return 2 * columns[-1].count("O") > len(full) or has_tagset and has_sentences


def are_tags(cells: Iterable[str]) -> bool:
    return all(cell == "O" or _SPAN_TAG.fullmatch(cell) for cell in cells)


def _has_span_tags(cells: Sequence[str]) -> bool:
    """E-mail and T-shirt only look like tags."""
    return are_tags(cells) and any(cell == "O" or cell.startswith("B-") for cell in cells)


def conll_records(request: Request, lines: Iterable[tuple[int, str]]) -> Iterator[Record]:
    rest = arriving(_blocks(lines), request.path)
    first = sample(rest, _SAMPLE_SENTENCES)
    layout = _find_layout(request, [line.cells for block in first for line in block if line.is_token])
    for block in chain(first, rest):
        if not any(line.is_token for line in block):
            yield Record("".join(line.text + "\n" for line in block))
            continue
        if _DOCUMENT_START in block[0].cells:
            yield Record(block.pop(0).text + "\n")
        for line in block:
            if line.is_token and layout.token_column >= len(line.cells):
                raise request.error(line.number, f"it has no column {layout.token_column + 1}; check --field")
        # The last sentence may lack the blank line that would part its copies.
        separator = "\n" if block[-1].text.strip() else ""
        yield Record(examples=[_Sentence(block, layout).example()], separator=separator)


def _split(number: int, line: str) -> _Line:
    return _Line(number, re.split(r"(\t)" if "\t" in line.strip(" \t") or line[:2] == " \t" else r"([ \t]+)", line))


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[list[_Line]]:
    """The lines up to each blank one, and with it."""
    block = []
    for number, line in lines:
        block.append(_split(number, line))
        if not line.strip():
            yield block
            block = []
    if block:
        yield block


def _find_layout(request: Request, rows: Sequence[Sequence[str]]) -> _Layout:
    last_cells = [_last_cell(row) for row in rows]
    ends_in_span_tags = not rows or any(cell in _OUTSIDE or cell[:2] in ("B-", "I-") for cell in last_cells)
    if request.field:
        if not re.fullmatch("[1-9][0-9]?", request.field):
            raise request.error(1, "CoNLL has no headings; give --field the position of the tokens' column, from 1")
        return _Layout(int(request.field) - 1, ends_in_span_tags)
    for column in range(max(map(len, rows), default=0)):
        cells = [row[column] for row in rows if column < len(row)]
        if not (are_tags(cells) or all(not cell or _WORD_ID.fullmatch(cell) for cell in cells)):
            return _Layout(column, ends_in_span_tags)
    return _Layout(0, ends_in_span_tags)


def _last_cell(cells: Sequence[str]) -> str:
    return next((cell.strip() for cell in reversed(cells) if cell.strip()), "")


def _is_treebank_row(cells: Sequence[str]) -> bool:
    if len(cells) < _TREEBANK_COLUMNS or not _WORD_ID.fullmatch(cells[0]):
        return False
    return cells[_HEAD].isdecimal() or cells[_HEAD] == "_"


class _Sentence:
    def __init__(self, block: Sequence[_Line], layout: _Layout) -> None:
        self._block, self._layout = block, layout
        lines = [line for line in block if line.is_token]
        self._is_treebank = all(_is_treebank_row(line.cells) for line in lines)
        self._column = _FORM if self._is_treebank else layout.token_column
        self._lines = _surface_tokens(lines) if self._is_treebank else lines
        self._tokens = [line.cells[self._column] for line in self._lines]
        self._known = by_script(as_sentence(self._tokens))
        self._tokenised = Tokenised.joined(self._tokens, self._known)

    def example(self) -> Example:
        keep = [span for line, span in zip(self._lines, self._tokenised.spans) if self._is_labelled(line)]
        return Example(self._block[0].number, Passage(self._tokenised.text, keep, self._allows), self._written)

    def _is_labelled(self, line: _Line) -> bool:
        cells = line.cells
        if self._is_treebank:
            is_entity = any(map(_ENTITY_NOTE.search, cells[_MISC:]))
            return is_entity or cells[_UPOS] == "PROPN" or "-" in cells[0]
        tags = [cell.strip() for cell in self._tags(line) if cell.strip()]
        if any(_SPAN_TAG.fullmatch(tag) and not _CHUNK_TAG.fullmatch(tag) for tag in tags):
            return True
        is_tag_last = self._column < len(cells) - 1
        return self._layout.ends_in_span_tags and is_tag_last and _last_cell(cells) not in (*_OUTSIDE, *_EMPTY)

    def _tags(self, line: _Line) -> list[str]:
        return [cell for column, cell in enumerate(line.cells) if column != self._column]

    def _allows(self, edit: Edit) -> bool:
        """Nothing could give a new token a part of speech, a chunk, a number or a head."""
        if not self._tokenised.is_aligned(edit):
            return False
        replacement = self._tokenised.replacement(edit)
        replaced = self._lines[replacement.first : replacement.end]
        return replacement.keeps_count or all(_EMPTY.issuperset(self._tags(line)) for line in replaced)

    def _written(self, rewrite: Rewritten) -> str:
        written = {line.number: [line.text] for line in self._block}
        tokens = list(self._tokens)
        for replacement in map(self._tokenised.replacement, rewrite.edits):
            first, end, words = replacement
            replaced = self._lines[first:end]
            if replacement.keeps_count:
                written |= {line.number: [self._with_word(line, word)] for line, word in zip(replaced, words)}
                tokens[first:end] = words
            else:
                written |= {line.number: [] for line in replaced}
                written[replaced[0].number] = [self._with_word(replaced[0], word) for word in words]
                tokens[first:end] = [self._known.detokenize(words)] + [""] * (end - first - 1)
        for line in self._block:
            if rewrite.edits and (start := _TEXT_COMMENT.match(line.text)):
                written[line.number] = [start[0] + _respelled(line.text[start.end() :], self._tokens, tokens)]
        return "".join(line + "\n" for lines in written.values() for line in lines)

    def _with_word(self, line: _Line, word: str) -> str:
        old = line.cells[self._column]
        changed = {self._column: word}
        if self._is_treebank and word != old:
            changed[_LEMMA] = lemma_after(line.cells[_LEMMA], old, word) or "_"
        return line.with_cells(changed)


def _surface_tokens(lines: Iterable[_Line]) -> list[_Line]:
    """CoNLL-U's tokens as the sentence is written: without empty nodes, or the words within a token of several."""
    tokens, last_covered = [], 0
    for line in lines:
        first, mark, last = re.findall(_WORD_ID, line.cells[0])[0]
        if mark == "-":
            tokens.append(line)
            last_covered = int(last)
        elif not mark and int(first) > last_covered:
            tokens.append(line)
    return tokens


def _respelled(text: str, old: Sequence[str], new: Sequence[str]) -> str:
    """The text with each of its tokens replaced, and its spacing kept. If it isn't theirs, the new tokens alone."""
    pieces, done = [], 0
    for token, replacement in zip(old, new):
        start = text.find(token, done)
        if start < 0:
            return " ".join(filter(None, new))
        pieces += [text[done:start] if replacement else "", replacement]
        done = start + len(token)
    return "".join(pieces) + text[done:]
