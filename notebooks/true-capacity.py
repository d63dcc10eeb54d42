# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Where the calculation goes wrong
#
# **Question.** Nadal and Rau's Table I follows from their formula (26). But is that formula the
# capacity?
#
# **Answer.** Only for two outputs. One step of the appendix, the limit in (xxvi), measures a
# distance to the wrong point, and so underestimates the capacity. With three outputs the capacity
# is 12/5, not 2.320. With many it does not level off at 3.85, but grows without bound. Apart from
# slips in the text, everything before that step is right: the paper's own equations give the
# overlaps that we measure, and lead to the right answer.

# %% tags=["parameters"]
seed = 1991
samples = 1_000_000  # Monte Carlo samples of the distance
repeats = 12  # sets of patterns behind each measured overlap
largest_q_out = 1_000_000  # how far to follow the curves
ranges = {"samples": (100, 10_000_000), "repeats": (2, 500), "largest_q_out": (7, 1_000_000_000)}

# %% tags=["setup"]
from fractions import Fraction

import numpy as np
import plotly.graph_objects as go
from scipy.special import log_ndtr, logsumexp

from memcap.book import (
    EXACT,
    GREY,
    NADAL_RAU,
    PUBLISHED,
    REFUTED,
    REPAIRED,
    Claims,
    Frame,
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
    with_slider,
)
from memcap.potts import (
    NotSeparableError,
    exact_capacity,
    max_stability,
    published_capacity,
    random_patterns,
)
from memcap.stats import mean, pooled
from memcap.sweeps import sweep

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, samples=1_000_000, repeats=12, largest_q_out=1_000_000)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The wrong point
#
# [The replica calculation](replica-result.ipynb) ended in a question of geometry. Draw the fields
# $u$ of the $Q'$ outputs as independent standard normals. Let $d$ be the distance from $u$ to the
# nearest fields in which the label, output 0, wins. Then
#
# $$
# \frac{Q' - 1}{\alpha} = \langle d^2 \rangle.
# $$
#
# The paper takes the nearest point to be the one where *every rival that was winning now ties with
# the label*. That sounds right, and it is not. Take three fields, with no margin asked:
#
# | fields | label | rival 1 | rival 2 | $d^2$ |
# | --- | --- | --- | --- | --- |
# | as drawn | 0 | 8 | 1 | |
# | the paper: tie with both rivals | 3 | 3 | 3 | $9 + 25 + 4 = 38$ |
# | tie with the stronger only | 4 | 4 | 1 | $16 + 16 + 0 = 32$ |
#
# Raising the label to meet the strong rival has already cleared the weak one. The paper's rule then
# *raises* the weak rival to restore a tie that nobody asked for.
#
# With three outputs we can draw all the cases. Adding a constant to every field changes nothing, so
# the fields live in a plane, and those in which the label wins fill a wedge of 120°.


