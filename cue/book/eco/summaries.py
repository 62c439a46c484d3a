"""What the book keeps of the posteriors: each galaxy's percentiles, and histograms. No draws, and no measurements."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import binned_statistic_2d, pearsonr, rankdata

from ...inference.model import Model
from ...inference.results import FitResult
from ...inference.settings import Settings
from ...parameters import GAS_ABUNDANCES, Array
from .. import diagnostics
from .sample import WALLS, counts, indices, is_strict, mass_metallicity, sample

AVERAGES = ("oh_gas", "gas_logu", "gas_logn", "log_age")
PARTS = ("", "_min", "_max", "_slope")
PULLS = np.linspace(-6, 6, 61)
AURORAL = np.linspace(-3.6, -1, 40)  # log [O III] 4363 / H-alpha
_SPANS = {
    "oh_gas": tuple(WALLS["oh_gas"][[0, -1]]), "gas_logu": (-4.5, -0.5), "mean_logu": (-4.5, -0.5),
    "gas_logn": (0.5, 4), "log_age": (6, 7.4),
}  # fmt: skip
_METRICS = ("log_evidence", "ppp", "within_3_sigma", "effective_samples", "line_ppp")
_OFFSETS = ("log_scale_s", "gas_logno_offset")
_FEWEST = 3  # galaxies in a bin, for its median to be kept
_SHOWN = 60  # galaxies whose own histograms are kept
#: The oxygen abundances of the two galaxies that are portrayed.
PORTRAYED = (8.1, 8.8)


def walls(name: str, bins: int = 57) -> Array:
    """The bins of an average, a bound or a slope."""
    low, high = (-3, 3) if name.endswith("_slope") else _SPANS[name.removesuffix("_min").removesuffix("_max")]
    return np.linspace(low, high, bins + 1)


def _quantities(result: FitResult) -> dict[str, Array]:
    """The averages and the hyperparameters, with metallicities as 12 + log O/H."""
    known = dict(result.samples)
    for part in PARTS[1:]:
        if f"gas_logz{part}" in known:
            known[f"oh_gas{part}"] = known[f"gas_logz{part}"] + (part != "_slope") * (12 + GAS_ABUNDANCES["O"])
    return {name + part: known[name + part] for name in _SPANS for part in PARTS if name + part in known}


def _portrait(result: FitResult) -> dict[str, Array]:
    """One galaxy: its histograms, those of each pair of averages, and the mean of its power laws."""
    known = _quantities(result)
    found: dict[str, Array] = {
        name: np.histogram(values, walls(name, 40), density=True)[0] for name, values in known.items()
    }
    spans = {name: np.percentile(known[name], [0.2, 99.8]) for name in AVERAGES}
    for first, second in combinations(AVERAGES, 2):
        found[f"{first}, {second}"] = np.histogram2d(known[first], known[second], 18, [spans[first], spans[second]])[0]
    for name in AVERAGES:
        low, high, slope = (known[name + part][:, None] for part in PARTS[1:])
        below = np.diff(10 ** (slope.astype(float) * np.clip(walls(name, 40), low, high + 1e-3))) / slope
        found[f"{name}, law"] = np.mean(below / below.sum(1, keepdims=True), axis=0)
    return found | {"spans": np.array(list(spans.values())), "correlations": np.corrcoef([known[n] for n in AVERAGES])}


def _auroral(predicted: Array, rows: Array) -> dict[str, Array]:
    """[O III] 4363 where it has a signal-to-noise ratio over 3, beside percentiles ``(n, 3)`` of its prediction."""
    galaxies = sample()
    flux, error = (part["4363"][rows] / galaxies.flux["Ha"][rows] for part in (galaxies.flux, galaxies.error))
    seen = flux > 3 * error
    (low, median, high), flux, error = predicted[seen].T, flux[seen], error[seen]
    pulls = (median - flux) / np.hypot(error, (high - low) / 2)
    return {
        "4363": np.histogram2d(np.log10(flux), np.log10(median), [AURORAL, AURORAL])[0].astype(np.uint16),
        "4363, pulls": np.histogram(np.clip(pulls, -5.9, 5.9), PULLS)[0],
    }


def median_of_enough(members: Array, fewest: int = _FEWEST) -> float:
    """The median of a bin's galaxies, or NaN if it holds fewer than ``fewest``."""
    return float(np.median(members)) if len(members) >= fewest else np.nan


