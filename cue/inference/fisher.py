"""Forecast what a set of lines can measure, from the Fisher matrix (Li et al. 2024, section 5.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..emulator import Emulator
from ..labels import COMPONENTS, resolve
from ..lines import LINES
from ..parameters import NAMES, PAPER_RANGE, Array, Theta, checked
from .model import shipped_emulator


@dataclass(frozen=True)
class Forecast:
    """The result of :func:`forecast`."""

    #: The 1-sigma error of each parameter.
    errors: dict[str, float]
    #: ``(12, 12)``, with the normalisation marginalised.
    covariance: Array
    #: What each observed line is worth: the information, in bits, that is lost without it.
    worth: dict[str, float]
    #: The information, in bits, that each other line would add, the best first.
    next_lines: dict[str, float]


def forecast(
    theta: Theta,
    names: Sequence[str],
    snr: ArrayLike,
    *,
    targets: Sequence[str] = NAMES,
    wave_range: tuple[float, float] = (1250, 12000),
    floor: float = 0.05,
    emulator: Emulator | None = None,
) -> Forecast:
    """Forecast the parameters' errors for one cloud, free of dust, whose lines ``names`` are observed.

    ``snr`` is each line's signal-to-noise ratio, or one number: that of the brightest, with the same noise on all.
    The emulator's error and ``floor`` add to it. Each prior counts as a normal distribution of the same variance.
    Information is about the parameters ``targets``. The next line is sought in ``wave_range`` (Angstrom), at the
    median noise of the observed ones.
    """
    theta, snr, emulator = checked(theta), np.asarray(snr, dtype=float), emulator or shipped_emulator()
    if theta.ndim != 1 or snr.shape not in ((), (len(names),)) or not (snr > 0).all() or not len(names):
        raise ValueError("forecast takes one cloud, some lines, and a positive snr: one number, or one per line.")
    if not targets or set(targets) - set(NAMES):
        raise ValueError(f"The targets must be among {', '.join(NAMES)}.")
    taken = {line for name in names for line in resolve(name)}.union(COMPONENTS)
    others = [
        line.label
        for i, line in enumerate(LINES)
        if i not in taken and not (line.resonant or line.uv_sensitive) and wave_range[0] <= line.wave <= wave_range[1]
    ]
    labels, n = [*names, *others], len(names)
    flux = emulator.lines(theta, labels, log_qion=0)
    noise = np.broadcast_to(flux[:n] if snr.ndim else flux[:n].max(), n) / snr
    variance = np.append(noise, np.full(len(others), np.median(noise))) ** 2
    variance += flux**2 * (floor**2 + emulator.line_errors(theta, labels) ** 2)
    slopes = np.column_stack([emulator.jacobian(theta, labels, log_qion=0), flux]) / np.sqrt(variance)[:, None]
    each = slopes[:, :, None] * slopes[:, None]
    fisher = each[:n].sum(0) + np.diag(np.append(12 / np.ptp(PAPER_RANGE, axis=0) ** 2, 1e-2))
    wanted = [NAMES.index(name) for name in targets]

    def bits(matrices: Array) -> Array:
        return -0.5 * np.linalg.slogdet(np.linalg.inv(matrices)[..., wanted, :][..., wanted])[1] / np.log(2)

    covariance, gains = np.linalg.inv(fisher)[:-1, :-1], bits(fisher + each[n:]) - bits(fisher)
    return Forecast(
        dict(zip(NAMES, np.sqrt(covariance.diagonal()).tolist(), strict=True)),
        covariance,
        dict(zip(names, (bits(fisher) - bits(fisher - each[:n])).tolist(), strict=True)),
        {others[i]: float(gains[i]) for i in np.argsort(-gains)},
    )
