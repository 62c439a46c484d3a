# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed
#
# *Li et al. (2024), section 6.4.* The paper's emulator takes about 6 ms for a prediction, some $10^4$ times less than
# Cloudy. How long does ours take?
#
# The two packages are timed in turn, in one run on the same two cores, each in a fresh process. A time is the best of
# three repeats. We predict 195 lines, the published Cue its 138, and both the continuum at 400 wavelengths.
# `make bench` repeats the measurement on your machine.

# %% tags=["parameters"]
rerun = False
seed = 0
batch = 10000  # tiny: 100

# %%
import numpy as np

from cue.book import peer, studies
from cue.book.pages import judge, quote, table
from cue.book.stored import stored

seconds = stored("speed", peer.timings, rerun, batch=batch, seed=seed)
rows = {job: (1e6 * ours, 1e6 * theirs, theirs / ours) for job, (ours, theirs) in seconds.items()}
table(rows, ["ours (µs)", "published Cue (µs)", "times faster"], digits=1)

# %% tags=["hide-input"]
one = seconds["lines, one model"][0] + seconds["continuum, one model"][0]
quote(".2f", prediction_ms=1e3 * one, power_law_ms=1e3 * seconds["power-law fit, one spectrum"][0])
quote(",.0f", faster_than_cloudy=round(np.median(studies.test_runs().seconds) / one, -4))
judge("verdict_speed", one > 3e-3, "faster, with one small network in NumPy")
judge("verdict_power_law_speed", seconds["power-law fit, one spectrum"][0] > 5e-3, "faster, by Newton's method")

# %% [markdown]
# Lines and continuum together take {glue:text}`prediction_ms` ms, which is {glue:text}`faster_than_cloudy` times less
# than the median test run of Cloudy. For one model most of that is NumPy's overhead, so pass many models at once
# where you can. The fitter does; [Fit your own galaxy](fit_your_own_galaxy.ipynb) gives its times.
#
# ## Try this
#
# Time `emu.lines` for 1, 10, 100 and 1,000 models with `%timeit`. From which size on is the cost per model flat?
