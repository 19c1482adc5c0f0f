"""Telling a table's form, and reading its cells."""

import csv
import io
import random

import pytest

import ppdb
from ppdb.io.json_lines import read_objects
from ppdb.io.lines import MAX_LINE, read_lines
from ppdb.io.tables import split_rows
from ppdb.io.text_forms import text_form


@pytest.mark.parametrize(
    "name, text, alone, form",
    [
        ("-", "a\tb\nc\td", False, "TSV"),
        ("-", "a ||| b", False, "a ||| b"),
        ("-", '\n {"a": "b\tc"}', False, "JSON Lines"),
        ("x.NDJSON.gz", "", False, "JSON Lines"),
        ("-", "{name} is here.", False, None),
        ("x.csv.gz", "a,b\nc,d", False, "CSV"),
        ("x.csv", "a;b, c\nd, e;f", False, "CSV with semicolons"),
        ("x.txt", "a,b\nc,d", False, None),
        ("x.txt", "a,b\nc,d", True, "CSV"),
        ("x.txt", "a,b\n" * 20 + 'c,"the sample ends', True, "CSV"),
        ("x.txt", "Yes, I do.\nNo.\nWell, well, well.", True, None),
    ],
)
def test_the_form_is_told_from_the_name_and_the_first_lines(name, text, alone, form):
    assert text_form(name, text.split("\n"), alone) == form


def test_json_lines_are_read_up_to_one_that_is_no_object(tmp_path):
    (tmp_path / "x").write_text('{"a": 1}\n\n[1]\n')
    objects = read_objects(tmp_path / "x")
    assert [next(objects), next(objects)] == [(1, {"a": 1}), (2, {})]
    with pytest.raises(ppdb.Error, match="line 3: not a JSON object"):
        next(objects)


def cells(text):
    return [row for _, row in split_rows(text.removesuffix("\n").split("\n"), "\t", "x")]


@pytest.mark.parametrize(
    "text, expected",
    [
        ('a\t"12"" record"', [["a", '12" record']]),
        ('"Hello, Tom."\ta\n"""Hi,"" he said."\tb', [["Hello, Tom.", "a"], ['"Hi," he said.', "b"]]),
        ('a\t"spooky, eerie"\nb\tc', [["a", "spooky, eerie"], ["b", "c"]]),
        ('a\t"two\nlines"\nb\tc', [["a", "two\nlines"], ["b", "c"]]),
        ('"text"\t"label"\n"Hello."\t1', [["text", "label"], ["Hello.", "1"]]),
        ('"Hello."\t"Hallo."', [["Hello.", "Hallo."]]),
    ],
)
def test_a_spreadsheets_quotes_are_undone(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        '"Hello," he said.\ta',
        '"Hello, Tom."\t"Hallo, Tom."\nGo.\tGeh.',
        '"Hello."\t1',
        '"Who?""Me."\ta',
        '"Hi," he said, "go."\t"Hi", sagte er, "geh."',
        '"It was long\ta\nb\tc\nand dull."\td',
        'a\t"It was long\nb\tand dull."',
        'a\t"unbalanced\nb\t12" record',
    ],
)
def test_the_texts_own_quotes_stay(text):
    assert cells(text) == [line.split("\t") for line in text.split("\n")]


@pytest.mark.parametrize("seed", range(5))
def test_what_a_spreadsheet_writes_is_read_back_wherever_its_first_quote_is(seed):
    chance = random.Random(seed)
    rows = [["a", "b"]] * chance.randrange(3000)
    rows += [["".join(chance.choices('ab ,"\t\n', k=4)) for _ in "ab"] for _ in range(2000)]
    file = io.StringIO()
    csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
    assert cells(file.getvalue()) == rows


@pytest.mark.parametrize("start, end", [("", ""), ("", "\nb"), ("\ufeff", "\r\nb")])
def test_a_line_may_reach_the_limit_but_not_pass_it(tmp_path, start, end):
    path = tmp_path / "x"
    path.write_bytes((start + "a" * MAX_LINE + end).encode())
    assert list(map(len, read_lines(path))) == ([MAX_LINE, 1] if end else [MAX_LINE])
    path.write_bytes((start + "a" * (MAX_LINE + 1) + end).encode())
    with pytest.raises(ppdb.Error, match="line 1: over 4,194,304"):
        list(read_lines(path))


@pytest.mark.parametrize("separator", ",;")
def test_spaces_around_a_quoted_cell_are_not_its_text(separator):
    chance = random.Random(0)
    rows = [["".join(chance.choices(f'a {separator}"\n', k=5)) for _ in "abc"] for _ in range(500)]

    def padded(cell):
        return " " * chance.randrange(3) + '"' + cell.replace('"', '""') + '"' + " " * chance.randrange(2)

    text = "\n".join(separator.join(map(padded, row)) for row in rows)
    assert [row for _, row in split_rows(text.split("\n"), separator, "x")] == rows


def test_a_quote_within_a_csv_cell_is_its_text():
    lines = ['1, "Hi" he said, 12" disc', '2, a, "b, c"']
    assert [row for _, row in split_rows(lines, ",", "x")] == [["1", ' "Hi" he said', ' 12" disc'], ["2", " a", "b, c"]]
