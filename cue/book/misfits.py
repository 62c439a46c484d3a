"""What a one-cloud fit makes of nebulae that break its assumptions (Li et al. 2024, section 6.3)."""

from pathlib import Path
from typing import Any

import numpy as np

from ..emulator import Emulator
from ..inference.observations import Observation
from ..inference.tables import read_lines
from ..labels import resolve
from ..lines import HBETA, LINES
from ..parameters import LOGN, LOGU, LOGZ, PACKAGE_DATA, Array, log_qion
from ..training.archive import Runs
from . import studies, validation

SHIFTED = ("oh_gas", "log_no_gas", "mean_logu", "gas_logn", "log_qion")
_NOISE = 0.01  # of H-beta


def _nebulae(runs: Runs) -> dict[str, Array]:
    """``(n, n_lines)`` in erg/s, for each way to break the model."""
    lines, emulator = 10**runs.log_lines, Emulator()

    def with_another(changes: dict[int, Any], share: float) -> Array:
        theta = runs.theta.copy()
        for column, value in changes.items():
            theta[:, column] = value
        return (1 - share) * lines + share * emulator.lines(theta, log_qion=log_qion(runs.theta))

    return {
        "as modelled": lines,
        "a fifth of the photons leak": lines * runs.enclosed[:, -1],
        "a third is diffuse gas": with_another({LOGU: -4, LOGN: 0.5}, 1 / 3),
        "a third is dense clumps": with_another({LOGN: 5}, 1 / 3),
        "half has a third of the metals": with_another({LOGZ: np.maximum(runs.theta[:, LOGZ] - 0.5, -2.2)}, 1 / 2),
        "Ne, S and Ar are halved": lines * np.where([line.element in ("Ne", "S", "Ar") for line in LINES], 0.5, 1),
    }


def shifts(work: Path, clouds: int, samples: int, seed: int) -> dict[str, Any]:
    """For test runs that are like H II regions: ``(n, 6)``, the medians of :data:`SHIFTED` and then ``ppp``."""
    runs = studies.test_runs()
    runs = runs[(runs.row % 2 == 1) & (runs.theta[:, LOGZ] < 0) & (runs.theta[:, LOGU] > -3.5)][:clouds]
    names, found = read_lines(PACKAGE_DATA / "example.csv")[0].lines, {}
    for number, (case, lines) in enumerate(_nebulae(runs).items()):
        true, error = np.column_stack([lines[:, resolve(name)].sum(1) for name in names]), _NOISE * lines[:, [HBETA]]
        flux = np.random.default_rng(seed).normal(true, error)
        catalogue = [Observation("mock", names, *pair, to_luminosity=1.0) for pair in zip(flux, error, strict=True)]
        fits = validation.fit_each(catalogue, work / str(number), samples=samples, seed=seed)[0]
        found[case] = [[*(np.median(fit.samples[name]) for name in SHIFTED), fit.ppp] for fit in fits]
    return found
