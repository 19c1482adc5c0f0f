import bz2
import gzip
import lzma

import pytest

from ppdb import InputError
from ppdb.files import read_in_step, read_lines, replacing

TEXT = "本を買った\nsecond\u2028line\x0c with\rbreaks\x85\n\nlast"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_files_own_line_end_splits(tmp_path, pack, encoding, end):
    (tmp_path / "x").write_bytes(pack(TEXT.replace("\n", end).encode(encoding)))
    assert list(read_lines(tmp_path / "x")) == TEXT.split("\n")


def test_a_wrong_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "x").write_bytes("one\n日本語\n".encode("cp932"))
    with pytest.raises(InputError, match="line 2: not valid UTF-8.*--encoding"):
        list(read_lines(tmp_path / "x"))
    assert list(read_lines(tmp_path / "x", "cp932")) == ["one", "日本語"]


def test_a_cut_archive_is_an_error(tmp_path):
    (tmp_path / "x").write_bytes(gzip.compress(TEXT.encode())[:-12])
    with pytest.raises(InputError, match="damaged"):
        list(read_lines(tmp_path / "x"))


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
