"""A galaxy as one cloud or as several (Lebouteiller et al. 2025, section 2.1).

An architecture turns the values of its parameters into lines per ionizing photon. Clouds are weighted by their
share of the ionizing photons, and none sees the light of another.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .emulator import Emulator
from .ionizing import SEGMENTS, photon_rates
from .lines import INDEX, LINES
from .parameters import LOGCO, LOGNO, LOGZ, N_SHAPE, NAMES, PAPER_RANGE, TRAINED_RANGE, Array
from .sources import Family

Values = Mapping[str, Array]

#: log(X/O) = log(10^primary + 10^(log(O/H) + secondary)), from Nicholls et al. (2017), and our zero point.
_TRENDS = {"gas_logno": (-1.732, 2.19, -0.88), "gas_logco": (-0.8, 2.72, -0.37)}
_SOLAR_OXYGEN = -3.07


class Range(NamedTuple):
    """A parameter of an architecture."""

    #: The parameter whose prior this one takes, if it has none of its own.
    kind: str
    default: tuple[float, float]
    allowed: tuple[float, float]


class Architecture(Protocol):
    """What the fitter needs of a model of a galaxy. Values are arrays ``(n,)``, by name."""

    parameters: dict[str, Range]
    #: Groups of parameters that rise from first to last.
    ordered: list[list[str]]

    def lines(self, values: Values, labels: tuple[str, ...]) -> tuple[Array, Array]:
        """Erg per ionizing photon ``(n, n_lines)``, and the factor on the emulator's typical errors ``(n,)``."""

    def averages(self, values: Values) -> dict[str, Array]:
        """The source's parameter, and all that :func:`describe` gives, averaged over the clouds."""


def ranges(source: Family | None, tied: Collection[str]) -> dict[str, Range]:
    """The parameters of one cloud. A ratio that is tied to O/H gives way to its offset from the trend."""
    known = {
        name: Range(name, (low, high), (lowest, highest))
        for name, low, high, lowest, highest in zip(NAMES, *PAPER_RANGE, *TRAINED_RANGE, strict=True)
    }
    if source:
        span = source.grid[0], source.grid[-1]
        known = {source.parameter: Range(source.parameter, span, span)} | {
            name: known[name] for name in NAMES[N_SHAPE:]
        }
    offsets = {f"{name}_offset": Range(f"{name}_offset", (-1, 1), (-1, 1)) for name in tied}
    return {name: span for name, span in known.items() if name not in tied} | offsets


def abundance_trend(name: str, gas_logz: Array) -> Array:
    """The ``gas_logno`` or ``gas_logco`` that is typical at this metallicity."""
    primary, secondary, solar = _TRENDS[name]
    return np.log10(10**primary + 10 ** (_SOLAR_OXYGEN + gas_logz + secondary)) - solar


def cloud(values: Values, source: Family | None) -> Array:
    """``theta (..., 12)`` from the values of :func:`ranges`. Tied ratios may lie outside the trained range."""
    known = dict(values)
    for name in _TRENDS.keys() - known.keys():
        known[name] = abundance_trend(name, known["gas_logz"]) + known[f"{name}_offset"]
    theta = np.empty((*np.broadcast(*known.values()).shape, len(NAMES)))
    if source:
        theta[..., :N_SHAPE] = source.shape(known[source.parameter], known["gas_logz"])
    for column in range(N_SHAPE if source else 0, len(NAMES)):
        theta[..., column] = known[NAMES[column]]
    return theta


def element_factors(logno: Array, logco: Array, labels: Sequence[str]) -> Array:
    """``(..., n_lines)``: what changes in log N/O and log C/O do to the lines, if the temperature stays."""
    elements = np.array([LINES[INDEX[label]].element for label in labels])
    return np.stack([np.ones_like(logno), 10**logno, 10**logco], axis=-1)[
        ..., (elements == "N") + 2 * (elements == "C")
    ]


