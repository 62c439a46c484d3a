"""The 2052 star-forming galaxies, with their SDSS lines as dereddened by Polimera et al. (2022)."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from astropy.table import Table

from ...inference.observations import Observation
from ...inference.tables import read_lines
from ...labels import name_of, resolve
from ...parameters import Array
from .. import diagnostics, outside_data

#: H-beta is absent: the dereddening made it H-alpha / 2.86, so the two are one measurement.
LINES = {
    "Ha": "Halpha", "O3": "[OIII]5007", "N2": "[NII]6584", "O1": "[OI]6300", "S2 6716": "[SII]6716",
    "S2 6731": "[SII]6731", "O2": "[OII]3727", "4363": "[OIII]4363",
}  # fmt: skip
LINE_SETS = {
    "sii": ("Ha", "O3", "N2", "O1", "S2 6716", "S2 6731"),
    "plain": ("Ha", "O3", "N2", "O1"),
    "oii": ("Ha", "O3", "N2", "O1", "O2"),
}
#: The walls of the bins in which the book keeps what it derives.
WALLS = {
    "R3": np.linspace(-1.1, 1.1, 56), "N2": np.linspace(-2.1, 0.1, 56), "S2": np.linspace(-1.4, 0.2, 56),
    "O1": np.linspace(-2.4, -0.6, 56), "oh_gas": np.linspace(7.3, 9.2, 58), "mass": np.linspace(7.75, 11, 40),
}  # fmt: skip
_MAX_R2 = 10  # a few [O II] fluxes, at the end of the spectrum, are hundreds of times H-beta


class Sample(NamedTuple):
    """In a fixed random order, so that its first rows are a fair subsample. What is not measured is NaN."""

    names: list[str]
    flux: dict[str, Array]
    error: dict[str, Array]
    log_mass: Array
    #: The star-formation rate from the near ultraviolet, over the stellar mass, per year.
    log_ssfr: Array

    def observations(self, line_set: str, count: int | None) -> tuple[Array, list[Observation]]:
        """The first galaxies that have all the lines of a set, and their rows."""
        keys = LINE_SETS[line_set]
        flux, error = (np.column_stack([part[key] for key in keys]) for part in (self.flux, self.error))
        rows = np.flatnonzero(np.isfinite(flux).all(1))[:count]
        lines = tuple(LINES[key] for key in keys)
        return rows, [Observation(self.names[row], lines, flux[row], error[row]) for row in rows]


def indices(flux: dict[str, Array]) -> dict[str, Array]:
    """:func:`cue.book.diagnostics.indices`, for fluxes by the names of :data:`LINES`; NaN where one is absent."""
    known = dict.fromkeys(LINES, np.nan * flux["Ha"]) | flux
    derived = {"Hb": known["Ha"] / diagnostics.BALMER_RATIO, "S2": known["S2 6716"] + known["S2 6731"]}
    return diagnostics.indices(known | derived)


@cache
def sample() -> Sample:
    """Read the tables, and select the definite star-forming galaxies."""
    path = outside_data("observed/eco/ECO_full_snr5_dext_jhu.csv")
    catalogue, table = read_lines(path, ignore="Flux_*"), Table.read(path)
    classes = Table.read(outside_data("observed/eco/eco_emlineclass_dext_snr5_jhu.csv"))
    chosen = np.isin(catalogue.names, classes["galname"][classes["defstarform"] == "True"])
    rows = np.random.default_rng(0).permutation(np.flatnonzero(chosen))
    flux, error = {}, {}
    for key, line in LINES.items():
        columns = rows[:, None], [catalogue.lines.index(name_of([member])) for member in resolve(line)]
        members = catalogue.flux[columns]
        flux[key] = np.where((members > 0).all(1), members.sum(1), np.nan)
        error[key] = np.linalg.norm(catalogue.error[columns], axis=1)
    flux["O2"][(flux["O2"] < 3 * error["O2"]) | (indices(flux)["R2"] > np.log10(_MAX_R2))] = np.nan
    log_mass, rate = (np.array(table[name][rows]) for name in ("logmstar", "sfr_nuv"))
    return Sample([catalogue.names[row] for row in rows], flux, error, log_mass, np.log10(rate) - log_mass)


def counts(first: Array, second: Array, names: tuple[str, str]) -> Array:
    """How many galaxies lie in each bin of two of the :data:`WALLS`."""
    return np.histogram2d(first, second, [WALLS[name] for name in names])[0].astype(np.uint16)


def is_strict(galaxies: Sample) -> Array:
    """Which galaxies lie below the line of Stasińska et al. (2006)."""
    ratios = indices(galaxies.flux)
    return ratios["R3"] < diagnostics.stasinska(ratios["N2"])


def mass_metallicity(log_mass: Array, oh_gas: Array) -> dict[str, Array]:
    """The counts, and a quartic fitted over the masses of the paper's Eq. 10, highest power first."""
    inside = (log_mass > 8.25) & (log_mass < 10.5)
    quartic = np.polyfit(log_mass[inside], oh_gas[inside], 4) if inside.sum() > 20 else np.full(5, np.nan)
    return {"mass, oh_gas": counts(log_mass, oh_gas, ("mass", "oh_gas")), "quartic": quartic}


def describe(work: Path) -> dict[str, Any]:
    """The sample before any fit: its size, its excitation diagrams, and its strong-line metallicities."""
    galaxies = sample()
    ratios, strict = indices(galaxies.flux), is_strict(galaxies)
    found = {"galaxies": len(strict), "strict": strict.sum(), "with [O II]": np.isfinite(ratios["R2"]).sum()}
    found |= {name: counts(ratios[name], ratios["R3"], (name, "R3")) for name in ("N2", "S2", "O1")}
    for name in ("N2S2", "N2O2"):
        oxygen = diagnostics.oxygen_from(name, ratios[name])
        found[name], found[f"{name}, strict"] = (
            np.histogram(part, WALLS["oh_gas"])[0] for part in (oxygen, oxygen[strict])
        )
    return found | mass_metallicity(galaxies.log_mass, diagnostics.oxygen_from("N2S2", ratios["N2S2"]))
