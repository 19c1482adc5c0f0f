"""A build on two hosts that share only the work folder, one of which is cut off in the middle of a task.

python -m benchmarks.hosts FOLDER [lost] [back] [hung] [best]

It fails unless the database has the bytes of a local build's. It needs Linux, root, iproute2, bubblewrap and the
`cluster` extra. The hosts and the head are network namespaces, joined by a bridge inside the head's, so the machine's
own network is not touched. A host sees the system, the installed code, the work folder and a home of its own. Its
home stays in FOLDER, so only the first run compiles the kernels there. FOLDER must be outside the checkout.
"""

import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from signal import SIGTERM, default_int_handler, signal

import psutil
from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks.data import DATA, raw_pairs, write_sides
from benchmarks.report import row, table
from ppdb.builders.runtime import workspace
from ppdb.builders.runtime.ledger import LEDGER, Ledger

HEAD = "10.77.0.1"
SCHEDULER = f"tcp://{HEAD}:8786"
CHECKOUT = Path(__file__).resolve().parents[1]
PAIRS = 3000
# As docs/scaling.md advises.
WORKER_TTL = {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "60s"}
# Too short for Dask to give the worker up.
OUTAGE_SECONDS = 15
PATIENCE_SECONDS = 900
WITH_SMALL_SHARDS = """
from ppdb.builders.corpus import bitext
from ppdb.builders.pivot import pivoting
from ppdb.cli.main import main
bitext.SHARD_PAIRS, pivoting.SHARD_PHRASES = 300, 2000
main()"""


def dask_setup(worker):
    """Dask calls this in each worker. While `hold` is in the host's home, a task that extracts phrases waits to start.

    That stage's inputs outlast it, so the task can still succeed long after another worker has redone it.
    """
    write, home = workspace._write_drafts, Path.home()

    def held(*arguments):
        if not (home / "hold").exists() or "_extract_shard" not in repr(arguments[:2]):
            return write(*arguments)
        (home / "held").touch()
        while (home / "hold").exists():
            time.sleep(0.05)
        try:
            return write(*arguments)
        finally:
            (home / "held").unlink()

    workspace._write_drafts = held


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting until {what}")
        time.sleep(0.05)


class Machine:
    """A network namespace. It and its processes end with the `stack`."""

    def __init__(self, name, stack):
        self.name, self.namespace, self.stack = name, f"ppdb-{os.getpid()}-{name}", stack
        ip(f"netns add {self.namespace}")
        stack.callback(ip, f"netns delete {self.namespace}")
        self.ip("link set lo up")

    def ip(self, words):
        ip(f"-n {self.namespace} {words}")

    def start(self, words, **options):
        process = psutil.Popen(["ip", "netns", "exec", self.namespace, *map(str, words)], text=True, **options)
        self.stack.callback(_kill, process)
        return process


def _kill(process):
    with suppress(psutil.NoSuchProcess):
        for child in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        process.kill()
    process.wait()


class Host(Machine):
    """Its process ids are its own too, so they are the same as the other host's."""

    def __init__(self, number, head, folder, stack):
        super().__init__(f"host{number}", stack)
        self.address, self.folder, self.home = f"10.77.0.{10 + number}", folder, folder / self.name
        head.ip(f"link add {self.name} type veth peer name eth0 netns {self.namespace}")
        head.ip(f"link set {self.name} master switch up")
        self.ip(f"address add {self.address}/24 dev eth0")
        self.ip("link set eth0 up")
        self.home.mkdir(exist_ok=True)
        for left in ("hold", "held"):
            (self.home / left).unlink(missing_ok=True)

    def start_worker(self, has_models):
        words = ["bwrap", "--unshare-pid", "--unshare-ipc", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for code in ("/usr", "/bin", "/lib", "/lib64", "/etc", "/sys", sys.base_prefix, sys.prefix, CHECKOUT):
            words += ["--ro-bind-try", code, code]
        words += ["--bind", self.folder / "shared", self.folder / "shared", "--bind", self.home, "/home/worker"]
        if has_models:
            words += ["--ro-bind", HF_HUB_CACHE, "/home/worker/.cache/huggingface/hub"]
        words += ["--chdir", "/home/worker", sys.executable, "-m", "dask", "worker", SCHEDULER, "--nthreads", "1"]
        words += ["--host", self.address, "--no-dashboard", "--preload", "benchmarks.hosts"]
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": "/home/worker",
            "PYTHONPATH": CHECKOUT,
            "HF_HUB_OFFLINE": "1",
        }
        with open(self.home / "log", "w") as log:
            self.worker = self.start(words, env=environment, stderr=log)
        wait_until(lambda: "Registered to" in (self.home / "log").read_text(), f"{self.name} has a worker")


def start_cluster(folder, stack, has_models):
    head = Machine("head", stack)
    head.ip("link add switch type bridge")
    head.ip(f"address add {HEAD}/24 dev switch")
    head.ip("link set switch up")
    words = [sys.executable, "-m", "dask", "scheduler", "--host", HEAD, "--no-dashboard"]
    with open(folder / "scheduler.log", "w") as log:
        head.start(words, env=os.environ | WORKER_TTL, stderr=log)
    hosts = [Host(number, head, folder, stack) for number in (1, 2)]
    for host in hosts:
        host.start_worker(has_models)
    return head, hosts