# %% tags=["hide-input"]
def make_unit_vector(degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


# The rules differ only in the half-angle of the sector that goes to the corner.
SECTORS = {"the paper's sectors": (60, PUBLISHED, -1.07), "the nearest point": (30, EXACT, 1.07)}


def project_fields(degrees, half_angle):
    """Return a point at the given angle and its projection, as the columns of an array."""
    point = 0.93 * make_unit_vector(degrees)
    angle_from_bottom = abs((degrees + 270) % 360 - 180)
    edge = make_unit_vector(30 if point[0] > 0 else 150)
    if angle_from_bottom >= 120:
        end = point
    elif angle_from_bottom < half_angle:
        end = 0 * point
    else:
        end = point @ edge * edge
    return np.transpose([point, end])


def make_projection_frame(degrees):
    projections = [project_fields(degrees, half_angle) for half_angle, _, _ in SECTORS.values()]
    published_distance, exact_distance = (np.sum(np.diff(path) ** 2) for path in projections)
    paths = [
        path + np.c_[[x, 0]] for path, (_, _, x) in zip(projections, SECTORS.values(), strict=True)
    ]
    description = (
        f"d² is {published_distance:.2f} for the paper, and "
        f"{exact_distance:.2f} for the nearest point."
    )
    return Frame(
        f"{degrees}°".replace("-", "−"),
        description,
        [
            *(path if exact_distance else path[:, :0] for path in paths),
            np.transpose([path[:, 0] for path in paths]),
        ],
    )


shapes, texts = [], []
for title, (half_angle, colour, x) in SECTORS.items():
    texts.append((x, 1.13, title, colour))
    for start, stop, fill, name in [
        (30, 150, "#cfcfcf", "label wins"),
        (150, 270 - half_angle, "#f0f0f0", "one tie"),
        (half_angle - 90, 30, "#f0f0f0", "one tie"),
        (270 - half_angle, 270 + half_angle, "#f5d7bf" if x < 0 else "#bfdcec", "two ties"),
    ]:
        outline = np.c_[[0, 0], make_unit_vector(np.linspace(start, stop, 30)), [0, 0]]
        shapes.append((outline[0] + x, outline[1], fill))
        middle = (0.62 if "wins" in name else 0.78) * make_unit_vector((start + stop) / 2)
        texts.append((middle[0] + x, middle[1] if "one" not in name else 0, name, "black"))

frames = [make_projection_frame(degrees) for degrees in range(-178, 180, 4)]
*arrows, starts = frames[35].data
figure, axes = new_figure(height=3.4)
for x, y, fill in shapes:
    axes.fill(x, y, facecolor=fill, edgecolor="white")
for x, y, text, colour in texts:
    axes.text(x, y, text, color=colour, ha="center", va="center")
for path, colour in zip(arrows, (PUBLISHED, EXACT), strict=True):
    arrow_style = {"arrowstyle": "-|>", "color": colour, "lw": 2.2, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", path[:, 1], path[:, 0], arrowprops=arrow_style)
axes.plot(*starts, "o", color="black")
axes.set(aspect="equal", xmargin=0.01)
axes.axis("off")

area_style = {"mode": "lines", "fill": "toself", "line_color": "white", "hoverinfo": "skip"}
arrowhead = {"symbol": "arrow", "angleref": "previous", "size": [0, 13]}
interactive_figure = with_slider(
    "Direction of the fields:",
    frames,
    start=35,
    still=[go.Scatter(x=x, y=y, fillcolor=fill, **area_style) for x, y, fill in shapes],
    moving=[
        *(
            go.Scatter(line_color=colour, line_width=3, marker=arrowhead)
            for colour in (PUBLISHED, EXACT)
        ),
        go.Scatter(mode="markers", marker={"color": "black", "size": 9}),
    ],
    annotations=[
        {"x": round(x, 3), "y": round(y, 3), "text": text, "font_color": colour, "showarrow": False}
        for x, y, text, colour in texts
    ],
    xaxis={"visible": False, "range": [-2.1, 2.1]},
    yaxis={"visible": False, "range": [-1.03, 1.25], "scaleanchor": "x"},
    margin={"l": 0, "r": 0, "t": 0, "b": 0},
    showlegend=False,
    hovermode=False,
)
show(
    figure,
    movable=interactive_figure,
    caption="**The error in one picture.** The dot is a set of three fields. Up is a stronger "
    "label, and right or left a stronger rival. The orange sector is wider than the blue one by "
    "two slivers of 30°. There the paper goes to the corner of the wedge, where both rivals tie, "
    "although the nearest point is on an edge. Elsewhere the rules agree.",
    alt="Two discs, each with a grey wedge at the top where the label wins. On the left a bottom "
    "sector of 120 degrees goes to the corner. On the right that sector is only 60 degrees, and "
    "the same dot goes by a shorter arrow to the edge of the wedge.",
)

# %% [markdown]
# ## Twelve fifths, by hand
#
# A standard normal in the plane is equally likely to point in any direction, so the chances are
# angles. The fields within 30° of straight down go to the corner, where both rivals tie. The rest
# of those outside the wedge go to an edge, where one does.
#
# | Region | Angle | Chance | $d^2$ is | Its mean |
# | --- | --- | --- | --- | --- |
# | label wins | 120° | $1/3$ | zero | 0 |
# | one tie | 2 × 90° | $1/2$ | the square of one normal coordinate | 1 |
# | two ties | 60° | $1/6$ | the square of the radius | 2 |
#
# $$
# \langle d^2 \rangle = \frac12 \cdot 1 + \frac16 \cdot 2 = \frac56, \qquad \alpha = \frac{2}{5/6} = \frac{12}{5}.
# $$
#
# In a sliver, the fields make an angle $\varphi$ of 60° to 90° with the nearer edge. The nearest
# point is $\sin\varphi$ times the radius away, and the paper's arrow is the whole radius, whose
# mean square is 2. So the two slivers add
#
# $$
# 2 \cdot 2 \int_{\pi/3}^{\pi/2} \frac{\cos^2\varphi}{2\pi}\, d\varphi = \frac16 - \frac{\sqrt3}{4\pi}
# $$
#
# to the mean, which turns $12/5$ into exactly the paper's (28).
#
# ## The general formula
#
# For any number of outputs and any stability, raise the label to some level $\ell$. Push down only
# those rivals that still come within $\kappa$ of it, and leave the others alone. Choose the
# cheapest level:
#
# $$
# \frac{Q' - 1}{\alpha} = \Big\langle \min_\ell \Big[ (\ell - u_0)^2 + \sum_{s' \ge 1} \max(u_{s'} + \kappa - \ell,\, 0)^2 \Big] \Big\rangle
# $$
#
# The best level is the mean of $u_0$ and the values $u_{s'} + \kappa$ that lie above *that level*,
# and not merely above $u_0$. To find it, start from $u_0$ and average in the rivals, strongest
# first. The running mean rises while the next rival is above it, and falls from then on. Its peak
# is the level. The package's `exact_capacity` evaluates the same average without sampling, by a
# Fourier integral. Here is Table I again.


# %%
def compute_running_means(u, kappa=0):
    """Return the mean field of the label and its k strongest rivals, for each k.

    u has the shape (samples, Q'), with the label first.
    """
    sorted_rivals = -np.sort(-u[:, 1:], axis=1)
    ordered_fields = np.hstack([u[:, :1], sorted_rivals + kappa])
    return ordered_fields.cumsum(axis=1) / np.arange(1, u.shape[1] + 1)


def compute_squared_distance(u, kappa=0):
    """Return the squared distance from each row of u to the region where the label wins."""
    level = compute_running_means(u, kappa).max(axis=1)
    label_shift = level - u[:, 0]
    rival_shifts = np.maximum(u[:, 1:] + kappa - level[:, None], 0)
    return label_shift**2 + np.sum(rival_shifts**2, axis=1)


q_out_values = np.arange(2, 7)
published_loads = np.array([2.000, 2.320, 2.546, 2.714, 2.844])
squared_distances = [
    compute_squared_distance(rng.normal(size=(samples, q_out))) for q_out in q_out_values
]
sampled_loads = (q_out_values - 1) * mean(squared_distances).inverse()
exact_loads = exact_capacity(q_out_values)
table(
    {
        "$Q'$": q_out_values,
        "capacity in Table I": [f"{load:.3f}" for load in published_loads],
        "by sampling the distance": sampled_loads,
        "by `exact_capacity`": exact_loads,
    }
)

# %% tags=["hide-input"]
claims.test(
    "nr-capacity",
    where="eq. (26)",
    statement="Formula (26), and so Table I, gives the storage capacity of the Potts perceptron.",
    paper=", ".join(f"{load:.3f}" for load in published_loads[1:]) + " for $Q' = 3$ to 6.",
    ours="With one step of the derivation corrected, the capacity for 3 to 6 outputs is "
    f"{', '.join(f'{load:.3f}' for load in exact_loads[1:])}, where Table I has "
    f"{', '.join(f'{load:.3f}' for load in published_loads[1:])}. Formula (26) is right for two "
    "outputs, and a lower bound for more.",
    criterion="The limit of the paper's replica calculation is within 1% of each value.",
    holds=(sampled_loads / published_loads).within(1, 0.01),
    expect=REFUTED,
)
tolerance = (1 - published_loads[1] / exact_loads[1]) / 2
claims.check(
    "exact-formula",
    statement="The function `exact_capacity` evaluates the corrected formula for the capacity.",
    ours="For 2 to 6 outputs, evaluating that formula by random sampling agrees with the function "
    f"to {np.abs(sampled_loads.value / exact_loads - 1).max():.2%}.",
    criterion=f"For each $Q'$ it is within {tolerance:.1%}, half of the least gap to Table I.",
    holds=(sampled_loads / exact_loads).within(1, tolerance),
)

# %% [markdown]
# The paper's point always stores the pattern, so it is never nearer than the nearest. The published
# formula is therefore a *lower bound* on the capacity, for every $Q'$ and $\kappa$.
#
# ### Counting ties
#
# In the table for $12/5$, the mean of $d^2$ in each region equals its number of ties. At
# $\kappa = 0$ that holds on average for any $Q'$. Let $\mathbf{d}(u)$ be the vector from the
# nearest point to $u$. The fields in which the label wins form a cone, so $\mathbf{d}$ is
# perpendicular to the nearest point, and $d^2 = \mathbf{d} \cdot u$. For standard normals, Stein's
# lemma, which is integration by parts, gives
# $\langle \mathbf{d} \cdot u \rangle = \langle \nabla \cdot \mathbf{d} \rangle$. Where $k$ rivals
# tie, $\mathbf{d}$ is the projection of $u$ onto a space of $k$ dimensions, whose divergence is
# $k$. So
#
# $$
# \langle d^2 \rangle = \langle \text{number of ties} \rangle.
# $$
#
# At capacity, then, the ties of all $p$ patterns together are $p(Q'-1)/\alpha = N(Q-1)(Q'-1)$,
# exactly as many as the free couplings.
#
# With four outputs this gives a closed form. There is no tie if the label is the largest, which has
# the chance $1/4$. There are three if every rival lies above the mean of the four fields. Those
# three distances are normals with the correlation $-1/3$, and all are positive with the chance
# $P_3 = \frac18 - \frac{3}{4\pi} \arcsin\frac13$, the area of a spherical triangle. For any cone
# like ours, odd and even numbers of ties are equally likely, as they are in the table above. So two
# ties have the chance $1/4$, and one has $1/2 - P_3$. The mean is $1 + 2P_3$, and
#
# $$
# \alpha = \frac{3}{\frac54 - \frac{3}{2\pi} \arcsin \frac13}.
# $$

# %%
closed_form = 3 / (5 / 4 - 3 * np.arcsin(1 / 3) / (2 * np.pi))
values(
    {
        "capacity with four outputs, in closed form": f"{closed_form:.7f}",
        "by exact_capacity": f"{exact_capacity(4):.7f}",
    }
)

# %% [markdown]
# ## The paper's own equations agree
#
# Perhaps we have misread the limit $q_1 \to 1$? We need not take it at all. Equations (xxiv) and
# (xxv) give the load at any overlap $q_1 < 1$, with no sectors, and for three outputs we can
# integrate them directly, with $H$ the normal tail (13):
#
# $$
# \begin{aligned}
# \Psi(q_1) &= \Big\langle \ln \int Dt \prod_{s' = 1, 2} H\Big( \sqrt{\tfrac{q_1}{1 - q_1}}\, (u_{s'} - u_0) - t \Big) \Big\rangle, \\
# \alpha(q_1) &= -\frac{q_1}{(1 - q_1)^2\, \Psi'(q_1)}.
# \end{aligned}
# $$

# %%
# The shared fields lie in a plane, which we cover with a grid of radii and angles.
nodes, node_weights = np.polynomial.legendre.leggauss(48)  # from -1 to 1
radius = 3.5 * (nodes + 1)
radius_weights = 3.5 * node_weights * radius * np.exp(-(radius**2) / 2)
angle = (np.arange(180) + 0.5) * np.pi / 180  # half of the plane; the other half mirrors it
# Each u_rival - u_0 has variance 2. Their correlation is 1/2, so their directions are 60° apart.
directions = np.array([np.cos(angle - np.pi / 6), np.cos(angle + np.pi / 6)])  # (rivals, angles)
rival_differences = np.sqrt(2) * radius[:, None] * directions[:, None]  # (rivals, radii, angles)


def compute_psi(overlap):
    """Return Psi(q_1) for three outputs, up to a constant that does not affect its derivative."""
    differences = np.sqrt(overlap / (1 - overlap)) * rival_differences[..., None]
    # The integrand is a narrow peak at the level of the nearest point, so the grid goes there.
    one_active_level = differences.max(axis=0) / 2
    two_active_level = differences.sum(axis=0) / 3
    level = np.maximum(one_active_level, two_active_level).clip(0)
    t = level + np.arange(-7, 7, 0.5)  # (radii, angles, t)
    log_integrand = log_ndtr(t - differences).sum(axis=0) - t**2 / 2  # H(x) = ndtr(-x)
    log_probability = logsumexp(log_integrand, axis=-1)
    return radius_weights @ log_probability.mean(axis=1)


def compute_load(overlap, psi=compute_psi, q_out=3):
    """Return the load at which solutions have the given overlap, by (xxv)."""
    step = 1e-3 * (1 - overlap)
    slope = (psi(overlap + step) - psi(overlap - step)) / (2 * step)
    return -(q_out - 1) * overlap / (1 - overlap) ** 2 / (2 * slope)


overlap_deficits = np.geomspace(0.1, 1e-5, 13)  # 1 - q_1
loads = np.array([compute_load(1 - deficit) for deficit in overlap_deficits])
table({"$1 - q_1$": overlap_deficits[::3], "load by (xxiv)–(xxv), at $Q' = 3$": loads[::3]})

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.6)
axes.axhline(exact_capacity(3), color=EXACT)
axes.axhline(published_capacity(3), color=PUBLISHED, linestyle="--")
axes.semilogx(overlap_deficits, loads, "o-", color="black", linewidth=1)
label(axes, "12/5", overlap_deficits[0], exact_capacity(3), EXACT, "above right")
label(axes, "Table I: 2.320", overlap_deficits[-1], published_capacity(3), PUBLISHED, "below left")
label(axes, "eqs. (xxiv)–(xxv)", overlap_deficits[1], loads[1], "black")
axes.invert_xaxis()
axes.set(xlabel="$1 - q_1$", ylabel=r"load $\alpha$", ylim=(None, 2.47))
show(
    figure,
    caption="**The paper's equations overshoot its own answer.** As the solutions close in on a "
    "point, to the right, the load at $Q' = 3$ crosses 2.320 and goes on to $12/5$.",
    alt="The load rises as one minus the overlap falls, crosses the dashed line at 2.32, and "
    "levels off on the line at 2.4.",
)
claims.test(
    "nr-sectors",
    where="eqs. (xxvi)–(xxviii)",
    statement="As the solutions shrink to a point, the appendix's saddle-point equations tend to "
    "its sum (xxviii), from which (26) follows.",
    paper="2.320 at $Q' = 3$.",
    ours="The capacity depends on the least change of the fields that makes the wanted output win. "
    f"The sum uses a larger change, and gives a capacity of {published_capacity(3):.3f} for three "
    f"outputs. The equations, integrated directly, give {loads[3]:.3f}, {loads[6]:.3f} and "
    f"{loads[12]:.3f} where the overlap of two solutions is 0.99, 0.999 and 0.99999.",
    criterion="At $1 - q_1 = 10^{-5}$ the load is within 0.01 of the paper's value.",
    holds=abs(loads[-1] - 2.320) < 0.01,
    expect=REFUTED,
)

# %% [markdown]
# That places the error between (xxv) and (xxviii). There is a sign of it in the paper. Its (xxvi)
# estimates the chance of storing a pattern, and divides by the amounts by which the rivals are
# lowered. In the slivers one of those is negative, so the chance comes out negative.
#
# ## The overlap, measured
#
# We say that everything up to (xxv) is right, and we can test that too. Those equations predict the
# overlap $q_1$ of two typical solutions at every load below the capacity. So draw couplings evenly
# from all that store a set of patterns, and measure the cosine between them.
#
# Random couplings almost never store the set, so we start from some that do, and wander. Give the
# couplings a random velocity, and let them swing like a pendulum for a quarter of a period.
# Whenever a margin falls to zero, they bounce off that wall. Such a motion leaves a standard normal
# distribution inside the walls as it is, and under that every direction is equally likely. The
# method is [Pakman and Paninski's](../book/bibliography.md).


# %%
def run_hamiltonian_trajectory(w, constraints, rng):
    """Return w, of shape (D,), after one exact Hamiltonian Monte Carlo trajectory.

    `constraints` has the shape (inequalities, D), and `constraints @ w >= 0` holds throughout.
    """
    velocity = rng.normal(size=len(w))
    remaining_time = np.pi / 2
    while True:
        # Each margin is proportional to cos(time - phase), so it is zero at phase + pi/2.
        hit_times = np.arctan2(constraints @ velocity, constraints @ w) + np.pi / 2
        time = min(hit_times.min(), remaining_time)
        cos, sin = np.cos(time), np.sin(time)
        w, velocity = cos * w + sin * velocity, cos * velocity - sin * w
        if time == remaining_time:
            return w
        normal = constraints[hit_times.argmin()]
        # Reflect the velocity at the boundary of the constraint.
        velocity -= 2 * (velocity @ normal) / (normal @ normal) * normal
        remaining_time -= time


def measure_overlap(load, rng, n=60):
    """Return the mean overlap of solutions for one set of binary patterns, with three outputs."""
    inputs, labels = random_patterns(round(load * n), n, 2, 3, rng=rng)
    try:
        solution = max_stability(inputs, labels, q=2, q_out=3)
    except NotSeparableError:  # which is rare at these loads
        return measure_overlap(load, rng)
    w = solution.couplings[..., 1].ravel()

    # One constraint for each pattern and each of its two rivals: the margins are constraints @ w.
    spins = 2 * inputs - 1  # (p, N)
    rivals = (labels[:, None] + [1, 2]) % 3  # (p, 2)
    output_differences = np.eye(3)[labels, None] - np.eye(3)[rivals]  # (p, 2, 3)
    constraints = spins[:, None, :, None] * output_differences[:, :, None, :]  # (p, 2, N, 3)
    constraints = constraints.reshape(-1, 3 * n)

    unit_samples = []
    for _ in range(7):
        w = run_hamiltonian_trajectory(w, constraints, rng)
        by_site = w.reshape(n, 3)
        couplings = by_site - by_site.mean(axis=1, keepdims=True)  # gauge (9)
        unit_samples.append(couplings.ravel() / np.linalg.norm(couplings))
    # Discard the first sample as burn-in, and compare samples three trajectories apart.
    return np.mean([unit_samples[k] @ unit_samples[k + 3] for k in (1, 2, 3)])


overlap_grid = np.array([0.01, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.99])
load_grid = np.array([compute_load(overlap) for overlap in overlap_grid])
simulated_loads = np.array([0.5, 1, 1.5, 2])
predicted_overlaps = np.interp(simulated_loads, load_grid, overlap_grid)
measured_overlaps = mean(sweep(measure_overlap, simulated_loads, repeats, rng=rng))
table(
    {
        "load": simulated_loads,
        "overlap by (xxiv)–(xxv)": predicted_overlaps.round(3),
        "measured": measured_overlaps,
    }
)
overlap_residual = pooled(measured_overlaps - predicted_overlaps)
values({"measured overlap less the predicted, on average": overlap_residual})

# %% [markdown]
# There are two alternatives to rule out. One is (xxv) as it stands in our copy, without its factor
# $Q' - 1$, which halves every load. The other is the nearest curve that we know, [Gardner's for two
# outputs](replica-result.ipynb).


# %%
def compute_gardner_psi(overlap):
    """Return Psi(q_1) for two outputs."""
    y, Dy = np.polynomial.hermite_e.hermegauss(100)  # Gauss-Hermite quadrature
    log_probability = log_ndtr(np.sqrt(overlap / (1 - overlap)) * y)
    return np.average(log_probability, weights=Dy)


gardner_loads = np.array(
    [compute_load(overlap, compute_gardner_psi, q_out=2) for overlap in overlap_grid]
)
# Each curve reaches an overlap of 1 at its capacity: 2 for Gardner's, and 1.2 as scanned.
gardner_overlaps = np.interp(simulated_loads, [*gardner_loads, 2], [*overlap_grid, 1])
scanned_overlaps = np.interp(simulated_loads, [*load_grid / 2, 1.2], [*overlap_grid, 1])
scanned_residual = pooled(measured_overlaps - scanned_overlaps)
scanned_tolerance = (scanned_overlaps - predicted_overlaps).mean() / 2
table(
    {
        "load": simulated_loads,
        "overlap by (xxv) as scanned": scanned_overlaps.round(3),
        "with two outputs": gardner_overlaps.round(3),
    }
)

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.5)
axes.plot(np.r_[load_grid, loads[4:]], np.r_[overlap_grid, 1 - overlap_deficits[4:]], color=EXACT)
axes.plot(gardner_loads, overlap_grid, ":", color=GREY)
dots(axes, simulated_loads, measured_overlaps, "black")
label(axes, "eqs. (xxiv)–(xxv)", load_grid[4], overlap_grid[4], EXACT, "below right")
label(axes, "two outputs", gardner_loads[6], overlap_grid[6], GREY, "above left")
axes.set(xlabel=r"load $\alpha$", ylabel="overlap $q_1$", xlim=(0, 2.5), ylim=(0, 1.03))
show(
    figure,
    caption="**The solutions close in as the paper's equations say.** Three outputs. Each dot is "
    f"the mean of {repeats} sets at $N = 60$, with its standard error.",
    alt="The overlap rises from zero to one as the load goes from zero to 2.4, with four measured "
    "dots. A dotted curve for two outputs rises faster.",
)
tolerance = (gardner_overlaps - predicted_overlaps).mean() / 2
claims.test(
    "nr-entropy-factor",
    where="eqs. (xxiii)–(xxv)",
    statement="Below the capacity, the appendix's saddle-point equation gives the overlap of two "
    "sets of couplings that store the same patterns.",
    paper="In our copy, the first term of (xxiii) and the left of (xxv) have no factor $Q' - 1$.",
    repair="Restore the factor.",
    ours="With three outputs, over four loads, the overlap of sampled solutions differs by "
    f"{scanned_residual} from the equation in our copy, which lacks a factor $Q' - 1$. With that "
    f"factor it differs by {overlap_residual}.",
    criterion=f"The difference is within {scanned_tolerance:.2f}, half of the gap between the two.",
    holds=scanned_residual.within(0, scanned_tolerance),
    holds_repaired=overlap_residual.within(0, scanned_tolerance),
    expect=REPAIRED,
)
claims.check(
    "nr-solution-overlap",
    statement="The overlap of solutions with three outputs follows Nadal and Rau's repaired "
    "equation, and not Gardner's for two outputs.",
    ours=f"Over four loads, the measured overlap differs from theirs by {overlap_residual}, and "
    f"from Gardner's by {pooled(measured_overlaps - gardner_overlaps)}.",
    criterion=f"The first is within {tolerance:.3f}, half of the gap between the curves.",
    holds=overlap_residual.within(0, tolerance),
)

