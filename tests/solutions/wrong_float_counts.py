from loops import race


def race_to_settle(*args):
    return [None if n is None else float(n) for n in race(*args)]
