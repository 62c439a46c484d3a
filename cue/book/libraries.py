"""The ionizing spectra of real sources, reduced to envelopes and to the quality of their power-law fits."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.integrate import cumulative_trapezoid

from ..ionizing import fit_power_law, measured_photon_rates, photon_rates, r_ionizing
from ..parameters import EDGES, Array
from ..training.spectra import LIBRARIES, read_library
from . import outside_data

#: The walls of the bins in which spectra are averaged; the segments' edges are among them.
WALLS = np.unique(np.geomspace(np.append(100, EDGES[1:-1]), EDGES[1:], 9))
CENTRES = np.sqrt(WALLS[1:] * WALLS[:-1])


def binned(wave: Array, lnu: Array) -> Array:
    """``(n, n_bins)``: the share of the ionizing luminosity per unit of ln(wavelength)."""
    running = cumulative_trapezoid(lnu / wave, np.log(wave), initial=0)
    at_walls = np.array([np.interp(WALLS, wave, row) for row in running])
    return np.diff(at_walls) / np.diff(np.log(WALLS)) / at_walls[:, -1:]


def mean_flux(wave: Array, lnu: Array) -> Array:
    """``(n_bins,)``: one spectrum's mean in each bin."""
    return np.diff(np.interp(WALLS, wave, cumulative_trapezoid(lnu, wave, initial=0))) / np.diff(WALLS)


def survey(work: Path, max_log_age: float, min_r_ionizing: float) -> dict[str, Any]:
    """For each library: its envelope, and the number of spectra, the share in range and both fits' worst miss."""
    found: dict[str, Any] = {}
    for name, (file, *_) in LIBRARIES.items():
        library = read_library(outside_data("spectra"), file)
        wave, lnu = library["wave"], library["lnu"].astype(float)
        lnu = lnu[(library.get("log_age", 0) <= max_log_age) & (r_ionizing(wave, lnu) > min_r_ionizing)]
        fits = fit_power_law(wave, lnu, warn=False), fit_power_law(wave, lnu, "paper", warn=False)
        true = measured_photon_rates(wave, lnu)
        misses = [
            np.abs(np.log10(photon_rates(fit.parameters, fit.log_qion)[true > 0] / true[true > 0])).max()
            for fit in fits
        ]
        found[name] = [len(lnu), 100 * fits[0].in_range.mean(), *misses]
        found[f"{name}, envelope"] = np.percentile(binned(wave, lnu), [0, 50, 100], axis=0)
    example = read_library(outside_data("spectra"), "bpass")
    ionizing = example["wave"] <= 1000
    return found | {"wave": example["wave"][ionizing], "bpass at 3 Myr": example["lnu"][5, ionizing]}
