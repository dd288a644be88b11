def wrong_1(m1, v1, m2, v2, restitution=1.0):
    """Collides bodies that are moving apart."""
    closing = v1 - v2

    reduced = m1 * m2 / (m1 + m2)
    impulse = (1 + restitution) * reduced * closing
    lost = 0.5 * reduced * (1 - restitution**2) * closing**2
    return v1 - impulse / m1, v2 + impulse / m2, lost


def wrong_2(m1, v1, m2, v2, restitution=1.0):
    """Does not square the restitution."""
    closing = v1 - v2
    if closing <= 0:
        return v1, v2, 0.0
    reduced = m1 * m2 / (m1 + m2)
    impulse = (1 + restitution) * reduced * closing
    lost = 0.5 * reduced * (1 - restitution) * closing**2
    return v1 - impulse / m1, v2 + impulse / m2, lost


def wrong_3(m1, v1, m2, v2, restitution=1.0):
    """Squares the wrong bracket."""
    closing = v1 - v2
    if closing <= 0:
        return v1, v2, 0.0
    reduced = m1 * m2 / (m1 + m2)
    impulse = (1 + restitution) * reduced * closing
    lost = 0.5 * reduced * (1 - restitution) ** 2 * closing**2
    return v1 - impulse / m1, v2 + impulse / m2, lost


def wrong_4(m1, v1, m2, v2, restitution=1.0):
    """Compares speeds instead of velocities."""
    closing = v1 - v2
    if closing <= 0 or abs(v1) < abs(v2):
        return v1, v2, 0.0
    reduced = m1 * m2 / (m1 + m2)
    impulse = (1 + restitution) * reduced * closing
    lost = 0.5 * reduced * (1 - restitution**2) * closing**2
    return v1 - impulse / m1, v2 + impulse / m2, lost


def wrong_5(m1, v1, m2, v2, restitution=1.0):
    """Takes a restitution of zero for a missing one."""
    restitution = restitution or 1.0
    closing = v1 - v2
    if closing <= 0:
        return v1, v2, 0.0
    reduced = m1 * m2 / (m1 + m2)
    impulse = (1 + restitution) * reduced * closing
    lost = 0.5 * reduced * (1 - restitution**2) * closing**2
    return v1 - impulse / m1, v2 + impulse / m2, lost


def wrong_6(m1, v1, m2, v2, restitution=1.0):
    """Swaps the masses in the update."""
    closing = v1 - v2
    if closing <= 0:
        return v1, v2, 0.0
    reduced = m1 * m2 / (m1 + m2)
    impulse = (1 + restitution) * reduced * closing
    lost = 0.5 * reduced * (1 - restitution**2) * closing**2
    return v1 - impulse / m2, v2 + impulse / m1, lost


def wrong_7(m1, v1, m2, v2, restitution=1.0):
    """Assumes that body 1 must move to the right."""
    if v1 <= v2 or v1 <= 0:
        return v1, v2, 0.0
    centre = (m1 * v1 + m2 * v2) / (m1 + m2)
    a, b = v1 - centre, v2 - centre
    lost = (m1 * a * a + m2 * b * b) / 2 * (1 - restitution * restitution)
    return centre - restitution * a, centre - restitution * b, lost
