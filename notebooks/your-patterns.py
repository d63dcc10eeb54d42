# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your patterns
#
# **Question.** Can a Potts perceptron store *your* labelled data, and would that mean anything?
#
# **Answer.** This report says whether it can, whether chance could have done as well, whether it
# predicts new rows, and which sites it used. With no `path`, it runs on a made-up example. For your
# own table:
#
# ```bash
# memcap run your-patterns -p path FILE -p label_column NAME
# ```
#
# Each row is one pattern. [The manual](../book/files.md) says which files are read, and how.

# %% tags=["parameters"]
path = None  # your file; None for the example
label_column = ""
name_column = ""  # a column that names the rows; rows that share a name are one group
sequence_column = ""  # a column with one letter for each site
ignore_columns = ""  # columns to leave out, with commas between them
bins = "ask"  # for a continuous column: a number of bins, or no to keep each value as a state
spellings = "ask"  # for symbols such as a and A: ask, merge or keep
header = "auto"  # or yes, no, or the number of the header's row
separator = "auto"  # or comma, semicolon, tab, bar, space, or any one character
skip_rows = ""  # rows to leave out, such as 2-3,454; or none, if the suspect rows are data
encoding = "auto"  # or the name of a Python codec, such as cp1251
decimal = "auto"  # point or comma, for numbers such as 1,250
sheet = ""  # the name of a workbook's sheet
shuffles = 200
seed = 1991
ranges = {"shuffles": (1, 10_000)}

# %% tags=["setup"]
import tempfile
from pathlib import Path

import numpy as np

from memcap import reports
from memcap.book import (
    COLOURS,
    GREY,
    as_text,
    check_ranges,
    draw_couplings,
    finding,
    new_figure,
    save_tables,
    say,
    short_table,
    show,
)
from memcap.files import FileError, read_patterns

check_ranges(ranges, globals())
is_example = path is None
has_columns = label_column or name_column or sequence_column or ignore_columns
if str(path) == "" or (is_example and has_columns):
    raise FileError("path is empty; say which file to read, or give no columns for the example")


def read_example():
    """Return DNA that is "cut" if it has G at two of positions 4 to 6, with one wrong label."""
    generator = np.random.default_rng(0)
    strands = generator.choice(list("ACGT"), (400, 12), p=[0.2, 0.2, 0.4, 0.2])
    is_cut = np.sum(strands[:, 3:6] == "G", axis=1) >= 2
    strands[-1] = strands[40]
    is_cut[-1] = not is_cut[40]
    lines = ["name,kind,dna"]
    for k, letters in enumerate(strands):
        kind = "cut" if is_cut[k] else "whole"
        lines.append(f"s{k + 1},{kind},{''.join(letters)}")
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "example.csv")
        file.write_text("\n".join(lines))
        return read_patterns(file, "kind", "name", "dna")


# %%
if is_example:
    data = read_example()
    source = "the example"
else:
    data = read_patterns(
        path,
        label_column,
        name_column,
        sequence_column,
        spellings=spellings,
        header=header,
        separator=separator,
        bins=bins,
        ignore_columns=ignore_columns,
        skip_rows=skip_rows,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
    )
    source = "a DataFrame" if hasattr(path, "columns") else path

# All the fits and tests run here. The sections below only format them.
analysis = reports.examine(
    data.inputs,
    data.labels,
    shuffles=shuffles,
    seed=seed,
    sites=data.sites,
    names=data.names,
    unbinned=data.unbinned,
)
tables = reports.pattern_tables(data, analysis)

finding(f"A report on {source}.")
for answer in reports.answers(data, analysis):
    question, _, _ = answer.partition("?")
    finding(answer, lead=f"{question}?")

# %% [markdown]
# ## What was read

# %% tags=["hide-input"]
finding(" ".join(reports.what_was_read(data, analysis.distinct)))

# %% [markdown]
# ## Can it be stored?
#
# Each class has a threshold, and a coupling for each state of each site. To classify a row, add up
# each class's couplings for the row's states, subtract its threshold, and take the largest.

