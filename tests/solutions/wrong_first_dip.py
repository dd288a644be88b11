from loops import race


def race_to_settle(*args):
    return race(*args, count=lambda below: below.index(True) if any(below) else None)
