# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Mass and metallicity
#
# *Lebouteiller et al. (2025), section 5.4, Figs 12 and 13 and Eq. 10.* Do the fits give the mass-metallicity relation?
#
# Small galaxies lose more of their metals to winds, and have turned less of their gas into stars. So O/H rises with
# stellar mass, and levels off. The level depends on the method by several tenths of a dex, which makes the relation a
# test of a metallicity scale. The paper's agrees with the direct method when it leaves out [S II].
#
# Our masses are those of the ECO table of 2020; the paper's are from Hutchens et al. (2023).

# %% tags=["parameters"]
lines = "plain"  # or "sii"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from cue.book.eco import figures, fits
from cue.book.eco.figures import TITLES
from cue.book.eco.sample import WALLS
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import recall

use_style()
mass = np.linspace(8.25, 10.5, 46)
printed = np.polyval([-0.035756, 1.25737, -16.4913, 95.9941, -201.99], mass)  # Eq. 10
paper = printed - 0.11  # in the gas


def relation(ax, run):
    figures.density(ax, run["mass, oh_gas"], WALLS["mass"], WALLS["oh_gas"])
    ax.plot(mass, np.polyval(run["quartic"], mass), label="our quartic")
    ax.plot(mass, paper, "--", c="C1", label="Eq. 10, in the gas")
    ax.plot(mass, printed, ":", c="C1", label="Eq. 10, as printed")
    ax.set(xlabel=TITLES["mass"], ylabel=TITLES["oh_gas"], ylim=(7.5, 9.2))


run = fits.result("loc", lines)
fig, ax = plt.subplots()
relation(ax, run)
ax.legend(loc="lower right")

gap = np.polyval(run["quartic"], mass) - paper
quote("+.2f", mzr_offset=gap.mean(), mzr_printed=np.mean(gap + paper - printed))
quote(".2f", mzr_shape=np.abs(gap - gap.mean()).max())
judge("verdict_mzr", np.abs(gap).max() < 0.1, "the shape agrees; the level only if Eq. 10 is for the gas")
table({"our quartic": run["quartic"]}, ["M⁴", "M³", "M²", "M", "1"], digits=6)

# %% [markdown]
# Grey is the number of galaxies, and M in the table is log $M_*$. The two curves have the same shape, within
# {glue:text}`mzr_shape` dex. The paper quotes its peak with the oxygen in grains included, so we lower Eq. 10 by its
# depletion of 0.11 dex. Our quartic then lies {glue:text}`mzr_offset` dex from it; if Eq. 10 is for the gas already,
# {glue:text}`mzr_printed`. With these lines O/H rests on [N II], so the level follows the assumed N/O and depletions.
#
# At high masses the quartic runs between [two branches](eco_5_3_bimodality.ipynb), where few galaxies are.
#
# ## Other choices (Fig. 13)

# %%
runs = {
    "LOC, without [S II]": fits.result("loc", "plain"),
    "LOC, with [S II]": fits.result("loc", "sii"),
    "N2S2 calibration": recall("eco_sample"),
    "one cloud, without [S II]": fits.result("1c1s", "plain"),
    "LOC, MIST, without [S II]": fits.result("loc_mist", "plain"),
}
fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.6))
for ax, name in zip(axes, list(runs)[1:3], strict=True):
    relation(ax, runs[name])
    ax.set_title(name)
    ax.label_outer()
axes[1].legend(loc="lower right");

# %% tags=["hide-input"]
rows = {name: np.polyval(run["quartic"], [8.5, 9, 9.5, 10]) for name, run in runs.items()}
rise = rows["LOC, with [S II]"] - rows["LOC, without [S II]"]
quote("+.2f", sii_rise_low=rise[0], sii_rise_high=rise[-1])
judge("verdict_fig_13", rise[-1] > 0.1 > abs(rise[0]), "they do not")
table(rows | {"Eq. 10, in the gas": np.interp([8.5, 9, 9.5, 10], mass, paper)}, ["log M = 8.5", "9", "9.5", "10"])

# %% [markdown]
# Adding [S II] moves the dwarfs by {glue:text}`sii_rise_low` dex, and galaxies of $10^{10} M_\odot$ by
# {glue:text}`sii_rise_high` dex. The dwarfs' metallicities are robust to the model, and the giants' are not. The MIST
# row is for the subsample.
#
# ## Try this
#
# Draw the relation for `fits.result("loc_free_ns", "sii")`. Does the gap between the two branches close?
