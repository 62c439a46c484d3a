# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The BPT diagram
#
# *Li et al. (2024), section 6.2 and Fig. 13.* Does a galaxy's place on the BPT diagram say what ionizes it?
#
# The diagram sets [O III] 5007/Hβ against [N II] 6584/Hα. Nearby star-forming galaxies lie below the line of
# Kauffmann et al. (2003), and AGN above it. We fill the diagram from the training design, and ask how each parameter
# moves a cloud.

# %% tags=["parameters"]
n_models = 40000

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book.diagnostics import is_above_kauffmann, kauffmann
from cue.book.pages import judge, quote, table, use_style
from cue.book.studies import bpt, bpt_slopes, stellar_clouds
from cue.parameters import NAMES, PAPER_RANGE, within
from cue.training.design import design

use_style()

# %%
emu = cue.Emulator()
theta = design("train")[within(design("train"), PAPER_RANGE).all(1)][:n_models]
x, y = bpt(emu, theta)

fig, ax = plt.subplots(figsize=(7.5, 5.5))
cells = ax.hexbin(x, y, extent=(-4, 1, -3, 1.6), gridsize=70, bins="log", cmap="Greys", vmax=len(x) / 30)
fig.colorbar(cells, label="models per cell")
logz, logu = np.meshgrid(np.linspace(-2, 0.2, 12), np.linspace(-4, -1, 7))
grid = bpt(emu, stellar_clouds("bpass", 6.3, logz, logu))
ax.plot(*grid, c="C0", lw=0.7)
ax.plot(grid[0].T, grid[1].T, c="C0", lw=0.7)[0].set_label("BPASS at 2 Myr, N/O tied to O/H")
edge = np.linspace(-4, -0.1, 200)
ax.plot(edge, kauffmann(edge), c="C1", label="Kauffmann et al. 2003")
ax.set(xlabel=r"log [N II] 6584 / H$\alpha$", ylabel=r"log [O III] 5007 / H$\beta$", xlim=(-4, 1), ylim=(-3, 1.6))
fig.legend(loc="outside upper center", ncols=2);

# %% tags=["hide-input"]
above = 100 * is_above_kauffmann(x, y).mean()
quote(".0f", bpt_above=above)
judge("verdict_bpt_cover", above > 1, "we do not reach the AGN")

# %% [markdown]
# The blue grid is a traditional one: a fixed stellar population, with only the metallicity and U free. It stands in
# for the grid of Byler et al. (2017) in the paper's figure. Cue's twelve parameters cover far more, and
# {glue:text}`bpt_above`% of these models lie among the AGN.
#
# ## How each parameter moves a cloud
#
# An arrow is the median shift for a rise of a tenth of the parameter's range. It comes from the emulator's Jacobian.

# %%
arrows = np.median(bpt_slopes(emu, theta[:5000]), axis=0).T * np.ptp(PAPER_RANGE, axis=0)[:, None] / 10
fig, axes = plt.subplots(1, 2, figsize=(7.5, 4.6), sharex=True, sharey=True)
for ax, group, title in zip(axes, (range(7, 12), range(7)), ("the gas", "the source"), strict=True):
    for colour, i in enumerate(group):
        ax.plot(*np.transpose([(0, 0), arrows[i]]), c=f"C{colour}", lw=1, label=cue.plots.SYMBOLS[NAMES[i]])
        ax.annotate("", arrows[i], (0, 0), arrowprops={"arrowstyle": "-|>", "color": f"C{colour}", "shrinkB": 0})
    ax.set(xlabel=r"shift in log [N II] / H$\alpha$", ylabel=r"shift in log [O III] / H$\beta$", title=title)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, columnspacing=0.8, handlelength=1)

# %% tags=["hide-input"]
quote("+.2f", arrow_logu=arrows[7, 1], arrow_logz=arrows[9, 0], arrow_logno=arrows[10, 0])
judge("verdict_bpt_arrows", min(arrows[7, 1], arrows[9, 0], arrows[10, 0]) > 0, "an arrow points the other way")

# %% [markdown]
# As in the paper, a higher U raises [O III]/Hβ (by {glue:text}`arrow_logu` dex), and more metals or more nitrogen
# raise [N II]/Hα (by {glue:text}`arrow_logz` and {glue:text}`arrow_logno` dex). A softer source lowers [O III]/Hβ.
# The arrows add, so ordinary stars can carry a cloud across the line:

# %%
cloud = stellar_clouds("bpass", 6.3, -0.4, -2.3)
enriched = cloud.copy()
enriched[10] = 0.7  # [N/O]
points = {"typical N/O": bpt(emu, cloud), "high N/O": bpt(emu, enriched)}
rows = {name: [*point, "AGN" if is_above_kauffmann(*point) else "star-forming"] for name, point in points.items()}
table(rows, ["log [N II]/Hα", "log [O III]/Hβ", "classed as"])

# %% [markdown]
# Two ratios cannot tell such a galaxy from an AGN. A fit to more lines can.
#
# ## Try this
#
# Draw the grid for `stellar_clouds("agn", 1.7, logz, logu)`. Below which metallicity does an AGN pass for a
# star-forming galaxy?