# %% tags=["hide-input"]
for sentence in reports.storage_details(analysis):
    finding(sentence)
if "errors" in tables:
    short_table("The rows missed, worst first", tables["errors"])
if "witness" in tables:
    short_table("Rows that cannot be stored together", tables["witness"])

# %% [markdown]
# ## Could chance have done it?
#
# A perceptron with many couplings [fits even random labels](real-data.ipynb). So we run a
# *permutation test*: shuffle the labels, fit again, and compare the minimum cost. That is $-\ln$ of
# the probability given to the label, plus a small penalty on the couplings.
#
# Rows that share a name, such as the visits of one patient, are not independent. If there are any,
# we shuffle the labels between whole groups of rows. We then compare a *score statistic*, which
# is lower the more the groups agree on which way the couplings should move from zero.
#
# Two equal rows may be separate observations, such as two patients with the same genes. Or they may
# be copies of one, which add no evidence. The file cannot say which, so if it has any, we test it
# both ways. As copies, equal rows count once; or, if names repeat, groups that share an input merge.

# %% tags=["hide-input"]
tests = {"every row": analysis.chance}
if analysis.has_equal_rows:
    tests["equal rows as copies"] = analysis.distinct_chance
statistic = "score statistic" if analysis.is_grouped_by_name else "cost in nats for each row"
figure, panels = new_figure(len(tests), 1, height=1 + 1.8 * len(tests), squeeze=False)
caption_sentences = []
for axes, (assumption, test) in zip(panels.flat, tests.items(), strict=True):
    costs = np.append(test.shuffled_costs, test.cost)
    edges = np.linspace(costs.min() - 1e-4, costs.max() + 1e-4, 70)
    axes.hist(test.shuffled_costs, edges, color=GREY, label="shuffled labels")
    axes.axvline(test.cost, color=COLOURS[1], label="your labels")
    axes.set(title=assumption, ylabel="shuffles")
    axes.locator_params(axis="x", nbins=5)
    caption_sentences.append(
        f"With {assumption}, the {statistic} is {test.cost:.4g} for your labels, and "
        f"{test.shuffled_costs.min():.4g} for the best shuffle."
    )
axes.set_xlabel(f"{statistic} (lower is a better fit)")
figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2)
show(
    figure,
    caption=f"**Your labels among shuffled ones.** {' '.join(caption_sentences)}",
    alt=f"A histogram of the {statistic} with shuffled labels, and a line at that of your labels.",
)

# %% [markdown]
# ## Does it predict?
#
# We use *cross-validation*: split the rows into up to ten folds, and predict each fold from the
# others. Rows that share a name stay in one fold. The *majority-class baseline* always answers with
# the most frequent class. The answer is yes if the accuracy beats that by three standard errors, or
# by more in a small table.
#
# A copy of a training row would be no test. So if any input occurs twice, we split again, and keep
# all the rows of an input in one fold too. Rows that are related without being equal, such as
# overlapping windows of one sequence, can still inflate every result here, unless they share a name.

# %% tags=["hide-input"]
finding(" ".join(reports.prediction_details(analysis)))

# %% [markdown]
# ## What did it use?
#
# We measure *drop-column importance*: leave out one site at a time, and fit again. A site is named
# if the probabilities for held-out rows are then clearly further from the truth. One that is not
# named may still matter: there may be too few rows to show it, or another site may replace it.
#
# The figure has no such test behind it. A coupling can be large by chance, above all for a rare
# state.

# %% tags=["hide-input"]
field_terms = data.sizes["q"] * analysis.usual.couplings
figure, notes = draw_couplings(field_terms, data.inputs, data.sites, data.states, data.classes)
show(
    figure,
    caption=f"**The couplings of `fit`.** Blue favours the class, and red counts against it. "
    f"{as_text(notes)}",
    alt="The couplings of each state and site to each class, as a grid of blue and red squares.",
)

# %% tags=["hide-input"]
say(save_tables("your-patterns", tables, example=is_example, summary=analysis.summary()))
