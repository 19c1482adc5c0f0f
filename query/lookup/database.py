"""Looking phrases up."""

import copy
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Unpack

from ppdb import catalog
from ppdb.choices import check_count
from ppdb.errors import DamagedError, DatabaseError, InputError, cause_of
from ppdb.io.files import StrPath
from ppdb.public import public
from ppdb.query.lookup import entries
from ppdb.query.lookup.entries import Filters
from ppdb.query.lookup.matching import matches
from ppdb.query.lookup.senses import named_senses
from ppdb.query.lookup.stores import Entry, Found, Stores
from ppdb.query.lookup.suggest import near_keys
from ppdb.records import Detail, Match, Paraphrase, Sense
from ppdb.store.reader import open_store
from ppdb.tags import ON_REQUEST

# This skips a named tuple's constructor, which is Python code and takes twice as long.
_new_tuple = tuple.__new__


def open(path: StrPath | None = None) -> "Database":
    """Open a database read-only and memory-mapped.

    Args:
        path: The file. The default is `$PPDB_PATH`, else the user's data folder, where each language is answered by
            the oldest database that holds it.

    >>> with ppdb.open("small.ppdb") as db:
    ...     db.languages
    ('en', 'ja')
    """
    return Database(readable_paths() if path is None else [path])


def readable_paths() -> list[Path]:
    """The default databases. One that can't be read is passed over with a warning, as long as another can be."""
    paths, errors = default_paths(), {}
    if len(paths) == 1:
        return paths
    for path in paths:
        try:
            open_store(path)
        except DatabaseError as error:
            errors[path] = error
    if len(errors) == len(paths):
        raise errors[paths[0]]
    for problem in errors.values():
        remedy = str(problem).rpartition("; ")[2] if isinstance(problem, DamagedError) else "move it out of that folder"
        warnings.warn(f"{cause_of(problem)}, so it is passed over; {remedy}", stacklevel=3)
    return [path for path in paths if path not in errors]


def default_paths() -> list[Path]:
    paths = [configured] if (configured := catalog.configured_path()) else catalog.databases()
    if not paths:
        raise DatabaseError(
            f"there is no database in {catalog.data_folder()} yet; build one with: ppdb build --lang ja"
        )
    return paths


def shadowed(path: Path) -> dict[str, Path]:
    """The languages of a default database for which an older one answers."""
    answering = Stores(readable_paths()).paths
    return {lang: answering[lang] for lang in Stores([path]).paths if not answering[lang].samefile(path)}


