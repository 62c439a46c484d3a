"""A galaxy as a distribution of clouds: locally optimally emitting clouds (Lebouteiller et al. 2025, Eqs 1 to 5).

The clouds are tabulated once, on a grid of U, n, age and Z. The weights factorise, so the integral over all
clouds is a contraction of that table with one vector per axis.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from .clouds import Range, Values, cloud, describe, element_factors, lines_per_photon, ranges
from .emulator import Emulator
from .parameters import LN10, Array
from .sources import Family

#: The hyperparameters of each law, with their default ranges; ``None`` is the range of the parameter itself.
_LAWS: dict[str, dict[str, tuple[float, float] | None]] = {
    "single": {},
    "power law": {"slope": (-3, 3)},
    "broken power law": {"slope1": (-3, 3), "slope2": (-3, 3), "pivot": None},
    "normal": {"mean": None, "width": (0.05, 1)},
}
#: The grid of Lebouteiller et al., where it differs from the ranges of the Cue paper.
_SPANS = {"gas_logu": (-4.5, -0.5), "gas_logn": (0.5, 4.0)}
_STEPS = {"gas_logu": 0.25, "gas_logn": 0.5, "gas_logz": 0.075}
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(24)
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
            raise ValueError(f"The bounds of {name} must rise, and lie between {span.allowed[0]:g} and {span.allowed[1]:g}.")
        limits = {"slope": (-20, 20), "width": (0.001, 10)}
        known = {
            f"{name}_{part}": Range(f"{name}_{part}", default, limits[part.rstrip("12")]) if default else span
            for part, default in _LAWS[self.form].items()
        }
        return known | ({f"{name}_min": span, f"{name}_max": span} if self.bounds == "free" else {})

    def quadrature(self, name: str, values: Values) -> tuple[Array, Array]:
        """Points ``(n, k)`` and weights that sum to one; both are smooth in the bounds."""
        if self.form == "single":
            return values[name][:, None], np.ones((len(values[name]), 1))
        own = {key.removeprefix(f"{name}_"): value[:, None] for key, value in values.items() if key.startswith(f"{name}_")}
        low, high = np.sort([own["min"], own["max"]], axis=0) if self.bounds == "free" else self.bounds
        if self.form == "normal":  # only the part that has weight
            centre = np.clip(own["mean"], low, high)
            low, high = np.maximum(low, centre - 5 * own["width"]), np.minimum(high, centre + 5 * own["width"])
        points = low + (high - low) * (_NODES + 1) / 2
        if self.form == "normal":
            log_weight = -0.5 * ((points - own["mean"]) / own["width"]) ** 2
        elif self.form == "power law":
            log_weight = LN10 * own["slope"] * points
        else:
            log_weight = LN10 * np.where(points < own["pivot"], own["slope1"], own["slope2"]) * (points - own["pivot"])
        weights = _NODE_WEIGHTS * np.exp(log_weight - log_weight.max(1, keepdims=True))
        return np.broadcast_to(points, weights.shape), weights / weights.sum(1, keepdims=True)
