"""Pieces of the figures on the ECO galaxies, and the measures that are read from their histograms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import PowerNorm
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from scipy.stats import binned_statistic

from ...inference.diagnostics import POOR_FIT
from ...parameters import Array
from .summaries import PULLS, median_of_enough, walls

Result = Mapping[str, Array]

TITLES = {
    "oh_gas": "12 + log O/H", "gas_logu": "log U, inner face", "mean_logu": r"log $\langle U\rangle$, volume",
    "gas_logn": "log n (cm$^{-3}$)", "log_age": "log age (yr)", "mass": r"log $M_*$ ($M_\odot$)",
    "R3": r"log [O III]/H$\beta$", "N2": r"log [N II]/H$\alpha$", "S2": r"log [S II]/H$\alpha$",
    "O1": r"log [O I]/H$\alpha$",
    "sii": "with [S II]", "plain": "without [S II]", "oii": "[O II] for [S II]",
    "1c1s": "one cloud", "1c2s": "1C2S", "2c1s": "2C1S", "loc": "LOC", "loc_fixed": "LOC, fixed bounds",
    "loc_gas": "LOC in U and n only", "loc_free_s": "LOC, free S/O", "loc_free_ns": "LOC, free S/O and N/O",
    "1c1s_mist": "one cloud, MIST", "loc_mist": "LOC, MIST",
}  # fmt: skip
#: 12 + log O/H: the valley between the two peaks.
VALLEY = 8.6
_PROMINENCE = 0.1  # of the highest peak


def centres(edges: Array) -> Array:
    """The middle of each bin."""
    return (edges[1:] + edges[:-1]) / 2


def density(axes: Axes, counts: Array, first: Array, second: Array) -> None:
    """Counts in two dimensions, in grey."""
    axes.pcolormesh(first, second, counts.T, cmap="Greys", norm=PowerNorm(0.5, 0, 1.3 * counts.max()), rasterized=True)


def rate_map(axes: Axes, rates: Array, name: str) -> QuadMesh:
    """Binned specific star-formation rates against O/H and ``name``, without widening the axes."""
    limits = axes.dataLim.frozen()
    mesh = axes.pcolormesh(walls("oh_gas", len(rates)), walls(name, len(rates)), rates.T, vmin=-10.3, vmax=-8.9)
    axes.dataLim.set(limits)
    return mesh


def histogram(axes: Axes, counts: Array, edges: Array, **style: Any) -> None:
    """Counts as a probability density."""
    axes.stairs(counts / counts.sum() / np.diff(edges), edges, lw=1.3, **style)


def posterior(axes: Axes, result: Result, name: str, **style: Any) -> None:
    """The sum of all the galaxies' posteriors of one quantity."""
    histogram(axes, result[f"{name}, histogram"], walls(name), **style)


def trend(axes: Axes, x: Array, y: Array, **style: Any) -> None:
    """The median of y in ten bins of x, where a bin holds five galaxies."""
    medians, edges, _ = binned_statistic(x, y, lambda members: median_of_enough(members, 5))
    axes.plot(centres(edges), medians, **style)


def median(result: Result, name: str) -> Array:
    """Each galaxy's posterior median."""
    return result[name][:, 1]


def peaks(counts: Array, name: str = "oh_gas") -> Array:
    """Where a smoothed histogram peaks, the highest first. A peak must stand out by a tenth of the highest."""
    smooth = np.pad(gaussian_filter1d(counts.astype(float), 1.5), 1)
    found = find_peaks(smooth, prominence=_PROMINENCE * smooth.max())[0]
    return centres(walls(name))[found[np.argsort(-smooth[found])] - 1]


def bimodality(counts: Array) -> list[float]:
    """Of a histogram of O/H: the low peak, the high peak (or NaN), and the percentage above the valley."""
    found = peaks(counts)
    sides = (next(iter(found[side]), np.nan) for side in (found < VALLEY, found > VALLEY))
    return [*sides, 100 * counts[centres(walls("oh_gas")) > VALLEY].sum() / counts.sum()]


def within(pulls: Array, sigma: float) -> Array:
    """The percentage of a histogram of pulls ``(..., n_bins)`` that lies within so many sigma."""
    return 100 * (pulls * (np.abs(centres(PULLS)) < sigma)).sum(-1) / pulls.sum(-1)


def mean_pull(pulls: Array) -> Array:
    """The mean of a histogram of pulls ``(..., n_bins)``."""
    return pulls @ centres(PULLS) / pulls.sum(-1)


def metrics(result: Result, reference: Result, count: int | None = None) -> list[float]:
    """The medians of ln Z less the reference's, ppp and the share within 3 sigma; then the percentage of poor fits."""
    ppp, gain = result["ppp"][:count], result["log_evidence"][:count] - reference["log_evidence"][:count]
    return [np.median(gain), np.median(ppp), np.median(result["within_3_sigma"][:count]), 100 * np.mean(ppp < POOR_FIT)]
