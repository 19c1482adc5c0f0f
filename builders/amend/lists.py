"""One language's corrected entries."""

from collections.abc import Iterator, Sequence
from itertools import chain

import msgpack

from ppdb.batching import batches
from ppdb.builders.amend.expanding import Expanded
from ppdb.store import corrections
from ppdb.store.additions import Addition, with_additions
from ppdb.store.corrections import Correction
from ppdb.store.cut import Cut
from ppdb.store.finding import Finder
from ppdb.store.original import CHANGING, Original, Values
from ppdb.store.reader import OPPOSITES, damaged
from ppdb.store.writer import Batch, Listed, batches_of_tables, pack

# The texts of this many entries are normalised as one string, which is several times quicker than one at a time.
_SCANNED_AT_ONCE = 100


class Corrected:
    """Only the entries that change are held in memory."""

    def __init__(self, finder: Finder[Original], lang: str, expanded: Expanded) -> None:
        self._finder = finder
        self._original = finder.by_language[lang]
        self._lang = lang
        self._expanded = expanded
        meta = self._original.meta
        self._cut = Cut(meta["cut"]["floor"], meta["cut"]["margin"]) if meta.get("cut") else None
        # The blocks that took something out, as the user gave them.
        self.matched: set[Correction] = set()
        self.changed: dict[bytes, Values] = {}
        self._originals: dict[bytes, bytes] = {}
        self._pairs = self._original.pairs(lang)

        everywhere = {key for key, found in expanded.blocks.items() if any(not one.paraphrase for one in found)}
        for key in sorted({*expanded.additions, *expanded.blocks, *self._keys_listing(everywhere)}):
            self._correct(key)

    def batches(self) -> Iterator[Batch]:
        """All that is to be stored for the language."""
        original, lang = self._original, self._lang
        return batches_of_tables(
            self._pairs,
            *(original.items(kind, lang, self.changed) for kind in CHANGING),
            examples=original.items("examples", lang),
            sentences=original.items("sentences", lang),
            corrections=corrections.packed(self._expanded.records()),
            originals=sorted(self._originals.items()),
        )

    def _keys_listing(self, blocked: set[str]) -> Iterator[str]:
        """Of the entries that have one of these paraphrases or opposites. No table says, so all are read."""
        for kind in ("entries", OPPOSITES) if blocked else ():
            for batch in batches(self._original.items(kind, self._lang), _SCANNED_AT_ONCE):
                lists = self._original.texts(kind, batch)
                texts = list(chain.from_iterable(lists))
                keys = self._keys(texts)
                if not blocked.isdisjoint(keys):
                    found = {text for text, key in zip(texts, keys) if key in blocked}
                    yield from (key.decode() for (key, _), own in zip(batch, lists) if not found.isdisjoint(own))

    def _keys(self, texts: Sequence[str]) -> Sequence[str]:
        joined = "|".join(texts)
        normalised = self._finder.key(joined, self._lang)
        keys = texts if normalised == joined else normalised.split("|")
        return keys if len(keys) == len(texts) else [self._finder.key(text, self._lang) for text in texts]

    def _correct(self, key: str) -> None:
        encoded = key.encode()
        before = [self._original.packed(kind, self._lang, encoded) for kind in CHANGING]
        additions = self._expanded.additions.get(key, {})
        weight, listed = self._unpacked(*before[:2])
        keys = self._keys([item.text for item in listed])
        kept = [(other, item) for other, item in zip(keys, listed) if other in additions or self._stays(key, other)]
        opposites = self._opposites(before[2], additions) if before[2] else None
        if not additions and len(kept) == len(listed) and opposites == before[2]:
            return
        if not listed:
            weight = max(addition.weight for addition in additions.values())
        after = with_additions(self._finder, self._lang, self._cut, kept, additions)
        # An entry with nothing left is deleted.
        record = pack(key, weight, after, self._original.meta["format"]) if after else None
        self.changed[encoded] = (record.entry, record.details, opposites) if record else (None, None, None)
        self._pairs += len(after) - len(listed)
        self._originals[encoded] = msgpack.packb(before)

    def _unpacked(self, packed_entry: bytes | None, packed_details: bytes | None) -> tuple[int, list[Listed]]:
        if not packed_entry:
            return 0, []
        *columns, weight = self._original.unpacked("entries", packed_entry)
        details = packed_details and self._original.unpacked("details", packed_details)
        if not details or len(details[0]) != len(columns[0]):
            raise damaged(self._original.path, ValueError("an entry's details are missing"))
        return weight, list(map(Listed, *columns, *details))

    def _stays(self, key: str, other: str) -> bool:
        if other not in self._expanded.blocks:
            return True
        blocks = self._expanded.blocks_of(key, other)
        self.matched.update(one._replace(is_form=False) for one in blocks)
        return not blocks

    def _opposites(self, packed: bytes, additions: dict[str, Addition]) -> bytes | None:
        """A blocked pair may still be opposites, but a blocked phrase is in no list, and an added pair is none."""
        columns = self._original.unpacked(OPPOSITES, packed)
        stays = [other not in additions and self._stays("", other) for other in self._keys(columns[0])]
        if all(stays):
            return packed
        kept = [row for row, is_kept in zip(zip(*columns), stays) if is_kept]
        return msgpack.packb(list(zip(*kept))) if kept else None
