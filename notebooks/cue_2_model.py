# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The model and its parameters
#
# *Li et al. (2024), section 2 and Table 1.* What nebula does Cue describe?
#
# A point source sits inside a spherical shell of gas. The shell starts at $R = 10^{19}$ cm, has a constant hydrogen
# density $n_{\rm H}$, and goes on until the ionizing photons are used up. It holds no grains, but its refractory
# elements are depleted as if it did. Five numbers describe the gas, and seven the source.

# %% tags=["parameters"]
seed = 0
n_spectra = 30

# %%
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book import RUNS
from cue.book.pages import judge, quote, table, use_style
from cue.parameters import EDGES, PAPER_RANGE, PARAMETERS, TRAINED_RANGE
from cue.training import archive, design

use_style()
emu = cue.Emulator()
ranges = [[f"{low:g} to {high:.3g}" for low, high in bounds.T] for bounds in (PAPER_RANGE, TRAINED_RANGE)]
rows = {p.name: (p.meaning, paper, ours, p.default) for p, paper, ours in zip(PARAMETERS, *ranges, strict=True)}
table(rows, ["meaning", "paper's range", "trained range", "default"])

# %% [markdown]
# The paper's range is the default prior of a fit. We follow the published code where Table 1 differs from it: the
# first ratio goes down to −1, which AGN need, and N/O comes before C/O, both as logarithms.
#
# ## The source
#
# The ionizing spectrum is a power law $F_\nu \propto \lambda^\alpha$ in each of four segments, cut at the ionization
# edges of He$^+$, O$^+$ and He$^0$. Four slopes and three luminosity ratios fix its shape. The segments need not meet,
# and real stellar spectra do jump there.

# %%
wave = np.geomspace(100, 2000, 1500)
rows = 2 * np.random.default_rng(seed).choice(3000, n_spectra)
fig, axes = plt.subplots(1, 2, sharey=True)
for ax, parity, title in zip(axes, (0, 1), ("anywhere in the range", "shaped like real sources"), strict=True):
    ax.loglog(wave, cue.ionizing.power_law(design.design("train")[rows + parity], wave, 49).T, c=f"C{parity}", lw=0.6)
    ax.set(xlabel="wavelength (Å)", title=title, ylim=(1e16, 1e26))
    ax.set_xticks([100, *EDGES[1:].round(), 2000], ["100", "228", "353", "504", "912", "2000"])
    ax.minorticks_off()
axes[0].set_ylabel(r"$L_\nu$ (erg s$^{-1}$ Hz$^{-1}$) for $Q({\rm H}) = 10^{49}$ s$^{-1}$");

# %% [markdown]
# Half of our Cloudy runs are of each kind.
#
# ## The ionization parameter
#
# The source's rate of ionizing photons, $Q({\rm H})$, enters through
#
# $$U = \frac{Q({\rm H})}{4\pi R^2\, n_{\rm H}\, c}.$$
#
# This is the value at the inner face. When $U$ is high and the gas is thin, the shell grows far beyond $R$, and most
# of it sees a weaker field. The lines respond to the average over the volume, $\langle U\rangle$.

# %%
logu, logn = np.linspace(-4, -1, 100), np.array([1, 2, 3, 4])
fig, ax = plt.subplots()
ax.plot(logu, emu.mean_logu({"gas_logu": logu[:, None], "gas_logn": logn}), label=[f"log n = {n}" for n in logn])
ax.set(xlabel="log U at the inner face", ylabel=r"$\log\langle U\rangle$ over the volume")
ax.legend()
quote(".1f", thick_mean_logu=emu.mean_logu({"gas_logu": -1, "gas_logn": 1}))

# %% [markdown]
# At $\log U = -1$ and $n_{\rm H} = 10$ cm$^{-3}$, the mean is only {glue:text}`thick_mean_logu`. So a fit often knows
# `mean_logu` better than `gas_logu`. Compare `mean_logu` with values from plane-parallel grids.
#
# ## The abundances
#
# All metals scale with oxygen, but for nitrogen and carbon, which have their own parameters. Helium rises slowly with
# the metallicity. The solar values and the depletions are those of Dopita et al. (2000). More metals cool the gas,
# and that is what most line ratios measure.

# %%
runs = archive.read(RUNS, "fast")[1].usable("train")
logz = np.linspace(-2.2, 0.5, 100)
fig, ax = plt.subplots()
ax.plot(runs.theta[:, 9], runs.te[:, 0], ".", c="0.75", ms=2, label="Cloudy's runs, H$^+$")
ax.plot(logz, emu.temperatures({"gas_logz": logz}), label=[f"default source, {ion}" for ion in ("H⁺", "O⁺", "O⁺⁺")])
ax.set(xlabel="[O/H]", ylabel="electron temperature (K)", ylim=(0, 32000))
ax.legend(loc="upper right");

# %% tags=["hide-input"]
covered = ((runs.theta.min(0) - PAPER_RANGE[0] < 0.05) & (PAPER_RANGE[1] - runs.theta.max(0) < 0.05)).sum()
quote("d", parameters_covered=covered)
judge("verdict_table_1", covered == len(PARAMETERS), "our runs do not span them all")

# %% [markdown]
# The spread at one metallicity comes mostly from the hardness of the source, which the fitter must therefore
# marginalise or know.
#
# ## Try this
#
# Plot the temperature for `ionspec_index4` from −1 to 6, at `gas_logz = -1`. How large a change in metallicity would
# move it as far?
