"""Constrained NSGA-II on the unit cube (Deb, Pratap, Agarwal and Meyarivan, IEEE TEVC 6 (2002) 182)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import moocore
import numpy as np

from models.alloy.design.variation import crossed, mutated
from models.arrays import Floats, Ints

# Children that repeat an earlier trial are bred again, this many times at most.
BREEDING_ROUNDS = 4


@dataclass(frozen=True)
class Settings:
    population: int
    generations: int
    crossover: float
    """The chance that two parents are crossed."""
    mutation: float
    """The chance that a gene mutates."""


@dataclass(frozen=True)
class Population:
    genes: Floats
    objectives: Floats
    """One column for each; all are minimised."""
    violation: Floats
    """Zero where every constraint holds."""

    def __len__(self) -> int:
        return len(self.genes)

    def __add__(self, other: Self) -> "Population":
        return Population(
            np.concatenate((self.genes, other.genes)),
            np.concatenate((self.objectives, other.objectives)),
            np.concatenate((self.violation, other.violation)),
        )

    def take(self, rows: Ints) -> "Population":
        return Population(self.genes[rows], self.objectives[rows], self.violation[rows])

    def front(self) -> Floats:
        """The objectives of the feasible members that no other dominates."""
        feasible = self.objectives[self.violation == 0]
        return feasible[moocore.is_nondominated(feasible)] if len(feasible) else feasible


Evaluate = Callable[[Floats], tuple[Floats, Floats]]
"""Genes to objectives and violation."""
Decode = Callable[[Floats], Floats]
"""Genes to the trials that they stand for; several may stand for one."""


def evolve(
    first_genes: Floats, decode: Decode, evaluate: Evaluate, settings: Settings, random: np.random.Generator
) -> Iterator[Population]:
    """Each generation, fittest first. `evaluate` sees decoded trials, and none of them twice."""
    unseen = _Unseen(decode)
    genes, trials = unseen.among(first_genes, settings.population)
    population = fittest(Population(genes, *evaluate(trials)), settings.population)
    yield population
    for _ in range(settings.generations - 1):
        genes, trials = _children(population, unseen, settings, random)
        if len(genes):
            population = fittest(population + Population(genes, *evaluate(trials)), settings.population)
        yield population


def fittest(population: Population, count: int) -> Population:
    """Feasible members by front and then by crowding; after them the rest, by violation."""
    feasible = np.flatnonzero(population.violation == 0)
    front, crowding = np.zeros(len(population), np.int64), np.zeros(len(population))
    if len(feasible):
        objectives = population.objectives[feasible]
        front[feasible] = fronts = moocore.pareto_rank(objectives)
        crowding[feasible] = crowding_distance(objectives, fronts)
    return population.take(np.lexsort((-crowding, front, population.violation))[:count])


def crowding_distance(objectives: Floats, fronts: Ints) -> Floats:
    """Half the perimeter of the box between a point's neighbours on its front; infinite at a front's ends."""
    distance = np.zeros(len(objectives))
    sizes = np.bincount(fronts)
    last = np.cumsum(sizes) - 1
    first = last - sizes + 1
    for objective in objectives.T:
        order = np.lexsort((objective, fronts))
        values = objective[order]
        extent = values[last] - values[first]
        gaps = np.zeros(len(values))
        gaps[1:-1] = values[2:] - values[:-2]
        gaps /= np.repeat(np.where(extent > 0, extent, 1), sizes)
        gaps[first] = gaps[last] = np.inf
        distance[order] += gaps
    return distance


class _Unseen:
    """Remembers each trial by one number, so that no evaluation is spent on a repeat."""

    def __init__(self, decode: Decode) -> None:
        self._decode = decode
        self._seen: set[int] = set()

    def among(self, genes: Floats, at_most: int) -> tuple[Floats, Floats]:
        trials = self._decode(genes)
        rows: list[int] = []
        for row, key in enumerate(_fingerprints(trials)):
            if key not in self._seen and len(rows) < at_most:
                self._seen.add(key)
                rows.append(row)
        return genes[rows], trials[rows]


def _fingerprints(trials: Floats) -> list[int]:
    """A 64-bit hash of each row, the same on every machine."""
    bits = np.ascontiguousarray(trials + 0.0).view(np.uint64)
    odd = np.cumprod(np.full(trials.shape[1], 0x9E3779B97F4A7C15, np.uint64))
    mixed = (bits ^ (bits >> np.uint64(32))) * odd
    return (mixed ^ (mixed >> np.uint64(29))).sum(axis=1).tolist()  # type: ignore[no-any-return]


def _children(
    parents: Population, unseen: _Unseen, settings: Settings, random: np.random.Generator
) -> tuple[Floats, Floats]:
    broods = []
    wanted = settings.population
    for _ in range(BREEDING_ROUNDS):
        # Parents stand fittest first, so the lower of two rows wins a binary tournament.
        mothers, fathers = random.integers(len(parents), size=(2, 2, wanted * 3 // 4 + 8)).min(axis=0)
        children = crossed(parents.genes[mothers], parents.genes[fathers], settings.crossover, random)
        broods.append(unseen.among(mutated(children, settings.mutation, random), wanted))
        wanted -= len(broods[-1][0])
        if not wanted:
            break
    genes, trials = zip(*broods, strict=True)
    return np.concatenate(genes), np.concatenate(trials)
