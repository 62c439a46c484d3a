# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Inside the galaxies
#
# *Lebouteiller et al. (2025), sections 4.4, 5.1 and 5.2, Appendix B, and Figs 9 to 11 and 16 to 18.* What do the fitted
# distributions say, and how much of it comes from the data?
#
# Each power law has a slope and two bounds, and they imply an average (the paper's Eq. 5). Below, the posteriors of all
# the galaxies are summed. A sum that is flat in the slope is only the prior.

# %% tags=["parameters"]
rerun = False
lines = "plain"  # the line set behind the quoted numbers; or "sii"

# %% tags=["hide-input"]
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import spearmanr

from cue.book.eco import figures, fits
from cue.book.eco.figures import TITLES, median
from cue.book.eco.summaries import AVERAGES, PORTRAYED, walls
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored

use_style()

# %%
runs = {name: fits.result("loc", name) for name in ("sii", "plain", "oii")}
run = runs[lines]
fig, axes = plt.subplots(4, 3, figsize=(7.5, 7.5))
for row, name in zip(axes, AVERAGES, strict=True):
    for colour, (key, each) in enumerate(list(runs.items())[:2]):
        figures.posterior(row[0], each, name, color=f"C{colour}", label=TITLES[key])
        figures.posterior(row[1], each, f"{name}_min", color=f"C{colour}")
        figures.posterior(row[1], each, f"{name}_max", color=f"C{colour}", ls=":")
        figures.posterior(row[2], each, f"{name}_slope", color=f"C{colour}")
    for ax, label in zip(row, (TITLES[name], TITLES[name], "slope"), strict=True):
        ax.set(xlabel=label, yticks=[])
for ax, title in zip(axes[0], ("average", "lower bound; upper, dotted", "slope"), strict=True):
    ax.set_title(title)
fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2);

# %% tags=["hide-input"]
typical = {name: np.median(median(run, name)) for name in ("mean_logu", "gas_logu", "gas_logu_slope")}
ages = {part: 10 ** (np.median(median(run, f"log_age{part}")) - 6) for part in ("", "_min", "_max")}
low_peak, high_peak, _ = figures.bimodality(runs["sii"]["oh_gas, histogram"])
commonest = [10 ** (figures.peaks(runs[key]["log_age, histogram"], "log_age")[0] - 6) for key in ("plain", "sii")]
quote(".1f", eco_age_peak=commonest[0], eco_age_peak_sii=commonest[1])
quote(".2f", eco_mean_logu=typical["mean_logu"], eco_face_logu=typical["gas_logu"], eco_peak=low_peak)
quote(".1f", eco_slope=typical["gas_logu_slope"], eco_age=ages[""], eco_youngest=ages["_min"], eco_oldest=ages["_max"])
quote(".2f", eco_second_peak=high_peak, eco_peak_plain=figures.bimodality(runs["plain"]["oh_gas, histogram"])[0])
judge("verdict_logu", abs(typical["mean_logu"] + 3.2) < 0.2 and typical["gas_logu_slope"] < 0, "another average")
judge("verdict_age", abs(np.log10(commonest[0] / 5)) < 0.2, "the median is close, but it lies between two peaks")
judge("verdict_peak", abs(low_peak - 8.14) < 0.1 and high_peak > 0, "another abundance pattern")

# %% [markdown]
# The median galaxy has $\log\langle U\rangle$ = {glue:text}`eco_mean_logu` ({glue:text}`eco_face_logu` at the inner
# face), with a slope of {glue:text}`eco_slope`: most photons go to gas of low excitation. Its stars average
# {glue:text}`eco_age` Myr, between bounds of {glue:text}`eco_youngest` and {glue:text}`eco_oldest`. But the sum has no
# peak there: it is highest at {glue:text}`eco_age_peak` Myr, or at {glue:text}`eco_age_peak_sii` with [S II]. Read an
# age as a hardness rather than a date, since BPASS's binaries make old populations hard again.
#
# With all the lines, as in the paper's statement, the metallicity peaks at {glue:text}`eco_peak` and again at
# {glue:text}`eco_second_peak`. Without [S II] the first peak is at {glue:text}`eco_peak_plain`.
# [The next chapter](eco_5_3_bimodality.ipynb) asks whether to believe the second.
#
# ## Trends with metallicity (Fig. 10)

