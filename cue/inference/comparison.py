"""Choose among models, by the decision tree of Lebouteiller et al. (2025, section 2.3 and Fig. 2)."""

from collections.abc import Mapping

import numpy as np
from astropy.table import Table
from scipy.special import softmax

from .diagnostics import POOR_FIT
from .results import FitResult

_DECISIVE = np.log(100)


def _verdict(odds: float, log_bayes_factor: float, ppp: float) -> str:
    if odds == 0:
        return "implausible"
    if log_bayes_factor < -_DECISIVE:
        return "disfavoured"
    if ppp < POOR_FIT:
        return "underfits"
    return "overfits" if ppp > 1 - POOR_FIT else "keep"


def compare(results: Mapping[str, FitResult], odds: Mapping[str, float] | None = None) -> Table:
    """Compare fits of the same data, by name. ``odds`` are the models' prior odds, 1 where not given.

    The verdict is the first that applies: ``implausible`` (odds of 0), ``disfavoured`` (a Bayes factor, with the
    odds, under 1/100 of the best), ``underfits`` (ppp under 0.01), ``overfits`` (over 0.99, which is no reason to
    drop a model) or ``keep``.
    """
    weights = np.array([(odds or {}).get(name, 1.0) for name in results], dtype=float)
    if set(odds or ()) - set(results) or not (weights >= 0).all() or not weights.any():
        raise ValueError(f"The odds must be for the models {', '.join(results)}: none negative, and not all zero.")
    if len({(tuple(fit.observation.rows()), fit.settings["limits"]) for fit in results.values()}) > 1:
        raise ValueError("Evidences compare only between fits to the same lines, with limits treated alike.")
    table = Table({"model": list(results)})
    for name in ("log_evidence", "ppp", "within_3_sigma"):
        table[name] = [getattr(fit, name) for fit in results.values()]
    with np.errstate(divide="ignore"):
        logs = np.array(table["log_evidence"]) + np.log(weights)
    table["log_bayes_factor"], table["probability"] = logs - logs.max(), softmax(logs)
    table["verdict"] = list(map(_verdict, weights, table["log_bayes_factor"], table["ppp"], strict=True))
    return table
