"""Embeddings, entailment, OCR and the vision model. Importing this package disables their libraries' telemetry."""

import os
from collections.abc import Callable

type ProgressCallback = Callable[[str], None]
"""Receives a status line, such as "Loading <model>", or "" when the operation has ended."""

# Each library reads its variable once, when it is imported. Child processes inherit them.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
