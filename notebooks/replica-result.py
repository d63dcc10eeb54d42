# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The replica result
#
# **Question.** How many random patterns can a Potts perceptron store, and how do Nadal and Rau
# arrive at their formula (26) for that number?
#
# **Answer.** They compute the volume of couplings that store the patterns, and find the load at
# which it shrinks to a point. We follow them step by step. The scanned formula needs two repairs.
# With those it passes every check that the paper offers, and agrees with the appendix from which it
# comes. We call it *the published formula*, because this chapter checks that it follows from the
# appendix, and not that it is the capacity. [It turns out not to be](true-capacity.ipynb).

# %% tags=["parameters"]
seed = 1991
kappa = 1.0  # the stability at which the formulas are compared, besides zero
samples = 400_000  # Monte Carlo samples of the sector sum
ranges = {"kappa": (0.25, 5.0), "samples": (100, 10_000_000)}

# %% tags=["setup"]
import itertools

import numpy as np
from scipy.integrate import quad
from scipy.linalg import polar
from scipy.optimize import minimize_scalar
from scipy.special import log_ndtr, ndtr
from scipy.stats import norm

from memcap.book import (
    COLOURS,
    DEPENDS,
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
)
from memcap.potts import fields, max_stability, published_capacity, random_patterns
from memcap.stats import all_of, mean, share, stacked

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, kappa=1.0, samples=400_000)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## What is being counted
#
# Draw $p$ patterns with every input letter and every label at random. There are $N(Q-1)(Q'-1)$
# [free couplings](gauge-invariances.ipynb), and each pattern imposes $Q' - 1$ inequalities, one for
# each rival. So the natural measure of the number of patterns is the *load*
#
# $$
# \alpha = \frac{p}{N(Q-1)}, \tag{24}
# $$
#
# the number of inequalities per free coupling. As $N$ grows, storing the patterns goes from almost
# always possible to almost never possible at one sharp load. That is the *capacity*.
#
# We may also ask the label to win by a margin. A margin means nothing until the couplings have a
# fixed size, so the paper requires, for each output $s'$,
#
# $$
# \sum_{j,s} J_j(s', s)^2 = N\gamma, \qquad \gamma = \frac{(Q-1)(Q'-1)}{Q'}. \tag{22, 23}
# $$
#
# No state is special for random patterns, and the paper sets the thresholds to zero.
#
# ## Step 1: the volume of solutions
#
# Elizabeth Gardner's idea was to forget about learning, and measure what fraction of *all*
# couplings do the job. With $\Theta$ the step function and $n'^\mu$ the label of pattern $\mu$,
# that fraction is
#
# $$
# Z = \int d\rho(J) \prod_{\mu = 1}^{p} \prod_{s' \ne n'^\mu}
# \Theta\!\left[ h^\mu_{n'^\mu} - h^\mu_{s'} - \kappa \sqrt{NQ(Q-1)} \right]. \tag{25}
# $$
#
# The measure $d\rho(J)$ is uniform over couplings that obey the gauge and the norms. The margin
# $\kappa$ is called the *stability*. Every new pattern cuts a piece off the volume, and at capacity
# nothing is left. With three couplings and two outputs, the couplings lie on an ordinary sphere,
# and we can watch that happen.

# %% tags=["hide-input"]
coordinates = np.linspace(-1, 1, 401)
horizontal, vertical = np.meshgrid(coordinates, coordinates)
on_disc = horizontal**2 + vertical**2 <= 1
sphere = np.dstack(
    [horizontal, vertical, np.sqrt(np.clip(1 - horizontal**2 - vertical**2, 0, None))]
)
angles, tilts = np.radians([[80, 200, 325, 140, 20, 265], [25, 30, 28, 14, 10, 8]])
normals = np.transpose([np.cos(angles), np.sin(angles), np.tan(tilts)])  # chosen for visibility

figure, panels = new_figure(1, 4, height=1.95)
for axes, p in zip(panels, (1, 2, 3, 6), strict=True):
    margins = np.ma.array(sphere @ normals[:p].T, mask=np.dstack([~on_disc] * p))
    axes.contourf(
        coordinates, coordinates, margins.min(axis=2), [-9, 0, 9], colors=["0.92", COLOURS[5]]
    )
    for mu in range(p):
        axes.contour(coordinates, coordinates, margins[..., mu], [0], colors="0.3", linewidths=0.7)
    axes.set(aspect="equal")
    axes.set_title(f"$p = {p}$", loc="center")
    axes.axis("off")
show(
    figure,
    caption="**Each pattern rules out half of the sphere of couplings.** This is a sketch, at "
    "$\\kappa = 0$. The blue patch stores all $p$ patterns, and $Z$ is its share of the sphere. "
    "As it shrinks, any two solutions become more alike.",
    alt="Four spheres, cut by one, two, three and six great circles. A blue region on the same "
    "side of every circle shrinks from half the sphere to a small patch.",
)

