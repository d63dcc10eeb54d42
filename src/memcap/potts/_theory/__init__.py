"""The large-N theory, by the cavity method. Chapter 13 derives it.

A pattern that is excluded from training has the cavity fields A u + b, with u standard normal. Once
included, it has the fields A (u + r) + b. The proximal step r minimises the pattern's own cost plus
the increase in the cost of all other patterns. At the load alpha, the cavity equations are

    <r> = 0,    alpha <r r^t> = I,    -alpha <r u^t> = I.

`proximal.py` computes r for each cost. `cavity_equations.py` takes these averages, over the points
of `quadrature.py`.
"""
