"""Random places: variables, their parts, and pointers and slices that lead to them."""

from abc import ABC, abstractmethod

from data_types import U64, Array, Integer, Sequence, Type
from scopes import Chooser, Name, Scope


class Places(Chooser, ABC):
    @abstractmethod
    def condition(self, scope: Scope, depth: int) -> str: ...

    def unknown(self, scope: Scope) -> tuple[str, Integer]:
        """An integer that the checker cannot fold, so that a trap is not a compile error."""
        names = scope.counters if scope.counters and self.chance(0.6) else scope.names
        found = [
            (it.text, it.type)
            for it in names
            if isinstance(it.type, Integer) and not it.may_be_known
        ]
        return self.choice(found) if found else (f"twice({{ |x| x + 1 }}, {self.number(U64)})", U64)

    def index(self, scope: Scope, length: str) -> str:
        name, _ = self.unknown(scope)
        if self.is_risky(scope):
            if scope.counters:
                return f"{self.choice(scope.counters).text} {self.choice(['', '', '+ 1', '- 1'])}"
            return f"u64({name}) % ({length} + 1)"
        near = f"u64({name} {self.choice('+-')} {self.randrange(3)})"
        return self.choice([
            "0",
            f"{length} - 1",
            f"{near} % {length}",
            f"{near} & {length} - 1",
            f"{self.choice(scope.integers)}({near} % {length})",
            f"Index({near} % {length})",
            f"(if {near} < {length} {{ {near} }} else {{ 0 }})",
        ])

    def place(
        self, scope: Scope, wanted: Type, is_written: bool = False, is_addressed: bool = False
    ) -> str | None:
        """A name, or a part of what it names."""
        names = [
            it
            for it in scope.names
            if wanted in (it.type.addressable if is_addressed else it.type.reach)
            and (it.is_writable or not (is_written or is_addressed))
        ]
        if not names:
            return None
        name = self.choice(names[-4:] if self.chance(0.5) else names)
        return self.path(scope, name, wanted, is_addressed)

    def path(self, scope: Scope, name: Name, wanted: Type, is_addressed: bool = False) -> str:
        text, type = name.text, name.type
        while type is not wanted:
            steps = [
                (step, part)
                for step, part in type.parts().items()
                if wanted in (part.addressable if is_addressed else part.reach)
            ]
            step, part = self.choice(steps)
            if step == "[":
                text += f"[{self.index(scope, length_of(text, type))}]"
            elif step != "*" and self.chance(0.03):
                text = f'member({text}, "{step}")'
            else:
                text = f"{text.removesuffix('.*') if self.chance(0.7) else text}.{step}"
            type = part
        return text

    def address(self, scope: Scope, type: Type) -> str | None:
        first, second = (self.place(scope, type, is_addressed=True) for _ in range(2))
        if first and self.chance(0.3):
            return f"(if {self.condition(scope, 0)} {{ &{first} }} else {{ &{second} }})"
        return first and self.choice([f"&{first}", f"hidden(&{first})"])

    def slice(self, scope: Scope, element: Type) -> str | None:
        """It is writable, and never empty."""
        holders = [
            part
            for name in scope.names
            if name.is_writable
            for part in name.type.addressable
            if isinstance(part, Sequence) and part.element is element
        ]
        if not holders:
            return None
        holder = self.choice(holders)
        whole = self.place(scope, holder, is_addressed=True)
        index = self.index(scope, length_of(str(whole), holder))
        return f"{whole}[{self.choice(['..', f'({index})..', f'..=({index})'])}]"


def length_of(text: str, type: Type) -> str:
    return str(type.length) if isinstance(type, Array) else f"{text}.len"
