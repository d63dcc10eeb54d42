# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # One theory, and biased patterns
#
# **Question.** Real letters and real classes are not equally common. Nadal and Rau say that their
# calculation extends easily to biased patterns. Does it, and what happens to the capacity?
#
# **Answer.** It extends, by an argument that needs no replicas and serves the next two chapters as
# well. Biased inputs leave the capacity alone. Unequal classes change it a great deal: if one of
# two classes has 95% of the patterns, it is 6.08. With three classes, two simple bounds meet for
# 82% of all shares, and there the two commonest classes set the limit by themselves. For the other
# shares we solve the full theory.

# %% tags=["parameters"]
seed = 1991
n = 100  # binary input sites, N
repeats = 40  # sets behind each point; the closer comparisons use two or three times as many
shares = "0.4, 0.2, 0.2, 0.2"  # of two to six classes of your own; counts will do
ranges = {"n": (20, 200), "repeats": (2, 2000)}

# %% tags=["setup"]
import itertools

import numpy as np
from matplotlib import colormaps
from scipy.linalg import helmert
from scipy.optimize import minimize
from scipy.stats import norm

from memcap.book import (
    COLOURS,
    EXACT,
    GREY,
    NADAL_RAU,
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
from memcap.potts import capacity_with_shares, exact_capacity, longest_separable_prefix
from memcap.stats import all_of, mean, only_if
from memcap.sweeps import sweep

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, n=100, repeats=40, shares="0.4, 0.2, 0.2, 0.2")
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)
is_large = n >= 100

# The command line passes `shares` as text. Invalid values raise here, before any simulation.
user_counts = shares.replace(",", " ").split() if isinstance(shares, str) else shares
user_capacity = capacity_with_shares(user_counts)
user_priors = np.array(user_counts, dtype=float)
user_priors /= user_priors.sum()

