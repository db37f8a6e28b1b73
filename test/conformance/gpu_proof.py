"""Reads Keen's counters around a case, to show that its kernels ran on a GPU."""

from comparison import judge
from machine import Machine
from tensors import Json

FLUSHES, GPU_LAUNCHES = 1, 10  # of KEEN_Counter


def is_gpu(device: str | None) -> bool:
    return "GPU" in (device or "").upper().rpartition("/")[2]


def gives_only_floats(case: Json) -> bool:
    """Other results may come from arithmetic on shapes, which stays on the host."""
    dtypes = [result["dtype"] for result in case.get("expect", {}).values()]
    return bool(dtypes) and all(dtype.startswith(("f", "bf", "c")) for dtype in dtypes)


def judge_and_count(machine: Machine, case: Json) -> tuple[str | None, int]:
    """The case's problem, and how many kernels it ran on a GPU."""
    read = machine.lib.KEEN_GetCounter
    flushes, launches = read(FLUSHES), read(GPU_LAUNCHES)
    problem = judge(machine, case)
    flushes, launches = read(FLUSHES) - flushes, read(GPU_LAUNCHES) - launches
    if not problem and flushes and not launches and gives_only_floats(case):
        problem = f"{flushes} flushes launched no kernel on the GPU"
    return problem, launches
