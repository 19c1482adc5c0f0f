"""Messy corpora, from the command line to the database."""

import gzip
import json
import unicodedata

import pytest
from babel.core import get_global

import ppdb
from benchmarks.data import raw_pairs
from ppdb import catalog
from ppdb.builders.corpus import bitext
from ppdb.builders.corpus.filtering import Feed, PairFilter
from ppdb.builders.runtime import ragged
from ppdb.lang import language, scripts
from ppdb.lang.identify import likeness
from ppdb.lang.names import language_named
from tests import samples
from tests.samples import write_corpus, write_lines

BUILD = ["build", "--lang", "ja", "--method", "statistical", "--workers", 1, "--force"]
PAIRS = list(dict.fromkeys(samples.sentence_pairs(200)))
TSV = "".join(f"{ja}\t{en}\n" for ja, en in PAIRS)


@pytest.fixture
def exported(run):
    def build(*words, input=None):
        result = run(*BUILD, *words, input=input)
        assert result.exit_code == 0, result.output
        build.notes = result.stderr
        return run("export", "--format", "jsonl").stdout

    return build


@pytest.fixture
def clean(tmp_path, exported):
    assert "automobile" in (text := exported(*write_corpus(tmp_path, PAIRS, "clean")))
    return text


def test_dropped_pairs_leave_the_clean_result_and_are_listed(tmp_path, exported, monkeypatch):
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 50)
    junk = {
        "empty": ("", "Alone."),
        "duplicate": (PAIRS[0][0], PAIRS[0][1].upper()),
        "untranslated": ("Click here.", "Click here."),
        "not ja": ("Press the button.", "Push the button."),
        "not en": ("本です。", "これは本です。"),
        "over 5,000 characters": ("本" * 100_000, "book"),
        "over 100 tokens": ("本、" * 60, "book " * 99),
        "length ratio over 9:1": ("本", "a b c d e f g h i j"),
    }
    messy = [*PAIRS[:70], *list(junk.values())[:6], PAIRS[70][::-1], *PAIRS[71:], *list(junk.values())[6:]]
    expected = exported(*write_corpus(tmp_path, PAIRS, "clean"))
    assert exported(*write_corpus(tmp_path, messy), "--dropped", tmp_path / "dropped") == expected
    assert "8 dropped (1 duplicate, 1 empty, " in exported.notes and "line 77: the sides are swapped" in exported.notes
    rows = [line.split("\t") for line in (tmp_path / "dropped").read_text("utf-8").splitlines()[1:]]
    assert [(int(row[1]), row[2]) for row in rows] == [(messy.index(pair) + 1, why) for why, pair in junk.items()]
    assert rows[0][3:] == ["", "Alone."] and "corpus.ja" in rows[0][0]


def test_duplicates_can_be_kept(tmp_path, exported, clean):
    assert exported(*write_corpus(tmp_path, PAIRS + PAIRS[:50]), "--keep-duplicates") != clean
    assert " 0 dropped" in exported.notes


def test_odd_characters_and_tokenised_text_change_nothing(tmp_path, exported, clean):
    def wide(text):
        return text.translate({code: code + 0xFEE0 for code in range(0x41, 0x7B)})

    traps = [
        lambda ja, en: (ja.replace("は", "は\0"), en.replace(" ", "\u2028", 1)),
        lambda ja, en: (ja.replace("を", "\u3000を"), en.replace(" ", "\xa0")),
        lambda ja, en: (unicodedata.normalize("NFD", ja), wide(en)),
        lambda ja, en: (ja.replace("プレゼント", "ﾌﾟﾚｾﾞﾝﾄ") + "\r", en.replace(" the", "\x0c\x85the")),
        lambda ja, en: (" ".join(language("ja").tokenize(ja).words), en.replace(".", " .")),
    ]
    assert exported(*write_corpus(tmp_path, [traps[n % 5](*pair) for n, pair in enumerate(PAIRS)])) == clean


def test_standard_input_and_urls(tmp_path, exported, clean, site):
    assert exported("-", input=gzip.compress(TSV.encode())) == clean
    (tmp_path / "x.tsv.gz").write_bytes(gzip.compress(TSV.encode()))
    assert exported(f"{site}/x.tsv.gz?token=secret") == clean
    assert ppdb.open().info()["sources"][0]["name"] == "x.tsv.gz"
    assert not list(catalog.cache_folder().rglob("temporary*"))


