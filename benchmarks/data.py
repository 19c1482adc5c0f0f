"""The public data that the benchmarks read, found through `PPDB_DATA`."""

import os
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ppdb.io.lines import read_in_step, read_lines
from ppdb.io.links import parse_links
from ppdb.lang import key
from ppdb.query.evaluate import read_gold
from ppdb.records import Link
from ppdb.text import split_tokens

DATA = Path(os.environ.get("PPDB_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
GOLD = {"en": DATA / "lexical/coinco_en.tsv", "ja": DATA / "lexical/sudachi_ja.tsv"}
PHRASE_GOLD = {"en": DATA / "lexical/coinco-phrases_en.tsv", "ja": DATA / "lexical/matcha_ja.tsv"}


class Source(NamedTuple):
    """A file under the data folder, the column that holds its sentences in one language, and how many are drawn."""

    lang: str
    file: str
    column: int
    size: int


class TrainingRow(NamedTuple):
    """A phrase and its accepted paraphrases. A candidate whose key is in `barred` is neither right nor wrong."""

    phrase: str
    accepted: list[str]
    barred: set[str]


def training_rows(path: Path, lang: str, related: Iterable[Path] = ()) -> list[TrainingRow]:
    """The odd rows of a gold file of lists, without the pairs that would give the even rows away.

    Most features are the same for a pair and its reverse, so a pair is barred if its reverse stands in an even row.
    The even rows of the `related` files, which come from the same data, bar their pairs in both directions.
    """
    barred: defaultdict[str, set[str]] = defaultdict(set)
    for phrase, paraphrase in held_out_pairs(path, lang):
        barred[paraphrase].add(phrase)
    for other in related:
        for phrase, paraphrase in held_out_pairs(other, lang):
            barred[paraphrase].add(phrase)
            barred[phrase].add(paraphrase)
    rows = []
    for phrase, accepted in read_gold(path, "odd"):
        dropped = barred[key(phrase, lang)]
        rows.append(TrainingRow(phrase, [text for text in accepted if key(text, lang) not in dropped], dropped))
    return rows


def held_out_pairs(path: Path, lang: str) -> set[tuple[str, str]]:
    """The keys of each phrase and accepted paraphrase in the even rows of a gold file of lists."""
    return {(key(phrase, lang), key(text, lang)) for phrase, accepted in read_gold(path, "even") for text in accepted}


def raw_pairs(corpus: str, size: int | None = None) -> list[tuple[str, ...]]:
    """`tatoeba` or `kyoto` as ja-en, `de-en`, or a quarter of the `hansards` as fr-en; or a seeded sample of one."""
    pairs: list[tuple[str, ...]]
    if corpus == "de-en":
        rows = (line.split("\t") for line in read_lines(DATA / "corpora/tatoeba.en-de.tsv.gz"))
        pairs = [(german, english) for english, german, *_ in rows]
    elif corpus == "hansards":
        rows = (line.split("\t") for line in islice(read_lines(DATA / "corpora/hansards.en-fr.tsv.bz2"), 0, None, 4))
        pairs = [(french, english) for english, french in rows]
    else:
        pairs = list(read_in_step(*(DATA / f"corpora/{corpus}.{lang}.xz" for lang in ("ja", "en"))))
    return pairs if size is None else random.Random(0).sample(pairs, size)


def token_pairs(name: str) -> list[tuple[list[str], list[str]]]:
    """`kftt-dev`, `kftt-test` or `kyoto-100k`, Japanese first."""
    pattern = "{}.tok.{}.xz" if name == "kyoto-100k" else "{}.{}"
    rows = read_in_step(*(DATA / "alignment" / pattern.format(name, lang) for lang in ("ja", "en")))
    return [(split_tokens(ja), split_tokens(en)) for ja, en in rows]


def write_sides(stem: Path, pairs: Iterable[Sequence[str | list[str]]]) -> list[Path]:
    """A file for each side of some ja-en pairs, raw or tokenised."""
    files = [Path(f"{stem}.{lang}") for lang in ("ja", "en")]
    with files[0].open("w", encoding="utf-8") as ja, files[1].open("w", encoding="utf-8") as en:
        for pair in pairs:
            for file, side in zip((ja, en), pair):
                print(side if isinstance(side, str) else " ".join(side), file=file)
    return files


def mtref_spans(name: str) -> list[tuple[str, list[str]]]:
    """Each span of several words in `mtref-train` or `mtref-dev`, and the differing spans aligned with it."""
    gold: dict[str, dict[str, None]] = {}
    for line in read_lines(DATA / f"monolingual/mtref/{name}.tsv"):
        fields = line.split("\t")
        sentences = split_tokens(fields[1]), split_tokens(fields[3])
        links, _ = parse_links(fields[7], name)
        for group in _components(links):
            places = [sorted(set(side)) for side in zip(*group)]
            if any(side[-1] - side[0] + 1 != len(side) for side in places):
                continue
            a, b = (" ".join(words[n] for n in side) for words, side in zip(sentences, places))
            for phrase, other in ((a, b), (b, a)):
                if " " in phrase and phrase != other:
                    gold.setdefault(_joined(phrase), {})[_joined(other)] = None
    return [(phrase, list(others)) for phrase, others in gold.items()]


def _joined(text: str) -> str:
    return text.replace(" n't", "n't").replace(" '", "'")


def _components(links: set[Link]) -> list[set[Link]]:
    """The links, in groups that share no word."""
    groups: list[set[Link]] = []
    for link in sorted(links):
        touching = [group for group in groups if any(i == link[0] or j == link[1] for i, j in group)]
        groups = [group for group in groups if group not in touching] + [{link}.union(*touching)]
    return groups
