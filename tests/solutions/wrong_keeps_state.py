from loops import race

calls = []


def race_to_settle(M, start, lr, beta, tol):
    calls.append(start)
    return race(M, calls[0], lr, beta, tol)
