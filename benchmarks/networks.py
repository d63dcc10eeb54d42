"""Benchmark networks of realistic kinds, with integer weights so that clingo can read them."""

from pathlib import Path

import numpy as np
from scipy.linalg import block_diag


def symmetrize(entries):
    upper = np.triu(entries, 1)
    return upper + upper.T


def generate_weights(kind, n, rng):
    """Return symmetric weights that are all 1, all -1, random signs, or Gaussian to 3 digits."""
    if kind == "Gaussian":
        return symmetrize(np.rint(300 * rng.normal(size=(n, n))).astype(int))
    return symmetrize(rng.choice({"+1": [1], "−1": [-1], "±1": [-1, 1]}[kind], (n, n)))


def build_torus(*sides):
    sites = np.arange(np.prod(sides)).reshape(sides)
    adjacency = np.zeros((sites.size, sites.size), int)
    for axis in range(len(sides)):
        adjacency[sites.ravel(), np.roll(sites, 1, axis).ravel()] = 1
    return adjacency | adjacency.T


def generate_random_graph(n, degree, rng):
    return symmetrize(rng.random((n, n)) < degree / (n - 1))


def generate_preferential_attachment_graph(n, link_count, rng):
    """Link each new neuron to `link_count` earlier ones, preferring those of high degree."""
    graph = np.zeros((n, n), int)
    for i in range(1, n):
        attachment_weights = 0.5 + graph[:i].sum(axis=1)
        neighbours = rng.choice(
            i, min(i, link_count), replace=False, p=attachment_weights / attachment_weights.sum()
        )
        graph[i, neighbours] = graph[neighbours, i] = 1
    return graph


def generate_hebbian_matrix(n, pattern_count, rng):
    patterns = rng.choice([-1, 1], (pattern_count, n))
    return symmetrize(patterns.T @ patterns)


def convert_qubo(q):
    """Return the network of n + 1 neurons whose energy is y'Qy, up to a scale and a constant."""
    return symmetrize(-np.block([[0, q.sum(axis=0)], [np.zeros((len(q), 1), int), q]]))


def generate_qubo(n, density, off_diagonal, diagonal, rng):
    entries = rng.integers(*off_diagonal, (n, n), endpoint=True) * (rng.random((n, n)) < density)
    return convert_qubo(symmetrize(entries) + np.diag(rng.integers(*diagonal, n, endpoint=True)))


def read_biq_mac(directory):
    """Yield a network for each `.sparse` file of the Biq Mac library, which is not bundled."""
    for path in sorted(Path(directory).glob("*.sparse")):
        n = int(path.read_text().split()[0])
        i, j, values = np.loadtxt(path, int, skiprows=1).T
        q = np.zeros((n, n), int)
        q[i - 1, j - 1] = q[j - 1, i - 1] = values
        yield "Biq Mac", path.stem, convert_qubo(q), None, "plus"


def generate_networks(seed):
    """Yield the family, the name, the matrix, the bias and the tie rule of each network."""
    rng = np.random.default_rng(seed)
    for n, density in [(30, 0.5), (40, 0.8), (50, 0.1), (45, 0.3), (60, 0.1)]:
        matrix = generate_qubo(n, density, (-100, 100), (-100, 100), rng)
        yield "QUBO", f"{n}, density {density}", matrix, None, "plus"
    for n in (40, 70, 100):
        yield "QUBO", f"{n}, repulsive", generate_qubo(n, 1, (0, 100), (-63, 0), rng), None, "plus"

    for sides, kind, ties in [
        ((5, 6), "±1", "plus"),
        ((5, 6), "±1", "weak"),
        ((7, 7), "±1", "plus"),
        ((10, 10), "±1", "strict"),
        ((16, 16), "±1", "strict"),
        ((7, 7), "Gaussian", "plus"),
        ((3, 4, 4), "±1", "plus"),
        ((3, 3, 4), "Gaussian", "plus"),
        ((8, 8), "+1", "plus"),
        ((14, 14), "+1", "strict"),
        ((8, 8), "−1", "plus"),
    ]:
        adjacency = build_torus(*sides)
        name = f"{' × '.join(map(str, sides))}, {kind}, {ties}"
        yield "lattice", name, adjacency * generate_weights(kind, len(adjacency), rng), None, ties
    for side, field in [(8, 3), (14, 6)]:
        bias = np.rint(100 * field * rng.normal(size=side**2)).astype(int)
        yield (
            "lattice",
            f"{side} × {side}, random field",
            100 * build_torus(side, side),
            bias,
            "plus",
        )

    for n, degree, kind, ties in [
        (50, 3, "Gaussian", "plus"),
        (50, 3, "±1", "plus"),
        (44, 6, "Gaussian", "plus"),
        (44, 6, "±1", "plus"),
        (34, 12, "±1", "plus"),
        (60, 5, "±1", "strict"),
        (60, 4, "+1", "plus"),
        (36, 4, "−1", "weak"),
    ]:
        matrix = generate_random_graph(n, degree, rng) * generate_weights(kind, n, rng)
        yield "sparse", f"{n}, degree {degree}, {kind}, {ties}", matrix, None, ties
    for n, link_count in [(80, 1), (50, 2)]:
        matrix = generate_preferential_attachment_graph(n, link_count, rng) * generate_weights(
            "Gaussian", n, rng
        )
        yield "sparse", f"{n}, hubs, degree {2 * link_count}", matrix, None, "plus"

    for n, pattern_count in [(16, 3), (20, 1), (24, 2), (24, 3), (28, 5), (26, 12)]:
        yield (
            "Hebbian",
            f"{n}, {pattern_count} stored",
            generate_hebbian_matrix(n, pattern_count, rng),
            None,
            "plus",
        )
    for n, kind in [(16, "±1"), (20, "±1"), (23, "±1"), (24, "Gaussian"), (28, "±1")]:
        yield "dense random", f"{n}, {kind}", generate_weights(kind, n, rng), None, "plus"
    for component_count, n in [(2, 16), (3, 14), (5, 8), (12, 4)]:
        order = rng.permutation(component_count * n)
        matrix = block_diag(*(generate_weights("±1", n, rng) for _ in range(component_count)))[
            order
        ][:, order]
        yield "disconnected", f"{component_count} parts of {n}", matrix, None, "plus"
