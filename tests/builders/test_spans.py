"""Phrases of several words: what they keep, and what may stand in their slot."""

import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

import ppdb
from ppdb import tags
from ppdb.builders.rank import neighbours, ranker, rules
from ppdb.builders.rank.traits import traits_of
from ppdb.builders.runtime.hashes import polynomials, text_hashes
from ppdb.lang import language
from tests import samples

PEOPLE = [("彼", "He"), ("彼女", "She"), ("先生", "Tom"), ("医者", "Mary")]
# The plain form, the stem before ない, and the English.
VERBS = [("泳ぐ", "泳が", "swim"), ("歌う", "歌わ", "sing"), ("働く", "働か", "work"), ("走る", "走ら", "run")]
VERBS += [("書く", "書か", "write"), ("読む", "読ま", "read"), ("休む", "休ま", "rest"), ("話す", "話さ", "speak")]
TOPICS = [("音楽", "music"), ("歴史", "history"), ("政治", "politics"), ("科学", "science"), ("文学", "literature")]


def sentence_pairs():
    chance = random.Random(0)
    for _ in range(1500):
        (who, subject), (plain, stem, verb), (what, topic) = map(chance.choice, (PEOPLE, VERBS, TOPICS))
        frames = [
            (f"{who}は{plain}。", f"{subject} will {verb}."),
            (f"{who}は{plain}ことができる。", f"{subject} {chance.choice(['is able to', 'can'])} {verb}."),
            (f"{who}は{stem}ない。", f"{subject} does not {verb}."),
            (
                f"{who}は{what}{chance.choice(['について', 'に関して'])}{plain}。",
                f"{subject} will {verb} {chance.choice(['with respect to', 'with regard to'])} {topic}.",
            ),
        ]
        yield chance.choice(frames)


@pytest.fixture(scope="module")
def spans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spans")
    corpus = samples.write_corpus(folder, list(sentence_pairs()))
    options = {"db": folder / "ja-en.ppdb", "work_dir": folder / "work", "workers": 1, "keep_duplicates": True}
    with ppdb.open(ppdb.build("ja", corpus, method="statistical", **options).path) as db:
        yield db


@pytest.mark.parametrize(
    "phrase, best",
    [("with respect to", "with regard to"), ("について", "に関して")],
)
def test_a_phrase_keeps_its_function_words(spans, phrase, best):
    assert spans.paraphrases(phrase)[0].text == best


def test_no_fragment_is_listed_or_looked_up(spans):
    listed = {item.text for phrase in spans.phrases("en") for item in spans.paraphrases(phrase, None, "en")}
    assert "with regard to" in listed
    assert listed.isdisjoint(["regard to", "respect to"])


def verdicts(rule, lang, phrase, others):
    own = [phrase] * len(others)
    keys = [language(lang).key(text) for text in others]
    found = rule(traits_of([language(lang).key(phrase)] * len(others), own, lang), traits_of(keys, others, lang))
    return [other for other, verdict in zip(others, found) if verdict]


@pytest.mark.parametrize(
    "lang, phrase, misfits, fits",
    [
        ("en", "is able to", ["be capable", "able", "are able to"], ["is in a position to", "can"]),
        ("en", "because of", ["because", "causes"], ["owing to", "on account of"]),
        ("en", "put off", ["putting back"], ["postpone"]),
        ("ja", "言われた", ["言った", "話される"], ["告げられた"]),
        ("ja", "選んだ", ["で選択した"], ["選択した"]),
        ("ja", "始めました", ["開始した"], ["開始しました"]),
    ],
)
def test_a_paraphrase_fits_the_slot(lang, phrase, misfits, fits):
    assert verdicts(rules.misfit, lang, phrase, misfits + fits) == misfits


@pytest.mark.parametrize(
    "rule, lang, phrase, doubtful, plain",
    [
        (rules.other_negation, "en", "is not easy", ["is simple"], ["isn't simple"]),
        (rules.other_name_or_digits, "en", "in Paris", ["in Rome", "in town"], ["within Paris"]),
        (rules.other_name_or_digits, "en", "12", ["hilt"], []),
        (rules.only_a_part, "en", "two days", ["days"], ["couple of days"]),
        (rules.other_anchors, "en", "the answer", ["a reply", "back", "your reply"], ["the reply"]),
        (rules.other_anchors, "en", "he knows", ["he knew", "he'll know", "she's aware"], ["he understands"]),
        (rules.other_anchors, "ja", "ていた", ["てしまった"], ["ていました"]),
        (rules.other_anchors, "ja", "時代に", ["時間", "時期の"], ["時期に"]),
        (rules.other_anchors, "ja", "見ている", ["眺める"], ["眺めてる"]),
    ],
)
def test_some_differences_need_a_dictionary(rule, lang, phrase, doubtful, plain):
    assert verdicts(rule, lang, phrase, doubtful + plain) == doubtful


