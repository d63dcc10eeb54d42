# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Figures 1 and 2
#
# **Question.** How does Nadal and Rau's formula depend on the number of outputs, and on the margin
# that we demand?
#
# **Answer.** It rises with the number of outputs and levels off, and it falls quickly with the
# margin. The paper's two figures are missing from the text we worked from, so we redraw them from
# their captions. [A later chapter](true-capacity.ipynb) corrects both.

# %% tags=["parameters"]
largest_q_out = 30  # the right-hand edge of Figure 1
largest_kappa = 3.0  # the right-hand edge of Figure 2
ranges = {"largest_q_out": (4, 1000), "largest_kappa": (0.1, 20.0)}

# %% tags=["setup"]
import numpy as np
from scipy.optimize import brentq

from memcap.book import (
    COLOURS,
    GREY,
    NADAL_RAU,
    Claims,
    check_ranges,
    label,
    mark_rerun,
    new_figure,
    show,
    table,
    values,
)
from memcap.potts import published_capacity

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), largest_q_out=30, largest_kappa=3.0)
claims = Claims(NADAL_RAU)

# %% [markdown]
# ## Figure 1: more outputs
#
# The load $\alpha$ counts inequalities per free coupling. If the inequalities were unrelated, the
# capacity would be 2 for any number of outputs, as for an ordinary perceptron. But the $Q' - 1$
# inequalities of one pattern all contain the label's field. Raising that one field helps against
# every rival at once, so they are easier to satisfy together, and $\alpha$ rises above 2.

# %%
q_out_grid = np.arange(2, largest_q_out + 1)
loads = published_capacity(q_out_grid)
limit = published_capacity(np.inf)
values({f"load by the published formula, at Q' = {largest_q_out}": loads[-1], "as Q' grows": limit})

# %% tags=["hide-input"]
figure, axes = new_figure()
axes.plot(q_out_grid, loads, "o-" if largest_q_out <= 60 else "-", linewidth=1)
axes.axhline(limit, color=GREY, linestyle="--", linewidth=1)
axes.axhline(loads[0], color=GREY, linestyle=":", linewidth=1)
label(axes, f"limit (29): {limit:.3f}", q_out_grid[-1], limit, side="above left")
label(axes, "unrelated inequalities", q_out_grid[-1], loads[0], side="above left")
middle_index = len(q_out_grid) // 2
label(
    axes, "formula (26)", q_out_grid[middle_index], loads[middle_index], COLOURS[0], "below right"
)
axes.set(xlabel="output states $Q'$", ylabel=r"load $\alpha$", ylim=(1.8, 4.1))
show(
    figure,
    caption="**Figure 1 of Nadal and Rau, redrawn.** The published formula at zero stability. At "
    f"$Q' = {largest_q_out}$ it has reached {loads[-1] / limit:.1%} of its limit.",
    alt="The published load rises from 2 at two outputs, ever more slowly, below a dashed "
    "line at 3.85.",
)

# %% [markdown]
# ## Figure 2: a wider margin
#
# At the largest load the labels win by a hair, and the least noise upsets them. Demanding a
# stability $\kappa$ buys [recall from noisy inputs](signal-to-noise.ipynb), at a cost in patterns.
# For scale, the gap between two fields has a standard deviation of $\sqrt{2}$ in these units.

# %%
kappas = np.linspace(0, largest_kappa, 61)
q_out_values = np.array([2, 3, 4])
curves = published_capacity(q_out_values[:, None], kappas)  # (outputs, kappas)
remaining_fractions = published_capacity(q_out_values, 1.0) / curves[:, 0]
values({"share of the load left at kappa = 1, for 2, 3 and 4 outputs": remaining_fractions})

# %% tags=["hide-input"]
figure, axes = new_figure()
for plotted_q_out, curve, style in zip(
    q_out_values[::-1], curves[::-1], [":", "--", "-"], strict=True
):
    axes.plot(
        kappas, curve, style, color=COLOURS[plotted_q_out - 2], label=f"$Q' = {plotted_q_out}$"
    )
axes.legend()
axes.set(
    xlabel=r"stability $\kappa$", ylabel=r"load $\alpha$", ylim=(0, None), xlim=(0, largest_kappa)
)

show(
    figure,
    caption="**Figure 2 of Nadal and Rau, redrawn.** The published formula against the stability. "
    f"Asking for $\\kappa = 1$ leaves {remaining_fractions.min():.0%} to "
    f"{remaining_fractions.max():.0%} of the load.",
    alt="Three curves of load against stability, for two, three and four outputs. All fall, "
    "and more outputs always lie higher.",
)
claims.untestable(
    "nr-figure-points",
    where="Figures 1 and 2",
    statement="The curves of capacity against the number of outputs, and against the margin, as "
    "drawn in the paper.",
    reason="The text we worked from has the captions but not the drawings.",
)

# %% [markdown]
# ## Exercises
#
# **1. A very wide margin.** For large $\kappa$ every rival is in violation, by about $\kappa$. Use
# the [sector sum](replica-result.ipynb) to show that $\alpha \approx Q' / \kappa^2$, and check it.

# %% [markdown] tags=["solution"]
# *Solution.* The fields $u$ are of size 1, so beside a large $\kappa$ they hardly matter. All
# $k = Q' - 1$ rivals are in violation, each by $g_{s'} \approx \kappa$. The bracket of (xxviii) is
# then
#
# $$
# k\kappa^2 - \frac{(k\kappa)^2}{k + 1} = \frac{k\kappa^2}{k + 1} = \frac{k\kappa^2}{Q'}.
# $$
#
# That equals $k/\alpha$, so $\alpha \kappa^2$ should approach $Q'$.

# %% tags=["solution"]
rows = []
for large_kappa in (3, 10, 30):
    rows.append([large_kappa, *(published_capacity(q_out_values, large_kappa) * large_kappa**2)])
table([r"$\kappa$", r"$\alpha \kappa^2$ at $Q' = 2$", "$Q' = 3$", "$Q' = 4$"], rows)

# %% [markdown] tags=["solution"]
# Each column rises towards its $Q'$. Doubling a wide margin costs three quarters of the patterns.

# %% [markdown]
# **2. Spend half the load on a margin.** For each curve of Figure 2, find the stability at which
# the load has halved.

# %% [markdown] tags=["solution"]
# *Solution.* The load falls steadily with $\kappa$, so each curve crosses half of its height just
# once. We give a root finder the load less that half, and a range in which it changes sign.


# %% tags=["solution"]
def find_halving_stability(q_out):
    """Return the kappa at which the published capacity is half of its value at kappa = 0."""
    half_load = published_capacity(q_out) / 2

    def compute_excess_load(kappa):
        return published_capacity(q_out, kappa) - half_load

    return brentq(compute_excess_load, 0, 5)


halving_stabilities = [find_halving_stability(q_out) for q_out in q_out_values]
table({"$Q'$": q_out_values, "stability at which the load has halved": halving_stabilities})

# %% [markdown] tags=["solution"]
# The gap between two fields has a standard deviation of $\sqrt2$. So with any of these numbers of
# outputs, a margin of only about half a standard deviation costs half of the patterns.
