# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The experiment, solved
#
# **Question.** Stowe tried a tiny share of all the matrices of weight 1. What would he have found
# if he had tried them all?
#
# **Answer.** Symmetry makes that possible in seconds. He would have found a *champion* with 126
# memories, in which every neuron opposes every other. His experiment gives exactly 38 in 18% of
# runs, and only two kinds of matrix hold that many. Weight 1 stands out because of a few such
# rare kinds. A typical matrix of weight 1 is hardly special.

# %% tags=["parameters"]
seed = 2012
matrices = 100_000  # matrices in one experiment
record = 38  # the count to look into
largest_n = 22  # the largest network whose fixed points are counted
ranges = {"matrices": (1000, 10_000_000), "record": (28, 126), "largest_n": (20, 40)}

# %% tags=["setup"]
import itertools
from collections import Counter

import numpy as np
import plotly.graph_objects as go
from matplotlib.ticker import LogLocator
from scipy.optimize import minimize_scalar
from scipy.special import log_ndtr
from scipy.stats import chisquare

from memcap.book import (
    COLOURS,
    GREY,
    STOWE,
    Claims,
    Frame,
    check_ranges,
    dots,
    draw_signs,
    label,
    mark_rerun,
    new_figure,
    quote,
    say,
    show,
    stowe_matrix,
    table,
    values,
    with_slider,
)
from memcap.hopfield import (
    count_memories,
    matrices_holding,
    memory_law,
    random_matrices,
    sample_memories,
)
from memcap.stats import Estimate, line_fit, mean, stacked

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=2012, matrices=100_000, record=38, largest_n=22)
claims = Claims(STOWE)
rng = np.random.default_rng(seed)


def format_probability(probability):
    """Return a probability as a percentage, or in words if it would round to 0% or 100%."""
    if probability == 0:
        return "none"
    if probability < 1e-6:
        return "less than one in a million"
    if probability < 0.01:
        return f"one in {float(f'{1 / probability:.2g}'):,.0f}"
    if probability > 0.99:
        return "over 99%"
    return f"{probability:.0%}"


# %% [markdown]
# ## Counting all of them
#
# Two changes to a matrix keep its number of memories, as long as no field can be zero.
#
# - **Mirror a neuron.** Change the sign of row $i$ and column $i$. The memories are the same, with
#   neuron $i$ inverted. By mirroring neurons we can make the whole last row $+1$, which leaves
#   $2^{36}$ matrices.
# - **Relabel the neurons.** Read the $+1$ entries among seven of the other neurons as the edges of
#   a graph. Of the $2^{21}$ such graphs only 1,044 differ by more than their labels, and we need
#   one of each, weighted by its number of labellings.
#
# The two neurons that are left have $7 + 7 + 1$ weights still to choose, so each graph can be
# completed in $2^{15}$ ways, and swapping those two neurons nearly halves that. What remains is 17
# million matrices, which `memory_law` counts one by one. The result is a set of exact fractions.
# Until we compare weights, a memory and its inverse count once.

# %%
distribution = memory_law(10)  # {number of memories: its exact probability}
memory_counts = np.array(list(distribution))
probabilities = np.array(list(distribution.values()), float)
mean_memory_count = memory_counts @ probabilities
values(
    {
        "mean memories, over all matrices of ten neurons and weight 1": mean_memory_count,
        "most memories of any": memory_counts[-1],
        "share of matrices that hold exactly 38": str(distribution[38]),
    }
)

# %% [markdown]
# A sample should agree with it, as far as a sample reaches. A $\chi^2$ test needs several matrices
# in each class, so we pool the rare counts.

# %%
sample_size = 3_000_000
sample = sample_memories(sample_size, 10, rng=rng)
histogram = np.pad(sample["pairs"].histogram, (0, memory_counts[-1]))
observed = histogram[memory_counts]
expected = sample_size * probabilities

is_common = expected >= 10
pooled_observed = np.append(observed[is_common], observed[~is_common].sum())
pooled_expected = np.append(expected[is_common], expected[~is_common].sum())
p_value = chisquare(pooled_observed, pooled_expected).pvalue
values({f"p-value of {sample_size:,} random matrices against the law": f"{p_value:.2g}"})