# %% [markdown]
# ## The figures, redrawn
#
# The gap is small at $Q' = 3$, which made it easy to miss. It widens quickly.


# %%
def compute_information(load, q_out):
    """Return the information (30), in nats per free coupling."""
    return load * np.log(q_out) / (q_out - 1)


q_out_grid = np.unique(np.geomspace(2, largest_q_out, 60).round())
exact_curve = exact_capacity(q_out_grid)
published_curve = published_capacity(q_out_grid)

large_q_out = np.array([10, 1000, 10**6])
large_q_out_loads = exact_capacity(large_q_out)
large_q_out_information = compute_information(large_q_out_loads, large_q_out)
table(
    {
        "$Q'$": large_q_out,
        "capacity": large_q_out_loads,
        "nats for each coupling": large_q_out_information,
    }
)

# %% tags=["hide-input"]
small_q_out = np.arange(2, 13)
figure, (left, right) = new_figure(1, 2, height=3.7)
left.plot(small_q_out, exact_capacity(small_q_out), "o-", color=EXACT)
left.plot(small_q_out, published_capacity(small_q_out), "s--", color=PUBLISHED)
label(left, "exact", small_q_out[-3], exact_capacity(small_q_out[-3]), EXACT, "above left")
label(
    left, "published", small_q_out[-1], published_capacity(small_q_out[-5]), PUBLISHED, "below left"
)
left.set(xlabel="output states $Q'$", ylabel=r"load $\alpha$", xticks=small_q_out[::2])
right.loglog(q_out_grid, exact_curve, color=EXACT, label="exact")
right.loglog(
    q_out_grid, q_out_grid / (2 * np.log(q_out_grid)), ":", color=GREY, label=r"$Q'/(2 \ln Q')$"
)
right.loglog(q_out_grid, published_curve, "--", color=PUBLISHED, label="published")
right.set(xlabel="output states $Q'$")
right.legend()
show(
    figure,
    caption="**Figure 1, corrected.** The capacity at zero stability, for few outputs and, on "
    f"logarithmic axes, for up to {largest_q_out:,}.",
    alt="The exact capacity rises above the published curve from three outputs on, and keeps "
    "climbing while the published curve flattens.",
)
claims.test(
    "nr-bounded",
    where="after eq. (24) and Table I, conclusion",
    statement="The capacity is a bounded function of the number of outputs: it rises, and "
    "saturates.",
    paper="It saturates at about 3.85.",
    ours="The capacity does rise, but by the corrected formula, for many inputs, it passes the "
    f"paper's limit of 3.85 and grows without bound. It is {large_q_out_loads[0]:.2f} with ten "
    f"outputs, the most that we measure, {large_q_out_loads[1]:.0f} with a thousand, and "
    f"{large_q_out_loads[2]:,.0f} with a million.",
    criterion="It stays below 3.86.",
    holds=large_q_out_loads.max() < 3.86,
    expect=REFUTED,
)

