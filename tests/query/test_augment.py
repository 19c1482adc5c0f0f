import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppdb
from benchmarks.swaps import table_lines
from ppdb.lang import language, wordlists
from ppdb.lang.en import swap_forms
from ppdb.lang.en.places import article_before
from ppdb.lang.swaps import PRECISION_TABLE, swaps
from ppdb.query.augment import choice
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.samples import write_lines

PAIRS = [
    ("en", "car", "automobile"),
    ("en", "cars", "automobiles"),
    ("en", "bought", "purchased"),
    ("en", "big", "large"),
    ("en", "awful", "terrible"),
    ("en", "powerful", "strong"),
    ("en", "soft", "tender"),
    ("ja", "車", "自動車"),
    ("ja", "買った", "購入した"),
    ("ja", "不気味な", "奇妙な"),
    ("ja", "チェック", "小切手"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Its lists are given, so that they don't move with the ranker."""
    lists = {"en": {"soft drink": [Listed("soda", 0.1, dictionary=0.5)]}, "ja": {}}
    for lang, one, other in PAIRS:
        lists[lang] |= {one: [Listed(other, 0.9)], other: [Listed(one, 0.9)]}
    contents = {lang: Contents([pack(key, 20, own[key]) for key in sorted(own)]) for lang, own in lists.items()}
    path = tmp_path_factory.mktemp("lists") / "lists.ppdb"
    write_store(path, {"method": "statistical"}, contents)
    return path


@pytest.fixture(scope="module")
def every(built):
    """Makes augmenters that replace all they can."""
    return lambda **options: ppdb.Augmenter(ppdb.open(built), **{"rate": 1, "min_score": 0.2, **options})


@pytest.mark.parametrize(
    "text, expected",
    [
        ("She  bought a car!", "She  purchased an automobile!"),
        ("An automobile,\tagain.", "A car,\tagain."),
        ("Cars.", "Automobiles."),
        ("It was an <em class='x'>awful</em> day.", "It was a <em class='x'>terrible</em> day."),
        ("It is a powerful tool.", "It is a strong tool."),
        ("a soft bed", "a tender bed"),
        ("チェックで払う。", "小切手で払う。"),
        ("彼は車を　買った。", "彼は自動車を　購入した。"),
        ("不気味な時計", "奇妙な時計"),
        ("She bought a car in 京都.", "She purchased an automobile in 京都."),
        ("Tom Smithは車を買った。", "Tom Smithは自動車を購入した。"),
    ],
)
def test_only_the_replaced_spans_change_and_they_agree(every, text, expected):
    assert every()(text) == expected


@pytest.mark.parametrize(
    "text", ["Ask Mr Car.", "See example.org/car, #car or www.a.org/?car", "Not two.", "car-free", "自動車屋"]
)
def test_names_addresses_numbers_and_compounds_are_left(every, text):
    assert every()(text) == text


@pytest.mark.parametrize(
    "text", ["the most powerful tool", "a soft drink", "郵便局をチェック", "#車", "@車", "＃車です"]
)
def test_a_degree_a_compound_a_verbal_noun_and_a_hashtag_are_left(every, text):
    assert every()(text) == text


@pytest.mark.parametrize(
    "word, article", [("hour", "an"), ("unit", "a"), ("unusual", "an"), ("European", "a"), ("user", "a")]
)
def test_a_or_an_goes_by_sound(word, article):
    assert article_before("a x" if article == "an" else "an x", 2 if article == "an" else 3, word)[2] == article


@pytest.mark.parametrize(
    "text, expected",
    [
        ("The kids' room.", "The children's room."),
        ("The kids’ room.", "The children’s room."),
        ("The kids ' room .", "The children 's room ."),
        ("The men's room.", "The guys' room."),
        ("The chief's room.", "The boss's room."),
        ("'The kids' room,' he said.", "'The children's room,' he said."),
        ("He said 'the kids' twice.", "He said 'the children' twice."),
        ("He said ' the kids ' twice .", "He said ' the children ' twice ."),
    ],
)
def test_a_possessive_agrees(every, text, expected):
    assert every(add={"kids": ["children"], "men": ["guys"], "chief": ["boss"]})(text) == expected


@given(st.lists(st.sampled_from(["a", "the", "car", "big", "bought", "車", "買った", "を"]) | st.text(max_size=3)))
def test_the_edits_rebuild_the_output(every, words):
    text = " ".join(words)
    result = rebuilt = every().rewrite(text)
    for edit in reversed(result.edits):
        assert text[edit.start : edit.end] == edit.old
        text = text[: edit.start] + edit.new + text[edit.end :]
    assert text == rebuilt.text


def test_seed_epoch_rate_and_min_score(every):
    text = "He bought the big car."
    assert len({every(rate=0.1)(text, epoch) for epoch in range(20)}) > 1
    assert len({every(rate=0.1, seed=seed)(text) for seed in range(20)}) > 1
    assert len({every(rate=0.1, seed=7)(text, 2) for _ in range(5)}) == 1
    assert every(rate=0)(text) == every(min_score=1)(text) == text


@pytest.mark.parametrize(
    "text, allowed",
    [
        ("It is a hard question.", "difficult|tough"),
        ("She works hard.", None),
        ("He started to run.", "began"),
        ("He has started to run.", "begun"),
        ("He started the car's engine.", None),
        ("We have to go.", "need to|must"),
        ("We don't have to go.", "need to"),
        ("The police car", None),
        ("He quit smoking.", "stopped"),
        ("Did he quit smoking?", "stop"),
        ("He has just quit smoking.", "stopped"),
        ("They quit smoking.", None),
        ("He has come back.", "returned"),
        ("They come back.", "return"),
        ("She is French like Tom.", None),
        ("They need answers.", None),
        ("He answers.", "replies|responds"),
    ],
)
def test_a_vetted_pair_needs_its_setting_and_takes_its_form(text, allowed):
    patterns = [place.pattern.replace("\\", "") for place in language("en").vetted_places(text)]
    assert patterns == ([allowed] if allowed else [])


def test_a_vetted_japanese_verb_admits_no_other_verb_of_its_stem():
    [place] = language("ja").vetted_places("よくしゃべった。")
    assert [text for text in ("話した", "話しかけた", "話す") if re.fullmatch(place.pattern, text)] == ["話した"]


def test_the_vetted_rows_are_well_formed():
    for swap in swaps("en") + swaps("ja"):
        assert swap.kind in ("word", "noun", "verb", "adjective", "particle", "verbal"), swap
        assert set(swap.conditions) <= set("+-^!~/"), swap


def test_the_vetted_words_inflect_as_the_build_does():
    assert wordlists.rows("en", "swap_forms.tsv") == list(swap_forms.fresh_rows())
    assert swap_forms.forms("give up", "verb") == ["give up", "gives up", "gave up", "given up", "giving up"]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_precisions_are_those_of_the_labels(lang):
    assert wordlists.rows(lang, PRECISION_TABLE) == [line.split("\t") for line in table_lines(lang)[1:]]


@pytest.fixture(scope="module")
def with_a_cut(tmp_path_factory):
    """By their labels the first two pairs are sure, the next two less so, and the fifth is mostly wrong."""
    pairs = {"movie": "film", "often": "frequently", "large": "big", "although": "even though"}
    pairs |= {"woman": "lady", "zebra": "okapi", "okapi": "zebra"}
    records = [pack(key, 20, [Listed(pairs[key], 0.999)]) for key in sorted(pairs)]
    path = tmp_path_factory.mktemp("cut") / "cut.ppdb"
    write_store(path, {"method": "statistical", "cut": {"floor": 0.5, "margin": 0.5}}, {"en": Contents(records)})
    return ppdb.open(path)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("I often see a movie.", {"I frequently see a film."}),
        ("I often see a large dog.", {"I frequently see a large dog."}),
        ("Although it is a large dog.", {"Although it is a big dog.", "Even though it is a large dog."}),
        ("I saw a woman.", {"I saw a woman."}),
        ("I saw a zebra.", {"I saw a zebra."}),
    ],
)
def test_with_a_cut_a_less_sure_pair_is_only_ever_the_single_edit(with_a_cut, monkeypatch, text, expected):
    monkeypatch.setattr(choice, "_LARGE_PHRASES", 5)
    assert set(ppdb.Augmenter(with_a_cut, rate=1)(text, n=30)) == expected


