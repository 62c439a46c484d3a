"""What a column holds, from its name, and the numbers in its cells.

A name is understood only if every part of it is known, so an equivalent width, a ratio or a continuum level
can never pass for a flux.
"""

import re
import warnings
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..labels import AmbiguousLineError, find
from ..parameters import Array

_WORDS = {
    "flux": "flux fluxes flx f i int intensity lum luminosity l obs observed corr corrected dered profile intg gauss",
    "error": "error errors err erro e unc uncert uncertainty ferr fluxerr std stddev",
    "sigma": "sigma sig 1sigma",  # an error beside a flux, but a line's width beside its name
    "ivar": "ivar",
    "limit": "upperlimit uplim limit lim ul",
    "side": "lo low lower minus down hi high upper plus up",
    "filler": "line is",
}
_KIND = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_ANY = "|".join(sorted(_KIND, key=len, reverse=True))
_AFFIXES = (
    ("before", re.compile(rf"(?P<word>{_ANY})[\W_]*?(?P<rest>[\w[(].*)", re.IGNORECASE)),
    ("before", re.compile(r"(?P<word>[ef])(?P<rest>.+)", re.IGNORECASE)),
    ("after", re.compile(rf"(?P<rest>.+?)[ _.(-]*(?P<word>{_ANY})\)?", re.IGNORECASE)),
)
_UNIT = re.compile(r"\s*[\[(]([^[\]]*(?:erg|W\b|Jy|Lsun|10\^|1e-|Å|Ang|km)[^[\]]*)[\])]$")
_KEYS = {
    "object": "object objectid objectname obj objid id name galaxy galaxyname galaxyid galname galnum source "
    "sourceid sourcename target targetid specobjid region",
    "line": "line lines linename lineid linelabel label emissionline ion species transition",
    "wave": "wave wavelength lambda wav linewav linewave wl restwave restwavelength lambdarest waverest",
    "redshift": "z redshift zspec specz",
    "group": "grouplabel",
}
_KEY = {word: key for key, words in _KEYS.items() for word in words.split()}
_NOT_A_FLUX = re.compile(r"(?i)^(equivalent width|log|continuum|fwhm)|(?<![a-z])(ew|eqw|cont|fwhm|ratio)(?![a-z])")
_MISSING = re.compile(r"(?i)[-–—.…*?]*|nan|#?n/?a|null|none|\\?nodata|nd|indef|[+-]?inf")
_TRUE, _FALSE = (("1", "1.0", "true", "t", "yes", "y", "<", "<="), ("0", "0.0", "false", "f", "no", "n", "", "nan"))


class Column(NamedTuple):
    """A column of measurements."""

    #: The line, or ``""`` in a table with a row per line.
    label: str
    #: ``flux``, ``error``, ``sigma``, ``ivar`` or ``limit``.
    role: str
    #: The words that tell one set of flux columns from another.
    family: frozenset[tuple[str, str]]


def split_unit(name: str) -> tuple[str, str]:
    """``flux (erg/s)`` as ``("flux", "erg/s")``."""
    match = _UNIT.search(name)
    return (name[: match.start()], match[1]) if match else (name, "")


def readings(unit: str) -> list[Any]:
    """The astropy units that a text could mean, in the usual notation or in VizieR's."""
    from astropy.units import Unit, UnitsWarning, UnrecognizedUnit

    with warnings.catch_warnings(action="ignore", category=UnitsWarning):
        units = [Unit(unit, format=form, parse_strict="silent") for form in ("generic", "cds")]
    return [unit for unit in units if not isinstance(unit, UnrecognizedUnit)]


def key_of(name: str) -> str | None:
    """``object``, ``line``, ``wave``, ``redshift`` or ``group``, if the name says so."""
    return _KEY.get(re.sub(r"[\W_]", "", re.sub(r"\s*[(\[].*", "", name).lower()))


def is_other_quantity(*texts: str) -> bool:
    """Whether a name or a description speaks of something that is not a flux."""
    return any(_NOT_A_FLUX.search(text) for text in texts)


def is_label(text: str) -> bool:
    """Whether a text names a line, or an ion with several."""
    try:
        return bool(find(text))
    except AmbiguousLineError:
        return True