# %% [markdown]
# ## Leave a pattern out
#
# [Chapter 7](true-capacity.ipynb) found the capacity from the distance that random fields must be
# moved. That has a plain meaning. A perceptron that has not seen a pattern gives it random fields,
# and learning the pattern moves them. We now build a theory on that alone. Physicists call it the
# *cavity method*. The plan is to find how one pattern's field moves, in terms of three unknown
# numbers, and then to fix those numbers by asking that every pattern behave in the same way.
#
# **The problem.** Start with two classes. Only the difference between their fields matters, so
# there is one field, $h = w \cdot x + b$, and its sign is the answer. Here $w$ holds the couplings,
# $x$ is the input, and $b$ is minus the threshold. With binary sites, $w$ and $x$ have $N$ entries
# each. (With $Q$ letters, read $N(Q-1)$ for $N$ throughout.) We centre and scale the input so that
# its entries are uncorrelated, with mean 0 and variance $1/N$. There are $p = \alpha N$ patterns,
# with random labels.
#
# Let pattern $\mu$ have a *cost* $c_\mu(h)$, which is high when $h$ is on the wrong side for its
# label. Any convex cost will do. Learning finds the least value of
#
# $$
# \sum_\mu c_\mu(w \cdot x_\mu + b) + \frac{\lambda}{2} |w|^2.
# $$
#
# The last term, the *ridge*, keeps the couplings finite. Think of each pattern as pulling on its
# own field with the force $F_\mu = -c_\mu'(h_\mu)$. At the minimum the derivatives by $b$ and by
# $w$ vanish, so the forces balance:
#
# $$
# \sum_\mu F_\mu = 0, \qquad \sum_\mu F_\mu x_\mu = \lambda w. \tag{A}
# $$
#
# **Leave one out.** Train on all the patterns but one. The couplings know nothing of that one's
# input, so $w \cdot x$ is a sum of many independent terms. It is Gaussian, with mean 0 and variance
# $|w|^2/N$. Call that variance $a^2$, so that $a$ is the *size* of the fields. The pattern's field
# is
#
# $$
# a u + b,
# $$
#
# where $u$ is standard normal, as in chapter 7. One pattern among so many hardly changes $a$ or
# $b$.
#
# **Put it back.** Its force $F$ now pulls the couplings along $x$, and the other patterns resist.
# They were at their minimum, so a small shift $\delta w$ raises their total cost by
# $\frac12 \delta w^\top M \delta w$. The matrix $M$ holds the second derivatives of that cost:
#
# $$
# M = \lambda I + \sum_\mu c_\mu''\, x_\mu x_\mu^\top.
# $$
#
# The couplings stop where the resistance $M \delta w$ equals the pull $F x$, so
# $\delta w = F M^{-1} x$. That changes the pattern's own field by $x \cdot \delta w = \chi F$,
# where
#
# $$
# \chi = x^\top M^{-1} x = \sum_{i, j} x_i\, (M^{-1})_{ij}\, x_j \approx \frac1N \operatorname{tr}(M^{-1}).
# $$
#
# The last step holds because $x$ is independent of $M$. The terms with $i \ne j$ have random signs
# and average out, and in the others $x_i^2$ averages $1/N$. So $\chi$ is the same for every
# pattern, and we call it the *softness*. In the change to any *other* pattern's field, all the
# terms have random signs. That change is only of the order $1/\sqrt N$, which is why second
# derivatives were enough.
#
# Write the *move* $\chi F$ as $a r$, so that $r$ is in the same unit as $u$. The field ends at
# $h = a(u + r) + b$, and the force is the one felt there, so $a r = -\chi\, c'(h)$. You get the
# same equation if you ask which $r$ makes
#
# $$
# c\big(a(u + r) + b\big) + \frac{(a r)^2}{2\chi} \tag{B}
# $$
#
# least. The pattern trades its own cost against that of stretching a spring, which stands for all
# the others. A problem in $N$ unknowns has become a problem in one.
#
# ## Three conditions
#
# Given $b$, $a$ and $\chi$, (B) gives the move $r$ for each $u$ and each label. It remains to find
# those three numbers. Any pattern could have been the one left out, so a sum over the patterns is
# $p$ times an average $\langle \cdot \rangle$ over $u$ and the label.
#
# **The threshold.** Each force is $F = a r / \chi$, so the first half of (A) says that
# $\langle r \rangle = 0$.
#
# **The softness.** Let $M$ now include every pattern, which hardly changes its trace or that of its
# inverse. Multiply its definition by $M^{-1}$, and take the trace. The left side gives
# $\operatorname{tr} I = N$, so
#
# $$
# N = \lambda N \chi + \sum_\mu c_\mu''\, x_\mu^\top M^{-1} x_\mu.
# $$
#
# It is tempting to put $\chi$ for $x_\mu^\top M^{-1} x_\mu$, but $x_\mu$ is *not* independent of
# this $M$, which includes it. That number is how far the pattern's field yields to a unit force,
# and the field is now held by two springs. The others hold it with the stiffness $1/\chi$, and its
# own cost with the stiffness $c''$. Stiffnesses add, so it yields by $1/(1/\chi + c'')$. (In
# algebra, this is the Sherman–Morrison formula.) Divide by $N$:
#
# $$
# 1 = \lambda\chi + \alpha \Big\langle \frac{c''}{1/\chi + c''} \Big\rangle.
# $$
#
# We can be rid of $c''$. Differentiate $a r = -\chi\, c'(h)$ by $u$, with $h = a(u + r) + b$:
#
# $$
# \frac{dr}{du} = -\chi\, c'' \Big(1 + \frac{dr}{du}\Big), \qquad \text{so} \qquad -\frac{dr}{du} = \frac{c''}{1/\chi + c''}.
# $$
#
# The term averaged is thus the part of a nudge to its field that a pattern would undo. The slope of
# the normal density is $-u$ times that density, so integration by parts gives
# $\langle dr/du \rangle = \langle r u \rangle$. We are left with
# $1 = \lambda\chi - \alpha \langle r u \rangle$.
#
# **The size.** Take the dot product of the second half of (A) with $w$. On the left, each of the
# $p$ terms is the force $a r/\chi$ times $w \cdot x_\mu = h - b = a(u + r)$. On the right is
# $\lambda |w|^2 = \lambda N a^2$. Multiply both by $\chi / N a^2$:
#
# $$
# \alpha \langle r (u + r) \rangle = \lambda\chi.
# $$
#
# Put this $\lambda\chi$ into the result for the softness. The two terms in $\langle r u \rangle$
# cancel, and leave $1 = \alpha \langle r^2 \rangle$. So the three conditions are
#
# $$
# \langle r \rangle = 0, \qquad \alpha \langle r^2 \rangle = 1, \qquad -\alpha \langle r u \rangle = 1 - \lambda\chi. \tag{C}
# $$
#
# The middle one is the heart of it. Whatever the cost, the mean square move is $1/\alpha$. The more
# patterns share the couplings, the less each can have its way.
#
# ## Two unequal classes
#
# To *store* the patterns, make the cost a wall: zero on the right side, and rising ever more
# steeply on the wrong one. Then (B) says to move just as far as the wall, whatever $\chi$ is, so we
# do not need the last condition. The wall must stand at a margin, say $|h| = 1$, or the ridge would
# shrink $w$ to nothing. In units of $a$ that margin is $1/a$. More patterns need larger couplings,
# so as the load nears the capacity $a$ grows without limit, and the margin vanishes. We go straight
# to that limit.
#
# Let the class that wants $h > 0$ have the *share* $\nu$ of the patterns, and write $\tau = b/a$
# for its *head start*. In units of $a$, a pattern left out has the field $u + \tau$. If that is on
# the wrong side, the pattern moves to zero, and otherwise it stays.
#
# | The class that wants | Its share | Its move $r$ | Mean of $r$ | Mean of $r^2$ |
# | --- | --- | --- | --- | --- |
# | $h > 0$ | $\nu$ | $\max(-u - \tau, 0)$ | $E_1(-\tau)$ | $E_2(-\tau)$ |
# | $h < 0$ | $1 - \nu$ | $-\max(u + \tau, 0)$ | $-E_1(\tau)$ | $E_2(\tau)$ |
#
# Here $E_1(\tau)$ and $E_2(\tau)$ are the mean and the mean square of the *excess*
# $\max(u + \tau, 0)$. In the first row we used that $-u$ is as likely as $u$. With $H$ the normal
# tail and $\phi$ the normal density, integration by parts gives
#
# $$
# E_1(\tau) = \tau H(-\tau) + \phi(\tau), \qquad E_2(\tau) = (1 + \tau^2) H(-\tau) + \tau \phi(\tau).
# $$
#
# The first two conditions of (C) become
#
# $$
# \nu\, E_1(-\tau) = (1 - \nu)\, E_1(\tau), \qquad \frac{1}{\alpha} = \nu\, E_2(-\tau) + (1 - \nu)\, E_2(\tau).
# $$
#
# Any margin would lengthen every move, and so belongs to a lower $\alpha$. This load is the
# greatest there is: the capacity.
#
# With equal classes $\tau = 0$. Half of the patterns move, by $|u|$, so $\langle r^2 \rangle = 1/2$
# and the capacity is 2. For other shares it is easiest to work backwards: pick $\tau$, and read off
# $\nu$ from the first equation and then $\alpha$ from the second. This is Gardner's result.


# %%
def compute_tail_moment_1(tau):
    """Return E_1(tau), the mean of max(u + tau, 0) for a standard normal u."""
    return tau * norm.cdf(tau) + norm.pdf(tau)


def compute_tail_moment_2(tau):
    """Return E_2(tau), the mean square of max(u + tau, 0)."""
    return (1 + tau**2) * norm.cdf(tau) + tau * norm.pdf(tau)


