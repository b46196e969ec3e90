"""The page's own files, which hold nothing private."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response

_FOLDER = Path(__file__).parent
#: The file at each path.
PAGE_FILES = {"/": _FOLDER / "index.html"} | {
    f"/page/{file.name}": file for file in _FOLDER.iterdir() if file.suffix in (".js", ".css")
}
# The page runs its own scripts only, and loads nothing from elsewhere. displaCy styles inline.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


async def send_page_file(request: Request) -> Response:
    """Give one of `PAGE_FILES`."""
    return FileResponse(PAGE_FILES[request.scope["path"]], headers=_HEADERS)