class Build:
    """A build on the cluster, with each line of its messages and when that came."""

    def __init__(self, head, words):
        self.process = head.start([*words, "--scheduler", SCHEDULER], stderr=subprocess.PIPE)
        self.lines = []
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        for line in self.process.stderr:
            self.lines.append((time.monotonic(), line))
            print(line, end="", file=sys.stderr)

    def wait_until(self, condition, what):
        wait_until(lambda: condition() or not self.reader.is_alive(), what)
        if not condition():
            sys.exit(f"the build ended before {what}")

    def when(self, text):
        return next((moment for moment, line in self.lines if text in line), None)


def lose(host, build):
    """The link goes down for good. The task ends only after the other host has finished its stage."""
    host.ip("link set eth0 down")
    build.wait_until(lambda: build.when("extract "), "the stage was done")
    (host.home / "hold").unlink()
    # A worker that has lost its scheduler gives its task 30 s, which may be too few to compile kernels in.
    wait_until(lambda: not (host.home / "held").exists() or host.worker.poll() is not None, "the late task ended")
    print("the late task", "died with its worker" if (host.home / "held").exists() else "ended", file=sys.stderr)


def lose_briefly(host, build):
    host.ip("link set eth0 down")
    (host.home / "hold").unlink()
    time.sleep(OUTAGE_SECONDS)
    host.ip("link set eth0 up")


def hang(host, build):
    """The host's kernel still answers, so no connection ever times out."""
    for process in host.worker.children(recursive=True):
        process.suspend()


def raw_inputs(folder, pairs=PAIRS):
    (folder / "glossary.tsv").write_text("ja\ten\n車\tcar\n車\tautomobile\n", "utf-8")
    entry = "<entry><r_ele><reb>ねこ</reb></r_ele><sense><gloss>cat</gloss><gloss>puss</gloss></sense></entry>"
    (folder / "JMdict.xml").write_text(f"<JMdict>{entry}</JMdict>", "utf-8")
    dictionaries = ["--dictionary", folder / "glossary.tsv", "--dictionary", folder / "JMdict.xml"]
    return [*write_sides(folder / "corpus", raw_pairs("tatoeba", pairs)), *dictionaries]


def statistical(folder):
    return [*raw_inputs(folder), "--method", "statistical"]


def linked(folder):
    ja, en, links = (DATA / f"alignment/kftt-dev.{ending}" for ending in ("ja", "en", "links"))
    return [ja, en, "--tokenized", "--links", links, "--method", "statistical"]


def best(folder):
    return [*raw_inputs(folder, 650), "--neural-pairs", "20"]


RUNS = {
    "lost": (lose, statistical),
    "back": (lose_briefly, linked),
    "hung": (hang, linked),
    "best": (lose, best),
}


def faults_in(work):
    """What would cost the next build a stage, was written after its stage's marker, or was left lying."""
    for stage in work.glob(workspace.STAGES):
        files = [file for file in stage.rglob("*") if file.is_file()]
        finished = (stage / LEDGER).stat().st_mtime_ns if (stage / LEDGER).exists() else 0
        yield from (file for file in files if file.name.startswith(".") or file.stat().st_mtime_ns > finished)
        if Ledger(stage).was_damaged:
            yield stage


def run(name, folder):
    fault, inputs = RUNS[name]
    client, work = folder / "client" / inputs.__name__, folder / "shared" / "work"
    shutil.rmtree(work, ignore_errors=True)
    for needed in (client, work):
        needed.mkdir(parents=True, exist_ok=True)
    (client / "hosts.ppdb").unlink(missing_ok=True)
    words = [sys.executable, "-c", WITH_SMALL_SHARDS, "build", "--lang", "ja", *inputs(client), "--workers", "1"]
    subprocess.run([*words, "--db", client / "local.ppdb", "--work-dir", client / "work"], check=True)

    with ExitStack() as stack:
        head, (_, host) = start_cluster(folder, stack, has_models=inputs is best)
        (host.home / "hold").touch()
        build = Build(head, [*words, "--db", client / "hosts.ppdb", "--work-dir", work])
        build.wait_until((host.home / "held").exists, "the second host had a task to hold")
        start = time.monotonic()
        fault(host, build)
        wait_until(lambda: not build.reader.is_alive(), "the build ended")
        if build.process.wait():
            sys.exit("the build failed")

    moments = map(build.when, ("no answer from", "Dask gave up", "extract "))
    is_same = (client / "local.ppdb").read_bytes() == (client / "hosts.ppdb").read_bytes()
    row(
        name, *(f"{moment - start:.0f} s" if moment else "never" for moment in moments), "same" if is_same else "differ"
    )
    if not is_same:
        sys.exit("the databases differ")
    if faults := list(faults_in(work)):
        sys.exit(f"the work folder is not as its ledgers say: {', '.join(map(str, faults))}")


if __name__ == "__main__":
    # The namespaces are removed after a kill too.
    signal(SIGTERM, default_int_handler)
    table("run", "reported silent", "given up", "its stage ends", "bytes")
    for name in sys.argv[2:] or RUNS:
        run(name, Path(sys.argv[1]).resolve())
