# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Two peaks in metallicity?
#
# *Lebouteiller et al. (2025), section 5.3, Appendix A and Figs 14 and 15, and then beyond the paper.* The sample's
# metallicities have two peaks, though its masses have one. Is that the galaxies, or the models?
#
# Near solar metallicity the gas cools so well that the optical lines stop growing with the abundance. A small change
# in a ratio then moves the fit a long way, and a small flaw in the model can empty a range of O/H.

# %% tags=["parameters"]
family = "mist"  # the second family of stars, as fitted in the chapter on the sample

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from cue.book.eco import figures, fits
from cue.book.eco.figures import TITLES, median
from cue.book.eco.sample import LINE_SETS, WALLS
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import recall

use_style()

# %%
PEAKS = ["low peak", "high peak", "above the valley (%)"]
galaxies, edges = recall("eco_sample"), WALLS["oh_gas"]
runs = {lines: fits.result("loc", lines) for lines in ("sii", "plain")}
curves = {f"LOC, {TITLES[lines]}": (run["oh_gas, histogram"], run["oh_gas, strict"]) for lines, run in runs.items()}
one = fits.result("1c1s", "plain")
curves["one cloud, without [S II]"] = one["oh_gas, histogram"], one["oh_gas, strict"]
curves["N2S2 calibration"] = galaxies["N2S2"], galaxies["N2S2, strict"]

fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.6))
for side, (ax, title) in enumerate(zip(axes, ("below Kauffmann's line", "below Stasińska's line"), strict=True)):
    for label, counts in curves.items():
        figures.histogram(ax, counts[side], edges, label=label)
    ax.set(xlabel=TITLES["oh_gas"], title=title)
axes[0].set_ylabel("density")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2);

# %% tags=["hide-input"]
rows = {label: [*figures.bimodality(every), figures.bimodality(strict)[2]] for label, (every, strict) in curves.items()}
ours, n2s2 = rows["LOC, without [S II]"], rows["N2S2 calibration"]
quote(".0f", rich_all=ours[2], rich_strict=ours[3], n_strict=galaxies["strict"])
quote(n2s2_peaks="one peak" if np.isnan(n2s2[1]) else "two peaks", valley=figures.VALLEY)
judge("verdict_bimodality", ours[3] < ours[2] and np.isnan(n2s2[1]), "N2S2 has it too")
table(rows, [*PEAKS, "the same, below Stasińska's line"])

# %% [markdown]
# We put the valley at {glue:text}`valley`, and count a peak if it stands out by a tenth of the highest. The stricter
# line keeps {glue:text}`n_strict` galaxies, and shrinks the metal-rich share from {glue:text}`rich_all`% to
# {glue:text}`rich_strict`% (without [S II]). The N2S2 calibration has {glue:text}`n2s2_peaks`. Here it is against our
# values, with N2O2 as circles:

# %%
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.6))
for ax, (lines, run) in zip(axes, runs.items(), strict=True):
    figures.density(ax, run["N2S2"], edges, edges)
    ax.plot(*figures.centres(edges)[np.array(np.nonzero(run["N2O2"]))], "o", c="C1", mfc="none", ms=3, mew=0.6)
    ax.plot(edges, edges, lw=0.8)
    ax.set(xlabel=f"{TITLES['oh_gas']}, LOC {TITLES[lines]}")
axes[0].set_ylabel("from the calibration");

# %% [markdown]
# The calibration runs smoothly through the range that the fits skip.
#
# ## Beyond the paper: free the abundances
#
# The paper suspects its fixed abundance pattern, but a grid cannot vary it. We give S/O, and then N/O too, a normal
# prior of 0.2 dex about the pattern, and refit the subsample with [S II].

