"""Read a user's ionizing spectrum from a text file."""

import re
from pathlib import Path

import numpy as np

from ..parameters import Array
from .columns import read_cells
from .sheets import read_text

_EXPECTED = "A spectrum is two columns of text: the wavelength in Angstrom, and F_nu in any unit."
_NUMBER = r'[+-]?[.,]?\d[-+\d.,ed]*"?'
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # but not a spreadsheet's error
#: Two numbers, or one and a separator: a first row that is damaged must not pass for a title.
_ROW = re.compile(rf'(?i)[\s"|]*({_NUMBER}|nan|inf)[\s,;|"]+{_NUMBER}(\W|$)|.*[,;|\t][ "]*{_NUMBER}\W*$')
_FLUX_FIRST = re.compile(r"(?i)\W*(flux|[fl]_?nu)\b.*(wave|lambda)")
_OTHER_UNITS = re.compile(
    r"(?<![a-z])(?:[fl][_ \\]*(?:lam|λ)\w*|(?:nu|ν)[ _*]*[fl][_ \\]*(?:nu|ν)|log\w*"
    r"|nm|[uµμ]m|microns?|ryd\w*|k?ev|freq\w*"
    r"|(?:a|aa|å|ang\w*)(?:\^|\*\*)?[{(]?-1)(?![a-z])|/ ?(?:a|aa|å|ang\w*)(?![a-z])",
    re.IGNORECASE,
)


def _columns(text: str) -> tuple[Array, Array]:
    lines = [line for line in text.splitlines() if line.strip(' \t,;|"')]
    start = next((i for i, line in enumerate(lines) if _ROW.match(_COMMENT.sub("", line))), None)
    if start is None:
        raise ValueError(f"No row of numbers was found. {_EXPECTED}")
    heading = [line for line in lines[:start] if "unit:" in line] + lines[max(start - 2, 0) : start]
    if other := _OTHER_UNITS.search("\n".join(heading)):
        raise ValueError(f"The header says {other[0]!r}. {_EXPECTED} Convert it, or if it is so, reword the header.")
    body = [row for line in lines[start:] if (row := _COMMENT.sub("", line).replace('"', "").strip(" \t,;|"))]
    delimiter = r"[;|\s]+" if re.search(r"\d(\s*[;|]\s*|\s+)[-+.\d]", body[0]) else r"\s*,\s*"
    rows = [re.split(delimiter, row) for row in body]
    if odd := next((row for row in rows if len(row) != 2), None):
        raise ValueError(f"The row {' '.join(odd)[:60]!r} has {len(odd)} values. {_EXPECTED}")
    columns = list(np.array(rows, np.dtypes.StringDType()).T[:: -1 if any(map(_FLUX_FIRST.match, heading)) else 1])
    wave, lnu = (read_cells(column, name, columns) for column, name in zip(columns, ("wave", "F_nu"), strict=True))
    if unreadable := wave.unreadable | lnu.unreadable:
        raise ValueError(unreadable[min(unreadable)])
    return wave.values, lnu.values


def read_spectrum(path: Path) -> tuple[Array, Array]:
    """``(wave, lnu)``, from the two columns below any title and header. A header that names other units is refused."""
    try:
        return _columns(read_text(path))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
