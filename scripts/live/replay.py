"""A server on loopback that answers as Azure did in a report."""

import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from scripts.live.report import Report

OPERATIONS = "/replayed-operations/"
NOT_RECORDED = {"error": {"code": "NotRecorded", "message": "The report has no such request."}}


def _key(exchange: Any) -> tuple[str, str]:
    return exchange["method"], urlsplit(exchange["url"]).path.lower()


class Replay(ThreadingHTTPServer):
    """Writes are answered in their order. A read gets the last answer before the next write.

    Requests about different resources interleave otherwise in each run, so only the order at one
    path is kept, and a long-running operation ends at its first poll.
    """

    def __init__(self, report: Report) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._steps = {step.name: step.exchanges for step in report.steps}
        self._lock = threading.Lock()
        self.begin("")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def begin(self, step: str) -> None:
        self._written: Counter[str] = Counter()
        self._answers: dict[tuple[str, str, int], Any] = {}
        self._outcomes: list[Any] = []
        writes: Counter[str] = Counter()
        last_write: dict[str, Any] = {}
        for recorded in self._steps.get(step, []):
            method, path = _key(recorded)
            if not recorded.get("status"):
                continue
            if recorded["kind"] == "poll" and not writes[path]:
                last_write.get(recorded["resource"], {})["outcome"] = recorded
                continue
            self._answers[method, path, writes[path]] = answer = dict(recorded)
            if method != "GET":
                writes[path] += 1
                last_write[recorded["resource"]] = answer

    def answer(self, method: str, target: str) -> tuple[int, dict[str, str], Any]:
        path = urlsplit(target).path.lower()
        with self._lock:
            if path.startswith(OPERATIONS):
                outcome = self._outcomes[int(path.removeprefix(OPERATIONS))]
                return outcome["status"], {}, outcome["responseBody"]
            found = self._answers.get((method, path, self._written[path]))
            self._written[path] += method != "GET"
            if found is None:
                return 400, {}, NOT_RECORDED
            headers = {k: v for k, v in found["responseHeaders"].items() if k.lower() == "etag"}
            if outcome := found.get("outcome"):
                is_status = (
                    isinstance(outcome["responseBody"], dict)
                    and "status" in outcome["responseBody"]
                )
                header = "Azure-AsyncOperation" if is_status else "Location"
                headers[header] = f"{self.url}{OPERATIONS}{len(self._outcomes)}"
                self._outcomes.append(outcome)
            return found["status"], headers, found["responseBody"]


class _Handler(BaseHTTPRequestHandler):
    server: Replay

    def serve(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = self.server.answer(self.command, self.path)
        content = b"" if body is None else json.dumps(body).encode()
        self.send_response_only(status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        for name, value in {**usual, "Retry-After": "0", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_PATCH = do_POST = do_DELETE = serve
