"""Tests of the fitter: on GS-NDG-9422, on mocks, and on galaxies with direct-method abundances."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from ..inference.catalogues import fit_catalogue, result_path
from ..inference.fitting import fit
from ..inference.model import Model
from ..inference.observations import Observation
from ..inference.results import FitResult, load_result
from ..inference.settings import Settings
from ..inference.tables import read_lines
from ..labels import name_of, resolve
from ..parallel import count_cores
from ..parameters import PACKAGE_DATA, Array
from . import outside_data
from .probes import probe

GS9422 = "observed/gs9422.csv"
IZOTOV = "observed/izotov2006/izotov2006_vizier.tsv"
#: The published Cue's demo adds that emulator's own fractional errors to the detections of GS-NDG-9422.
_DEMO_ERRORS = {
    "C4_1548A": 1.44, "C4_1551A": 1.42, "He2_1640A": 0.016, "O3_1666A": 0.066, "C3_1909A": 0.064, "O2_3726A": 0.036,
    "H9": 0.007, "Ne3_3869A": 0.059, "He1_3889A": 0.013, "Hdelta": 0.009, "Hgamma": 0.013, "O3_4363A": 0.063,
    "He1_4471A": 0.022, "He2_4686A": 0.019, "Ar4_4711A": 0.66, "Ar4_4740A": 0.66, "Hbeta": 0.009, "O3_4959A": 0.045,
    "O3_5007A": 0.045, "He1_5876A": 0.014, "Halpha": 0.012, "He1_7065A": 0.018,
}  # fmt: skip
#: The 16th, 50th and 84th percentiles of the demo's posterior.
DEMO_POSTERIOR = {
    "gas_logz": (-1.03, -0.99, -0.94), "gas_logu": (-1.83, -1.58, -1.30), "gas_logco": (0.11, 0.18, 0.25),
}  # fmt: skip
_NEBULA_BAYES_LINES = {
    "[OII]3727": "OII3726_29", "[NeIII]3869": "NeIII3869", "Hdelta": "Hdelta", "Hgamma": "Hgamma", "Hbeta": "Hbeta",
    "[OIII]4959": "OIII4959", "HeI5876": "HeI5876", "[OI]6300": "OI6300", "Halpha": "Halpha", "[NII]6584": "NII6583",
    "[SII]6725": "SII6725", "[SIII]9069": "SIII9069",
}  # fmt: skip


def timed_fit(observation: Observation, **options: Any) -> tuple[FitResult, float]:
    start = time.perf_counter()
    return fit(observation, **options), time.perf_counter() - start


def fit_each(catalogue: Sequence[Observation], out: Path, **options: Any) -> tuple[Iterator[FitResult], float]:
    """The results in order, and the seconds that the fits took."""
    start = time.perf_counter()
    done = fit_catalogue(catalogue, out, progress=False, jobs=1 if len(catalogue) < 10 else None, **options)
    if done.failed:
        raise ValueError(f"Some fits failed: {done.failed}")
    results = (load_result(result_path(out, row, seen.name)) for row, seen in enumerate(catalogue))
    return results, time.perf_counter() - start


def gs9422(work: Path, samples: int, seed: int) -> dict[str, Any]:
    """Fit GS-NDG-9422 with the defaults and with the demo's settings, by both samplers."""
    observation = read_lines(outside_data(GS9422), unit="erg/s")[0]
    found: dict[str, Any] = {}
    added = {name_of(resolve(line)): fraction for line, fraction in _DEMO_ERRORS.items()}
    errors = np.hypot(observation.error, [added.get(line, 0) * flux for line, flux, *_ in observation.rows()])
    cases = {"default": (observation, "default"), "demo": (replace(observation, error=errors), "paper")}
    for name, (seen, preset) in cases.items():
        for sampler in ("smc", "dynesty"):
            result, seconds = timed_fit(seen, preset=preset, sampler=sampler, samples=samples, seed=seed)
            facts = [seconds, result.effective_samples, result.likelihood_calls, *result.evidence, result.ppp]
            found[f"{name}, {sampler}"] = facts
            found |= {f"{name}, {sampler}, {key}": values for key, values in result.percentiles().items()}
    return found | {"names": result.free, "draws": np.column_stack([result.samples[name] for name in result.free])}


def calibration(
    work: Path, mocks: int, seed: int, lines: Sequence[str] = (), averages: Sequence[str] = (), **options: Any
) -> dict[str, Any]:
    """Fit mocks from the prior, with a noise of 1% of H-beta, and rank each truth. By default, the example's lines."""
    lines = lines or read_lines(PACKAGE_DATA / "example.csv")[0].lines
    model, rng = Model(lines, Settings(**options)), np.random.default_rng(seed)
    names = [*model.priors.free, *model.scales, *averages]
    catalogue, truths = zip(*(model.mock(np.array(0.01), rng) for _ in range(mocks)), strict=True)
    results = fit_each(catalogue, work, seed=seed, **options)[0]
    ranks = [
        [np.mean(result.samples[name] < truth[name]) for name in names]
        for result, truth in zip(results, truths, strict=True)
    ]
    return {"names": names, "ranks": np.array(ranks, np.float32)}