# %% tags=["hide-input"]
figure, axes = new_figure()
axes.bar(
    memory_counts,
    observed / sample_size,
    color=COLOURS[5],
    width=1,
    label=f"a sample of {sample_size:,}",
)
axes.plot(memory_counts, probabilities, "o", color="black", markersize=3, label="the exact law")
label(axes, "the champion", memory_counts[-1], probabilities[-1], "black", "above left")
axes.plot(38, float(distribution[38]), "o", color=COLOURS[1])
label(axes, "Stowe's", 38, float(distribution[38]), COLOURS[1], "above right")
axes.set(yscale="log", xlabel="memories", ylabel="share of all matrices")
axes.legend()
show(
    figure,
    caption="**The exact law goes on where the sample runs out.** Its tail breaks up into "
    "isolated counts.",
    alt="The share of matrices against their number of memories, on a logarithmic scale. It falls "
    "smoothly to about 20 memories, then breaks up into isolated points, the last far out at 126.",
)

# %% [markdown]
# ## The best of many
#
# Let $P_k$ be the chance that one matrix holds more than $k$ memories. The best of $M$ matrices
# holds at most $k$ only if all of them do, which has the chance $(1 - P_k)^M$. The steps of that
# from one count to the next are the law of the record.


# %%
def compute_record_distribution(matrix_count):
    """Return the distribution over `memory_counts` of the maximum of `matrix_count` matrices."""
    survival = np.array([probabilities[memory_counts > k].sum() for k in memory_counts])
    # (1 - survival) ** matrix_count, without the rounding error of the subtraction.
    record_cdf = np.exp(matrix_count * np.log1p(-survival))
    return np.diff(record_cdf, prepend=0)


def compute_median(record_probabilities):
    """Return the median of a distribution over `memory_counts`."""
    median_index = np.searchsorted(record_probabilities.cumsum(), 0.5)
    return memory_counts[median_index]


record_distribution = compute_record_distribution(matrices)
probability_equal = record_distribution[memory_counts == record].sum()
probability_at_least = record_distribution[memory_counts >= record].sum()
equal_text = format_probability(probability_equal)
values(
    {
        f"median record of {matrices:,} matrices": compute_median(record_distribution),
        f"share of experiments with a record of exactly {record}": equal_text,
        f"share with {record} or more": format_probability(probability_at_least),
    }
)

# %% tags=["hide-input"]
claims.check(
    "exact-law",
    statement="Stowe's experiment can be solved exactly, by counting the memories of every matrix "
    "of ten neurons with entries of ±1.",
    ours=f"The best of {matrices:,} matrices has a median of {compute_median(record_distribution)} "
    f"memories, and holds exactly {record} in {format_probability(probability_equal)} of the "
    f"experiments. A $\\chi^2$ test of {sample_size:,} random matrices against the exact law has a "
    f"p-value of {p_value:.2g}.",
    criterion="The p-value is above 0.0001. That rules out a law whose common counts are off "
    "by 1%.",
    holds=p_value > 1e-4,
)


# %% tags=["hide-input"]
def draw_record_distribution(axes):
    is_visible = (record_distribution > 1e-4) | (memory_counts == record)
    colours = [COLOURS[1] if k == record else COLOURS[0] for k in memory_counts[is_visible]]
    axes.bar(memory_counts[is_visible], record_distribution[is_visible], color=colours)
    label(axes, f"{record}", record, probability_equal, COLOURS[1], "above")
    axes.update_datalim([(record, 0)])  # It has no bar if no matrix holds that many.
    axes.set(xlabel=f"memories in the best of {matrices:,}", ylabel="probability", ymargin=0.12)


def make_frame(matrix_count):
    record_probabilities = compute_record_distribution(matrix_count)
    description = (
        f"The median is {compute_median(record_probabilities)}, and the chance of {record} or more "
        f"is {format_probability(record_probabilities[memory_counts >= record].sum())}."
    )
    bars = [
        (memory_counts[mask], record_probabilities[mask])
        for mask in (memory_counts != record, memory_counts == record)
    ]
    return Frame(f"{matrix_count:,}", description, bars)


