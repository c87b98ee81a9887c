"""The estimator of kind `hybrid`."""

import json
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from entropick.prediction.hybrid import HybridHead
from entropick.prediction.shapes import ANY, Shapes, hybrid_shapes
from entropick.prediction.static_vectors import DIMENSIONS

from ...dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ...dataset.training_sets import TrainingSet
from ...errors import Notice, UnavailableError
from ...items import Split
from ...runtime.cache import Arrays, content_key
from ...settings import Settings
from ...text.corpus import Corpus
from ...text.embeddings import VectorsOfRows, unit_rows
from ..abilities import ForgetsWords, WeighsSuggestions
from ..encoder.allowed import allowed_encoders, require_allowed
from ..encoder.loading import can_read, unreadable_warnings
from ..encoder.reference import EncoderOptions
from ..estimator import Confirmed, Estimator, Predictor, RequestedOptions
from ..term_features import term_predictor, with_only_terms
from ..trained import Scores, TrainedModel
from ..traits import Inputs, Traits
from . import random_suggestions
from .multi_label import fit_multi_label
from .pool_shape import SAMPLE_SIZE, PoolShape, learn_shape, name_phrases
from .training import Suggestions, fit_single_label
from .vectors import Pretrained, pretrained, pretrained_of

# An encoder that nobody asked for is worth its time while labels are few, and while the pool takes minutes to embed.
ENCODER_LABELS, ENCODER_ITEMS = 2000, 50_000
MOST_SUGGESTIONS = 20_000
FITS = {"single_label": fit_single_label, "multi_label": fit_multi_label}


