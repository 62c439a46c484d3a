"""Find the measurements in a sheet: a row per object, a row per line, or a column per object."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..labels import AmbiguousLineError, find, resolve
from ..parameters import Array
from . import columns
from .columns import Column
from .sheets import Sheet

_DESCRIBED = re.compile(r"\[?\b[A-Z][a-z]? ?[IV]+\]? ?\d{4}(\+\d{4})*")
_PYNEB = re.compile(r"[A-Z][a-z]?\d+r?_[\d.]+[Am]\+?")
_COMPONENT = re.compile(r"_k-\d+$")  # LiMe's further kinematic components
_MAX_CELLS = 10**8


@dataclass
class Measure:
    """One line's numbers for every object, as the table has them."""

    label: str
    flux: Array
    error: Array
    limit: Array
    #: The names that the table gives it.
    columns: list[str]


@dataclass
class Found:
    """All that a layout yields."""

    names: list[str] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    redshift: Array | None = None
    unit: str = ""
    #: PyNeb's errors may be fractions, and its files do not say.
    pyneb_errors: bool = False
    problems: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: From a reason to the columns or rows that were left out for it.
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def _partners(flux: int, parsed: Mapping[int, Column], siblings: Sequence[int]) -> list[int]:
    """Among the columns of one line, those that hold this flux's errors and limits."""
    family = parsed[flux].family
    own = [i for i in siblings if parsed[i].family == family and parsed[i].role != "flux"]
    shared = [i for i in siblings if not parsed[i].family and (parsed[i].role != "sigma" or not parsed[i].label)]
    groups = (
        [i for i in pool if parsed[i].role == role] for pool in (own, shared) for role in ("error", "ivar", "sigma")
    )
    return [*next(filter(None, groups), []), *dict.fromkeys(i for i in own + shared if parsed[i].role == "limit")]


def _unit_of(sheet: Sheet, column: int) -> str:
    return sheet.units.get(column) or columns.split_unit(sheet.names[column])[1]


def _unit_factors(sheet: Sheet, used: Sequence[int]) -> dict[int, float]:
    """What brings each column that states a unit to the unit of the first."""
    units = {i: unit for i in used if (unit := _unit_of(sheet, i))}
    first = next(iter(units.values()), "")
    try:
        return {
            i: columns.readings(unit)[0].to(columns.readings(first)[0]) for i, unit in units.items() if unit != first
        }
    except ValueError, IndexError:
        raise ValueError(f"The columns have different units: {sorted(set(units.values()))}. Use one.") from None


def _measure(
    sheet: Sheet, parsed: Mapping[int, Column], groups: Mapping[int, list[int]], found: Found
) -> list[Measure]:
    """Read each flux column with its partners."""
    used = list(dict.fromkeys(i for flux, partners in groups.items() for i in (flux, *partners)))
    data = dict(zip(used, sheet.take(used), strict=True))
    factors = _unit_factors(sheet, [i for i in used if parsed[i].role != "ivar"])
    found.unit = _unit_of(sheet, used[0]) if all(_unit_of(sheet, i) for i in groups) else ""

    def read(i: int) -> columns.Cells:
        cells = columns.read_cells(data[i], sheet.names[i], list(data.values()))
        found.problems = cells.unreadable | found.problems
        return cells._replace(values=cells.values * factors.get(i, 1), errors=cells.errors * factors.get(i, 1))

    measures = []
    for i, partners in groups.items():
        flux, error, limit, _ = read(i)
        errors = [read(j).values for j in partners if parsed[j].role != "limit"]
        if errors and parsed[partners[0]].role == "ivar":
            error = np.where(errors[0] > 0, errors[0], np.nan) ** -0.5
        elif errors:
            error = errors[0] if len(errors) == 1 else np.abs(errors).mean(0)
        for j in partners[len(errors) :]:
            if (flags := columns.as_flags(data[j])) is None:
                values = read(j).values
                flags = (values > 0) & ~(flux > 0)
                flux = np.where(flags, values, flux)
            limit = limit | flags
        measures.append(Measure(parsed[i].label, flux, error, limit, [sheet.names[j] for j in (i, *partners)]))
    found.problems |= sheet.broken
    return measures


def _usable(sheet: Sheet, parsed: Mapping[int, Column | None]) -> dict[int, Column]:
    """The parsed columns, without those whose unit or description shows that they hold no flux."""
    return {
        i: column
        for i, column in parsed.items()
        if column
        and not columns.is_other_quantity(sheet.descriptions.get(i, "").replace("ratio", ""))
        and not re.fullmatch(r"Å|A+|Ang\w*|(0\.1)?nm|km ?/ ?s|mag|dex|log.*|\[.*\]", _unit_of(sheet, i))
    }


def _key_column(sheet: Sheet, key: str, besides: Sequence[int | None] = ()) -> int | None:
    return next((i for i, name in enumerate(sheet.names) if columns.key_of(name) == key and i not in besides), None)


