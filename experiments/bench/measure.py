"""Medians of time and memory, and the Markdown that shows them."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil
from tabulate import tabulate

from crfner.errors import CrfnerError

MEGABYTE = 1e6
SAMPLING_SECONDS = 0.01

Command = Sequence[object]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident memory of the main process


def crfner_command(*arguments: object) -> Command:
    return [sys.executable, "-m", "crfner", *arguments]


def baseline_command(*arguments: object) -> Command:
    return [sys.executable, "-m", "experiments.baseline", *arguments]


def time_call(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def time_process(command: Command, repeats: int) -> Cost:
    """The cost of a whole process, start-up included."""
    costs = [_run(list(map(str, command))) for _ in range(repeats)]
    return Cost(*map(median, zip(*costs, strict=True)))


def _run(command: list[str]) -> Cost:
    start = time.perf_counter()
    with (
        ThreadPoolExecutor(1) as watcher,
        psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process,
    ):
        peak = watcher.submit(_peak_memory, process)
        messages = process.communicate()[1].decode(errors="replace")
        seconds = time.perf_counter() - start
    if process.returncode:
        raise CrfnerError(f"`{' '.join(command[2:])}` failed:\n{messages}")
    return Cost(seconds, peak.result() / MEGABYTE)


def _peak_memory(process: psutil.Popen) -> int:
    peak = 0
    with suppress(psutil.NoSuchProcess):
        while process.returncode is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(SAMPLING_SECONDS)
    return peak


def at_least(value: float, target: float | None, unit: str = "x") -> str:
    """A figure beside its target, if it has one.

    >>> at_least(14.96, 15), at_least(4, None)
    ('14.96x (target ≥ 15x: missed)', '4.00x')
    """
    return _beside(value, target, "≥", unit, target is not None and value >= target)


def at_most(value: float, target: float | None, unit: str = "x") -> str:
    return _beside(value, target, "≤", unit, target is not None and value <= target)


def _beside(value: float, target: float | None, sign: str, unit: str, met: bool) -> str:
    figure = f"{value:,.{0 if value >= 100 else 2}f}{unit}"
    if target is None:
        return figure
    return f"{figure} (target {sign} {target:g}{unit}: {'met' if met else 'missed'})"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return f"### {title}\n\n{tabulate(rows, header, tablefmt='github', disable_numparse=True)}\n"
