"""The emulator: Cloudy's lines, continuum and temperatures for any cloud in the trained range."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from . import parameters
from .labels import resolve
from .lines import HBETA, LABELS
from .network import Network
from .parameters import LN10, LOGN, LOGU, NAMES, Array, Theta, checked
from .storage import PathLike
from .weights import CONTINUUM_OUTPUTS, SHIPPED, TE_OUTPUTS, THICKNESS_OUTPUT, Weights

Names = str | Iterable[str] | None

WAVE_RANGE = (911.6, 1e8)
#: Vacuum Angstrom: hydrogen's series limits from Balmer's on, where the continuum jumps.
JUMPS = 911.7634 * np.arange(2, 7) ** 2
_BLOCK = 256  # models at a time, so that the work stays in the processor's cache


class Emulator:
    """Predicts what Cloudy would, from the shipped weights or from a file that ``cue train`` wrote.

    ``theta`` is an array ``(..., 12)``, or a mapping from parameter names to values that broadcast, in which a
    missing name takes its default. ``names`` are lines or blends in any usual spelling; by default, all lines.
    Luminosities are those of the model cloud, or are scaled to ``log_qion``, log10 of Q(H) in photons/s.
    """

    line_names = LABELS

    def __init__(self, weights: PathLike | Weights | None = None) -> None:
        self.weights = weights if isinstance(weights, Weights) else Weights.load(weights or SHIPPED)
        self._selection = lru_cache(64)(self._select)
        self._rated = lru_cache(64)(self._rate)
        self._basis = lru_cache(8)(self._basis_on)

    def __reduce__(self) -> tuple[type, tuple[Weights]]:
        return Emulator, (self.weights,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Emulator) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        """Twelve characters that identify the weights."""
        return self.weights.digest()

    def _select(self, names: tuple[str, ...] | None) -> tuple[Network, Array, Array | None]:
        """The network for the lines behind these names, their indices, and the matrix that sums the blends."""
        blends = [resolve(name) for name in names] if names is not None else [(i,) for i in range(len(LABELS))]
        members = np.array([line for blend in blends for line in blend], dtype=int)
        owners = np.repeat(np.arange(len(blends)), [len(blend) for blend in blends])
        sums = None if len(members) == len(blends) else (owners[:, None] == np.arange(len(blends))).astype(float)
        return self.weights.network.select(members), members, sums

    def _selected(self, names: Names) -> tuple[Network, Array, Array | None]:
        return self._selection(None if names is None else (names,) if isinstance(names, str) else tuple(names))

    def _blockwise(self, theta: Array, shape: tuple[int, ...], compute: Callable[[Array, Array], Array]) -> Array:
        """Apply ``compute(theta, features)`` to a block of models at a time."""
        flat = theta.reshape(-1, len(NAMES))
        result = np.empty((len(flat), *shape))
        for start in range(0, len(flat), _BLOCK):
            block = flat[start : start + _BLOCK]
            result[start : start + _BLOCK] = compute(block, self.weights.features(block))
        return result.reshape(*theta.shape[:-1], *shape)

    @staticmethod
    def _scaled(per_photon: Array, theta: Array, log_qion: ArrayLike | None) -> Array:
        log_q = parameters.log_qion(theta) if log_qion is None else np.asarray(log_qion, dtype=float)
        if log_qion is not None and not (np.abs(log_q) < 100).all():
            raise ValueError("log_qion must be log10 of Q(H) in photons/s, such as 53.")
        in_place = log_q.shape in ((), theta.shape[:-1])
        return np.multiply(per_photon, 10 ** log_q[..., None], out=per_photon if in_place else None)

    def lines(self, theta: Theta, names: Names = None, log_qion: ArrayLike | None = None) -> Array:
        """Line luminosities in erg/s: ``(..., n_lines)``."""
        theta = checked(theta)
        network, members, sums = self._selected(names)

        def compute(_: Array, inputs: Array) -> Array:
            lines = np.exp(LN10 * network(inputs))
            return lines if sums is None else lines @ sums

        return self._scaled(
            self._blockwise(theta, (len(members if sums is None else sums.T),), compute), theta, log_qion
        )

    def jacobian(self, theta: Theta, names: Names = None, log_qion: ArrayLike | None = None) -> Array:
        """The derivative of :meth:`lines` with respect to each parameter, in erg/s: ``(..., n_lines, 12)``.

        Without ``log_qion``, the cloud's own Q(H) grows with log U and log n, and the derivative includes that.
        """
        theta = checked(theta)
        network, members, sums = self._selected(names)
        own = np.isin(np.arange(len(NAMES)), (LOGU, LOGN) if log_qion is None else ())[:, None]

        def compute(block: Array, inputs: Array) -> Array:
            slopes = network.derivatives(inputs, self.weights.features.jacobian(block)) + own
            slopes *= LN10 * np.exp(LN10 * network(inputs))[:, None]
            return (slopes if sums is None else slopes @ sums).swapaxes(1, 2).reshape(len(block), -1)

        count = len(members if sums is None else sums.T)
        slopes = self._scaled(self._blockwise(theta, (count * len(NAMES),), compute), theta, log_qion)
        return slopes.reshape(*slopes.shape[:-1], count, len(NAMES))

    def _rate(self, labels: tuple[str, ...]) -> Network:
        network = self._selected(labels)[0]
        return Network(network.hidden, np.column_stack([network.output, self.weights.difficulty]))

    def rated_lines(self, theta: Array, labels: tuple[str, ...]) -> tuple[Array, Array]:
        """In one pass: single lines per ionizing photon ``(..., n_lines)``, and each cloud's difficulty ``(...)``."""
        network = self._rated(labels)
        both = self._blockwise(checked(theta), (len(labels) + 1,), lambda _, inputs: np.exp(LN10 * network(inputs)))
        return both[..., :-1], both[..., -1]

    def line_errors(self, theta: Theta, names: Names = None) -> Array:
        """The emulator's 1-sigma error, as a fraction of each line: ``(..., n_lines)``. It grows as a line fades."""
        _, members, sums = self._selected(names)
        network = self._rated(tuple(LABELS[line] for line in (*members, HBETA)))

        def compute(_: Array, inputs: Array) -> Array:
            logs = network(inputs)
            strengths = np.exp(LN10 * (logs[:, :-2] - logs[:, -2:-1]))
            errors = self.weights.fractional_errors(strengths, members, 10 ** logs[:, -1])
            return errors if sums is None else (errors * strengths) @ sums / (strengths @ sums)

        return self._blockwise(checked(theta), (len(members if sums is None else sums.T),), compute)

    def _outputs(self, theta: Array, columns: slice) -> Array:
        network = self.weights.network.select(columns)
        return 10 ** self._blockwise(theta, network.output.shape[1:], lambda _, inputs: network(inputs))

    def temperatures(self, theta: Theta) -> Array:
        """The electron temperatures of the H+, O+ and O++ zones in K: ``(..., 3)``."""
        return self._outputs(checked(theta), TE_OUTPUTS)

    def mean_logu(self, theta: Theta) -> Array:
        """log10 of the ionization parameter averaged over the nebula's volume: ``(...)``."""
        theta = checked(theta)
        return parameters.mean_logu(theta, self._outputs(theta, slice(THICKNESS_OUTPUT, THICKNESS_OUTPUT + 1))[..., 0])

    def _basis_on(self, grid: bytes) -> tuple[Network, Array]:
        """The continuum's network, and its components on a grid, in natural logarithms."""
        wave, nodes = np.frombuffer(grid), self.weights.wave
        if not ((wave >= WAVE_RANGE[0]) & (wave <= WAVE_RANGE[1] * (1 + 1e-9))).all():
            raise ValueError(f"The continuum runs from {WAVE_RANGE[0]} Å to 1e8 Å (1 cm); wave reaches outside that.")
        # Cloudy's cell at a series limit mixes its two sides, so the cells beside it are carried up to the limit.
        wave = wave.copy()
        for jump in JUMPS:
            blue, red = nodes[nodes < jump * (1 - 0.00167)][-1], nodes[nodes > jump * (1 + 0.00167)][0]
            wave[(wave > blue) & (wave <= jump)], wave[(wave > jump) & (wave < red)] = blue, red
        basis = LN10 * np.array([np.interp(np.log(wave), np.log(nodes), row) for row in self.weights.basis])
        return self.weights.network.select(CONTINUUM_OUTPUTS), basis.astype(np.float32)

    def continuum(self, theta: Theta, wave: ArrayLike, log_qion: ArrayLike | None = None) -> Array:
        """The nebular continuum in erg/s/Hz, at vacuum wavelengths from 912 Å to 1 cm: ``(..., n_wave)``."""
        theta = checked(theta)
        network, basis = self._basis(parameters.in_angstrom(wave).tobytes())

        def compute(_: Array, inputs: Array) -> Array:
            logs = network(inputs).dot(basis[:-1])
            logs += basis[-1:]
            return np.exp(logs, out=logs)

        return self._scaled(self._blockwise(theta, basis.shape[1:], compute), theta, log_qion)
