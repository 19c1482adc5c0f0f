"""What a build is asked for, checked before any work starts, and the settings that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ppdb import catalog, extras
from ppdb.builders.align.budget import Budget
from ppdb.builders.amend.amending import check_given
from ppdb.builders.amend.given import Given, read_given
from ppdb.builders.corpus.pairs import LanguagePair, ReadOptions
from ppdb.builders.rank.scoring import PRODUCT, RANKER
from ppdb.builders.runtime import work_folder
from ppdb.builders.runtime.memory import parse_size
from ppdb.builders.runtime.workspace import check_workers
from ppdb.choices import METHODS, check_choice, check_count
from ppdb.errors import InputError
from ppdb.io.files import StrPath
from ppdb.lang.names import default_pivot, in_stored_order
from ppdb.outputs import Output, check_apart, check_output
from ppdb.records import EncoderSettings
from ppdb.store.target import check_target
from ppdb.text import language_code

# Without a GPU, `best` shows the aligning encoder this many tokens of the user's corpora. That is about five minutes
# on two cores in float32. It is counted in tokens and not in seconds, so that a build can be repeated.
CPU_NEURAL_TOKENS = 500_000
# The starter's dictionaries leave an encoder little to add, so its corpus gets this many pairs.
CPU_STARTER_PAIRS = 500
# And the sentence encoder sees this many phrases of each language.
CPU_EMBEDDED_PHRASES = 8_000
# `paper` multiplies the probabilities of this many times as many candidates as it keeps.
PAPER_SURPLUS = 10


@dataclass(frozen=True)
class Request:
    """The arguments of `ppdb.build`, with their defaults filled in."""

    # The language with each of its pivots.
    choices: list[LanguagePair]
    corpus: list[StrPath]
    dictionaries: list[StrPath]
    # The starter goes with the files above. With no such file, it is used anyway and this is false.
    with_starter: bool
    # What --add and --block say.
    corrections: Given
    reading: ReadOptions
    method: str
    keep: int
    neural_pairs: int | str | None
    encoder: EncoderSettings | None
    path: Path
    force: bool
    dropped: StrPath | None
    work_dir: Path
    workers: int | None
    memory_mb: int | None
    scheduler: str | None

    def check_target(self, inputs: str) -> None:
        """Refuse to replace a database of other inputs, or to lose its corrections, unless forced."""
        check_target(self.path, inputs, self.force, replaces_corrections=bool(self.corrections))


@dataclass(frozen=True)
class Settings:
    """All that decides a build's result, apart from its input."""

    method: str
    keep: int
    # None when no model is used.
    encoder: EncoderSettings | None = None
    # For each corpus.
    budget: Budget = Budget()
    # None is all of them.
    embedded_phrases: int | None = None

    @property
    def follows_paper(self) -> bool:
        return self.method == "paper"

    @property
    def aligns_neurally(self) -> bool:
        return self.encoder is not None and self.budget.pairs != 0

    @property
    def aligners_pooled(self) -> int:
        """How many aligners' counts are added up. The paper keeps them apart."""
        return 2 if self.aligns_neurally and not self.follows_paper else 1

    @property
    def scoring(self) -> str:
        return PRODUCT if self.follows_paper else RANKER


def check_request(arguments: Mapping[str, Any]) -> Request:
    """Refuse what can be refused without reading the input. `arguments` are those of `ppdb.build`, by name."""
    corpus = _several(arguments["corpus"])
    dictionaries = _several(arguments["dictionaries"])
    links = _several(arguments["links"])
    choices = language_pairs(arguments["lang"], _several(arguments["pivots"]))

    method = arguments["method"]
    neural_pairs = arguments["neural_pairs"]
    _check_method(method, neural_pairs, dictionaries)
    with_starter = bool(arguments["with_starter"] and (corpus or dictionaries))
    if with_starter and method == "paper":
        raise InputError(
            "--with-starter needs the ranker, which --method paper lacks; use --method best or statistical"
        )
    check_count("--keep", arguments["keep"], 1)
    check_workers(arguments["workers"])
    memory_mb = _memory_limit(arguments["memory"], method)
    if links and neural_pairs is None and method == "best":
        neural_pairs = 0

    db = arguments["db"]
    path = Path(db).expanduser() if db else catalog.default_path(stored_languages(choices))
    add, block = _several(arguments["add"]), _several(arguments["block"])
    check_apart([Output(path, "--db")], [*add, *block])
    check_target(path, None, arguments["force"], replaces_corrections=bool(add or block))
    if arguments["dropped"]:
        check_output(arguments["dropped"], "--dropped", [path, *corpus, *dictionaries, *links, *add, *block])
    corrections = read_given(add, block, arguments["encoding"])
    check_given(corrections, stored_languages(choices))
    work_dir = arguments["work_dir"]

    return Request(
        choices=choices,
        corpus=corpus,
        dictionaries=dictionaries,
        with_starter=with_starter,
        corrections=corrections,
        reading=ReadOptions(
            encoding=arguments["encoding"],
            columns=list(arguments["columns"]) if arguments["columns"] else None,
            tokenized=arguments["tokenized"],
            links=links,
            min_score=arguments["min_score"],
            keep_duplicates=arguments["keep_duplicates"],
        ),
        method=method,
        keep=arguments["keep"],
        neural_pairs=neural_pairs,
        encoder=arguments["encoder"],
        path=path,
        force=arguments["force"],
        dropped=arguments["dropped"],
        work_dir=Path(work_dir).expanduser().absolute() if work_dir else work_folder.default_folder(path),
        workers=arguments["workers"],
        memory_mb=memory_mb,
        scheduler=arguments["scheduler"],
    )


