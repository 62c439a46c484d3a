"""The ``cue`` command. Each subcommand imports what it needs, so that the quick ones start quickly."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

app = typer.Typer(
    help="Emulate Cloudy's nebular lines and continuum, and fit line tables with them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Jobs = Annotated[int | None, Option(min=1, help="Processes to use. By default, one per core.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler, to work on its cluster.")]
RunsFolder = Annotated[Path, Option(help="The folder of Cloudy runs.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]


def _require_new(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Choose another name, or pass --overwrite.")


@app.command()
def campaign(
    runs: RunsFolder = Path("data/runs"),
    fast: Annotated[int, Option(min=0, help="Training runs with the fast deck.")] = 12000,
    pairs: Annotated[int, Option(min=0, help="How many of them also get the paper deck.")] = 400,
    tests: Annotated[int, Option(min=0, help="Test runs in the Cue paper's range.")] = 200,
    wide: Annotated[int, Option(min=0, help="Test runs in the added range.")] = 60,
    limit: Annotated[float, Option(min=0, help="Seconds after which a run is given up.")] = 900,
    minutes: Annotated[float, Option(min=0, help="Start no run after so many minutes.")] = float("inf"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the Cloudy that CLOUDY_EXE names until the archive holds these totals. Stop and resume at will."""
    from .parallel import open_executor
    from .training.campaign import planned_jobs, run_campaign

    planned = planned_jobs(runs, fast, pairs, tests, wide)
    with open_executor(jobs, scheduler) as (executor, workers):
        outcomes = run_campaign(runs, planned, executor, workers, limit, minutes)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()) or "No runs were made.")


@app.command()
def train(
    out: Annotated[Path, Option("--out", "-o", help="The weights file to write.")] = Path("weights.npz"),
    runs: RunsFolder = Path("data/runs"),
    seed: int = 0,
    effort: Annotated[float, Option(min=0.001, help="A factor on the number of training steps.")] = 1.0,
    overwrite: Overwrite = False,
) -> None:
    """Train an emulator on an archive of Cloudy runs, and export its weights."""
    _require_new(out, overwrite)
    try:
        from .training.train import Recipe, train
    except ImportError as error:
        raise ValueError(f"Training needs this package's extra 'train' ({error}).") from error

    weights = train(runs, seed, Recipe().scaled(effort))
    weights.save(out)
    print(f"Wrote weights {weights.digest()} to {out}.")


def main() -> None:
    """Run the command, and report a mistake in its input as one message."""
    try:
        app()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
