"""What the book's notebooks share: the repository's data, stored results, and the studies behind the chapters."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
RUNS = ROOT / "data" / "runs"


class MissingInputError(FileNotFoundError):
    """A study needs data or a program that is not here."""


def outside_data(name: str) -> Path:
    """A file of other people's data, in the folder that ``CUE_DATA`` names."""
    path = Path(os.environ.get("CUE_DATA", "$CUE_DATA"), name)
    if not path.exists():
        raise MissingInputError(f"{path} is missing. data/README.md says where it is published.")
    return path
