"""All the choices behind a fit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from ..ionizing import PowerLawFit, fit_power_law
from ..labels import resolve
from ..laws import Law
from ..parameters import LOGNO, N_SHAPE, NAMES
from ..sources import family
from . import priors as prior_forms

DUST_CURVES = ("ccm89", "odonnell94", "calzetti00", "fitzpatrick99")
MAX_SAMPLES = 10**6
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "floor": 0.0, "emulator_error": False, "element_scales": False, "dereddened": True, "resonant": True,
        "limits": "zero", "telluric": 0.0, "uv_sensitive": True,
    },
}  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """The options of :func:`cue.fit`. ``preset="paper"`` turns off all that the fits of Li et al. (2024) lack."""

    #: ``1c1s``, any other ``xcys``, or ``loc``.
    model: str = "1c1s"
    #: ``free``, a family's name, a spectrum ``(wave, lnu)`` or a shape. By default free for one cloud, else BPASS.
    source: Any = None
    #: By parameter: a number, ``(low, high)``, a frozen scipy distribution, or :class:`cue.Tied`.
    priors: Mapping[str, Any] = field(default_factory=dict)
    #: For ``loc``, by parameter: a :class:`cue.Law`. The default is a power law with free bounds.
    laws: Mapping[str, Law] = field(default_factory=dict)
    #: Whether the fluxes are free of dust already. Otherwise A(V) is a parameter, ``av``.
    dereddened: bool = False
    #: One of ccm89, odonnell94, calzetti00 and fitzpatrick99.
    dust: str = "ccm89"
    #: Lines to leave out.
    exclude: Sequence[str] = ()
    #: Whether to fit the resonant lines: the Lyman series, N V, C IV and Mg II.
    resonant: bool = False
    #: Whether to fit the lines that follow the light beyond 912 Å: [C I], [N I], O I 8446, C II 1335, Si IV, Al III.
    uv_sensitive: bool = False
    #: If given, a measured line stands for all unlisted lines within wavelength / resolving_power of it.
    resolving_power: float | None = None
    #: The model's own error, as a fraction of each line.
    floor: float = 0.05
    #: A further fractional error for [S III] 9069 and 9531, which water vapour absorbs. Data from space can take 0.
    telluric: float = 0.2
    #: Whether the emulator's error enters the likelihood.
    emulator_error: bool = True
    #: Whether Ne, S, Ar and the other elements that the model fixes get a scale of their own.
    element_scales: bool = True
    #: An upper limit is ``censored`` (the measurement fell below it) or a measurement of ``zero``.
    limits: str = "censored"
    #: ``smc``, ``dynesty``, or ``bank`` for a large catalogue with few lines.
    sampler: str = "smc"
    #: About how many effective samples to draw.
    samples: int = 1000
    #: The same seed, data and weights give the same result.
    seed: int = 0

    @classmethod
    def of(cls, preset: str = "default", **options: Any) -> Settings:
        """A preset, with these options changed."""
        known = [option.name for option in fields(cls)]
        if unknown := [name for name in options if name not in known]:
            raise ValueError(f"Unknown option {unknown[0]!r}. The options are preset, {', '.join(known)}.")
        if preset not in PRESETS:
            raise ValueError(f"Unknown preset {preset!r}. Use {' or '.join(PRESETS)}.")
        return cls(**PRESETS[preset] | options)

    def __post_init__(self) -> None:
        exclude = (self.exclude,) if isinstance(self.exclude, str) else tuple(self.exclude)
        tied = {
            name: prior_forms.Tied()
            for name, prior in self.priors.items()
            if isinstance(prior, str) and prior == "tied"
        }
        assumed = dict.fromkeys(NAMES[LOGNO:], prior_forms.Tied()) if self.model.lower() == "loc" else {}
        tidy = {"model": self.model.lower(), "exclude": exclude, "priors": {**assumed, **self.priors, **tied}}
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        object.__setattr__(self, "source", self._source())
        for line in exclude:
            resolve(line)
        checks = {
            "model must be loc, or xcys such as 1c1s or 1c2s": re.fullmatch("loc|[1-9]c[1-9]s", self.model),
            "laws apply only to the model loc": self.model == "loc" or not self.laws,
            f"dust must be one of {', '.join(DUST_CURVES)}": self.dust in DUST_CURVES,
            "limits must be censored or zero": self.limits in ("censored", "zero"),
            "sampler must be smc, dynesty or bank": self.sampler in ("smc", "dynesty", "bank"),
            "floor must be a fraction, from 0 to 1": 0 <= self.floor <= 1,
            "telluric must be a fraction, from 0 to 1": 0 <= self.telluric <= 1,
            "resolving_power must be at least 10": self.resolving_power is None or self.resolving_power >= 10,
            f"samples must lie between 50 and {MAX_SAMPLES}": 50 <= self.samples <= MAX_SAMPLES,
            "seed must be a whole number, 0 or more": isinstance(self.seed, int | np.integer) and self.seed >= 0,
        }
        for message, holds in checks.items():
            if not holds:
                raise ValueError(f"The option {message}.")

    def _source(self) -> str | tuple[float, ...]:
        source = ("free" if self.model == "1c1s" else "bpass") if self.source is None else self.source
        if isinstance(source, str):
            return "free" if source.lower() == "free" else family(source).name
        if not isinstance(source, PowerLawFit) and len(source) == 2:
            source = fit_power_law(*source)
        shape = source.clipped() if isinstance(source, PowerLawFit) else np.asarray(source, dtype=float)
        if shape.shape != (N_SHAPE,):
            raise ValueError("source must be 'free', a family's name, one spectrum (wave, lnu), or seven numbers.")
        return tuple(shape.tolist())

    def record(self) -> dict[str, Any]:
        """The settings as plain data, as a result stores them."""
        return vars(self) | {
            "source": self.source if isinstance(self.source, str) else list(self.source),
            "priors": {name: prior_forms.describe(prior) for name, prior in sorted(self.priors.items())},
            "laws": {name: str(law) for name, law in sorted(self.laws.items())},
            "exclude": sorted(self.exclude),
            "seed": int(self.seed),
            "samples": int(self.samples),
        }
