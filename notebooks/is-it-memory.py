# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Is it a better memory?
#
# **Question.** Stowe says that the capacity of his matrix is much higher than that of networks that
# learn, by the Hebb rule or by the delta rule. Is it?
#
# **Answer.** That depends on what is counted. He calls a fixed point a memory whether or not anyone
# chose it, and on that count he is right: his matrix has far more than a typical taught network,
# and more than the best of 100,000 Hebbian ones. Only the luckiest delta-rule networks rival it.
# But the capacities that he quotes for those rules count patterns that *you choose*. His matrix
# holds only 7.4% of those, and it corrects few errors.

# %% tags=["parameters"]
seed = 2012
networks = 1000  # scales the number of networks of ten neurons
repeats = 8  # larger networks behind each point
ranges = {"networks": (10, 20_000), "repeats": (2, 200)}

# %% tags=["setup"]
import itertools

import numpy as np
from scipy.optimize import linprog
from scipy.special import erf
from scipy.stats import entropy

from memcap.book import (
    COLOURS,
    DEPENDS,
    GREY,
    STOWE,
    Claims,
    check_ranges,
    dots,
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
from memcap.hopfield import count_memories, hebb, is_fixed, random_matrices, settle
from memcap.potts.attractor_network import find_storable_prefix_lengths
from memcap.stats import all_of, mean, only_if, share
from memcap.sweeps import sweep

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=2012, networks=1000, repeats=8)
claims = Claims(STOWE)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The capacities that he quotes
#
# To use a network as a memory, we pick $p$ patterns $x^\mu$ and build a matrix in which they are
# fixed points. The *capacity* is how large $p$ can be, for patterns drawn at random. Stowe opens
# with three such capacities.
#
# ### The Hebb rule
#
# This strengthens the link between neurons that agree: $T_{ij} = \sum_\mu x_i^\mu x_j^\mu$. Each
# pattern then supports itself, and the others add noise. Stowe quotes a capacity of about $0.15n$.
# The accepted value for large $n$ is a little lower. [Amit, Gutfreund and
# Sompolinsky](../book/bibliography.md) found it by the replica method, as the largest load at which
# this has a solution $y$:
#
# $$
# \sqrt{2 p / n} = \frac{\operatorname{erf} y}{y} - \frac{2}{\sqrt\pi} e^{-y^2}
# $$
#
# To see it, we start the network in a stored pattern and let it settle. The pattern is *recalled*
# if at most 5% of the neurons are then wrong.

# %%
y = np.linspace(0.5, 3, 1000)
right_side = erf(y) / y - 2 / np.sqrt(np.pi) * np.exp(-(y**2))
hebb_capacity = right_side.max() ** 2 / 2


def measure_recall_rate(setting, rng):
    """Return the proportion of ten stored patterns that one Hebbian network recalls."""
    n, load = setting
    patterns = rng.choice([-1, 1], (round(load * n), n))
    initial_states = patterns[:10]
    final_states = settle(hebb(patterns), initial_states, rng=rng)
    error_rates = np.mean(final_states != initial_states, axis=1)
    return np.mean(error_rates <= 0.05)


loads = [0.10, 0.12, 0.14, 0.16, 0.18, 0.20]
recall = {}
for n in (100, 1000):
    settings = [(n, load) for load in loads]
    recall[n] = mean(sweep(measure_recall_rate, settings, repeats, rng=rng))

low_load_recall = recall[1000][loads.index(0.12)]
high_load_recall = recall[1000][loads.index(0.20)]
trial_count = 10 * repeats
low_load_count = round(trial_count * low_load_recall.value)
high_load_count = round(trial_count * high_load_recall.value)
values(
    {
        "Hebbian capacity for large n, in patterns for each neuron": hebb_capacity,
        "recalls by 1,000 neurons taught 120 patterns": f"{low_load_count:,} of {trial_count:,}",
        "recalls by 1,000 neurons taught 200 patterns": f"{high_load_count:,} of {trial_count:,}",
    }
)

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.3)
for (size, curve), colour, marker in zip(recall.items(), COLOURS, ["o-", "s-"], strict=False):
    dots(axes, loads, curve, colour, marker, label=f"{size:,} neurons")
