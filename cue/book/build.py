"""Run a notebook through papermill: ``python -m cue.book.build NOTEBOOK OUT``."""

import ast
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
import typer
from traitlets.config import Config

from . import ROOT, MissingInputError


def execute(source: Path, out: Path, parameters: dict[str, Any]) -> None:
    """Run the text notebook ``source`` with these parameters, and write it with its output to ``out``."""
    notebook = jupytext.read(source)
    declared = "".join(cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    if unknown := parameters.keys() - set(re.findall(r"(?m)^(\w+) =", declared)):
        raise ValueError(f"{source} has no parameter {unknown.pop()!r}.")
    notebook.metadata.pop("jupytext", None)  # so that the output is never paired with the source
    with tempfile.TemporaryDirectory() as sockets:  # files rather than ports, which other users could reach
        config = Config({"KernelManager": {"transport": "ipc", "ip": f"{sockets}/kernel"}})
        quiet = ["--IPKernelApp.log_level=CRITICAL"]  # the kernel would log its own shutdown as a KeyboardInterrupt
        done = papermill.execute_notebook(
            notebook, None, parameters, cwd=source.parent, progress_bar=False, config=config, extra_arguments=quiet
        )
    for cell in done.cells:
        if "injected-parameters" in cell.metadata.tags:
            cell.metadata.tags.append("remove-cell")
    out.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(done, out)


def main(source: Path, out: Path, rerun: bool = False, tiny: bool = False) -> None:
    """With --rerun, recompute the stored results. With --tiny, do so in a scratch folder, at the ``# tiny:`` sizes."""
    text = source.read_text(encoding="utf-8")
    parameters: dict[str, Any] = {"rerun": True} if (rerun or tiny) and "\nrerun = " in text else {}
    if not tiny:
        execute(source, out, parameters)
    elif parameters:
        parameters |= {name: ast.literal_eval(size) for name, size in re.findall(r"(?m)^(\w+) = .*# tiny: (.*)", text)}
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["CUE_RESULTS"] = shutil.copytree(ROOT / "data" / "results", scratch, dirs_exist_ok=True)
            try:
                execute(source, out, parameters)
            except papermill.PapermillExecutionError as error:
                if error.ename != MissingInputError.__name__:
                    raise
                print(f"Skipped {source}: {error.evalue}")


if __name__ == "__main__":
    typer.run(main)
