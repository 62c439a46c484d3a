"""Families of ionizing sources: from an age (or a temperature, slope or mass) and a metallicity to a shape."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from . import storage
from .parameters import PACKAGE_DATA, Array

SOURCES_FILE = PACKAGE_DATA / "sources.npz"
SOLAR_METALLICITY = 0.019  # the stars' mass fraction of metals at gas_logz = 0


def _bracket(grid: Array, values: Array) -> tuple[Array, Array, Array]:
    """The grid points on either side of each value, and the share of the upper one."""
    position = np.interp(values, grid, np.arange(len(grid)))
    below = position.astype(int)
    return below, np.minimum(below + 1, len(grid) - 1), (position - below)[..., None]


@dataclass(frozen=True)
class Family:
    """Power-law fits to a library of spectra, on a grid of one parameter and the metallicity."""

    name: str
    #: ``log_age`` (years), ``log_teff`` (K), ``agn_slope`` or ``log_mass`` (solar masses).
    parameter: str
    #: ``(n,)``: the values of that parameter.
    grid: Array
    #: ``(m,)``: the metallicities, on the scale of ``gas_logz``.
    logz: Array
    #: ``(n, m, 7)``: the shapes, brought inside the emulator's range.
    shapes: Array

    def shape(self, value: ArrayLike, gas_logz: ArrayLike = 0.0) -> Array:
        """The shape ``(..., 7)``, for stars of the gas's metallicity or the nearest that the family has."""
        value = np.asarray(value, dtype=float)
        low, high = self.grid[[0, -1]]
        if not ((value >= low - 1e-6) & (value <= high + 1e-6)).all():
            raise ValueError(f"{self.parameter} must lie between {low:.3g} and {high:.3g} for {self.name}.")
        i, i1, s = _bracket(self.grid, value)
        j, j1, t = _bracket(self.logz, np.asarray(gas_logz, dtype=float))
        corners = self.shapes
        return (1 - s) * ((1 - t) * corners[i, j] + t * corners[i, j1]) + s * (
            (1 - t) * corners[i1, j] + t * corners[i1, j1]
        )


@cache
def families() -> dict[str, Family]:
    """All the families, by name."""
    parameters, arrays = storage.load(SOURCES_FILE, "sources")
    return {
        name: Family(name, parameter, *(arrays[f"{name}.{part}"] for part in ("grid", "logz", "shapes")))
        for name, parameter in parameters.items()
    }


def family(name: str) -> Family:
    """The family of this name, such as ``bpass``."""
    key = name.lower().replace("-", "_").replace(" ", "_")
    if key not in families():
        raise ValueError(f"Unknown source {name!r}. Use 'free', or a family: {', '.join(families())}.")
    return families()[key]
