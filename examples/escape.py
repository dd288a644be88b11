"""A count at a strict threshold. Try: exactref generate examples/escape.py:escape_time"""

import exactref


def escape_time(re, im, radius, limit: int):
    """Iterate z <- z**2 + c from z = 0, where c = re + im*i.

    Return the number of the first step after which |z| > radius, or None if none of the first
    `limit` steps is one.
    """
    x = y = 0
    for step in range(1, limit + 1):
        x, y = x * x - y * y + re, 2 * x * y + im
        if x * x + y * y > radius * radius:
            return step
    return None


def one_step_short(re, im, radius, limit):
    """The last of the `limit` steps is never taken."""
    return escape_time(re, im, radius, limit - 1)


def radius_not_squared(re, im, radius, limit):
    """|z|**2 is compared with the radius, not with its square."""
    return escape_time(re, im, radius**0.5, limit)


exercise = exactref.Exercise(
    escape_time,
    ranges={"re": (-2, 1), "im": (-1.5, 1.5), "radius": (1, 4), "limit": (1, 30)},
    mistakes=[one_step_short, radius_not_squared],
)
