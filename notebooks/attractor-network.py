# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The Potts attractor network
#
# **Question.** Join many Potts neurons to one another, and the network can complete a corrupted
# picture. For storage, Nadal and Rau say that one can always focus on one neuron. How much does
# that tell us about the network?
#
# **Answer.** Everything, until feedback matters. A large network can store the same load as one of
# its neurons, [the perceptron's capacity](true-capacity.ipynb) with $Q' = Q$. If it is highly
# diluted, the one-neuron formula (12) gives its whole course of recall, as the paper says. If it is
# fully connected, errors feed back, and we must measure. The Hebb rule then recalls, with a few
# errors, only about a tenth of the load that the best couplings can hold. Both loads grow with $Q$.

# %% tags=["parameters"]
seed = 1991
n = 30  # neurons of the networks that are trained to their limit
repeats = 8  # networks behind each point; the Hebb limits use a multiple of this
ranges = {"n": (15, 60), "repeats": (2, 200)}

# %% tags=["setup"]
import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.special import ndtr
from sklearn.datasets import load_digits

from memcap.book import (
    COLOURS,
    DEPENDS,
    EXACT,
    GREY,
    MARKERS,
    NADAL_RAU,
    Claims,
    check_ranges,
    dots,
    draw_picture,
    label,
    mark_rerun,
    new_figure,
    say,
    show,
    table,
    values,
)
from memcap.potts import exact_capacity, max_stability, noisy_copies
from memcap.potts.attractor_network import find_storable_prefix_lengths
from memcap.stats import line_fit, mean, stacked
from memcap.sweeps import sweep

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, n=30, repeats=8)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## A network of perceptrons
#
# There are $N$ neurons with $Q$ states each. Neuron $i$ is a [Potts
# perceptron](gauge-invariances.ipynb) whose inputs are all the others, and whose label for a
# pattern is that pattern's own state at $i$. If every neuron stores every pattern, the patterns are
# fixed points. To recall one, all the neurons update together, again and again. We train them in
# two ways.
#
# - **Maximal stability** finds each neuron's couplings with the widest margin.
# - The **Hebb rule** adds up one term for each pattern, and never checks the result:
#
# $$
# J_{ij}(s', s) = \sum_\mu (Q\delta_{s', n_i^\mu} - 1)(Q\delta_{s, n_j^\mu} - 1), \qquad i \ne j.
# $$
#
# We call $Q\delta - 1$ the *spin* of a state. The Hebb rule's couplings need never be stored. Its
# field is the sum of the patterns' spins, each weighted by how well that pattern matches the state.
#
# Here they store ten handwritten digits, each of 8 × 8 pixels in four grey levels, and are shown a
# corrupted copy.


# %%
def encode_spins(states, q):
    """Return the spins Q delta - 1 of `states`, on a new last axis of length Q."""
    spin_table = q * np.eye(q, dtype=np.float32) - 1
    return spin_table[states]


def train_hebb_network(patterns, q):
    """Return a function from states (k, N) to their fields (k, N, Q), under the Hebb rule."""
    spins = encode_spins(patterns, q)  # (p, N, Q)
    by_neuron = spins.swapaxes(0, 1)  # (N, p, Q)
    self_couplings = by_neuron.swapaxes(1, 2) @ by_neuron  # (N, Q, Q): the terms with i = j
    neurons = np.arange(patterns.shape[1])

    def compute_fields(states):
        one_hot = np.eye(q, dtype=np.float32)[states]  # (k, N, Q)
        similarities = np.tensordot(one_hot, spins, axes=((1, 2), (1, 2)))  # (k, p)
        return np.tensordot(similarities, spins, axes=1) - self_couplings[neurons, states]

    return compute_fields


def train_max_stability_network(patterns, q):
    """Return a function from states to fields, with each neuron at its maximum stability."""
    neuron_count = patterns.shape[1]
    J = np.zeros((neuron_count, neuron_count, q, q))  # J[i, j, s_out, s]
    for i in range(neuron_count):
        others = np.arange(neuron_count) != i
        solution = max_stability(patterns[:, others], patterns[:, i], q=q, q_out=q)
        J[i, others] = solution.couplings

    def compute_fields(states):
        h = np.einsum("ijos,kjs->kio", J, np.eye(q)[states])
        return h.round(3)  # so that rounding errors break no ties

    return compute_fields


