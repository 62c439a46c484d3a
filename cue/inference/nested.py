"""Nested sampling by dynesty (Speagle 2020), for a standard normal prior, with its likelihood calls batched.

dynesty asks for one point at a time, but lets a pool run its random walks. Our pool advances all the walks in
lock step, as coroutines, so that each step of all of them is one call of the likelihood.
"""

from collections.abc import Callable, Iterable
from typing import Any

import dynesty
import numpy as np
from greenlet import getcurrent, greenlet
from scipy.special import ndtri

from ..parameters import Array
from .smc import LogLikelihood, Posterior

_QUEUE = 64


class _LockStep:
    def __init__(self, log_likelihood: LogLikelihood) -> None:
        self.batched, self.driver = log_likelihood, getcurrent()

    def log_likelihood(self, point: Array) -> float:
        if getcurrent() is self.driver:
            return float(self.batched(ndtri(point[None]))[0])
        return self.driver.switch(point)

    def map(self, function: Callable[[Any], Any], tasks: Iterable[Any]) -> list[Any]:
        walks = {greenlet(function): task for task in tasks}
        latest = {walk: walk.switch(task) for walk, task in walks.items()}
        while waiting := [walk for walk in walks if not walk.dead]:
            logs = self.batched(ndtri(np.array([latest[walk] for walk in waiting])))
            latest |= {walk: walk.switch(log) for walk, log in zip(waiting, logs.tolist(), strict=True)}
        return list(latest.values())


def sample(log_likelihood: LogLikelihood, ndim: int, samples: int, rng: np.random.Generator) -> Posterior:
    """As :func:`cue.inference.smc.sample`. The effective size is Kish's, from the weights alone."""
    pool, live = _LockStep(log_likelihood), max(samples // 2, 20 * ndim)
    sampler = dynesty.NestedSampler(
        pool.log_likelihood, np.asarray, ndim, live, sample="rwalk", walks=20 + 2 * ndim, bootstrap=0,
        rstate=rng, pool=pool, queue_size=_QUEUE, use_pool={"prior_transform": False, "update_bound": False},
    )  # fmt: skip
    sampler.run_nested(dlogz=0.1, print_progress=False)
    run = sampler.results
    weights = run.importance_weights()
    drawn = ndtri(run.samples_equal(rng)[: 3 * samples])
    return Posterior(
        drawn, float(run.logz[-1]), float(run.logzerr[-1]), float(1 / (weights @ weights)), int(sum(run.ncall))
    )
