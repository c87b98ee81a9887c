"""Train an encoder and a linear head together."""

import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ...dataset.training_sets import TrainingSet
from ...errors import InvalidError, quoted
from ...runtime.progress import Progress
from ...tasks.multi_label import fit_thresholds
from ...text.corpus import Corpus
from ..encoder.allowed import allowed_encoders
from ..encoder.conversion import export_graph, load_transformer
from ..encoder.files import find_files
from ..encoder.loading import load_encoder
from ..trained import ModelMetrics, TrainedModel, TrainingDivergedError
from .options import FinetunedOptions

# A few labels need more passes than many.
STEPS, LEAST_EPOCHS, MOST_EPOCHS = 120, 3, 10
HEAD_RATE_FACTOR = 30  # The head starts from nothing, and the encoder only needs adjusting.
WARM_UP_FRACTION = 0.1
BATCHES_PER_BUCKET = 8
# The weights are stored in one database value, and PostgreSQL's hold at most 1 GB.
MOST_BYTES = 900 * 2**20


class Classifier(nn.Module):
    def __init__(self, transformer: nn.Module, dimensions: int, class_count: int, pooling: str) -> None:
        super().__init__()
        self.transformer = transformer
        self.head = nn.Linear(dimensions, class_count)
        self._uses_first_token = pooling == "cls"

    def forward(self, input_ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        output = self.transformer(input_ids=input_ids, attention_mask=mask)
        states = output.last_hidden_state  # (texts, length, dimensions)
        if self._uses_first_token:
            return self.head(states[:, 0])
        if mask is None:
            return self.head(states.mean(dim=1))
        return self.head((states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True))


class _SingleLabelObjective:
    def __init__(self, training_set: TrainingSet, classifier: Classifier) -> None:
        self._training_set, self._device = training_set, classifier.head.weight.device
        self._memberships = torch.from_numpy(training_set.memberships)
        self._class_sizes = self._memberships.sum(dim=0).clamp(min=1).to(self._device)

    def loss(self, logits: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        labels = self._memberships[batch].long().argmax(dim=1).to(self._device)
        return functional.cross_entropy(logits, labels, weight=1 / self._class_sizes)

    def settings(self) -> dict[str, Any]:
        return {}


class _MultiLabelObjective(_SingleLabelObjective):
    """The thresholds are fitted on the logits that each text last got, which was before that step learned from it."""

    def __init__(self, training_set: TrainingSet, classifier: Classifier) -> None:
        super().__init__(training_set, classifier)
        self._last_logits = torch.zeros(self._memberships.shape)
        # Or else the few steps would all go into learning that most classes are rare.
        classifier.head.bias.data = torch.logit(self._class_sizes / (len(self._memberships) + 1))

    def loss(self, logits: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        self._last_logits[batch] = logits.detach().cpu()
        targets = self._memberships[batch].float().to(self._device)
        return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(batch)

    def settings(self) -> dict[str, Any]:
        training_set = self._training_set
        return {"thresholds": fit_thresholds(self._last_logits.numpy(), training_set.memberships, training_set.classes)}


OBJECTIVES = {"single_label": _SingleLabelObjective, "multi_label": _MultiLabelObjective}


def fine_tune(corpus: Corpus, training_set: TrainingSet, options: FinetunedOptions, seed: int) -> TrainedModel:
    settings, name = corpus.settings, options.encoder or ""
    encoder = load_encoder(settings, name, "float32")
    files = find_files(allowed_encoders(settings)[name], for_training=True)
    _require_trainable(name, sum(path.stat().st_size for path in files.safetensors), settings.max_model_bytes)
    steps_per_epoch = math.ceil(len(training_set.rows) / options.batch_size)
    epochs = options.epochs or int(np.clip(round(STEPS / steps_per_epoch), LEAST_EPOCHS, MOST_EPOCHS))
    options = options.model_copy(update={"epochs": epochs})

    torch.manual_seed(seed)
    torch.set_num_threads(1)  # More would make the weights depend on their number, and crawl on a busy machine.
    transformer, class_count = load_transformer(files.folder), len(training_set.classes)
    classifier = Classifier(transformer, transformer.config.hidden_size, class_count, encoder.recipe.pooling)  # type: ignore[arg-type,union-attr]
    device = "cuda" if settings.device == "cuda" else "cpu"
    tokens = [torch.tensor(text) for text in encoder.tokenize(corpus.texts(training_set.rows.tolist()))]
    objective = OBJECTIVES[training_set.task.name](training_set, classifier.to(device))
    _fit(classifier, tokens, objective.loss, options, corpus.progress)

    graph = io.BytesIO()
    export_graph(classifier, graph)
    has_examples = np.any(training_set.memberships, axis=0)
    arrays = {"graph": np.frombuffer(graph.getbuffer(), np.uint8), "has_examples": has_examples}
    arrays["learned_texts"] = corpus.text_hashes[training_set.rows]
    model_settings = options.model_dump() | dict(encoder.reference) | objective.settings()
    return TrainedModel("finetuned", training_set.classes, arrays, model_settings, ModelMetrics(device=device))


def _require_trainable(name: str, size: int, max_model_bytes: int) -> None:
    if not size:
        detail = f"The encoder {quoted(name)} has only an ONNX graph, which cannot be trained."
        raise InvalidError("encoder_not_trainable", f"{detail} Allow one that has model.safetensors.", encoder=name)
    limit = min(MOST_BYTES, max_model_bytes)
    if size > limit:
        detail = f"The encoder {quoted(name)} has {size} bytes of weights, and a stored model may have {limit}."
        raise InvalidError("model_too_large", f"{detail} Allow a smaller one.", encoder=name, size=size, limit=limit)


def _fit(
    classifier: Classifier,
    tokens: list[torch.Tensor],
    loss_of: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    options: FinetunedOptions,
    progress: Progress,
) -> None:
    device, rate = classifier.head.weight.device, options.learning_rate
    groups = [
        {"params": classifier.transformer.parameters(), "lr": rate},
        {"params": classifier.head.parameters(), "lr": rate * HEAD_RATE_FACTOR},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    lengths = torch.tensor([len(text) for text in tokens])
    batches = [batch for _ in range(options.epochs or 1) for batch in _batches(lengths, options.batch_size)]

    def rate_factor(step: int) -> float:
        return min((step + 1) / (WARM_UP_FRACTION * len(batches) + 1), 1 - step / len(batches))

    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, rate_factor)
    # Where the hardware has bfloat16, it saves two fifths of the time. Elsewhere it would be emulated, and slow.
    has_bfloat16 = (
        torch.cuda.is_bf16_supported()
        if device.type == "cuda"
        else torch.cpu.get_capabilities().get("avx512_bf16", False)
    )
    classifier.train()
    for step, batch in enumerate(batches):
        padded = pad_sequence([tokens[position] for position in batch], batch_first=True)  # (batch, longest)
        mask = (torch.arange(padded.shape[1]) < lengths[batch, None]).long()
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16):
            logits = classifier(padded.to(device), mask.to(device)).float()
        loss = loss_of(logits, batch)
        if not loss.isfinite():
            raise TrainingDivergedError(rate)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(classifier.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        progress.advance(step / len(batches))


def _batches(lengths: torch.Tensor, size: int) -> list[torch.Tensor]:
    """Return one epoch's positions. Texts of like lengths go together, so that little time goes to padding."""
    buckets = torch.randperm(len(lengths)).split(size * BATCHES_PER_BUCKET)
    batches = [batch for bucket in buckets for batch in bucket[lengths[bucket].argsort(stable=True)].split(size)]
    return [batches[number] for number in torch.randperm(len(batches))]
