"""What training hands to the emulator, and its file."""

import hashlib
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from . import storage
from .features import Features
from .lines import LABELS
from .network import Network
from .parameters import LN10, PACKAGE_DATA, Array

SHIPPED = PACKAGE_DATA / "weights.npz"

#: The network's outputs, all base-10 logarithms: lines per ionizing photon, three temperatures, the shell's
#: thickness, and the principal components of the continuum per ionizing photon.
LINE_OUTPUTS = slice(0, len(LABELS))
TE_OUTPUTS = slice(len(LABELS), len(LABELS) + 3)
THICKNESS_OUTPUT = len(LABELS) + 3
CONTINUUM_OUTPUTS = slice(len(LABELS) + 4, None)

_EASIEST = 0.3  # the least difficulty, for corners that no validation run is near


def error_curves(errors: Array, strengths: Array) -> Array:
    """The fractional errors of a typical cloud, from columns of :attr:`Weights.errors` and ratios to H-beta."""
    level, knee, growth = errors.astype(strengths.dtype)
    return level * np.exp(growth * np.maximum(LN10 * knee - np.log(strengths), 0))


@dataclass(frozen=True)
class Weights:
    """A trained emulator."""

    features: Features
    network: Network
    #: ``(n_wave,)``: vacuum Angstrom.
    wave: Array
    #: ``(n_components + 1, n_wave)``: the continuum's principal components, then its mean.
    basis: Array
    #: ``(3, n_lines)``: each line's fractional error when bright; the log10 of its ratio to H-beta below which
    #: the error grows; and the growth, in dex per dex.
    errors: Array
    #: One more column of the network's output: log10 of the factor by which a cloud's errors exceed the typical.
    difficulty: Array
    #: How the weights were made: the seed, the sizes, the runs and their set-up.
    provenance: dict[str, Any]

    def fractional_errors(self, strengths: Array, lines: Array, difficulty: Array) -> Array:
        """The 1-sigma errors of lines ``(k,)``, as fractions, at ratios to H-beta ``(..., k)`` in clouds ``(...)``."""
        factor = np.maximum(difficulty, _EASIEST).astype(strengths.dtype)[..., None]
        return np.minimum(factor * error_curves(self.errors[:, lines], strengths), 1)

    def _arrays(self) -> dict[str, Array]:
        return {
            **{f"features.{name}": values for name, values in vars(self.features).items()},
            **{f"hidden.{depth}": layer for depth, layer in enumerate(self.network.hidden)},
            **{"output": self.network.output, "wave": self.wave, "basis": self.basis, "errors": self.errors},
            "difficulty": self.difficulty,
        }

    def digest(self) -> str:
        """Twelve characters that identify these weights, in whichever version of the format."""
        arrays = (array for array in self._arrays().values() if array.any())
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12]

    def save(self, path: storage.PathLike) -> None:
        """Write the file that ``cue.Emulator(path)`` reads."""
        storage.save(path, "weights", self.provenance, self._arrays() | {"line_names": np.array(LABELS)})

    @classmethod
    def load(cls, path: storage.PathLike) -> Weights:
        """Read a file that :meth:`save` wrote."""
        provenance, arrays = storage.load(path, "weights")
        if tuple(arrays["line_names"]) != LABELS:
            raise ValueError(f"{path} was trained for other lines than those of this package.")
        arrays.setdefault("difficulty", np.zeros_like(arrays["output"][:, 0]))  # in version 1, every cloud is typical
        for array in arrays.values():
            array.flags.writeable = False
        features = Features(*(arrays[f"features.{field.name}"] for field in fields(Features)))
        depth = sum(name.startswith("hidden.") for name in arrays)
        network = Network(tuple(arrays[f"hidden.{layer}"] for layer in range(depth)), arrays["output"])
        return cls(
            features, network, arrays["wave"], arrays["basis"], arrays["errors"], arrays["difficulty"], provenance
        )