@pytest.mark.parametrize("name, cause", [("clean.ja?cut", "cut short"), ("nowhere?secret", "404")])
def test_a_failed_download_leaves_the_database(tmp_path, clean, run, refused, site, name, cause):
    message = refused(*BUILD, f"{site}/{name}", tmp_path / "clean.en")
    assert cause in message and "secret" not in message
    assert run("export", "--format", "jsonl").stdout == clean


def test_jparacrawl_is_cut_by_its_score_and_credited(tmp_path, exported, clean, run, refused):
    rows = [f"a.com\tb.jp\t0.75\t{en}\t{ja}" for ja, en in PAIRS] + [
        "a.com\tb.jp\t0.51\tHe bought the cat.\t車を買った。"
    ]
    exports = exported(write_lines(tmp_path / "en-ja.txt", rows), "--min-score", 0.6), clean
    crawled, plain = ([json.loads(line) for line in text.splitlines()] for text in exports)
    assert [row | {"database": ""} for row in crawled] == [row | {"database": ""} for row in plain]
    assert "research use only" in crawled[0]["database"] and "research use only" not in plain[0]["database"]
    assert "1 under --min-score" in exported.notes and "research use only" in run("info").stdout
    assert "no corpus has one" in refused(*BUILD, tmp_path / "clean.ja", tmp_path / "clean.en", "--min-score", 0.6)


def test_the_dropped_file_replaces_no_input(tmp_path, refused):
    corpus = write_corpus(tmp_path, PAIRS)
    assert "left alone" in refused(*BUILD, *corpus, "--dropped", corpus[0])


def test_a_dry_run_shows_what_it_understood_and_writes_nothing(tmp_path, run, jmdict):
    path = write_lines(tmp_path / "x.csv", ["id,English,Japanese", *(f"1,{en},{ja}" for ja, en in PAIRS * 2)], "utf-16")
    rows = [
        " ".join(line.split()) for line in run(*BUILD, path, "--dictionary", jmdict, "--dry-run").stdout.split("\n")
    ]
    assert {"format CSV", "encoding UTF-16", "ja the field 'japanese'", "format JMdict"} < {*rows}
    assert f"pair {' | '.join(PAIRS[0])}" in rows
    assert f"would drop {len(PAIRS)} duplicate, first on line {len(PAIRS) + 2}" in rows
    assert not catalog.data_folder().exists() and not catalog.cache_folder().exists()


def test_a_dry_run_checks_the_settings_and_the_database(tmp_path, run, refused, corpus, built):
    dry_run = ["build", "--lang", "ja", "--method", "statistical", "--dry-run", *corpus]
    assert "--neural-pairs doesn't apply" in refused(*dry_run, "--neural-pairs", 5)
    assert "--memory 1G or more" in refused(*dry_run, "--memory", "10M")
    assert "left alone" in refused(*dry_run, "--db", write_lines(tmp_path / "notes.txt", ["mine"]))
    assert "a build would stop" in run(*dry_run, "--db", built).stderr
    assert run(*dry_run, "--db", built, "--force").stderr == ""


def test_a_slip_is_placed_by_a_dry_run_and_a_build(tmp_path, run):
    ja, en = map(list, zip(*PAIRS))
    files = write_corpus(tmp_path, list(zip(ja, en[:100] + en[101:])))
    for flags in ([], ["--dry-run"]):
        (warning,) = (line for line in run(*BUILD, *files, *flags).stderr.splitlines() if line.startswith("warning"))
        assert "ja is 1 line late" in warning and abs(int(warning.split("line ")[1].split(":")[0]) - 101) < 10


def test_a_fault_that_runs_through_several_shards_is_reported_once(tmp_path, run, monkeypatch):
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 200)
    ja, en = map(list, zip(*samples.sentence_pairs(900)))
    pairs = list(zip(ja, en[:250] + en[251:]))
    for place in (30, 830):
        pairs[place] = pairs[place][::-1]
    notes = run(*BUILD, *write_corpus(tmp_path, pairs)).stderr.splitlines()
    swapped, slipped = (line for line in notes if line.startswith("warning"))
    assert "line 31: the sides are swapped here and in 1 more" in swapped and "ja is 1 line late" in slipped