axes.axvline(hebb_capacity, color=GREY, linestyle="--", linewidth=1)
label(axes, f"large $n$: {hebb_capacity:.3f}", hebb_capacity, 0.45, side="left")
axes.set(xlabel="patterns for each neuron", ylabel="share recalled", ylim=(-0.04, 1.04))
axes.legend(loc="lower left")
show(
    figure,
    caption="**Recall by a Hebbian network, near its capacity.** Each dot is the mean of "
    f"{repeats} networks, with its standard error.",
    alt="The share of patterns recalled against the load, for 100 and for 1,000 neurons. A "
    "dashed line marks the limit for large networks.",
)
claims.test(
    "stowe-hebb",
    where="Introduction",
    statement="The capacity of a Hebbian network of $n$ neurons “is approximately $0.15n$” "
    "patterns.",
    paper="Quoted from Hopfield.",
    ours=f"The theory for large networks gives ${hebb_capacity:.3f}n$. Taught 120 patterns, "
    "Hebbian networks of 1,000 neurons recall a stored pattern, with up to 5% of the neurons "
    f"wrong, in {low_load_count:,} of {trial_count:,} trials. Taught 200, they do so in "
    f"{high_load_count:,} of {trial_count:,}.",
    criterion="That limit is within a tenth of 0.15, and recall falls through one half between "
    "those two loads, which rules out a limit of $0.1n$ or of $0.2n$.",
    holds=all_of(
        abs(hebb_capacity - 0.15) < 0.015, low_load_recall.above(0.5), high_load_recall.below(0.5)
    ),
)

# %% [markdown]
# ### The delta rule
#
# This corrects errors. Wherever a neuron would leave a pattern, it moves that neuron's weights
# towards the pattern, and it repeats until none would. Stowe quotes a capacity of $n$. We have not
# seen the paper that he cites, so this symmetric form is ours. It teaches many networks at once.


# %%
def train_delta_rule(patterns, max_epochs=100):
    """Return matrices of shape (networks, n, n), trained on patterns of shape (networks, p, n)."""
    network_count, _, n = patterns.shape
    x = patterns.astype(np.float32)
    off_diagonal = 1 - np.eye(n, dtype=np.float32)
    T = np.zeros((network_count, n, n), np.float32)
    for _ in range(max_epochs):
        is_wrong = (x @ T >= 0) != (x > 0)  # (network, pattern, neuron)
        if not is_wrong.any():
            break
        update = (x * is_wrong).mT @ x  # the Hebb rule, for the wrong neurons only
        T += (update + update.mT) * off_diagonal
    return T.astype(int)


pattern_sets = rng.choice([-1, 1], (4 * repeats, 40, 40))
matrices = train_delta_rule(pattern_sets, max_epochs=3000)
is_stored = is_fixed(matrices, pattern_sets).all(axis=1)
success_text = f"{is_stored.sum()} of {len(pattern_sets)}"
values({"sets of 40 patterns that 40 neurons store in full": success_text})

# %% tags=["hide-input"]
claims.test(
    "stowe-delta",
    where="Introduction",
    statement="The capacity of a network of $n$ neurons “can be increased to $n$ if delta learning "
    "is used”.",
    paper="Quoted from Prados and Kak.",
    ours=f"With our form of the delta rule, 40 neurons store every pattern in {is_stored.sum()} of "
    f"{len(pattern_sets)} random sets of 40.",
    criterion="They do so more often than not, which at this size rules out a limit below $n$.",
    holds=share(is_stored).above(0.5),
)

# %% [markdown]
# ### Neurons with more than two states
#
# The capacity can be increased "substantially more if non-binary networks are used", by an amount
# that "depends on how the data is quantized". Stowe gives no model, and we have not seen the paper
# that he cites. Two models fit his words. "Non-binary" may mean any neuron with more states, which
# allows a Potts network. But "quantized" suggests ordered levels, and the sentence is about the
# Hopfield networks of his own paper, with one weight for each pair. His "can" asks only that the
# best weights succeed. So we give each $Q$ states, and find the most random patterns that *any*
# weights can store, so that no learning rule could do better.
#
# In a **Potts network** the states are letters, with no order. Each neuron is [a Potts
# perceptron](attractor-network.ipynb) whose inputs are all the others. It has $(Q - 1)^2$ free
# couplings from each of them, and those need not match the couplings back. The network stores a set
# only if every neuron can.

