"""What this service can select and evaluate with."""

from pydantic import BaseModel, Field

from entropick.prediction.links import TaskName

from ..llm.server import host_of
from ..models.encoder.allowed import allowed_encoders
from ..models.paper.vector_files import installed
from ..settings import Settings
from ..strategies.registry import STRATEGIES, Need, Purpose
from ..tasks.task import ALL_TASKS


class Strategy(BaseModel):
    name: str
    summary: str
    source: str
    good_for: list[Purpose]
    needs: list[Need]
    tasks: list[TaskName]


class Llm(BaseModel):
    host: str = Field(description="Where the texts go.")
    model: str
    has_prices: bool = Field(description="If so, results have a cost, and a job takes max_cost.")


class Strategies(BaseModel):
    strategies: list[Strategy]
    needs: dict[Need, str]
    encoders: list[str]
    llm: Llm | None = Field(description="Null unless the operator has set one up.")


class VectorFiles(BaseModel):
    vectors: list[str]


NEEDS: dict[Need, str] = {
    "probabilities": "Labels of two classes, or the items' own probabilities.",
    "vectors": "Nothing from you: texts are compared by the scorer's embeddings, or else by TF-IDF.",
    "committee": "Labels of two classes, and the time to train five more models.",
}
AUTO = Strategy(
    name="auto",
    summary="The default. It chooses a strategy and a scorer for the purpose, and says why.",
    source="Entropick",
    good_for=["train", "label", "find"],
    tasks=list(ALL_TASKS),
    needs=[],
)


def list_strategies(settings: Settings) -> Strategies:
    named = [Strategy.model_validate(vars(strategy) | {"name": name}) for name, strategy in STRATEGIES.items()]
    return Strategies(
        strategies=[AUTO, *named], needs=NEEDS, encoders=list(allowed_encoders(settings)), llm=_describe_llm(settings)
    )


def _describe_llm(settings: Settings) -> Llm | None:
    if not settings.has_llm:
        return None
    return Llm(host=host_of(settings), model=settings.llm_model or "", has_prices=bool(settings.llm_prices))


def list_vector_files(settings: Settings) -> VectorFiles:
    return VectorFiles(vectors=sorted(installed(settings)))
