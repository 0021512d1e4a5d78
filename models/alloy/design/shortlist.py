"""From thousands of trials to a few that are each worth a melt."""

from dataclasses import dataclass

import moocore
import numpy as np

from models.alloy.design.goals import Goals, Scored
from models.alloy.design.space import Space, Variable
from models.arrays import Flags, Floats

# Amounts differ usefully when their square roots are this far apart, after adding half the element's typical
# amount so that a trace counts for little: 0 and 0.4 wt% Zr, 0 and 0.7 wt% Y, 10 and 12.5 wt% Gd.
_ROOT_WT_PCT_APART = 0.3
# For process numbers, this share of the levels is enough; in a narrow range of an element, twice that.
_SHARE_APART = 0.25
# So many times for each candidate, a trial is passed over that differs only by an element that does nothing.
_PASSES = 2
_PULL = 0.3


def shortlist(goals: Goals, inside: Scored, count: int) -> Scored:
    """Up to `count` trials that differ usefully. If any meets every target, all of them do.

    Each is the best left for one weighting of the criteria, so that together they span the trade-off.
    """
    pool = inside.take(inside.reached) if inside.reached.any() else inside
    picker = _Picker(_Judge.of(goals, pool), pool)
    for weights in picker.judge.weightings(count):
        picker.pick(weights)
    return Scored.joined(picker.picks)


class _Picker:
    """Compositions differ for as long as such trials last; then a different process will do."""

    def __init__(self, judge: "_Judge", pool: Scored) -> None:
        self.judge, self._pool, self._space = judge, pool, judge.goals.space
        self._criteria, self._places = judge.criteria(pool), _places(self._space, pool.trials)
        self._new_alloy, self._new_recipe = np.ones((2, len(pool)), bool)
        self.picks: list[Scored] = []

    def pick(self, weights: Floats) -> None:
        regret = _regret(self._criteria, weights)
        for passes in range(_PASSES + 1):
            by_alloy = self._new_alloy.any()
            open_rows = self._new_alloy if by_alloy else self._new_recipe
            if not open_rows.any():
                return
            row = np.where(open_rows, regret, np.inf).argmin(0, keepdims=True)
            compared = len(self._space.elements if by_alloy else self._space.variables)
            pick, padded = self._simplified(self._pool.take(row), compared, weights)
            apart = np.abs(self._places - _places(self._space, pick.trials)) >= 1
            self._new_alloy &= apart[: len(self._space.elements)].any(axis=0)
            self._new_alloy[row] = False
            if not padded or passes == _PASSES:
                self._new_recipe &= apart.any(axis=0)
                self._new_recipe[row] = False
                self.picks.append(pick)
                return

    def _simplified(self, pick: Scored, compared: int, weights: Floats) -> tuple[Scored, bool]:
        """Drops elements and resets process numbers, one at a time, for as long as the trial gains by it.

        Also says whether an element stayed only to keep the trial apart from an earlier pick.
        """
        goals = self.judge.goals
        while len(trials := goals.plainer(pick.trials[0])):
            options = Scored.joined([pick, goals.score(trials)])
            allowed = (options.violation == 0) & (options.met >= pick.met).all(axis=1)
            regret = np.where(allowed, _regret(self.judge.criteria(options), weights), np.inf)
            best = np.where(self._apart(options.trials, compared), regret, np.inf).argmin(0, keepdims=True)
            if best == 0:
                amounts = self._space.amounts(options.trials)
                return pick, bool((amounts[regret.argmin()] != amounts[0]).any())
            pick = options.take(best)
        return pick, False

    def _apart(self, trials: Floats, compared: int) -> Flags:
        """Whether each trial differs from every pick in one of the first `compared` variables."""
        places = _places(self._space, np.concatenate([trials, *(pick.trials for pick in self.picks)]))
        new, taken = places[:compared, : len(trials), None], places[:compared, None, len(trials) :]
        return np.asarray(np.abs(new - taken).max(axis=0).min(axis=1, initial=1) >= 1)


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

    def weightings(self, count: int) -> Floats:
        """The anchor, each criterion alone, and an even spread between; all drawn towards the anchor.

        Within reach the anchor is what is to be maximised or minimised, since safety alone is no design.
        """
        size = len(self.best)
        anchor = np.ones(size)
        if self.reached and 0 < self.goals.unbounded.sum() < size:
            anchor[-1] = 0
        anchor /= anchor.sum()
        cuts = np.sort(np.arange(1, count)[:, None] * np.sqrt([2, 3, 5])[: size - 1] % 1, axis=1)
        spread = np.vstack((anchor, np.eye(size), np.diff(cuts, axis=1, prepend=0, append=1)))[:count]
        return spread + _PULL * (anchor - spread)


def _wishes(goals: Goals, scored: Scored, reached: bool) -> Floats:
    """What to trade off. Out of reach, that is each target; within it, the joint chance and the rest."""
    unbounded, bounded = scored.merits[:, goals.unbounded], scored.merits[:, ~goals.unbounded]
    if not reached:
        return np.column_stack((np.minimum(bounded, 0.1 * bounded), unbounded))
    if not bounded.shape[1]:
        return unbounded
    log_chance = -np.logaddexp(0, -1.7 * bounded).sum(axis=1)  # Φ(z) ≈ 1/(1 + exp(−1.7 z))
    return np.column_stack((unbounded, log_chance))


def _regret(criteria: Floats, weights: Floats) -> Floats:
    """The augmented Chebyshev distance from the ideal, which can single out any point of a front."""
    return np.asarray((criteria * weights[:, None]).max(axis=0) + 0.02 * criteria.sum(axis=0))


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
    lowest, highest = np.sqrt(levels[[0, -1]] + variable.typical / 2)
    apart = min(_ROOT_WT_PCT_APART, 2 * _SHARE_APART * (highest - lowest))
    return np.sqrt(values + variable.typical / 2) / apart
