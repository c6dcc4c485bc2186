"""The subjects and the patterns of random `match`es."""

from abc import abstractmethod

from data_types import Enum, Integer, Tagged, Type
from places import Places
from scopes import Name, Scope


class Patterns(Places):
    # The types that this program's variables have.
    values: list[Type]

    @abstractmethod
    def literal(self, type: Type) -> str: ...

    @abstractmethod
    def value(self, scope: Scope, type: Type, depth: int) -> str: ...

    def patterns(
        self, scope: Scope, depth: int, most: int
    ) -> tuple[str, list[tuple[str, list[Name]]]]:
        """The subject of a `match`, and each arm's head and the names that it receives."""
        enums = [it for it in self.values if isinstance(it, (Enum, Tagged))]
        type = self.choice(enums if enums and self.chance(0.4) else self.values)
        if isinstance(type, Integer) or not (type in enums or type.has_equality):
            subject, integer = self.unknown(scope)
            return subject, [(it, []) for it in self.ranges(integer, most)]
        subject = f"({self.value(scope, type, depth)})"
        if isinstance(type, Enum):
            payloads: dict[str, Type | None] = dict.fromkeys(type.numbers)
        elif isinstance(type, Tagged):
            payloads = type.payloads
        else:
            self.spend(scope, type.weight)
            return subject, [(self.literal(type), []), ("else", [])]
        groups: list[tuple[Type | None, list[str]]] = []
        for variant, payload in self.sample(list(payloads.items()), len(payloads)):
            if groups and groups[-1][0] is payload and self.chance(0.5):
                groups[-1][1].append(f".{variant}")
            else:
                groups.append((payload, [f".{variant}"]))
        arms = [
            (", ".join(variants), [Name(self.fresh("p"), of, may_be_known=True)] if of else [])
            for of, variants in groups
        ]
        return subject, arms if len(arms) <= most else [*arms[: most - 1], ("else", [])]

    def ranges(self, type: Integer, most: int) -> list[str]:
        start = max(type.low, self.number(type) - self.randrange(8))
        arms: list[list[str]] = [[] for _ in range(self.randrange(1, most))]
        for _ in range(self.randint(1, 9)):
            end = min(type.high, start + self.choice([0, 0, 0, 1, 3]))
            if start <= type.high:
                self.choice(arms).append(f"{start}" if start == end else f"{start}..={end}")
            start = end + self.choice([1, 1, 1, 2, 5, 30, 1 << self.randrange(64)])
        return [", ".join(arm) for arm in arms if arm] + ["else"]
