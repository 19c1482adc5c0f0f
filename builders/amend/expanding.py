"""From one language's lines to what is added and blocked under each key, inflected forms included."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ppdb import tags
from ppdb.builders.amend import forms
from ppdb.errors import InputError
from ppdb.lang import language
from ppdb.store.additions import Addition
from ppdb.store.corrections import ADD, BLOCK, Correction, blocking
from ppdb.store.finding import Finder
from ppdb.store.reader import MAX_KEY_BYTES
from ppdb.text import CLOSING_MARKS, OPENING_MARKS


class Expanded:
    """`blocks` and `additions` are by key. An addition that a block overrides is left out."""

    def __init__(self, finder: Finder[Any], lang: str, given: Sequence[Correction]) -> None:
        self._finder = finder
        self._lang = lang
        self._known = language(lang)
        self._keys: dict[str, str] = {}
        self.blocks: dict[str, list[Correction]] = defaultdict(list)
        self.additions: dict[str, dict[str, Addition]] = defaultdict(dict)
        self._block([one for one in given if one.action == BLOCK])
        self._add([one for one in given if one.action == ADD])

    def blocks_of(self, phrase_key: str, paraphrase_key: str) -> list[Correction]:
        return list(blocking(self.blocks.get(phrase_key, []), self.blocks.get(paraphrase_key, [])))

    def records(self) -> dict[str, list[Correction]]:
        """As they are stored."""
        added = {key: [one.correction for one in found.values()] for key, found in self.additions.items()}
        return {key: added.get(key, []) + self.blocks.get(key, []) for key in added | self.blocks}

    def _key(self, text: str, place: str) -> str:
        """The key that a lookup of the text finds, or would find. A sentence's has no final punctuation."""
        if text not in self._keys:
            key = self._finder.find(text, self._lang).key or self._finder.key(text, self._lang)
            if not 0 < len(key.encode()) <= MAX_KEY_BYTES:
                raise InputError(f"{place}: a phrase is empty or over {MAX_KEY_BYTES} bytes; shorten or remove it")
            bare = key.rstrip(CLOSING_MARKS).lstrip(OPENING_MARKS)
            # A full stop inside shows an abbreviation, which keeps its last one.
            self._keys[text] = bare if bare and "." not in bare and not self._has_entry(key) else key
        return self._keys[text]

    def _has_entry(self, key: str) -> bool:
        return bool(self._finder.entry(self._lang, key).texts)

    def _block(self, given: Sequence[Correction]) -> None:
        keys_of: dict[str, dict[str, bool]] = {}
        for one in given:
            if one.phrase not in keys_of:
                # Whether each key is that of a form. A list has the phrase under its own spelling's key.
                own = self._key(one.phrase, one.place), self._finder.key(one.phrase, self._lang)
                inflected = (self._finder.key(form, self._lang) for form in forms.every_form(self._known, one.phrase))
                keys_of[one.phrase] = dict.fromkeys([*inflected, own[1]], True) | {own[0]: False}
            for key, is_form in keys_of[one.phrase].items():
                if 0 < len(key.encode()) <= MAX_KEY_BYTES:
                    self.blocks[key].append(one._replace(is_form=is_form))

    def _add(self, given: Sequence[Correction]) -> None:
        """A line that names a pair outranks one that only has it as a form, and else a block wins."""
        kept, left_out = [], []
        for one in given:
            key, other = self._key(one.phrase, one.place), self._key(one.paraphrase, one.place)
            named = [block for block in self.blocks_of(key, other) if not block.is_form]
            if conflict := next((block for block in named if block.paraphrase), None):
                raise InputError(
                    f"{one.phrase!r} and {one.paraphrase!r} are both added ({one.place}) and blocked "
                    f"({conflict.place}); remove one of the two"
                )
            if named or key == other:
                cause = f"{named[0].place} blocks {named[0].phrase!r}" if named else "the two are spelt alike"
                left_out.append(f"{one.place}: {one} is not added, since {cause}")
                continue
            pos = self._pos(one, key, other)
            correction = one._replace(added_key=self._listed_key(one.paraphrase))
            self._put(key, Addition(correction, one.paraphrase, pos, weight=0))
            kept.append((one, key, pos))
        for one, key, pos in kept:
            self._add_forms(one, key, pos)
        if left_out:
            more = f" ({len(left_out):,} pairs are left out in all)" if left_out[1:] else ""
            warnings.warn(left_out[0] + more, stacklevel=2)

    def _add_forms(self, given: Correction, base_key: str, pos: int) -> None:
        # As in a build, a form's entry has half the weight of its base form's.
        weight = self._finder.entry(self._lang, base_key).weight // 2
        pairs = list(forms.form_pairs(self._known, given.phrase, given.paraphrase, pos))
        if "-" in base_key and self._has_entry(spaced := base_key.replace("-", " ")):
            pairs.append(forms.FormPair(spaced, given.paraphrase, pos))
        # "bought" is a past and a participle, and gets the first of the two alone.
        seen = {base_key}
        for pair in pairs:
            key, other = self._listed_key(pair.phrase), self._listed_key(pair.paraphrase)
            if key not in seen and key != other and len(key.encode()) <= MAX_KEY_BYTES:
                seen.add(key)
                if not self.blocks_of(key, other):
                    correction = given._replace(added_key=other, is_form=True)
                    self._put(key, Addition(correction, pair.paraphrase, pair.pos, weight))

    def _listed_key(self, text: str) -> str:
        return self._finder.key(text, self._lang)

    def _put(self, key: str, addition: Addition) -> None:
        self.additions[key].setdefault(addition.correction.added_key, addition)

    def _pos(self, given: Correction, key: str, other: str) -> int:
        entries = self._finder.entry(self._lang, key), self._finder.entry(self._lang, other)
        listed = (tag for text, tag in zip(entries[0].texts, entries[0].tags) if self._listed_key(text) == other)
        pos = next(listed, 0) & tags.ANY_POS
        return pos or forms.shared_pos(self._known, (given.phrase, given.paraphrase), entries)