# %% tags=["hide-input"]
count = len(fits.result("loc_free_s", "sii")["rows"])
variants = {name: fits.result(name, "sii") for name in ("loc", "loc_free_s", "loc_free_ns")}
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.8))
rows = {}
for name, run in variants.items():
    figures.posterior(axes[0], run, "oh_gas", label=TITLES[name])
    pulls = dict(zip(LINE_SETS["sii"], figures.mean_pull(run["pulls"]), strict=True))
    gain, _, _, poor = figures.metrics(run, variants["loc"], count)
    rows[TITLES[name]] = [gain, poor, pulls["S2 6716"], pulls["O1"], *figures.bimodality(run["oh_gas, histogram"])]
stars = {(name, lines): fits.result(name, lines) for name in ("loc", f"loc_{family}") for lines in ("sii", "plain")}
for (name, lines), run in stars.items():
    style = {"color": "C0" if name == "loc" else "C3", "ls": "-" if lines == "sii" else ":"}
    figures.posterior(axes[1], run, "oh_gas", label=f"{TITLES[name]}; {TITLES[lines]}", **style)
for ax in axes:
    ax.set(xlabel=TITLES["oh_gas"], xlim=(7.6, 9.2), ylim=(0, 3.1))
    ax.legend(loc="upper right")
axes[0].set_ylabel("density")

free = variants["loc_free_ns"]
quote("+.2f", sulphur_shift=np.median(free["log_scale_s"]), nitrogen_shift=np.median(free["gas_logno_offset"]))
quote(".0f", poor_fixed=rows[TITLES["loc"]][1], poor_free=rows[TITLES["loc_free_s"]][1])
quote(free_peaks="goes" if np.isnan(rows[TITLES["loc_free_ns"]][5]) else "survives")
table(rows, ["gain in ln Z", "poor fits (%)", "[S II] pull", "[O I] pull", *PEAKS])

# %% [markdown]
# **The [S II] misfit does not survive.** Free sulphur takes the poor fits from {glue:text}`poor_fixed`% to
# {glue:text}`poor_free`%. With both free, the median galaxy moves S/O by {glue:text}`sulphur_shift` dex and N/O by
# {glue:text}`nitrogen_shift` dex. The sulphur also stands in for the [O I] that our clouds lack, so do not read it as a
# measured abundance.
#
# **The second peak {glue:text}`free_peaks`** (left). Free sulphur shrinks it to its size without [S II]. Free nitrogen
# partly fills the valley, because [N II] then no longer fixes O/H.
#
# ## Another family of stars
#
# Our BPASS stars stop at Z = 0.008, so the metal-rich gas is lit by stars that are too poor in metals. The MIST family
# spans the whole range. Its spectra were synthesized for this project, and its Wolf-Rayet stars are only illustrative.
# Here are the headline results with each; those of MIST are for the subsample.

# %%
rows = {}
for (name, lines), run in stars.items():
    one = fits.result(name.replace("loc", "1c1s"), lines)
    averages = [np.median(median(run, "mean_logu")), 10 ** (np.median(median(run, "log_age")) - 6)]
    gain = figures.metrics(run, one, len(run["rows"]))[0]
    rows[f"{TITLES[name]}; {TITLES[lines]}"] = [*averages, *figures.bimodality(run["oh_gas, histogram"]), gain]
other = figures.bimodality(stars[f"loc_{family}", "plain"]["oh_gas, histogram"])
quote(other_peaks="no second peak" if np.isnan(other[1]) else "a second peak too")
table(rows, ["log ⟨U⟩", "age (Myr)", *PEAKS, "ln Z over one cloud"])

# %% [markdown]
# U and the low peak hardly move. The age does, since it stands for a hardness that each family reaches at its own time.
# Without [S II], MIST gives **{glue:text}`other_peaks`** (right). A feature that comes and goes with the stars, the
# line set and the sulphur is a feature of the models. We would not claim it for the galaxies.
#
# ## Try this
#
# Add a model with MIST and free sulphur to `cue.book.eco.fits.MODELS`, and rerun the chapter on the sample. Is any
# second peak left with [S II]?
