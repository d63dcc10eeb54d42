"""The solver behind `separate`, `max_stability` and `longest_separable_prefix`.

It takes a validated `PatternSet`, and imports nothing from the rest of `memcap.potts`. Start at
`pipeline`, which lists the presolve steps. `features` converts the reduced patterns to the linear
inequalities A w > 0 of `constraints`. `driver` solves those by `descent`, with Newton steps from
`hessian`, and returns one of the two `results`. A certificate of infeasibility must pass `proof`,
and `certificates` checks either result against the definition of the fields.
"""
