# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Gauge invariances
#
# **Question.** A Potts perceptron reads a string of letters and names a class. How many of its
# couplings affect what it says?
#
# **Answer.** With $N$ letters from an alphabet of $Q$, and $Q'$ classes, there are $NQQ'$
# couplings, and only $N(Q-1)(Q'-1)$ of them matter. The rest can be shifted freely, as Nadal and
# Rau say, once one sign in their equation (6) is repaired. Any basis of codes for the letters gives
# the same perceptrons, though some learn more slowly.

# %% tags=["parameters"]
seed = 1991
n = 12  # input sites, N
q = 4  # states of an input site, Q
q_out = 3  # states of the output, Q'
trials = 2000  # random inputs on which two perceptrons are compared
ranges = {"n": (2, 60), "q": (2, 20), "q_out": (2, 10), "trials": (100, 100_000)}

# %% tags=["setup"]
import numpy as np
from scipy.linalg import null_space
from scipy.special import softmax

from memcap.book import (
    COLOURS,
    GREY,
    NADAL_RAU,
    REPAIRED,
    Claims,
    check_ranges,
    dots,
    label,
    mark_rerun,
    new_figure,
    rounding_error,
    say,
    show,
    table,
    values,
)
from memcap.potts import learn, random_patterns
from memcap.stats import mean, only_if

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, n=12, q=4, q_out=3, trials=2000)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The Potts perceptron
#
# An ordinary neuron is on or off. A *Potts* neuron is in one of $Q$ states, none closer to another
# than to the rest: the four letters of DNA, say, or the twenty amino acids. The Potts perceptron
# has $N$ such input sites and one output with $Q'$ states, which we call the *outputs* or
# *classes*. It is what machine learning now calls a linear multiclass classifier on categorical
# features.
#
# Site $j$ is in state $n_j$. It votes for each output state $s'$ with a *coupling* $J_j(s', n_j)$,
# and the votes add up to a *field*. (Equation numbers are the paper's. Our code counts states from
# 0.)
#
# $$
# h_{s'} = \sum_{j,s} J_j(s', s)\, \delta_{s, n_j} \tag{1}
# $$

# %% tags=["hide-input"]
example_couplings = np.array(  # an illustration, indexed [j, s_out, s]
    [
        [[2, 0, -1, 1], [0, -2, 3, 1], [-1, 1, 0, 2]],
        [[1, 3, 0, -2], [2, 0, -1, 1], [-1, 1, 2, 0]],
        [[0, -1, 2, 2], [3, 1, -2, 1], [1, 2, 0, -2]],
    ]
)
example_input = [2, 0, 3]
example_fields = example_couplings[range(3), :, example_input].sum(axis=0)

figure, (*panels, field_axes) = new_figure(1, 4, height=2.1, sharey=True, width_ratios=[4, 4, 4, 3])
for j, (axes, state) in enumerate(zip(panels, example_input, strict=True)):
    axes.axvspan(state - 0.5, state + 0.5, color=COLOURS[0], alpha=0.2, linewidth=0)
    for (row, column), coupling in np.ndenumerate(example_couplings[j]):
        style = {"weight": "bold"} if column == state else {"color": GREY}
        axes.text(column, row, f"{coupling}".replace("-", "−"), ha="center", va="center", **style)
    axes.set(xlim=(-0.5, 3.5), ylim=(2.5, -0.5), xticks=range(4), xticklabels="ACGT")
    axes.set_title(f"site {j + 1} reads {'ACGT'[state]}", loc="center")
    axes.spines[:].set(visible=True, color="0.7")
    axes.tick_params(length=0)
panels[0].set(ylabel="output $s'$", yticks=range(3), yticklabels=[1, 2, 3])
bars = field_axes.barh(
    range(3),
    example_fields,
    0.6,
    color=np.where(example_fields == example_fields.max(), COLOURS[0], "0.7"),
)
field_axes.bar_label(bars, [f"{h}".replace("-", "−") for h in example_fields], padding=3)
field_axes.set(title="field $h_{s'}$", xmargin=0.25)
field_axes.axis("off")
show(
    figure,
    caption="**A Potts perceptron reads the word GAT.** Each site has a table of couplings, and "
    "its letter picks one column. The columns add up to the fields, and the largest field names "
    "the class. Here $N = 3$, $Q = 4$ and $Q' = 3$.",
    alt="Three tables of numbers, each with one column shaded. Bars on the right show the sums of "
    "the shaded columns, and the second is the longest.",
)

