# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Signal-to-noise recall
#
# **Question.** A perceptron has learnt a pattern. Shown a corrupted copy, how often does it still
# give the right answer?
#
# **Answer.** Nadal and Rau's formula (12) predicts this from one ratio, the mean of the field over
# its standard deviation. After two repairs it matches simulation, for either target and at
# finite temperature. It is a statement about large perceptrons, and is least accurate for the most
# weakly stored pattern under very little noise.

# %% tags=["parameters"]
seed = 1991
n = 200  # input sites, N
q = 4  # states of an input site, Q
load = 1.0  # patterns learnt, in units of N(Q-1)
copies = 20_000  # noisy copies behind each simulated point
ranges = {"n": (10, 500), "q": (2, 20), "load": (0.2, 1.5), "copies": (100, 100_000)}

# %% tags=["setup"]
import itertools

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr, softmax

from memcap.book import (
    COLOURS,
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
from memcap.potts import learn, noisy_copies
from memcap.stats import mean, only_if, pooled, share, stacked

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, n=200, q=4, load=1.0, copies=20_000)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## One field, and one measure of noise
#
# With two output states, only the difference between their fields matters. Write $w_j(s)$ for the
# difference between the two couplings, and $\theta_0$ for that between the thresholds. The output
# is
#
# $$
# \operatorname{sgn} h, \qquad h = \sum_j w_j(n_j) - \theta_0. \tag{10}
# $$
#
# Take a learnt pattern $n^1$ and corrupt it (11): each site keeps its state with probability $f$,
# and otherwise takes one of the $Q - 1$ others at random. A random string already agrees with the
# pattern at a fraction $1/Q$ of the sites, so it is convenient to measure from there. The *overlap*
#
# $$
# m = \frac{fQ - 1}{Q - 1} \tag{18}
# $$
#
# is 1 for a perfect copy and 0 for a random string. It has a simple meaning: the same noise results
# if each site is *left alone with probability $m$, and otherwise redrawn from all $Q$ states*. The
# redrawn sites average to zero in $Q\delta - 1$, which leaves
#
# $$
# \langle Q\delta_{n_j, s} - 1 \rangle = m\, (Q\delta_{n_j^1, s} - 1). \tag{17}
# $$
#
# ## Signal and noise
#
# The field is a sum of independent terms, one for each site. First move to the zero-sum gauge of
# [the last chapter](gauge-invariances.ipynb), by taking each site's mean out of its couplings and
# out of the threshold:
#
# $$
# J_j(s) = w_j(s) - \frac{1}{Q} \sum_t w_j(t), \qquad
# \theta = \theta_0 - \frac{1}{Q} \sum_{j,t} w_j(t) \tag{16}
# $$
#
# A redrawn site now adds zero on average, and $\frac{1}{Q} \sum_s J_j(s)^2$ to the mean square,
# with the chance $1 - m$. A site that is left alone adds $J_j(n_j^1)$, with the chance $m$. Its
# mean square less its squared mean is $(m - m^2) J_j(n_j^1)^2$. So the field has this mean and
# variance (the paper marks the variance with $c$, for cumulant):
#
# $$
# \begin{aligned}
# \langle h \rangle &= m \sum_j J_j(n_j^1) - \theta, \\
# \langle h^2 \rangle_c &= m (1 - m) \sum_j J_j(n_j^1)^2 + \frac{1 - m}{Q} \sum_{j,s} J_j(s)^2.
# \end{aligned} \tag{15}
# $$
#
# Nothing here needs $N$ to be large. For a small perceptron we can list every input, weight it by
# its probability under (11), and compare.


# %%
def compute_field(w, inputs):
    """Return the field (10) at theta_0 = 0, for w of shape (N, Q) and inputs (N,) or (p, N)."""
    sites = np.arange(len(w))
    return w[sites, inputs].sum(axis=-1)


