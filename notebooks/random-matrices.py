# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The random-matrix experiment
#
# **Question.** Stowe drew 100,000 random networks of ten neurons, and printed the best, with 38
# memories. He also found that weights of $\pm 1$ beat every finer scale of weights. Is he right?
#
# **Answer.** Yes. His matrix can be recovered from the memories that he printed, and it holds
# exactly 38. That is a lucky draw but an entirely credible one, and the peak at weight 1 is no
# accident. The other weights are close to one another, and whether they are equal depends on how
# memories are counted.

# %% tags=["parameters"]
seed = 2012
n = 10  # neurons
matrices = 100_000  # matrices in one experiment, for each weight
largest_weight = 10
repeats = 8  # experiments at each weight; weight 2 and the largest get 20 times as many
repeats_at_one = 200  # experiments at weight 1
ranges = {
    "n": (4, 13),
    "matrices": (100, 10_000_000),
    "largest_weight": (2, 30),
    "repeats": (2, 1000),
    "repeats_at_one": (2, 10_000),
}

# %% tags=["setup"]
import itertools

import numpy as np
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtr

from memcap.book import (
    COLOURS,
    DEPENDS,
    GREY,
    MARKERS,
    STOWE,
    Claims,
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
)
from memcap.hopfield import RULES, count_memories, is_fixed, random_matrices, sample_memories
from memcap.stats import Estimate, all_of, mean, only_if, share_bounds, stacked

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(
    globals(), seed=2012, n=10, matrices=100_000, largest_weight=10, repeats=8, repeats_at_one=200
)
claims = Claims(STOWE)
rng = np.random.default_rng(seed)
is_published_size = (n, matrices) == (10, 100_000)


def is_proportion_above(success_count, trial_count, threshold):
    """Return the outcome of `Estimate.above`, from exact binomial bounds that suit small counts."""
    low, high = share_bounds(success_count, trial_count, tail=ndtr(-3))
    if low > threshold:
        return True
    if high < threshold:
        return False
    return None


# %% [markdown]
# ## Memories that nobody stored
#
# We leave the perceptron for a network with feedback. Each of $n$ neurons is $+1$ or $-1$, and they
# are joined by a symmetric matrix $T$ with a zero diagonal. A neuron turns to the sign of its field
# $(Tx)_i$. A state $x$ in which no neuron wants to change is a *fixed point*, and Stowe calls it a
# *memory*:
#
# $$
# x = \operatorname{sgn}(Tx), \qquad \operatorname{sgn}(0) = +1. \tag{1}
# $$
#
# In Hopfield's model, $T$ is built so that chosen patterns become fixed points. Stowe draws $T$ at
# random and asks how many it has anyway. With ten neurons we can simply try every state.
#
# ## His matrix
#
# The paper prints its best matrix, and lists the memories as columns of signs. In the scan that we
# worked from, the matrix is lost and most of the list is garbled. But after the first column, 18
# columns are legible in full. Here is what we *read*, with one line for each neuron.

# %%
legible_text = """
    ++--+++-+-+---++--
    ----+-----++--+-+-
    +-+--+------+--+-+
    -+-+++--+-++-+++++
    --++++-++--+----++
    ------++++++------
    +++++++++---++++++
    ---------+++++++++
    ------------------
    ------------------
"""
next_first_signs = "+++--++---++-----+-"  # of the 19 garbled columns that follow


def parse_signs(text):
    return np.where(np.array(list(text)) == "+", 1, -1)


neuron_rows = [parse_signs(line) for line in legible_text.split()]
legible_memories = np.transpose(neuron_rows)  # (memory, neuron)
values({"memories that are legible in full": len(legible_memories)})

# %% [markdown]
# Now we *infer*. Each memory constrains each row of $T$, so we try all $2^9$ rows for each neuron,
# keep those that fit, and join them wherever they are symmetric. The search is not told how many
# memories to expect.

# %%
all_rows = np.array(list(itertools.product([-1, 1], repeat=9)))
candidates = [np.zeros((0, 10), int)]  # each is the first i rows of a matrix
for i in range(10):
    rows = np.insert(all_rows, i, 0, axis=1)  # with the zero of the diagonal
    fields = rows @ legible_memories.T  # (row, memory)
    is_consistent = np.all(np.sign(fields) == legible_memories[:, i], axis=1)
    rows = rows[is_consistent]
    extended = []
    for partial_matrix in candidates:
        is_symmetric = np.all(rows[:, :i] == partial_matrix[:, i], axis=1)
        extended += [np.vstack([partial_matrix, row]) for row in rows[is_symmetric]]
    candidates = extended

