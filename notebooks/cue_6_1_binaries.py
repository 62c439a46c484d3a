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
snrs = [1, 3, 10, 30, 100, 300]  # tiny: [1, 100]

# %% tags=["hide-input"]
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
options = mocks.LIKELIHOODS["all lines"] | {"samples": 500, "seed": seed}
segments = cue.ionizing.photon_rates(found["theta"], found["log_qion"])
fits = [cue.fit(mocks.observe(lines, snr_halpha, rng), **options).samples for lines in found["lines"]]

wave = np.geomspace(100, 911, 400)
fig, axes = plt.subplots(1, 2, width_ratios=(3, 2))
for k, (name, draws) in enumerate(zip(models, fits, strict=True)):
    spectra = cue.ionizing.power_law(np.column_stack([draws[key] for key in NAMES[:7]]), wave, draws["log_qion"])
    axes[0].fill_between(wave, *np.percentile(spectra, [2.5, 97.5], axis=0), color=f"C{k}", alpha=0.25, lw=0)
    axes[0].stairs(found["spectra"][k], libraries.WALLS, baseline=None, color=f"C{k}", lw=1.5, label=name)
    low, median, high = np.percentile([draws[key] for key in mocks.RATES], [2.5, 50, 97.5], axis=1)
    axes[1].errorbar(np.arange(4) + 0.2 * k - 0.1, median, (median - low, high - median), fmt="o", c=f"C{k}")
    axes[1].plot(np.arange(4) + 0.2 * k - 0.1, np.log10(segments[k]), "k_", ms=10)
axes[0].set(xlabel="wavelength (Å)", ylabel=r"$L_\nu$ (erg s$^{-1}$ Hz$^{-1}$)", yscale="log", ylim=(1e24, 3e29))
axes[0].legend(loc="lower right")
axes[1].set_xticks(range(4), ["He II", "O II", "He I", "H I"])
axes[1].set(xlabel="segment", ylabel="log photons per second");

# %% [markdown]
# Steps and dashes are the truth. Bands and bars hold 95% of a fit with a free spectrum, to lines with the noise of
# [the mocks](cue_5_3_mocks.ipynb), and with the emulator's error included.

# %% tags=["hide-input"]
true = segments.sum(1)
rates = np.array([np.percentile(10 ** draws["log_qion"].astype(float), [16, 50, 84]) for draws in fits])
miss = 100 * np.abs(rates[:, 1] / true - 1).max()
apart = (rates[0, 1] - rates[1, 1]) / np.hypot(*np.ptp(rates, axis=1) / 2)
quote(".1f", q_miss=miss, q_ratio=true[0] / true[1])
quote(".0f", q_apart=apart, binaries_snr=snr_halpha)
judge("verdict_fig_12", miss < 5 and apart > 3, "starlight pumps the Balmer lines")
emu = cue.Emulator()
pumped = found["lines"][:, cue.lines.HBETA] / emu.lines(found["theta"], "Hbeta", found["log_qion"])[:, 0] - 1
quote(".0f", pumped_bpass=100 * pumped[0], pumped_padova=100 * pumped[1])
rows = dict(zip(models, np.column_stack([true, rates]) / 1e54, strict=True))
table(rows, ["true Q(H), 10⁵⁴/s", "16%", "median", "84%"])

# %% [markdown]
# At S/N = {glue:text}`binaries_snr` in Hα, Q(H) is recovered within {glue:text}`q_miss`%. BPASS has
# {glue:text}`q_ratio` times Padova's, and the two fits are {glue:text}`q_apart`σ apart. But that only tells the models
# apart if you know the star-formation rate from elsewhere.
#
# The miss is the power law's. Starlight in the Lyman lines excites hydrogen, and so adds to the Balmer lines; a fit
# that has too little of that light takes them for recombinations. Cloudy's Hβ is {glue:text}`pumped_bpass`% above the
# power law's for BPASS, and {glue:text}`pumped_padova`% for Padova, whose coarse spectrum does not resolve the stars'
# own Lyman absorption.
#
# ## The Bayes factor
#
# The harder question is whether the *shape* tells. We fit each mock with each model's shape held fixed, and with the
# gas and the normalisation free. A Bayes factor of 100 is called decisive. On the left, the fit has all the lines. On
# the right it is guarded against [the power law's errors](cue_3_3_bursts.ipynb): it leaves out the resonant and
# UV-sensitive lines, as the defaults do, and allows the other lines 5%.

# %%
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, case in zip(axes, mocks.LIKELIHOODS, strict=True):
    for k, name in enumerate(models):
        ax.plot(np.repeat(snrs, n_draws) * 1.05 ** (2 * k - 1), found[case][k].ravel(), ".", c=f"C{k}", alpha=0.5)
        ax.plot(snrs, np.median(found[case][k], axis=1), c=f"C{k}", label=f"the truth is {name}")
    ax.axhline(np.log(100), c="0.5", ls="--", label="decisive")
    ax.set(xscale="log", yscale="symlog", xlabel=r"S/N of H$\alpha$", title=case)
axes[0].set_ylabel("ln Bayes factor for the true model")
axes[1].legend(loc="lower right");

# %% tags=["hide-input"]
rows = {}
for case in mocks.LIKELIHOODS:
    decisive = np.median(found[case], axis=2) > np.log(100)
    rows[case] = [f"from S/N {snrs[row.argmax()]}" if row.any() else "never" for row in decisive]
quote(decisive_snr=" for BPASS, and ".join(rows["guarded"]) + " for Padova")
table(rows, [f"decisive for {name}" for name in models])

# %% [markdown]
# Dots are draws of the noise, and the table goes by their median. With all the lines, the factor can point the wrong
# way: a few lines that neither power law predicts outvote the rest. Guarded, it is decisive
# {glue:text}`decisive_snr`. Even that rests on knowing the history, the metallicity and the abundance pattern, and on
# faint lines that few real spectra reach.
#
# ## Try this
#
# Fit the BPASS mock with `source="padova"`, whose age is free. Can a younger single population pass for binaries?
