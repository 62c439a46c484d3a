"""The network's inputs: quantities that carry the physics, as smooth functions of the twelve parameters.

Besides the five gas parameters, each input is the logarithm of a weighted sum of *terms*. A term is the share
of the photons at one energy, or a power of the density and the abundances. Stored weights depend on the
weights of those sums, so a weights file holds its own :class:`Features`.
"""

from dataclasses import dataclass

import numpy as np

from .parameters import EDGES, LN10, LOGCO, LOGN, LOGNO, LOGU, LOGZ, N_SHAPE, NAMES, RATIOS_TO_LEVELS, Array

_EV_ANGSTROM = 12398.42


@dataclass(frozen=True)
class Features:
    """``theta (n, 12) -> (n, n_features)``."""

    #: ``(12, n_terms)``: the logarithm of each term is linear in theta, before the photons are normalised.
    exponents: Array
    #: ``(n_terms, 4)``: each term's contribution to the luminosity of each segment.
    energies: Array
    #: ``(4, n_terms)``: which segment each term belongs to, if any.
    segments: Array
    #: ``(n_terms,)``: each term's contribution to Q(H).
    photons: Array
    #: ``(n_terms, n_sums)`` and ``(n_sums,)``: the weights of the sums, and what is added to each.
    sums: Array
    floors: Array

    def _terms(self, theta: Array) -> tuple[Array, Array, Array]:
        """The terms before and after normalisation, and the luminosities that they were divided by."""
        raw = np.exp(theta.dot(self.exponents))
        luminosity = raw.dot(self.energies)
        level = np.exp(theta[:, 4:N_SHAPE].dot(RATIOS_TO_LEVELS)) / luminosity
        scale = level.dot(self.segments)
        scale /= (raw * scale).dot(self.photons)[:, None]
        return raw, luminosity, raw * (scale + (1 - self.segments.sum(0)))

    def __call__(self, theta: Array) -> Array:
        return np.concatenate([theta[:, N_SHAPE:], np.log(self._terms(theta)[2].dot(self.sums) + self.floors)], 1)

    def jacobian(self, theta: Array) -> Array:
        """``(n, 12, n_features)``: the derivatives with respect to each parameter."""
        raw, luminosity, terms = self._terms(theta)
        levels = -(raw[:, None] * self.exponents) @ self.energies / luminosity[:, None]
        levels[:, 4:N_SHAPE] += RATIOS_TO_LEVELS
        logs = self.exponents + levels @ self.segments
        logs -= (logs @ (terms * self.photons)[..., None]) * self.segments.sum(0)
        sums = (terms[:, None] * logs) @ self.sums / (terms @ self.sums + self.floors)[:, None]
        return np.concatenate([np.broadcast_to(np.eye(len(NAMES))[:, N_SHAPE:], (*sums.shape[:2], 5)), sums], axis=2)


#: eV. Ionization potentials of the ions whose lines we predict, then soft X-rays; the segments' edges join them.
_THRESHOLDS = (7.75, 11.26, 15.76, 21.56, 29.6, 40.96, 47.45, 63.4, 77.4, 97.1, 126.2, 300, 1000)


def physical_features() -> Features:
    """The inputs that training uses."""
    edges = _EV_ANGSTROM / EDGES
    he2, o2, he1, h1 = edges[1:]
    walls = np.log(np.sort([*_THRESHOLDS, *edges]))
    nodes, weights = np.polynomial.legendre.leggauss(2)
    energy = np.exp(walls[:-1, None] + np.diff(walls)[:, None] * (nodes + 1) / 2).ravel()
    width = (np.diff(walls)[:, None] * weights / 2).ravel()
    segment = np.searchsorted(-edges[1:-1], -energy)
    member = np.arange(4)[:, None] == segment

    def above(threshold: float, power: float = 0) -> Array:
        return width * (energy > threshold) * (energy / threshold) ** power

    def between(low: float, high: float) -> Array:
        return above(low) - above(high)

    spectral = [
        *((above(threshold), 1e-9) for threshold in (21.56, he1, 29.6, o2, 40.96, 47.45, he2, 63.4, 77.4, 97.1, 126.2)),
        *((above(threshold), floor) for threshold, floor in ((he1, 0.1), (o2, 0.03), (he2, 1e-3), (he2, 0.05))),
        *((above(threshold), floor) for threshold, floor in ((97.1, 1e-3), (300, 1e-4), (1000, 1e-4))),
        *((between(*band), 0) for band in ((7.75, h1), (11.26, h1), (h1, 15.76), (h1, he1))),
        (above(h1, 1) - above(h1), 0),  # heat per photon
        (above(h1, -3), 0),  # the mean cross section of hydrogen
        (above(h1, -2) - above(h1, -3), 0),  # heat in thin gas
        (above(he1, -2), 1e-5),  # the mean cross sections of helium
        (above(he2, -3), 1e-9),
    ]
    # Each of these is 10 to a sum of parameters; it enters once for each scale at which it starts to matter.
    gas = [
        ({LOGZ: 1}, (0.1, 3)),
        ({LOGZ: 1, LOGCO: 1}, (0.3, 5)),
        ({LOGZ: 1, LOGNO: 1}, (0.3, 5)),
        ({LOGN: 1}, (300, 1e4)),  # critical densities
        ({LOGU: 1, LOGN: -1}, (1e-4,)),  # where the shell grows as thick as its radius
    ]
    n, n_gas = len(energy), len(gas)
    exponents = np.zeros((len(NAMES), n + n_gas))
    exponents[:4, :n] = member * np.log(edges[segment + 1] / energy)
    columns = [(np.pad(weight, (0, n_gas)), floor) for weight, floor in spectral]
    for term, (powers, scales) in enumerate(gas, n):
        exponents[list(powers), term] = LN10 * np.array(list(powers.values()))
        columns += [(np.eye(n + n_gas)[term], scale) for scale in scales]
    segments, photons = np.pad(member, ((0, 0), (0, n_gas))).astype(float), np.pad(above(h1), (0, n_gas))
    sums, floors = map(np.array, zip(*columns, strict=True))
    return Features(exponents, (segments * np.pad(above(h1, 1), (0, n_gas))).T, segments, photons, sums.T, floors)
