# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Above saturation
#
# **Question.** Past its capacity a perceptron must make errors. How many? And if the labels follow
# a rule, does it learn that rule? Nadal and Rau end their paper by pointing above the capacity, and
# expect most of the binary perceptron's theory to carry over.
#
# **Answer.** It carries over from the binary perceptron, as they expected. Trained on the cost that
# their rule (2) suggests, a perceptron starts to err at [the true capacity](true-capacity.ipynb),
# and its errors then climb steeply. Another cost starts sooner. When the labels come from a teacher
# there is no capacity at all, and the error on new patterns falls steadily with the load.

# %% tags=["parameters"]
seed = 1991
n = 200  # binary input sites, N; a teacher and its students have half as many
q_out = 3  # outputs, Q'; two and six are always tested as well
repeats = 16  # sets behind each point; half as many near the capacity, and more where it is cheap
ranges = {"n": (20, 400), "q_out": (2, 10), "repeats": (2, 200)}

# %% tags=["setup"]
import numpy as np
import plotly.graph_objects as go
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit, log_softmax
from scipy.stats import norm

from memcap.book import (
    COLOURS,
    EXACT,
    GREY,
    NADAL_RAU,
    PUBLISHED,
    Claims,
    Frame,
    check_ranges,
    dots,
    label,
    mark_rerun,
    new_figure,
    say,
    show,
    table,
    values,
    with_slider,
)
from memcap.potts import (
    exact_capacity,
    fields,
    fit,
    max_stability,
    published_capacity,
    random_patterns,
    teacher_error,
    training_error,
)
from memcap.stats import all_of, mean, only_if, stacked
from memcap.sweeps import sweep

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, n=200, q_out=3, repeats=16)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)
is_large = n >= 200

# %% [markdown]
# ## A cost for every pattern
#
# When no couplings store everything, we must say which failures we mind most. Rule (2) gives the
# label a probability $P$, so let each pattern cost $c(h) = -\ln P$. The function `fit` minimises
# the total, plus a ridge that we make tiny. Statistics calls this multinomial logistic regression.
#
# [The last chapter's theory](biased-patterns.ipynb) holds for any convex cost, so we have only to
# put this one in. A pattern left out has the fields $a u$, where $a$ is their size and $u$ is
# standard normal. Put back, it moves them by $a r$, which is the softness $\chi$ times its force.
# With equal classes and no ridge, the traces of the last two conditions (D) are
#
# $$
# \alpha \langle |r|^2 \rangle = Q' - 1, \qquad -\alpha \langle r \cdot u \rangle = Q' - 1.
# $$
#
# These are two equations for $a$ and $\chi$. It is easiest to work backwards. For each size $a$,
# making the two left sides equal fixes $\chi$. Either then gives the load.
#
# **Two classes.** Let $h$ be the label's lead after training. Its cost is $\ln(1 + \exp(-h))$, and
# its force is $1/(1 + \exp h)$. So each $h$ tells us its move $r$, and the $u = h/a - r$ from which
# it came. We can therefore average over $h$, with no equation to solve for the move.


# %%
def solve_two_class_cavity(a):
    """Return the load, the training error rate and the mean cost, for fields of scale a."""
    # Ten standard deviations on each side, with the nodes densest near zero.
    h = np.sinh(np.linspace(-1, 1, 8000) * np.arcsinh(10 * a + 10))
    force = expit(-h)

    def compute_proximal_steps(chi):
        """Return, for each h, the proximal step r, the cavity field u and its probability."""
        r = chi * force / a
        u = h / a - r
        probabilities = norm.pdf(u) * np.gradient(u)
        return r, u, probabilities

    def compute_residual(chi):
        """Return the difference between the left sides of the two conditions, over alpha."""
        r, u, probabilities = compute_proximal_steps(chi)
        return probabilities @ (r * r + r * u)

    chi = brentq(compute_residual, a / 100, 12 * a)
    r, _, probabilities = compute_proximal_steps(chi)
    load = 1 / (probabilities @ r**2)
    error_rate = probabilities @ (h < 0)
    mean_cost = probabilities @ np.logaddexp(0, -h)
    return load, error_rate, mean_cost


