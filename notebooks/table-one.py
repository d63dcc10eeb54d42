# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Table I
#
# **Question.** Do the numbers in Table I of Nadal and Rau follow from their formula?
#
# **Answer.** Yes, to every printed digit, once two slips in our copy of (26) and (27) are repaired.
# Whether the formula is the capacity is another matter: [beyond two outputs it is
# not](true-capacity.ipynb).

# %% tags=["parameters"]
largest_q_out = 1_000_000  # how far to follow the formula
ranges = {"largest_q_out": (7, 1_000_000_000)}

# %% tags=["setup"]
import numpy as np

from memcap.book import (
    COLOURS,
    NADAL_RAU,
    Claims,
    check_ranges,
    label,
    mark_rerun,
    new_figure,
    say,
    show,
    table,
    values,
)
from memcap.potts import published_capacity

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), largest_q_out=1_000_000)
claims = Claims(NADAL_RAU)

# %% [markdown]
# ## The table
#
# Table I lists the load $\alpha = p / N(Q-1)$ that [the published formula](replica-result.ipynb)
# gives at zero stability, for several numbers of outputs $Q'$. To read it: a perceptron with 100
# DNA letters as input has $N(Q-1) = 300$, so with three classes the table allows it
# $2.320 \times 300 = 696$ random patterns.
#
# The printed values are data. Ours come from `published_capacity`, which evaluates the repaired
# (26).

# %%
published_loads = {2: 2.000, 3: 2.320, 4: 2.546, 5: 2.714, 6: 2.844, np.inf: 3.850}
computed_loads = published_capacity(list(published_loads))
is_match = computed_loads.round(3) == list(published_loads.values())

table(
    {
        "$Q'$": published_loads.keys(),
        "load in Table I": [f"{load:.3f}" for load in published_loads.values()],
        "by formula (26)": [f"{load:.9f}" for load in computed_loads],
        "same digits": is_match,
    }
)

# %% tags=["hide-input"]
claims.test(
    "nr-table-1",
    where="Table I",
    statement="Table I lists the values of formula (26), for 2 to 6 outputs and for infinitely "
    "many.",
    paper=", ".join(f"{load:.3f}" for load in published_loads.values()) + ".",
    ours=f"The repaired formula gives {', '.join(f'{load:.4f}' for load in computed_loads)}. Of "
    f"these, {is_match.sum()} of {len(is_match)} round to the printed values. Beyond two outputs "
    "they are lower bounds on the capacity.",
    criterion="Each value of the repaired (26) rounds to the printed one.",
    holds=is_match.all(),
)

# %% [markdown]
# This agreement is the best evidence that the slips in (26) and (27) came after the calculation.
# The authors computed with the right expressions.
#
# ## The information content
#
# A count of patterns is not a fair way to compare perceptrons with different numbers of outputs.
# With more outputs each label is worth more, $\ln Q'$ nats (a nat is $1/\ln 2$ bits), but there are
# also more couplings to hold it. Dividing the information in $p$ labels by the $N(Q-1)(Q'-1)$ free
# couplings gives
#
# $$
# i(Q') = \frac{\alpha(Q') \ln Q'}{Q' - 1}. \tag{30}
# $$


# %%
def compute_information(load, q_out):
    """Return the information (30), in nats per free coupling."""
    return load * np.log(q_out) / (q_out - 1)


q_out_grid = np.unique(np.geomspace(2, largest_q_out, 200).round())
information = compute_information(published_capacity(q_out_grid), q_out_grid)
values(
    {
        "nats per coupling by the published formula, at Q' = 2": information[0],
        f"at Q' = {largest_q_out:,}": information[-1],
    }
)

# %% tags=["hide-input"]
figure, axes = new_figure()
axes.semilogx(q_out_grid, information)
listed_q_out = np.array(list(published_loads)[:-1])
listed_information = [compute_information(published_loads[q_out], q_out) for q_out in listed_q_out]
axes.plot(listed_q_out, listed_information, "o", color="black")
label(
    axes,
    "from Table I",
    listed_q_out[1],
    compute_information(computed_loads[1], listed_q_out[1]),
    "black",
)
label_index = len(q_out_grid) // 4
label(
    axes,
    "from formula (26)",
    q_out_grid[label_index],
    information[label_index],
    COLOURS[0],
    "above right",
)
axes.set(xlabel="output states $Q'$", ylabel="nats per free coupling", ylim=(0, None))
show(
    figure,
    caption="**By the published formula, two outputs use their couplings best.** The information "
    f"(30) starts at {information[0]:.3f} nats, or {information[0] / np.log(2):.0f} bits, per "
    "coupling.",
    alt="Information per coupling against the number of outputs on a logarithmic axis. It falls "
    "steadily from about 1.4 nats at two outputs.",
)

# %% [markdown]
# The fall to zero is a direct consequence of the last row of the table. If $\alpha$ is bounded,
# (30) must vanish like $\ln Q' / Q'$, and the paper concludes that it does. The verdict on that
# [waits for the true capacity](true-capacity.ipynb).
#
# ## Exercises
#
# **1. How far away is infinity?** Find the smallest $Q'$ at which the formula is within 10% and 1%
# of its limit.

# %% [markdown] tags=["solution"]
# *Solution.* The formula rises steadily with $Q'$, so we list it and take the first value that is
# close enough. To guess the result, look at [the fraction $K$ in (26)](replica-result.ipynb). Its
# limit is $-1/2H_0$, and where $H_0$ is not small, the next term is $1/Q'H_0^2$. So the gap should
# close roughly as $1/Q'$, and ten times closer should take about ten times as many outputs.

# %% tags=["solution"]
q_out_values = np.arange(2, 3000)
relative_gaps = 1 - published_capacity(q_out_values) / published_capacity(np.inf)
q_out_within_10_percent = q_out_values[relative_gaps <= 0.1][0]
q_out_within_1_percent = q_out_values[relative_gaps <= 0.01][0]
say(
    f"The formula is within 10% of its limit from {q_out_within_10_percent} outputs on, and within "
    f"1% from {q_out_within_1_percent}, which is "
    f"{q_out_within_1_percent / q_out_within_10_percent:.0f} times as many."
)

# %% [markdown] tags=["solution"]
# Table I stops at six outputs, so its last row is a long way from the rest.

# %% [markdown]
# **2. Proteins.** The paper's example predicts one of 3 structures from a window of amino acids,
# with $Q = 20$. For a window of 13, how many examples with *random* labels does the formula allow?
# What follows for a study that fits 300 real examples perfectly?

# %% [markdown] tags=["solution"]
# *Solution.* The window has $N = 13$ sites, so $N(Q-1) = 13 \times 19 = 247$. By (24), the number
# of patterns is that times the load for $Q' = 3$.

# %% tags=["solution"]
patterns_per_unit_load = 13 * (20 - 1)
say(
    f"The formula allows {published_capacity(3) * patterns_per_unit_load:.0f} random examples. The "
    f"study's 300 are a load of {300 / patterns_per_unit_load:.2f}, against "
    f"{published_capacity(3):.2f}."
)

# %% [markdown] tags=["solution"]
# So the perceptron would have fitted nearly any labels, and the fit is no evidence that it has
# found a rule. Only examples that it has not seen can show that. [A later
# chapter](real-data.ipynb) tries this on real proteins.
