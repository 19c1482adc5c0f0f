"""`build --add` and `--block`."""

import pytest

import ppdb
from tests import samples


@pytest.fixture
def words(corpus, tmp_path):
    places = ["--db", tmp_path / "x.ppdb", "--work-dir", tmp_path / "work"]
    return ["build", "--lang", "ja", *corpus, "--method", "statistical", "--workers", 1, *places]


def test_it_gives_the_file_that_amend_would(run, refused, words, tmp_path, monkeypatch):
    add = samples.write_lines(tmp_path / "add.txt", ["car, ride"])
    block = samples.write_lines(tmp_path / "block.txt", ["car\tautomobile", "desk\tzebra"])
    path, corrections = tmp_path / "x.ppdb", ["--add", add, "--block", block]
    assert run(*words).exit_code == 0
    plain = path.read_bytes()
    ppdb.amend(path, add=add, block=block, output=tmp_path / "amended.ppdb")

    def interrupted(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("ppdb.builders.pipeline.write_amended", interrupted)
        assert run(*words, *corrections, "--keep", 1).exit_code != 0
    assert path.read_bytes() == plain

    assert "block.txt, line 2" in run(*words, *corrections).stderr
    assert path.read_bytes() == (tmp_path / "amended.ppdb").read_bytes()
    texts = [item.text for item in ppdb.open(path).paraphrases("car")]
    assert "ride" in texts and "automobile" not in texts
    assert not list((tmp_path / "work").rglob("*.ppdb"))
    assert "--force" in refused(*words)


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
def test_bad_files_are_refused_before_any_work(refused, words, tmp_path, dry_run):
    pair = samples.write_lines(tmp_path / "pair.txt", ["car, ride"])
    assert "missing.txt" in refused(*words, *dry_run, "--block", tmp_path / "missing.txt")
    assert "pair.txt" in refused(*words, *dry_run, "--add", pair, "--block", pair)
    assert not (tmp_path / "work").exists() and not (tmp_path / "x.ppdb").exists()
