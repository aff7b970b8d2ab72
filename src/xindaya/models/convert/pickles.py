"""Read a pickle of PyTorch's tensors as plain data, so that nothing which it names is imported or called.

A pickle is a program for a small stack machine. `pickletools.genops` only decodes its opcodes. Those that
`torch.save` writes for a dictionary of tensors are followed here, and any other is refused.
"""

import pickletools
from dataclasses import dataclass
from typing import Any, BinaryIO

import ml_dtypes
import numpy as np

_STORAGE_TYPES = {
    "torch.FloatStorage": np.dtype("<f4"),
    "torch.HalfStorage": np.dtype("<f2"),
    "torch.BFloat16Storage": np.dtype(ml_dtypes.bfloat16),
    "torch.DoubleStorage": np.dtype("<f8"),
    "torch.LongStorage": np.dtype("<i8"),
    "torch.IntStorage": np.dtype("<i4"),
    "torch.ShortStorage": np.dtype("<i2"),
    "torch.CharStorage": np.dtype("i1"),
    "torch.ByteStorage": np.dtype("u1"),
    "torch.BoolStorage": np.dtype("?"),
}
_DICTIONARY = "collections.OrderedDict"
_TENSOR, _PARAMETER = "torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_parameter"
_LITERALS = {"BININT", "BININT1", "BININT2", "LONG1", "BINFLOAT", "BINUNICODE", "SHORT_BINUNICODE"}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_MAX_DIMENSIONS = 8


class MoreThanWeightsError(Exception):
    """The finding that a pickle holds something besides tensors. The message says what."""


@dataclass(frozen=True)
class Storage:
    """A run of numbers that lies outside the pickle, under a key. Several tensors may share one."""

    key: str
    dtype: np.dtype[Any]
    length: int


@dataclass(frozen=True)
class Tensor:
    """A view that lies wholly inside a storage. The offset and the strides count numbers, not bytes."""

    storage: Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


@dataclass(frozen=True)
class _Name:
    """A class or function that the pickle names. It stays a name."""

    text: str


def read_pickle(stream: BinaryIO) -> object:
    """Return the value of the next pickle in a stream, with a `Tensor` in the place of each tensor.

    A damaged pickle raises a ValueError. Time and memory are in proportion to the bytes that are read.
    """
    machine = _Machine()
    try:
        for opcode, argument, _ in pickletools.genops(stream):
            machine.step(opcode.name, argument)
        (value,) = machine.stack
    except (LookupError, TypeError, OverflowError, ValueError) as error:
        raise ValueError("its pickle is malformed or cut short") from error
    return value


class _Machine:
    """The stack, the marks and the memo of the pickle protocol, in its versions 2 to 5."""

    def __init__(self) -> None:
        self.stack: list[Any] = []
        self._marked_stacks: list[list[Any]] = []
        self._memo: dict[int, Any] = {}

    def step(self, opcode: str, argument: Any) -> None:
        match opcode:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                self._marked_stacks.append(self.stack)
                self.stack = []
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                self._memo[len(self._memo) if argument is None else argument] = self.stack[-1]
            case "APPEND" | "APPENDS":
                items = self._pop(1) if opcode == "APPEND" else self._pop_to_mark()
                _checked(self.stack[-1], list).extend(items)
            case "SETITEM" | "SETITEMS":
                items = self._pop(2) if opcode == "SETITEM" else self._pop_to_mark()
                # Only text is a key: to hash tuples that nest and repeat could take for ever.
                keys = [_checked(key, str) for key in items[::2]]
                _checked(self.stack[-1], dict).update(zip(keys, items[1::2], strict=True))
            case "BUILD":
                # The attributes of a state dictionary hold only the version of each module.
                self._pop(1)
                _checked(self.stack[-1], dict)
            case _:
                value = self._value(opcode, argument)
                self.stack.append(value)

    def _value(self, opcode: str, argument: Any) -> object:
        """Return what an opcode pushes, having popped its operands."""
        match opcode:
            case _ if opcode in _LITERALS:
                return argument
            case _ if opcode in _CONSTANTS:
                return _CONSTANTS[opcode]
            case "EMPTY_LIST":
                return []
            case "EMPTY_DICT":
                return {}
            case "TUPLE":
                return tuple(self._pop_to_mark())
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                return tuple(self._pop(int(opcode[-1])))
            case "BINGET" | "LONG_BINGET":
                return self._memo[argument]
            case "GLOBAL":
                return _allowed(argument.replace(" ", ".", 1))
            case "STACK_GLOBAL":
                return _allowed(".".join(self._pop(2)))
            case "BINPERSID":
                return _storage(*self._pop(1))
            case "REDUCE":
                return _described(*self._pop(2))
        raise MoreThanWeightsError(f"it uses the pickle opcode {opcode}")

    def _pop(self, count: int) -> list[Any]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def _pop_to_mark(self) -> list[Any]:
        items, self.stack = self.stack, self._marked_stacks.pop()
        return items


def _checked(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"a {kind.__name__} is expected")
    return value


def _allowed(name: str) -> _Name:
    if name not in (_DICTIONARY, _TENSOR, _PARAMETER, *_STORAGE_TYPES):
        raise MoreThanWeightsError(f"it names {name[:80]!a}")
    return _Name(name)


def _storage(persistent_id: object) -> Storage:
    match persistent_id:
        # The legacy container adds a sixth item, which has been None since PyTorch 0.4.
        case ("storage", _Name(kind), str(key), _, int(length)) | (
            "storage",
            _Name(kind),
            str(key),
            _,
            int(length),
            None,
        ) if length >= 0:
            return Storage(key, _STORAGE_TYPES[kind], length)
    raise MoreThanWeightsError("it refers to something that is no storage")


def _described(function: object, arguments: object) -> object:
    """Return the data that stands for the result of a call."""
    name = _checked(function, _Name).text
    match _checked(arguments, tuple):
        case () if name == _DICTIONARY:
            return {}
        case (Tensor() as tensor, _, _) if name == _PARAMETER:
            return tensor
        # A seventh argument would say that the numbers are to be negated or conjugated.
        case (Storage() as storage, int(offset), tuple(shape), tuple(strides), _, _) if name == _TENSOR:
            return _tensor(storage, offset, shape, strides)
    raise MoreThanWeightsError(f"it calls {name} in a way that plain weights do not")


def _tensor(storage: Storage, offset: int, shape: tuple[Any, ...], strides: tuple[Any, ...]) -> Tensor:
    if not len(shape) == len(strides) <= _MAX_DIMENSIONS:
        raise ValueError("a tensor has too many dimensions")
    if not all(0 <= _checked(number, int) < 2**40 for number in (offset, *shape, *strides)):
        raise ValueError("a tensor's layout is out of range")
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if all(shape) and last >= storage.length:
        raise ValueError("a tensor lies outside its storage")
    return Tensor(storage, offset if all(shape) else 0, shape, strides)
