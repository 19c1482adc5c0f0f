import gzip

import filelock
import pytest

import ppdb
from ppdb.builders.corpus import bitext
from ppdb.builders.pivot import pivoting
from tests import samples
from tests.samples import write_lines

QUICK = ["--method", "statistical", "--workers", 1]
GERMAN = [
    (f"{wer} {tut} das {was}.", f"{who} {does} the {what}.")
    for wer, who in (("Er", "He"), ("Sie", "She"))
    for tut, does in (("kauft", "buys"), ("sieht", "sees"), ("mag", "likes"))
    for was, what in (
        ("Auto", "car"),
        ("Auto", "vehicle"),
        ("Fahrzeug", "vehicle"),
        ("Haus", "house"),
        ("Buch", "book"),
    )
]


@pytest.fixture
def build(tmp_path):
    def run(*corpus, lang="ja", **options):
        options = {"db": tmp_path / "x.ppdb", "workers": 1, "method": "statistical", "force": True, **options}
        return ppdb.build(lang, corpus, **options)

    return run


def contents(path):
    with ppdb.open(path) as db:
        return {(lang, key): db.details(key, None, lang) for lang in db.languages for key in db.phrases(lang)}


def test_the_worker_count_changes_no_byte(tmp_path, corpus, jmdict, build, monkeypatch):
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 130)
    monkeypatch.setattr(pivoting, "SHARD_PHRASES", 50)
    one, two = (build(*corpus, dictionaries=jmdict, workers=n, db=tmp_path / f"{n}.ppdb").path for n in (1, 2))
    assert one.read_bytes() == two.read_bytes()


def test_a_changed_setting_reruns_only_what_depends_on_it(corpus, build):
    assert {"hmm ja-en", "graph en"} < set(build(*corpus).seconds)
    assert set(build(*corpus).seconds) == {"store"}
    assert set(build(*corpus, keep=1).seconds) == {"rank ja", "rank en", "examples", "store"}


def test_a_tsv_or_several_corpora_give_the_same_lists(tmp_path, corpus, build):
    pairs, expected = samples.sentence_pairs(), contents(build(*corpus).path)
    (tmp_path / "a.gz").write_bytes(gzip.compress("".join(f"{en}\t{ja}\n" for ja, en in pairs[:200]).encode()))
    rest = samples.write_corpus(tmp_path, pairs[200:])
    assert contents(build(tmp_path / "a.gz", *reversed(rest)).path) == expected


def test_a_second_pivot_adds_its_evidence(tmp_path, corpus, build):
    german = write_lines(tmp_path / "german.tsv", map("\t".join, GERMAN))
    with ppdb.open(build(*corpus, german, lang="en", pivots=["ja", "de"]).path) as db:
        assert db.languages == ("ja", "en", "de")
        pivots = {item.text: item.pivots for item in db.details("car", min_score=0)}
        assert pivots["vehicle"] == ("Auto",) and set(pivots["automobile"]) == {"車", "自動車"}
        assert (db.language_of("Fahrzeug"), db.paraphrases("Fahrzeug")[0].text) == ("de", "Auto")


def test_a_dictionary_of_two_columns(tmp_path, corpus, build):
    words = write_lines(tmp_path / "words.csv", ["English,Japanese", "sofa,ソファ", '"couch (long, soft)",ソファ'])
    assert [item.text for item in ppdb.open(build(*corpus, dictionaries=words).path).paraphrases("sofa")] == ["couch"]


def test_a_corpus_with_no_paraphrase_gives_no_database(tmp_path, build):
    with pytest.raises(ppdb.InputError, match="no paraphrase was found"):
        build(*samples.write_corpus(tmp_path, [("本", "the book")]))
    assert not list(tmp_path.glob("*.ppdb"))


def test_bad_input_leaves_the_database_as_it_was(tmp_path, corpus, built, refused):
    target = tmp_path / "x.ppdb"
    target.write_bytes(built.read_bytes())
    short = write_lines(tmp_path / "short.en", ["The book."])
    shift_jis = write_lines(tmp_path / "sjis.ja", ["本を買った"], "cp932")
    cut = write_lines(tmp_path / "cut.xml", [samples.JMDICT[:-400]])
    for files, cause in [
        ([corpus[0], short], "has 600, "),
        ([shift_jis, short], "--encoding"),
        ([corpus[0], tmp_path / "nowhere.en"], "cannot read"),
        ([corpus[0]], "no partner"),
        ([corpus[1], short], "doesn't look like ja-en"),
        ([*corpus, "--dictionary", cut], "cut short"),
    ]:
        assert cause in refused("build", "--lang", "ja", *files, "--db", target, "--force", *QUICK)
    assert "other inputs" in refused("build", "--lang", "ja", *corpus, "--db", target, *QUICK)
    assert target.read_bytes() == built.read_bytes()


def test_force_does_not_replace_a_file_that_is_not_ours(tmp_path, corpus, refused):
    notes = write_lines(tmp_path / "notes.txt", ["mine"])
    assert "not a ppdb database" in refused("build", "--lang", "ja", *corpus, "--db", notes, "--force", *QUICK)
    assert notes.read_text() == "mine\n"


def test_two_builds_do_not_share_a_work_folder(tmp_path, corpus, build):
    with filelock.FileLock(tmp_path / "lock"), pytest.raises(ppdb.ResourceError, match="another build"):
        build(*corpus, work_dir=tmp_path)


def test_a_missing_extra_gives_the_install_command(corpus, refused, monkeypatch):
    monkeypatch.setattr("ppdb.extras.find_spec", lambda name: None if name == "torch" else name)
    message = refused("build", "--lang", "ja", *corpus)
    assert 'pip install ".[neural]"' in message and "--method statistical" in message
