"""A galaxy as a distribution of clouds: locally optimally emitting clouds (Lebouteiller et al. 2025, Eqs 1 to 5).

The clouds are tabulated once, on a grid of U, n, age and Z. The weights factorise, so the integral over all
clouds is a contraction of that table with one vector per axis.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.polynomial.legendre import leggauss

from .clouds import Range, Values, cloud, describe, element_factors, lines_per_photon, ranges
from .emulator import Emulator
from .parameters import LN10, Array
from .sources import Family, family

#: Each law's quadrature points per cell, and its hyperparameters with their default ranges. ``None`` is the range
#: of the parameter itself.
_LAWS: dict[str, tuple[int, dict[str, tuple[float, float] | None]]] = {
    "single": (1, {}),
    "power law": (6, {"slope": (-3, 3)}),
    "broken power law": (32, {"slope1": (-3, 3), "slope2": (-3, 3), "pivot": None}),
    "normal": (16, {"mean": None, "width": (0.05, 1)}),
}
#: The grid of Lebouteiller et al., where it differs from the ranges of the Cue paper.
_SPANS = {"gas_logu": (-4.5, -0.5), "gas_logn": (0.5, 4.0)}
_TIED = ("gas_logno", "gas_logco")
_METAL_RICH = (-0.1, 0.1, 0.3)  # extra walls, where the gas cools and its lines change fast
_SCALE = 1e12  # brings a line per photon near one, for single precision
_BLOCK = 512


@dataclass(frozen=True)
class Law:
    """How the ionizing photons are distributed over one parameter p, which is a logarithm.

    A power law has the weight ``10^(slope p)``. The bounds are ``"free"`` (parameters), or a pair of numbers.
    """

    form: Literal["single", "power law", "broken power law", "normal"] = "power law"
    bounds: Literal["free"] | tuple[float, float] = "free"

    def __post_init__(self) -> None:
        if self.form not in _LAWS:
            raise ValueError(f"Unknown law {self.form!r}. Use one of {', '.join(_LAWS)}.")

    def parameters(self, name: str, span: Range) -> dict[str, Range]:
        """The hyperparameters, such as ``gas_logu_slope``, ``gas_logu_min`` and ``gas_logu_max``."""
        if self.form == "single":
            return {name: span}
        if self.bounds != "free" and not span.allowed[0] <= self.bounds[0] <= self.bounds[1] <= span.allowed[1]:
            raise ValueError(
                f"The bounds of {name} must rise, and lie between {span.allowed[0]:g} and {span.allowed[1]:g}."
            )
        limits = {"slope": (-20, 20), "width": (0.001, 10)}
        known = {
            f"{name}_{part}": Range(f"{name}_{part}", default, limits[part.rstrip("12")]) if default else span
            for part, default in _LAWS[self.form][1].items()
        }
        return known | ({f"{name}_min": span, f"{name}_max": span} if self.bounds == "free" else {})

    def quadrature(self, name: str, values: Values, walls: Array) -> tuple[Array, Array]:
        """Points ``(n, n_cells, k)`` in the cells between these walls, and their weights, which sum to one."""
        own = {key.removeprefix(name): value[:, None, None] for key, value in values.items() if key.startswith(name)}
        if self.form == "single":
            low = high = own[""]
        elif self.bounds == "free":
            low, high = np.minimum(own["_min"], own["_max"]), np.maximum(own["_min"], own["_max"])
        else:
            low, high = (np.full_like(next(iter(own.values())), bound) for bound in self.bounds)
        if self.form == "normal":  # only the part that has weight
            centre = np.clip(own["_mean"], low, high)
            low, high = (np.maximum(low, centre - 5 * own["_width"]), np.minimum(high, centre + 5 * own["_width"]))
        start, stop = (np.clip(end, walls[:-1, None], walls[1:, None]) for end in (low - 1e-5, high + 1e-5))
        nodes, weights = leggauss(_LAWS[self.form][0])
        points = start + (stop - start) * (nodes + 1) / 2
        inside = np.clip(points, low, high)
        if self.form == "normal":
            log_weight = -0.5 * ((inside - own["_mean"]) / own["_width"]) ** 2
        elif self.form == "broken power law":
            log_weight = (
                LN10 * np.where(inside < own["_pivot"], own["_slope1"], own["_slope2"]) * (inside - own["_pivot"])
            )
        else:
            log_weight = LN10 * own.get("_slope", 0.0) * inside
        weights = (stop - start) * weights * np.exp(log_weight - log_weight.max((1, 2), keepdims=True))
        return points, weights / weights.sum((1, 2), keepdims=True)


class _Axis:
    """Polynomials on cells that never straddle a kink, with a node shared at each wall."""

    def __init__(self, span: tuple[float, float], kinks: Array, width: float, degree: int) -> None:
        kinks = np.unique(np.clip([*span, *kinks], *span))
        cuts = [np.linspace(a, b, int(np.ceil((b - a) / width - 1e-6)) + 1)[:-1] for a, b in pairwise(kinks)]
        self.walls, self.degree = np.concatenate([*cuts, kinks[-1:]]), degree
        places = (1 - np.cos(np.linspace(0, np.pi, degree + 1))) / 2
        self.nodes = np.append(self.walls[:-1, None] + np.diff(self.walls)[:, None] * places[:-1], self.walls[-1])
        #: From the moments of a distribution in each cell to the weights of the nodes.
        self._to_nodes = np.zeros((degree + 1, len(self.walls) - 1, len(self.nodes)))
        for cell in range(len(self.walls) - 1):
            self._to_nodes[:, cell, cell * degree : (cell + 1) * degree + 1] = np.linalg.inv(
                np.vander(places, increasing=True)
            )

    def weights(self, points: Array, weights: Array) -> Array:
        """``(n, n_nodes)``, from the result of :meth:`Law.quadrature`."""
        place, total = ((points - self.walls[:-1, None]) / np.diff(self.walls)[:, None], np.ones(points.shape[2]))
        result = (weights @ total) @ self._to_nodes[0]
        for matrix in self._to_nodes[1:]:
            weights = weights * place
            result += (weights @ total) @ matrix
        return result.astype(np.float32)


def _axes(source: Family) -> dict[str, _Axis]:
    spans = {name: span.allowed for name, span in ranges(source, ()).items()}
    return {
        source.parameter: _Axis(spans[source.parameter], source.grid, 1, 3 if len(source.grid) < 16 else 2),
        "gas_logz": _Axis(
            spans["gas_logz"], np.append(source.logz, _METAL_RICH), 0.4, 3 if len(source.logz) < 8 else 2
        ),
        "gas_logu": _Axis(spans["gas_logu"], np.array([]), 0.8, 4),
        "gas_logn": _Axis(spans["gas_logn"], np.array([]), 1.5, 4),
    }


@lru_cache(4)
def _table(emulator: Emulator, source: str, labels: tuple[str, ...] | None) -> tuple[list[str], Array]:
    """On the grid of the four axes: these lines, or for ``None`` what :func:`cue.clouds.describe` gives."""
    axes = _axes(family(source))
    grid = dict(zip(axes, np.meshgrid(*(axis.nodes for axis in axes.values()), indexing="ij"), strict=True))
    theta = cloud(grid | {f"{name}_offset": np.zeros(1) for name in _TIED}, family(source))
    if labels is not None:
        return list(labels), (_SCALE * lines_per_photon(emulator, theta, labels)).astype(np.float32)
    described = grid | describe(emulator, theta)
    return list(described), np.stack(list(described.values()), axis=-1).astype(np.float32)


class Distribution:
    """Clouds of equal ionizing photon rate, whose U, n, source parameter and metallicity each follow a :class:`Law`.

    N/O and C/O follow their trends with each cloud's O/H. Their offsets scale the lines of N and C alone.
    """

    def __init__(self, emulator: Emulator, source: Family, laws: Mapping[str, Law] | None = None) -> None:
        self.emulator, self.source, self._axes = emulator, source, _axes(source)
        self.laws = dict.fromkeys(self._axes, Law()) | dict(laws or {})
        if len(self.laws) > len(self._axes):
            raise ValueError(f"Only {', '.join(self._axes)} can follow a law; got {', '.join(laws or ())}.")
        self.parameters: dict[str, Range] = {}
        for name, span in ranges(source, _TIED).items():
            span = span._replace(default=_SPANS.get(name, span.default))
            self.parameters |= self.laws[name].parameters(name, span) if name in self.laws else {name: span}
        self.ordered = [[f"{name}_min", f"{name}_max"] for name in self.laws]

    def _integrate(self, values: Values, table: Array) -> Array:
        weights = [
            axis.weights(*self.laws[name].quadrature(name, values, axis.walls)) for name, axis in self._axes.items()
        ]
        outer = [(a[:, :, None] * b[:, None]).reshape(len(a), -1) for a, b in (weights[:2], weights[2:])]
        partial = (outer[0] @ table.reshape(outer[0].shape[1], -1)).reshape(*outer[1].shape, -1)
        return (outer[1][:, None] @ partial)[:, 0].astype(float)

    def _average(self, values: Values, labels: tuple[str, ...] | None) -> tuple[list[str], Array]:
        names, table = _table(self.emulator, self.source.name, labels)
        starts = range(0, len(values["gas_logno_offset"]), _BLOCK)
        blocks = ({name: value[start : start + _BLOCK] for name, value in values.items()} for start in starts)
        return names, np.vstack([self._integrate(block, table) for block in blocks])

    def lines(self, values: Values, labels: tuple[str, ...]) -> Array:
        lines = np.maximum(self._average(values, labels)[1], 1e-12) / _SCALE  # polynomials can dip below zero
        return lines * element_factors(values["gas_logno_offset"], values["gas_logco_offset"], labels)

    def averages(self, values: Values) -> dict[str, Array]:
        names, means = self._average(values, None)
        known = dict(zip(names, means.T, strict=True))
        return known | {name: known[name] + values[f"{name}_offset"] for name in _TIED}
