"""Tokens, their cost, and the limits on both.

A request's worst cost is set aside before it is sent, so requests in parallel cannot pass a limit together.
"""

from dataclasses import dataclass, field

from pydantic import BaseModel


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.input + other.input, self.output + other.output)

    def __sub__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.input - other.input, self.output - other.output)

    def __mul__(self, count: int) -> "Tokens":
        return Tokens(self.input * count, self.output * count)

    @property
    def total(self) -> int:
        return self.input + self.output


@dataclass(frozen=True)
class Prices:
    """Of a million tokens."""

    input: float
    output: float

    def cost_of(self, tokens: Tokens) -> float:
        return (tokens.input * self.input + tokens.output * self.output) / 1e6


class Spending(BaseModel):
    """All of it counts against the limits."""

    billed: Tokens = Tokens()
    unconfirmed: Tokens = Tokens()  # the worst cost of requests that got no answer, and may have been billed
    in_flight: Tokens = Tokens()
    answers_without_usage: int = 0  # They are in `billed` at their worst cost.
    # The most by which a bill has passed its worst cost, as it does where a server adds a prompt of its own.
    surcharge: Tokens = Tokens()

    def write_off_in_flight(self) -> None:
        self.unconfirmed += self.in_flight
        self.in_flight = Tokens()


@dataclass
class Budget:
    max_tokens: int | None = None
    max_cost: float | None = None
    prices: Prices | None = None
    spending: Spending = field(default_factory=Spending)

    @property
    def fraction_spent(self) -> float:
        spent = self.spending.billed + self.spending.unconfirmed
        of_tokens = spent.total / self.max_tokens if self.max_tokens else 0
        of_cost = self.prices.cost_of(spent) / self.max_cost if self.max_cost and self.prices else 0
        return min(max(of_tokens, of_cost), 1)

    def allows(self, tokens: Tokens) -> bool:
        total = self.spending.billed + self.spending.unconfirmed + self.spending.in_flight + tokens
        if self.max_tokens is not None and total.total > self.max_tokens:
            return False
        return self.max_cost is None or (self.prices is not None and self.prices.cost_of(total) <= self.max_cost)

    def set_aside(self, worst: Tokens) -> Tokens | None:
        """Return what was set aside, or None if a limit leaves no room."""
        held = worst + self.spending.surcharge
        if not self.allows(held):
            return None
        self.spending.in_flight += held
        return held

    def charge(self, held: Tokens, worst: Tokens, usage: Tokens | None) -> None:
        """Settle a request that was billed. `usage` is None if the server did not say for how much."""
        spending = self.spending
        spending.in_flight -= held
        spending.billed += usage or held
        spending.answers_without_usage += usage is None
        excess, known = (usage or worst) - worst, spending.surcharge
        spending.surcharge = Tokens(max(known.input, excess.input), max(known.output, excess.output))

    def release(self, held: Tokens, *, may_be_billed: bool) -> None:
        """Settle a request that failed."""
        self.spending.in_flight -= held
        if may_be_billed:
            self.spending.unconfirmed += held