figure, axes = new_figure(height=3.2)
draw_record_distribution(axes)
slider_counts = sorted({matrices, *(digit * 10**power for power in range(8) for digit in (1, 3))})
label_style = {
    "text": [str(record)],
    "textposition": "outside",
    "constraintext": "none",
    "cliponaxis": False,
}
interactive_figure = with_slider(
    "Matrices tried:",
    [make_frame(matrix_count) for matrix_count in slider_counts],
    start=slider_counts.index(matrices),
    still=[],
    moving=[
        go.Bar(marker_color=COLOURS[0], width=0.8),
        go.Bar(marker_color=COLOURS[1], width=0.8, textfont_color=COLOURS[1], **label_style),
    ],
    xaxis={"title": "memories of the best matrix", "range": [0, max(60, record + 3)]},
    yaxis={"title": "probability"},
    barmode="overlay",
    showlegend=False,
)
show(
    figure,
    movable=interactive_figure,
    caption=f"**The law of the record.** For {matrices:,} matrices, its median is "
    f"{compute_median(record_distribution)}, and it equals {record} in "
    f"{format_probability(probability_equal)} of the experiments.",
    alt=f"A bar chart of the probability of each record, with the bar for {record} marked.",
)

# %% tags=["remove-cell"]
quote(
    record_median=str(compute_median(record_distribution)),
    record_equal=f"exactly {record} in {format_probability(probability_equal)} of runs",
    champion=f"with {memory_counts[-1]} memories",
)

# %% [markdown]
# ## Where his matrix sits
#
# The same survey finds every matrix with a given count. Mirroring and relabelling do not change a
# matrix's eigenvalues, so we sort the finds by those, and see where [his
# own](random-matrices.ipynb) falls. To show each one's structure, we mirror its neurons to make as
# many weights as possible $-1$.

# %%
gauge_signs = np.array(list(itertools.product([1, -1], repeat=10)))  # a sign for each neuron


def fix_spin_gauge(T):
    """Return T after the gauge transformation (mirroring) that minimises the sum of its weights."""
    sums = np.sum(gauge_signs @ T * gauge_signs, axis=1)
    signs = gauge_signs[sums.argmin()]
    return T * np.outer(signs, signs)


def count_positive_weights(T):
    upper_triangle = np.triu(fix_spin_gauge(T))
    return np.sum(upper_triangle > 0)


def compute_spectrum(T):
    return tuple(np.linalg.eigvalsh(T).round(6))


matrix_by_spectrum = {}  # one matrix with each spectrum
count_by_spectrum = Counter()  # how many of the 2^36 matrices have it
for T, probability in matrices_holding(10, record):
    eigenvalues = compute_spectrum(T)
    matrix_by_spectrum.setdefault(eigenvalues, T)
    count_by_spectrum[eigenvalues] += int(probability * 2**36)
stowe_spectrum = compute_spectrum(stowe_matrix())
is_stowe_class = [eigenvalues == stowe_spectrum for eigenvalues in matrix_by_spectrum]

values(
    {f"kinds of matrix, by their eigenvalues, that hold {record} memories": len(matrix_by_spectrum)}
)
if matrix_by_spectrum:
    table(
        {
            "matrices of the kind, of $2^{36}$": count_by_spectrum.values(),
            "weights left at $+1$, of 45": [
                count_positive_weights(T) for T in matrix_by_spectrum.values()
            ],
            "Stowe's kind": is_stowe_class,
        }
    )
mean_positive_count = mean([count_positive_weights(T) for T in random_matrices(100, 10, rng=rng)])
values({"weights left at +1 in a random matrix, of 45": mean_positive_count})


# %% tags=["hide-input"]
def reorder_by_similarity(T):
    """Return T with its neurons in greedy nearest-neighbour order, by similarity of weights."""
    order = [0]
    while len(order) < len(T):
        remaining = [i for i in range(len(T)) if i not in order]
        similarities = T[remaining] @ T[order[-1]]
        order.append(remaining[similarities.argmax()])
    return T[np.ix_(order, order)]


other_matrices = [
    matrix
    for matrix, is_stowe in zip(matrix_by_spectrum.values(), is_stowe_class, strict=True)
    if not is_stowe
]
plotted_matrices = {"Stowe's: 38": stowe_matrix()}
if other_matrices and record < memory_counts[-1]:
    plotted_matrices[f"another kind: {record}"] = other_matrices[0]
plotted_matrices[f"the champion: {memory_counts[-1]}"] = np.eye(10, dtype=int) - 1
figure, panels = new_figure(1, len(plotted_matrices), height=2.4)
for axes, (title, matrix) in zip(panels, plotted_matrices.items(), strict=True):
    draw_signs(axes, reorder_by_similarity(fix_spin_gauge(matrix)), title)
