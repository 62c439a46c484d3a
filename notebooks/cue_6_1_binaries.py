# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Binaries or single stars?
#
# *Li et al. (2024), section 6.1 and Fig. 12.* No telescope sees a galaxy's ionizing light. Can its lines tell two
# stellar models apart?
#
# A companion can strip a star of its envelope, and lay bare a hot core long after the single massive stars have died.
# So binary populations (BPASS) emit more ionizing photons than single ones (Padova), and harder ones. We give both the
# same history, ten solar masses a year at Z = 0.002, and run Cloudy's paper deck on each. This Padova spectrum is real
# FSPS output. **The two IMFs differ**: BPASS reaches 300 $M_\odot$, and Padova has Chabrier's. So not all of the
# difference is due to binaries.

# %% tags=["parameters"]
rerun = False
seed = 0
snr_halpha = 30
n_draws = 5  # tiny: 1
snrs = [1, 3, 10, 30, 100]  # tiny: [1, 100]

# %%
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book import libraries, mocks
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored
from cue.parameters import NAMES

use_style()
models, rng = ["BPASS", "Padova"], np.random.default_rng(seed)
found = stored("binaries", mocks.binaries, rerun, snrs=snrs, draws=n_draws, samples=200, seed=seed)
options = {"preset": "paper", "emulator_error": True, "samples": 500, "seed": seed}
fits = [cue.fit(mocks.observe(lines, snr_halpha, rng), **options).samples for lines in found["lines"]]

wave = np.geomspace(100, 911, 400)
fig, axes = plt.subplots(1, 2, width_ratios=(3, 2))
for k, (name, draws) in enumerate(zip(models, fits, strict=True)):
    spectra = cue.ionizing.power_law(np.column_stack([draws[key] for key in NAMES[:7]]), wave, draws["log_qion"])
    axes[0].fill_between(wave, *np.percentile(spectra, [2.5, 97.5], axis=0), color=f"C{k}", alpha=0.25, lw=0)
    axes[0].stairs(found["spectra"][k], libraries.WALLS, baseline=None, color=f"C{k}", lw=1.5, label=name)
    low, median, high = np.percentile([draws[key] for key in mocks.RATES], [2.5, 50, 97.5], axis=1)
    axes[1].errorbar(np.arange(4) + 0.2 * k - 0.1, median, (median - low, high - median), fmt="o", c=f"C{k}")
    axes[1].plot(np.arange(4) + 0.2 * k - 0.1, np.log10(found["rates"][k]), "k_", ms=10)
axes[0].set(xlabel="wavelength (Å)", ylabel=r"$L_\nu$ (erg s$^{-1}$ Hz$^{-1}$)", yscale="log", ylim=(1e24, 3e29))
axes[0].legend(loc="lower right")
axes[1].set_xticks(range(4), ["He II", "O II", "He I", "H I"])
axes[1].set(xlabel="segment", ylabel="log photons per second");

# %% [markdown]
# Steps and dashes are the truth. Bands and bars hold 95% of a fit with a free spectrum, to lines with the noise of
# [the mocks](cue_5_3_mocks.ipynb), and with the emulator's error included.

# %%
true = found["rates"].sum(1)
rates = np.array([np.percentile(10 ** draws["log_qion"].astype(float), [16, 50, 84]) for draws in fits])
miss = 100 * np.abs(rates[:, 1] / true - 1).max()
apart = (rates[0, 1] - rates[1, 1]) / np.hypot(*np.ptp(rates, axis=1) / 2)
quote(".1f", q_miss=miss, q_ratio=true[0] / true[1])
quote(".0f", q_apart=apart, binaries_snr=snr_halpha)
judge("verdict_fig_12", miss < 5 and apart > 3, "a larger miss")
rows = dict(zip(models, np.column_stack([true, rates]) / 1e54, strict=True))
table(rows, ["true Q(H), 10⁵⁴/s", "16%", "median", "84%"])

# %% [markdown]
# At S/N = {glue:text}`binaries_snr` in Hα, Q(H) is recovered within {glue:text}`q_miss`%. BPASS has
# {glue:text}`q_ratio` times Padova's, and the two fits are {glue:text}`q_apart`σ apart. But that only tells the models
# apart if you know the star-formation rate from elsewhere.
#
# ## The Bayes factor
#
# The harder question is whether the *shape* tells. We fit each mock with each model's shape held fixed, and with the
# gas and the normalisation free. A Bayes factor of 100 is called decisive.

# %%
factors = found["log_bayes_factors"]
fig, ax = plt.subplots()
for k, name in enumerate(models):
    ax.plot(np.repeat(snrs, n_draws) * 1.04 ** (2 * k - 1), factors[k].ravel(), ".", c=f"C{k}", alpha=0.5)
    ax.plot(snrs, np.median(factors[k], axis=1), c=f"C{k}", label=f"the truth is {name}")
ax.axhline(np.log(100), c="0.5", ls="--", label="decisive")
ax.set(xscale="log", yscale="symlog", xlabel=r"S/N of H$\alpha$", ylabel="ln Bayes factor for the true model")
ax.legend()

decisive = [snr for snr, row in zip(snrs, np.median(factors, axis=2).T, strict=True) if row.min() > np.log(100)]
quote(decisive_snr=f"from S/N = {decisive[0]}" if decisive else "at no S/N that we tried")

# %% [markdown]
# Dots are draws of the noise. For both truths, the median factor is decisive {glue:text}`decisive_snr`, of the values
# tried. That rests on knowing the history, the metallicity and the abundance pattern exactly, and on faint lines that
# few real spectra reach.
#
# ## Try this
#
# Fit the BPASS mock with `source="padova"`, whose age is free. Can a younger single population pass for binaries?
