"""What this service can select and evaluate with."""

from fastapi import APIRouter

from ...services.operations import offer
from ..context import Running

router = APIRouter(prefix="/v1")


@router.get("/strategies", tags=["selections"])
def list_strategies(service: Running) -> offer.Strategies:
    """Each strategy with what it needs and is good for, and the encoders that the operator allows."""
    return offer.list_strategies(service.store.settings)


@router.get("/vectors", tags=["evaluations"])
def list_vectors(service: Running) -> offer.VectorFiles:
    """The installed vector files, which `successor.embedding` may name."""
    return offer.list_vector_files(service.store.settings)
