"""Starting and stopping the server."""

import socket
import threading
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn

from ppdb import extras
from ppdb.errors import InputError, ResourceError
from ppdb.io.files import STDIN, StrPath
from ppdb.outputs import Output, check_apart, check_output
from ppdb.query.lookup import database
from ppdb.query.serve.address import HOST, PORT, Address, listen
from ppdb.query.serve.app import make_app
from ppdb.query.serve.guard import GuardedProtocol
from ppdb.query.serve.model_process import ModelProcess
from ppdb.query.serve.models import Models
from ppdb.query.serve.served import Served
from ppdb.store.reader import CORRECTIONS

# In seconds: how often the files are checked for a change, and how long a request may take to finish at the end.
_WATCH_INTERVAL, _GRACE = 0.5, 2


def serve(
    db: StrPath | database.Database | None = None,
    *,
    port: int = PORT,
    host: str = HOST,
    add: StrPath | None = None,
    block: StrPath | None = None,
    device: str = "auto",
    model: str | None = None,
    wait: bool = True,
) -> "Server":
    """Serve a page and a JSON API, which `/openapi.json` describes.

    Args:
        db: A database's path, or an open one. The default is that of `ppdb.open`.
        port: 0 takes a free one.
        host: Where to listen. With any but a loopback address, other machines can ask, and there is no login.
        add: The file that added pairs are saved to, as `amend` takes it. It need not exist. With none, none are.
        block: The same for blocked pairs and phrases.
        device: Where the models run: "auto", or a device of torch's such as "cpu".
        model: A masked language model's Hugging Face name or folder. The default is each language's own.
        wait: Print the address, and return only after Ctrl-C. If false, return at once while a thread serves. The
            result has the `url`, and `close` or the end of a `with` block stops it.

    >>> import requests
    >>> with ppdb.serve(db, port=0, wait=False) as server:
    ...     requests.get(server.url + "api/lookup", {"phrase": "car"}).json()["paraphrases"]
    [{'text': 'automobile', 'score': 0.75}]
    """
    opened = db if isinstance(db, database.Database) else database.open(db)
    paths = list(dict.fromkeys(database.stores_of(opened).paths.values()))
    del opened  # Or the file would stay on the disk after another had replaced it.
    served = Served(paths, *_own_files(add, block), ModelProcess(device, model))
    with ExitStack() as on_failure:
        on_failure.callback(served.close)
        listening = on_failure.enter_context(listen(host, port))
        if device != "auto" or model:
            extras.require("neural", "--model" if model else "--device")
            served.models.call(served.db.contents, Models.check_settings)
            served.models.has_answered = False
        address = Address(host, listening)
        if not address.is_loopback:
            may = "read the database and change your corrections" if add or block else "read the database"
            warnings.warn(
                f"there is no login, so anyone who can reach {host} may {may}; leave out --host to keep it private",
                stacklevel=2,
            )
        _warn_of_other_corrections(served)
        server = Server(served, address, listening)
        on_failure.pop_all()
    if wait:
        with suppress(KeyboardInterrupt), server:
            print(server.url, flush=True)
            server.wait()
    return server


def _own_files(add: StrPath | None, block: StrPath | None) -> tuple[Path | None, Path | None]:
    given = [Output(path, flag) for path, flag in ((add, "--add"), (block, "--block")) if path is not None]
    files = {}
    for path, flag in given:
        files[flag] = check_output(path, flag)
        if path == STDIN or files[flag].exists() and not files[flag].is_file():
            raise InputError(f"{path} cannot be both read and saved to; give {flag} the name of a file")
    check_apart(given, [])
    return files.get("--add"), files.get("--block")


def _warn_of_other_corrections(served: Served) -> None:
    own = {path.name for path in (served.add_file, served.block_file) if path}
    described = (served.db.info(lang).get(CORRECTIONS, {}) for lang in served.db.languages)
    others = {file["name"] for one in described if not one.get("is_permanent") for file in one.get("files", ())} - own
    if own and others:
        warnings.warn(
            f"the database was amended with {', '.join(sorted(others))}, and amending it with the server's files alone "
            "would undo that; give ppdb amend all the files, or serve with those",
            stacklevel=3,
        )


class Server:
    """One that is running in threads of its own, so signals and any event loop stay the caller's."""

    def __init__(self, served: Served, address: Address, listening: socket.socket) -> None:
        self.url = address.url
        self._served = served
        config = uvicorn.Config(
            make_app(served, address),
            http=GuardedProtocol,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            headers=[("X-Content-Type-Options", "nosniff")],
            log_config=None,
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=_GRACE,
        )
        self._uvicorn = uvicorn.Server(config)
        self._stopped = threading.Event()
        self._answering = threading.Thread(target=self._answer, args=[listening], daemon=True)
        self._answering.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _answer(self, listening: socket.socket) -> None:
        try:
            with listening:
                self._uvicorn.run([listening])
        finally:
            self._stopped.set()

    def _watch(self) -> None:
        while not self._stopped.wait(_WATCH_INTERVAL):
            self._served.refresh()

    def wait(self) -> None:
        # On Windows, Ctrl-C can't interrupt a wait that has no timeout.
        while not self._stopped.wait(_WATCH_INTERVAL):
            pass
        if not self._uvicorn.should_exit:
            raise ResourceError("the server stopped by itself; see what it printed, and start it again")

    def close(self) -> None:
        """Stop. A request that is waiting for a model gets an error."""
        self._uvicorn.should_exit = True
        self._served.models.close()
        self._answering.join()
        self._served.close()
