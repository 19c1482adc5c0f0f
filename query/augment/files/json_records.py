"""JSON Lines and JSON documents: where the examples are, and which string of each is its text."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ppdb.errors import InputError
from ppdb.io.files import label
from ppdb.io.json_lines import DECODER
from ppdb.io.tables import MAX_FIELDS, too_wide
from ppdb.query.augment.editing import Rewritten
from ppdb.query.augment.files.json_labels import TEXT_KEYS, Labels, UnmovableError
from ppdb.query.augment.files.json_source import Path, children, skip_space, with_values
from ppdb.query.augment.files.records import Example, Record, Request, Warn, find_name, fixed_example, text_line

# The keys under which a document lists its examples: SQuAD's, those of annotators for spaCy, and Rasa's old JSON's.
_LISTS = ("data", "paragraphs", "qas", "annotations", "rasa_nlu_data", "common_examples")
_MOST_WARNINGS = 10


def json_records(request: Request, lines: Iterable[tuple[int, str]], warn: Warn) -> Iterator[Record]:
    """A value a line. If the first doesn't end on its line, the file is read whole, as a document."""
    reader = _Reader(request, warn)
    rest = iter(lines)
    is_first = True
    for number, line in rest:
        if not line.strip():
            yield text_line(number, line)
            continue
        if is_first and not _is_complete(line):
            line = "\n".join(chain([line], (following for _, following in rest)))
        is_first = False
        # A list, so that nothing is written of a document that is refused.
        yield from list(reader.records(line, number))


def _is_complete(line: str) -> bool:
    """Whether more lines would make no difference to how it parses."""
    try:
        DECODER.decode(line)
    except json.JSONDecodeError as error:
        return error.pos < len(line.rstrip())
    except (ValueError, RecursionError):
        pass
    return True


class _Reader:
    def __init__(self, request: Request, warn: Warn) -> None:
        self._request, self._warn = request, warn
        self._warnings = 0
        # The text being read, and the number of the line that holds its offset `_counted`.
        self._source, self._number, self._counted = "", 1, 0

    def records(self, source: str, number: int) -> Iterator[Record]:
        """Those of one line, or of a document, which may be several values in a row as jq writes them."""
        self._source, self._number, self._counted = source, number, 0
        done = 0
        while done < len(source):
            start = skip_space(source, done)
            value, end = self._decoded(start)
            following = skip_space(source, end)
            is_last = following == len(source)
            after = source[end:following] + ("\n" if is_last else "")
            if self._text_path(value) is not None:
                yield Record(examples=[self._example(value, start, end, source[done:start], after)])
            else:
                for array, elements in self._arrays(value, start):
                    examples, last_end = self._elements(elements, array)
                    yield Record(source[done : array + 1], examples, separator=",")
                    done = last_end
                yield Record(source[done:end] + after)
            done = following

    def _decoded(self, start: int) -> tuple[Any, int]:
        try:
            return DECODER.raw_decode(self._source, start)
        except json.JSONDecodeError as error:
            offset, cause = error.pos, error.msg.lower().removesuffix(" at").removesuffix(" starting")
        except (ValueError, RecursionError):
            offset, cause = start, "too deep, or a number too long"
        remedy = "write each record as {…} on one line, or give one JSON document"
        raise self._request.error(self._line_at(offset), f"not a JSON object or array ({cause}); {remedy}")

    def _line_at(self, offset: int) -> int:
        """Offsets must come in order."""
        self._number += self._source.count("\n", self._counted, offset)
        self._counted = offset
        return self._number

    def _text_path(self, value: Any) -> Path | None:
        """Where an example has its text, or None if this is no example."""
        if isinstance(value, list):
            # spaCy's ["text", {"entities": ...}].
            return (0,) if len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], dict) else None
        if not isinstance(value, dict):
            return None
        # Label Studio keeps a task's own fields under "data", by any names.
        data = value["data"] if isinstance(value.get("data"), dict) else {}
        for name in [self._request.field] if self._request.field else TEXT_KEYS:
            for path, fields in (((), value), (("data",), data)):
                keys = [key for key, field in fields.items() if isinstance(field, str)]
                if (place := find_name(keys, name)) is not None:
                    return (*path, keys[place])
        prose = [key for key, field in data.items() if isinstance(field, str) and " " in field]
        is_task = "annotations" in value or "predictions" in value
        return ("data", prose[0]) if is_task and len(prose) == 1 and not self._request.field else None

    def _arrays(self, value: Any, start: int, depth: int = 0) -> Iterator[tuple[int, list[Any]]]:
        """Each array of examples within a value that is no example itself, and where it is written."""
        if isinstance(value, list) and (not value or any(self._text_path(one) is not None for one in value)):
            yield start, value
            return
        inner = children(self._source, start) if isinstance(value, list | dict) and depth < 2 * len(_LISTS) else []
        if isinstance(value, dict):
            inner = [child for child in inner if child.key in _LISTS and _may_list_examples(child.key, value)]
        if not inner:
            raise self._no_text(value, start)
        for child in inner:
            yield from self._arrays(value[child.key], child.start, depth + 1)

    def _elements(self, elements: list[Any], array: int) -> tuple[list[Example], int]:
        """An array's examples, each with the space around it but no comma, and where the last of them ends."""
        examples: list[Example] = []
        done = array + 1
        for element, (_, start, end) in zip(elements, children(self._source, array)):
            is_last = len(examples) == len(elements) - 1
            comma = end if is_last else skip_space(self._source, end)
            examples.append(self._example(element, start, end, self._source[done:start], self._source[end:comma]))
            done = end if is_last else comma + 1
        return examples, done

    def _example(self, value: Any, start: int, end: int, before: str, after: str) -> Example:
        path = self._text_path(value)
        if path is None:
            raise self._no_text(value, start)
        number, source = self._line_at(start), self._source[start:end]
        if len(value) > MAX_FIELDS:
            raise too_wide(self._request.path, number)
        try:
            labels = Labels(value, path)
        except UnmovableError as error:
            self._warn_of(number, error)
            return fixed_example(number, error.text, before + source + after)

        def written(rewrite: Rewritten) -> str:
            changed = with_values(source, labels.changes(rewrite), source.isascii()) if rewrite.edits else source
            return before + changed + after

        return Example(number, labels.passage, written)

    def _warn_of(self, number: int, error: UnmovableError) -> None:
        self._warnings += 1
        if self._warnings <= _MOST_WARNINGS:
            more = ", and no more such examples are reported" if self._warnings == _MOST_WARNINGS else ""
            self._warn(f"{label(self._request.path)}, line {number}: {error}, so its text is left as it is{more}")

    def _no_text(self, value: Any, start: int) -> InputError:
        keys = ", ".join(repr(key[:30]) for key in list(value)[:10]) if isinstance(value, dict) else ""
        remedy = f"give --field one of its keys that holds text ({keys})" if keys else "give objects with a text each"
        name = self._request.field or TEXT_KEYS[0]
        return self._request.error(
            self._line_at(start), f"JSON of an unknown kind, with no text under {name!r}; {remedy}"
        )


def _may_list_examples(key: Any, parent: dict[str, Any]) -> bool:
    """The annotations of a task whose text was not found are labels, though they may have a "text" too."""
    if key == "annotations":
        return isinstance(parent[key], list) and bool(parent[key]) and isinstance(parent[key][0], list)
    return isinstance(parent[key], dict if key == "rasa_nlu_data" else list)
