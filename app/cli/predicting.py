"""dogbone predict: the server's answers, from files and options."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from app import decoding, encoding
from app.cli import display, fields, parallel
from app.exchange import Target
from app.settings import read_settings
from models.answer import Answer
from models.catalog import Catalog
from models.errors import InputError, suggestion
from models.operation import Call, Task
from models.tables.output import write_whole
from models.tables.source import MAIN_FILE, ReadOptions
from models.tasks import get_task

_PREVIEW_ROWS = 20


def predict(task_name: str, arguments: Sequence[str]) -> None:
    task = get_task(task_name)
    settings = read_settings()
    if not arguments or (arguments[0].startswith("-") and "--help" not in arguments):
        raise InputError(f"must follow the task; one of: {', '.join(_examples(task))}", "MODEL")
    reference, *rest = [task.shipped, *arguments] if arguments[0].startswith("-") else arguments
    target = _target(task, reference, Catalog(settings.model_dir))
    operation = target.operation

    def command(
        pairs: decoding.Pairs,
        file: Annotated[
            Path | None, typer.Argument(metavar="[FILE]", help="A lab's file, or a request as JSON")
        ] = None,
        out: Annotated[
            Path | None, typer.Option("-o", "--out", help="Write a .csv, .xlsx or .json file")
        ] = None,
        jobs: parallel.Jobs = 1,
        scheduler: parallel.Scheduler = None,
    ) -> None:
        paths = {name: Path(text) for name, text in pairs if name in operation.uploads}
        paths |= {MAIN_FILE: file} if file else {}
        out_format = _out_format(out, list(paths.values())) if out else "json"
        uploads = {name: fields.upload(path) for name, path in paths.items()}
        values, uploads = decoding.gather(
            operation, [pair for pair in pairs if pair[0] not in paths], uploads, settings
        )
        output = encoding.take_output_options(values)
        with display.progress() as progress, parallel.workers(scheduler, jobs):
            answer = target.answer(Call(values, uploads, settings, progress))
        media_type, content = encoding.encode(answer, output, out_format)
        if out:
            write_whole(out, content)
        if sys.stdout.isatty() and output == encoding.OutputOptions():
            _preview(answer)
        elif not out:
            sys.stdout.buffer.write(
                content + (b"\n" if media_type in ("application/json", "text/plain") else b"")
            )
            sys.stdout.flush()
        display.notes(answer.details.get("reading", {}), answer.warnings)

    options = [
        *fields.of_columns(
            getattr(target.loaded and target.loaded.model, "fields", operation.inputs)
            if operation.inputs
            else ()
        ),
        *fields.of_options(
            operation.options, encoding.OutputOptions, *([ReadOptions] if operation.uploads else [])
        ),
        *(
            fields.FieldOption(name, text, metavar="FILE")
            for name, text in operation.uploads.items()
            if name != MAIN_FILE
        ),
    ]
    summary = f"{operation.summary}.\n\nIn place of {reference}: {', '.join(_examples(task))}."
    fields.run(command, f"dogbone predict {task.name} {reference}", summary, options, rest)


def _examples(task: Task) -> list[str]:
    """As in the routes: MODEL/OPERATION, or the operation alone where it needs no model."""
    others = [
        f"MODEL/{operation.name}" if operation.needs_model else operation.name
        for operation in task.operations[1:]
    ]
    return [f"a model's name ({task.shipped})", *others]


def _target(task: Task, reference: str, catalog: Catalog) -> Target:
    by_name = {operation.name: operation for operation in task.operations}
    if reference in by_name and not by_name[reference].needs_model:
        return Target(task.name, by_name[reference])
    model, _, name = reference.partition("/")
    if name and name not in by_name:
        raise InputError(f"{task.name} has no operation {name!r}; {suggestion(name, by_name)}", "MODEL")
    operation = by_name[name] if name else task.operations[0]
    return (
        Target(task.name, operation, *catalog.get(task, model))
        if operation.needs_model
        else Target(task.name, operation)
    )


def _out_format(out: Path, inputs: Sequence[Path]) -> encoding.Format:
    if out.exists() and any(out.samefile(path) for path in inputs):
        raise InputError("is an input file, which would be lost", "--out")
    for name in encoding.MEDIA_TYPES:
        if out.suffix.lower() == f".{name}":
            return name
    raise InputError(f"must end in .csv, .xlsx or .json, got {out.name!r}", "--out")


def _preview(answer: Answer) -> None:
    """The first rows of each table, and the single values beside them."""
    if "model" in answer.details:
        display.say(f"Model: {encoding.model_text(answer.details['model'])}")
    for name, value in answer.details.items():
        if isinstance(value, str | int | float) and value != "":
            display.say(f"{name}: {display.plain(value)}")
    for title, table in {answer.table_key: answer.columns, **encoding.inner_tables(answer)}.items():
        shown = {
            name: np.asarray(cells[:_PREVIEW_ROWS]).tolist() for name, cells in table.items() if len(cells)
        }
        rows = max(map(len, table.values()), default=0)
        display.table(
            title,
            shown,
            f"{_PREVIEW_ROWS} of {rows:,} rows; -o FILE takes them all." if rows > _PREVIEW_ROWS else "",
        )
