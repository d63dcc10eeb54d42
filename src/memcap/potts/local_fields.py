"""The Potts perceptron's fields and margins."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import validate_array
from memcap.potts._solver.margins import compute_fields
from memcap.potts._solver.margins import compute_min_margins as compute_min_margins
from memcap.potts.patterns import validate_states


def fields(couplings: ArrayLike, inputs: ArrayLike) -> FloatArray:
    r"""Return the fields (19): :math:`h_{s'} = \sum_{j,s} J_j(s', s) (Q \delta_{s, n_j} - 1)`.

    Parameters
    ----------
    couplings : array of shape (n, q_out, q)
    inputs : array of shape (..., n)

    Returns
    -------
    array of shape (..., q_out)

    Examples
    --------
    >>> from memcap.potts import fields
    >>> fields([[[1, -1], [-1, 1]]], [[0], [1]]).tolist()
    [[2.0, -2.0], [-2.0, 2.0]]
    """
    coupling_array = validate_array("couplings", couplings, np.float64)
    if coupling_array.ndim != 3:
        raise InputError(f"couplings must have shape (n, q_out, q), not {coupling_array.shape}")
    n, q_out, q = coupling_array.shape
    states = validate_states("inputs", inputs, q)
    if states.shape[-1:] != (n,):
        raise InputError(
            f"inputs must have shape (..., {n}) to match couplings, not {states.shape}"
        )
    flat_fields = compute_fields(coupling_array, states.reshape(-1, n))
    return flat_fields.reshape(*states.shape[:-1], q_out)
