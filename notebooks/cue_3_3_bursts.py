# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What the power law costs: single bursts
#
# *Li et al. (2024), section 3.3 and Figs 2 and 3.* The emulator never sees a real spectrum, only its seven numbers. How
# much does the nebula notice?
#
# No network is involved here. We run Cloudy twice, with one deck (the fast one): on a stellar population's spectrum,
# and on its power-law fit. The gas has the stars' metallicity, $\log U = -2.5$ and $n_{\rm H} = 100$ cm$^{-3}$. The
# populations are under 25 Myr old, and pass the paper's cut, $R_{\rm ionizing} > -1.5$. BPASS is as published; **MIST
# and Padova were synthesized for this project**, and are not the paper's FSPS spectra.
#
# The paper plots a "$\chi^2$ fractional error" that it does not define. With $\delta$ = fit / true − 1, we take it to
# be the mean of $\delta^2$, and show the plain mean of $|\delta|$ beside it. The means are over the continuum from 1000
# Å to 1 mm, and over those of the paper's 128 lines that are above 0.0001 of Hβ.

# %% tags=["parameters"]
rerun = False
n_pairs = 150

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import spearmanr

from cue.book import approximation, figures
from cue.book.approximation import chi_squared, plain
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored
from cue.lines import LABELS
from cue.plots import line_title

use_style()

# %%
pairs = approximation.pairs("ssp", n_pairs)
stars = stored("bursts", approximation.sources, rerun, split="ssp", count=n_pairs)
stars = {name: values[pairs.rows] for name, values in stars.items()}
figures.approximation_errors(pairs, stars, "log age (yr)");

# %% tags=["hide-input"]
libraries = {name: stars["library"] == name for name in ("mist", "padova", "bpass")} | {"all": pairs.rows >= 0}
errors = np.array([measure(part) for part in (pairs.continuum, pairs.lines) for measure in (chi_squared, plain)])
rows = {name: [str(chosen.sum()), *np.median(errors[:, chosen], axis=1)] for name, chosen in libraries.items()}
quote(".2f", ssp_continuum=rows["all"][2], ssp_lines=rows["all"][4])
quote(".4f", ssp_continuum_chi=rows["all"][1])
quote(".1f", ssp_lines_chi=rows["all"][3])
judge("verdict_fig_2", rows["all"][2] < 0.1 and rows["all"][4] < 10, "the continuum is under 0.1% only as a χ²")
table(rows, ["pairs", "continuum, χ² (%)", "continuum, plain (%)", "lines, χ² (%)", "lines, plain (%)"], digits=4)

# %% [markdown]
# The table gives medians over the pairs. The paper finds under 0.1% for the continuum and up to about 10% for the
# lines. Our plain errors are {glue:text}`ssp_continuum`% and {glue:text}`ssp_lines`%, and as mean squares
# {glue:text}`ssp_continuum_chi`% and {glue:text}`ssp_lines_chi`%.
#
# ## Is the ultraviolet to blame? (Fig. 3)
#
# The fit ends at 912 Å, and its last segment is simply continued to 2000 Å. But light beyond the Lyman limit still
# ionizes carbon, magnesium and iron, and pumps resonance lines. The paper blames this extrapolation, from the way that
# the errors follow it.

# %%
error = plain(pairs.lines)
fig, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 3.2))
labels = {"r_ionizing": r"$R_{\rm ionizing}$", "uv_slope": "UV slope, fit − true"}
labels["uv_photons"] = "log UV photons, fit / true"
for ax, (key, label) in zip(axes, labels.items(), strict=True):
    for marker, (name, chosen) in zip("os^", libraries.items(), strict=False):
        ax.plot(stars[key][chosen], error[chosen], marker, ms=3, label=name)
    ax.set_xlabel(label)
axes[0].set_ylabel("plain error of the lines (%)")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
quote("+.2f", rank_uv=spearmanr(np.abs(stars["uv_photons"]), error)[0], rank_r=spearmanr(stars["r_ionizing"], error)[0])

# %% [markdown]
# The error's rank correlation is {glue:text}`rank_uv` with the size of the miss in ultraviolet photons, and
# {glue:text}`rank_r` with $R_{\rm ionizing}$. A correlation is no proof, so we made a third run for every fourth pair:
# the power law below 912 Å, and the true spectrum beyond. What that removes is the ultraviolet's doing.

# %% tags=["hide-input"]
mended = approximation.pairs("ssp", n_pairs, "uv")
before = pairs.lines[np.isin(pairs.rows, mended.rows)]
quote(".1f", uv_before=np.median(plain(before)), uv_after=np.median(plain(mended.lines)))
judge("verdict_fig_3", np.median(plain(mended.lines)) < np.median(plain(before)) / 2, "it explains under half")

typical = [figures.percentiles(100 * np.abs(part), 50) for part in (before, mended.lines)]
worst = np.argsort(-np.where(np.isfinite(before).mean(0) > 0.5, typical[0], 0))[:8]
strong = [LABELS.index(label) for label in ("O  3 5006.84A", "O  2 3726.03A", "N  2 6583.45A", "S  2 6716.44A")]
rows = {line_title(LABELS[line]): [part[line] for part in typical] for line in (*worst, *strong)}
table(rows, ["median error (%)", "with the true ultraviolet (%)"], digits=1)

# %% [markdown]
# The true ultraviolet takes the median error from {glue:text}`uv_before`% to {glue:text}`uv_after`%. The table has the
# eight worst lines, then four that everyone uses. What remains comes from the features that a power law smooths over.
#
# ## Try this
#
# Plot `pairs.lines` for [O III] 5007 alone against age. From which age on would you add its error to a fit?
