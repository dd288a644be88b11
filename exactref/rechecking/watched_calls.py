"""A call as a test made it, and how a call ends, in a plain run or an exact one."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, NamedTuple

from exactref.arithmetic.run import current_run
from exactref.rechecking.randomness import RandomState
from exactref.rechecking.targets import Watched
from exactref.rechecking.values import Opener
from exactref.records import Answer
from exactref.reference.modules import package_of

# {"returns": ..., "arguments": as the call left them, "prints": text}, or {"raises": name}.
Outcome = dict[str, Answer]


class WatchedCall(NamedTuple):
    """A call as the test made it, and how it went."""

    watched: Watched
    args: tuple[Any, ...]  # Copies, from before the call.
    kwargs: dict[str, Any]
    given: Answer  # Those arguments, opened.
    random_state: RandomState
    outcome: Outcome
    line: int | None

    def shown(self, outcome: Outcome) -> Answer:
        """Pick what a reader would call the result."""
        if "raises" in outcome:
            return f"raises {outcome['raises']}"
        if outcome["returns"] is None and outcome["prints"]:
            return outcome["prints"].strip()
        returned = outcome["returns"]
        if returned is not None and not str(returned).startswith("<the same "):
            return returned
        (args, kwargs), (old_args, old_kwargs) = outcome["arguments"], self.given
        both = zip([*args, *kwargs.values()], [*old_args, *old_kwargs.values()], strict=True)
        return next((new for new, old in both if new != old), None)


def opener_for(watched: Watched) -> Opener:
    return Opener(package_of(watched.home.module.__name__))


def outcome_of(watched: Watched, arguments: Any, returned: Any, printed: str) -> Outcome:
    opener = opener_for(watched)
    return {
        "arguments": opener.open(arguments),
        "returns": opener.open(returned),
        "prints": printed,
    }


def invoker(made: WatchedCall) -> Callable[..., Outcome]:
    """Make the function that a `Program` calls, with twins of the target and of its arguments."""

    def invoke(function: Any, args: Any, kwargs: Any) -> Outcome:
        run = current_run.get()
        made.random_state.restore()
        try:
            with redirect_stdout(io.StringIO()) as output:
                returned = run.exact_version(function)(*args, **kwargs)
        except Exception as error:
            if run.is_float_run or type(error).__name__ == made.outcome.get("raises"):
                return {"raises": type(error).__name__}
            raise
        return outcome_of(made.watched, [args, kwargs], returned, output.getvalue())

    return invoke
