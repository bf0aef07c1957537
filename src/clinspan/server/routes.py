"""The routes that programs call. Their docstrings are shown in the API's docs."""

from collections.abc import Sequence

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.params import Depends

from clinspan.document import Document, FailedNote
from clinspan.errors import InputError
from clinspan.server import shapes
from clinspan.server.intake import Intake
from clinspan.server.openapi import operation
from clinspan.server.parsing import parse_batch, parse_note
from clinspan.server.service import Service

_NOTE = {"id": "n1", "text": "No chest pain. Began zorvatinib.", "force": [{"term": "zorvatinib", "label": "drug"}]}
_BATCH = {"notes": [{"id": "n1", "text": "No chest pain."}, {"id": "n2", "text": "否认高血压。"}]}


def api_routes(service: Service, intake: Intake, token_check: Sequence[Depends]) -> APIRouter:
    router = APIRouter(generate_unique_id_function=lambda route: route.name)

    def tag_one(body: bytes) -> Response:
        note, lists = parse_note(body)
        (result,) = service.tag([note], lists)
        if isinstance(result, FailedNote):
            raise InputError(f"The note cannot be tagged: {result.cause}")
        return _json(_shown(result))

    def tag_many(body: bytes) -> Response:
        results = service.tag(*parse_batch(body))
        return _json(shapes.TaggedBatch(list(map(_shown, results)), sum(isinstance(r, FailedNote) for r in results)))

    @router.post("/tag", dependencies=token_check, **operation(shapes.TaggedNote, shapes.NoteRequest, _NOTE))
    async def tag(request: Request) -> Response:
        """Find the entities in one note. Offsets count code points, so an emoji is 1 here and 2 in JavaScript."""
        return await intake.run(request, tag_one)

    @router.post("/tag/batch", dependencies=token_check, **operation(shapes.TaggedBatch, shapes.BatchRequest, _BATCH))
    async def tag_batch(request: Request) -> Response:
        """Find the entities in many notes. A bad note fails alone, and keeps its place."""
        return await intake.run(request, tag_many)

    @router.get("/model", dependencies=token_check, **operation(shapes.ServedModel))
    async def model() -> Response:
        """The models, labels and lists in use."""
        return _json(service.description)

    @router.get("/health", **operation(shapes.Health))
    async def health() -> Response:
        """Answers once the models are loaded. It needs no token, and is not refused when the server is busy."""
        return _json(shapes.Health("ok"))

    return router


def _shown(result: Document | FailedNote) -> shapes.TaggedNote | shapes.Failure:
    if isinstance(result, FailedNote):
        return shapes.Failure(result.id, result.cause)
    return shapes.TaggedNote(result.id, result.text, result.meta, result.entities)


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
