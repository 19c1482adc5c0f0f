"""The examples stage: a few short corpus sentences for each phrase, for the validator and `explain`.

A language's folder gets the packed `examples` and `sentences`, each in key order.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ppdb.builders.corpus.bitext import Bitext
from ppdb.builders.phrases import verbatim
from ppdb.builders.phrases.spans import spell
from ppdb.builders.phrases.token_rules import side_rules
from ppdb.builders.publish import choosing, sightings
from ppdb.builders.publish.sightings import SENTENCE_BITS, Sentences, Shard
from ppdb.builders.runtime import buckets, packing
from ppdb.builders.runtime.arrays import Appender, Arrays, is_in
from ppdb.builders.runtime.buckets import Dealt, Ranges
from ppdb.builders.runtime.groups import places_in_runs
from ppdb.builders.runtime.hashes import text_hashes
from ppdb.builders.runtime.ragged import read_table, write_table
from ppdb.builders.runtime.sql import create_views
from ppdb.builders.runtime.workspace import Stage, Workspace, shard_path
from ppdb.store.reader import sentence_key

# About how many phrases a sentence is the best of its shard for.
_ROWS_IN_A_SENTENCE = 12
_TASK_MEGABYTES = 300
_SHARED = """(
    SELECT translation FROM numbers WHERE lang = '$lang' GROUP BY translation HAVING min(sentence) != max(sentence))
    ORDER BY translation"""
_USED = "(SELECT DISTINCT $column AS number FROM used) ORDER BY number"


class Linked(NamedTuple):
    languages: tuple[str, str]
    bitext: Bitext
    links: Stage
    verbatim: Stage | None = None


class _Wanted(NamedTuple):
    """A language that gets examples."""

    # It has `keys`, the hashes of those with an entry; `shared`, the translations of several of its sentences; and at
    # the end the `sentence` and `translation` numbers that the examples use. All are sorted.
    folder: Path
    by_key: Ranges
    by_translation: Ranges

    @property
    def tables(self) -> Arrays:
        """Mapped anew each time, so that nothing is still mapped when the folder is deleted."""
        return Arrays(self.folder)


def collect_examples(space: Workspace, corpora: Sequence[Linked], ranked: dict[str, Stage]) -> Stage:
    """Choose examples for the phrases that have an entry, and for every single word."""
    shards = [shard for number, corpus in enumerate(corpora) for shard in _shards(space, number, corpus)]
    pairs = sum(sum(corpus.bitext.sizes) for corpus in corpora)
    in_corpora = [lang for lang in ranked if any(lang in corpus.languages for corpus in corpora)]
    languages = [lang for lang in in_corpora if ranked[lang].facts["entries"]]

    def work(folder: Path) -> None:
        if not languages:
            return
        scratch = folder / "scratch"
        numbers = space.fill("examples", _number, scratch / "numbers", [(shard,) for shard in shards], threads=True)
        wanted = {lang: _wanted(space, scratch / lang, lang, ranked[lang], numbers, pairs) for lang in languages}
        found = _for_each_language(
            space, _find, scratch / "sightings", ["by pivot", "twinned"], shards, languages, wanted
        )
        for lang in languages:
            _choose(space, folder / lang, wanted[lang], found[lang, "by pivot"], found[lang, "twinned"])
        # The work folder is at its fullest here.
        space.discard(scratch / "sightings")
        by_number = Ranges.of_hashes(pairs, SENTENCE_BITS)
        spelt = _for_each_language(space, _spell, scratch, ["texts"], shards, in_corpora, wanted, by_number)
        for lang in in_corpora:
            calls = [(spelt[lang, "texts"], bucket) for bucket in range(len(by_number))]
            space.fill("examples", _pack_sentences, folder / lang / "sentences", calls, threads=True)
        space.discard(scratch)

    inputs = [corpus.links.id for corpus in corpora], [stage.id for stage in ranked.values()]
    return space.stage("examples", inputs, work)


def _shards(space: Workspace, number: int, corpus: Linked) -> list[Shard]:
    rules = side_rules(space, corpus.languages, corpus.bitext, True)
    recurring = Arrays(corpus.verbatim.folder / verbatim.RECURRING) if corpus.verbatim else None
    files = zip(corpus.bitext.stage.shards(), corpus.links.shards())
    return [Shard(number, tokens, links, rules, recurring) for tokens, links in files]


def _number(output: Path, shard: Shard) -> None:
    sentences, parts = Sentences(shard), []
    for n, side in enumerate(sentences.sides):
        own, other = sentences.numbers[n], sentences.numbers[1 - n]
        parts.append(pa.table({"lang": pa.repeat(side.lang, len(own)), "sentence": own, "translation": other}))
    write_table(output, pa.concat_tables(parts))


def _wanted(space: Workspace, folder: Path, lang: str, ranked: Stage, numbers: list[Path], pairs: int) -> _Wanted:
    folder.mkdir(exist_ok=True)
    hashes, prefixes = [], []
    for shard in ranked.shards():
        keys = read_table(shard, ["key"])["key"]
        hashes.append(text_hashes(keys))
        prefixes.append(buckets.prefixes(keys))
    with space.sql() as sql, Appender(folder) as files:
        create_views(sql, numbers=numbers)
        files.add_columns(sql, _SHARED.replace("$lang", lang), shared="translation")
        files.add(keys=np.sort(np.concatenate(hashes)))
    rows = _ROWS_IN_A_SENTENCE * pairs
    twinned = 5 * _ROWS_IN_A_SENTENCE * files.rows("shared")
    by_key = Ranges.dividing(np.concatenate(prefixes), rows)
    return _Wanted(folder, by_key, Ranges.of_hashes(twinned, SENTENCE_BITS))


def _for_each_language(
    space: Workspace,
    task: Callable[..., None],
    folder: Path,
    kinds: list[str],
    shards: list[Shard],
    languages: list[str],
    *arguments: object,
) -> dict[tuple[str, str], Dealt]:
    """For each shard, the task writes a file of each kind for each of the shard's sides that is in these languages."""
    files: dict[tuple[str, str], list[Path]] = {(lang, kind): [] for lang in languages for kind in kinds}
    folder.mkdir(exist_ok=True)
    calls = []
    for number, shard in enumerate(shards):
        sides = [n for n, side in enumerate(shard.rules) if side.lang in languages]
        outputs = {(shard.rules[n].lang, kind): folder / f"{kind} {n} {number}" for n in sides for kind in kinds}
        for name, output in outputs.items():
            files[name].append(output)
        if sides:
            calls.append((list(outputs.values()), shard, sides, *arguments))
    space.make("examples", task, calls, threads=True, megabytes=_TASK_MEGABYTES)
    return {name: buckets.regroup(space, paths) for name, paths in files.items()}


