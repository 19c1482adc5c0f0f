"""`build --with-starter`, on the miniature of the starter."""

import pytest

import ppdb
from ppdb.builders.corpus import starter
from tests import samples
from tests.builders.test_starter import BUILD, archive  # noqa: F401

# ルーター has two translations here, and "buggy" shares 車 with the starter's "car" and with nothing here.
TERMS = [("ルーター", "router"), ("ルーター", "gateway"), ("車", "buggy"), ("鍵", "key"), ("箱", "box")]
OWN = [
    (f"{who[0]}は{term}を{did[0]}。", f"{subject[0]} {verb[0]} the {translation}.")
    for who, subject in samples.PEOPLE
    for did, verb in samples.DEEDS
    for term, translation in TERMS
]
TERMBASE = """<martif type="TBX"><text><body><termEntry>
<langSet xml:lang="ja"><tig><term>車</term></tig></langSet>
<langSet xml:lang="en"><tig><term>car</term></tig>
<tig><term>automobile</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig></langSet>
</termEntry></body></text></martif>"""


@pytest.fixture(autouse=True)
def without_further_pivots(archive, monkeypatch):  # noqa: F811
    """They would only make each build slower."""
    monkeypatch.setattr(starter, "ADDITIONS", frozenset({"JMdict", "WordNet"}))


@pytest.fixture
def build(tmp_path):
    def build(name, *corpus, lang="ja", work="work", **settings):
        settings |= {"method": "statistical", "workers": 1, "db": tmp_path / f"{name}.ppdb"}
        return ppdb.build(lang, corpus, work_dir=tmp_path / work, **settings)

    return build


@pytest.fixture
def own(tmp_path):
    return samples.write_lines(tmp_path / "own.tsv", map("\t".join, OWN))


def scores(report, phrase):
    return {item.text: item.score for item in ppdb.open(report.path).paraphrases(phrase, None, min_score=0)}


def test_it_has_the_lists_of_both_and_the_pairs_that_need_both(build, own):
    plain, both, alone = build("plain"), build("both", own, with_starter=True), build("alone", own)
    assert "gateway" in scores(alone, "router") and "child" in scores(plain, "kid")
    for part, phrase in ((alone, "router"), (alone, "routers"), (plain, "kid"), (plain, "car"), (plain, "車")):
        assert all(scores(both, phrase)[text] >= score for text, score in scores(part, phrase).items())
    assert not scores(alone, "buggy") and not scores(plain, "buggy")
    assert "car" in scores(both, "buggy") and "buggy" in scores(both, "car")

    info = ppdb.open(both.path).info()
    assert {"Tatoeba", "JMdict", "WordNet", "own.tsv"} <= {source["name"] for source in info["sources"]}
    assert any("on every copy" in source["terms"] for source in info["sources"])
    assert [(corpus.is_starter, corpus.read) for corpus in both.corpora] == [(True, 600), (False, len(OWN))]


def test_traits_that_are_copied_from_the_starter_are_those_that_would_be_computed(build, own, tmp_path):
    def traits(work):
        return {path.parent.name: path.read_bytes() for path in (tmp_path / work).glob("traits-*/traits.npy")}

    build("both", own, with_starter=True)
    build("alone", own, work="other")
    assert len(traits("other")) == 2 and traits("other").items() <= traits("work").items()


def test_the_sentences_of_both_are_examples(run, own):
    result = run(*BUILD, own, "--with-starter")
    assert "the starter's ja-en: 600 pairs read" in result.stderr and f"\nja-en: {len(OWN)} pairs" in result.stderr
    assert "the [router]" in run("explain", "router", "gateway").stdout
    assert "[photo]" in run("explain", "photo", "picture").stdout


def test_the_starters_stages_are_reused_and_the_bytes_are_those_of_a_cold_build(build, own, tmp_path):
    def finished():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "work").glob("*.stage/ledger")}

    build("plain")
    starters = {path: time for path, time in finished().items() if not path.parent.name.startswith("examples")}
    build("first", samples.write_lines(tmp_path / "fewer.tsv", map("\t".join, OWN[:50])), with_starter=True)
    warm = build("warm", own, with_starter=True)
    assert len(starters) > 20 and starters.items() <= finished().items()
    assert warm.path.read_bytes() == build("cold", own, work="other", with_starter=True).path.read_bytes()


def test_a_glossarys_term_and_the_starters_words_list_each_other(build, tmp_path):
    glossary = samples.write_lines(tmp_path / "terms.tsv", ["ja\ten", "子供\tyoungster"])
    both = build("both", dictionaries=glossary, with_starter=True)
    assert "child" in scores(both, "youngster") and "youngster" in scores(both, "child")
    assert "youngsters" in scores(both, "children")


def test_a_term_that_a_termbase_bars_leaves_the_starters_lists(build, tmp_path):
    assert "automobile" in scores(build("plain"), "car")
    both = build("both", dictionaries=samples.write_lines(tmp_path / "terms.tbx", [TERMBASE]), with_starter=True)
    assert "automobile" not in scores(both, "car") and "automobiles" not in scores(both, "cars")
    assert "car" in scores(both, "automobile") and "child" in scores(both, "kid")


def test_a_language_that_only_the_user_has(build, tmp_path):
    glossary = samples.write_lines(tmp_path / "terms.tsv", ["pt\ten", "carro\tcar", "automóvel\tcar"])
    both = build("both", lang="pt", dictionaries=glossary, with_starter=True)
    assert "automóvel" in scores(both, "carro") and "child" in scores(both, "kid")


def test_the_dry_run_names_both_and_knows_the_file(run, own):
    assert run(*BUILD, own, "--with-starter", "--pivot", "en", "--pivot", "de", "--dry-run").exit_code == 0
    assert run(*BUILD, own).exit_code == 0
    result = run(*BUILD, own, "--with-starter", "--dry-run")
    assert "the starter data" in result.stdout and "own.tsv" in result.stdout and "other inputs" in result.stderr


def test_what_is_refused(refused, own, tmp_path):
    assert "--method best" in refused("build", "--lang", "ja", own, "--with-starter", "--method", "paper")
    glossary = samples.write_lines(tmp_path / "terms.tsv", ["pt\tit", "carro\tmacchina"])
    words = ["build", "--lang", "pt", "--pivot", "it", "--method", "statistical", "--dictionary", glossary]
    assert "leave out --with-starter" in refused(*words, "--with-starter")


def test_a_list_in_one_language_is_sent_to_import(refused, tmp_path):
    synonyms = samples.write_lines(tmp_path / "synonyms.tsv", ["car\tautomobile", "sofa\tcouch", "big\tlarge"])
    assert "ppdb import, or --add" in refused(*BUILD, "--with-starter", "--dictionary", synonyms)


def test_the_model_encodes_a_phrase_once(own, tmp_path, monkeypatch, request):
    from ppdb.builders.rank import vectors
    from tests.builders.test_encoders import byte_level, save

    save(tmp_path / "model", "bert", byte_level())
    monkeypatch.setattr(vectors, "SENTENCE_MODEL", str(tmp_path / "model"))
    request.addfinalizer(vectors.forget_model)
    encoded, forward = [], vectors.packed.forward

    def recording(model, rows):
        encoded.extend(map(tuple, rows))
        return forward(model, rows)

    monkeypatch.setattr(vectors.packed, "forward", recording)
    ppdb.build("ja", own, with_starter=True, neural_pairs=0, workers=1, db=tmp_path / "x.ppdb")
    assert len(encoded) == len(set(encoded)) > 20