show(
    figure,
    caption="**Stowe's matrix, beside the champion.** Blue is $+1$ and orange is $-1$, and each "
    "title gives the number of memories. The neurons have been mirrored and put in order.",
    alt="Ten by ten grids. Stowe's is mostly orange, with a few blue squares in a regular "
    "pattern. The champion is all orange.",
)

# %% [markdown]
# In the champion all neurons compete, and *any* state with half of them on is a memory. Its
# memories are many because they are all alike, and each is only just stable: every field is exactly
# $\pm 1$.
#
# ## Why weight 1 stands out
#
# That suggests a cause for the peak in Stowe's Figure 2. A record needs fields that balance exactly
# in very many states. Weights of one size make such balance possible, and there are few enough such
# matrices to hit on it by chance. Unequal weights upset it. If so, weight 1 should stand out in the
# far tail and not on average. So that ties are treated alike, we now count all the fixed points.
# Stowe's 38 memories and their inverses make 76.

# %%
samples = {1: sample["all"]}
for weight in (2, 10):
    samples[weight] = sample_memories(sample_size, 10, weight, rng=rng)["all"]

say(f"*Fixed points of {sample_size:,} matrices of ten neurons at each weight.*")
table(
    {
        "weight": list(samples),
        "mean": [Estimate(summary.mean, summary.standard_error) for summary in samples.values()],
        "most": [summary.best for summary in samples.values()],
    }
)

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.5)
for (w, summary), style in zip(samples.items(), ["-", "--", ":"], strict=True):
    tail = summary.histogram[::-1].cumsum()[::-1]
    plotted_counts = np.flatnonzero(tail >= 10)
    axes.step(
        plotted_counts, tail[plotted_counts] / tail[0], style, where="pre", label=f"weight {w}"
    )
axes.axhline(1e-5, color=GREY, linewidth=0.8)
label(axes, "one in 100,000", 0, 1e-5, side="above right")
axes.set(yscale="log", xlabel="fixed points", ylabel="share with at least this many")
axes.set_xlim(left=0)
axes.legend()
show(
    figure,
    caption=f"**Weight 1 differs mainly in the tail.** Each curve is from {sample_size:,} "
    "matrices, and stops where fewer than ten remain. The best of 100,000 lies near where a curve "
    "crosses the thin line.",
    alt="Three falling curves on a logarithmic scale. They begin together. Two drop steeply, and "
    "that of weight 1 has a much longer tail.",
)

# %% [markdown]
# ## Larger networks
#
# Even a typical matrix has many fixed points once it is large. Their number grows exponentially
# with $n$, at a rate first found by [Tanaka and Edwards](../book/bibliography.md). Mirroring makes
# all states alike, so its mean is $2^n$ times the chance that the state of all $+1$ is fixed. The
# fields in that state are the row sums of $T$. Each has variance $n - 1$, and any two share one
# weight. For Gaussian weights they are therefore $z + \sqrt{n - 2}\, y_i$, with independent
# standard normals $z$ and $y_i$, and
#
# $$
# \langle \text{fixed points} \rangle = \int Dz \left[ 2 H\!\left( \frac{-z}{\sqrt{n - 2}} \right) \right]^n.
# $$
#
# For large $n$ put $z = \sqrt{n}\, v$. The integral then grows as $e^{cn}$, where $c$ is the
# maximum of $\ln 2H(-v) - v^2/2$.


# %%
def compute_exponent(v):
    return np.log(2) + log_ndtr(v) - v**2 / 2  # H(-v) is ndtr(v)


saddle_point = minimize_scalar(lambda v: -compute_exponent(v)).x
growth_rate = compute_exponent(saddle_point)

