"""The container of a validated set of labelled patterns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from memcap._utils.type_aliases import IntArray
from memcap.potts._solver.alphabets import Alphabets


@dataclass(frozen=True)
class PatternSet:
    """Validated patterns and labels. Use `dataclasses.replace` to change an attribute.

    Attributes
    ----------
    inputs : (p, n)
        The state of each site, from 0 to q - 1.
    labels : (p,)
        The class of each pattern, from 0 to q_out - 1.
    q, q_out : int
        The numbers of input states and of classes.
    has_thresholds : bool
        Whether the solver may give each class a threshold.
    """

    inputs: IntArray
    labels: IntArray
    q: int
    q_out: int
    has_thresholds: bool = False

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def alphabets(self) -> Alphabets:
        """The states that occur at each site. Counting them takes a pass over the inputs."""
        return Alphabets(self.inputs)

    def take(self, rows: Any) -> Self:
        """Return the patterns selected by `rows`: indices, a boolean mask or a slice."""
        return replace(self, inputs=self.inputs[rows], labels=self.labels[rows])
