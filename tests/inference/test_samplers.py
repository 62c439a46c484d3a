import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from cue.inference import nested, smc

SAMPLERS = pytest.mark.parametrize(
    ("sample", "size"), [(smc.sample, 1000), (nested.sample, 400)], ids=["smc", "dynesty"]
)


@SAMPLERS
def test_a_correlated_gaussian(sample, size):
    rng = np.random.default_rng(0)
    root, centre = 0.1 * rng.standard_normal((5, 5)), rng.standard_normal(5)
    covariance = root @ root.T
    posterior = sample(lambda x: np.atleast_1d(multivariate_normal(centre, covariance).logpdf(x)), 5, size, rng)
    evidence = multivariate_normal(cov=covariance + np.eye(5)).logpdf(centre)
    assert posterior.log_evidence == pytest.approx(evidence, abs=3 * posterior.log_evidence_error)
    assert posterior.log_evidence_error < 0.4
    expected = np.linalg.inv(np.linalg.inv(covariance) + np.eye(5))
    assert posterior.coordinates.std(0) == pytest.approx(np.sqrt(expected.diagonal()), rel=0.12)
    assert posterior.coordinates.mean(0) == pytest.approx(np.linalg.solve(covariance + np.eye(5), centre), abs=0.04)
    assert posterior.effective_samples >= size


@SAMPLERS
def test_two_modes_get_their_weights(sample, size):
    def log_likelihood(x):
        return np.logaddexp(norm.logpdf(x, 1, 0.1).sum(1) + np.log(0.25), norm.logpdf(x, -1, 0.1).sum(1) + np.log(0.75))

    posterior = sample(log_likelihood, 3, size, np.random.default_rng(1))
    assert posterior.log_evidence == pytest.approx(
        3 * norm.logpdf(1, 0, 1.01**0.5), abs=3 * posterior.log_evidence_error
    )
    assert (posterior.coordinates[:, 0] > 0).mean() == pytest.approx(0.25, abs=0.08)


def test_a_family_that_is_stuck_in_a_tail_is_freed():
    def funnel(x):
        depth, others = np.minimum(x[:, :1] + 1, 0), x[:, 1:]
        return (norm.logpdf(others, 0.5 * depth**2, 0.3 * np.exp(0.9 * depth)) - norm.logpdf(others)).sum(1)

    assert smc.sample(funnel, 8, 3000, np.random.default_rng(5)).effective_samples >= 3000


def test_dynesty_calls_the_likelihood_in_batches():
    sizes = []
    nested.sample(lambda x: sizes.append(len(x)) or -50 * (x**2).sum(1), 3, 200, np.random.default_rng(0))
    assert np.mean(sizes) > 10
