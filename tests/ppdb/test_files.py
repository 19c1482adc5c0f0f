import bz2
import gzip
import lzma
import tempfile
import zipfile
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from ppdb import InputError
from ppdb.io.files import COMPRESSORS, label, replacing
from ppdb.io.lines import read_in_step, read_lines

TEXT = "本を買った\nsecond\u2028line\x0c with\rbreaks\x85\n\nlast"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_files_own_line_end_splits(tmp_path, pack, encoding, end):
    (tmp_path / "x").write_bytes(pack(TEXT.replace("\n", end).encode(encoding)))
    assert list(read_lines(tmp_path / "x")) == TEXT.split("\n")


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n\0\ufeff")), max_size=5), st.booleans())
def test_any_lines_come_back(lines, wide):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "x").write_text("".join(f"<{line}>\n" for line in lines), "utf-16" if wide else "utf-8")
        assert [line[1:-1] for line in read_lines(Path(folder) / "x")] == lines


def test_an_archive_of_one_file_reads_as_that_file(tmp_path, site):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        archive.writestr("README", "notes")
        archive.writestr("x.txt", TEXT)
    assert list(read_lines(f"{site}/x.zip")) == TEXT.split("\n")
    with zipfile.ZipFile(tmp_path / "x.zip", "a") as archive:
        archive.writestr("y.txt", TEXT)
    with pytest.raises(InputError, match=r"several files \(x.txt, y.txt\)"):
        list(read_lines(tmp_path / "x.zip"))


def test_a_wrong_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "x").write_bytes("one\n日本語\n".encode("cp932"))
    with pytest.raises(InputError, match="line 2: not valid UTF-8.*--encoding"):
        list(read_lines(tmp_path / "x"))
    assert list(read_lines(tmp_path / "x", "cp932")) == ["one", "日本語"]


def test_a_cut_archive_is_an_error(tmp_path):
    (tmp_path / "x").write_bytes(gzip.compress(TEXT.encode())[:-12])
    with pytest.raises(InputError, match="damaged"):
        list(read_lines(tmp_path / "x"))


def test_every_zstd_frame_is_read_and_a_cut_anywhere_in_one_is_an_error(tmp_path):
    skippable = b"\x50\x2a\x4d\x18\x01\0\0\0!"
    first = skippable + zstandard.compress(b"one\n")
    with COMPRESSORS[".zst"](tmp_path / "x", "wb") as file:
        file.write("".join(f"{n * n}\n" for n in range(30_000)).encode())
    whole = first + (tmp_path / "x").read_bytes()
    (tmp_path / "x").write_bytes(whole)
    assert list(read_lines(tmp_path / "x")) == ["one", *(str(n * n) for n in range(30_000))]
    cuts = [whole[:end] for end in (len(first) - 1, len(first) + 2, len(whole) // 2, len(whole) - 1)]
    for damaged in (*cuts, whole + b"more text", whole[:-1] + bytes([whole[-1] ^ 1])):
        (tmp_path / "x").write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            list(read_lines(tmp_path / "x"))


@pytest.mark.parametrize(
    "url, shown",
    [
        ("http://me:se/c#r?et@host/p.tsv?a=b@c", "http://host/p.tsv"),
        ("https://host?token=a@secret", "https://host"),
        ("ftp://me:secret@host/p.tsv", "ftp://host/p.tsv"),
        ("http://host:80/@me/p.tsv", "http://host:80/@me/p.tsv"),
    ],
)
def test_an_address_is_shown_without_its_secrets(url, shown):
    assert label(url) == shown


def test_unequal_line_counts_are_both_given(tmp_path):
    (tmp_path / "a").write_text("1\n2\n")
    (tmp_path / "b").write_text("1\n2\n3\n4\n5")
    with pytest.raises(InputError, match="a has 2, .*b has 5"):
        list(read_in_step(tmp_path / "a", tmp_path / "b"))


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    (tmp_path / "x").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "x") as scratch:
        scratch.write_text("new")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_archive_that_unpacks_to_far_too_much_is_refused(tmp_path):
    """A compressed zip is saved to be read from its end, which would fill the disk."""
    (tmp_path / "x").write_bytes(zstandard.compress(b"PK\x03\x04") + zstandard.compress(bytes(10**8)) * 3)
    with pytest.raises(InputError, match="far more than real data"):
        list(read_lines(tmp_path / "x"))


def test_a_file_that_a_server_compressed_again_is_read(tmp_path):
    (tmp_path / "x").write_bytes(gzip.compress(lzma.compress(b"one\ntwo\n")))
    assert list(read_lines(tmp_path / "x")) == ["one", "two"]
