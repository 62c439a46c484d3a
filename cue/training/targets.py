"""What the networks learn: Cloudy's output with the known scalings taken out."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import IncrementalPCA

from ..lines import HBETA, LINES
from ..network import Network
from ..parameters import LOGCO, LOGNO, LOGU, LOGZ, N_SHAPE, NAMES, Array, log_qion
from ..weights import CONTINUUM_OUTPUTS, LINE_OUTPUTS, TE_OUTPUTS, THICKNESS_OUTPUT
from .archive import Runs

#: Lines level off at this share of H-beta, and count for little below the second.
FLOOR, FAINT = 1e-8, 1e-4
_TIE_TOLERANCE = 4e-4  # dex; the archive's rounding and Cloudy's five digits


@dataclass(frozen=True)
class Targets:
    """The map from runs to targets: ``(outputs - theta @ trend) * gain``, with outputs as in :mod:`cue.weights`."""

    #: ``(n_components + 1, n_wave)``, as in :class:`cue.weights.Weights`.
    basis: Array

    @classmethod
    def for_runs(cls, *decks: Runs, components: int = 32) -> Targets:
        """Find the principal components of these runs' continua."""
        continua = np.vstack([runs.log_continuum - log_qion(runs.theta)[:, None] for runs in decks])
        pca = IncrementalPCA(min(components, len(continua))).fit(continua)
        return cls(np.vstack([pca.components_ * np.sqrt(continua.shape[1]), pca.mean_]))

    @property
    def gain(self) -> Array:
        """``(n_outputs,)``: more for the outputs that must be known more precisely than a line."""
        gain = np.ones(CONTINUUM_OUTPUTS.start + len(self.basis) - 1)
        gain[TE_OUTPUTS], gain[CONTINUUM_OUTPUTS] = 4, 10
        return gain

    @property
    def trend(self) -> Array:
        """``(12, n_outputs)``: a metal's lines scale with its abundance, and the thickness with U."""
        trend = np.zeros((len(NAMES), len(self.gain)))
        trend[LOGZ, LINE_OUTPUTS] = [line.element not in ("H", "He") for line in LINES]
        trend[LOGNO, LINE_OUTPUTS] = [line.element == "N" for line in LINES]
        trend[LOGCO, LINE_OUTPUTS] = [line.element == "C" for line in LINES]
        trend[LOGU, THICKNESS_OUTPUT] = 0.5
        return trend

    def of(self, runs: Runs) -> Array:
        """``(n, n_outputs)``."""
        log_q = log_qion(runs.theta)[:, None]
        lines = np.log10(10**runs.log_lines + FLOOR * 10 ** runs.log_lines[:, HBETA, None]) - log_q
        components = (runs.log_continuum - log_q - self.basis[-1]) @ self.basis[:-1].T / self.basis.shape[1]
        outputs = np.column_stack([lines, np.log10(runs.te), np.log10(runs.thickness), components])
        return (outputs - runs.theta @ self.trend) * self.gain

    def strengths(self, theta: Array, targets: Array) -> Array:
        """``(n, n_lines)``: log10 of each line over H-beta."""
        lines = (targets + theta @ self.trend)[:, LINE_OUTPUTS]
        return lines - lines[:, HBETA, None]

    def weights(self, theta: Array, targets: Array) -> Array:
        """``(n, n_outputs)``: how much each target counts in the loss."""
        weights = np.ones_like(targets)
        weights[:, LINE_OUTPUTS] = 0.03 + 0.97 / (1 + FAINT / 10 ** self.strengths(theta, targets))
        return weights

    def restore(self, network: Network) -> Network:
        """From a network that gives targets to one that gives outputs. Its inputs begin with the gas."""
        output = network.output / self.gain
        width = network.hidden[-1].shape[1]
        output[width : width + len(NAMES) - N_SHAPE] += self.trend[N_SHAPE:]
        return Network(network.hidden, output)


def fixed_ratios(runs: Runs) -> dict[int, tuple[int, float]]:
    """Lines that keep their ratio to a brighter line of their ion: ``{line: (leader, log ratio)}``.

    These are the lines from one upper level. A fifth of the runs may stray, for optical depth.
    """
    log_lines = np.where(runs.log_lines > runs.log_lines[:, HBETA, None] - 12, runs.log_lines, np.nan)
    order = np.argsort(-np.nan_to_num(log_lines).mean(0), kind="stable").tolist()
    ties: dict[int, tuple[int, float]] = {}
    for rank, line in enumerate(order):
        for leader in order[:rank]:
            if leader in ties or LINES[leader].species != LINES[line].species:
                continue
            ratios = log_lines[:, line] - log_lines[:, leader]
            ratios = ratios[np.isfinite(ratios)]
            if len(ratios) >= 10 and np.percentile(np.abs(ratios - np.median(ratios)), 80) < _TIE_TOLERANCE:
                ties[line] = (leader, float(ratios.mean(where=np.abs(ratios - np.median(ratios)) < _TIE_TOLERANCE)))
                break
    return ties
