"""Use the models that jobs have trained."""

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from ...services.models.model_file import SUFFIX
from ...services.models.trained import Model
from ...services.pools import models
from .. import lanes
from ..bodies import Received
from ..context import Id, Running
from ..downloads import downloads
from ..openapi import json_body
from ..requests import PredictRequest

router = APIRouter(prefix="/v1/models", tags=["models"])


@router.get("/{model_id}")
def get_model(service: Running, model_id: Id) -> Model:
    return models.get_model(service.store, model_id)


@router.post("/{model_id}/predict", openapi_extra=json_body(PredictRequest, {"texts": ["Where is my parcel?"]}))
@lanes.PREDICTIONS
def predict(service: Running, model_id: Id, body: Received) -> models.Predictions:
    request = body.parsed(PredictRequest)
    return models.predict_with(service.store, model_id, request.texts, request.embeddings)


@router.get("/{model_id}/export", **downloads("zip"))
@lanes.DOWNLOADS
def download_model(service: Running, model_id: Id) -> Response:
    """One file for `entropick.load_model` and `entropick predict`, which need no service."""
    blocks = models.model_file(service.store, model_id)  # Past this line, the id is known to be one of ours.
    headers = {"Content-Disposition": f'attachment; filename="{model_id}.{SUFFIX}"'}
    return StreamingResponse(blocks, media_type="application/zip", headers=headers)


@router.get("/{model_id}/onnx", response_class=Response, responses={200: {"content": {"application/octet-stream": {}}}})
@lanes.DOWNLOADS
def download_onnx(service: Running, model_id: Id) -> Response:
    """One file, from `tokens` to `logits`. `tokens` is int64, with one row of `max_length` ids for each text.

    The vocabulary's words have the ids from 2 up, every other word is 1, and zeros pad the end. The file's metadata
    holds `classes`, `vocabulary`, `settings` and `temperature` as JSON.
    """
    file = models.onnx_file(service.store, model_id)  # Past this line, the id is known to be one of ours.
    headers = {"Content-Disposition": f'attachment; filename="{model_id}.onnx"'}
    return Response(file, media_type="application/octet-stream", headers=headers)
