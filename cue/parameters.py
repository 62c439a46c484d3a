"""The twelve parameters of a cloud: names, ranges, defaults, and what follows from them alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Theta = ArrayLike | Mapping[str, ArrayLike]

PACKAGE_DATA = Path(__file__).parent / "data"

SPEED_OF_LIGHT = 2.99792458e10  # cm/s
INNER_RADIUS = 1e19  # cm
LN10 = float(np.log(10))

#: Angstrom: the edges of the ionizing spectrum's four segments.
EDGES = np.array([1.0, 227.84, 353.07, 504.26, 911.6])
#: (3, 4): from the three log10 ratios to the natural log of each segment's luminosity over the last one's.
RATIOS_TO_LEVELS = -LN10 * np.tril(np.ones((3, 4)))


class Parameter(NamedTuple):
    """One parameter, with the range of Li et al. (2024), which is also its default prior."""

    name: str
    low: float
    high: float
    default: float
    meaning: str


_MAX_RATIO = float(np.log10(5.4))

PARAMETERS = (
    Parameter("ionspec_index1", 1.0, 42.0, 19.7, "slope of F_nu against wavelength, 1 to 227.84 Å"),
    Parameter("ionspec_index2", -0.3, 30.0, 5.3, "slope from 227.84 to 353.07 Å"),
    Parameter("ionspec_index3", -1.1, 14.0, 1.6, "slope from 353.07 to 504.26 Å"),
    Parameter("ionspec_index4", -1.7, 8.0, 0.6, "slope from 504.26 to 911.6 Å, and on to 2000 Å"),
    Parameter("ionspec_logLratio1", -1.0, 10.1, 3.9, "log luminosity of segment 2 over segment 1"),
    Parameter("ionspec_logLratio2", -0.5, 1.9, 0.01, "log luminosity of segment 3 over segment 2"),
    Parameter("ionspec_logLratio3", -0.4, 2.2, 0.2, "log luminosity of segment 4 over segment 3"),
    Parameter("gas_logu", -4.0, -1.0, -2.5, "log ionization parameter at the inner face"),
    Parameter("gas_logn", 1.0, 4.0, 2.0, "log hydrogen density, per cm3"),
    Parameter("gas_logz", -2.2, 0.5, 0.0, "[O/H]; 0 is 12+log(O/H) = 8.93 in total, 8.71 in the gas"),
    Parameter("gas_logno", -1.0, _MAX_RATIO, 0.0, "[N/O]; 0 is log(N/O) = -0.88"),
    Parameter("gas_logco", -1.0, _MAX_RATIO, 0.0, "[C/O]; 0 is log(C/O) = -0.37 in total, -0.45 in the gas"),
)
NAMES = tuple(parameter.name for parameter in PARAMETERS)
N_SHAPE = 7
LOGU, LOGN, LOGZ, LOGNO, LOGCO = range(N_SHAPE, len(NAMES))

#: (2, 12): the lower and upper bounds of the Cue paper.
PAPER_RANGE = np.array([[p.low for p in PARAMETERS], [p.high for p in PARAMETERS]])
#: (2, 12): the bounds of our Cloudy runs, which are wider in log U and log n.
TRAINED_RANGE = PAPER_RANGE.copy()
TRAINED_RANGE[:, LOGU] = -4.5, -0.5
TRAINED_RANGE[:, LOGN] = 0.5, 5.0
PAPER_RANGE.flags.writeable = TRAINED_RANGE.flags.writeable = False

#: Gas-phase log(X/H) at [O/H] = 0: solar abundances less depletions (Dopita et al. 2000).
GAS_ABUNDANCES = {
    "C": -3.74, "N": -4.17, "O": -3.29, "F": -7.52, "Ne": -3.91, "Na": -5.69, "Mg": -5.12, "Al": -5.53,
    "Si": -5.45, "P": -6.43, "S": -4.79, "Cl": -6.73, "Ar": -5.44, "K": -6.87, "Ca": -8.16, "Ti": -6.96,
    "Cr": -6.32, "Mn": -6.47, "Fe": -6.33, "Co": -7.08, "Ni": -5.75, "Cu": -7.73, "Zn": -7.34,
}  # fmt: skip

_LOG_SURFACE_FLUX = float(np.log10(4 * np.pi * INNER_RADIUS**2 * SPEED_OF_LIGHT))


def as_array(theta: Theta) -> Array:
    """Return ``theta`` as an array ``(..., 12)``; a mapping's missing names take their defaults."""
    if hasattr(theta, "keys"):
        given: Any = theta
        unknown = [name for name in given.keys() if name not in NAMES]  # noqa: SIM118 (tables iterate over rows)
        if unknown:
            ranges = zip(NAMES, *TRAINED_RANGE, strict=True)
            known = ", ".join(f"{name} ({low:g} to {high:.3g})" for name, low, high in ranges)
            raise ValueError(f"Unknown parameter {unknown[0]!r}. The parameters are {known}.")
        columns = {name: np.asarray(given[name], dtype=float) for name in given.keys()}  # noqa: SIM118
        array = np.empty((*np.broadcast(0.0, *columns.values()).shape, len(NAMES)))
        for position, parameter in enumerate(PARAMETERS):
            array[..., position] = columns.get(parameter.name, parameter.default)
        return array
    array = np.asarray(theta, dtype=float)
    if array.shape[-1:] != (len(NAMES),):
        raise ValueError(f"theta must have the shape (..., 12), or map names to values; got {array.shape}.")
    return array


def in_angstrom(wave: ArrayLike) -> Array:
    """Wavelengths as plain numbers. An astropy quantity is converted; anything else is in Angstrom already."""
    return np.asarray(wave.to("AA") if getattr(wave, "unit", None) else wave, dtype=float)  # type: ignore[union-attr]


def within(theta: Array, bounds: Array = TRAINED_RANGE) -> Array:
    """Whether each value ``(..., k)`` lies inside ``bounds`` ``(2, k)``, up to single-precision rounding."""
    return (theta >= bounds[0] - 1e-6) & (theta <= bounds[1] + 1e-6)


def checked(theta: Theta) -> Array:
    """Return ``theta`` as an array ``(..., 12)``, or raise if a value is outside the trained range."""
    array = as_array(theta)
    inside = within(array)
    if not inside.all():
        where = tuple(np.argwhere(~inside)[0])
        low, high = TRAINED_RANGE[:, where[-1]]
        raise ValueError(f"{NAMES[where[-1]]} = {array[where]:g} is outside its range, {low:g} to {high:.3g}.")
    return array


def log_qion(theta: Array) -> Array:
    """log10 of the cloud's own Q(H) in photons/s (Li et al. 2024, Eq. 1): ``(..., 12) -> (...)``."""
    return theta[..., LOGU] + theta[..., LOGN] + _LOG_SURFACE_FLUX


def log_abundance(theta: Array, element: str) -> Array:
    """Gas-phase log10(X/H) of an element, by number: ``(..., 12) -> (...)``."""
    if element == "He":
        return np.log10(0.08096 + 0.02618 * 10 ** theta[..., LOGZ])
    offset = theta[..., {"N": LOGNO, "C": LOGCO}[element]] if element in ("N", "C") else 0.0
    return GAS_ABUNDANCES[element] + theta[..., LOGZ] + offset


def mean_logu(theta: Array, thickness: Array) -> Array:
    """log10 of U averaged over the volume of a shell of this thickness (cm), with geometric dilution alone."""
    outer = 1 + thickness / INNER_RADIUS
    return theta[..., LOGU] + np.log10(3 / (outer**2 + outer + 1))
