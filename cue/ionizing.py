"""The four-part power law of Li et al. (2024, Eq. 2), and its fit to a spectrum.

A *shape* is the first seven parameters: four slopes and three luminosity ratios. The segments need not meet
at their edges. Wavelengths are in vacuum Angstrom and spectra in erg/s/Hz.
"""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel

from .parameters import (
    EDGES,
    N_SHAPE,
    NAMES,
    RATIOS_TO_LEVELS,
    SPEED_OF_LIGHT,
    TRAINED_RANGE,
    Array,
    in_angstrom,
    within,
)

SEGMENTS = ("heii", "oii", "hei", "hi")  # by the ion whose edge ends each
RED_END = 2000.0  # the last segment runs on to here
PLANCK = 6.62607015e-27  # erg s

WIDTHS = np.diff(np.log(EDGES))
_SHAPE_RANGE = TRAINED_RANGE[:, :N_SHAPE]
_EMPTY = 1e-30  # the share of the photons given to a segment that has none
_MAX_SLOPE = 100.0


def _energy_per_flux(slopes: Array) -> Array:
    """Each segment's luminosity for unit F_nu at its red edge."""
    return SPEED_OF_LIGHT * 1e8 / EDGES[1:] * WIDTHS * exprel((1 - slopes) * WIDTHS)


def _photons_per_flux(slopes: Array) -> Array:
    """Each segment's photon rate for unit F_nu at its red edge."""
    return WIDTHS / PLANCK * exprel(-slopes * WIDTHS)


def _as_shape(shape: ArrayLike) -> Array:
    array = np.asarray(shape, dtype=float)
    if array.shape[-1:] not in ((N_SHAPE,), (len(NAMES),)):
        raise ValueError(f"A power-law shape must be an array (..., 7) or (..., 12); got {array.shape}.")
    return array[..., :N_SHAPE]


def photon_rates(shape: ArrayLike, log_qion: ArrayLike = 0.0) -> Array:
    """Photons/s in each segment, bluest first: ``(..., 7) -> (..., 4)``. By default, shares of Q(H)."""
    shape = _as_shape(shape)
    slopes = shape[..., :4]
    rates = np.exp(shape[..., 4:] @ RATIOS_TO_LEVELS) * _photons_per_flux(slopes) / _energy_per_flux(slopes)
    return rates / rates.sum(-1, keepdims=True) * 10 ** np.asarray(log_qion, dtype=float)[..., None]


def shape_from_photons(slopes: Array, rates: Array) -> Array:
    """The shape ``(..., 7)`` with these slopes ``(..., 4)`` and photon rates ``(..., 4)``."""
    log_energy = np.log10(rates * _energy_per_flux(slopes) / _photons_per_flux(slopes))
    return np.concatenate([slopes, log_energy[..., 1:] - log_energy[..., :-1]], axis=-1)


def power_law(shape: ArrayLike, wave: ArrayLike, log_qion: ArrayLike = 0.0) -> Array:
    """The spectrum in erg/s/Hz: ``(..., 7) -> (..., n_wave)``. It is zero outside 1 to 2000 Å."""
    shape, wave = _as_shape(shape), in_angstrom(wave)
    segment = np.searchsorted(EDGES[1:-1], wave)
    red_flux = photon_rates(shape, log_qion) / _photons_per_flux(shape[..., :4])
    inside = np.clip(wave, EDGES[0], RED_END)
    return red_flux[..., segment] * (inside / EDGES[segment + 1]) ** shape[..., segment] * (inside == wave)


def _sorted_spectrum(wave: ArrayLike, lnu: ArrayLike) -> tuple[Array, Array]:
    """Check a spectrum, and put it in order of wavelength."""
    wave = in_angstrom(wave)
    lnu = np.asarray(lnu.to("erg/(s Hz)") if getattr(lnu, "unit", None) else lnu)  # type: ignore[union-attr]
    if wave.ndim != 1 or lnu.shape[-1:] != wave.shape:
        raise ValueError(f"wave must be (n,) and lnu (..., n); got {wave.shape} and {lnu.shape}.")
    if not (np.isfinite(wave) & (wave > 0)).all():
        raise ValueError("Wavelengths must be positive and finite, in Angstrom.")
    if (wave[1:] < wave[:-1]).any():
        order = np.argsort(wave, kind="stable")
        wave, lnu = wave[order], lnu[..., order]
    return wave, lnu