def binned_median(oxygen: Array, values: Array, name: str, third: Array) -> Array:
    """The median of a third quantity in the :func:`walls` of O/H and ``name``; NaN where a bin has few galaxies."""
    return binned_statistic_2d(oxygen, values, third, median_of_enough, [walls("oh_gas", 30), walls(name, 30)])[0]


def at_fixed_oxygen(oxygen: Array, first: Array, second: Array) -> float:
    """The rank correlation of two quantities, with ranks taken among the galaxies within 0.05 dex of O/H."""
    groups, ranks = np.round(oxygen / 0.05), np.zeros((2, len(oxygen)))
    for group in np.unique(groups):
        members = groups == group
        ranks[:, members] = rankdata([first[members], second[members]], axis=1) / (members.sum() + 1)
    return float(pearsonr(*ranks).statistic)


def summarise(results: Iterable[FitResult], rows: Array, keys: Sequence[str], settings: Settings) -> dict[str, Any]:
    """Reduce the fits to the lines ``keys`` of these rows of the sample."""
    galaxies, auroral = sample(), Model(["[OIII]4363", "Halpha"], settings)
    each: dict[str, list[Any]] = defaultdict(list)
    nearest: dict[float, tuple[float, FitResult]] = {}
    for result in results:
        known = _quantities(result)
        for name, values in known.items():
            each[name].append(np.percentile(values, [16, 50, 84]))
            each[f"{name}, histogram"].append(np.histogram(values, walls(name))[0] / len(values))
        for name in _METRICS:
            each[name].append(getattr(result, name))
        for name in result.samples.keys() & _OFFSETS:
            each[name].append(np.median(result.samples[name]))
        each["predicted"].append(result.predicted[1])
        each["pulls"].append((result.predicted[1] - result.observation.flux) / result.observation.error)
        lines = auroral.members_at({name: values[::4].astype(float) for name, values in result.samples.items()})[0]
        each["4363"].append(np.percentile(lines[:, 0] / lines[:, 1], [16, 50, 84]))
        for target in PORTRAYED:
            if (gap := abs(each["oh_gas"][-1][1] - target)) < nearest.get(target, (np.inf,))[0]:
                nearest[target] = gap, result

    arrays = {name: np.array(values) for name, values in each.items()}
    oxygen, ratios, pulls = arrays["oh_gas"][:, 1], indices(galaxies.flux), arrays.pop("pulls")
    found = {"rows": rows, "oh_gas, strict": arrays["oh_gas, histogram"][is_strict(galaxies)[rows]].sum(0)}
    found |= mass_metallicity(galaxies.log_mass[rows], oxygen) | _auroral(arrays.pop("4363"), rows)
    found["pulls"] = np.array([np.histogram(np.clip(line, -5.9, 5.9), PULLS)[0] for line in pulls.T])
    predicted = indices(dict(zip(keys, arrays.pop("predicted").T, strict=True)))
    found |= {name: predicted[name].astype(np.float16) for name in ("R3", "N2", "S2", "O1")}
    for name in ("N2S2", "N2O2"):
        found[name] = counts(oxygen, diagnostics.oxygen_from(name, ratios[name][rows]), ("oh_gas", "oh_gas"))
    for name in [name for name in arrays if name.endswith("histogram")]:
        histograms = arrays.pop(name)
        found |= {name: histograms.sum(0), f"{name}s": histograms[:_SHOWN].astype(np.float16)}
    if "oh_gas_min" in arrays and "log_age_min" in arrays:
        for target, (_, result) in nearest.items():
            found |= {f"{target}, {name}": values.astype(np.float32) for name, values in _portrait(result).items()}
    return found | {name: values.round(3).astype(np.float32) for name, values in arrays.items()}
