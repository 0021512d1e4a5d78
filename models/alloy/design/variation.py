"""How children come to differ from their parents. Genes lie between 0 and 1."""

import numpy as np

from models.arrays import Floats

# Distribution indices: the higher, the nearer a child stays to its parents.
CROSSOVER_INDEX = 15
MUTATION_INDEX = 20


def crossed(mothers: Floats, fathers: Floats, chance: float, random: np.random.Generator) -> Floats:
    """Two children a pair by simulated binary crossover (Deb and Agrawal, Complex Systems 9 (1995) 115).

    A crossed pair mixes half of its genes; the sign of β decides which child gets which end.
    """
    mixed = np.flatnonzero((random.random(mothers.shape) < 0.5) & (random.random((len(mothers), 1)) < chance))
    u = random.random(len(mixed))
    beta = np.where(u <= 0.5, 2 * u, 0.5 / (1 - u)) ** (1 / (CROSSOVER_INDEX + 1))
    children = np.concatenate((mothers, fathers))
    daughters, sons = children.reshape(2, -1)
    mother, father = daughters[mixed], sons[mixed]
    middle = (mother + father) / 2
    spread = np.copysign(beta, random.random(len(mixed)) - 0.5) * (mother - father) / 2
    daughters[mixed], sons[mixed] = middle + spread, middle - spread
    return children.clip(0, 1)


def mutated(genes: Floats, chance: float, random: np.random.Generator) -> Floats:
    """Polynomial mutation (Deb and Goyal, Computer Science and Informatics 26 (1996) 30)."""
    changed = np.flatnonzero(random.random(genes.size) < chance)
    u = random.uniform(-1, 1, len(changed))
    children = genes.flatten()
    children[changed] += np.copysign(1 - np.abs(u) ** (1 / (MUTATION_INDEX + 1)), u)
    return children.reshape(genes.shape).clip(0, 1)
