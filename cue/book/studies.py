"""What the chapters on the Cue paper compute."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..clouds import cloud
from ..emulator import Emulator
from ..lines import LABELS
from ..parameters import LN10, TRAINED_RANGE, Array, log_qion
from ..sources import family
from ..training import accuracy, archive
from ..training.archive import Runs
from ..training.design import is_validation
from . import RUNS

_BPT_LINES = ("[NII]6584", "[OIII]5007", "Halpha", "Hbeta")


def test_runs(split: str = "test") -> Runs:
    """The paper-deck test runs."""
    return archive.read(RUNS, "paper")[1].usable(split)


def training_runs() -> tuple[Runs, Runs]:
    """As many fast runs and pairs as the shipped weights learnt from."""
    counts = Emulator().weights.provenance
    fast, paper = (archive.read(RUNS, deck)[1].usable("train") for deck in ("fast", "paper"))
    return fast[: counts["fast_runs"]], paper[: counts["pairs"]]


def baseline(work: Path, epochs: int, seed: int) -> dict[str, Any]:
    """For the test runs: what PCA alone gives back, and what the paper's architecture predicts."""
    from ..training.baseline import Compression, predict_with_baseline

    (fast, paper), tests = training_runs(), test_runs()
    compression = Compression(Runs.join([paper[~is_validation(paper.row)], fast[~is_validation(fast.row)]]))
    cases = {
        "PCA": compression.expand(compression.compress(tests)),
        "networks": predict_with_baseline(fast, paper, tests.theta, epochs, seed),
    }
    found: dict[str, Any] = {"line components": compression.line_components}
    for name, (lines, continuum) in cases.items():
        found |= {f"{name}, lines": lines.astype(np.float32), f"{name}, continuum": continuum.astype(np.float32)}
    return found


def unpack(found: Mapping[str, Array], name: str, tests: Runs) -> tuple[Array, Array]:
    """One case of :func:`baseline`, as :func:`cue.training.accuracy.score` takes it."""
    lines, continuum = (found[f"{name}, {part}"] + log_qion(tests.theta)[:, None] for part in ("lines", "continuum"))
    absent = ((0, 0), (0, len(LABELS) - lines.shape[1]))
    return np.pad(10**lines, absent, constant_values=np.nan), accuracy.on_measured_wave(continuum)


def experiments(work: Path, shares: Sequence[float], steps: int, seed: int) -> dict[str, Array]:
    """See :func:`cue.training.experiments.run_experiments`."""
    from ..training.experiments import run_experiments

    return run_experiments(training_runs()[0], shares, steps, seed)


def decks(work: Path, pairs: int) -> dict[str, Array]:
    """See :func:`cue.training.experiments.compare_decks`. With each deck's median seconds a run."""
    from ..training.experiments import compare_decks

    fast, paper = training_runs()
    paper, twins = paper[:pairs].with_twins(fast)
    return compare_decks(twins, paper) | {"seconds": np.median([twins.seconds, paper.seconds], axis=1)}


def stellar_clouds(source: str, value: float, gas_logz: ArrayLike, gas_logu: ArrayLike) -> Array:
    """``theta`` for a family at one age (or slope), n = 100 per cm3, and N/O and C/O on their trends."""
    values = {"gas_logz": gas_logz, "gas_logu": gas_logu, "gas_logn": 2, "gas_logno_offset": 0, "gas_logco_offset": 0}
    values[family(source).parameter] = value
    return np.clip(cloud({name: np.asarray(given) for name, given in values.items()}, family(source)), *TRAINED_RANGE)


def bpt(emulator: Emulator, theta: Array) -> Array:
    """``(2, ...)``: log [N II]/H-alpha and log [O III]/H-beta."""
    logs = np.moveaxis(np.log10(emulator.lines(theta, _BPT_LINES)), -1, 0)
    return logs[:2] - logs[2:]


def bpt_slopes(emulator: Emulator, theta: Array) -> Array:
    """``(n, 2, 12)``: the derivatives of :func:`bpt`."""
    slopes = emulator.jacobian(theta, _BPT_LINES) / emulator.lines(theta, _BPT_LINES)[..., None] / LN10
    return slopes[:, :2] - slopes[:, 2:]


def stand_in_snr(lines: Array, halpha: float, snr: float) -> Array:
    """A power law in luminosity through the paper's two points: 8.53 for H-alpha, 0.48 for the weakest of the lines.

    It is then scaled so that H-alpha has ``snr``.
    """
    return snr * (lines / halpha) ** (np.log(0.48 / 8.53) / np.log(lines.min() / halpha))
