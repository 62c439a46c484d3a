"""Priors. The samplers move standard normal coordinates, and a prior maps one of them to its parameter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from ..clouds import Range
from ..parameters import Array

_TABLE = np.linspace(-6, 6, 2401)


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
    except (TypeError, ValueError):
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

    def __call__(self, coordinates: Array) -> dict[str, Array]:
        """From standard normal coordinates ``(n, n_free)`` to the values of all the parameters."""
        shares = ndtr(coordinates.T)
        for group in self._ordered:  # order statistics, from the largest down
            top = 1.0
            for rank in range(len(group), 0, -1):
                shares[group[rank - 1]] = top = top * shares[group[rank - 1]] ** (1 / rank)
        values = {name: prior(share) for (name, prior), share in zip(self.free.items(), shares, strict=True)}
        return values | {name: np.full(len(coordinates), value) for name, value in self.fixed.items()}
