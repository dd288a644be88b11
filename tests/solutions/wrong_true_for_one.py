from loops import race


def race_to_settle(*args):
    return [True if n == 1 else False if n == 0 else n for n in race(*args)]