values(
    {
        "matrices that hold the legible memories": len(candidates),
        "memories of each, not counting inverses": count_memories(candidates),
    }
)

# %% [markdown]
# Only two matrices fit. A program would most simply list states by counting in binary, so we put
# each one's memories in that order, with neuron 1 as the lowest bit, and compare with the page.

# %%
# Every state, of shape (1024, 10), with neuron 1 changing fastest.
states = np.array(list(itertools.product([-1, 1], repeat=10)))[:, ::-1]
half_states = states[states[:, -1] == -1]  # one of each state and its inverse

memory_lists = [half_states[is_fixed(T, half_states)] for T in candidates]
matches_legible = [np.array_equal(memories[1:19], legible_memories) for memories in memory_lists]
later_signs = parse_signs(next_first_signs)
matches_later_signs = [np.array_equal(memories[19:, 0], later_signs) for memories in memory_lists]
match_index = np.argmax(matches_later_signs)
recovered_matrix = candidates[match_index]
recovered_memories = memory_lists[match_index]
table(
    {
        "matrix": range(1, len(candidates) + 1),
        "memories 2 to 19 are the legible ones": matches_legible,
        "the first signs of the rest agree": matches_later_signs,
    }
)

# %% tags=["hide-input"]
figure, (left, right) = new_figure(1, 2, height=2.1, width_ratios=[10, len(recovered_memories)])
draw_signs(left, recovered_matrix, "the matrix")
draw_signs(right, recovered_memories.T, f"its {len(recovered_memories)} memories")
right.plot([1, 19], [10.45, 10.45], color=GREY, clip_on=False)
label(right, "read in full", 10, 10.5, side="below")
label(right, "inferred", 28.5, 10.5, side="below")
right.set_ylim(10, 0)
show(
    figure,
    quote_as="stowe_figure",
    caption="**Stowe's matrix, recovered.** Blue is $+1$ and orange is $-1$. Each column on the "
    "right is a memory, in his order, and each inverse is one too. The matrix itself is inferred, "
    "and not copied from the page.",
    alt="A symmetric ten by ten grid of blue and orange squares, beside a wide grid whose 38 "
    "columns are its memories.",
)
claims.test(
    "stowe-matrix",
    where="eq. (2) and the list of memories",
    statement="The printed matrix of ten neurons “can hold 38 unique memories, not counting the "
    "simple inversions”.",
    paper="38, listed.",
    ours=f"The matrix is lost from our copy, but {len(legible_memories)} of its memories are "
    f"legible. Only {len(candidates)} matrices of ±1 hold those, and they have "
    f"{' and '.join(str(len(memories)) for memories in memory_lists)} memories. The first sign of "
    f"each of the next {len(next_first_signs)} memories in his list picks out one of them.",
    criterion="Every matrix that fits holds 38, with the legible memories in the printed order, "
    "and just one agrees with the later first signs.",
    holds=all(len(memories) == 38 for memories in memory_lists)
    and all(matches_legible)
    and sum(matches_later_signs) == 1
    and np.array_equal(recovered_matrix, stowe_matrix()),  # the copy that later chapters use
)

# %% [markdown]
# ## Two readings
#
# To repeat his experiment we must settle two things that the paper leaves open.
#
# **What is a matrix of weight $w$?** The weight "determines the highest and lowest possible value",
# and at weight 1 the entries are $\pm 1$, never zero. So we draw entries uniformly from
# $\pm 1, \ldots, \pm w$. An exercise tries the reading that allows zero.
#
# **What counts as one memory?** Inverting a state inverts its fields, so $-x$ is a memory whenever
# $x$ is, *unless* a field is exactly zero. Such a tie favours $+1$ in both. Stowe counts "unique
# memories, not counting the simple inversions". Because of ties there are three ways to count:
#
# | Rule | Counts |
# | --- | --- |
# | `all` | every fixed point |
# | `distinct` | $x$ and $-x$ once, if *either* is fixed |
# | `pairs` | $x$ and $-x$ once, if *both* are fixed |
#
# We take `distinct` as his count: by (1) a state is a memory whether or not its inverse is, and he
# knows that a tie can part them. We cannot be sure, since his program may have scanned only half of
# the states, a count that we do not test. At weight 1 with ten neurons a field is a sum of nine odd
# numbers, and cannot be zero. There `distinct` and `pairs` agree, and `all` is twice as large. At
# weight 2 ties are common.

