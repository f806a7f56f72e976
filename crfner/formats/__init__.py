"""Files to Documents and back, one module a format."""

from crfner.formats import columns, decoding, native, tables
from crfner.formats.names import INPUT_FORMATS, OUTPUT_FORMATS
from crfner.formats.reading import read, stream
from crfner.formats.record import BadRecord
from crfner.formats.writing import check_target, write

__all__ = [
    "INPUT_FORMATS",
    "OUTPUT_FORMATS",
    "BadRecord",
    "check_target",
    "columns",
    "decoding",
    "native",
    "read",
    "stream",
    "tables",
    "write",
]
