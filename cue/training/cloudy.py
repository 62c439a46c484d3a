"""Run Cloudy on one cloud, and read what it wrote."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..lines import HBETA, LABELS
from ..parameters import INNER_RADIUS, SPEED_OF_LIGHT, Array
from .decks import power_law_table, write_deck, write_spectrum

#: The shares of H-beta at which a run records how much of each line has been emitted.
ENCLOSED_SHARES = (0.2, 0.4, 0.6, 0.8)
_ATOMIC_DATA = ("stout", "chianti", "he_iso_recomb.dat", "hydro_pcs.dat", "hydro_tpnl.dat")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, 9)


class CloudyError(OSError):
    """Cloudy is missing, or a run failed."""


def executable() -> Path:
    """The program that ``CLOUDY_EXE`` names."""
    found = shutil.which(os.environ.get("CLOUDY_EXE", ""))
    if not found:
        raise CloudyError(
            "Cloudy was not found. Get version 22.00 from https://www.nublado.org, compile it, "
            "and set CLOUDY_EXE to the path of cloudy.exe."
        )
    return Path(found).absolute()


def installation() -> dict[str, str]:
    """Cloudy's version, and a digest of the atomic data that it reads."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(executable(), input="print path\n", capture_output=True, text=True, cwd=folder)
    version = re.search(r"Cloudy \(?c?(\d[\w.]*)", done.stdout)
    folders = [Path(path) for path in re.findall(r"==(.+)==", done.stdout)]
    data = next((path for path in folders if (path / "stout").is_dir()), None)
    if not version or not data:
        raise CloudyError(
            f"{executable()} did not report its version and data folder. Cloudy crashes at start-up if it "
            f"was compiled with an empty version string. It wrote: {(done.stdout + done.stderr)[-400:]}"
        )
    digest = hashlib.sha256()
    for name in _ATOMIC_DATA:
        for path in sorted([data / name, *(data / name).rglob("*")]):
            if path.is_file():
                digest.update(path.relative_to(data).as_posix().encode() + path.read_bytes())
    return {"cloudy": version[1], "atomic_data": digest.hexdigest()[:12]}


def verdict(log: str) -> str:
    """``ok``, or why the run that wrote this main output cannot be used."""
    if "default number of zones reached" in log:
        return "not converged: out of zones"
    if "Cloudy exited OK" not in log:
        problem = re.search(r"^ *(PROBLEM|DISASTER|W-).*", log, flags=re.MULTILINE)
        return "failed: " + " ".join((problem[0] if problem else log[-160:]).split())[:160]
    if "Iterate to convergence did not converge" in log:
        return "not converged: out of iterations"
    return "ok"


def _log10(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log10(np.maximum(values, 0))


def parse(prefix: Path) -> dict[str, Array]:
    """Read the four saved files of a run, such as ``model.lin``; see ``data/README.md`` for the result."""
    rows = [row.split("\t") for row in prefix.with_suffix(".lin").read_text().splitlines()[2:] if row.strip()]
    if len(rows) != len(LABELS):
        raise CloudyError(f"Cloudy saved {len(rows)} lines of {len(LABELS)}.")
    wave, diffuse = np.loadtxt(prefix.with_suffix(".con"), usecols=(0, 3), delimiter="\t", unpack=True)[:, ::-1]

    depth, te, electrons, *ions = np.loadtxt(prefix.with_suffix(".ovr"), usecols=(0, 1, 4, 7, 17, 18), ndmin=2).T
    walls = np.array(list(accumulate(depth, lambda wall, centre: 2 * centre - wall, initial=0.0)))
    volume = (INNER_RADIUS + depth) ** 2 * np.diff(walls)
    weights = np.array(ions) * electrons * volume

    emitted = np.loadtxt(prefix.with_suffix(".cum"), ndmin=2)[:, 1:]
    shares = np.divide(emitted, emitted[-1], out=np.zeros_like(emitted), where=emitted[-1] > 0)
    return {
        "log_lines": _log10(np.array([float(row[1]) for row in rows])),
        "wave": wave,
        "log_continuum": _log10(diffuse * wave / (1e8 * SPEED_OF_LIGHT)),
        "te": weights @ te / weights.sum(1),
        "enclosed": np.array([np.interp(ENCLOSED_SHARES, shares[:, HBETA], share) for share in shares.T]).T,
        "thickness": walls[-1],
    }


def run(deck: str, theta: Array, spectrum: tuple[Array, Array] | None = None, limit: float = 600) -> dict[str, Any]:
    """Run one cloud, lit by ``spectrum`` ``(wave, lnu)`` or else by its power law, for at most ``limit`` seconds.

    The result has ``status`` and ``seconds``, and all that :func:`parse` gives if the status is ``ok``.
    """
    program, start = executable(), time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="cue-") as name:
        model = Path(name) / "model"
        model.with_suffix(".in").write_text(write_deck(deck, theta))
        model.with_suffix(".sed").write_text(write_spectrum(*(spectrum or power_law_table(theta))))
        model.with_name("lines.txt").write_text("\n".join(LABELS) + "\n")
        result: dict[str, Any] = {}
        try:
            done = subprocess.run([program, "-r", model.name], cwd=name, timeout=limit, capture_output=True)
            if -done.returncode in _STOP_SIGNALS:
                raise KeyboardInterrupt  # someone stopped the run, which says nothing about the model
            status = verdict(model.with_suffix(".out").read_text(errors="replace"))
            result = parse(model) if status == "ok" else {}
        except subprocess.TimeoutExpired:
            status = f"timed out after {limit:g} s"
        except (CloudyError, ValueError) as error:
            status = f"unreadable: {error}"[:160]
    return result | {"status": status, "seconds": time.perf_counter() - start}
