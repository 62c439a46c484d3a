"""Run many clouds through Cloudy into an archive, resumably."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from ..parallel import as_finished, sole_writer
from ..parameters import Array
from . import archive, cloudy, decks, design

#: Of Cloudy time. A count of runs would keep the slow deck's few, costly runs waiting for most of a day.
SHARD_SECONDS = 3600


class Job(NamedTuple):
    """One run. With a ``spectrum`` ``(wave, lnu)``, ``source`` names it and only the gas of ``theta`` is used."""

    deck: str
    split: str
    row: int
    theta: Array
    source: str = archive.POWER_LAW
    spectrum: tuple[Array, Array] | None = None


def _archived(folder: Path) -> dict[str, tuple[dict[str, str], archive.Runs]]:
    return {deck: archive.read(folder, deck) for deck in decks.DECKS if archive.shards(folder, deck)}


def planned_jobs(folder: Path, fast: int, pairs: int, tests: int, wide: int) -> list[Job]:
    """The jobs of :func:`cue.training.design.plan`. A row that either deck has run keeps its parameters."""
    known: dict[tuple[str, int], Array] = {}
    for _, runs in _archived(folder).values():
        known |= dict(zip(runs.keys, runs.theta, strict=True))
    return [
        Job(deck, split, row, known[split, row] if (split, row) in known else design.design(split)[row])
        for deck, split, row in design.plan(fast, pairs, tests, wide)
    ]


def _run(job: Job, limit: float) -> dict[str, Any]:
    return cloudy.run(job.deck, job.theta, job.spectrum, limit)


def _installation(_: None) -> dict[str, str]:
    return cloudy.installation()


def _store(folder: Path, finished: Iterable[tuple[Job, Any]], setups: dict[str, Any], bar: tqdm) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    unsealed = 0.0
    for job, result in finished:
        archive.write_shard(folder / "pending", setups[job.deck], archive.Runs.of([job._asdict() | result]))
        unsealed += result["seconds"]
        if unsealed >= SHARD_SECONDS:
            archive.seal(folder)
            unsealed = 0.0
        outcomes[result["status"].partition(":")[0]] += 1
        bar.set_postfix(outcomes, refresh=False)
        bar.update()
    return outcomes


def run_campaign(
    folder: Path,
    jobs: Sequence[Job],
    executor: Executor,
    workers: int,
    limit: float = 600,
    minutes: float = float("inf"),
) -> Counter[str]:
    """Run the jobs that the archive lacks, and count their outcomes.

    Each run may take ``limit`` seconds, and none starts after ``minutes``. A run is on disk once it has
    finished, so a campaign that is killed loses only the runs in flight.
    """
    deadline = time.monotonic() + 60 * minutes
    installed = executor.submit(_installation, None).result()
    setups = {deck: {"deck": deck, "deck_digest": decks.fingerprint(deck), **installed} for deck in decks.DECKS}
    with sole_writer(folder / "pending"):
        done = set()
        for deck, (setup, runs) in _archived(folder).items():
            archive.require_same(setup, setups[deck], f"The runs in {folder} and the new ones")
            done |= {(deck, *key) for key in runs.keys}
        missing = [job for job in jobs if job[:3] not in done]
        in_time = takewhile(lambda _: time.monotonic() < deadline, missing)
        try:
            with tqdm(total=len(jobs), initial=len(jobs) - len(missing), unit="run", smoothing=0) as bar:
                return _store(folder, as_finished(executor, partial(_run, limit=limit), in_time, workers), setups, bar)
        finally:
            archive.seal(folder)
