# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Fit your own galaxy
#
# You have a table of line fluxes. This chapter turns it into a posterior, checks the fit, and then shows how far such
# fits can be trusted. Set `path` to your own file to follow along. Without a notebook, the first half is
#
# ```bash
# cue read galaxy.csv          # see how the table is understood
# cue fit galaxy.csv -o out    # out/summary.csv, the posterior and its figures
# ```

# %% tags=["parameters"]
path = None  # your table; by default, the example
seed = 0

# The stored results of the second half:
rerun = False
samples = 1000  # tiny: 50
n_mocks = 500  # tiny: 2
n_galaxies = None  # tiny: 2

# %%
import matplotlib.pyplot as plt
import numpy as np
import scipy.stats

import cue
from cue.book import figures, validation
from cue.book.pages import quote, table, use_style
from cue.book.stored import stored

use_style()

# %% [markdown]
# ## 1. Read the table, and look at it
#
# The example is a Cloudy test run behind dust, with noise. Check that each label became the line that you meant. If
# anything was left out, printing `catalogue` says what and why; [Tables](../manual/tables.md) has the rules.

# %%
catalogue = cue.read_lines(path or cue.parameters.PACKAGE_DATA / "example.csv")
catalogue[0]

# %% [markdown]
# ## 2. Fit
#
# The likelihood of a detected line is Gaussian,
#
# $$\ln \mathcal{L} = -\frac12 \sum_i \left[\frac{(F_i - m_i)^2}{s_i^2} + \ln 2\pi s_i^2\right],$$
#
# $$s_i^2 = \sigma_i^2 + (\epsilon_i^2 + f^2)\, m_i^2,$$
#
# where $\sigma_i$ is your error, $\epsilon_i$ the emulator's, and $f$ a floor for the model's own error, since no
# galaxy is a Cloudy sphere. Besides the twelve parameters, the fit marginalises the normalisation, the dust, and the
# abundances of neon, sulphur and argon.

# %%
result = cue.fit(catalogue[0], seed=seed)
result

# %% [markdown]
# `oh_gas` and `log_no_gas` are the numbers to compare with the direct method. The flags name the parameters for which
# you should not quote a median: the data leave them unconstrained, or push them to the prior's edge.
#
# ## 3. Check
#
# `ppp` is the share of data sets replicated from the posterior that fit worse than yours; near 0 is a poor fit. The
# residuals show which line is to blame.

# %%
cue.plots.lines(result);

# %%
cue.plots.ionizing_spectrum(result);

# %% [markdown]
# Lines count the photons in each segment well, and say little about the slopes. Quote `log_share_heii` and its
# siblings rather than the slopes.
#
# ## Exercises
#
# **1.** Refit without [O III] 4363. What happens to the error of O/H?
#
# **2.** Do the lines prefer BPASS stars or an AGN? Compare the evidences.
#
# **3.** Give the density a normal prior of $2.3 \pm 0.2$, and tie C/O to O/H. Does the tie suit this object?

# %% mystnb={"code_prompt_show": "Show the solutions"} tags=["hide-cell"]
priors = {"gas_logn": scipy.stats.norm(2.3, 0.2), "gas_logco": "tied"}
fits = {
    "default": result,
    "1. without 4363": cue.fit(catalogue[0], exclude=["[OIII]4363"], samples=300),
    "2. BPASS": cue.fit(catalogue[0], source="bpass", samples=300),
    "2. AGN": cue.fit(catalogue[0], source="agn", samples=300),
    "3. priors": cue.fit(catalogue[0], priors=priors, samples=300),
}
rows = {name: (*fit.percentiles()["oh_gas"], fit.log_evidence, fit.ppp) for name, fit in fits.items()}
table(rows, ["O/H, 16%", "median", "84%", "ln Z (compare equal line sets only)", "ppp"])

# %% [markdown]
# ## A real galaxy: GS-NDG-9422
#
# This galaxy at $z = 5.9$ (Cameron et al. 2024) is the demo of the published Cue. We fit it with our
# defaults, and with the demo's settings: `preset="paper"`, and that emulator's own errors added to the data. They
# exceed 100% for C IV, so the demo all but ignores this resonant line, as our defaults do. The times are for one core.

# %%
galaxy = stored("gs9422", validation.gs9422, rerun, samples=samples, seed=seed)
cases = ["default, smc", "default, dynesty", "demo, smc", "demo, dynesty"]
rows = {case: map(format, galaxy[case], [".1f", ".0f", ",.0f", ".1f", ".1f", ".2f"], strict=True) for case in cases}
table({case: list(row) for case, row in rows.items()}, ["seconds", "effective samples", "calls", "ln Z", "±", "ppp"])

# %%
rows = {"published demo": [figures.interval(*values) for values in validation.DEMO_POSTERIOR.values()]}
for case in cases:
    rows[case] = [figures.interval(*galaxy[f"{case}, {name}"]) for name in validation.DEMO_POSTERIOR]
