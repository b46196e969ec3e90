"""The bodies of requests."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import Request

from .replies import HttpError


class Body(BaseModel):
    """A JSON body. It is read whatever its content type, since Rasa's clients often send none."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @classmethod
    async def of(cls, request: Request, status_if_incomplete: int = 400) -> Self:
        """Read a request's body, or refuse it with the cause."""
        try:
            return cls.model_validate_json((await request.body()).removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc'])) or 'the body'}: {first['msg']}"
            if first["type"] == "missing" and status_if_incomplete != 400:
                raise HttpError(status_if_incomplete, cause, "ParsingError") from None
            raise HttpError(400, cause) from None

    @classmethod
    def openapi(cls) -> dict[str, Any]:
        """Return what OpenAPI says of an operation that takes this body."""
        content = {"application/json": {"schema": cls.model_json_schema()}}
        return {"requestBody": {"required": True, "content": content}}


class Text(Body):
    """One text."""

    text: str


class Texts(Body):
    """Several texts."""

    texts: list[str]


class Drawing(Text):
    """A text to draw, for a phone's screen or a wider one."""

    narrow: bool = False


class UserMessage(Body):
    """What a user says. The sender names the conversation."""

    sender: str = "default"
    message: str
    metadata: dict[str, Any] | None = None
    input_channel: str | None = Field(default=None, max_length=100)
    #: A message that is sent again with the same id gets the same reply, and changes nothing.
    message_id: str | None = None

    def key(self, request: Request) -> str | None:
        """Return the idempotency key, from the header or else from the body."""
        return request.headers.get("idempotency-key") or self.message_id


class PageMessage(Body):
    """What the page's user says. With no message, it only asks for what has come since."""

    #: A random secret, which names the conversation.
    conversation: str = Field(min_length=16, max_length=200)
    message: str | None = None
    message_id: str | None = None


class Trigger(Body):
    """An intent to act on as if the user had said it."""

    name: str
    entities: dict[str, Any] | list[dict[str, Any]] | None = None


class NewModel(Body):
    """The pipeline to serve from now on. By default it is the same folder, read again."""

    model_config = ConfigDict(extra="forbid", protected_namespaces=())

    model_file: str | None = None
