"""What a selection gives: the fields of every purpose, side by side."""

from typing import TYPE_CHECKING

from pydantic import create_model

from ...items import side_by_side
from ..evaluation.result import EvaluationResult
from ..purposes.purpose import BatchResult
from ..purposes.registry import PURPOSES
from .request import PurposeName

if TYPE_CHECKING:
    ResultOfAllPurposes = BatchResult
else:
    ResultOfAllPurposes = create_model("Results", __base__=side_by_side(own.result_type for own in PURPOSES.values()))


class SelectionResult(ResultOfAllPurposes):
    purpose: PurposeName
    evaluation: EvaluationResult | None = None
