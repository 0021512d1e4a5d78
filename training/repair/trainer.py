"""dogbone train repair"""

from training.job import Job, Outcome, Trainer
from training.repair.cases import solved_cases, table_cases
from training.repair.options import RepairOptions
from training.repair.recipe import learn


def train(job: Job, options: RepairOptions) -> Outcome:
    return learn(job, options, (table_cases if job.sources else solved_cases)(job, options))


TRAINER = Trainer(
    "Compare regressors for the NSIF of a patched crack and keep the best. With no FILE, the cases come from "
    "the finite-element solver; a FILE has a row for each repair, with its six inputs and nsif.",
    RepairOptions,
    train,
)