tau = np.linspace(-4, 4, 4001)
E1_plus = compute_tail_moment_1(tau)
E1_minus = compute_tail_moment_1(-tau)
E2_plus = compute_tail_moment_2(tau)
E2_minus = compute_tail_moment_2(-tau)
nu_at_tau = E1_plus / (E1_plus + E1_minus)
mean_square_step_at_tau = nu_at_tau * E2_minus + (1 - nu_at_tau) * E2_plus


def compute_two_class_capacity(nu):
    """Return the capacity of two classes with the priors (shares) nu and 1 - nu."""
    return 1 / np.interp(nu, nu_at_tau, mean_square_step_at_tau)


majority_priors = np.array([0.5, 0.7, 0.8, 0.9, 0.95])
table(
    {
        "share of the commoner of two classes": majority_priors,
        "capacity, from (C)": compute_two_class_capacity(majority_priors),
        "from `capacity_with_shares`": [
            capacity_with_shares([nu, 1 - nu]) for nu in majority_priors
        ],
    }
)

# %% [markdown]
# To test it we measure [breaking points](measured-capacity.ipynb) as before, now with thresholds.
# A threshold acts like one more site, so we divide by $N + 1$.
#
# If we drew each label at random, a small set would often have too few of a rare class, or too
# many, and that would blur the measurement. So the classes take turns, each as often as its share
# demands. The inputs are still random, and so the labels are still unrelated to them.


# %%
def sample_stratified_labels(priors, label_count, rng):
    """Return labels in which the class proportions of every prefix are close to `priors`."""
    # Systematic sampling: a class occurs once every 1/prior patterns, from a random phase.
    phases = rng.random((len(priors), 1))
    arrival_times = (phases + np.arange(label_count)) / np.array(priors)[:, None]
    earliest = np.argsort(arrival_times, axis=None)[:label_count]
    classes, _ = np.unravel_index(earliest, arrival_times.shape)
    return classes


def measure_critical_load(setting, rng):
    """Return the maximum load at which one random sequence of patterns is separable."""
    priors, on_probability = setting
    pattern_count = 15 * n  # well above every capacity that is measured
    inputs = rng.random((pattern_count, n)) < on_probability
    labels = sample_stratified_labels(priors, pattern_count, rng)
    p = longest_separable_prefix(inputs, labels, q=2, q_out=len(priors), thresholds=True)
    return p / (n + 1)


def measure_critical_loads(priors, trial_count, on_probability=0.5):
    """Return the critical loads of random sequences, whose sites are 1 with `on_probability`."""
    (loads,) = sweep(measure_critical_load, [(priors, on_probability)], trial_count, rng=rng)
    return np.array(loads)


simulated_priors = np.array([0.7, 0.8, 0.9])
two_class_loads = np.array(
    [measure_critical_loads([nu, 1 - nu], repeats) for nu in simulated_priors]
)
ratios = two_class_loads / compute_two_class_capacity(simulated_priors)[:, None]  # (priors, trials)
mean_ratio = mean(ratios.ravel())
table(
    {
        "share of the commoner of two classes": simulated_priors,
        "capacity in theory": compute_two_class_capacity(simulated_priors),
        f"measured at $N = {n}$": mean(two_class_loads),
        "measured / theory": mean(ratios),
    }
)
values({"measured / theory, over all three shares": mean_ratio})

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.2)
grid = np.linspace(0.5, 0.97, 60)
axes.plot(grid, compute_two_class_capacity(grid), color=EXACT)
dots(axes, simulated_priors, mean(two_class_loads), "black")
axes.set(xlabel=r"share $\nu$ of the commoner class", ylabel=r"capacity $\alpha$", ylim=(0, None))
show(
    figure,
    caption="**Two unequal classes are easier to store,** because each label says less. The line "
    f"is the theory. Each dot is the mean of {repeats} sets at $N = {n}$, with its standard error.",
    alt="The capacity rises from 2 at equal classes, slowly at first and then steeply, with "
    "measured dots at three shares.",
)