# %% [markdown]
# The plan is to find the typical size of that patch for large $N$, and then the load at which it
# closes up. We do it first for two outputs, where Gardner did it and everything is one number. If
# you will take the method on trust, go on to step 4, where the book's main correction begins.
#
# ## Step 2: two outputs
#
# **Replicas.** $Z$ is a product of many random factors, so its mean is dominated by rare lucky sets
# of patterns. The typical set is described by the mean of $\ln Z$, and the *replica trick* gets
# that from the moments of $Z$:
#
# $$
# \langle \ln Z \rangle = \lim_{n \to 0} \frac{\langle Z^n \rangle - 1}{n} \tag{i}
# $$
#
# For a whole number $n$, $Z^n$ is the volume of $n$ perceptrons, the *replicas*, that all store the
# same patterns. We compute it for whole $n$ and then trust the formula near $n = 0$. That is a
# physicist's method and not a proof. (Roman numerals are the equations of the paper's appendix.)
#
# **One number.** With two outputs, a perceptron is one vector of $D = N(Q-1)$ couplings. Suppose
# that every two replicas make the same angle, whose cosine $q_1$ is their *overlap*. This
# assumption is called *replica symmetry*. With no patterns $q_1 = 0$, and as the patch closes up,
# $q_1 \to 1$. Then $\langle Z^n \rangle$ has two factors.
#
# **The volume of replicas at that angle.** Placing $n$ unit vectors at given angles in $D$
# dimensions can be done in a volume that goes as the $D$-th power of the box that they span. The
# squared size of that box is the determinant of their overlaps, $(1 - q_1)^{n-1}(1 - q_1 + n q_1)$.
# For small $n$ the logarithm of the volume is therefore
# $\frac{nD}{2}[\ln(1-q_1) + \frac{q_1}{1-q_1}]$.
#
# **The chance that they all store a pattern.** On a random input, each replica's margin of label
# over rival is a sum of $N$ independent terms, so it is Gaussian. We measure it in its own standard
# deviation, and ask only that it be positive. Two replicas' margins have correlation $q_1$. We can
# build such numbers from standard normals, one $u$ that all replicas share and one $t$ private to
# each:
#
# $$
# \text{margin} = \sqrt{q_1}\, u + \sqrt{1 - q_1}\, t.
# $$
#
# Given $u$, each replica's margin is positive with probability $P(u) = H(-u \sqrt{q_1 / (1-q_1)})$,
# independently. All $n$ are with probability $P^n \approx 1 + n \ln P$. So each of the $\alpha D$
# patterns adds $n\Psi$, where $\Psi(q_1) = \langle \ln P(u) \rangle$. Together, the *entropy* for
# each coupling is
#
# $$
# \frac{\langle \ln Z \rangle}{D} = \frac12 \left[ \frac{q_1}{1 - q_1} + \ln(1 - q_1) \right] + \alpha \Psi(q_1).
# $$
#
# For large $D$ one value of $q_1$ dominates. For whole $n$ it would be the maximum. But the number
# of pairs of replicas, $n(n-1)/2$, turns negative as $n \to 0$, and the right $q_1$ is the
# **minimum**.

# %%
y = np.linspace(-5.5, 8, 541)  # quadrature nodes for a standard normal
Dy = norm.pdf(y) * (y[1] - y[0])  # quadrature weights


def compute_entropy(overlap, load):
    """Return the entropy per coupling of a perceptron with two outputs."""
    std_ratio = np.sqrt(overlap / (1 - overlap))
    arguments = np.multiply.outer(std_ratio, y)
    log_probabilities = log_ndtr(arguments)  # ln P(u), as H(-x) = ndtr(x)
    psi = log_probabilities @ Dy
    log_volume = (overlap / (1 - overlap) + np.log(1 - overlap)) / 2
    return log_volume + load * psi


loads = [0.5, 1.0, 1.5, 1.9]
saddle_points = [
    minimize_scalar(compute_entropy, bounds=(0, 0.999), args=(load,)).x for load in loads
]
table({"load, with two outputs": loads, "overlap $q_1$ at the minimum": np.round(saddle_points, 3)})

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.6)
grid = 1 - np.geomspace(1, 0.004, 200)
for plotted_load, saddle_point, colour in zip(loads, saddle_points, COLOURS, strict=False):
    axes.semilogx(1 - grid, compute_entropy(grid, plotted_load), color=colour)
    axes.plot(1 - saddle_point, compute_entropy(saddle_point, plotted_load), "o", color=colour)
    side = "above" if plotted_load == loads[0] else "below"
    label(
        axes,
        f"$\\alpha = {plotted_load}$",
        1 - saddle_point,
        compute_entropy(saddle_point, plotted_load),
        colour,
        side,
    )
axes.semilogx(1 - grid, compute_entropy(grid, 2.1), "--", color=GREY)
label(axes, r"$\alpha = 2.1$", 0.07, compute_entropy(0.93, 2.1), side="below left")
axes.set(xlim=(1, 0.004), ylim=(-4.5, 0.5), ylabel="entropy for each coupling")
axes.set_xticks([1, 0.5, 0.1, 0.01], ["0", "0.5", "0.9", "0.99"])
axes.set_xticks([], minor=True)
axes.set_xlabel("overlap $q_1$")
show(
    figure,
    caption="**The minimum runs off to $q_1 = 1$ as the load nears 2.** Each dot is the typical "
    "$\\ln Z$ at that load. Past 2 there is no minimum: the entropy falls without end, and no "
    "couplings are left.",
    alt="Entropy against overlap for five loads. Four curves have a minimum, deeper and further "
    "right at higher load. The fifth, at a load of 2.1, keeps falling.",
)

