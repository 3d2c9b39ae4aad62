# SPDX-License-Identifier: MIT
"""Read-only, picklable values. `dataclasses` would do, but importing it doubles our start-up."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn, TypeVar

    from typing_extensions import Self, dataclass_transform

    Value = TypeVar("Value")
else:
    Value = object

    def dataclass_transform(**options):
        return lambda cls: cls


class Frozen:
    """Attributes are set once, through `vars(self)`."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Record(Frozen):
    """Annotated names are the fields, given by keyword; class attributes are their defaults."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).__annotations__}

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**{**self._fields(), **changes})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(tuple(self._fields().values()))

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._fields().items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(shown)})"


class ReadOnlyDict(dict[str, Value]):
    """A real dict, so that `json` and pandas take it, which refuses changes."""

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("results are read-only; change a copy made with dict(...)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),), vars(self)