def _finish(sheet: Sheet, used: Sequence[int | None], found: Found, rows: Array | slice) -> Found:
    redshift = _key_column(sheet, "redshift")
    if redshift is not None or "redshift" in sheet.meta:
        (values,) = sheet.take([redshift]) if redshift is not None else [np.array([str(sheet.meta["redshift"])])]
        values = columns.read_cells(values, "", [values]).values
        found.redshift = values[rows] if redshift is not None else values.repeat(len(found.names))
    listed = {name for names in found.left_out.values() for name in names}
    others = [name for i, name in enumerate(sheet.names) if i not in (*used, redshift) and name not in listed]
    found.left_out["not a known line's flux or error"] += filter(None, others)
    return found


def _by_object(sheet: Sheet) -> Found:
    """A row per object, with columns named after lines."""
    found = Found()
    parsed = _usable(sheet, {i: columns.line_column(name) for i, name in enumerate(sheet.names)})
    siblings: dict[object, list[int]] = defaultdict(list)
    for i, column in parsed.items():
        described = _DESCRIBED.search(sheet.descriptions.get(i, ""))
        if described and columns.is_label(described[0]) and re.fullmatch(r"\d+|\D+", column.label):
            parsed[i] = column._replace(label=described[0])
        siblings[re.sub(r"[\W_]", "", column.label.lower())].append(i)

    families: dict[object, dict[int, list[int]]] = defaultdict(dict)
    for group in siblings.values():
        for i in (i for i in group if parsed[i].role == "flux"):
            families[parsed[i].family][i] = _partners(i, parsed, group)
    ranked = sorted(families.values(), key=lambda family: not any(family.values()))
    groups: dict[int, list[int]] = {}
    for family in ranked:  # a second set of columns for the same lines may be on another scale
        if {_meaning(parsed[i].label) for i in family} & {_meaning(parsed[i].label) for i in groups}:
            found.left_out["a second set of fluxes"] += [sheet.names[j] for i in family for j in (i, *family[i])]
        else:
            groups |= family
    groups = dict(sorted(groups.items()))
    if not groups:
        raise ValueError(
            f"No column holds a line's flux; the names are {', '.join(sheet.names[:12])}. "
            "Name them like Halpha and Halpha_err, or use the columns line, flux and error."
        )
    found.measures = _measure(sheet, parsed, groups, found)
    found.pyneb_errors = any(
        _PYNEB.fullmatch(sheet.names[j][:-1])
        for partners in groups.values()
        for j in partners
        if sheet.names[j][-1] == "e"
    )

    named = _key_column(sheet, "object")
    if named is None and 0 not in parsed and not columns.key_of(sheet.names[0]):
        (first,) = sheet.take([0])
        named = (
            0
            if first.dtype.kind != "f"
            and not all(re.fullmatch(r"[+-]?\d*[.,]\d+|", text) for text in first[:50].tolist())
            else None
        )
    given = [""] * len(found.measures[0].flux) if named is None else sheet.take([named])[0].tolist()
    found.names = [str(name).strip() or str(row) for row, name in enumerate(given, 1)]
    return _finish(sheet, [named, *groups, *(j for partners in groups.values() for j in partners)], found, slice(None))


def _meaning(label: str) -> object:
    try:
        return find(label)
    except AmbiguousLineError:
        return label


def _row_labels(sheet: Sheet, line: int, rename: Mapping[str, str]) -> tuple[list[str], list[int | None]]:
    """Each row's line, from its label and, where the label needs them, its wavelength or LiMe's group."""
    used = [line, _key_column(sheet, "wave", [line]), _key_column(sheet, "group")]
    taken = iter(sheet.take([i for i in used if i is not None]))
    names, waves, groups = (None if i is None else next(taken).tolist() for i in used)
    labels = []
    for row, name in enumerate(map(str, names or [])):
        if groups and name.endswith("_m"):
            name = groups[row]
        elif waves and not re.search(r"\d{3}|\d\.\d|\+", name) and (wave := str(waves[row])) not in ("", "nan"):
            full = f"{name} {wave.replace(',', '.')}"
            name = full if columns.is_label(full) or not re.search(r"(?i)^(h|pa|br|ly)(?!e ?i)", name) else name
        labels.append(rename.get(name, name).strip())
    return labels, used


