"""A web server and a mail server on loopback, which keep what they get."""

import contextlib
import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from tests.support.programs import free_port


class WebServer(ThreadingHTTPServer):
    """``status`` is its answer, or a function of the request that gives it. None hangs."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status, self.requests, self.closing = 200, [], threading.Event()
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def taken(self, path="/"):
        """The bodies that it answered with success."""
        return [r.body for r in self.requests if r.status == 200 and r.path.startswith(path)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(
            path=self.path, headers=self.headers, body=json.loads(data or "0")
        )
        status = self.server.status
        request.status = status(request) if callable(status) else status
        self.server.requests.append(request)
        if request.status is None:
            return self.server.closing.wait()
        self.send_response(request.status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def mail_server():
    async def keep(server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        controller.mails.append((envelope.rcpt_tos, mail))
        return "250 OK"

    controller = Controller(SimpleNamespace(handle_DATA=keep), "127.0.0.1", free_port())
    controller.mails = []
    controller.start()
    try:
        yield controller
    finally:
        controller.stop()
