"""The list of models and their cards."""

from typing import Annotated

from fastapi import FastAPI, Path
from pydantic import BaseModel

from app import listing
from app.service import Service
from models.tasks import TASK_NAMES, get_task


class Models(BaseModel):
    models: list[listing.Entry]


def add_routes(app: FastAPI, service: Service) -> None:
    first = service.tasks[0]

    @app.get("/v1/models", tags=["models"])
    def list_models() -> Models:
        """Every model, with the version that answers and any that is broken."""
        return Models(
            models=[entry for task in service.tasks for entry in listing.entries(service.catalog, task)]
        )

    @app.get("/v1/{task}/{model}", tags=["models"], response_model_exclude_none=True)
    async def model_card(
        task: Annotated[str, Path(json_schema_extra={"enum": [*TASK_NAMES], "example": first.name})],
        model: Annotated[
            str, Path(description="NAME or NAME@VERSION", json_schema_extra={"example": first.shipped})
        ],
    ) -> listing.ModelCard:
        """A model's data, domain, held-out errors and limits."""
        return listing.card(*await service.load(get_task(task), model))
