# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your matrix
#
# **Question.** What are the memories of *your* network, and are there unusually many?
#
# **Answer.** This report lists every fixed point, with its energy and its basin of attraction. With
# no `path`, it runs on three random patterns stored by the Hebb rule. For your own matrix:
#
# ```bash
# memcap run your-matrix -p path FILE
# ```
#
# It must be symmetric, with a zero diagonal. [The manual](../book/files.md) says which files are
# read, and how to bring an edge list or a QUBO.

# %% tags=["parameters"]
path = None  # your file; None for the example
bias = None  # a file with the external field on each neuron
ties = "plus"  # a zero field gives +1; or weak: it changes nothing; or strict: it is unstable
separator = "auto"  # or comma, semicolon, tab, bar, space, or any one character
skip_rows = ""  # rows of the matrix's file to leave out, such as 1-2
skip_bias_rows = ""  # the same for the bias
encoding = "auto"  # or the name of a Python codec, such as cp1251
decimal = "auto"  # point or comma, for numbers such as 1,250
sheet = ""  # the name of the matrix's sheet in a workbook
bias_sheet = ""  # the same for the bias
starts = 100_000  # random states from which the basins are measured
seed = 2012
ranges = {"starts": (2, 10_000_000)}

# %% tags=["setup"]
import math

import numpy as np
from matplotlib.ticker import MaxNLocator

from memcap import reports
from memcap.book import (
    COLOURS,
    NameKey,
    as_text,
    check_ranges,
    finding,
    new_figure,
    save_tables,
    say,
    short_table,
    show,
)
from memcap.files import FileError, NetworkFile, read_network
from memcap.hopfield import hebb

check_ranges(ranges, globals())
is_example = path is None
if str(path) == "" or (is_example and bias is not None):
    raise FileError("path is empty; say which file to read")
if str(bias) == "":
    raise FileError("bias is empty; say which file to read")
rng = np.random.default_rng(seed)


def get_first_sentence(text):
    return text[: text.index(".") + 1]


def downsample_matrix(weights, block_size):
    """Return the weight of largest magnitude in each square block of side `block_size`."""
    starts = np.arange(0, len(weights), block_size)
    maxima = np.maximum.reduceat(np.maximum.reduceat(weights, starts, axis=1), starts)
    minima = np.minimum.reduceat(np.minimum.reduceat(weights, starts, axis=1), starts)
    return np.where(maxima >= -minima, maxima, minima)


# %%
if is_example:
    patterns = rng.choice([-1, 1], (3, 14))
    network = NetworkFile(hebb(patterns), bias=np.zeros(14, int), names=[], notes=[])
    source = "the example"
else:
    network = read_network(
        path,
        bias,
        separator=separator,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
        bias_sheet=bias_sheet,
        skip_rows=skip_rows,
        skip_bias_rows=skip_bias_rows,
    )
    source = path if bias is None else f"{path}, with the bias in {bias}"
finding(f"A report on {source}.")

analysis = reports.examine_network(network, ties=ties, starts=starts, rng=rng)
count_answer, *other_answers = reports.network_answers(analysis)
finding(count_answer, lead=get_first_sentence(count_answer))
for answer in other_answers:
    finding(answer)

# %% [markdown]
# ## What was read

# %% tags=["hide-input"]
finding(" ".join(reports.network_read(network)))
n = len(network.matrix)
block_size = math.ceil(n / 250)  # The figure cannot resolve more than 250 squares a side.
weights = downsample_matrix(network.matrix.astype(float, copy=False), block_size)
shows_names = 0 < len(network.names) <= 20
figure, axes = new_figure(height=5.2 if shows_names else 3.1, half=not shows_names)
max_magnitude = np.abs(weights).max() or 1
end = len(weights) * block_size + 0.5
edges = (0.5, end, end, 0.5)  # The neurons count from 1.
image = axes.imshow(weights, cmap="RdBu", vmin=-max_magnitude, vmax=max_magnitude, extent=edges)
figure.colorbar(image, label="weight")
axes.set(xlabel="neuron", ylabel="neuron")
key = NameKey()
for axis in (axes.xaxis, axes.yaxis):
    if shows_names:
        key.set_ticks(axis, range(1, n + 1), network.names)
    else:
        axis.set_major_locator(MaxNLocator(5 if n < 100 else 2, integer=True))
name_legend = as_text(" ".join(key.sentences()))
square = "one weight"
if block_size > 1:
    square = f"the weight of largest magnitude in a block of {block_size} by {block_size}"
show(
    figure,
    caption=f"**The matrix.** Each square is {square}, on the scale beside it. {name_legend}",
    alt="The weights as a square grid of colours, symmetric about its diagonal.",
)

# %% [markdown]
# ## Its fixed points
#
# A fixed point has $x = \operatorname{sgn}(Tx + b)$, and the energy $-x^\top T x / 2 - b^\top x$.
# Its *basin* is the proportion of random states that end there, when the neurons are updated one at
# a time in random order. To avoid selection bias, we pick the basin that looks largest with one half
# of the random states, and measure it with the other.

# %%
finding(reports.about_basins(analysis))
if analysis.basins:
    lowest_rows = reports.lowest_states(analysis)
    count = len(analysis.states)
    short_table("Fixed points, lowest energy first", lowest_rows, total=count)

tables = reports.network_tables(network, analysis)
say(save_tables("your-matrix", tables, example=is_example))

# %% [markdown]
# ## Among random matrices
#
# We count the fixed points of two kinds of random matrix. One is Stowe's, with weights of $\pm 1$.
# The other keeps the sizes of your weights, and gives them random positions and signs.

# %%
counts = reports.random_counts(network, ties=ties, rng=rng)
for sentence in reports.about_random_matrices(analysis, counts):
    finding(sentence)

# %% tags=["hide-input"]
if counts:
    figure, panels = new_figure(2, 1, height=4.0, sharex=True)
    observed_count = len(analysis.states)
    max_count = max(observed_count, *(sample.max() for sample in counts.values()))
    # Counts are often even, so a bar covers an even number of them. There are 80 bars at most.
    bin_width = 2 * (1 + max_count // 160)
    for axes, (ensemble, sample) in zip(panels, counts.items(), strict=True):
        bin_edges = np.arange(sample.min() - bin_width / 2, sample.max() + bin_width, bin_width)
        axes.hist(sample, bin_edges)
        axes.axvline(observed_count, color=COLOURS[1], linestyle="--", label="your matrix")
        axes.set(title=ensemble, ylabel="matrices")
    panels[0].legend()
    panels[1].set_xlabel("fixed points")
    show(
        figure,
        caption="**Your count among random matrices.** More is not always better: [many fixed "
        "points mean small basins](is-it-memory.ipynb#how-good-are-the-memories).",
        alt="Two histograms of the number of fixed points of random matrices, each with a dashed "
        "line at the count of your matrix.",
    )
else:
    say(reports.why_no_comparison(network))