neuron_counts = np.arange(10, largest_n + 1, 2)
# Sample fewer of the large matrices, which take longer to count.
sample_sizes = np.clip(2 ** (20 - neuron_counts // 2), 12, 2000)
mean_counts = []  # the mean number of fixed points at each size
for n, count in zip(neuron_counts, sample_sizes, strict=True):
    random_weights = random_matrices(count, n, rng=rng)
    mean_counts.append(mean(count_memories(random_weights, rule="all")))

mean_counts = stacked(mean_counts)
log_counts = Estimate(np.log(mean_counts.value), mean_counts.error / mean_counts.value)
_, slope = line_fit(neuron_counts, log_counts)
values(
    {
        "rate of growth c, computed for Gaussian weights": growth_rate,
        f"measured at weight 1, from {neuron_counts[0]} to {neuron_counts[-1]} neurons": slope,
    }
)

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.3)
line = mean_counts.value[0] * np.exp(growth_rate * (neuron_counts - neuron_counts[0]))
axes.plot(neuron_counts, line, color=GREY, lw=1, label="$e^{cn}$")
dots(axes, neuron_counts, mean_counts, COLOURS[0], label="measured")
axes.set(
    yscale="log", xlabel="neurons $n$", ylabel="mean number of fixed points", xticks=neuron_counts
)
axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
axes.yaxis.set_major_formatter("{x:,.0f}")
axes.minorticks_off()
axes.legend()
show(
    figure,
    caption=f"**Exponentially many fixed points.** They were all counted, in {sample_sizes[0]:,} "
    f"matrices at the smallest size and {sample_sizes[-1]:,} at the largest. Bars are standard "
    "errors, and the line is drawn through the first dot.",
    alt="The mean number of fixed points against the number of neurons, on a logarithmic scale, "
    "with a straight line of the computed slope.",
)
linear_rate = np.log(neuron_counts[-1] / neuron_counts[0]) / (neuron_counts[-1] - neuron_counts[0])
claims.test(
    "stowe-many",
    where="Introduction",
    statement="“Random binary matrices can store a large number of memories.”",
    paper="A memory is any fixed point, by his eq. (1).",
    ours="Counting a state and its inverse once, a random matrix of ±1 holds on average "
    f"{mean_counts[0] / 2} memories with {neuron_counts[0]} neurons, and {mean_counts[-1] / 2} "
    f"with {neuron_counts[-1]}. The logarithm of that number grows by {slope} for each neuron, and "
    f"the theory for Gaussian weights gives {growth_rate:.4f}.",
    criterion=f"The rate is nearer to the computed one than to the {linear_rate:.3f} of a number "
    "that grows in proportion to $n$, as that of taught patterns does.",
    holds=slope.above((growth_rate + linear_rate) / 2),
)

# %% [markdown]
# Whether so many fixed points amount to a good memory is [the next question](is-it-memory.ipynb).
#
# ## Exercises
#
# **1. How long until the champion?** How many matrices must one try for an even chance of reaching
# 38? And of finding the champion?

# %% [markdown] tags=["solution"]
# *Solution.* Let $P$ be the chance that one matrix holds at least the count that we want. All of
# $M$ matrices fall short with the chance $(1 - P)^M$. Setting that to $1/2$ gives
# $M = \ln(1/2) / \ln(1 - P)$, which is about $0.69/P$. The exact law supplies $P$.

# %% tags=["solution"]
for target_count in (38, memory_counts[-1]):
    probability = probabilities[memory_counts >= target_count].sum()
    trial_count = np.log(0.5) / np.log1p(-probability)
    values(
        {f"matrices for an even chance of {target_count} memories or more": f"{trial_count:.2g}"}
    )

# %% [markdown] tags=["solution"]
# For an even chance of 38, Stowe would have needed about three times the 100,000 that he tried, so
# he was only a little lucky. The champion is one matrix of the $2^{36}$, and needs about
# $0.69 \times 2^{36}$ tries. That is thousands of times as many as `memory_law` counted.

# %% [markdown]
# **2. Four neurons.** Up to mirroring there are only eight matrices of weight 1 with four neurons.
# Which has the most memories, and how many? Check with `memory_law(4)`.

# %% [markdown] tags=["solution"]
# *Solution.* Call a link *broken* in a state if $T_{ij} x_i x_j = -1$. A neuron has three links, so
# it is stable if at most one is broken. In a memory, then, no two broken links touch: there is
# none, or one, or two that are opposite.
#
# To get from one memory to another we flip one neuron or two, since flipping three is flipping one
# and inverting. Flipping one turns its three links over, and leaves at least two broken. Flipping
# two turns over the four links that join them to the others, and that gives a memory only if two
# of those four were broken. So a second memory needs two opposite broken links. Mirror the neurons
# so that this state is $(+, +, -, -)$, with the broken links inside its two halves, and every
# weight is $-1$.
#
# That is the champion again, with $\binom42 / 2 = 3$ memories. Any other matrix has just one.

# %% tags=["solution"]
for memory_count, probability in memory_law(4).items():
    values({f"share of matrices of four neurons whose count is {memory_count}": probability})

# %% [markdown] tags=["solution"]
# One matrix of the eight holds three, as we found. At this size the champion is no rarity, and a
# sample of a hundred matrices would hardly ever miss it.
