"""Constrained NSGA-II on the unit cube (Deb, Pratap, Agarwal and Meyarivan, IEEE TEVC 6 (2002) 182).

It adds one thing: at first, no niche may take over the population, so that slow starters get their chance.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import moocore
import numpy as np

from models.alloy.design.unseen import Unseen
from models.alloy.design.variation import bred
from models.arrays import Floats, Ints
from models.compiled import compiled

# Children that repeat an earlier trial are bred again, within these limits for each generation.
BROODS = 2
MOST_BRED_PER_CHILD = 2.5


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
    niches: Ints

    def __len__(self) -> int:
        return len(self.genes)

    def __add__(self, other: Self) -> "Population":
        return Population(
            np.concatenate((self.genes, other.genes)),
            np.concatenate((self.objectives, other.objectives)),
            np.concatenate((self.violation, other.violation)),
            np.concatenate((self.niches, other.niches)),
        )

    def take(self, rows: Ints) -> "Population":
        return Population(
            self.genes.take(rows, 0), self.objectives.take(rows, 0), self.violation[rows], self.niches[rows]
        )

    def front(self) -> Floats:
        """The objectives of the feasible members that no other dominates."""
        feasible = self.objectives[self.violation == 0]
        return np.asarray(moocore.filter_dominated(feasible)) if len(feasible) else feasible


Evaluate = Callable[[Floats], tuple[Floats, Floats, Ints]]
"""Trials to their objectives, violation and niche."""
Decode = Callable[[Floats], Floats]
"""Genes to the trials that they stand for; several may stand for one."""


def evolve(
    first_genes: Floats, decode: Decode, evaluate: Evaluate, settings: Settings, random: np.random.Generator
) -> Iterator[Population]:
    """Each generation, fittest first. `evaluate` sees decoded trials, and none of them twice."""
    nursery = _Nursery(decode, settings, random)
    genes, trials = nursery.new_among(first_genes, settings.population)
    count = settings.population
    population = fittest(Population(genes, *evaluate(trials)), count, _niche_limit(0, settings))
    yield population
    for generation in range(1, settings.generations):
        genes, trials = nursery.children(population.genes)
        if len(genes):
            population += Population(genes, *evaluate(trials))
        population = fittest(population, count, _niche_limit(generation, settings))
        yield population


def _niche_limit(generation: int, settings: Settings) -> float:
    """From a hundredth of the population, slowly at first, to all of it for the last fifth of the search."""
    elapsed = generation / (0.8 * settings.generations)
    return float(settings.population * 0.01 ** (1 - elapsed**2))


def fittest(population: Population, count: int, niche_limit: float) -> Population:
    """Feasible members by front and then by crowding; after them the rest, by violation.

    The members of a niche past its first `niche_limit` go behind all other feasible ones.
    """
    feasible = np.flatnonzero(population.violation == 0)
    front, crowding = np.zeros(len(population), np.int64), np.zeros(len(population))
    if len(feasible):
        objectives = population.objectives.take(feasible, 0)
        front[feasible] = fronts = moocore.pareto_rank(objectives)
        crowding[feasible] = crowding_distance(objectives, fronts)
    order = np.lexsort((-crowding, front, population.violation))
    leading = order[: len(feasible)]
    surplus = _repeats(population.niches[leading]) >= niche_limit
    leading[:] = leading[surplus.argsort(kind="stable")]
    return population.take(order[:count])


def _repeats(labels: Ints) -> Ints:
    """How often each label has occurred before."""
    order = labels.argsort(kind="stable")
    repeats = np.empty(len(labels), np.int64)
    repeats[order] = np.arange(len(labels)) - labels[order].searchsorted(labels[order])
    return repeats


def crowding_distance(objectives: Floats, fronts: Ints) -> Floats:
    """Half the perimeter of the box between a point's neighbours on its front; infinite at a front's ends."""
    by_objective = np.ascontiguousarray(objectives.T)
    return _crowding(by_objective, by_objective.argsort(kind="stable"), fronts.astype(np.int64))


@compiled()
def _crowding(objectives: Floats, orders: Ints, fronts: Ints) -> Floats:
    distance = np.zeros(len(fronts))
    first, last, before = np.empty((3, len(fronts)), np.int64)
    for objective in range(len(objectives)):
        values, order = objectives[objective], orders[objective]
        for point in order[::-1]:
            first[fronts[point]] = point
        for point in order:
            front = fronts[point]
            before[point] = -1 if point == first[front] else last[front]
            last[front] = point
        for point in order:
            front = fronts[point]
            extent = values[last[front]] - values[first[front]]
            if before[point] >= 0 and extent > 0:  # Each gap counts for the points on both of its sides.
                gap = (values[point] - values[before[point]]) / extent
                distance[point] += gap
                distance[before[point]] += gap
            if point == first[front] or point == last[front]:
                distance[point] = np.inf
    return distance


class _Nursery:
    """Breeds children that no earlier trial equals."""

    def __init__(self, decode: Decode, settings: Settings, random: np.random.Generator) -> None:
        self._decode, self._settings, self._random = decode, settings, random
        self._unseen = Unseen(settings.population * settings.generations)
        self._bred_per_child = 1.0

    def new_among(self, genes: Floats, at_most: int) -> tuple[Floats, Floats]:
        trials = self._decode(genes)
        rows = self._unseen.among(trials, at_most)
        self._bred_per_child = (
            (rows[-1] + 1) / at_most if len(rows) == at_most else len(genes) / (len(rows) + 1)
        )
        return genes.take(rows, 0), trials.take(rows, 0)

    def children(self, parents: Floats) -> tuple[Floats, Floats]:
        """Their genes and trials; fewer than a population once the parents' surroundings are exhausted."""
        settings = self._settings
        broods: list[tuple[Floats, Floats]] = []
        wanted = settings.population
        while wanted and len(broods) < BROODS:
            pairs = int(0.55 * wanted * min(self._bred_per_child, MOST_BRED_PER_CHILD)) + 8
            genes = bred(parents, pairs, settings.crossover, settings.mutation, self._random)
            broods.append(self.new_among(genes, wanted))
            wanted -= len(broods[-1][0])
        return np.concatenate([brood[0] for brood in broods]), np.concatenate([brood[1] for brood in broods])
