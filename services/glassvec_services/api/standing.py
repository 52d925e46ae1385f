"""The route that says where things stand."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter, Request

from glassvec.query.names import Metric
from glassvec_services.api import shapes
from glassvec_services.api.context import Sources
from glassvec_services.service import PASSING

router = APIRouter(tags=["status"])


@router.get("/status")
def status(request: Request, sources: Sources) -> shapes.Status:
    """The model, what its refresh changed, and how current it is. This answers with no model too."""
    served, articles, stream = sources.models.served, None, None
    with suppress(*PASSING):
        articles, stream = sources.articles.count(), sources.models.stream()
    return shapes.Status(
        model=served.model.summary if served else None,
        published=datetime.fromtimestamp(round(served.published), UTC) if served else None,
        articles=articles,
        stream=stream,
        metrics=list(get_args(Metric)),
        kinds=served.kinds if served else [],
        writes_need_token=request.app.state.access.needs_token(request.headers),
    )
