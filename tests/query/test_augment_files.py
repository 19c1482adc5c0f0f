"""`ppdb augment` rewrites one field of a table or of JSON Lines, and nothing else."""

import csv
import io
import random

import pytest

import ppdb
from ppdb.io.tables import MAX_FIELDS
from ppdb.query.augment.files.reading import read_records
from ppdb.query.augment.files.records import Request


@pytest.fixture
def augment(run, built, tmp_path):
    """Each @ in `text` is "car", and is the only thing that must become "automobile". Gives its warnings."""

    def check(name, text, *flags):
        given = text.replace("@", "car").encode()
        (tmp_path / name).write_bytes(given)
        path = "-" if name == "-" else tmp_path / name
        result = run("augment", path, "--db", built, "--rate", 1, *flags, input=given)
        assert result.stdout_bytes.decode() == text.replace("@", "automobile"), result.stderr
        *warnings, count = result.stderr.splitlines()
        assert count.endswith("lines changed")
        return "\n".join(warnings)

    return check


@pytest.mark.parametrize("name", ["-", "named"])
@pytest.mark.parametrize(
    "suffix, text, flags",
    [
        (".csv", 'text,label\nThe @.,car\n"Yes, the ""old"" @.","car"\n,\n', ["--header"]),
        (".csv", "text;label\nYes, the @.;car\n", ["--header"]),
        (".csv", 'note,Sentence\n"the car\r\nagain","The\n@."\n', ["--field", "sentence"]),
        (".csv", "label,text\ncar,The @.\n", ["--header"]),
        (".tsv", "text\tlabel\nThe @.\tcar\n", ["--header"]),
        (".tsv", '"Id"\t"Sentence"\n"car"\t"The @."\n', ["--header", "--field", "sentence"]),
        (".tsv", 'id\t"sentence"\n"car\t"The @," he said.\n', ["--header", "--field", "sentence"]),
        (".tsv", '"12"" car"\t"The 12"" @."\n', ["--field", 2]),
        (".tsv", "The car\t\n\ntext\tlabel\nThe @.\tcar\n", ["--header"]),
        (".csv", "text,label\nThe @.,100\nThe @.,200\n", ["--header"]),
        (".tsv", 'text\tlabel\n"A\nlong\nlong\nway to the @."\tcar\n', ["--header"]),
        (".ndjson", '{"label":"car", "Text": "The @."}\n', []),
        (".txt", "Yes, the @.\nWell, well, the @.\nThe @.\n", []),
        (".txt", '"Yes," said the @.\nFor 1,000 yen: the @.\n', []),
    ],
)
def test_only_the_text_changes(augment, name, suffix, text, flags):
    assert augment("-" if name == "-" else name + suffix, text, *flags) == ""


@pytest.mark.parametrize(
    "text, warning",
    [
        ("The @.\tcar\n", "has tabs"),
        ("The @.,car\nThe old @.,car\n", "looks like CSV"),
        ("Yes, the @.\n" * 5, "may be CSV"),
        ("The @. ||| The @.\n", "has ||| marks"),
        ("text\tlabel\nThe @.\tcar\n", "give --header"),
        ("1\tThe @.\tThe car.\n", "another may be prose"),
    ],
)
def test_a_guess_is_announced(augment, text, warning):
    assert warning in augment("-", text)


def test_the_format_settles_doubt(augment):
    assert augment("-", "The @.\tThe @.\n", "--format", "text") == ""
    assert augment("-", "The @., car\n", "--format", "csv") == ""


def test_a_cell_that_gains_a_comma_is_quoted(run, built, tmp_path):
    (tmp_path / "own").write_text("sofa\tlong, soft seat\n")
    result = run("augment", "--format", "csv", "--add", tmp_path / "own", "--db", built, input="The sofa.,sofa\n")
    assert result.stdout == '"The long, soft seat.",sofa\n'


def test_what_cannot_be_read_by_field_is_refused(run, refused, built):
    assert "over 10,000 fields" in refused("augment", "--format", "tsv", "--db", built, input="a\t" * MAX_FIELDS + "a")
    assert "one of 'a', 'b'" in refused("augment", "--field", "c", "--db", built, input="a\tb\n")
    assert "line 2: 3 columns" in run("augment", "--format", "csv", "--db", built, input="a,b\nYes, I do.,b\n").stderr


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_any_table_keeps_its_other_cells(tmp_path, separator, quoting):
    chance = random.Random(0)
    rows = [
        ["a" + "".join(chance.choices(['"', ",", "\t", "\n", "\r\n", "b"], k=3)) for _ in "abc"] for _ in range(300)
    ]

    def written(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
        return file.getvalue()

    path = tmp_path / ("x.csv" if separator == "," else "x.tsv")
    path.write_bytes(written(rows).encode())
    examples = [record.examples[0] for record in read_records(Request(path, field="2"), None, print)]
    assert "".join(one.written(ppdb.Rewritten(one.passage.text + "!", [])) for one in examples) == written(
        [a, b + "!", c] for a, b, c in rows
    )


@pytest.mark.parametrize(
    "text, cause",
    [
        ('[\n {\n  "label": "car"\n }\n]', "line 2: JSON of an unknown kind"),
        ('# mine\n{"text": "a"}\n{"text": "b"}', "line 1: not a JSON object"),
    ],
)
def test_json_that_holds_no_examples_is_not_taken_for_prose(refused, built, text, cause):
    assert cause in refused("augment", "--db", built, input=text)


def test_an_empty_pipe_gives_nothing(augment):
    assert augment("-", "", "--field", "text") == ""