# %% tags=["hide-input"]
kappas = np.linspace(0, 3, 41)
figure, panels = new_figure(1, 3, height=3.0, sharey=True)
for axes, q_out in zip(panels, (2, 3, 4), strict=True):
    axes.plot(kappas, exact_capacity(q_out, kappas), color=EXACT, label="exact")
    axes.plot(kappas, published_capacity(q_out, kappas), "--", color=PUBLISHED, label="published")
    axes.set(title=f"$Q' = {q_out}$", xlabel=r"stability $\kappa$", ylim=(0, 2.9))
panels[0].set_ylabel(r"load $\alpha$")
panels[0].legend(handlelength=1.4)


def make_capacity_frame(q_out, kappas=kappas[::2]):
    curves = exact_capacity(q_out, kappas), published_capacity(q_out, kappas)
    description = (
        f"At κ = 0 the capacity is {curves[0][0]:.3f}, and the published value {curves[1][0]:.3f}."
    )
    return Frame(str(q_out), description, [(kappas, curve) for curve in curves])


interactive_figure = with_slider(
    "Number of outputs: Q′ =",
    [make_capacity_frame(q_out) for q_out in (*range(2, 11), 12, 15, 20)],
    start=8,
    alt="Load against stability for one number of outputs, which a slider sets. The exact curve "
    "lies above the dashed published one, except at two outputs, where they coincide.",
    still=[],
    moving=[
        go.Scatter(mode="lines", name="exact", line={"color": EXACT, "width": 3}),
        go.Scatter(
            mode="lines", name="published", line={"color": PUBLISHED, "width": 3, "dash": "dash"}
        ),
    ],
    xaxis={"title": "stability κ"},
    yaxis={"title": "load α", "range": [0, 7]},
)
show(
    figure,
    movable=interactive_figure,
    caption="**Figure 2, corrected.** At $Q' = 2$ the curves coincide. For more outputs the gap "
    "closes as the margin grows, because then every rival really does need pushing down.",
    alt="Three panels of load against stability. The exact curve lies slightly above the "
    "published one for three and four outputs, most at zero stability.",
)

