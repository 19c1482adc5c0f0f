import os
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import ppdb
from benchmarks.data import DATA
from ppdb.cli.main import ppdb_command
from tests import samples, servers

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep each test away from the user's databases and cache, though not from the downloaded models."""
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.delenv("PPDB_PATH", raising=False)
    # Not an address, so that only a test with a server of its own can ask OPUS or FreeDict anything.
    monkeypatch.setenv("PPDB_OPUS_API", "none")
    monkeypatch.setenv("PPDB_FREEDICT_INDEX", "none")
    monkeypatch.setattr("ppdb.io.download.PAUSES", (0, 0, 0))


@pytest.fixture(autouse=True)
def lasting_models():
    """A model takes seconds to load, so one stays loaded after its last user has gone."""
    if sharing := sys.modules.get("ppdb.neural.sharing"):
        sharing._LOADED = dict(sharing._LOADED)


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the public data sets; point PPDB_DATA at them")
    return DATA


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return samples.write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def jmdict(tmp_path_factory):
    return samples.write_lines(tmp_path_factory.mktemp("dictionary") / "JMdict.xml", [samples.JMDICT])


@pytest.fixture(scope="session")
def built(tmp_path_factory, corpus, jmdict):
    """The path of a database of the sample corpus and dictionary."""
    folder = tmp_path_factory.mktemp("built")
    options = {"db": folder / "ja-en.ppdb", "work_dir": folder / "work", "workers": 1}
    return ppdb.build("ja", corpus, dictionaries=jmdict, method="statistical", **options).path


@pytest.fixture
def db(built):
    with ppdb.open(built) as opened:
        yield opened


class Files(SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        output.write(source.read()[: -100 if self.path.endswith("?cut") else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path):
    """The address at which `tmp_path` is served on loopback. A URL that ends in `?cut` stops early."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts `servers.Server`s, which are reached with none of this machine's network settings."""
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_", "SSL_CERT_")) or name.upper().endswith(("_PROXY", "_CA_BUNDLE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(servers.Server(*arguments, **options))


@pytest.fixture
def run():
    """Run the command line in this process. An exception that isn't ours fails the test."""
    return lambda *words, input=None: CliRunner().invoke(
        ppdb_command, list(map(str, words)), input, catch_exceptions=False
    )


@pytest.fixture
def refused(run):
    """Run a command that must fail with one line of cause and remedy, and return that line."""

    def check(*words, input=None):
        result = run(*words, input=input)
        errors = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
        assert (result.exit_code, result.stdout, len(errors)) == (2, "", 1), result.output
        assert result.stderr.endswith(errors[0] + "\n") and "; " in errors[0]
        return errors[0]

    return check
