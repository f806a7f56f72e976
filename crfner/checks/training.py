"""The checks that training runs on documents in memory."""

from collections.abc import Iterable
from dataclasses import replace

from crfner.checks.corpus import check_corpus
from crfner.document import Document
from crfner.formats.findings import Findings
from crfner.formats.record import Record
from crfner.formats.spans import screened


def training_documents(documents: Iterable[Document]) -> list[Document]:
    """Copies of the documents, with sound spans only. Logs warnings; raises CrfnerError for a failure."""
    findings = Findings()
    copies = (Record(f"document {number}", replace(document)) for number, document in enumerate(documents, 1))
    records = list(screened(copies, "the corpus", findings, predicted=False))
    if not findings.graded("failure"):
        check_corpus(records, findings)
    findings.enforce()
    return [record.document for record in records]
