# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Measuring the capacity
#
# **Question.** Nadal and Rau's formula and ours disagree. How many random patterns can a Potts
# perceptron really store?
#
# **Answer.** As many as [the exact formula](true-capacity.ipynb) says. We draw many sets of
# patterns, and decide for each, with a certificate, how many can be stored. At three outputs the
# result is 12/5, not 2.320, and a formula like Cover's gives the whole transition. The largest
# margins, and the paper's own learning rule, tell the same story.

# %% tags=["parameters"]
seed = 1991
repeats = 400  # sets behind each point with three outputs; the others use a share of this
q_out = 3  # outputs, Q', of the first example and of the curves of separability
ranges = {"repeats": (10, 10_000), "q_out": (2, 10)}

# %% tags=["setup"]
import itertools
from fractions import Fraction

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom, norm, qmc

from memcap.book import (
    EXACT,
    GREY,
    NADAL_RAU,
    PUBLISHED,
    Claims,
    check_ranges,
    dots,
    label,
    mark_rerun,
    new_figure,
    quote,
    say,
    show,
    table,
    values,
)
from memcap.potts import (
    exact_capacity,
    fields,
    learn,
    longest_separable_prefix,
    max_stability,
    published_capacity,
    random_patterns,
    separate,
)
from memcap.stats import all_of, line_fit, mean, pooled, spread
from memcap.sweeps import sweep

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, repeats=400, q_out=3)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## A verdict that can be checked
#
# A set of patterns that some couplings store is called *separable*. A learning rule can show that a
# set is separable, by succeeding. It can never show the opposite, since it might only need longer.
#
# But the conditions "label beats rival" are linear inequalities, and a system of those fails for
# only one reason (Gordan's theorem). Some average of the margins, with non-negative weights, is
# zero *whatever the couplings*. Then the margins cannot all be positive. We call those weights a
# *witness*. The function `separate` returns either couplings or a witness, and anyone can check
# either. It leaves the norms (22) free, which [should make no
# difference](replica-result.ipynb#why-trust-replica-symmetry) at large $N$. (Chapter 7's 12/5 came
# from equations that impose them.)

# %%
site_count = 40
inputs, labels = random_patterns(300, site_count, q=2, q_out=q_out, rng=rng)  # (300, N) and (300,)
p = longest_separable_prefix(inputs, labels, q=2, q_out=q_out)

couplings = separate(inputs[:p], labels[:p], q=2, q_out=q_out).couplings
predictions = fields(couplings, inputs[:p]).argmax(axis=1)
is_correct = predictions == labels[:p]
print(f"The couplings get {is_correct.sum()} of the first {p} patterns right.")

# %% [markdown]
# With one more pattern we get a witness instead. To check it, take any couplings at all.

# %%
result = separate(inputs[: p + 1], labels[: p + 1], q=2, q_out=q_out)
certificate = result.witness  # a Farkas certificate, of shape (p + 1, Q')

random_couplings = rng.normal(size=couplings.shape)
h = fields(random_couplings, inputs[: p + 1])  # (p + 1, Q')
label_fields = h[np.arange(p + 1), labels[: p + 1]]
margins = label_fields[:, None] - h
values({"mean margin of random couplings, weighted by the witness": np.sum(certificate * margins)})

# %% [markdown]
# So each random sequence of patterns has an exact *breaking point*, the number that can be stored
# before the next one makes it impossible. Our whole experiment is to draw sequences and record
# their breaking points, as loads. The function `sweep` repeats an experiment for each of a list of
# settings, on every core.


# %%
def measure_critical_load(setting, rng, thresholds=False):
    """Return the maximum load at which one random sequence of patterns is separable."""
    n, q, output_count = setting
    pattern_count = 7 * n * (q - 1)  # above the capacity
    inputs, labels = random_patterns(pattern_count, n, q, output_count, rng=rng)
    p = longest_separable_prefix(inputs, labels, q=q, q_out=output_count, thresholds=thresholds)
    return p / (n * (q - 1))


def run_trials(experiment, settings, repeat_fraction):
    """Return the results, of shape (settings, trials), of `repeat_fraction * repeats` trials."""
    trial_count = max(5, round(repeat_fraction * repeats))
    return np.array(sweep(experiment, settings, trial_count, rng=rng))


