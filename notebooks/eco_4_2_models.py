# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # One cloud or many?
#
# *Lebouteiller et al. (2025), sections 3.3, 4.2 and 4.3 and Figs 7 and 8.* Do the data ask for a distribution, and what
# goes wrong with one cloud?
#
# A model with more parameters always comes closer to the data. The evidence $Z$ charges it for them: it is the
# likelihood averaged over the prior, so freedom that the data do not use lowers it.

# %% tags=["parameters"]
lines = "sii"  # or "plain" or "oii", for the second figure

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from cue.book.eco import figures, fits
from cue.book.eco.figures import TITLES, median
from cue.book.eco.sample import LINE_SETS
from cue.book.pages import judge, quote, table, use_style

use_style()

# %%
pairs = {name: (fits.result("loc", name), fits.result("1c1s", name)) for name in LINE_SETS}
fig, axes = plt.subplots(2, 3, sharex="col", figsize=(7.5, 4.4))
for row, name in zip(axes, ("sii", "plain"), strict=True):
    loc, one = pairs[name]
    row[0].hist(np.clip(loc["log_evidence"] - one["log_evidence"], -6, 10), np.linspace(-6, 10, 41), color="0.6")
    row[0].axvline(0, c="k", lw=0.8)
    row[0].set_ylabel(f"galaxies, {TITLES[name]}")
    for ax, metric in zip(row[1:], ("ppp", "within_3_sigma"), strict=True):
        for model, run in (("loc", loc), ("1c1s", one)):
            ax.hist(run[metric], np.linspace(0, 1, 31), histtype="step", lw=1.3, label=TITLES[model])
for ax, label in zip(axes[1], ("ln Z, LOC less one cloud", "ppp", "share of draws within 3σ"), strict=True):
    ax.set_xlabel(label)
axes[0, 2].legend(loc="upper left");

# %% tags=["hide-input"]
columns = ["ln Z over one cloud", "ppp", "within 3σ", "poor fits (%)"]
rows = {}
for name, (loc, one) in pairs.items():
    rows |= {f"{TITLES[m]}; {TITLES[name]}": figures.metrics(run, one) for m, run in (("1c1s", one), ("loc", loc))}
ahead = np.array([np.subtract(figures.metrics(loc, one), figures.metrics(one, one)) for loc, one in pairs.values()])
ahead = ahead[:, :3] > 0.005
quote("d", metrics_ahead=ahead.sum(), metrics_counted=ahead.size)
quote("+.1f", loc_gain=figures.metrics(*pairs["sii"])[0])
judge("verdict_fig_7", ahead.all(), "without [S II], one cloud fits as well")
table(rows, columns)

# %% [markdown]
# The first three columns are medians over the galaxies, and a poor fit has `ppp` below 0.01. LOC is ahead on
# {glue:text}`metrics_ahead` of the {glue:text}`metrics_counted` medians. The margin is small: with [S II], the typical
# galaxy gains {glue:text}`loc_gain` in ln Z. Without [S II] there are three ratios, which one cloud's four parameters
# already match within our 5% allowance.
#
# ## The other architectures
#
# These rows are all for the same random subsample, with [S II].

# %%
count = len(fits.result("2c1s", "sii")["rows"])
names = ("1c1s", "1c2s", "2c1s", "loc_gas", "loc_fixed", "loc")
table({TITLES[name]: figures.metrics(fits.result(name, "sii"), pairs["sii"][1], count) for name in names}, columns)

# %% [markdown]
# Two free clouds do best, as the paper also finds: each can be tuned to its own lines. The paper sets them aside at the
# tree's first step, since no galaxy is two clouds. Fixed bounds cost nothing in the typical galaxy's evidence, but
# leave more poor fits than free ones. A distribution in U and n alone gains nothing on one cloud, so what helps is the
# spread in age and metallicity.
#
# ## Does one cloud give the average? (Fig. 8)

# %%
loc, one = pairs[lines]
names = ("oh_gas", "mean_logu", "gas_logn", "log_age")
fig, axes = plt.subplots(2, 2, figsize=(7.5, 6))
for ax, name in zip(axes.flat, names, strict=True):
    dots = ax.scatter(median(loc, name), median(one, name), 3, median(loc, "oh_gas"), vmin=7.8, vmax=9.1, lw=0)
    ax.axline([np.median(median(loc, name))] * 2, slope=1, c="0.4", lw=0.8)
    ax.set(title=TITLES[name], xlabel="LOC average", ylabel="one cloud")
fig.colorbar(dots, ax=axes, label=TITLES["oh_gas"], aspect=40);

# %% tags=["hide-input"]
gaps = np.array([median(one, name) - median(loc, name) for name in names])
close = 100 * (np.abs(gaps) < np.log10(3)).mean(1)
quote(".0f", averages_close=close.min())
judge("verdict_fig_8_eco", close.min() > 80, "more of them stray")
rows = {"median offset (dex)": np.median(gaps, axis=1), "within a factor of 3 (%)": close}
table(rows, ["O/H", "⟨U⟩", "n", "age"])

# %% [markdown]
# For each parameter, at least {glue:text}`averages_close`% of the galaxies agree within a factor of three. Part of the
# offset in O/H is a matter of definition: the LOC value averages a logarithm, which the metal-poor clouds pull down.
#
# ## Try this
#
# Set `lines = "plain"`. Do the metallicities agree better once [S II] no longer strains the fit?
