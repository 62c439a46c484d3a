"""How a galaxy's ionizing photons are distributed over one parameter, and the weights that this gives a grid."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.polynomial.legendre import leggauss

from .clouds import Range, Values
from .parameters import LN10, Array

#: Each law's quadrature points per cell, and its hyperparameters with their default ranges. ``None`` is the range
#: of the parameter itself.
_LAWS: dict[str, tuple[int, dict[str, tuple[float, float] | None]]] = {
    "single": (1, {}),
    "power law": (6, {"slope": (-3, 3)}),
    "broken power law": (32, {"slope1": (-3, 3), "slope2": (-3, 3), "pivot": None}),
    "normal": (16, {"mean": None, "width": (0.05, 1)}),
}
_RULES = {form: np.array(leggauss(count), np.float32)[..., None, None] for form, (count, _) in _LAWS.items()}
_HAIR = 1e-4  # the least half width of a distribution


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
        """Points ``(k, n_cells, n)`` in the cells between walls ``(n_cells + 1, 1)``, and their relative weights."""
        own = {key.removeprefix(name): values[key].astype(np.float32) for key in values if key.startswith(name)}
        if self.form == "single":
            low = high = own[""]
        elif self.bounds == "free":
            low, high = np.minimum(own["_min"], own["_max"]), np.maximum(own["_min"], own["_max"])
        else:
            low, high = (np.full_like(next(iter(own.values())), bound) for bound in self.bounds)
        if self.form == "normal":  # only the part that has weight
            centre = np.clip(own["_mean"], low, high)
            low, high = (np.maximum(low, centre - 5 * own["_width"]), np.minimum(high, centre + 5 * own["_width"]))
        start, stop = (np.minimum(np.maximum(end, walls[:-1]), walls[1:]) for end in (low - _HAIR, high + _HAIR))
        nodes, weights = _RULES[self.form]
        points = start + (stop - start) * ((nodes + 1) / 2)
        logs = self._log_weight(np.minimum(np.maximum(points, low), high), own)
        logs -= logs.max((0, 1))
        return points, np.exp(logs, out=logs) * weights * (stop - start)

    def _log_weight(self, points: Array, own: Values) -> Array:
        if self.form == "normal":
            return -0.5 * ((points - own["_mean"]) / own["_width"]) ** 2
        if self.form == "broken power law":
            return LN10 * np.where(points < own["_pivot"], own["_slope1"], own["_slope2"]) * (points - own["_pivot"])
        return LN10 * own.get("_slope", 0.0) * points


class Axis:
    """A grid for one parameter: polynomials on cells that never straddle a kink, with a node shared at each wall."""

    def __init__(self, span: tuple[float, float], kinks: Array, width: float, degree: int) -> None:
        kinks = np.unique(np.clip([*span, *kinks], *span))
        cuts = [np.linspace(a, b, int(np.ceil((b - a) / width - 1e-6)) + 1)[:-1] for a, b in pairwise(kinks)]
        walls = np.concatenate([*cuts, kinks[-1:]])[:, None]
        places = (1 - np.cos(np.linspace(0, np.pi, degree + 1))) / 2
        self.nodes = np.append(walls[:-1] + np.diff(walls, axis=0) * places[:-1], walls[-1])
        self._walls, self._scale = walls.astype(np.float32), (2 / np.diff(walls, axis=0)).astype(np.float32)
        #: From the moments of a distribution in each cell to the weights of the nodes.
        self._to_nodes = np.zeros((degree + 1, len(walls) - 1, len(self.nodes)), np.float32)
        inverse = np.linalg.inv(np.vander(2 * places - 1, increasing=True))
        for cell in range(len(walls) - 1):
            self._to_nodes[:, cell, cell * degree : (cell + 1) * degree + 1] = inverse

    def weights(self, law: Law, name: str, values: Values) -> Array:
        """``(n_nodes, n)``: what averages a function over the law, from its values at the nodes."""
        points, weights = law.quadrature(name, values, self._walls)
        place, moments = (points - self._walls[:-1]) * self._scale - 1, [weights.sum(0)]
        for _ in self._to_nodes[1:]:
            weights *= place
            moments.append(weights.sum(0))
        return self._to_nodes.reshape(-1, len(self.nodes)).T @ np.vstack(moments) / moments[0].sum(0)
