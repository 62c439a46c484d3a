# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The ECO galaxies, and how we fit them
#
# *Lebouteiller et al. (2025), section 3.* What are the data, and how do we get thousands of posteriors in minutes?
#
# ECO is a volume-limited survey of nearby galaxies, so most of its members are dwarfs (Moffett et al. 2015). We use its
# SDSS fibre fluxes from the MPA-JHU catalogue, as dereddened and classified by Polimera et al. (2022). Three things in
# that table need care:
#
# - The dereddening set Hα/Hβ to 2.86, so the two lines are one measurement. We fit Hα, and no dust.
# - The [N II] doublet was tied. We fit 6584 alone.
# - [O II] falls at the spectrum's blue end. We keep it where both members are positive, and their sum is over 3σ and
#   under ten times Hβ.
#
# Every fit has Hα, [O III] 5007, [N II] 6584 and [O I] 6300. As in the paper, we add the two [S II] lines, or nothing,
# or [O II].

# %% tags=["parameters"]
rerun = False
seed = 0
samples = 200  # tiny: 50
n_galaxies = None  # tiny: 2
n_variants = 200  # tiny: 2
n_checked = 20  # tiny: 1

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from cue.book.eco import fits, sample
from cue.book.eco.figures import TITLES
from cue.book.eco.summaries import AVERAGES
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored

use_style()
galaxies = stored("eco_sample", sample.describe, rerun)
quote("d", eco_galaxies=int(galaxies["galaxies"]), eco_with_oii=int(galaxies["with [O II]"]), eco_variants=n_variants)
judge("verdict_sample", galaxies["galaxies"] == 2052, "another selection")

# %% [markdown]
# That leaves {glue:text}`eco_galaxies` star-forming galaxies, {glue:text}`eco_with_oii` of them with [O II].
#
# ## Our models are not the paper's
#
# The priors span the paper's grid, with N/O and C/O tied to O/H (Nicholls et al. 2017). The clouds differ:
#
# | | The paper | Here |
# |---|---|---|
# | grains | Orion-like, with PAHs | **none** |
# | stars | BPASS at the gas's metallicity | **BPASS at two metallicities only**; MIST serves as a check |
# | the cloud ends at | an electron fraction of 0.01 | 0.1, which lowers [O I] |
# | oxygen in grains | 0.11 dex | 0.22 dex; all our values are for the gas |
# | the model's own error | not stated | 5% of each line, and the emulator's error |
#
# Our cloud is a sphere, whose thin gas sees a diluted field. So we compare the paper's U with the average over the
# volume, $\langle U\rangle$, and show the value at the inner face beside it.
#
# ## One bank for all
#
# The galaxies share a prior. So `sampler="bank"` predicts a large sample of it once, and weights that by each galaxy's
# likelihood. Where too few draws survive, Sequential Monte Carlo moves them on. This cell holds every fit of this part
# of the book; the variants are fitted to a random {glue:text}`eco_variants` galaxies.

# %%
runs = fits.store(fits.MAIN, rerun, galaxies=n_galaxies, samples=samples, seed=seed)
runs |= fits.store(fits.VARIANTS, rerun, galaxies=n_variants, samples=samples, seed=seed)
quote(".1f", eco_minutes=runs["loc", "sii"]["seconds"] / 60)
columns = ["galaxies", "seconds", "fewest effective samples"]
rows = {
    f"{TITLES[model]}; {TITLES[lines]}": [len(run["rows"]), run["seconds"], run["effective_samples"].min()]
    for (model, lines), run in runs.items()
}
table({name: np.array(row, float) for name, row in rows.items()}, columns, digits=0)

# %% [markdown]
# The times are for two cores, and include building the bank. The twelve-parameter model with [S II]
# takes {glue:text}`eco_minutes` minutes for the whole sample.
#
# ## Against dynesty
#
# Nested sampling shares only the likelihood with the bank. Here are the posterior medians of both, with their 68%
# intervals, for the first {glue:text}`eco_checked` galaxies.

# %%
check = stored("eco_dynesty", fits.against_dynesty, rerun, galaxies=n_checked, samples=samples, seed=seed)
fig, axes = plt.subplots(1, 4, figsize=(7.5, 2.4))
for k, (ax, name) in enumerate(zip(axes, AVERAGES, strict=True)):
    x, y = check["dynesty"][:, k], check["bank"][:, k]
    ax.errorbar(x[:, 1], y[:, 1], np.diff(y).T, np.diff(x).T, ".", elinewidth=0.4)
    ax.axline((x[0, 1], x[0, 1]), slope=1, c="0.5", lw=0.8)
    ax.set(title=TITLES[name], xlabel="dynesty")
axes[0].set_ylabel("bank");

# %% tags=["hide-input"]
widths = {name: (check[name][..., 2] - check[name][..., 0]) / 2 for name in ("bank", "dynesty")}
shifts = (check["bank"][..., 1] - check["dynesty"][..., 1]) / widths["dynesty"]
gaps = check["bank, evidence"][:, 0] - check["dynesty, evidence"][:, 0]
sizes = {"galaxies": n_checked, "samples": samples, "seed": seed + 1}
again = stored("eco_reseeded", fits.survey, rerun, model="loc", line_set="sii", **sizes)
quote("d", eco_checked=n_checked)
quote(".2f", eco_shift=np.sqrt(np.mean(shifts**2)), eco_width=np.median(widths["bank"] / widths["dynesty"]))
quote(".2f", eco_gap=gaps.mean(), eco_gap_scatter=gaps.std())
quote(".2f", eco_own_scatter=np.std(again["log_evidence"] - check["bank, evidence"][:, 0]) / np.sqrt(2))

# %% [markdown]
# The medians differ by {glue:text}`eco_shift` of an interval's half width (root mean square), and the bank's intervals
# are typically {glue:text}`eco_width` times as wide as dynesty's. The two ln Z differ by {glue:text}`eco_gap` on
# average, with a scatter of {glue:text}`eco_gap_scatter`. The bank's own scatter from seed to seed is
# {glue:text}`eco_own_scatter`, so the rest is dynesty's.
#
# ## Try this
#
# Fit a catalogue of your own in the same way:
#
# ```bash
# cue fit galaxies.csv -o out --model loc --sampler bank --samples 200 \
#     --prior gas_logno=tied:0 --prior gas_logco=tied:0
# ```