# %%
neuron_count = 16


def measure_potts_capacity(q, rng):
    """Return the length of the longest prefix of a random sequence that the network can store."""
    patterns = rng.integers(q, size=(6 * neuron_count * (q - 1), neuron_count))
    prefix_lengths = find_storable_prefix_lengths(patterns, q=q)
    return prefix_lengths[-1]  # the limit of all neurons together


potts_capacities = mean(sweep(measure_potts_capacity, [2, 4], repeats, rng=rng))
description = f"patterns stored by {neuron_count} Potts neurons, with two states and with four"
values({description: list(potts_capacities)})

# %% [markdown]
# In a **graded network** the states are levels, such as $-3$, $-1$, $1$ and $3$. The matrix is
# Stowe's kind, symmetric with a zero diagonal, so there is one weight for each pair. Neuron $i$ has
# $Q - 1$ thresholds $\theta_{ik}$ of its own, and its level is set by how many of them its field
# $(Tx)_i$ exceeds. Weights and thresholds may be any real numbers.
#
# A pattern is stored if each field is above every threshold below that neuron's level, and below
# every other. Those conditions are linear in the weights and thresholds. So a *linear program* can
# find the widest margin by which they can all hold, with each unknown between $-1$ and $1$. The
# set can be stored if that margin is positive.


