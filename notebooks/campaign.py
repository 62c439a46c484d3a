# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What a Cloudy run buys
#
# The published Cue learnt from two million Cloudy runs. A core makes a few hundred in an hour. How many does an
# emulator need, and how do we compare?

# %% tags=["parameters"]
rerun = False
seed = 0
steps = 6000  # tiny: 40
n_tests = 200
n_pairs = 400  # tiny: 12

# %%
import matplotlib.pyplot as plt
import numpy as np

import cue
from cue.book import peer, studies
from cue.book.pages import quote, table, use_style
from cue.book.stored import stored
from cue.training import accuracy

use_style()
emu = cue.Emulator()
trials = stored("experiments", studies.experiments, rerun, shares=[0.125, 0.25, 0.5, 1], steps=steps, seed=seed)

# %% [markdown]
# ## The learning curve
#
# Each point is one small network, trained on fast-deck runs and scored on the validation rows: a tenth of the
# training design, here only those inside the paper's range. Test runs steer no choice.

# %%
slopes = np.polyfit(np.log(trials["sizes"]), np.log(trials["curve"]), 1)[0]
fig, ax = plt.subplots()
ax.loglog(trials["sizes"], trials["curve"], "o-", label=["median", "90th percentile"])
ax.set(xlabel="training runs", ylabel="line error (%)")
ax.set_xticks(trials["sizes"], trials["sizes"])
ax.set_yticks([0.5, 1, 2, 5, 10], ["0.5", "1", "2", "5", "10"])
ax.minorticks_off()
ax.legend()
quote(".2f", slope_median=slopes[0], slope_tail=slopes[1])

# %% [markdown]
# The median falls as the number of runs to the power {glue:text}`slope_median`, and the 90th percentile to the power
# {glue:text}`slope_tail`. These networks are smaller than the shipped one, and train for less long, so their errors are
# larger. Only the last point includes the extra hard sources that are described below.
#
# ## What each idea bought
#
# Each row adds one idea to the row above. Errors are in percent.

# %%
ideas = {
    "the twelve raw parameters as inputs": trials["raw inputs"],
    "inputs that carry the physics": trials["physical inputs"],
    "little weight on faint lines": trials["curve"][-1],
    "the mean of three networks": trials["ensemble"],
}
table(ideas, ["median", "90th percentile"])

# %% [markdown]
# The other idea is to learn from a cheap deck. Here is how far its lines lie from those of the paper's deck, over the
# pairs inside the paper's range. Each pair is corrected by the others.

# %%
decks = stored("decks", studies.decks, rerun, pairs=n_pairs)
quote(".1f", deck_saving=decks["seconds"][1] / decks["seconds"][0])
stages = {
    "the fast deck": decks["raw"],
    "less each line's median difference": decks["shifted"],
    "corrected by Gaussian processes": decks["corrected"],
}
table(stages, ["median", "90th percentile"])

# %% [markdown]
# A run of the paper's deck typically takes {glue:text}`deck_saving` times as long as a fast one. The last row is the
# price of that saving: an error that more fast runs cannot lower.

# %% [markdown]
# ## Where to put the next runs
#
# Start from a quarter of the runs, and add another quarter: the next rows of the design, or those of the remaining
# runs on which three networks disagree most, or first those with a *hard* source, which sends over 1% of its ionizing
# photons beyond the He II edge. Only such sources light up lines like [Ne IV].

# %%
choices = dict(zip(["plain design", "by disagreement", "hard sources first"], trials["sampling"], strict=True))
table(choices, ["median", "90th percentile", "hard sources: median", "hard sources: 90th percentile"])

# %% [markdown]
# This is one trial, with one seed. The campaign follows the plain design, and from row 6000 on it gives every third
# cloud a hard source.
#
# ## Beside the published Cue
#
# Both are scored on the same paper-deck test runs, inside the paper's range. **The published Cue's figures include
# the small differences between its Cloudy set-up and ours**, so they overstate its error on its own runs.

# %% tags=["hide-input"]
published = stored("published_cue", peer.published_accuracy, rerun, tests=n_tests)
ours = accuracy.score_emulator(emu, studies.test_runs()[:n_tests])
wide = studies.test_runs("wide")
added = accuracy.score_emulator(emu, wide)
ratios = [added[key] / ours[key] for key in ours]
needed = emu.weights.provenance["fast_runs"] * np.max(
    [(published[key] / 2 / ours[key]) ** (1 / slope) for key, slope in zip(ours, slopes, strict=False)]
)
quote("d", n_compared=n_tests, n_wide=len(wide))
quote(".2f", wide_least=min(ratios), wide_most=max(ratios))
halves = [accuracy.score_emulator(emu, half) for half in (wide[: len(wide) // 2], wide[len(wide) // 2 :])]
worst = [max(half[key] / ours[key] for key in ours) for half in halves]
quote(".2f", wide_first=worst[0], wide_second=worst[1])
quote(",.0f", runs_needed=round(needed, -3))
table(
    {
        "published Cue": {key: float(value) for key, value in published.items()},
        "ours": ours,
        "ours, in the range that we add": added,
    }
)

# %% [markdown]
# The first two rows use {glue:text}`n_compared` test runs. The last uses {glue:text}`n_wide` with log U or log n
# outside the paper's range, where the errors are {glue:text}`wide_least` to {glue:text}`wide_most` times as large. So
# few runs give only a rough 90th percentile: the largest of those ratios is {glue:text}`wide_first` in the first half
# of them, and {glue:text}`wide_second` in the second, which was run after the first had been scored.
#
# If the learning curve holds, both line errors would be half the published Cue's with about {glue:text}`runs_needed`
# fast runs. We have not measured such a curve for the continuum, where our lead is smaller.
#
# ## Try this
#
# Add runs of your own with `cue campaign`, retrain, and rerun this notebook. [Retraining](../manual/retraining.md)
# says how.
