"""One mode's exact run in closed form, in balls: much quicker than powers of its step matrix."""

from flint import acb, arb


class BallMode:
    """Encloses z_t, where z_{t+1} = 2*mean*z_t - beta*z_{t-1}, from a start of 1 at rest.

    With the roots mean ± gap, z_t = a*r1**t + (1 - a)*r2**t, where a = (1 + tilt)/2. If the
    roots cannot be told apart, `tilt` is not finite, and so neither is any result.
    """

    __slots__ = ("gap", "mean", "oscillates", "tilt")

    def __init__(self, mean: arb, beta: arb) -> None:
        discriminant = mean * mean - beta
        self.mean, self.oscillates = mean, discriminant < 0
        self.gap = abs(discriminant).sqrt()
        self.tilt = (mean - beta) / self.gap

    def at(self, step: int) -> arb:
        if self.oscillates:
            power = acb(self.mean, self.gap) ** step
            return power.real + self.tilt * power.imag
        first, second = (self.mean + self.gap) ** step, (self.mean - self.gap) ** step
        return (first + second + self.tilt * (first - second)) / 2

    def envelope(self) -> list[tuple[arb, arb]]:
        """List pairs (size, rate) such that |z_t| is at most the sum of size*rate**t."""
        if self.oscillates:
            return [(abs(acb(1, self.tilt)), abs(acb(self.mean, self.gap)))]
        return [(abs(1 + s * self.tilt) / 2, abs(self.mean + s * self.gap)) for s in (1, -1)]
