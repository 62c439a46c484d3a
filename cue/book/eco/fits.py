"""The models that are fitted to the sample."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...inference.priors import Normal, Tied
from ...inference.settings import Settings
from ...laws import Law
from ...parameters import Array
from .. import validation
from ..stored import recall, stored
from . import summaries
from .sample import LINE_SETS, LINES, sample

#: The paper's grid. Its 0.05 to 3 solar metallicities are these values of ``gas_logz``.
GRID = {"gas_logz": (-1.36, 0.42), "gas_logu": (-4.5, -0.5), "gas_logn": (0.5, 4.0)}
#: N/O and C/O follow O/H exactly.
TIES: dict[str, Any] = {"gas_logno": Tied(0), "gas_logco": Tied(0)}
_PAPER: dict[str, Any] = {"dereddened": True, "element_scales": False, "source": "bpass", "sampler": "bank"}
_FREE_SULPHUR = {"model": "loc", "element_scales": True}
_WHOLE_GRID = {name: Law(bounds=pair) for name, pair in (GRID | {"log_age": (6.0, 7.4)}).items()}
#: What each model changes in the paper's settings.
MODELS: dict[str, dict[str, Any]] = {
    "1c1s": {},
    "1c2s": {"model": "1c2s"},
    "2c1s": {"model": "2c1s"},
    "loc": {"model": "loc"},
    "loc_fixed": {"model": "loc", "laws": _WHOLE_GRID},
    "loc_gas": {"model": "loc", "laws": {"log_age": Law("single"), "gas_logz": Law("single")}},
    "loc_free_s": _FREE_SULPHUR,
    "loc_free_ns": _FREE_SULPHUR | {"priors": {"gas_logno_offset": Normal(0, 0.2)}},
    "1c1s_mist": {"source": "mist"},
    "loc_mist": {"model": "loc", "source": "mist"},
}  # fmt: skip
#: The models and line sets that are fitted to the whole sample, and those that are fitted to a part.
MAIN = [(model, lines) for model in ("loc", "1c1s") for lines in LINE_SETS]
VARIANTS = [(model, "sii") for model in MODELS if model not in ("loc", "1c1s")]
VARIANTS += [("loc_mist", "plain"), ("1c1s_mist", "plain")]


def options(model: str) -> dict[str, Any]:
    """The options of :func:`cue.fit` for one of the :data:`MODELS`."""
    own = MODELS[model]
    ranges = {} if model == "loc_fixed" else GRID
    return _PAPER | own | {"priors": ranges | TIES | own.get("priors", {})}


def survey(work: Path, model: str, line_set: str, galaxies: int | None, samples: int, seed: int) -> dict[str, Any]:
    """Fit the sample's first galaxies, and summarise the posteriors."""
    rows, catalogue = sample().observations(line_set, galaxies)
    results, seconds = validation.fit_each(catalogue, work, samples=samples, seed=seed, **options(model))
    return summaries.summarise(results, rows, LINE_SETS[line_set], Settings(**options(model))) | {"seconds": seconds}


def store(runs: Sequence[tuple[str, str]], rerun: bool, **sizes: Any) -> dict[tuple[str, str], dict[str, Array]]:
    """The stored :func:`survey` of each model and line set."""
    return {
        (model, lines): stored(f"eco_{model}_{lines}", survey, rerun, model=model, line_set=lines, **sizes)
        for model, lines in runs
    }


def result(model: str, line_set: str) -> dict[str, Array]:
    """What the chapter on the sample stored with :func:`store`."""
    return recall(f"eco_{model}_{line_set}")


def star_formation(work: Path, line_sets: Sequence[str], names: Sequence[str]) -> dict[str, Any]:
    """How the specific star-formation rate goes with these averages of the stored LOC fits, beside their O/H."""
    found: dict[str, Any] = {}
    for lines in line_sets:
        run = result("loc", lines)
        oxygen, rate = run["oh_gas"][:, 1], sample().log_ssfr[run["rows"]]
        for name in names:
            found[f"{lines}, {name}"] = np.float32(summaries.binned_median(oxygen, run[name][:, 1], name, rate))
            found[f"{lines}, {name}, rank"] = summaries.at_fixed_oxygen(oxygen, run[name][:, 1], rate)
    return found


def against_dynesty(work: Path, galaxies: int, samples: int, seed: int) -> dict[str, Any]:
    """For the first galaxies, with [S II]: each sampler's evidences, and its percentiles of the four averages."""
    found: dict[str, Any] = {}
    for sampler in ("bank", "dynesty"):
        chosen = options("loc") | {"sampler": sampler, "samples": samples, "seed": seed}
        results = list(validation.fit_each(sample().observations("sii", galaxies)[1], work / sampler, **chosen)[0])
        found[f"{sampler}, evidence"] = [fit.evidence for fit in results]
        found[sampler] = [[fit.percentiles()[name] for name in summaries.AVERAGES] for fit in results]
    return found


def recoveries(work: Path, models: Sequence[str], mocks: int, samples: int, seed: int) -> dict[str, Any]:
    """For mocks from each model's prior: the rank of each truth in its posterior, with the four averages last."""
    lines, found = [LINES[key] for key in LINE_SETS["sii"]], {}
    averages = [name.replace("oh_gas", "gas_logz") for name in summaries.AVERAGES]
    for model in models:
        ranked = validation.calibration(work / model, mocks, seed, lines, averages, samples=samples, **options(model))
        found[model] = np.float16(ranked["ranks"])
    return found
