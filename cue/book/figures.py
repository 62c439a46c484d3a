"""Pieces of figures and tables that the chapters share."""

import warnings
from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from numpy.typing import ArrayLike

from ..lines import INDEX, LINES, PAPER_LINES
from ..parameters import Array
from ..plots import SYMBOLS, line_title
from . import approximation, mocks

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


def approximation_errors(pairs: approximation.Pairs, stars: Mapping[str, Array], age_label: str) -> Figure:
    """Both measures of the power law's error, for the continuum and the lines, against age and by metallicity."""
    figure, axes = plt.subplots(2, 2, sharex=True, figsize=(7.5, 5.2))
    for row, measure, label in zip(
        axes, (approximation.chi_squared, approximation.plain), (r"$\chi^2$", "plain"), strict=True
    ):
        for ax, errors in zip(row, (pairs.continuum, pairs.lines), strict=True):
            dots = ax.scatter(stars["log_age"], measure(errors), 10, stars["logz"])
            ax.set_yscale("log")
            ax.yaxis.set_minor_formatter(NullFormatter())
        row[0].set_ylabel(f"{label} error (%)")
    for top, bottom, title in zip(axes[0], axes[1], ("continuum", "lines"), strict=True):
        top.set_title(title)
        bottom.set_xlabel(age_label)
    figure.colorbar(dots, ax=axes, label=r"log $Z/Z_\odot$ of the stars", aspect=35)
    return figure


def recoveries(found: Mapping[str, Array], names: Sequence[str], title: str = "stars") -> Figure:
    """Fitted against true values, for one result of :func:`cue.book.mocks.recover`, with a row for each S/N."""
    figure, axes = plt.subplots(3, len(names), sharex="col", sharey="col", figsize=(7.5, 4.8))
    for row, case in zip(axes, mocks.CASES, strict=False):
        for ax, name in zip(row, names, strict=True):
            true, fitted = (found[part][:, mocks.QUANTITIES.index(name)] for part in ("truth", case))
            ax.errorbar(true, fitted[:, 1], np.diff(fitted).T, fmt=".", ms=2, elinewidth=0.3, ecolor="0.75")
            ax.axline([true.mean()] * 2, slope=1, c="C1", lw=0.8, zorder=3)
            ax.tick_params(labelsize=8)
        row[0].set_ylabel(f"fitted, {case}")
    for ax, name in zip(axes[0], names, strict=True):
        ax.set_title(SYMBOLS[name])
    figure.supxlabel(f"true value, for {title}", size="medium")
    return figure
