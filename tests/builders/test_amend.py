"""`ppdb amend`, on real files."""

import json
import shutil
import subprocess
import sys

import lmdb
import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppdb
from ppdb.builders.amend.amending import check_given, read_given
from ppdb.builders.publish.claim import claiming
from ppdb.query.lookup.database import stores_of
from ppdb.store.additions import added_score
from ppdb.store.cut import Cut
from ppdb.store.original import Original
from ppdb.store.reader import open_store
from ppdb.store.writer import Contents, Listed, batches_of_contents, pack, write_file, write_store
from ppdb.tags import EQUIVALENCE, EXCLUSION, NOUN, VERB
from tests.ppdb.test_released_formats import unpacked
from tests.samples import write_lines

# Each phrase's part of speech, weight and list. The scores are fixed here, so that they don't move with the ranker.
LISTS = {
    "en": {
        "buy": (VERB, 100, {"purchase": 0.95, "get": 0.6, "afford": 0.4}),
        "bought": (VERB, 50, {"purchased": 0.9, "got": 0.6}),
        "purchase": (VERB, 20, {"buy": 0.9, "acquire": 0.8}),
        "purchased": (VERB, 10, {"bought": 0.9}),
        "acquire": (VERB, 10, {"get": 0.5, "Purchase": 0.31}),
        "get": (VERB, 900, {"acquire": 0.7}),
        "bank": (NOUN, 30, {"lender": 0.8, "shore": 0.7}),
        "riverside": (NOUN, 40, {"shore": 0.8}),
        "house": (NOUN, 90, {"home": 0.9}),
    },
    "ja": {
        "買う": (VERB, 100, {"購入する": 0.9, "求める": 0.6}),
        "買った": (VERB, 50, {"購入した": 0.9, "求めた": 0.6}),
        "車": (NOUN, 80, {"自動車": 0.9}),
    },
}


@pytest.fixture
def path(tmp_path):
    languages = {}
    for lang, lists in LISTS.items():
        records = []
        for key, (pos, weight, scores) in lists.items():
            listed = [
                Listed(text, score, pos, pivots=["p"], sense=2 if text == "shore" else 1, frequency=5)
                for text, score in scores.items()
            ]
            opposites = msgpack.packb([["sell"], [VERB | EXCLUSION], [5]]) if key == "buy" else None
            records.append(pack(key, weight, listed)._replace(opposites=opposites))
        languages[lang] = Contents(sorted(records))
    meta = {"signature": "v:0", "inputs": "0", "method": "best", "corpora": [], "sources": []}
    write_store(tmp_path / "x.ppdb", meta | {"cut": Cut(0.3, 0.4)._asdict()}, languages)
    return tmp_path / "x.ppdb"


def lists_beside(path, add=(), block=()):
    named = {"add": add, "block": block}
    return {name: write_lines(path.with_name(f"{name}.txt"), lines) for name, lines in named.items() if lines}


def amended(path, add=(), block=(), **options):
    return ppdb.open(ppdb.amend(path, **lists_beside(path, add, block), **options).path)


def texts(db, phrase, **filters):
    return [item.text for item in db.paraphrases(phrase, None, **filters)]


def everything(db):
    phrases = [(lang, phrase) for lang in db.languages for phrase in db.phrases(lang)]
    return {one: db.details(one[1], None, one[0], min_score=0, all_registers=True) for one in sorted(phrases)}


def test_an_added_pair_comes_first_in_each_form(path):
    db = amended(path, ["buy => snap up", "house, crib", "買う => 仕入れる"])
    assert texts(db, "buy") == ["snap up", "purchase", "get"]
    assert texts(db, "bought") == ["snapped up", "purchased", "got"]
    assert [texts(db, word) for word in ("buying", "houses", "cribs")] == [["snapping up"], ["cribs"], ["houses"]]
    assert texts(db, "買った") == ["仕入れた", "購入した", "求めた"] and texts(db, "買わない") == ["仕入れない"]
    assert "snap up" not in db and "housed" not in db
    assert db.info()["languages"]["en"]["pairs"] == sum(len(v) for k, v in everything(db).items() if k[0] == "en")


