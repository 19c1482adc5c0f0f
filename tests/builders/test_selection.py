"""Which paraphrases a full list has room for."""

import numpy as np

from ppdb import tags
from ppdb.builders.rank.selection import with_room_for_each


def kept(parts_of_speech, senses, keep):
    return with_room_for_each(np.zeros(len(senses), int), np.array(parts_of_speech), np.array(senses), keep).tolist()


def test_a_list_of_one_kind_keeps_its_best():
    assert kept([tags.NOUN] * 50, [0] * 50, 30) == list(range(30))


def test_the_nouns_leave_room_for_the_verbs():
    rows = kept([tags.NOUN] * 40 + [tags.VERB] * 20, [0] * 60, 30)
    assert len(rows) == 30 and rows[:10] == list(range(10)) and sum(row >= 40 for row in rows) >= 9


def test_a_rare_sense_keeps_its_best():
    assert 45 in kept([tags.NOUN] * 50, [0] * 45 + [45] * 5, 30)
