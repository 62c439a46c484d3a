# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A galaxy as many clouds
#
# *Lebouteiller et al. (2025), section 2, Figs 1 and 2 and Table 1.* How many clouds should stand for a galaxy, and how
# would you know?
#
# A fibre collects the light of many H II regions, of different ages, densities and metallicities. Each line comes
# mostly from the regions that emit it best, so no single cloud need match them all. One remedy is to add a second
# cloud. Another is to let the clouds follow a distribution $\Phi$, and to fit the few numbers that describe it:
#
# $$L = \int \Phi(U)\,\Phi(n)\,\Phi(t)\,\Phi(Z)\; L_{\rm cloud}(U, n, t, Z)\; d\log U\, d\log n\, d\log t\, d\log Z.$$
#
# These are *locally optimally emitting clouds* (LOC). In the paper, each $\Phi$ is a power law $10^{\alpha p}$ in the
# logarithm $p$ of its parameter, between two bounds. In our integral every cloud absorbs the same rate of ionizing
# photons, so $\Phi$ is the share of the galaxy's photons, and nearly that of its Hα.

# %% tags=["parameters"]
rerun = False
seed = 0
n_mocks = 200  # tiny: 2
samples = 100  # tiny: 50

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book.eco import fits, models
from cue.book.eco.figures import TITLES
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored

use_style()

# %%
rng = np.random.default_rng(seed)
logu = -np.log10(rng.uniform(1e2, 1e4, 150))  # a slope of -1, from -4 to -2
sketches = {  # log U, log n, log age and the share of each cloud
    "1c1s": ([-3], [2], [6.6], [1]),
    "1c2s": ([-3.4, -2.3], [1.5, 2.7], [6.6, 6.6], [0.7, 0.3]),
    "2c1s": ([-3.4, -2.3], [1.5, 2.7], [7, 6.2], [0.7, 0.3]),
    "loc": (logu, rng.uniform(1, 3, 150), rng.uniform(6.2, 7, 150), [0.015] * 150),
}
fig, axes = plt.subplots(1, 4, sharex=True, sharey=True, figsize=(7.5, 2.6))
for ax, (name, (u, n, age, share)) in zip(axes, sketches.items(), strict=True):
    dots = ax.scatter(u, n, 700 * np.array(share), age, vmin=6.1, vmax=7.1)
    ax.set(title=TITLES[name], xlabel="log U", xlim=(-4.3, -1.7), ylim=(0.6, 3.4))
axes[0].set_ylabel(TITLES["gas_logn"])
fig.colorbar(dots, label=TITLES["log_age"]);

# %% tags=["hide-input"]
counts = {name: len(models.free_parameters(name)) for name in ("1c1s", "1c2s", "2c1s", "loc_gas", "loc")}
quote(architecture_sizes=f"{counts['1c1s']}, {counts['2c1s']} and {counts['loc']}")
judge("verdict_architectures", [counts[k] for k in ("1c1s", "2c1s", "loc")] == [4, 8, 12], "we count 2C1S's split too")
table({"free parameters": list(counts.values())}, [TITLES[name] for name in counts])

# %% [markdown]
# A dot is a cloud, and its area its share of the photons. In 1C2S, one cluster lights two sectors of gas; in 2C1S, each
# cloud has its own cluster and metallicity. The counts leave out the normalisation, and have N/O and C/O tied to O/H.
#
# ## Choosing among them (Fig. 2)
#
# The paper asks three questions in turn, and `cue.compare` gives the answers as a table.
#
# | Step | Question | Measure | If not |
# |---|---|---|---|
# | 1 | Could a galaxy be like this? | your prior odds | *implausible* |
# | 2 | Is the model likely to produce these data? | the evidence $Z$, against the best model's | *disfavoured* |
# | 3 | Does the fit match the data? | the posterior predictive p-value, `ppp` | *underfits* |
#
# A model that *overfits* only needs more data, and stays. Our `ppp` is near 0 for a poor fit; the paper's runs the
# other way. As a test, here is a galaxy that is half dense, highly ionized gas and half diffuse gas.

# %%
lines = ["[OII]3727", "[NeIII]3869", "[OIII]4363", "Hbeta", "[OIII]5007", "[OI]6300", "[NII]6584", "[SII]6716"]
lines += ["[SII]6731", "[ArIV]4711", "[ArIV]4740", "[SIII]9069"]
shape = cue.sources.family("bpass").shape(6.5, -0.6)
phases = [[*shape, -1.5, 3.9, -0.6, -0.5, -0.3], [*shape, -3.7, 1, -0.6, -0.5, -0.3]]
flux = cue.Emulator().lines(phases, lines, 0).sum(0)
galaxy = cue.Observation("two phases", lines, rng.normal(flux, 0.03 * flux), 0.03 * flux)

choices = {"source": "bpass", "dereddened": True, "element_scales": False, "samples": 200, "seed": seed}
choices["priors"] = {"gas_logno": "tied", "gas_logco": "tied"}
verdicts = cue.compare({model: cue.fit(galaxy, model=model, **choices) for model in ("1c1s", "1c2s", "loc")})

# %% tags=["hide-input"]
best = verdicts["model"][np.argmax(verdicts["probability"])]
quote(tree_choice=TITLES[best])
judge("verdict_tree", best == "1c2s", "it picks another")
table({TITLES[row["model"]]: list(row)[1:] for row in verdicts}, verdicts.colnames[1:])

# %% [markdown]
# The evidence picks {glue:text}`tree_choice`.
#
# ## Are the intervals honest?
#
# We draw {glue:text}`eco_n_mocks` mocks from each architecture's prior, with the six lines of the ECO fits, and fit
# them in the same way as the galaxies. A 68% interval should hold the truth for 68% of them, give or take
# {glue:text}`eco_mock_noise`%.

# %%
names = ["1c2s", "2c1s", "loc"]
ranks = stored("eco_mocks", fits.recoveries, rerun, models=names, mocks=n_mocks, samples=samples, seed=seed)
covered = {TITLES[name]: 100 * (np.abs(ranks[name] - 0.5) < 0.34).mean(0) for name in names}
quote(".0f", eco_n_mocks=n_mocks, eco_mock_noise=100 * np.sqrt(0.68 * 0.32 / n_mocks))
columns = ["least (%)", "most (%)", "average O/H", "average U", "average n", "average age"]
table({name: [share.min(), share.max(), *share[-4:]] for name, share in covered.items()}, columns, digits=0)

# %% [markdown]
# The first two columns are over all the parameters.
#
# ## Try this
#
# Bring the two phases closer together in log U and log n. At what contrast does one cloud become good enough?
