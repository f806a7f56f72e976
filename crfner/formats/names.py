"""What `--format` and `--to` accept."""

INPUT_FORMATS = (
    "native",
    "ccks2019",
    "ccks2017",
    "cmeee",
    "cmedqaner",
    "brat",
    "doccano",
    "labelstudio",
    "hit",
    "columns",
    "lines",
    "text",
    "csv",
    "xlsx",
)
OUTPUT_FORMATS = (
    "native",
    "ccks2019",
    "doccano",
    "labelstudio",
    "brat",
    "columns",
    "bioes",
    "csv",
    "tsv",
    "xlsx",
)
