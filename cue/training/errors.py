"""The emulator's own error: a curve for each line against its strength, times a factor for each cloud."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.linear_model import RidgeCV

from ..parameters import Array
from ..weights import error_curves

_ONE_SIGMA = 0.6827
_NEIGHBOURS = 8
_JUDGED = -6  # log10 of the faintest lines, over H-beta, by which a cloud's difficulty is judged


def _fractions(residuals: Array) -> Array:
    return np.abs(10**residuals - 1) + 1e-6


def fit_curves(strengths: Array, residuals: Array) -> Array:
    """Fit :attr:`cue.weights.Weights.errors` to residuals in dex, given log10 of each line over H-beta.

    Each line's curve is the 68% quantile of its residuals, by quantile regression in the logarithm.
    """
    errors = []
    for strength, residual in zip(strengths.T, _fractions(residuals.T), strict=True):
        seen = strength >= min(-7, np.median(strength))
        knee = np.percentile(strength[seen], 90)
        growths = np.linspace(0.02, 1, 50)[:, None]
        levels = np.log10(residual[seen]) - growths * np.maximum(knee - strength[seen], 0)
        level = np.quantile(levels, _ONE_SIGMA, axis=1, keepdims=True)
        best = np.argmin(((levels - level) * (_ONE_SIGMA - (levels < level))).sum(1))
        errors.append((10 ** level[best, 0], knee, growths[best, 0]))
    return np.array(errors).T


def nearest_pairs(strengths: Array, of_pairs: Array) -> Array:
    """``(k, n)``: for each cloud, the pairs whose lines are most like its own."""
    return np.argsort(cdist(np.maximum(strengths, _JUDGED), np.maximum(of_pairs, _JUDGED))).T[:_NEIGHBOURS]


def fit_errors(states: Array, strengths: Array, residuals: Array) -> tuple[Array, Array]:
    """The ``errors`` and the ``difficulty`` of :class:`cue.weights.Weights`.

    ``states (n, m)`` are what the network's output layer sees, and ``residuals (k, n, n_lines)`` are k draws for
    each cloud. The curves are fitted with each cloud's difficulty as the other clouds predict it.
    """

    def curves(factors: Array) -> Array:
        scaled = (residuals / factors[:, None]).reshape(-1, strengths.shape[1])
        return fit_curves(np.tile(strengths, (len(residuals), 1)), scaled)

    pulls = _fractions(residuals) / error_curves(curves(np.ones(len(states))), 10**strengths)
    levels = np.nanmedian(np.where(strengths > _JUDGED, np.log10(pulls), np.nan), axis=(0, 2))
    levels -= levels.mean()
    centre, spread = states.mean(0), states.std(0) + 1e-6
    ridge = RidgeCV(np.geomspace(3, 3000, 7), scoring="neg_mean_squared_error", store_cv_results=True)
    slopes = ridge.fit((states - centre) / spread, levels).coef_ / spread
    left_out = ridge.cv_results_[:, ridge.alphas == ridge.alpha_][:, 0]
    return curves(10**left_out), np.append(slopes, ridge.intercept_ - centre @ slopes).astype(np.float32)
