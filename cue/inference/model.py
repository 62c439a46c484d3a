"""What a fit compares with the data: an architecture seen through dust, with its priors and its errors."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import extinction
import numpy as np

from ..clouds import Architecture, Clouds, Range, Values
from ..distributions import Distribution
from ..emulator import Emulator
from ..labels import COMPONENTS, name_of, resolve
from ..lines import HBETA, LABELS, LINES
from ..parameters import LN10, N_SHAPE, NAMES, Array
from ..sources import family
from .observations import Observation
from .priors import Exponential, Normal, Priors, Tied
from .settings import Settings

#: Priors of the log10 abundance scales. The model's refractory elements are heavily depleted, iron most of all.
ELEMENT_PRIORS = {
    "Ne": Normal(0, 0.2), "S": Normal(0, 0.2), "Ar": Normal(0, 0.2), "Cl": Normal(0, 0.3), "P": Normal(0, 0.3),
    "Mg": Normal(0, 0.4), "Al": Normal(0, 0.5), "Si": Normal(0, 0.4), "Fe": Normal(0.7, 0.5),
}  # fmt: skip
_SCALES = {f"log_scale_{element.lower()}": element for element in ELEMENT_PRIORS}
_DUST = Range("av", (0, 10), (0, 50))
_TELLURIC = resolve("[SIII]9069+[SIII]9531")

shipped_emulator = cache(Emulator)


def _widened(lines: Sequence[str], settings: Settings) -> tuple[list[str], dict[str, str]]:
    """The lines with their unresolved neighbours, and the reason for each that is left out."""
    blends = [set(resolve(line)) for line in lines]
    if settings.resolving_power and blends:
        waves = np.array([line.wave for line in LINES])
        gaps = np.array([np.abs(np.log(waves / waves[list(blend), None])).min(0) for blend in blends])
        near = set(np.flatnonzero(gaps.min(0) < 1 / settings.resolving_power).tolist())
        for line in near.difference(*blends, COMPONENTS):
            blends[gaps[:, line].argmin()].add(line)
    excluded = {line for name in settings.exclude for line in resolve(name)}
    names, left_out = [name_of(blend) for blend in blends], {}
    for given, name, blend in zip(lines, names, blends, strict=True):
        if blend & excluded:
            left_out[name] = "excluded"
        elif not settings.resonant and any(LINES[line].resonant for line in blend):
            left_out[name] = "resonant"
        elif not settings.uv_sensitive and any(LINES[line].uv_sensitive for line in resolve(given)):
            left_out[name] = "UV-sensitive"  # as a mere neighbour, such a line is too weak to spoil the sum
    return names, left_out


def members_needed(observations: Iterable[Observation], settings: Settings) -> tuple[str, ...]:
    """The single lines that the fits of these objects predict."""
    choices = (_widened(lines, settings) for lines in {seen.lines for seen in observations})
    needed = {line for names, left_out in choices for name in names if name not in left_out for line in resolve(name)}
    return tuple(LABELS[line] for line in sorted(needed))


def select_lines(observation: Observation, settings: Settings) -> tuple[Observation, dict[str, str]]:
    """The lines to fit, and the reason for each that is left out."""
    if observation.problem:
        raise ValueError(f"{observation.name}: {observation.problem}")
    names, left_out = _widened(observation.lines, settings)
    kept = replace(observation, lines=tuple(names)).where([name not in left_out for name in names])
    if ((kept.flux > 0) & ~kept.upper_limit).sum() < 2:
        raise ValueError(f"{observation.name}: a fit needs at least two lines with a positive flux.")
    return kept, left_out


def _architecture(settings: Settings, emulator: Emulator, tied: Sequence[str]) -> Architecture:
    source = family(settings.source) if isinstance(settings.source, str) and settings.source != "free" else None
    if settings.model == "loc":
        if source is None:
            raise ValueError("The model loc needs a family of sources, such as bpass.")
        return Distribution(emulator, source, settings.laws)
    return Clouds(emulator, source, int(settings.model[0]), int(settings.model[2]), tied)


class Model:
    """The prior, and the prediction for some lines or blends."""

    def __init__(self, lines: Sequence[str], settings: Settings, emulator: Emulator | None = None) -> None:
        self.settings, self.emulator = settings, emulator or shipped_emulator()
        blends = [resolve(line) for line in lines]
        self.members = np.array([*(line for blend in blends for line in blend), HBETA])
        self.labels = tuple(LABELS[line] for line in self.members)
        owners = np.repeat(np.arange(len(blends) + 1), [*map(len, blends), 1])
        #: ``(n_members, n_lines)``. The last member is H-beta, which sets the emulator's errors and is in no sum.
        self.sums = (owners[:, None] == np.arange(len(blends))).astype(float)
        #: ``(n_lines,)``: the model's own fractional error.
        self.floors = np.hypot(settings.floor, [settings.telluric * np.isin(b, _TELLURIC).any() for b in blends])

        given = dict(settings.priors)
        tied = [name for name in NAMES[-2:] if isinstance(given.get(name), Tied)]
        for name in tied:
            scatter = given.pop(name).scatter
            given.setdefault(f"{name}_offset", Normal(0, scatter) if scatter else 0.0)
        if not isinstance(settings.source, str):
            given |= dict(zip(NAMES[:N_SHAPE], settings.source, strict=True))
        self.architecture = _architecture(settings, self.emulator, tied)
        parameters = dict(self.architecture.parameters)
        if not settings.dereddened:
            parameters["av"] = _DUST
            given.setdefault("av", Exponential(1.0))
        waves = np.array([LINES[line].vacuum for line in self.members])
        curve = getattr(extinction, settings.dust)(waves, 1.0, 4.05 if settings.dust == "calzetti00" else 3.1)
        self._dimming = -0.4 * LN10 * np.maximum(curve, 0)

        elements = np.array([LINES[line].element for line in self.members])
        self._scaled = {name: elements == element for name, element in _SCALES.items() if settings.element_scales}
        #: The scales with a normal prior, which the likelihood draws near their best values.
        self.scales: dict[str, Normal] = {}
        for name, members in list(self._scaled.items()):
            prior = given.pop(name, ELEMENT_PRIORS[_SCALES[name]])
            if not members.any():
                del self._scaled[name]
            elif isinstance(prior, Normal):
                self.scales[name] = prior
            else:
                parameters[name], given[name] = Range(name, (-1, 1), (-3, 3)), prior
        #: ``(n_scales, n_members)``.
        self.scale_members = np.array([self._scaled[name] for name in self.scales], float).reshape(-1, len(elements))
        self.priors = Priors(parameters, given, self.architecture.ordered)

    def members_at(self, values: Values) -> tuple[Array, Array]:
        """Each member per ionizing photon, before the :attr:`scales`, and the emulator's fractional error."""
        lines, difficulty = self.architecture.lines(values, self.labels)
        errors = np.zeros(lines.shape, np.float32)
        if self.settings.emulator_error:
            strengths = (lines / lines[:, -1:]).astype(np.float32)
            errors = self.emulator.weights.fractional_errors(strengths, self.members, difficulty)
        if "av" in values:
            lines *= np.exp(values["av"][:, None] * self._dimming)
        for name in self._scaled.keys() & values.keys() - self.scales.keys():
            lines[:, self._scaled[name]] *= 10 ** values[name][:, None]
        return lines, errors

    def observed(self, members: Array, errors: Array, noise: Array) -> tuple[Array, Array]:
        """The mean and the variance of each measurement, from its members and the noise's variance."""
        mean = members @ self.sums
        return mean, noise + (self.floors * mean) ** 2 + ((errors * members) @ self.sums) ** 2

    def mock(self, error: Array, rng: np.random.Generator, name: str = "mock") -> tuple[Observation, dict[str, float]]:
        """An observation drawn from the prior and the likelihood, and its true parameters and averages.

        ``error`` is each line's 1-sigma noise, relative to H-beta as observed.
        """
        values = self.priors.draw(1, rng)
        members, errors = self.members_at(values)
        scales = np.array([rng.normal(prior.mean, prior.width) for prior in self.scales.values()])
        members *= 10 ** (scales @ self.scale_members) / members[0, -1]
        mean, variance = self.observed(members, errors, np.square(error))
        lines = tuple(name_of(self.members[column > 0]) for column in self.sums.T)
        truth = {name: float(value[0]) for name, value in (values | self.architecture.averages(values)).items()}
        truth |= dict(zip(self.scales, scales, strict=True))
        return Observation(name, lines, rng.normal(mean[0], np.sqrt(variance[0])), error), truth