def _by_line(sheet: Sheet, line: int, rename: Mapping[str, str]) -> Found:
    """A row per line, of one object or of several."""
    labels, used = _row_labels(sheet, line, rename)
    parsed = _usable(sheet, {i: columns.value_column(name) for i, name in enumerate(sheet.names) if i != line})
    named = _key_column(sheet, "object", [line])
    fluxes = [i for i in parsed if parsed[i].role == "flux"]
    if not fluxes:
        return _by_column(sheet, labels, used, named)
    found = Found()
    flux = min(fluxes, key=lambda i: (not _partners(i, parsed, list(parsed)), ("", "intg") in parsed[i].family))
    partners = _partners(flux, parsed, list(parsed))
    (measure,) = _measure(sheet, parsed, {flux: partners}, found)
    found.notes.append(f"The fluxes are those of the column {sheet.names[flux]!r}.")

    owners = [str(sheet.meta.get("id", "1"))] * len(labels) if named is None else sheet.take([named])[0].tolist()
    if (
        named is not None
        and all(map(columns.is_label, map(str, owners[:50])))
        and len(set(owners)) == len(owners)
        and not str(owners[0]).isdigit()
    ):
        owners, named = [str(sheet.meta.get("id", "1"))] * len(labels), None  # a second column of line names
    for row in range(1, len(owners)):  # a name that is written once stands for the rows below it
        owners[row] = owners[row] or owners[row - 1]
    places = {name: place for place, name in enumerate(dict.fromkeys(owners))}
    found.names, place = [str(name) for name in places], np.array([places[name] for name in owners])
    found.problems = {
        int(place[row]): text
        for row, text in found.problems.items()
        if columns.is_label(labels[row]) or row in sheet.broken
    }

    rows: dict[str, list[int]] = defaultdict(list)
    for row, label in enumerate(labels):
        rows[label].append(row)
    for label in [label for label in rows if not columns.is_label(_COMPONENT.sub("", label))]:
        del rows[label]
        found.left_out["not a known line"].append(label)
    if len(rows) * len(places) > _MAX_CELLS:
        raise ValueError(f"The table has more than {_MAX_CELLS:.0e} combinations of object and line. Split it.")
    measures: dict[str, Measure] = {}
    for label, where in sorted(rows.items(), key=lambda item: bool(_COMPONENT.search(item[0]))):
        main = _COMPONENT.sub("", label)
        blank = np.full(len(places), np.nan)
        target = measures.setdefault(main, Measure(main, blank, blank.copy(), blank > 0, [main]))
        at = place[where]
        for twice in np.flatnonzero(np.bincount(at) > 1):
            found.problems[int(twice)] = (
                f"{label!r} is listed twice. Give each object its own name, in a column 'object'."
            )
        if main != label:
            found.notes.append(f"The kinematic component {label} was added to {main}.")
        target.flux[at] = measure.flux[where] + (np.nan_to_num(target.flux[at]) if main != label else 0)
        target.error[at] = (
            measure.error[where] if main == label else np.hypot(np.nan_to_num(target.error[at]), measure.error[where])
        )
        target.limit[at] |= measure.limit[where]
    found.measures = list(measures.values())
    return _finish(sheet, [*used, named, flux, *partners], found, np.unique(place, return_index=True)[1])


def _by_column(sheet: Sheet, labels: list[str], used: list[int | None], named: int | None) -> Found:
    """A row per line and a column per object, as PyNeb has them: the transpose of a row per object."""
    others = [i for i in range(len(sheet.names)) if i not in used]
    objects = [i for i in others if not columns.knows(sheet.names[i]) and not columns.is_other_quantity(sheet.names[i])]
    is_pyneb = any(map(_PYNEB.fullmatch, labels))
    if named is not None or not objects or (not is_pyneb and len(objects) < len(others)):
        raise ValueError(
            f"No column holds the fluxes; the names are {', '.join(sheet.names[:12])}. Name it 'flux', "
            "in the file or with rename (--rename OLD=flux)."
        )
    table = np.array([column.astype(np.dtypes.StringDType()) for column in sheet.take(objects)]).T
    if sheet.broken:
        raise ValueError(next(iter(sheet.broken.values())))
    names, rows = ["object", *labels], [np.array([sheet.names[i] for i in objects]), *table]
    errors = [i + 1 for i in objects if i + 1 in others and (sheet.names[i + 1].lower() in ("err", "error"))]
    if len(errors) == len(objects):
        names, rows = [*names, *(f"{label}e" for label in labels)], [*rows, *np.array(sheet.take(errors)).T]
    found = _by_object(Sheet(names, lambda wanted: [rows[i] for i in wanted]))
    found.notes.append("Each column was read as an object.")
    found.left_out["not an object"] += [sheet.names[i] for i in others if i not in objects + errors]
    return found


def find_measures(sheet: Sheet, rename: Mapping[str, str]) -> Found:
    """Choose the layout, and read the sheet in it. ``rename`` applies to the labels of rows."""
    keys = [columns.key_of(name) for name in sheet.names]
    if sum(bool(columns.line_column(name)) and not name.isdigit() for name in sheet.names) < 2:
        candidates = [i for wanted in ("line", "object") for i, key in enumerate(keys) if key == wanted]
        for i in dict.fromkeys([*candidates, 0, *(i for i, key in enumerate(keys) if key == "wave")]):
            labels = [label for label in _row_labels(sheet, i, rename)[0][:200] if label]
            known = sum(map(columns.is_label, labels))
            if known and (keys[i] == "line" or 2 * known >= len(labels)):
                return _by_line(sheet, i, rename)
            if labels and keys[i] == "line" and "wave" not in keys:
                resolve(labels[0])
    return _by_object(sheet)