# %% [markdown]
# ## Any number of classes
#
# With $Q'$ classes, adding a constant to every field changes nothing, so a pattern has $Q' - 1$
# fields that matter. We measure them along perpendicular axes of the space in which they sum to
# zero. Each class wins in a *wedge* of that space; chapter 7 drew one of the three wedges of the
# plane. Each axis has its own $N$ couplings, so $w$ is now a matrix with a column for each.
#
# The argument is the same, but $u$, $r$, $b$ and the force are vectors with $Q' - 1$ entries, and
# two numbers become matrices.
#
# | | Two classes | Any number |
# | --- | --- | --- |
# | the fields of a pattern left out | $a u + b$ | $A u + b$ |
# | their variance | $a^2 = w \cdot w / N$ | $A A^\top = w^\top w / N$ |
# | the move under a force $F$ | $a r = \chi F$ | $A r = V F$ |
# | the spring in (B) | $(a r)^2 / 2\chi$ | $(A r)^\top V^{-1} (A r) / 2$ |
#
# The size is a matrix $A$, because some classes may have larger couplings than others, or more
# alike. The softness is a matrix $V$, because the other patterns may resist one change of the
# fields more than another. We take the same three steps, and mind the order of the factors. (To
# skip the algebra, go to (D), which is (C) with matrices.)
#
# **The thresholds.** The forces $V^{-1} A r$ balance, so again $\langle r \rangle = 0$.
#
# **The softness.** $M$ now has a row for each pair of a site and a field, and so is made of
# $N \times N$ small blocks, one for each two sites. The softness $V$ is the mean of the diagonal
# blocks of $M^{-1}$, as $\chi$ was the mean of its diagonal entries. The curvature $c''$ is a small
# matrix too. Stiffnesses add as before, which gives
#
# $$
# I = \lambda V + \alpha \big\langle (V^{-1} + c'')^{-1} c'' \big\rangle.
# $$
#
# To be rid of $c''$, differentiate $V^{-1} A r = -c'(h)$ by $u$, with $h = A(u + r) + b$:
#
# $$
# V^{-1} A \frac{dr}{du} = -c'' A \Big(I + \frac{dr}{du}\Big), \qquad \text{so} \qquad (V^{-1} + c'')^{-1} c'' = -A \frac{dr}{du} A^{-1}.
# $$
#
# Put that in, and multiply by $A^{-1}$ on the left and by $A$ on the right. Integration by parts,
# entry by entry, turns $\langle dr/du \rangle$ into $\langle r u^\top \rangle$:
#
# $$
# I = \lambda A^{-1} V A - \alpha \langle r u^\top \rangle.
# $$
#
# **The size.** The second half of (A) now reads $\sum_\mu F_\mu x_\mu^\top = \lambda w^\top$.
# Multiply it by $w$ on the right. Each $x_\mu^\top w$ is a pattern's trained fields less $b$, so
#
# $$
# p\, V^{-1} A\, \langle r (u + r)^\top \rangle\, A^\top = \lambda N A A^\top, \qquad \text{or} \qquad \alpha \langle r (u + r)^\top \rangle = \lambda A^{-1} V A.
# $$
#
# The terms in $\langle r u^\top \rangle$ cancel as they did before. Together,
#
# $$
# \langle r \rangle = 0, \qquad \alpha \langle r r^\top \rangle = I, \qquad -\alpha \langle r u^\top \rangle = I - \lambda A^{-1} V A. \tag{D}
# $$
#
# At the capacity the ridge's term vanishes. It is easiest to see why with two classes. There
# $\lambda\chi = \alpha \langle r (u + r) \rangle$, and $u + r = (h - b)/a$. The part with $b$ drops
# out, because $\langle r \rangle = 0$. A pattern that moves at all ends at the wall, where
# $|h| = 1$. So $\lambda\chi = \alpha \langle |r| \rangle / a$, which vanishes as $a$ grows.
#
# **Equal classes give back chapter 7.** No class is special, so $b = 0$, and $A$ and $V$ are
# multiples of the identity. The spring is then the same in every direction. If the cost is a wall
# round the fields in which the label wins by $\kappa$, a pattern takes the *shortest* move that
# gets there. Its length $|r|$ is the distance $d$. The trace of $r r^\top$ is $|r|^2$, and that of
# $I$ is $Q' - 1$, so the middle condition says
#
# $$
# \alpha \langle d^2 \rangle = Q' - 1.
# $$
#
# That is the corrected capacity, at every $\kappa$, found this time without replicas.
#
# **Biased inputs change nothing.** We began by centring and scaling the input. If the letters are
# not equally common, the thresholds can still take out its mean, and the couplings its scale. At
# zero stability, then, the bias has no effect, and three equal classes should still stop at $12/5$.

# %%
equal_priors = [1 / 3, 1 / 3, 1 / 3]
biased_input_load = mean(measure_critical_loads(equal_priors, 2 * repeats, on_probability=0.2))
values(
    {f"capacity of three equal classes, each of {n} sites on 20% of the time": biased_input_load}
)

# %% [markdown]
# ## Three classes: two bounds
#
# Unequal classes do make $A$ and $V$ matrices. But before solving for those, see how far two
# classes take us. Write $\alpha_{\mathrm{two}}(\nu)$ for their capacity, and let three have the
# shares $\nu_1$, $\nu_2$ and $\nu_3$.
#
# **From above.** If some couplings store all the patterns, then the difference $h_1 - h_2$ is a
# perceptron that tells classes 1 and 2 apart. It sees only their patterns, so its own load is
# $(\nu_1 + \nu_2)\, \alpha$, and class 1 has the share $\nu_1 / (\nu_1 + \nu_2)$ of it. That load
# cannot exceed the capacity of two classes, so
#
# $$
# \alpha \le \alpha_{\mathrm{pair}} = \frac{1}{\nu_1 + \nu_2}\, \alpha_{\mathrm{two}}\Big(\frac{\nu_1}{\nu_1 + \nu_2}\Big).
# $$
#
# **From below.** Now *split* the task between two perceptrons. One tells class 3 from the rest,
# with a field $h_{\mathrm{rest}}$ that is positive on class 3 alone. It exists up to the load
# $\alpha_{\mathrm{two}}(\nu_3)$. The other tells 1 from 2, with a field $h_{\mathrm{pair}}$ that is
# positive on class 1 and negative on class 2. It exists up to $\alpha_{\mathrm{pair}}$. Give the
# three classes the fields
#
# $$
# h_1 = h_{\mathrm{pair}}, \qquad h_2 = -h_{\mathrm{pair}}, \qquad h_3 = \Lambda\, h_{\mathrm{rest}}.
# $$
#
# If the number $\Lambda$ is large enough, class 3 wins on its own patterns and loses on all the
# others, where $h_{\mathrm{pair}}$ decides. So every pattern is stored while both perceptrons
# exist, and the capacity obeys
#
# $$
# \alpha \ge \min\big(\alpha_{\mathrm{two}}(\nu_3),\, \alpha_{\mathrm{pair}}\big).
# $$
#
# Either bound holds with any class as the third, so we take the best of the three. If
# $\alpha_{\mathrm{two}}(\nu_3) \ge \alpha_{\mathrm{pair}}$, the bounds *meet*, and give the
# capacity. The possible shares fill a triangle. How much of it does that settle?


# %%
def compute_capacity_bounds(priors):
    """Return the best lower and upper bounds, each (points,), for priors of shape (points, 3)."""
    pair_bounds = []
    split_bounds = []
    for order in (0, 1, 2), (1, 2, 0), (2, 0, 1):
        nu_1, nu_2, nu_3 = priors[:, order].T
        pair_bound = compute_two_class_capacity(nu_1 / (nu_1 + nu_2)) / (nu_1 + nu_2)
        pair_bounds.append(pair_bound)
        split_bounds.append(np.minimum(compute_two_class_capacity(nu_3), pair_bound))
    return np.max(split_bounds, axis=0), np.min(pair_bounds, axis=0)


