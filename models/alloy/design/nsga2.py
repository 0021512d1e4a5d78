"""Constrained NSGA-II on the unit cube (Deb, Pratap, Agarwal and Meyarivan, IEEE TEVC 6 (2002) 182)."""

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

    def __len__(self) -> int:
        return len(self.genes)

    def __add__(self, other: Self) -> "Population":
        return Population(
            np.concatenate((self.genes, other.genes)),
            np.concatenate((self.objectives, other.objectives)),
            np.concatenate((self.violation, other.violation)),
        )

    def take(self, rows: Ints) -> "Population":
        return Population(self.genes.take(rows, 0), self.objectives.take(rows, 0), self.violation[rows])

    def front(self) -> Floats:
        """The objectives of the feasible members that no other dominates."""
        feasible = self.objectives[self.violation == 0]
        return np.asarray(moocore.filter_dominated(feasible)) if len(feasible) else feasible


Evaluate = Callable[[Floats], tuple[Floats, Floats]]
"""Genes to objectives and violation."""
Decode = Callable[[Floats], Floats]
"""Genes to the trials that they stand for; several may stand for one."""


def evolve(
    first_genes: Floats, decode: Decode, evaluate: Evaluate, settings: Settings, random: np.random.Generator
) -> Iterator[Population]:
    """Each generation, fittest first. `evaluate` sees decoded trials, and none of them twice."""
    nursery = _Nursery(decode, settings, random)
    genes, trials = nursery.new_among(first_genes, settings.population)
    population = fittest(Population(genes, *evaluate(trials)), settings.population)
    yield population
    for _ in range(settings.generations - 1):
        genes, trials = nursery.children(population.genes)
        if len(genes):
            population = fittest(population + Population(genes, *evaluate(trials)), settings.population)
        yield population


def fittest(population: Population, count: int) -> Population:
    """Feasible members by front and then by crowding; after them the rest, by violation."""
    feasible = np.flatnonzero(population.violation == 0)
    front, crowding = np.zeros(len(population), np.int64), np.zeros(len(population))
    if len(feasible):
        objectives = population.objectives.take(feasible, 0)
        front[feasible] = fronts = moocore.pareto_rank(objectives)
        crowding[feasible] = crowding_distance(objectives, fronts)
    return population.take(np.lexsort((-crowding, front, population.violation))[:count])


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