def compute_field_moments(w, patterns, m):
    """Return the mean and the variance of the field, over noisy copies of each pattern."""
    site_means = w.mean(axis=1)
    J = w - site_means[:, None]  # eq. (16)
    theta = -site_means.sum()
    signal = m * compute_field(J, patterns) - theta  # eq. (15)
    retention_variance = m * (1 - m) * compute_field(J**2, patterns)
    redraw_variance = (1 - m) * np.mean(J**2, axis=1).sum()
    return signal, retention_variance + redraw_variance


small_w = rng.normal(size=(5, 3))  # five sites of three states
clean_pattern = rng.integers(3, size=5)
m = 0.6

all_inputs = np.array(list(itertools.product(range(3), repeat=5)))  # (243, 5)
site_probabilities = (1 - m) / 3 + m * (all_inputs == clean_pattern)
input_probabilities = site_probabilities.prod(axis=1)
h = compute_field(small_w, all_inputs)
enumerated_mean = input_probabilities @ h
enumerated_variance = input_probabilities @ (h - enumerated_mean) ** 2
enumerated_moments = np.array([enumerated_mean, enumerated_variance])

predicted_moments = np.array(compute_field_moments(small_w, clean_pattern, m))
table(
    {
        "the field's": ["mean", "variance"],
        "over every input": enumerated_moments,
        "by (15)": predicted_moments,
    }
)

# %% [markdown]
# ## The chance of recall
#
# Now comes the one approximation. A sum of many independent terms is nearly Gaussian. The answer is
# right when $h$ has the sign of the target output $\sigma = \pm 1$, which then has probability
#
# $$
# f' = H\!\left( -\frac{\sigma \langle h \rangle}{\sqrt{\langle h^2 \rangle_c}} \right), \tag{12}
# $$
#
# where $H(x) = \int_x^\infty Dy$ is the upper tail of the standard normal measure
# $Dy = e^{-y^2/2}\, dy / \sqrt{2\pi}$ (13, 14). We train a perceptron with rule (31), show it noisy
# copies of what it has learnt, and count.


# %%
def train_perceptron(n, q):
    """Return couplings w (N, Q), the patterns (p, N) that they store, and targets (p,) of +-1."""
    p = round(load * n * (q - 1))
    labels = np.arange(p) % 2
    while True:  # A small set may not be separable, and is then redrawn.
        patterns = rng.integers(q, size=(p, n))
        result = learn(patterns, labels, q=q, q_out=2, rng=rng, max_picks=2000 * p)
        if result.converged:
            w = result.couplings[:, 1] - result.couplings[:, 0]
            return w, patterns, 2 * labels - 1


def predict_recall(w, patterns, targets, m):
    """Return the recall probability (12), averaged over the patterns."""
    signal, variance = compute_field_moments(w, patterns, m)
    return ndtr(targets * signal / np.sqrt(variance)).mean()  # H(-x) = ndtr(x)


def sample_signed_fields(w, patterns, targets, m, copies):
    """Return the field times the target, for noisy copies of randomly chosen patterns."""
    pattern_indices = rng.integers(len(patterns), size=copies)
    noisy_inputs = noisy_copies(patterns[pattern_indices], m, q=w.shape[1], rng=rng)
    return targets[pattern_indices] * compute_field(w, noisy_inputs)


def sample_correct_outputs(signed_fields, beta=1e9):
    """Sample rule (2), and return True where the output equals the target.

    The default beta is zero temperature: the sign decides, and a zero field has probability 1/2.
    """
    return rng.random(signed_fields.shape) < expit(beta * signed_fields)


w, patterns, targets = train_perceptron(n, q)
overlaps = np.array([0, 0.2, 0.4, 0.6, 0.8, 0.9])
signed_fields = np.array([sample_signed_fields(w, patterns, targets, m, copies) for m in overlaps])
simulated_recall = share(sample_correct_outputs(signed_fields))
predicted_recall = np.array([predict_recall(w, patterns, targets, m) for m in overlaps])
table(
    {
        "overlap $m$": overlaps,
        "chance of recall, simulated": simulated_recall,
        "by (12)": predicted_recall,
    }
)