def require_extras(request: Request) -> None:
    extras.require_for_method(request.method)
    if request.scheduler:
        extras.require("cluster", "--scheduler")


def language_pairs(lang: str, pivots: Sequence[str]) -> list[LanguagePair]:
    """The language with each pivot."""
    lang = language_code(lang)
    codes = list(dict.fromkeys(map(language_code, pivots))) or [default_pivot(lang)]
    if lang in codes:
        raise InputError(f"{lang} can't be its own pivot; give --pivot the other language of the corpus")
    return [(lang, code) for code in codes]


def stored_languages(choices: Sequence[LanguagePair]) -> list[str]:
    """The languages in the order that names the file, so that `--lang en` and `--lang ja` both give ja-en."""
    pivots = [pivot for _, pivot in choices]
    return list(dict.fromkeys([*in_stored_order(choices[0]), *pivots]))


def resolve_settings(
    method: str, keep: int, neural_pairs: int | str | None, encoder: EncoderSettings | None, corpora: int = 0
) -> Settings:
    """Fill in what depends on the machine, and find out early if the encoder can't be had.

    `corpora` is the number of language pairs that the user's text has. With none, the settings are the starter's.
    """
    if method == "statistical":
        return Settings(method, keep)
    from ppdb.neural.encoder import check_model, resolve

    asked = encoder or EncoderSettings("auto")
    is_frugal = resolve(asked).device == "cpu" and method == "best"
    model = "labse"
    if isinstance(neural_pairs, int):
        budget = Budget(pairs=neural_pairs)
    elif neural_pairs == "all" or not is_frugal:
        budget = Budget()
    elif corpora:
        budget = Budget(tokens=CPU_NEURAL_TOKENS // corpora)
    else:
        # The ranker needs this model anyway, and a few pairs aren't worth another download.
        budget, model = Budget(pairs=CPU_STARTER_PAIRS), "minilm"
    # A layer that is given with no model is mBERT's.
    if asked.model == "auto" and asked.layer is None and method == "best":
        asked = asked._replace(model=model)
    encoder = resolve(asked)
    if neural_pairs != 0:
        check_model(encoder)
    return Settings(method, keep, encoder, budget, CPU_EMBEDDED_PHRASES if is_frugal else None)


def _several(items: Any) -> list[Any]:
    return [items] if isinstance(items, str) or hasattr(items, "__fspath__") else list(items)


def _check_method(method: str, neural_pairs: int | str | None, dictionaries: Sequence[StrPath]) -> None:
    check_choice("method", method, METHODS)
    check_count("--neural-pairs", None if neural_pairs == "all" else neural_pairs)
    if method == "paper" and dictionaries:
        raise InputError("--method paper uses no dictionary; leave out --dictionary, or use --method best")
    limits_paper = method == "paper" and neural_pairs not in (None, "all")
    if limits_paper or (method == "statistical" and neural_pairs):
        raise InputError(f"--neural-pairs doesn't apply to --method {method}; leave it out, or use --method best")


def _memory_limit(memory: str | None, method: str) -> int | None:
    if memory is None:
        return None
    megabytes = parse_size(memory)
    least = 1000 if method == "statistical" else 2000
    if megabytes < least:
        raise InputError(f"--method {method} can't run in {memory}; give --memory {least // 1000}G or more")
    return megabytes
