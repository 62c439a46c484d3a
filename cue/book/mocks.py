"""Mock observations whose truth is Cloudy on a real spectrum, and their fits (Li et al. 2024, sections 5.3 and 6.1)."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..emulator import Emulator
from ..inference.fitting import fit
from ..inference.observations import Observation
from ..inference.results import PERCENTILES, FitResult
from ..ionizing import SEGMENTS, photon_rates
from ..lines import HBETA, INDEX, LINES, PAPER_LINES
from ..parameters import N_SHAPE, NAMES, Array, as_array, log_qion, mean_logu
from ..training.archive import Runs
from ..training.correction import line_corrector
from . import libraries, source_runs, studies, validation

#: The paper's lines from 1250 to 12000 Å, but for the two that it leaves out.
MOCK_LINES = tuple(
    label
    for label in PAPER_LINES
    if 1250 < LINES[INDEX[label]].wave < 12000 and label not in ("Blnd 4720.00A", "Ar 4 7332.15A")
)
RATES = tuple(f"log_q_{name}" for name in SEGMENTS)
QUANTITIES = (*NAMES, "mean_logu", "log_qion", *RATES)
_PLAIN: dict[str, Any] = {"preset": "paper", "emulator_error": True}
_FEWER_LINES = _PLAIN | {"resonant": False, "uv_sensitive": False}
#: The signal-to-noise ratio of H-alpha, and the options of the fit.
CASES = {f"S/N {snr}": (snr, {"preset": "paper"}) for snr in (1, 10, 100)} | {"S/N 100 + emulator": (100, _PLAIN)}
GUARDED_CASES = {
    "S/N 100 + emulator, fewer lines": (100, _FEWER_LINES),
    "S/N 100, defaults": (100, {"dereddened": True}),
    "S/N 10, defaults": (10, {"dereddened": True}),
}
#: For the Bayes factors.
LIKELIHOODS = {"all lines": _PLAIN, "guarded": _FEWER_LINES | {"floor": 0.05}}
_FAINTEST = 1e-4  # of H-beta; a fainter line has the noise that it would have at this level
_TIE = 0.05  # dex
_MISSED = 0.0027  # the p-value of three sigma


@cache
def _snr() -> Array:
    """Each line's signal-to-noise ratio over that of H-alpha, in the star-forming cloud that stands in."""
    lines = Emulator().lines(studies.stellar_clouds("bpass", 6.5, -0.4, -2.5), [*PAPER_LINES, "Halpha"])
    return studies.stand_in_snr(lines, lines[-1], 1)[[PAPER_LINES.index(label) for label in MOCK_LINES]]


def observe(lines: Array, snr: float, rng: np.random.Generator, name: str = "mock") -> Observation:
    """Add noise to one cloud's luminosities ``(n_lines,)``, for this signal-to-noise ratio in H-alpha."""
    true = lines[[INDEX[label] for label in MOCK_LINES]]
    error = np.maximum(true, _FAINTEST * lines[HBETA]) / (snr * _snr())
    return Observation(name, MOCK_LINES, rng.normal(true, error), error, to_luminosity=1.0)


def truths(runs: Runs) -> Array:
    """``(n, n_quantities)``. The shape is that of the power-law fit."""
    rates = np.log10(photon_rates(runs.theta, log_qion(runs.theta)))
    return np.column_stack([runs.theta, mean_logu(runs.theta, runs.thickness), log_qion(runs.theta), rates])


def _percentiles(result: FitResult) -> list[Array]:
    """Of the :data:`QUANTITIES`: as fitted, and among the draws whose Q(H) is the model cloud's own."""
    draws = np.array([result.samples[name] for name in QUANTITIES])
    gaps = (result.samples["log_qion"] - log_qion(as_array({name: result.samples[name] for name in NAMES}))) / _TIE
    tied = np.exp(-0.5 * (gaps**2 - np.min(gaps**2)))
    return [np.percentile(draws, PERCENTILES, 1, method="inverted_cdf", weights=w).T for w in (1 + 0 * tied, tied)]


@cache
def _corrector() -> Callable[[Runs], Array]:
    return line_corrector(*studies.training_runs())


