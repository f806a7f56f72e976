"""Files to Documents and back, one module a format."""

from typing import TYPE_CHECKING

from crfner.lazy import lazy_exports

if TYPE_CHECKING:
    from crfner.formats import columns, decoding, native, tables
    from crfner.formats.reading import read, stream
    from crfner.formats.record import BadRecord
    from crfner.formats.writing import check_target, write

__all__ = ["BadRecord", "check_target", "columns", "decoding", "native", "read", "stream", "tables", "write"]

__getattr__ = lazy_exports(
    __name__,
    BadRecord="record",
    check_target="writing",
    read="reading",
    stream="reading",
    write="writing",
    **{module: module for module in ("columns", "decoding", "native", "tables")},
)
