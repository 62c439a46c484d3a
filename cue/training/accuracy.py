"""The measure of accuracy: fractional errors on Cloudy runs, pooled."""

import numpy as np

from ..emulator import Emulator
from ..lines import HBETA, LABELS, PUBLISHED_LINES
from ..parameters import Array
from .archive import WAVE, Runs

#: The published Cue's lines, but for one that it takes from another member of the He I 10830 triplet.
MEASURED_LINES = np.array([label in PUBLISHED_LINES and label != "He 1 1.08302m" for label in LABELS])
MEASURED_WAVE = np.geomspace(1e3, 1e7, 400)


def strengths(runs: Runs) -> Array:
    """``(n, n_lines)``: each true line over H-beta."""
    return 10 ** (runs.log_lines - runs.log_lines[:, HBETA, None])


def line_residuals(predicted: Array, runs: Runs, above: float = 1e-3) -> Array:
    """``(n, n_lines)``: predicted / true - 1, and NaN where the true line is not ``above`` this share of H-beta."""
    return predicted / np.where(strengths(runs) > above, 10**runs.log_lines, np.nan) - 1


def on_measured_wave(log_continuum: Array) -> Array:
    """From the archive's logarithms ``(n, n_wave)`` to erg/s/Hz at :data:`MEASURED_WAVE`."""
    return 10 ** np.array([np.interp(np.log(MEASURED_WAVE), np.log(WAVE), row) for row in log_continuum])


def continuum_residuals(predicted: Array, runs: Runs) -> Array:
    """``(n, 400)``: predicted / true - 1, for a prediction at :data:`MEASURED_WAVE`."""
    return predicted / on_measured_wave(runs.log_continuum) - 1


def score(lines: Array, continuum: Array, runs: Runs) -> dict[str, float]:
    """The median and 90th percentile of the error, in percent, of these predictions for the runs."""
    residuals = {
        "lines": line_residuals(lines, runs)[:, MEASURED_LINES],
        "continuum": continuum_residuals(continuum, runs),
    }
    return {
        f"{kind}, {name}": float(100 * np.nanpercentile(np.abs(values), rank))
        for kind, values in residuals.items()
        for name, rank in (("median", 50), ("90th percentile", 90))
    }


def score_emulator(emulator: Emulator, runs: Runs) -> dict[str, float]:
    """:func:`score` for an emulator."""
    return score(emulator.lines(runs.theta), emulator.continuum(runs.theta, MEASURED_WAVE), runs)


def coverage(emulator: Emulator, runs: Runs) -> dict[str, float]:
    """The percentage of residuals within the stated error, for lines above 1e-3 of H-beta and down to 1e-6."""
    pulls = np.abs(line_residuals(emulator.lines(runs.theta), runs, 1e-6)) / emulator.line_errors(runs.theta)
    bright = strengths(runs) > 1e-3
    groups = {"bright": bright, "faint": ~bright & np.isfinite(pulls)}
    return {name: float(100 * np.mean(pulls[members] < 1)) for name, members in groups.items()}
