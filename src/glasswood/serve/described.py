"""Routes whose shapes, which msgspec checks, also appear in the OpenAPI document."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

import msgspec
from fastapi import FastAPI

from glasswood.serve import shapes
from glasswood.serve.exchange import JSON, answer

_REFERENCE = "#/components/schemas/{name}"
_TOKEN = {"token": {"type": "http", "scheme": "bearer"}}

Handler = Callable[..., Awaitable[Any]]


class Routes:
    def __init__(self, app: FastAPI) -> None:
        self._app, self._schemas = app, dict[str, Any]()

    def add(
        self,
        method: str,
        path: str,
        gives: Any,
        *,
        takes: Any = None,
        media_type: str = JSON,
        query: Any = None,
        guarded: bool = False,
    ) -> Callable[[Handler], None]:
        """A handler returns a value of the type `gives`, or None for an empty response."""
        extra: dict[str, Any] = {"security": [{"token": []}]} if guarded else {}
        if takes is not None:
            extra["requestBody"] = {"required": True, **self._content(media_type, takes)}
        if query is not None:
            self._content(JSON, query)
            fields = self._schemas[query.__name__]["properties"].items()
            extra["parameters"] = [{"in": "query", "name": name, "schema": schema} for name, schema in fields]
        status = 204 if gives is None else 200
        responses: dict[int | str, Any] = {
            status: {} if gives is None else self._content(JSON, gives),
            "4XX": {
                "description": "A bad request",
                **self._content("application/problem+json", shapes.Problem),
            },
        }

        def register(handler: Handler) -> None:
            @wraps(handler)
            async def respond(**arguments: Any) -> Any:
                return answer(await handler(**arguments))

            self._app.add_api_route(
                path,
                respond,
                methods=[method],
                status_code=status,
                response_model=None,
                responses=responses,
                openapi_extra=extra,
                operation_id=handler.__name__,
            )

        return register

    def publish(self) -> None:
        components = {"schemas": self._schemas, "securitySchemes": _TOKEN}
        self._app.openapi().setdefault("components", {}).update(components)

    def _content(self, media_type: str, shape: Any) -> dict[str, Any]:
        (schema,), named = msgspec.json.schema_components([shape], ref_template=_REFERENCE)
        self._schemas |= named
        return {"content": {media_type: {"schema": schema}}}