# %%
is_inverse_fixed = is_fixed(recovered_matrix, -recovered_memories)

weight_2_matrices = random_matrices(300, 10, weight=2, rng=rng)
is_memory = is_fixed(weight_2_matrices, states)  # (matrix, state)
lacks_inverse = is_memory & ~is_fixed(weight_2_matrices, -states)
has_zero_field = is_memory & np.any(states @ weight_2_matrices == 0, axis=2)
values(
    {
        "memories of Stowe's matrix whose inverse is a memory": is_inverse_fixed.sum(),
        f"fixed points of {len(weight_2_matrices)} matrices of weight 2": is_memory.sum(),
        "lone fixed points, whose inverse is not fixed": lacks_inverse.sum(),
        "lone fixed points with a zero field": np.sum(lacks_inverse & has_zero_field),
    }
)

# %% tags=["hide-input"]
claims.test(
    "stowe-inverses",
    where="Example System",
    statement="If any memory of the printed matrix is inverted, “the inversion is also a valid "
    "memory”.",
    paper="It holds for all 38.",
    ours=f"The matrix, as we recover it, holds the inverses of {is_inverse_fixed.sum()} of its "
    f"{len(recovered_memories)} memories. It must: a field is a sum of nine terms of ±1, and so is "
    "never zero.",
    criterion="It holds every one. The matrices of weight 2 show that this can fail where a field "
    "can be zero.",
    holds=is_inverse_fixed.all(),
)

# %% [markdown]
# ## Was it luck?
#
# `sample_memories` draws the matrices, counts their memories under each rule, and keeps the best
# count, the *record*. A record is a noisy thing, so one run cannot tell us whether 38 is to be
# expected. We repeat the *whole experiment* many times. [Chapter 10](exact-law.ipynb) finds its law
# exactly.


# %%
def sample_records(weight, experiment_count):
    """Return, for each counting rule, the maximum memory count of each experiment."""
    runs = [sample_memories(matrices, n, weight, rng=rng) for _ in range(experiment_count)]
    return {rule: np.array([run[rule].best for run in runs]) for rule in RULES}


single_experiment = sample_memories(matrices, n, rng=rng)["distinct"]
mean_count = Estimate(single_experiment.mean, single_experiment.standard_error)

records = {1: sample_records(1, repeats_at_one)}  # by weight, and then by rule
binary_records = records[1]["distinct"]
at_least_38_count = np.sum(binary_records >= 38)
at_most_38_count = np.sum(binary_records <= 38)
values(
    {
        f"mean memories of one matrix of {n} neurons and weight 1": mean_count,
        f"experiments, each of {matrices:,} such matrices": repeats_at_one,
        "their median record": np.median(binary_records),
        "experiments with a record of 38 or more": at_least_38_count,
        "experiments with a record of 38 or less": at_most_38_count,
    }
)

# %% tags=["hide-input"]
figure, (upper, lower) = new_figure(2, 1, height=4.6, sharex=True)
upper.bar(np.arange(single_experiment.best + 1), single_experiment.histogram, color=COLOURS[0])
upper.set(yscale="log", ylabel="matrices", title=f"one experiment: {matrices:,} matrices")
lower.bar(*np.unique(binary_records, return_counts=True), color=COLOURS[0])
if is_published_size:
    lower.bar(38, np.sum(binary_records == 38), color=COLOURS[1])
    label(lower, "Stowe's 38", 38, np.sum(binary_records == 38), COLOURS[1], "above")
