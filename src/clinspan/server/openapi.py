"""Describe routes in OpenAPI from the msgspec shapes that they really decode and encode."""

from typing import Any

import msgspec
from fastapi import FastAPI

from clinspan.server import shapes

_PLACE = "#/components/schemas/{name}"
_SHAPES = (
    *(shapes.Note, shapes.NoteRequest, shapes.BatchRequest),
    *(shapes.TaggedNote, shapes.Failure, shapes.TaggedBatch, shapes.ServedModel, shapes.Health, shapes.Problem),
)
_REFUSALS = {400: "The Host header is not one of the server's names.", 401: "The token is missing or wrong."}
_BODY_REFUSALS = {
    403: "A page of another origin posted it.",
    408: "The body came too slowly.",
    413: "The body is past `max_body_bytes` of `/model`.",
    422: "The body is not JSON of this shape.",
    503: "The server is busy. Try again after `Retry-After` seconds.",
}


def operation(answer: type, request: type | None = None, example: object = None) -> dict[str, Any]:
    """The arguments for a route's decorator."""
    refusals = _REFUSALS | (_BODY_REFUSALS if request else {})
    responses = {status: {"description": cause, **_json(shapes.Problem)} for status, cause in refusals.items()}
    body = {"requestBody": {"required": True, **_json(request, example=example)}} if request else None
    return {"responses": {200: {"description": "Done.", **_json(answer)}, **responses}, "openapi_extra": body}


def add_shapes(app: FastAPI) -> None:
    _, schemas = msgspec.json.schema_components(_SHAPES, ref_template=_PLACE)
    describe_routes = app.openapi

    def describe() -> dict[str, Any]:
        description = describe_routes()
        description.setdefault("components", {})["schemas"] = schemas
        return description

    app.openapi = describe  # type: ignore[method-assign]


def _json(shape: type, **more: object) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _PLACE.format(name=shape.__name__)}, **more}}}
