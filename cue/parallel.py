"""Work on many cores or many machines, through any ``concurrent.futures.Executor``."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

_GRACE = 1  # seconds that a worker outlives a killed parent


def _start_worker() -> None:
    """End a worker when its parent is killed."""

    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os.kill(os.getpid(), signal.SIGINT)  # so that the task stops any program of its own, and clears its files
        time.sleep(_GRACE)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    threading.Thread(target=follow_parent, daemon=True).start()


def count_cores() -> int:
    """The cores that this process may use."""
    return os.process_cpu_count() or 1


@contextmanager
def open_executor(jobs: int | None = None, scheduler: str | None = None) -> Iterator[tuple[Executor, int]]:
    """Local processes (by default one per core) or a Dask cluster, with the number of tasks it runs at once."""
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1; got {jobs}.")
    if scheduler:
        try:
            from distributed import Client
        except ImportError as error:
            raise ValueError("A scheduler needs Dask: install this package's extra 'cluster'.") from error
        with Client(scheduler) as client:
            yield client.get_executor(pure=False), jobs or max(1, sum(client.nthreads().values()))
    elif (jobs := jobs or count_cores()) == 1:
        with ThreadPoolExecutor(1) as thread:
            yield thread, 1
    else:
        fresh = multiprocessing.get_context("spawn")  # a fork server would keep the environment of its first use
        with ProcessPoolExecutor(jobs, fresh, _start_worker) as executor:
            try:
                yield executor, jobs
            except BrokenProcessPool as error:
                error.add_note('In a script, put this call under `if __name__ == "__main__":`, or pass jobs=1.')
                raise


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Refuse to go on if another process is writing to this folder."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise ValueError(f"Another process is writing to {folder}.") from None
    with lock:
        yield


def as_finished[Task](
    executor: Executor, function: Callable[[Task], Any], tasks: Iterable[Task], in_flight: int
) -> Iterator[tuple[Task, Any]]:
    """Yield ``(task, function(task))`` as they finish, drawing on ``tasks`` only as places come free."""
    waiting = iter(tasks)
    running: dict[Future[Any], Task] = {}
    try:
        while True:
            running |= {executor.submit(function, task): task for task in islice(waiting, in_flight - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()