lower.set(xlabel="memories", ylabel="experiments", ymargin=0.2)
lower.set_title(f"the best matrix of each of {repeats_at_one:,} experiments")
lower.xaxis.set_major_locator(MaxNLocator(integer=True))
lower.yaxis.set_major_locator(MaxNLocator(4, integer=True))
show(
    figure,
    caption=f"**Single matrices, and the best of many.** With {n} neurons, a matrix holds "
    f"{mean_count} memories on average. In the upper experiment the record is "
    f"{single_experiment.best}, held by {single_experiment.histogram[-1]:,} of the {matrices:,} "
    f"matrices. Below, the lowest record is {binary_records.min()} and the highest "
    f"{binary_records.max()}.",
    alt="Two histograms of the number of memories: of single matrices, on a logarithmic scale, "
    "and of the best matrix of each experiment.",
)
is_credible = all_of(
    is_proportion_above(at_least_38_count, repeats_at_one, 0.05),
    is_proportion_above(at_most_38_count, repeats_at_one, 0.05),
)
claims.test(
    "stowe-38",
    where="Example System",
    statement="A matrix with 38 memories “had the highest memory capacity out of 100000” random "
    "matrices of ten neurons, with entries of ±1.",
    paper="38, in one experiment.",
    ours=f"We drew {matrices:,} matrices of {n} neurons, {repeats_at_one:,} times over. The best "
    f"matrix held 38 memories or more in {at_least_38_count:,} of those experiments.",
    criterion="At his sizes, 38 is in neither the top nor the bottom 5% of the records.",
    holds=only_if(is_published_size, is_credible),
)

# %% [markdown]
# ## Stowe's Figure 2: other weights
#
# Now the same experiment at each weight, repeated so that we can put error bars on it. Stowe's
# plotted values are lost, so we can compare only with the shape that he describes: a peak at weight
# 1, and then a level line. A small slope is hard to see, so the two ends of that line get most of
# the repeats.

# %%
for weight in range(2, largest_weight + 1):
    is_endpoint = weight in (2, largest_weight)
    records[weight] = sample_records(weight, 20 * repeats if is_endpoint else repeats)

mean_records = {}  # the mean record, by rule and then by weight
for rule in RULES:
    mean_records[rule] = {weight: mean(records[weight][rule]) for weight in records}

say(f"*Memories in the best of {matrices:,} matrices of {n} neurons, under each rule.*")
table(
    ["weight", *(f"`{rule}`" for rule in RULES)],
    [[w, *(mean_records[rule][w] for rule in RULES)] for w in records],
)

# %% tags=["hide-input"]
figure, axes = new_figure()
for (name, points), colour, marker in zip(mean_records.items(), COLOURS, MARKERS, strict=False):
    dots(axes, list(points), stacked(points.values()), colour, f"{marker}-", label=name)
axes.set(xlabel="weight $w$", ylabel="memories of the best matrix", ylim=(0, None))
axes.xaxis.set_major_locator(MaxNLocator(10, integer=True))
axes.legend()
show(
    figure,
    caption=f"**Stowe's Figure 2, under each way of counting.** The best of {matrices:,} matrices "
    f"of {n} neurons. Each dot is a mean over experiments, with its standard error.",
    alt="Three curves of the best count against the weight, one for each way of counting.",
)

# %% [markdown]
# Two things are to be tested: the lead of weight 1 over each other weight, and the change from one
# end of the line to the other.

# %%
differences = []
relative_changes = {}
for rule in RULES:
    by_weight = mean_records[rule]
    differences += [by_weight[1] - by_weight[w] for w in range(2, largest_weight + 1)]
    change = by_weight[largest_weight] - by_weight[2]
    relative_changes[rule] = change / by_weight[2].value

min_difference = min(differences, key=lambda difference: difference.value)
values({"least lead of weight 1, in memories, over any weight and under any rule": min_difference})
for rule, change in relative_changes.items():
    values({f"change in the record from weight 2 to {largest_weight}, rule {rule}": f"{change:%}"})