def lines_per_photon(emulator: Emulator, theta: Array, labels: tuple[str, ...]) -> tuple[Array, Array]:
    """As :meth:`Emulator.rated_lines`. Beyond the trained N/O or C/O, the element's lines scale with its abundance."""
    inside = np.clip(theta, *TRAINED_RANGE)
    lines, difficulty = emulator.rated_lines(inside, labels)
    if (excess := theta[..., LOGNO:] - inside[..., LOGNO:]).any():
        lines = lines * element_factors(excess[..., 0], excess[..., LOGCO - LOGNO], labels)
    return np.ascontiguousarray(lines), difficulty


def describe(emulator: Emulator, theta: Array) -> dict[str, Array]:
    """For single clouds: the twelve parameters, each segment's share of the photons, mean U and T(O++)."""
    inside = np.clip(theta, *TRAINED_RANGE)
    derived = {"mean_logu": emulator.mean_logu(inside), "te_oiii": emulator.temperatures(inside)[..., 2]}
    columns = np.moveaxis(np.concatenate([theta, photon_rates(theta)], axis=-1), -1, 0)
    return dict(zip([*NAMES, *(f"photons_{name}" for name in SEGMENTS)], columns, strict=True)) | derived


class Clouds:
    """``xCyS``: x components, each with its own source and metallicity, and y sectors of gas around each.

    A sector has its own U and n. N/O and C/O are shared. Components are numbered by rising metallicity and sectors
    by rising U, so that labels cannot switch. The ``split_k`` set ``share_k``, each cloud's share of the
    photons.
    """

    def __init__(
        self,
        emulator: Emulator,
        source: Family | None = None,
        components: int = 1,
        sectors: int = 1,
        tied: Collection[str] = (),
    ) -> None:
        self.emulator, self.source = emulator, source
        kinds = ranges(source, tied)

        def numbered(kind: str, component: int, sector: int) -> str:
            own = (component,) if components > 1 and not kind.startswith(("gas_logno", "gas_logco")) else ()
            own += (sector,) if sectors > 1 and kind in ("gas_logu", "gas_logn") else ()  # type: ignore[assignment]
            return "_".join([kind, *(str(number + 1) for number in own)])

        self._clouds = [{kind: numbered(kind, *place) for kind in kinds} for place in np.ndindex(components, sectors)]
        self._splits = [f"split_{k}" for k in range(1, len(self._clouds))]
        self.parameters = {names[kind]: kinds[kind] for kind in kinds for names in self._clouds}
        self.parameters |= {name: Range("split", (0, 1), (0, 1)) for name in self._splits}
        self.ordered = [[numbered("gas_logu", c, s) for s in range(sectors)] for c in range(components)]
        self.ordered.append([numbered(NAMES[LOGZ], c, 0) for c in range(components)])

    def _each(self, values: Values) -> tuple[list[dict[str, Array]], Array]:
        """Each cloud's own values, and the clouds' shares ``(n_clouds, n)``."""
        left, shares = np.ones_like(values[self._clouds[0]["gas_logu"]]), []
        for taken, name in enumerate(self._splits):  # uniform splits give shares that are uniform on the simplex
            shares.append(left * (1 - (1 - values[name]) ** (1 / (len(self._splits) - taken))))
            left = left - shares[-1]
        each = [{kind: values[name] for kind, name in names.items()} for names in self._clouds]
        return each, np.array([*shares, left])

    def lines(self, values: Values, labels: tuple[str, ...]) -> tuple[Array, Array]:
        each, shares = self._each(values)
        parts = [lines_per_photon(self.emulator, cloud(own, self.source), labels) for own in each]
        if len(parts) == 1:
            return parts[0]
        lines, difficulties = zip(*parts, strict=True)
        return np.einsum("kn,knl->nl", shares, lines), (shares * difficulties).sum(0)

    def averages(self, values: Values) -> dict[str, Array]:
        each, shares = self._each(values)
        described = [own | describe(self.emulator, cloud(own, self.source)) for own in each]
        means = {name: (shares * [one[name] for one in described]).sum(0) for name in described[0]}
        return means | {f"share_{k}": share for k, share in enumerate(shares, 1) if len(shares) > 1}
