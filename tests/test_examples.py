import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from ppdb.records import SENTENCE_MODEL
from tests import samples


@pytest.mark.parametrize("labels, flags", [("0135", []), ("ab", ["--classify"])])
def test_contrastive_scores_three_kinds_of_training(tmp_path, built, labels, flags):
    texts = [en for _, en in samples.sentence_pairs(9)]
    rows = samples.write_lines(tmp_path / "x.tsv", map("\t".join, zip(texts, texts[1:], labels * 4)))
    main = runpy.run_path(str(Path(__file__).parents[1] / "examples/contrastive.py"))["main"]
    arguments = [str(rows), str(rows), "--model", SENTENCE_MODEL, "--db", str(built), "--seeds", "1", *flags]
    lines = [
        line.split("\t") for line in CliRunner().invoke(main, arguments, catch_exceptions=False).stdout.splitlines()
    ]
    assert [line[0] for line in lines] == ["none", "unchanged copies", "paraphrases"]
    assert all(-1 <= float(line[1]) <= 1 for line in lines)
