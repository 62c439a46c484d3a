"""Figures of a fit. Each function returns its figure."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .inference.results import FitResult, load_result
from .ionizing import power_law
from .labels import resolve
from .lines import LINES
from .parameters import EDGES, N_SHAPE, NAMES, PACKAGE_DATA, Array
from .storage import replacing

#: For ``plt.style.use``.
STYLE = PACKAGE_DATA / "cue.mplstyle"
_BLUE, _RED = "#0072B2", "#D55E00"  # the style's first colours, which must outlast its context

_SYMBOLS = (
    r"$\alpha_{\rm He\,II}$", r"$\alpha_{\rm O\,II}$", r"$\alpha_{\rm He\,I}$", r"$\alpha_{\rm H\,I}$",
    r"$\log L_2/L_1$", r"$\log L_3/L_2$", r"$\log L_4/L_3$", r"$\log U$", r"$\log n_{\rm H}$",
    "[O/H]", "[N/O]", "[C/O]",
)  # fmt: skip
#: How a quantity is written on an axis.
SYMBOLS = dict(zip(NAMES, _SYMBOLS, strict=True)) | {
    "av": "$A_V$", "log_age": "log age/yr", "oh_gas": "12 + log O/H", "log_no_gas": "log N/O",
    "mean_logu": r"$\log\langle U\rangle$", "log_qion": r"$\log Q({\rm H})$",
    "log_scale_ne": "[Ne/O]", "log_scale_s": "[S/O]", "log_scale_ar": "[Ar/O]",
    "log_q_heii": r"$\log Q_{\rm He\,II}$", "log_q_oii": r"$\log Q_{\rm O\,II}$",
    "log_q_hei": r"$\log Q_{\rm He\,I}$", "log_q_hi": r"$\log Q_{\rm H\,I}$",
}  # fmt: skip


@contextmanager
def _styled(*changes: dict[str, Any]) -> Iterator[None]:
    plt.close(plt.figure())  # a notebook's backend must start outside the context, which would undo its settings
    with plt.style.context([STYLE, *changes]):
        yield


def line_title(name: str) -> str:
    """A line or blend as an axis shows it, such as ``O II 3726+3729``."""
    parts, species = [], ""
    for line in (LINES[index] for index in resolve(name)):
        wave = f"{line.wave:.0f}" if line.wave < 2e4 else f"{line.wave / 1e4:.3g} µm"
        parts.append(wave if line.species == species else f"{line.species} {wave}")
        species = line.species
    return "+".join(parts)


def corner(result: FitResult, names: Sequence[str] | None = None, truths: Mapping[str, float] | None = None) -> Figure:
    """The posterior of these quantities; by default, of the free parameters but for the element scales."""
    names = names or [name for name in result.free if not name.startswith("log_scale")] or result.free
    if unusable := [name for name in names if name not in result.samples or not np.ptp(result.samples[name])]:
        raise ValueError(f"{unusable[0]!r} does not vary in this result. It has {', '.join(result.samples)}.")
    return corner_of({name: result.samples[name] for name in names}, result.observation.name, truths)


@_styled({"figure.constrained_layout.use": False})
def corner_of(samples: Mapping[str, Array], title: str = "", truths: Mapping[str, float] | None = None) -> Figure:
    """A corner plot of any draws, with 68% and 95% contours."""
    from corner import corner as draw

    if not samples:
        raise ValueError("Nothing was free in this fit.")
    side = 1.5 + 1.15 * len(samples)
    figure = draw(
        np.column_stack(list(samples.values())),
        fig=plt.figure(figsize=(side, side)),
        labels=[SYMBOLS.get(name, name) for name in samples],
        truths=[truths.get(name) for name in samples] if truths else None,
        color=_BLUE, truth_color=_RED, smooth=1, levels=(0.68, 0.95), plot_datapoints=False, plot_density=False,
        fill_contours=True, max_n_ticks=4, quiet=True, labelpad=0.2,
    )  # fmt: skip
    for values, axes in zip(samples.values(), figure.axes[:: len(samples) + 1], strict=True):
        low, median, high = np.percentile(values, [16, 50, 84])
        axes.set_title(f"${median:.2f}^{{+{high - median:.2f}}}_{{-{median - low:.2f}}}$")
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(ticks := axis.get_major_locator(), MaxNLocator):
            low, high = axis.get_view_interval()
            axis.set_ticks([tick for tick in ticks() if 0.08 < (tick - low) / (high - low) < 0.92])  # or they collide
    figure.subplots_adjust(1 / side, 1 / side, 1 - 0.2 / side, 1 - 0.4 / side)
    figure.text(0.97, 0.97, title, ha="right", va="top", size="x-large", parse_math=False)
    return figure


@_styled()
def ionizing_spectrum(result: FitResult) -> Figure:
    """The median ionizing spectrum, and its 68% and 95% bands. For several clouds, that of the average shape."""
    wave = np.sort([*np.geomspace(100, EDGES[-1], 150), *EDGES[1:-1], *(EDGES[1:-1] + 0.01)])
    shapes = np.column_stack([result.samples[name] for name in NAMES[:N_SHAPE]])
    bands = np.percentile(power_law(shapes, wave, result.samples.get("log_qion", 0.0)), [2.5, 16, 50, 84, 97.5], axis=0)
    figure, axes = plt.subplots()
    axes.fill_between(wave, bands[0], bands[4], color=_BLUE, alpha=0.15, lw=0, label="95%")
    axes.fill_between(wave, bands[1], bands[3], color=_BLUE, alpha=0.35, lw=0, label="68%")
    axes.semilogy(wave, bands[2], label="median")
    unit = (
        r"$L_\nu$ (erg s$^{-1}$ Hz$^{-1}$)" if "log_qion" in result.samples else r"$L_\nu / Q({\rm H})$ (erg Hz$^{-1}$)"
    )
    axes.set(xlabel="wavelength (Å)", ylabel=unit, ylim=(1e-5 * bands[2].max(), 3 * bands[4].max()))
    axes.set_title(result.observation.name, parse_math=False)
    axes.legend(loc="lower right")
    return figure


@_styled()
def lines(result: FitResult) -> Figure:
    """The observed lines beside the predicted ones, and their differences in units of the total error."""
    seen, (low, median, high) = result.observation, result.predicted
    place = np.argsort(np.argsort([LINES[resolve(line)[0]].wave for line in seen.lines]))
    limit = seen.upper_limit
    figure, (top, bottom) = plt.subplots(
        2, sharex=True, height_ratios=(3, 1), figsize=(max(7.5, 0.2 * len(place)), 5.5)
    )
    top.errorbar(place + 0.15, median, (median - low, high - median), fmt="s", color=_RED, label="model")
    top.errorbar(place[~limit] - 0.15, seen.flux[~limit], seen.error[~limit], fmt="o", color=_BLUE, label="observed")
    if limit.any():
        top.plot(place[limit] - 0.15, seen.flux[limit], "v", color=_BLUE, mfc="none", ms=6, label="upper limit")
    top.set(yscale="log", ylabel="flux (the table's unit)")
    top.set_title(f"{seen.name}, ppp = {result.ppp:.2f}", parse_math=False)
    figure.legend(loc="outside upper right", ncols=3)
    bottom.axhspan(-1, 1, color="0.9")
    bottom.plot(place[~limit], ((seen.flux - median) / result.total_error)[~limit], "o")
    bottom.set_ylabel(r"residual / $\sigma$")
    bottom.set_xticks(place, [line_title(line) for line in seen.lines], rotation=90, size=8)
    return figure


def save_all(path: Path) -> None:
    """Beside the result ``NAME.npz``, write those of its three figures that are missing: ``NAME_corner.png``, ..."""
    result = load_result(path)
    for draw in (corner, ionizing_spectrum, lines)[not result.free :]:
        if not (target := path.with_name(f"{path.stem}_{draw.__name__}.png")).exists():
            with replacing(target) as partial:
                (figure := draw(result)).savefig(partial, format="png")
            plt.close(figure)