table(rows, ["[O/H]", "log U", "[C/O]"])

# %% [markdown]
# Here is dynesty's posterior with the demo's settings. The orange lines mark the published medians.

# %%
published = {name: values[1] for name, values in validation.DEMO_POSTERIOR.items()}
cue.plots.corner_of(dict(zip(galaxy["names"], galaxy["draws"].T, strict=True)), "GS-NDG-9422", published);

# %% [markdown]
# ## Are the intervals honest?
#
# We draw mocks from the prior, with the noise that the likelihood assumes, and fit each. The 68% intervals should
# hold the truth in 68% of them. The grey band is 61% to 75%.

# %%
mocks = stored("calibration", validation.calibration, rerun, mocks=n_mocks, samples=min(samples, 300), seed=seed)
covered = 100 * (np.abs(mocks["ranks"] - 0.5) < 0.34).mean(0)
fig, ax = plt.subplots(figsize=(7.5, 3.5))
ax.axhspan(61, 75, color="0.9")
ax.plot([cue.plots.SYMBOLS.get(name, name) for name in mocks["names"]], covered, "o")
ax.set(ylabel="truth in the 68% interval (%)", ylim=(50, 86))
ax.tick_params("x", rotation=60)
quote(".0f", n_mocks=n_mocks, covered_least=covered.min(), covered_most=covered.max())

# %% [markdown]
# Over {glue:text}`n_mocks` mocks, the coverage lies between {glue:text}`covered_least`% and {glue:text}`covered_most`%.
# This tests the sampler and the likelihood. Whether the model suits real galaxies is the next question.
#
# ## Against the direct method
#
# Izotov et al. (2006) derived abundances of metal-poor SDSS galaxies from their electron temperatures. We keep those
# with O/H good to 0.1 dex. The even rows, counted from 0, choose the two parts of $f$ by their total evidence: the
# `floor` of every line, and the further `telluric` error of [S III] 9069 and 9531, which lie in a band of water vapour.

# %%
trials = {"floor": [0.02, 0.035, 0.05, 0.07, 0.1], "telluric": [0, 0.1, 0.15, 0.2, 0.3]}
sizes = {"galaxies": n_galaxies, "samples": 200, "seed": seed}
scans = {name: stored(name, validation.scan, rerun, option=name, values=trials[name], **sizes) for name in trials}
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3))
for ax, (name, scan) in zip(axes, scans.items(), strict=True):
    total = scan["log_evidence"].sum(1)
    ax.plot(trials[name], total - total.max(), "o-")
    ax.axvline(getattr(cue.Settings(), name), c="0.6", ls="--")
    ax.set(xlabel=name, title=f"{scan['log_evidence'].shape[1]} galaxies")
axes[0].set_ylabel("total ln Z, less the best");

# %% [markdown]
# Dashes mark the defaults. A total has a sampling noise of a few, and of two values that tie we take the larger. The
# case for `telluric` rests on one galaxy, whose [S III] 9069 is less than half of what its other lines imply. Such
# errors are rare, but the line is part of a thermometer, so they carry O/H with them.
#
# No value was chosen on the odd rows. Here they are, fitted with the default settings.

# %%
real = stored("direct_method", validation.direct_method, rerun, galaxies=n_galaxies, seed=seed)
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, ratio, label in zip(axes, ("O/H", "N/O"), ("12 + log O/H", "log N/O"), strict=True):
    ax.axhline(0, c="0.6")
    for case, marker, name in (("all", "o", "all lines"), ("no 4363", "x", "without [O III] 4363")):
        ax.plot(real[f"{case}, fitted {ratio}"], real[f"{case}, {ratio}"], marker, label=name)
    ax.set_xlabel(f"fitted {label}")
axes[0].set_ylabel("fitted − direct method (dex)")
axes[1].legend()
quote("d", n_izotov=len(real["all, O/H"]))

# %%
cases = {
    "all": "all lines",
    "no 4363": "without [O III] 4363",
    "shared": "on the lines of NebulaBayes's grid",
    "NebulaBayes": "NebulaBayes, on the same lines",
}
rows = {title: validation.agreement(real, case) for case, title in cases.items()}
table(rows, ["O/H offset", "O/H scatter", "N/O offset", "N/O scatter", "seconds per object and core"], digits=3)

# %% tags=["hide-input"]
quote(".3f", robust_scatter=np.ptp(np.percentile(real["all, O/H"], [16, 84])) / 2)

# %% [markdown]
# The offset is the median over {glue:text}`n_izotov` galaxies, and the scatter the standard deviation, both in dex. It
# includes the direct method's own errors, and a few outliers: with all lines, half the central 68% range of the O/H
# differences is {glue:text}`robust_scatter` dex.
#
# The last two rows leave out [O III] 4363 and the faint lines. NebulaBayes (Thomas et al. 2018) reads a fixed grid of
# three parameters, so it is far quicker, and its O/H includes the oxygen in grains. Its time leaves out loading the
# grid.
