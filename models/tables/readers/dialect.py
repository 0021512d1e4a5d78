"""Bytes of delimited text -> UTF-8 with plain line ends, and its separator."""

import codecs
import re
from collections import Counter

import charset_normalizer

from models.errors import InputError
from models.tables.headers import is_unit
from models.tables.readers.head import WINDOW_ROWS
from models.tables.reading import SEPARATORS, ReadOptions

ONE_COLUMN = "\x1f"
"""The separator of a file that has none."""

_SAMPLE_BYTES = 2**21
_NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?")
_QUOTED = re.compile(r'"[^"]*"')
_COMMA_NUMBER = re.compile(r"[+-]?\d+(?:,\d+(?:[eE][+-]?\d+)?)?")


def as_utf8(data: bytes) -> bytes:
    if not data.isascii() or b"\0" in data[:4]:
        match = charset_normalizer.from_bytes(
            data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
        ).best()
        if match is None:
            raise InputError("is not text in UTF-8, UTF-16 or Windows-1252, nor any format that is read here")
        data = data.removeprefix(codecs.BOM_UTF8) if match.encoding == "utf_8" else str(match).encode()
    top = data[:65_536]
    if len(re.findall(rb"[\0-\x08\x0e-\x19]", top)) > 8 + len(top) // 20:
        raise InputError("is not delimited text, xlsx, Parquet, npy, npz, TDMS or UFF")
    if b"\r" in top and top.count(b"\r") > top.count(b"\r\n") + top.endswith(b"\r"):
        data = (
            re.sub(rb"\r+\n?", b"\n", data)
            if b"\r\r\n" in top
            else data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        )
    return data


def top_lines(data: bytes) -> list[bytes]:
    lines = data[:_SAMPLE_BYTES].split(b"\n", WINDOW_ROWS)
    return lines[:-1] if len(lines) > WINDOW_ROWS or (len(data) > _SAMPLE_BYTES and len(lines) > 1) else lines


