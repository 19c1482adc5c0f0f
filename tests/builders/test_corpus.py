import pytest

from ppdb import InputError
from ppdb.builders.sources.corpus import ReadOptions, find_corpora
from tests.samples import write_lines

PAIRS = [("彼は本を買った。", "He bought a book."), ("「はい」と言った。", '"Yes," she said.')]
QUOTED = [[f'"{text.replace(chr(34), chr(34) * 2)}"' for text in pair] for pair in PAIRS]


def read(path, columns=None, pair=("ja", "en")):
    return [
        row for row in find_corpora([path], [pair], ReadOptions(columns=columns))[0].pairs() if any(map(str.strip, row))
    ]


@pytest.mark.parametrize(
    "name, lines",
    [
        ("plain.tsv", [f"{en}\t{ja}" for ja, en in PAIRS]),
        ("titled.txt", ["My corpus", "id\tJapanese\tEnglish", *(f"7\t{ja}\t{en}" for ja, en in PAIRS)]),
        ("quoted.tsv", ["\t".join(pair) for pair in QUOTED]),
        ("commas.csv", ["ja,en", ",".join(QUOTED[0]), "  ", ",".join(QUOTED[1])]),
        ("semicolons.csv", [";".join(pair) for pair in QUOTED]),
    ],
)
def test_tables_give_the_same_pairs(tmp_path, name, lines):
    assert read(write_lines(tmp_path / name, lines)) == PAIRS


@pytest.mark.parametrize("line, cause", [("本\tbook\tmore", "line 2: 3 columns"), ("本 book", "line 2: 1 column ")])
def test_a_row_of_another_width_is_named(tmp_path, line, cause):
    with pytest.raises(InputError, match=cause):
        read(write_lines(tmp_path / "x.tsv", ["ja\ten", line, *map("\t".join, PAIRS)]))


def test_doubt_about_the_sides_is_an_error_that_columns_settles(tmp_path):
    path = write_lines(tmp_path / "x.tsv", ["Haus\tcasa"])
    with pytest.raises(InputError, match="--columns"):
        read(path, pair=("de", "es"))
    assert read(path, [2, 1], ("es", "de")) == [("casa", "Haus")]
