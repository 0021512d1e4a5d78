"""A route for each operation that a task declares."""

from dataclasses import dataclass

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from app import exchange
from app.service import Service
from models.operation import Operation, Task


def path(task: Task, operation: Operation) -> str:
    return f"/v1/{task.name}/{'{model}/' if operation.needs_model else ''}{operation.name}"


def methods(operation: Operation) -> list[str]:
    return ["POST", "GET"] if operation.name == "predict" else ["POST"]


@dataclass(frozen=True)
class _Endpoint:
    """Plain ASGI: FastAPI's own handling of parameters takes longer than predicting a row."""

    path: str
    service: Service
    task: Task
    operation: Operation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self  # As FastAPI's routes do; the metrics take its path.
        reference = scope["path_params"].get("model", "")
        response = await self.service.respond(
            exchange.handle, self.task, self.operation, reference, scope, receive
        )
        await response(scope, receive, send)


def add_routes(app: FastAPI, service: Service) -> None:
    offered = [(task, operation) for task in service.tasks for operation in task.operations]
    # Routes are tried in order, and only for `predict` do the microseconds count.
    for task, operation in sorted(offered, key=lambda pair: pair[1].name != "predict"):
        endpoint = _Endpoint(path(task, operation), service, task, operation)
        app.router.routes.append(Route(endpoint.path, endpoint, methods=methods(operation)))
