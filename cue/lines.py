"""The line catalogue: Cloudy's labels, with each line's species and its wavelength in air and in vacuum."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .parameters import PACKAGE_DATA, Array

ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV")
AIR_LIMIT = 2000.0  # labels are in air above this wavelength, and in vacuum below

#: The species of Cloudy's own sums, which are labelled ``Blnd``.
_SUMMED_SPECIES = {
    ("He", 1): "4026.21A 4471.50A 4713.17A 5875.66A 7065.25A 1.08302m",
    ("C", 1): "9850.00A",
    ("C", 2): "1335.00A",
    ("N", 3): "1750.00A",
    ("O", 1): "8446.00A",
    ("O", 2): "2471.00A 7323.00A 7332.00A",
    ("Ne", 4): "4720.00A",
}


def _refractive_index(vacuum: Array) -> Array:
    """Of standard air, by the formula of Peck & Reeder (1972) that Cloudy uses."""
    s2 = (1e4 / np.maximum(vacuum, AIR_LIMIT)) ** 2
    return 1 + 1e-8 * (8060.51 + 2480990 / (132.274 - s2) + 17455.7 / (39.32957 - s2))


def vacuum_to_air(wave: ArrayLike) -> Array:
    """Convert Angstroms in vacuum to air. Wavelengths below 2000 Å stay as they are."""
    wave = np.asarray(wave, dtype=float)
    return np.where(wave > AIR_LIMIT, wave / _refractive_index(wave), wave)


def air_to_vacuum(wave: ArrayLike) -> Array:
    """Convert Angstroms in air to vacuum. Wavelengths below 2000 Å stay as they are."""
    wave = np.asarray(wave, dtype=float)
    return np.where(wave > AIR_LIMIT, wave * _refractive_index(wave * _refractive_index(wave)), wave)


@dataclass(frozen=True)
class Line:
    """One line of the catalogue."""

    label: str
    element: str
    #: 1 for the neutral atom.
    stage: int
    #: In Angstrom, as labelled: in air above 2000 Å.
    wave: float

    @property
    def vacuum(self) -> float:
        """The wavelength in vacuum, in Angstrom."""
        return float(air_to_vacuum(self.wave))

    @property
    def species(self) -> str:
        """Such as ``O III``."""
        return f"{self.element} {ROMAN[self.stage - 1]}"

    @property
    def resonant(self) -> bool:
        """Whether gas and dust scatter the line, so that its observed flux is not the emitted one."""
        return self.species in ("N V", "C IV", "Mg II") or (self.element == "H" and self.wave < 1220)

    @property
    def uv_sensitive(self) -> bool:
        """Whether the line follows the source's light beyond 912 Å, which the power law only extrapolates."""
        return self.species in ("C I", "N I", "Si IV", "Al III") or self.label in ("Blnd 1335.00A", "Blnd 8446.00A")


def wave_of(label: str) -> float:
    """The wavelength in a Cloudy label, in Angstrom."""
    return round(float(label[5:-1]) * (1e4 if label[-1] == "m" else 1), 3)


def _parse(label: str) -> Line:
    species, wave = label[:4], label[5:]
    if species == "Blnd":
        element, stage = next(key for key, waves in _SUMMED_SPECIES.items() if wave in waves.split())
    else:
        element, stage = species[:2].strip(), int(species[2:])
    return Line(label, element, stage, wave_of(label))


LABELS = tuple((PACKAGE_DATA / "lines.txt").read_text().splitlines())
LINES = tuple(_parse(label) for label in LABELS)
INDEX = {label: position for position, label in enumerate(LABELS)}
HALPHA, HBETA = INDEX["H  1 6562.80A"], INDEX["H  1 4861.32A"]

#: The 138 lines of the published Cue.
PUBLISHED_LINES = LABELS[:138]
_ADDED_AFTER_PAPER = (
    "He 2 4685.68A", "C  4 1548.19A", "C  4 1550.77A", "Blnd 1750.00A", "Ne 4 2424.28A",
    "Si 3 1882.71A", "Si 3 1892.03A", "S  4 1406.02A", "Ar 4 4711.26A", "Ar 4 4740.12A",
)  # fmt: skip
#: The 128 lines of Li et al. (2024).
PAPER_LINES = tuple(label for label in PUBLISHED_LINES if label not in _ADDED_AFTER_PAPER)
