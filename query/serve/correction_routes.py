"""The routes that save a user's corrections, in the files that `ppdb amend` takes."""

from collections.abc import Iterable
from pathlib import Path

from ppdb.errors import InputError
from ppdb.io.own_lists import OwnPair, append_line, remove_line
from ppdb.query.lookup.stores import Stores
from ppdb.query.serve import answers
from ppdb.query.serve.problems import Refusal
from ppdb.query.serve.questions import Pair, PairOrPhrase
from ppdb.query.serve.routing import Serving, api_router
from ppdb.query.serve.served import Served
from ppdb.store.line_language import likeliest
from ppdb.store.reader import MAX_KEY_BYTES
from ppdb.text import fold

router = api_router(404, 413, 415, 503)


@router.get("/corrections")
def corrections(served: Serving) -> answers.Corrections:
    """What the server's files hold, and the command that puts it into the database."""
    served.refresh()
    _, added, blocked = served.db.contents
    return answers.Corrections(
        added=_listed(added),
        blocked=_listed(blocked.pairs) + [answers.Correction(phrase, None) for phrase in blocked.phrases],
        add_file=str(served.add_file) if served.add_file else None,
        block_file=str(served.block_file) if served.block_file else None,
        command=served.amend_command(),
    )


@router.post("/corrections/add")
def add(asked: Pair, served: Serving) -> answers.Corrections:
    """Save a pair to the add file, and take it out of the block file."""
    file, phrases = _writable(served.add_file, "--add"), _phrases(asked)
    _check_one_language(served, phrases)
    with served.saving() as held:
        if fold(asked.paraphrase) in map(fold, held.blocked.phrases):
            raise InputError(f"{asked.paraphrase!r} is blocked from every list; remove that block first")
        _check_own_line(served.block_file, held.blocked.pairs, phrases)
        append_line(file, phrases)
        _remove(served.block_file, phrases)
    return corrections(served)


@router.post("/corrections/block")
def block(asked: PairOrPhrase, served: Serving) -> answers.Corrections:
    """Save a pair, or a phrase that no list may have, to the block file. A pair is taken out of the add file."""
    file, phrases = _writable(served.block_file, "--block"), _phrases(asked)
    with served.saving():
        append_line(file, phrases)
        _remove(served.add_file, phrases)
    return corrections(served)


@router.post("/corrections/remove")
def remove(asked: PairOrPhrase, served: Serving) -> answers.Corrections:
    """Take a pair or a blocked phrase out of whichever file has it."""
    _writable(served.add_file or served.block_file, "--add or --block")
    phrases = _phrases(asked)
    with served.saving() as held:
        # A block is what holds, so it goes even if a group of the add file has the pair too.
        _check_own_line(served.block_file, held.blocked.pairs, phrases)
        if not _remove(served.block_file, phrases):
            _check_own_line(served.add_file, held.added, phrases)
            if not _remove(served.add_file, phrases):
                raise Refusal(404, "not_found", "the server's files have no such line", "see /api/corrections")
    return corrections(served)


def _listed(pairs: list[OwnPair]) -> list[answers.Correction]:
    return [answers.Correction(pair.phrase, pair.paraphrase) for pair in pairs]


def _writable(file: Path | None, flag: str) -> Path:
    if file is None:
        raise Refusal(403, "read_only", "the server has no file to save that to", f"start it with {flag} FILE")
    return file


def _phrases(asked: Pair | PairOrPhrase) -> list[str]:
    """Refuse what `amend` would, so that the files stay fit for it."""
    phrases = [asked.phrase] if asked.paraphrase is None else [asked.phrase, asked.paraphrase]
    keys = set(map(fold, phrases))
    if not all(0 < len(key.encode()) <= MAX_KEY_BYTES for key in keys):
        raise InputError(f"a phrase is empty or over {MAX_KEY_BYTES} bytes; give a word or a short phrase")
    if len(keys) < len(phrases):
        raise InputError("the phrase and its paraphrase are the same; give two that differ in more than case")
    return phrases


def _check_one_language(served: Served, phrases: list[str]) -> None:
    if not likeliest(Stores(served.paths), phrases):
        raise InputError(
            f"{phrases[0]!r} and {phrases[1]!r} are in no one language of the database; "
            f"give two phrases in one of {', '.join(served.db.languages)}"
        )


def _remove(file: Path | None, phrases: list[str]) -> bool:
    """In either direction."""
    return file is not None and any([remove_line(file, phrases), remove_line(file, phrases[::-1])])


def _check_own_line(file: Path | None, pairs: Iterable[OwnPair], phrases: list[str]) -> None:
    """A pair can't be taken out of a larger group without changing other pairs."""
    wanted = set(map(fold, phrases))
    by_line: dict[int, list[set[str]]] = {}
    for pair in pairs:
        by_line.setdefault(pair.line, []).append({fold(pair.phrase), fold(pair.paraphrase)})
    for line, own in by_line.items():
        if wanted in own and any(other != wanted for other in own):
            raise InputError(f"{file}, line {line}, has that pair among other phrases; change the line in an editor")