def list_compositions(total):
    """Return every ordered triple of positive integers that sums to `total`, one to a row."""
    cut_points = itertools.combinations(range(1, total), 2)
    return np.array([(first, second - first, total - second) for first, second in cut_points])


# Divide each side into 300, and take the centroid of each upward-pointing triangle.
centres = (list_compositions(302) - 2 / 3) / 300
lower, upper = compute_capacity_bounds(centres)
tight_fraction = np.isclose(lower, upper).mean()
values({"part of all shares of three classes for which the bounds meet": f"{tight_fraction:.0%}"})

# %% [markdown]
# ## Between the bounds
#
# For the rest we solve (D), with a wall round the label's wedge. A pattern outside it moves to one
# edge or to the corner, whichever stretches the spring least. As the spring is softer in some
# directions, that is no longer the shortest move. The function `capacity_with_shares` guesses $A$,
# $V$ and $b$, averages the moves, corrects the guess by what (D) lacks, and repeats.
#
# The solution need not exist. As the third class gets rarer, the couplings that tell the two
# commonest classes apart shrink to nothing beside the others. That is the split of the lower bound,
# with $\Lambda \to \infty$, and from there on the lower bound is the capacity. This happens a
# little before the bounds meet. So there are three regimes.
#
# | Regime | Where | The capacity is set by |
# | --- | --- | --- |
# | the *star* | round equal shares | the conditions (D), strictly between the bounds |
# | the *band* | thinly round the star | the rarest class against the rest: the lower bound |
# | a *pair* | everywhere else | the two commonest classes: both bounds |

# %%
resolution = 39
class_counts = list_compositions(resolution)
simplex_capacities = np.array([capacity_with_shares(counts) for counts in class_counts])
lower, upper = compute_capacity_bounds(class_counts / resolution)

is_pair = np.isclose(lower, upper)
is_star = simplex_capacities > 1.001 * lower  # by more than the solver's tolerance
is_band = ~is_pair & ~is_star
regimes = {"the star": is_star, "the band": is_band, "a pair": is_pair}
table(
    {
        "regime of three classes": regimes,
        f"points, with shares in steps of 1/{resolution}": [
            mask.sum() for mask in regimes.values()
        ],
        "least capacity": [simplex_capacities[mask].min() for mask in regimes.values()],
        "greatest": [simplex_capacities[mask].max() for mask in regimes.values()],
    }
)

# %% tags=["hide-input"]
FILLS = {"the star": COLOURS[5], "the band": COLOURS[1], "a pair": "0.85"}
corners = np.array([[0.5, 0.75**0.5], [0, 0], [1, 0]])
coordinates = (class_counts / resolution @ corners).T
figure, (left, right) = new_figure(1, 2, height=4.2)
levels = [2, 2.2, 2.4, 2.6, 3, 4, 6]
# The four lowest bands fill most of the triangle, so they get most of the range of colours.
shades = colormaps["viridis_r"]([0, 0.2, 0.4, 0.6, 0.76, 0.89, 1])
contours = left.tricontourf(*coordinates, simplex_capacities, levels, colors=shades, extend="max")
left.tricontour(*coordinates, simplex_capacities, levels[1:], colors="white", linewidths=0.6)
colorbar_axes = left.inset_axes([0, -0.14, 1, 0.06])
figure.colorbar(
    contours, colorbar_axes, orientation="horizontal", label=r"capacity $\alpha$", format="%g"
)
for title, regime_mask in regimes.items():
    right.plot(*coordinates[:, regime_mask], "h", color=FILLS[title], ms=5.3, mew=0, label=title)
right.legend(loc="upper center", bbox_to_anchor=(0.5, -0.02), markerscale=2, labelspacing=0.2)
for axes in (left, right):
    axes.fill(*corners.T, fill=False, edgecolor=GREY, linewidth=0.8)
    label(axes, "all class 1", *corners[0], side="above")
    label(axes, "2", *corners[1], side="below")
    label(axes, "3", *corners[2], side="below")
    axes.set(aspect="equal", anchor="N", xmargin=0.03, ymargin=0.09)
    axes.axis("off")
show(
    figure,
    caption="**The capacity of three classes, and what sets it.** Equal shares are at the centre. "
    "On the right, the bounds meet in the grey. In the blue *star* the conditions (D) give more "
    "than any split. In the orange *band* the capacity is within 0.1% of that for telling the "
    "rarest class from the rest.",
    alt="Two triangles of shares. In the first, the capacity is lowest at the middle of each side "
    "and highest at the corners. In the second, a three-pointed star reaches from the centre "
    "towards the corners, with a thin band round it.",
)

# %% [markdown]
# ### The obvious extension
#
# Was all that needed? The obvious way to extend chapter 7 is to keep its equal wedges and its
# shortest moves, and add only thresholds. We choose those to make $\langle d^2 \rangle$ least, and
# take the load from $\alpha \langle d^2 \rangle = 2$, as for three equal classes.

# %%
# Quadrature nodes and weights for a standard normal in the plane.
nodes = np.linspace(-5, 5, 41)
plane_nodes = np.array(list(itertools.product(nodes, nodes)))  # (points, 2)
node_weights = norm.pdf(plane_nodes).prod(axis=1)
node_weights /= node_weights.sum()
u = plane_nodes @ helmert(3)  # (points, 3): the same points, as three fields that sum to zero


