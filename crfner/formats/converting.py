"""From any format to any other, as a stream."""

from collections.abc import Iterator, Sequence

from crfner.atomic import StrPath
from crfner.document import Document
from crfner.errors import CrfnerError
from crfner.formats.findings import Findings
from crfner.formats.reading import checked_records
from crfner.formats.sources import Options
from crfner.formats.writing import check_target, output_format, write
from crfner.progress import log, progress


def convert_files(sources: Sequence[StrPath], output: StrPath, format: str | None, options: Options) -> None:
    """Input that `read` would refuse leaves the previous output as it was."""
    check_target(output, format, sources)
    count = entities = 0

    def documents() -> Iterator[Document]:
        nonlocal count, entities
        findings = Findings()
        for record in progress(checked_records(sources, options, findings), "Converting", unit=" documents"):
            count += 1
            entities += len(record.document.entities)
            yield record.document
        findings.enforce()
        if not count:
            raise CrfnerError("The input holds no documents. Name files that hold notes.")

    format = output_format(output, format)
    write(documents(), output, format)
    log.info(f"Converted to {format}. Documents: {count:,}; entities: {entities:,}.")
