"""The default network's inputs: what a node's response spectrum and response power over time are like.

The base estimate is the k/2-th moment of that power. Each line is weighted by f^(2/k), as in the
single-moment method of Lutes and Larsen (1990), so that the moment follows the rate of cycles too.
A released feature never changes its meaning, nor do the bands, lines and counts that it is made of.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Floats, Ints
from models.fatigue import spectral
from models.fatigue.envelope import POWER_ORDERS, power_moments
from models.fatigue.load import COUNTED_EXPONENTS, LEVEL_RATIO, Load, RecordLines, low_pass

_SHAPE_ORDERS = np.array([0.25, 0.5, 0.75, 1.5])
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class Envelope:
    """A response's power over time, at one resolution."""

    log_norms: Floats
    """ln⟨P^q⟩/2q, as [node, order]: each is the logarithm of an amplitude over the rms."""
    gaussian_variance: Floats

    def log_norm(self, k: float) -> Floats:
        """At q = k/2."""
        weights = [np.interp(np.log(k / 2), np.log(POWER_ORDERS), one) for one in np.eye(len(POWER_ORDERS))]
        return self.log_norms @ np.array(weights)

    @property
    def log_square_norm(self) -> Floats:
        return self.log_norms[:, 1]

    @property
    def mean_square(self) -> Floats:
        return np.exp(4 * self.log_square_norm)

    @property
    def kurtosis(self) -> Floats:
        """∬M_yy/m₀² = 3⟨P²⟩, less what the bands of steady noise would fluctuate by."""
        return 3 * self.mean_square / (1 + self.gaussian_variance)


