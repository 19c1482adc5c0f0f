"""The user's lists in `augment`: given to it, or amended into its database."""

import pickle

import pytest

import ppdb
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.samples import write_lines

LISTS = {"automobile": "car", "big": "large", "car": "automobile", "cars": "automobiles", "large": "big"}


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    path = tmp_path_factory.mktemp("lists") / "lists.ppdb"
    records = [pack(phrase, 20, [Listed(other, 0.9)]) for phrase, other in LISTS.items()]
    write_store(path, {"method": "statistical", "signature": "", "inputs": ""}, {"en": Contents(records)})
    return path


@pytest.fixture
def augment(run, lists, tmp_path):
    def rewritten(text, flag, *lines):
        own = write_lines(tmp_path / "own.txt", lines)
        return run("augment", flag, own, "--db", lists, "--rate", 1, "--min-score", 0.2, input=text).stdout

    return rewritten


def test_a_row_adds_one_way_and_a_group_both(augment):
    text = "The sofa.\nThe couch.\n"
    assert augment(text, "--add", "sofa\tcouch") == augment(text, "--add", "sofa => couch") == "The couch.\n" * 2
    assert augment(text, "--add", "# Furniture", "sofa, couch") == "The couch.\nThe sofa.\n"


def test_a_pair_is_blocked_both_ways_and_a_phrase_only_from_being_put_in(augment):
    text = "The car.\nThe automobile.\n"
    assert augment(text, "--block", "bus") == "The automobile.\nThe car.\n"
    assert augment(text, "--block", "car\tautomobile") == text
    assert augment(text, "--block", "Automobile") == "The car.\n" * 2


@pytest.mark.parametrize("block", ["automobile", ["automobile"], [("big", "large"), "automobile"]])
def test_a_bare_string_blocks_a_phrase_even_from_added_pairs(lists, block):
    augmenter = ppdb.Augmenter(ppdb.open(lists), rate=1, min_score=0.2, block=block, add={"van": ["automobile"]})
    texts = ["The car.", "The van.", "The automobile."]
    assert augmenter(texts) == pickle.loads(pickle.dumps(augmenter))(texts) == ["The car.", "The van.", "The car."]


def test_a_block_of_three_phrases_is_refused(lists):
    with pytest.raises(ppdb.InputError, match="is not a pair"):
        ppdb.Augmenter(ppdb.open(lists), block=[("a", "b", "c")])


@pytest.fixture(scope="module")
def amended(lists):
    add = write_lines(lists.with_name("add.txt"), ["deploy => roll out", "sofa, couch"])
    block = write_lines(lists.with_name("block.txt"), ["automobile", "big\tlarge"])
    return ppdb.amend(lists, add=add, block=block, output=lists.with_name("amended.ppdb")).path


@pytest.mark.parametrize("contextual", [False, True])
def test_a_databases_corrections_hold_in_either_mode(amended, contextual):
    own = {"vans": ["automobiles"], "large": ["big"]}
    augmenter = ppdb.Augmenter(ppdb.open(amended), rate=1, add=own, contextual=contextual)
    assert augmenter(["We deployed today.", "Two couches."]) == ["We rolled out today.", "Two sofas."]
    unchanged = ["The car is big.", "The vans are large.", "Run `deploy` now."]
    assert augmenter(unchanged) == unchanged


def test_a_block_list_holds_against_a_databases_added_pairs(amended):
    assert ppdb.Augmenter(ppdb.open(amended), block=["couch"])(["A sofa.", "A couch."]) == ["A sofa."] * 2
