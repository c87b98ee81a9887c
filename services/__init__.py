"""The service's logic. It imports neither FastAPI nor RQ.

The folders follow the data. `tables` reads an upload, `store` keeps it, and `dataset` holds it as arrays. `text` splits
it into words, `models` learn and score, and `picking` lets one of the `strategies` choose. `pools`, `jobs`,
`label_studio` and `operations` are the use cases that the API and the workers call. docs/contributing.md says more.
"""

import os

# These libraries read the variables when they are first imported, and report usage without them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
