"""Saving corrections through the server."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

import ppdb
from ppdb.io.own_lists import read_added, read_blocked
from tests.serving import eventually, imported, problem, serving


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("small"))


@pytest.fixture
def files(tmp_path):
    return {"add": tmp_path / "my pairs.tsv", "block": tmp_path / "block.tsv"}


@pytest.fixture
def api(small, files):
    with serving(small, **files) as client:
        yield client


def refusal(api, action, status, code, **fields):
    return problem(api.send("POST", f"api/corrections/{action}", json=fields), status, code)


def test_nothing_is_written_without_a_file_for_it(small, tmp_path):
    before = set(small.parent.iterdir())
    with serving(small) as api:
        for action in ["add", "block", "remove"]:
            assert "start it with --" in refusal(api, action, 403, "read_only", phrase="car", paraphrase="ride")
    with serving(small, block=tmp_path / "block.tsv") as api:
        assert "--add FILE" in refusal(api, "add", 403, "read_only", phrase="car", paraphrase="ride")
        assert api.get("corrections")["command"] is None
    assert set(small.parent.iterdir()) == before and not list(tmp_path.iterdir())


def test_an_added_pair_shows_at_once_in_every_route_until_it_is_removed(api):
    saved = api.post("corrections/add", phrase="Car", paraphrase="hot rod")
    assert saved["added"] == [{"phrase": "Car", "paraphrase": "hot rod"}, {"phrase": "hot rod", "paraphrase": "Car"}]
    assert api.texts("car") == ["hot rod", "automobile"] and api.texts("Hot rod") == ["Car"]
    assert [item["is_added"] for item in api.get("details", phrase="car")["paraphrases"]] == [True, False]
    assert api.get("explain", phrase="car", paraphrase="hot rod")["is_added"]
    assert api.get("complete", prefix="ho")["completions"] == [{"text": "hot rod", "lang": "en"}]
    assert api.post("find", text="a hot rod")["matches"] == [{"start": 2, "end": 9, "phrase": "hot rod"}]
    assert api.post("augment", text="He chose the car.")["rewrites"][0]["text"] == "He chose the hot rod."
    assert api.post("corrections/remove", phrase="hot rod", paraphrase="car")["added"] == []
    assert api.texts("car") == ["automobile"] and api.texts("hot rod") == []
    refusal(api, "remove", 404, "not_found", phrase="car", paraphrase="hot rod")


def test_a_blocked_pair_goes_both_ways_and_a_blocked_phrase_from_every_list(api):
    api.post("corrections/block", phrase="creepy", paraphrase="weird")
    assert (api.texts("creepy"), api.texts("weird")) == (["spooky", "eerie"], ["spooky"])
    assert api.get("explain", phrase="creepy", paraphrase="weird")["is_blocked"]
    assert {"phrase": "Spooky", "paraphrase": None} in api.post("corrections/block", phrase="Spooky")["blocked"]
    assert (api.texts("creepy"), api.texts("weird")) == (["eerie"], [])
    assert api.get("complete", prefix="wei")["completions"] == []
    assert "remove that block" in refusal(api, "add", 400, "invalid", phrase="car", paraphrase="spooky")
    api.post("corrections/remove", phrase="spooky")
    assert api.texts("creepy") == ["spooky", "eerie"]


def test_a_pair_is_never_in_both_files(api):
    pair = {"phrase": "車", "paraphrase": "マイカー"}
    api.post("corrections/add", **pair)
    assert api.post("corrections/block", **pair)["added"] == [] and api.texts("車") == ["自動車"]
    assert api.post("corrections/add", **pair)["blocked"] == [] and api.texts("車") == ["マイカー", "自動車"]


def test_no_phrase_corrupts_a_file(api, files):
    phrases = [
        "a\tb",
        "c\nd\r\ne",
        "f, g",
        "h => i",
        "# j",
        '"k" l',
        "m\\",
        "=SUM(n)",
        "<b>o</b>",
        "p\u2028q\0r",
        "s;t",
    ]
    for phrase in phrases:
        api.post("corrections/add", phrase=phrase, paraphrase="car")
        api.post("corrections/block", phrase=phrase + " x")
    spaced = [" ".join(phrase.replace("\0", " ").split()) for phrase in phrases]
    assert [pair.paraphrase for pair in read_added(files["add"]) if pair.phrase == "car"] == spaced
    assert read_blocked(files["block"]) == ([], [f"{phrase} x" for phrase in spaced])
    assert api.texts("car", k=20) == [*spaced, "automobile"]
    for phrase in phrases:
        api.post("corrections/remove", phrase=phrase, paraphrase="car")
    assert files["add"].read_text() == ""


@pytest.mark.parametrize(
    "paraphrase, cause", [("CAR", "the same"), (" \n", "empty"), ("車" * 200, "bytes"), ("自動車", "no one language")]
)
def test_what_amend_would_refuse_is_not_saved(api, files, paraphrase, cause):
    assert cause in refusal(api, "add", 400, "invalid", phrase="car", paraphrase=paraphrase)
    assert not files["add"].exists()


def test_saves_at_the_same_time_all_arrive(api):
    words = [f"word{n}" for n in range(16)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda word: api.post("corrections/add", phrase="car", paraphrase=word), words))
    assert set(api.texts("car", k=100)) == {*words, "automobile"}


def test_a_users_own_edits_are_read_and_kept(api, files):
    written = "# ours\ncar, ride, wheels\n"
    files["add"].write_text(written)
    eventually(lambda: api.texts("wheels") == ["car", "ride"])
    assert "line 2" in refusal(api, "remove", 400, "invalid", phrase="car", paraphrase="ride")
    api.post("corrections/add", phrase="car", paraphrase="motor")
    assert files["add"].read_text().startswith(written)
    with pytest.warns(UserWarning, match="line 1"):
        files["add"].write_text("alone\n")
        assert api.get("corrections")["added"]
    assert "line 1" in refusal(api, "block", 400, "invalid", phrase="car", paraphrase="motor")
    assert "motor" in api.texts("car") and not files["block"].exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows doesn't replace a file that is open")
def test_the_command_makes_permanent_what_the_server_showed(built, files, tmp_path, run):
    path = tmp_path / "copy.ppdb"
    path.write_bytes(built.read_bytes())
    with serving(path, **files) as api:
        api.post("corrections/add", phrase="car", paraphrase="ride")
        api.post("corrections/add", phrase="写真", paraphrase="画像")
        api.post("corrections/block", phrase="spooky")
        command = api.post("corrections/block", phrase="big", paraphrase="large")["command"]
        shown = {phrase: api.get("lookup", phrase=phrase) for phrase in ["car", "ride", "写真", "creepy", "big"]}
        assert api.texts("rides") == []
        assert run(*shlex.split(command)[1:]).exit_code == 0
        eventually(lambda: api.texts("rides") == ["cars"])
        for phrase, found in shown.items():
            assert [item._asdict() for item in ppdb.open(path).paraphrases(phrase)] == found["paraphrases"]
            assert api.texts(phrase) == [item["text"] for item in found["paraphrases"]]
        api.post("corrections/block", phrase="car", paraphrase="ride")
        assert "ride" not in api.texts("car") and api.get("explain", phrase="car", paraphrase="ride")["is_blocked"]
    with pytest.warns(UserWarning, match="amended with block.tsv"), serving(path, add=files["add"]):
        pass