def _cells(wave: Array, edges: Array) -> tuple[slice, Array, Array]:
    """Quadrature in ln(wavelength) that never reaches across an edge, where spectra jump.

    Returns the points that lie between the edges, where each band starts among them, and each point's width.
    """
    bounds = np.searchsorted(wave, edges, side="right")
    bounds[0] = np.searchsorted(wave, edges[0])
    for band, (start, stop) in enumerate(zip(bounds[:-1], bounds[1:], strict=True)):
        if stop - start < 2 or wave[start] == wave[stop - 1]:
            raise ValueError(
                f"The spectrum needs at least two wavelengths between {edges[band]:g} and "
                f"{edges[band + 1]:g} Å. Is wave in Angstrom, in the rest frame?"
            )
    points, starts = slice(bounds[0], bounds[-1]), bounds[:-1] - bounds[0]
    x = np.log(wave[points])
    walls = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, np.log(edges[-1:])])
    walls[starts[1:]] = np.log(edges[1:-1])
    if bounds[0] > 0:
        walls[0] = np.log(edges[0])
    return points, starts, walls[1:] - walls[:-1]


def _fluxes(lnu: Array, points: slice) -> Array:
    flux = np.asarray(lnu[..., points], dtype=float)
    if not (np.isfinite(flux) & (flux >= 0)).all():
        raise ValueError("The spectrum has negative, infinite or NaN fluxes. Zeros are allowed.")
    return flux


def measured_photon_rates(wave: ArrayLike, lnu: ArrayLike) -> Array:
    """Photons/s in each segment of a tabulated spectrum: ``(..., n_wave) -> (..., 4)``."""
    wave, lnu = _sorted_spectrum(wave, lnu)
    points, starts, widths = _cells(wave, EDGES)
    return np.add.reduceat(_fluxes(lnu, points) * widths, starts, axis=-1) / PLANCK


def r_ionizing(wave: ArrayLike, lnu: ArrayLike) -> Array:
    """log10 of the luminosity below 912 Å over that from 912 to 7000 Å: ``(..., n_wave) -> (...)``.

    Li et al. (2024) trust the power law only above -1.5, because it does not follow non-ionizing light.
    """
    wave, lnu = _sorted_spectrum(wave, lnu)
    if wave[-1] < 6900:
        raise ValueError(f"R_ionizing needs a spectrum that reaches 7000 Å; this one ends at {wave[-1]:g} Å.")
    points, starts, widths = _cells(wave, np.array([EDGES[0], EDGES[-1], 7000.0]))
    energy = np.add.reduceat(_fluxes(lnu, points) * widths / wave[points], starts, axis=-1)
    with np.errstate(divide="ignore"):
        return np.log10(energy[..., 0] / energy[..., 1])


class OutOfRangeWarning(UserWarning):
    """A fitted shape lies outside the range that the emulator was trained on."""


@dataclass(frozen=True)
class PowerLawFit:
    """The result of :func:`fit_power_law`."""

    #: ``(..., 7)``: the shape as fitted, never clipped.
    parameters: Array
    #: ``(...)``: log10 Q(H) in photons/s.
    log_qion: Array

    @property
    def in_range(self) -> Array:
        """``(...)``: whether the emulator accepts the shape as it is."""
        return np.asarray(within(self.parameters, _SHAPE_RANGE).all(-1))

    def clipped(self) -> Array:
        """``(..., 7)``: the nearest shape that the emulator accepts, keeping the photon rates where it can."""
        slopes = np.clip(self.parameters[..., :4], *_SHAPE_RANGE[:, :4])
        return np.clip(shape_from_photons(slopes, photon_rates(self.parameters)), *_SHAPE_RANGE)


class _Segments:
    """Sums over the points of each segment, for spectra ``(n, n_wave)`` and for power laws on their grid."""

    def __init__(self, wave: Array) -> None:
        self.points, self.starts, self.widths = _cells(wave, EDGES)
        self.counts = np.diff(self.starts, append=len(self.widths))
        self.x = np.log(wave[self.points] / self.spread(EDGES[1:]))
        self.energy = np.exp(-self.x)

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=-1)

    def spread(self, values: Array) -> Array:
        return np.repeat(values, self.counts, axis=-1)

    def photons(self, slopes: Array) -> Array:
        return self.widths * np.exp(self.spread(slopes) * self.x)


_TRIAL_SLOPES = np.sinh(np.linspace(np.arcsinh(_MAX_SLOPE), -np.arcsinh(_MAX_SLOPE), 201))[:, None]
_TRIAL_ENERGIES = exprel((1 - _TRIAL_SLOPES) * WIDTHS) / exprel(-_TRIAL_SLOPES * WIDTHS)


