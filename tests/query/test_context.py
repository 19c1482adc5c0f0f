"""The context scorer with its real models, and `substitute`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppdb
from ppdb.lang import language
from ppdb.network import BIAS, read_network
from ppdb.query.context.gaps import WINDOW, gap_at
from ppdb.query.context.scorer import ANY, CLOSE, GLANCE, Request, Scorer
from ppdb.query.context.substituter import spans_in
from ppdb.query.validate.requests import check_context
from tests.ppdb.test_released_formats import unpacked
from tests.samples import write_lines

# Each list's order is wrong for one of the sentences below.
LISTS = {
    "bright": ["shiny", "clever", "sunny"],
    "book": ["volume", "reserve"],
    "plant": ["factory", "shrub"],
    "give up": ["surrender", "quit"],
    "desk": ["giraffe"],
    "電車": ["列車"],
}
BOOKING = "I called the restaurant to book a table for dinner."


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    rows = []
    for phrase, texts in LISTS.items():
        lang = "en" if phrase.isascii() else "ja"
        for rank, text in enumerate(texts):
            score = 0.02 if phrase == "desk" else 0.6 - rank / 10
            rows += [f"{lang}\t{phrase}\t{text}\t{score}"] + [f"{lang}\t{text}\t{phrase}\t{score}"] * (phrase != "desk")
    return ppdb.open(ppdb.import_file(write_lines(folder / "lists.tsv", rows), folder / "lists.ppdb").path)


@pytest.fixture(scope="module")
def validator(lists):
    return ppdb.Validator(lists)


@pytest.mark.parametrize(
    "phrase, sentence, best",
    [
        ("bright", "She is a bright student who learns fast.", "clever"),
        pytest.param(
            "bright",
            "It was a bright morning with no clouds.",
            "sunny",
            marks=pytest.mark.xfail(reason="the list's first, shiny, is ahead by about as much as bfloat16's noise"),
        ),
        ("book", "I want to book a table for two.", "reserve"),
        ("book", "The first book of the series is on the shelf.", "volume"),
        ("plant", "He watered the plant in the garden.", "shrub"),
        ("plant", "The plant employs five hundred workers.", "factory"),
        ("give up", "You should give up smoking.", "quit"),
    ],
)
def test_the_sentence_decides_the_order(validator, phrase, sentence, best):
    listed = [one.paraphrase for one in validator.rank(phrase, sentence) if not one.is_proposed]
    assert listed[0] == best


def test_it_can_tell_that_no_candidate_is_good(validator):
    verdicts = {found.paraphrase: found.verdict for found in validator.rank("desk", "He sat at his desk.")}
    # The model proposes "table", which is fair.
    verdicts.pop("table", None)
    assert set(verdicts.values()) == {"unsupported"}


@pytest.mark.parametrize(
    "phrase, sentence, wrong",
    [
        ("midnight", "The train leaves at midnight.", "noon"),
        ("cut", "We must try to cut costs.", "reduces"),
        ("電車", "毎朝、電車で会社に行く。", "乗る"),
    ],
)
def test_a_word_of_the_same_kind_or_in_another_form_is_unlikely(lists, phrase, sentence, wrong):
    lang, start = "en" if phrase.isascii() else "ja", sentence.index(phrase)
    request = Request(gap_at(sentence, start, start + len(phrase), language(lang)), [wrong], 1)
    assert Scorer(lists).best(lang, [request])[0][0].score < 0.5


def test_a_pair_has_one_score_in_a_sentence_however_it_is_asked(validator):
    sentence = "I want to book a table for two."
    ranked = validator.rank("book", sentence)[0]
    assert validator.validate("book", ranked.paraphrase, sentence).score == pytest.approx(ranked.score, abs=0.03)


def test_a_long_sentence_is_read_around_its_span(validator):
    padding = "and so on " * 3000
    assert validator.rank("book", f"{padding}. I want to book a table for two. {padding}")[0].paraphrase == "reserve"


@given(st.lists(st.sampled_from(["word", "x" * 300, "、", "a"]), max_size=60), st.data())
def test_a_gap_is_a_short_stretch_of_its_text(words, data):
    position = data.draw(st.integers(0, len(words)))
    before = "".join(f"{word} " for word in words[:position])
    text = before + " ".join(["SPAN", *words[position:]])
    gap = gap_at(text, len(before), len(before) + 4, language("en"))
    assert gap.phrase == "SPAN" and gap.text in text
    assert len(gap.text.split()) <= 2 * WINDOW + 1 and len(gap.text) < 250


def test_spans_are_whole_words_outside_names_and_addresses(lists):
    text = "The bright planter, Mr Plant, will give up book.org and #book."
    assert [span.gap.phrase for span in spans_in(lists, text, "en", {})] == ["bright", "give up"]
    assert [span.place.start for span in spans_in(lists, "電車代は電車で払う。", "ja", {})] == [4]


def test_substitute_in_both_languages(run, lists, tmp_path):
    path, page = lists.info()["path"], tmp_path / "page.html"
    lines = "I called to <b>book</b> a table for dinner.\n\n毎朝、電車で会社に行く。\n"
    output = run("substitute", "--db", path, "--format", "jsonl", "--html", page, "-k", 1, input=lines).stdout
    listed = [
        [span for span in json.loads(line)["spans"] if not span["is_proposed"][0]] for line in output.splitlines()
    ]
    found = [[(span["start"], span["text"], span["substitutes"][0]["text"]) for span in spans] for spans in listed]
    assert found == [[(15, "book", "reserve")], [], [(3, "電車", "列車")]]
    assert "<mark>電車</mark>" in page.read_text("utf-8") and "<b>" not in page.read_text("utf-8")
    assert run("substitute", "He sat at his desk.", "--db", path).exit_code == 1


def test_tsv_has_the_lists_score_and_the_contexts(run, lists):
    words = ["query", "book", "--context", BOOKING, "--format", "tsv", "--db", lists.info()["path"]]
    _, text, listed, judged, verdict = run(*words, "--validate").stdout.splitlines()[0].split("\t")
    assert (text, listed, verdict) == ("reserve", "0.5", "supported") and judged != listed


@pytest.mark.parametrize("number", [1, 2, 3])
def test_released_formats_are_ranked_in_context(tmp_path, number):
    request = Request(gap_at("I drove the car home.", 12, 15, language("en")), ["desk", "automobile"], 2)
    ((right, wrong),) = Scorer(ppdb.open(unpacked(tmp_path, number))).best("en", [request])
    assert right.text == "automobile" and right.score > 0.5 > wrong.score


def test_a_model_that_cannot_serve_is_refused_with_a_remedy(refused, lists, tmp_path):
    words = ["substitute", "I want to book a table.", "--db", lists.info()["path"], "--model"]
    assert "--model" in refused(*words, tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    assert "no masked language model" in refused(*words, tmp_path)


def test_contextual_rewrites_take_the_sense_of_their_sentence(lists):
    augment = ppdb.Augmenter(lists, contextual=True, min_score=0.5, protect=["table"])
    texts = [BOOKING, "He sat at his desk.", "#電車 毎朝、電車で会社に行く。"]
    assert augment(texts) == [BOOKING.replace("book", "reserve"), texts[1], "#電車 毎朝、列車で会社に行く。"]
    blocked = ppdb.Augmenter(lists, contextual=True, min_score=0.5, block=[("book", "reserve")])
    assert blocked(texts[0]) == texts[0]


@pytest.mark.parametrize("name", ["en", "ja", ANY])
def test_the_weights_files_have_the_features_that_the_scorer_gives(validator, name):
    scorer = validator._scorer
    (glance,) = scorer.glance("en", [Request(gap_at(BOOKING, 27, 31, language("en")), ["reserve"], 1)])
    (close,) = scorer.look_closely("en", [(glance, glance.asked)])
    for look, features in ((GLANCE, glance.features), (CLOSE, close)):
        assert set(read_network("ppdb.query.context", f"{name}-{look}").features) == {BIAS, *features}


TWICE = "I want to book a table, and the first book of the series is on the shelf."


def test_at_says_which_use_is_meant(validator, run, lists):
    second = TWICE.rindex("book")
    listed = [[one for one in validator.rank("book", TWICE, at=at) if not one.is_proposed] for at in (None, 10, second)]
    assert [found[0].paraphrase for found in listed] == ["reserve", "reserve", "volume"]
    first, later = (validator.validate("book", "reserve", TWICE, at=at).score for at in (10, second))
    assert first > later
    rows = run(
        "query", "book", "--context", TWICE, "--at", second, "--format", "tsv", "--db", lists.info()["path"]
    ).stdout
    assert rows.index("volume") < rows.index("reserve")


@pytest.mark.parametrize(
    "phrase, context, at, span",
    [
        ("車", "車と　車を買う。", 3, (2, 3)),
        ("café", "cafe\u0301,  don't: café", 15, (5, 6)),
        ("give up", "Give up!", 0, (0, 2)),
    ],
)
def test_at_counts_the_characters_of_the_sentence_as_it_was_given(lists, phrase, context, at, span):
    assert check_context(lists, phrase, context, None, at).span == span


@pytest.mark.parametrize("at", [9, 11, 0, -1, 500])
def test_a_place_where_the_phrase_does_not_start_is_refused(refused, lists, at):
    for command in (["query", "book"], ["validate", "book", "reserve"]):
        assert "--at" in refused(*command, "--context", TWICE, "--at", at, "--db", lists.info()["path"])
    assert "--context" in refused("query", "book", "--at", 10, "--db", lists.info()["path"])


def test_the_model_proposes_words_for_a_phrase_that_has_no_entry(validator, lists, run):
    sentence = "The company will begin the work in May."
    found = validator.rank("begin", sentence)
    assert found[0].paraphrase == "start" and all(one.is_proposed and 0 < one.score < 1 for one in found)
    assert validator.rank("begin", sentence, pos="verb") == []
    spans = {span.text: span for span in ppdb.Substituter(lists).substitute(sentence, k=1, min_score=0)}
    assert (spans["begin"].substitutes[0].text, spans["begin"].is_proposed) == ("start", (True,))
    output = run("query", "begin", "--context", sentence, "--format", "jsonl", "--db", lists.info()["path"]).stdout
    assert json.loads(output.splitlines()[0])["is_proposed"]


def test_a_proposal_is_shown_only_above_every_listed_word(validator):
    found = validator.rank("desk", "He put the laptop on his desk.")
    assert found[0].is_proposed and found[-1].paraphrase == "giraffe" and not found[-1].is_proposed
    assert not any(one.is_proposed for one in validator.rank("book", "I want to book a table for two."))


def test_a_ranked_example_aligns_the_span_and_every_other_word(validator):
    (found,) = [one for one in validator.rank("give up", "You should give up smoking.") if one.paraphrase == "quit"]
    (shown,) = found.examples
    aligned = [(" ".join(shown.a[slice(*pair.a)]), " ".join(shown.b[slice(*pair.b)])) for pair in shown.pairs]
    assert aligned == [("You", "You"), ("should", "should"), ("give up", "quit"), ("smoking", "smoking"), (".", ".")]
