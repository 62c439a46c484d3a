"""Cloudy's input for one cloud.

The ``paper`` deck is the model of Li et al. (2024, section 2), which the emulator reproduces. The ``fast`` deck
is the same nebula with cheaper physics, for the bulk of the training runs.
"""

import hashlib

import numpy as np

from ..ionizing import RED_END, power_law
from ..lines import LABELS
from ..parameters import EDGES, INNER_RADIUS, LOGN, Array, as_array, log_abundance, log_qion

DECKS = ("fast", "paper")
RYDBERG = 1e8 / 109737.31568  # Angstrom
_DYNAMIC_RANGE = 1e-30  # of a spectrum; Cloudy holds fluxes in single precision

_MAIN_ELEMENTS = {
    "He": "helium", "C": "carbon", "N": "nitrogen", "O": "oxygen", "Ne": "neon", "Mg": "magnesium",
    "Si": "silicon", "S": "sulphur", "Ar": "argon", "Fe": "iron", "Al": "aluminium", "P": "phosphorus",
    "Cl": "chlorine",
}  # fmt: skip
_TRACE_ELEMENTS = {
    "F": "fluorine", "K": "potassium", "Ti": "titanium", "Cr": "chromium", "Mn": "manganese", "Co": "cobalt",
    "Ni": "nickel", "Cu": "copper", "Zn": "zinc", "Na": "sodium", "Ca": "calcium",
}  # fmt: skip
_ABSENT_ELEMENTS = ("lithium", "beryllium", "boron", "scandium", "vanadium")

_PHYSICS = {
    "paper": ["iterate to convergence max=5"],
    "fast": [
        *(f"element {name} off" for name in _TRACE_ELEMENTS.values()),
        "no molecules",
        "no level2",
        "database H-like element hydrogen levels collapsed 10",
        "database He-like element helium levels resolved 5",
        "database He-like element helium levels collapsed 6",
        *(
            f"database {sequence} element {name} levels {levels}"
            for symbol, name in _MAIN_ELEMENTS.items()
            if symbol != "He"
            for sequence in ("H-like", "He-like")
            for levels in ("resolved 3", "collapsed 1")
        ),
        'species "Fe+" levels=50',
        "set fine continuum hydrogen 1",
    ],
}


def write_deck(deck: str, theta: Array) -> str:
    """The text of ``model.in``. It reads ``model.sed`` and ``lines.txt``."""
    elements = _MAIN_ELEMENTS | (_TRACE_ELEMENTS if deck == "paper" else {})
    commands = [
        'table SED "model.sed"',
        f"Q(H) {log_qion(theta):.6f}",
        f"radius {np.log10(INNER_RADIUS):g}",
        f"hden {theta[LOGN]:.6f}",
        "sphere",
        "cosmic ray background",
        "abundances old solar 84 no grains",
        *(f"element abundance {name} {log_abundance(theta, key):.6f} log" for key, name in elements.items()),
        *(f"element {name} off" for name in _ABSENT_ELEMENTS),
        "stop temperature 100 K",
        "stop efrac -1",
        "set UTA Kisielius off",
        "database lamda off",
        *_PHYSICS[deck],
        "set save line width suppress",
        'save last line list "model.lin" "lines.txt" absolute column',
        'save last continuum units Angstroms "model.con"',
        'save last overview "model.ovr"',
        'save last lines zone cumulative "model.cum"',
        *LABELS,
        "end of lines",
    ]
    return "\n".join(commands) + "\n"


def fingerprint(deck: str) -> str:
    """A digest that changes whenever the deck does."""
    return hashlib.sha256(write_deck(deck, as_array({})).encode()).hexdigest()[:12]


def write_spectrum(wave: Array, lnu: Array) -> str:
    """The text of ``model.sed`` for any tabulated spectrum: vacuum Angstrom, and F_nu in any unit."""
    wave, first = np.unique(wave, return_index=True)
    flux = np.asarray(lnu, dtype=float)[first] / np.max(lnu)
    lit = np.flatnonzero(flux > 0)
    kept = slice(lit[0], lit[-1] + 1)
    rows = zip(RYDBERG / wave[kept][::-1], np.maximum(flux[kept][::-1], _DYNAMIC_RANGE), strict=True)
    return "".join(f"{energy:.8e} {value:.6e}\n" for energy, value in rows) + "*******\n"


def power_law_table(shape: Array) -> tuple[Array, Array]:
    """The ends of the four segments, as a tabulated spectrum ``(wave, lnu)`` for :func:`write_spectrum`."""
    wave = np.array([EDGES[0], *np.outer(EDGES[1:-1], [1 - 1e-4, 1 + 1e-4]).ravel(), RED_END])
    flux = power_law(shape, wave)
    wave[0] = max(wave[0], wave[1] * (_DYNAMIC_RANGE * flux.max() / flux[1]) ** (1 / shape[0]))
    return wave, power_law(shape, wave)