@public
class Database:
    """What `ppdb.open()` returns. It can be shared by threads, pickled, and inherited by a fork.

    Args:
        paths: The files. Each language is answered by the first that holds it.

    >>> db = ppdb.open()
    >>> "Creepy" in db
    True
    """

    def __init__(self, paths: list[Any]) -> None:
        self._stores = Stores(paths)

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """The signatures make the pickle, and so a `datasets` fingerprint, change when the contents do."""
        self._stores.check_open()
        signatures = [store.meta.get("signature") for store in self._stores.by_language.values()]
        return Database, (self._file_names(),), {"_signatures": signatures}

    def __len__(self) -> int:
        return sum(self._stores.meta(lang)["languages"][lang]["phrases"] for lang in self.languages)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self.phrases, self.languages))

    def __contains__(self, phrase: object) -> bool:
        return isinstance(phrase, str) and bool(self._stores.find(phrase, None).key)

    def __repr__(self) -> str:
        return f"<ppdb.Database {', '.join(self._file_names())}>"

    def _file_names(self) -> list[str]:
        return [str(path) for path in dict.fromkeys(self._stores.paths.values())]

    def close(self) -> None:
        """Let go of the file. Other objects open on it are not affected.

        >>> ppdb.open().close()
        """
        self._stores.close()

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the languages that it holds."""
        return tuple(self._stores.paths)

    def info(self, lang: str | None = None) -> dict[str, Any]:
        """The description stored in the file that answers for `lang` (default: the first), and its path.

        >>> db.info("en")["languages"]["en"]["phrases"]
        4
        """
        lang = self._stores.held(lang or self.languages[0])
        return {"path": str(self._stores.paths[lang]), **copy.deepcopy(self._stores.meta(lang))}

    def paraphrases(
        self, phrase: str, k: int | None = 10, lang: str | None = None, **filters: Unpack[Filters]
    ) -> list[Paraphrase]:
        """A phrase's paraphrases, best first; `[]` for an unknown phrase.

        Those with little chance of being good are held back, unless `min_score` or `entailment` is given.

        Args:
            phrase: A word or phrase, in any case.
            k: The most to give, or None for no limit.
            lang: The phrase's language. The default is `language_of(phrase)`.
            filters: `min_score`; `pos`, which is noun, verb, adjective, adverb or other; `all_registers`, to let
                archaic, vulgar and derogatory ones through; `entailment`, a list of PPDB 2.0's labels; and `simpler`,
                to keep those that are more frequent than the phrase.

        >>> db.paraphrases("creepy", k=2)
        [Paraphrase(text='weird', score=0.75), Paraphrase(text='spooky', score=0.5)]
        """
        if filters and filters.get("entailment"):
            return [Paraphrase(item.text, item.score) for item in self.details(phrase, k, lang, **filters)]
        stores = self._stores
        # Most phrases have one possible language and are already a key, which spares the work of finding both.
        code: Any = type(phrase) is str and (phrase.isascii() and stores.language_of_ascii if lang is None else lang)
        store, key = stores.by_language.get(code), phrase
        if store is None or not (entry := store.get("entries", code, key)):
            code, key, entry = stores.find(phrase, lang)
            store = stores.by_language[code]
        texts, scores, tags, _ = entry
        if filters or not (type(k) is int and k >= 0 or k is None):
            chosen = entries.passing(stores, Found(code, key, Entry._make(entry)), k, **filters)
            return [_new_tuple(Paraphrase, (texts[n], scores[n])) for n in chosen]
        # What `entries.passing` chooses when there are no filters.
        least = store.cut.least(scores[0]) if store.cut and scores else 0
        listed: list[Paraphrase] = []
        n = 0
        for score in scores:
            if score < least or len(listed) == k:
                break
            if tags[n] < ON_REQUEST:
                listed.append(_new_tuple(Paraphrase, (texts[n], score)))
            n += 1  # noqa: SIM113 (`enumerate` is slower on lists this short)
        return listed

    def paraphrases_many(
        self, phrases: Iterable[str], k: int | None = 10, lang: str | None = None, **filters: Unpack[Filters]
    ) -> list[list[Paraphrase]]:
        """A list for each of `phrases`. `k`, `lang` and `filters` are as in `paraphrases`.

        >>> db.paraphrases_many(["car", "zzz"])
        [[Paraphrase(text='automobile', score=0.75)], []]
        """
        if isinstance(phrases, str):
            raise InputError("paraphrases_many takes several phrases; give a list, or call paraphrases")
        return [self.paraphrases(phrase, k, lang, **filters) for phrase in phrases]

    def sample(
        self, phrase: str, k: int = 1, lang: str | None = None, *, seed: int | str, **filters: Unpack[Filters]
    ) -> list[Paraphrase]:
        """Up to `k` different paraphrases of `phrase`, drawn in proportion to their scores.

        An equal `seed` gives an equal draw. `lang` and `filters` are as in `paraphrases`.

        >>> db.sample("creepy", seed=1) == db.sample("creepy", seed=1)
        True
        """
        from random import Random

        check_count("k", k)
        chance = Random(f"{seed}\t{self._stores.find(phrase, lang).key}")
        # Each waits an exponential time at the rate of its score, and the first to arrive are drawn.
        listed = self.paraphrases(phrase, None, lang, **filters)
        return sorted(listed, key=lambda item: chance.expovariate(item.score + 1e-300))[:k]

    def details(
        self, phrase: str, k: int | None = 10, lang: str | None = None, **filters: Unpack[Filters]
    ) -> list[Detail]:
        """The list that `paraphrases` gives for `phrase`, `k`, `lang` and `filters`, with tags, evidence and pivots.

        >>> best = db.details("creepy")[0]
        >>> best.text, best.register
        ('weird', ())
        """
        return entries.details(self._stores, self._stores.find(phrase, lang), k, **filters)

    def senses(
        self, phrase: str, k: int | None = 10, lang: str | None = None, **filters: Unpack[Filters]
    ) -> list[Sense]:
        """The list that `details` gives for `phrase`, `k`, `lang` and `filters`, in groups by sense.

        >>> built = ppdb.build("ja", ["corpus.ja", "corpus.en"], method="statistical", db="built.ppdb", workers=1)
        >>> (sense,) = ppdb.open(built.path).senses("car")
        >>> sorted(sense.pivots), sense.paraphrases[0].text
        (['自動車', '車'], 'automobile')
        """
        found = self._stores.find(phrase, lang)
        self._stores.require_senses_and_frequencies(found.lang, "--senses")
        return named_senses(self._stores, found, entries.details(self._stores, found, k, **filters))

    def find(self, text: str, lang: str | None = None) -> list[Match]:
        """Every known phrase in `text`, overlapping ones too, with its character offsets.

        Without `lang`, the text's script decides its language.

        >>> db.find("She gave up the car.")
        [Match(start=4, end=11, phrase='gave up'), Match(start=16, end=19, phrase='car')]
        """
        lang = self._stores.held(lang or self._stores.language_of_text(text))
        return list(matches(self._stores, lang, text))

    def language_of(self, phrase: str) -> str:
        """The language that a lookup without `lang` uses for `phrase`.

        >>> db.language_of("車")
        'ja'
        """
        return self._stores.find(phrase, None).lang

    def phrases(self, lang: str, prefix: str = "") -> Iterator[str]:
        """The phrases of `lang` that begin with `prefix`, as normalised, in code point order.

        >>> list(db.phrases("en", prefix="c"))
        ['car', 'creepy']
        """
        lang = self._stores.held(lang)
        return self._stores.by_language[lang].keys(lang, self._stores.key(prefix, lang))

    def suggest(self, phrase: str, k: int = 5, lang: str | None = None) -> list[str]:
        """Up to `k` entries spelt nearly like `phrase`, or that are a part of it. `lang` is as in `paraphrases`.

        >>> db.suggest("creeppy")
        ['creepy']
        """
        lang = self._stores.find(phrase, lang).lang
        return near_keys(self._stores.by_language[lang], lang, self._stores.key(phrase, lang))[:k]


def stores_of(db: Database) -> Stores:
    """For the rest of the query layer, which needs more than the public API promises to keep."""
    return db._stores


def _reopen(paths: list[str], signatures: list[str]) -> Database:
    """Pickles of releases 7b28dc5 and 647e811 call this."""
    return Database(paths)