def measure_critical_loads(output_count):
    """Return the critical loads for binary inputs, of shape (sizes, trials)."""
    # The two formulas are closest at three outputs, so that is where the most sets are needed.
    repeat_fraction = {2: 0.5, 3: 1, 4: 0.35, 5: 0.15, 6: 0.08}.get(output_count, 0.03)
    simulated_sizes = sizes if output_count <= 3 else sizes[:3]
    settings = [(n, 2, output_count) for n in simulated_sizes]
    return run_trials(measure_critical_load, settings, repeat_fraction)


sizes = np.array([20, 40, 80, 160])
output_counts = sorted({2, 3, 4, 6, 10, q_out})
critical_loads = {
    output_count: measure_critical_loads(output_count) for output_count in output_counts
}
table(
    {
        "$N$": sizes,
        "mean breaking point, as a load, at $Q' = 2$": mean(critical_loads[2]),
        "at $Q' = 3$": mean(critical_loads[3]),
    }
)

# %% [markdown]
# ## A check with a known answer
#
# For two outputs the chance of separability is known exactly at every size, from Cover's count of
# the ways that a plane can split points in general position. (Our inputs are corners of a cube, but
# exceptions are negligible at these sizes.) With $D$ free couplings, here $N(Q-1)$,
#
# $$
# P(\text{separable}) = 2^{1-p} \sum_{k=0}^{D-1} \binom{p-1}{k}.
# $$
#
# That is the chance of fewer than $D$ heads in $p - 1$ tosses of a coin, so the mean breaking point
# is exactly $p = 2D$, a load of 2. That holds at every size, so we can test the solver on all four
# sizes at once. A larger set is less noisy, and gets more weight.

# %%
weighted_loads = np.average(critical_loads[2], axis=0, weights=sizes)  # (sets,)
two_output_capacity = mean(weighted_loads)
values({"mean breaking point with two outputs, as a load": two_output_capacity})

# %% [markdown]
# ### The same curve for more outputs
#
# Cover's coin has a meaning. In [the nearest point](true-capacity.ipynb#counting-ties) of chapter
# 7, a pattern with two outputs ends in no tie or in one, each with the chance $1/2$. With three
# outputs it ends in 0, 1 or 2 ties, with the chances $1/3$, $1/2$ and $1/6$. So replace the coin by
# such a die, and let $M$ be the total of $p$ throws. With $D = N(Q-1)(Q'-1)$ free couplings, and at
# least as many inequalities,
#
# $$
# P(\text{separable}) = 2 \big[ P(M = D - 1) + P(M = D - 3) + \dots \big].
# $$
#
# A throw is odd with the chance $1/2$, so odd and even totals are equally likely, and twice every
# other term is close to $P(M < D)$. Roughly, then, a set is separable if it needs fewer ties than
# there are couplings.
#
# **What is a theorem.** The fields of all the patterns make one long vector. Those vectors in which
# every label wins form a cone, and those that some couplings can produce form a subspace of $D$
# dimensions. The set is separable if the subspace passes through the inside of the cone. The
# formula is the exact chance of that for a subspace *turned uniformly at random*. It is the [conic
# kinematic formula](../book/bibliography.md), and geometers call the chances of ties the cone's
# *intrinsic volumes*. For two outputs it is Cover's count.
#
# **What is not.** With more outputs our subspace is not uniformly random, since every output sees
# the same inputs. The formula is then an approximation, and only measurement says how good. It uses
# no replicas, yet as $N$ grows it falls at the capacity of chapter 7, where the mean of $M$ reaches
# $D$. It is no guide to unequal classes.


# %%
def compute_separability_curve(intrinsic_volumes, n):
    """Return the probability that p binary patterns are separable, for p = 1 to 10 N.

    `intrinsic_volumes` holds the probabilities of 0 to Q' - 1 active constraints (the die).
    """
    rival_count = len(intrinsic_volumes) - 1
    coupling_count = n * rival_count  # D
    total_distribution = np.array([1.0])  # the probabilities of M = 0, 1, 2 and so on
    probabilities = []
    for p in range(1, 10 * n + 1):
        total_distribution = np.convolve(total_distribution, intrinsic_volumes)[:coupling_count]
        if p < n:  # There are fewer inequalities than couplings.
            probabilities.append(1)
        else:
            # M = D - 1, D - 3 and so on
            alternate_terms = total_distribution[coupling_count - 1 :: -2]
            probabilities.append(2 * alternate_terms.sum())
    return np.array(probabilities)


