"""An edit makes one mutant: a piece of the reference's source, and the text that replaces it."""

import ast
from enum import Enum
from typing import NamedTuple


class Fault(Enum):
    """What an edit gets wrong, in words for a learner who has not seen the reference.

    The likelier come first, so that an audit names those where several fit.
    """

    STRICTNESS = "A comparison treats equal values the wrong way: check < against <=."
    MISSING_CASE = "A special case is not handled."
    OFF_BY_ONE = "A count, an index or the end of a range is off by one."
    IGNORED_ARGUMENT = "The value passed for {} is ignored."
    WRONG_DEFAULT = "The default value of {} is not the one in the task."
    INTEGER_RESULT = "Results are cut to whole numbers when the input holds integers."
    FLOOR_DIVISION = "A division drops its remainder, or keeps one that it should drop."
    ROUNDING_DIRECTION = "A value is rounded the wrong way: down, up or to the nearest."
    ROUNDED_RESULT = "The result is rounded to too few decimals."
    FLOAT32 = "A value is held in float32, which loses digits."
    ONE_PASS_VARIANCE = "The variance comes from a difference of squares, which loses digits."
    WRONG_AXIS = "Rows and columns are mixed up."
    MISSING_STEP = "A step of the calculation is left out."
    MISSING_TERM = "A term or a factor is left out."
    WRONG_SIGN = "A sign is wrong."
    ABSOLUTE_VALUE = "A value loses its sign, or is kept from going below zero."
    WRONG_OPERATION = "One operation is the wrong one, such as a product for a quotient."
    WRONG_FUNCTION = "A similar function is used for the right one, such as a sum for a mean."
    WRONG_CONSTANT = "A constant or a starting value is wrong."
    WRONG_CONDITION = "A condition tests the wrong thing."
    SWAPPED_OPERANDS = "Two values have changed places."
    WRONG_VARIABLE = "One value is used where another belongs."
    ORDER_OF_STEPS = "Two steps are in the wrong order, so a new value is used for an old one."
    TIE_BREAK = "A tie goes to the wrong one of the equal values."
    EARLY_STOP = "A loop stops too early, or skips an item."
    ASSUMED_ORDER = "The order of {} is changed, or taken for granted."
    DROPPED_ENTRIES = "Some entries of {} are dropped, such as repeats, zeros or the last ones."
    ALTERED_ARGUMENT = "{} is changed before it is used: clipped, or cut to a whole number."
    ADDED_EPSILON = "A small constant or a tolerance is added where the task has none."
    CLIPPED_VALUE = "A value is clipped to a range where the task has none."
    WRONG_SHAPE = "The result has the wrong shape or order."


class Edit(NamedTuple):
    node: ast.expr | ast.stmt
    text: str
    fault: Fault
    # A guess may well change nothing, as `abs` of a length does not. Then it is no mutant at all.
    guess: bool = False
    subject: str = ""  # The parameter that the fault's sentence names.
    before: bool = False  # The text is a new statement, to go before the node.
    forces_branch: bool = False
    # What the author reads, where the text calls one of our helpers: plain source that does the
    # same, or else the source as it was and a remark.
    shown: str = ""
    remark: str = ""


def code(node: ast.expr) -> str:
    """Spell an expression so that it can stand inside any other."""
    is_atom = isinstance(
        node, ast.Name | ast.Constant | ast.Call | ast.Attribute | ast.Subscript | ast.List
    )
    return ast.unparse(node) if is_atom or isinstance(node, ast.Tuple) else f"({ast.unparse(node)})"