# %% [markdown]
# ## Finite temperature
#
# The paper remarks that (12) generalises easily to finite temperature, and does not write the
# result down. With two outputs, rule (2) gives the right answer with probability
# $1/(1 + e^{-\beta \sigma h})$. Averaging that over the Gaussian field gives
#
# $$
# f' = \int \frac{Dy}{1 + \exp\left[-\beta \left(\sigma \langle h \rangle + y \sqrt{\langle h^2 \rangle_c}\right)\right]}.
# $$

# %%
y = np.linspace(-8, 8, 161)  # quadrature nodes for a standard normal
Dy = softmax(-(y**2) / 2)  # quadrature weights
_, random_variance = compute_field_moments(w, patterns[0], m=0)
field_std = np.sqrt(random_variance)  # the standard deviation of h for a random input


def predict_thermal_recall(m, temperature):
    """Return the mean recall probability at a temperature given in units of `field_std`."""
    signal, variance = compute_field_moments(w, patterns, m)
    field_grid = targets * signal + np.sqrt(variance) * y[:, None]  # (y, patterns)
    return Dy @ expit(field_grid / (temperature * field_std)).mean(axis=1)


temperatures = [0.3, 1, 3]
simulated_thermal_recall = []
predicted_thermal_recall = []
for temperature in temperatures:  # Every temperature reuses the same noisy copies.
    is_correct = sample_correct_outputs(signed_fields, beta=1 / (temperature * field_std))
    simulated_thermal_recall.append(share(is_correct))
    predicted_thermal_recall.append([predict_thermal_recall(m, temperature) for m in overlaps])
thermal_residuals = stacked(
    pooled(simulated - expected)
    for simulated, expected in zip(simulated_thermal_recall, predicted_thermal_recall, strict=True)
)
table({"temperature": temperatures, "recall less the formula's, over all $m$": thermal_residuals})

# %% tags=["hide-input"]
overlap_grid = np.linspace(0, 0.995, 40)
figure, axes = new_figure()
curves = {"cold: (12)": [predict_recall(w, patterns, targets, overlap) for overlap in overlap_grid]}
for plotted_temperature in temperatures:
    curves[f"$1/\\beta = {plotted_temperature:g}$"] = [
        predict_thermal_recall(overlap, plotted_temperature) for overlap in overlap_grid
    ]
for (title, curve), simulated, colour in zip(
    curves.items(), [simulated_recall, *simulated_thermal_recall], COLOURS, strict=False
):
    axes.plot(overlap_grid, curve, color=colour)
    dots(axes, overlaps, simulated, colour)
    label(axes, title, 1, curve[-1], colour)
axes.set(xlabel="overlap $m$", ylabel="chance of the right answer")
show(
    figure,
    caption=f"**Recall from noise, cold and warm,** at $N = {n}$ and $Q = {q}$. Lines are the "
    f"formulas. Each dot is {copies:,} noisy copies, with its standard error. The temperature is "
    "in units of the field's spread for a random input.",
    alt="Four curves of recall rising with the overlap, lower at higher temperature, each with "
    "simulated dots.",
)
thermal_tolerances = np.abs(predicted_recall - predicted_thermal_recall).mean(axis=1) / 2
claims.test(
    "nr-recall-warm",
    where="after eq. (18)",
    statement="The formula (12) for the chance of recall from a noisy input generalises to finite "
    "temperature.",
    paper="Stated, with no formula.",
    ours="We write the general formula down. At three temperatures, the simulated chance of recall "
    f"differs from it by {thermal_residuals[0]}, {thermal_residuals[1]} and "
    f"{thermal_residuals[2]}.",
    criterion="Each is within half of the gap to the cold formula, which is "
    f"{thermal_tolerances[0]:.3f} at the lowest temperature. For $N$ of 100 or more.",
    holds=only_if(n >= 100, thermal_residuals.within(0, thermal_tolerances)),
)

# %% [markdown]
# ## With very little noise
#
# The central limit theorem needs many terms that *vary*. What counts is the number of redrawn
# sites, $N(1 - m)$ on average. With only one, the field is mostly untouched and sometimes jumps,
# which is nothing like a Gaussian. Does that matter?


