# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When to distrust a fit
#
# *Li et al. (2024), section 6.3.* No galaxy is one sphere of even gas. Which numbers survive that, and will the fit
# warn you?
#
# We take Cloudy test runs that resemble H II regions, and break one assumption at a time. The leak is Cloudy's own
# cloud, cut short. The mixtures add a second cloud from the emulator: diffuse gas has $\log U = -4$ and 3 atoms per
# cm³, and clumps have $10^5$. We then fit one cloud with the default settings, to the lines of the example table.

# %% tags=["parameters"]
rerun = False
seed = 0
n_clouds = 8  # tiny: 1
samples = 200  # tiny: 50

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from cue.book import misfits
from cue.book.pages import quote, table, use_style
from cue.book.stored import stored
from cue.inference.diagnostics import POOR_FIT
from cue.plots import SYMBOLS

use_style()

# %%
found = dict(stored("misfits", misfits.shifts, rerun, clouds=n_clouds, samples=samples, seed=seed))
control = found.pop("as modelled")
shifts = {case: (values - control)[:, :-1] for case, values in found.items()}

fig, axes = plt.subplots(1, len(misfits.SHIFTED), sharey=True, figsize=(7.5, 3))
for k, (ax, name) in enumerate(zip(axes, misfits.SHIFTED, strict=True)):
    ax.axvline(0, c="0.7", lw=0.8)
    for case, values in shifts.items():
        ax.plot(values[:, k], [case] * len(values), "o", c="C0", alpha=0.5)
    ax.set_title(SYMBOLS[name])
axes[0].invert_yaxis()
fig.supxlabel("shift of the fitted median (dex)", size="medium");

# %% tags=["hide-input"]
flagged = {case: 100 * np.mean(values[:, -1] < POOR_FIT) for case, values in found.items()}
quote(".0f", flagged=np.mean(list(flagged.values())), n_misfit_clouds=len(control))
quote(".2f", worst_oxygen=max(abs(np.median(values[:, 0])) for values in shifts.values()))
rows = {case: [*np.median(values, axis=0), f"{flagged[case]:.0f}"] for case, values in shifts.items()}
table(rows, [*misfits.SHIFTED, "flagged poor_fit (%)"])

# %% [markdown]
# A dot is one of {glue:text}`n_misfit_clouds` clouds, against the fit to the same cloud unbroken; the table has the
# medians. O/H moves by up to {glue:text}`worst_oxygen` dex, and that toward the mixture's mean. **Only
# {glue:text}`flagged`% of these fits are flagged.** A free spectrum and free gas can imitate most things, so a good
# `ppp` does not show that the model is right.
#
# ## What follows for your fit
#
# - **Read the parameters as effective values.** In a mixture, U and the density are averages, weighted by whichever
#   lines you measured. If diagnostics of different ions disagree, [fit several clouds](eco_2_architectures.ipynb).
# - **Q(H) counts the photons that the gas absorbed.** Those that leak, or that dust takes first, are not in it.
# - **A hard spectrum is not proof of a hard source.** The model has no shocks, so it explains their [O I] and [S II]
#   with hard photons. Line widths can tell; fluxes cannot.
# - **Old stars are out of range.** Their light is mostly beyond 912 Å, where
#   [the power law fails](cue_3_3_bursts.ipynb).
# - **At S/N 100, the model's error rules.** See [the mocks](cue_5_3_mocks.ipynb), and keep the default
#   allowance.
#
# [Accuracy and limits](../manual/limits.md) lists all the assumptions.
#
# ## Try this
#
# Add a case of your own to `cue.book.misfits`, such as a tenth of the photons from an AGN. Is it flagged?