def find_separator(data: bytes, options: ReadOptions) -> str:
    text = _QUOTED.sub(_stand_in, b"\n".join(top_lines(data)).decode(errors="replace"))
    lines = [line.strip(" \r") for line in text.split("\n") if line.strip()]
    if not lines:
        raise InputError("is empty")
    if options.separator:
        return SEPARATORS[options.separator]
    # Titles and metadata stand at the top and may be written any way, so the lower half decides.
    body = lines[len(lines) // 2 :][-100:]
    likely = [sign for sign in "\t;|," if 2 * sum(sign in line for line in body) >= len(body)]
    best = max(likely, key=lambda sign: (_share_in_numbers(body, sign), _evenness(lines, sign)), default="")
    if best in ("", ",") and _is_spaced(lines, body, best):
        return " "
    if best == "," and _is_one_column(lines, options):
        return ONE_COLUMN
    # A table of a few short rows may have its separator in the header alone.
    return best or next(
        (sign for sign in "\t;|" if sign in lines[0]), "," if _is_sparse(lines) else ONE_COLUMN
    )


def _stand_in(quoted: re.Match[str]) -> str:
    """A quoted cell, with nothing in it that could pass for a separator."""
    if quoted[0].count("\n") > 5:
        return quoted[0]
    return "0" if _NUMBER.fullmatch(quoted[0][1:-1]) else "x"


def _is_sparse(lines: list[str]) -> bool:
    return "," in lines[0] and any("," in line and not _COMMA_NUMBER.fullmatch(line) for line in lines[1:])


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else line.split(separator)


def _share_in_numbers(lines: list[str], separator: str) -> float:
    """How many of the digits end up in cells that are numbers."""
    cells = [cell.strip() for line in lines for cell in _split(line, separator)]
    digits = [sum(map(str.isdigit, cell)) for cell in cells]
    clean = sum(count for cell, count in zip(cells, digits, strict=True) if _is_number(cell))
    return round(clean / max(1, sum(digits)), 1)


def _is_number(cell: str) -> bool:
    cell = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", cell)
    return bool(_NUMBER.fullmatch(cell)) and cell[-1] != "," and min(cell.count(","), cell.count(".")) < 2


def _evenness(lines: list[str], separator: str) -> int:
    counts = Counter(len(_split(line, separator)) for line in lines)
    return max((count for width, count in counts.items() if width > 1), default=0)


def _is_spaced(lines: list[str], body: list[str], rival: str) -> bool:
    if 2 * _evenness(body, " ") < len(body):
        return False
    share = _share_in_numbers(body, " ")
    if rival:
        return share > _share_in_numbers(body, rival)
    grouped = all(re.fullmatch(r"[+-]?\d{1,3}(\s\d{3})*([.,]\d+)?", line) for line in body)
    if grouped and len(lines[0].split()) != len(body[-1].split()):
        return False
    return share > 0 or _evenness(lines, " ") == len(lines)


def _is_one_column(lines: list[str], options: ReadOptions) -> bool:
    """Whether lines such as 12,5 are one number each."""
    first = next((index for index, line in enumerate(lines) if _COMMA_NUMBER.fullmatch(line)), len(lines))
    numbers = [line for line in lines[first:] if re.match(r"[+-]?[\d,]", line)]
    grouped = re.compile(r"[+-]?\d{1,3}(?:(?:\.\d{3})+,|(?:,\d{3})+\.)\d+")
    if not numbers or not all(_COMMA_NUMBER.fullmatch(line) or grouped.fullmatch(line) for line in numbers):
        return False
    if first:
        names = lines[first - 1].split(",")
        return len(names) == 1 or (len(names) == 2 and not is_unit(names[0]) and _is_lone_unit(names[1]))
    if options.decimal:
        return options.decimal == "comma"
    if any(re.search(r",0\d|^-0,|^[^,]*$|[eE]", line) for line in numbers):
        return True
    raise InputError(
        f"has no header, and {numbers[0]!r:.40} may be one number or two; give decimal=comma or separator=comma"
    )


def _is_lone_unit(cell: str) -> bool:
    """As in `Force, kN`; in `time,g` the second is the name of a column."""
    return cell.startswith(" ") and len(cell.strip()) > 1 and is_unit(cell) and "c" not in cell


def without_alignment(data: bytes) -> bytes:
    """One space between cells, with quotes around the names that hold spaces themselves."""
    lines = top_lines(data)
    rows = [line for line in lines if line.strip()]
    width = Counter(len(_tokens(line)) for line in rows[len(rows) // 2 :]).most_common(1)[0][0]
    for line in [line for line in dict.fromkeys(rows) if len(_tokens(line)) > width and b'"' not in line][
        :20
    ]:
        bare = line.strip().removeprefix(b"#").strip()
        for cells in (re.split(rb"\s{2,}", bare), re.split(rb"\s+(?![\s(\[])", bare), bare.split()):
            if len(cells) == width and re.search(rb"[A-Za-z]{2}", bare):
                data = data.replace(line + b"\n", b" ".join(b'"' + cell + b'"' for cell in cells) + b"\n")
                break
    if re.search(rb"\d\d \d\d?:\d\d", rows[-1]) and any(
        len(_tokens(line)) == width - 1 for line in rows[:-1]
    ):
        data = re.sub(rb"(?<=\d\d) (?=\d\d?:\d\d)", b"T", data)
    return _squeezed(data)


def _tokens(line: bytes) -> list[bytes]:
    return re.findall(rb'"[^"]*"|\S+', line)


def _squeezed(data: bytes) -> bytes:
    for run in (b" " * 8, b"   ", b"  ", b"  "):
        while run in data:
            data = data.replace(run, b" ")
    return data.replace(b"\n ", b"\n").replace(b" \r", b"\r").replace(b" \n", b"\n").strip(b" ")