digits = load_digits().data[:10].astype(int) * 4 // 17  # (10, 64), from 17 grey levels to 4
noisy_digits = noisy_copies(digits, 0.7, q=4, rng=rng)
recalled = {}
rules = {"Hebb rule": train_hebb_network, "maximal stability": train_max_stability_network}
for name, train_network in rules.items():
    compute_fields = train_network(digits, q=4)
    states = noisy_digits
    for _ in range(15):
        states = compute_fields(states).argmax(axis=2)
    recalled[name] = states
    is_exact = np.all(states == digits, axis=1)
    print(f"{name}: {is_exact.sum()} of the {len(digits)} digits are recalled perfectly")

# %% tags=["hide-input"]
figure, panels = new_figure(2, 4, height=3.4)
for column, (title, images) in enumerate(
    ({"stored": digits, "shown": noisy_digits} | recalled).items()
):
    for row, digit in enumerate((0, 4)):
        draw_picture(panels[row, column], images[digit], 4, "" if row else title)
show(
    figure,
    caption="**Two of the ten digits, and what each network recalls** from an overlap of 0.7. "
    "They are from the UCI optical digits of Alpaydin and Kaynak, as shipped with scikit-learn.",
    alt="A row for each of two digits: the clean picture, a speckled copy, and what each of the "
    "two networks makes of it.",
)

# %% [markdown]
# Ten random patterns would be a light load for the Hebb rule, as we shall measure. But the digits
# are alike, with the same blank borders, and it merges them into one pattern.
#
# A memory has two jobs. It must hold its patterns still, and it must pull a corrupted copy back.
# We ask of each whether one neuron is enough to predict it. From here on the patterns are random,
# and their number is given as a load, $\alpha = p / C(Q-1)$, where $C$ is the number of inputs of a
# neuron. In a fully connected network $C = N - 1$.
#
# ## Holding the patterns: one neuron is enough
#
# A fixed point asks nothing of the dynamics. Each neuron has its own couplings and its own
# inequalities, and the network stores a set if *every* neuron can. So its limit is the least of $N$
# [breaking points](measured-capacity.ipynb).


# %%
def measure_storage_limits(q, rng):
    """Return the maximum load that the first neuron can store, and that all neurons can."""
    patterns = rng.integers(q, size=(6 * n * (q - 1), n))  # above the capacity
    # Entry i is the minimum of `longest_separable_prefix` over neurons 0 to i.
    prefix_lengths = find_storable_prefix_lengths(patterns, q=q)
    return prefix_lengths[[0, -1]] / ((n - 1) * (q - 1))


q_values = np.array([2, 3, 4])
optimal_loads = exact_capacity(q_values)
storage_limits = mean(sweep(measure_storage_limits, q_values, repeats, rng=rng), axis=1)  # (Q, 2)
table(
    {
        "$Q$": q_values,
        "capacity, as a load": optimal_loads,
        f"largest load of one neuron, at $N = {n}$": storage_limits[:, 0],
        "of the whole network": storage_limits[:, 1],
    }
)

# %% [markdown]
# A small network is held back by its unluckiest neuron. But breaking points have a spread that
# shrinks as $1/\sqrt{N}$, and the least of $N$ lies only about $\sqrt{2 \ln N}$ spreads below their
# mean. So the gap closes as $N$ grows, and the network's capacity is the perceptron's.
#
# ## Pulling a copy back: one neuron is enough, without feedback
#
# [The signal-to-noise argument](signal-to-noise.ipynb) carries over to any number of states. Let
# $\Delta_{s'}$ be the margin by which a neuron's right state beats rival $s'$ in the clean pattern,
# scaled as in (25). At overlap $m$ the margins shrink to $m \Delta_{s'}$. For many inputs, each
# field also gains Gaussian noise of variance $1 - m^2$, as in that chapter's first exercise. Only
# differences between fields matter, so [we may take the noises as
# independent](replica-result.ipynb#step-3-many-outputs). Write the right state's noise as
# $y \sqrt{1 - m^2}$. That state must beat every rival:
#
# $$
# f' = \int Dy \prod_{s'} H\!\left( -y - \frac{m \Delta_{s'}}{\sqrt{1 - m^2}} \right), \qquad m' = \frac{Q \langle f' \rangle - 1}{Q - 1}.
# $$
#
# The average is over the neurons. At $Q = 2$ this is (12) for many inputs.

