"""What an audit may be asked for."""

from pydantic import Field

from ...items import Strict
from ...models.registry import ModelOptions
from ...picking.options import Size


class AuditOptions(Strict):
    size: Size = Field(default=10_000, description="How many items to list, the likeliest to be wrong first.")
    model: ModelOptions | None = None
