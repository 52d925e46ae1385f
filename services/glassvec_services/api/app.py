"""The application: routes under /v1, and the page at /."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from glassvec_services.api import highlight, judging, probes, standing, terms, texts
from glassvec_services.api.access import Access, Gate
from glassvec_services.api.context import Context
from glassvec_services.api.errors import RESPONSES, handle_errors

ROUTERS = [terms.router, texts.router, highlight.router, judging.router, standing.router]
"""A route that changes anything depends on `access.may_write`."""


def create_app(context: Context, access: Access, endpoint: probes.Probes | None = None) -> FastAPI:
    app = FastAPI(
        title="glassvec",
        version=version("glassvec"),
        description="A readable semantic model of PubMed. Data courtesy of the U.S. National Library of Medicine.",
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # FastAPI's own pages load scripts from other hosts.
        redoc_url=None,
    )
    app.state.context, app.state.access, app.state.probes = context, access, endpoint or probes.Probes()
    for router in ROUTERS:
        app.include_router(router, prefix="/v1", responses=RESPONSES)
    app.include_router(probes.router)
    # As the last resort: a mount would match every path, and hide that a route takes another method.
    app.router.default = StaticFiles(directory=Path(__file__).parent / "static", html=True)
    handle_errors(app)
    app.add_middleware(Gate, access=access)
    app.add_middleware(probes.Timer)
    return app
