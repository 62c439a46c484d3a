# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Quick start
#
# This page predicts the spectrum of a nebula, then goes the other way and fits one.
#
# ## Predict
#
# Name the parameters that you care about; the others take their defaults. Lines come in erg/s.

# %%
import matplotlib.pyplot as plt
import numpy as np

import cue

plt.style.use(cue.plots.STYLE)
emu = cue.Emulator()
emu.lines({"gas_logz": -0.7, "gas_logu": -2.2}, ["Halpha", "[OIII]5007", "[OII]3727"], log_qion=53)

# %% [markdown]
# Values broadcast, so a sequence of models is one call. Here is a classic: the strong oxygen lines against
# metallicity. They rise with the abundance, then fall as the oxygen cools the gas.

# %%
logz, logu = np.linspace(-2.2, 0.5, 200), np.array([[-3.5], [-2.5], [-1.5]])
hbeta, oxygen = emu.lines({"gas_logz": logz, "gas_logu": logu}, ["Hbeta", "[OII]3727+[OIII]4959,5007"]).T

fig, ax = plt.subplots()
ax.plot(8.71 + logz, np.log10(oxygen / hbeta), label=[f"log U = {u}" for u in logu[:, 0]])
ax.set(xlabel="12 + log O/H in the gas", ylabel=r"$\log R_{23}$")
ax.legend();

# %% [markdown]
# ## Use your own source
#
# Any ionizing spectrum becomes seven parameters. This one is a blackbody of 80,000 K.

# %%
wave = np.geomspace(10, 2000, 2000)
source = cue.fit_power_law(wave, 1e36 / wave**3 / np.expm1(1.4388e8 / (wave * 80000)))
theta = [*source.parameters, -2.0, 2.0, -1.5, -0.5, -0.3]  # then log U, log n, [O/H], [N/O] and [C/O]

wave = np.linspace(1000, 12000, 5000)
fig, ax = plt.subplots()
ax.plot(wave, emu.continuum(theta, wave, source.log_qion))
ax.set(xlabel="vacuum wavelength (Å)", ylabel=r"nebular $L_\nu$ (erg s$^{-1}$ Hz$^{-1}$)");

# %% [markdown]
# Two-photon emission makes the ultraviolet hump, and recombination the Balmer and Paschen jumps.
#
# ## Fit
#
# The package has an example table. On the command line, `cue example` prints it, and `cue fit` fits it.

# %%
catalogue = cue.read_lines(cue.parameters.PACKAGE_DATA / "example.csv")
result = cue.fit(catalogue[0])
cue.plots.corner(result, ["oh_gas", "log_no_gas", "mean_logu", "av"]);

# %% [markdown]
# [Fit your own galaxy](fit_your_own_galaxy.ipynb) goes through a fit step by step.
