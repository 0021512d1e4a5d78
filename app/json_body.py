"""JSON text -> request fields, with its size judged before it is parsed."""

import re
from typing import Any

import numpy as np
from pydantic_core import from_json

from models.arrays import Array
from models.compiled import compiled
from models.errors import InputError
from models.limits import LimitName, Limits

_BOM = b"\xef\xbb\xbf"
# An export may open with a bracket too, as in "[Header]".
looks_like_json = re.compile(rb'(?:\xef\xbb\xbf)?\s{0,4096}(?:\{|\[\s{0,4096}[][{"0-9-])').match
_QUOTE, _BACKSLASH, _COMMA, _OPEN, _CLOSE = b'"\\,{}'
_BRACKET_TO_BRACE = 0x20
_BLOCK_BYTES = 128


@compiled()
def _commas_in_block(text: Array, start: int) -> int:
    """-1 if the block holds a quote or a bracket. In bytes and without branches, so it vectorises."""
    commas = marks = np.uint8(0)
    for offset in range(_BLOCK_BYTES):
        byte = text[np.uint64(start + offset)]
        folded = np.uint8(byte | _BRACKET_TO_BRACE)
        commas = np.uint8(commas + np.uint8(byte == _COMMA))
        marks = np.uint8(marks | np.uint8((byte == _QUOTE) | (folded == _OPEN) | (folded == _CLOSE)))
    return -1 if marks else int(commas)


@compiled()
def _end_of_string(text: Array, position: int) -> int:
    position += 1
    while position < len(text) and text[position] != _QUOTE:
        position += 1 + (text[position] == _BACKSLASH)
    return position


@compiled()
def _shape(text: Array, max_depth: int) -> tuple[int, int, int, int]:
    """The deepest nesting, the longest list, the most lists in one, and the count of all values.

    Stops once past `max_depth`.
    """
    opened_at, lists_in = np.zeros(max_depth + 1, np.int64), np.zeros(max_depth + 1, np.int64)
    depth = deepest = commas = longest = most_lists = values = position = bytewise_until = 0
    while position < len(text):
        if bytewise_until <= position <= len(text) - _BLOCK_BYTES:
            in_block = _commas_in_block(text, position)
            if in_block >= 0:
                commas, position = commas + in_block, position + _BLOCK_BYTES
                continue
            bytewise_until = position + _BLOCK_BYTES
        byte = text[position]
        commas += byte == _COMMA
        if byte == _QUOTE:
            position = _end_of_string(text, position)
        elif byte | _BRACKET_TO_BRACE == _OPEN:
            if depth == max_depth:
                return depth + 1, longest, most_lists, values
            opened_at[depth] = commas
            lists_in[depth] += byte != _OPEN
            depth += 1
            deepest, lists_in[depth] = max(deepest, depth), 0
        elif byte | _BRACKET_TO_BRACE == _CLOSE and depth:
            most_lists = max(most_lists, lists_in[depth] * (byte != _CLOSE))
            depth -= 1
            length = commas - opened_at[depth] + 1
            longest, values, commas = max(longest, length), values + length, opened_at[depth]
        position += 1
    return deepest, max(longest, commas), most_lists, values + commas


def parse(text: bytes, limits: Limits, list_limit: LimitName, field: str = "") -> Any:
    """NaN and Infinity are read, since LabVIEW writes them; each field decides what they mean."""
    depth, longest, most_lists, values = _shape(np.frombuffer(text, np.uint8), limits.max_json_depth)
    limits.check("json_depth", depth, field)
    limits.check(list_limit, longest, field)
    if list_limit == "samples":  # Beside a signal, a matrix has a row for each node.
        limits.check("nodes", most_lists, field)
    limits.check("json_values", values, field)
    try:
        return from_json(text.removeprefix(_BOM))
    except ValueError as error:
        raise InputError(f"is not valid JSON: {error}", field or "body") from None


def as_fields(document: Any, limits: Limits) -> dict[str, Any]:
    """An object stands as it is; an array of rows becomes columns, with null where a row lacks a key."""
    if isinstance(document, dict):
        return document
    if not isinstance(document, list) or not document:
        raise InputError("must be an object of fields, or an array with an object for each row", "body")
    if set(map(type, document)) != {dict}:
        row = next(row for row, cells in enumerate(document, 1) if not isinstance(cells, dict))
        raise InputError("each row of an array must be an object of fields", "body", row)
    keys = [*document[0], *sorted(set().union(*document).difference(document[0]))]
    limits.check("columns", len(keys))
    limits.check("json_values", len(keys) * len(document))
    return {key: [cells.get(key) for cells in document] for key in keys}
