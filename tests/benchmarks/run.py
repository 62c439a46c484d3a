"""Measure speed and fit quality on this machine: ``python tests/benchmarks/run.py [NAME ...]``.

The default is ``speed interfaces batches gs9422``; ``calibration``, ``izotov`` and ``eco`` take minutes.
``CUE_PEER_PYTHON`` and ``CUE_NEBULABAYES_PYTHON`` name the Pythons that hold the programs to compare with, and
``CUE_DATA`` the real tables.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import cue
from cue.book import MissingInputError, peer, validation
from cue.book.eco import fits
from cue.parameters import NAMES, PAPER_RANGE


def speed(work):
    found = peer.timings(work, batch=10000, samples=15000, seed=1)
    for name in ("megabytes", "effective"):
        print("{:34}{:12.0f}{:17.0f}".format(name, *found.pop(name)))
    for job, (ours, theirs) in found.items():
        print(f"{job:34}{1e6 * ours:12.1f} µs{1e6 * theirs:14.1f} µs in the published Cue{theirs / ours:8.0f}x")


def interfaces(work):
    def command(*words):
        start = time.perf_counter()
        subprocess.run([Path(sys.executable).with_name("cue"), *words], check=True, capture_output=True, cwd=work)
        print(f"cue {' '.join(words):44}{time.perf_counter() - start:8.2f} s")

    seen = cue.read_lines(cue.parameters.PACKAGE_DATA / "example.csv")[0]
    seen = seen.where(~seen.upper_limit)
    header = ",".join([*seen.lines, *(f"{line}_err" for line in seen.lines)])
    for size in (1, 20, 1000, 100000):
        flux = np.random.default_rng(1).normal(seen.flux, seen.error, (size, len(seen.flux)))
        rows = np.hstack([flux, np.broadcast_to(seen.error, flux.shape)])
        np.savetxt(work / f"{size}.csv", rows, "%.5g", ",", header=header, comments="")
        command("read", f"{size}.csv")
        clouds = np.random.default_rng(1).uniform(*PAPER_RANGE, (size, 12))
        np.savetxt(work / f"clouds{size}.csv", clouds, "%.5f", ",", header=",".join(NAMES), comments="")
        command("predict", f"clouds{size}.csv")
    command("predict")
    command("fit", "1.csv", "-o", "one")
    command("fit", "1.csv", "-o", "bare", "--no-plots")
    command("fit", "20.csv", "-o", "twenty")
    for model in ("1c2s", "2c1s", "loc"):
        command("fit", "1.csv", "-o", model, "--no-plots", "--model", model)


def batches(work):
    emulator = cue.Emulator()
    for job, size in ((emulator.jacobian, 1), (emulator.jacobian, 10**4), (emulator.lines, 10**6)):
        theta = np.random.default_rng(1).uniform(*PAPER_RANGE, (size, 12))
        job(theta[:1])
        tracemalloc.start()
        start, output = time.perf_counter(), job(theta).nbytes
        seconds, beyond = time.perf_counter() - start, tracemalloc.get_traced_memory()[1] - output
        tracemalloc.stop()
        print(
            f"{job.__name__:10}{size:9}{1e6 * seconds / size:9.1f} µs per model{beyond / 1e6:7.0f} MB beyond the output"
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