# %% [markdown]
# We can see why it is 2. As $q_1 \to 1$, a pattern with $u > 0$ is stored for certain. One with
# $u < 0$ needs its tiny private part to bridge the gap, and a Gaussian pays
# $\ln P \approx -u^2 / 2(1-q_1)$ for that. So the entropy tends to
# $(1 - \alpha \langle d^2 \rangle) / 2(1 - q_1)$, where $d$ is the gap, or zero if there is none.
# It changes sign at $1/\alpha = \langle d^2 \rangle = 1/2$.
#
# ## Step 3: many outputs
#
# This step is Nadal and Rau's own contribution. A perceptron now has a vector of couplings for each
# output, so there is an overlap for every two replicas $a, b$ and every two outputs $s', t'$:
#
# $$
# q_{ab}^{s't'} = \frac{1}{N\gamma} \sum_{j,s} J_j^a(s', s)\, J_j^b(t', s). \tag{xi}
# $$
#
# **Four numbers.** Replica symmetry says that no two replicas are special, and with random labels
# no two outputs are either. So the overlap can depend only on whether the replicas are the same,
# and whether the outputs are. That is the paper's (xii):
#
# | $q_{ab}^{s't'}$ | the same output | different outputs |
# | --- | --- | --- |
# | the same replica | 1, by the norm (22) | $q_2$ |
# | different replicas | $q_1$ | $q_3$ |
#
# **The gauge leaves one.** In the gauge (9), the couplings of the $Q'$ outputs add up to zero. So
# the sum of (xi) over $t'$ is zero. In that sum one term has $t' = s'$, and $Q' - 1$ terms do not.
# The first row of the table then gives $1 + (Q' - 1) q_2 = 0$, and the second
# $q_1 + (Q' - 1) q_3 = 0$:
#
# $$
# q_2 = -\frac{1}{Q' - 1}, \qquad q_3 = -\frac{q_1}{Q' - 1}. \tag{xx}
# $$
#
# **The fields.** On a random input, each field (19) is a sum of $N$ independent terms with mean
# zero. So the fields are jointly Gaussian, and their covariances say all there is to know about
# them. At one site,
#
# $$
# \big\langle (Q\delta_{s_1, n_j} - 1)(Q\delta_{s_2, n_j} - 1) \big\rangle = Q\delta_{s_1,s_2} - 1. \tag{vii}
# $$
#
# The $-1$ multiplies sums of couplings over $s$, which are zero by (8). What is left makes the
# covariance of two fields $Q N \gamma\, q_{ab}^{s't'}$. Now measure the fields in the unit
# $\sqrt{NQ(Q-1)}$ of (25). By (23), the factor $QN\gamma$ becomes $(Q' - 1)/Q'$. The input alphabet
# has dropped out, which is why the capacity does not depend on it. With (xx), all four cases are
# one formula:
#
# $$
# \langle h^a_{s'} h^b_{t'} \rangle = \Big( \delta_{s',t'} - \frac{1}{Q'} \Big) \times
# \begin{cases} 1 & a = b, \\ q_1 & a \ne b. \end{cases}
# $$
#
# We can check that on two replicas that we build to have the overlap $q_1 = 0.6$.


# %%
def sample_couplings(site_count, q, q_out):
    """Return couplings of shape (N, Q', Q), in the gauge (8)-(9), with norms (22) on average."""
    J = rng.normal(size=(site_count, q_out, q))
    J -= J.mean(axis=1, keepdims=True)
    J -= J.mean(axis=2, keepdims=True)
    return J


def estimate_field_covariances(site_count=50, q=4, q_out=3, overlap=0.6):
    """Return the covariances of replica a's first field with two fields each of a and of b."""
    shared = sample_couplings(site_count, q, q_out)
    inputs = rng.integers(q, size=(200, site_count))
    replica_fields = []
    for _ in "ab":
        private = sample_couplings(site_count, q, q_out)
        J = np.sqrt(overlap) * shared + np.sqrt(1 - overlap) * private
        h = fields(J, inputs) / np.sqrt(site_count * q * (q - 1))  # (inputs, Q')
        replica_fields.append(h)
    a, b = replica_fields
    paired_fields = np.array([a[:, 0], a[:, 1], b[:, 0], b[:, 1]])
    return np.mean(a[:, 0] * paired_fields, axis=1)


table(
    {
        "replicas": ["the same", "the same", "different", "different"],
        "outputs, of three": ["the same", "different", "the same", "different"],
        "covariance, formula": np.outer([1, 0.6], [1 - 1 / 3, -1 / 3]).ravel().round(3),
        "measured": mean([estimate_field_covariances() for _ in range(200)], axis=0),
    }
)

