"""Validate the records of a file as Argilla's server does, for a dataset that declares the named metadata."""

import json
import sys
from pathlib import Path

from argilla_server.api.schemas.v1.records import RecordUpsert
from argilla_server.models import Dataset, Field, MetadataProperty
from argilla_server.validators.records import RecordValidatorBase

file, *declared = sys.argv[1:]
types = {"rank": "integer", "predicted_label": "terms"}
dataset = Dataset(
    allow_extra_metadata=False,
    fields=[Field(name="text", required=True, settings={"type": "text"})],
    metadata_properties=[MetadataProperty(name=name, settings={"type": types[name]}) for name in declared],
)
for line in Path(file).read_text().splitlines():
    record = RecordUpsert(**json.loads(line))
    RecordValidatorBase._validate_fields(record.fields, dataset)
    RecordValidatorBase._validate_metadata(record.metadata, dataset)
    print(record.external_id)
