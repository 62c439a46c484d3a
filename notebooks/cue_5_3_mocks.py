# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can a fit recover the truth?
#
# *Li et al. (2024), section 5.3, Appendix A, and Figs 10, 11, A1 and A2.* Given the lines of a known nebula, does the
# fit find it?
#
# A test on the emulator's own predictions would prove little. So each truth here is **Cloudy, run on a real spectrum**
# in random gas, and corrected from the fast deck to the paper's as in training. The power law's errors and the
# network's are then both in the test. The sources are single bursts (BPASS as published, and MIST and Padova as
# synthesized for this project), post-AGB stars, and power laws for AGN.
#
# We observe the paper's lines from 1250 to 12000 Å. Each has the signal-to-noise ratio that it has in
# [our stand-in galaxy](cue_5_fisher.ipynb), scaled to that of Hα. That is generous: even the weakest line gets 6% of
# Hα's. A line below 0.0001 of Hβ has the noise that it would have at that level. The fits use `preset="paper"`.

# %% tags=["parameters"]
rerun = False
seed = 0
n_mocks = 200  # tiny: 2
n_guarded = 100  # tiny: 2
samples = 200  # tiny: 50

# %%
import numpy as np

import cue
from cue.book import figures, mocks
from cue.book.pages import judge, quote, table, use_style
from cue.book.stored import stored
from cue.parameters import NAMES
from cue.plots import line_title

use_style()
TITLES = {"ssp": "stars", "post_agb": "post-AGB", "agn": "AGN"}
sizes = {"mocks": n_mocks, "samples": samples, "seed": seed}
found = {source: stored(f"mocks_{source}", mocks.recover, rerun, source=source, **sizes) for source in TITLES}
quote("d", n_mocks_each=min(len(each["truth"]) for each in found.values()), n_mock_lines=len(mocks.MOCK_LINES))

# %% [markdown]
# There are {glue:text}`n_mocks_each` mocks of each source, with {glue:text}`n_mock_lines` lines. `n_mocks = 1000` gives
# the paper's size, and runs Cloudy for those that are missing.
#
# ## One mock (Fig. 10)
#
# The first is a burst of 2.2 Myr at a twentieth of the solar metallicity, with S/N = 10 in Hα. This cell fits it with
# dynesty. Orange marks the truth; for the shape, that is the power-law fit to the true spectrum.

# %%
seen = mocks.observe(found["ssp"]["first"], 10, np.random.default_rng(seed), "a burst of 2.2 Myr")
result = cue.fit(seen, preset="paper", sampler="dynesty", samples=samples, seed=seed)
truth = dict(zip(NAMES, found["ssp"]["truth"][0], strict=False))
cue.plots.corner(result, truths=truth);

# %% tags=["hide-input"]
inside = sum(abs(np.mean(result.samples[name] < value) - 0.5) < 0.477 for name, value in truth.items())
quote("d", within_two_sigma=inside)
judge("verdict_fig_10", inside >= 11, "fewer")

# %% [markdown]
# {glue:text}`within_two_sigma` of the twelve truths lie within 2σ.
#
# ## Stars (Fig. 11)
#
# Each dot is a posterior's median, with its 68% interval. First the gas, then the photon rates of the four segments,
# then their slopes.

# %%
GAS, SLOPES = NAMES[7:], NAMES[:4]
figures.recoveries(found["ssp"], GAS);

# %%
figures.recoveries(found["ssp"], mocks.RATES);

# %%
figures.recoveries(found["ssp"], SLOPES);

# %% [markdown]
# ## Post-AGB stars and AGN (Figs A1 and A2)

# %%
figures.recoveries(found["post_agb"], (*GAS, mocks.RATES[0]), "post-AGB");

# %%
figures.recoveries(found["agn"], (*GAS, mocks.RATES[0]), "AGN");

# %% [markdown]
# ## In numbers
#
# A cell is the bias ± the scatter in dex (the median offset, and half its 68% range), then the percentage of 68%
# intervals that hold the truth.

# %% tags=["hide-input"]
def scored(names, fits=found, cases=mocks.CASES):
    form = "{:+z.2f}±{:.2f}\N{NO-BREAK SPACE}({:.0f})"
    rows = {
        f"{title}, {case}": [form.format(*cell) for cell in mocks.scores(fits[key], case, names).T]
        for key, title in TITLES.items()
        for case in cases
    }
    return table(rows, names)


scored(GAS)

# %%
scored((*mocks.RATES, "ionspec_index4"))

# %% tags=["hide-input"]
def close(source, case):
    return 100 * (np.abs(mocks.offsets(found[source], case, GAS)) < 0.2).mean(0)


stars, others = close("ssp", "S/N 10"), min(close(source, "S/N 10").min() for source in ("post_agb", "agn"))
quote(".0f", gas_least=stars.min(), gas_most=stars.max(), gas_others=others)
quote(".0f", gas_tied=close("ssp", "S/N 10, tied").min())
quote(gas_worst=GAS[stars.argmin()])
judge("verdict_fig_11_gas", stars.min() > 68, "fewer of them")
judge("verdict_appendix", others > 68, "fewer of them")