@dataclass(frozen=True)
class Hybrid(Estimator[EncoderOptions], ForgetsWords, WeighsSuggestions):
    # `checked` takes these from the pool.
    descriptions: dict[str, str | None] = field(default_factory=dict)  # of the classes that a user named
    pool_rows: np.ndarray = field(default_factory=NO_ROWS.copy)  # whose texts show the pool's shape
    suggested: Suggestions = field(default_factory=lambda: Suggestions(NO_ROWS, NO_ROWS, NO_ROWS))
    encoders_to_try: tuple[str, ...] = ()
    learns_from_suggestions: bool = True
    needs_suggestions: bool = False  # It has neither names nor labels to go by.

    kind = "hybrid"
    options_type = EncoderOptions
    traits = Traits(
        least_labels_to_hold_out=1000,
        predicts_classes_without_examples=True,
        strategy_for_labeling="blend",
        warm_up_options=EncoderOptions(),
    )
    with_only_words = staticmethod(with_only_terms)

    @classmethod
    def as_successor(cls, successor: RequestedOptions, scorer: RequestedOptions) -> "Hybrid":
        return cls(successor.only(EncoderOptions), learns_from_suggestions=False)  # It must learn from the picks alone.

    def checked(self, snapshot: Snapshot, rows: np.ndarray, settings: Settings) -> Self:
        train_rows = snapshot.rows(Split.TRAIN)
        encoders: tuple[str, ...] = ()
        if self.options.encoder:
            require_allowed(settings, self.options.encoder)
        elif len(train_rows) < ENCODER_LABELS and len(snapshot.labels) <= ENCODER_ITEMS:
            encoders = tuple(allowed_encoders(settings))
        suggested_rows = _suggested_rows(snapshot) if self.learns_from_suggestions else NO_ROWS
        return replace(
            self,
            descriptions=snapshot.named_classes,
            pool_rows=np.flatnonzero(snapshot.has_split(Split.CANDIDATE, Split.TRAIN)),
            suggested=Suggestions(suggested_rows, snapshot.suggestions, snapshot.label_sets),
            encoders_to_try=encoders,
            needs_suggestions=len(snapshot.named_classes) < 2 and not snapshot.can_learn_from(train_rows),
        )

    @property
    def inputs(self) -> Inputs:
        uses_suggestions = len(self.suggested.rows) > 0
        can_guess = len(self.descriptions) > 1 or uses_suggestions
        return Inputs(
            needs_labels=not (can_guess and len(self.pool_rows)),
            uses_suggestions=uses_suggestions,
            uses_encoder=self.options.encoder is not None,
        )

    def confirmed(self, corpus: Corpus, rows: np.ndarray) -> Confirmed:
        if self.needs_suggestions or not self._has_random_suggestions(corpus):
            return self._with_encoder(corpus)
        confirmed = replace(self, suggested=replace(self.suggested, rows=NO_ROWS))._with_encoder(corpus)
        detail = "The suggestions seem to have nothing to do with the texts, so this model does not use them."
        return replace(confirmed, warnings=[*confirmed.warnings, Notice("suggestions_look_random", detail)])

    def _has_random_suggestions(self, corpus: Corpus) -> bool:
        rows = self.suggested.rows[: random_suggestions.SAMPLE_SIZE]  # They are shuffled.
        if not random_suggestions.are_enough_to_tell(self.suggested.labels[rows]):
            return False
        vectors = pretrained(None, corpus.settings).of_texts(corpus.texts(rows.tolist()), corpus.settings)
        return random_suggestions.look_random(vectors, self.suggested.memberships(rows))

    def _with_encoder(self, corpus: Corpus) -> Confirmed:
        if self.options.encoder:
            return Confirmed(self, warnings=unreadable_warnings(self.options.encoder, corpus, self.pool_rows))
        warnings: list[Notice] = []
        for name in self.encoders_to_try:
            try:
                if can_read(name, corpus, self.pool_rows):
                    pretrained(name, corpus.settings)
                    chosen = replace(self, options=EncoderOptions(encoder=name), encoders_to_try=())
                    return Confirmed(chosen, f"Its vectors are those of the encoder {name}.", warnings)
            except UnavailableError as error:
                warnings.append(error.as_notice())
        cause = "cannot be loaded" if warnings else "cannot read these texts"
        note = f"It uses its built-in vectors, because the encoder {cause}." if self.encoders_to_try else ""
        return Confirmed(replace(self, encoders_to_try=()), note, warnings)

    def _pretrained(self, corpus: Corpus) -> Pretrained:
        return pretrained(self.options.encoder, corpus.settings)

    def embed(self, corpus: Corpus) -> VectorsOfRows:
        return self._pretrained(corpus).of_rows(corpus)

    def _shape_rows(self, corpus: Corpus) -> np.ndarray:
        rows = self.pool_rows if len(self.pool_rows) else np.arange(len(corpus))
        return corpus.derived(content_key("shape rows", rows), lambda: corpus.sample(rows, SAMPLE_SIZE))

    def fingerprint(self, corpus: Corpus, rows: np.ndarray) -> str:
        hashes, suggested = corpus.text_hashes, self.suggested
        described = json.dumps([self._pretrained(corpus).reference, self.descriptions])
        suggestions = np.packbits(suggested.memberships(np.r_[rows, suggested.rows])) if len(suggested.rows) else ""
        known = (hashes[self._shape_rows(corpus)], hashes[suggested.rows], suggestions)
        return content_key(super().fingerprint(corpus, rows), described, *known)

    def shape(self, corpus: Corpus, classes: list[str]) -> PoolShape:
        vectors, rows = self._pretrained(corpus), self._shape_rows(corpus)
        descriptions = [self.descriptions.get(name) or "" for name in classes]
        phrases = [*name_phrases(classes), *descriptions]

        def learn() -> Arrays:
            has_words = np.array([bool(phrase) for phrase in phrases])
            by_name, by_description = np.split(vectors.of_texts(phrases, corpus.settings) * has_words[:, None], 2)
            return vars(learn_shape(vectors.of_rows(corpus)(rows), unit_rows(by_name + by_description)))

        key = corpus.key("shape", json.dumps([vectors.reference, phrases]), corpus.text_hashes[rows])
        return corpus.derived(key, lambda: PoolShape(**corpus.cache.get_or_compute(key, learn)))

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        vectors, shape = self._pretrained(corpus), self.shape(corpus, training_set.classes)
        fit = FITS[training_set.task.name]
        arrays, trusted = fit(corpus, training_set, vectors.of_rows(corpus), shape, self.suggested)
        return TrainedModel(self.kind, training_set.classes, arrays, vectors.reference | trusted)

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        arrays = model.arrays
        by_words = term_predictor(arrays, corpus)
        by_vectors = pretrained_of(model, corpus.settings).of_rows(corpus).times(arrays["vector_weights"])
        head = HybridHead(arrays, len(model.classes), model.task.name)

        def predict(rows: np.ndarray) -> Scores:
            logits = head.logits(by_vectors(rows), by_words(rows).logits)
            return Scores(logits, corpus.words.lengths(rows) > 0)

        return predict

    @classmethod
    def array_shapes(cls, model: TrainedModel) -> Shapes:
        dimensions = ANY if model.uses_encoder else DIMENSIONS
        return hybrid_shapes(model.arrays, len(model.classes), model.task.name, dimensions)

    def with_own_suggestions(self, model: TrainedModel, rows: np.ndarray, scores: Scores) -> Scores:
        """Where the model and an item's suggestion differ, the item is then in doubt, and so gets picked."""
        if not (bonus := model.settings.get("suggestion_bonus")):
            return scores
        return replace(scores, logits=scores.logits + np.float32(bonus) * self.suggested.memberships(rows))


def _suggested_rows(snapshot: Snapshot) -> np.ndarray:
    """Return the candidates whose suggestions a model learns from. Suggestions that are all alike teach nothing."""
    candidates = snapshot.rows(Split.CANDIDATE)
    rows = snapshot.shuffled(candidates[snapshot.suggestions[candidates] != NO_LABEL], 0)[:MOST_SUGGESTIONS]
    return rows if len(np.unique(snapshot.suggestions[rows])) > 1 else NO_ROWS