# %%
def measure_recall_residual(w, patterns, targets, m):
    """Return the simulated recall probability minus that of (12)."""
    signed_fields = sample_signed_fields(w, patterns, targets, m, copies=4000)
    is_correct = sample_correct_outputs(signed_fields)
    return is_correct.mean() - predict_recall(w, patterns, targets, m)


def measure_low_noise_residuals(n):
    """Return the residual at N(1 - m) = 1 for the pattern of minimum margin, and for all."""
    w, patterns, targets = train_perceptron(n, q=2)
    m = 1 - 1 / n
    margins = targets * compute_field(w, patterns)
    indices = [margins.argmin()]
    min_margin_residual = measure_recall_residual(w, patterns[indices], targets[indices], m)
    overall_residual = measure_recall_residual(w, patterns, targets, m)
    return min_margin_residual, overall_residual


site_counts = [20, 80, 320]
runs = [[measure_low_noise_residuals(site_count) for _ in range(10)] for site_count in site_counts]
residuals = mean(runs, axis=1)  # (site counts, 2)
table(
    {
        "$N$": site_counts,
        "recall less (12), for the weakest pattern": residuals[:, 0],
        "for all patterns": residuals[:, 1],
    }
)

# %% [markdown]
# Averaged over the patterns, the error of (12) fades as the perceptron grows, because one site can
# upset only the few patterns with the thinnest margins. For the very weakest pattern that rule (31)
# leaves, it need not. None of this contradicts the paper, which takes $N$ large at a fixed $m$.
#
# ## Slips in the scan
#
# - **(12)** has no $\sigma$, which is right only for patterns whose target is $+1$.
# - **(16)** has only one sum in $\theta$, over the states. We try it with one site.

# %%
scanned_recall = np.mean([predict_recall(w, patterns, 1, m) for m in overlaps])
# The terms of theta that the scanned (16) omits.
omitted_site_means = small_w[1:].mean(axis=1).sum()
scanned_mean = predicted_moments[0] - omitted_site_means
mean_recall = pooled(simulated_recall)
table(
    ["quantity", "by the formula as scanned", "found"],
    [
        ["chance of recall (12), over all $m$", scanned_recall, mean_recall],
        ["the small perceptron's mean field, with (16)", scanned_mean, enumerated_mean],
    ],
)

# %% [markdown]
# The first may be no more than an unstated convention, and it is easy to detect. For a sharper test
# of the repaired (12), we set it against a plausible alternative, which keeps only the second term
# of the variance (15).


# %%
def predict_one_term_recall(m):
    """Return the recall probability (12) with only the second term of the variance (15)."""
    signal, _ = compute_field_moments(w, patterns, m)
    variance = (1 - m) * field_std**2
    return ndtr(targets * signal / np.sqrt(variance)).mean()


one_term_recall = np.mean([predict_one_term_recall(m) for m in overlaps])
values(
    {
        "chance of recall over all m, simulated": mean_recall,
        "by the repaired (12)": predicted_recall.mean(),
        "with only one term of the variance": one_term_recall,
    }
)

