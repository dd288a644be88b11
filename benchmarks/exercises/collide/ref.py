def collide(m1, v1, m2, v2, restitution=1.0):
    """Collide two bodies on a line; body 1 is on the left, and masses are positive.

    Returns (new v1, new v2, kinetic energy lost). Momentum is kept, and the bodies part at
    restitution (0 to 1) times their closing speed. If v1 <= v2 they never meet, and
    nothing changes.
    """
    closing = v1 - v2
    if closing <= 0:
        return v1, v2, 0.0
    reduced = m1 * m2 / (m1 + m2)
    impulse = (1 + restitution) * reduced * closing
    lost = 0.5 * reduced * (1 - restitution**2) * closing**2
    return v1 - impulse / m1, v2 + impulse / m2, lost


def valid(m1, v1, m2, v2, restitution=1.0) -> bool:
    return m1 > 0 and m2 > 0 and 0 <= restitution <= 1
