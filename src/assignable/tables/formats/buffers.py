"""A file's bytes, as Arrow's parsers need them."""

import numpy as np
import pyarrow as pa

_PIECE = 1 << 18


def count_byte(content: bytes, byte: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    codes = np.frombuffer(content, np.uint8)
    return sum(
        int(np.count_nonzero(codes[at : at + _PIECE] == byte[0])) for at in range(0, len(codes), _PIECE)
    )


def arrow_stream(content: bytes | memoryview) -> pa.BufferReader:
    """A copy that Arrow owns. Its threads abort the process if they let go of Python's bytes during exit."""
    buffer = pa.allocate_buffer(len(content))
    memoryview(buffer).cast("B")[:] = content
    return pa.BufferReader(buffer)
