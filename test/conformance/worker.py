"""Keeps the library in a subprocess, so that a crash or a hang fails only the case at hand."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from c_api import StatusError, Violation
from machine import Machine, Settings
from tensors import Json

Handler = Callable[[Machine, Json], Any]


class WorkerFailure(Exception):
    """The library crashed, hung or broke the API's contract."""


def serve(settings: Settings, handler: Handler, pipe: Connection, log_path: str) -> None:
    """Body of the worker process. Each reply is a pair (problem, result)."""
    if not settings.show_output:
        log = os.open(log_path, os.O_WRONLY | os.O_APPEND)
        os.dup2(log, sys.stdout.fileno())
        os.dup2(log, sys.stderr.fileno())
    # If the library is TensorFlow, these select the kernels that the answers come from.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # If it is Keen, this has it check its IR after each pass.
    os.environ.setdefault("KEEN_VERIFY", "1")
    try:
        machine = Machine(settings)
    except (OSError, Violation, StatusError) as error:
        pipe.send((str(error), None))
        return
    pipe.send((None, None))
    while True:
        case = pipe.recv()
        try:
            pipe.send((None, handler(machine, case)))
        except Violation as error:
            pipe.send((str(error), None))


class Worker:
    """Applies `handler` to cases in a subprocess, which is replaced when it dies."""

    def __init__(self, settings: Settings, handler: Handler) -> None:
        self.settings, self.handler = settings, handler
        self.process: Any = None
        self.startup_problem: str | None = None

    def call(self, case: Json) -> Any:
        if self.process is None and self.startup_problem is None:
            self.start()
        if self.startup_problem:
            raise WorkerFailure(self.startup_problem)
        try:
            self.pipe.send(case)
        except OSError:
            pass  # The process is gone; receive() reports how it ended.
        return self.receive(self.settings.timeout)

    def start(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.log = tempfile.NamedTemporaryFile(prefix="conformance-")
        self.pipe, child = spawn.Pipe()
        args = (self.settings, self.handler, child, self.log.name)
        self.process = spawn.Process(target=serve, args=args, daemon=True)
        self.process.start()
        child.close()
        try:
            self.receive(max(self.settings.timeout, 60))
        except WorkerFailure as failure:
            self.startup_problem = f"cannot create a context: {failure}"

    def receive(self, timeout: float) -> Any:
        if not self.pipe.poll(timeout):
            self.stop()
            raise WorkerFailure(f"hang: no answer within {timeout:g} s")
        try:
            problem, result = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(5)
            code = self.process.exitcode
            last_words = " ".join(self.log.read()[-300:].decode(errors="replace").split())
            self.stop()
            raise WorkerFailure(f"crash: exit status {code} {last_words}".strip()) from None
        if problem:
            raise WorkerFailure(problem)
        return result

    def stop(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.pipe.close()
            self.log.close()
            self.process = None
