"""What every route shares: the host, the rules for request bodies, and the encoding of responses."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, model_validator

from seraph_conformance.seraph_host.reference.host import SeraphHost

DEEPEST_BODY = 32

Json = dict[str, Any]
Text = Annotated[str, Field(max_length=1024 * 1024)]


async def _host(request: Request) -> SeraphHost:
    host: SeraphHost = request.app.state.host
    return host


CurrentHost = Annotated[SeraphHost, Depends(_host)]


class AsciiJSONResponse(JSONResponse):
    """A package's YAML can spell a lone surrogate, which only an escape can carry."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


class Body(BaseModel):
    """A request body. It holds nothing that could be stored but never sent back."""

    model_config = ConfigDict(strict=True)

    @model_validator(mode="before")
    @classmethod
    def _is_plain_json(cls, data: Any) -> Any:
        level = [data]
        for _ in range(DEEPEST_BODY):
            level = [child for value in level for child in _children(value)]
        if level:
            raise ValueError(f"the body is nested more than {DEEPEST_BODY} levels deep")
        try:
            json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
        except (TypeError, ValueError):
            raise ValueError("the body must be JSON, with finite numbers and valid Unicode") from None
        return data


class ErrorBody(BaseModel):
    """A sentence; or an object, for the approval gate and invalid drafts; or a list, for a malformed request."""

    detail: str | Json | list[Json]


def new_router(prefix: str, tag: str) -> APIRouter:
    refused = {"model": ErrorBody, "description": "Refused, or (409, `detail.type` is `approval_required`) paused."}
    unavailable = {"model": ErrorBody, "description": "The workspace is damaged or out of reach."}
    return APIRouter(prefix=prefix, tags=[tag], responses={"4XX": refused, 503: unavailable})


def _children(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