# %% tags=["hide-input"]
tolerance = abs(one_term_recall - predicted_recall.mean()) / 2
claims.test(
    "nr-recall",
    where="eq. (12)",
    statement="With many inputs, formula (12) gives the chance that a noisy copy of a stored "
    "pattern gets the right output.",
    paper=r"$f' = H(-\langle h \rangle / \sqrt{\langle h^2 \rangle_c})$.",
    repair="Multiply the mean by the target output.",
    ours="Over six levels of noise and both wanted outputs, the simulated chance is "
    f"{mean_recall}. Our copy of (12) is written for a wanted output of +1, and gives "
    f"{scanned_recall:.3f}. With the sign of that output in it, it gives "
    f"{predicted_recall.mean():.3f}.",
    criterion=f"The formula is within {tolerance:.4f}, half of the gap to a formula with only one "
    "term of the variance. For $N$ of 100 or more.",
    holds=only_if(n >= 100, mean_recall.within(scanned_recall, tolerance)),
    holds_repaired=mean_recall.within(predicted_recall.mean(), tolerance),
    expect=REPAIRED,
)
claims.test(
    "nr-field-moments",
    where="eqs. (15)–(18)",
    statement="For a noisy input, the field's mean and variance (15) depend on the noise only "
    "through the overlap with the clean pattern.",
    paper=r"One sum in the $\theta$ of (16).",
    repair="Sum over both sites and states.",
    ours="Summing over every input of a small perceptron gives a mean field of "
    f"{enumerated_moments[0]:.3g}. Our copy of (16) lacks a sum over sites, and gives "
    f"{scanned_mean:.3g}. With that sum, both moments are off by "
    f"{rounding_error(np.abs(predicted_moments - enumerated_moments).max())}.",
    criterion="Both equal a sum over every input, to $10^{-9}$.",
    holds=abs(scanned_mean - enumerated_moments[0]) < 1e-9,
    holds_repaired=np.abs(predicted_moments - enumerated_moments).max() < 1e-9,
    expect=REPAIRED,
)

# %% [markdown]
# ## Exercises
#
# **1. One number per pattern.** For large $N$, the pattern's own couplings $J_j(n_j^1)$ are typical
# of all the couplings. Show that with $\theta = 0$, (12) then becomes
# $f' = H(-m\Delta/\sqrt{2(1 - m^2)})$. The margin $\Delta$ is the clean pattern's $\sigma h$, in
# units in which $h$ has variance 2 for a random input. How good is that here?

# %% [markdown] tags=["solution"]
# *Solution.* Write $\Sigma^2 = \frac1Q \sum_{j,s} J_j(s)^2$ for the variance of the field on a
# random input. If the pattern's own couplings are typical, $\sum_j J_j(n_j^1)^2$ is $\Sigma^2$ too.
# The variance (15) is then $[m(1 - m) + (1 - m)]\, \Sigma^2 = (1 - m^2)\, \Sigma^2$.
#
# The margin's unit is $\Sigma/\sqrt2$, so the signal $\sigma \langle h \rangle$ is
# $m \Delta \Sigma/\sqrt2$. Divide the signal by the root of the variance, and $\Sigma$ cancels.
# The size of the alphabet has dropped out with it.

# %% tags=["solution"]
margins = np.sqrt(2) * targets * compute_field(w, patterns) / field_std  # (p,)
simplified_recall = np.array([ndtr(m * margins / np.sqrt(2 * (1 - m**2))).mean() for m in overlaps])
max_difference = np.abs(simplified_recall - predicted_recall).max()
say(
    f"At $N = {n}$, the short form's chance of recall differs from (12) by at most about "
    f"{max_difference:.1g}."
)

# %% [markdown]
# **2. How much noise is too much?** Find the overlap at which the trained perceptron gives the
# right answer 90% of the time. What share of the letters is then wrong?

# %% [markdown] tags=["solution"]
# *Solution.* Formula (12) rises from one half at $m = 0$ to 1 at $m = 1$, so it crosses 0.9 in
# between, and a root finder gives the place. A share $1 - m$ of the letters is then redrawn. A
# redrawn letter comes back as itself once in $Q$ times, so the share that is wrong is
# $(1 - m)(Q - 1)/Q$.


# %% tags=["solution"]
def compute_excess_recall(m):
    return predict_recall(w, patterns, targets, m) - 0.9


required_overlap = brentq(compute_excess_recall, 0, 1 - 1e-9)
corrupted_fraction = (1 - required_overlap) * (q - 1) / q
say(
    f"It takes an overlap of {required_overlap:.3f}, at which {corrupted_fraction:.1%} of the "
    "letters are wrong."
)

# %% [markdown] tags=["solution"]
# Rule (31) stops as soon as every margin is positive. To stand more noise we must ask for a wider
# margin, which is the *stability* of the next chapter.
