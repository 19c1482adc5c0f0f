"""What a build makes of a user's terms, of plural headwords, of frequencies, and of finding nothing."""

from itertools import product

import pytest

import ppdb
from tests import samples
from tests.samples import write_lines

GLOSSARY = ["デプロイ\tdeploy", "デプロイ\troll out"]
THINGS = [("車", "car"), ("本", "book"), ("家", "house"), ("机", "desk")]
TIMES = [("今日", "today"), ("明日", "tomorrow"), ("今", "now")]


def build(folder, corpus, **options):
    options |= {"db": folder / "x.ppdb", "work_dir": folder / "work", "workers": 1, "keep_duplicates": True}
    return ppdb.open(ppdb.build("ja", corpus, method="statistical", **options).path)


def long_list(db, phrase):
    return [item.text for item in db.paraphrases(phrase, None, "en", min_score=0)]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("own"), samples.sentence_pairs()
    for verb, (what, thing), (when, time) in product(("deploy", "roll out"), THINGS, TIMES):
        pairs.append((f"{what}を{when}デプロイします。", f"We {verb} the {thing} {time}."))
    plurals = ["交渉\ta negotiation", "交渉\ttalks", "交渉\ta dialogue", "商品\tgoods", "商品\tmerchandise"]
    glossary = write_lines(folder / "terms.tsv", GLOSSARY + plurals)
    return build(folder, samples.write_corpus(folder, pairs), dictionaries=glossary)


def test_a_glossarys_term_is_not_cut_where_the_aligner_links_only_a_part_of_it(own):
    assert long_list(own, "deploy") == ["roll out"]
    assert own.details("deploy", min_score=0)[0].statistical > 0


def test_a_term_is_not_cut_in_a_corpus_of_terms(tmp_path, corpus):
    rows = [*GLOSSARY, "ログアウト\tlog out", "外\tout", "出口\tway out", "ロール\troll"]
    db = build(tmp_path, [*corpus, write_lines(tmp_path / "terms.tsv", ["ja\ten", *rows])])
    assert long_list(db, "deploy") == ["roll out"]


def test_a_plural_headword_gets_plurals_of_the_nouns_that_have_one(own):
    assert {"negotiations", "dialogues"} <= set(long_list(own, "talks")) and "negotiation" not in long_list(
        own, "talks"
    )
    assert long_list(own, "goods") == ["merchandise"]
    assert "dialogue" in long_list(own, "negotiation")


def test_a_build_that_finds_nothing_is_an_error_and_the_old_file_stays(run, refused, tmp_path):
    rows = [f"{ja}\t{en}\t{0.9 if n == 0 else 0.5}" for n, (ja, en) in enumerate(samples.sentence_pairs())]
    corpus = write_lines(tmp_path / "scored.tsv", ["ja\ten\tscore", *rows])
    command = "build", "--lang", "ja", "--method", "statistical", "--workers", 1, corpus, "--db", tmp_path / "x.ppdb"
    assert run(*command).exit_code == 0
    before = (tmp_path / "x.ppdb").read_bytes()
    assert "1 of 600 sentence pairs were kept" in refused(*command, "--min-score", 0.8)
    assert (tmp_path / "x.ppdb").read_bytes() == before
