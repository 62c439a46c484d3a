"""Fit one object."""

import zlib
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..emulator import Emulator
from ..ionizing import SEGMENTS
from ..parameters import GAS_ABUNDANCES, LN10, NAMES, Array
from . import bank, diagnostics, smc
from .likelihood import Likelihood, Prediction
from .model import Model, members_needed, select_lines
from .observations import Observation
from .results import PERCENTILES, Evidence, FitResult
from .settings import Settings


def _quantities(model: Model, prediction: Prediction, to_luminosity: float | None) -> dict[str, Array]:
    """The twelve parameters, then the model's others, then what follows from them."""
    averages = model.architecture.averages(prediction.values)
    shares = {name: np.log10(np.maximum(averages.pop(f"photons_{name}"), 1e-30)) for name in SEGMENTS}
    known = {name: averages[name] for name in NAMES} | prediction.values | averages
    known["oh_gas"] = 12 + GAS_ABUNDANCES["O"] + known["gas_logz"]
    for element in ("N", "C"):
        offset = GAS_ABUNDANCES[element] - GAS_ABUNDANCES["O"]
        known[f"log_{element.lower()}o_gas"] = offset + known[f"gas_log{element.lower()}o"]
    known |= {f"log_share_{name}": share for name, share in shares.items()}
    if to_luminosity:
        known["log_qion"] = prediction.log_photons / LN10 + np.log10(to_luminosity)
        known |= {f"log_q_{name}": share + known["log_qion"] for name, share in shares.items()}
    return {name: values.astype(np.float32) for name, values in known.items()}


def _sample(likelihood: Likelihood, shared: tuple[str, ...]) -> smc.Posterior:
    settings = likelihood.model.settings
    rng = np.random.default_rng([settings.seed, zlib.crc32(likelihood.flux.astype(np.float16).tobytes())])
    if settings.sampler == "bank":
        return bank.sample(likelihood, shared, rng)
    if settings.sampler == "dynesty":
        from . import nested

        return nested.sample(likelihood, likelihood.ndim, settings.samples, rng)
    return smc.sample(likelihood, likelihood.ndim, settings.samples, rng)


def fit_with(
    observation: Observation, settings: Settings, emulator: Emulator | None = None, shared: tuple[str, ...] = ()
) -> FitResult:
    """:func:`fit`, with its options gathered. ``shared`` are the lines of its whole catalogue, for the bank."""
    if settings.sampler == "bank":
        shared = shared or members_needed([observation], settings)
    observation, left_out = select_lines(observation, settings)
    model = Model(observation.lines, settings, emulator)
    likelihood = Likelihood(observation, model)
    with threadpool_limits(1):  # the same numbers on any number of cores, and no slower
        posterior = _sample(likelihood, shared)
        prediction = likelihood.predict(posterior.coordinates)
        samples = _quantities(model, prediction, observation.to_luminosity)
    checks = diagnostics.predictive_checks(likelihood, prediction)
    share = posterior.effective_samples / settings.samples
    return FitResult(
        observation,
        samples,
        free=[*model.priors.free, *model.scales],
        evidence=Evidence(posterior.log_evidence, posterior.log_evidence_error),
        predicted=likelihood.unit * np.percentile(prediction.mean, PERCENTILES, axis=0),
        total_error=likelihood.unit * np.sqrt(np.median(prediction.variance, axis=0)),
        flags=diagnostics.flags(model.priors.free, prediction.shares, checks["ppp"], share),
        left_out=left_out,
        effective_samples=posterior.effective_samples,
        likelihood_calls=posterior.calls,
        settings=settings.record(),
        weights=model.emulator.digest,
        **checks,
    )


def fit(observation: Observation, *, emulator: Emulator | None = None, **options: Any) -> FitResult:
    """Fit one object of :func:`cue.read_lines`. The options are ``preset`` and those of :class:`cue.Settings`."""
    if not isinstance(observation, Observation):
        raise TypeError("fit takes one observation, such as cue.read_lines(path)[0]. For many, use fit_catalogue.")
    return fit_with(observation, Settings.of(**options), emulator)
