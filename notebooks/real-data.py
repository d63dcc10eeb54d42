# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Real data
#
# **Question.** Nadal and Rau's own example is to predict a protein's structure from its sequence,
# as Qian and Sejnowski had done with a neural network. How well does a Potts perceptron do, and
# when does its fit mean anything?
#
# **Answer.** It names the structure of 63% of the residues in chains that it has not seen, where
# always guessing the commonest gives 44%. With a few hundred examples it fits perfectly, but so it
# does with shuffled labels, and it has learnt little. Only far above capacity do its training
# accuracy and its true accuracy meet. Its couplings then show some well-known chemistry.

# %% tags=["parameters"]
seed = 1991
repeats = 5  # random splits of the chains behind each point
ranges = {"repeats": (2, 100)}

# %% tags=["setup"]
import numpy as np
from sklearn.datasets import load_digits

from memcap.book import (
    AMINO_ACIDS,
    COLOURS,
    GREY,
    NADAL_RAU,
    STRUCTURES,
    Claims,
    check_ranges,
    dots,
    draw_couplings,
    label,
    mark_rerun,
    new_figure,
    protein_windows,
    quote,
    say,
    show,
    table,
    values,
)
from memcap.potts import (
    exact_capacity,
    fields,
    fit,
    input_rank,
    longest_separable_prefix,
    separate,
    training_error,
)
from memcap.stats import mean
from memcap.sweeps import sweep

check_ranges(ranges, globals())
# The book's own values, so that a run with others can say so.
mark_rerun(globals(), seed=1991, repeats=5)
claims = Claims(NADAL_RAU)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Windows on a protein
#
# A protein is a chain of *residues*, each one of 20 amino acids. As it folds, each residue ends up
# in a helix, a strand or a loose coil, so $Q' = 3$. We predict that from a *window* of $N = 13$
# residues, centred on the one in question. One more state stands for a place beyond the end of the
# chain, or an unknown residue, so $Q = 21$.
#
# The experiment is [Qian and Sejnowski's](../book/bibliography.md), of 1988. They trained neural
# networks to name the structure from a short stretch of the sequence, and were right 64.3% of the
# time on proteins unrelated to those that they trained on. We know their paper from its abstract,
# and could not open the rest. We repeat the experiment with a Potts perceptron, on other proteins.
#
# **The proteins** are the distinct chains behind [Cuff and Barton's](../book/bibliography.md)
# benchmark CB513, as relabelled by Klausen and others for their predictor NetSurfP-2.0. The
# structures are from the Protein Data Bank, and the labels from Kabsch and Sander's program DSSP.
# [The bibliography](../book/bibliography.md#the-data) says by which copies they reached us.
#
# **Our accuracies are not CB513 scores.** The benchmark scores only certain residues, and our copy
# lacks the marks that say which, so we use whole chains. Residues that were not seen in the crystal
# appear to be labelled as coil. And we train on some of these chains, and test on the others.
# Neighbouring windows overlap and share their labels, so we hold out *whole chains*.

# %%
# The shapes are (windows, 13), (windows,) and (windows,).
inputs, labels, chains = protein_windows(13)
chain_count = chains.max() + 1


