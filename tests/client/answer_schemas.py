"""The JSON Schema from which the client's types are generated: the service's own, made open to new values."""

import json

from pydantic.json_schema import models_json_schema

from entropick.services.jobs.finishing.progress import PoolProgress
from entropick.services.jobs.finishing.status import Checks
from entropick.services.jobs.registry import JOB_KINDS
from entropick.services.labels.agreement import Agreement
from entropick.services.members.team import Invitation, Me, Members
from entropick.services.models.trained import Model
from entropick.services.pools.annotators import History
from entropick.services.pools.description import Pool
from entropick.services.pools.listing import ItemPage
from entropick.services.pools.models import Predictions
from entropick.services.pools.previews import Preview

ANSWERS = [
    Pool,
    ItemPage,
    History,
    Agreement,
    Checks,
    PoolProgress,
    Predictions,
    Model,
    Invitation,
    Members,
    Me,
    Preview,
    *(kind.result_type for kind in JOB_KINDS.values() if kind.route),
]
CONSTRAINTS = (
    *("enum", "const", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
)


def opened(schema):
    """Drop the limits on values, which a newer service may widen, and the fields' descriptions."""
    kept = {key: value for key, value in schema.items() if key not in (*CONSTRAINTS, "title", "description")}
    if kept.get("additionalProperties") is False:  # A request's shape refuses new fields, but an answer must not.
        del kept["additionalProperties"]
    for key in ("items", "additionalProperties"):
        if isinstance(kept.get(key), dict):
            kept[key] = opened(kept[key])
    if "anyOf" in kept:
        kept["anyOf"] = [opened(choice) for choice in kept["anyOf"]]
    if "properties" in kept:
        kept["properties"] = {name: opened(field) for name, field in kept["properties"].items()}
    return kept


def answer_schemas(models=ANSWERS):
    _, document = models_json_schema([(model, "serialization") for model in models])
    return {name: opened(schema) for name, schema in document["$defs"].items()}


if __name__ == "__main__":
    print(json.dumps({"$defs": answer_schemas()}))
