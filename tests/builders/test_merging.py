"""Merging the lists that several rankings have for one key."""

import msgpack

from ppdb import tags
from ppdb.builders.rank.merging import merge_records
from ppdb.store.writer import Listed, pack


def record(*listed, weight=1, opposites=()):
    opposed = msgpack.packb([opposites, [tags.EXCLUSION] * len(opposites), [1] * len(opposites)]) if opposites else None
    return pack("bank", weight, listed)._replace(opposites=opposed)


def merged(*records, keep=30):
    found = merge_records(records, str.lower, keep)
    return list(map(Listed, *msgpack.unpackb(found.entry)[:3], *msgpack.unpackb(found.details)))


def test_a_pair_has_its_best_score_with_that_label_and_the_first_ones_evidence():
    first = record(Listed("shore", 0.5, tags.NOUN), Listed("lender", 0.25, tags.NOUN, pivots=["銀行"]))
    second = record(Listed("Lender", 0.75, tags.VERB | tags.EQUIVALENCE, pivots=["金融"]), Listed("shore", 0.125))
    assert [(item.text, item.score, item.tag, item.pivots) for item in merged(first, second)] == [
        ("lender", 0.75, tags.NOUN | tags.EQUIVALENCE, ["銀行"]),
        ("shore", 0.5, tags.NOUN, []),
    ]


def test_senses_that_share_a_paraphrase_are_one_and_the_others_stay_apart():
    first = record(Listed("shore", 0.9, sense=1), Listed("lender", 0.8, sense=2))
    second = record(Listed("pool", 0.7, sense=1), Listed("riverside", 0.6, sense=2), Listed("shore", 0.5, sense=2))
    senses = {item.text: item.sense for item in merged(first, second)}
    assert senses["riverside"] == senses["shore"] and len({senses["shore"], senses["lender"], senses["pool"]}) == 3


def test_the_first_record_says_what_is_an_opposite():
    first = record(Listed("deposit", 0.5), opposites=["withdraw"])
    second = record(Listed("withdraw", 0.9), opposites=["deposit", "spend"])
    assert [item.text for item in merged(first, second)] == ["deposit"]
    assert msgpack.unpackb(merge_records([first, second], str.lower, 30).opposites)[0] == ["withdraw", "spend"]


def test_a_full_list_makes_room_for_a_new_sense():
    first = record(*(Listed(f"shore {n}", 0.9 - n / 100, sense=1) for n in range(30)))
    texts = [item.text for item in merged(first, record(Listed("pool", 0.3, sense=1)))]
    assert len(texts) == 30 and texts[-1] == "pool"