# %%
y, Dy = np.polynomial.hermite_e.hermegauss(20)  # Gauss-Hermite quadrature
Dy /= Dy.sum()


def compute_overlap(match_probability, q):
    return (q * match_probability - 1) / (q - 1)  # eq. (18)


def predict_next_overlap(m, margins):
    """Return m' from the overlap m, for margins of shape (neurons, rivals)."""
    noise_std = np.sqrt(1 - m**2 + 1e-12)  # The small term allows m = 1.
    win_probabilities = ndtr(y + m * margins[:, :, None] / noise_std)  # (neurons, rivals, y)
    match_probability = win_probabilities.prod(axis=1) @ Dy
    return compute_overlap(match_probability.mean(), q=margins.shape[1] + 1)


example_overlap = predict_next_overlap(0.4, margins=np.full((1, 2), 2))
values({"overlap after one step from 0.4, at Q = 3 with margins of 2": example_overlap})

# %% [markdown]
# Those margins are just too thin to hold this overlap. The formula describes one step, from noise
# that is independent of the couplings. After that step the errors are *made* by the couplings, and
# in a fully connected network they come back to the neuron that caused them. But if each neuron
# listens to only $C$ others out of very many, they almost never do. Each step is then like the
# first, and we can iterate the formula. That is the paper's claim.
#
# We test it on Hebbian networks at a load of 0.35. The diluted one has 12,000 neurons with 60
# inputs each. As a control, the same code runs a fully connected network of 300. The formula is for
# many inputs, so we also dilute to 20, and extrapolate its miss in $1/C$.


# %%
def sample_adjacency_matrix(neuron_count, in_degree, rng):
    """Return a random sparse matrix, whose row i marks the inputs of neuron i."""
    # Sorted draws plus 1, 2, 3 and so on are distinct, and lie between 1 and neuron_count - 1.
    draws = np.sort(rng.integers(neuron_count - in_degree, size=(neuron_count, in_degree)))
    offsets = draws + np.arange(1, in_degree + 1)
    destinations = np.repeat(np.arange(neuron_count), in_degree)
    sources = (destinations + offsets.ravel()) % neuron_count
    entries = np.ones(len(sources), np.float32)
    return csr_array((entries, (destinations, sources)), shape=(neuron_count, neuron_count))


def simulate_recall(setting, rng):
    """Return the simulated and the predicted overlaps at steps 0 to 6."""
    q, neuron_count, in_degree = setting
    p = round(0.35 * in_degree * (q - 1))
    patterns = rng.integers(q, size=(neuron_count, p))  # one column per pattern
    spins = encode_spins(patterns, q)  # (N, p, Q)
    adjacency = sample_adjacency_matrix(neuron_count, in_degree, rng)

    def compute_fields(state):
        similarities = adjacency @ spins[np.arange(neuron_count), :, state]  # (N, p)
        return np.einsum("ip,ips->is", similarities, spins)

    target = patterns[:, 0]
    # In this unit, the gap between two fields has variance 2 for a random input.
    h = compute_fields(target) / np.sqrt(p * in_degree * q * (q - 1))  # (N, Q)
    is_target = np.eye(q, dtype=bool)[target]
    margins = h[is_target][:, None] - h[~is_target].reshape(neuron_count, q - 1)

    state = noisy_copies(target, 0.4, q=q, rng=rng)
    simulated = [compute_overlap(np.mean(state == target), q)]
    predicted = simulated.copy()
    for _ in range(6):
        tie_breaks = rng.random((neuron_count, q))  # The fields are integers.
        state = np.argmax(compute_fields(state) + tie_breaks, axis=1)
        simulated.append(compute_overlap(np.mean(state == target), q))
        predicted.append(predict_next_overlap(predicted[-1], margins))
    return simulated, predicted


topologies = {"fully connected": (300, 299), "$C = 20$": (12_000, 20), "$C = 60$": (12_000, 60)}
trajectories = {}
residuals = {}
for name, (neuron_count, in_degree) in topologies.items():
    settings = [(2, neuron_count, in_degree), (3, neuron_count, in_degree)]
    runs = sweep(simulate_recall, settings, repeats, rng=rng)
    simulated, predicted = np.moveaxis(runs, 2, 0)  # each of shape (Q, networks, steps)
    trajectories[name] = simulated, predicted
    step_residuals = simulated[..., 1:] - predicted[..., 1:]
    residuals[name] = mean(step_residuals.mean(axis=2))