field_scales = np.array([0.3, 1, 3, 10, 100, 1000])
solutions = [solve_two_class_cavity(a) for a in field_scales]
two_class_loads, two_class_errors, _ = np.transpose(solutions)
table(
    {
        "size $a$ of the fields": field_scales,
        "load, two outputs": [f"{load:.4f}" for load in two_class_loads],
        "share of training errors": two_class_errors.round(3),
        "from `training_error`": training_error(two_class_loads, 2).round(3),
    }
)

# %% [markdown]
# As the fields grow, the load falls to the capacity, 2. For large fields the cost is a ramp:
# nothing for a pattern that wins, and a constant force on one that loses. That can move it by up to
# $\chi/a$, which grows without limit too, so the ramp acts as a wall. So, for any number of
# classes, the move becomes the shortest that makes the label win, and the first condition becomes
# chapter 7's formula. The errors vanish there, but the last rows of the table show how late: they
# fall far more slowly than the load's excess over 2.
#
# **More classes.** Let $e_{s'}$ be 1 if output $s'$ is the label, and otherwise 0. The force on
# that output's field is $e_{s'} - P_{s'}$, and the move is $\chi$ times that. So the trained fields
# obey
#
# $$
# h_{s'} + \chi P_{s'} = a u_{s'} + \chi e_{s'}.
# $$
#
# A larger field has a larger probability, so the left sides are in the same order as the fields.
# The winner is therefore the output with the largest right side: training has given the label a
# *head start* of $\tau = \chi/a$. If the label's $u$ is $y$, it beats one rival with the chance
# $H(-y - \tau)$, and it must beat them all. So
#
# $$
# \text{share of errors} = 1 - \int Dy\, H(-y - \tau)^{Q' - 1}.
# $$
#
# The function `training_error` solves the two conditions for that head start. It is built so that
# its errors begin at `exact_capacity`, so only the simulation can test where they really begin. We
# try two loads near the capacity, where training is slow, and three far above it. The thresholds of
# `fit` act like one more site.


# %%
def measure_training_error(setting, rng):
    """Return the error rate and the mean cost of `fit` on one set of random patterns."""
    output_count, load = setting
    p = round(load * (n + 1))
    inputs, labels = random_patterns(p, n, 2, output_count, rng=rng)
    model = fit(inputs, labels, q=2, q_out=output_count, ridge=1e-3)
    h = fields(model.couplings, inputs) - model.thresholds  # (p, Q')
    costs = -log_softmax(h, axis=1)[np.arange(p), labels]
    error_rate = np.mean(h.argmax(axis=1) != labels)
    return error_rate, costs.mean()


def run_training_trials(output_count, loads, trial_count):
    """Return the error rates and the mean costs, each of shape (loads, trials)."""
    settings = [(output_count, load) for load in loads]
    results = np.array(sweep(measure_training_error, settings, trial_count, rng=rng))
    return results[..., 0], results[..., 1]


