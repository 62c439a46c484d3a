"""What the power law costs: Cloudy on a true spectrum beside Cloudy on its fit (Li et al. 2024, section 3.3)."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..ionizing import RED_END, fit_power_law, power_law, r_ionizing
from ..lines import LABELS, PAPER_LINES
from ..parameters import EDGES, Array
from ..training import accuracy, archive
from . import source_runs
from .populations import Source

IN_PAPER = np.isin(LABELS, PAPER_LINES)
_VISIBLE = 1e-4  # of H-beta


def _ultraviolet(source: Source) -> tuple[float, float]:
    """From 912 to 2000 Å, the fit against the truth: the difference in slope, and log10 of the ratio of photons."""
    shape, log_qion = source_runs.fitted(source)
    inside = (source.wave > EDGES[-1]) & (source.wave <= RED_END)
    x, true = np.log(source.wave[inside]), source.lnu[inside]
    ratio = np.trapezoid(power_law(shape, source.wave[inside], log_qion), x) / np.trapezoid(true, x)
    return shape[3] - np.polyfit(x, np.log(true), 1)[0], float(np.log10(ratio))


def sources(work: Path, split: str, count: int) -> dict[str, Any]:
    """Make any missing runs for the ``ssp`` or ``csp`` pairs, and describe each row's spectrum."""
    cases = {"ssp": source_runs.ssp_cases, "csp": source_runs.csp_cases}[split](count)
    for light in ("true", "fit", "uv")[: 3 if split == "ssp" else 2]:
        source_runs.runs_of(source_runs.jobs(split, cases, light))
    stars = [source for source, _ in cases]
    found = {name: [getattr(source, name) for source in stars] for name in ("library", "log_age", "logz")}
    found["theta"] = [job.theta for job in source_runs.jobs(split, cases)]
    found["by Eq. 3"] = [fit_power_law(source.wave, source.lnu, "paper", warn=False).clipped() for source in stars]
    found["r_ionizing"] = [r_ionizing(source.wave, source.lnu) for source in stars]
    return found | dict(zip(("uv_slope", "uv_photons"), np.transpose(list(map(_ultraviolet, stars))), strict=True))


class Pairs(NamedTuple):
    """Fractional errors, of the run on the fit against the run on the true spectrum."""

    rows: Array
    #: ``(n, n_lines)``: NaN but for the paper's 128 lines, where they are above 1e-4 of H-beta.
    lines: Array
    #: ``(n, 400)``: from 1000 Å to 1 mm.
    continuum: Array
    #: ``(n, n_lines)``: each true line's share of the 128.
    shares: Array


def pairs(split: str, count: int, light: str = "fit") -> Pairs:
    """From the archive: the first rows whose two runs both succeeded."""
    runs = archive.read(source_runs.FOLDER, "fast")[1]
    true, other = runs[runs.row < count].usable(f"{split}, true").with_twins(runs.usable(f"{split}, {light}"))
    lines, strengths = accuracy.line_residuals(10**other.log_lines, true, _VISIBLE), accuracy.strengths(true) * IN_PAPER
    continuum = accuracy.continuum_residuals(accuracy.on_measured_wave(other.log_continuum), true)
    return Pairs(true.row, np.where(IN_PAPER, lines, np.nan), continuum, strengths / strengths.sum(1, keepdims=True))


def plain(errors: Array) -> Array:
    """The mean size of each row's fractional errors, in percent."""
    return 100 * np.nanmean(np.abs(errors), axis=1)


def chi_squared(errors: Array) -> Array:
    """The mean square of each row's fractional errors, in percent."""
    return 100 * np.nanmean(errors**2, axis=1)
