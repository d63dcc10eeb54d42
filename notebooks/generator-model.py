# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The generator model
#
# **Question.** Stowe describes a second way to recall, in which activity spreads outwards from one
# neuron. He does not go on to use it. Does it find a network's memories?
#
# **Answer.** It finds most of the patterns in a lightly loaded Hebbian network. In a random network
# it finds a share that shrinks quickly with size. Fewer and fewer starts end on a fixed point, and
# there are only two starts for each neuron, against exponentially many memories.

# %% tags=["parameters"]
seed = 2012
networks = 150  # networks behind each point
ranges = {"networks": (2, 5000)}

# %% tags=["setup"]
import numpy as np
from scipy.spatial.distance import cdist

from memcap.book import (
    COLOURS,
    STOWE,
    Claims,
    check_ranges,
    dots,
    draw_signs,
    mark_rerun,
    new_figure,
    show,
    values,
)
from memcap.hopfield import count_memories, hebb, is_fixed, random_matrices, settle
from memcap.stats import mean

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=2012, networks=150)
claims = Claims(STOWE)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## What the paper says, and what we add
#
# The description takes a few sentences, and credits the model to Kak.
#
# | The paper says | Our reading adds |
# | --- | --- |
# | $T = B + B^t$, with $B$ lower triangular. | The neurons are numbered in the order in which they become active. |
# | Activity starts from one neuron and spreads as $B$ determines. | The first neuron is clamped to $+1$ or $-1$. Each next one takes the sign of its field from those already set, and keeps it. |
# | The order depends on the proximity of the neurons. | It is the order of distance from the first neuron. |
# | Among five neurons, activity from 1 goes to 2, 3, 4, 5, and from 3 it goes to 4, 2, 1, 5. | The figure is missing from our copy. Points at 0, 1, 2, 2.5 and 5 on a line give both orders. |
#
# Row $k$ of $B$ holds the weights from the neurons before $k$. So $B$ is exactly the part of the
# network that is in use while the activity spreads. We store one pattern in five neurons with the
# Hebb rule, and start from neuron 1 and from neuron 3.


# %%
def sort_neurons_by_distance(positions):
    """Return an array whose row i lists the neurons by their distance from neuron i."""
    distances = cdist(positions, positions)
    return distances.argsort(axis=1, kind="stable")


def generate_states(T, orders, initial_sign=1):
    """Return a state for each row of `orders`, clamping its first neuron to `initial_sign`."""
    runs = np.arange(len(orders))
    x = np.zeros(orders.shape, int)  # (run, neuron)
    x[runs, orders[:, 0]] = initial_sign
    for step in range(1, len(T)):
        neurons = orders[:, step]
        # Neurons not yet reached are zero, so this uses only the weights in a row of B.
        fields = np.sum(T[neurons] * x, axis=1)
        x[runs, neurons] = np.where(fields >= 0, 1, -1)
    return x


pattern = np.array([1, -1, 1, 1, -1])
all_orders = sort_neurons_by_distance([[0], [1], [2], [2.5], [5]])
orders = all_orders[[0, 2]]  # from neurons 1 and 3
final_states = generate_states(hebb([pattern]), orders)
values({"the stored pattern": pattern})
for order, final_state in zip(orders, final_states, strict=True):
    values({f"the state generated in the order {order + 1}": final_state})

# %% tags=["hide-input"]
figure, panels = new_figure(1, 2, height=3.0)
for axes, activation_order, state in zip(panels, orders, final_states, strict=True):
    is_active = np.argsort(activation_order) <= np.arange(5)[:, None]
    draw_signs(axes, is_active * state, f"from neuron {activation_order[0] + 1}")
    axes.set_xticks(np.arange(5) + 0.5, range(1, 6))
    axes.set_yticks(np.arange(5) + 0.5, range(5))
    axes.set(xlabel="neuron", ylabel="step")
    axes.tick_params(length=0)
show(
    figure,
    caption="**Two orders, one memory.** Each row is a step, and a blank square is a neuron that "
    "has not yet been reached. Blue is $+1$ and orange is $-1$.",
    alt="Two five by five grids that fill in row by row, one from the left and one from the "
    "middle. Their last rows are the same pattern.",
)
first_order_text, third_order_text = (
    "-".join(map(str, activation_order + 1)) for activation_order in orders
)
claims.untestable(
    "stowe-orders",
    where="the first Figure 1",
    statement="In the pictured network of five neurons, activity spreads in the order 1-2-3-4-5 "
    "from neuron 1, and 3-4-2-1-5 from neuron 3.",
    reason="The figure that gives the distances between the neurons is missing from our copy. "
    f"Five points on a line can give {first_order_text} and {third_order_text}.",
)

# %% [markdown]
# Nothing guarantees that the result is a memory. An early neuron chooses its sign before it has
# heard from the later ones, and may regret it.
#
# ## What share of the memories can be generated?
#
# We scatter the neurons at random in a square, start from each in turn with either sign, and see
# which fixed points come out. For Hebbian networks we also count the stored patterns among them.


# %%
def generate_from_every_start(T):
    """Return the states generated from each first neuron and each sign, of shape (2n, n)."""
    orders = sort_neurons_by_distance(rng.random((len(T), 2)))
    signs = np.repeat([1, -1], len(T))
    return generate_states(T, np.vstack([orders, orders]), signs)


