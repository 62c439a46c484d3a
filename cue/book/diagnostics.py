"""Published demarcations of the excitation diagrams, and strong-line calibrations. Every ratio is a log10."""

from collections.abc import Mapping

import numpy as np
from numpy.polynomial import Polynomial

from ..parameters import Array

BALMER_RATIO = 2.86
#: Polynomials in 12 + log O/H - 8.69, from Curti et al. (2020), who calibrate them from 7.6 to 8.9.
_CURTI = {
    "R2": Polynomial([0.435, -1.362, -5.655, -4.851, -0.478, 0.736]),
    "R3": Polynomial([-0.277, -3.549, -3.593, -0.981]),
    "N2": Polynomial([-0.489, 1.513, -2.554, -5.293, -2.867]),
    "S2": Polynomial([-0.442, -0.360, -6.271, -8.339, -3.559]),
    "O3N2": Polynomial([0.281, -4.765, -2.268]),
}
_CURTI["N2O2"] = _CURTI["N2"] - _CURTI["R2"] + np.log10(BALMER_RATIO)
_DOPITA_ZERO = 8.77


def kauffmann(x: Array) -> Array:
    """[O III]/H-beta on the line of Kauffmann et al. (2003), for [N II]/H-alpha below 0.05."""
    return 0.61 / (x - 0.05) + 1.3


def is_above_kauffmann(x: Array, y: Array) -> Array:
    """Whether a point of the BPT diagram lies among the AGN."""
    return (x >= 0.05) | (y > kauffmann(x))


def stasinska(x: Array) -> Array:
    """The stricter line of Stasińska et al. (2006)."""
    return (-30.787 + 1.1358 * x + 0.27297 * x**2) * np.tanh(5.7409 * x) - 31.093


def kewley(x: Array, line: str) -> Array:
    """The limit for starbursts of Kewley et al. (2001), against ``N2``, ``S2`` or ``O1``; NaN past its asymptote."""
    curvature, wall, level = {"N2": (0.61, 0.47, 1.19), "S2": (0.72, 0.32, 1.3), "O1": (0.73, -0.59, 1.33)}[line]
    return curvature / np.where(x < wall, x - wall, np.nan) + level


def indices(flux: Mapping[str, Array]) -> dict[str, Array]:
    """The usual ratios, from ``Ha``, ``Hb``, ``O1``, ``O2``, ``O3``, ``N2`` and ``S2``; O2 and S2 are doublets."""
    with np.errstate(invalid="ignore"):
        logs = {name: np.log10(values) for name, values in flux.items()}
    found = {"R2": logs["O2"] - logs["Hb"], "R3": logs["O3"] - logs["Hb"]}
    found |= {name: logs[name] - logs["Ha"] for name in ("N2", "S2", "O1")}
    return found | {
        "O3N2": found["R3"] - found["N2"],
        "N2O2": logs["N2"] - logs["O2"],
        "N2S2": found["N2"] - found["S2"] + 0.264 * found["N2"],
    }


def calibrated(oh_gas: Array) -> dict[str, Array]:
    """What the calibrations expect of the :func:`indices`. N2S2 is that of Dopita et al. (2016), with H-alpha."""
    return {name: curve(oh_gas - 8.69) for name, curve in _CURTI.items()} | {"N2S2": oh_gas - _DOPITA_ZERO}


def oxygen_from(name: str, index: Array) -> Array:
    """12 + log O/H from N2S2 or N2O2. Beyond its calibrated range, N2O2 gives that range's end."""
    grid = np.linspace(6, 10, 2) if name == "N2S2" else np.linspace(7.6, 8.9, 131)
    return np.interp(index, calibrated(grid)[name], grid)