# %% [markdown]
# Each output also has a threshold $\theta_{s'}$, which is subtracted from its field. At temperature
# $1/\beta$ the choice of output is random, by what is now called the softmax:
#
# $$
# P(s') = \frac{e^{\beta (h_{s'} - \theta_{s'})}}{\sum_{t'} e^{\beta (h_{t'} - \theta_{t'})}} \tag{2}
# $$
#
# At zero temperature the largest $h_{s'} - \theta_{s'}$ always wins, which is the paper's rule (3).


# %%
def compute_fields(J, inputs):
    """Return the fields (1), of shape (p, Q'), for inputs of shape (p, N).

    J[j, s_out, s] is the paper's J_j(s', s).
    """
    selected_columns = J[np.arange(n), :, inputs]  # (p, N, Q')
    return selected_columns.sum(axis=1)


def compute_probabilities(J, theta, beta=0.5):
    """Return the output probabilities (2), of shape (trials, Q')."""
    return softmax(beta * (compute_fields(J, inputs) - theta), axis=1)


inputs = rng.integers(q, size=(trials, n))
J = rng.normal(size=(n, q_out, q))
theta = rng.normal(size=q_out)
for beta in (0.01, 1, 100):
    distribution = compute_probabilities(J, theta, beta)[0].round(3)
    values({f"chance of each output for the first input, at beta = {beta}": distribution})

# %% [markdown]
# ## Why this form?
#
# The paper remarks that Bayes decision theory justifies the model. Suppose that each class draws
# its letters independently, site by site. By Bayes' rule, the probability of a class is then in
# proportion to its prior times a product over the sites. The logarithm of that product is a sum
# over the sites, which is a field. So with $J_j(s', s) = \ln P(n_j = s \mid s')$ and
# $\theta_{s'} = -\ln P(s')$, rule (2) at $\beta = 1$ *is* Bayes' rule, and no classifier errs less
# often than rule (3).

# %%
prior = rng.dirichlet(np.ones(q_out))  # (Q',)
state_probabilities = rng.dirichlet(np.ones(q), size=(n, q_out))  # (N, Q', Q): P(state | class)
likelihood = state_probabilities[np.arange(n), :, inputs].prod(axis=1)  # (trials, Q')
joint = prior * likelihood
posterior = joint / joint.sum(axis=1, keepdims=True)

perceptron_posterior = compute_probabilities(np.log(state_probabilities), -np.log(prior), beta=1)
bayes_error = np.abs(perceptron_posterior - posterior).max()
values({"largest difference in a probability between rule (2) and Bayes' rule": bayes_error})

# %% tags=["hide-input"]
claims.test(
    "nr-bayes",
    where="section 1",
    statement="Bayes decision theory can justify the Potts perceptron.",
    paper="Stated, with references.",
    ours="If each class draws its letters independently, a Potts perceptron gives the "
    f"probabilities of Bayes' rule, with an error of {rounding_error(bayes_error)}.",
    criterion=f"They agree to $10^{{-9}}$ on {trials:,} inputs.",
    holds=bayes_error < 1e-9,
)

# %% [markdown]
# ## Changes that change nothing
#
# Only differences between fields decide the output. So some changes to the couplings are invisible,
# and physicists call those *gauge transformations*. The paper lists three.
#
# **Give every output the same extra vote.** For any numbers $u_j(s)$ and $u_0$, all the fields move
# together:
#
# $$
# J_j(s', s) \to J_j(s', s) + u_j(s), \qquad \theta_{s'} \to \theta_{s'} + u_0 \tag{4}
# $$
#
# **Give one output an extra vote whatever the input.** This raises $h_{s'}$ by the constant
# $\sum_j v_j(s')$, so its threshold must *rise* by as much. (The scan that we worked from has a
# minus sign. We collect such slips at the end of each chapter.)
#
# $$
# J_j(s', s) \to J_j(s', s) + v_j(s') \tag{5}
# $$
#
# $$
# \theta_{s'} \to \theta_{s'} + \sum_j v_j(s') \tag{6}
# $$
#
# **Change the unit.** For any $\lambda > 0$:
#
# $$
# J \to \lambda J, \qquad \theta \to \lambda \theta, \qquad \beta \to \beta / \lambda \tag{7}
# $$
#
# We apply each with random numbers, and compare the perceptron before and after.


