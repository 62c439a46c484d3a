"""Tables with a row per cloud: their parameters on the way in, and their predictions on the way out."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from ..parameters import NAMES, Array
from .columns import read_cells
from .observations import as_cell
from .sheets import open_sheet

_KNOWN = {name: name for name in (*NAMES, "log_qion")} | dict.fromkeys(("object", "name", "id", ""), "object")


def _meaning(name: str) -> str | None:
    plain = re.sub(r"[\W_]", "", name.lower())
    return next((meaning for key, meaning in _KNOWN.items() if key.lower().replace("_", "") == plain), None)


def read_clouds(path: Path) -> tuple[list[str], dict[str, Array]]:
    """Each row's name, by default its number, and the columns of parameters and of ``log_qion``."""
    expected = f"A table of clouds needs two columns or more, among object, log_qion, {', '.join(NAMES)}."
    try:
        sheet = open_sheet(path, lambda name: bool(name and _meaning(name)), expected)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    columns: dict[str, Array] = {}
    for name, column in zip(sheet.names, sheet.take(range(len(sheet.names))), strict=True):
        known = _meaning(name)
        if (not name and (column == "").all()) or (not known and np.isnan(read_cells(column, name, []).values).all()):
            continue  # padding, or remarks: no misspelt parameter can hide in a column without numbers
        if not known or known in columns:
            raise ValueError(f"{path}: the column {name!r} is unknown or repeated. {expected}")
        columns[known] = column
    if sheet.broken:
        raise ValueError(f"{path}: {sheet.broken[min(sheet.broken)]}")
    names, values = columns.pop("object", None), {}
    for name, column in columns.items():
        cells = read_cells(column, name, list(columns.values()))
        if len(bad := np.flatnonzero(np.isnan(cells.values) | cells.limits)):
            raise ValueError(f"{path}, row {bad[0] + 1}: {cells.unreadable.get(int(bad[0]), f'{name} has no value.')}")
        values[name] = cells.values
    if not values:
        raise ValueError(f"{path} has no parameter. {expected}")
    return [str(name) for name in (range(1, len(column) + 1) if names is None else names)], values


def write_predictions(file: TextIO, names: Sequence[str], titles: Sequence[str], values: Array) -> None:
    """Write ``values (n_names, n_titles)`` as CSV."""
    file.write(",".join(["object", *titles]) + "\n")
    numbers = ",%.6g" * len(titles) + "\n"
    for name, row in zip(names, values, strict=True):
        file.write(as_cell(name) + numbers % tuple(row.tolist()))