def warnings(pairs, languages=("ja", "en")):
    screen = PairFilter(languages, None)
    for _ in screen.rows([Feed("x", lambda: ((*pair, n, 1.0) for n, pair in enumerate(pairs, 1)))]):
        pass
    return [warning[1:] for warning in screen.warnings]


def test_a_stretch_in_another_language_is_placed():
    german = [(ja, f"Er hat das Buch {n} und die Uhr gekauft.") for n, (ja, _) in enumerate(PAIRS)]
    assert warnings(PAIRS[:130] + german) == [(131, "from about here, the en side looks like de")]


def test_chinese_gets_a_warning_and_a_list_of_names_in_kanji_does_not():
    def with_side(text):
        return warnings(PAIRS[:100] + [(text.format(n), en) for n, (_, en) in enumerate(PAIRS[:100])])

    assert (101, "from about here, the ja side looks like zh") in with_side("他昨天买了第{}本书，我很喜欢这本书。")
    assert not any("looks like" in text for _, text in with_side("第{}代、正二位権大納言藤原朝臣実隆"))


def test_real_text_gets_a_warning_only_where_it_slips(data):
    pairs = raw_pairs("kyoto")[:20_000]
    ja, en = map(list, zip(*pairs))
    assert warnings(pairs) == []
    (start, slipped), (end, mended) = warnings(zip(ja, en[:5030] + ["", "", ""] + en[5030:9000] + en[9003:]))
    assert abs(start - 5031) < 15 and "en is 3 lines late" in slipped and abs(end - 9001) < 15 and "again" in mended
    assert "unrelated" in warnings(zip(ja, en[:5000] + en[6000:]))[0][1]


def test_a_shard_is_read_whatever_its_folders_are_called(tmp_path):
    path = tmp_path / "src=x" / "0.parquet"
    path.parent.mkdir()
    ragged.write_ragged(path, src=ragged.from_rows([[1, 2]]), trg=ragged.from_rows([[3]]))
    assert ragged.read_table(path).to_pylist() == [{"src": [1, 2], "trg": [3]}]
    assert ragged.read_table(path, ("trg",)).column_names == ["trg"]


@pytest.mark.parametrize(
    "languages, src, trg",
    [
        (("ru", "kk"), "Я читаю книгу.", "Мен кітап оқып отырмын."),
        (("ru", "sr"), "Я читаю книгу.", "Ја читам књигу."),
        (("sr", "en"), "Ja čitam knjigu.", "I am reading a book."),
        (("kk", "en"), "Men kitap oqyp otyrmyn.", "I am reading a book."),
    ],
)
def test_a_language_is_kept_in_any_of_its_scripts(languages, src, trg):
    [pair] = PairFilter(languages, None).rows([Feed("x", lambda: [(src, trg, 1, 1.0)])])
    assert (pair.src, pair.reason) == (src, "")


@pytest.mark.parametrize("lang, text", [("ta", "நான் படிக்கிறேன்"), ("sr", "Ја читам књигу"), ("kk", "Мен оқимын")])
def test_a_side_is_told_by_its_script(lang, text):
    assert likeness([text], lang) == 1 and likeness([text], "en") == 0
    assert likeness(["I am reading a book"], lang) < 0.5


def test_every_script_of_the_locale_data_can_be_searched_for():
    one_of_each = {
        likely.split("_")[1]: code for code, likely in get_global("likely_subtags").items() if "_" not in code
    }
    for code in one_of_each.values():
        assert not scripts.any_script(code)("123")


def test_a_language_is_known_by_its_names_and_codes():
    names = {
        "ja": "jp JPN Japanese 日本語 ja-JP",
        "en": "eng english 英語",
        "de": "deu ger Deutsch de_DE",
        "fr": "fra fre french",
        "es": "spa es-419",
        "ko": "kor Korean 한국어",
        "qqq": "qqq",
    }
    for code, words in names.items():
        assert {language_named(word, names) for word in words.split()} == {code}
    assert {language_named(word, names) for word in ("ja-en", "russian", "")} == {None}
