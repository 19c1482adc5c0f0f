"""The dictionary as the HMM's prior, and the lone links that it leaves for the encoder."""

import pyarrow.parquet as pq
import pytest

from ppdb.builders.align.budget import Budget, chosen_rows
from ppdb.builders.align.em import shuffle
from ppdb.builders.align.listed import listed_pairs
from ppdb.builders.align.lone_links import lone_links
from ppdb.builders.align.statistical import align_statistically
from ppdb.builders.corpus import bitext
from ppdb.builders.pivot import edges
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.ragged import from_rows, write_ragged
from ppdb.builders.runtime.workspace import Workspace, shard_path
from tests import samples

LANGUAGES = "ja", "en"
# Nothing in the text says which of the last pair's nouns is which.
PAIRS = [*samples.sentence_pairs(200), ("狸 狐", "fox raccoon")]


def dictionary(space, *rows, languages=LANGUAGES, weight=2):
    found = [(languages[0], src, 0, languages[1], trg, 0, edges.DICTIONARY, weight) for src, trg in rows]
    return space.stage("dictionary", found, lambda folder: edges.write_edges(shard_path(folder, 0), found))


def links_of(space, text, *dictionaries):
    stage = align_statistically(space, "ja-en", text, "hmm", listed=listed_pairs(space, LANGUAGES, text, dictionaries))
    rows = pq.read_table(stage.shards())["links"].to_pylist()
    return [set(zip(flat[::2], flat[1::2])) for flat in rows]


def test_the_dictionary_decides_what_the_text_cannot(tmp_path):
    space = Workspace(tmp_path, 1)
    text = samples.numbered(space, LANGUAGES, PAIRS)
    right, wrong = (
        dictionary(space, ("狸", "raccoon"), ("狐", "fox")),
        dictionary(space, ("狸", "fox"), ("狐", "raccoon")),
    )
    assert links_of(space, text, right)[-1] == {(0, 1), (1, 0)}
    assert links_of(space, text, wrong)[-1] == {(0, 0), (1, 1)}


def test_the_text_outweighs_a_wrong_entry(tmp_path):
    space = Workspace(tmp_path, 1)
    text = samples.numbered(space, LANGUAGES, PAIRS)
    assert links_of(space, text, dictionary(space, ("先生", "book"))) == links_of(space, text)


def test_the_links_do_not_depend_on_the_workers_or_the_ranges(tmp_path, monkeypatch):
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 70)
    found = []
    for workers, entries in ((1, 10**6), (2, 200)):
        monkeypatch.setattr(shuffle, "RANGE_ENTRIES", entries)
        (tmp_path / str(workers)).mkdir()
        space = Workspace(tmp_path / str(workers), workers)
        words = dictionary(space, ("狸", "raccoon"), ("狐", "fox"), ("先生", "teacher"))
        found.append(links_of(space, samples.numbered(space, LANGUAGES, PAIRS), words))
    assert found[0] == found[1] and found[0][-1] == {(0, 1), (1, 0)}


@pytest.mark.parametrize(
    "row, options, trust",
    [
        (("買う", "Purchase"), {}, [1]),
        (("purchase", "買う"), {"languages": ("en", "ja")}, [1]),
        (("買う", "purchase"), {"weight": 0.5}, [0.25]),
        (("買う", "purchase a book"), {}, [0.5, 0.5]),
        (("買う", "purchase big old red books"), {}, None),
        (("買う", "purchase"), {"languages": ("zh", "en")}, None),
        (("売る", "sell"), {}, None),
    ],
    ids=["forms", "turned", "light", "phrase", "definition", "other languages", "not in the text"],
)
def test_which_entries_are_listed_pairs(tmp_path, row, options, trust):
    space = Workspace(tmp_path, 1)
    text = samples.numbered(space, LANGUAGES, [("本を買った。", "He purchased a book.")])
    listed = listed_pairs(space, LANGUAGES, text, [dictionary(space, row, **options)])
    assert (listed and Arrays(listed.folder)["trust"].tolist()) == trust


LINKED = [
    ("剣", "sword"),
    ("剣", "sword"),
    # Neither word has another translation, so nothing is pivoted through this link.
    ("狸", "raccoon"),
    # A function word.
    ("剣", "the"),
    ("剣", "blade"),
    ("剣", "hilt"),
]


def lone_worths(space, text, *dictionaries):
    def link_first_words(folder):
        for number, size in enumerate(text.sizes):
            write_ragged(shard_path(folder, number), links=from_rows([[0, 0]] * size))

    links = space.stage("links", None, link_first_words)
    lone = lone_links(space, LANGUAGES, text, links, listed_pairs(space, LANGUAGES, text, dictionaries))
    return lone, {row["pair"]: row["worth"] for row in pq.read_table(lone.shards()).to_pylist() if row["worth"]}


def test_a_link_is_lone_unless_another_sentence_or_a_dictionary_backs_it(tmp_path):
    space = Workspace(tmp_path, 1)
    text = samples.numbered(space, LANGUAGES, LINKED)
    assert lone_worths(space, text)[1] == {4: 1, 5: 1}
    assert lone_worths(space, text, dictionary(space, ("剣", "blade")))[1] == {5: 1}


def test_the_budget_goes_to_the_lone_links_first(tmp_path, monkeypatch):
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 7)
    space = Workspace(tmp_path, 1)
    text = samples.numbered(space, LANGUAGES, [("剣", "sword")] * 20 + LINKED)
    lone, _ = lone_worths(space, text)
    chosen = chosen_rows(space, text, len(text.sizes), Budget(), tmp_path, lone)
    first_band = {7 * shard + row for band, shard, rows in chosen if band == 0 for row in rows}
    assert first_band == {24, 25, *range(8)}