def split_chains(rng):
    """Return the shuffled rows of four fifths of the chains, and the rows of the other chains."""
    held_out_chains = rng.choice(chain_count, chain_count // 5, replace=False)
    is_held_out = np.isin(chains, held_out_chains)
    train_rows = rng.permutation(np.flatnonzero(~is_held_out))
    test_rows = np.flatnonzero(is_held_out)
    return train_rows, test_rows


def compute_accuracy(model, inputs, labels):
    """Return the proportion of `labels` that the fitted `model` predicts from `inputs`."""
    h = fields(model.couplings, inputs) - model.thresholds  # (windows, 3)
    return np.mean(h.argmax(axis=1) == labels)


class_priors = np.bincount(labels) / len(labels)
rank = input_rank(inputs, q=21)
values(
    {
        "protein chains": chain_count,
        "windows, one for each residue": len(labels),
        "independent directions in which the windows vary (their rank)": rank,
        "shares of helix, strand and coil": class_priors.round(3),
    }
)

# %% [markdown]
# ## More and more examples
#
# We train with `fit` and almost no ridge, so that it stores whatever can be stored.


# %%
def evaluate_true_labels(p, rng):
    """Return the accuracy on p training windows, and on the held-out chains."""
    train_rows, test_rows = split_chains(rng)
    rows = train_rows[:p]
    model = fit(inputs[rows], labels[rows], q=21, q_out=3, ridge=1e-3)
    train_accuracy = compute_accuracy(model, inputs[rows], labels[rows])
    test_accuracy = compute_accuracy(model, inputs[test_rows], labels[test_rows])
    return train_accuracy, test_accuracy


train_sizes = np.array([100, 300, 500, 1000, 2000, 5000, 15_000, 80_000])
# The shape is (sizes, splits, 2).
true_runs = np.array(sweep(evaluate_true_labels, train_sizes, repeats, rng=rng))
train_accuracies = mean(true_runs[..., 0])
test_accuracies = mean(true_runs[..., 1])
table(
    {
        "training windows": train_sizes,
        "accuracy on those windows": train_accuracies,
        "on held-out chains": test_accuracies,
    }
)

# %% [markdown]
# How much of that would labels with no meaning get? We try two kinds. *Shuffled* labels are the
# true ones in a random order, so they keep the unequal classes. *Random* labels are drawn equally
# from the three classes, and for those [we have a theory](above-saturation.ipynb), the function
# `training_error`. Its load is the number of windows for each direction in which the inputs vary,
# and the thresholds add one direction.


# %%
def evaluate_control_labels(p, rng):
    """Return the training accuracy on p windows with shuffled labels, and with random labels."""
    train_rows, _ = split_chains(rng)
    rows = train_rows[:p]
    shuffled_labels = rng.permutation(labels[rows])
    random_labels = rng.integers(3, size=p)
    accuracies = []
    for control_labels in shuffled_labels, random_labels:
        model = fit(inputs[rows], control_labels, q=21, q_out=3, ridge=1e-3)
        accuracies.append(compute_accuracy(model, inputs[rows], control_labels))
    return accuracies


control_sizes = train_sizes[:-1]  # The largest size is slow, and adds no information.
control_runs = np.array(sweep(evaluate_control_labels, control_sizes, repeats, rng=rng))
shuffled_runs = control_runs[..., 0]  # (sizes, splits)
random_runs = control_runs[..., 1]
loads = control_sizes / (rank + 1)
predicted_accuracies = 1 - training_error(loads, 3)
table(
    {
        "training windows": control_sizes,
        "accuracy on them, with shuffled labels": mean(shuffled_runs),
        "with random labels": mean(random_runs),
        "with random labels, in theory": predicted_accuracies.round(3),
    }
)

# %% [markdown]
# The theory assumes independent sites, which real windows do not have, so it could well fail here.
# For a rival, suppose that the likeness of real windows wasted half of the directions, and so
# doubled the load. We put each run on a scale that has the theory at 0 and that rival at 1.

# %%
is_above_capacity = control_sizes >= 1000  # by a wide margin
alternative_accuracies = 1 - training_error(2 * loads[is_above_capacity], 3)
gaps = alternative_accuracies - predicted_accuracies[is_above_capacity]
residuals = random_runs[is_above_capacity] - predicted_accuracies[is_above_capacity, None]
mean_error = mean(residuals.ravel())
scaled_residuals = residuals / gaps[:, None]  # (sizes, splits)
scaled_residual = mean(scaled_residuals.ravel())
values(
    {
        "training accuracy with random labels less the theory, from 1,000 windows up": mean_error,
        "the same, if the theory is 0 and wasting half of the directions is 1": scaled_residual,
    }
)

# %% tags=["hide-input"]
figure, axes = new_figure(height=4.2)
max_storable_count = exact_capacity(3) * (rank + 1)
axes.axvspan(70, max_storable_count, color="0.93", linewidth=0)
label(axes, "below capacity", 75, 0.75)
grid = np.r_[70, max_storable_count, max_storable_count * (1 + np.geomspace(1e-4, 200, 60))]
accuracy_in_theory = 1 - training_error(grid / (rank + 1), 3)
axes.plot(grid, accuracy_in_theory, color=GREY, lw=1, label="random labels, in theory")
dots(axes, control_sizes, mean(random_runs), GREY, "x", label="random labels")
dots(axes, control_sizes, mean(shuffled_runs), COLOURS[1], "s:", label="shuffled labels")
dots(axes, train_sizes, train_accuracies, COLOURS[0], "o-", label="true labels, training")
dots(axes, train_sizes, test_accuracies, COLOURS[2], "D-", label="true labels, held out")
axes.set(
    xscale="log",
    xlabel="training windows $p$",
    ylabel="accuracy",
    xlim=(70, 1.1e5),
    ylim=(0.3, 1.03),
)
axes.legend()
show(
    figure,
    caption="**A perfect fit is the least informative one.** The mean of "
    f"{repeats} splits of the same chains, with its standard error. Shuffled labels keep the "
    "unequal classes, so their accuracy heads for the share of coil, and not for a third.",
    alt="Accuracy against the number of training windows. Below capacity, all kinds of label are "
    "fitted almost perfectly. Above it the training accuracy falls, and with true labels it "
    "meets the rising accuracy on held-out chains.",
)
claims.check(
    "protein-theory",
    statement="Our theory for random inputs also gives how well a Potts perceptron fits random "
    "labels on real protein sequences.",
    ours=f"From 1,000 to {control_sizes[-1]:,} windows of 13 residues, the predicted training "
    f"accuracy falls from {predicted_accuracies[is_above_capacity][0]:.2f} to "
    f"{predicted_accuracies[-1]:.2f}. The measured accuracy less the predicted one averages "
    f"{mean_error}.",
    criterion="On average over four sizes, the miss is under half of the gap to the theory for "
    f"half as many directions. It is {scaled_residual} of that gap. That rules out that the "
    "likeness of real windows wastes half of the couplings.",
    holds=scaled_residual.within(0, 0.5),
)
claims.check(
    "protein-learning",
    statement="A Potts perceptron learns to predict a protein's secondary structure from its "
    "sequence.",
    ours=f"Trained on {train_sizes[-1]:,} windows of 13 residues, it names helix, strand or coil "
    f"correctly for {test_accuracies[-1]:%} of the residues in other chains. Always guessing coil "
    f"gives {class_priors.max():.1%}.",
    criterion="It is at least ten points above always guessing the commonest class, which is the "
    "best that learning nothing can do.",
    holds=test_accuracies[-1].above(class_priors.max() + 0.1),
)

# %% tags=["remove-cell"]
quote(
    protein_accuracy=f"{test_accuracies.value[-1]:.0%} of the residues",
    protein_guess=f"gives {class_priors.max():.0%}",
)

# %% [markdown]
# ## How wide a window?
#
# A wider window sees more of the chain, and costs more couplings. We train on 25,000 windows, which
# is far above the capacity of the widest. Every width gets the same splits, so that the luck of a
# split does not pass for an effect of the width.

# %%
widths = [1, 3, 5, 9, 13, 21]
splits = [split_chains(rng) for _ in range(repeats)]
width_runs = np.empty((len(widths), repeats))
for row, width in enumerate(widths):
    windows = protein_windows(width).inputs
    for column, (train_rows, test_rows) in enumerate(splits):
        rows = train_rows[:25_000]
        model = fit(windows[rows], labels[rows], q=21, q_out=3)
        width_runs[row, column] = compute_accuracy(model, windows[test_rows], labels[test_rows])
accuracies_by_width = mean(width_runs)
table({"residues in the window": widths, "accuracy on held-out chains": accuracies_by_width})

# %% tags=["hide-input"]
figure, axes = new_figure(height=3.1)
dots(axes, widths, accuracies_by_width, COLOURS[2], "D-")
axes.axhline(class_priors.max(), color=GREY, linestyle=":")
label(axes, "always coil", widths[-1], class_priors.max(), side="above left")
axes.set(xlabel="residues in the window", ylabel="accuracy, held out", xticks=widths)
show(
    figure,
    caption=f"**Most of the signal is within a few residues.** The mean of {repeats} splits, with "
    "its standard error, after training on 25,000 windows.",
    alt="Accuracy on held-out chains rises steeply with the width of the window, and then levels "
    "off.",
)

# %% [markdown]
# That is about as far as a perceptron on one sequence goes. Qian and Sejnowski concluded that no
# method which sees only a short stretch of the sequence was likely to do much better than theirs
# on unrelated proteins. [A survey of 2021](../book/bibliography.md) puts the best predictors at 81%
# to 86%. They are not linear, and they read the sequences of related proteins as well.
#
# ## What it has learnt
#
# We train on all the chains, and add up each amino acid's votes over the five middle places.

# %%
couplings = fit(inputs, labels, q=21, q_out=3).couplings
# By (19), a state that is present adds Q times its coupling. We leave out the 21st state.
field_contributions = 21 * couplings[:, :, :20]  # (positions, structures, amino acids)
central_contributions = field_contributions[4:9].sum(axis=0)
letters = np.array(list(AMINO_ACIDS))
ascending_letters = letters[np.argsort(central_contributions, axis=1)]  # (structures, amino acids)
descending_letters = ascending_letters[:, ::-1]
table(
    {
        "structure": STRUCTURES.values(),
        "the amino acids that favour it most": list(descending_letters[:, :4]),
        "those that count most against it": list(ascending_letters[:, :4]),
    }
)

# %% tags=["hide-input"]
offsets = [f"{offset:+d}".replace("-", "−").replace("+0", "0") for offset in range(-6, 7)]
figure, _ = draw_couplings(
    field_contributions, inputs, offsets, [list(AMINO_ACIDS)] * 13, [*STRUCTURES.values()]
)
figure.supxlabel("place in the window", fontsize="medium")
show(
    figure,
    caption="**The couplings, by amino acid and place.** Blue favours the structure of the middle "
    "residue, and red counts against it. Look along the rows of proline (P) and glycine (G).",
    alt="Three grids of amino acid against position, for helix, strand and coil. Proline just "
    "after the centre is strongly against helix and for coil, and so is glycine at the centre.",
)

# %% [markdown]
# Proline's ring leaves it unable to make the hydrogen bond that holds a helix to the turn before.
# So it counts most against a helix in the residues just *before* it. Glycine, the smallest and most
# flexible, favours coil. Valine (V) and isoleucine (I) favour strands. Nobody told the perceptron
# any of this.
#
# ## When does a fit mean something?
#
# It is tempting to take the capacity as the test: a fit well above it must be real. But the
# capacity that counts is that of *your* inputs and *your* classes, and it can lie on either side of
# the formula.
#
# **Inputs that vary less lower it.** What counts is their rank, and not $N(Q-1)$. In scikit-learn's
# handwritten digits, some pixels are always blank and some grey levels never occur.

# %%
pixels = load_digits().data.astype(int)  # (pictures, 64), with 17 grey levels
values(
    {
        "N(Q-1) for digits of 64 pixels and 17 grey levels": 64 * (17 - 1),
        "independent directions in which the digits vary": input_rank(pixels, q=17),
    }
)

# %% [markdown]
# **Unequal classes can raise it,** [several times over](biased-patterns.ipynb). Here are random
# labels at a load of 4, which is twice the capacity of two equal classes.


# %%
def run_separability_trial(majority_prior, rng):
    """Return True if 400 random patterns of 100 binary sites and two classes are separable."""
    random_inputs = rng.integers(2, size=(400, 100))
    random_labels = rng.choice(2, 400, p=[majority_prior, 1 - majority_prior])
    result = separate(random_inputs, random_labels, q=2, q_out=2, thresholds=True)
    return result.separable


majority_priors = [0.5, 0.95]
outcomes = sweep(run_separability_trial, majority_priors, 20, rng=rng)
table(
    {
        "share of the commoner of two classes": majority_priors,
        "sets of 400 random patterns that 100 binary sites can store": [
            f"{sum(is_separable)} of {len(is_separable)}" for is_separable in outcomes
        ],
    }
)

# %% [markdown]
# So use the formula to plan an experiment, and not to judge one. To judge a fit, shuffle the
# labels, and test on examples that were held out. [The next chapter](your-patterns.ipynb) does both
# for your own file.
#
# ## Exercises
#
# **1. A little caution.** With 1,000 windows, the perceptron spends its couplings on accidents.
# Raise the ridge, which penalises large couplings. How much accuracy on held-out chains does that
# win back?

# %% [markdown] tags=["solution"]
# *Solution.* A thousand windows show each amino acid at each place only about fifty times, so each
# coupling is a noisy estimate. A ridge shrinks the couplings, and most of all those that few
# examples support. Too large a ridge leaves only the thresholds, which always answer coil. So we
# expect a best ridge in between. We try four, each on the same splits.

# %% tags=["solution"]
ridges = [0.001, 1, 10, 1000]
ridge_runs = np.empty((len(ridges), repeats))
for row, ridge in enumerate(ridges):
    for column, (train_rows, test_rows) in enumerate(splits):
        rows = train_rows[:1000]
        model = fit(inputs[rows], labels[rows], q=21, q_out=3, ridge=ridge)
        ridge_runs[row, column] = compute_accuracy(model, inputs[test_rows], labels[test_rows])
table({"ridge": ridges, "accuracy on held-out chains, from 1,000 windows": mean(ridge_runs)})

best_index = ridge_runs.mean(axis=1).argmax()
gain = mean(100 * (ridge_runs[best_index] - ridge_runs[0]))
gain_from_examples = 100 * (test_accuracies[-1] - mean(ridge_runs[0]))
say(
    f"The best of these ridges is {ridges[best_index]:g}. It gains {gain} percentage points over "
    f"almost no ridge. Going from 1,000 windows to {train_sizes[-1]:,} gains {gain_from_examples} "
    "points."
)

# %% [markdown] tags=["solution"]
# With few examples it is better not to fit them too well, but caution does not replace examples.

# %% [markdown]
# **2. Copies add nothing.** Repeat every site of the windows twice. What happens to $N(Q-1)$, to
# the rank, and to the number of shuffled labels that can be stored?

# %% [markdown] tags=["solution"]
# *Solution.* There are twice as many sites, so $N(Q-1)$ doubles. But a site and its copy are always
# in the same state, so a field depends only on the sum of their two couplings, and one site could
# hold that sum alone. The copies make no new fields. So the rank should stay, and exactly the same
# labels should be stored. We add windows one by one, until they can no longer be.

# %% tags=["solution"]
rows = rng.choice(len(labels), 1000, replace=False)
shuffled_labels = rng.permutation(labels[rows])
original_windows = inputs[rows]  # (1000, 13)
duplicated_windows = np.hstack([original_windows, original_windows])  # (1000, 26)

results = []
for windows in original_windows, duplicated_windows:
    site_count = windows.shape[1]
    prefix_length = longest_separable_prefix(
        windows, shuffled_labels, q=21, q_out=3, thresholds=True
    )
    results.append([site_count, site_count * (21 - 1), input_rank(windows, q=21), prefix_length])
table(["sites $N$", "$N(Q-1)$", "rank", "windows stored, with shuffled labels"], results)

# %% [markdown] tags=["solution"]
# Only $N(Q-1)$ changes. Counted by it, the doubled windows would seem to have half of the capacity.
# Counted by the rank, they have the same, which is why the next chapter's report uses the rank.
