"""Read a table of line fluxes: decide what each number means, and say what was decided."""

import os
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from ..labels import AmbiguousLineError, Blend, find, in_company, name_of, resolve
from ..lines import HBETA, LINES
from ..parameters import Array
from . import columns
from .layouts import Found, Measure, find_measures
from .observations import Catalogue
from .sheets import open_sheet

_SENTINELS = -np.array([9.99, 9.999, 99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 99999, 999999])
_IMPLIED_ERROR = 0.01
_HEADER = "The header must name lines (Halpha, Halpha_err, ...) or have the columns line, flux and error."
_BARE = "no wavelength, beside lines of that ion that have one"
#: Doublets that catalogues often fit with a fixed ratio: the weak line, the strong one, and about that ratio.
_DOUBLETS = (
    ("N2_6548A", "N2_6583A", 3.0), ("O3_4959A", "O3_5007A", 2.98), ("O1_6364A", "O1_6300A", 3.05),
    ("S3_9069A", "S3_9531A", 2.48), ("Ne3_3967A", "Ne3_3869A", 3.3),
)  # fmt: skip


def _is_sentinel(values: Array) -> Array:
    return np.isin(np.clip(values, -1e9, 0).astype(np.float32), _SENTINELS.astype(np.float32))


def _clean(measure: Measure, found: Found, limit_marker: float | None, limit_sigma: float) -> None:
    """Leave NaN for what is missing, and a positive error or NaN beside each flux."""
    flux, error, limit = measure.flux, measure.error, measure.limit
    marked = (error == limit_marker) & (flux > 0)
    error = np.where(_is_sentinel(error) | marked | (error == 0) | (error == -9), np.nan, error)
    missing = (
        _is_sentinel(flux) | (flux == 0) | (np.isin(flux, (-1, -9)) & ~(error > 0)) | ((flux < 0) & np.isnan(error))
    )
    for row in np.flatnonzero((flux > 0) & (error < 0)).tolist():
        found.problems.setdefault(
            row,
            f"{measure.label} has a positive flux and an error of {error[row]:g}. If that marks an upper limit, "
            f"say so with limit_marker (--limit-marker {error[row]:g}) and limit_sigma; if it marks a gap, blank it.",
        )
    measure.limit = limit = (limit | marked) & ~missing
    measure.flux = flux = np.where(missing | (limit & ~(flux > 0)), np.nan, flux)
    measure.error = np.where(limit & np.isnan(error), flux / limit_sigma, np.abs(error))


def _identify(found: Found) -> dict[Blend, Measure]:
    """Give each measure its lines, and join the measures of one line."""
    plain = {}
    for measure in found.measures:
        try:
            plain[measure.label] = find(measure.label)
        except AmbiguousLineError as error:
            ion = str(error).partition(" has ")[0]
            others = [other.label for other in found.measures if re.search(r"\d{4}", other.label)]
            if not any(LINES[line].species in ion.split(" or ") for label in others for line in find(label)):
                raise ValueError(
                    f"{measure.label!r} is ambiguous: {error} Do so in the file or with rename "
                    "(--rename '[OIII]=[OIII]5007'), or leave it out with ignore (--ignore)."
                ) from None
            found.left_out[_BARE] += measure.columns
    singles = {blend[0] for blend in plain.values() if len(blend) == 1}
    chosen: dict[Blend, Measure] = {}
    for measure in sorted(
        (m for m in found.measures if m.label in plain), key=lambda m: not np.isfinite(m.error).any()
    ):
        blend = tuple(sorted(in_company(measure.label, singles)))
        bare = re.fullmatch(r"(?i)\D*[iv]\]?", measure.label)
        if bare and len(blend) > 1 and singles.issuperset(blend):
            found.left_out[_BARE] += measure.columns
            continue
        if (len(blend) > 1 and "+" not in measure.label) or blend != tuple(sorted(plain[measure.label])) or bare:
            found.notes.append(f"{measure.label} was read as {name_of(blend)}.")
        first = chosen.setdefault(blend, measure)
        if first is measure:
            continue
        if np.isfinite(first.error).any() and not np.isfinite(measure.error).any():
            found.left_out["the same line again, without errors"] += measure.columns
            continue
        new = np.isfinite(measure.flux)
        for row in np.flatnonzero(new & np.isfinite(first.flux) & (first.flux != measure.flux)).tolist():
            found.problems[row] = (
                f"{first.label!r} and {measure.label!r} are the same line. Leave one out with ignore (--ignore)."
            )
        for part in ("flux", "error", "limit"):
            getattr(first, part)[new] = getattr(measure, part)[new]
    return chosen


