"""The routes that need a model. They share one server, whose models load once."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from ppdb.query.serve.limits import LIMITS
from tests.serving import PAIRS, eventually, imported, loaded_models, problem, serving

SENTENCE = "😀 She parked the car outside, beside a railway car."
ASKED = {"phrase": "car", "context": SENTENCE}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def api(folder):
    with serving(imported(folder), add=folder / "add.tsv", block=folder / "block.tsv") as client:
        client.post("context", **ASKED)
        yield client


def model_processes():
    return {child for child in psutil.Process().children() if "models.work()" in " ".join(child.cmdline())}


@contextmanager
def models_paused():
    (process,) = model_processes()
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def models_of(api):
    served = api.server._served
    return served.models.call(served.db.contents, loaded_models)


def ranked(api, **options):
    return {one["text"]: one for one in api.post("context", **ASKED, **options)["paraphrases"]}


def test_the_offset_says_which_use_is_ranked(api):
    first, second = (ranked(api, at=at)["automobile"] for at in (SENTENCE.index("car"), SENTENCE.rindex("car")))
    assert first["score"] > second["score"] and first["verdict"] == "supported"
    assert "give `at`" in problem(api.send("POST", "api/context", json=ASKED | {"at": 18}), 400, "invalid")
    assert api.get("info")["models"] == {"has_answered": True, "queued": 0}


def test_substitute_validate_and_augment_share_the_contexts_model(api):
    text = "😀 She parked the car outside."
    span = next(one for one in api.post("substitute", text=text)["spans"] if one["text"] == "car")
    assert (span["start"], span["end"]) == (17, 20) and "automobile" in [one["text"] for one in span["substitutes"]]
    good, bad = (api.post("validate", **ASKED, paraphrase=word) for word in ("automobile", "banana"))
    assert (good["verdict"], bad["verdict"]) == ("supported", "unsupported") and good["examples"][0]["pairs"]
    (rewrite,) = api.post("augment", text=text, validate=True, min_score=0.5)["rewrites"]
    assert rewrite["text"] == "😀 She parked the automobile outside."
    assert [kind for kind, _ in models_of(api)].count("MaskedModel") == 1


def test_sapphire(api):
    found = api.post("sapphire", a="She bought a car.", b="She purchased an automobile.")
    assert ("car", "automobile") in [(found["a"][a], found["b"][b]) for a, b in found["links"]]


def test_corrections_and_a_new_database_reach_the_models_that_are_loaded(api, folder):
    before = models_of(api)
    api.post("corrections/block", phrase="car", paraphrase="automobile")
    api.post("corrections/add", phrase="car", paraphrase="jalopy")
    found = ranked(api)
    assert "automobile" not in found and found["jalopy"]["is_added"]
    for paraphrase in ["automobile", "jalopy"]:
        api.post("corrections/remove", phrase="car", paraphrase=paraphrase)
    if not psutil.WINDOWS:
        imported(folder, [*PAIRS, "en\tcar\tmotorcar\t0.5"])
        eventually(lambda: "motorcar" in api.texts("car"))
        assert {"automobile", "motorcar"} <= ranked(api).keys()
    assert before and models_of(api) == before


def test_lookups_go_on_while_the_queue_is_full_and_hanging_up_frees_a_place(api):
    body = json.dumps(ASKED).encode()
    head = (
        b"POST /api/context HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    )
    with models_paused():
        with ExitStack() as clients:
            for _ in range(LIMITS.queue):
                clients.enter_context(api.connect()).sendall(head % len(body) + body)
            eventually(lambda: api.get("info")["models"]["queued"] == LIMITS.queue)
            refused = api.send("POST", "api/context", json=ASKED)
            assert problem(refused, 503, "busy") and refused.headers["Retry-After"]
            assert api.texts("creepy")[0] == "weird" and api.post("augment", text="A car.")["rewrites"]
        eventually(lambda: api.get("info")["models"]["queued"] == 0)
    # The abandoned request's answer goes to nobody else.
    assert "weird" in [
        one["text"] for one in api.post("context", phrase="creepy", context="How creepy!")["paraphrases"]
    ]


def test_a_dead_process_is_replaced_and_closing_ends_it(tmp_path):
    """A request that is refused starts the process, but loads no model."""
    others, refused = model_processes(), {"phrase": "car", "context": "No such word."}
    with ThreadPoolExecutor(1) as thread, serving(imported(tmp_path)) as api:

        def stuck():
            problem(api.send("POST", "api/context", json=refused), 400, "invalid")
            (process,) = model_processes() - others
            process.suspend()
            reply = thread.submit(api.send, "POST", "api/context", json=refused)
            eventually(lambda: api.get("info")["models"]["queued"])
            return process, reply

        process, reply = stuck()
        process.kill()
        assert "try again" in problem(reply.result(), 503, "unavailable")
        process, reply = stuck()
        api.server.close()
        assert "stopping" in problem(reply.result(), 503, "unavailable") and not process.is_running()


def test_a_bad_device_is_refused_at_the_start(refused, tmp_path):
    others = model_processes()
    assert "cannot use device" in refused("serve", "--db", imported(tmp_path), "--port", 0, "--device", "abacus")
    assert model_processes() == others
