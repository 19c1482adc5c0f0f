"""The routes that need no model, their errors, and the command."""

import gzip
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import ppdb
from ppdb.query.serve.limits import LIMITS
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.serving import Client, eventually, imported, problem, serving

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def api(built):
    with serving(built) as client:
        yield client


@pytest.fixture(scope="module")
def small_path(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("small"))


@pytest.fixture(scope="module")
def small(small_path):
    with serving(small_path) as client:
        yield client


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"k": 1},
        {"min_score": 0},
        {"pos": "verb"},
        {"simpler": True},
        {"min_score": 0, "all_registers": True},
        {"entailment": ["Equivalence", "OtherRelated"]},
    ],
)
def test_each_lookup_route_gives_what_the_library_does(api, db, filters):
    for phrase in ["Creepy", "kid", "looked  for", "give up", "買った", "子供"]:
        expected = db.paraphrases(phrase, **filters)
        assert api.get("lookup", phrase=phrase, **filters)["paraphrases"] == [item._asdict() for item in expected]
        details = api.get("details", phrase=phrase, **filters)
        assert [(item["text"], item["score"]) for item in details["paraphrases"]] == expected
        assert details["lang"] == db.language_of(phrase) and details["is_known"]
        senses = api.get("senses", phrase=phrase, **filters)["senses"]
        assert [(one["name"], len(one["paraphrases"])) for one in senses] == [
            (one.name, len(one.paraphrases)) for one in db.senses(phrase, **filters)
        ]


def test_a_miss_has_suggestions(small):
    assert small.get("lookup", phrase="creeppy") == {"phrase": "creeppy", "paraphrases": [], "suggestions": ["creepy"]}
    assert small.get("lookup", phrase="creeppy", suggest=False)["suggestions"] == []
    missed = small.get("senses", phrase="creeppy")
    assert (missed["is_known"], missed["senses"], missed["suggestions"]) == (False, [], ["creepy"])
    filtered = small.get("details", phrase="creepy", min_score=0.9)
    assert (filtered["is_known"], filtered["held_back"], filtered["suggestions"]) == (True, 3, [])


def test_a_database_with_no_senses_has_one_group(small):
    found = small.get("senses", phrase="creepy")
    assert not found["has_senses"]
    assert [(one["name"], len(one["paraphrases"])) for one in found["senses"]] == [("", 3)]


@pytest.mark.parametrize("route", ["lookup", "senses"])
def test_a_filter_that_the_database_cannot_serve_says_so(small, route):
    assert "`simpler`" in problem(small.send("GET", f"api/{route}?phrase=car&simpler=1"), 400, "unsupported")
    by_label = small.send("GET", f"api/{route}?phrase=car&entailment=Equivalence")
    assert "no entailment labels" in problem(by_label, 400, "unsupported")


def test_completion_puts_the_prefix_itself_first_and_then_the_commonest(tmp_path):
    weights = {"ca": 1, "cab": 2, "car": 9, "car park": 3, "cart": 5, "dog": 50}
    records = [pack(key, weight, [Listed("x", 0.5)]) for key, weight in weights.items()]
    write_store(tmp_path / "x.ppdb", {}, {"en": Contents(records)})
    with serving(tmp_path / "x.ppdb") as api:
        assert [one["text"] for one in api.get("complete", prefix="CA", k=3)["completions"]] == ["ca", "car", "cart"]
        assert api.get("complete", prefix="car ")["completions"] == [{"text": "car park", "lang": "en"}]
        assert api.get("complete", prefix=" ")["completions"] == []


def test_an_explanation_can_be_drawn(api):
    found = api.get("explain", phrase="bought", paraphrase="purchased")
    assert found["rank"] == 1 and "買う" in found["detail"]["pivots"] and found["examples"]
    for example in found["examples"]:
        assert re.fullmatch(r"[\w ]+ bought the [\w ]+\.", "".join(example["a_written"]))
        aligned = [(example["a"][slice(*pair["a"])], example["b"][slice(*pair["b"])]) for pair in example["pairs"]]
        assert [pair for pair in aligned if pair[0] != pair[1]] == [(["bought"], ["purchased"])] and len(aligned) > 1
    assert api.get("explain", phrase="bought", paraphrase="desk")["detail"] is None


def test_offsets_count_code_points(small):
    text = "😀 A car gave up."
    found = small.post("find", text=text)["matches"]
    assert [(one["start"], one["end"], one["phrase"]) for one in found] == [(4, 7, "car"), (8, 15, "gave up")]
    assert (
        small.post("replace", text=text, start=4, end=7, paraphrase="automobile")["text"] == "😀 An automobile gave up."
    )
    (rewrite,) = small.post("augment", text="😀 The house was creepy.", min_score=0.7)["rewrites"]
    assert rewrite["edits"] == [{"start": 16, "end": 22, "old": "creepy", "new": "weird", "score": 0.75}]