# Linear extrapolation from 1/C = 1/20 and 1/60 to zero.
extrapolated_residual = (3 * residuals["$C = 60$"] - residuals["$C = 20$"]) / 2
rows = [[name, *residual] for name, residual in residuals.items()]
table(
    ["network", "simulated overlap less the formula's, mean of six steps: $Q = 2$", "$Q = 3$"],
    [*rows, ["diluted, as $C$ grows", *extrapolated_residual]],
)

# %% tags=["hide-input"]
figure, panels = new_figure(1, 2, height=3.5, sharey=True)
titles = {"$C = 60$": "diluted", "fully connected": "fully connected"}
for axes, (key, title) in zip(panels, titles.items(), strict=True):
    for k, (measured, predicted_curve) in enumerate(zip(*trajectories[key], strict=True)):
        axes.plot(predicted_curve.mean(axis=0), ["-", "--"][k], color=COLOURS[k])
        dots(axes, range(7), mean(measured, axis=0), COLOURS[k], MARKERS[k], label=f"$Q = {k + 2}$")
    axes.set(title=title, xlabel="step", ylim=(0, 1))
panels[0].set_ylabel("overlap")
panels[0].legend(loc="lower right")
show(
    figure,
    caption="**The formula needs dilution.** Lines iterate the formula. Dots are the mean of "
    f"{repeats} networks, with its standard error.",
    alt="Overlap against time, simulated and by the formula, for a diluted network and for a "
    "fully connected one.",
)
_, diluted_prediction = trajectories["$C = 60$"]
tolerances = np.diff(diluted_prediction.mean(axis=1)).mean(axis=1) / 2
claims.test(
    "nr-diluted",
    where="after eq. (18)",
    statement="The formula (12) for one step of recall gives the whole dynamics of a highly "
    "diluted attractor network.",
    paper="It “fully characterizes the dynamics”.",
    ours="Over six steps of recall in diluted Hebbian networks, the overlap with the pattern "
    f"differs from the formula's by {extrapolated_residual[0]} for neurons of two states. For "
    f"three states, with our extension of the formula, it differs by {extrapolated_residual[1]}. A "
    f"control with no dilution gives {residuals['fully connected'][1]}.",
    criterion=f"As $C$ grows, they are within {tolerances[0]:.3f} and {tolerances[1]:.3f}, half of "
    "the formula's mean change in one step. That rules out a formula that is a step early or late.",
    holds=extrapolated_residual.within(0, tolerances),
)

# %% [markdown]
# ## With feedback: the Hebb rule, measured
#
# The formula follows the diluted network, and promises the fully connected one far too much. For
# the Hebb rule this matters even to the first job. It does not hold its patterns exactly, and its
# few errors feed back, so whether it stays near a pattern is a question of dynamics. We must
# measure its limit, by the criterion that is usual for it: started in a pattern, the network keeps
# an overlap of 0.9, for half of the patterns tried.
#
# A small network survives well past the limit of a large one. The transition has a width that
# shrinks as $1/\sqrt{N}$, so we measure at three sizes and extrapolate in that. Two states give a
# check on the method, since there the limit is [known to be 0.138](is-it-memory.ipynb).


# %%
def can_recall_patterns(patterns, q):
    """Return True if half of 15 patterns keep an overlap of 0.9 until the dynamics converge."""
    compute_fields = train_hebb_network(patterns, q)
    initial_states = patterns[:15]
    history = [initial_states, initial_states]
    for _ in range(60):
        states = compute_fields(history[-1]).argmax(axis=2)
        overlaps = compute_overlap(np.mean(states == initial_states, axis=1), q)
        if np.median(overlaps) < 0.9:
            return False
        # Synchronous updates may end in a cycle of length 2.
        has_converged = np.all(states == history[-2], axis=1)
        if np.mean(has_converged & (overlaps >= 0.9)) > 0.5:
            break
        history.append(states)
    return True


def bisect_hebb_capacity(setting, rng):
    """Return the load at which recall fails in one Hebbian network, by bisection."""
    q, neuron_count = setting
    patterns_per_unit_load = (neuron_count - 1) * (q - 1)
    low, high = 0.03 * q, 0.17 * q  # loads that bracket the capacity by a wide margin
    patterns = rng.integers(q, size=(round(high * patterns_per_unit_load), neuron_count))
    for _ in range(6):
        load = (low + high) / 2
        p = round(load * patterns_per_unit_load)
        if can_recall_patterns(patterns[:p], q):
            low = load
        else:
            high = load
    return (low + high) / 2


