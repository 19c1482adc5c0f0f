"""An embedded paraphrase database.

This file lists the whole public API; every other module is private. Names are imported on first use, so that
reading a database loads nothing that building one needs.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ppdb.version import VERSION

if TYPE_CHECKING:
    from ppdb.builders.align.files import Alignment as Alignment
    from ppdb.builders.align.files import align as align
    from ppdb.builders.amend.amending import AmendReport as AmendReport
    from ppdb.builders.amend.amending import amend as amend
    from ppdb.builders.corpus.downloads.opus_index import corpora as corpora
    from ppdb.builders.imports.importer import ImportReport as ImportReport
    from ppdb.builders.imports.importer import import_file as import_file
    from ppdb.builders.phrases.moses import phrase_table as phrase_table
    from ppdb.builders.pipeline import BuildReport as BuildReport
    from ppdb.builders.pipeline import build as build
    from ppdb.builders.runtime.work_folder import clear_work as clear_work
    from ppdb.errors import DatabaseError as DatabaseError
    from ppdb.errors import Error as Error
    from ppdb.errors import InputError as InputError
    from ppdb.errors import ResourceError as ResourceError
    from ppdb.query.augment.augmenter import Augmenter as Augmenter
    from ppdb.query.augment.editing import Edit as Edit
    from ppdb.query.augment.editing import Rewritten as Rewritten
    from ppdb.query.augment.tagged import RewrittenTokens as RewrittenTokens
    from ppdb.query.context.substituter import Substituter as Substituter
    from ppdb.query.evaluate import Evaluation as Evaluation
    from ppdb.query.evaluate import evaluate_links as evaluate_links
    from ppdb.query.evaluate import evaluate_paraphrases as evaluate_paraphrases
    from ppdb.query.export import export as export
    from ppdb.query.fetch import fetch as fetch
    from ppdb.query.lookup.database import Database as Database
    from ppdb.query.lookup.database import open as open
    from ppdb.query.sapphire.aligner import Sapphire as Sapphire
    from ppdb.query.sapphire.evaluate import evaluate_sapphire as evaluate_sapphire
    from ppdb.query.serve.server import serve as serve
    from ppdb.query.validate.examples import explain as explain
    from ppdb.query.validate.validator import Validator as Validator
    from ppdb.query.verify import Verification as Verification
    from ppdb.query.verify import verify as verify
    from ppdb.records import Detail as Detail
    from ppdb.records import EncoderSettings as EncoderSettings
    from ppdb.records import Example as Example
    from ppdb.records import Explanation as Explanation
    from ppdb.records import Match as Match
    from ppdb.records import OpusCorpus as OpusCorpus
    from ppdb.records import Paraphrase as Paraphrase
    from ppdb.records import PhraseAlignment as PhraseAlignment
    from ppdb.records import PhrasePair as PhrasePair
    from ppdb.records import Sense as Sense
    from ppdb.records import Substitution as Substitution
    from ppdb.records import Validation as Validation

__version__ = VERSION

# In a clone, builders, query and cli lie beside this folder, and git may have made plain files of the links to them.
if os.path.isfile(os.path.join(__path__[0], "query")):
    __path__.append(os.path.dirname(__path__[0]))

# Each module's public names, and the extra that it needs.
_API = {
    "errors": (None, "Error", "InputError", "DatabaseError", "ResourceError"),
    "records": (
        None,
        "Paraphrase",
        "Detail",
        "Sense",
        "Match",
        "EncoderSettings",
        "PhrasePair",
        "PhraseAlignment",
        "Example",
        "Validation",
        "Explanation",
        "Substitution",
        "OpusCorpus",
    ),
    "query.lookup.database": (None, "open", "Database"),
    "query.evaluate": (None, "evaluate_paraphrases", "evaluate_links", "Evaluation"),
    "query.verify": (None, "verify", "Verification"),
    "query.fetch": (None, "fetch"),
    "query.export": (None, "export"),
    "query.augment.augmenter": (None, "Augmenter"),
    "query.augment.editing": (None, "Edit", "Rewritten"),
    "query.augment.tagged": (None, "RewrittenTokens"),
    "builders.imports.importer": ("build", "import_file", "ImportReport"),
    "query.validate.examples": (None, "explain"),
    "query.validate.validator": ("neural", "Validator"),
    "query.context.substituter": ("neural", "Substituter"),
    "query.sapphire.aligner": ("build", "Sapphire"),
    "query.sapphire.evaluate": ("build", "evaluate_sapphire"),
    "builders.pipeline": ("build", "build", "BuildReport"),
    "builders.amend.amending": ("build", "amend", "AmendReport"),
    "query.serve.server": ("serve", "serve"),
    "builders.corpus.downloads.opus_index": ("build", "corpora"),
    "builders.runtime.work_folder": ("build", "clear_work"),
    "builders.align.files": ("build", "align", "Alignment"),
    "builders.phrases.moses": ("build", "phrase_table"),
}
_HOMES = {str(name): (module, extra) for module, (extra, *names) in _API.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ppdb' has no attribute {name!r}")
    module, extra = _HOMES[name]
    if extra:
        import_module("ppdb.extras").require(extra, f"ppdb.{name}")
    globals()[name] = getattr(import_module(f"ppdb.{module}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return ["__version__", *_HOMES]
