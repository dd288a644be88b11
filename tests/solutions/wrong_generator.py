from loops import race


def race_to_settle(*args):
    yield from race(*args)
