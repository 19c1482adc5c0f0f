"""Rasa's YAML. The parser says where each intent's examples are written, and only those characters change."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ppdb.errors import InputError
from ppdb.io.files import label
from ppdb.query.augment.editing import Passage, Rewritten
from ppdb.query.augment.files.records import Example, Record, Request

# [text](entity), [text]{"entity": ...} and [text][{...}, {...}].
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]*\])")
_BULLET = re.compile(r"( *)- *")
_KEY = re.compile(r"([\w.-]+):(?: +(.*))?")
_LOWER_CASE_KEY = re.compile(r"(?a) *(?:- +)?[a-z_][\w.-]*:(?: |$)")


class _Item(NamedTuple):
    """An example, and the lines `first:end` that it takes up, counted from 0."""

    first: int
    end: int
    example: Example


def looks_like_yaml(first: Sequence[str]) -> bool:
    """Nearly any text parses as YAML, so this asks for what prose lacks: nesting, or only distinct lower-case keys."""
    lines = [line.rstrip() for line in first if line.strip() and not line.lstrip().startswith("#")]
    if lines[:1] == ["---"]:
        lines = lines[1:]
    if not lines:
        return False
    if re.fullmatch(r"""%YAML .*|nlu:|version: ["']?[\d.]+["']?""", lines[0]):
        return True
    if len(lines) < 2 or not (_KEY.fullmatch(lines[0]) or _LOWER_CASE_KEY.match(lines[0])):
        return False
    if not all(_KEY.fullmatch(line) or line.startswith((" ", "-")) for line in lines):
        return False
    if any(_LOWER_CASE_KEY.match(line) for line in lines if line[0] in " -"):
        return True
    keys = [line.partition(":")[0] for line in lines if line[0] not in " -"]
    return all(_LOWER_CASE_KEY.match(f"{key}:") for key in keys) and len(set(keys)) == len(keys)


def rasa_records(request: Request, numbered: Iterable[tuple[int, str]]) -> Iterator[Record]:
    document = _Document(request, list(numbered))
    # An alias gives its anchor's examples a second time.
    items = {item.first: item for item in document.items()}
    done = 0
    for first, end, example in sorted(items.values(), key=lambda item: item.first):
        yield Record("".join(document.lines[done:first]), [example])
        done = end
    yield Record("".join(document.lines[done:]))


class _Document:
    def __init__(self, request: Request, numbered: Sequence[tuple[int, str]]) -> None:
        self._request = request
        self._first_number = numbered[0][0] if numbered else 1
        self.lines = [line + "\n" for _, line in numbered]
        self._source = "".join(self.lines)
        self._starts = list(accumulate(map(len, self.lines), initial=0))

    def items(self) -> Iterator[_Item]:
        """The intents' examples. Those of a synonym, a lookup table or a regex are values, and stay."""
        entries = _member(self._parsed(), "nlu")
        if entries is None or entries.id != "sequence":
            raise InputError(
                f"{label(self._request.path)} is YAML, but not Rasa's training data, which has a list under nlu; "
                "convert it to JSON Lines, or give --format text if it is prose"
            )
        for entry in entries.value:
            examples = _member(entry, "examples")
            if examples is None or _member(entry, "intent") is None or not examples.value:
                continue
            if examples.id == "scalar" and examples.style == "|":
                yield from self._block_items(examples)
            elif examples.id == "sequence" and not examples.flow_style:
                yield from map(self._list_item, examples.value)
            else:
                raise self._unreadable(examples)

    def _parsed(self) -> Any:
        # Imported late, since only this format needs it.
        from ruamel.yaml import YAML, YAMLError

        try:
            return YAML(typ="safe", pure=True).compose(self._source)
        except (YAMLError, RecursionError, ValueError, AssertionError, OverflowError) as error:
            mark = getattr(error, "problem_mark", None)
            number = self._first_number + (self._line_at(mark.index) if mark else 0)
            cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
            remedy = "mend it, or give --format text if it is prose"
            raise self._request.error(number, f"not one valid YAML document ({cause}); {remedy}") from None

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _block_items(self, node: Any) -> Iterator[_Item]:
        """`examples: |`, with one after a dash on each line."""
        for line in range(self._line_at(node.start_mark.index) + 1, self._line_at(node.end_mark.index)):
            if bullet := _BULLET.match(self.lines[line]):
                text = self.lines[line][bullet.end() :].rstrip()
                yield self._item(line, line + 1, self._starts[line] + bullet.end(), text, text, str)

    def _list_item(self, node: Any) -> _Item:
        """`- text:` with its metadata, or a bare string."""
        first = self._line_at(node.start_mark.index)
        bullet, scalar = _BULLET.match(self.lines[first]), _member(node, "text") or node
        if not bullet or scalar.id != "scalar":
            raise self._unreadable(node)
        end = self._end_of_indented(first, len(bullet[1]))
        start = scalar.start_mark.index
        # An alias's text is written somewhere else.
        if not self._starts[first] <= start < self._starts[end]:
            raise self._unreadable(node)
        if scalar.style not in ("|", ">"):
            if scalar.end_mark.index > self._starts[end]:
                raise self._unreadable(node)
            old = self._source[start : scalar.end_mark.index]
            return self._item(first, end, start, old, scalar.value, lambda text: _scalar(text, scalar.style))
        # The lines of a block are rewritten as they stand, with their indentation.
        start = self._starts[self._line_at(start) + 1]
        block = self._source[start : scalar.end_mark.index]
        text = block.strip()
        return self._item(first, end, start + block.index(text), text, text, str)

    def _end_of_indented(self, first: int, indent: int) -> int:
        """The end of the lines after `first` that are indented further."""
        end = first + 1
        for line in range(first + 1, len(self.lines)):
            if self.lines[line][: indent + 1].isspace():
                end = line + 1 if self.lines[line].strip() else end
            elif not self.lines[line].lstrip().startswith("#"):
                break
        return end

    def _item(self, first: int, end: int, start: int, old: str, text: str, spell: Callable[[str], str]) -> _Item:
        """`text` is written as `old` at `start`, and `spell` writes another text in the same way."""
        before = self._source[self._starts[first] : start]
        after = self._source[start + len(old) : self._starts[end]]
        marked = _Marked(text)

        def written(rewrite: Rewritten) -> str:
            return before + (spell(marked.with_entities(rewrite)) if rewrite.edits else old) + after

        return _Item(first, end, Example(self._first_number + first, marked.passage, written))

    def _unreadable(self, node: Any) -> InputError:
        number = self._first_number + self._line_at(node.start_mark.index)
        return self._request.error(number, "these examples are not one a line; list them under 'examples: |'")


class _Entity(NamedTuple):
    """`start:end` of the plain sentence is `written` with its annotation."""

    start: int
    end: int
    written: str


class _Marked:
    """An example as a plain sentence, so that the words beside an entity are judged by their real neighbours."""

    def __init__(self, text: str) -> None:
        self._entities = []
        removed = 0
        for found in _ENTITY.finditer(text):
            start = found.start() - removed
            self._entities.append(_Entity(start, start + len(found[1]), found[0]))
            removed += len(found[0]) - len(found[1])
        self.passage = Passage(_ENTITY.sub(r"\1", text), [(entity.start, entity.end) for entity in self._entities])

    def with_entities(self, rewrite: Rewritten) -> str:
        text = rewrite.text
        for start, end, written in reversed(self._entities):
            text = text[: rewrite.moved(start)] + written + text[rewrite.moved(end) :]
        return text


def _member(node: Any, key: str) -> Any:
    """The node under a key, or None."""
    if node is None or node.id != "mapping":
        return None
    return next((value for name, value in node.value if name.value == key), None)


def _scalar(text: str, style: str | None) -> str:
    """The text in that style if it reads back the same, and else as JSON writes it, which is YAML too."""
    if style == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    is_plain = not style and text.isprintable() and re.fullmatch(r"[^\W\d][^:#]*[ .!?][^:#]*", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)
