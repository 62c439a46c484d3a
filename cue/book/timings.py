"""Time what users call, on small and large inputs."""

import subprocess
import sys
import time
import timeit
import tracemalloc
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..emulator import Emulator
from ..inference.tables import read_lines
from ..parameters import NAMES, PACKAGE_DATA, PAPER_RANGE

ARCHITECTURES = ("1c1s", "1c2s", "2c1s", "loc")


def duration(seconds: float) -> str:
    """A time in the unit that suits it; nothing for NaN."""
    units = {"h": 3600, "min": 60, "s": 1, "ms": 1e-3, "µs": 1e-6}
    unit = next((name for name, size in units.items() if seconds >= size), "µs")
    return "" if np.isnan(seconds) else f"{seconds / units[unit]:.{int(seconds < 10 * units[unit])}f} {unit}"


def _command(work: Path, *words: str) -> float:
    start = time.perf_counter()
    command = [str(Path(sys.executable).with_name("cue")), *words]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=work)
    return time.perf_counter() - start


def _write_tables(work: Path, size: int, rng: np.random.Generator) -> None:
    """Noisy copies of the example as ``lines.csv``, and random parameters as ``clouds.csv``."""
    seen = read_lines(PACKAGE_DATA / "example.csv")[0]
    seen = seen.where(~seen.upper_limit)
    flux = rng.normal(seen.flux, seen.error, (size, len(seen.flux)))
    header = ",".join([*seen.lines, *(f"{line}_err" for line in seen.lines)])
    np.savetxt(work / "lines.csv", np.hstack([flux, 0 * flux + seen.error]), "%.5g", ",", header=header, comments="")
    clouds = rng.uniform(PAPER_RANGE[0], PAPER_RANGE[1], (size, len(NAMES)))
    np.savetxt(work / "clouds.csv", clouds, "%.5f", ",", header=",".join(NAMES), comments="")


def commands(work: Path, rows: Sequence[int], fitted: int, samples: int, seed: int) -> dict[str, Any]:
    """Seconds from start to exit: of each command on so many rows, then of one fit in each architecture.

    ``cue fit`` is run on one row and on ``fitted`` rows, and the straight line through those gives the rest.
    """
    rng, times = np.random.default_rng(seed), []
    for size in rows:
        _write_tables(work, size, rng)
        times.append([_command(work, "read", "lines.csv"), _command(work, "predict", "clouds.csv")])

    def fit(*options: str) -> float:
        out = f"out{len(list(work.iterdir()))}"  # a new folder, or it would resume
        return _command(work, "fit", "lines.csv", "-o", out, "--samples", str(samples), *options)

    _write_tables(work, 1, rng)
    single, drawn = [fit("--no-plots", "--model", model) for model in ARCHITECTURES], fit()
    _write_tables(work, fitted, rng)
    rate = (fit() - single[0]) / (fitted - 1)
    found = dict(zip(("read", "predict"), np.transpose(times), strict=True))
    return found | {"fit": single[0] + rate * (np.array(rows) - 1), "architectures": single, "with figures": drawn}


def batches(work: Path, models: int, seed: int) -> dict[str, Any]:
    """For each method: µs for one model, µs per model in one large call, and that call's MB beyond its output.

    The large call has so many ``models`` for the lines, and a tenth of that for the larger outputs of the others.
    """
    emulator, found = Emulator(), {}
    theta = np.random.default_rng(seed).uniform(PAPER_RANGE[0], PAPER_RANGE[1], (models, len(NAMES)))
    continuum = partial(emulator.continuum, wave=np.geomspace(1e3, 1e7, 400))
    methods: dict[str, Any] = {"lines": emulator.lines, "continuum": continuum, "jacobian": emulator.jacobian}
    for name, method in methods.items():
        many = theta if name == "lines" else theta[: models // 10]
        single = min(timeit.repeat(partial(method, theta[0]), number=100, repeat=3)) / 100
        each = timeit.timeit(partial(method, many), number=1) / len(many)
        tracemalloc.start()
        output = method(many).nbytes
        found[name] = [1e6 * single, 1e6 * each, (tracemalloc.get_traced_memory()[1] - output) / 1e6]
        tracemalloc.stop()
    return found
