import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import cue
from cue.parameters import PACKAGE_DATA, TRAINED_RANGE
from cue.training import archive

os.environ["MPLBACKEND"] = "agg"
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def emulator():
    return cue.Emulator()


@pytest.fixture(scope="session")
def clouds():
    return np.random.default_rng(0).uniform(*TRAINED_RANGE, (500, 12))


@pytest.fixture(scope="session")
def paper_runs():
    return archive.read(ROOT / "data/runs", "paper")[1]


@pytest.fixture(scope="session")
def fast_runs():
    return archive.read(ROOT / "data/runs", "fast")[1]


@pytest.fixture(scope="session")
def example():
    return cue.read_lines(PACKAGE_DATA / "example.csv")[0]


@pytest.fixture(scope="session")
def example_fit(example):
    return cue.fit(example, samples=300)


@pytest.fixture(scope="session")
def outside_data():
    """Finds a file of other people's data, or skips the test."""

    def find(name):
        path = Path(os.environ.get("CUE_DATA", "no CUE_DATA"), name)
        if not path.exists():
            pytest.skip(f"needs {name} in the folder that CUE_DATA names")
        return path

    return find
