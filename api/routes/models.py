"""Use the models that selections trained."""

from typing import Any

from fastapi import APIRouter, Response

from entropick.api.bodies import Received
from entropick.api.context import Id, Running, Service
from entropick.api.openapi import json_body
from entropick.api.schemas import answers, requests, results
from entropick.services.errors import InvalidError, NotFoundError
from entropick.services.scoring.cnn_graph import cnn_graph
from entropick.services.scoring.predictions import predict_new
from entropick.services.store import models
from entropick.services.store.models import Model

router = APIRouter(prefix="/v1/models", tags=["models"])


def _model(service: Service, model_id: str) -> Model:
    with service.store.read() as connection:
        return models.get(connection, model_id)


@router.get("/{model_id}", response_model=results.Model)
def get_model(service: Running, model_id: Id) -> Any:
    return _model(service, model_id).describe()


@router.post(
    "/{model_id}/predict",
    response_model=answers.Predictions,
    openapi_extra=json_body(requests.PredictRequest, {"texts": ["Where is my parcel?"]}),
)
def predict(service: Running, model_id: Id, body: Received) -> Any:
    request = body.parsed(requests.PredictRequest)
    if request.text is not None and request.texts is not None:
        raise InvalidError("invalid_request", "Send text or texts, and not both.")
    texts = request.texts if request.text is None else [request.text]
    return {"predictions": predict_new(_model(service, model_id), body.settings, texts, request.embeddings)}


@router.get("/{model_id}/onnx", response_class=Response, responses={200: {"content": {"application/octet-stream": {}}}})
def download_onnx(service: Running, model_id: Id) -> Response:
    """One file, from `tokens` to `logits`. Its metadata holds the classes, the vocabulary and the settings."""
    model = _model(service, model_id)
    if model.kind != "cnn":
        raise NotFoundError(
            "no_onnx_file", f"A {model.kind} model is plain arrays, and only kind cnn has an ONNX file."
        )
    headers = {"Content-Disposition": f'attachment; filename="{model.id}.onnx"'}
    return Response(cnn_graph(model), media_type="application/octet-stream", headers=headers)
