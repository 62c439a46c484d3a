"""The look of a chapter, and the way its numbers reach the prose."""

from collections.abc import Sequence
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML
from myst_nb import glue

from ..plots import STYLE


def use_style() -> None:
    """Give all later figures the book's style."""
    plt.style.use(STYLE)


class _Text(str):
    """Text that another page shows as prose, rather than as code."""

    def _repr_html_(self) -> str:
        return escape(self)


def quote(form: str = "", **values: Any) -> None:
    """Offer each value, in this format, to ``{glue:text}`` on this page, and to ``{glue}`` on any other."""
    for name, value in values.items():
        glue(name, _Text(format(value, form)), display=False)


def judge(name: str, agrees: bool, reason: str) -> None:
    """Offer a verdict to the scorecard."""
    quote("", **{name: "agrees" if agrees else f"differs: {reason}"})


def table(rows: Any, columns: Sequence[str] | None = None, digits: int = 2) -> HTML:
    """Show a mapping from each row's title to its values, after any figure that the cell has drawn."""
    plt.show()
    frame = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    return HTML(frame.to_html(float_format=f"{{:z.{digits}f}}".format, na_rep="", border=0))
