"""The route that says where things stand."""

from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter, Request

from glassvec.query.names import Metric
from glassvec_services.api import shapes
from glassvec_services.api.context import Sources

router = APIRouter(tags=["status"])


@router.get("/status")
def status(request: Request, sources: Sources) -> shapes.Status:
    """The model, what its refresh changed, and how current it is. This answers with no model too."""
    served, stream = sources.models.served, sources.models.stream()
    return shapes.Status(
        model=served.model.summary if served else None,
        published=datetime.fromtimestamp(round(served.published), UTC) if served else None,
        articles=(stream.articles if stream else None) if sources.deployment else sources.articles.count(),
        stream=stream,
        metrics=list(get_args(Metric)),
        kinds=served.kinds if served else [],
        writes_need_token=request.app.state.access.needs_token(request.headers),
    )