known_capacity = 0.138  # for two states, by Amit, Gutfreund and Sompolinsky
sizes = np.array([100, 200, 400])
# The check against the known capacity, at Q = 2, needs the most networks.
network_counts = {2: 6 * repeats, 3: 2 * repeats, 4: 2 * repeats}
loads_by_size = {}
line_fits = {}
for q in q_values:
    settings = [(q, neuron_count) for neuron_count in sizes]
    loads_by_size[q] = mean(sweep(bisect_hebb_capacity, settings, network_counts[q], rng=rng))
    line_fits[q] = line_fit(1 / np.sqrt(sizes), loads_by_size[q])
hebb_loads = stacked(intercept for intercept, _ in line_fits.values())
table(
    ["$Q$", "Hebb rule's largest load, at $N = 100$", "200", "400", "as $N$ grows"],
    [[q, *loads_by_size[q], limit] for q, limit in zip(q_values, hebb_loads, strict=True)],
)

# %% [markdown]
# ### Is the best like the Hebb rule?
#
# With those limits we can judge Nadal and Rau's one remark on Hebbian networks. Kanter had
# calculated their capacity, in a paper that we have not seen, and Nadal and Rau say that the
# optimal behaviour with $Q'$ is qualitatively similar. They say so after two findings: the load
# rises, and the information per coupling (30) falls.

# %%
nats_per_unit_load = np.log(q_values) / (q_values - 1)  # eq. (30)
hebb_information = hebb_loads * nats_per_unit_load
optimal_information = optimal_loads * nats_per_unit_load
table(
    {
        "$Q$": q_values,
        "load: Hebb rule": hebb_loads,
        "load: best": optimal_loads,
        "nats per coupling: Hebb rule": hebb_information,
        "nats per coupling: best": optimal_information,
    }
)

# %% tags=["hide-input"]
figure, (left, right) = new_figure(1, 2, height=3.6)
x_limits = np.array([0, 1 / np.sqrt(sizes[0])])
for k, colour, marker in zip(q_values, COLOURS[2:], MARKERS, strict=False):
    fitted_intercept, slope = line_fits[k]
    left.plot(x_limits, fitted_intercept.value + slope.value * x_limits, color=colour, linewidth=1)
    dots(left, 1 / np.sqrt(sizes), loads_by_size[k], colour, marker)
    dots(left, 0, fitted_intercept, colour, marker, mfc="white")
    label(
        left, f"$Q = {k}$", 0.04, fitted_intercept.value + slope.value * 0.04, colour, "above left"
    )
left.axhline(known_capacity, color=GREY, linestyle=":", linewidth=1)
label(left, str(known_capacity), x_limits[1], known_capacity, side="above left")
left.set(title="the Hebb rule's largest load", xlabel=r"$1/\sqrt{N}$", ylim=(0, None))
relative_optimal_information = optimal_information / optimal_information[0]
relative_hebb_information = hebb_information / hebb_information.value[0]
right.plot(q_values, relative_optimal_information, color=EXACT)
dots(right, q_values, relative_hebb_information, "black", "o-")
label(right, "best couplings", 4, relative_optimal_information[1], EXACT, "above left")
label(right, "Hebb rule", 3, relative_hebb_information.value[1], "black", "above left")
right.set(title="information per coupling", ylabel="relative to two states")
right.set(xlabel="states $Q$", xticks=q_values)
show(
    figure,
    caption="**The Hebb rule, extrapolated to large networks.** Bars are standard errors, and "
    "hollow marks are the lines' intercepts. The grey level is the known limit for two states. On "
    "the right is the information (30) that those intercepts give, beside that of the best "
    "couplings.",
    alt="On the left, the largest load against one over the square root of N, with a straight line "
    "for each of 2, 3 and 4 states. On the right, the information per coupling relative to two "
    "states, for the best couplings, where it falls, and for the Hebb rule.",
)
extrapolation_tolerance = (loads_by_size[2].value[0] - known_capacity) / 2
claims.check(
    "hebb-extrapolation",
    statement="Extrapolating small Hebbian networks in their size gives the known capacity for "
    "neurons of two states, 0.138 patterns for each.",
    ours=f"We measure {loads_by_size[2][0]} with 100 neurons, and extrapolate to {hebb_loads[0]}.",
    criterion=f"That is within {extrapolation_tolerance:.3f} of 0.138, half of the excess at 100 "
    "neurons.",
    holds=hebb_loads[0].within(known_capacity, extrapolation_tolerance),
)
is_load_increasing = (hebb_loads[-1] - hebb_loads[0]).above(0)
is_information_decreasing = (hebb_information[-1] - hebb_information[0]).below(0)
OUTCOME_TEXT = {True: "holds", False: "fails", None: "is undecided"}
claims.test(
    "nr-kanter",
    where="after eq. (30)",
    statement="The optimal behaviour with the number of outputs is qualitatively “similar to the "
    "one found by Kanter in the case of a Hebb rule”.",
    paper="The load rises and saturates, and the information per coupling falls to zero. Those two "
    "limits are refuted separately.",
    ours="We have not seen Kanter's paper, so a simulation of his model stands in for it, from two "
    "states to four. The limit of many states is untested. The likeness "
    f"{OUTCOME_TEXT[is_load_increasing]} for the load: the best goes from {optimal_loads[0]:.2f} "
    f"to {optimal_loads[-1]:.2f}, and the Hebb rule's from {hebb_loads[0]} to {hebb_loads[-1]}. It "
    f"{OUTCOME_TEXT[is_information_decreasing]} for the information per coupling: the best goes "
    f"from {optimal_information[0]:.2f} to {optimal_information[-1]:.2f} nats, and the Hebb rule's "
    f"from {hebb_information[0]} to {hebb_information[-1]}.",
    criterion="In the limit of large networks, the Hebb rule moves the same way: in one reading "
    "its load, in another its information.",
    holds=[is_load_increasing, is_information_decreasing],
    expect=DEPENDS,
)

