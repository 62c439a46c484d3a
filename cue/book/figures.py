"""Pieces of figures and tables that the chapters share."""

import warnings
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..lines import INDEX, LINES, PAPER_LINES
from ..parameters import Array
from ..plots import line_title

_ELEMENTS = ("H", "He", "C", "N", "O")


def percentiles(values: Array, ranks: ArrayLike) -> Array:
    """Over the runs, without the NaNs; NaN for a column that has nothing else."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanpercentile(values, np.asarray(ranks), axis=0)


def bands(axes: Axes, x: Array, values: Array) -> None:
    """The median of ``values (n_runs, n_x)``, and its 68% and 95% ranges."""
    lowest, low, median, high, highest = percentiles(values, [2.5, 16, 50, 84, 97.5])
    axes.fill_between(x, lowest, highest, color="C0", alpha=0.15, lw=0, label="95%")
    axes.fill_between(x, low, high, color="C0", alpha=0.35, lw=0, label="68%")
    axes.plot(x, median, lw=1, label="median")


def line_bars(axes: Axes, values: Array) -> None:
    """For each of the paper's lines, the median and the 68% range of ``values (n_runs, n_lines)``, by element."""
    low, median, high = percentiles(values, [16, 50, 84])
    waves = np.array([line.wave if line.label in PAPER_LINES else np.nan for line in LINES])
    groups = np.array([line.element if line.element in _ELEMENTS else "others" for line in LINES])
    for name in (*_ELEMENTS, "others"):
        own = groups == name
        axes.errorbar(
            waves[own], median[own], np.array([median - low, high - median])[:, own], fmt=".", lw=0.8, label=name
        )
    axes.set_xscale("log")


def interval(low: float, median: float, high: float) -> str:
    """Three percentiles as a table shows them."""
    return f"{median:.2f} ({low:.2f} to {high:.2f})"


def ranking(axes: Axes, values: Mapping[str, float], count: int) -> list[str]:
    """Bars for the lines with the largest values, coloured by element. Returns their labels, the best first."""
    best = sorted(values, key=values.__getitem__, reverse=True)[:count]
    elements = [LINES[INDEX[label]].element for label in best]
    colours = [f"C{_ELEMENTS.index(element) if element in _ELEMENTS else len(_ELEMENTS)}" for element in elements]
    axes.barh(range(len(best)), [values[label] for label in best], color=colours)
    axes.set_yticks(range(len(best)), map(line_title, best), size=8)
    axes.invert_yaxis()
    return best
