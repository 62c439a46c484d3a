"""Measure speed and fit quality on this machine: ``python tests/benchmarks/run.py [NAME ...]``.

The default is ``speed interfaces batches gs9422``; ``calibration``, ``izotov`` and ``eco`` take minutes.
``CUE_PEER_PYTHON`` and ``CUE_NEBULABAYES_PYTHON`` name the Pythons that hold the programs to compare with, and
``CUE_DATA`` the real tables.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from cue.book import MissingInputError, peer, timings, validation
from cue.book.eco import fits


def speed(work):
    found = peer.timings(work, batch=10000, samples=15000, seed=1)
    for name in ("megabytes", "effective"):
        print("{:34}{:12.0f}{:17.0f}".format(name, *found.pop(name)))
    for job, (ours, theirs) in found.items():
        print(f"{job:34}{1e6 * ours:12.1f} µs{1e6 * theirs:14.1f} µs in the published Cue{theirs / ours:8.0f}x")


def interfaces(work):
    rows = [1, 1000, 100000]
    found = timings.commands(work, rows, fitted=40, samples=1000, seed=1)
    for name in ("read", "predict", "fit"):
        print(
            f"cue {name:10}",
            *(f"{seconds:10.2f} s for {size}" for seconds, size in zip(found[name], rows, strict=True)),
        )
    print(f"cue fit is extrapolated from 1 and 40 rows. With its figures, one row takes {found['with figures']:.2f} s.")
    for model, seconds in zip(timings.ARCHITECTURES, found["architectures"], strict=True):
        print(f"cue fit --model {model:6}{seconds:8.2f} s")


def batches(work):
    for name, values in timings.batches(work, models=10**6, seed=1).items():
        print(
            "{:10}{:8.1f} µs for one model,{:7.1f} µs each in a batch,{:5.0f} MB beyond the output".format(
                name, *values
            )
        )


def gs9422(work):
    found = validation.gs9422(work, samples=1000, seed=1)
    for case in ("default, smc", "default, dynesty", "demo, smc", "demo, dynesty"):
        medians = ", ".join(f"{name} {found[f'{case}, {name}'][1]:.2f}" for name in validation.DEMO_POSTERIOR)
        print(f"{case:18}{found[case][0]:6.1f} s{found[case][1]:7.0f} effective samples; {medians}")


def calibration(work):
    found = validation.calibration(work, mocks=500, samples=300, seed=1)
    for name, covered in zip(found["names"], (np.abs(found["ranks"] - 0.5) < 0.34).mean(0), strict=True):
        print(f"{name:22}{covered:6.1%} in the 68% interval")


def izotov(work):
    found = validation.direct_method(work, galaxies=None, seed=1)
    for case in ("all", "no 4363", "shared", "NebulaBayes"):
        print(
            "{:12} O/H {:+.3f} ± {:.3f}, N/O {:+.3f} ± {:.3f}, {:.2f} s".format(
                case, *validation.agreement(found, case)
            )
        )


def eco(work):
    found = fits.survey(work, "loc", "sii", galaxies=None, samples=200, seed=1)
    least = found["effective_samples"].min()
    print(f"{len(found['rows'])} galaxies in {found['seconds']:.0f} s, with at least {least:.0f} effective samples")


if __name__ == "__main__":
    known = {job.__name__: job for job in (speed, interfaces, batches, gs9422, calibration, izotov, eco)}
    for name in sys.argv[1:] or list(known)[:4]:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as folder:
            try:
                known[name](Path(folder))
            except MissingInputError as error:
                print(f"Skipped: {error}")
