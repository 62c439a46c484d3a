# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which lines to trust
#
# *Lebouteiller et al. (2025), sections 4.1 and 5.4 and Figs 5 and 6.* Can the model match all the lines at once?
#
# Twelve parameters for five ratios sounds like plenty. But the parameters cannot move the ratios freely: [S II] and
# [O I] come from nearly the same gas, so their ratio is set by the abundances and by where the cloud ends. If those are
# wrong, the fit splits the difference, and bends the other parameters to do it.

# %% tags=["parameters"]
model = "loc"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from cue.book.eco import figures, fits
from cue.book.eco.figures import TITLES
from cue.book.eco.sample import LINE_SETS, LINES
from cue.book.eco.summaries import AURORAL, PULLS
from cue.book.pages import judge, quote, table, use_style
from cue.plots import line_title

use_style()

# %%
runs = {lines: fits.result(model, lines) for lines in LINE_SETS}
fig, axes = plt.subplots(2, 4, sharex=True, sharey=True, figsize=(7.5, 4))
panels = dict(zip(list(LINES)[:7], axes.flat, strict=False))
for colour, (lines, run) in enumerate(runs.items()):
    for key, pulls in zip(LINE_SETS[lines], run["pulls"], strict=True):
        figures.histogram(panels[key], pulls.reshape(-1, 2).sum(1), PULLS[::2], color=f"C{colour}", label=TITLES[lines])
for key, ax in panels.items():
    ax.axvspan(-3, 3, color="0.94", zorder=0)
    ax.set_title(line_title(LINES[key]))
axes[1, 3].axis("off")
axes[1, 3].legend(*axes[0, 0].get_legend_handles_labels(), loc="center")
fig.supxlabel("(predicted − observed) / measurement error", size="medium")
fig.supylabel("density", size="medium");

# %% tags=["hide-input"]
matched = {lines: figures.within(run["pulls"].sum(0), 2) for lines, run in runs.items()}
pull = dict(zip(LINE_SETS["sii"], figures.mean_pull(runs["sii"]["pulls"]), strict=True))
quote(".0f", matched_sii=matched["sii"], matched_plain=matched["plain"])
quote("+.1f", pull_sii=pull["S2 6716"], pull_oi=pull["O1"])
judge("verdict_fig_5", min(matched.values()) > 90, "with [S II]; our likelihood also allows each line 5%")

# %% [markdown]
# The grey band is ±3σ, and the end bins hold all that lies beyond. With [S II], {glue:text}`matched_sii`% of the lines
# are within 2σ; without it, {glue:text}`matched_plain`%. The likelihood allows each line a further 5%, so the bright
# lines, whose errors are smaller than that, stray by more than their error bars.
#
# On average [S II] 6716 is off by {glue:text}`pull_sii`σ, and [O I] by {glue:text}`pull_oi`σ. The paper also has too
# much [S II], but too much [O I] as well. Our clouds end sooner, and so lack the neutral gas that emits it.
#
# ## The p-value of each line (Fig. 6)
#
# A line's `ppp` is the share of its replications that lie further from the model than the measurement does, with the
# model's error counted. The table gives the percentage of galaxies in which it is below 0.05.

# %% tags=["hide-input"]
rows = {}
for name in ("1c1s", model):
    for lines, keys in LINE_SETS.items():
        poor = dict(zip(keys, 100 * (fits.result(name, lines)["line_ppp"] < 0.05).mean(0), strict=True))
        rows[f"{TITLES[name]}; {TITLES[lines]}"] = [poor.get(key, np.nan) for key in panels]
with_sii, without = (dict(zip(panels, rows[f"{TITLES[model]}; {TITLES[s]}"], strict=True)) for s in ("sii", "plain"))
worst = max(LINE_SETS["sii"], key=with_sii.get)
quote(worst_line=f"{line_title(LINES[worst])} fits worst, in {with_sii[worst]:.0f}% of the galaxies")
quote(".0f", worst_without=without[worst])
judge("verdict_fig_6", worst in ("O1", "N2", "S2 6716", "S2 6731") and without[worst] < with_sii[worst] / 2, "it stays")
table(rows, [line_title(LINES[key]) for key in panels], digits=0)

# %% [markdown]
# With [S II], {glue:text}`worst_line`; without, in {glue:text}`worst_without`%. The fault lies in the ratio of the two,
# and the fit blames the line with the larger error. [Freeing the sulphur](eco_5_3_bimodality.ipynb) settles it.
#
# ## A line that the fit never saw
#
# [O III] 4363 measures the electron temperature, and so tests the metallicity scale. We predict it from the fits
# without [S II], for the galaxies in which it is detected at 3σ.

# %%
run = runs["plain"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.3))
figures.density(axes[0], run["4363"], AURORAL, AURORAL)
axes[0].plot(AURORAL, AURORAL, lw=1)
axes[0].set(xlabel=r"observed log [O III] 4363 / H$\alpha$", ylabel="predicted")
figures.histogram(axes[1], run["4363, pulls"].reshape(-1, 2).sum(1), PULLS[::2])
axes[1].axvspan(-2, 2, color="0.94", zorder=0)
axes[1].set(xlabel="(predicted − observed) / joint error", ylabel="density");

# %% tags=["hide-input"]
quote(".0f", n_auroral=run["4363, pulls"].sum(), auroral_matched=figures.within(run["4363, pulls"], 2))
quote("+.1f", auroral_pull=figures.mean_pull(run["4363, pulls"]))
judge("verdict_auroral", figures.within(run["4363, pulls"], 2) > 90, "for fewer of them")

# %% [markdown]
# Of {glue:text}`n_auroral` galaxies, {glue:text}`auroral_matched`% agree within 2σ, where σ joins the measurement's
# error and the posterior's width. The mean difference is {glue:text}`auroral_pull`σ. Where we predict far too little,
# suspect the detection: among two thousand faint measurements, some pass 3σ by chance or through [Fe II] 4360.
#
# ## Try this
#
# Set `model = "1c1s"`. Which lines does a single cloud miss that the distribution matches?
