"""What a JSON example's offsets demand of a rewrite, and what becomes of them after it."""

from functools import reduce
from operator import getitem
from typing import Any

from ppdb.lang import by_script
from ppdb.query.augment.editing import Passage, Rewritten, Span
from ppdb.query.augment.files.json_offsets import Offsets, find_offsets
from ppdb.query.augment.files.json_source import Path
from ppdb.query.augment.tokens import Tokenised, lemma_after

# Where an example has its text, unless the user says otherwise.
TEXT_KEYS = ("text", "context")


class UnmovableError(Exception):
    """No rewrite of `text` is sure to leave the example's labels right."""

    def __init__(self, cause: str, text: str) -> None:
        super().__init__(cause)
        self.text = text


class Labels:
    def __init__(self, example: Any, text_path: Path) -> None:
        self._example, self._text_path = example, text_path
        self._text: str = self._at(text_path)
        holder = self._at(text_path[:-1])
        fields = holder.items() if isinstance(holder, dict) else ()
        self._other_texts = [value for key, value in fields if key != text_path[-1] and isinstance(value, str)]
        self._keep: list[Span] = []
        self._moving: list[Offsets] = []
        for found in find_offsets(example):
            if isinstance(found, Offsets):
                self._add(found)
            elif not found.numbers or any(0 < number <= len(self._text) for number in found.numbers):
                raise UnmovableError(f"{_named(found.path)} points into the text in an unknown way", self._text)
        self._tokens = [offsets for offsets in self._moving if _is_token(offsets)]
        self._tokenised = self._find_tokens()

    @property
    def passage(self) -> Passage:
        """Where anything counts tokens, their number must stay."""
        if self._tokenised:
            return Passage(self._text, self._keep, self._tokenised.keeps_count)
        return Passage(self._text, self._keep)

    def changes(self, rewrite: Rewritten) -> dict[Path, str | int]:
        """The new value at each path that has one."""
        changes: dict[Path, str | int] = {self._text_path: rewrite.text}
        for offsets in self._moving:
            changes[offsets.start_path] = rewrite.moved(offsets.start)
            if offsets.end_path:
                changes[offsets.end_path] = rewrite.moved(offsets.end)
        if self._tokenised and self._tokens:
            for edit in rewrite.edits:
                first, end, words = self._tokenised.replacement(edit)
                start = rewrite.moved(edit.start)
                for token, word in zip(self._tokens[first:end], words):
                    start = rewrite.text.index(word, start)
                    changes |= self._token_changes(token, start, word)
                    start += len(word)
        # An offset that was written as 15.0 or "15" keeps its type.
        typed = {path: type(self._at(path))(value) for path, value in changes.items()}
        return {path: value for path, value in typed.items() if value != self._at(path)}

    def _at(self, path: Path) -> Any:
        return reduce(getitem, path, self._example)

    def _add(self, offsets: Offsets) -> None:
        start, end, quote = offsets.start, offsets.end, offsets.quote
        is_answer = "answer_start" in offsets.start_path
        # -1 marks a question with no answer, and an answer is never in its question.
        if start < 0 or is_answer and self._text_path[-1] == "question":
            return
        is_within = start <= end <= len(self._text)
        if quote is None:
            is_quoted_beside = start < end <= len(self._text) and self._text[start:end] in self._other_texts
            is_ours = is_quoted_beside or offsets.is_label and self._is_main_text()
            may_be_anothers = not is_ours
        else:
            is_ours = self._text[start:end] == quote
            may_be_anothers = any(other[start:end] == quote for other in self._other_texts)
        if is_ours and is_within and (not may_be_anothers or self._is_main_text()):
            self._moving.append(offsets)
            # Tokens and sentences cover the whole text.
            if not _is_token(offsets) and (quote or "sents" not in offsets.start_path):
                self._keep.append((start, end))
        elif not may_be_anothers:
            cause = f"{_named(offsets.start_path)} gives {start}:{end}, where the text doesn't have that span"
            raise UnmovableError(cause, self._text)
        elif is_within and (is_ours or quote is None):
            # They may count something else. If nothing before them changes, they stay right in either case.
            self._keep.append((0, end))

    def _is_main_text(self) -> bool:
        """Whether offsets that don't quote their span must be this text's."""
        return self._text_path[-1] in TEXT_KEYS or not any(" " in other for other in self._other_texts)

    def _find_tokens(self) -> Tokenised | None:
        """Prodigy may number tokens without listing them, and then they are about the text's words."""
        known = by_script(self._text)
        if self._tokens:
            return Tokenised(self._text, [(token.start, token.end) for token in self._tokens], known)
        holders = [self._at(offsets.start_path[:-1]) for offsets in self._moving]
        counts_tokens = any(isinstance(one, dict) and "token_start" in one for one in holders)
        has_relations = isinstance(self._example, dict) and self._example.get("relations")
        return Tokenised(self._text, known.units(self._text), known) if counts_tokens or has_relations else None

    def _token_changes(self, token: Offsets, start: int, word: str) -> dict[Path, str | int]:
        path, old = token.start_path[:-1], self._text[token.start : token.end]
        fields = self._at(path)
        changes: dict[Path, str | int] = {(*path, "start"): start, (*path, "end"): start + len(word)}
        if token.quote is not None:
            changes[(*path, "text")] = word
        if isinstance(fields.get("lemma"), str) and word != old:
            changes[(*path, "lemma")] = lemma_after(fields["lemma"], old, word) or ""
        return changes


def _is_token(offsets: Offsets) -> bool:
    """Whether it is one of Prodigy's or spaCy's `tokens`."""
    path = offsets.start_path
    return len(path) == 3 and path[0] == "tokens" and isinstance(path[1], int) and path[2] == "start"


def _named(path: Path) -> str:
    return repr(".".join(key for key in path if isinstance(key, str))[-60:])
