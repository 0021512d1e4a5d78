"""From thousands of trials to a few that are each worth a melt."""

from collections.abc import Iterator
from dataclasses import dataclass

import moocore
import numpy as np

from models.alloy.design.goals import Goals, Scored
from models.alloy.design.space import Space, Variable
from models.arrays import Flags, Floats

# Amounts differ usefully when their square roots are this far apart, with a trace counted as little:
# 0 and 0.3 wt%, 1 and 1.7 wt%, 10 and 12 wt%.
_ROOT_WT_PCT_APART = 0.3
_TRACE_WT_PCT = 0.1
# In a narrow range, and for process numbers, this share of the levels is enough.
_SHARE_APART = 0.25


def shortlist(goals: Goals, inside: Scored, count: int) -> Scored:
    """Up to `count` trials that differ usefully. If any meets every target, all of them do.

    Each is the best left for one weighting of the criteria, so that together they span the trade-off.
    Compositions differ for as long as such trials last; then a different process will do.
    """
    meeting = inside.met.all(axis=1)
    pool = inside.take(meeting) if meeting.any() else inside
    judge = _Judge.of(goals, pool)
    criteria, places = judge.criteria(pool), _places(goals.space, pool.trials)
    elements = len(goals.space.elements)
    new_alloy, new_recipe = np.ones(len(pool), bool), np.ones(len(pool), bool)
    picks: list[Scored] = []
    for weights in _weightings(len(criteria), count, balanced_first=not judge.reached):
        open_rows = new_alloy if new_alloy.any() else new_recipe
        if not open_rows.any():
            break
        best = np.where(open_rows, _regret(criteria, weights), np.inf).argmin()
        compared = elements if new_alloy.any() else len(places)
        picks.append(_simplified(pool.take(np.array([best])), picks, compared, judge, weights))
        apart = np.abs(places - _places(goals.space, picks[-1].trials)) >= 1
        new_alloy &= apart[:elements].any(axis=0)
        new_recipe &= apart.any(axis=0)
        new_alloy[best] = new_recipe[best] = False
    return Scored.joined(picks)


@dataclass(frozen=True)
class _Judge:
    """Turns merits into criteria[criteria, trials] that run from 0 (the best found) to about 1."""

    goals: Goals
    reached: bool
    best: Floats
    extent: Floats

    @classmethod
    def of(cls, goals: Goals, pool: Scored) -> "_Judge":
        reached = bool(pool.met.all())
        wishes = _wishes(goals, pool, reached)
        front = wishes[moocore.is_nondominated(wishes, maximise=True)]
        return cls(goals, reached, front.max(axis=0), np.maximum(np.ptp(front, axis=0), 0.25))

    def criteria(self, scored: Scored) -> Floats:
        return np.ascontiguousarray(((self.best - _wishes(self.goals, scored, self.reached)) / self.extent).T)


def _wishes(goals: Goals, scored: Scored, reached: bool) -> Floats:
    """What to trade off. Out of reach, that is each target; within it, the joint chance and the rest."""
    unbounded, bounded = scored.merits[:, goals.unbounded], scored.merits[:, ~goals.unbounded]
    if not reached:
        return np.column_stack((np.minimum(bounded, 0.1 * bounded), unbounded))
    if not bounded.shape[1]:
        return unbounded
    log_chance = -np.logaddexp(0, -1.7 * bounded).sum(axis=1)  # Φ(z) ≈ 1/(1 + exp(−1.7 z))
    return np.column_stack((unbounded, log_chance))


def _weightings(criteria: int, count: int, balanced_first: bool) -> Iterator[Floats]:
    """Each criterion alone, all alike, and then an even spread between (Roberts' additive sequence)."""
    alone, alike = list(np.eye(criteria)), [np.full(criteria, 1 / criteria)]
    steps = np.sqrt([5, 2, 3])[: criteria - 1] / 2
    cuts = np.sort(np.arange(1, count)[:, None] * (steps + 0.5) % 1, axis=1)
    between = np.diff(cuts, axis=1, prepend=0, append=1)
    yield from [*(alike + alone if balanced_first else alone + alike), *between][:count]


def _regret(criteria: Floats, weights: Floats) -> Floats:
    """The augmented Chebyshev distance from the ideal, which can single out any point of a front."""
    return (criteria * weights[:, None]).max(axis=0) + 0.02 * criteria.sum(axis=0)  # type: ignore[no-any-return]


def _simplified(pick: Scored, others: list[Scored], compared: int, judge: _Judge, weights: Floats) -> Scored:
    """Drops elements and resets process numbers, one at a time, for as long as the trial gains by it."""
    goals = judge.goals
    taken = [_places(goals.space, other.trials)[:compared] for other in others]
    while len(trials := goals.plainer(pick.trials[0])):
        options = Scored.joined([pick, goals.score(trials)])
        allowed = (options.violation == 0) & (options.met >= pick.met).all(axis=1)
        allowed &= _apart_from_all(_places(goals.space, options.trials)[:compared], taken)
        best = np.where(allowed, _regret(judge.criteria(options), weights), np.inf).argmin()
        if best == 0:
            break
        pick = options.take(np.array([best]))
    return pick


def _apart_from_all(places: Floats, taken: list[Floats]) -> Flags:
    others = np.reshape(taken, (len(taken), len(places), 1))
    return (np.abs(places - others) >= 1).any(axis=1).all(axis=0)  # type: ignore[no-any-return]


def _places(space: Space, trials: Floats) -> Floats:
    """Coordinates[variables, trials] in which a useful difference is 1."""
    return np.array(
        [_place(variable, values) for variable, values in zip(space.variables, trials.T, strict=True)]
    )


def _place(variable: Variable, values: Floats) -> Floats:
    levels = variable.levels
    if variable.kind == "choice" or len(levels) == 1:
        return values
    if variable.kind == "number":
        return levels.searchsorted(values) / (_SHARE_APART * len(levels))
    lowest, highest = np.sqrt(levels[[0, -1]] + _TRACE_WT_PCT)
    return np.sqrt(values + _TRACE_WT_PCT) / min(_ROOT_WT_PCT_APART, 2 * _SHARE_APART * (highest - lowest))  # type: ignore[no-any-return]
