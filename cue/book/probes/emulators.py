"""Time this Cue or the published one, or ask the published one for predictions. Both import as ``cue``."""

import json
import sys
import time
import timeit
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

_SOLAR_LUMINOSITY = 3.839e33  # erg/s, the published Cue's unit


def _seconds(job: Callable[[], Any]) -> float:
    number = timeit.Timer(job).autorange()[0]
    return min(timeit.repeat(job, number=number, repeat=10)) / number


def _peak_megabytes() -> float:
    """Linux's own count starts afresh in a new program, and ``getrusage`` keeps the parent's."""
    if (status := Path("/proc/self/status")).exists():
        return float(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return float("nan")


def main(package: str, task: str) -> dict[str, Any]:
    start = time.perf_counter()
    np, cue = import_module("numpy"), import_module("cue")
    theta, wave = (np.load("in.npz")[name] for name in ("theta", "wave"))
    if package == "ours":
        emulator, fit = cue.Emulator(), lambda *spectrum: cue.fit_power_law(*spectrum)
        lines, continuum = emulator.lines, lambda theta: emulator.continuum(theta, wave)
    else:
        emulator, fit = cue.Emulator(line_ind=np.arange(138), gas_logqion=0), cue.fit_4loglinear_ionparam
        lines, continuum = (
            lambda theta: emulator.predict_lines(theta=theta),
            lambda theta: emulator.predict_cont(wave, theta=theta),
        )
    if task == "predict":
        labels = np.load(Path(cue.__path__[0], "data", "lineList_replaceblnd_name.npy"))
        found = {"lines": lines(theta) * _SOLAR_LUMINOSITY, "continuum": continuum(theta) * _SOLAR_LUMINOSITY}
        return {name: values.tolist() for name, values in (found | {"labels": labels}).items()}
    lines(theta[:1])
    if task == "start":
        return {"import and first prediction": time.perf_counter() - start, "megabytes": _peak_megabytes()}
    grid = np.arange(1.0, 2001)
    spectra = 1e30 / grid**3 / np.expm1(np.minimum(np.linspace(2400, 1600, 1000)[:, None] / grid, 600))
    spectrum = spectra[0]  # blackbodies from 60,000 to 90,000 K
    return {
        "lines, one model": _seconds(lambda: lines(theta[:1])),
        "lines, per model in a batch": _seconds(lambda: lines(theta)) / len(theta),
        "continuum, one model": _seconds(lambda: continuum(theta[:1])),
        "continuum, per model in a batch": _seconds(lambda: continuum(theta)) / len(theta),
        "power-law fit, one spectrum": (single := _seconds(lambda: fit(grid, spectrum))),
        # The published Cue fits one spectrum at a time.
        "power-law fit, per spectrum in a batch": _seconds(lambda: fit(grid, spectra)) / 1000
        if package == "ours"
        else single,
    }


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
