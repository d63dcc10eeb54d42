"""Compute fields and margins from their definitions, for arrays that are already validated."""

import numpy as np

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import FloatArray, IntArray


def compute_fields(couplings: FloatArray, inputs: IntArray) -> FloatArray:
    """Return the (p, q_out) fields (19) of `couplings` (n, q_out, q) for `inputs` (p, n)."""
    q = couplings.shape[2]
    by_output = np.ascontiguousarray(couplings.swapaxes(0, 1))
    sums = _sum_couplings_of_input_states(by_output, inputs)
    return np.asarray(q * sums - couplings.sum(axis=(0, 2)))


def compute_min_margins(net_fields: FloatArray, labels: IntArray) -> FloatArray:
    """Return each pattern's minimum margin: its label's net field less the largest other.

    Parameters
    ----------
    net_fields : (p, q_out)
        The fields less the thresholds.
    labels : (p,)
    """
    patterns = np.arange(len(labels))
    label_fields = net_fields[patterns, labels]
    other_fields = net_fields.T.copy()  # A maximum over a few long rows is faster.
    other_fields[labels, patterns] = -np.inf
    return np.asarray(label_fields - other_fields.max(axis=0))


@jit_kernel
def _sum_couplings_of_input_states(couplings: FloatArray, inputs: IntArray) -> FloatArray:
    """Return, for each input and output, the sum over sites of the coupling of the input's state.

    `couplings` has shape (q_out, n, q), and `inputs` (p, n).
    """
    p, n = inputs.shape
    sums = np.empty((p, len(couplings)))
    for pattern in range(p):
        for output in range(len(couplings)):
            total = 0.0
            for site in range(n):
                total += couplings[output, site, np.uint64(inputs[pattern, site])]
            sums[pattern, output] = total
    return sums