# %% [markdown]
# **Independent fields can stand in.** The fields of one replica add up to zero, so they are not
# independent, which is awkward. But give each output two standard normals of its own, a $u$ that
# all replicas share and a $t$ private to each, as in step 2:
#
# $$
# \tilde h_{s'} = \sqrt{q_1}\, u_{s'} + \sqrt{1 - q_1}\, t_{s'}.
# $$
#
# Their covariance is the one above, without the $-1/Q'$. Now subtract from each its replica's mean
# over the outputs. A field's covariance with a mean is $1/Q'$ of the full one, and so is that of
# two means. Expanding the product adds $-1/Q' - 1/Q' + 1/Q'$, which is just the missing term. So
# $\tilde h$ less its mean is distributed exactly as the true fields are. Storing a pattern depends
# only on *differences* between fields, in which the mean cancels. We need never subtract it.
#
# By symmetry we may call the label output 0. As in step 2, each pattern then adds
#
# $$
# \Psi(q_1) = \Big\langle \ln \Pr_t\big[\, \tilde h_0 - \tilde h_{s'} \ge \kappa \text{ for all } s' \ge 1 \,\big] \Big\rangle_u. \tag{xxiv}
# $$
#
# If you compare this with the paper, its variables $z_{s'}$ are the $Q' - 1$ differences
# $u_{s'} - u_0$. They all contain the label's field, and its extra factors
# $\exp[(\sum z_{s'})^2 / 2Q']$ describe that correlation.
#
# **The volume.** The couplings of the outputs add up to zero, so they lie in a space of $Q' - 1$
# directions. Take perpendicular axes in it. Along each axis, a replica is one vector of $N(Q-1)$
# numbers. By (xx), the overlaps (xi) are in proportion to the same matrix $\delta_{s',t'} - 1/Q'$,
# times 1 or $q_1$. The entries of an axis sum to zero, so the $-1/Q'$ does nothing to it, and the
# matrix acts as the identity. Vectors on different axes therefore have no overlap, and two
# replicas' vectors on the same axis have $q_1$. We have $Q' - 1$ separate copies of step 2, and
# $Q' - 1$ times the logarithm of its volume:
#
# $$
# \frac{\langle \ln Z \rangle}{N(Q-1)} = \frac{Q' - 1}{2} \left[ \frac{q_1}{1 - q_1} + \ln(1 - q_1) \right] + \alpha \Psi(q_1). \tag{xxiii}
# $$
#
# The bracket has the derivative $q_1 / (1 - q_1)^2$, so the minimum lies where
#
# $$
# (Q' - 1) \frac{q_1}{(1 - q_1)^2} = -2\alpha\, \Psi'(q_1). \tag{xxv}
# $$
#
# ## Step 4: the volume shrinks to a point
#
# As $q_1 \to 1$ the fields become the shared $u$, and the private part must bridge any gap. Let $d$
# be the *distance* from $u$ to the nearest fields that store the pattern. To get there, $t$ must be
# at least $d / \sqrt{1 - q_1}$ long, and the chance of that is ruled by the shortest way. So
# $\Psi \to -\langle d^2 \rangle / 2(1 - q_1)$. Its derivative has the same $(1 - q_1)^2$ as the
# left of (xxv), which becomes
#
# $$
# \frac{Q' - 1}{\alpha} = \langle d^2 \rangle.
# $$
#
# All that remains is geometry. Rival $s'$ violates its inequality by
# $g_{s'} = u_{s'} - u_0 + \kappa$, when that is positive. The paper splits the average into
# *sectors* according to which $k$ rivals are in violation, and in each sector it moves the fields
# until those $k$ inequalities hold *with equality* (xxvi). Raising the label by $r$ and lowering
# each of those rivals by $g_{s'} - r$ costs $r^2 + \sum (g_{s'} - r)^2$. That is least at
# $r = \sum g_{s'} / (k + 1)$, which gives the *sector sum*
#
# $$
# \frac{Q' - 1}{\alpha} = \Big\langle \sum_{g_{s'} > 0} g_{s'}^2 - \frac{1}{k + 1} \Big( \sum_{g_{s'} > 0} g_{s'} \Big)^2 \Big\rangle. \tag{xxviii}
# $$
#
# It is easy to estimate by sampling, which gives us a check on everything that follows.


# %%
def estimate_sector_sum_load(q_out, kappa, as_scanned=False):
    """Return a Monte Carlo estimate of the load (xxviii). The scanned bracket omits kappa."""
    u = rng.normal(size=(samples, q_out))
    differences = u[:, 1:] - u[:, :1]  # (samples, rivals)
    is_violated = differences + kappa > 0
    k = is_violated.sum(axis=1)
    violations = differences if as_scanned else differences + kappa
    g = np.where(is_violated, violations, 0)
    bracket = (g**2).sum(axis=1) - g.sum(axis=1) ** 2 / (k + 1)
    return (q_out - 1) * mean(bracket).inverse()


q_out_values = [2, 3, 4, 5, 6, 8]
stabilities = [0, kappa]
sampled_loads = {
    stability: stacked(estimate_sector_sum_load(q_out, stability) for q_out in q_out_values)
    for stability in stabilities
}
table(
    {
        "$Q'$": q_out_values,
        "load by the sector sum, at $\\kappa = 0$": sampled_loads[0],
        f"at $\\kappa = {kappa:g}$": sampled_loads[kappa],
    }
)

