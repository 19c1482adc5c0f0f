"""Cutting words into the subwords that a model saw in running text."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ppdb.surrogates import without_surrogates

# A longer token is no word, and each of its characters could cost a subword. Only its start is read.
_LONGEST_WORD = 200


class Subwords(NamedTuple):
    ids: list[int]
    # The position of each subword's word.
    words: np.ndarray


class Splitter:
    """A Hugging Face tokeniser, fast or slow, for text that is already cut into words. Threads may share it."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._lock = threading.Lock()
        # A byte-level tokeniser, as RoBERTa's is, tells a word's start from its middle by the space before it.
        in_text = self._ids("in the")[len(self._ids("in")) :]
        self._prefix = " " if self._ids("the") != in_text and self._ids(" the") == in_text else ""
        # The special tokens around a sentence.
        frame = tokenizer("a", return_special_tokens_mask=True)
        ids, special = frame["input_ids"], frame["special_tokens_mask"]
        self.before: list[int] = ids[: special.index(0)]
        self.after: list[int] = ids[len(ids) - special[::-1].index(0) :]

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[Subwords]:
        sentences = [list(map(self._readable, words)) for words in sentences]
        with self._lock:
            if self._tokenizer.is_fast:
                return self._all_at_once(sentences)
            return [self._word_by_word(words) for words in sentences]

    def _readable(self, word: str) -> str:
        return word and self._prefix + without_surrogates(word[:_LONGEST_WORD])

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def _all_at_once(self, sentences: Sequence[Sequence[str]]) -> list[Subwords]:
        pieces = self._tokenizer(
            [list(words) or [""] for words in sentences],
            is_split_into_words=True,
            add_special_tokens=False,
            verbose=False,
        )
        return [Subwords(ids, np.array(pieces.word_ids(n), np.int32)) for n, ids in enumerate(pieces["input_ids"])]

    def _word_by_word(self, words: Sequence[str]) -> Subwords:
        """A slow tokeniser doesn't say which word a subword came from."""
        ids: list[int] = []
        owners: list[int] = []
        for position, word in enumerate(words):
            pieces = self._ids(word)
            ids += pieces
            owners += [position] * len(pieces)
        return Subwords(ids, np.array(owners, np.int32))
