"""The respelt copies that stand in for a large corpus."""

from benchmarks import copies
from tests.samples import write_lines


def test_each_copy_has_words_of_its_own_that_still_translate_each_other(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "KEPT_WORDS", 5)
    pairs = [("the Ottawa dog", "le chien Ottawa"), *[("the house 1", "le maison 1")] * 3, ("left out", "omis")]
    sources = [write_lines(tmp_path / name, side) for name, side in zip("ab", zip(*pairs))]
    targets = [tmp_path / "c", tmp_path / "d"]
    count = copies.write_copies(sources, targets, 4, 3)
    en, fr = ([line.split() for line in target.read_text().splitlines()] for target in targets)
    assert len(en) == len(fr) == 12 and count == len({word for line in en + fr for word in line}) == 3 + 3 * 5
    assert {line[0] for line in en} == {"the"} and {line[2] for line in en[1::4]} == {"1"}
    assert [line[1] for line in en[::4]] == [line[2] for line in fr[::4]]
    assert len({(*one, *other) for one, other in zip(en, fr)}) == 2 * 3