# %%
def compute_max_probability_change(new_J, new_theta, beta=0.5):
    """Return the maximum absolute change in a probability from that under J and theta."""
    before = compute_probabilities(J, theta)
    after = compute_probabilities(new_J, new_theta, beta)
    return np.abs(after - before).max()


u = rng.normal(size=(n, 1, q))  # the same for every output
v = rng.normal(size=(n, q_out, 1))  # the same for every input state
v_sum = v.sum(axis=(0, 2))  # (Q',)
probability_changes = {
    "(4)": compute_max_probability_change(J + u, theta + 1.7),
    "(5)-(6)": compute_max_probability_change(J + v, theta + v_sum),
    "(7)": compute_max_probability_change(3 * J, 3 * theta, beta=0.5 / 3),
}
values(
    {
        f"largest change in a probability under {name}": max_change
        for name, max_change in probability_changes.items()
    }
)

# %% [markdown]
# ## Fixing the gauge
#
# Many sets of couplings describe one perceptron. *Fixing the gauge* means choosing one of them by a
# rule. Think of each site's couplings as a table with $Q'$ rows and $Q$ columns: (4) adds a
# constant to each column, and (5) to each row.
#
# The usual choice in statistics is a *reference* state: make one row and one column zero. Nadal and
# Rau prefer to treat all states alike, and make every row and every column sum to zero:
#
# $$
# \sum_s J_j(s', s) = 0, \qquad \sum_{s'} J_j(s', s) = 0 \tag{8, 9}
# $$
#
# Both choices set an *average* of each row and each column to zero. One puts all its weight on the
# first entry, and the other spreads it evenly. Any other weights give a gauge too.


# %%
def compute_gauge_means(J, gauge):
    """Return the weighted means of the columns, (N, 1, Q), and of the rows, (N, Q', 1).

    `gauge` holds the weights of the outputs and of the input states. Fixing it zeroes both means.
    """
    output_weights, state_weights = gauge
    column_means = np.average(J, axis=1, weights=output_weights, keepdims=True)
    row_means = np.average(J, axis=2, weights=state_weights, keepdims=True)
    return column_means, row_means


def fix_gauge(J, theta, gauge):
    """Return the couplings and thresholds of the same perceptron, in the given gauge."""
    column_means, _ = compute_gauge_means(J, gauge)
    J = J - column_means  # eq. (4)
    _, row_means = compute_gauge_means(J, gauge)
    J = J - row_means  # eq. (5)
    theta = theta - row_means.sum(axis=(0, 2))  # eq. (6)
    return J, theta


gauges = {
    "reference": (np.eye(q_out)[0], np.eye(q)[0]),
    "zero-sum": (np.ones(q_out), np.ones(q)),
    "arbitrary": (rng.random(q_out), rng.random(q)),
}
gauge_fixed = {name: fix_gauge(J, theta, gauge) for name, gauge in gauges.items()}
gauge_changes = {
    name: compute_max_probability_change(*perceptron) for name, perceptron in gauge_fixed.items()
}
table({"gauge": gauges, "largest change in a probability": gauge_changes.values()})

# %% tags=["hide-input"]
coupling_tables = {"as drawn": J[0]}
for gauge_name in ("reference", "zero-sum"):
    coupling_tables[f"{gauge_name} gauge"] = gauge_fixed[gauge_name][0][0]