# %% [markdown]
# ### Many outputs
#
# Why does the capacity keep growing? The largest of $Q'$ standard normals is about
# $L = \sqrt{2 \ln Q'}$. Lifting the label to that level wins, and leaves every rival alone. So
# $\langle d^2 \rangle$ is at most about $L^2$.
#
# Can a lower level do better? Take any small $\epsilon > 0$. A rival passes $(1 - \epsilon) L$ with
# a chance of about $Q'^{-(1 - \epsilon)^2}$, so with a chance that tends to 1, the number that do
# is a *power* of $Q'$. If the level is more than 1 below that mark, each of them adds at least 1 to
# $d^2$, and a power of $Q'$ outgrows $L^2$. If it is not, lifting the label alone costs about
# $(1 - \epsilon)^2 L^2$. Either way, $\langle d^2 \rangle$ is at least about that, for every
# $\epsilon$. So $\langle d^2 \rangle / L^2 \to 1$, and
#
# $$
# \alpha \sim \frac{Q'}{2 \ln Q'}.
# $$
#
# The information per coupling (30) is $\alpha \ln Q' / (Q' - 1)$, which therefore tends to exactly
# half a nat. The paper's rule ties the label with every rival above it, typically half of them.
# That costs an amount proportional to $Q'$, which is why its load levels off.
#
# All this takes $N \to \infty$ first, and then $Q'$. A perceptron with a few hundred inputs and a
# million classes is another problem.

