# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The emulator and its errors
#
# *Li et al. (2024), section 4 and Figs 6 and 7.* How well can a neural network stand in for Cloudy?
#
# The paper compresses Cloudy's output by principal component analysis (PCA), and trains 15 networks on two million
# runs: one for the continuum, and one for each group of lines. We have under a hundredth of those runs. This chapter
# trains the paper's architecture on them, and sets it beside the one that we ship:
#
# - **One network** for all lines, the temperatures and the continuum, so that each output learns from the others.
# - **Inputs that carry the physics**, such as the share of photons above each ion's threshold.
# - **Targets without the known scalings**: a line is divided by $Q({\rm H})$ and by its element's abundance.
# - **Two decks.** An ensemble learns a cheap Cloudy deck. Runs made with both decks correct it to the paper's deck,
#   and a single small network then learns the corrected ensemble.
#
# Every error below is $|{\rm predicted}/{\rm true} - 1|$, on test runs of the paper's deck that no training saw.

# %% tags=["parameters"]
rerun = False
seed = 0
epochs = 100  # tiny: 1

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book import figures, studies
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored
from cue.emulator import JUMPS
from cue.lines import LABELS, PAPER_LINES
from cue.training import accuracy
from cue.training.accuracy import MEASURED_WAVE

use_style()

# %%
emu = cue.Emulator()
baseline = stored("baseline", studies.baseline, rerun, epochs=epochs, seed=seed)
tests = studies.test_runs()[: len(baseline["networks, lines"])]
predictions = {
    "PCA alone": studies.unpack(baseline, "PCA", tests),
    "the paper's architecture": studies.unpack(baseline, "networks", tests),
    "shipped": (emu.lines(tests.theta), emu.continuum(tests.theta, MEASURED_WAVE)),
}
scores = {name: accuracy.score(*predicted, tests) for name, predicted in predictions.items()}
quote(",d", n_tests=len(tests), n_fast=emu.weights.provenance["fast_runs"], n_pairs=emu.weights.provenance["pairs"])
table(scores)

# %% [markdown]
# These are percentages, pooled over {glue:text}`n_tests` test runs, for lines brighter than 0.001 of Hβ and for the
# continuum from 1000 Å to 1 mm. Both architectures learnt from {glue:text}`n_fast` fast runs and {glue:text}`n_pairs`
# pairs; the paper's is corrected by the pairs' median difference.
#
# ## The continuum (Fig. 6)
#
# Cloudy smears each of hydrogen's jumps over one cell of its mesh, and our emulator makes them sharp. The table counts
# that difference as an error. The figure leaves out the wavelengths within a cell of a jump.

# %%
clear = np.abs(MEASURED_WAVE[:, None] / JUMPS - 1).min(1) > 0.0034
continuum = {name: accuracy.continuum_residuals(both[1], tests)[:, clear] for name, both in predictions.items()}
fig, axes = plt.subplots(3, sharex=True, figsize=(7.5, 6.5))
for ax, (name, residuals) in zip(axes, continuum.items(), strict=True):
    figures.bands(ax, MEASURED_WAVE[clear], 100 * residuals)
    ax.set(xscale="log", title=name, ylabel="error (%)")
axes[1].legend(ncols=3, loc="lower right")
axes[2].set_xlabel("vacuum wavelength (Å)");

# %% tags=["hide-input"]
worst = {name: 100 * np.percentile(np.abs(residuals), 68, axis=0).max() for name, residuals in continuum.items()}
quote(".2f", continuum_pca=worst["PCA alone"], continuum_worst=worst["shipped"])
judge("verdict_continuum_pca", worst["PCA alone"] < 0.3, "larger")
judge("verdict_continuum", worst["shipped"] < 2, "larger, for want of runs")