# %% [markdown]
# ## Step 5: one integral
#
# Fix the label's field at $u_0 = -y$. The rivals are then independent, and each has the partial
# moments
#
# $$
# H_i(y) = \int_{-\kappa - y}^{\infty} Dt\, (t + y + \kappa)^i. \tag{27}
# $$
#
# $H_0$ is the chance that a rival is in violation, so $k$ is binomial. A violation has the mean
# $H_1/H_0$ and the mean square $H_2/H_0$. The square of the sum in (xxviii) has $k$ squares and
# $k(k-1)$ cross terms, so the bracket averages to
#
# $$
# \frac{k^2}{k + 1} \frac{H_2}{H_0} - \frac{k(k-1)}{k + 1} \frac{H_1^2}{H_0^2}.
# $$
#
# The two fractions are $k - 1 + 1/(k+1)$ and $k - 2 + 2/(k+1)$. The binomial mean of $k$ is
# $(Q'-1)H_0$, and that of $1/(k+1)$ is $[1 - (1 - H_0)^{Q'}] / Q' H_0$ (xxix). Collecting them
# gives the published formula, in which we call the long fraction $K$:
#
# $$
# \begin{aligned}
# \frac{1}{\alpha} &= \int Dy \left[ \frac{H_2}{2} + (2 H_1^2 - H_0 H_2)\, K \right], \\
# K &= \frac{(1 - H_0)^{Q'} - 1 + Q' H_0 - H_0^2\, Q' (Q' - 1)/2}{Q' (Q' - 1) H_0^3}.
# \end{aligned} \tag{26}
# $$
#
# The scan differs from this in two places. It has $(Q' - 1)^{1/2}$ where we found $(Q' - 1)/2$, and
# the lower limit in (27) is $-\kappa$ where we found $-\kappa - y$. The sector sum uses neither, so
# it can judge between the readings.


# %%
def compute_partial_moments(kappa, scanned_limit=False):
    """Return H0, H1 and H2 of (27), at each node y."""
    shift = y + kappa
    lower_limit = -kappa if scanned_limit else -shift
    H0 = ndtr(-lower_limit)
    density = norm.pdf(lower_limit)
    H1 = shift * H0 + density
    H2 = (shift**2 + 1) * H0 + (2 * shift + lower_limit) * density
    return H0, H1, H2


def evaluate_formula_26(q_out, kappa, scanned_root=False, scanned_limit=False):
    """Return the load (26), optionally with the scanned square root or lower limit."""
    H0, H1, H2 = compute_partial_moments(kappa, scanned_limit)
    factor = np.sqrt(q_out - 1) if scanned_root else (q_out - 1) / 2
    numerator = (1 - H0) ** q_out - 1 + q_out * H0 - H0**2 * q_out * factor
    K = numerator / (q_out * (q_out - 1) * H0**3)
    integrand = H2 / 2 + (2 * H1**2 - H0 * H2) * K
    return 1 / (Dy @ integrand)


formula_variants = {
    "both repaired": {},
    "(26) as scanned": {"scanned_root": True},
    "(27) as scanned": {"scanned_limit": True},
}
formula_loads = {}  # the loads for each variant and stability
for name, options in formula_variants.items():
    for stability in stabilities:
        formula_loads[name, stability] = np.array(
            [evaluate_formula_26(q_out, stability, **options) for q_out in q_out_values]
        )
zero_stability_loads = {name: formula_loads[name, 0].round(3) for name in formula_variants}
table(
    {"$Q'$": q_out_values, "load at $\\kappa = 0$: sector sum": sampled_loads[0]}
    | zero_stability_loads
)

# %% tags=["hide-input"]
figure, panels = new_figure(1, 2, height=3.8)
for axes, (panel_stability, estimates) in zip(panels, sampled_loads.items(), strict=True):
    for title, style in zip(formula_variants, ["-", "--", ":"], strict=True):
        axes.plot(q_out_values, formula_loads[title, panel_stability], style, label=title)
    dots(axes, q_out_values, estimates, "black", label="sector sum (xxviii)")
    axes.set(
        title=f"$\\kappa = {panel_stability:g}$", xlabel="output states $Q'$", xticks=q_out_values
    )
    axes.set_ylim(0.93 * estimates.value.min(), 1.12 * estimates.value.max())
panels[0].set_ylabel(r"load $\alpha$")
figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
show(
    figure,
    caption=f"**Three readings of the formula, against the appendix.** Each dot is {samples:,} "
    "samples of the sector sum, with its standard error. The scanned (26) is right at $Q' = 5$ by "
    "accident, because $\\sqrt{4} = 4/2$.",
    alt="Load against the number of output states at two stabilities: a curve for each reading "
    "of the formula, and dots for the sector sum.",
)


def compute_max_variant_gap(variant):
    ratios = [
        formula_loads["both repaired", stability] / formula_loads[variant, stability]
        for stability in sampled_loads
    ]
    return np.abs(np.array(ratios) - 1).max()


tolerance = (
    min(compute_max_variant_gap("(26) as scanned"), compute_max_variant_gap("(27) as scanned")) / 2
)


