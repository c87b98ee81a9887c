"""What a selection gives."""

from datetime import datetime

from pydantic import BaseModel, Field

from ...errors import Notice
from ...finding.recall import Recall
from ...items import LabelValue
from ...models.trained import UsedModel
from ...picking.options import SelectionPurpose
from ...picking.profile import Profile
from ...store.labeling.rounds import Stopping
from ..evaluation.result import EvaluationResult
from ..exports import RankedItem


class Pick(RankedItem):
    entropy: float | None = Field(description="In nats, before calibration.")
    predicted_label: LabelValue | None
    confidence: float | None = Field(description="The calibrated probability of that label.")


class SelectionResult(BaseModel):
    ids: list[str]
    items: list[Pick]
    strategy: str = Field(description="The strategy that ran, which is auto's choice if you asked for auto.")
    reason: str
    purpose: SelectionPurpose
    seed: int
    pool_version: int
    model: UsedModel | None
    warnings: list[Notice]
    timings: dict[str, float] = Field(description="Seconds in each stage.")
    device: str = Field(description="Where the scores were computed: cpu or cuda.")
    reserved_until: datetime | None
    stopping: Stopping | None = Field(description="For purpose label, unless the strategy needed no model.")
    target: str | None = Field(default=None, description="For purpose find: the class, as the pool spelled it.")
    pool_size: int | None = Field(default=None, description="For purpose find: the items that the recall speaks for.")
    recall: Recall | None = Field(default=None, description="For purpose find.")
    profile: Profile | None
    evaluation: EvaluationResult | None = None
