"""Show how a table would be read, and store nothing."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Query

from entropick.api.bodies import Received, validate
from entropick.api.openapi import EXAMPLE_ITEMS, json_body
from entropick.api.schemas import answers, requests
from entropick.services.errors import InvalidError
from entropick.services.tables.findings import Findings
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import open_table

router = APIRouter(prefix="/v1", tags=["pools"])

PREVIEW_ITEMS = 6


@router.post(
    "/previews",
    response_model=answers.Preview,
    openapi_extra=json_body(requests.NewItems, {"items": EXAMPLE_ITEMS}, or_table=True),
)
def preview_table(body: Received, query: Annotated[TableOptions, Query()]) -> Any:
    """The columns and the first items. If those cannot be read, `error` says why, beside the columns found."""
    options, findings = validate(TableOptions, query.model_dump() | body.form), Findings()
    outcome: dict[str, Any]
    try:
        with open_table(body.upload, options, body.settings, findings) as table:
            items = [
                {"id": item.id, "text": item.text, "label": item.label}
                for _, item in islice(table.items, PREVIEW_ITEMS)
            ]
        outcome = {"items": items, "warnings": findings, "error": None}
    except InvalidError as error:
        outcome = {"items": [], "warnings": [], "error": {"code": error.code, "detail": error.detail}}
    columns = [name.encode(errors="replace").decode() for name in findings.columns]
    return outcome | {"columns": columns, "sheets": findings.sheets}