def _is_tied(weak: Measure, strong: Measure, expected: float, others: list[Measure]) -> bool:
    """Whether a doublet's ratio is too steady, or too round, to have been measured."""
    both = (weak.flux > 0) & (strong.flux > 0) & ~weak.limit & ~strong.limit
    ratio, noise = strong.flux[both] / weak.flux[both], weak.error[both] / weak.flux[both]
    if not both.any() or abs(np.median(ratio) / expected - 1) > 0.05:
        return False
    if both.sum() >= 5:
        return bool(np.median(np.abs(ratio / np.median(ratio) - 1)) < 0.15 * np.median(noise))

    def shares_noise(other: Measure) -> bool:
        return np.allclose(other.error[both], noise * other.flux[both], rtol=1e-3, atol=0)

    typed = all(float(f"{flux:.4g}") == flux for flux in weak.flux[both])
    same_noise = shares_noise(strong) and not any(map(shares_noise, others))
    return not typed and (same_noise or np.allclose(ratio, ratio.round(2), rtol=2e-5, atol=0))


def _count_once(chosen: dict[Blend, Measure], found: Found) -> None:
    """Drop the weak member of a tied doublet, and a sum whose members are all there."""
    for blend, measure in chosen.items():
        if len(blend) > 1 and all((line,) in chosen for line in blend):
            resolved = np.all([np.isfinite(chosen[line,].flux) for line in blend], axis=0) & np.isfinite(measure.flux)
            measure.flux[resolved] = np.nan
            if resolved.any():
                found.left_out["a sum, wherever its members are measured"] += measure.columns
    for weak_name, strong_name, expected in _DOUBLETS:
        weak, strong = chosen.get(resolve(weak_name)), chosen.get(resolve(strong_name))
        if (
            weak
            and strong
            and _is_tied(weak, strong, expected, [m for m in chosen.values() if m is not weak and m is not strong])
        ):
            weak.flux[np.isfinite(strong.flux)] = np.nan
            found.left_out[f"tied to {strong.label}, so not a measurement of its own"] += weak.columns


def _complete_errors(measures: list[Measure], found: Found, relative: float | None, fractional: bool | None) -> None:
    if found.pyneb_errors and fractional is None:
        raise ValueError(
            "PyNeb's errors may be fractions of the flux or absolute, and the file does not say. "
            "State it with fractional_errors (--fractional-errors or --absolute-errors)."
        )
    if relative is None and not any((np.isfinite(m.error) & ~m.limit).any() for m in measures):
        raise ValueError(
            "The table has no errors that could be recognised. Add columns such as Halpha_err or error, "
            "or state a relative error with relative_error (--relative-error 0.1)."
        )
    for measure in measures:
        measure.error *= np.where(measure.limit, 1, np.abs(measure.flux)) if fractional else 1
        lacking = np.isfinite(measure.flux) & ~(measure.error > 0)
        if relative is not None:
            measure.error[lacking] = relative * np.abs(measure.flux[lacking])
        elif lacking.any():
            found.left_out["no error; relative_error would keep them"].append(
                f"{measure.label} in {lacking.sum()} objects"
            )
        measure.flux[~(measure.error > 0)] = np.nan


def _to_luminosity(found: Found, unit: Any, redshift: float | None, distance: Any) -> Array:
    """What turns each object's fluxes into erg/s, or NaN."""
    asked = unit is not None or redshift is not None or distance is not None
    stated, unknown = found.unit if unit is None else unit, np.full(len(found.names), np.nan)
    for known in columns.readings(str(stated)) if str(stated) else ():
        if known.is_equivalent("erg/s"):
            return np.full(len(found.names), known.to("erg/s"))
        if known.is_equivalent("erg/(s cm2)"):
            z = found.redshift if redshift is None else np.full(len(found.names), redshift)
            if distance is not None:
                from astropy.units import Quantity

                unknown[:] = Quantity(distance, "Mpc").to_value("cm")
            elif z is not None:
                from astropy.cosmology import Planck18

                unknown[z > 0] = Planck18.luminosity_distance(z[z > 0]).to_value("cm")
            elif asked:
                raise ValueError("Q(H) needs a redshift or a distance (--redshift, --distance) beside the unit.")
            return 4 * np.pi * unknown**2 * known.to("erg/(s cm2)")
    if asked:
        raise ValueError(f"Q(H) needs the fluxes' unit, such as --unit '1e-17 erg/(s cm2)' or erg/s; got {stated!r}.")
    return unknown


