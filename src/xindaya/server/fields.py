"""Check a request's API key and its fields, and describe the fields for OpenAPI."""

import hmac
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
)
from starlette.requests import Request

from xindaya.core.errors import UsageError
from xindaya.server.bodies import MULTIPART, Upload, read_values
from xindaya.server.limits import LIMITS
from xindaya.server.replies import HTTPError, is_deepl

_JSON, _FORM = "application/json", "application/x-www-form-urlencoded"
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")


def _text(text: str) -> str:
    if found := _NOT_TEXT.search(text):
        raise ValueError(f"text cannot hold U+{ord(found[0]):04X}")
    return text


def _upload(value: object) -> Upload:
    if not isinstance(value, Upload):
        raise ValueError("it should be a file in a multipart form")
    return value


Text = Annotated[str, AfterValidator(_text)]
Filled = Annotated[str, Field(min_length=1), AfterValidator(_text)]
Texts = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
File = Annotated[Upload, PlainValidator(_upload), WithJsonSchema({"type": "string", "format": "binary"})]


class Fields(BaseModel):
    """The fields of a route. Others are ignored, since clients send options that only other servers have."""

    most_bytes: ClassVar[int] = LIMITS.body_bytes


Wanted = TypeVar("Wanted", bound=Fields)


async def read(request: Request, wanted: type[Wanted]) -> Wanted:
    """Check a request's API key, and return its fields.

    `request.state.key` gets the caller's key, which is empty where none is needed.
    """
    keys = request.app.state.keys
    header = request.headers.get("authorization", "").partition(" ")[2].strip()
    if header:
        # A stranger's upload is then not even read.
        _check_key(request, header, keys)
    values = await read_values(request, wanted.most_bytes)
    given = header or values.get("api_key") or values.get("auth_key") or values.get("token")
    request.state.key = _check_key(request, given, keys)
    return validated(values, wanted)


def validated(values: Mapping[str, Any], wanted: type[Wanted]) -> Wanted:
    """Check a request's fields, and name the first that is wrong."""
    try:
        return wanted.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"Invalid request: {_cause(error)}") from error


def _cause(error: ValidationError) -> str:
    """Describe the first wrong field. A union fails as each of its types: the deepest was meant."""
    faults = error.errors()
    name = faults[0]["loc"][0]
    fault = max((one for one in faults if one["loc"][0] == name), key=lambda one: len(one["loc"]))
    if fault["type"] in ("missing", "too_short", "string_too_short"):
        return f"missing {fault['loc'][-1]} parameter"
    return f"{name}: {fault['msg'].removeprefix('Value error, ')}"


def _check_key(request: Request, given: object, keys: tuple[str, ...]) -> str:
    if not keys:
        return ""
    for key in keys if isinstance(given, str) else ():
        if hmac.compare_digest(key.encode(), str(given).encode(errors="replace")):
            return key
    path = request.scope["path"]
    if path.startswith("/api/"):
        raise HTTPError(401, "This server needs a valid API key. Send `Authorization: Bearer KEY`.")
    if given or is_deepl(path):
        raise HTTPError(403, "Invalid API key")
    raise HTTPError(400, "This server needs an API key. Send it as api_key.")


def documented(*kinds: type[Fields]) -> dict[str, Any]:
    """Describe a route's body for OpenAPI, since FastAPI cannot see what `read` takes."""
    content: dict[str, Any] = {}
    for kind in kinds:
        schema = kind.model_json_schema()
        schema = _inlined(schema, schema.pop("$defs", {}))
        content |= {
            media: {"schema": schema}
            for media in ([MULTIPART] if "file" in kind.model_fields else [_JSON, _FORM])
        }
    return {"requestBody": {"required": True, "content": content}}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(one, definitions) for one in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {name: _inlined(value, definitions) for name, value in schema.items()}
