"""Use the models that selections trained."""

from typing import Any

from fastapi import APIRouter, Response

from entropick.api import schemas
from entropick.api.bodies import Received
from entropick.api.context import Id, Running, Service
from entropick.api.openapi import json_body
from entropick.services.scoring import scores
from entropick.services.scoring.cnn_graph import cnn_graph
from entropick.services.store import models
from entropick.services.store.models import Model

router = APIRouter(prefix="/v1/models", tags=["models"])


def _model(service: Service, model_id: str) -> Model:
    with service.store.read() as connection:
        return models.get(connection, model_id)


@router.get("/{model_id}", response_model=schemas.Model)
def get_model(service: Running, model_id: Id) -> Any:
    return _model(service, model_id).describe()


@router.post(
    "/{model_id}/predict",
    response_model=schemas.Predictions,
    openapi_extra=json_body(schemas.PredictRequest, {"texts": ["Where is my parcel?"]}),
)
def predict(service: Running, model_id: Id, body: Received) -> Any:
    texts = body.parsed(schemas.PredictRequest).texts
    return {"predictions": scores.predict(_model(service, model_id), texts)}


@router.get("/{model_id}/onnx", response_class=Response, responses={200: {"content": {"application/octet-stream": {}}}})
def download_onnx(service: Running, model_id: Id) -> Response:
    """One file, from `tokens` to `logits`. Its metadata holds the classes, the vocabulary and the settings."""
    model = _model(service, model_id)
    headers = {"Content-Disposition": f'attachment; filename="{model.id}.onnx"'}
    return Response(cnn_graph(model), media_type="application/octet-stream", headers=headers)
