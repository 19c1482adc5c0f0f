"""Whatever happens to a work folder between two builds, the second gives the same database."""

import random
import shutil
from pathlib import Path

import pytest

import ppdb
from ppdb.builders.corpus import bitext
from ppdb.builders.pivot import pivoting
from ppdb.builders.publish import examples
from ppdb.builders.runtime import work_folder
from ppdb.builders.runtime.ledger import Ledger
from ppdb.builders.runtime.workspace import CHUNKS, Workspace


@pytest.fixture(scope="module")
def build(corpus, jmdict):
    def run(folder, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(bitext, "SHARD_PAIRS", 200)
            patch.setattr(pivoting, "SHARD_PHRASES", 100)
            places = {"db": folder / "x.ppdb", "work_dir": folder / "work"}
            return ppdb.build("ja", corpus, dictionaries=jmdict, method="statistical", workers=1, **places, **options)

    return run


@pytest.fixture(scope="module")
def finished(tmp_path_factory, build):
    return build(tmp_path_factory.mktemp("finished")).path.parent


@pytest.fixture
def folder(tmp_path, finished):
    shutil.copytree(finished / "work", tmp_path / "work")
    return tmp_path


def harm(work, chance):
    file = chance.choice(sorted(file for file in work.glob("*/**/*") if file.is_file() and file.stat().st_size))
    content = bytearray(file.read_bytes())
    how, place = chance.choice(["delete", "truncate", "change"]), chance.randrange(len(content))
    if how == "delete":
        file.unlink()
    elif how == "truncate":
        file.write_bytes(content[:place])
    else:
        content[place] ^= chance.randrange(1, 256)
        file.write_bytes(content)
    return file


@pytest.mark.parametrize("seed", range(30))
def test_a_deletion_truncation_or_changed_byte_redoes_only_its_stage(folder, finished, build, seed):
    harm(folder / "work", random.Random(seed))
    report = build(folder)
    assert report.path.read_bytes() == (finished / "x.ppdb").read_bytes()
    assert len(report.seconds.keys() - {"store"}) == 1


def test_a_purge_of_the_large_files(folder, finished, build):
    for file in (folder / "work").glob("*/**/*"):
        if file.is_file() and file.stat().st_size > 3000:
            file.unlink()
    assert build(folder).path.read_bytes() == (finished / "x.ppdb").read_bytes()


def test_a_changed_setting_does_not_build_on_damaged_arrays(folder, finished, build):
    expected = build(folder, keep=2).path.read_bytes()
    next((folder / "work").glob("graph-*/kind_weights.npy")).unlink()
    next((folder / "work").glob("traits-*/traits.npy")).write_bytes(b"")
    assert build(folder).path.read_bytes() == (finished / "x.ppdb").read_bytes() != expected


@pytest.mark.parametrize("seed", range(6))
def test_damage_to_a_stage_that_was_interrupted(tmp_path, finished, build, monkeypatch, seed):
    chance, record = random.Random(seed), Ledger.record
    left = [chance.randrange(8, 40)]

    def interrupting(ledger, written):
        record(ledger, written)
        left[0] -= ledger.folder.name.startswith("hmm")
        if not left[0]:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Ledger, "record", interrupting)
        build(tmp_path)
    harm(next((tmp_path / "work").glob("hmm-*")), chance)
    assert build(tmp_path).path.read_bytes() == (finished / "x.ppdb").read_bytes()


def test_a_shard_lost_while_the_build_runs_is_an_error_and_then_redone(folder, finished, build, monkeypatch):
    publish = examples.collect_examples

    def purging(space, corpora, ranked):
        stage = publish(space, corpora, ranked)
        ranked["ja"].shards()[0].unlink()
        return stage

    with monkeypatch.context() as patch, pytest.raises(ppdb.ResourceError, match="lost or changed.*run again"):
        patch.setattr("ppdb.builders.pipeline.collect_examples", purging)
        build(folder)
    assert build(folder).path.read_bytes() == (finished / "x.ppdb").read_bytes()


def test_of_the_encoders_results_only_the_damaged_one_is_redone(tmp_path):
    files, made = [tmp_path / CHUNKS / name for name in "abc"], []

    def make():
        calls = [(file, file.name) for file in files]
        Workspace(tmp_path, 1).make("", lambda output, name: made.append(name) or output.write_text(name), calls)

    make()
    files[1].write_text("x")
    make()
    assert made == [*"abc", "b"] and [file.read_text() for file in files] == [*"abc"]


def test_the_next_build_deletes_what_an_unfinished_task_wrote(tmp_path):
    def failing(output):
        output.write_text("half")
        raise MemoryError

    space = Workspace(tmp_path, 1)
    with pytest.raises(MemoryError):
        space.make("", failing, [(tmp_path / CHUNKS / "a",)])
    (left,) = tmp_path.glob("*/*")
    with work_folder.holding(tmp_path):
        assert not left.exists()


def test_nothing_asks_for_an_output_before_its_task_has_written_it(tmp_path, build, monkeypatch):
    """NFS remembers for a minute that a name didn't exist, though another machine has made it since."""
    missed, written, stat, record = set(), set(), Path.stat, Ledger.record

    def noting(path, **options):
        try:
            return stat(path, **options)
        except FileNotFoundError:
            missed.add(path)
            raise

    monkeypatch.setattr(Path, "stat", noting)
    monkeypatch.setattr(Ledger, "record", lambda ledger, files: written.update(files) or record(ledger, files))
    build(tmp_path)
    assert len(written) > 50 and missed and not missed & written