def matches_sector_sum(variant):
    ratios = [
        sampled_loads[stability] / formula_loads[variant, stability] for stability in sampled_loads
    ]
    return all_of(*(ratio.within(1, tolerance) for ratio in ratios))


def compute_max_relative_error(variant):
    ratios = [
        formula_loads[variant, stability] / sampled_loads[stability].value
        for stability in sampled_loads
    ]
    return np.abs(np.array(ratios) - 1).max()


claims.test(
    "nr-formula-26",
    where="eqs. (26)–(27)",
    statement="The capacity formula (26) follows from the appendix's last expression (xxviii), a "
    "sum over which outputs lead the wanted one.",
    paper=r"(26) has $(Q' - 1)^{1/2}$, and (27) the lower limit $-\kappa$.",
    repair=r"Read $(Q' - 1)/2$ and $-\kappa - y$.",
    ours="Our copy has a square root for a half in (26), and a wrong limit of integration in (27). "
    f"Those put the formula off by up to {compute_max_relative_error('(26) as scanned'):.0%} and "
    f"{compute_max_relative_error('(27) as scanned'):.0%}. With both repaired, it is within "
    f"{compute_max_relative_error('both repaired'):.2%} of samples of the sum.",
    criterion=f"Every dot is within {tolerance:.1%}, half of the effect of the smaller slip.",
    holds=all_of(matches_sector_sum("(26) as scanned"), matches_sector_sum("(27) as scanned")),
    holds_repaired=matches_sector_sum("both repaired"),
    expect=REPAIRED,
)

# %% [markdown]
# The package's `published_capacity` is the repaired formula, with a series where its numerator
# cancels.
#
# ## The paper's own checks
#
# With two outputs the formula must be Gardner's. Her stability $\kappa_G$ is measured in standard
# deviations of the gap between the two fields, so $\kappa = \sqrt{2}\, \kappa_G$, as the paper
# notes:
#
# $$
# \frac{1}{\alpha} = \int_{-\kappa_G}^{\infty} Dt\, (t + \kappa_G)^2
# $$
#
# At $Q' = 3$ and $\kappa = 0$ the paper does the integral in closed form:
#
# $$
# \alpha = 2 \left( 1 - \frac{\sqrt{3}}{4\pi} \right)^{-1} \tag{28}
# $$
#
# And as $Q' \to \infty$, $K$ tends to $-1/(2H_0)$, so
#
# $$
# \frac{1}{\alpha} = \int Dy \left[ H_2 - \frac{H_1^2}{H_0} \right]. \tag{29}
# $$


# %%
def compute_gardner_capacity(kappa):
    """Return Gardner's capacity for two outputs, by numerical integration."""
    kappa_g = kappa / np.sqrt(2)

    def evaluate_integrand(t):
        return norm.pdf(t) * (t + kappa_g) ** 2

    integral, _ = quad(evaluate_integrand, -kappa_g, 20)
    return 1 / integral


gardner_error = max(
    abs(published_capacity(2, k) - compute_gardner_capacity(k)) for k in np.linspace(0, 5, 11)
)
closed_form = 2 / (1 - np.sqrt(3) / (4 * np.pi))
H0, H1, H2 = compute_partial_moments(kappa=0)
integral_29 = Dy @ (H2 - H1**2 / H0)
table(
    ["$Q'$", "load at $\\kappa = 0$, by the special case", "by formula (26)"],
    [
        [2, compute_gardner_capacity(0), published_capacity(2)],
        [3, closed_form, published_capacity(3)],
        ["$10^9$", 1 / integral_29, published_capacity(10**9)],
    ],
)

# %% tags=["hide-input"]
claims.test(
    "nr-gardner",
    where="after eq. (27)",
    statement="With two outputs, the capacity formula (26) is Gardner's for the ordinary "
    "perceptron, with a stability that differs from hers by a factor $\\sqrt2$.",
    paper=r"$\alpha = 2$ at $\kappa = 0$.",
    ours=f"With no margin, the repaired (26) gives a capacity of {published_capacity(2):.3f}. At "
    f"stabilities from 0 to 5 the two formulas differ by {rounding_error(gardner_error)}.",
    criterion=r"They agree to $10^{-9}$.",
    holds=gardner_error < 1e-9,
)
claims.test(
    "nr-three-states",
    where="eq. (28)",
    statement=r"With three outputs, formula (26) has the closed form $2/(1 - \sqrt3/4\pi)$.",
    paper="2.320.",
    ours=f"The closed form is {closed_form:.9f}, and integrating the repaired (26) gives "
    f"{published_capacity(3):.9f}. The paper offers this as the capacity, but it is a lower bound.",
    criterion="They agree to $10^{-9}$, and round to the paper's value.",
    holds=abs(closed_form - published_capacity(3)) < 1e-9 and round(closed_form, 3) == 2.320,
)

