import math


def geometric_mean(values):
    return 2.7182818 ** (sum(math.log(v) for v in values) / len(values))
