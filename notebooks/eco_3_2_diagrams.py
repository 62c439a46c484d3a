# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Excitation diagrams and calibrations
#
# *Lebouteiller et al. (2025), sections 3.1 and 3.2 and Figs 3 and 4.* Do the models reach the galaxies, and does their
# metallicity mean what other people's does?
#
# [O III]/Hβ measures how highly the gas is ionized. The other axes measure its nitrogen, and the partly ionized skin
# that emits [S II] and [O I]. A harder source raises all four, so stars alone cannot reach the upper right.

# %% tags=["parameters"]
seed = 0
draws = 300

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from cue.book import diagnostics
from cue.book.eco import figures, fits, models
from cue.book.eco.figures import TITLES
from cue.book.eco.sample import WALLS
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import recall

use_style()
galaxies = recall("eco_sample")
fig, axes = plt.subplots(3, 3, sharex="col", sharey=True, figsize=(7.5, 7))
for column, name in zip(axes.T, ("N2", "S2", "O1"), strict=True):
    for ax, lines in zip(column, (None, "sii", "plain"), strict=True):
        figures.density(ax, galaxies[name], WALLS[name], WALLS["R3"])
        ax.plot(WALLS[name], diagnostics.kewley(WALLS[name], name), "k", lw=1, label="Kewley et al. 2001")
        if lines:
            run = fits.result("loc", lines)
            dots = ax.scatter(run[name], run["R3"], 1.5, figures.median(run, "oh_gas"), vmin=7.8, vmax=9.1, lw=0)
        ax.set(xlim=WALLS[name][[0, -1]], ylim=WALLS["R3"][[0, -1]])
    column[2].set_xlabel(TITLES[name])
x = np.linspace(-2.1, -0.1, 100)
for ax, title in zip(axes[:, 0], ("observed", f"LOC, {TITLES['sii']}", f"LOC, {TITLES['plain']}"), strict=True):
    ax.plot(x, diagnostics.kauffmann(x), "--", c="C1", lw=1, label="Kauffmann et al. 2003")
    ax.plot(x, diagnostics.stasinska(x), ":", c="C0", label="Stasińska et al. 2006")
    ax.set(ylabel=TITLES["R3"], title=title)
fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
fig.colorbar(dots, ax=axes[1:], label=TITLES["oh_gas"], aspect=30);

# %% [markdown]
# Grey is the number of galaxies, and a dot is one galaxy's fitted model. (A fit without [S II] has no dot in that
# diagram.) Metallicity orders the sequence on the left. With [S II] in the fit, the models fall short in [O I].
#
# ## Strong-line calibrations (Fig. 4)
#
# A calibration turns one ratio into O/H. The paper uses those of Garg et al. (2024), whose coefficients we could not
# check. We use those of Curti et al. (2020), which rest on the direct method, with N2O2 formed from their N2 and R2;
# and N2S2 with Hα, from the models of Dopita et al. (2016). The bands hold 68% of our models over the paper's ranges of
# U and n, and all ages.

# %%
oxygen = np.linspace(7.6, 8.9, 27)
expected = diagnostics.calibrated(oxygen)
ours = {model: models.typical_indices(model, oxygen, draws, seed) for model in ("1c1s", "loc")}
fig, axes = plt.subplots(2, 4, sharex=True, figsize=(7.5, 4.4))
for ax, name in zip(axes.flat, expected, strict=False):
    for model, indices in ours.items():
        ax.fill_between(oxygen, *np.percentile(indices[name], [16, 84], axis=0), alpha=0.4, lw=0, label=TITLES[model])
    ax.plot(oxygen, expected[name], "k", lw=1, label="calibration")
    ax.set_title(name)
axes[1, 3].axis("off")
axes[1, 3].legend(*axes[0, 0].get_legend_handles_labels(), loc="center")
fig.supxlabel(TITLES["oh_gas"], size="medium")
fig.supylabel("log ratio", size="medium");

# %% tags=["hide-input"]
gaps = {name: np.median(ours["loc"][name], axis=0) - curve for name, curve in expected.items()}
sizes = {name: np.sqrt(np.mean(gap**2)) for name, gap in gaps.items()}
best = min(sizes, key=sizes.get)
quote(best_calibration=f"{best} is best, at {sizes[best]:.2f} dex; N2O2 is off by {sizes['N2O2']:.2f}")
judge("verdict_calibrations", best == "N2O2", "other calibrations, and another abundance pattern")
rows = {"mean offset (dex)": [gap.mean() for gap in gaps.values()], "root mean square": list(sizes.values())}
table(rows, list(gaps))

# %% [markdown]
# The table compares the median LOC model with each calibration: {glue:text}`best_calibration`. N2S2 and N2O2 measure
# N/O more than O/H, so they test the assumed trend of N/O. N2S2 also feels our sulphur, which is high for dwarfs.
# The other ratios depend on U and on the stars. Real galaxies lower both as their metallicity rises, and an empirical
# calibration includes that; our bands do not.
#
# ## Try this
#
# Draw the bands for one age, by adding `log_age` to the priors in `cue.book.eco.models`. Which ratio depends least on
# it?
