"""The paper's models by themselves, before any galaxy is fitted."""

from typing import Any

import numpy as np

from ...inference.model import Model
from ...inference.settings import Settings
from ...laws import Law
from ...parameters import GAS_ABUNDANCES, Array
from .. import diagnostics
from .fits import TIES, options

_LINES = {
    "Ha": "Halpha", "Hb": "Hbeta", "O1": "[OI]6300", "O2": "[OII]3727", "O3": "[OIII]5007", "N2": "[NII]6584",
    "S2": "[SII]6725",
}  # fmt: skip
#: For the paper's Fig. 4: single clouds in the calibrations' range, and distributions whose averages lie about it.
_TYPICAL: dict[str, dict[str, Any]] = {
    "1c1s": {"priors": TIES | {"gas_logu": (-3.5, -2), "gas_logn": (1, 2)}},
    "loc": {
        "priors": TIES,
        "laws": {"gas_logz": Law("single"), "gas_logu": Law(bounds=(-4, -2)), "gas_logn": Law(bounds=(1, 3))},
    },
}


def free_parameters(model: str) -> list[str]:
    """Of one of :data:`cue.book.eco.fits.MODELS`."""
    return list(Model(["Halpha"], Settings(**options(model))).priors.free)


def typical_indices(model: str, oh_gas: Array, draws: int, seed: int) -> dict[str, Array]:
    """``(draws, n)`` of each of :func:`cue.book.diagnostics.indices`, over the prior at these metallicities."""
    own = Model(list(_LINES.values()), Settings(model, "bpass", dereddened=True, **_TYPICAL[model]))
    values = own.priors.draw(draws * len(oh_gas), np.random.default_rng(seed))
    values["gas_logz"] = np.tile(oh_gas - 12 - GAS_ABUNDANCES["O"], draws)
    flux = (own.members_at(values)[0] @ own.sums).T.reshape(len(_LINES), draws, -1)
    return diagnostics.indices(dict(zip(_LINES, flux, strict=True)))
