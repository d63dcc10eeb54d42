"""Enumerate the fixed points of one network by a backtracking search that can be paused.

It is the algorithm of Davis, Putnam, Logemann and Loveland. `branching` selects a neuron and tries
both signs, and `propagation` finds what each implies. This module partitions the unexplored nodes
into *subtrees*, which threads explore in *rounds* of bounded work.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from memcap._utils.threads import parallel_map
from memcap._utils.type_aliases import BoolArray, FloatArray, IntArray
from memcap.hopfield._engines.branching import (
    estimate_subtree_cost,
    initialise_search,
    search_depth_first,
)
from memcap.hopfield._engines.network import Network
from memcap.hopfield._engines.packed_states import PackedStates
from memcap.hopfield._engines.propagation import allocate_workspace

# Enough to keep a workstation busy. It is constant, so that the thread count changes no result.
_MAX_SUBTREES = 32
# About 50 ms, after which KeyboardInterrupt is handled.
_WORK_PER_TASK = 2**24
WORK_PER_ROUND = _MAX_SUBTREES * _WORK_PER_TASK
# These two bound the memory that one task adds: the fixed points that it finds, and the levels by
# which its stack grows, beyond doubling.
_STATES_PER_TASK = 2**16
_LEVELS_PER_TASK = 64


class _Subtree(NamedTuple):
    """A stack of unexplored nodes with its own activities, as in `branching`."""

    stack: IntArray
    activity: FloatArray


class Search:
    """The state of a search. Under spin-flip symmetry it finds one state of each pair x, -x.

    Attributes
    ----------
    solution_count, work : int
        The number of fixed points found so far, and the work done.
    remaining_work : float
        The last result of `update_work_estimate`.
    """

    def __init__(self, network: Network, word_count: int) -> None:
        """Prepare a search whose packed states have `word_count` words."""
        self._constraints, stack, activity = initialise_search(network)
        self._neurons = network.neurons
        self._word_count = word_count
        self._subtrees = [_Subtree(stack, activity)] if len(stack) else []
        self.solution_count = 0
        self.work = 0
        self.remaining_work = 0.0

    def is_finished(self) -> bool:
        return not self._subtrees

    def run_rounds(self, max_work: float, max_bytes: float) -> Iterator[list[PackedStates]]:
        """Yield each round's fixed points, until the total work or the stacks reach their limit."""
        while self._subtrees and self.work < max_work and self._count_stack_bytes() < max_bytes:
            budget = max_work - self.work
            self._split_subtrees(min(_MAX_SUBTREES, int(budget / _WORK_PER_TASK)))
            task_budget = min(_WORK_PER_TASK, int(budget / len(self._subtrees)) + 1)
            results = list(
                parallel_map(partial(self._explore_subtree, task_budget), self._subtrees)
            )

            self._subtrees = [subtree for subtree, _, _ in results if len(subtree.stack)]
            self.solution_count += sum(len(solutions) for _, solutions, _ in results)
            self.work += sum(work for _, _, work in results)
            yield [solutions for _, solutions, _ in results]

    def update_work_estimate(self, budget: int) -> None:
        """Set `remaining_work`, at a cost of about `budget`.

        The estimate is unbiased. So by Markov's inequality it is seldom many times too high, though
        it is often too low.
        """
        self.remaining_work = 0.0
        for stack, activity in self._subtrees:
            self.remaining_work += estimate_subtree_cost(
                self._constraints,
                stack,
                activity.copy(),
                budget // len(self._subtrees),
                _get_random_bits(),
                np.empty((2, stack.shape[1]), np.int64),
                allocate_workspace(len(self._neurons)),
            )

    def _count_stack_bytes(self) -> int:
        return sum(subtree.stack.nbytes for subtree in self._subtrees)

    def _split_subtrees(self, count: int) -> None:
        """Make up to `count` subtrees. The oldest node of a stack has the most work below it."""
        while len(self._subtrees) < count:
            index = int(np.argmax([len(subtree.stack) for subtree in self._subtrees]))
            stack, activity = self._subtrees[index]
            if len(stack) == 1:
                break
            self._subtrees[index] = _Subtree(stack[1:], activity)
            self._subtrees.insert(index + 1, _Subtree(stack[:1], activity.copy()))

    def _explore_subtree(
        self, max_work: int, subtree: _Subtree
    ) -> tuple[_Subtree, PackedStates, int]:
        """Run one task. Return the rest of the subtree, the fixed points found, and the work."""
        n = len(self._neurons)
        height, width = subtree.stack.shape
        # No path has more than n levels, and the last node needs a row for its sibling.
        free_row_count = min(n, height + _LEVELS_PER_TASK) + 1
        stack = np.empty((height + free_row_count, width), np.int64)
        stack[:height] = subtree.stack
        # Expanding a node costs at least n, and gives at most two fixed points.
        max_states = min(_STATES_PER_TASK, height + 2 * max_work // n + 2)
        solutions = np.empty((max_states, self._word_count), np.uint64)

        height, count, work = search_depth_first(
            self._constraints,
            self._neurons,
            stack,
            height,
            subtree.activity,
            solutions,
            max_work,
            allocate_workspace(n),
        )
        return _Subtree(stack[:height], subtree.activity), solutions[:count].copy(), work


@cache
def _get_random_bits() -> BoolArray:
    """Return the same bits for every estimate, so that it is reproducible."""
    return np.random.default_rng(0).integers(2, size=2**16, dtype=bool)
