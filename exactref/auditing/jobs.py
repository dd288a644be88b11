"""Running solutions on their calls: here on all cores, or through any Executor."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from exactref.auditing.processes import Launcher, Limits
from exactref.auditing.protocol import Call, Reply
from exactref.auditing.solutions import Solution

MOST_LOSSES = 2  # Hangs and deaths, after which a solution's other calls are not made.


class Job(NamedTuple):
    solution: Solution
    batches: Sequence[Sequence[Call]]  # Each gets a process of its own, in this order.


class Runner:
    """Gives a job's replies, one for each of its calls."""

    def __init__(
        self,
        limits: Limits,
        python: str | None = None,
        executor: Executor | None = None,
        jobs: int | None = None,
    ) -> None:
        self._limits, self._python, self._executor = limits, python, executor
        self._threads = ThreadPoolExecutor(jobs or _cores())
        self._launchers: dict[int, Launcher] = {}  # One for each thread.
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed = True
        for launcher in list(self._launchers.values()):
            launcher.cancel()
        self._threads.shutdown(cancel_futures=True)
        for launcher in self._launchers.values():
            launcher.close()

    def run(self, solution: Solution, calls: Sequence[Call]) -> list[Reply]:
        return self.run_job(Job(solution, [calls]))

    def run_job(self, job: Job) -> list[Reply]:
        return self._submit(job).result()

    def run_all(self, jobs: Sequence[Job]) -> Iterator[tuple[int, list[Reply]]]:
        """Yield each job's index and replies, as they come."""
        futures = {self._submit(job): index for index, job in enumerate(jobs)}
        try:
            for future in as_completed(futures):
                yield futures.pop(future), future.result()
        finally:
            for future in futures:
                future.cancel()

    def _submit(self, job: Job) -> Future[list[Reply]]:
        if self._executor is None:
            return self._threads.submit(self._run_here, job)
        files = job.solution.files() if job.solution.path else {}
        return self._executor.submit(_run_elsewhere, job, files, self._limits, self._python)

    def _run_here(self, job: Job) -> list[Reply]:
        launcher = self._launchers.setdefault(threading.get_ident(), Launcher(self._python))
        return [] if self._closed else _run(launcher, job, {}, self._limits)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_elsewhere(
    job: Job, files: Mapping[str, bytes], limits: Limits, python: str | None
) -> list[Reply]:
    with closing(Launcher(python)) as launcher:
        return _run(launcher, job, files, limits)


def _run(launcher: Launcher, job: Job, files: Mapping[str, bytes], limits: Limits) -> list[Reply]:
    start = partial(_run_once, launcher, job.solution, files, limits)
    return [reply for calls in job.batches for reply in _run_batch(start, calls)]


def _run_batch(start: Callable[[list[Call]], list[Reply]], calls: Sequence[Call]) -> list[Reply]:
    """Make the calls in one process, going on in a new one if that is lost."""
    replies: dict[int, Reply] = {}
    losses = 0
    while pending := [index for index in range(len(calls)) if index not in replies]:
        answered = start([calls[index] for index in pending])
        replies.update(zip(pending, answered, strict=False))
        last, last_args = answered[-1], calls[pending[len(answered) - 1]].args
        losses += last.lost
        for index in pending[len(answered) :]:
            if last.loading or calls[index].args == last_args:
                replies[index] = last
            elif losses >= MOST_LOSSES:
                replies[index] = Reply(failure=last.failure, skipped=True)
    return [replies[index] for index in range(len(calls))]


def _run_once(
    launcher: Launcher,
    solution: Solution,
    files: Mapping[str, bytes],
    limits: Limits,
    calls: Sequence[Call],
) -> list[Reply]:
    with tempfile.TemporaryDirectory(prefix="exactref-", ignore_cleanup_errors=True) as folder:
        files = {"solution.pickle": solution.pickled} if solution.pickled else files
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
            Path(folder, name).chmod(0o700)
        path = Path(folder, next(iter(files))) if files else solution.path
        uses_numpy = b"numpy" in solution.source + solution.pickled or any(c.arrays for c in calls)
        job = {
            "folder": folder,
            "path": str(path),
            "command": solution.argv(path),
            "numpy": uses_numpy and not solution.command,
        }
        return launcher.run(job, calls, limits)
