def race_to_setle(M, start, lr, beta, tol):
    return [0, 0]