def _match_moments(grid: _Segments, flux: Array, total: Array) -> tuple[Array, Array]:
    """Slopes and red-edge fluxes that keep each segment's photon rate and mean photon energy."""
    target = np.maximum(grid.sum(flux * (grid.widths * grid.energy)) / total, 1.0)
    guesses = [np.interp(target[:, i], _TRIAL_ENERGIES[:, i], _TRIAL_SLOPES[:, 0]) for i in range(4)]
    slopes = np.stack(guesses, axis=-1)
    for _ in range(60):  # Newton's method on the log of the mean energy
        photons = grid.photons(slopes)
        energy = photons * grid.energy
        count, power = grid.sum(photons), grid.sum(energy)
        gradient = grid.sum(energy * grid.x) / power - grid.sum(photons * grid.x) / count
        step = np.log(target * count / power) / np.minimum(gradient, -1e-12)
        reach = 0.5 + 0.5 * np.abs(slopes)
        moved = np.clip(slopes + np.clip(step, -reach, reach), -_MAX_SLOPE, _MAX_SLOPE)
        if np.abs(moved - slopes).max() < 1e-5:
            break
        slopes = moved
    return slopes, total / grid.sum(grid.photons(slopes))


def _minimise_paper_loss(grid: _Segments, flux: Array, total: Array) -> tuple[Array, Array]:
    """Slopes and red-edge fluxes that minimise Eq. 3 of Li et al. (2024) over the points that are not zero."""
    lit = flux > 0
    count = np.maximum(grid.sum(lit.astype(float)), 1)
    y = np.log(flux, where=lit, out=np.zeros_like(flux))
    mean_x, mean_y = grid.sum(lit * grid.x) / count, grid.sum(y) / count
    dx = lit * (grid.x - grid.spread(mean_x))
    variance, covariance = grid.sum(dx * dx) / count + 1e-12, grid.sum(dx * y) / count
    slopes = np.clip(covariance / variance, -_MAX_SLOPE, _MAX_SLOPE)
    for _ in range(200):  # Gauss-Newton; the best amplitude lies halfway between those of the two terms
        photons = grid.photons(slopes)
        gap = np.log(total / grid.sum(photons)) - mean_y + slopes * mean_x
        lever = mean_x - grid.sum(photons * grid.x) / grid.sum(photons)
        step = (covariance - slopes * variance - gap * lever / 2) / (variance + lever**2 / 2)
        moved = np.clip(slopes + step, -_MAX_SLOPE, _MAX_SLOPE)
        if np.abs(moved - slopes).max() < 1e-7:
            break
        slopes = moved
    return slopes, np.exp(mean_y - slopes * mean_x + gap / 2)


def fit_power_law(
    wave: ArrayLike, lnu: ArrayLike, method: Literal["moments", "paper"] = "moments", warn: bool = True
) -> PowerLawFit:
    """Fit the four-part power law to spectra ``(..., n_wave)`` in erg/s/Hz, on one grid in any order.

    ``"moments"`` keeps each segment's photon rate and luminosity, which set ionization and heating.
    ``"paper"`` minimises Eq. 3 of Li et al. (2024), whose faint points can outvote the photon rate.
    Below the grid's first wavelength the power law is extrapolated. A shape outside the trained range is
    returned as fitted, with an :class:`OutOfRangeWarning` unless ``warn`` is false.
    """
    if method not in ("moments", "paper"):
        raise ValueError(f"Unknown method {method!r}: use 'moments' or 'paper'.")
    solve = _match_moments if method == "moments" else _minimise_paper_loss
    wave, lnu = _sorted_spectrum(wave, lnu)
    grid = _Segments(wave)
    spectra = lnu.reshape(-1, len(wave))
    slopes, rates = np.empty((2, len(spectra), 4))
    size = max(1, 2**15 // len(grid.x))
    for start in range(0, len(spectra), size):
        block = slice(start, start + size)
        flux = _fluxes(spectra[block], grid.points)
        total = grid.sum(flux * grid.widths)
        floor = _EMPTY * total.sum(-1, keepdims=True)
        if not floor.all():
            raise ValueError("A spectrum has no flux below 911.6 Å, so it cannot ionize hydrogen.")
        fitted, red_flux = solve(grid, flux, np.maximum(total, floor))
        slopes[block] = np.where(total > 0, fitted, _SHAPE_RANGE[1, :4])
        rates[block] = np.where(total > 0, red_flux * _photons_per_flux(fitted), floor / PLANCK)
    shape = shape_from_photons(slopes, rates).reshape(*lnu.shape[:-1], N_SHAPE)
    fit = PowerLawFit(shape, np.log10(rates.sum(-1).reshape(lnu.shape[:-1])))
    if warn and not fit.in_range.all():
        outside = ~within(shape, _SHAPE_RANGE).reshape(-1, N_SHAPE)
        warnings.warn(
            f"{outside.any(1).sum()} of {len(outside)} spectra lie outside the trained range, in "
            f"{', '.join(np.array(NAMES[:N_SHAPE])[outside.any(0)])}. "
            "See .in_range; .clipped() gives the nearest shapes that the emulator accepts.",
            OutOfRangeWarning,
            stacklevel=2,
        )
    return fit