def test_augment_leaves_alone_what_it_is_told_to(small):
    def rewrites(**options):
        found = small.post("augment", text="The house was creepy.", min_score=0.7, **options)
        return [one["text"] for one in found["rewrites"]]

    assert rewrites(n=3, distinct=True) == rewrites(protect=["cr.*"]) == ["The house was weird."]
    assert rewrites(protect=["creepy"]) == rewrites(keep=[[14, 20]]) == ["The house was creepy."]


def test_info_says_what_there_is(api, small):
    found = api.get("info")
    assert [(one["code"], one["has_senses"]) for one in found["languages"]] == [("ja", True), ("en", True)]
    assert found["features"] == {"models": True, "install": "", "add": False, "block": False}
    assert {one["code"]: one["phrases"] for one in small.get("info")["languages"]} == {"en": 5, "ja": 1}


@pytest.mark.parametrize("number", [1, 2, 3])
def test_released_formats_are_served_and_corrected(tmp_path, number):
    path = tmp_path / "old.ppdb"
    path.write_bytes(gzip.decompress((Path(__file__).parents[1] / f"data/format-{number}.ppdb.gz").read_bytes()))
    with serving(path, add=tmp_path / "add.tsv") as api:
        assert api.get("info")["languages"] and api.texts("car")[0] == "automobile"
        api.post("corrections/add", phrase="car", paraphrase="ride")
        senses = api.get("senses", phrase="car")["senses"]
        assert {"ride", "automobile"} <= {item["text"] for one in senses for item in one["paraphrases"]}


def test_the_description_types_every_route(api):
    described = api.send("GET", "openapi.json").json()
    operations = {path: next(iter(methods.values())) for path, methods in described["paths"].items()}
    manual = (Path(__file__).parents[2] / "docs/serving.md").read_text("utf-8")
    assert operations.keys() == set(re.findall(r"`(?:GET|POST) (/api/[\w/]+)`", manual))
    for path, operation in operations.items():
        shapes = {code: one["content"]["application/json"]["schema"] for code, one in operation["responses"].items()}
        assert "$ref" in shapes.pop("200") and operation["description"], path
        assert {shape["$ref"] for shape in shapes.values()} == {"#/components/schemas/Problem"}, path
    lookup, details = (operations[f"/api/{name}"]["parameters"] for name in ("lookup", "details"))
    assert [(one["name"], one["required"]) for one in lookup] == [(one["name"], one["required"]) for one in details]
    assert api.get("lookup", phrase="car").keys() == described["components"]["schemas"]["Lookup"]["properties"].keys()


def test_the_page_and_its_files_load_nothing_from_elsewhere(api):
    page = api.send("GET", "?q=car")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    script = api.send("GET", re.search(r'src="([^"]+\.js)"', page.text)[1])
    assert script.headers["Content-Type"].startswith("text/javascript")
    assert script.headers["X-Content-Type-Options"] == "nosniff"
    for path in ["docs", "redoc", "server.py", "..%2Fserver.py", "api/lookup/"]:
        problem(api.send("GET", path), 404, "not_found")


@pytest.mark.parametrize("route", ["lookup", "details"])
@pytest.mark.parametrize(
    "query, named",
    [
        ("", "`phrase` is missing"),
        ("phrase=", "`phrase`"),
        (f"phrase={'x' * (LIMITS.phrase + 1)}", f"at most {LIMITS.phrase}"),
        (f"phrase=car&k={LIMITS.k + 1}", f"equal to {LIMITS.k}"),
        ("phrase=car&k=many", "`k`"),
        ("phrase=car&min_score=nan", "`min_score`"),
        ("phrase=car&pos=thing", "'noun'"),
        ("phrase=car&db=other.ppdb", "`db` is unknown"),
    ],
)
def test_a_bad_parameter_is_named(small, route, query, named):
    assert named in problem(small.send("GET", f"api/{route}?{query}"), 422, "invalid")


