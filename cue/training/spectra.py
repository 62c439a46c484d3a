"""Libraries of ionizing spectra, and the families of :mod:`cue.sources` that are fitted to them."""

from pathlib import Path

import numpy as np

from .. import storage
from ..ionizing import fit_power_law
from ..parameters import Array
from ..sources import SOLAR_METALLICITY

#: Each family's library, its parameter, and the range of it that is kept.
LIBRARIES = {
    "bpass": ("bpass", "log_age", 6.0, 7.4),
    "bc03": ("bc03", "log_age", 6.0, 7.0),
    "mist": ("synth_mist", "log_age", 6.0, 7.15),
    "padova": ("synth_padova", "log_age", 6.0, 7.0),
    "parsec": ("synth_parsec", "log_age", 6.0, 7.0),
    "geneva": ("synth_geneva", "log_age", 6.0, 7.0),
    "post_agb": ("post_agb", "log_teff", 4.0, 6.0),
    "pop3": ("pop3_stars", "log_mass", 0.0, 3.0),
    "agn": ("agn", "agn_slope", 1.2, 2.0),
}


def read_library(folder: Path, name: str) -> dict[str, Array]:
    """``wave``, ``lnu`` and the labels of a library. AGN are power laws (Groves et al. 2004), and need no file."""
    if name == "agn":
        wave, slopes = np.geomspace(1, 1e4, 4000), np.linspace(1.2, 2.0, 9)
        return {"wave": wave, "lnu": wave ** slopes[:, None], "agn_slope": slopes, "metallicity": 0 * slopes}
    with np.load(folder / f"{name}.npz") as file:
        library = dict(file)
    return library | {f"log_{label}": np.log10(library[label]) for label in ("teff", "mass") if label in library}


def write_families(folder: Path, path: Path) -> None:
    """Fit every library in ``folder``, and save the shapes as :func:`cue.sources.families` reads them."""
    arrays: dict[str, Array] = {}
    for name, (file, parameter, low, high) in LIBRARIES.items():
        library = read_library(folder, file)
        values = library[parameter].round(4)
        kept = (values >= low) & (values <= high)
        grid, i = np.unique(values[kept], return_inverse=True)
        metallicities, j = np.unique(library["metallicity"][kept], return_inverse=True)
        shapes = np.full((len(grid), len(metallicities), 7), np.nan)
        shapes[i, j] = fit_power_law(library["wave"], library["lnu"][kept], warn=False).clipped()
        logz = np.log10(np.maximum(metallicities, 1e-6) / SOLAR_METALLICITY)
        arrays |= {f"{name}.grid": grid, f"{name}.logz": logz, f"{name}.shapes": shapes.round(4)}
    storage.save(path, "sources", {name: entry[1] for name, entry in LIBRARIES.items()}, arrays)
