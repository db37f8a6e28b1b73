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
PEERS = {"torch": "torch", "torch-compile": "torch", "jax-jit": "jax"}  # and their packages
CPU = "CPU:0"
TIMEOUT_SECONDS = 600
ENVIRONMENT = os.environ | {
    # glibc would otherwise return large blocks to the kernel after each op, which slows every
    # eager runtime.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    # So that every runtime multiplies f32 in full precision, and takes memory as it needs it.
    "NVIDIA_TF32_OVERRIDE": "0",
    "JAX_DEFAULT_MATMUL_PRECISION": "highest",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "PYTHONDONTWRITEBYTECODE": "1",
}
NO_GPU = {"CUDA_VISIBLE_DEVICES": "", "KEEN_GPU": "0"}
ONEDNN_OFF_AND_ON = [{"TF_ENABLE_ONEDNN_OPTS": flag} for flag in "01"]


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


def last_words(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip()[-300:] or f"exit status {done.returncode}"


def last_numbers(command: Sequence[Path | str], stdin: bytes, **environment: str) -> list[float]:
    """Those on the last line that the command prints."""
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
        raise WorkloadFailure(last_words(done))
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def measure(command: Sequence[Path | str], stdin: bytes, **environment: str) -> Figures:
    return Figures(*last_numbers(command, stdin, **environment))


def c_library(
    replay: Path, library: Path, seconds: float, device: str, **environment: str
) -> Runtime:
    def run(workload: Workload) -> Figures:
        if isinstance(workload, Program):
            command: list[Path | str] = [replay.resolve(), library.resolve(), str(seconds), device]
            return measure(command, workload.text().encode(), **environment)
        habits = replay.resolve().with_name("keen-bench-habits")
        command = [habits, library.resolve(), workload.name, str(workload.scale), device]
        with tempfile.TemporaryDirectory() as empty_cache:
            return measure(command, b"", KEEN_CACHE_DIR=empty_cache, **environment)

    return run


def tensorflow(replay: Path, library: Path, seconds: float, device: str) -> Runtime:
    """Runs with oneDNN off and, on the CPU, on; the faster counts."""
    variants = [
        c_library(replay, library, seconds, device, **flag)
        for flag in (ONEDNN_OFF_AND_ON if device == CPU else ONEDNN_OFF_AND_ON[:1])
    ]
    return lambda program: min((run(program) for run in variants), key=lambda f: f.step_us)


def installed_peers(python: Path) -> list[str]:
    probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
    return [
        name
        for name, package in PEERS.items()
        if subprocess.run([python, "-c", probe, package]).returncode == 0
    ]


def peer(python: Path, name: str, seconds: float, device: str) -> Runtime:
    script = Path(__file__).with_name("peers.py")
    command: list[Path | str] = [python, script, name, str(seconds), device]
    return lambda program: measure(command, pickle.dumps(program))