def compute_mean_square_distance(biases, priors):
    """Return <d^2>, given the biases of the first two classes relative to the third."""
    h = u + np.append(biases, 0)
    total = 0
    for target_class, nu in enumerate(priors):
        label_fields = h[:, target_class]
        rival_fields = np.delete(h, target_class, axis=1)
        # The level of chapter 7: no constraint is active, the stronger rival's is, or both are.
        one_active_level = (label_fields + rival_fields.max(axis=1)) / 2
        two_active_level = h.mean(axis=1)
        level = np.max([label_fields, one_active_level, two_active_level], axis=0)
        label_shift = level - label_fields
        rival_shifts = np.maximum(rival_fields - level[:, None], 0)
        squared_distances = label_shift**2 + (rival_shifts**2).sum(axis=1)
        total += nu * node_weights @ squared_distances
    return total


def compute_isotropic_capacity(priors):
    """Return the capacity by the obvious extension, which takes A and V to be isotropic."""
    result = minimize(compute_mean_square_distance, [0, 0], args=(priors,))
    return 2 / result.fun


is_sorted = (np.diff(class_counts) >= 0).all(axis=1)  # the order of the classes does not matter
is_sorted_star = is_star & is_sorted
star_priors = class_counts[is_sorted_star] / resolution
star_isotropic = np.array([compute_isotropic_capacity(priors) for priors in star_priors])
star_gaps = np.abs(star_isotropic / simplex_capacities[is_sorted_star] - 1)
values(
    {
        "in the star, the obvious extension's median gap to (D)": f"{np.median(star_gaps):.1%}",
        "its widest gap there": f"{star_gaps.max():.1%}",
    }
)

# %% [markdown]
# Inside the star it is nearly right, the more so near the centre. Outside it can be far off. To see
# both, keep two classes equal, and shrink the third.

# %%
pair_priors = np.linspace(0.02, 0.2, 10)
band_priors = [0.216, *np.linspace(0.22, 0.25, 7)]  # where the curvature is high
centre_priors = np.linspace(0.27, 1 / 3, 4)
third_priors = np.concatenate([pair_priors, band_priors, centre_priors])
equal_pair_priors = (1 - third_priors) / 2
slice_priors = np.column_stack([equal_pair_priors, equal_pair_priors, third_priors])  # (points, 3)
slice_capacity = np.array([capacity_with_shares(priors) for priors in slice_priors])
slice_isotropic = np.array([compute_isotropic_capacity(priors) for priors in slice_priors])
slice_lower, slice_upper = compute_capacity_bounds(slice_priors)
values(
    {
        "capacity with the shares 49%, 49% and 2%": slice_capacity[0],
        "the same, by the obvious extension": slice_isotropic[0],
    }
)

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.7)
band_start = third_priors[np.isclose(slice_lower, slice_upper)].max()
star_start = third_priors[slice_capacity > 1.001 * slice_lower].min()
spans = {
    "a pair": (0, band_start),
    "the band": (band_start, star_start),
    "the star": (star_start, 1 / 3),
}
for title, (start, stop) in spans.items():
    axes.axvspan(start, stop, color=FILLS[title], alpha=0.25, linewidth=0)
    label(axes, title.removeprefix("the "), (start + stop) / 2, 3.2, side="above")
axes.plot(third_priors, slice_capacity, color=EXACT, linewidth=3)
axes.plot(
    third_priors, slice_lower, "--", third_priors, slice_upper, "--", color="black", linewidth=1
)
axes.plot(third_priors, slice_isotropic, ":", color=COLOURS[2])
label(axes, "capacity", third_priors[4], slice_capacity[4], EXACT, "below right")
label(axes, "obvious extension", third_priors[2], slice_isotropic[2], COLOURS[2], "above right")
label(axes, "upper bound", third_priors[-1], slice_upper[-1], "black", "above left")
label(axes, "lower bound", third_priors[-1], slice_lower[-1], "black", "below left")
axes.set(xlabel=r"share $\nu_3$ of the third class", ylabel=r"load $\alpha$")
axes.set(xlim=(0, 1 / 3), ylim=(1.9, 3.2))
show(
    figure,
    caption="**A cut through the three regimes,** with the first two classes equal. The obvious "
    "extension breaks the upper bound on the left, and dips below the lower one near the band.",
    alt="Load against the share of the third class. The capacity rises from 2 along the upper "
    "bound, peaks, follows the falling lower bound briefly, and then stays between them. A dotted "
    "curve is far above it on the left, and close to it on the right.",
)

# %% [markdown]
# What went wrong? The middle condition of (D) allows a mean square move of $1/\alpha$ in *each*
# direction of the plane, because each has its own $N$ couplings. The obvious extension asks only
# that the two directions add up to $2/\alpha$. If the third class is rare, few patterns move along
# its direction, and the other direction takes what is left over. In effect the rare class lends its
# idle couplings to the other two, which no perceptron can do.
#
# Now the measurements: one inside the star, and two outside. Inside, the rival answer is the nearer
# bound. Outside, it is the obvious extension or the $12/5$ of equal classes, whichever is nearer.

# %%
cases = np.array([(0.4, 0.3, 0.3), (0.8, 0.17, 0.03), (0.49, 0.49, 0.02)])
measured_loads = [
    mean(measure_critical_loads(cases[0], 3 * repeats)),
    mean(measure_critical_loads(cases[1], repeats)),
    mean(measure_critical_loads(cases[2], repeats)),
]
predicted_loads = np.array([capacity_with_shares(priors) for priors in cases])
isotropic_loads = np.array([compute_isotropic_capacity(priors) for priors in cases])
lower, upper = compute_capacity_bounds(cases)