capacity_multiples = np.array([0.9, 1.1, 1.5, 2, 3])
near_trial_count = max(2, repeats // 2)

# Each dictionary is keyed by the number of outputs.
loads = {}
predicted_errors = {}
errors = {}
costs = {}
residuals = {}
for output_count in sorted({2, q_out, 6}):
    loads[output_count] = capacity_multiples * exact_capacity(output_count)
    predicted_errors[output_count] = training_error(loads[output_count], output_count)
    near_loads, far_loads = np.split(loads[output_count], [2])
    near_errors, near_costs = run_training_trials(output_count, near_loads, near_trial_count)
    far_errors, far_costs = run_training_trials(output_count, far_loads, repeats)
    errors[output_count] = stacked([*mean(near_errors), *mean(far_errors)])
    costs[output_count] = stacked([*mean(near_costs), *mean(far_costs)])
    residuals[output_count] = far_errors - predicted_errors[output_count][2:, None]

table(
    {
        f"load, {q_out} outputs": loads[q_out],
        f"share of training errors at $N = {n}$": errors[q_out],
        "in theory": predicted_errors[q_out].round(3),
    }
)


# %% tags=["hide-input"]
def compute_error_curve(output_count):
    """Return a grid of loads that is dense just above the capacity, and its error rates."""
    grid = exact_capacity(output_count) * (1 + np.r_[-1, 0, np.geomspace(1e-5, 5, 40)])
    return grid, training_error(grid, output_count)


def make_traces(output_count):
    published = [published_capacity(output_count)] * 2, [0, 1]
    measured = loads[output_count], errors[output_count].value
    return [compute_error_curve(output_count), published, measured]


def make_frame(output_count):
    description = (
        f"With {output_count} outputs the theory's errors begin at "
        f"{exact_capacity(output_count):.2f}. The published capacity is "
        f"{published_capacity(output_count):.2f}."
    )
    return Frame(str(output_count), description, make_traces(output_count))


x_max = 1.07 * max(series[-1] for series in loads.values())
y_max = 0.08 + max(series[-1] for series in predicted_errors.values())
figure, panels = new_figure(1, 2, height=3.3, sharey=True)
for axes, plotted_count in zip(panels, (q_out if q_out != 6 else 2, 6), strict=True):
    line, published, _ = make_traces(plotted_count)
    axes.plot(*line, color=EXACT, label="theory")
    axes.plot(*published, "--", color=PUBLISHED, label="published capacity")
    dots(axes, loads[plotted_count], errors[plotted_count], "black")
    axes.set(title=f"$Q' = {plotted_count}$", xlabel=r"load $\alpha$")
    axes.set(xlim=(1, x_max), ylim=(-0.02, y_max))
panels[0].set_ylabel("share of training errors")
panels[0].legend(loc="lower right", handlelength=1.2)
interactive_figure = with_slider(
    "Number of outputs: Q′ =",
    [make_frame(output_count) for output_count in loads],
    start=list(loads).index(q_out),
    still=[],
    moving=[
        go.Scatter(mode="lines", name="theory", line={"color": EXACT, "width": 3}),
        go.Scatter(
            mode="lines", name="published capacity", line={"color": PUBLISHED, "dash": "dash"}
        ),
        go.Scatter(mode="markers", name="measured", marker={"color": "black", "size": 8}),
    ],
    alt="Training errors against the load, for the number of outputs that a slider sets. The curve "
    "leaves zero at the exact capacity, which is further right of the published one with more "
    "outputs.",
    xaxis={"title": "load α", "range": [1, round(x_max, 1)]},
    yaxis={"title": "share of training errors", "range": [-0.02, round(y_max, 2)]},
    legend={"y": 0.05, "yanchor": "bottom"},
)
max_standard_error = max(series.error.max() for series in errors.values())
show(
    figure,
    movable=interactive_figure,
    caption="**The theory's errors leave zero at the true capacity.** With more than two outputs, "
    f"that is past the published one. Each dot is measured at $N = {n}$, on {near_trial_count} "
    f"sets for the first two and {repeats} for the rest. The largest standard error is "
    f"{max_standard_error:.1g}.",
    alt="Training errors against the load, for two numbers of outputs. The curves are zero up to "
    "the capacity, and then rise steeply. A dashed line marks the published capacity.",
)

# %% [markdown]
# **Where do the errors begin?** With six outputs the two capacities are far apart, and our first
# load lies between them. If Table I were right, the same curve would start from there, and errors
# would already be common. That curve is the rival which the next two tests must rule out.

# %%
alternative_errors = training_error(loads[6] * exact_capacity(6) / published_capacity(6), 6)
table(
    {
        "load, 6 outputs": loads[6],
        f"share of training errors at $N = {n}$": errors[6],
        "in theory": predicted_errors[6].round(3),
        "if they began at Table I": alternative_errors.round(3),
    }
)

# %% tags=["hide-input"]
claims.check(
    "errors-begin",
    statement="A Potts perceptron trained on random labels begins to err at the corrected "
    "capacity, and not at the one in Nadal and Rau's Table I.",
    ours=f"With six outputs, Table I has {published_capacity(6):.2f} and the corrected capacity is "
    f"{exact_capacity(6):.2f}. At a load of {loads[6][0]:.2f}, between the two, the perceptron "
    f"misses {errors[6][0]:%} of its patterns. At {loads[6][1]:.2f} it misses {errors[6][1]:%}.",
    criterion=f"The first is below half of the {alternative_errors[0]:.0%} that a start at Table I "
    f"would give. The second is above half of the theory's {predicted_errors[6][1]:.0%}. For $N$ "
    "of 200 or more.",
    holds=only_if(
        is_large,
        all_of(
            errors[6][0].below(alternative_errors[0] / 2),
            errors[6][1].above(predicted_errors[6][1] / 2),
        ),
    ),
)

# %% [markdown]
# **Is the rest of the curve right?** We average the miss over the three highest loads. The theory
# is for large $N$, so any effect of our finite size counts against it.

# %%
mean_residuals = {
    output_count: mean(samples.ravel()) for output_count, samples in residuals.items()
}
tolerance = np.mean(alternative_errors[2:] - predicted_errors[6][2:]) / 2
table(
    {
        "outputs $Q'$": mean_residuals,
        f"share of training errors at $N = {n}$, less the theory": mean_residuals.values(),
    }
)

# %% tags=["hide-input"]
residual_text = "; ".join(
    f"{residual} with {count} outputs" for count, residual in mean_residuals.items()
)
claims.test(
    "nr-saturation",
    where="conclusion",
    statement="The analysis of the binary perceptron could be generalised to the Potts perceptron "
    "with another cost function, and above saturation.",
    paper="They expect “most of the analysis” to carry over, and name these cases. They say that "
    "the method of their reference [19] applies, which we do not test.",
    ours="We test an instance that they suggest: errors above the capacity, for a convex cost, the "
    "logistic one. From 1.5 to 3 times the capacity, the measured share of errors less the "
    f"predicted one is {residual_text}. We do not treat the number of errors as a cost.",
    criterion=f"Each is within {tolerance:.3f}, which at six outputs is half of the gap to the "
    "curve from Table I. For $N$ of 200 or more.",
    holds=only_if(
        is_large, all_of(*(residual.within(0, tolerance) for residual in mean_residuals.values()))
    ),
)

# %% [markdown]
# ## Another cost
#
# The simplest convex cost is half the squared distance from the fields to the target $e$, which is
# 1 for the label and 0 for the others. Its couplings come from least squares. Its force is $e - h$,
# so the trained fields obey $(1 + \chi)\, h = a u + \chi e$, and again the label gets a head start
# of $\tau = \chi/a$. This time the two conditions can be solved by hand, as the first exercise
# shows:
#
# $$
# \tau = \sqrt{\frac{Q'}{\alpha - 1}}.
# $$
#
# The $-1$ is the resistance of the other patterns. Without it, this would be the head start of the
# Hebb rule, which just adds the patterns up. That is our rival.

# %%
y = np.linspace(-7, 7, 141)
Dy = norm.pdf(y) * (y[1] - y[0])


def compute_error_rates(tau_values):
    """Return the training error rate for each head start tau."""
    pairwise_win_probability = norm.cdf(y + tau_values[:, None])  # (tau, y)
    win_probability = pairwise_win_probability ** (q_out - 1)
    return (1 - win_probability) @ Dy


def measure_least_squares_error(load, rng):
    """Return the training error rate of least squares on one set of random patterns."""
    inputs, labels = random_patterns(round(load * n), n, 2, q_out, rng=rng)
    spins = 2.0 * inputs - 1  # (p, n)
    targets = np.eye(q_out)[labels]  # (p, q_out)
    couplings = np.linalg.solve(spins.T @ spins, spins.T @ targets)
    predictions = (spins @ couplings).argmax(axis=1)
    return np.mean(predictions != labels)


least_squares_loads = np.array([1.5, 2, 3, 4])
least_squares_runs = sweep(measure_least_squares_error, least_squares_loads, 4 * repeats, rng=rng)
least_squares_errors = mean(least_squares_runs)
least_squares_theory = compute_error_rates(np.sqrt(q_out / (least_squares_loads - 1)))
hebb_theory = compute_error_rates(np.sqrt(q_out / least_squares_loads))
table(
    {
        f"load, {q_out} outputs": least_squares_loads,
        f"share of training errors by least squares, at $N = {n}$": least_squares_errors,
        "in theory": least_squares_theory,
        "by the Hebb rule, in theory": hebb_theory,
    }
)

# %% tags=["hide-input"]
figure, (left, right) = new_figure(1, 2, height=3.3)
grid = np.linspace(1.01, 1.1 * loads[q_out][-1], 100)
left.plot(*compute_error_curve(q_out), color=EXACT, label=r"$-\ln P$")
left.plot(grid, compute_error_rates(np.sqrt(q_out / (grid - 1))), color=COLOURS[2], label="squares")
dots(left, loads[q_out], errors[q_out], EXACT)
dots(left, least_squares_loads, least_squares_errors, COLOURS[2], "s")
left.set(title=f"$Q' = {q_out}$", xlabel=r"load $\alpha$", xlim=(1, grid[-1]))
left.set_ylabel("share of training errors")
left.legend(loc="lower right")
cost_loads, _, cost_curve = np.transpose(
    [solve_two_class_cavity(a) for a in np.geomspace(1000, 0.6, 25)]
)
right.plot(np.r_[0, cost_loads[0], cost_loads], np.r_[0, 0, cost_curve], color=EXACT)
dots(right, loads[2], costs[2], EXACT)
right.axhline(np.log(2), color=GREY, linestyle=":")
label(right, "a blind guess", 1, np.log(2), side="below right")
right.set(title="$Q' = 2$", xlabel=r"load $\alpha$", ylabel=r"mean of $-\ln P$", xlim=(1, 7))
show(
    figure,
    caption="**The cost decides where the errors begin.** Lines are the theory, and dots are "
    f"measured at $N = {n}$, with their standard errors. On the right is the cost that `fit` "
    "reaches with two outputs.",
    alt="On the left, errors against the load for two costs. With squares they begin well below "
    "the capacity. On the right, the cost rises from zero towards that of a blind guess.",
)
claims.check(
    "least-squares",
    statement="Our large-$N$ theory gives the share of random labels that a Potts perceptron "
    "misses when it is trained by least squares.",
    ours=f"With {q_out} outputs and a load of {least_squares_loads[1]:g}, the theory gives "
    f"{100 * least_squares_theory[1]:.3g}% and we measure {least_squares_errors[1]:%}. At a load "
    f"of {least_squares_loads[-1]:g} it gives {100 * least_squares_theory[-1]:.3g}%, and we "
    f"measure {least_squares_errors[-1]:%}.",
    criterion="At each of four loads, the measurement is within half of the gap from the theory to "
    "the Hebb rule. For $N$ of 200 or more.",
    holds=only_if(
        is_large,
        least_squares_errors.within(least_squares_theory, (hebb_theory - least_squares_theory) / 2),
    ),
)

# %% [markdown]
# Least squares makes errors where none are needed, because it also punishes a label for winning by
# too much. Far above the capacity, the two costs hardly differ.
#
# Neither makes the *fewest* errors. That cost is a step, the same for a near miss as for a bad one.
# It is not convex: giving up on different patterns leads to quite different couplings, each locally
# the best. Putting one pattern back can then make the couplings jump, so our argument is lost, and
# so is any quick way to find the minimum.
#
# ## Labels from a teacher
#
# Random labels leave nothing to learn. Now let a *teacher*, another perceptron with random
# couplings, choose them. They can then always be stored. We train a *student* to the largest
# stability, and ask how often it disagrees with the teacher on a new input.
#
# The theory needs one more step. Scale both perceptrons so that their fields have variance 1, and
# split the student's couplings into a part along the teacher's, and a part across them. If the
# cosine between student and teacher, their *overlap*, is $R$, and the teacher's fields are $v$,
# then the student's fields on a pattern left out are
#
# $$
# R v + \sqrt{1 - R^2}\, u.
# $$
#
# The label is the largest of $v$, so it depends only on the part of the input along the teacher.
# *For the part across, the labels are random.* That part faces our old problem, with fields of the
# size $a = \sqrt{1 - R^2}$, and with $R v$ in the place of the thresholds. Let $d = a|r|$ be the
# distance to fields in which the label wins by $\kappa$. The middle condition of (D) says that
# $\alpha \langle d^2 \rangle = (Q' - 1)\, a^2$.
#
# A student with a larger $R$ has less to correct, and less room in which to correct it. Each $R$
# gives the greatest load that students with that overlap can store at a given stability. Learning
# is free to choose $R$, as it was to choose the thresholds, so the greatest of these loads counts:
#
# $$
# \alpha(\kappa) = \max_R \frac{(Q' - 1)(1 - R^2)}{\langle d^2 \rangle}.
# $$
#
# With two classes there is one field. The label's lead is $R|v| + a u$, and it must reach
# $\kappa_G$. For a given $v$ the mean square move is therefore the last chapter's $E_2$, at
# $(\kappa_G - R|v|)/a$. Student and teacher are two planes at the angle $\arccos R$, so they
# disagree on the share $\arccos(R)/\pi$ of all inputs. With more classes, the error is the chance
# that $v$ and $R v + a u$ have their largest entries in different places.

# %%
v = np.arange(0.001, 7, 0.002)  # the teacher's margin, which is never negative
Dv = 2 * norm.pdf(v) * 0.002


def solve_two_class_student(kappa_g):
    """Return the load at which the maximum stability is kappa_g, and the generalisation error."""

    def compute_mean_square_step(overlap):
        a = np.sqrt(1 - overlap**2)
        violations = (kappa_g - overlap * v) / a
        r = np.maximum(violations[:, None] - y, 0)  # (v, u), with u on the nodes y
        E2 = r**2 @ Dy
        return Dv @ E2

    optimum = minimize_scalar(compute_mean_square_step, bounds=(0, 1))
    load = 1 / optimum.fun
    generalisation_error = np.arccos(optimum.x) / np.pi
    return load, generalisation_error


stabilities = [2, 1, 0.3, 0.1]
solutions = [solve_two_class_student(kappa_g) for kappa_g in stabilities]
two_class_loads, two_class_errors = np.transpose(solutions)
table(
    {
        r"stability $\kappa_G$": stabilities,
        "load, two outputs": two_class_loads.round(3),
        "share of errors on new patterns": two_class_errors.round(3),
        "from `teacher_error`": teacher_error(two_class_loads, 2).round(3),
    }
)

# %% [markdown]
# In the simulation we also give the same examples to a student that follows the Hebb rule. It is
# the nearest rival that we know: the simplest rule that learns from a teacher at all.

# %%
site_count = n // 2


def measure_generalisation_errors(load, rng):
    """Return the generalisation errors of a hard-margin multiclass SVM and of the Hebb rule."""
    teacher = rng.normal(size=(site_count, q_out, 2))
    inputs = rng.integers(2, size=(round(load * site_count), site_count))
    labels = fields(teacher, inputs).argmax(axis=1)

    max_margin_student = max_stability(inputs, labels, q=2, q_out=q_out).couplings
    # The Hebb rule counts how often each state of each site comes with each label.
    one_hot_labels = np.eye(q_out)[labels]  # (p, q_out)
    one_hot_inputs = np.eye(2)[inputs]  # (p, sites, 2)
    hebb_student = np.einsum("po,pjs->jos", one_hot_labels, one_hot_inputs, optimize=True)

    test_inputs = rng.integers(2, size=(2000, site_count))
    test_labels = fields(teacher, test_inputs).argmax(axis=1)
    students = (max_margin_student, hebb_student)
    predictions = [fields(student, test_inputs).argmax(axis=1) for student in students]
    return np.mean(predictions != test_labels, axis=1)


teacher_loads = np.array([1.5, 3, 5, 10])
student_runs = np.array(sweep(measure_generalisation_errors, teacher_loads, 2 * repeats, rng=rng))
test_errors = student_runs[..., 0]  # (loads, trials)
hebb_errors = student_runs[..., 1]
predicted_test_errors = teacher_error(teacher_loads, q_out)
table(
    {
        f"load, {q_out} outputs": teacher_loads,
        f"share of errors on new patterns, at $N = {site_count}$": mean(test_errors),
        "in theory": predicted_test_errors.round(3),
        "by the Hebb rule": mean(hebb_errors),
    }
)

test_residuals = test_errors - predicted_test_errors[:, None]
mean_test_residual = mean(test_residuals.ravel())
gaps_to_hebb = np.abs(np.mean(hebb_errors - test_errors, axis=1))
teacher_tolerance = gaps_to_hebb.min() / 2
# With many outputs the two students differ so little that finite-size effects could hide the gap.
is_gap_wide = teacher_tolerance > 0.005
values({"share of errors on new patterns less the theory, over the four loads": mean_test_residual})

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.3)
grid = np.linspace(0, 12**0.5, 100) ** 2
chance_error = 1 - 1 / q_out
axes.plot(grid, teacher_error(grid, q_out), color=EXACT, label="theory")
dots(axes, teacher_loads, mean(test_errors), "black", label="largest stability")
dots(axes, teacher_loads, mean(hebb_errors), COLOURS[2], "s", label="Hebb rule")
axes.axvline(exact_capacity(q_out), color=GREY, linestyle="--", linewidth=1)
label(axes, "the capacity for random labels", exact_capacity(q_out), 0.03)
axes.set(
    xlabel=r"load $\alpha$", ylabel="error on new patterns", xlim=(0, 12), ylim=(0, chance_error)
)
axes.legend()
show(
    figure,
    caption=f"**With a teacher, nothing happens at the capacity.** With {q_out} outputs, a blind "
    f"guess errs {chance_error:.0%} of the time. Each dot is the mean of {2 * repeats} students at "
    f"$N = {site_count}$, with its standard error.",
    alt="The theory's error on new patterns falls smoothly with the load, straight through a "
    "dashed line at the capacity for random labels.",
)
claims.check(
    "teacher",
    statement="When another perceptron chooses the labels, our large-$N$ theory gives how often a "
    "Potts perceptron of the largest stability errs on new patterns.",
    ours=f"With {q_out} outputs, the theory's share of errors falls from "
    f"{predicted_test_errors[0]:.2f} to {predicted_test_errors[-1]:.2f} as the load rises from "
    f"{teacher_loads[0]:g} to {teacher_loads[-1]:g}. Over four loads, the measured share less the "
    f"predicted one is {mean_test_residual}.",
    criterion=f"That is within {teacher_tolerance:.2g}, half of the least gap to the Hebb rule. "
    "For students of 100 sites or more, and a gap of over 0.01.",
    holds=only_if(is_large and is_gap_wide, mean_test_residual.within(0, teacher_tolerance)),
)