# %% tags=["hide-input"]
distinct_records = mean_records["distinct"]
is_constant = {key: change.within(0, 0.1) for key, change in relative_changes.items()}
outcome_text = {True: "under a tenth", False: "over a tenth", None: "too near a tenth to call"}
change_text = {
    key: f"{relative_changes[key]:%} ({outcome_text[outcome]})"
    for key, outcome in is_constant.items()
}
claims.test(
    "stowe-peak",
    where="abstract, Results",
    statement="Among random matrices of ten neurons, “the highest memory capacity is with a matrix "
    "weight of 1”, that is, with entries of ±1.",
    paper="Figure 2, whose values are lost.",
    ours=f"On average, the best of {matrices:,} matrices of {n} neurons holds "
    f"{distinct_records[1]} memories with entries of ±1. It holds {distinct_records[2]} with "
    f"entries up to ±2, and {distinct_records[largest_weight]} with entries up to "
    f"±{largest_weight}. A state and its inverse count once, if either is fixed.",
    criterion="At his sizes, weight 1 is ahead of every other, under every rule.",
    holds=only_if(is_published_size, all_of(*(difference.above(0) for difference in differences))),
)
claims.test(
    "stowe-no-change",
    where="abstract, Results",
    statement="Beyond entries of ±1, the capacity of the best random matrix “does not change as "
    "the number of quantization levels associated with the weights increases”, or is “mostly the "
    "same”.",
    paper="Figure 2, whose values are lost.",
    ours=f"We let the largest entry go from 2 to {largest_weight}, with {n} neurons, and take “the "
    "same” to mean within a tenth. A zero field can leave a fixed point without its inverse, so "
    "there are several ways to count. Halving the number of fixed points, the best count changes "
    f"by {change_text['all']}. Counting a state and its inverse once if either is fixed, it "
    f"changes by {change_text['distinct']}, and if both must be, by {change_text['pairs']}.",
    criterion="At his sizes, it changes by less than a tenth from weight 2 to 10 or more. Each "
    "way of counting is a reading.",
    holds=only_if(
        is_published_size and largest_weight >= 10,
        list(is_constant.values()),
    ),
    expect=DEPENDS,
)

# %% [markdown]
# Ties are why the readings part, and most of the change comes at the first few weights. A tie can
# make a memory whose inverse is not one. That adds to `distinct` but not to `pairs`, and ties
# become rarer as the weights get finer. In the end both become half of `all`, which hardly moves.
# To halve the total is also a fair way of not counting inversions, and in that sense he is right.
#
# ### Other sizes
#
# His Results are for ten neurons, but his abstract names no size: the capacity "is a maximum for
# the binary random neural network". Odd sizes are the harder test. There a field at weight 1 is a
# sum of an even number of $\pm 1$, so it is often zero.
#
# At each size we draw equally many matrices of weights 1, 2 and 7, and look at the *leaders*: the
# best 20 of them all, and any that tie with the last. If the weight made no difference, a third of
# the leaders would have weight 1.


# %%
def count_top_matrices(histograms):
    """Return how many of the top 20 matrices, ties included, are in each histogram.

    Entry k of a histogram is the number of matrices with k memories.
    """
    cutoff = max(len(histogram) for histogram in histograms)
    while sum(histogram[cutoff:].sum() for histogram in histograms) < 20:
        cutoff -= 1
    return [histogram[cutoff:].sum() for histogram in histograms]


sizes = [9, 10, 11, 12]
sample_size = 500_000
top_counts = {}  # the number of top matrices, by size and rule
binary_top_counts = {}  # the number of those that have weight 1
table_rows = []
for size in sizes:
    samples = [sample_memories(sample_size, size, weight, rng=rng) for weight in (1, 2, 7)]
    table_row = [size]
    for rule in RULES:
        counts_by_weight = count_top_matrices([sample[rule].histogram for sample in samples])
        binary_top_counts[size, rule] = counts_by_weight[0]
        top_counts[size, rule] = sum(counts_by_weight)
        table_row.append(f"{counts_by_weight[0]} of {sum(counts_by_weight)}")
    table_rows.append(table_row)

say(
    f"*Leaders that have weight 1, under each rule, among {sample_size:,} matrices of each weight.*"
)
table(["neurons", "`all`", "`distinct`", "`pairs`"], table_rows)


# %% tags=["hide-input"]
def check_binary_proportion(size, rule):
    total = top_counts[size, rule]
    if rule == "pairs" and size % 2 == 1:
        return is_proportion_above(total - binary_top_counts[size, rule], total, 2 / 3)
    return is_proportion_above(binary_top_counts[size, rule], total, 1 / 3)


