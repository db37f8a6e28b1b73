"""The runtimes under comparison. Each measures a program in a process of its own."""

import os
import pickle
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from program import Program

HABITS = (
    "every_length",
    "attention_lengths",
    "long_chain",
    "fresh_batches",
    "changing_scalar",
    "lent_buffer",
)
PEERS = ("torch", "torch-compile", "jax-jit")
TIMEOUT_SECONDS = 600
ENVIRONMENT = os.environ | {
    # glibc would otherwise return large blocks to the kernel after each op, which slows every
    # eager runtime.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "PYTHONDONTWRITEBYTECODE": "1",
}


@dataclass
class Figures:
    step_us: float
    first_ms: float
    checksum: float
    peak_mb: float


class WorkloadFailure(Exception):
    pass


@dataclass
class Habit:
    """One of keen-bench-habits', with `scale` times its usual number of steps."""

    name: str
    scale: int


Workload = Program | Habit
Runtime = Callable[[Workload], Figures]


def measure(command: Sequence[Path | str], stdin: bytes, **environment: str) -> Figures:
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            env=ENVIRONMENT | environment,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise WorkloadFailure(f"no result within {TIMEOUT_SECONDS} s") from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip()[-300:]
        raise WorkloadFailure(last_words or f"exit status {done.returncode}")
    return Figures(*map(float, done.stdout.split()[-4:]))


def c_library(replay: Path, library: Path, seconds: float, **environment: str) -> Runtime:
    def run(workload: Workload) -> Figures:
        if isinstance(workload, Program):
            command: list[Path | str] = [replay.resolve(), library.resolve(), str(seconds)]
            return measure(command, workload.text().encode(), **environment)
        habits = replay.resolve().with_name("keen-bench-habits")
        command = [habits, library.resolve(), workload.name, str(workload.scale)]
        with tempfile.TemporaryDirectory() as empty_cache:
            return measure(command, b"", KEEN_CACHE_DIR=empty_cache, **environment)

    return run


def tensorflow(replay: Path, library: Path, seconds: float) -> Runtime:
    """Runs with oneDNN off and on; the faster counts."""
    variants = [c_library(replay, library, seconds, TF_ENABLE_ONEDNN_OPTS=flag) for flag in "01"]
    return lambda program: min((run(program) for run in variants), key=lambda f: f.step_us)


def peer(python: Path, name: str, seconds: float) -> Runtime:
    command: list[Path | str] = [python, Path(__file__).with_name("peers.py"), name, str(seconds)]
    return lambda program: measure(command, pickle.dumps(program))