# %% [markdown]
# So a perceptron below capacity may already have learnt something, though its perfect fit does not
# show it. These curves are [as sure as the conditions (D)](biased-patterns.ipynb#how-sure-are-we),
# and we claim no priority: [Cornacchia and others](../book/bibliography.md) derive learning curves
# for a teacher with several classes.
#
# ## Exercises
#
# **1. Least squares, by hand.** Put the move of least squares into the two conditions. Show that
# $\chi/(1 + \chi) = 1/\alpha$, and find the head start. What happens at $\alpha = 1$?

# %% [markdown] tags=["solution"]
# *Solution.* Work with fields that sum to zero, so take the mean off the target $e$. That leaves
# $|e|^2 = (Q' - 1)/Q'$, while $\langle |u|^2 \rangle = Q' - 1$. The move is $\chi$ times the force
# at the trained fields, $a r = \chi\, (e - a u - a r)$, and so
#
# $$
# r = \frac{\chi}{1 + \chi} \Big(\frac{e}{a} - u\Big).
# $$
#
# The target is independent of $u$, so $\langle e \cdot u \rangle = 0$. The second condition becomes
# $\alpha\, \chi/(1 + \chi) = 1$, or $\chi = 1/(\alpha - 1)$. With $\chi/(1 + \chi) = 1/\alpha$, the
# first becomes
#
# $$
# \frac{1}{\alpha} \Big(\frac{1}{Q' a^2} + 1\Big) = 1, \qquad \text{or} \qquad a = \frac{1}{\sqrt{Q' (\alpha - 1)}}.
# $$
#
# The head start is $\tau = \chi/a = \sqrt{Q'/(\alpha - 1)}$. Follow these towards $\alpha = 1$.

