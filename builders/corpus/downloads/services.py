"""Asking the web services that list corpora and dictionaries."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from ppdb.builders.corpus.downloads.streams import saved
from ppdb.builders.runtime.workspace import Workspace
from ppdb.errors import InputError
from ppdb.io.files import is_url, open_bytes


def service_address(variable: str, default: str) -> str:
    address = os.environ.get(variable) or default
    if not is_url(address):
        raise InputError(f"{variable} is not an http(s) address; correct it, or unset it")
    return address


def read_json(space: Workspace, url: str) -> Any:
    """The answer goes through the download cache, so it serves when the network is down."""
    with tempfile.TemporaryDirectory(prefix="ppdb-") as scratch:
        [[answer]] = saved(space, Path(scratch), [[url]], urls=True)
        with open_bytes(answer) as stream:
            return json.load(stream)
