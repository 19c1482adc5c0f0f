"""Lookups through `ppdb serve` beside its empty route, alone and while a model works. It needs wrk on the path.

python -m benchmarks.serve DATABASE [--seconds 5] [--rounds 5] [--lookups 100000]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode

import psutil
import requests

import ppdb
from benchmarks.report import row, table

CLIENTS, KEYS = 8, 20_000
CONTEXTS = [
    {"phrase": "bought", "context": "She bought a big house by the river."},
    {"phrase": "big", "context": "She bought a big house by the river."},
    {"phrase": "car", "context": "He parked the car outside and went in."},
]
# wrk sends the file's requests in turn. It formats them beforehand, so each route costs it the same.
SCRIPT = """
local requests, at = {}, 0
function init(args)
    for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
    at = at % #requests + 1
    return requests[at]
end
function done(summary, latency)
    local e = summary.errors
    local errors = e.connect + e.read + e.write + e.status + e.timeout
    print(string.format("[%d, %d, %d, %d]", summary.requests, summary.duration, errors, latency:percentile(99)))
end
"""


class Round(NamedTuple):
    requests: int
    errors: int
    rate: float
    # In microseconds: the 99th percentile of the latency, and the server's processor time for a request.
    slow: int
    cost: float


def lookup_paths(path):
    """Entries drawn evenly from each language. As in most programs' requests, the language is left to the server."""
    chance = random.Random(0)
    with ppdb.open(path) as db:
        phrases = []
        for lang in db.languages:
            phrases += chance.choices(list(db.phrases(lang)), k=KEYS // len(db.languages))
    chance.shuffle(phrases)
    return [f"/api/lookup?{urlencode({'phrase': phrase})}" for phrase in phrases]


@contextmanager
def serving(path):
    command = [sys.executable, "-m", "ppdb", "serve", "--db", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), psutil.Process(process.pid)
        finally:
            process.terminate()


def load(url, server, folder, name, seconds):
    before = sum(server.cpu_times()[:2])
    command = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}s", "-s", folder / "script.lua", url, "--", folder / name]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    count, microseconds, errors, slow = json.loads(printed.splitlines()[-1])
    return Round(count, errors, count / microseconds * 1e6, slow, (sum(server.cpu_times()[:2]) - before) / count * 1e6)


@contextmanager
def context_requests(url):
    """Two clients keep one running and one waiting. Gives the list of their statuses."""
    statuses, stop = [], threading.Event()

    def ask(body):
        with requests.Session() as session:
            session.trust_env = False
            return session.post(f"{url}api/context", json=body)

    def keep_asking():
        for body in cycle(CONTEXTS):
            if stop.is_set():
                return
            try:
                statuses.append(ask(body).status_code)
            except requests.RequestException:
                statuses.append(None)

    ask(CONTEXTS[0]).raise_for_status()
    threads = [threading.Thread(target=keep_asking) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        yield statuses
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def compare(state, run, rounds, lookups=0):
    """The two routes take turns, so that a busy moment doesn't fall on one alone. Each figure is a median."""
    empty, full = [], []
    while len(full) < rounds or sum(one.requests for one in full) < lookups:
        empty.append(run("empty"))
        full.append(run("lookup"))
    for name, own in (("empty", empty), ("lookup", full)):
        row(
            state,
            name,
            sum(one.requests for one in own),
            sum(one.errors for one in own),
            round(median(one.rate for one in own)),
            median(one.rate / other.rate for one, other in zip(own, empty)),
            round(median(one.cost for one in own)),
            median(one.slow for one in own) / 1000,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", help="One that has English.")
    parser.add_argument("--seconds", type=int, default=5, help="A round's length.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--lookups", type=int, default=100_000, help="How many while a model works; 0 loads none.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, serving(given.database) as (url, server):
        folder = Path(name)
        (folder / "script.lua").write_text(SCRIPT)
        (folder / "empty").write_text("/api/ping\n")
        (folder / "lookup").write_text("\n".join(lookup_paths(given.database)))

        def run(route):
            return load(url, server, folder, route, given.seconds)

        # A page comes from the disk, and has its checksum checked, when it is first read.
        seconds = 2
        while load(url, server, folder, "lookup", seconds).requests < KEYS:
            seconds *= 2
        table("models", "route", "requests", "errors", "a second", "of the empty route's", "CPU µs", "99% within, ms")
        compare("idle", run, given.rounds)
        if given.lookups:
            with context_requests(url) as statuses:
                compare("working", run, given.rounds, given.lookups)
            print(f"\n{len(statuses):,} context requests, of which {len(statuses) - statuses.count(200)} failed")


if __name__ == "__main__":
    main()
