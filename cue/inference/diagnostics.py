"""Is the fit good, and did the data decide it?"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import chdtrc, ndtr

from ..parameters import Array
from .likelihood import Likelihood, Prediction

POOR_FIT = 0.01  # of ppp
_EDGE, _PILED_UP = (0.05, 0.15)  # the outer share of a prior, and the share of the posterior in it that is flagged
_UNCONSTRAINED = 0.9  # of the prior's width
_CONVERGED = 0.1  # of the effective samples asked for


def predictive_checks(likelihood: Likelihood, prediction: Prediction) -> dict[str, Any]:
    """Posterior predictive p-values, with chi-squared as the discrepancy and the replication done analytically.

    An upper limit counts only where the model exceeds it.
    """
    pulls, censored = (prediction.mean - likelihood.flux) / np.sqrt(prediction.variance), likelihood.censored
    misses = np.where(censored, np.maximum(pulls, 0), np.abs(pulls))
    return {
        "ppp": float(chdtrc(np.sum(~censored), (misses**2).sum(1)).mean()),
        "line_ppp": np.where(censored, ndtr(-pulls), 2 * ndtr(-misses)).mean(0),
        "within_3_sigma": float((misses < 3).all(1).mean()),
    }


def flags(free: Iterable[str], prior_shares: Array, ppp: float, share_of_samples: float) -> list[str]:
    """The flags of a fit. A parameter is judged by its quantiles in the prior, so every prior is treated alike."""
    found = ["poor_fit"] * (ppp < POOR_FIT) + ["not_converged"] * (share_of_samples < _CONVERGED)
    for name, shares in zip(free, prior_shares, strict=True):
        low, high = (np.mean(shares < _EDGE) * (name != "av"), np.mean(shares > 1 - _EDGE))  # no dust is no surprise
        if max(low, high) > _PILED_UP:
            found.append(f"edge:{name}")
        elif shares.std() > _UNCONSTRAINED / np.sqrt(12):
            found.append(f"unconstrained:{name}")
    return found
