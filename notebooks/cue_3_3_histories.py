# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What the power law costs: star-formation histories
#
# *Li et al. (2024), section 3.3 and Figs 4 and 5.* A galaxy holds stars of all ages. Is the power law still good
# enough?
#
# Its youngest stars give nearly all the ionizing photons, and their spectra are the smoothest, which helps. Its older
# stars add ultraviolet light that the power law knows nothing of, which does not.
#
# Each population has a random history in seven bins of age, back to the Big Bang from $z = 3$. The rate steps between
# bins as in the continuity prior of Leja et al. (2019). The stars are BPASS or BC03, both as published, at one of their
# metallicities; the paper uses MIST, but ours does not reach old ages. The five gas parameters are random over the
# paper's range. The runs and the two measures are as [for single bursts](cue_3_3_bursts.ipynb).

# %% tags=["parameters"]
rerun = False
n_pairs = 150

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book import approximation, figures
from cue.book.approximation import chi_squared, plain
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored
from cue.lines import LABELS
from cue.plots import line_title

use_style()

# %%
pairs = approximation.pairs("csp", n_pairs)
stars = stored("histories", approximation.sources, rerun, split="csp", count=n_pairs)
stars = {name: values[pairs.rows] for name, values in stars.items()}
figures.approximation_errors(pairs, stars, "log age at 900 Å (yr)");

# %% tags=["hide-input"]
quote(".2f", csp_continuum=np.median(plain(pairs.continuum)), csp_lines=np.median(plain(pairs.lines)))
quote(".4f", csp_continuum_chi=np.median(chi_squared(pairs.continuum)))
quote(".1f", csp_lines_chi=np.median(chi_squared(pairs.lines)))
quote("d", csp_pairs=len(pairs.rows))
agrees = np.median(plain(pairs.continuum)) < 0.1 and np.median(plain(pairs.lines)) < 10
judge("verdict_fig_4", agrees, "the continuum is under 0.1% only as a χ²")

# %% [markdown]
# Over {glue:text}`csp_pairs` pairs, the median plain error is {glue:text}`csp_continuum`% for the continuum and
# {glue:text}`csp_lines`% for the lines. As mean squares they are {glue:text}`csp_continuum_chi`% and
# {glue:text}`csp_lines_chi`%.
#
# ## The lines that you would observe (Fig. 5)
#
# A mean over 128 lines is ruled by the faint ones. Here each dot is one line of one population. The paper calls a line
# strong if it has over 1% of the lines' total.

# %%
size = 100 * np.abs(pairs.lines)
fig, ax = plt.subplots()
ax.loglog(100 * pairs.shares.ravel(), size.ravel(), ".", ms=1.5, alpha=0.3, rasterized=True)
ax.plot([1, 1, 100], [1e3, 5, 5], "--", c="C1")
ax.set(xlabel="share of the lines' total (%)", ylabel="error (%)", xlim=(1e-4, 100), ylim=(0.03, 1e3));

# %% tags=["hide-input"]
strong = pairs.shares > 0.01
off = strong & (size > 5)
quote(".1f", strong_off=100 * off.sum() / strong.sum())
judge("verdict_fig_5", abs(100 * off.sum() / strong.sum() - 6.7) < 3, "fewer, with our way to fit the power law")
rows = {line_title(LABELS[line]): [strong[:, line].sum(), off[:, line].sum()] for line in np.argsort(-off.sum(0))[:6]}
table(rows, ["strong in so many pairs", "and off by over 5%"])

# %% [markdown]
# {glue:text}`strong_off`% of the strong lines are off by more than 5%, against the paper's 6.7%. The table names those
# that do so most often. The fitter's default allowance of 5% for the model's own error is of the right size for the
# rest.
#
# Why fewer? Our fit keeps each segment's luminosity, and the paper's Eq. 3 does not. The emulator can say what Eq. 3
# would change, without more runs of Cloudy.

# %%
emu, by_eq_3 = cue.Emulator(), np.hstack([stars["by Eq. 3"], stars["theta"][:, 7:]])
errors = (1 + pairs.lines) * emu.lines(by_eq_3) / emu.lines(stars["theta"]) - 1
quote(".1f", strong_off_eq_3=100 * np.mean(np.abs(errors[strong]) > 0.05))

# %% [markdown]
# With Eq. 3, {glue:text}`strong_off_eq_3`% of the strong lines would be off by that much.
#
# ## Try this
#
# Repeat the count for `approximation.pairs("ssp", 150)`. Are single bursts better or worse?