# %% tags=["solution"]
decreasing_loads = np.array([4, 2, 1.5, 1.2, 1.1])
tau_values = np.sqrt(q_out / (decreasing_loads - 1))
table(
    {
        f"load, {q_out} outputs": decreasing_loads,
        "size $a$ of the fields": 1 / np.sqrt(q_out * (decreasing_loads - 1)),
        r"head start $\tau$": tau_values,
        "share of training errors by least squares": [
            f"{rate:.2g}" for rate in compute_error_rates(tau_values)
        ],
    }
)

# %% [markdown] tags=["solution"]
# The size and the head start grow without limit, and the errors vanish. At $\alpha = 1$ there are
# as many equations as unknowns, so every target is met exactly, but only by huge couplings. So the
# capacity of least squares is 1, however many outputs there are.

# %% [markdown]
# **2. Far above capacity.** What share of random labels does `fit` get right at a load of 100? Is
# that better than a guess?

# %% [markdown] tags=["solution"]
# *Solution.* The mean square move is only $(Q' - 1)/\alpha$, so the fields stay small. Over small
# fields any smooth cost is nearly a square, so we expect the head start of least squares,
# $\tau = \sqrt{Q'/99}$. We compare that with the full theory, and with a simulation.

# %% tags=["solution"]
high_load_errors, _ = run_training_trials(q_out, [100], trial_count=5)
least_squares_accuracy = 1 - compute_error_rates(np.sqrt([q_out / 99]))[0]
say(
    f"With {q_out} outputs and a load of 100, `fit` gets {1 - mean(high_load_errors[0]):%} of its "
    f"own patterns right at $N = {n}$. The theory gives {1 - training_error(100, q_out):.1%}, the "
    f"head start of least squares {least_squares_accuracy:.1%}, and a guess {1 / q_out:.1%}."
)

# %% [markdown] tags=["solution"]
# So the theory does beat a guess, by an amount that goes as $\tau$, and so falls only as
# $1/\sqrt\alpha$. Nothing has been learnt: a new pattern gets no head start, and on those it is a
# guess. A training accuracy a few points above chance is no evidence of a rule, even with a hundred
# patterns for each coupling of a field.
