"""A galaxy as a distribution of clouds: locally optimally emitting clouds (Lebouteiller et al. 2025, Eqs 1 to 5).

Each quantity is tabulated once, as a matrix: (age, Z) by (U, n). The weights factorise in the same way, and the
matrix has a low rank, so the integral over all clouds is two small products.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg import block_diag

from .clouds import Range, Values, cloud, describe, element_factors, lines_per_photon, ranges
from .emulator import Emulator
from .laws import Axis, Law
from .lines import HBETA, LABELS
from .parameters import Array
from .sources import Family, family

#: The grid of Lebouteiller et al., where it differs from the ranges of the Cue paper.
_SPANS = {"gas_logu": (-4.5, -0.5), "gas_logn": (0.5, 4.0)}
_TIED = ("gas_logno", "gas_logco")
_METAL_RICH = (-0.1, 0.1, 0.3)  # extra walls, where the gas cools and its lines change fast
_SCALE = 1e12  # brings a line per photon near one, for single precision
_TOLERANCE, _FAINT = 5e-3, 1e-3  # the low rank's worst error, as a fraction of: the line plus this share of H-beta
_GROUP = 16  # lines at a time, always so many, so that a line's rounding does not depend on its company
_BLOCK = 256

Factors = tuple[Array, Array]


def _factors(matrix: Array, size: Array) -> Factors:
    """The fewest vectors ``(rank, n_rows)`` and ``(rank, n_columns)`` that give a matrix, to a fraction of ``size``."""
    columns = np.exp(np.log(size).mean(0))
    rows = np.exp(np.log(size / columns).mean(1))[:, None]
    left = matrix / rows / columns
    basis, allowed = np.linalg.eigh(left.T @ left)[1].T[::-1], _TOLERANCE * size / rows / columns
    loads, low, high = basis @ left.T, 1, len(basis)
    while low < high:
        rank = (low + high) // 2
        low, high = (low, rank) if (np.abs(left - loads[:rank].T @ basis[:rank]) < allowed).all() else (rank + 1, high)
    return (loads[:low] * rows.T).astype(np.float32), (basis[:low] * columns).astype(np.float32)


def _stacked(factors: Iterable[Factors]) -> tuple[Array, Array, Array]:
    """The vectors of several quantities together, and the matrix that sums each one's terms."""
    rows, columns = zip(*factors, strict=True)
    return np.vstack(rows), np.vstack(columns), block_diag(*(np.ones(len(part), np.float32) for part in rows))


class _Grid:
    """The clouds of one family. A line is tabulated when it is first asked for."""

    def __init__(self, emulator: Emulator, source: Family) -> None:
        spans = {name: span.allowed for name, span in ranges(source, ()).items()}
        walls = np.append(source.logz, _METAL_RICH)
        self.emulator, self.source = emulator, source
        self.axes = {
            source.parameter: Axis(spans[source.parameter], source.grid, 1, 3 if len(source.grid) < 16 else 2),
            "gas_logz": Axis(spans["gas_logz"], walls, 0.4, 3 if len(source.logz) < 8 else 2),
            "gas_logu": Axis(spans["gas_logu"], np.array([]), 0.8, 4),
            "gas_logn": Axis(spans["gas_logn"], np.array([]), 1.5, 4),
        }
        self._lines: dict[str, Factors] = {}
        self.lines = lru_cache(16)(self._tabulate)

    def _clouds(self) -> tuple[dict[str, Array], Array]:
        mesh = np.meshgrid(*(axis.nodes for axis in self.axes.values()), indexing="ij")
        grid = {name: part.reshape(np.prod(part.shape[:2]), -1) for name, part in zip(self.axes, mesh, strict=True)}
        return grid, cloud(grid | {f"{name}_offset": np.zeros(1) for name in _TIED}, self.source)

    def _tabulate(self, labels: tuple[str, ...]) -> tuple[Array, Array, Array]:
        while group := [label for label in dict.fromkeys(labels) if label not in self._lines][: _GROUP - 1]:
            padded = (*group, *[LABELS[HBETA]] * (_GROUP - len(group)))
            table = _SCALE * np.moveaxis(lines_per_photon(self.emulator, self._clouds()[1], padded)[0], -1, 0)
            for label, line in zip(group, table, strict=False):
                self._lines[label] = _factors(line, line + _FAINT * table[-1])
        return _stacked(self._lines[label] for label in labels)

    @cached_property
    def described(self) -> tuple[list[str], tuple[Array, Array, Array]]:
        """The names and the vectors of what :func:`cue.clouds.describe` gives."""
        grid, theta = self._clouds()
        known = grid | describe(self.emulator, theta)
        return list(known), _stacked(_factors(values, np.abs(values) + 1) for values in known.values())


@lru_cache(4)
def _grid(emulator: Emulator, source: str) -> _Grid:
    return _Grid(emulator, family(source))


class Distribution:
    """Clouds of equal ionizing photon rate, whose U, n, source parameter and metallicity each follow a :class:`Law`.

    N/O and C/O follow their trends with each cloud's O/H. Their offsets scale the lines of N and C alone.
    """

    def __init__(self, emulator: Emulator, source: Family, laws: Mapping[str, Law] | None = None) -> None:
        self._grid = _grid(emulator, source.name)
        self.laws = dict.fromkeys(self._grid.axes, Law()) | dict(laws or {})
        if len(self.laws) > len(self._grid.axes):
            raise ValueError(f"Only {', '.join(self._grid.axes)} can follow a law; got {', '.join(laws or ())}.")
        self.parameters: dict[str, Range] = {}
        for name, span in ranges(source, _TIED).items():
            span = span._replace(default=_SPANS.get(name, span.default))
            self.parameters |= self.laws[name].parameters(name, span) if name in self.laws else {name: span}
        self.ordered = [[f"{name}_min", f"{name}_max"] for name in self.laws]

    def _average(self, values: Values, rows: Array, columns: Array, sums: Array) -> Array:
        weights = [axis.weights(self.laws[name], name, values) for name, axis in self._grid.axes.items()]
        means = np.empty((weights[0].shape[1], len(sums)))
        for start in range(0, len(means), _BLOCK):
            age, logz, logu, logn = (part[:, start : start + _BLOCK] for part in weights)
            terms = rows @ (age[:, None] * logz).reshape(rows.shape[1], -1)
            terms *= columns @ (logu[:, None] * logn).reshape(columns.shape[1], -1)
            means[start : start + _BLOCK] = (sums @ terms).T
        return means

    def lines(self, values: Values, labels: tuple[str, ...]) -> tuple[Array, Array]:
        lines = np.maximum(self._average(values, *self._grid.lines(labels)), 1e-12)  # polynomials can dip below zero
        factors = element_factors(values["gas_logno_offset"], values["gas_logco_offset"], labels)
        return lines / _SCALE * factors, np.ones(len(lines))  # easy clouds and hard ones, so a typical error

    def averages(self, values: Values) -> dict[str, Array]:
        names, vectors = self._grid.described
        known = dict(zip(names, self._average(values, *vectors).T, strict=True))
        return known | {name: known[name] + values[f"{name}_offset"] for name in _TIED}
