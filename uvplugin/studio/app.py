"""Serves the studio over HTTP, to its own page and to whoever holds the token."""

import ipaddress
import secrets
from pathlib import Path
from typing import Any

import flask
from flask import Flask, Response, request
from flask.typing import ResponseReturnValue as Answer
from werkzeug.exceptions import HTTPException

from uvplugin.errors import InputError
from uvplugin.studio.studio import Studio
from uvplugin.util.storage import wav_bytes

PAGE = Path(__file__).with_name("page")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; media-src blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def make_app(studio: Studio, token: str) -> Flask:
    app = Flask(__name__, static_folder=PAGE, static_url_path="/page")
    _guard(app, token)

    @app.get("/")
    def page() -> Answer:
        return app.send_static_file("index.html")

    @app.get("/api/state")
    def state() -> Answer:
        return studio.state(request.args.get("since", 0, int))

    @app.delete("/api/decisions")
    def forget() -> Answer:
        studio.listening.forget()
        return {}

    @app.get("/api/decisions/<int:number>/sound")
    def sound(number: int) -> Answer:
        if not ipaddress.ip_address(request.remote_addr or "").is_loopback:
            flask.abort(403, "sound never leaves the machine that heard it")
        return Response(wav_bytes(studio.decision(number).samples), mimetype="audio/wav")

    @app.get("/api/decisions/<int:number>/picture")
    def picture(number: int) -> Answer:
        return Response(studio.picture(number), mimetype="image/png")

    @app.post("/api/decisions/<int:number>/correction")
    def correct(number: int) -> Answer:
        return {"was": studio.correct(number, _given("was", int | str | None))}

    @app.get("/api/stored")
    def stored() -> Answer:
        return studio.stored()

    @app.delete("/api/corrections/<name>")
    def undo(name: str) -> Answer:
        studio.recognizer.undo(name)
        return {}

    @app.post("/api/takes")
    def record() -> Answer:
        return studio.record(_given("command"), _given("text"))

    @app.delete("/api/takes/<name>/<int:number>")
    def remove_take(name: str, number: int) -> Answer:
        studio.remove_take(name, number)
        return {}

    @app.get("/api/files")
    def files() -> Answer:
        return studio.editing.names()

    @app.get("/api/file")
    def open_file() -> Answer:
        return studio.editing.open(request.args["name"])

    @app.post("/api/draft")
    def draft() -> Answer:
        return studio.editing.errors(_given("name"), _given("text"))

    @app.put("/api/file")
    def save() -> Answer:
        answer = studio.editing.save(_given("name"), _given("text"), _given("version"))
        if answer["outcome"] == "saved":
            studio.recognizer.refresh()
        return answer

    @app.post("/api/sentence")
    def sentence() -> Answer:
        return studio.try_text(_given("text"))

    @app.get("/api/findings")
    def findings() -> Answer:
        return studio.findings()

    return app


def _guard(app: Flask, token: str) -> None:
    @app.before_request
    def admit() -> None:
        """The page itself holds nothing private. It reads the token from its address."""
        if request.headers.get("Origin", own := request.host_url.rstrip("/")) != own:
            flask.abort(403, "other sites may not use the studio")
        if request.endpoint in ("page", "static"):
            return
        given = request.headers.get("Authorization", "")
        if not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            flask.abort(401, "open the whole address that the studio printed when it started")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(InputError)
    def refuse(error: InputError) -> Answer:
        return {"error": str(error)}, 422

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> Answer:
        return {"error": error.description}, error.code or 500


def _given(name: str, kind: Any = str) -> Any:
    body = request.get_json()
    if not isinstance(body, dict) or name not in body or not isinstance(body[name], kind):
        flask.abort(400, f"expected {name!r} in the request")
    return body[name]