# %%
def build_constraint_matrix(patterns, levels):
    """Return a matrix whose product with the variables is positive if the patterns are stored.

    It has one row for each pattern, neuron and threshold. `patterns` has the shape (p, n), and
    holds indices into `levels`. The variables are the weight of each pair, then the thresholds.
    """
    p, n = patterns.shape
    threshold_count = len(levels) - 1  # for each neuron
    x = np.array(levels)[patterns]
    weight_coefficients = np.zeros((p, n, threshold_count, n * (n - 1) // 2))
    for pair, (i, j) in enumerate(itertools.combinations(range(n), 2)):
        weight_coefficients[:, i, :, pair] = x[:, [j]]
        weight_coefficients[:, j, :, pair] = x[:, [i]]
    weight_coefficients = weight_coefficients.reshape(p * n * threshold_count, -1)
    threshold_coefficients = np.tile(np.eye(n * threshold_count), (p, 1))
    coefficients = np.hstack([weight_coefficients, -threshold_coefficients])

    must_exceed = patterns[:, :, None] > np.arange(threshold_count)  # (pattern, neuron, threshold)
    return np.where(must_exceed.reshape(-1, 1), coefficients, -coefficients)


example_patterns = rng.integers(4, size=(20, neuron_count))
example_constraints = build_constraint_matrix(example_patterns, levels=[-3, -1, 1, 3])
constraint_count, variable_count = example_constraints.shape
print(
    f"20 patterns of {neuron_count} four-level neurons: {constraint_count} conditions, "
    f"{variable_count} unknowns"
)

# %% [markdown]
# Adding a pattern only adds conditions, so we can find the limit by adding patterns until the
# margin is lost. Stowe says that it depends on the quantisation, so we vary the number of levels,
# their spacing, and how often each occurs.


# %%
def can_store_patterns(patterns, levels):
    """Return True if a linear program finds weights and thresholds with a positive margin."""
    constraints = build_constraint_matrix(patterns, levels)
    # The margin is the last variable. Maximise it, subject to margin - constraints @ x <= 0.
    costs = np.append(np.zeros(constraints.shape[1]), -1)
    inequality_matrix = np.column_stack([-constraints, np.ones(len(constraints))])
    solution = linprog(costs, inequality_matrix, np.zeros(len(constraints)), bounds=(-1, 1))
    return solution.x[-1] > 1e-7  # the solver's tolerance


def measure_graded_capacity(quantisation, rng):
    """Return the length of the longest prefix of a random sequence that the network can store."""
    levels, probabilities = quantisation
    patterns = rng.choice(len(levels), size=(6 * neuron_count, neuron_count), p=probabilities)
    p = neuron_count + 2  # Start near the capacity, and search up and then down.
    while can_store_patterns(patterns[: p + 1], levels):
        p += 1
    while not can_store_patterns(patterns[:p], levels):
        p -= 1
    return p


quantisations = {
    "binary": ([-1, 1], [0.5, 0.5]),
    "three levels": ([-1, 0, 1], [1 / 3, 1 / 3, 1 / 3]),
    "three, the middle common": ([-1, 0, 1], [0.15, 0.7, 0.15]),
    "four levels": ([-3, -1, 1, 3], [0.25, 0.25, 0.25, 0.25]),
    "four, unevenly spaced": ([0, 1, 3, 9], [0.25, 0.25, 0.25, 0.25]),
}
capacities = mean(sweep(measure_graded_capacity, quantisations.values(), repeats, rng=rng))
graded_capacities = dict(zip(quantisations, capacities, strict=True))

table_rows = [
    ["Potts, two states", potts_capacities[0], potts_capacities[0]],
    ["Potts, four states", potts_capacities[1], 2 * potts_capacities[1]],
]
for name, (_, probabilities) in quantisations.items():
    bits = entropy(probabilities, base=2)  # of one neuron in one pattern
    table_rows.append([f"graded: {name}", graded_capacities[name], bits * graded_capacities[name]])
say(f"*The most that {neuron_count} neurons can store: the mean of {repeats} lists of patterns.*")
table(["network", "patterns", "bits for each neuron"], table_rows)

# %% tags=["hide-input"]
substantial_count = 1.5 * neuron_count
uniform_capacities = [
    graded_capacities[key] for key in ("three levels", "four levels", "four, unevenly spaced")
]
are_all_below = all_of(*(capacity.below(substantial_count) for capacity in uniform_capacities))
is_any_above = None if are_all_below is None else not are_all_below
claims.test(
    "stowe-non-binary",
    where="Introduction",
    statement="The capacity of $n$ neurons “can be increased to $n$ if delta learning is used and "
    "substantially more if non-binary networks are used where the capacity depends on how the data "
    "is quantized”.",
    paper="Quoted from Prados and Kak, whose model we have not seen.",
    ours="We have not seen the paper that he cites. We read “non-binary networks” in two ways, "
    f"with {neuron_count} neurons, and “substantially more” as over {substantial_count:.0f} "
    "patterns. Potts neurons with four states, and nine times the couplings, store "
    f"{potts_capacities[1]}, against {potts_capacities[0]} with two states. Neurons with equally "
    "common quantised levels, and one weight for each pair as in his matrices, store "
    f"{graded_capacities['binary']} with two levels, {graded_capacities['three levels']} with "
    f"three and {graded_capacities['four levels']} with four, under the best possible weights. "
    "Each of their patterns does have more bits.",
    criterion="With more than two equally common states, the best weights store over $1.5n$ "
    "patterns. That bar is ours, and each model is a reading. The text below says why other "
    "quantisations would not beat two levels either.",
    holds=[potts_capacities[1].above(substantial_count), is_any_above],
    expect=DEPENDS,
)

# %% [markdown]
# The Potts network gains because it has more to adjust. The graded one has hardly more, and a
# harder task: at an inner level, a field must land *between* two thresholds.
#
# Could some other quantisation do better? Take any one threshold of a graded neuron. With the
# neuron's weights it is a binary perceptron, which must tell the levels above it from those below.
# With many inputs, such a perceptron's limit does not depend on what levels they take. So whatever
# the quantisation, a graded neuron stores no more patterns than a binary one whose two states have
# those shares. Making one level very common can raise that limit, but [it does so for binary
# neurons too](biased-patterns.ipynb), and the extra levels only add conditions. In this model they
# cannot be the cause of a gain in patterns.
#
# Bits are kinder to the graded network: a pattern of four levels has twice as many, so it can store
# more information in fewer patterns. (The two binary networks are not the same: only the graded one
# has thresholds, and symmetric weights.)
#
# ## His comparison
#
# "The capacity of this matrix is much higher than that of Hebbian networks or even of a network
# trained using delta learning." One word is there applied to both sides, and a comparison needs one
# meaning for it. The paper has two: that of its eq. (1), and that of its Introduction, where "the
# capacity of a Hebbian neural network" is $0.15n$.
#
# - **His own count.** By his eq. (1) every fixed point is a memory, chosen or not. A state and its
#   inverse count once, as in [his 38](random-matrices.ipynb). To compare, we must count all the
#   memories of a taught network, including those that nobody taught it.
# - **Chosen patterns.** The $0.15n$ and $n$ above count patterns that we pick beforehand, and a reader who knows them may take him to have beaten them. A random
#   matrix never saw them, so it holds each with the chance (number of fixed points)$/2^n$.
#
# We measure both, with ten neurons. He does not say how many patterns the taught networks have
# learnt, so we try every number up to 20. The delta rule cannot store so many, and we stop it after
# 100 passes if it has not finished.

# %%
rules = {"Hebb rule": hebb, "delta rule": train_delta_rule}
# The delta rule is slower, so it trains fewer networks.
network_counts = {"Hebb rule": 5 * networks, "delta rule": networks // 2}
pattern_counts = np.arange(1, 21)
# For each rule, these hold arrays of shape (pattern count, network).
memory_counts = {}
stored_fractions = {}
for name, train_networks in rules.items():
    memory_counts[name] = np.zeros((len(pattern_counts), network_counts[name]), int)
    stored_fractions[name] = np.zeros((len(pattern_counts), network_counts[name]))
    for row, p in enumerate(pattern_counts):
        patterns = rng.choice([-1, 1], (network_counts[name], p, 10))
        matrices = train_networks(patterns)
        memory_counts[name][row] = count_memories(matrices)
        stored_fractions[name][row] = is_fixed(matrices, patterns).mean(axis=1)

mean_counts = {}
mean_stored = {}
peak_mean_counts = {}
stored_of_five = {}
for name in rules:
    mean_counts[name] = mean(memory_counts[name])
    mean_stored[name] = mean(stored_fractions[name])
    peak_index = mean_counts[name].value.argmax()
    peak_mean_counts[name] = mean_counts[name][peak_index]
    stored_of_five[name] = mean_stored[name][pattern_counts == 5][0]
    peak_p = pattern_counts[peak_index]
    values({f"{name}: mean memories are highest with {peak_p} patterns": peak_mean_counts[name]})

# %% [markdown]
# Now the networks that learnt nothing: Stowe's matrix, and random ones of weight 1. They have no
# ties, so each memory is two of the $2^{10}$ states, and that gives the share of chosen patterns
# that they hold.

# %%
stowe_count = count_memories([stowe_matrix()])[0]
stowe_stored = 2 * stowe_count / 2**10

random_weights = random_matrices(100 * networks, 10, rng=rng)
random_counts = count_memories(random_weights)
random_mean = mean(random_counts)
random_stored = 2 * random_mean / 2**10

table_rows = [
    ["Stowe's", 1, stowe_count, stowe_count, f"{stowe_stored:.1%}"],
    ["random", len(random_weights), random_mean, random_counts.max(), f"{random_stored:%}"],
]
for name, counts in memory_counts.items():
    stored_text = f"{stored_of_five[name]:%}"
    table_rows.append([name, counts.size, peak_mean_counts[name], counts.max(), stored_text])
say("*Networks of ten neurons. A rule's mean is for the number of patterns that makes it highest.*")
table(["network", "tried", "mean memories", "most", "held, of five chosen patterns"], table_rows)

# %% tags=["hide-input"]
figure, (left, right) = new_figure(1, 2, height=3.7)
for rule_name, colour, marker in zip(rules, [COLOURS[0], COLOURS[2]], ["o-", "s-"], strict=True):
    dots(
        left, pattern_counts, mean_counts[rule_name], colour, marker, markersize=3, label=rule_name
    )
    dots(right, pattern_counts, mean_stored[rule_name], colour, marker, markersize=3)
left.axhline(stowe_count, color=COLOURS[1], linestyle="--", label="Stowe's")
left.axhline(random_mean.value, color=GREY, linestyle=":", label="random")
right.axhline(stowe_stored, color=COLOURS[1], linestyle="--")
right.axhline(random_stored.value, color=GREY, linestyle=":")
left.set(title="his own count", ylabel="memories", ylim=(0, None))
right.set(title="chosen patterns", ylabel="share held")
for axes in (left, right):
    axes.set(xlabel="patterns taught", xticks=[1, 5, 10, 15, 20])
figure.legend(loc="outside lower center", ncols=4, columnspacing=1)
show(
    figure,
    caption="**Two counts, and two winners.** Ten neurons. Each dot is the mean of "
    f"{network_counts['Hebb rule']:,} Hebbian networks or {network_counts['delta rule']:,} taught "
    "by the delta rule, with its standard error.",
    alt="Two panels against the number of patterns taught. In number of memories, Stowe's matrix "
    "is above both learning rules. In the share of chosen patterns held, both rules start at one "
    "and fall, and his matrix is near the bottom.",
)
hebb_record, delta_record = (memory_counts[name].max() for name in rules)
beats_hebb = stowe_count >= 1.5 * hebb_record
# A record from more networks than Stowe sampled cannot refute his claim.
beats_hebb = only_if(beats_hebb or memory_counts["Hebb rule"].size <= 100_000, beats_hebb)
claims.test(
    "stowe-comparison",
    where="Example System",
    statement="The capacity of the printed matrix “is much higher than that of Hebbian networks or "
    "even of a network trained using delta learning”.",
    paper="38 memories, where a memory is any fixed point, by his eq. (1). But his Introduction "
    "gives “the capacity” of the two rules as $0.15n$ and $n$, which count chosen patterns.",
    ours="The paper uses “capacity” in two senses. In his own, any fixed point is a memory, a "
    f"state and its inverse as one. His matrix has {stowe_count}, and the best of "
    f"{memory_counts['Hebb rule'].size:,} Hebbian networks, taught 1 to {pattern_counts[-1]} "
    f"patterns, has {hebb_record}. Delta-rule networks average {peak_mean_counts['delta rule']} at "
    f"their best load, and the luckiest of {memory_counts['delta rule'].size:,} has "
    f"{delta_record}. The capacities that he quotes for those rules count chosen patterns instead. "
    f"His matrix holds {stowe_stored:.1%} of patterns picked at random. Taught five of them, the "
    f"Hebb rule holds {stored_of_five['Hebb rule']:%} of the five, and the delta rule "
    f"{stored_of_five['delta rule']:%}.",
    criterion="His matrix holds at least half as many again. On his own count, that is against the "
    "best Hebbian network, and against the mean of the delta rule at every load. The other reading "
    "counts chosen patterns.",
    holds=[
        all_of(beats_hebb, mean_counts["delta rule"].below(stowe_count / 1.5)),
        all_of(*(measured.below(stowe_stored / 1.5) for measured in stored_of_five.values())),
    ],
    expect=DEPENDS,
)

# %% [markdown]
# His matrix is the best of many, so we set it against the best of many Hebbian ones. For the delta
# rule his words are "a network", and we take the mean. Best against best, his lead over that rule
# is not secure, as the table shows from a tenth as many tries. But he does not claim that, and this
# form of the rule is ours, so we do not hold it against him.
#
# ### A typical random matrix
#
# His Conclusion says that "a random binary weighted matrix" has "a higher memory capacity than the
# traditional Hebbian matrix". We read that as a typical matrix, and not a record holder. The same
# networks test it.

# %%
differences = random_mean - mean_counts["Hebb rule"]  # for each number of patterns taught
min_difference = differences[differences.value.argmin()]
values({"least lead of a random matrix over a Hebbian one, in mean memories": min_difference})

# %% tags=["hide-input"]
claims.test(
    "stowe-random-beats-hebb",
    where="Conclusion",
    statement="A random binary matrix “has a higher memory capacity than the traditional Hebbian "
    "matrix”.",
    paper="Not measured. A memory is any fixed point, by his eq. (1).",
    ours="If any fixed point is a memory, a state and its inverse as one, a random matrix of ten "
    f"neurons has {random_mean} on average. Hebbian ones average {peak_mean_counts['Hebb rule']} "
    f"at their best load. If only chosen patterns count, the random matrix holds {random_stored:%} "
    "of patterns picked at random, and a Hebbian one that is taught five holds "
    f"{stored_of_five['Hebb rule']:%} of the five.",
    criterion="The random matrix holds more on average: in one reading memories, at every load, "
    "and in the other chosen patterns.",
    holds=[differences.above(0), (random_stored - stored_of_five["Hebb rule"]).above(0)],
    expect=DEPENDS,
)

# %% [markdown]
# ### Inverses
#
# Counting a state and its inverse once suits Hebbian networks too, if their memories come in pairs.
# Stowe says that they generally do, and that any exception comes from taking a zero field as $+1$.
# Inverting a state inverts its fields, so a zero field is indeed the only thing that can part them.
# How often does it?

# %%
states = np.array(list(itertools.product([-1, 1], repeat=10)))
fixed_counts = []
unpaired_counts = []
unexplained_count = 0
for p in pattern_counts:
    patterns = rng.choice([-1, 1], (50, p, 10))
    matrices = hebb(patterns)
    is_memory = is_fixed(matrices, states)  # (network, state)
    lacks_inverse = is_memory & ~is_memory[:, ::-1]  # Reversing `states` inverts each one.
    network, state = np.nonzero(lacks_inverse)
    fields = np.einsum("kij,kj->ki", matrices[network], states[state])
    unexplained_count += np.sum(np.all(fields != 0, axis=1))
    fixed_counts.append(is_memory.sum(axis=1))
    unpaired_counts.append(lacks_inverse.sum(axis=1))

fixed_counts = np.array(fixed_counts)  # (pattern count, network)
unpaired_counts = np.array(unpaired_counts)
paired_fraction = mean(np.ravel(1 - unpaired_counts / fixed_counts))
network_count = fixed_counts.size
is_odd = pattern_counts % 2 == 1
values(
    {
        f"fixed points of {network_count:,} Hebbian networks of ten neurons": fixed_counts.sum(),
        "exceptions, whose inverse is not fixed": unpaired_counts.sum(),
        "exceptions after an odd number of patterns": unpaired_counts[is_odd].sum(),
        "exceptions with no zero field": unexplained_count,
        "share of a network's fixed points that have their inverse": paired_fraction,
    }
)

# %% tags=["hide-input"]
claims.test(
    "stowe-hebb-inverses",
    where="Example System",
    statement="That the inverse of a memory is a memory “is also generally true of Hebbian "
    "networks”, and exceptions come from taking a zero field as +1.",
    paper="Not measured.",
    ours=f"In a Hebbian network of ten neurons, taught 1 to {pattern_counts[-1]} patterns, on "
    f"average {paired_fraction:%} of the fixed points have their inverse. Of "
    f"{unpaired_counts.sum():,} exceptions, {unpaired_counts.sum() - unexplained_count:,} have a "
    "zero field.",
    criterion="Most have their inverse, and every exception has a zero field.",
    holds=all_of(paired_fraction.above(0.5), unexplained_count == 0),
)

# %% [markdown]
# With ten neurons, a Hebbian field is odd if the number of patterns is, and so cannot be zero. The
# exceptions all come from even numbers. Each counts as a whole memory, which is why the Hebbian
# count in the last figure zigzags.
#
# ## How good are the memories?
#
# A memory should also correct errors. A fixed point's *basin* is the set of states that settle to
# it. To probe that, we flip one neuron of a fixed point, and see whether the network finds its way
# back.


# %%
def measure_flip_correction(T):
    """Return the proportion of single flips of a fixed point that converge back to it."""
    is_fixed_point = is_fixed(T, states)
    points = states[is_fixed_point, None]  # (point, 1, neuron)
    flips = 1 - 2 * np.eye(10, dtype=int)  # Row i inverts neuron i.
    final_states = settle(T, points * flips, rng=rng)  # (point, flip, neuron)
    return np.all(final_states == points, axis=2).mean()


patterns = rng.choice([-1, 1], (networks // 2, 5, 10))
matrices_by_name = {
    "Stowe's": [stowe_matrix()] * len(patterns),
    "random": random_weights[: len(patterns)],
    "Hebb rule, five patterns": hebb(patterns),
    "delta rule, five patterns": train_delta_rule(patterns),
}
correction_rates = {
    name: mean([measure_flip_correction(T) for T in matrices])
    for name, matrices in matrices_by_name.items()
}
table(
    ["network of ten neurons", "single flips that are undone"],
    [[name, f"{rate:%}"] for name, rate in correction_rates.items()],
)

# %% tags=["remove-cell"]
quote(
    record_holds=f"only {stowe_stored:.1%}",
    taught_holds=f"{stored_of_five['delta rule']:%}",
    hebb_tried=f"best of {memory_counts['Hebb rule'].size:,}",
    hebb_record=str(hebb_record),
)

# %% [markdown]
# Ten neurons have only 1,024 states to share out, so more fixed points mean smaller basins. If the
# aim is to recall chosen patterns, the others are a fault: they take up states that could have led
# to a stored one. Stowe's aim is different. He asks what a network holds before anything has been
# chosen.
#
# ## From a newborn to an adult
#
# Stowe closes with a story. A newborn's network is random and fully connected, and may hold
# inherited archetypes. As the child grows, some connections are lost and others grow stronger,
# until the network is Hebbian. He offers this as a proposal, and gives no rule for the change. Any
# rule that we supplied would test our own model and not his.

# %% tags=["hide-input"]
claims.untestable(
    "stowe-archetypes",
    where="Introduction",
    statement="The brain's original random network may “define memories that represent Jungian "
    "archetypes”.",
    reason="This is offered as a proposal, and the paper leaves aside how an archetype is coded.",
)
claims.untestable(
    "stowe-newborn",
    where="Conclusion",
    statement="A random matrix of ±1 “could represent a newborn organism”. A newborn human, with "
    "all its neurons connected, “has a much greater capacity to learn”.",
    reason="The paper gives no model of how a newborn learns.",
)
claims.untestable(
    "stowe-pruning",
    where="Conclusion",
    statement="A child's learning, as connections are lost or strengthened, “could be represented "
    "by a shift from a random binary matrix” to a Hebbian one.",
    reason="This is offered as a proposal, with no rule for which connections are lost.",
)

# %% [markdown]
# ## Exercises
#
# **1. A head start?** Teach three patterns by the Hebb rule to 24 neurons, starting from a blank
# matrix or from a random one. Which holds more of them?

# %% [markdown] tags=["solution"]
# *Solution.* Put the network in a pattern, and split a neuron's field into signal and noise. The
# pattern's own term gives a signal of $n - 1 = 23$ in the right direction. Each of the other two
# patterns adds 23 terms of $\pm 1$, so the noise has a variance of 46. A random start knows nothing
# of the patterns. It adds no signal, and 23 more such terms. So the signal falls from
# $23/\sqrt{46} = 3.4$ standard deviations of the noise to $23/\sqrt{69} = 2.8$.

# %% tags=["solution"]
patterns = rng.choice([-1, 1], (1000, 3, 24))
zero_initialised = hebb(patterns)
randomly_initialised = zero_initialised + random_matrices(1000, 24, rng=rng)
for initialisation, matrices in [("blank", zero_initialised), ("random", randomly_initialised)]:
    stored = is_fixed(matrices, patterns).mean(axis=1)
    values({f"share of three patterns held, from a {initialisation} start": mean(stored)})

# %% [markdown] tags=["solution"]
# A pattern is lost if any one of its 24 neurons is wrong, so that small fall is enough to show. For
# this rule, and for patterns that we choose, the random weights are something to lose. That fits
# Stowe's story, in which learning goes with losing them.

# %% [markdown]
# **2. How many levels does a memory need?** Stowe was surprised that finer weights did not raise
# his count. Teach 11 patterns to 100 neurons by the Hebb rule, and keep only the signs of the
# weights. Do levels matter now?

# %% [markdown] tags=["solution"]
# *Solution.* A Hebbian weight is one term from our pattern, plus ten from the others. So it leans
# our way by $1/\sqrt{10}$ of a standard deviation, and the 99 weights of a field give a signal of
# $\sqrt{99/10} = 3.1$ standard deviations. The sign of a Gaussian number keeps only
# $\sqrt{2/\pi} = 0.8$ of a small lean. So signs alone should give about 2.5.

# %% tags=["solution"]
patterns = rng.choice([-1, 1], (100, 11, 100))
matrices = hebb(patterns)
for precision, weights in [("all levels", matrices), ("signs only", np.sign(matrices))]:
    stored = is_fixed(weights, patterns).mean(axis=1)
    values({f"share of 11 patterns held by 100 neurons, with {precision}": mean(stored)})

# %% [markdown] tags=["solution"]
# Levels do matter. Noise passes 3.1 standard deviations at about one neuron in a thousand, and 2.5
# at six, and a pattern needs all 100 to be right. Taught weights carry information about the
# patterns, which rounding throws away. Random weights were fitted to nothing, so rounding costs
# them nothing.