kinematic_curve = compute_separability_curve([1 / 2, 1 / 2], n=25)
toss_counts = np.arange(len(kinematic_curve))  # p - 1
cover_curve = binom.cdf(25 - 1, toss_counts, 0.5)
cover_error = np.abs(kinematic_curve - cover_curve).max()
values({"largest gap between this formula, with a coin, and Cover's count": cover_error})

# %% [markdown]
# If you set `q_out` above three, the die is found by sampling. Then we compare the mean and the
# spread of the breaking point.


# %%
def estimate_intrinsic_volumes(output_count):
    """Return the probabilities of 0 to Q' - 1 active constraints (ties), by quasi-Monte Carlo.

    Their number is the index at which the running mean of chapter 7 peaks.
    """
    sobol_points = qmc.Sobol(output_count, rng=0).random(2**17)
    u = norm.ppf(sobol_points)  # (samples, Q'), with the label first
    u[:, 1:] = -np.sort(-u[:, 1:], axis=1)  # the strongest rival next
    running_means = u.cumsum(axis=1) / np.arange(1, output_count + 1)
    active_counts = running_means.argmax(axis=1)
    return np.bincount(active_counts, minlength=output_count) / len(active_counts)


def predict_critical_load_moments(intrinsic_volumes, sizes):
    """Return the mean and the standard deviation of the critical load, for each size."""
    means = []
    stds = []
    for n in sizes:
        # The probability that p patterns are separable, and p + 1 are not.
        load_probabilities = -np.diff(compute_separability_curve(intrinsic_volumes, n))
        loads = np.arange(1, 10 * n) / n
        mean_load = load_probabilities @ loads
        variance = load_probabilities @ (loads - mean_load) ** 2
        means.append(mean_load)
        stds.append(np.sqrt(variance))
    return np.array(means), np.array(stds)


volumes_by_q_out = {2: [1 / 2, 1 / 2], 3: [1 / 3, 1 / 2, 1 / 6]}
if q_out not in volumes_by_q_out:
    volumes_by_q_out[q_out] = estimate_intrinsic_volumes(q_out)
q_out_sizes = sizes[: len(critical_loads[q_out])]
volumes = volumes_by_q_out[q_out]
predicted_means, predicted_stds = predict_critical_load_moments(volumes, q_out_sizes)
table(
    {
        f"$N$, at $Q' = {q_out}$": q_out_sizes,
        "mean load, formula": predicted_means.round(3),
        "mean load, measured": mean(critical_loads[q_out]),
        "spread, formula": predicted_stds.round(3),
        "spread, measured": spread(critical_loads[q_out]),
    }
)

