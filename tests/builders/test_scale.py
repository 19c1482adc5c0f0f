"""Builds that are cut up, spread out, killed or given another tool's results all end in the same database."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack

import psutil
import pyarrow as pa
import pytest

import ppdb
from ppdb.builders.align.em import shuffle
from ppdb.builders.corpus import bitext
from ppdb.builders.phrases import token_rules
from ppdb.builders.pivot import pivoting
from ppdb.builders.runtime import buckets
from ppdb.builders.runtime.hashes import text_hashes
from ppdb.builders.runtime.ledger import Ledger
from ppdb.builders.runtime.ragged import read_ragged
from ppdb.builders.runtime.workspace import Workspace
from ppdb.io.links import format_links
from ppdb.text import fold
from tests import samples
from tests.processes import build_command, pausing_at, wait_for, wait_for_pause
from tests.samples import write_lines


@pytest.fixture(scope="module")
def expected(tmp_path_factory, corpus):
    folder = tmp_path_factory.mktemp("expected")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bitext, "SHARD_PAIRS", 100)
        options = {"db": folder / "x.ppdb", "work_dir": folder / "work", "workers": 1}
        return ppdb.build("ja", corpus, method="statistical", **options).path.read_bytes()


def test_how_the_rows_are_cut_to_fit_in_memory_changes_no_byte(tmp_path, corpus, jmdict, built, monkeypatch):
    monkeypatch.setattr(buckets, "ROWS", 300)
    monkeypatch.setattr(buckets, "MOST_PIECES", 3)
    monkeypatch.setattr(buckets, "GROUPS", 2)
    monkeypatch.setattr(shuffle, "RANGE_ENTRIES", 100)
    monkeypatch.setattr(pivoting, "SHARD_PHRASES", 50)
    monkeypatch.setattr(token_rules, "_TASK_TYPES", 30)
    most, deal = Counter(), buckets.deal

    def counting(path, table, places, count):
        stage = path.name.split("-")[0]
        most[stage] = max(most[stage], count)
        deal(path, table, places, count)

    monkeypatch.setattr(buckets, "deal", counting)
    report = ppdb.build("ja", corpus, dictionaries=jmdict, method="statistical", db=tmp_path / "x.ppdb", workers=1)
    assert report.path.read_bytes() == built.read_bytes()
    assert min(most[stage] for stage in ("graph", "rank", "examples")) > 3


def test_reads_grow_as_the_corpus_does_and_open_files_not_at_all(tmp_path, monkeypatch):
    """The sizes are cut so that both corpora have more buckets and ranges than a task may read from."""
    monkeypatch.setattr(bitext, "SHARD_PAIRS", 40)
    monkeypatch.setattr(buckets, "ROWS", 400)
    monkeypatch.setattr(buckets, "MOST_PIECES", 2)
    monkeypatch.setattr(buckets, "GROUPS", 2)
    monkeypatch.setattr(shuffle, "RANGE_ENTRIES", 100)
    monkeypatch.setattr(shuffle, "MOST_RANGES", 3)
    seen, process = Counter(), psutil.Process()

    def watch(owner, name):
        function = getattr(owner, name)

        def watched(*arguments):
            seen[name] += 1
            seen["open files"] = max(seen["open files"], process.num_fds())
            return function(*arguments)

        monkeypatch.setattr(owner, name, watched)

    def counts(pairs):
        seen.clear()
        corpus = samples.write_corpus(tmp_path, samples.sentence_pairs(pairs))
        options = {"db": tmp_path / f"{pairs}.ppdb", "work_dir": tmp_path / str(pairs), "workers": 1}
        ppdb.build("ja", corpus, method="statistical", keep_duplicates=True, **options)
        return seen.copy()

    watch(buckets, "_opened")
    watch(shuffle, "read_slice")
    watch(Ledger, "record")
    small, large = counts(80), counts(320)
    assert 0 < large["_opened"] <= 4.5 * small["_opened"] and 0 < large["read_slice"] <= 4 * small["read_slice"]
    assert large["open files"] <= small["open files"] + 2


def test_words_with_one_hash_are_told_apart(tmp_path):
    """A Thue-Morse word and its complement have the same polynomial, whatever the odd base."""
    twins = ["".join(letters[n.bit_count() % 2] for n in range(2048)) for letters in ("ab", "ba")]
    assert len(set(text_hashes(pa.array(twins)))) == 1
    pairs = [(f"c {twins[0]} {twins[1]} {twins[0]}", "x y z")]
    text = samples.numbered(Workspace(tmp_path, 1), ("de", "en"), pairs, tokenized=True)
    (types,) = read_ragged(text.stage.shards()[0], "src")
    assert " ".join(text.vocabularies[0].strings("types", "text", types.values)) == pairs[0][0]


def test_the_memory_bound_limits_the_tasks_that_run_at_once(tmp_path):
    def threads(limit):
        space = Workspace(tmp_path, 4, memory_mb=limit)
        return len(set(space.map("", lambda: time.sleep(0.05) or threading.get_ident(), [()] * 8, True, 1000)))

    assert (threads(1500), threads(2900), threads(20_000)) == (1, 2, 4)


@pytest.mark.parametrize("size, cause", [("4", "its unit"), ("lots", "its unit"), ("200M", "1G or more")])
def test_a_bad_memory_size_is_refused(corpus, refused, size, cause):
    assert cause in refused("build", "--lang", "ja", *corpus, "--method", "statistical", "--memory", size)


def test_a_build_killed_again_and_again_ends_the_same(tmp_path, corpus, expected):
    moments = [
        "read-*/all/part-000002*",
        "hmm-*/training/step-2/counts-3",
        "graph-*/keyed/0",
        "graph-*/tags.npy",
        "rank-*/lists/part-000001*",
        "examples-*/ja/examples/part-*",
    ]
    for moment in moments:
        words = build_command(tmp_path, corpus, "--workers", "1")
        with subprocess.Popen(words, stderr=subprocess.DEVNULL, env=pausing_at(moment)) as build:
            unpause = wait_for_pause(tmp_path, moment, build)
            build.kill()
        unpause()
        assert not (tmp_path / "x.ppdb").exists()
        if moment == moments[0]:
            ledger = next((tmp_path / "work").glob("read-*")) / "ledger"
            assert b"all/part-000000" in ledger.read_bytes()
    notes = subprocess.run(
        build_command(tmp_path, corpus, "--workers", "1"), capture_output=True, text=True, check=True
    ).stderr
    assert (tmp_path / "x.ppdb").read_bytes() == expected
    written = [line for line in ledger.read_bytes().splitlines() if b"wrote" in line and b"all/part-000000" in line]
    assert len(written) == 1
    assert notes.startswith("estimated from scratch: about ") and "the work folder " in notes
    assert "lost or changed" not in notes


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's file, and its two workers."""
    file, dask = tmp_path / "scheduler.json", [sys.executable, "-m", "dask"]
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*words):
            process = stack.enter_context(subprocess.Popen([*dask, *words, *common], stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        wait_for(file.exists, start("scheduler", "--port", "0"))
        yield file, [start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path) for _ in range(2)]


def test_dask_gives_the_same_database_though_a_worker_is_killed(tmp_path, corpus, expected, cluster):
    from distributed import Client

    file, workers = cluster
    with Client(scheduler_file=str(file), set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        words = build_command(tmp_path, corpus, "--scheduler", client.scheduler.address)
        moment = "hmm-*/training/step-2/counts-1"
        with subprocess.Popen(words, env=pausing_at(moment)) as build:
            go_on = wait_for_pause(tmp_path, moment, build)
            os.kill(workers[0].pid, signal.SIGKILL)
            go_on()
        assert build.returncode == 0 and (tmp_path / "x.ppdb").read_bytes() == expected
        assert list(client.run(lambda: "ppdb.builders.rank.lists" in sys.modules).values()) == [True]


def test_a_scheduler_that_is_not_there_is_named(tmp_path, corpus, refused, monkeypatch):
    monkeypatch.setattr("ppdb.builders.runtime.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        message = refused("build", "--lang", "ja", *corpus, "--method", "statistical", "--scheduler", address)
    assert address in message and "dask scheduler" in message


def test_clean_frees_the_work_folder_and_nothing_else(tmp_path, corpus, run):
    notes = write_lines(tmp_path / "notes.txt", ["mine"])
    (tmp_path / "run-0123456789abcdef").mkdir()
    report = ppdb.build("ja", corpus, method="statistical", db=tmp_path / "x.ppdb", work_dir=tmp_path, workers=1)
    assert run("clean").stderr == "freed 0.0 MB\n"
    assert ppdb.clear_work(tmp_path) == report.work_bytes > 0
    assert {file.name for file in tmp_path.iterdir()} - {"lock"} == {notes.name, "run-0123456789abcdef", "x.ppdb"}


def exported(tmp_path, *corpus, **options):
    path = ppdb.build("ja", corpus, method="statistical", db=tmp_path / "x.ppdb", force=True, workers=1, **options).path
    with ppdb.open(path) as db:
        return {phrase: db.paraphrases(phrase) for phrase in db}


def test_tokenised_text_and_links_from_another_tool(tmp_path, corpus):
    aligned = ppdb.align(*corpus, symmetrize="intersection", workers=1)
    ja, en = samples.write_corpus(tmp_path, [(" ".join(one.src), " ".join(one.trg)) for one in aligned])
    assert exported(tmp_path, ja, en, tokenized=True) == exported(tmp_path, *corpus)

    def giza(one):
        words = (
            f"{word} ({{ {''.join(f'{i + 1} ' for i, to in one.links if to == j)}}})" for j, word in enumerate(one.trg)
        )
        return f"# Sentence pair (1)\n{' '.join(one.src)}\nNULL ({{ }}) {' '.join(words)} "

    links = write_lines(tmp_path / "links", (format_links(one.links) for one in aligned))
    turned = write_lines(tmp_path / "turned", (format_links((j, i) for i, j in one.links) for one in aligned))
    lists = exported(tmp_path, ja, en, links=links)
    assert lists["car"][0].text == "automobile"
    assert exported(tmp_path, en, ja, links=turned) == lists
    assert exported(tmp_path, ja, en, links=write_lines(tmp_path / "A3.final", map(giza, aligned))) == lists
    # Whole sentences need no links.
    sentences = {fold(text).rstrip(".。") for pair in samples.sentence_pairs() for text in pair}
    assert exported(tmp_path, ja, en, links=write_lines(tmp_path / "none", [""] * len(aligned))).keys() <= sentences
    with pytest.raises(ppdb.InputError, match="turned, line 2: link .* is outside"):
        exported(tmp_path, ja, en, links=turned)
    with pytest.raises(ppdb.InputError, match="has 1 pairs' links, and the text 600"):
        exported(tmp_path, ja, en, links=write_lines(tmp_path / "short", ["0-0"]))