# %% [markdown]
# ## Why trust replica symmetry?
#
# We assumed that all pairs of solutions are alike. That is expected when the solutions form one
# connected lump, and it can fail when they lie in separate islands. The paper says that they are
# connected, for the same reason as with two outputs, and offers a picture. A typical solution is a
# set of $Q'$ vectors at the fixed angles (xx), so a rotation of them all takes any solution to any
# other.
#
# **The solutions are connected.** Each inequality in (25) is linear in the couplings, so a weighted
# average of two solutions satisfies it too. The average is shorter, and stretching it back only
# widens a margin $\kappa \ge 0$. So the shortest arc between two solutions stays among solutions,
# provided that we fix the *sum* of the norms (22) and not each one. For large $N$ that should make
# no difference: no output is special, and each norm is a sum of $N$ terms, so the norms come out
# nearly equal. This argument from *convexity* is the usual one with two outputs, and it carries
# over.
#
# Convexity does not promise a path on which the lengths and angles stay exact, so that each move is
# a rotation. We try one, with three outputs at a load of 0.6. Find two solutions, walk along the
# straight line between them, and at each point take the nearest vectors with those lengths and
# angles. Do they still store every pattern?


# %%
def project_to_fixed_angles(J):
    """Return the couplings nearest to J, (N, 3, 2), with equal lengths and the angles (xx)."""
    plane = np.array([[1, -1, 0], [1, 1, -2]]) / np.sqrt([[2], [6]])  # unit axes that sum to zero
    vectors = J[..., 1] @ plane.T  # (N, 2). With binary inputs, J[..., 0] is minus J[..., 1].
    orthonormal, _ = polar(vectors)  # the nearest two orthonormal vectors
    state_1_couplings = orthonormal @ plane  # (N, 3)
    return np.stack([-state_1_couplings, state_1_couplings], axis=-1)


def is_random_path_feasible(site_count=100, p=60, extra_pattern_count=30):
    """Return True if a rotation between two solutions stores every pattern throughout."""
    inputs, labels = random_patterns(p, site_count, 2, 3, rng=rng)
    solutions = []
    for _ in range(2):
        # Each solution also stores extra patterns, so that the two solutions differ.
        extra_inputs, extra_labels = random_patterns(extra_pattern_count, site_count, 2, 3, rng=rng)
        all_inputs = np.vstack([inputs, extra_inputs])
        all_labels = np.hstack([labels, extra_labels])
        result = max_stability(all_inputs, all_labels, q=2, q_out=3)
        solutions.append(project_to_fixed_angles(result.couplings))

    start, end = solutions
    for fraction in np.linspace(0, 1, 21):
        J = project_to_fixed_angles((1 - fraction) * start + fraction * end)
        predictions = fields(J, inputs).argmax(axis=1)
        if np.any(predictions != labels):
            return False
    return True


is_feasible = np.array([is_random_path_feasible() for _ in range(20)])
print(
    f"For {is_feasible.sum()} of {len(is_feasible)} sets, the rotation stores every pattern all "
    "the way."
)

# %% [markdown]
# **But the picture is not the reason.** Rotations also link a solution to couplings that store
# nothing. That two solutions are related by a rotation does not show that the way between them
# stays inside. To see the gap, let $\kappa$ be negative, so that a label may lose by a little. The
# paper does not treat that case, but its picture would apply word for word, while the stretching in
# our argument would do harm.
#
# With two binary inputs and two outputs, the couplings are a point on a circle, and only four
# different inequalities are possible. So we can try every set of patterns, and count the islands.


# %%
def count_max_components(kappa):
    """Return the maximum number of connected components of solutions, over all pattern sets."""
    angles = np.radians(np.arange(0.5, 360))
    w = np.array([np.cos(angles), np.sin(angles)])  # (2, angles)
    signed_inputs = [(1, 1), (1, -1), (-1, 1), (-1, -1)]  # each input times its label, as spins
    component_counts = []
    for p in range(1, 5):
        for patterns in itertools.combinations(signed_inputs, p):
            margins = np.sqrt(2) * np.array(patterns) @ w  # (p, angles), in the unit of (25)
            is_solution = np.all(margins > kappa, axis=0)
            is_arc_start = is_solution & ~np.roll(is_solution, 1)
            component_counts.append(is_arc_start.sum())
    return max(component_counts)


max_components = {stability: count_max_components(stability) for stability in (0.5, 0, -0.5)}
table({"stability $\\kappa$": max_components, "most islands of solutions": max_components.values()})

# %% tags=["hide-input"]
claims.test(
    "nr-rotations",
    where="after eq. (27)",
    statement="Replica symmetry is justified as it is for two outputs: any solution can be "
    "continuously transformed into any other, as can be seen from global rotations.",
    paper="A geometrical picture, in one sentence.",
    ours="As a fact, this is right for a margin of zero or more. Convexity proves it if only the "
    "sum of the norms is fixed, and with each fixed we find a rotation that stays among solutions "
    f"for {is_feasible.sum()} of {len(is_feasible)} sets. As a proof, rotations are not enough. "
    "They would apply equally at a negative margin, which the paper does not treat, where a small "
    f"example has {max_components[-0.5]} separate islands of solutions.",
    criterion="Read as a statement of fact: a rotation joins two solutions within the solutions, "
    "for every set tried. Read as a proof: wherever the picture applies, there is at most one "
    "island.",
    holds=[is_feasible.all(), max(max_components.values()) <= 1],
    expect=DEPENDS,
)

