"""Measure beside the published Cue, which runs in the Python that ``CUE_PEER_PYTHON`` names."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..inference.tables import read_lines
from ..lines import LABELS, LINES, PUBLISHED_LINES, wave_of
from ..parameters import PAPER_RANGE, Array, log_qion
from ..training import accuracy
from . import MissingInputError, outside_data, studies, validation
from .probes import probe

#: The published Cue's demo: its likelihood calls, and its effective samples (dynesty's 10,000 over its ``stop`` value).
DEMO_CALLS, DEMO_SAMPLES = 756800, round(10000 / 0.804)


def _probe(python: str, work: Path, package: str, task: str, theta: Array) -> dict[str, Any]:
    return probe(python, work, "emulators", package, task, theta=theta, wave=accuracy.MEASURED_WAVE)


def published_accuracy(work: Path, tests: int) -> dict[str, Any]:
    """The published Cue's score on our first test runs, by :func:`cue.training.accuracy.score`."""
    if "CUE_PEER_PYTHON" not in os.environ:
        raise MissingInputError("Set CUE_PEER_PYTHON to a Python in which the published Cue is installed.")
    runs = studies.test_runs()[:tests]
    found = _probe(os.environ["CUE_PEER_PYTHON"], work, "published", "predict", runs.theta)
    photons = 10 ** log_qion(runs.theta)[:, None]
    lines = np.full((len(runs), len(LABELS)), np.nan)
    lines[:, : len(PUBLISHED_LINES)] = np.array(found["lines"])[:, _published_order(found["labels"])]
    return accuracy.score(lines * photons, found["continuum"] * photons, runs)


def _published_order(labels: list[str]) -> list[int]:
    """Where each of our first lines stands among the published ones, which come in order of wavelength."""
    labels = [labels[i] for i in np.argsort(list(map(wave_of, labels)))]
    waves = np.array(list(map(wave_of, labels)))
    other = [[label[:4].split() != [line.element, str(line.stage)] for label in labels] for line in LINES]
    return [
        int(np.argmin(np.abs(np.log(waves / line.wave)) + other[i]))
        for i, line in enumerate(LINES[: len(PUBLISHED_LINES)])
    ]


def _times(python: str, work: Path, package: str, theta: Array) -> dict[str, Any]:
    starts = [_probe(python, work, package, "start", theta[:1]) for _ in range(3)]
    return {key: min(start[key] for start in starts) for key in starts[0]} | _probe(
        python, work, package, "time", theta
    )


def timings(work: Path, batch: int, samples: int, seed: int) -> dict[str, Any]:
    """Seconds for each job, here and in the published Cue (NaN for what is absent), in fresh processes in turn."""
    theta = np.random.default_rng(seed).uniform(PAPER_RANGE[0], PAPER_RANGE[1], (batch, 12))
    ours, peer = _times(sys.executable, work, "ours", theta), os.environ.get("CUE_PEER_PYTHON")
    theirs = _times(peer, work, "published", theta) if peer else {}
    found = {job: [value, theirs.get(job, np.nan)] for job, value in ours.items()}
    seconds = effective = np.nan
    with suppress(MissingInputError):
        galaxy = read_lines(outside_data(validation.GS9422))[0]
        result, seconds = validation.timed_fit(galaxy, samples=samples, seed=seed)
        effective = result.effective_samples
    return found | {"fit": [seconds, DEMO_CALLS * found["lines, one model"][1]], "effective": [effective, DEMO_SAMPLES]}
