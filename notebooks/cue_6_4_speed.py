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
# ten repeats, or of three starts. We predict 195 lines, the published Cue its 138, and both the continuum at 400
# wavelengths. `make bench` repeats the measurement on your machine.

# %% tags=["parameters"]
rerun = False
seed = 0
batch = 10000  # tiny: 100
samples = 15000  # tiny: 50
n_models = 1000000  # tiny: 100
n_rows = [1, 1000, 100000]  # tiny: [1]
n_fitted = 1000  # tiny: 2

# %%
import numpy as np

from cue.book import peer, studies, timings
from cue.book.pages import judge, quote, table
from cue.book.stored import stored
from cue.book.timings import duration

seconds = dict(stored("speed", peer.timings, rerun, batch=batch, samples=samples, seed=seed))
fit, effective, memory = (seconds.pop(key) for key in ("fit", "effective", "megabytes"))
rows = {job: (duration(ours), duration(theirs), theirs / ours) for job, (ours, theirs) in seconds.items()}
table(rows, ["ours", "published Cue", "times faster"], digits=0)

# %% tags=["hide-input"]
quote(",.0f", our_memory=memory[0], their_memory=memory[1], our_effective=effective[0], their_effective=effective[1])
quote(",.0f", our_fit=fit[0], their_fit=fit[1], fit_gain=fit[1] / fit[0], their_calls=peer.DEMO_CALLS)
one = seconds["lines, one model"][0] + seconds["continuum, one model"][0]
quote(".2f", prediction_ms=1e3 * one, power_law_ms=1e3 * seconds["power-law fit, one spectrum"][0])
quote(",.0f", faster_than_cloudy=round(np.median(studies.test_runs().seconds) / one, -4))
judge("verdict_speed", one > 3e-3, "faster, with one small network in NumPy")
judge("verdict_power_law_speed", seconds["power-law fit, one spectrum"][0] > 5e-3, "faster, by Newton's method")

# %% [markdown]
# Lines and continuum together take {glue:text}`prediction_ms` ms, which is {glue:text}`faster_than_cloudy` times less
# than the median test run of Cloudy. For one model most of that is NumPy's overhead, so pass many models at once
# where you can. After its first prediction our process holds {glue:text}`our_memory` MB, and the published Cue's
# {glue:text}`their_memory` MB.
#
# ## A fit
#
# The published demo fits GS-NDG-9422 with {glue:text}`their_calls` likelihood calls, for about
# {glue:text}`their_effective` effective samples. We do not rerun it. Its predictions alone, at the time measured above,
# would take {glue:text}`their_fit` s on one core. In the same run, our default fit reached {glue:text}`our_effective`
# effective samples in {glue:text}`our_fit` s on one core, which is {glue:text}`fit_gain` times faster.
# [Fit your own galaxy](fit_your_own_galaxy.ipynb) gives the time at the usual size.
#
# ## Large calls
#
# The emulator works through a batch in blocks, so its memory hardly grows beyond the array that it returns. The batch
# here is {glue:text}`n_batch_models` models for the lines, and a tenth of that for the others.

# %%
quote(",d", n_batch_models=n_models, n_fitted=n_fitted)
large = stored("batches", timings.batches, rerun, models=n_models, seed=seed)
table(large, ["one model (µs)", "per model in the batch (µs)", "memory beyond the output (MB)"], digits=1)

# %% [markdown]
# ## The command line
#
# Each command is timed once, from start to exit. `cue read` and `cue fit` get noisy copies of the example
# galaxy. `cue predict` gets random clouds, and spends most of its time writing all their lines as text. `cue fit` is
# run on one row and on {glue:text}`n_fitted`, on both cores; for other sizes its time is extrapolated.

# %%
sizes = {"rows": n_rows, "fitted": n_fitted, "samples": min(samples, 1000), "seed": seed}
found = stored("commands", timings.commands, rerun, **sizes)
quote(".1f", with_figures=float(found["with figures"]))
columns = [f"{size:,} row" + "s" * (size > 1) for size in n_rows]
table({f"cue {name}": list(map(duration, found[name])) for name in ("read", "predict", "fit")}, columns)

# %% [markdown]
# Those fits leave out the figures. With them, a single object takes {glue:text}`with_figures` s, and its summary is
# printed first. Here is one object in each [architecture](../manual/architectures.md):

# %%
table({"seconds": found["architectures"]}, timings.ARCHITECTURES, digits=1)

# %% [markdown]
# ## Try this
#
# Time `emu.lines` for 1, 10, 100 and 1,000 models with `%timeit`. From which size on is the cost per model flat?