# %% tags=["hide-input"]
figure, (left, right) = new_figure(1, 2, height=3.7, sharey=True)
greys = ["0.78", "0.6", "0.35", "0"]
for axes, k in (left, 2), (right, q_out):
    for size, sampled_loads, shade in zip(sizes, critical_loads[k], greys, strict=False):
        pattern_counts = np.arange(1, 10 * size + 1)
        separable_fractions = (np.rint(sampled_loads * size)[:, None] >= pattern_counts).mean(
            axis=0
        )
        marker_slice = slice(None, None, size // 10)
        curve = compute_separability_curve(volumes_by_q_out[k], size)
        axes.plot(pattern_counts / size, curve, color=shade, linewidth=1.2, label=f"$N = {size}$")
        axes.plot(
            pattern_counts[marker_slice] / size,
            separable_fractions[marker_slice],
            "o",
            color=shade,
            ms=3.5,
        )
    centre_load = exact_capacity(k)
    axes.set(
        title=f"$Q' = {k}$", xlabel=r"load $\alpha$", xlim=(centre_load - 0.7, centre_load + 1)
    )
left.set_ylabel("share of sets that are separable")
left.legend(handlelength=1.2, fontsize="small", borderaxespad=0)
capacity_lines = [
    right.axvline(exact_capacity(q_out), color=EXACT, linewidth=1.2, label="exact"),
    right.axvline(published_capacity(q_out), color=PUBLISHED, ls="--", lw=1.2, label="published"),
]
right.set_xlim(left=min(exact_capacity(q_out) - 0.7, published_capacity(q_out) - 0.1))
right.legend(
    handles=capacity_lines, handlelength=1.2, fontsize="small", borderaxespad=0, loc="upper right"
)
left_set_count = critical_loads[2].shape[1]
right_set_count = critical_loads[q_out].shape[1]
show(
    figure,
    caption="**The transition sharpens as $N$ grows.** Lines are the formula, which on the left is "
    f"Cover's count. Dots are {left_set_count} sets for each $N$ on the left, and "
    f"{right_set_count} on the right. The standard error of a share is at most "
    f"{0.5 / np.sqrt(min(left_set_count, right_set_count)):.2f}.",
    alt="Two panels of curves that fall from one to zero, more steeply for larger N, with measured "
    "dots. The right one has vertical lines at the exact and the published capacity.",
)

# %% [markdown]
# For a verdict we take three outputs, and pool the four sizes. A simpler guess for the spread is
# that of Cover's own curve, $\sqrt{2/N}$ by exercise 1, stretched so that its middle lies at 12/5.

# %%
predicted_means_3, predicted_stds_3 = predict_critical_load_moments(volumes_by_q_out[3], sizes)
mean_residual = pooled(mean(critical_loads[3]) - predicted_means_3)
std_ratio = pooled(spread(critical_loads[3]) / predicted_stds_3)

rescaled_cover_stds = exact_capacity(3) / 2 * np.sqrt(2 / sizes)
alternative_ratio = np.mean(rescaled_cover_stds / predicted_stds_3)
values(
    {
        "mean breaking point, measured less the formula's": mean_residual,
        "its spread, measured over the formula's": std_ratio,
        "the same ratio for the stretched curve": alternative_ratio,
    }
)

# %% tags=["hide-input"]
std_tolerance = (alternative_ratio - 1) / 2
claims.check(
    "cover-three",
    statement="Cover's formula, extended to three outputs, closely gives the load at which a small "
    "perceptron fails, and its spread from set to set.",
    ours=f"For {sizes[0]} to {sizes[-1]} inputs, the measured mean load differs from the formula's "
    f"by {mean_residual}. The measured spread is {std_ratio} times the formula's.",
    criterion="The first is within 0.04, half of the gap to Table I. The second is within "
    f"{std_tolerance:.2f} of 1, half of the gap to Cover's own curve stretched to 12/5.",
    holds=all_of(mean_residual.within(0, 0.04), std_ratio.within(1, std_tolerance)),
)

# %% [markdown]
# ## The mean breaking point
#
# The capacity is the mean breaking point as $N \to \infty$. With more than two outputs the mean
# depends on $N$. So we fit a straight line in $1/N$, and read off its intercept.

# %%
capacity = {2: two_output_capacity}
slopes = {}
for output_count in output_counts[1:]:
    means = mean(critical_loads[output_count])
    fitted_sizes = sizes[: len(means.value)]
    capacity[output_count], slopes[output_count] = line_fit(1 / fitted_sizes, means)
table(
    {
        "$Q'$": output_counts,
        "capacity, measured": capacity.values(),
        "exact formula": exact_capacity(output_counts),
        "published formula": published_capacity(output_counts),
    }
)

# %% tags=["hide-input"]
figure, panels = new_figure(1, 4, height=3.2, sharex=True)
x_limits = np.array([0, 1 / sizes[0]])
for axes, k in zip(panels, (3, 4, 6, 10), strict=True):
    axes.axhline(exact_capacity(k), color=EXACT, label="exact")
    axes.axhline(published_capacity(k), color=PUBLISHED, linestyle="--", label="published")
    intercept = capacity[k]
    axes.plot(x_limits, intercept.value + slopes[k].value * x_limits, color=GREY, linewidth=0.8)
    points = mean(critical_loads[k])
    dots(axes, 1 / sizes[: len(points.value)], points, "black", ms=3.5, label="measured")
    dots(axes, 0, intercept, "black", "D", mfc="white", label="extrapolated")
    axes.set(title=f"$Q' = {k}$", xlabel="$1/N$", xmargin=0.12, ymargin=0.12)
    axes.set_xticks([0, 0.05], ["0", "0.05"])
panels[0].set_ylabel(r"mean breaking point $\alpha$")
legend_entries = panels[0].get_legend_handles_labels()
figure.legend(
    *legend_entries, loc="outside upper center", ncols=4, columnspacing=1, handlelength=1.5
)
show(
    figure,
    caption="**The measurements, against the two formulas.** Bars are standard errors, and each "
    "panel has its own vertical scale.",
    alt="Four panels, for 3, 4, 6 and 10 outputs, of the mean breaking point against one over N. "
    "Each has a level line for the exact formula, and a lower one for the published formula.",
)
claims.check(
    "measured-twelve-fifths",
    statement="A Potts perceptron's capacity is 12/5 with three outputs, and 2 with two.",
    ours=f"Solving random sets of patterns gives {capacity[3]} with three outputs, and "
    f"{capacity[2]} with two.",
    criterion="Each is within 0.04, which is half of the gap between 12/5 and Table I.",
    holds=all_of(capacity[3].within(12 / 5, 0.04), capacity[2].within(2, 0.04)),
)
tolerances = {k: (exact_capacity(k) - published_capacity(k)) / 2 for k in (4, 6, 10)}
claims.check(
    "measured-many",
    statement="With 4, 6 and 10 outputs, the measured capacity follows the corrected formula.",
    ours=f"With ten outputs we measure {capacity[10]}. The corrected formula gives "
    f"{exact_capacity(10):.2f}, and Nadal and Rau's limit for any number of outputs is 3.85.",
    criterion="Each is within half of the gap between the formulas.",
    holds=all_of(
        *(capacity[k].within(exact_capacity(k), tolerance) for k, tolerance in tolerances.items())
    ),
)

# %% tags=["remove-cell"]
quote(
    measured_3=str(capacity[3]),
    measured_10=str(capacity[10]),
    capacity_3=f"is {Fraction(exact_capacity(3)).limit_denominator(1000)}, "
    f"not {published_capacity(3):.3f}",
)

classes = np.arange(2, 11)
figure, axes = new_figure(height=2.7, half=True)
axes.plot(classes, exact_capacity(classes), color=EXACT)
axes.plot(classes, published_capacity(classes), "--", color=PUBLISHED)
for k, intercept in capacity.items():
    dots(axes, k, intercept, "black", ms=4)
label(axes, "exact", 8.4, exact_capacity(9), EXACT, "left")
label(axes, "measured", 6, exact_capacity(6), "black", "above left")
label(axes, "published", 10.3, published_capacity(7), PUBLISHED, "below left")
axes.set(xlabel="classes", ylabel="patterns per binary input", xticks=classes[::2])
show(
    figure,
    quote_as="capacity_figure",
    caption="The figure on the book's front page.",
    alt="Capacity against the number of classes. Measured dots follow the exact curve, which "
    "rises steadily above the published one.",
)

# %% [markdown]
# ## What the paper gets right
#
# The paper's main structural claim is that the input alphabet enters only through $N(Q-1)$. To test
# it, we hold that product at our largest size, and change $Q$.

# %%
q_values = [3, 5, 9]
settings = [(sizes[-1] // (q - 1), q, 3) for q in q_values]
loads_by_q = mean(run_trials(measure_critical_load, settings, repeat_fraction=0.1))
binary_load = mean(critical_loads[3][-1])
table(
    {
        "$Q$": [2, *q_values],
        f"mean breaking point, as a load, at $N(Q-1) = {sizes[-1]}$ and $Q' = 3$": [
            binary_load,
            *loads_by_q,
        ],
    }
)

# %% [markdown]
# The paper also says that the output thresholds $\theta$ are of no use for random patterns. To test
# that, we solve each sequence with them and without, and see how much load they add.


# %%
def measure_threshold_gain(n, rng):
    """Return the increase in the critical load that thresholds give, on one random sequence."""
    shared_seed = rng.integers(2**32)  # so that both runs draw the same patterns
    load_with_thresholds = measure_critical_load((n, 2, 3), shared_seed, thresholds=True)
    load_without_thresholds = measure_critical_load((n, 2, 3), shared_seed)
    return load_with_thresholds - load_without_thresholds


gains = mean(run_trials(measure_threshold_gain, [20, 80], repeat_fraction=0.3))
asymptotic_gain, _ = line_fit([1 / 20, 1 / 80], gains)
table(
    ["$N$", "load added by thresholds, at $Q' = 3$"],
    [[20, gains[0]], [80, gains[1]], ["∞", asymptotic_gain]],
)

# %% tags=["hide-input"]
claims.test(
    "nr-scaling",
    where="abstract, eq. (24)",
    statement="With $N$ inputs of $Q$ states each, the number of patterns that can be stored is "
    "proportional to $N(Q-1)$.",
    paper=r"$\alpha$ depends on $Q'$ only.",
    ours=f"With three outputs, it is {binary_load} times $N(Q-1)$ for $Q = 2$, and "
    f"{loads_by_q[-1]} times for $Q = {q_values[-1]}$.",
    criterion="For each $Q$ the factor is within 5% of that for $Q = 2$. That rules out a number "
    "of patterns proportional to $NQ$, which would make it at least a quarter less.",
    holds=(loads_by_q - binary_load).within(0, 0.05 * binary_load.value),
)
claims.test(
    "nr-thresholds",
    where="sections 2 and 3",
    statement="For unbiased patterns and many inputs, the thresholds can be set to zero.",
    paper="The optimal thresholds are zero.",
    ours=f"With three outputs, thresholds raise the storable load by {gains[0]} with 20 inputs, "
    f"and by {gains[1]} with 80. That extrapolates to {asymptotic_gain}.",
    criterion="That is within half of the gain at $N = 20$, which rules out a gain that lasts.",
    holds=asymptotic_gain.within(0, gains.value[0] / 2),
)

# %% [markdown]
# ## The largest margin
#
# Figure 2 of the paper can be read backwards: at a given load, it predicts the largest stability
# that any couplings can reach. The function `max_stability` finds those couplings.


# %%
def measure_max_stability(setting, rng, n=200):
    """Return the maximum stability of one random set of binary patterns."""
    output_count, load = setting
    inputs, labels = random_patterns(round(load * n), n, 2, output_count, rng=rng)
    return max_stability(inputs, labels, q=2, q_out=output_count).kappa


def predict_max_stability(formula, output_count, load):
    """Return the stability at which the capacity `formula` equals `load`."""

    def compute_excess_load(kappa):
        return formula(output_count, kappa) - load

    return brentq(compute_excess_load, 0, 5)


cases = list(itertools.product([3, 4], [0.6, 0.9, 1.2, 1.5]))  # (output count, load)
kappas = run_trials(measure_max_stability, cases, repeat_fraction=0.1)  # (cases, sets)

residuals = {}
for name, formula in {"exact": exact_capacity, "published": published_capacity}.items():
    predicted = np.array([predict_max_stability(formula, *case) for case in cases])
    residuals[name] = pooled(mean(kappas) - predicted)
    values({f"largest stability, measured less the {name} formula's": residuals[name]})

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.8)
grid = np.linspace(0.3, 2.1, 30)
points = mean(kappas)
for k in (3, 4):
    curves = axes.plot(grid, exact_capacity(k, grid), color=EXACT, linewidth=1.3)
    curves += axes.plot(grid, published_capacity(k, grid), "--", color=PUBLISHED, lw=1.3)
bars = axes.errorbar(points.value, np.transpose(cases)[1], xerr=points.error, fmt="ko", ms=4)
label(axes, "$Q' = 3$", points.value[0], 0.58, "black", "below left")
label(axes, "$Q' = 4$", points.value[4], 0.6, "black", "above right")
axes.legend([*curves, bars], ["exact", "published", "measured"])
axes.set(xlabel=r"stability $\kappa$", ylabel=r"load $\alpha$", ylim=(0.42, 1.62), xlim=(0.35, 2.1))
show(
    figure,
    caption=f"**The largest stability at each load.** Each dot is the mean of {kappas.shape[1]} "
    "sets at $N = 200$, with its standard error.",
    alt="Part of Figure 2 for three and four outputs, with the exact curves to the right of the "
    "dashed published ones, and measured dots.",
)
stability_tolerance = (residuals["published"].value - residuals["exact"].value) / 2
claims.check(
    "measured-stability",
    statement="The widest margin that a Potts perceptron can reach follows the corrected formula, "
    "and not the published formula (26).",
    ours="With three and four outputs, the measured stability differs from the corrected formula's "
    f"by {residuals['exact']} on average, and from the published one's by "
    f"{residuals['published']}.",
    criterion=f"The first is within {stability_tolerance:.3f} of zero, half of the gap between the "
    "formulas.",
    holds=residuals["exact"].within(0, stability_tolerance),
)

# %% [markdown]
# ## The paper's own rule learns past Table I
#
# None of this depends on our solver. With six outputs Table I allows a load of 2.844, and the exact
# formula 3.400. We give rule (31) a load between the two.


# %%
def run_perceptron_trial(load, rng, n=120):
    """Return True if rule (31) converges on one random set of patterns with six outputs."""
    inputs, labels = random_patterns(round(load * n), n, 2, 6, rng=rng)
    result = learn(inputs, labels, q=2, q_out=6, rng=rng, max_picks=2_000_000)
    return result.converged


has_converged = run_trials(run_perceptron_trial, [3.0], repeat_fraction=0.025)[0]
print(
    f"At a load of 3 with six outputs, rule (31) stores {has_converged.sum()} of "
    f"{len(has_converged)} sets."
)

# %% [markdown]
# ## Exercises
#
# **1. How sharp is the transition?** Cover's count makes the breaking point the number of tosses
# needed to get $D$ heads. Show that at $Q' = 2$ its standard deviation, as a load, is $\sqrt{2/D}$.
# Compare with the measurements. How large must $N$ be, at $Q' = 3$, for a single set to tell $12/5$
# from 2.320 by two standard deviations?

# %% [markdown] tags=["solution"]
# *Solution.* The wait for one head is $k$ tosses with the chance $2^{-k}$, so it has mean 2 and
# variance 2. The $D$ waits are independent, so $p$ has variance $2D$. The load is $p/D$, and its
# standard deviation is $\sqrt{2D}/D = \sqrt{2/D}$.
#
# With three outputs the spread shrinks as $1/\sqrt{N}$ too, since the ties are still a sum of
# independent throws. So take the spread at our largest size, and ask by what factor it must shrink
# to be half of the gap between the two formulas. $N$ must grow by the square of that factor.

# %% tags=["solution"]
max_size = sizes[-1]
gap = exact_capacity(3) - published_capacity(3)
std_reduction = predicted_stds_3[-1] / (gap / 2)
required_size = round(max_size * std_reduction**2, -2)
say(
    f"With two outputs and $N = {max_size}$, the formula gives a spread of "
    f"{np.sqrt(2 / max_size):.3f}, and we measure {spread(critical_loads[2][-1])}. With three "
    f"outputs the extended formula gives {predicted_stds_3[-1]:.3f}, against a gap of {gap:.3f}. "
    f"So a single set needs about {required_size:,.0f} inputs."
)

# %% [markdown] tags=["solution"]
# One small set cannot show the paper's error. Averaging can, and so can more outputs.

# %% [markdown]
# **2. How large is a witness?** When a random sequence breaks, are a few patterns to blame, or
# nearly all? Estimate how many inequalities a witness needs, and count those of the witness above.

# %% [markdown] tags=["solution"]
# *Solution.* Each inequality is a vector, whose product with the couplings is a margin. A witness
# is a weighted sum of those vectors that is zero. In a space of $D$ dimensions, $D$ random vectors
# or fewer are independent, so it takes $D + 1$ to cancel.
#
# But the space need not be the whole. The inequalities among just $k$ classes touch only the
# differences between their couplings, and with binary inputs those are $N(k - 1)$ numbers. So the
# smallest witness typically has about $N(k - 1) + 1$ inequalities, where $k$ can be as low as 2.
# The solver's need not be the smallest.

# %% tags=["solution"]
support_patterns, support_rivals = np.nonzero(certificate)
support_class_count = len(set(labels[support_patterns]) | set(support_rivals))
values(
    {
        "classes in the witness, k": support_class_count,
        "N(k - 1) + 1": site_count * (support_class_count - 1) + 1,
        "inequalities in the witness": len(support_patterns),
        "patterns that they come from": f"{len(set(support_patterns))} of {p + 1}",
    }
)

# %% [markdown] tags=["solution"]
# Even at $k = 2$ the estimate is $N + 1$ patterns, and it grows with the perceptron. No small group
# of random patterns is to blame: the failure is collective.