def compute_coverage(matrices, generated_states):
    """Return, for each network, the proportion of its fixed points in `generated_states`.

    `matrices` has the shape (networks, n, n), and `generated_states` (networks, starts, n).
    """
    fixed_masks = is_fixed(matrices, generated_states)  # (network, start)
    found_counts = []
    for states, is_fixed_point in zip(generated_states, fixed_masks, strict=True):
        distinct_points = np.unique(states[is_fixed_point], axis=0)
        found_counts.append(len(distinct_points))
    return np.array(found_counts) / count_memories(matrices, rule="all")


sizes = [6, 10, 14, 18, 22]
network_types = ["Hebb, 3 patterns", "random"]
coverage = np.zeros((len(network_types), len(sizes), networks))  # proportions of the fixed points
success_rates = np.zeros_like(coverage)  # proportions of the starts
for column, n in enumerate(sizes):
    patterns = rng.choice([-1, 1], (networks, 3, n))
    hebb_weights = hebb(patterns)
    random_weights = random_matrices(networks, n, rng=rng)
    for row, matrices in enumerate([hebb_weights, random_weights]):
        generated_states = np.array([generate_from_every_start(T) for T in matrices])
        coverage[row, column] = compute_coverage(matrices, generated_states)
        success_rates[row, column] = is_fixed(matrices, generated_states).mean(axis=1)

# For the largest Hebbian networks, measure the recall of the stored patterns.
generated_states = np.array([generate_from_every_start(T) for T in hebb_weights])
is_match = patterns @ generated_states.mT == sizes[-1]  # (network, pattern, start)
is_generated = is_match.any(axis=2)  # (network, pattern)
recall = mean(is_generated.mean(axis=1))
random_coverage = mean(coverage[1, -1])
values(
    {
        f"share of three Hebbian patterns that are generated, with {sizes[-1]} neurons": recall,
        "share of the fixed points of a random network of that size": random_coverage,
    }
)

# %% tags=["hide-input"]
figure, panels = new_figure(1, 2, height=3.6, sharey=True)
titles = ["fixed points generated", "starts that give a fixed point"]
for axes, title, proportions in zip(panels, titles, [coverage, success_rates], strict=True):
    for network_type, points, colour, marker in zip(
        network_types, mean(proportions), COLOURS, "os", strict=False
    ):
        dots(axes, sizes, points, colour, f"{marker}-", label=network_type)
    axes.set(title=title, xlabel="neurons $n$", xticks=sizes, ylim=(0, 1.03))
panels[0].set_ylabel("share")
figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
show(
    figure,
    caption=f"**The generator in taught and in random networks.** The mean of {networks:,} "
    "networks, with its standard error. Both panels count every fixed point, chosen or not.",
    alt="Two panels of shares against the number of neurons, each with a curve for Hebbian "
    "networks and one for random networks.",
)
claims.test(
    "stowe-generator",
    where="The General Model",
    statement="In the generator variant of the Hopfield model, memories are recalled by activity "
    "that “starts from one single neuron and then spreads”.",
    paper="Described, and not run.",
    ours=f"In our reading of that model, a Hebbian network of {sizes[-1]} neurons generates "
    f"{recall:%} of its three stored patterns, from {2 * sizes[-1]} starts.",
    criterion="It generates most of the stored patterns. A recall that ignored the weights would "
    "almost never give one.",
    holds=recall.above(0.5),
)

# %% [markdown]
# In a Hebbian network, the first few neurons happen to agree with one pattern more than with the
# others. That pattern then dominates the field of the next neuron, and its lead grows. A random
# network has no such pattern to lock on to.
#
# ## Exercises
#
# **1. One pattern.** Show that if the Hebb rule stores a single pattern, the generator returns it
# or its inverse, in any order.

# %% [markdown] tags=["solution"]
# *Solution.* With one pattern $x^1$, the weights are $T_{ij} = x^1_i x^1_j$. The first neuron is
# clamped, and agrees either with the pattern or with its inverse. Both have the same weights, so
# say that it agrees with the pattern.
#
# Now suppose that the $k$ neurons set so far all agree with it. The next neuron $i$ has the field
# $\sum_j x^1_i x^1_j \, x^1_j = k x^1_i$, since each of them adds the same term. That is not zero,
# and has the sign of $x^1_i$, so this neuron agrees too. By induction they all do. Nothing in the
# argument used the order, which is why the two grids above end in the same row.

# %% [markdown]
# **2. Second thoughts.** Let the full network settle after the generator has run. What share of a
# random network's fixed points is reached then, at ten neurons?

# %% [markdown] tags=["solution"]
# *Solution.* Settling leaves a fixed point where it is, and carries every other state to one. So
# nothing that was found is lost, and each start that failed gets a second chance. To see the gain,
# we count before and after, on the same networks and the same starts.

# %% tags=["solution"]
matrices = random_matrices(networks, 10, rng=rng)
generated_states = np.array([generate_from_every_start(T) for T in matrices])
settled_states = np.array(
    [settle(T, states, rng=rng) for T, states in zip(matrices, generated_states, strict=True)]
)
coverage_before = compute_coverage(matrices, generated_states)
coverage_after = compute_coverage(matrices, settled_states)
mean_before = mean(coverage_before)
values(
    {
        "share of a random network's fixed points that are generated, at ten neurons": mean_before,
        "share reached after settling": mean(coverage_after),
        "the gain": mean(coverage_after - coverage_before),
    }
)

# %% [markdown] tags=["solution"]
# Every start now ends on a fixed point, so what is still missed is missed because starts end on the
# same ones. Nor can settling rescue a large network. There are only $2n$ starts, against
# [exponentially many fixed points](exact-law.ipynb#larger-networks).