colour_limit = 1.8 * max(
    np.abs(coupling_table).max() for coupling_table in coupling_tables.values()
)
is_annotated = q <= 5 and q_out <= 6  # Larger tables have no space for numbers.
figure, panels = new_figure(1, 3, height=1.2 + 0.3 * q_out, sharey=True)
for axes, (title, coupling_table) in zip(panels, coupling_tables.items(), strict=True):
    axes.imshow(coupling_table, cmap="RdBu", vmin=-colour_limit, vmax=colour_limit, aspect="auto")
    for (row, column), coupling in np.ndenumerate(coupling_table) if is_annotated else []:
        axes.text(
            column, row, f"{coupling:z.1f}".replace("-", "−"), ha="center", va="center", size=10
        )
    axes.set(title=title, xlabel="input state $s$", xticks=range(0, q, 1 + q // 6))
panels[0].set(ylabel="output state $s'$", yticks=range(q_out))
show(
    figure,
    caption="**One perceptron, three sets of couplings.** The table $J_j(s', s)$ of the first "
    "site. In the middle, the first row and column are zero. On the right, every row and column "
    "sums to zero.",
    alt="Three small tables, shaded blue for positive and red for negative, that describe the "
    "same perceptron in different gauges.",
)

# %% [markdown]
# Either choice leaves $(Q-1)(Q'-1)$ numbers per site. Could there be another invariance that the
# paper missed? We can count without listing them. All that the couplings control is how the
# *differences* between fields *vary* from one input to another. That is a linear function of the
# couplings, and its rank is the number of parameters that matter. Two sites are enough to see it.


# %%
def compute_relative_fields(two_site_couplings):
    """Return the gauge-invariant part of the fields, for couplings of shape (2, Q', Q)."""
    first_site, second_site = two_site_couplings.swapaxes(1, 2)  # each (Q, Q')
    h = first_site[:, None] + second_site[None, :]  # (Q, Q, Q'): the fields for every input
    differences = h[..., 1:] - h[..., :1]
    variations = differences - differences[0, 0]
    return variations.ravel()


coupling_count = 2 * q_out * q
standard_basis = np.eye(coupling_count).reshape(coupling_count, 2, q_out, q)
linear_map = [compute_relative_fields(basis_vector) for basis_vector in standard_basis]
rank = np.linalg.matrix_rank(linear_map)
values(
    {
        "couplings of two sites": coupling_count,
        "those that matter, by the rank": rank,
        "the paper's count, 2(Q-1)(Q'-1)": 2 * (q - 1) * (q_out - 1),
    }
)

# %% tags=["hide-input"]
claims.test(
    "nr-free-parameters",
    where="eqs. (8)–(9), section 3",
    statement="With $N$ inputs of $Q$ states and $Q'$ outputs, any choice of gauge leaves "
    "$N(Q-1)(Q'-1)$ free couplings.",
    paper=f"{2 * (q - 1) * (q_out - 1)} for two sites, at $Q = {q}$ and $Q' = {q_out}$.",
    ours=f"Two inputs of {q} states with {q_out} outputs have {coupling_count} couplings. Just "
    f"{rank} combinations of them affect the output, and the formula gives "
    f"{2 * (q - 1) * (q_out - 1)}.",
    criterion="The counts are equal, and no gauge changes a probability.",
    holds=rank == 2 * (q - 1) * (q_out - 1) and max(gauge_changes.values()) < 1e-9,
)

# %% [markdown]
# From here on the paper uses the zero-sum gauge, and writes the field as
#
# $$
# h_{s'} = \sum_{j,s} J_j(s', s)\, (Q \delta_{s, n_j} - 1). \tag{19}
# $$
#
# In this gauge that is just $Q$ times (1). Its merit is that $Q\delta - 1$ averages to zero over
# random inputs, like a $\pm 1$ spin, to which it reduces at $Q = 2$. The function
# `memcap.potts.fields` computes it.

# %% [markdown]
# ## Learning
#
# A *pattern* is an input together with the output wanted for it, its *label*. The pattern is
# *stored* if the label's field beats every *rival*. The paper's learning rule starts from zero
# couplings and picks patterns at random. For each rival $s'$ that the label $n'$ fails to beat, it
# makes one step:
#
# $$
# \begin{aligned}
# J_j(n', s) &\to J_j(n', s) + (Q\delta_{s, n_j} - 1) \\
# J_j(s', s) &\to J_j(s', s) - (Q\delta_{s, n_j} - 1)
# \end{aligned} \tag{31}
# $$
#
# The step sums to zero over $s$, and one row gains what another loses, so it should keep (8) and
# (9). A tie counts as a failure. By the perceptron convergence theorem, the rule stops whenever a
# solution exists, and [chapter 8](measured-capacity.ipynb) tries it close to the capacity. Here it
# learns labels that we know can be stored, because other couplings chose them.


# %%
def compute_update(pattern, label, rivals):
    """Return the update (31) of the couplings, of shape (N, Q', Q)."""
    spins = q * np.eye(q)[pattern] - 1  # (N, Q)
    update = np.zeros((n, q_out, q))
    for rival in rivals:
        update[:, label] += spins
        update[:, rival] -= spins
    return update


def run_perceptron_rule(patterns, labels, gauge=None, update_on_tie=True):
    """Yield the couplings and thresholds of rule (31), at the start and after each update."""
    J = np.zeros((n, q_out, q))
    theta = np.zeros(q_out)
    is_rival = np.arange(q_out) != labels[:, None]  # (p, Q')
    while True:
        yield J, theta
        h = compute_fields(J, patterns) - theta
        label_fields = h[np.arange(len(labels)), labels]
        violations = np.round(h - label_fields[:, None], 6)  # Rounding errors must not break a tie.
        is_violated = is_rival & (violations >= 0 if update_on_tie else violations > 0)
        misclassified = np.flatnonzero(is_violated.any(axis=1))
        if len(misclassified) == 0:
            return
        mu = rng.choice(misclassified)
        update = compute_update(patterns[mu], labels[mu], np.flatnonzero(is_violated[mu]))
        if gauge is not None:
            update, theta = fix_gauge(update, theta, gauge)
        J = J + update


def evaluate_history(history, gauge):
    """Return the number of patterns stored at the end, and the maximum gauge violation."""
    max_violation = 0
    for J, _ in history:
        column_means, row_means = compute_gauge_means(J, gauge)
        max_violation = max(max_violation, np.abs(column_means).max(), np.abs(row_means).max())
    J, theta = history[-1]
    predictions = np.argmax(compute_fields(J, patterns) - theta, axis=1)
    return np.sum(predictions == labels), max_violation


p = n * (q - 1)
patterns = rng.integers(q, size=(p, n))
labels = compute_fields(gauge_fixed["zero-sum"][0], patterns).argmax(axis=1)
history = list(run_perceptron_rule(patterns, labels))
stored_count, max_gauge_mean = evaluate_history(history, gauges["zero-sum"])
values(
    {
        "updates": len(history) - 1,
        f"patterns stored, of {p}": stored_count,
        "largest mean of a row or column, at any time": max_gauge_mean,
    }
)

# %% [markdown]
# The paper adds that such a rule can respect *any* gauge, and gives only this example. Here is the
# general recipe: put each step into the wanted gauge before adding it. That changes no decision, so
# the rule learns just as before. And a gauge's conditions are linear, so a sum of steps that obey
# them obeys them too. The thresholds now move, since they must make up for (5).

# %%
results_by_gauge = {}
for name, gauge in gauges.items():
    _, unadapted_violation = evaluate_history(history, gauge)
    adapted_history = list(run_perceptron_rule(patterns, labels, gauge))
    results_by_gauge[name] = [unadapted_violation, *evaluate_history(adapted_history, gauge)]
table(
    ["gauge", "rule (31) breaks it by", f"the adapted rule stores, of {p}", "and breaks it by"],
    [[name, *results] for name, results in results_by_gauge.items()],
)

# %% tags=["hide-input"]
_, stored_counts, gauge_violations = zip(*results_by_gauge.values(), strict=True)
claims.test(
    "nr-any-gauge",
    where="before eq. (31)",
    statement="A perceptron learning rule can respect any particular choice of gauge.",
    paper="Stated, with the rule for the zero-sum gauge as its example.",
    ours="We put each learning step into the gauge before adding it. In the reference gauge, the "
    f"zero-sum gauge and a random one, the rule then stores {min(stored_counts)} of {p} patterns, "
    f"and strays from the gauge by {rounding_error(max(gauge_violations))}.",
    criterion="In each gauge every pattern is stored, and the conditions hold to $10^{-9}$ after "
    "every update. The table shows that the unadapted rule would fail this.",
    holds=min(stored_counts) == p and max(gauge_violations) < 1e-9,
)

# %% [markdown]
# ## Encodings
#
# To feed a letter to ordinary neurons, one gives each state $s$ a code, a vector $\mathbf{x}^s$.
# Equation (1) is the *one-hot* code, with a single 1 in place $s$. The *thermometer* code has ones
# up to place $s$. Weights $\mathbf{W}_j(s')$ on a code act as the couplings
# $J_j(s', s) = \mathbf{W}_j(s') \cdot \mathbf{x}^s$. If the $Q$ codes form a basis, this can be
# solved for $\mathbf{W}$, so any perceptron can be moved from one code to any other.


# %%
def measure_conversion_error(source_encoding, target_encoding):
    """Convert random weights between encodings, and return the maximum error in a coupling."""
    source_weights = rng.normal(size=(q, q_out))
    source_couplings = source_encoding @ source_weights  # (Q, Q')
    target_weights = np.linalg.pinv(target_encoding) @ source_couplings  # least squares
    return np.abs(target_encoding @ target_weights - source_couplings).max()


# Row s is the encoding of state s.
one_hot = np.eye(q)
thermometer = np.tri(q)
random_basis = rng.normal(size=(q, q))
rank_deficient = random_basis[:, 1:]

bases = [one_hot, thermometer, random_basis]
basis_error = max(measure_conversion_error(source, target) for source in bases for target in bases)
rank_deficient_error = measure_conversion_error(one_hot, rank_deficient)
values(
    {
        "largest error in a coupling, from one basis to another": basis_error,
        "from one-hot to a code that is one too short": rank_deficient_error,
    }
)

# %% tags=["hide-input"]
claims.test(
    "nr-encodings",
    where="section 2",
    statement="All ways of coding the input letters as vectors that form a basis give the same "
    "perceptrons.",
    paper="They are equivalent, by a reinterpretation of the couplings and thresholds.",
    ours="Converting a perceptron between the one-hot code, the thermometer code and a random "
    f"basis changes its couplings by {rounding_error(basis_error)}.",
    criterion="Every conversion keeps them to $10^{-9}$, and one to a shorter code does not.",
    holds=basis_error < 1e-9 < rank_deficient_error,
)

# %% [markdown]
# A shorter code loses some couplings. With $Q - 1$ numbers a threshold can still make up for that,
# by (5)–(6), as it does for a spin. With fewer it cannot, as exercise 2 shows.
#
# All that is about what can be represented. Learning takes its steps in the space of the *weights*,
# and a change of code distorts that space. The compiled function `learn` runs rule (31) on any
# code.


# %%
def count_learning_updates(encoding, site_count=30):
    """Return the number of updates that rule (31) needs to store N(Q-1) random patterns."""
    state_count = len(encoding)
    p = site_count * (state_count - 1)
    patterns, labels = random_patterns(p, site_count, state_count, 3, rng=rng)
    result = learn(patterns, labels, q=state_count, q_out=3, rng=rng, encoding=encoding)
    return result.updates


q_values = [2, 3, 4, 6, 8]
update_counts = {}
for name, make_encoding in {"thermometer": np.tri, "one-hot": np.eye}.items():
    runs = [
        [count_learning_updates(make_encoding(state_count)) for _ in range(20)]
        for state_count in q_values
    ]
    update_counts[name] = mean(runs)
    values({f"learning steps with the {name} code, at Q = 8": update_counts[name][-1]})

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.2)
for (title, counts), colour, marker in zip(
    update_counts.items(), COLOURS, ["o-", "s-"], strict=False
):
    dots(axes, q_values, counts, colour, marker)
    label(axes, title, q_values[-1], counts.value[-1], colour)
axes.set(xlabel="input states $Q$", ylabel="learning steps", yscale="log", xticks=q_values)
show(
    figure,
    caption="**Equivalent codes do not learn equally fast.** Steps needed to store $N(Q-1)$ "
    "random patterns, at $N = 30$ and $Q' = 3$: the mean of 20 sets, with its standard error.",
    alt="Learning steps against the number of input states, on a logarithmic scale. The "
    "thermometer code needs more steps than one-hot.",
)

# %% [markdown]
# ## Slips in the scan
#
# We worked from a machine-read scan, so these four slips may not be the authors'. Each is tried as
# it stands.
#
# - **(2)** has $h_{s'}$ in its denominator, which cancels the fields.
# - **(6)** has a minus sign.
# - **(20)–(21)** restate the zero-sum gauge (8)–(9). But (21) lets the input state $s$ run up to
#   $Q'$ and not $Q$, so some columns are left free.
# - **(31)** steps only if the rival's field is strictly greater. With zero couplings all fields
#   tie.


# %%
def count_free_couplings(constrained_column_count):
    """Return the number of couplings of one site that (20) and (21) leave free."""
    constraints = []
    for output in range(q_out - 1):
        row_indicator = np.zeros((q_out, q))
        row_indicator[output] = 1
        constraints.append(row_indicator.ravel())
    for state in range(min(constrained_column_count, q)):
        column_indicator = np.zeros((q_out, q))
        column_indicator[:, state] = 1
        constraints.append(column_indicator.ravel())
    return q_out * q - np.linalg.matrix_rank(constraints)


def compute_argmax_probability(couplings):
    """Return the mean probability of `argmax_outputs` under rule (2) at zero temperature."""
    output_probabilities = compute_probabilities(couplings, theta, beta=1e12)
    return output_probabilities[np.arange(trials), argmax_outputs].mean()


argmax_outputs = np.argmax(compute_fields(J, inputs) - theta, axis=1)
is_output_variable = len(set(argmax_outputs)) > 1
# The scanned (2) cancels the fields, which is equivalent to zero couplings.
scanned_probability = compute_argmax_probability(np.zeros_like(J))
argmax_error = 1 - compute_argmax_probability(J)
scanned_change = compute_max_probability_change(J + v, theta - v_sum)
scanned_free_count = count_free_couplings(q_out)
repaired_free_count = count_free_couplings(q)
strict_history = list(run_perceptron_rule(patterns, labels, update_on_tie=False))
strict_update_count = len(strict_history) - 1
table(
    ["equation", "what we look at", "as scanned", "repaired"],
    [
        ["(2)", "chance of the winner at zero temperature", scanned_probability, 1 - argmax_error],
        ["(6)", "largest change in a probability", scanned_change, probability_changes["(5)-(6)"]],
        ["(21)", "couplings left free at a site", scanned_free_count, repaired_free_count],
        ["(31)", "updates made", strict_update_count, len(history) - 1],
    ],
)

# %% tags=["hide-input"]
claims.test(
    "nr-decision-rule",
    where="eqs. (2)–(3)",
    statement="The output is a random choice that favours large fields (2), and at zero "
    "temperature the largest field wins (3).",
    paper="Its denominator has $h_{s'}$.",
    repair="Let it run over the outputs, with the sum.",
    ours="In our copy a wrong index cancels the fields from (2). At zero temperature the largest "
    f"field then wins for {scanned_probability:.0%} of {trials:,} random inputs, and with "
    f"the index repaired for {1 - argmax_error:.0%}.",
    criterion="At zero temperature the largest field always wins.",
    holds=only_if(is_output_variable, scanned_probability > 1 - 1e-9),
    holds_repaired=argmax_error < 1e-9,
    expect=REPAIRED,
)
claims.test(
    "nr-threshold-shift",
    where="eqs. (4)–(7)",
    statement="Two kinds of shift of the couplings and thresholds, and a change of unit, leave the "
    "perceptron's output as it is.",
    paper=r"(6) subtracts $\sum_j v_j(s')$.",
    repair="Add it.",
    ours=f"With the minus sign in our copy of (6), an output's probability moves by up to "
    f"{scanned_change:.2g}. With a plus sign, the three changes move it by "
    f"{rounding_error(max(probability_changes.values()))}.",
    criterion="None moves by $10^{-9}$.",
    holds=scanned_change < 1e-9,
    holds_repaired=max(probability_changes.values()) < 1e-9,
    expect=REPAIRED,
)
claims.test(
    "nr-gauge-conditions",
    where="eqs. (20)–(21)",
    statement="Requiring sums of couplings to be zero, (20)–(21), removes all the freedom to shift "
    "them.",
    paper=r"(21) holds for $s = 1 \ldots Q'$.",
    repair=r"Read $s = 1 \ldots Q$, for every $j$.",
    ours=f"An input of {q} states with {q_out} outputs should keep {(q - 1) * (q_out - 1)} free "
    "couplings. Our copy of (21) runs over as many input states as there are outputs, and leaves "
    f"{scanned_free_count}. Running over them all leaves {repaired_free_count}.",
    criterion="They leave $(Q-1)(Q'-1)$. Only $Q > Q'$ can tell the two apart.",
    holds=only_if(q > q_out, scanned_free_count == (q - 1) * (q_out - 1)),
    holds_repaired=repaired_free_count == (q - 1) * (q_out - 1),
    expect=REPAIRED,
)
claims.test(
    "nr-learning-rule",
    where="eq. (31)",
    statement="The learning rule (31) stores the patterns if any couplings can, and keeps the sums "
    "of couplings at zero.",
    paper="Step when $h_{s'} > h_{n'}$.",
    repair=r"Step when $h_{s'} \ge h_{n'}$.",
    ours=f"As in our copy, where a tie causes no step, the rule makes {strict_update_count} steps "
    f"from its start at zero. If a tie causes one, it stores {stored_count} of {p} patterns, and "
    f"the sums stray from zero by {rounding_error(max_gauge_mean)}.",
    criterion="Every pattern is stored, and (8)–(9) hold after every step.",
    holds=strict_update_count > 0,
    holds_repaired=stored_count == p and max_gauge_mean == 0,
    expect=REPAIRED,
)

# %% [markdown]
# ## Exercises
#
# **1. The ordinary perceptron.** Put a perceptron with $Q = Q' = 2$ in the zero-sum gauge. Show
# that each site has one free number $w_j$, and that the output is the sign of
# $\sum_j w_j S_j - \theta_0$ with spins $S_j = \pm 1$.

# %% [markdown] tags=["solution"]
# *Solution.* Call the first entry of a site's table $c_j$. Its row and its column sum to zero, so
# both of its neighbours are $-c_j$, and then the last entry is $c_j$ again:
#
# $$
# J_j = \begin{pmatrix} c_j & -c_j \\ -c_j & c_j \end{pmatrix}.
# $$
#
# Let $S_j$ be $-1$ in the first state and $+1$ in the second. By (1), the site adds $-c_j S_j$ to
# the first output's field, and $c_j S_j$ to the second's. The second output wins when the
# difference $\sum_j 2 c_j S_j$ exceeds the difference $\theta_0$ of the thresholds. So
# $w_j = 2 c_j$.

# %% [markdown]
# **2. A code that is too short.** Write the four letters of DNA as two bits. These codes are not a
# basis. Even with a threshold, which tables $J_j(s', \cdot)$ can they not represent?

# %% [markdown] tags=["solution"]
# *Solution.* With weights $W_1, W_2$ on the bits and a constant $c$ from the threshold, the letters
# 00, 01, 10 and 11 get the votes $c$, $c + W_2$, $c + W_1$ and $c + W_1 + W_2$. Three numbers
# cannot set four votes freely: the first and last always add up to the same as the middle two. To
# find that constraint by machine, ask for the direction that is perpendicular to all three columns
# of the code.

# %% tags=["solution"]
two_bit_encoding = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]])
[null_vector] = null_space(two_bit_encoding.T).T
signs = np.rint(null_vector / null_vector[0]).astype(int)
say(f"The four votes must be perpendicular to {signs.tolist()}.")

# %% [markdown] tags=["solution"]
# A site cannot favour the letters 00 and 11 over 01 and 10. That is the exclusive-or of the two
# bits, the classic thing that a perceptron cannot learn.
