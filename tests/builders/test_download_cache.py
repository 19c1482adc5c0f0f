"""What a build keeps of a URL."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ppdb
from ppdb import catalog
from ppdb.builders.corpus.downloads.streams import saved
from ppdb.builders.runtime.workspace import Workspace

BODY = b"".join(b"%d\n" % n for n in range(40_000))


@pytest.fixture
def server(serve):
    return serve({"/x": BODY})


@pytest.fixture
def save(server, tmp_path):
    url = server.url_for("me:hunter2") + "/x?token=hunter2"
    return lambda: Path(saved(Workspace(tmp_path, 1, progress=True), tmp_path, [[url]], True)[0][0])


def cached():
    return [file for file in catalog.cache_folder().rglob("*") if file.is_file()]


@pytest.mark.parametrize("etags", [True, False])
def test_it_is_sent_again_only_when_it_has_changed(server, save, etags):
    server.etags, server.modified = etags, "Mon, 01 Jan 2024 00:00:00 GMT"
    first = save()
    assert save().read_bytes() == BODY and server.sent == len(BODY)
    server.files["/x"], server.modified = b"new", "Tue, 02 Jan 2024 00:00:00 GMT"
    assert save().read_bytes() == b"new" and first.read_bytes() == BODY
    assert not any(b"hunter2" in bytes(file) + file.read_bytes() for file in cached())


def test_a_server_that_names_no_version_sends_it_each_time(server, save):
    server.etags = False
    save()
    server.files["/x"] = b"new"
    assert save().read_bytes() == b"new"


def test_the_copy_serves_offline_but_not_for_a_file_that_is_gone(server, save, capsys):
    save()
    server.statuses = [404]
    with pytest.raises(ppdb.ResourceError, match="404"):
        save()
    server.stop()
    assert save().read_bytes() == BODY
    note = capsys.readouterr().err
    assert "using the copy" in note and "hunter2" not in note


@pytest.mark.parametrize("later", [BODY, BODY[::-1], b"short"], ids=["same", "changed", "shorter"])
@pytest.mark.parametrize("ignores_if_range", [False, True])
def test_the_next_build_resumes_if_the_file_is_the_same(server, save, later, ignores_if_range):
    server.cuts, server.ignores_if_range = [100_000, 0, 0, 0], ignores_if_range
    with pytest.raises(ppdb.ResourceError, match="cut short"):
        save()
    server.files["/x"] = later
    assert save().read_bytes() == later
    assert later != BODY or server.sent == len(BODY)


def test_a_damaged_cache_is_downloaded_again(save):
    save()
    for file in cached():
        file.write_bytes(file.read_bytes()[:-1])
        assert save().read_bytes() == BODY


def test_builds_at_once_share_one_download(server, save):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: save().read_bytes(), range(4))) == [BODY] * 4
    assert server.sent == len(BODY)


def test_a_cache_that_cannot_be_made_is_done_without(save, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert save().read_bytes() == BODY


def test_a_cut_download_with_no_version_starts_again(server, save):
    server.cuts, server.etags = [100_000], False
    assert save().read_bytes() == BODY


def test_a_download_too_large_for_the_disk_is_refused_at_once(server, save):
    server.length = 10**18
    with pytest.raises(ppdb.ResourceError, match="is free.*free some disk space"):
        save()