@dataclass(frozen=True)
class Responses:
    """The responses of some nodes to a load. Bandwidths and rates are per record, not per second."""

    load: Load
    lines: RecordLines
    power_gain: Floats
    """|H|² as [node, line], with no row that lets nothing through."""
    k: float

    @cached_property
    def _tilt(self) -> Floats:
        tilt: Floats = self.lines.harmonic ** (2 / self.k)
        return tilt

    @cached_property
    def _tilted_power(self) -> Floats:
        tilted: Floats = self.lines.power[0] * self._tilt
        return tilted

    @cached_property
    def _sums(self) -> dict[str, Floats]:
        """Sums over the lines, in one matrix product for each power of |H|."""
        lines, tilted = self.lines, self._tilted_power
        smooth = lines.smooth_power * self._tilt
        of_square = {
            "tilted": tilted,
            "tilted_frequency": tilted * lines.harmonic,
            "smooth": smooth * lines.width,
            **{f"m{n:g}": lines.power[0] * lines.harmonic**n for n in (*spectral.ORDERS, *_SHAPE_ORDERS)},
        }
        of_fourth = {"smooth²": smooth**2 * lines.width, "tilted²": lines.squared_power * self._tilt**2}
        sums = {}
        for gain, weights in ((self.power_gain, of_square), (self.power_gain**2, of_fourth)):
            sums |= dict(zip(weights, (gain @ np.array(list(weights.values())).T).T, strict=True))
        return sums

    @cached_property
    def _magnitude(self) -> Floats:
        return np.sqrt(self.power_gain)

    @cached_property
    def moments(self) -> Floats:
        return np.stack([self._sums[f"m{order}"] for order in spectral.ORDERS], axis=-1)

    @cached_property
    def spectra(self) -> spectral.Moments:
        return spectral.Moments.of(self.moments)

    @cached_property
    def log_dirlik(self) -> Floats:
        return np.log(spectral.single_cycle_amplitude(self.moments[:, None], np.ones(1), self.k))

    @cached_property
    def bandwidth(self) -> Floats:
        """(∫G)²/∫G² under the smoothed load: the inverse of the time for which the structure rings."""
        return self._sums["smooth"] ** 2 / self._sums["smooth²"]

    @cached_property
    def harmonics(self) -> Floats:
        """How many harmonics of the record the response is effectively made of; one for a tone."""
        return self._sums["tilted"] ** 2 / self._sums["tilted²"]

    @cached_property
    def _level(self) -> Floats:
        return np.log(self.bandwidth) / np.log(LEVEL_RATIO)

    def spacing(self, offset: int) -> Ints:
        """For each node, the band spacing nearest to its bandwidth, or that many levels from it."""
        level = np.clip(np.rint(self._level).astype(np.int64) + offset, 1, len(self.load.spacings))
        spacing: Ints = LEVEL_RATIO**level
        return spacing

    def _envelope(self, offset: int, line_power: Floats) -> Envelope:
        spacing = self.spacing(offset)
        moments, variance = np.empty((len(spacing), len(POWER_ORDERS))), np.empty(len(spacing))
        for each in np.unique(spacing).tolist():
            nodes = np.flatnonzero(spacing == each)
            moments[nodes], variance[nodes] = power_moments(
                self.load.level(each), self.lines.harmonic, line_power, self.power_gain, nodes
            )
        return Envelope(np.log(moments) / (2 * POWER_ORDERS), variance)

    @cached_property
    def matched(self) -> Envelope:
        return self._envelope(0, self._tilted_power)

    @cached_property
    def untilted(self) -> Envelope:
        return self._envelope(0, self.lines.power[0])

    @cached_property
    def _log_single_moment(self) -> Floats:
        return np.log(2 * self._sums["tilted"]) / 2

    @cached_property
    def log_base(self) -> Floats:
        """ln (Σ n·s^k)^(1/k), were the amplitude of each cycle √(2P)."""
        return self._log_single_moment + self.matched.log_norm(self.k)

    def alpha(self, order: float) -> Floats:
        return self._sums[f"m{order:g}"] / np.sqrt(self._sums["m0"] * self._sums[f"m{2 * order:g}"])

    def spectrum_features(self) -> dict[str, Floats]:
        sums = self._sums
        coherent = self._magnitude @ (np.sqrt(self.lines.smooth_power * self._tilt) * self.lines.width)
        return {
            "log_sn_exponent": np.full(len(self.power_gain), np.log(self.k)),
            **{f"alpha_{order:g}": self.alpha(order) for order in (0.25, 0.75, 1, 2)},
            "log_dirlik_over_single_moment": self.log_dirlik - self._log_single_moment,
            "log_relative_bandwidth": np.log(self.bandwidth * sums["tilted"] / sums["tilted_frequency"]),
            "log_shock_bandwidth_ratio": np.log(coherent**2 / sums["smooth"] / self.bandwidth),
            "log_harmonics_per_bandwidth": np.log(self.harmonics / self.bandwidth),
            "inverse_root_harmonics": self.harmonics**-0.5,
            "inverse_root_bandwidth": self.bandwidth**-0.5,
            "level_mismatch": self._level - np.rint(self._level),
        }

    def envelope_features(self) -> dict[str, Floats]:
        matched, norms = self.matched, self.matched.log_norms
        features = {
            "log_norm_k": matched.log_norm(self.k),
            "log_norm_3": norms[:, 0],
            "log_norm_4": norms[:, 1],
            "log_norm_8": norms[:, 3],
            "log_norm_12_over_8": norms[:, 4] - norms[:, 3],
            "gaussian_variance": matched.gaussian_variance,
        }
        for name, other in (
            ("slower", self._envelope(-1, self._tilted_power)),
            ("faster", self._envelope(1, self._tilted_power)),
            ("untilted", self.untilted),
        ):
            features[f"{name}_log_norm_k"] = other.log_norm(self.k) - features["log_norm_k"]
            features[f"{name}_log_norm_4"] = other.log_square_norm - matched.log_square_norm
            features[f"{name}_gaussian_variance"] = other.gaussian_variance
        return features

    def count_features(self, counted: "CountedResponses") -> dict[str, Floats]:
        """Powers say nothing of a wave's shape. The counts of the low-passed loads most like a node's do."""
        overlap = self._magnitude @ (counted.gain * self._tilted_power).T
        energy = np.maximum(counted.gain**2 @ self._tilted_power, 1e-300)
        likeness = np.minimum(overlap / np.sqrt(np.outer(self._sums["tilted"], energy)), 1)
        weights = ((1.002 - likeness.max(axis=1, keepdims=True)) / (1.002 - likeness)) ** 6
        weights = np.maximum(weights - _LEAST_WEIGHT, 0) * (likeness > 0)
        weights /= weights.sum(axis=1, keepdims=True)
        used = np.flatnonzero(weights.any(axis=0))
        weights, (log_count, miss, log_norm, alpha) = weights[:, used], counted.facts(used)
        log_fitted_gain = np.log(np.maximum(overlap[:, used] / energy[used], 1e-300))
        log_scaled_count = (weights * (log_count + log_fitted_gain)).sum(axis=1)
        return {
            "count_likeness": likeness.max(axis=1),
            "count_distance": np.sqrt(1.001 - likeness.max(axis=1)),
            "count_log_over_base": weights @ miss,
            "count_log_norm_k": weights @ (miss + log_norm) - self.matched.log_norm(self.k),
            "count_alpha_0.75": weights @ alpha - self.alpha(0.75),
            "count_log_scaled_over_base": np.clip(log_scaled_count - self.log_base, -2, 1),
        }

    def features(self, counted: "CountedResponses") -> dict[str, Floats]:
        return self.spectrum_features() | self.envelope_features() | self.count_features(counted)


class CountedResponses:
    """The load under a low-pass filter at each octave, where the exact count is known."""

    def __init__(self, load: Load, lines: RecordLines, k: float) -> None:
        self._load, self._lines, self._k = load, lines, k
        self.gain = low_pass(lines.harmonic, np.array(load.cutoffs, float)[:, None])
        self._facts = np.full((4, len(self.gain)), np.nan)

    def facts(self, rows: Ints) -> Floats:
        """ln of the count and of its ratio to the base estimate, the envelope's norm, and α₀.₇₅."""
        new = rows[np.isnan(self._facts[0, rows])]
        if len(new):
            responses = Responses(self._load, self._lines, self.gain[new] ** 2, self._k)
            counts = np.log([self._load.counted(self._load.cutoffs[row]) for row in new])
            log_count = np.array([np.interp(-1 / self._k, -1 / COUNTED_EXPONENTS, each) for each in counts])
            log_norm = responses.matched.log_norm(self._k)
            self._facts[:, new] = log_count, log_count - responses.log_base, log_norm, responses.alpha(0.75)
        return self._facts[:, rows]