# %% tags=["hide-input"]
exact_information = compute_information(exact_curve, q_out_grid)
published_information = compute_information(published_curve, q_out_grid)
figure, axes = new_figure(height=3.5)
axes.semilogx(q_out_grid, exact_information, color=EXACT)
axes.semilogx(q_out_grid, published_information, "--", color=PUBLISHED)
axes.axhline(0.5, color=GREY, linestyle=":")
label(
    axes, "exact", q_out_grid[-1], exact_information[len(q_out_grid) * 8 // 10], EXACT, "above left"
)
label(axes, "1/2", q_out_grid[-1], 0.5, side="below left")
label(axes, "published", q_out_grid[-1], published_information[-1] + 0.02, PUBLISHED, "above left")
axes.set(xlabel="output states $Q'$", ylabel="nats per free coupling", ylim=(0, None))
show(
    figure,
    caption="**The information content, corrected.** Two outputs still make the best use of a "
    "coupling, but no number of outputs wastes it.",
    alt="Both curves start at about 1.4 nats. The published one falls fast, and the exact one "
    "falls slowly and stays above a dotted line at one half.",
)
claims.test(
    "nr-information",
    where="eq. (30)",
    statement="The information per coupling falls with the number of outputs, to zero.",
    paper="Zero, as follows from Table I.",
    ours="The information does fall, but by the corrected formula it tends to half a nat. With a "
    f"million outputs it is still {large_q_out_information[-1]:.3f} nats.",
    criterion="At a million outputs it is below a tenth of its value at two.",
    holds=large_q_out_information[-1] < exact_information[0] / 10,
    expect=REFUTED,
)

# %% tags=["remove-cell"]
quote(
    capacity_3=f"is {Fraction(exact_loads[1]).limit_denominator(1000)}, not "
    f"{published_capacity(3):.3f}",
    published_limit=f"at {published_capacity(np.inf):.2f}",
    capacity_1000=f"{large_q_out_loads[1]:.0f}",
)

# %% [markdown]
# ## How sure are we?
#
# **Proved.** The sector rule does not find the nearest point, so (26) is not the limit of the
# paper's equations. The value $12/5$ of that limit, and the lower bound, are elementary geometry.
# That the formula's information per coupling tends to half a nat is proved above, though it is
# still well over that at a million outputs.
#
# **Derived, at a physicist's rigour.** That this limit is the capacity of a real perceptron relies
# on the replica method, as the paper's claim did. [Chapter 13](biased-patterns.ipynb) reaches the
# same formula by another argument, and says [what others have
# proved](biased-patterns.ipynb#how-sure-are-we) for Gaussian inputs. [The next
# chapter](measured-capacity.ipynb) measures the capacity with no theory at all.
#
# **Probably not new.** [Gerl and Krey](../book/bibliography.md) report that they solved the
# learning problem for this model, by a cavity method with the Kuhn–Tucker conditions built in.
# Those are the conditions that decide which rivals tie. We have read that statement in their 1996
# preprint, but could not obtain the earlier paper that it refers to, so we attribute no number to
# them.
#
# ## Exercises
#
# **1. Count the ties.** Check by sampling that $\langle d^2 \rangle$ is the mean number of ties for
# $Q' = 5$.

# %% [markdown] tags=["solution"]
# *Solution.* The nearest point ties the label with each rival that was averaged into its level.
# The running mean takes in one more rival at each place, so the place at which it peaks is the
# number of ties. We count those, and measure $d^2$, on the same fields. The two differ from sample
# to sample, and Stein's lemma says only that their difference averages to zero.

# %% tags=["solution"]
u = rng.normal(size=(100_000, 5))
active_counts = compute_running_means(u).argmax(axis=1)
sample_distances = compute_squared_distance(u)
say(
    f"The mean of $d^2$ is {mean(sample_distances)}, and the mean number of ties is "
    f"{mean(active_counts)}. Their difference is {mean(sample_distances - active_counts)}."
)

# %% [markdown] tags=["solution"]
# So at capacity, only about a third of the four inequalities of a pattern are tight.

# %% [markdown]
# **2. The first to pass.** What is the smallest number of outputs whose capacity exceeds the
# paper's limit for infinitely many? Estimate it first.

# %% [markdown] tags=["solution"]
# *Solution.* The corrected Table I above ends at 3.4 with six outputs, and its steps are about 0.3
# and shrinking slowly. One more step falls short of 3.85 and two pass it, so we expect eight. The
# capacity rises with every output, so to be sure we count up until it passes.

# %% tags=["solution"]
published_limit = published_capacity(np.inf)
min_q_out = 2
while exact_capacity(min_q_out) <= published_limit:
    min_q_out += 1
say(
    f"The capacity is {exact_capacity(min_q_out - 1):.3f} with {min_q_out - 1} outputs and "
    f"{exact_capacity(min_q_out):.3f} with {min_q_out}, against the paper's limit of "
    f"{published_limit:.3f}."
)

# %% [markdown] tags=["solution"]
# A classifier for the ten digits already stores more than the paper allows with any number of
# classes.
