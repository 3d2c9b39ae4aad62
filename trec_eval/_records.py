# SPDX-License-Identifier: MIT
"""Read-only, picklable values. `dataclasses` would do, but importing it doubles our start-up."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn, TypeVar

    from typing_extensions import Self, dataclass_transform

    Value = TypeVar("Value")
else:
    Value = object

    def dataclass_transform(**options):
        return lambda cls: cls


_FIELDS: dict[type, dict[str, None]] = {}
_REQUIRED: dict[type, set[str]] = {}


class Frozen:
    """Attributes are set once, through `vars(self)`."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only")


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Record(Frozen):
    """A read-only value. Its annotated names are its fields, given by keyword, and class attributes are defaults."""

    def __init_subclass__(cls) -> None:
        inherited = (name for base in reversed(cls.__mro__[1:]) for name in _FIELDS.get(base, ()))
        # Python 3.9 would give a class without annotations those of its base.
        own = cls.__annotations__ if sys.version_info >= (3, 10) else vars(cls).get("__annotations__", ())
        _FIELDS[cls] = dict.fromkeys([*inherited, *own])
        _REQUIRED[cls] = {name for name in _FIELDS[cls] if not hasattr(cls, name)}

    def __init__(self, **fields: Any) -> None:
        cls, given = type(self), fields.keys()
        if not given <= _FIELDS[cls].keys():
            raise TypeError(f"{cls.__name__} has no field {min(given - _FIELDS[cls].keys())!r}")
        if not given >= _REQUIRED[cls]:
            raise TypeError(f"{cls.__name__} needs the field {min(_REQUIRED[cls] - given)!r}")
        vars(self).update(fields)

    def as_dict(self) -> dict[str, Any]:
        """The fields by name."""
        return {name: getattr(self, name) for name in _FIELDS[type(self)]}

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**{**self.as_dict(), **changes})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.as_dict().values()))

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self.as_dict().items() if name[0] != "_")
        return f"{type(self).__name__}({', '.join(shown)})"


class ReadOnlyDict(dict[str, Value]):
    """A real dict, so that `json` and pandas take it, which refuses changes."""

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("results are read-only; change a copy made with dict(...)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),), vars(self)
