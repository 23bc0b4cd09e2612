"""A Scrapyd server, through its own API."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import requests

from desdl_scrapy.cluster.nodes import Job, JobState, NodeError, NodeStatus

CONNECT_SECONDS = 5
ANSWER_SECONDS = 15
# To take an egg or a job, Scrapyd may first start Python to list the sites.
LISTING_SECONDS = 120

_LOG_TAIL_BYTES = 4000
# The environment's proxy is for crawling. It may not reach the nodes, nor see their password.
_NO_PROXY = {"http": "", "https": "", "all": ""}
_STATES = {"pending": JobState.PENDING, "running": JobState.RUNNING, "finished": JobState.ENDED}


@dataclass(frozen=True)
class Scrapyd:
    name: str
    url: str
    project: str
    credentials: tuple[str, str] | None = field(default=None, repr=False)
    slots: int | None = None

    def status(self) -> NodeStatus:
        versions = self._call("GET", "listversions", project=self.project)["versions"]
        listed = self._call("GET", "listjobs")
        jobs = {job["id"]: state for key, state in _STATES.items() for job in listed[key]}
        return NodeStatus(jobs, versions)

    def add_version(self, version: str, egg: bytes) -> None:
        naming = {"project": self.project, "version": version}
        try:
            self._call("POST", "addversion", {"egg": egg}, LISTING_SECONDS, **naming)
        except NodeError:
            # Scrapyd keeps an egg that it cannot load, and would use it for every later job.
            with suppress(NodeError):
                self._call("POST", "delversion", project=self.project, version=version)
            raise

    def start(self, job: Job) -> None:
        settings = {**job.request.settings, "DESDL_RUN": job.run}
        # A PARAM's name matches in any case, and in capitals it is none of Scrapyd's own.
        fields: dict[str, Any] = {
            name.upper(): text for name, text in job.request.arguments.items()
        }
        fields |= {"project": self.project, "spider": job.request.site, "jobid": job.id}
        fields |= {"_version": job.version, "setting": [f"{n}={v}" for n, v in settings.items()]}
        self._call("POST", "schedule", None, LISTING_SECONDS, **fields)

    def stop(self, job: Job, *, kill: bool = False) -> None:
        with suppress(NodeError):
            signal = "KILL" if kill else None
            self._call("POST", "cancel", project=self.project, job=job.id, signal=signal)

    def last_error(self, job: Job) -> str:
        path = quote(f"logs/{self.project}/{job.request.site}/{job.id}.log")
        with suppress(NodeError):
            # Twisted fails on a request for more of a file's end than there is.
            size = int(self._send("HEAD", path).headers.get("Content-Length", 0))
            tail = {"Range": f"bytes={max(size - _LOG_TAIL_BYTES, 0)}-"}
            log = self._send("GET", path, headers=tail)
            if log.ok and (lines := log.content.decode(errors="replace").strip().splitlines()):
                return next((line for line in reversed(lines) if "ERROR" in line), lines[-1])
        return f"Scrapyd's own log there says why job {job.id} ended"

    def _call(
        self,
        method: str,
        action: str,
        files: dict[str, bytes] | None = None,
        seconds: float = ANSWER_SECONDS,
        /,
        **fields: Any,
    ) -> dict[str, Any]:
        sent = {"params" if method == "GET" else "data": fields}
        response = self._send(method, f"{action}.json", seconds, files=files, **sent)
        if response.status_code == requests.codes.unauthorized:
            cure = "set SCRAPYD_USERNAME and SCRAPYD_PASSWORD to the node's"
            raise NodeError("it refuses the user name and password", at=self.name, cure=cure)
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if not (isinstance(answer, dict) and {"status", "node_name"} <= answer.keys()):
            cause = f"{self.url} does not answer as Scrapyd does (HTTP {response.status_code})"
            raise NodeError(cause, at=self.name, cure="check its url in scrapy.cfg")
        if answer["status"] != "ok":  # the message may be a whole traceback
            cause = str(answer.get("message")).strip().rpartition("\n")[2]
            raise NodeError(f"it refuses: {cause}", at=self.name)
        return answer

    def _send(
        self, method: str, path: str, seconds: float = ANSWER_SECONDS, **options: Any
    ) -> requests.Response:
        # As bytes, or a password would be sent in Latin-1, and Scrapyd expects UTF-8.
        auth = self.credentials and tuple(each.encode() for each in self.credentials)
        options |= {"auth": auth, "timeout": (CONNECT_SECONDS, seconds), "allow_redirects": False}
        try:
            return requests.request(
                method, f"{self.url}/{path}", proxies=dict(_NO_PROXY), **options
            )
        except requests.exceptions.SSLError as error:
            cause, cure = f"{self.url} fails the TLS check", "check its certificate, and https://"
            raise NodeError(cause, at=self.name, cure=cure) from error
        except requests.RequestException as error:
            cause, cure = f"{self.url} does not answer", "check that Scrapyd is running there"
            raise NodeError(cause, at=self.name, cure=cure) from error