def _find(outputs: list[Path], shard: Shard, sides: list[int], wanted: dict[str, _Wanted]) -> None:
    of_sides = {n: wanted[shard.rules[n].lang] for n in sides}
    tables = sightings.find(shard, {n: one.tables["keys"] for n, one in of_sides.items()})
    for by_pivot, twinned, one, table in zip(outputs[::2], outputs[1::2], of_sides.values(), tables):
        best = choosing.best_by_pivot(table)
        one.by_key.deal(by_pivot, best, buckets.prefixes(best["key"]))
        shared = table.filter(is_in(table["translation"].to_numpy(), one.tables["shared"]))
        one.by_translation.deal(twinned, shared, shared["translation"].to_numpy())


def _choose(space: Workspace, folder: Path, wanted: _Wanted, by_pivot: Dealt, shared: Dealt) -> None:
    scratch, options = wanted.folder, {"threads": True, "megabytes": _TASK_MEGABYTES}
    calls: list[tuple[Any, ...]] = [(shared, bucket, wanted.by_key) for bucket in range(len(wanted.by_translation))]
    twinned = buckets.regroup(space, space.fill("examples", _pair_twins, scratch / "twins", calls, **options))

    (folder / "examples").mkdir(parents=True, exist_ok=True)
    used = [scratch / f"used {bucket}" for bucket in range(len(wanted.by_key))]
    calls = [(used[n], shard_path(folder / "examples", n), by_pivot, twinned, n) for n in range(len(used))]
    space.make("examples", _choose_bucket, calls, outputs=2, **options)
    with space.sql() as sql, Appender(scratch) as files:
        create_views(sql, used=used)
        for column in ("sentence", "translation"):
            files.add_columns(sql, _USED.replace("$column", column), **{column: "number"})


def _pair_twins(output: Path, shared: Dealt, bucket: int, by_key: Ranges) -> None:
    twinned = choosing.twins(buckets.gather(shared, bucket))
    by_key.deal(output, twinned, buckets.prefixes(twinned["key"]))


def _choose_bucket(used: Path, output: Path, by_pivot: Dealt, twinned: Dealt, bucket: int) -> None:
    chosen = choosing.choose(buckets.gather(by_pivot, bucket), buckets.gather(twinned, bucket))
    write_table(output, choosing.packed(chosen))
    write_table(used, chosen.select(["sentence", "translation"]))


def _spell(outputs: list[Path], shard: Shard, sides: list[int], wanted: dict[str, _Wanted], by_number: Ranges) -> None:
    """A side's own examples, and the translations of the other side's."""
    sentences = Sentences(shard)
    for output, n in zip(outputs, sides):
        side, tokens, numbers = sentences.sides[n], sentences.tokens[n], sentences.numbers[n]
        is_used = np.zeros(len(numbers), bool)
        for owner, column in ((n, "sentence"), (1 - n, "translation")):
            if one := wanted.get(sentences.sides[owner].lang):
                is_used |= sentences.is_short[owner] & is_in(numbers, one.tables[column])
        rows = np.flatnonzero(is_used)
        forms = np.repeat(side.forms[tokens.values, -1, None], 4, 1)
        texts = spell(tokens.starts[rows], tokens.starts[rows + 1], forms, np.zeros(len(forms), np.uint8), side.texts)
        by_number.deal(output, pa.table({"number": numbers[rows], "text": texts}), numbers[rows])


def _pack_sentences(output: Path, spelt: Dealt, bucket: int) -> None:
    """Sentences that differ only in case share a number, and the first in code point order is kept."""
    table = buckets.gather(spelt, bucket).sort_by([("number", "ascending"), ("text", "ascending")])
    table = table.filter(places_in_runs(table["number"].to_numpy()) == 0)
    keys = pa.array(map(sentence_key, table["number"].to_numpy().tolist()), pa.binary())
    write_table(output, pa.table({"key": keys, "value": packing.values(table["text"])}))
