"""Measured lines: of one object, and of a catalogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TextIO, overload

import numpy as np

from ..labels import name_of, resolve
from ..parameters import Array


def as_text(value: str) -> str:
    """A user's text, kept from becoming a formula in a spreadsheet."""
    return "'" + value if re.match(r"[=+\-@\t\r]", value) and not re.fullmatch(r"[+-][\d.]+", value) else value


def as_cell(value: str) -> str:
    """:func:`as_text`, quoted for a CSV file where it must be."""
    text = as_text(value)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text


@dataclass(frozen=True, eq=False)
class Observation:
    """The lines of one object, all in one unit."""

    name: str
    #: Cloudy labels; a blend joins its members with ``+``. Any spelling may be given.
    lines: tuple[str, ...]
    #: For an upper limit, the limit.
    flux: Array
    #: 1 sigma.
    error: Array
    upper_limit: Array = False  # type: ignore[assignment]
    #: What turns a flux into erg/s, if that is known.
    to_luminosity: float | None = None
    #: Why the object's row could not be read, if it could not.
    problem: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "lines", tuple(name_of(resolve(line)) for line in self.lines))
        for name, kind in (("flux", float), ("error", float), ("upper_limit", bool)):
            object.__setattr__(self, name, np.broadcast_to(np.asarray(getattr(self, name), kind), len(self.lines)))
        if not (np.isfinite(self.flux) & np.isfinite(self.error) & (self.error > 0)).all():
            raise ValueError(f"{self.name}: every line needs a finite flux and a positive error.")
        if len(set(self.lines)) < len(self.lines):
            raise ValueError(f"{self.name}: a line is listed twice.")

    def where(self, kept: Sequence[bool] | Array) -> Observation:
        """The observation with only the lines that are marked."""
        rows = np.flatnonzero(kept)
        parts = {name: getattr(self, name)[rows] for name in ("flux", "error", "upper_limit")}
        return replace(self, lines=tuple(self.lines[row] for row in rows), **parts)

    def rows(self) -> Iterator[tuple[str, float, float, bool]]:
        """``(line, flux, error, upper_limit)`` of each line."""
        return zip(self.lines, self.flux.tolist(), self.error.tolist(), self.upper_limit.tolist(), strict=True)

    def __repr__(self) -> str:
        rows = (
            f"  {line:32}{'<' if limit else ' '}{flux:11.4g} ± {error:.3g}" for line, flux, error, limit in self.rows()
        )
        return "\n".join([f"{self.name}: {self.problem or f'{len(self.lines)} lines'}", *rows])


@dataclass(frozen=True, eq=False, repr=False)
class Catalogue(Sequence[Observation]):
    """A sequence of observations, as :func:`cue.read_lines` returns it."""

    names: list[str]
    lines: list[str]
    #: Each ``(n_objects, n_lines)``. A line that was not measured has a flux of NaN.
    flux: Array
    error: Array
    upper_limit: Array
    #: ``(n_objects,)``: NaN where it is not known.
    to_luminosity: Array
    problems: dict[int, str] = field(default_factory=dict)
    #: How the table was understood, and all that was left out.
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> Observation: ...
    @overload
    def __getitem__(self, index: slice) -> list[Observation]: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        seen, scale = self._seen(row), float(self.to_luminosity[row])
        measured = (self.flux[row, seen], self.error[row, seen], self.upper_limit[row, seen])
        lines = tuple(self.lines[line] for line in seen)
        return Observation(self.names[row], lines, *measured, scale if scale > 0 else None, self.problems.get(row, ""))

    def _seen(self, row: int) -> Array:
        return np.flatnonzero(np.isfinite(self.flux[row]) & (row not in self.problems))

    def report(self) -> Iterable[str]:
        """The notes, then each row that could not be read."""
        yield from self.notes
        yield from (f"Could not read {self.names[row]}: {problem}" for row, problem in sorted(self.problems.items()))

    def write_csv(self, file: TextIO) -> None:
        """Write a row per measurement, which :func:`cue.read_lines` reads back."""
        file.write("object,line,flux,error,upper_limit\n")
        for row, name in enumerate(map(as_cell, self.names)):
            if row not in self.problems:
                parts = (part[row].tolist() for part in (self.flux, self.error, self.upper_limit))
                cells = (cell for cell in zip(self.lines, *parts, strict=True) if cell[1] == cell[1])
                file.write("".join([name + ",%s,%.8g,%.8g,%s\n" % cell for cell in cells]))  # noqa: UP031 (quicker)

    def __repr__(self) -> str:
        return "\n".join([f"Catalogue of {len(self)} objects and {len(self.lines)} lines", *self.report()])