low = 100 * (mocks.offsets(found["ssp"], "S/N 100", mocks.RATES[:1]) < 0).mean()
rates, slopes = (mocks.scores(found["ssp"], "S/N 10", names)[1].max() for names in (mocks.RATES[1:], SLOPES))
quote(".0f", heii_low=low, slope_scatter=slopes)
quote(".2f", rate_scatter=rates)
agrees = rates < 0.2 and slopes > 2 and abs(low - 60) < 15
judge("verdict_fig_11_source", agrees, "Q(He II) is low more often, with our noise")
for case, name in (("S/N 10", "10"), ("S/N 100", "100"), ("S/N 100 + emulator", "emulator")):
    quote(".0f", **{f"cover_{name}": mocks.scores(found["ssp"], case, GAS)[2].mean()})
    quote(".0f", **{f"cover_agn_{name}": mocks.scores(found["agn"], case, GAS)[2].mean()})

# %% [markdown]
# **The gas.** For stars at S/N 10, each gas parameter is within 0.2 dex in {glue:text}`gas_least` to
# {glue:text}`gas_most`% of the mocks, with {glue:text}`gas_worst` the worst. For the other sources it is at least
# {glue:text}`gas_others`%. The paper's fits have one advantage: they know that the luminosity is that of one model
# cloud, which fixes $U n_{\rm H}$. Ours leave it free, as for a galaxy. Keeping only our draws that obey that tie
# raises the lowest share to {glue:text}`gas_tied`%.
#
# **The source.** At S/N 10 the three redder photon rates scatter by at most {glue:text}`rate_scatter` dex, and the
# slopes by up to {glue:text}`slope_scatter`. At S/N 100 the fit has too few He II photons for {glue:text}`heii_low`% of
# the stars; the paper finds 60%. Most stars make too few to show in the lines. The posterior is then the prior below an
# upper limit, and the prior reaches ten dex down, so its median is low. How often depends on the noise of the faint
# lines, which is our own.
#
# **The intervals.** For the gas around stars they cover {glue:text}`cover_10`% at S/N 10, but only
# {glue:text}`cover_100`% at S/N 100, where the model's errors are larger than the noise. The offsets there are small,
# but the intervals are smaller still. Adding the emulator's error only brings it to {glue:text}`cover_emulator`%, and
# for AGN from {glue:text}`cover_agn_100`% to {glue:text}`cover_agn_emulator`%. These are the lines
# that the fits of stars most often miss by 3σ, at S/N 10:

# %%
missed = 100 * found["ssp"]["S/N 10, missed"]
worst = np.argsort(-missed)[:6]
table({"mocks (%)": missed[worst]}, [line_title(mocks.MOCK_LINES[line]) for line in worst], digits=0)

# %% [markdown]
# ## With the fitter's defaults
#
# The worst of those lines follow the light beyond 912 Å, which [the power law gets wrong](cue_3_3_bursts.ipynb). That
# holds for an AGN too, whose light does not end at 2000 Å. So we fit the first mocks again, without the resonant and
# the [UV-sensitive lines](../manual/fitting.md), and then with all the defaults, which add an allowance of 5% and free
# the other elements.

# %%
sizes |= {"mocks": n_guarded, "guarded": True}
guarded = {source: stored(f"guarded_{source}", mocks.recover, rerun, source=source, **sizes) for source in TITLES}
scored(GAS, guarded, mocks.GUARDED_CASES)

# %% tags=["hide-input"]
fewer, default, _ = ([mocks.scores(guarded[key], case, GAS) for key in TITLES] for case in mocks.GUARDED_CASES)
quote("d", n_guarded_each=n_guarded)
quote(".0f", cover_fewer=fewer[0][2].mean(), cover_agn_fewer=fewer[2][2].mean(), cover_default=default[0][2].mean())
quote(".0f", cover_least=np.min(default, axis=(0, 2))[2])
quote(".2f", bias_most=np.abs(default).max(axis=(0, 2))[0])

# %% [markdown]
# Over {glue:text}`n_guarded_each` mocks of each source, leaving those lines out takes the coverage at S/N 100 to
# {glue:text}`cover_fewer`% for stars and {glue:text}`cover_agn_fewer`% for AGN. The defaults give
# {glue:text}`cover_default`% for stars. At that S/N their least coverage, of any gas parameter and source, is
# {glue:text}`cover_least`%, and their largest bias {glue:text}`bias_most` dex: distrust an interval narrower than that.
# Keep `preset="paper"` for comparing with the paper.
#
# Where does the bias in log U come from? The lines leave the source's shape partly open, so its prior has a say. To
# test that, we tell each fit of an AGN its true shape.

# %%
known = stored("true_shape", mocks.with_true_shape, rerun, source="agn", mocks=n_guarded, samples=samples, seed=seed)
shapes = {"free shape": (guarded["agn"], "S/N 100, defaults"), "true shape": (known, "true shape")}
rows = {name: mocks.scores(*fits, ["gas_logu"])[:, 0] / [1, 1, 100] for name, fits in shapes.items()}
table(rows, ["bias in log U (dex)", "scatter (dex)", "share covered"])

# %% [markdown]
# The true shape removes the bias, and brings the coverage much nearer to 68%. If you know what lights your nebula,
# say so with `source`.
#
# ## Try this
#
# Refit the first mock at S/N 100 with `preset="paper"`, and then with the defaults and `dereddened=True`. Which
# posterior would you publish?