def _column(label: str, words: list[tuple[str, str]]) -> Column | None:
    kinds = {_KIND[word] for _, word in words}
    roles = kinds & {"error", "sigma", "ivar", "limit"}
    if not roles and "side" in kinds:
        roles = {"limit"} if not label and {word for _, word in words} & {"up", "upper"} else {"?", "!"}
    if len(roles) > 1 or not (label or roles or "flux" in kinds):
        return None
    return Column(label, roles.pop() if roles else "flux", frozenset(w for w in words if _KIND[w[1]] == "flux"))


@lru_cache(4096)
def line_column(name: str) -> Column | None:
    """A column that is named after a line, such as ``h_alpha_flux_err`` or ``e_F3727``."""
    name = split_unit(name)[0].strip()
    if name.startswith("l_") and (limited := line_column(name[2:])) and not re.match(r"l_h_?[a-z]+$", name):
        return limited._replace(role="limit")  # VizieR's flag
    queue: list[tuple[str, list[tuple[str, str]]]] = [(name, [])] if len(name) < 80 else []
    for text, words in queue:
        if is_label(text):
            return _column(text, words)
        for side, pattern in _AFFIXES if len(words) < 4 else ():
            if match := pattern.fullmatch(text):
                queue.append((match["rest"].strip("_ "), [*words, (side, match["word"].lower())]))
    return None


def value_column(name: str) -> Column | None:
    """A column of a table with a row per line, such as ``flux`` or ``line_lum_unc``."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", split_unit(name)[0]).lower())
    words = [word for word in words if not re.fullmatch(r"(1|3)?(sigma)?", word) or word == words[-1]]
    return _column("", [("", word) for word in words]) if words and set(words) <= set(_KIND) else None


def knows(name: str) -> bool:
    """Whether a name belongs in the header of a line table."""
    return bool(key_of(name) or value_column(name) or line_column(name))


class Cells(NamedTuple):
    """The numbers of a column, with NaN for what is missing."""

    values: Array
    #: From cells such as ``1.2 ± 0.1``.
    errors: Array
    #: From cells such as ``< 1.2``.
    limits: Array
    #: The rows that hold no number, and why.
    unreadable: dict[int, str]


def _decimal_commas(texts: list[str]) -> bool:
    """Whether the commas in these numbers are decimal marks, and could not be anything else."""
    with_comma = [text for text in texts if "," in text]
    doubtful = all(re.fullmatch(r"\D*[1-9]\d{0,2}(,\d{3})+", text) for text in with_comma)
    return not doubtful and not any(re.search(r"\d\.\d", text) for text in texts)


def read_cells(column: Array, name: str, context: list[Array]) -> Cells:
    """Read a column. ``context`` is all the table's columns of numbers, which show what a comma means."""
    cells = Cells(np.full(len(column), np.nan), np.full(len(column), np.nan), np.zeros(len(column), bool), {})
    try:
        cells.values[:] = column if column.dtype.kind == "f" else np.where(column == "", "nan", column).astype(float)
    except ValueError:
        commas = _decimal_commas([str(text) for other in context for text in other[:1000]])
        for row, text in enumerate(column.tolist()):
            plain = text.strip().lower().replace("−", "-").replace(",", "." if commas else ",")
            plain = re.sub(r"(?<=\d),(?=\d{3}(,\d{3})*\.\d)", "", plain)  # 1,300.5
            if _MISSING.fullmatch(plain):
                continue
            cells.limits[row] = plain.startswith(("<", "≤"))
            flux, *error = re.split(r"±|\+/?-", re.sub(r"(?<=\d)d(?=[+-]?\d)", "e", plain.lstrip("<≤=")), maxsplit=1)
            try:
                cells.values[row], cells.errors[row] = float(flux), float(error[0]) if error else np.nan
            except ValueError:
                hint = " Write numbers with a decimal point and no commas." if "," in text else ""
                cells.unreadable[row] = f"{text[:40]!r} in the column {name!r} is not a number.{hint}"
    cells.values[np.isinf(cells.values)] = np.nan
    return cells


def as_flags(column: Array) -> Array | None:
    """A column of yes and no as booleans, or ``None`` if it holds anything else."""
    texts = np.strings.lower(np.strings.strip(column.astype(np.dtypes.StringDType())))
    return np.isin(texts, _TRUE) if np.isin(texts, _TRUE + _FALSE).all() else None
