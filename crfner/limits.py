"""Sizes past which crfner refuses at once. Each lies well above real use."""

MAX_DOCUMENT_CHARACTERS = 10_000_000
MAX_TYPES = 200
MAX_MODEL_BYTES = 2 * 1024**3  # unpacked
