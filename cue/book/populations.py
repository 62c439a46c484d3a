"""The true spectra behind the tests of Li et al. (2024): single bursts, star-formation histories and hot sources."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..ionizing import r_ionizing
from ..parameters import Array
from ..sources import SOLAR_METALLICITY
from ..training.spectra import LIBRARIES, read_library
from . import outside_data

MIN_R_IONIZING = -1.5
#: Years before now: the walls of a star-formation history's bins, back to the Big Bang from redshift 3.
HISTORY = 1e6 * np.array([0, 5, 10, 30, 100, 330, 1100, 2100])
_SOLAR_LUMINOSITY = 3.828e33  # erg/s


class Source(NamedTuple):
    """A spectrum in erg/s/Hz. A composite population's age is weighted by its light at 900 Å."""

    library: str
    wave: Array
    lnu: Array
    log_age: float = np.nan
    logz: float = np.nan

    @property
    def name(self) -> str:
        return self.library + ("" if np.isnan(self.log_age) else f", log age {self.log_age:.2f}, log Z {self.logz:.2f}")

    @property
    def is_ionizing(self) -> bool:
        """Whether it passes the paper's cut."""
        return bool(r_ionizing(self.wave, self.lnu) > MIN_R_IONIZING)


@cache
def spectra(name: str) -> list[Source]:
    """All the spectra of a family's library, or of the library of this name."""
    library = read_library(outside_data("spectra"), LIBRARIES[name][0] if name in LIBRARIES else name)
    ages = np.broadcast_to(library.get("log_age", np.nan), len(library["lnu"])).round(4)
    logz = np.log10(np.maximum(library["metallicity"], 1e-6) / SOLAR_METALLICITY)
    lnu = _SOLAR_LUMINOSITY * library["lnu"].astype(float)
    return [Source(name, library["wave"].astype(float), *row) for row in zip(lnu, ages, logz, strict=True)]


@cache
def bursts(name: str) -> list[Source]:
    """A library's single bursts from 1 to 25 Myr that pass the cut."""
    return [source for source in spectra(name) if 6 <= source.log_age <= 7.4 and source.is_ionizing]


def metallicities(name: str) -> Array:
    """A library's values of log Z, in solar units."""
    return np.unique([source.logz for source in spectra(name)])


def composite(name: str, logz: float, rates: Array) -> Source:
    """The population that formed stars at these rates, in solar masses a year, in the bins of :data:`HISTORY`."""
    parts = sorted((source for source in spectra(name) if source.logz == logz), key=lambda source: source.log_age)
    ages, lnu, wave = np.array([part.log_age for part in parts]), np.array([part.lnu for part in parts]), parts[0].wave
    walls = np.array([0, *10 ** ((ages[1:] + ages[:-1]) / 2), np.inf])
    masses = np.diff(np.interp(walls, HISTORY, np.append(0, np.cumsum(rates * np.diff(HISTORY)))))
    light = masses * lnu[:, np.searchsorted(wave, 900) - 1]
    return Source(name, wave, masses @ lnu, float(np.log10(np.average(10**ages, weights=light))), logz)


def random_composite(rng: np.random.Generator) -> Source:
    """A population that passes the cut, whose history follows the continuity prior of Leja et al. (2019)."""
    while True:
        name = str(rng.choice(["bpass", "bc03"]))
        steps = np.clip(0.3 * rng.standard_t(2, len(HISTORY) - 1), -3, 3)
        if (source := composite(name, rng.choice(metallicities(name)), 10 ** steps.cumsum())).is_ionizing:
            return source


def random_source(kind: str, rng: np.random.Generator) -> Source:
    """An ``ssp`` of MIST, Padova or BPASS, a ``post_agb`` star or an ``agn``."""
    choices = bursts(str(rng.choice(["mist", "padova", "bpass"]))) if kind == "ssp" else spectra(kind)
    return choices[rng.integers(len(choices))]
