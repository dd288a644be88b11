"""Running solutions on their calls: here on all cores, or through any Executor."""

import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, Self
from weakref import WeakSet

from exactref.auditing.confinement import Confinement, Rules, checked_confinement
from exactref.auditing.notebooks import place_in
from exactref.auditing.processes import WORKER, Launcher, Limits
from exactref.auditing.protocol import Call, Reply
from exactref.auditing.solutions import Solution
from exactref.cores import cores

PROBE = WORKER.with_name("probe.py")
HOME = Path(__file__).parents[2]  # The folder that holds exactref.
Files = Mapping[str, bytes]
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
        rules: Rules | None = None,
        copies: Callable[[Solution], Files] | None = None,
        exactly: bool = False,
    ) -> None:
        """With `rules`, solutions are confined, and run on their `copies`.

        With `exactly`, each call is a question for `diagnosing.examiner`.
        """
        self._new_host = partial(Host, limits, python, rules, exactly)
        self._executor, self._copies = executor, copies
        self._threads = ThreadPoolExecutor(jobs or cores())
        self._hosts: dict[tuple[int, bool], Host] = {}
        self._futures: WeakSet[Future[list[Reply]]] = WeakSet()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed = True
        for future in list(self._futures):
            future.cancel()
        for host in list(self._hosts.values()):
            host.launcher.cancel()
        self._threads.shutdown()
        for host in self._hosts.values():
            host.launcher.close()

    def submit(self, job: Job) -> Future[list[Reply]]:
        if self._executor is not None:
            files = self._files(job.solution)
            future = self._executor.submit(_run_elsewhere, self._new_host, job, files)
        else:
            future = self._threads.submit(self._run_here, job)
        self._futures.add(future)
        return future

    def _run_here(self, job: Job) -> list[Reply]:
        # The memory that torch takes must not count against a solution that does without.
        key = threading.get_ident(), job.solution.uses_torch
        host = self._hosts.setdefault(key, self._new_host())
        return [] if self._closed else host.run(job, self._files(job.solution))

    def _files(self, solution: Solution) -> Files:
        """Give the copies that a solution runs on. With none, it runs where it lies."""
        if self._copies:
            return self._copies(solution)
        is_copied = solution.path and (self._executor or solution.needs_copies())
        return solution.files() if is_copied else {}


class Host:
    """Runs one job at a time on this machine, each process in a new scratch folder."""

    def __init__(
        self, limits: Limits, python: str | None, rules: Rules | None, exactly: bool
    ) -> None:
        self.launcher, self._limits, self._rules = Launcher(python), limits, rules
        self._exactly = exactly

    def run(self, job: Job, files: Files) -> list[Reply]:
        start = partial(self._start, job.solution, files, self._limits, self._confinement)
        replies: list[Reply] = []
        for calls in job.batches:
            has_failed = replies and replies[0].loading
            replies += [replies[0]] * len(calls) if has_failed else _run_batch(start, calls)
        return [_in_cells(reply, job.solution.cells) for reply in replies]

    @cached_property
    def _confinement(self) -> Confinement | None:
        def probe(confinement: Confinement | None, call: Call) -> Reply:
            files = {PROBE.name: PROBE.read_bytes()}
            return self._start(Solution("", PROBE), files, Limits(), confinement, [call])[0]

        return self._rules and checked_confinement(self._rules, probe)

    def _start(
        self,
        solution: Solution,
        files: Files,
        limits: Limits,
        confinement: Confinement | None,
        calls: Sequence[Call],
    ) -> list[Reply]:
        with tempfile.TemporaryDirectory(prefix="exactref-", ignore_cleanup_errors=True) as folder:
            files = {"solution.pickle": solution.pickled, **files} if solution.pickled else files
            for name, content in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
                Path(folder, name).chmod(0o700)
            path = Path(folder, next(iter(files))) if files else solution.path
            job = {
                "folder": folder,
                "path": str(path),
                "command": solution.argv(path),
                "libraries": [] if solution.command else _libraries(solution, calls),
                "loads": not solution.command or any("{worker}" in w for w in solution.command),
                "exactref": self._exactly and solution.path != PROBE and str(HOME),
                "means": confinement and confinement.means._asdict(),
            }
            if not confinement:
                return self.launcher.run(job, calls, limits, [])
            with confinement.ruleset(Path(folder)) as rulesets:
                return self.launcher.run(job, calls, limits, rulesets)


def _libraries(solution: Solution, calls: Sequence[Call]) -> list[str]:
    """Name those that are worth importing once, before the fork."""
    if solution.uses_torch:  # An optimizer imports its compiler, which takes as long again.
        return ["torch", "torch._dynamo"] if b"optim" in solution.source else ["torch"]
    uses_numpy = b"numpy" in solution.source + solution.pickled or any(c.arrays for c in calls)
    return ["numpy"] if uses_numpy else []


def _run_elsewhere(new_host: Callable[[], Host], job: Job, files: Files) -> list[Reply]:
    host = new_host()
    with closing(host.launcher):
        return host.run(job, files)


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
            if last.loading or calls[index].args is last_args:
                replies[index] = last
            elif losses >= MOST_LOSSES:
                replies[index] = Reply(failure=last.failure, skipped=True)
    return [replies[index] for index in range(len(calls))]


def _in_cells(reply: Reply, cells: tuple[int, ...]) -> Reply:
    """A notebook's reader knows its cells, and not the lines of the script made of them."""
    if not cells:
        return reply

    def placed(text: str, line: int | None) -> str:
        return f"{text} ({place_in(cells, line)})" if line and "(cell " not in text else text

    errors = tuple((placed(*error), None) for error in reply.passed_over)
    return reply._replace(message=placed(reply.message, reply.line), line=None, passed_over=errors)