def test_a_span_of_one_content_word_needs_the_dictionary_to_pair_that_word(tmp_path):
    chance, things = random.Random(0), {"壁": ["wall", "partition", "neck"], "本": ["book"], "机": ["desk"]}
    pairs = [
        (f"{who}は{ja}を見た。", f"{subject} {chance.choice(['saw', 'watched'])} the {chance.choice(texts)}.")
        for who, subject in PEOPLE
        for ja, texts in things.items()
        for _ in range(30)
    ]
    terms = samples.write_lines(tmp_path / "terms.tsv", ["壁\twall", "壁\tpartition", "首\tneck", "首\tthroat"])
    options = {"work_dir": tmp_path / "work", "workers": 1, "keep_duplicates": True, "method": "statistical"}
    corpus = samples.write_corpus(tmp_path, pairs)
    for dictionaries, listed in (([], {"the partition", "the neck"}), ([terms], {"the partition"})):
        built = ppdb.build("ja", corpus, dictionaries=dictionaries, db=tmp_path / f"{len(listed)}.ppdb", **options)
        assert {item.text for item in ppdb.open(built.path).paraphrases("the wall")} == listed


def test_no_nation_is_listed_for_another():
    assert verdicts(rules.rejected, "en", "Greek", ["Latin", "Turkish", "foreign"]) == ["Latin", "Turkish", "foreign"]
    assert verdicts(rules.rejected, "en", "Austria", ["Australia", "republic"]) == ["Australia"]


def test_a_negated_auxiliary_keeps_its_modality():
    others = ["doesn't", "must not", "won't", "cannot", "is unable to"]
    assert verdicts(rules.rejected, "en", "can't", others) == others[:3]


def test_phrases_inflect_as_people_type_them():
    english, japanese = language("en"), language("ja")
    assert "is responsible for" in english.forms("responsible for", tags.ADJECTIVE).values()
    assert "carried out" in english.forms("carry out", tags.VERB).values()
    tag = japanese.analyse("延期").tag
    assert "延期されました" in japanese.forms("延期", tag, rare_too=True).values()


def test_neighbours_are_counted_as_a_plain_search_counts_them():
    chance, words = random.Random(0), ["a", "bc", "d", "ab"]
    sentences = [chance.choices(range(len(words)), k=chance.randrange(1, 9)) for _ in range(50)]
    phrases = ["a", "a bc", "ab", "d d a", "abc"]
    expected = Counter()
    for sentence in sentences:
        for first in range(len(sentence)):
            for end in range(first + 1, len(sentence) + 1):
                text = " ".join(words[n] for n in sentence[first:end])
                if text in phrases:
                    expected[phrases.index(text), 0, sentence[first - 1] + 1 if first else 0] += 1
                    expected[phrases.index(text), 1, sentence[end] + 1 if end < len(sentence) else 0] += 1

    types = np.concatenate(sentences)
    hashes, spelt = text_hashes(pa.array(phrases)), polynomials(pa.array(words))[types]
    tally = neighbours._Tally(np.zeros((5, 2, 5), np.uint32), np.zeros((5, 2), np.uint64), np.zeros((5, 2), np.int32))
    starts, order = np.cumsum([0, *map(len, sentences)]), np.argsort(hashes).astype(np.int32)
    places, beside = neighbours._scan(hashes[order], starts, spelt, np.ones(len(types), bool))
    votes = np.ones((len(types) + 1, 2), np.uint64)
    neighbours._add(tally, neighbours._Seen(order[places], beside, np.append(types + 1, 0).astype(np.uint8), votes))
    assert {place: count for place, count in np.ndenumerate(tally.classes) if count} == expected


@pytest.mark.parametrize("name", [ranker.PLAIN, ranker.WITH_VECTORS])
def test_the_rankers_kernel_agrees_with_numpy(name):
    model = ranker.model(name)
    values = np.random.default_rng(0).normal(size=(len(model.features), 300)).astype(np.float32)
    held = np.clip(values.T, model.low, model.high)
    logits = held @ model.direct + np.maximum(held @ model.hidden, 0) @ model.output
    assert ranker.score(dict(zip(model.features, values)), model) == pytest.approx(1 / (1 + np.exp(-logits)), abs=1e-4)
