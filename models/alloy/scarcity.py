"""Which of a row's inputs few training rows back."""

from collections.abc import Sequence

import numpy as np

from models.alloy.elements import ATOMIC_MASS, TRACE_WT_PCT
from models.alloy.parameters import Parameters
from models.arrays import Floats, Ints
from models.compiled import compiled
from models.manifest import Input

_ANY = 1e300


class Scarcity:
    def __init__(self, inputs: Sequence[Input], parameters: Parameters) -> None:
        few = parameters.scarce_below_rows
        # Each case is an input's column, the values that it covers (NaN for a blank), a name and a count.
        cases: list[tuple[int, float, float, str, int]] = []
        for column, known in enumerate(inputs):
            counts = parameters.choice_rows.get(known.name)
            if counts:
                labels = known.choices or ["false", "true"]
                for code, (label, rows) in enumerate(zip(labels, counts, strict=True)):
                    cases.append((column, code, code, f"{known.name}={label}", rows))
            else:
                least = np.nextafter(TRACE_WT_PCT, 1) if known.name in ATOMIC_MASS else -_ANY
                cases.append((column, least, _ANY, known.name, known.rows or 0))
            if known.name in parameters.blank_rows:
                rows = parameters.blank_rows[known.name]
                cases.append((column, np.nan, np.nan, f"{known.name} not recorded", rows))
        cases = [case for case in cases if case[4] < few]
        self._names = [case[3] for case in cases]
        self._rows = [case[4] for case in cases]
        self._bounds = np.array([case[:3] for case in cases], float).reshape(-1, 3)

    def describe(self, x: Floats) -> tuple[list[str], list[str]]:
        """For each row the names of its scarce inputs, and a warning if there are any."""
        texts = ["none"] * len(x)
        hits = _hits(x, self._bounds).tolist()
        if not hits:
            return texts, []
        for row, case in hits:
            texts[row] = self._names[case] if texts[row] == "none" else f"{texts[row]}, {self._names[case]}"
        cases = sorted({case for _, case in hits})
        counts = ", ".join(f"{self._names[case]} (rows: {self._rows[case]})" for case in cases)
        return texts, [f"Little training data backs {counts}."]


@compiled()
def _hits(x: Floats, bounds: Floats) -> Ints:
    """The pairs of a row and a case that it falls under."""
    hit = np.empty((len(x), len(bounds)), np.bool_)
    for row in range(len(x)):
        for case in range(len(bounds)):
            value, least, most = x[row, int(bounds[case, 0])], bounds[case, 1], bounds[case, 2]
            hit[row, case] = least <= value <= most or (np.isnan(value) and np.isnan(least))
    pairs = np.empty((hit.sum(), 2), np.int64)
    count = 0
    for row in range(len(x)):
        for case in range(len(bounds)):
            if hit[row, case]:
                pairs[count, 0], pairs[count, 1] = row, case
                count += 1
    return pairs