# %%
keys, names = ("sii", "plain"), ("log_age", "mean_logu", "gas_logn")
rates = stored("eco_star_formation", fits.star_formation, rerun, line_sets=keys, names=names)
fig, axes = plt.subplots(2, 3, sharex=True, sharey="col", figsize=(7.5, 4.8))
for row, key in zip(axes, keys, strict=True):
    for ax, name in zip(row, names, strict=True):
        ax.plot(median(runs[key], "oh_gas"), median(runs[key], name), ".", c="0.6", ms=1.5, zorder=0)
        mesh = figures.rate_map(ax, rates[f"{key}, {name}"], name)
        figures.trend(ax, median(runs[key], "oh_gas"), median(runs[key], name), c="k")
        ax.set_ylabel(TITLES[name])
    row[1].set_title(TITLES[key])
fig.colorbar(mesh, ax=axes, label="median log sSFR (yr$^{-1}$)", extend="both", aspect=30)
fig.supxlabel(TITLES["oh_gas"], size="medium");

# %% tags=["hide-input"]
oxygen = median(run, "oh_gas")
poor = oxygen < figures.VALLEY
ranks = [spearmanr(oxygen[poor], median(run, name)[poor]).statistic for name in names]
quote(eco_trends=", ".join(f"{rank:+.2f}" for rank in ranks))
quote("+.2f", eco_u_ssfr=rates[f"{lines}, mean_logu, rank"], eco_age_ssfr=rates[f"{lines}, log_age, rank"])
quote(".0f", n_poor=10 ** np.median(median(run, "gas_logn")[poor]))
quote(".0f", n_rich=10 ** np.median(median(run, "gas_logn")[~poor]))
judge("verdict_fig_10", max(ranks) < -0.3, "age and U do; our densities are lower, and mostly the prior's")

# %% [markdown]
# Below the valley, the rank correlations of age, U and density with O/H are {glue:text}`eco_trends`. Age and U fall and
# then turn up again, as in the paper. The density goes from {glue:text}`n_poor` cm⁻³ below the valley to
# {glue:text}`n_rich` above it. But without [S II] no line measures it, and with [S II] most galaxies are at the
# doublet's low-density limit. The metal-rich fits probably want thin gas for another reason: collisions would close
# the infrared lines that keep it cool.
#
# Colour is the specific star-formation rate, from the near ultraviolet, in bins of three or more galaxies. It mostly
# follows O/H: at fixed O/H, its rank correlation is {glue:text}`eco_u_ssfr` with U and {glue:text}`eco_age_ssfr` with
# age.
#
# ## The bounds (Fig. 11)

# %%
fig, axes = plt.subplots(3, 4, sharex=True, sharey="col", figsize=(7.5, 5.8))
for row, (key, each) in zip(axes, runs.items(), strict=True):
    for ax, name in zip(row, AVERAGES, strict=True):
        for colour, part in enumerate(("_min", "_max")):
            ax.plot(median(each, "oh_gas"), median(each, name + part), ".", c=f"C{colour}", ms=1.5, alpha=0.3)
            figures.trend(ax, median(each, "oh_gas"), median(each, name + part), c="k", lw=1)
    row[0].set_ylabel(TITLES[key])
for ax, name in zip(axes[0], AVERAGES, strict=True):
    ax.set_title(TITLES[name])
fig.supxlabel(f"average {TITLES['oh_gas']}", size="medium");

# %% tags=["hide-input"]
edges = np.array([7.3, 8.0, 8.2, 8.4, 8.6, 8.8, 9.2])
rows = {}
for key in ("sii", "plain"):
    spread, place = median(runs[key], "oh_gas_max") - median(runs[key], "oh_gas_min"), median(runs[key], "oh_gas")
    rows[TITLES[key]] = [np.median(spread[np.digitize(place, edges) == k]) for k in range(1, len(edges))]
spreads = rows[TITLES[lines]]
quote(".1f", eco_spread=max(spreads), eco_spread_at=figures.centres(edges)[np.argmax(spreads)])
judge("verdict_fig_11", 0.7 <= max(spreads) <= 1, "another spread")
table(rows, [f"{low} to {high}" for low, high in zip(edges, edges[1:], strict=False)])

