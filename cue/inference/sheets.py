"""From a file or a table in memory to named columns. Nothing here knows what the columns mean."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..parameters import Array

if TYPE_CHECKING:
    from astropy.table import Table

MAX_BYTES = 10**9
_DELIMITERS = ("\t", ";", "|", ",", " ")
_SIGNATURES = {
    b"SIMPLE  =": "fits", b"# %ECSV": "ascii.ecsv", b"<VOTABLE": "votable", b"Byte-by-byte Description": "ascii.cds",
}  # fmt: skip
_REFUSED = {b"PK\x03\x04": "a workbook or an archive", b"\x1f\x8b\x08": "compressed", b"\\begin{tab": "LaTeX"}
_NUMBER = re.compile(r"[<~+\-−]?\s*(\d+[.,]?\d*|[.,]\d+)([edED][+-]?\d+)?")
_QUOTED = re.compile(r'(?<![^\n,;\t|])"(?:[^"]|""){0,2000}"(?![^\n,;\t|])')
_RULE = re.compile(r"[\s\-—–=_+|;,:\"]*")


@dataclass
class Sheet:
    """A table whose columns are fetched only when they are wanted."""

    names: list[str]
    #: From column numbers to their values: text, or numbers with NaN for what is masked.
    take: Callable[[Sequence[int]], list[Array]]
    units: dict[int, str] = field(default_factory=dict)
    descriptions: dict[int, str] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)
    #: What is wrong with a row as a whole, once it has been fetched.
    broken: dict[int, str] = field(default_factory=dict)


def _from_table(table: Table) -> Sheet:
    def values(column: Any) -> Array:
        data: Any = np.ma.asarray(getattr(column, "value", column))
        if data.ndim != 1:
            raise ValueError(f"The column {column.info.name!r} holds several values per row.")
        return data.astype(float).filled(np.nan) if data.dtype.kind == "f" else data.astype(str).filled("")

    columns = list(table.itercols())
    return Sheet(
        list(table.colnames),
        lambda wanted: [values(columns[i]) for i in wanted],
        {i: str(column.unit) for i, column in enumerate(columns) if getattr(column, "unit", None) is not None},
        {i: column.info.description for i, column in enumerate(columns) if column.info.description},
        {str(key).lower(): value for key, value in table.meta.items()},
    )


def _from_mapping(mapping: Mapping[Any, Any]) -> Sheet:
    """Columns by name, or ``{line: (flux, error)}`` for one object."""
    from astropy.table import Table

    if mapping and all(isinstance(value, tuple) and len(value) == 2 for value in mapping.values()):
        flux, error = ([str(item) for item in column] for column in zip(*mapping.values(), strict=True))
        mapping = {"line": list(mapping), "flux": flux, "error": error}
    return _from_table(Table({str(name): np.atleast_1d(values) for name, values in mapping.items()}))


def _split(lines: Sequence[str], delimiter: str) -> Iterator[list[str]]:
    tidy = (line.replace("\t", " ").strip() for line in lines) if delimiter == " " else lines
    return csv.reader(tidy, delimiter=delimiter, skipinitialspace=True)


def _fields(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(_split([line], delimiter), [])]


def _is_comment(line: str) -> bool:
    return line.lstrip('";').lstrip().startswith(("#", "%")) and not line.startswith(";#N/A")


def _has_numbers(cells: Sequence[str]) -> bool:
    return any(
        _NUMBER.match(cell) and _NUMBER.fullmatch(cell.partition("±")[0].partition("+/-")[0].strip()) for cell in cells
    )


def _find_header(lines: list[str], knows: Callable[[str], bool], expected: str) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter and the names: the line with the most known names that fits the rows."""
    plain = list(islice((i for i, line in enumerate(lines) if not _is_comment(line)), 60))
    found = []
    for delimiter in _DELIMITERS:
        cells = {i: _fields(lines[i], delimiter) for i in plain}
        for i in range(max(0, min(plain, default=0) - 2000), max(plain, default=0)):
            text = re.sub(r"^;?\s*[#%]+ *", "", lines[i])
            names = _fields(text, delimiter) if delimiter == " " or delimiter in text else []
            if len(names) < 2 or any(re.fullmatch(r"[+-]?\d*[.,]\d+([eE].*)?", name) for name in names):
                continue
            rows = [row for j, row in cells.items() if j > i and _has_numbers(row)]
            skipped = any(j < i and len(row) == len(names) and _has_numbers(row) for j, row in cells.items())
            if not skipped and (known := sum(map(knows, names))) > (not rows):
                gaps = [len(row) - len(names) for row in rows] or [-1]
                fits = 0 in gaps or (min(gaps) > 0 and (delimiter == " " or max(gaps) == 1))
                found.append(((fits, known, 0 in gaps, i in plain, -i if i in plain else i), i, delimiter, names))
    if not found:
        raise ValueError(f"No header with rows of numbers below it was found. {expected}")
    (fits, *_), start, delimiter, names = max(found, key=lambda entry: entry[0])
    if not fits:
        raise ValueError(
            f"The header has {len(names)} names separated by {delimiter!r}, but no row has as many numbers. "
            "Use one separator throughout."
        )
    return start, delimiter, names


