"""A neural emulator of the photoionization code Cloudy, and an emission-line fitter built on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import plots
    from .emulator import Emulator
    from .inference.catalogues import fit_catalogue
    from .inference.comparison import compare
    from .inference.fisher import forecast
    from .inference.fitting import fit
    from .inference.observations import Catalogue, Observation
    from .inference.priors import Tied
    from .inference.results import FitResult, load_result
    from .inference.settings import Settings
    from .inference.tables import read_lines
    from .ionizing import fit_power_law
    from .laws import Law

__all__ = [
    "Catalogue", "Emulator", "FitResult", "Law", "Observation", "Settings", "Tied", "compare", "fit",
    "fit_catalogue", "fit_power_law", "forecast", "load_result", "plots", "read_lines",
]  # fmt: skip

# A name's module is imported on first use, so that a prediction pays for NumPy alone.
_HOMES = {
    "emulator": "Emulator",
    "ionizing": "fit_power_law",
    "laws": "Law",
    "inference.tables": "read_lines",
    "inference.observations": "Catalogue Observation",
    "inference.priors": "Tied",
    "inference.settings": "Settings",
    "inference.fitting": "fit",
    "inference.catalogues": "fit_catalogue",
    "inference.results": "FitResult load_result",
    "inference.comparison": "compare",
    "inference.fisher": "forecast",
}


def __getattr__(name: str) -> Any:
    if name in ("plots", "parameters", "ionizing", "lines", "sources"):
        return import_module(f".{name}", __name__)
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module 'cue' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
