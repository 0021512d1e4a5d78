"""One target's contenders: tuned, weighed against each other and fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Floats
from training.alloy.contenders import Contender, Terms, predict
from training.evaluation import Split

_PICKS = 5


@dataclass(frozen=True)
class Member:
    label: str
    settings: Mapping[str, Any]
    weight: float
    terms: Terms


@dataclass(frozen=True)
class Blend:
    members: list[Member]
    """Every contender, also those of no weight."""
    out_of_fold: Floats

    @property
    def terms(self) -> Terms:
        return [
            (m.weight * factor, estimator) for m in self.members if m.weight for factor, estimator in m.terms
        ]


def fit_blend(
    contenders: Sequence[Contender],
    x: Floats,
    y: Floats,
    weights: Floats,
    folds: Sequence[Split],
    seed: int,
    may_hold_rows: bool,
) -> Blend:
    """A contender that would hold rows where it may not is still compared, but gets no weight."""
    settings, out_of_fold = zip(
        *(_tuned(each, x, y, weights, folds, seed) for each in contenders), strict=True
    )
    allowed = np.array([may_hold_rows or not each.holds_rows for each in contenders])
    shares = np.zeros(len(contenders))
    shares[allowed] = greedy_shares(np.array(out_of_fold)[allowed], y, weights)
    members = [
        Member(each.label, best, share, each.fit({**best, **each.final}, x, y, weights, seed))
        for each, best, share in zip(contenders, settings, shares.tolist(), strict=True)
    ]
    return Blend(members, shares @ np.array(out_of_fold))


def _tuned(
    contender: Contender, x: Floats, y: Floats, weights: Floats, folds: Sequence[Split], seed: int
) -> tuple[Mapping[str, Any], Floats]:
    predicted = np.empty((len(contender.grid), len(y)))
    for index, settings in enumerate(contender.grid):
        for train, held_out in folds:
            terms = contender.fit(settings, x[train], y[train], weights[train], seed)
            predicted[index, held_out] = predict(terms, x[held_out])
    best = int(np.argmin((predicted - y) ** 2 @ weights))
    return contender.grid[best], predicted[best]


def greedy_shares(predicted: Floats, y: Floats, weights: Floats) -> Floats:
    """Ensemble selection (Caruana et al. 2004): add, a few times over, whichever member helps most.

    Coarse shares overfit less than least squares would, and leave few members to run.
    """
    picks = np.zeros(len(predicted))
    for count in range(1, _PICKS + 1):
        with_each = (picks @ predicted + predicted) / count
        picks[np.argmin((with_each - y) ** 2 @ weights)] += 1
    return picks / _PICKS
