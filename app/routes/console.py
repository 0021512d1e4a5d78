"""The console's page and files."""

from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

_FOLDER = Path(__file__).parent.parent / "console"
# Plotly styles its plots inline and exports them through blob and data images.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'"
)


def add_routes(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_FOLDER / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.get("/console/plotly.min.js", include_in_schema=False)
    async def plotly() -> FileResponse:
        package = find_spec("plotly")
        assert package is not None
        return FileResponse(Path(str(package.origin)).parent / "package_data" / "plotly.min.js")

    app.mount("/console", StaticFiles(directory=_FOLDER))