def test_an_added_pair_hides_no_answer(path):
    assert texts(amended(path, ["acquire => procure"]), "acquire") == ["procure", "get", "Purchase"]


@given(st.lists(st.floats(0.01, 1).map(lambda score: round(score, 6)), max_size=8))
def test_the_added_score_is_shown_and_moves_no_answer_across_the_cut(scores):
    scores, cut = sorted(scores, reverse=True), Cut(0.3, 0.4)
    score = float(f"{added_score(scores, cut):.6g}")
    assert score >= max(scores, default=0) and cut.length([score, *scores]) == 1 + cut.length(scores)


def test_a_listed_pair_moves_up_with_its_evidence(path):
    best, *rest = amended(path, ["buy => afford"]).details("buy")
    assert (best.text, best.pivots, best.entailment) == ("afford", ("p",), "Equivalence")
    assert [item.text for item in rest] == ["purchase", "get"]


def test_an_added_pair_is_shown_whatever_its_register(built, tmp_path):
    assert "餓鬼" not in texts(ppdb.open(built), "子供")
    assert texts(amended(shutil.copy(built, tmp_path / "x.ppdb"), ["子供 => 餓鬼"]), "子供")[0] == "餓鬼"


def test_senses_and_simpler_see_added_pairs(path):
    db = amended(path, ["bank => riverside, depository"])
    groups = [[item.text for item in sense.paraphrases] for sense in db.senses("bank")]
    assert groups == [["riverside", "shore"], ["depository"], ["lender"]]
    assert texts(db, "bank", simpler=True) == ["riverside"]


def test_a_blocked_pair_goes_both_ways_in_every_form_and_the_cut_moves(path):
    db = amended(path, block=["purchase\tbuy", "買う\t購入する"])
    assert texts(db, "buy") == ["get", "afford"] and texts(db, "purchase") == ["acquire"]
    assert texts(db, "bought") == ["got"] and "purchased" not in db
    assert texts(db, "買った") == ["求めた"] and "Purchase" in texts(db, "acquire")
    corrections = stores_of(db).corrections("en")
    assert corrections.is_blocked("buying", "purchase") and not corrections.is_blocked("buying", "bought")


def test_a_blocked_phrase_leaves_every_list_and_keeps_its_own(path):
    db = amended(path, block=["PURCHASE", "sell", "購入する"])
    left = {item.text for listed in everything(db).values() for item in listed}
    assert left.isdisjoint({"purchase", "Purchase", "purchased", "購入する", "購入した"})
    assert texts(db, "purchase") == ["buy", "acquire"] and not texts(db, "buy", entailment=["Exclusion"])
    assert stores_of(db).corrections("en").is_blocked("anything", "purchasing")


def test_an_added_opposite_is_no_longer_one(path):
    assert texts(ppdb.open(path), "buy", entailment=["Exclusion"]) == ["sell"]
    assert not texts(amended(path, ["buy => sell"]), "buy", entailment=["Exclusion"])


def test_a_named_pair_outranks_a_form(path):
    db = amended(path, ["buy => grab", "bought => purchased"], ["buying\tgrabbing", "buy\tpurchase"])
    assert texts(db, "bought")[:2] == ["purchased", "grabbed"] and "buying" not in db
    assert stores_of(db).corrections("en").is_added("bought", "purchased")


def test_a_blocked_phrase_outranks_an_added_group(path):
    with pytest.warns(UserWarning, match="add.txt, line 1: house => crib is not added, since .*'crib' .2 pairs"):
        db = amended(path, ["house, crib, abode"], ["crib"])
    assert texts(db, "house") == ["abode", "home"]


def test_lmdb_itself_has_the_corrections(path):
    ppdb.amend(path, **lists_beside(path, ["buy => grab"], ["get"]))
    env = lmdb.open(str(path), subdir=False, readonly=True, lock=False, max_dbs=256)
    with env, env.begin(env.open_db(b"entries/en", create=False)) as transaction:
        listed, _, tags, _ = msgpack.unpackb(transaction.get(b"bought"))
    assert listed == ["grabbed", "purchased"] and tags[0] == VERB | EQUIVALENCE
    assert ppdb.verify(path).format == 3