def _izotov(parity: int, galaxies: int | None) -> tuple[list[Observation], Table]:
    """The even or odd rows, counted from 0, whose published O/H is good to 0.1 dex."""
    catalogue, published = (
        read_lines(outside_data(IZOTOV)),
        Table.read(outside_data(IZOTOV), format="ascii.tab", data_start=3),
    )
    rows = np.flatnonzero((np.arange(len(published)) % 2 == parity) & (published["e_12+logO/H"] <= 0.1))[:galaxies]
    return [catalogue[row] for row in rows.tolist()], published[rows]


def _fit_all(catalogue: Sequence[Observation], out: Path, **options: Any) -> tuple[Table, float]:
    """The summary, and the seconds per object and core."""
    start = time.perf_counter()
    summary = fit_catalogue(catalogue, out, keep_samples=False, progress=False, **options).summary
    return Table.read(summary), (time.perf_counter() - start) * min(count_cores(), len(catalogue)) / len(catalogue)


def scan(work: Path, option: str, values: Sequence[float], galaxies: int | None, **options: Any) -> dict[str, Any]:
    """Each galaxy's evidence at each value of ``floor`` or ``telluric``, on the even rows that it bears on."""
    needed = {name_of(resolve("[SIII]9069"))} if option == "telluric" else set()
    catalogue = [seen for seen in _izotov(0, None)[0] if needed <= set(seen.lines)][:galaxies]
    fits = [_fit_all(catalogue, work / str(value), **options, **{option: value})[0] for value in values]
    return {"log_evidence": np.array([summary["log_evidence"] for summary in fits])}


def _nebula_bayes(work: Path, catalogue: Sequence[Observation], lines: Sequence[str]) -> tuple[Array, float]:
    """Its estimates and its seconds per object; NaN unless ``CUE_NEBULABAYES_PYTHON`` names a Python that has it."""
    if not (python := os.environ.get("CUE_NEBULABAYES_PYTHON")):
        return np.full(len(catalogue), np.nan), np.nan
    flux, error = np.full((2, len(catalogue), len(lines)), np.nan)
    for row, seen in enumerate(catalogue):
        columns = [lines.index(line) for line in seen.lines]
        flux[row, columns], error[row, columns] = seen.flux, seen.error
    found = probe(python, work, "nebula_bayes", names=list(_NEBULA_BAYES_LINES.values()), flux=flux, error=error)
    return np.array(found["estimates"]), found["seconds"]


def direct_method(work: Path, galaxies: int | None, seed: int) -> dict[str, Any]:
    """On the odd rows: fitted minus published abundances, with all lines, without 4363, and on NebulaBayes's lines."""
    catalogue, published = _izotov(1, galaxies)
    shared = [name_of(resolve(line)) for line in _NEBULA_BAYES_LINES]
    few = [seen.where([line in shared for line in seen.lines]) for seen in catalogue]
    oxygen, nitrogen = np.array(published["12+logO/H"]), np.where(published["logN/O"] == 0, np.nan, published["logN/O"])
    cases: dict[str, Any] = {"all": (catalogue, ()), "no 4363": (catalogue, ["[OIII]4363"]), "shared": (few, ())}
    found: dict[str, Any] = {}
    for case, (objects, exclude) in cases.items():
        summary, found[f"{case}, seconds"] = _fit_all(objects, work / case, exclude=exclude, seed=seed)
        found |= {f"{case}, fitted O/H": summary["oh_gas_p50"], f"{case}, O/H": summary["oh_gas_p50"] - oxygen}
        found |= {
            f"{case}, fitted N/O": summary["log_no_gas_p50"],
            f"{case}, N/O": summary["log_no_gas_p50"] - nitrogen,
        }
    estimates, found["NebulaBayes, seconds"] = _nebula_bayes(work, few, shared)
    return {key: np.asarray(value) for key, value in found.items()} | {"NebulaBayes, O/H": estimates - oxygen}


def agreement(found: Mapping[str, Array], case: str) -> list[float]:
    """For a case of :func:`direct_method`: the median and standard deviation in O/H and in N/O, then the seconds."""
    differences = (np.ma.masked_invalid(found.get(f"{case}, {ratio}", np.nan)).compressed() for ratio in ("O/H", "N/O"))
    pairs = [(np.median(values), values.std()) if len(values) else (np.nan, np.nan) for values in differences]
    return [*pairs[0], *pairs[1], float(found[f"{case}, seconds"])]
