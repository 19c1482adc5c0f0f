"""Phrases of several words: what they keep, and what may stand in their slot."""

import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

import ppdb
from ppdb import tags
from ppdb.builders.rank import neighbours
from ppdb.builders.rank.differences import differences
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


def test_a_phrases_frequency_is_how_often_it_is_written(spans):
    english = [f" {en.lower().removesuffix('.')} " for _, en in sentence_pairs()]
    listed = [item for phrase in spans.phrases("en") for item in spans.details(phrase, None, "en", min_score=0)]
    # A phrase that begins with a verb is also in the entries of inflected forms, with half its frequency.
    frequencies = {item.text: item.frequency for item in listed if item.text.startswith(("with ", "will ", "he "))}
    assert frequencies and frequencies == {text: sum(f" {text} " in en for en in english) for text in frequencies}


def test_no_fragment_is_listed_or_looked_up(spans):
    listed = {item.text for phrase in spans.phrases("en") for item in spans.paraphrases(phrase, None, "en")}
    assert "with regard to" in listed
    assert listed.isdisjoint(["regard to", "respect to"])


def verdicts(feature, lang, phrase, others):
    own = [phrase] * len(others)
    keys = [language(lang).key(text) for text in others]
    a, b = traits_of([language(lang).key(phrase)] * len(others), own, lang), traits_of(keys, others, lang)
    return [other for other, verdict in zip(others, differences(a, b)[feature]) if verdict]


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
    assert verdicts("misfit", lang, phrase, misfits + fits) == misfits


@pytest.mark.parametrize(
    "feature, lang, phrase, doubtful, plain",
    [
        ("negation differs", "en", "is not easy", ["is simple"], ["isn't simple"]),
        ("numbers differ", "en", "12", ["hilt"], []),
        ("contrasting words", "en", "big", ["small"], ["large", "not small"]),
        ("contrasting words", "en", "two days", ["two weeks"], ["couple of days"]),
        ("contrasting words", "ja", "買う", ["売る"], ["購入する"]),
        ("auxiliary differs", "en", "can't", ["doesn't", "must not", "won't"], ["cannot", "is unable to"]),
        ("is a part of the phrase", "en", "two days", ["days"], ["couple of days"]),
        ("anchors differ", "en", "the answer", ["a reply", "back", "your reply"], ["the reply"]),
        ("anchors differ", "en", "he knows", ["he knew", "he'll know", "she's aware"], ["he understands"]),
        ("anchors differ", "ja", "ていた", ["てしまった"], ["ていました"]),
        ("anchors differ", "ja", "時代に", ["時間", "時期の"], ["時期に"]),
        ("anchors differ", "ja", "見ている", ["眺める"], ["眺めてる"]),
    ],
)
def test_the_ranker_is_told_how_two_phrases_differ(feature, lang, phrase, doubtful, plain):
    assert verdicts(feature, lang, phrase, doubtful + plain) == doubtful


@pytest.mark.xfail(reason="the ranker trusts 40 sightings more than a dictionary of four pairs", strict=True)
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
    tally = neighbours._Tally(np.zeros((5, 2, 5), np.uint8), np.zeros((5, 2), np.uint64), np.zeros((5, 2), np.int32))
    starts, order = np.cumsum([0, *map(len, sentences)]), np.argsort(hashes).astype(np.int32)
    bloom = neighbours._filter_of(hashes)
    places, beside = neighbours._scan(hashes[order], bloom, starts, spelt, np.ones(len(types), bool))
    votes = np.ones((len(types) + 1, 2), np.uint64)
    neighbours._add(tally, neighbours._Seen(order[places], beside, np.append(types + 1, 0).astype(np.uint8), votes))
    assert {place: count for place, count in np.ndenumerate(tally.classes) if count} == expected


def test_a_count_of_neighbours_may_outgrow_its_byte(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours.pivoting, "SHARD_PHRASES", 2)
    chance, expected = np.random.default_rng(0), np.zeros((5, 2, 3))
    phrases, beside = chance.integers(5, size=9000, dtype=np.int32), chance.integers(3, size=(9000, 2), dtype=np.int32)
    np.add.at(expected, (phrases[:, None], [0, 1], beside), 1)
    tally = neighbours._Tally(np.zeros((5, 2, 3), np.uint8), np.zeros((5, 2), np.uint64), np.zeros((5, 2), np.int32))
    seen = neighbours._Seen(phrases, beside, np.arange(3, dtype=np.uint8), np.ones((3, 2), np.uint64))
    neighbours._save(tmp_path, tally, neighbours._add(tally, seen))
    assert np.load(tmp_path / "counts.npy").tolist() == np.bincount(phrases).tolist()
    assert (np.load(tmp_path / "classes.npy") == np.round(255 * np.sqrt(expected / expected.sum(2)[..., None]))).all()
