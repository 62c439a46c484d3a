# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Ionizing sources as power laws
#
# *Li et al. (2024), sections 3.1 and 3.2 and Fig. 1.* Can seven numbers stand for any source?
#
# Gas does not see the details of a spectrum. It counts the photons that can ionize each ion, and is heated by the
# energy that they have to spare. So a description that keeps the photon rate and the luminosity between the main
# ionization edges keeps most of what matters.
#
# BPASS, BC03, the post-AGB stars and the Pop III stars below are published libraries. **MIST, Padova, PARSEC and Geneva
# were synthesized for this project** from isochrones and hot-star spectra, and are not the FSPS spectra of the paper.
# AGN are power laws. As in the paper, we keep populations under 25 Myr whose ionizing luminosity is over $10^{-1.5}$ of
# that from 912 to 7000 Å.

# %% tags=["parameters"]
rerun = False
max_log_age = 7.4
min_r_ionizing = -1.5

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book import libraries
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored
from cue.training.design import design

use_style()

# %%
found = stored("libraries", libraries.survey, rerun, max_log_age=max_log_age, min_r_ionizing=min_r_ionizing)
wave = np.geomspace(1, 912, 3000)
spectra = cue.ionizing.power_law(design("train")[:4000:2], wave)
trained = np.percentile(libraries.binned(wave, spectra), [0, 100], axis=0)

fig, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 4.6))
for ax, names in zip(axes, (["bpass", "mist", "padova"], ["post_agb", "pop3", "agn"]), strict=True):
    for name in names:
        low, median, high = found[f"{name}, envelope"]
        ax.fill_between(libraries.CENTRES, low, high, alpha=0.25, lw=0)
        ax.semilogy(libraries.CENTRES, median, label=name)
    ax.plot(libraries.CENTRES, trained.T, "k:", lw=1)[0].set_label("training range")
    ax.set(xlabel="wavelength (Å)", ylim=(1e-8, 30))
    ax.legend(loc="lower right")
axes[0].set_ylabel(r"$\lambda L_\lambda / L_{\rm ionizing}$");

# %% [markdown]
# Lines are medians, and bands the full range. Sources differ most below 228 Å, where stars are all but dark and an AGN
# is not. That is why He II lines say so much about the source.
#
# ## The fit
#
# In each segment, $F_\nu = A\lambda^\alpha$. The paper's Eq. 3 fits the logarithm of the flux, with a penalty for
# missing the photon rate. Our default chooses $A$ and $\alpha$ to keep the photon rate and the luminosity instead. Here
# are both, for BPASS at 3 Myr and Z = 0.002.

# %%
wave, lnu = found["wave"], found["bpass at 3 Myr"].astype(float)
fig, ax = plt.subplots()
ax.semilogy(wave, lnu, c="0.6", lw=0.8, label="BPASS")
for method, label in (("moments", "our default"), ("paper", "Eq. 3")):
    fit = cue.fit_power_law(wave, lnu, method, warn=False)
    ax.plot(wave, cue.ionizing.power_law(fit.parameters, wave, fit.log_qion), label=label)
ax.set(xlabel="wavelength (Å)", ylabel=r"$L_\nu$ ($L_\odot$ Hz$^{-1}$ $M_\odot^{-1}$)", xlim=(60, 1000))
ax.set_ylim(1e-9 * lnu.max(), 3 * lnu.max())
ax.legend(loc="lower right");

# %% tags=["hide-input"]
rows = {name: found[name] for name in cue.sources.families()}
counts, inside, ours, theirs = np.transpose(list(rows.values()))
quote(".0f", sources_in_range=np.average(inside, weights=counts))
quote(".2f", miss_ours=ours.max(), miss_paper=theirs.max())
judge("verdict_sources", np.average(inside, weights=counts) > 95, "our libraries are not the paper's")
table({name: (f"{n:.0f}", *rest) for name, (n, *rest) in rows.items()}, ["spectra", "in range (%)", "default", "Eq. 3"])

# %% [markdown]
# The last two columns are the worst miss in any segment's photon rate, in dex: {glue:text}`miss_ours` by default, and
# {glue:text}`miss_paper` with Eq. 3, where a long, faint tail outvotes the few points that hold the photons. In all,
# {glue:text}`sources_in_range`% of the spectra lie inside the emulator's range; the families of the fitter use the
# nearest shape for the rest. Neither fit follows the far tail below 100 Å, so take care with [Ne V] from stars.
#
# ## Try this
#
# Fit blackbodies from 30,000 to 200,000 K, and look at `.in_range`. Where does the range end, and in which parameter?