def _from_text(text: str, knows: Callable[[str], bool], expected: str) -> Sheet:
    text = _QUOTED.sub(lambda cell: cell[0].replace("\n", " "), text) if '"' in text else text
    lines = [line for line in text.split("\n") if not _RULE.fullmatch(line.lstrip("#"))]
    start, delimiter, names = _find_header(lines, knows, expected)
    header = lines[start].strip()
    body = [line for line in lines[start + 1 :] if not _is_comment(line) and line.strip() != header]
    units = []
    if not _has_numbers(first := _fields(body[0], delimiter)) and not any(map(knows, first)):
        in_units = any(re.search(r"erg|W|Jy|deg|nm|Ang|mag|10-|K|s-1|/", cell) for cell in first)
        units = _fields(body.pop(0), delimiter) if in_units and len(first) == len(names) else []
    sample = list(_split(body[:50], delimiter))
    labelled = delimiter == " " and re.match(r"line|label|ion", names[0].lower())
    if not labelled and all(len(row) == len(names) + 1 and row[-1].strip() for row in sample):
        names = ["", *names]  # the rows' labels have no name, as pandas and R write them
    broken: dict[int, str] = {}

    def mended(number: int, row: list[str]) -> list[str]:
        surplus = len(row) - len(names)
        if labelled and surplus > 0 and re.fullmatch(r".*(\D|\D ?\d{3,5}(\.\d+)?)", " ".join(row[: surplus + 1])):
            return [" ".join(row[: surplus + 1]), *row[surplus + 1 :]]  # a label with spaces in it
        if any(map(str.strip, row[len(names) :])) or (surplus < 0 and delimiter == " "):
            broken[number] = f"a row has {len(row)} values under {len(names)} names: {body[number][:60]!r}"
        return row + [""] * -surplus

    def take(wanted: Sequence[int]) -> list[Array]:
        cells: list[str] = []
        for number, row in enumerate(_split(body, delimiter)):
            cells += map((row if len(row) == len(names) else mended(number, row)).__getitem__, wanted)
        if len(cells) != len(body) * len(wanted):
            raise ValueError("A quotation mark is never closed.")
        return list(np.strings.strip(np.array(cells, np.dtypes.StringDType())).reshape(len(body), -1).T)

    comments = [line for line in lines if line.startswith("#")]
    described = {part[1]: part[3] for line in comments if len(part := line.split("\t")) > 3 and part[0] == "#Column"}
    meta = dict(re.findall(r"(?m)^#(id|redshift):(\S+)", "\n".join(comments)))
    descriptions = {i: described[name] for i, name in enumerate(names) if name in described}
    return Sheet(names, take, {i: unit for i, unit in enumerate(units) if unit}, descriptions, meta, broken)


def _start(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"The file is larger than {MAX_BYTES / 1e9:g} GB. Keep only the columns needed, or split it.")
    with path.open("rb") as file:
        return file.read(4096)


def read_text(path: Path) -> str:
    """The text of a file that should hold a table."""
    start = _start(path)
    for signature, kind in _REFUSED.items():
        if start.startswith(signature) or (kind == "LaTeX" and signature in start):
            raise ValueError(f"The file is {kind}. Save the table as CSV, with a plain number in each cell.")
    try:
        return path.read_text(encoding="utf-8-sig").replace("\xa0", " ")
    except UnicodeDecodeError:
        raise ValueError("The file is not UTF-8 text. Save it as 'CSV UTF-8'.") from None


def _from_file(path: Path, knows: Callable[[str], bool], expected: str) -> Sheet:
    start = _start(path)
    for signature, kind in _SIGNATURES.items():
        if signature in start:
            from astropy.table import Table
            from astropy.utils.exceptions import AstropyWarning

            with warnings.catch_warnings(action="ignore", category=AstropyWarning):
                return _from_table(Table.read(path, format=kind))
    try:
        return _from_text(read_text(path), knows, expected)
    except csv.Error as error:
        raise ValueError(f"The file is not a table: {error}.") from None


def open_sheet(source: Any, knows: Callable[[str], bool], expected: str) -> Sheet:
    """Open a path, an astropy Table, a DataFrame or a dict.

    ``knows`` tells a header's names from a title's words, and ``expected`` tells a user what a header should hold.
    """
    if hasattr(source, "itercols"):
        return _from_table(source)
    if isinstance(source, Mapping):
        return _from_mapping(source)
    if hasattr(source, "reset_index"):
        named = source.index.name is not None or source.index.dtype.kind not in "iu"
        frame = source.reset_index() if named else source
        return _from_mapping({name: values.to_numpy(na_value=np.nan) for name, values in frame.items()})
    sheet = _from_file(Path(source), knows, expected)
    sheet.meta.setdefault("id", Path(source).stem)
    return sheet