# %% [markdown]
# Blue is the lower bound and orange the upper. The table gives the median spread of O/H inside a galaxy, in dex, by its
# average. Without [S II] it is largest, {glue:text}`eco_spread` dex, near {glue:text}`eco_spread_at`, and small at both
# ends, as in the paper. Be wary of the story that this suggests. A distribution whose average is near the end of the
# prior has no room to be wide, so the prior alone has the same shape.
#
# ## Two galaxies (Figs 16 and 17)
#
# For one metal-poor and one metal-rich galaxy: the posteriors of the average and the bounds, over the mean of the
# fitted power laws.

# %%
fig, axes = plt.subplots(2, 4, sharex="col", figsize=(7.5, 4))
for row, target in zip(axes, PORTRAYED, strict=True):
    for ax, name in zip(row, AVERAGES, strict=True):
        edges = walls(name, 40)
        figures.histogram(ax, run[f"{target}, {name}, law"], edges, color="0.8", fill=True, label="clouds")
        for part, label, colour in (("_min", "lower bound", "C0"), ("_max", "upper bound", "C1"), ("", "average", "k")):
            figures.histogram(ax, run[f"{target}, {name}{part}"], edges, color=colour, label=label)
        ax.set(xlabel=TITLES[name], yticks=[])
        ax.label_outer()
    row[0].set_ylabel(f"O/H near {target}")
fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4);

# %% [markdown]
# The averages of the metal-poor one, pair by pair:

# %%
spans = dict(zip(AVERAGES, run[f"{PORTRAYED[0]}, spans"], strict=True))
fig, axes = plt.subplots(2, 3, figsize=(7.5, 4.4))
for ax, pair in zip(axes.flat, combinations(AVERAGES, 2), strict=True):
    counts = run[f"{PORTRAYED[0]}, {', '.join(pair)}"]
    figures.density(ax, counts, *(np.linspace(*spans[name], len(counts) + 1) for name in pair))
    ax.set(xlabel=TITLES[pair[0]], ylabel=TITLES[pair[1]])
quote(".1f", eco_correlation=np.abs(np.triu(run[f"{PORTRAYED[0]}, correlations"], 1)).max())

# %% [markdown]
# The largest correlation among them is {glue:text}`eco_correlation`. The paper sees none. Ours, between U and n, comes
# from the sphere: thin gas spreads far out, and needs a higher U at its inner face for the same average.
#
# ## What does each galaxy know? (Fig. 18)
#
# Each curve is one galaxy's posterior. Where the curves lie apart, the data tell the galaxies apart. Where they lie on
# each other, every galaxy says the same, which is what the prior says.

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, 4, figsize=(7.5, 5))
rows = {}
for row, part, label in zip(axes, ("", "_max", "_slope"), ("average", "upper bound", "slope"), strict=True):
    rows[label] = []
    for ax, name in zip(row, AVERAGES, strict=True):
        edges = walls(name + part)
        coarse = run[f"{name}{part}, histograms"].reshape(-1, 19, 3).sum(2)
        ax.plot(figures.centres(edges)[1::3], coarse.T, "C0", lw=0.4)
        ax.set_yticks([])
        rows[label].append(100 * np.median(np.ptp(run[name + part], axis=1)) / np.ptp(edges))
    row[0].set_ylabel(label)
for ax, name in zip(axes[0], AVERAGES, strict=True):
    ax.set_title(TITLES[name])
quote(".0f", width_average=np.mean(rows["average"]), width_slope=np.mean(rows["slope"]))
judge("verdict_single", all(np.less(rows["average"], np.minimum(rows["upper bound"], rows["slope"]))), "not for all")
table(rows, ["O/H", "U", "n", "age"], digits=0)

# %% [markdown]
# The table gives the median width of a 68% interval, as a percentage of the prior's range; the prior of a slope has 68.
# The averages have {glue:text}`width_average`%, and the slopes {glue:text}`width_slope`%. Quote the averages.
#
# ## Try this
#
# Set `lines = "sii"`. Which of the quoted numbers move by more than you would like?