# %% [markdown]
# Note the three scales. Fifty components leave at most {glue:text}`continuum_pca`% at any wavelength (68th
# percentile), so the compression costs next to nothing. The shipped model's error is at most
# {glue:text}`continuum_worst`%; the paper reports up to 2%.
#
# ## The lines (Fig. 7)
#
# Each of the paper's 128 lines is a bar, over the runs in which it is brighter than 0.0001 of Hβ.

# %%
lines = {name: accuracy.line_residuals(predicted[0], tests, 1e-4) for name, predicted in predictions.items()}
fig, axes = plt.subplots(4, sharex=True, figsize=(7.5, 9))
figures.line_bars(axes[0], np.log10(np.maximum(accuracy.strengths(tests), 1e-9)))
axes[0].set(ylabel=r"log $L / L({\rm H}\beta)$", ylim=(-8, 2), title="the true lines: median and 68% range")
for ax, (name, residuals), reach in zip(axes[1:], lines.items(), (5, 15, 5), strict=True):
    figures.line_bars(ax, 100 * residuals)
    ax.set(title=name, ylabel="error (%)", ylim=(-reach, reach))
axes[3].set_xlabel("wavelength (Å)")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6);

# %% tags=["hide-input"]
sigma = dict(zip(LABELS, figures.percentiles(100 * np.abs(lines["shipped"]), 68), strict=True))
good = sum(sigma[label] < 5 for label in PAPER_LINES)
seen = sum(np.isfinite(sigma[label]) for label in PAPER_LINES)
hydrogen = np.median([sigma[label] for label in PAPER_LINES if label.startswith("H ")])
hard = {label: sigma[label] for label in ("Blnd 4720.00A", "Ar 4 7332.15A", "S  4 10.5076m")}
quote("d", lines_good=good, lines_seen=seen, line_components=int(baseline["line components"]))
quote(".1f", hydrogen_error=hydrogen)
quote(hard_lines=", ".join(f"{value:.1f}%" for value in hard.values()))
judge("verdict_lines", good > 0.75 * seen, "fewer, for want of runs")
under_five = 100 * np.mean(np.abs(lines["shipped"][np.isfinite(lines["shipped"])]) < 0.05)
quote(".0f", under_five=under_five)
judge("verdict_goal", under_five > 68, "fewer, for want of runs")
judge("verdict_hydrogen", hydrogen < 1, "larger")
judge("verdict_components", abs(baseline["line components"] - 76) < 8, "our groups and our 5% criterion are our own")
judge("verdict_hard_lines", np.nanmin(list(hard.values())) > 10, "smaller, where the lines can be observed")

# %% [markdown]
# With the shipped model, {glue:text}`lines_good` of the {glue:text}`lines_seen` lines that reach this brightness are
# within 5% at 1σ, and the typical hydrogen line within {glue:text}`hydrogen_error`%. The paper's three hardest lines,
# [Ne IV] 4720, [Ar IV] 7332 and [S IV] 10.5 µm, are off by {glue:text}`hard_lines`. The paper gives about 20% for
# them, but over all its runs, in most of which they are far too faint to observe.
#
# The paper does not list its 14 groups, so ours follow its rule of element and ionization potential. They need
# {glue:text}`line_components` components for the 138 lines of the published code, against its 76 for 128 lines.
#
# ## Does the emulator know its own error?
#
# `emu.line_errors` gives a 1σ error for each line, which grows as the line fades, and is larger for the kinds of cloud
# that the network finds hard. It is fitted to validation runs. If it is honest, about 68% of the test residuals fall
# within it.

# %%
splits = {"in the paper's range (%)": tests, "in the range that we add (%)": studies.test_runs("wide")}
table({name: accuracy.coverage(emu, runs) for name, runs in splits.items()}, digits=0)

# %% [markdown]
# Bright lines are above 0.001 of Hβ, and faint ones go down to a millionth. The lines of one cloud err together,
# so these shares are less certain than the number of lines suggests.
#
# ## Try this
#
# Score the even and the odd test rows apart, with `tests[tests.row % 2 == 1]`. The odd ones have the shapes of real
# sources. Which kind is easier?
