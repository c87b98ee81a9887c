"""What this service can select with."""

from typing import Any

from fastapi import APIRouter

from entropick.api.context import Running
from entropick.api.schemas import answers
from entropick.services.strategies.registry import STRATEGIES
from entropick.services.text import encoders

router = APIRouter(prefix="/v1", tags=["selections"])

NEEDS = {
    "probabilities": "Labels of two classes, or the items' own probabilities.",
    "vectors": "Nothing from you: texts are compared by the scorer's embeddings, or else by TF-IDF.",
    "committee": "Labels of two classes, and the time to train five more models.",
}
AUTO = {
    "name": "auto",
    "summary": "The default. It chooses a strategy and a scorer for the purpose, and says why.",
    "source": "Entropick",
    "good_for": ["train", "label"],
    "needs": [],
}


@router.get("/strategies", response_model=answers.Strategies)
def list_strategies(service: Running) -> Any:
    """Each strategy with what it needs and is good for, and the encoders that the operator allows."""
    return {
        "strategies": [AUTO, *({"name": name, **vars(strategy)} for name, strategy in STRATEGIES.items())],
        "needs": NEEDS,
        "encoders": list(encoders.allowed(service.store.settings)),
    }