def test_the_files_replace_earlier_corrections_and_none_gives_the_first_bytes(built, tmp_path):
    path, direct = (shutil.copy(built, tmp_path / name) for name in ("x.ppdb", "y.ppdb"))
    first = amended(path, ["car => ride", "novel, book"], ["large", "car\tautomobile"])
    assert texts(first, "car")[0] == "ride" and first.info()["signature"] != ppdb.open(built).info()["signature"]
    second = amended(path, ["gift => boon"])
    assert texts(second, "car") == texts(ppdb.open(built), "car") and "novel" not in second
    amended(direct, ["gift => boon"])
    assert path.read_bytes() == direct.read_bytes()
    assert ppdb.amend(path).corrections == {} and path.read_bytes() == built.read_bytes()


def test_pages_are_read_as_lmdb_reads_them(tmp_path):
    """Several levels deep, in several batches, and with values longer than a page."""
    records = [pack(f"k{n:05}", n, [Listed("x" * (9000 if n % 997 == 0 else 60), 0.5)]) for n in range(21_000)]
    write_store(path := tmp_path / "x.ppdb", {"signature": "v:0"}, {"en": Contents(records)})
    original, before = Original(path), path.read_bytes()
    assert list(original.items("entries", "en")) == [(record.key, record.entry) for record in records]
    assert original.get("entries", "en", "k00997") == open_store(path).get("entries", "en", "k00997")
    assert texts(amended(path, ["a, k10000, z"]), "z") == ["a", "k10000"]
    ppdb.amend(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("number", [1, 2, 3])
def test_an_older_file_keeps_its_format(tmp_path, number):
    path = unpacked(tmp_path, number)
    before = everything(ppdb.open(path))
    db = amended(path, ["car => ride"], ["automobile"])
    assert texts(db, "car")[0] == "ride" and "automobile" not in texts(db, "car")
    assert ppdb.verify(path).format == number and texts(db, "子供") and ppdb.explain(db, "car", "ride").examples
    assert db.details("car")[0].entailment == ""
    if number < 3:
        with pytest.raises(ppdb.DatabaseError, match="older ppdb"):
            db.senses("car")
    assert everything(amended(path)) == before


def test_an_older_file_is_amended_under_its_own_keys(tmp_path):
    contents = Contents([pack("ёлка", 1, [Listed("ель", 0.5), Listed("сосна", 0.4)], 2)])
    write_file(path := tmp_path / "x.ppdb", {"signature": "v:0"}, {"ru": batches_of_contents(contents)}, 2)
    db = amended(path, ["ёлка => ёлочка"], ["ёлка\tсосна"])
    assert texts(db, "ёлка") == ["ёлочка", "ель"] and "елка" not in list(db.phrases("ru"))


def test_each_line_goes_to_the_language_that_knows_it(tmp_path):
    rows = ["en\tgift\tpresent\t0.5", "de\tGift\tToxin\t0.5", "de\tToxin\tGift\t0.5", "en\tcar\tauto\t0.5"]
    path = ppdb.import_file(write_lines(tmp_path / "pairs.tsv", rows), tmp_path / "x.ppdb").path
    db = amended(path, ["Gift => Toxin, Noxe", "car => ride"])
    assert texts(db, "gift", lang="de") == ["Toxin", "Noxe"] and texts(db, "gift", lang="en") == ["present"]
    assert texts(db, "car") == ["ride", "auto"]
    with pytest.warns(UserWarning, match="their language is a guess"):
        amended(path, ["zork => blorp"])
    assert amended(path, ["zork => blorp"], lang="en").language_of("zork") == "en"


@pytest.mark.parametrize(
    "add, block, options, message",
    [
        (["машина, авто"], [], [], "add.txt, line 1: 'машина' and 'авто' are in no one language"),
        (["buy => grab", "house => 家"], [], [], "line 2: 'house' and '家' are in no one language"),
        (["車 => カー"], [], ["--lang", "en"], "are not all in en"),
        (["buy => grab"], [], ["--lang", "de"], "no database here holds 'de'"),
        (["buy => grab"], ["Grab\tbuy"], [], "both added (add.txt, line 1) and blocked (block.txt, line 1)"),
        (["buy => " + "x" * 600], [], [], "line 1"),
        ([], [], ["--add", "missing.txt"], "missing.txt"),
    ],
)
def test_bad_lines_are_refused_and_change_nothing(path, refused, add, block, options, message):
    before = path.read_bytes()
    files = [word for name, file in lists_beside(path, add, block).items() for word in (f"--{name}", file)]
    assert message in refused("amend", "--db", path, *files, *options)
    assert path.read_bytes() == before and not list(path.parent.glob(".*"))


def test_a_build_can_check_the_lines_before_it_starts(tmp_path):
    files = lists_beside(tmp_path / "x", ["car => ride"], ["ride\tcar"])
    check_given(read_given(files["add"], ()), ["ja", "en"])
    with pytest.raises(ppdb.InputError, match="both added"):
        check_given(read_given(**files), ["ja", "en"])


def test_the_commands_show_the_corrections(path, run):
    files = lists_beside(path, ["buy => grab"], ["buy\tpurchase", "house\tigloo", "машина", "get"])
    result = run("amend", "--db", path, "--add", files["add"], "--block", files["block"])
    unmatched = [line for line in result.stderr.splitlines() if "is in no list" in line]
    assert len(unmatched) == 2 and "line 2: house <=> igloo" in unmatched[0] and "машина" in unmatched[1]
    assert "en: pairs added: 1; pairs blocked: 2; phrases blocked: 1" in result.stderr

    info = run("info", "--db", path).stdout
    assert "--add add.txt --block block.txt" in info and "buy <=> purchase (block.txt, line 1)" in info
    lines = json.loads(run("info", "--db", path, "--format", "jsonl").stdout)["corrections"]["languages"]["en"]["lines"]
    assert {"action": "add", "phrase": "buy", "paraphrase": "grab", "place": "add.txt, line 1"} in lines
    added, blocked = (run("explain", "bought", other, "--db", path) for other in ("grabbed", "purchased"))
    assert "added by add.txt, line 1, as a form of buy => grab" in added.stdout
    assert blocked.exit_code == 1 and "blocked by block.txt, line 1" in blocked.stderr


@pytest.mark.parametrize("name", ["all.jsonl", "all.parquet"])
def test_a_full_export_and_import_keeps_the_corrections(path, name):
    db = amended(path, ["buy => grab", "車 => マイカー"], ["buy\tpurchase", "shore"])
    ppdb.export(db, path.with_name(name), all_registers=True)
    copy = ppdb.open(ppdb.import_file(path.with_name(name), path.with_name("copy.ppdb")).path)
    assert everything(copy) == everything(db)
    for lang in db.languages:
        assert [*stores_of(copy).corrections(lang).items()] == [*stores_of(db).corrections(lang).items()] != []
    with pytest.warns(UserWarning, match="those corrections stay in its lists"):
        assert texts(amended(path.with_name("copy.ppdb"), ["buy => bag"]), "buy")[:2] == ["bag", "grab"]


def test_solr_gets_an_added_pair_that_has_a_function_word(path):
    ppdb.export(amended(path, ["buy => pay for"]), rules := path.with_name("synonyms.txt"), "solr", lang="en")
    assert "buy => buy, pay for, purchase, get, afford\n" in rules.read_text()


def test_output_leaves_the_source_and_another_database_alone(path, built):
    before, other = path.read_bytes(), shutil.copy(built, path.with_name("other.ppdb"))
    with pytest.raises(ppdb.DatabaseError, match="other inputs; give --force to replace it, or another --output"):
        amended(path, ["buy => grab"], output=other)
    assert texts(amended(path, ["buy => grab"], output=other, force=True), "buy")[0] == "grab"
    assert texts(amended(path, ["buy => bag"], output=other), "buy")[:2] == ["bag", "purchase"]
    assert path.read_bytes() == before


def test_the_default_database_is_amended(path):
    installed = ppdb.fetch(path).path
    shutil.copy(path, installed.with_name("later.ppdb"))
    files = lists_beside(path, ["buy => grab"])
    with pytest.raises(ppdb.InputError, match="several databases"):
        ppdb.amend(**files)
    assert ppdb.amend(**files, lang="en").path == installed and texts(ppdb.open(), "buy")[0] == "grab"


def test_a_later_import_or_build_does_not_lose_corrections_unasked(tmp_path, corpus):
    pairs = write_lines(tmp_path / "pairs.tsv", ["en\tcar\tauto\t0.5"])
    amended(path := ppdb.import_file(pairs, tmp_path / "x.ppdb").path, ["car => ride"])
    with pytest.raises(ppdb.DatabaseError, match=r"corrections that would be lost \(--add add.txt\)"):
        ppdb.import_file(pairs, path)
    with pytest.raises(ppdb.DatabaseError, match="corrections that would be lost"):
        ppdb.build("ja", corpus, method="statistical", db=path)
    assert texts(ppdb.open(ppdb.import_file(pairs, path, force=True).path), "car") == ["auto"]


def test_an_open_reader_keeps_the_old_lists_and_the_file_its_mode_and_link(path):
    reader, link = ppdb.open(path), path.with_name("link.ppdb")
    link.symlink_to(path)
    path.chmod(0o640)
    assert texts(amended(link, block=["purchase"]), "buy")[0] == "get" and texts(reader, "buy")[0] == "purchase"
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640


def test_a_second_writer_is_refused(path):
    with claiming(path), pytest.raises(ppdb.ResourceError, match="is writing"):
        amended(path, ["buy => grab"])


def test_damage_is_not_given_new_checksums(built, tmp_path):
    data = built.read_bytes().replace(b"The doctor", b"The docter")
    (path := tmp_path / "x.ppdb").write_bytes(data)
    with pytest.raises(ppdb.DatabaseError, match="fails its checksum"):
        ppdb.amend(path)
    assert path.read_bytes() == data


@pytest.mark.skipif(sys.platform != "linux", reason="limits a file's size as Linux does")
@pytest.mark.parametrize("signal", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "killed"])
def test_a_write_that_stops_leaves_the_old_file(path, signal):
    """A write past the limit fails, or with the signal's default action kills the process."""
    amended(path, ["buy => grab"])
    before = path.read_bytes()
    script = (
        "import resource, signal; from ppdb.cli.main import main; resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, (20480, 20480)); signal.signal(signal.SIGXFSZ, signal.{signal});"
        "main()"
    )
    command = [sys.executable, "-B", "-c", script, "amend", "--db", path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert path.read_bytes() == before
    if signal == "SIG_IGN":
        assert result.returncode == 2 and "free some disk space" in result.stderr
    else:
        assert result.returncode < 0 and list(path.parent.glob(".*.tmp"))
        ppdb.amend(path)
    assert not list(path.parent.glob(".*"))


def test_the_models_keep_to_the_corrections(path):
    sentence = "They live in a small house by the river."
    proposed = [one.paraphrase for one in ppdb.Validator(amended(path, block=["home"])).rank("house", sentence)]
    assert proposed and "home" not in proposed

    unlikely = ["igloo", "yurt", "teepee", "wigwam", "bivouac", "lean-to"]
    db = amended(path, [f"house => {', '.join(unlikely)}"], ["home", f"house\t{proposed[0]}"])
    validator = ppdb.Validator(db)
    ranked = {one.paraphrase for one in validator.rank("house", sentence, 20)}
    assert ranked >= set(unlikely) and ranked.isdisjoint({"home", proposed[0]})
    items = [("house", "igloo"), ("houses", "homes"), ("house", "home", sentence)]
    verdicts = [(one.score, one.verdict) for one in validator.validate_many(items)]
    assert verdicts == [(1, "supported"), (0, "unsupported"), (0, "unsupported")]
