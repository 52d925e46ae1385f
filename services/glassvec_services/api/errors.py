"""The one shape of every error, and which exception becomes which."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from glassvec.errors import GlassvecError, NoKnownTerms, UnknownTerm
from glassvec.query.article_vectors import NoVector
from glassvec.query.articles import NoArticle
from glassvec_services.servers import PASSING
from glassvec_services.troubles import log


class Problem(BaseModel):
    code: str = Field(description="For programs, as in `unknown_term`.")
    message: str = Field(description="For people.")
    suggestions: list[str] = Field(description="Terms to try instead.")


class Failure(BaseModel):
    error: Problem


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "The request cannot be answered. `error.code` says why."},
    503: {"model": Failure, "description": "There is no model yet, or Redis or Kafka is away. Try again."},
}


class Refusal(GlassvecError):
    """An error that names its own status and code."""

    def __init__(self, status: int, code: str, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.status, self.problem = status, Problem(code=code, message=message, suggestions=list(suggestions))

    def response(self) -> Response:
        headers = {503: {"Retry-After": "5"}, 401: {"WWW-Authenticate": "Bearer"}}.get(self.status)
        return Response(Failure(error=self.problem).model_dump_json(), self.status, headers, "application/json")


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, PASSING):  # Their messages name the servers' addresses.
        log.debug("A request failed: %s", error)
        return Refusal(503, "unavailable", "Redis or Kafka does not answer. Try again shortly.")
    match error:
        case Refusal():
            return error
        case UnknownTerm():
            return Refusal(404, "unknown_term", str(error), error.suggestions)
        case NoArticle():
            return Refusal(410 if error.reason == "deleted_pmid" else 404, error.reason, str(error))
        case NoVector():
            return Refusal(422, error.reason, str(error))
        case NoKnownTerms():
            return Refusal(422, "no_known_terms", str(error))
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}." for fault in error.errors()[:3])
            return Refusal(422, "invalid_request", " ".join(faults).encode(errors="replace").decode())
        case HTTPException():
            return Refusal(error.status_code, HTTPStatus(error.status_code).name.lower(), f"{error.detail}.")
        case GlassvecError():
            return Refusal(422, "invalid_request", str(error))
    log.error("A request failed.", exc_info=error)
    return Refusal(500, "internal_error", "This is a fault in glassvec. Its log has the details.")


def handle_errors(app: FastAPI) -> None:
    async def respond(_: Request, error: Exception) -> Response:
        response = as_refusal(error).response()
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    for kind in (GlassvecError, RequestValidationError, HTTPException, *PASSING, Exception):
        app.add_exception_handler(kind, respond)