distance_to_bound = np.minimum(predicted_loads - lower, upper - predicted_loads)
distance_to_isotropic = np.abs(isotropic_loads - predicted_loads)
distance_to_equal_classes = np.abs(exact_capacity(3) - predicted_loads)
distance_to_alternative = np.minimum(distance_to_isotropic, distance_to_equal_classes)
tolerances = np.array([distance_to_bound[0], *distance_to_alternative[1:]]) / 2
table(
    {
        "shares of three classes": list(cases),
        "lower bound": lower,
        "upper bound": upper,
        "obvious extension": isotropic_loads,
        "capacity in theory": predicted_loads,
        f"measured at $N = {n}$": measured_loads,
    }
)

# %% tags=["hide-input"]
# To be three standard errors from the midpoint, the error must be below a sixth of the gap.
say(
    "In the first row the obvious extension is only "
    f"{abs(isotropic_loads[0] / predicted_loads[0] - 1):.1%} from the theory. **This simulation "
    "cannot tell the two apart.** Even the widest gap among the star's points, "
    f"{star_gaps.max():.1%}, would need a standard error below {star_gaps.max() / 6:.1%}. The case "
    "against the obvious extension rests on the bounds, and on the other two rows."
)
three_classes_agree = all_of(
    *(measured_loads[k].within(predicted_loads[k], tolerances[k]) for k in range(3))
)
claims.check(
    "three-unequal-classes",
    statement="Our large-$N$ theory gives the capacity of a Potts perceptron with three unequal "
    "classes.",
    ours=f"With class shares of 40%, 30% and 30% it gives {predicted_loads[0]:.2f}, and at $N = "
    f"{n}$ we measure {measured_loads[0]}. With 80%, 17% and 3% it gives {predicted_loads[1]:.2f}, "
    f"against {measured_loads[1]}. With 49%, 49% and 2% it gives {predicted_loads[2]:.2f}, against "
    f"{measured_loads[2]}.",
    criterion=f"The first is within {tolerances[0]:.2f}, half of the gap to the nearer bound. The "
    f"others are within {tolerances[1]:.2f} and {tolerances[2]:.2f}, half of the gap to the "
    "obvious extension or to the 12/5 of equal classes. For $N$ of 100 or more.",
    holds=only_if(is_large, three_classes_agree),
)
min_effect_size = 1 - 2 / compute_two_class_capacity(simulated_priors[0])
claims.test(
    "nr-biased",
    where="section 1",
    statement="The computation of the capacity “can be extended to biased patterns”.",
    paper="Stated, and not done. The conclusion adds “easily”, which no computation can judge.",
    ours="We generalise the corrected calculation, without replicas, for free thresholds and no "
    "margin. It says that biased inputs leave the capacity of three equal classes at 12/5, and we "
    f"measure {biased_input_load}. With two unequal classes, the measured capacity is {mean_ratio} "
    "times the predicted one.",
    criterion=f"The first two are within {min_effect_size / 2:.1%} of the theory, which is half of "
    "the least effect of unequal classes that we test. That rules out both that biased inputs have "
    "such an effect, and that unequal classes have none. Three classes pass their own check. For "
    "$N$ of 100 or more.",
    holds=only_if(
        is_large,
        all_of(
            (biased_input_load / exact_capacity(3)).within(1, min_effect_size / 2),
            mean_ratio.within(1, min_effect_size / 2),
            three_classes_agree,
        ),
    ),
)

# %% tags=["remove-cell"]
quote(
    rare_class=f"{majority_priors[-1]:.0%} of the patterns, it is "
    f"{compute_two_class_capacity(majority_priors[-1]):.2f}",
    bounds_meet=f"{tight_fraction:.0%} of all shares",
)

# %% [markdown]
# ## Four classes, and your own
#
# Both bounds carry over. Any subset of the classes must be separable by itself. And any group of
# them can be stored as one class, with large couplings, and then told apart with small ones. So
# each number of classes is bounded by those before it, and (D) fills the gap. With three common
# classes and one rare, the bounds meet. If the three have 96% of the patterns, they stop when their
# own load $0.96\, \alpha$ reaches $12/5$, which is at $\alpha = 2.5$.

# %%
rare_class_priors = [0.32, 0.32, 0.32, 0.04]
four_class_priors = [
    [0.25, 0.25, 0.25, 0.25],
    [0.4, 0.2, 0.2, 0.2],
    [0.4, 0.4, 0.1, 0.1],
    rare_class_priors,
]
four_class_capacities = np.array([capacity_with_shares(priors) for priors in four_class_priors])
four_class_load = mean(measure_critical_loads(rare_class_priors, 2 * repeats))
four_class_tolerance = (exact_capacity(4) - four_class_capacities[-1]) / 2  # to four equal classes
table(
    {
        "shares of four classes": four_class_priors,
        "capacity in theory": four_class_capacities.round(2),
    }
)
values({f"capacity with the shares 32%, 32%, 32% and 4%, measured at N = {n}": four_class_load})

# %% tags=["hide-input"]
claims.check(
    "four-unequal-classes",
    statement="If a Potts perceptron has three equal classes and a rare fourth, the three set its "
    "capacity.",
    ours="With class shares of 32%, 32%, 32% and 4%, the three common classes alone allow a load "
    f"of {four_class_capacities[-1]:.2f}. At $N = {n}$ we measure a capacity of {four_class_load}.",
    criterion=f"The two are within {four_class_tolerance:.2f}, half of the gap to four equal "
    "classes, for $N$ of 100 or more.",
    holds=only_if(
        is_large, four_class_load.within(four_class_capacities[-1], four_class_tolerance)
    ),
)

# %% [markdown]
# The parameter `shares` takes your own classes. We measure only a few sets of them, so expect a
# miss of a few percent, or more if a class is rare.