def _mock_runs(source: str, mocks: int) -> tuple[Runs, Array]:
    """The runs, and their lines as the paper deck would give them."""
    runs = source_runs.runs_of(source_runs.jobs(f"mock {source}", source_runs.mock_cases(source, mocks)))
    return runs, _corrector()(runs)


def _observe_each(lines: Array, snr: int, seed: int) -> list[Observation]:
    return [observe(true, snr, np.random.default_rng([seed, snr, row])) for row, true in enumerate(lines)]


def recover(work: Path, source: str, mocks: int, samples: int, seed: int, guarded: bool = False) -> dict[str, Any]:
    """Fit one kind of source in each of the :data:`CASES`, or of the :data:`GUARDED_CASES`."""
    runs, lines = _mock_runs(source, mocks)
    found: dict[str, Any] = {"truth": truths(runs), "first": lines[0]}
    for number, (case, (snr, options)) in enumerate((GUARDED_CASES if guarded else CASES).items()):
        catalogue = _observe_each(lines, snr, seed)
        fits = validation.fit_each(catalogue, work / str(number), samples=samples, seed=seed, **options)[0]
        rows = [(_percentiles(result), result.ppp, result.line_ppp < _MISSED) for result in fits]
        percentiles, found[f"{case}, ppp"], missed = (np.array(part, np.float32) for part in zip(*rows, strict=True))
        found[f"{case}, missed"] = missed.mean(0)
        found[case], found[f"{case}, tied"] = np.moveaxis(percentiles, 1, 0)
    return found


def with_true_shape(work: Path, source: str, mocks: int, samples: int, seed: int) -> dict[str, Any]:
    """As :func:`recover` with the defaults at S/N 100, but each fit is told the shape of its source."""
    runs, lines = _mock_runs(source, mocks)
    fits = (
        fit(seen, source=theta[:N_SHAPE], dereddened=True, samples=samples, seed=seed)
        for seen, theta in zip(_observe_each(lines, 100, seed), runs.theta, strict=True)
    )
    return {"truth": truths(runs), "true shape": np.array([_percentiles(result)[0] for result in fits], np.float32)}


def offsets(found: Mapping[str, Array], case: str, names: Sequence[str]) -> Array:
    """``(n, n_names)``: the posterior's median less the truth."""
    return (found[case][..., 1] - found["truth"])[:, [QUANTITIES.index(name) for name in names]]


def scores(found: Mapping[str, Array], case: str, names: Sequence[str]) -> Array:
    """``(3, n_names)``: the median offset, half its 68% range, and the percentage of 68% intervals that cover."""
    low, median, high = np.percentile(offsets(found, case, names), PERCENTILES, axis=0)
    covered = (found[case][..., 0] <= found["truth"]) & (found["truth"] <= found[case][..., 2])
    return np.array([median, (high - low) / 2, 100 * covered.mean(0)[[QUANTITIES.index(name) for name in names]]])


def binaries(work: Path, snrs: Sequence[float], draws: int, samples: int, seed: int) -> dict[str, Any]:
    """BPASS and Padova: their truths, and the log Bayes factors ``(2, n_snrs, draws)`` for the true one's shape."""
    cases = source_runs.binary_cases()
    runs, rng = source_runs.runs_of(source_runs.jobs("binaries", cases, deck="paper")), np.random.default_rng(seed)
    log_q = np.array([source_runs.fitted(source)[1] for source, _ in cases])
    lines = 10 ** (runs.log_lines + (log_q - log_qion(runs.theta))[:, None])
    catalogue = [observe(true, snr, rng) for true in lines for snr in snrs for _ in range(draws)]
    found = {"lines": lines, "theta": runs.theta, "log_qion": log_q}
    for name, likelihood in LIKELIHOODS.items():
        evidences = []
        for number, theta in enumerate(runs.theta):
            options = likelihood | {"source": theta[:N_SHAPE], "samples": samples, "seed": seed}
            fits = validation.fit_each(catalogue, work / f"{name} {number}", **options)[0]
            evidences.append(np.reshape([result.log_evidence for result in fits], (2, len(snrs), draws)))
        found[name] = (evidences[0] - evidences[1]) * np.array([1, -1])[:, None, None]
    return found | {"spectra": [libraries.mean_flux(source.wave, source.lnu) for source, _ in cases]}
