"""The inline marks of reStructuredText and Markdown, which a catalogue of documentation keeps in its messages.

A message doesn't say which of the two it is in, and most are in neither, so a parser for either would misread the rest.
"""

import re

from ppdb.builders.corpus.formats.inline import GAP

_MARK = re.compile(
    r"""`(?P<quoted>[^`']++)'(?![\w`])                               # GNU's old quotes: `name'
    | ``(?P<literal>[^`]++)``
    | (?::[\w.+:-]{1,40}:|\{[\w:-]{1,40}\})`(?P<role>[^`]++)`        # :term:`text`, and MyST's {term}`text`
    | `(?P<reference>[^`]++)`(?:__?|:[\w:-]{1,40}:)                  # `text <address>`_
    | `(?P<code>[^`]++)`
    | !?\[(?P<link>[^\[\]]*+)\]\((?:[^()\s]|\([^()\s]*+\))*+(?:\ "[^"]*+")?\)    # [text](address)
    | (?<![\w\]])\[(?P<labelled>[^\[\]]++)\]\[[\w ]*+\]              # [text][label]
    | (?<![A-Za-z0-9*\\])(?P<stars>\*{1,3})(?P<starred>[^\s*.,)](?:[^*]*[^\s*\\])?)(?P=stars)(?![A-Za-z0-9*])
    | (?<![\w~])(?P<line>_|~~)(?P<lined>[^\s_~](?:[^_~]*[^\s_~])?)(?P=line)(?![\w~])
    | \\(?P<escaped>[ *`_])                                          # `\ ` parts a mark from a word, and is no space
    | (?P<colon>:):$                                                 # before a block of code
    | (?P<wordless>
        \[[\#*\w-]{1,40}\]_ | \[\^[\w-]{1,40}\]                      # footnotes
        | (?<![A-Za-z0-9|])\|[A-Za-z][\w-]{0,40}\|_{0,2}(?![A-Za-z0-9|])    # |substitution|
        | <https?://[^<>\s]*+> | \{\s?\#[\w-]++\s?\}                 # a bare link; a heading's anchor
        | `++
    )""",
    re.VERBOSE,
)
# Most messages have none of these, and this search is much the quicker.
_SIGN = re.compile(r"[`*_~\[\\|<{]|::$")
_ADDRESS = re.compile(r"<[^<>]*+>$")
# Far longer than any message that a build keeps. The search for a closing mark is slow over more.
_MAX_CHARACTERS = 10_000


def without_markup(text: str) -> str:
    """What a reader of the page would see. Marks inside code are the code's own, and stay."""
    if len(text) > _MAX_CHARACTERS or not _SIGN.search(text):
        return text
    return _MARK.sub(_shown, text)


def _shown(mark: re.Match[str]) -> str:
    kind = mark.lastgroup or ""
    text = mark[kind]
    match kind:
        case "quoted":
            return f"'{text}'"
        case "role" | "reference":
            return _title(text)
        case "link" | "labelled" | "starred" | "lined":
            return without_markup(text)
        case "escaped":
            return text.strip()
        case "wordless":
            return GAP
    return text


def _title(reference: str) -> str:
    """Sphinx shows `title <target>` as its title, `!name` as the name, and `~os.path.join` as `join`."""
    title = _ADDRESS.sub("", reference).strip()
    if title.startswith("~"):
        return title[1:].rpartition(".")[2]
    return title.lstrip("!.")
