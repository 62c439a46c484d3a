"""Priors. The samplers move standard normal coordinates, which map to shares of the prior, and those to values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from ..clouds import Range
from ..parameters import LN10, Array

_TABLE = np.linspace(-6, 6, 2401)
#: The width of a window with exponential weights, and its mean's distance from the heavy end, in scale lengths.
_WIDTHS = np.geomspace(1e-9, 1e4, 600)
_MEANS = np.where(_WIDTHS < 1e-4, _WIDTHS / 2, 1 - _WIDTHS / np.expm1(np.minimum(_WIDTHS, 500)))


@dataclass(frozen=True)
class Tied:
    """A prior for ``gas_logno`` or ``gas_logco``: the trend with O/H of Nicholls et al. (2017), with scatter in dex."""

    scatter: float = 0.2


@dataclass(frozen=True)
class Normal:
    """A normal prior."""

    mean: float
    width: float

    def cdf(self, value: Array) -> Array:
        return ndtr((value - self.mean) / self.width)

    def ppf(self, share: Array) -> Array:
        return self.mean + self.width * ndtri(share)


@dataclass(frozen=True)
class Exponential:
    """An exponential prior."""

    mean: float

    def cdf(self, value: Array) -> Array:
        return -np.expm1(-value / self.mean)

    def ppf(self, share: Array) -> Array:
        return -self.mean * np.log1p(-share)


def quantiles(name: str, prior: Any, allowed: tuple[float, float]) -> float | Callable[[Array], Array]:
    """A fixed value, or the function from a share of the prior to the parameter.

    A prior is a number, a pair of bounds, or a frozen scipy distribution, which is cut to the allowed range.
    """
    where = f"its range, {allowed[0]:g} to {allowed[1]:.3g}"
    if hasattr(prior, "ppf"):
        low, high = prior.cdf(np.array(allowed, dtype=float))
        if not high - low > 1e-6:
            raise ValueError(f"The prior of {name} lies outside {where}.")
        shares = ndtr(_TABLE)
        table = np.clip(prior.ppf(low + (high - low) * shares), *allowed)
        return lambda share: np.interp(share, shares, table)
    try:
        bounds = np.array(prior, dtype=float)
    except TypeError, ValueError:
        bounds = np.array([])
    if bounds.shape not in ((), (2,)) or (bounds.shape and not bounds[0] < bounds[1]):
        raise ValueError(f"The prior of {name} must be a number, (low, high) or a scipy distribution; got {prior!r}.")
    if not ((bounds >= allowed[0] - 1e-6) & (bounds <= allowed[1] + 1e-6)).all():
        raise ValueError(f"The prior of {name}, {prior}, reaches outside {where}.")
    return (lambda share: bounds[0] + share * (bounds[1] - bounds[0])) if bounds.shape else float(bounds)


def describe(prior: Any) -> str:
    """A text that tells two priors apart."""
    if hasattr(prior, "dist"):
        return f"{prior.dist.name}{tuple(np.array(prior.args).tolist())} {prior.kwds or ''}".strip()
    if hasattr(prior, "ppf") and not isinstance(prior, Normal | Exponential):
        return f"quantiles {prior.ppf(np.linspace(0.05, 0.95, 7)).round(4).tolist()}"
    return str(prior if isinstance(prior, Tied | Normal | Exponential | str) else np.array(prior).tolist())


class Priors:
    """The joint prior of some parameters. Those of a group in ``ordered`` rise, if they share one prior."""

    def __init__(self, parameters: Mapping[str, Range], given: Mapping[str, Any], ordered: list[list[str]]) -> None:
        known = dict.fromkeys([*parameters, *(span.kind for span in parameters.values())])
        if unknown := [name for name in given if name not in known]:
            raise ValueError(f"This model has no parameter {unknown[0]!r}. It has {', '.join(known)}.")
        maps = {
            name: quantiles(name, given.get(name, given.get(span.kind, span.default)), span.allowed)
            for name, span in parameters.items()
        }
        self.fixed = {name: value for name, value in maps.items() if isinstance(value, float)}
        self.free = {name: value for name, value in maps.items() if callable(value)}
        names = list(self.free)
        shared = (
            group for group in ordered if len(group) > 1 and all(n in self.free and n not in given for n in group)
        )
        self._ordered = [[names.index(name) for name in group] for group in shared]
        slopes = {names[group[0]].removesuffix("_min") + "_slope": group for group in self._ordered}
        self._windows = {name: (names.index(name), *group) for name, group in slopes.items() if name in self.free}

    def shares(self, coordinates: Array) -> tuple[Array, Array]:
        """From the samplers' coordinates ``(n, n_free)`` to shares ``(n_free, n)``, and the log of their weight.

        Data measure the mean of a power law, and hardly its bounds. So the two coordinates of its bounds set the
        mean and the width instead, which straightens the posterior. With the weight, the shares are uniform.
        """
        shares, log_weight = ndtr(coordinates.T), np.zeros(len(coordinates))
        bounds = list(self.free.values())
        for name, (slope, low, high) in self._windows.items():
            tilt = LN10 * self.free[name](shares[slope]) * np.ptp(bounds[low](np.array([0.1, 0.9]))) / 0.8
            mean, steep = np.clip(shares[low], 1e-6, 1 - 1e-6), np.abs(tilt) + 1e-2
            heavy = steep * np.where(tilt > 0, 1 - mean, mean)
            widest = np.minimum(np.interp(heavy, _MEANS, _WIDTHS), np.interp(steep - heavy, _WIDTHS - _MEANS, _WIDTHS))
            gap = np.interp(width := widest * shares[high], _WIDTHS, _MEANS)
            top = np.minimum(mean + np.where(tilt > 0, gap, width - gap) / steep, 1)
            shares[low], shares[high] = np.maximum(1 - width / steep / top, 0), top**2
            log_weight += np.log(2 * widest / steep)
        return shares, log_weight

    def draw(self, n: int, rng: np.random.Generator) -> dict[str, Array]:
        """The values of ``n`` draws."""
        return self(ndtr(rng.standard_normal((n, len(self.free))).T))

    def __call__(self, shares: Array) -> dict[str, Array]:
        """From shares ``(n_free, n)`` that are uniform in the prior to the values of all the parameters."""
        shares = shares.copy()
        for group in self._ordered:  # order statistics, from the largest down
            top = 1.0
            for rank in range(len(group), 0, -1):
                shares[group[rank - 1]] = top = top * shares[group[rank - 1]] ** (1 / rank)
        values = {name: prior(share) for (name, prior), share in zip(self.free.items(), shares, strict=True)}
        return values | {name: np.full(shares.shape[1], value) for name, value in self.fixed.items()}
