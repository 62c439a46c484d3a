"""The ``cue`` command. Each subcommand imports what it needs, so that the quick ones start quickly."""

import csv
import inspect
import os
import sys
from annotationlib import Format
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer
from typer import Argument, Option

from .parameters import PACKAGE_DATA, PARAMETERS

if TYPE_CHECKING:
    from .inference.observations import Catalogue

app = typer.Typer(
    help="Emulate Cloudy's nebular lines and continuum, and fit line tables with them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Jobs = Annotated[int | None, Option(min=1, help="Processes to use. By default, one per core.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler, to work on its cluster.")]
WeightsFile = Annotated[Path | None, Option(help="Weights from `cue train`, instead of the shipped ones.")]
RunsFolder = Annotated[Path, Option(help="The folder of Cloudy runs.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]


def _require_new(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Choose another name, or pass --overwrite.")


def _with_options(options: list[inspect.Parameter]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options too. They arrive in its ``**`` parameter."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        every = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *options)]
        command.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in every}
        return command

    return decorate


def _pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    if bad := [text for text in texts or () if "=" not in text]:
        raise ValueError(f"{option} takes NAME=VALUE; got {bad[0]!r}.")
    return dict(text.split("=", 1) for text in texts or ())


def _read(
    table: Annotated[Path, Argument(help="A table of line fluxes.")],
    relative_error: Annotated[float | None, Option(help="The fractional error of fluxes that have none.")] = None,
    hbeta: Annotated[
        float | None, Option(help="H-beta's value, if fluxes are relative to it and it is not listed.")
    ] = None,
    rename: Annotated[list[str] | None, Option(help="OLD=NEW, for a column or a line.")] = None,
    ignore: Annotated[list[str] | None, Option(help="A column or line not to read; * matches any text.")] = None,
    limit_marker: Annotated[float | None, Option(help="An error that marks an upper limit, such as -1.")] = None,
    limit_sigma: Annotated[float, Option(help="How many sigma a limit without an error is.")] = 3.0,
    fractional_errors: Annotated[
        bool | None, Option("--fractional-errors/--absolute-errors", help="Whether errors are fractions of the flux.")
    ] = None,
    unit: Annotated[str | None, Option(help="The fluxes' unit, for Q(H): '1e-17 erg/(s cm2)', or erg/s.")] = None,
    redshift: Annotated[float | None, Option(help="For Q(H).")] = None,
    distance: Annotated[float | None, Option(help="For Q(H): the luminosity distance in Mpc.")] = None,
) -> Catalogue:
    options: dict[str, Any] = dict(locals()) | {"rename": _pairs(rename, "--rename"), "ignore": ignore or ()}
    from .inference.tables import read_lines

    catalogue = read_lines(options.pop("table"), **options)
    for message in catalogue.report():
        print(message, file=sys.stderr)
    return catalogue


_reads_table = _with_options(list(inspect.signature(_read, annotation_format=Format.FORWARDREF).parameters.values()))
_takes_cloud = _with_options(
    [
        inspect.Parameter(
            p.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=p.default,
            annotation=Annotated[float, Option(f"--{p.name.replace('_', '-').lower()}", help=p.meaning)],
        )
        for p in PARAMETERS
    ]
)


@app.command()
@_takes_cloud
def predict(
    table: Annotated[
        Path | None, Argument(help="A table with a row per cloud. The options give the parameters that it lacks.")
    ] = None,
    line: Annotated[list[str] | None, Option(help="A line or blend. By default, all lines.")] = None,
    continuum: Annotated[bool, Option("--continuum", help="Give the continuum instead of the lines.")] = False,
    log_qion: Annotated[float | None, Option(help="log10 Q(H). By default, the model cloud's own.")] = None,
    out: Annotated[Path | None, Option("--out", "-o", help="A CSV file. By default, standard output.")] = None,
    overwrite: Overwrite = False,
    weights: WeightsFile = None,
    **theta: float,
) -> None:
    """Predict the lines (erg/s) or the continuum (erg/s/Hz) of one cloud or of a table of them, as CSV."""
    from .emulator import Emulator
    from .labels import name_of, resolve
    from .lines import LINES

    if out:
        _require_new(out, overwrite)
    emulator = Emulator(weights)
    cloud: dict[str, Any] = {**theta, "log_qion": log_qion}
    if table:
        from .inference.grids import read_clouds, write_predictions

        names, given = read_clouds(table)
        cloud |= given
    photons, wave = cloud.pop("log_qion"), emulator.weights.wave
    blends = [resolve(name) for name in line or emulator.line_names]
    luminosity = emulator.continuum(cloud, wave, photons) if continuum else emulator.lines(cloud, line or None, photons)
    titles = [f"{value:.6g}" for value in wave] if continuum else list(map(name_of, blends))
    columns: dict[str, Any] = {"wave": titles, "luminosity": luminosity}
    if not table and not continuum:
        waves = [np.mean([LINES[member].vacuum for member in blend]) for blend in blends]
        error = luminosity * emulator.line_errors(cloud, line or None)
        columns = {"line": titles, "wave": waves, "luminosity": luminosity, "error": error}
    with out.open("w", newline="", encoding="utf-8") if out else nullcontext(sys.stdout) as file:
        if table:
            return write_predictions(file, names, titles, luminosity)
        rows = (
            [cell if isinstance(cell, str) else f"{cell:.6g}" for cell in row]
            for row in zip(*columns.values(), strict=True)
        )
        csv.writer(file, lineterminator="\n").writerows([list(columns), *rows])


@app.command()
def example() -> None:
    """Print an example table: a Cloudy run, with dust and noise."""
    print((PACKAGE_DATA / "example.csv").read_text(), end="")


@app.command()
@_reads_table
def read(**reading: Any) -> None:
    """Show how a table is understood, as CSV. What was left out goes to standard error."""
    _read(**reading).write_csv(sys.stdout)


def _prior(text: str) -> Any:
    from .inference.priors import Normal, Tied

    form, _, rest = text.partition(":")
    try:
        if form in ("tied", "normal"):
            return {"tied": Tied, "normal": Normal}[form](*map(float, filter(None, rest.split(","))))
        return tuple(map(float, text.split(","))) if "," in text else float(text)
    except TypeError, ValueError:
        raise ValueError(
            f"A prior is VALUE, LOW,HIGH, normal:MEAN,WIDTH, tied or tied:SCATTER; got {text!r}."
        ) from None


def _draw(paths: list[Path], jobs: int | None) -> None:
    os.environ["MPLBACKEND"] = "agg"  # no window opens, here or in a worker
    from tqdm import tqdm

    from .parallel import open_executor
    from .plots import save_all

    with open_executor(1 if len(paths) == 1 else jobs) as (executor, _):
        list(tqdm(executor.map(save_all, paths), "figures", len(paths), unit="object"))


@app.command()
@_reads_table
def fit(
    out: Annotated[Path, Option("--out", "-o", help="The folder for the results. Run again to resume.")],
    model: Annotated[str, Option(help="1c1s, 1c2s, 2c1s, any other xcys, or loc.")] = "1c1s",
    source: Annotated[
        str | None,
        Option(help="free (the default for one cloud), a family such as bpass, or a file of Angstrom and F_nu."),
    ] = None,
    dereddened: Annotated[bool, Option("--dereddened", help="The fluxes are free of dust already.")] = False,
    exclude: Annotated[list[str] | None, Option(help="A line to leave out of the fit.")] = None,
    prior: Annotated[
        list[str] | None, Option(help="NAME=VALUE, NAME=LOW,HIGH, NAME=normal:MEAN,WIDTH or NAME=tied.")
    ] = None,
    preset: Annotated[str, Option(help="paper turns off all that the Cue paper's fits lack.")] = "default",
    floor: Annotated[float | None, Option(help="The model's own fractional error.")] = None,
    telluric: Annotated[
        float | None, Option(help="The further fractional error of [S III] 9069 and 9531, from water vapour.")
    ] = None,
    dust: Annotated[str, Option(help="ccm89, odonnell94, calzetti00 or fitzpatrick99.")] = "ccm89",
    resonant: Annotated[bool, Option("--resonant", help="Fit the Lyman series, N V, C IV and Mg II too.")] = False,
    uv_sensitive: Annotated[
        bool, Option("--uv-sensitive", help="Fit [C I], [N I], O I 8446, C II 1335, Si IV and Al III too.")
    ] = False,
    resolving_power: Annotated[float | None, Option(help="Blend the lines that this does not resolve.")] = None,
    sampler: Annotated[str, Option(help="smc, dynesty, or bank for a large catalogue with few lines.")] = "smc",
    samples: Annotated[int, Option(help="About how many effective samples to draw.")] = 1000,
    seed: int = 0,
    plots: Annotated[
        bool | None, Option(help="Draw each object's figures. By default, only for a single object.")
    ] = None,
    keep_samples: Annotated[bool, Option(help="Store each object's posterior beside the summary.")] = True,
    weights: WeightsFile = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Fit every object of a table, and write OUT/summary.csv."""
    from .emulator import Emulator
    from .inference.catalogues import fit_catalogue, result_path
    from .inference.results import load_result
    from .inference.spectra import read_spectrum

    if plots and not keep_samples:
        raise ValueError("--plots draws from the stored posteriors, so it cannot go with --no-keep-samples.")
    catalogue = _read(**reading)
    switches: dict[str, Any]
    switches = {"dereddened": dereddened or None, "resonant": resonant or None, "uv_sensitive": uv_sensitive or None}
    switches |= {"floor": floor, "telluric": telluric}
    spectrum = read_spectrum(Path(source)) if source and Path(source).is_file() else source
    options = {name: value for name, value in switches.items() if value is not None} | dict(
        preset=preset, model=model, source=spectrum, exclude=exclude or (), dust=dust, resolving_power=resolving_power,
        priors={name: _prior(text) for name, text in _pairs(prior, "--prior").items()}, sampler=sampler,
        samples=samples, seed=seed, jobs=jobs, scheduler=scheduler, keep_samples=keep_samples,
        emulator=Emulator(weights) if weights else None,
    )  # fmt: skip
    done = fit_catalogue(catalogue, out, **options)  # type: ignore[arg-type]
    for reason in done.failed.values():
        print(f"Could not fit {reason}", file=sys.stderr)
    single = len(catalogue) == 1
    wanted = (result_path(out, row, name) for row, name in enumerate(catalogue.names if single or plots else ()))
    paths = [path for path in wanted if path.exists()]
    if single and paths:
        print(load_result(paths[0]), flush=True)
    if paths and plots is not False:
        _draw(paths, None if scheduler else jobs)
    print(f"Fitted {done.fitted} of {len(catalogue)} objects: {done.summary}")
    raise typer.Exit(0 if done.fitted else 1)


@app.command()
def campaign(
    runs: RunsFolder = Path("data/runs"),
    fast: Annotated[int, Option(min=0, help="Training runs with the fast deck.")] = 12000,
    pairs: Annotated[int, Option(min=0, help="How many of them also get the paper deck.")] = 400,
    tests: Annotated[int, Option(min=0, help="Test runs in the Cue paper's range.")] = 200,
    wide: Annotated[int, Option(min=0, help="Test runs in the added range.")] = 120,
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
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
