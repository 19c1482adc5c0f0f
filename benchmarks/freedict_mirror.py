"""Debian's dict-freedict-* files, served on 127.0.0.1 as FreeDict serves its index and archives.

python -m benchmarks.freedict_mirror [FOLDER] [--port N]

It prints the setting of PPDB_FREEDICT_INDEX that makes `--dictionary freedict:` use it, and serves until Ctrl-C.
"""

import argparse
import hashlib
import io
import json
import os
import tarfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from unittest import mock

from ppdb.builders.corpus.downloads.freedict_index import ADDRESS_VARIABLE

DEBIAN = Path(os.environ.get("PPDB_DICTD", "/usr/share/dictd"))
INDEX_PATH = "/freedict-database.json"
SOFTWARE = {"software": {"tools": {"URL": "", "checksum": "", "date": "2021-01-17", "version": "0.6.0"}}}


def pack(name: str, files: Mapping[str, bytes], mode: Any = "w") -> bytes:
    """A tar with the files in a folder named for the dictionary. Equal files give equal bytes."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as tar:
        for file_name, content in files.items():
            member = tarfile.TarInfo(f"{name}/{file_name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def release_row(url: str, archive: bytes, platform: str = "dictd", version: str = "0") -> dict[str, str]:
    """What the index says of an archive."""
    return {
        "URL": url,
        "checksum": hashlib.sha512(archive).hexdigest(),
        "date": "2022-04-21",
        "platform": platform,
        "size": str(len(archive)),
        "version": version,
    }


class Mirror(ThreadingHTTPServer):
    """FreeDict's archives are .tar.xz. These are plain tars, which are packed as quickly as a kept copy is read."""

    def __init__(self, folder: Path, port: int) -> None:
        self.folder = folder
        self.names = sorted(path.stem.removeprefix("freedict-") for path in folder.glob("freedict-???-???.index"))
        if not self.names:
            raise FileNotFoundError(f"{folder} has none of FreeDict's dictionaries; install Debian's dict-freedict-*")
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    @cached_property
    def index(self) -> bytes:
        entries = [
            {"name": name, "releases": [release_row(f"{self.url}/{name}", self.archive(name))]} for name in self.names
        ]
        return json.dumps([*entries, SOFTWARE]).encode()

    def archive(self, name: str) -> bytes:
        files = [f"{name}.dict.dz", f"{name}.index"]
        return pack(name, {file: (self.folder / f"freedict-{file}").read_bytes() for file in files})


class _Handler(BaseHTTPRequestHandler):
    server: Mirror

    def do_GET(self) -> None:
        name = self.path.removeprefix("/")
        if self.path != INDEX_PATH and name not in self.server.names:
            self.send_error(404)
            return
        body = self.server.index if self.path == INDEX_PATH else self.server.archive(name)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serving(folder: Path = DEBIAN, port: int = 0) -> Iterator[str]:
    """Yield the index's address. Meanwhile, this process and its children ask there in place of FreeDict."""
    with Mirror(folder, port) as mirror, mock.patch.dict(os.environ, {ADDRESS_VARIABLE: mirror.url + INDEX_PATH}):
        threading.Thread(target=mirror.serve_forever, args=[0.05]).start()
        try:
            yield mirror.url + INDEX_PATH
        finally:
            mirror.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=DEBIAN)
    parser.add_argument("--port", type=int, default=0, help="Default: a free one.")
    arguments = parser.parse_args()
    try:
        with serving(arguments.folder, arguments.port) as address, suppress(KeyboardInterrupt):
            print(f"export {ADDRESS_VARIABLE}={address}", flush=True)
            threading.Event().wait()
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
