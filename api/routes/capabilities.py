"""What this service can select and evaluate with."""

from fastapi import APIRouter

from ...services.operations import capabilities
from ..context import Running

router = APIRouter(prefix="/v1")


@router.get("/strategies", tags=["selections"])
def list_strategies(service: Running) -> capabilities.Strategies:
    """Each strategy with what it needs and is good for, and the encoders that the operator allows."""
    return capabilities.list_strategies(service.store.settings)


@router.get("/vectors", tags=["evaluations"])
def list_vectors(service: Running) -> capabilities.VectorFiles:
    """The installed vector files, which `successor.embedding` may name."""
    return capabilities.list_vector_files(service.store.settings)