def test_with_a_model_the_tables_pairs_need_its_support(with_a_cut, monkeypatch):
    monkeypatch.setattr(choice, "_LARGE_PHRASES", 5)
    # The scorer alone then offers nothing.
    monkeypatch.setattr("ppdb.query.augment.judge.SURE_ALONE", 1)
    augment, text = ppdb.Augmenter(with_a_cut, contextual=True), "We watched a movie last night."
    (edit,) = augment.rewrite(text).edits
    assert edit.new == "film" and 0.5 < edit.score != 0.999
    monkeypatch.setattr("ppdb.query.augment.judge.LIKELY", 1)
    assert augment(text) == text


@pytest.mark.parametrize("min_score, large", [(0.5, 5), (None, 50)])
def test_a_given_score_or_a_small_database_ignores_precision(with_a_cut, monkeypatch, min_score, large):
    monkeypatch.setattr(choice, "_LARGE_PHRASES", large)
    augment = ppdb.Augmenter(with_a_cut, rate=1, min_score=min_score)
    assert augment("I saw a woman and a zebra.") == "I saw a lady and an okapi."


@pytest.mark.parametrize(
    "text, phrases", [("歴史について", ["について"]), ("予想された", ["予想"]), ("予想外", []), ("歴史予想する", [])]
)
def test_a_japanese_particle_may_follow_a_noun_and_a_verbal_noun_needs_its_verb(text, phrases):
    assert [text[place.start : place.end] for place in language("ja").vetted_places(text)] == phrases


