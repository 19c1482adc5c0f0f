import json

import pytest

from tests import samples


@pytest.mark.parametrize("aligner", ["ibm1", "ibm2", "hmm"])
def test_training_text_teaches_the_aligner(tmp_path, run, corpus, aligner):
    files = samples.write_corpus(tmp_path, [("医者は古い時計を選んだ。", "The doctor chose the old clock.")])
    pair = json.loads(run("align", *files, "--train", *corpus, "--aligner", aligner, "--format", "jsonl").stdout)
    linked = {(pair["src"][i], pair["trg"][j]) for i, j in pair["links"]}
    assert {("医者", "doctor"), ("古い", "old"), ("時計", "clock"), ("選ん", "chose")} <= linked
    assert ("医者", "clock") not in linked


def test_one_line_comes_out_for_each_that_goes_in_however_long(tmp_path, run):
    long = " ".join(map(str, range(700)))
    files = samples.write_corpus(tmp_path, [("", ""), (long, long), ("1", ""), ("1 2", "1 2")])
    lines = run("align", *files, "--tokenized").stdout.split("\n")
    assert lines == ["", " ".join(f"{n}-{n}" for n in range(700)), "", "0-0 1-1", ""]
