"""Lines that are parsed in tasks give the pairs, the line numbers and the errors that the ordinary reader gives."""

import gzip
import json
import random
from functools import partial

import pytest

from ppdb.builders.corpus.drift import MEMORY
from ppdb.builders.corpus.filtering import Feed, shortened
from ppdb.builders.corpus.pairs import FILES, Corpus
from ppdb.builders.corpus.runs import RawRun, runs_of
from ppdb.errors import InputError
from ppdb.io import lines
from ppdb.io.text_forms import FAST_ALIGN, JSONL, TSV

WORDS = ["本", "book", "é", "\u2028", "\ufeff", "a\rb", " ", "", "x" * 60]
WRITERS = {
    FILES: list,
    TSV: lambda pair: ["\t".join(pair)],
    FAST_ALIGN: lambda pair: [" ||| ".join(pair)],
    JSONL: lambda pair: [json.dumps(dict(zip(("en", "ja"), pair)), ensure_ascii=False)],
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(lines, "_CHUNK", 700)


def feed_of(folder, form, contents, start=1):
    paths = tuple(folder / str(number) for number in range(len(contents)))
    for path, content in zip(paths, contents):
        path.write_bytes(content)
    corpus = Corpus(("en", "ja"), paths, None, form, columns=(0, 1), headings=("en", "ja"), start=start)
    return Feed("x", partial(corpus.stored_rows, False), corpus)


def checked_runs(feed):
    """Returns whether each run was left to a task."""
    runs, rows = list(runs_of(feed, False, 70)), []
    for run in runs:
        before, own = run.parsed()
        assert before == rows[-MEMORY:]
        rows += own
    assert rows == list(shortened(feed.rows())) and len(rows) > MEMORY
    return [isinstance(run, RawRun) for run in runs]


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("seed", range(8))
def test_tasks_parse_every_line_as_the_reader_does(tmp_path, form, seed):
    chance = random.Random(seed)
    end, encoding = chance.choice(["\n", "\r\n", "\r"]), chance.choice(["utf-8", "utf-8-sig", "utf-16"])
    words = [word.replace("\r", "") for word in WORDS] if end == "\r" else WORDS
    pairs = [["".join(chance.choices(words, k=3)) for _ in range(2)] for _ in range(chance.choice([350, 400]))]
    pack = gzip.compress if seed % 2 else bytes
    files = zip(*map(WRITERS[form], pairs))
    contents = [pack((end.join([*file, file[0] + " "]) + end * (seed % 3 > 0)).encode(encoding)) for file in files]
    assert all(checked_runs(feed_of(tmp_path, form, contents, start=2 if form == TSV else 1)))


@pytest.mark.parametrize(
    "odd_line, is_plain",
    [('He said "no".\t"Non."', True), ('"He said\n""no""."\t"Non."', False), ("long " * 2000 + "\tlong", False)],
    ids=["quotes as text", "a spreadsheet's quotes", "a long line"],
)
def test_the_reader_takes_over_where_lines_are_not_plain(tmp_path, odd_line, is_plain):
    rows = [f"{number}\t本" for number in range(600)]
    rows[380] = odd_line
    in_tasks = checked_runs(feed_of(tmp_path, TSV, ["\n".join(rows).encode()]))
    assert in_tasks[0] and in_tasks[-1] == is_plain


@pytest.mark.parametrize(
    "form, endings, message",
    [
        (FILES, [b"a\n\xff\n", b"a\nb\n"], "line 402: not valid UTF-8"),
        (FILES, [b"", b"a\n" * 100], "has 400, .* has 500"),
        (TSV, [b"a\tb\na\tb\tc\n"], "line 402: 3 columns"),
        (JSONL, [b"\n[]\n"], "line 402: not a JSON object"),
    ],
)
def test_a_fault_is_reported_with_its_line(tmp_path, form, endings, message):
    starts = [f"{line}\n".encode() * 400 for line in WRITERS[form](["book", "本"])]
    feed = feed_of(tmp_path, form, [start + ending for start, ending in zip(starts, endings)])
    with pytest.raises(InputError, match=message):
        for run in runs_of(feed, False, 70):
            run.parsed()