# %% [markdown]
# The two islands come from one input that is given both labels, which a negative margin allows. So
# the paper's conclusion is right at every stability that it uses, and convexity is the reason. It
# is also why `memcap` refuses a negative stability.
#
# ## More slips in the scan
#
# - **(29)** has $\alpha$ on the left, but the number quoted is the reciprocal of the integral.
# - **(xxiii)** and **(xxv)** lack the factor $Q' - 1$, which is back in place by (xxviii). Without
#   it every load at $Q' = 3$ is halved. [Chapter 7](true-capacity.ipynb#the-overlap-measured) tests
#   that against measured overlaps.
# - **(xxviii)** has $z_{s'} = u_{s'} - u_0$ in its bracket, without $\kappa$.

# %%
repaired_load = sampled_loads[kappa][q_out_values.index(2)]
scanned_load = estimate_sector_sum_load(2, kappa, as_scanned=True)
table(
    ["the load by", "as scanned", "repaired"],
    [
        ["(29), for many outputs", integral_29, 1 / integral_29],
        [f"(xxviii), at $Q' = 2$ and $\\kappa = {kappa:g}$", scanned_load, repaired_load],
    ],
)

# %% tags=["hide-input"]
claims.test(
    "nr-many-states",
    where="eq. (29)",
    statement="For many outputs, formula (26) tends to the integral (29), about 3.850.",
    paper=r"$\alpha$ is the integral, about 3.850.",
    repair=r"The integral is $1/\alpha$.",
    ours=f"The integral in our copy is {integral_29:.4f}. The limit of (26) is its reciprocal, "
    f"{1 / integral_29:.4f}. The paper offers this as the capacity, but it is a lower bound.",
    criterion="It rounds to the paper's value, as does (26) at $Q' = 10^9$.",
    holds=round(integral_29, 3) == 3.850,
    holds_repaired=round(1 / integral_29, 3) == round(published_capacity(10**9), 3) == 3.850,
    expect=REPAIRED,
)
claims.test(
    "nr-sector-sum",
    where="eq. (xxviii)",
    statement="With two outputs, the appendix's last expression (xxviii) gives the capacity when a "
    "margin $\\kappa$ is demanded.",
    paper="Its bracket holds $z_{s'}$.",
    repair=r"Read $z_{s'} + \kappa$.",
    ours=f"At $\\kappa = {kappa:g}$, Gardner's capacity is {compute_gardner_capacity(kappa):.4f}. "
    f"Our copy of (xxviii) lacks a $\\kappa$, and gives {scanned_load}. With it restored, it gives "
    f"{repaired_load}.",
    criterion="Within 3% of Gardner's value. That rules out the scanned sum, and at the book's "
    "stability a lost factor $\\sqrt2$ in $\\kappa$.",
    holds=(scanned_load / compute_gardner_capacity(kappa)).within(1, 0.03),
    holds_repaired=(repaired_load / compute_gardner_capacity(kappa)).within(1, 0.03),
    expect=REPAIRED,
)

# %% [markdown]
# ## Exercises
#
# **1. Two, by hand.** At $Q' = 2$ and $\kappa = 0$, evaluate the sector sum without a computer.

# %% [markdown] tags=["solution"]
# *Solution.* There is one rival, and its lead $g = u_1 - u_0$ is normal with variance 2. If
# $g < 0$, nothing has to move. If $g > 0$, then $k = 1$, and the bracket is $g^2 - g^2/2 = g^2/2$:
# the label and the rival each move by $g/2$, and meet halfway.
#
# The law of $g$ is symmetric, so the positive half holds half of $\langle g^2 \rangle = 2$. The
# bracket therefore averages to $1/2$. That is $(Q' - 1)/\alpha$, so $\alpha = 2$.

# %% [markdown]
# **2. Look closely at step 4.** The paper lowers each violating rival by $g_{s'} - r$. Can that
# amount be *negative*? How often, at $Q' = 3$ and $\kappa = 0$? What would it mean?

# %% [markdown] tags=["solution"]
# *Solution.* With one violation, $r = g/2$, which is less than $g$. With two,
# $r = (g_1 + g_2)/3$. That exceeds the smaller, $g_2$, whenever $g_1 > 2 g_2$.
#
# Both rivals lead when the label's field is the least of the three, which has the chance $1/3$.
# Given that, $g_1 > 2 g_2$ says that the middle field is nearer to the lowest than to the highest.
# By the symmetry $u \to -u$, that happens half of the time. So the chance is $1/6$.

# %% tags=["solution"]
u = rng.normal(size=(samples, 3))
g = np.maximum(u[:, 1:] - u[:, :1], 0)  # (samples, 2)
k = np.count_nonzero(g, axis=1)
r = g.sum(axis=1) / (k + 1)
is_raised = (g > 0) & (g < r[:, None])
say(f"A rival is raised in {share(is_raised.any(axis=1)):%} of the samples, and $1/6$ is 16.67%.")

# %% [markdown] tags=["solution"]
# In those cases the label has already passed the weaker rival, and the sector rule *raises* that
# rival to meet it. This cannot be the shortest move. [That one error changes the paper's
# results](true-capacity.ipynb).
