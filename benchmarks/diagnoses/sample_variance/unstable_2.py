def sample_variance(x):
    mean = sum(x) / len(x)
    total = 0.0
    for v in x:
        total += v * (v - mean)
    return float(total / (len(x) - 1))
