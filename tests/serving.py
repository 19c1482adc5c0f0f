"""A real `ppdb serve` on loopback, and a client for it."""

import gc
import json
import socket
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import requests

import ppdb
from tests.samples import write_lines

PAIRS = [
    "en\tcreepy\tweird\t0.75",
    "en\tcreepy\tspooky\t0.5",
    "en\tcreepy\teerie\t0.25",
    "en\tweird\tcreepy\t0.75",
    "en\tweird\tspooky\t0.5",
    "en\tcar\tautomobile\t0.75",
    "en\tautomobile\tcar\t0.75",
    "en\tgave up\tabandoned\t0.5",
    "ja\t車\t自動車\t0.75",
]


def imported(folder, pairs=PAIRS):
    """A database whose scores don't move with the ranker."""
    ppdb.import_file(write_lines(folder / "small.tsv", pairs), folder / "small.ppdb", force=True)
    return folder / "small.ppdb"


class Client:
    def __init__(self, url, server=None):
        self.url, self.server = url, server

    def send(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, **{"timeout": 300, **options})

    def get(self, route, **fields):
        return answer(self.send("GET", f"api/{route}", params=fields))

    def post(self, route, **fields):
        return answer(self.send("POST", f"api/{route}", json=fields))

    def texts(self, phrase, **filters):
        return [item["text"] for item in self.get("lookup", phrase=phrase, **filters)["paraphrases"]]

    def connect(self):
        address = urlsplit(self.url)
        return socket.create_connection((address.hostname, address.port), timeout=30)

    def raw(self, request):
        """The status and the JSON that some bytes get, without waiting for the connection to close."""
        with self.connect() as connection, connection.makefile("rb") as reply:
            connection.sendall(request)
            status = int(reply.readline().split()[1])
            headers = dict(line.lower().split(b": ", 1) for line in iter(reply.readline, b"\r\n"))
            return status, json.loads(reply.read(int(headers[b"content-length"])))


def answer(response):
    assert response.status_code == 200, response.text
    return response.json()


def problem(response, status, code):
    """Check an error's form, and return its cause and remedy."""
    found = response.json()
    assert (response.status_code, found.get("code")) == (status, code), found
    assert found.keys() == {"code", "error", "remedy"} and found["error"] and found["remedy"]
    return f"{found['error']}; {found['remedy']}"


@contextmanager
def serving(db, **options):
    with ppdb.serve(db, port=0, wait=False, **options) as server:
        yield Client(server.url, server)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def loaded_models(_):
    """Run in the models' process: the class and the identity of each."""
    kinds = ("MaskedModel", "EntailmentModel", "Encoder")
    return {(type(one).__name__, id(one)) for one in gc.get_objects() if type(one).__name__ in kinds}
