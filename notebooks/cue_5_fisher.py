# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which lines matter?
#
# *Li et al. (2024), sections 5.1 and 5.2 and Figs 8 and 9.* Before you observe, what will the lines tell you?
#
# For Gaussian errors $\sigma_k$ on lines $L_k$, the Fisher matrix is
#
# $$I_{ij} = \sum_k \frac{1}{\sigma_k^2}\frac{\partial L_k}{\partial\theta_i}\frac{\partial L_k}{\partial\theta_j},$$
#
# and its inverse approximates the posterior's covariance. The emulator gives the derivatives exactly.
#
# The paper's errors come from a JWST spectrum that is not public. **We use a stand-in**: a signal-to-noise ratio that
# is a power of the line's luminosity, through the two values that the paper gives, 8.53 for Hα and 0.48 for the weakest
# line.

# %% tags=["parameters"]
snr_halpha = 10
log_age = 6.5
gas_logz = -0.4
gas_logu = -2.5

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book import figures, studies
from cue.book.pages import judge, quote, table, use_style
from cue.lines import PAPER_LINES
from cue.parameters import NAMES
from cue.plots import SYMBOLS, line_title

use_style()

# %%
emu = cue.Emulator()
theta = studies.stellar_clouds("bpass", log_age, gas_logz, gas_logu)
lines = emu.lines(theta, PAPER_LINES)
snr = studies.stand_in_snr(lines, emu.lines(theta, "Halpha")[0], snr_halpha)
quote(".2f", snr_slope=np.polyfit(np.log(lines), np.log(snr), 1)[0])

# %% [markdown]
# For this star-forming cloud, the power is {glue:text}`snr_slope`. That is generous to faint lines: with one noise
# level for all, it would be 1.
#
# ## The source and the gas (Fig. 8)
#
# The paper ranks lines by the determinant of each one's own Fisher matrix. That matrix has rank one, so its determinant
# is zero. **We rank by the information lost on leaving the line out**: the change in $\frac12\log_2\det$ of the inverse
# covariance, for the seven shape parameters or for the five of the gas, with the others marginalised. Each element has
# its own colour, but for those heavier than oxygen.

# %%
fig, axes = plt.subplots(1, 2, figsize=(7.5, 4.6))
best = []
for ax, targets, title in zip(axes, (NAMES[:7], NAMES[7:]), ("about the source", "about the gas"), strict=True):
    best.append(figures.ranking(ax, cue.forecast(theta, PAPER_LINES, snr, targets=targets, floor=0).worth, 15))
    ax.set(xlabel="information lost (bits)", title=title)

# %% tags=["hide-input"]
quote(best_for_source=", ".join(map(line_title, best[0][:3])), best_for_gas=", ".join(map(line_title, best[1][:3])))
as_in_paper = all(label[:4] in ("O  3", "Ne 3") for label in best[0][:3])
judge("verdict_fig_8", as_in_paper, "by our measure, a line counts only for what no other line says")

# %% [markdown]
# The source is told best by {glue:text}`best_for_source`, and the gas by {glue:text}`best_for_gas`. The paper puts
# [O III] and [Ne III] first for the source. They are sensitive to it, but each has many siblings among the 128 lines,
# so that losing one costs little.
#
# ## One parameter at a time (Fig. 9)
#
# The diagonal of the Fisher matrix says how well a line measures one parameter if all the others are known. As in the
# paper, the cloud keeps its own $Q({\rm H})$ here, so every line also measures U and n through its luminosity.

# %%
information = (emu.jacobian(theta, PAPER_LINES) * (snr / lines)[:, None]) ** 2
fig, axes = plt.subplots(2, 3, figsize=(7.5, 5.5))
first = {}
for ax, i in zip(axes.flat, range(7, 12), strict=False):
    first[NAMES[i]] = figures.ranking(ax, dict(zip(PAPER_LINES, information[:, i], strict=True)), 10)[0]
    ax.set(title=SYMBOLS[NAMES[i]], xlabel="information (dex$^{-2}$)")
axes[1, 2].remove();

# %% tags=["hide-input"]
quote(best_for_ratios=f"{line_title(first['gas_logno'])} and {line_title(first['gas_logco'])}")
judge("verdict_fig_9", first["gas_logno"][:2] == "N " and first["gas_logco"][:2] == "C ", "other lines lead")

# %% [markdown]
# ## What to observe next
#
# `cue.forecast` answers an observer's question. Say that you have the strong optical lines, with a signal-to-noise
# ratio of 100 on the brightest. It gives the errors to expect, and the lines that would add most about O/H at the same
# depth.

# %%
observed = ["[OII]3727", "Hbeta", "[OIII]5007", "Halpha", "[NII]6584", "[SII]6716", "[SII]6731"]
forecast = cue.forecast(theta, observed, 100, targets=["gas_logz"])
table({"expected error (dex)": [forecast.errors[name] for name in NAMES[7:]]}, NAMES[7:])

# %%
table({line_title(line): [bits] for line, bits in list(forecast.next_lines.items())[:5]}, ["bits gained about O/H"])

# %% [markdown]
# A forecast is linear about one cloud, and assumes no dust, no water vapour and the model's own Ne, S and Ar. It cannot
# see a second solution far away, such as the other branch of $R_{23}$, so confirm it by fitting a mock.
#
# ## Try this
#
# Raise the signal-to-noise ratio to 1,000. Which lines move up the list, and why?