# %%
values({"your classes' shares": user_priors, "their capacity in theory": f"{user_capacity:.2f}"})
if user_capacity < 7:  # so that the critical load is well below that of the whole sequence
    user_loads = measure_critical_loads(user_priors, max(2, repeats // 5))
    values({f"their capacity, measured on {len(user_loads)} sets at N = {n}": mean(user_loads)})
else:
    print("These classes are too unequal to be measured at this size.")

# %% [markdown]
# ## How sure are we?
#
# **Proved.** The two bounds, given the capacity of two classes. Where they meet, nothing more is
# needed.
#
# **Derived, at a physicist's rigour.** The conditions (D). We took sums of many terms to be
# Gaussian or to equal their means, and the other patterns' cost to be quadratic near its minimum.
# Convexity is what makes that safe: there is one minimum, and it shifts smoothly.
#
# **Proved by others, nearby.** [Loureiro and others](../book/bibliography.md) prove the large-$N$
# equations for any number of classes, with Gaussian inputs and any convex cost and penalty. They
# also locate the load at which the classes stop being separable. [Asgari, Montanari and
# Saeed](../book/bibliography.md) reach convex costs of several fields by another route. We have
# read only the abstracts, and claim no priority. Our inputs are letters and not Gaussians, and we
# let the ridge vanish. Each of those steps would need an argument.
#
# **Only computed.** That the lower bound is reached in the band is what the solver finds. No
# measurement of ours singles out the matrices of (D) from the obvious extension inside the star. We
# measure at one size, and compare with the theory for large $N$; raise `n` to see whether the size
# matters. We have not treated a stability above zero, at which biased inputs do matter.
#
# ## Exercises
#
# **1. Less in each label.** A label with shares $\nu$ and $1 - \nu$ carries
# $-\nu \ln \nu - (1 - \nu) \ln(1 - \nu)$ nats. Do unequal classes let a coupling hold more
# information, or only more patterns?

# %% [markdown] tags=["solution"]
# *Solution.* At the capacity, $N$ couplings hold $\alpha N$ labels. The labels are independent, so
# their information adds up, and each coupling holds $\alpha$ times the nats of one label. As $\nu$
# rises from a half, the first factor grows and the second shrinks. We have to multiply them to see
# which wins.

# %% tags=["solution"]
nu = majority_priors
label_entropy = -nu * np.log(nu) - (1 - nu) * np.log(1 - nu)
table(
    {
        "share of the commoner of two classes": majority_priors,
        "capacity": compute_two_class_capacity(majority_priors),
        "nats in a label": label_entropy,
        "nats for each coupling": compute_two_class_capacity(majority_priors) * label_entropy,
    }
)

# %% [markdown] tags=["solution"]
# The last column falls. It is greatest with equal classes, at $2 \ln 2$ nats, or two bits. So
# unequal classes let a coupling hold more patterns, but a little less information.

# %% [markdown]
# **2. Where the pair takes over.** Let two classes be equal, and the third have the share $\nu_3$.
# Show that the bound from the equal pair is $2/(1 - \nu_3)$. For which $\nu_3$ is it below the 12/5
# of equal classes?

# %% [markdown] tags=["solution"]
# *Solution.* In the upper bound, put $\nu_1 = \nu_2 = (1 - \nu_3)/2$. Each of the two has half of
# the pair's patterns, and $\alpha_{\mathrm{two}}(1/2) = 2$. So
# $\alpha_{\mathrm{pair}} = 2/(1 - \nu_3)$. That is below $12/5$ when $1 - \nu_3 > 5/6$, which is
# when $\nu_3 < 1/6$. We can check that the bound is the capacity on both sides of that share.

# %% tags=["solution"]
rare_priors = np.array([1 / 12, 1 / 6, 1 / 5])
table(
    {
        "share of the third class": rare_priors,
        "bound from the equal pair": 2 / (1 - rare_priors),
        "capacity": [capacity_with_shares([(1 - nu) / 2, (1 - nu) / 2, nu]) for nu in rare_priors],
    }
)

# %% [markdown] tags=["solution"]
# The two columns agree, and pass $12/5$ at a share of $1/6$. So making one of three classes very
# rare *lowers* the capacity, although making one of two classes rare raised it. What is left is
# nearly a problem of two equal classes, and those stop at 2.

# %% [markdown]
# **3. A margin.** For two equal classes, put the wall where the label wins by $\kappa_G\, a$. Find
# the load from (C). What does the last condition say about the patterns that end at the wall?

# %% [markdown] tags=["solution"]
# *Solution.* Equal classes have $b = 0$, and we may count $u$ and $r$ towards the label. A pattern
# with $u \ge \kappa_G$ stays, and any other moves to the wall, so $r = \max(\kappa_G - u, 0)$. The
# middle condition gives $1/\alpha = E_2(\kappa_G)$, which is [Gardner's
# formula](replica-result.ipynb).
#
# A pattern at the wall undoes all of a nudge, so it has $-dr/du = 1$, and any other has 0. The left
# side of the last condition, $-\alpha \langle r u \rangle = -\alpha \langle dr/du \rangle$,
# therefore counts the patterns at the wall, for each coupling. It is $\alpha H(-\kappa_G)$. On the
# right side, $\lambda\chi = \alpha \langle r(u + r) \rangle$, and $u + r = \kappa_G$ for every
# pattern that moves. So that side is $1 - \alpha \kappa_G E_1(\kappa_G)$. We compute both.

# %% tags=["solution"]
kappa_g = np.array([2, 1, 0.5, 0.1, 0])
gardner_loads = 1 / compute_tail_moment_2(kappa_g)
table(
    {
        r"stability $\kappa_G$": kappa_g,
        "load, two equal classes": gardner_loads,
        "patterns at the wall, for each coupling": gardner_loads * norm.cdf(kappa_g),
        r"$1 - \lambda\chi$": 1 - gardner_loads * kappa_g * compute_tail_moment_1(kappa_g),
    }
)

# %% [markdown] tags=["solution"]
# The two sides agree. With a wide margin, few patterns hold the couplings in place, and the ridge
# does the rest. As the margin vanishes, so does the ridge's part, and there are exactly as many
# patterns at the wall as couplings. That is chapter 7's count of ties, found again.