claims.check(
    "peak-persists",
    statement=f"From {sizes[0]} to {sizes[-1]} neurons, the random matrices with the most memories "
    "have entries of ±1. They would fall behind at odd sizes if a memory counted only when its "
    "inverse is one too, which Stowe does not ask.",
    ours=f"We drew {sample_size:,} matrices each with entries up to ±1, ±2 and ±7, and kept the "
    f"best 20 and any ties. With 12 neurons, {binary_top_counts[12, 'distinct']} of those "
    f"{top_counts[12, 'distinct']} have entries of ±1, and with 11 neurons, "
    f"{binary_top_counts[11, 'distinct']} of {top_counts[11, 'distinct']}. If inverses are "
    f"required, {binary_top_counts[11, 'pairs']} of the best {top_counts[11, 'pairs']} with 11 "
    "neurons have them.",
    criterion="Weight 1 has over a third of the leaders at each size and under each rule, except "
    "that under `pairs` at odd sizes it has less. A third is what chance would give.",
    holds=all_of(*(check_binary_proportion(*case) for case in top_counts)),
)

# %% [markdown]
# So on the count that we take as his, the abstract's maximum holds at each of these sizes, odd or
# even. It would fail at odd sizes only if every memory had to bring its inverse, which (1) does not
# ask. A single zero field breaks a pair, and at weight 1 and an odd size most fixed points have
# one. The very smallest networks have no room for a peak, as a rerun with four neurons shows.

# %% tags=["remove-cell"]
quote(
    experiment=f"{matrices:,} random networks",
    his_count=f"{len(recovered_memories)} memories",
    exactly=f"exactly {len(recovered_memories)}",
    legible=str(len(legible_memories)),
    peak_sizes=f"from {sizes[0]} to {sizes[-1]} neurons",
)

# %% [markdown]
# ## Exercises
#
# **1. A matrix that no sample will find.** Set every entry off the diagonal to $-1$. Which states
# are memories, and how many pairs are there for ten neurons? What is the chance of drawing that
# very matrix?

# %% [markdown] tags=["solution"]
# *Solution.* The field on neuron $i$ is minus the sum of the others, which is $x_i - \sum_j x_j$.
# With ten neurons the sum is even, so there are three cases.
#
# - If it is 2 or more, every field is negative, and a neuron that is on turns off.
# - If it is $-2$ or less, every field is positive, and a neuron that is off turns on.
# - If it is zero, the field is $x_i$ itself, and nothing moves.
#
# So the memories are the $\binom{10}{5} = 252$ states with five neurons on. The inverse of each is
# another, which makes 126 pairs. Counting confirms it.

# %% tags=["solution"]
antiferromagnet = np.eye(10, dtype=int) - 1
values({"pairs held by the matrix of all −1": count_memories([antiferromagnet], rule="pairs")})

# %% [markdown] tags=["solution"]
# That is over three times Stowe's record. But each of the 45 weights above the diagonal must be
# $-1$, which has a chance of $2^{-45}$, or one in $3.5 \times 10^{13}$. The best of a sample is not
# the best that there is.

# %% [markdown]
# **2. If zero were allowed.** Perhaps his program drew whole numbers from $-w$ to $w$, zero
# included. Could a million matrices of weight 1 then have given 38 pairs?

# %% [markdown] tags=["solution"]
# *Solution.* Each of his 38 memories has its inverse, so the count to match is `pairs`. A pair
# needs all ten fields to differ from zero. Without zero weights that is automatic. With them, about
# half of the neurons have an even number of links, and their fields can tie. So we expect far fewer
# pairs, and we try ten times as many matrices as he did. His text is silent on zeros at higher
# weights, so we try two of those as well.

# %% tags=["solution"]
table_rows = []
for weight in (1, 2, 10):
    sample_with_zeros = sample_memories(10**6, 10, weight, rng=rng, allow_zero=True)
    table_rows.append([weight, *(sample_with_zeros[rule].best for rule in RULES)])
say("*Memories in the best of a million matrices of ten neurons, with zero entries allowed.*")
table(["weight", *(f"`{rule}`" for rule in RULES)], table_rows)

# %% [markdown] tags=["solution"]
# Compare the `pairs` of weight 1 with his 38, and the other rows with the records above, which had
# no zeros. His own words agree with our reading: at weight 1, "all values are +1 or -1" off the
# diagonal.