@pytest.mark.parametrize(
    "route, body, status, named",
    [
        ("find", b'{"text": "car', 422, "not valid JSON at character 9"),
        ("find", b"", 422, "no JSON object"),
        ("find", b'["car"]', 422, "no JSON object"),
        ("find", b'{"text": "\xff"}', 400, "UTF-8"),
        ("find", b"[" * 100_000, 400, "cannot read the body"),
        ("find", rb'{"text": "car \ud83d"}', 422, "`text` has a lone surrogate"),
        ("find", rb'{"text": "car", "\ud83d": 1}', 422, "lone surrogate"),
        ("find", b'{"text": "car", "lang": "../x"}', 400, "not a language code"),
        ("find", json.dumps({"text": "😀" * (LIMITS.text + 1)}), 422, f"at most {LIMITS.text}"),
        ("sapphire", b'{"a": "x", "b": "y", "lang": "../x"}', 400, "not a language code"),
        ("context", b'{"phrase": "car", "context": "car", "model": "x"}', 422, "`model` is unknown"),
        ("replace", b'{"text": "car", "start": 2, "end": 9, "paraphrase": "x"}', 400, "no span"),
        ("augment", json.dumps({"text": "car", "n": LIMITS.n + 1}), 422, "`n`"),
        ("augment", json.dumps({"text": "car " * 600, "validate": True}), 400, "split the text"),
        ("augment", b'{"text": "car", "keep": [[0, 9]]}', 400, "not within its text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_body_is_explained(small, route, body, status, named):
    assert named in problem(small.send("POST", f"api/{route}", data=body, headers=JSON), status, "invalid")


def test_a_wrong_method_names_the_right_one(small):
    assert "use POST" in problem(small.send("GET", "api/find"), 405, "wrong_method")
    assert "use GET" in problem(small.send("POST", "api/lookup", json={}), 405, "wrong_method")


def test_an_address_may_be_in_utf_8_and_bad_http_gets_json(small):
    status, found = small.raw("GET /api/lookup?phrase=車 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    assert (status, found["paraphrases"][0]["text"]) == (200, "自動車")
    assert small.send("GET", "api/lookup?phrase=%FF%ED%A0%BD").json()["paraphrases"] == []
    status, found = small.raw(b"GET /api/lookup?phrase=gave up HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert (status, found["code"]) == (400, "invalid")


def test_too_much_is_refused_before_it_has_all_come(small):
    head = b"POST /api/find HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    size = LIMITS.body_bytes + 1
    declared = small.raw(head + b"Content-Length: %d\r\n\r\n" % size)
    chunked = small.raw(head + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % size + b" " * size)
    long_head = small.raw((head + b"X: ").ljust(LIMITS.head_bytes + 1, b"x"))
    found = [(status, one["code"]) for status, one in (declared, chunked, long_head)]
    assert found == [(413, "too_large"), (413, "too_large"), (431, "too_large")]
    assert small.post("find", text="😀" * LIMITS.text)["matches"] == []
    assert small.send("POST", "api/find", data=iter([b'{"text":', b'"car"}']), headers=JSON).json()["matches"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example:80@localhost"},
        {"Host": "192.0.2.1"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_another_sites_request_is_refused(small, headers):
    problem(small.send("GET", "api/lookup?phrase=car", headers=headers), 403, "forbidden")
    problem(small.send("POST", "api/find", json={"text": "car"}, headers=headers), 403, "forbidden")


def test_its_own_page_and_a_link_to_it_are_let_in(small):
    for host in ["localhost:9", "LOCALHOST", "[::1]:9"]:
        assert small.send("GET", "api/ping", headers={"Host": host, "Origin": f"http://{host}"}).json() == {}
    assert small.send("GET", "?q=car", headers={"Sec-Fetch-Site": "cross-site"}).ok


@pytest.mark.parametrize("declared", ["text/plain", "application/x-www-form-urlencoded", None])
def test_a_post_that_a_form_could_make_is_refused(small, declared):
    problem(small.send("POST", "api/find", data='{"text": "car"}', headers={"Content-Type": declared}), 415, "not_json")


def test_listening_more_widely_warns_and_still_refuses_a_foreign_name(small_path):
    with pytest.warns(UserWarning, match="no login"), serving(small_path, host="0.0.0.0") as api:
        assert api.url.startswith("http://127.0.0.1:") and api.send("GET", "api/ping", headers={"Host": "192.0.2.1"}).ok
        problem(api.send("GET", "api/ping", headers={"Host": "other.example"}), 403, "forbidden")


def test_damage_is_an_error_and_the_rest_is_still_answered(tmp_path):
    path = tmp_path / "x.ppdb"
    records = [pack("bad", 1, [Listed("y" * 9000, 0.5)]), pack("car", 1, [Listed("automobile", 0.5)])]
    write_store(path, {}, {"en": Contents(records), "ja": Contents([pack("車", 1, [Listed("自動車", 0.5)])])})
    path.write_bytes(path.read_bytes().replace(b"yyyy", b"zzzz", 1))
    with serving(path) as api:
        assert "build it again" in problem(api.send("GET", "api/lookup?phrase=bad"), 500, "damaged")
        assert api.texts("車") == ["自動車"]


def test_a_fault_is_json_too(small, monkeypatch):
    monkeypatch.setattr(ppdb.Database, "find", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in problem(small.send("POST", "api/find", json={"text": "car"}), 500, "internal")


@pytest.mark.skipif(os.name == "nt", reason="Windows doesn't replace a file that is open")
def test_a_replaced_database_is_served_and_a_broken_one_is_not(tmp_path):
    path = imported(tmp_path)
    with serving(path) as api, ThreadPoolExecutor(1) as thread:
        meanwhile = thread.map(api.texts, ["car"] * 100)
        imported(tmp_path, ["en\tcar\tride\t0.5"])
        eventually(lambda: api.texts("car") == ["ride"])
        assert all(texts in (["automobile"], ["ride"]) for texts in meanwhile)
        with pytest.warns(UserWarning, match="from before a change"):
            (tmp_path / "small.tsv").replace(path)
            eventually(lambda: api.get("info")["warnings"])
            api.get("corrections")
        assert api.texts("car") == ["ride"]


def test_a_bad_start_is_refused(refused, small_path, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in refused("serve", "--db", small_path, "--port", port)
    start = ["serve", "--db", small_path, "--port", 0]
    assert "cannot listen on" in refused(*start, "--host", "a..b")
    assert "is a database" in refused(*start, "--add", small_path)
    assert "give --block the name of a file" in refused(*start, "--block", "-")
    assert "give --add the name of a file" in refused(*start, "--add", tmp_path / "no/add.tsv")
    (tmp_path / "add.tsv").write_text("car\tride\nalone\n")
    assert "line 2" in refused(*start, "--add", tmp_path / "add.tsv")
    assert "there is no database" in refused("serve", "--port", 0)
    with pytest.raises(ppdb.InputError, match="both name"):
        ppdb.serve(small_path, port=0, add=tmp_path / "x", block=tmp_path / "x", wait=False)


@contextmanager
def command(*words, without=()):
    script = f"import sys; sys.modules.update(dict.fromkeys({without!r})); from ppdb.cli.main import main; main()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, *map(str, words)], **streams) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.skipif(os.name == "nt", reason="it sends SIGINT")
def test_the_command_serves_without_numpy_and_ends_at_ctrl_c(built, tmp_path):
    without = ["numpy", "scipy", "torch", "transformers", "sacremoses", "fugashi", "lemminflect", "wordfreq", "psutil"]
    with command("serve", "--db", built, "--port", 0, "--add", tmp_path / "add.tsv", without=without) as process:
        api = Client(process.stdout.readline().strip())
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", api.url)
        features = api.get("info")["features"]
        assert not features["models"] and '".[neural]"' in features["install"]
        api.post("corrections/add", phrase="car", paraphrase="ride")
        for phrase, paraphrase, text in [("car", "automobile", "He chose the car."), ("車", "自動車", "車を買った。")]:
            assert api.get("senses", phrase=phrase)["senses"] and api.get("complete", prefix=phrase)["completions"]
            assert api.get("explain", phrase=phrase, paraphrase=paraphrase)["examples"][0]["pairs"]
            match = next(one for one in api.post("find", text=text)["matches"] if one["phrase"] == phrase)
            replaced = api.post("replace", text=text, start=match["start"], end=match["end"], paraphrase=paraphrase)
            assert replaced["text"] == text.replace(phrase, paraphrase)
        assert api.post("augment", text="He bought the car.", min_score=0.1)["rewrites"][0]["edits"]
        needing_models = {
            "context": {"phrase": "car", "context": "a car"},
            "substitute": {"text": "a car"},
            "validate": {"phrase": "car", "paraphrase": "ride"},
            "sapphire": {"a": "a car", "b": "a ride"},
            "augment": {"text": "a car", "contextual": True},
        }
        for route, body in needing_models.items():
            assert '".[neural]"' in problem(api.send("POST", f"api/{route}", json=body), 501, "missing_extra")
        with api.connect():
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30) == ("", "") and process.returncode == 0


def test_without_its_extra_the_help_shows_and_the_command_says_what_to_install(small_path):
    without = ["fastapi", "starlette", "pydantic", "uvicorn", "numpy", "torch"]
    with command("--help", without=without) as process:
        assert "serve" in process.communicate()[0] and process.returncode == 0
    with command("serve", "--db", small_path, "--port", 0, without=without) as process:
        assert 'pip install ".[serve]"' in process.communicate()[1] and process.returncode == 2
