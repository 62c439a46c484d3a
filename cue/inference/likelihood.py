"""The Gaussian likelihood of one observation (Li et al. 2024, Eq. 6), with upper limits and a free normalisation.

Given the cloud, the data pin down the normalisation and the element scales. So the samplers move each of these
about its best value for that cloud, and the likelihood carries the ratio of the true prior to the one that this
implies. The posterior and the evidence are unchanged, and the narrow ridges are gone.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from ..parameters import LN10, Array
from .model import Model
from .observations import Observation

_NORMALISATION_WIDTH = LN10  # of its prior in the natural logarithm, about the best value
_MARGIN = 1.3  # how much wider than expected the samplers' coordinates are
_TYPICAL_EMULATOR_ERROR = 0.01


class Prediction(NamedTuple):
    """For ``n`` points. Fluxes are in units of :attr:`Likelihood.unit`."""

    values: dict[str, Array]
    #: ``(n_free, n)``: see :meth:`cue.inference.priors.Priors.shares`.
    shares: Array
    mean: Array
    variance: Array
    #: The natural logarithm of the ionizing photon rate, in the data's unit.
    log_photons: Array
    log_prior_ratio: Array


class Likelihood:
    """A function of standard normal coordinates ``(n, ndim)``."""

    def __init__(self, observation: Observation, model: Model) -> None:
        self.model, self.n_free = model, len(model.priors.free)
        self.ndim = self.n_free + 1 + len(model.scales)
        self.unit = float(np.abs(observation.flux).max())
        self.censored = observation.upper_limit & (model.settings.limits == "censored")
        self.flux = np.where(observation.upper_limit & ~self.censored, 0, observation.flux) / self.unit
        self.noise = (observation.error / self.unit) ** 2
        self._measured = (~self.censored).astype(float)
        self._constant = -self._measured.sum() * (0.5 * np.log(2 * np.pi) + np.log(self.unit))

        # Weighted least squares gives the best values: of the normalisation in the first column, then of each scale.
        seen = np.where(observation.upper_limit, 0, np.maximum(self.flux, 0))
        fraction = model.floors**2 + model.settings.emulator_error * _TYPICAL_EMULATOR_ERROR**2
        own = (model.scale_members @ model.sums == model.sums.sum(0)) & (seen**2 > 4 * self.noise)
        self._means, widths = LN10 * np.array([[p.mean, p.width] for p in model.scales.values()]).reshape(-1, 2).T
        loose = np.minimum(model.scale_members @ model.sums, 1).T @ (widths**2 + self._means**2)
        self._weights = np.vstack(
            [1 / (self.noise + (fraction + loose) * seen**2), own / (self.noise + fraction * seen**2)]
        ).T
        self._weights[seen == 0] = 0
        self._signal = self._weights * seen[:, None]
        self._widths = np.append(_NORMALISATION_WIDTH, widths)
        precision = seen @ self._signal
        self._trust = precision / (precision + self._widths**-2)
        self._spreads = np.minimum(_MARGIN * (precision + self._widths**-2) ** -0.5, self._widths)

    def rough_chi_squared(self, lines: Array, squares: Array) -> Array:
        """Of predictions ``(n_lines, n)`` and their squares, at their best normalisation and less a constant."""
        signal, weights = self._signal[:, 0].astype(lines.dtype), self._weights[:, 0].astype(lines.dtype)
        return -((signal @ lines) ** 2) / (weights @ squares + 1e-30)

    def predict(self, coordinates: Array, known: tuple[Array, Array] | None = None) -> Prediction:
        """The model at these points. ``known`` is what :meth:`Model.members_at` gives there, if that is at hand."""
        model, free = self.model, coordinates[:, self.n_free :]
        shares, ratio = model.priors.shares(coordinates[:, : self.n_free])
        values = model.priors(shares)
        members, errors = known or model.members_at(values)
        lines = members @ model.sums
        best = np.log((lines @ self._signal + 1e-200) / (lines**2 @ self._weights + 1e-200))
        offsets = self._spreads * free
        log_photons = best[:, 0] + offsets[:, 0]
        offsets[:, 1:] += self._trust[1:] * (best[:, 1:] - log_photons[:, None] - self._means)
        scales = self._means + offsets[:, 1:]
        members *= np.exp(log_photons[:, None] + scales @ model.scale_members)
        ratio += 0.5 * (free**2 - (offsets / self._widths) ** 2).sum(1) + np.log(self._spreads / self._widths).sum()
        values |= dict(zip(model.scales, scales.T / LN10, strict=True))
        mean, variance = model.observed(members, errors, self.noise)
        return Prediction(values, shares, mean, variance, log_photons + np.log(self.unit), ratio)

    def __call__(self, coordinates: Array, known: tuple[Array, Array] | None = None) -> Array:
        """The natural logarithm of the likelihood: ``(n,)``."""
        _, _, mean, variance, _, ratio = self.predict(coordinates, known)
        residual = self.flux - mean
        total = self._constant + ratio - 0.5 * (residual**2 / variance + np.log(variance)) @ self._measured
        if self.censored.any():
            total += log_ndtr(residual[:, self.censored] / np.sqrt(variance[:, self.censored])).sum(1)
        return total