# %% [markdown]
# So both loads rise from two states to four. We have not tested many states, or what Kanter himself
# reported. The Hebb rule's information is small, and over these few states it goes the other way.
#
# ## Exercises
#
# **1. Back to two states.** Show that at $Q = 2$ the formula for $f'$ is a single $H$, and check it
# numerically.

# %% [markdown] tags=["solution"]
# *Solution.* There is one rival. The right state wins if its margin $m\Delta$, plus its own noise,
# less the rival's noise, is positive. The two noises are independent, each of variance $1 - m^2$,
# so their difference is one normal of variance $2(1 - m^2)$. Therefore
#
# $$
# f' = H\!\left( -\frac{m\Delta}{\sqrt{2(1 - m^2)}} \right), \qquad m' = 2f' - 1.
# $$
#
# The $\sqrt2$ is that between the paper's $\kappa$ and Gardner's. At $m = 0.6$ and $\Delta = 1.5$:

# %% tags=["solution"]
match_probability = ndtr(0.6 * 1.5 / np.sqrt(2 * (1 - 0.6**2)))  # H(-x) = ndtr(x)
values(
    {
        "next overlap, by the single H": 2 * match_probability - 1,
        "next overlap, by the integral": predict_next_overlap(0.6, np.array([[1.5]])),
    }
)

# %% [markdown]
# **2. When does a faint hint suffice?** In a diluted network with $Q = 2$, let every neuron have
# the same margin $\Delta$. How large must it be for any small overlap to grow? At what load can
# maximal stability guarantee that?

# %% [markdown] tags=["solution"]
# *Solution.* For small $x$, $H(-x) \approx 1/2 + x/\sqrt{2\pi}$. For small $m$, exercise 1 has
# $x \approx m\Delta/\sqrt2$, so $m' = 2f' - 1 \approx m\Delta/\sqrt\pi$. Each step multiplies the
# overlap by $\Delta/\sqrt\pi$, and it grows if $\Delta > \sqrt\pi$. We check that on the full
# formula, and then ask for the capacity at that stability.


# %% tags=["solution"]
def compute_overlap_change(margin, m=1e-4):
    return predict_next_overlap(m, np.array([[margin]])) - m


critical_margin = brentq(compute_overlap_change, 0, 5)
say(
    f"The overlap starts to grow at a margin of {critical_margin:.4f}, and $\\sqrt\\pi$ is "
    f"{np.sqrt(np.pi):.4f}. Every neuron can have that margin up to a load of "
    f"{exact_capacity(2, critical_margin):.2f}, where the capacity with no margin is 2."
)

# %% [markdown] tags=["solution"]
# So to guarantee the widest basins costs most of the capacity.
