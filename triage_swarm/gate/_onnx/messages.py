"""The few messages of the ONNX file format that graph.py needs. The `onnx` package would add 21 MB for them.

Each is a protocol buffer. The field numbers are those of onnx.proto.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

IR_VERSION = 9
_ELEMENT_TYPES = {"float32": 1, "int8": 3, "int32": 6, "int64": 7}
# For each type of attribute: the field that holds its value, and the code for the type.
_ATTRIBUTE_TYPES: dict[type, tuple[int, int]] = {float: (2, 1), int: (3, 2), list: (8, 7)}
_EXTERNAL = 1


def model(graph: bytes, opsets: Mapping[str, int]) -> bytes:
    imports = [_message({1: domain, 2: version}) for domain, version in opsets.items()]
    return _message({1: IR_VERSION, 7: graph, 8: imports})


def graph(name: str, nodes: list[bytes], constants: list[bytes], inputs: list[bytes], output: bytes) -> bytes:
    return _message({1: nodes, 2: name, 5: constants, 11: inputs, 12: output})


def node(kind: str, inputs: list[str], output: str, domain: str | None = None, **attributes: Any) -> bytes:
    encoded = []
    for name, value in sorted(attributes.items()):
        field, code = _ATTRIBUTE_TYPES[type(value)]
        encoded.append(_message({1: name, field: value, 20: code}))
    return _message({1: inputs, 2: output, 4: kind, 5: encoded, 7: domain})


def variable(name: str, dtype: DTypeLike, shape: Sequence[int | str] | None = None) -> bytes:
    """A dimension is a size, or a name for one that varies."""
    dimensions = [_message({2 if isinstance(size, str) else 1: size}) for size in shape or ()]
    element = _ELEMENT_TYPES[np.dtype(dtype).name]
    tensor_type = _message({1: element, 2: _message({1: dimensions}) if shape else None})
    return _message({1: name, 2: _message({1: tensor_type})})


def tensor(name: str, array: NDArray[Any], place: Mapping[str, object] | None = None) -> bytes:
    """With `place`, the values are in another file, at that location, offset and length."""
    header = {1: list(array.shape), 2: _ELEMENT_TYPES[array.dtype.name], 8: name}
    if place is None:
        return _message({**header, 9: array.tobytes()})
    entries = [_message({1: key, 2: str(value)}) for key, value in place.items()]
    return _message({**header, 13: entries, 14: _EXTERNAL})


def _message(fields: Mapping[int, Any]) -> bytes:
    return b"".join(_field(number, value) for number, value in fields.items() if value is not None)


def _field(number: int, value: Any) -> bytes:
    """A field starts with its number, and three bits that say how its value is written."""
    if isinstance(value, list):
        return b"".join(_field(number, each) for each in value)
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data: bytes = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first. The top bit says that more follow."""
    rest, lowest = divmod(number, 128)
    return bytes([lowest + 128]) + _varint(rest) if rest else bytes([lowest])
