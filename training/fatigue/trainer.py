"""Trains the fatigue network on simulated loads, and calibrates its interval on their rainflow counts."""

from dataclasses import replace

import numpy as np
import pydantic

from models.errors import InputError
from models.fatigue.model import CORRECTION, SPREAD, Method, Parameters
from models.options import Count, Options
from training.job import Job, Outcome, Trainer

_LOADS = {"default": 12_000, "paper": 1_000}
# Measured loads stray from any simulated family, so the 90% interval is cut to hold more of the simulated.
_CALIBRATION_LEVEL = 0.93


class TrainingOptions(Options):
    loads: Count | None = pydantic.Field(
        None,
        ge=40,
        le=200_000,
        description="Simulated loads to count, each through a dozen structures  [default: 12,000; for the "
        "paper's recipe, where they only set the interval, 1,000]",
    )
    samples: Count = pydantic.Field(
        65_000, ge=130, le=2_000_000, description="The paper's recipe: switching loads to label, split 10:2:1"
    )


def train(job: Job, options: TrainingOptions) -> Outcome:
    if job.sources:
        raise InputError(
            "fatigue trains on simulated loads alone, so that measured ones can judge it", "FILE"
        )
    from training.evaluation import conformal_quantile, grouped_split
    from training.export import export
    from training.fatigue import card, examples, recipes

    method: Method = "envelope" if job.recipe == "default" else "nsm_moments"
    simulated = examples.simulate(options.loads or _LOADS[job.recipe], method, job.seed, job.progress)
    usable = simulated[simulated.inside(examples.DOMAIN)]
    training, held_out = (usable[rows] for rows in grouped_split(usable.load, 0.16, job.seed))
    calibration, test = (held_out[rows] for rows in grouped_split(held_out.load, 0.5, job.seed))
    if method == "envelope":
        fitted = recipes.fit_to_rainflow(training, job.seed, job.progress)
    else:
        fitted = recipes.fit_to_dirlik(options.samples, job.seed, job.progress)
    low, high = fitted.x.min(axis=0), fitted.x.max(axis=0)
    training, calibration, test = (
        replace(each, x=each.x.clip(low, high)) for each in (training, calibration, test)
    )
    estimators = {
        CORRECTION: fitted.correction,
        SPREAD: recipes.fit_spread(training, fitted.correction, job.seed),
    }
    predictors = {name: export(estimator) for name, estimator in estimators.items()}
    miss = np.abs(predictors[CORRECTION].predict(calibration.x) - calibration.log_correction)
    spread = np.exp(predictors[SPREAD].predict(calibration.x))
    gaussian = usable[usable.stationary]
    parameters = Parameters(
        method=method,
        features=usable.names,
        feature_ranges=list(zip(low.tolist(), high.tolist(), strict=True)),
        spread_factor=conformal_quantile(miss / spread, _CALIBRATION_LEVEL),
        dirlik_half_interval=conformal_quantile(np.abs(gaussian.log_rainflow - gaussian.log_dirlik)),
        domain=examples.DOMAIN,
    )
    correction = predictors[CORRECTION].predict(test.x)
    half_interval = parameters.spread_factor * np.exp(predictors[SPREAD].predict(test.x))
    return Outcome(
        card.describe(parameters, usable, len(simulated.load) - len(usable.load)),
        parameters.model_dump(mode="json"),
        predictors,
        card.PROBES,
        [*fitted.held_out, card.held_out(test, correction, half_interval)],
        [*fitted.exhibits, *card.exhibits(test, predictors[CORRECTION], half_interval, job.seed)],
        estimators=estimators,
    )


TRAINER = Trainer("The network that turns a spectral estimate into rainflow's answer", TrainingOptions, train)
