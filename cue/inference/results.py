"""The result of a fit, and its file."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import storage
from ..parameters import Array
from .observations import Observation

if TYPE_CHECKING:
    from astropy.table import Table

PERCENTILES = (16, 50, 84)
_MEASURED = ("flux", "error", "upper_limit")
_PER_LINE = ("predicted", "total_error", "line_ppp")


class Evidence(NamedTuple):
    """The natural logarithm of the marginal likelihood, and the sampler's estimate of its error."""

    log: float
    error: float


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """A posterior, with its checks and all that made it."""

    #: The lines that were fitted.
    observation: Observation
    #: Equally weighted draws of the parameters and the derived quantities, by name.
    samples: dict[str, Array]
    #: The parameters that were free.
    free: list[str]
    evidence: Evidence
    #: The share of replicated data sets that fit worse than the real one. Near 0 is a poor fit.
    ppp: float
    #: The share of the draws that match every line within 3 sigma.
    within_3_sigma: float
    #: ``(3, n_lines)``: the 16th, 50th and 84th percentiles of the model's fluxes.
    predicted: Array
    #: ``(n_lines,)``: the measurement's, the emulator's and the model's errors together.
    total_error: Array
    line_ppp: Array
    #: ``edge:NAME``, ``unconstrained:NAME``, ``poor_fit`` and ``not_converged``.
    flags: list[str]
    #: From each line that was not fitted to the reason.
    left_out: dict[str, str]
    effective_samples: float
    likelihood_calls: int
    settings: dict[str, Any]
    #: The digest of the emulator's weights.
    weights: str

    @property
    def log_evidence(self) -> float:
        """The natural logarithm of the marginal likelihood."""
        return self.evidence.log

    def percentiles(self) -> dict[str, Array]:
        """The 16th, 50th and 84th percentiles of each quantity."""
        draws = np.sort(list(self.samples.values())).astype(float)  # sorting first is quicker
        return dict(zip(self.samples, np.percentile(draws, PERCENTILES, axis=1).T, strict=True))

    def summary(self) -> "Table":  # noqa: UP037 (Sphinx and IPython evaluate it, and astropy is imported late)
        """A row per quantity, with ``p16``, ``p50`` and ``p84``. Look one up with ``.loc["oh_gas"]``."""
        from astropy.table import Table

        table = Table(
            rows=[(name, *values) for name, values in self.percentiles().items()], names=["name", "p16", "p50", "p84"]
        )
        table.add_index("name")
        return table

    def row(self) -> dict[str, Any]:
        """The object's row of ``summary.csv``."""
        cells = {
            f"{name}_p{rank}": float(value)
            for name, values in self.percentiles().items()
            for rank, value in zip(PERCENTILES, values, strict=True)
        }
        return {
            "object": self.observation.name,
            **cells,
            "log_evidence": self.log_evidence,
            "ppp": self.ppp,
            "flags": " ".join(self.flags),
        }

    def save(self, path: storage.PathLike, overwrite: bool = False) -> None:
        """Write a file that :func:`cue.load_result` reads."""
        if Path(path).exists() and not overwrite:
            raise FileExistsError(f"{path} exists. Choose another name, or pass overwrite=True.")
        header, seen = dict(vars(self)), dict(vars(self.observation))
        arrays = {name: header.pop(name) for name in _PER_LINE} | {name: seen.pop(name) for name in _MEASURED}
        header |= {"observation": seen, "samples": list(self.samples)}
        storage.save(path, "fit result", header, arrays | {"samples": np.array(list(self.samples.values()))})

    def _report(self) -> tuple[list[str], list[tuple[str, ...]]]:
        facts = [
            f"{self.observation.name}: {len(self.observation.lines)} lines, model {self.settings['model']}",
            f"ln Z = {self.evidence.log:.2f} ± {self.evidence.error:.2f}, ppp = {self.ppp:.3f}, "
            f"{self.effective_samples:.0f} effective samples",
            f"Flags: {', '.join(self.flags) or 'none'}",
        ]
        if self.left_out:
            facts.append("Left out: " + ", ".join(f"{line} ({reason})" for line, reason in self.left_out.items()))
        rows: list[tuple[str, ...]] = []
        for name, (low, median, high) in self.percentiles().items():
            digits = 0 if abs(median) > 1000 else 2
            rows.append((name, f"{median:.{digits}f}", f"-{median - low:.{digits}f}", f"+{high - median:.{digits}f}"))
        return facts, rows

    def __repr__(self) -> str:
        facts, rows = self._report()
        return "\n".join([*facts, *("  {:22}{:>9}{:>8}{:>8}".format(*row) for row in rows)])

    def _repr_html_(self) -> str:
        facts, rows = self._report()
        head = "<tr><th></th><th>median</th><th>to 16%</th><th>to 84%</th></tr>"
        body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
        table = f"<table class='dataframe'><thead>{head}</thead><tbody>{body}</tbody></table>"
        return f"<p>{'<br>'.join(map(escape, facts))}</p>{table}"


def load_result(path: storage.PathLike) -> FitResult:
    """Read a result that ``save`` or ``cue fit`` wrote."""
    header, arrays = storage.load(path, "fit result")
    header["observation"] = Observation(**header["observation"] | {name: arrays.pop(name) for name in _MEASURED})
    header["samples"] = dict(zip(header["samples"], arrays.pop("samples"), strict=True))
    header["evidence"] = Evidence(*header["evidence"])
    header.update(arrays)
    return FitResult(**header)