def _catalogue(found: Found, chosen: dict[Blend, Measure], to_luminosity: Array) -> Catalogue:
    listed = {name for names in found.left_out.values() for name in names}
    for blend in [blend for blend, measure in chosen.items() if not np.isfinite(measure.flux).any()]:
        found.left_out["no measurement"] += [name for name in chosen.pop(blend).columns if name not in listed]
    if not chosen:
        raise ValueError("The table holds no measurement of a known line.")
    if (HBETA,) not in chosen:
        found.notes.append(
            "H-beta is not listed. If the fluxes are relative to it, give its value with hbeta (--hbeta 1 or 100)."
        )
    found.notes += [f"Left out ({reason}): {', '.join(names)}." for reason, names in found.left_out.items() if names]
    arrays = (np.column_stack([getattr(m, part) for m in chosen.values()]) for part in ("flux", "error", "limit"))
    flux, error, limit = arrays
    return Catalogue(
        found.names, list(map(name_of, chosen)), flux, error, limit, to_luminosity, found.problems, found.notes
    )


def read_lines(
    source: Any,
    *,
    relative_error: float | None = None,
    hbeta: float | None = None,
    rename: Mapping[str, str] | None = None,
    ignore: Iterable[str] = (),
    limit_marker: float | None = None,
    limit_sigma: float = 3.0,
    fractional_errors: bool | None = None,
    unit: Any = None,
    redshift: float | None = None,
    distance: Any = None,
) -> Catalogue:
    """Read line fluxes from a file, an astropy Table, a DataFrame or a dict. Print the result to check it.

    The options state what a table does not.

    :param relative_error: The error of fluxes that have none, as a fraction.
    :param hbeta: The value of H-beta, if the fluxes are relative to it and it is not listed.
    :param rename: New names for columns, or for the lines that label rows.
    :param ignore: Columns or lines to leave out; ``*`` matches any text.
    :param limit_marker: An error that marks its flux as an upper limit, such as -1.
    :param limit_sigma: How many sigma a limit is, if it has no error of its own.
    :param fractional_errors: Whether the errors are fractions of the flux.
    :param unit: The fluxes' unit, such as ``"1e-17 erg/(s cm2)"`` or ``"erg/s"``, for Q(H).
    :param redshift: For Q(H), in the Planck 2018 cosmology.
    :param distance: For Q(H), the luminosity distance in Mpc.
    """
    positive = {
        "relative_error": relative_error,
        "hbeta": hbeta,
        "limit_sigma": limit_sigma,
        "redshift": redshift,
        "distance": distance,
    }
    for name, value in positive.items():
        if value is not None and not 0 < value < np.inf:
            raise ValueError(f"{name} must be positive; got {value}.")
    rename = dict(rename or {})
    patterns = [pattern.replace("[", "[[]") for pattern in ([ignore] if isinstance(ignore, str) else ignore)]

    def ignored(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    try:
        sheet = open_sheet(source, lambda name: columns.knows(rename.get(name, name)), _HEADER)
        skipped = list(filter(ignored, sheet.names))
        sheet.names = ["" if ignored(name) else rename.get(name, name) for name in sheet.names]
        for i, name in enumerate(sheet.names):  # a line's errors follow its new name
            if (column := columns.line_column(name)) and column.label in rename:
                sheet.names[i] = name.replace(column.label, rename[column.label])
        found = find_measures(sheet, rename)
        found.left_out["as asked"] += skipped + [m.label for m in found.measures if ignored(m.label)]
        found.measures = [measure for measure in found.measures if not ignored(measure.label)]
        for measure in found.measures:
            _clean(measure, found, limit_marker, limit_sigma)
        chosen = _identify(found)
        if 2 * len(found.problems) > len(found.names):
            row, problem = min(found.problems.items())
            raise ValueError(f"{found.names[row]}: {problem}")
        _count_once(chosen, found)
        _complete_errors(list(chosen.values()), found, relative_error, fractional_errors)
        if hbeta is not None and (HBETA,) not in chosen:
            value = np.full(len(found.names), float(hbeta))
            chosen[HBETA,] = Measure("Hbeta", value, _IMPLIED_ERROR * value, value < 0, [])
        return _catalogue(found, chosen, _to_luminosity(found, unit, redshift, distance))
    except ValueError as error:
        if isinstance(source, str | os.PathLike):
            raise ValueError(f"{source}: {error}") from None
        raise
