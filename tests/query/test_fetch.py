"""`ppdb fetch`, against a server on loopback."""

import gzip
import hashlib
import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard

import ppdb
from ppdb import catalog
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.processes import wait_for


def small(path, *languages):
    write_store(path, {}, {lang: Contents([pack("car", 1, [Listed("wagon", 0.5)])]) for lang in languages})
    return path.read_bytes()


def installed():
    return sorted(path.name for path in catalog.data_folder().iterdir() if path.name != "order.txt")


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_a_fetched_database_answers(serve, built, run, packed):
    content = packed(built.read_bytes())
    server = serve({"/latest": "/any-name", "/any-name": content})
    server.cuts = [len(content) // 2]
    result = run("fetch", f"{server.url}/latest", "--sha256", hashlib.sha256(content).hexdigest())
    assert "ja-en.ppdb: installed (sha256 " in result.stdout
    assert server.sent == len(content)
    assert installed() == ["ja-en.ppdb"]
    assert ppdb.open().paraphrases("car") == ppdb.open(built).paraphrases("car") != []


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: whole.replace(b"automobile", b"automobilE", 1), "fails its checksum"),
        (lambda whole: whole[:-5000], "cut short"),
        (lambda whole: gzip.compress(whole)[:-100], "is damaged"),
        (lambda whole: b"<html>Sign in</html>", "not a ppdb database"),
        (lambda whole: b"", "not a ppdb database"),
    ],
)
def test_a_bad_download_changes_nothing(serve, built, refused, spoil, cause):
    whole = built.read_bytes()
    server = serve({"/good": whole, "/bad": spoil(whole)}, login="me:secret")
    path = ppdb.fetch(f"{server.url_for('me:secret')}/good").path
    message = refused("fetch", f"{server.url_for('me:secret')}/bad", "--force")
    assert cause in message and f"{server.url}/bad" in message and "secret" not in message
    assert installed() == ["ja-en.ppdb"] and path.read_bytes() == whole


def test_a_wrong_checksum_is_refused(serve, built, refused):
    url = serve({"/db": built.read_bytes()}).url + "/db"
    assert "has the SHA-256" in refused("fetch", url, "--sha256", "0" * 64)
    assert "64 hexadecimal" in refused("fetch", url, "--sha256", "abc")
    assert installed() == []
    assert ppdb.fetch(url, sha256=ppdb.verify(built).sha256.upper()).path.name == "ja-en.ppdb"


def test_another_database_is_replaced_only_by_force(serve, built, tmp_path, run, refused):
    server = serve({"/first": built.read_bytes(), "/second": small(tmp_path / "second", "ja", "en")})
    assert [run("fetch", f"{server.url}/first").exit_code for _ in range(2)] == [0, 0]
    assert "is another database" in refused("fetch", f"{server.url}/second")
    run("fetch", f"{server.url}/second", "--force")
    assert ppdb.open().paraphrases("car")[0].text == "wagon"
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert "left alone" in refused("fetch", f"{server.url}/first", "--db", notes, "--force")


def test_it_says_which_languages_an_older_database_keeps(built, tmp_path, run):
    ppdb.fetch(built)
    small(tmp_path / "new", "de", "en")
    result = run("fetch", tmp_path / "new")
    assert "still answers for en" in result.stderr and "for de" not in result.stderr


def test_a_language_cannot_name_another_folder(tmp_path, refused):
    small(tmp_path / "new", "../x")
    assert "not a language code" in refused("fetch", tmp_path / "new")
    assert installed() == []


def test_a_database_of_format_1_is_fetched_too(run):
    assert "format 1 has no checksum" in run("fetch", Path(__file__).parents[1] / "data/format-1.ppdb.gz").stdout


@pytest.mark.parametrize("packed", [bytes, lzma.compress])
def test_the_publishers_checksum_holds_under_a_content_encoding(serve, tmp_path, packed):
    published = packed(small(tmp_path / "new", "en"))
    server = serve({"/db": gzip.compress(published)})
    server.encoding = "gzip"
    assert ppdb.fetch(f"{server.url}/db", sha256=hashlib.sha256(published).hexdigest()).path.name == "en.ppdb"
    with pytest.raises(ppdb.DatabaseError, match="has the SHA-256"):
        ppdb.fetch(f"{server.url}/db", sha256="0" * 64)


def test_a_cut_with_no_etag_starts_again(serve, tmp_path):
    server = serve({"/db": small(tmp_path / "new", "en")})
    server.cuts, server.etags = [5000], False
    assert ppdb.fetch(f"{server.url}/db").path.read_bytes() == server.files["/db"]


@pytest.mark.skipif(sys.platform == "win32", reason="limits a file's size with ulimit")
@pytest.mark.parametrize("head, cause", [(0, "not a ppdb database"), (8192, "far more than real data")])
def test_100_gb_of_zeros_in_3_mb_are_refused(tmp_path, head, cause):
    """With a database's first pages, or with none. The limit keeps a failure from filling the disk."""
    bomb = zstandard.compress(small(tmp_path / "new", "en")[:head]) + zstandard.compress(bytes(10**8)) * 1000
    (tmp_path / "bomb").write_bytes(bomb)
    limited = ["bash", "-c", 'ulimit -f 400000; exec "$@"', "-"]
    words = [*limited, sys.executable, "-m", "ppdb", "fetch", tmp_path / "bomb"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 2 and cause in done.stderr
    assert installed() == []


def test_a_download_too_large_for_the_disk_is_refused_at_once(serve, refused):
    server = serve({"/db": bytes(1 << 21)})
    server.length = 10**18
    assert "is free" in refused("fetch", f"{server.url}/db")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_what_a_killed_fetch_left_is_removed_but_not_while_it_runs(tmp_path):
    small(tmp_path / "new", "en")
    os.mkfifo(tmp_path / "slow")
    with subprocess.Popen([sys.executable, "-m", "ppdb", "fetch", tmp_path / "slow"]) as slow:
        try:
            with open(tmp_path / "slow", "wb"):
                wait_for(installed, slow)
                running = installed()
                ppdb.fetch(tmp_path / "new")
                assert installed() == [*running, "en.ppdb"]
                slow.kill()
        finally:
            slow.kill()
    (catalog.data_folder() / ".fetch.0123abcd.tmp").write_text("as an earlier release left it")
    ppdb.fetch(tmp_path / "new")
    assert installed() == ["en.ppdb"]
