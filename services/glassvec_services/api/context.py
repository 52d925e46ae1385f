"""What routes are given. A route takes `Sources` or `Current` as an argument's type."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from glassvec.deployment import Deployment
from glassvec.query.articles import Articles
from glassvec_services.api.models import Models, Served


@dataclass(frozen=True)
class Context:
    models: Models
    articles: Articles
    deployment: Deployment | None = None
    """The running service, unless a folder is served."""
    folder: Path | None = None


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _served(request: Request) -> Served:
    return (await _context(request)).models.current()


Sources = Annotated[Context, Depends(_context)]
Current = Annotated[Served, Depends(_served)]
"""One model for the whole request."""