def test_by_default_an_unvetted_pair_must_be_mutual_and_sure(every, monkeypatch):
    monkeypatch.setattr(language("ja"), "sure_score", 0.1)
    assert every(min_score=None)("不気味な時計") == "奇妙な時計"
    monkeypatch.setattr(language("ja"), "sure_score", 1)
    assert every(min_score=None)("不気味な時計") == "不気味な時計"
    assert every(min_score=0.4)("不気味な時計") == "奇妙な時計"


def test_a_common_word_needs_a_vetted_pair_unless_a_score_is_given(every, monkeypatch):
    monkeypatch.setattr(choice, "_COMMON_COUNT", 5)
    assert every(min_score=None)("不気味な時計と車") == "不気味な時計と自動車"
    assert every()("不気味な時計と車") == "奇妙な時計と自動車"


@pytest.mark.parametrize("word, free", [("whom", False), ("theirs", False), ("zebras", True)])
def test_a_pronoun_is_no_place_for_an_unvetted_pair(word, free):
    assert bool(list(language("en").places(f"For {word}?", {(4, 4 + len(word))}))) == free


def test_protect_block_and_add(every):
    assert every(protect=["red CAR"])("The red car, the car.") == "The red car, the automobile."
    assert every(block=[("Car", "automobile")])("The car.") == "The car."
    assert every(add={"zorp": ["ice cream"]})("A zorp, zorpy.") == "An ice cream, zorpy."


def test_patterns_protect(every, run, refused, built, tmp_path):
    text, expected = "[big car](vehicle) or a car", "[big car](vehicle) or an automobile"
    assert every(protect=re.compile(r"\[.*?\]"))(text) == expected
    for option in (r"/\[.*?\]/", write_lines(tmp_path / "terms", ["zorp", r"/\[.*?\]/"])):
        assert run("augment", "--protect", option, "--rate", 1, "--db", built, input=text).stdout == expected + "\n"
    assert "not a regular expression" in refused("augment", "--protect", "/(/", "--db", built, input=text)
    assert "between slashes" in refused("augment", "--protect", r"\[.*?\]", "--db", built, input=text)


def test_batches_copies_and_distinct(every, run, built):
    augment, texts = every(rate=0.1), ["He bought the car.", "Nothing here."]
    assert augment(texts, 3) == [augment(text, 3) for text in texts]
    assert augment(texts[0], 1, n=2) == [augment(texts[0], 2), augment(texts[0], 3)]
    different = ["He bought the automobile.", "He purchased the car."]
    assert list(map(sorted, augment(texts, n=3, distinct=True))) == [different, []]
    result = run("augment", "-n", 3, "--distinct", "--db", built, input="\n".join(texts))
    assert (sorted(result.stdout.splitlines()), result.stderr) == (different, "1 of 2 lines changed\n")


def test_bio_tags_follow_their_tokens(every):
    augmenter = every(add={"sofa": ["easy chair"]})
    tokens, tags = ["a", "sofa", "by", "the", "sofa"], ["O", "O", "O", "O", "B-ITEM"]
    assert augmenter.rewrite_tokens(tokens, tags)[:2] == ("an easy chair by the sofa".split(), [*"OOOOO", "B-ITEM"])
    assert augmenter.rewrite_tokens(tokens, tags, inside_spans=True).tags[-3:] == ["O", "B-ITEM", "I-ITEM"]
    assert augmenter.rewrite_tokens(["トム", "が", "買っ", "た"], ["B-PER", *"OOO"])[:2] == (
        ["トム", "が", "購入", "し", "た"],
        ["B-PER", *"OOOO"],
    )
    with pytest.raises(ppdb.InputError):
        augmenter.rewrite_tokens(tokens, tags[1:])


def test_the_validator_filters(every):
    pairs = {"desk": ["banana"], "ocean": ["sea"]}
    assert every(add=pairs, validate=True)("The desk fell into the ocean.") == "The desk fell into the sea."


def test_the_command_leaves_other_fields_as_they_are(run, refused, built, tmp_path):
    line = '{"id":1.10, "more": {"text": "The car."},"text" : "The car." }'
    rows = write_lines(tmp_path / "rows.jsonl", [line, ""])
    assert run("augment", rows, "--db", built).stdout == line.replace('car." }', 'automobile." }') + "\n\n"
    table = run(
        "augment",
        "--format",
        "tsv",
        "--header",
        "--field",
        "b",
        "-n",
        2,
        "--db",
        built,
        input="a\tb\nThe car.\tThe car.\n",
    )
    assert table.stdout == "a\tb\n" + "The car.\tThe automobile.\n" * 2
    assert json.loads(run("augment", "--edits", "--db", built, input="The car.").stdout)["edits"][0]["start"] == 4
    assert "line 1" in refused("augment", rows, "--field", "id", "--db", built)
