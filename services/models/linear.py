"""Kind `linear`: logistic regression on TF-IDF, with character n-grams where they help."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field
from scipy import sparse

from ..dataset.training_sets import TrainingSet
from ..items import Strict
from ..runtime.compiled import compiled
from ..text.corpus import Corpus
from ..text.ngrams import ngrams_of
from ..text.tfidf import count_terms, document_frequencies, inverse_frequencies, terms_of, tfidf
from .estimator import Estimator, Predictor
from .logistic import fit_logistic
from .trained import Scores, TrainedModel

# N-grams help where new texts hold many new words. The words that only one labeled text has foretell how many.
NEW_WORD_FRACTION = 0.08
NGRAM_WEIGHT = 0.7
# Beyond this many weights the rarest features are left out, because the optimizer keeps over twenty copies of them.
MOST_WEIGHTS = 2_000_000


class LinearOptions(Strict):
    ngrams: bool | None = Field(default=None, description="linear: character n-grams. Default: where they help.")


class LinearSuccessorOptions(LinearOptions):
    ngrams: bool | None = Field(default=False, description="linear: character n-grams. Null: where they help.")


@dataclass(frozen=True)
class Linear(Estimator[LinearOptions]):
    """Its `weights` have a row for each term of its `vocabulary`, and then one for each of its n-gram `buckets`."""

    kind = "linear"
    options_type = LinearOptions
    successor_options_type = LinearSuccessorOptions

    def fit(self, corpus: Corpus, training_set: TrainingSet) -> TrainedModel:
        terms = terms_of(corpus)
        text_count = len(training_set.rows)
        most_features = MOST_WEIGHTS // len(training_set.classes)
        counts = count_terms(terms, training_set.rows)  # (examples, all terms)
        frequencies = document_frequencies(counts)  # (all terms,)
        vocabulary = _commonest(frequencies, most_features)

        # A term that is left out weighs as much as an unseen one, as it will when the model predicts.
        kept_frequencies = np.zeros_like(frequencies)
        kept_frequencies[vocabulary] = frequencies[vocabulary]
        features = tfidf(counts, inverse_frequencies(kept_frequencies, text_count))[:, vocabulary]

        use_ngrams = self.options.ngrams
        if use_ngrams is None:
            use_ngrams = bool((frequencies == 1).sum() > NEW_WORD_FRACTION * counts.sum())
        buckets = np.empty(0, int)
        if use_ngrams:
            ngrams = ngrams_of(corpus)[vocabulary]  # (vocabulary, all buckets)
            used_buckets, terms_per_bucket = np.unique(ngrams.indices, return_counts=True)
            buckets = used_buckets[_commonest(terms_per_bucket, most_features)]
            ngram_features = NGRAM_WEIGHT * (features @ ngrams[:, buckets])  # (examples, buckets)
            features = sparse.hstack([features, ngram_features], format="csr")

        arrays = fit_logistic(features, training_set.labels, len(training_set.classes))
        arrays["weights"][len(vocabulary) :] *= NGRAM_WEIGHT
        arrays["vocabulary"] = terms.keys[vocabulary]
        arrays["idf"] = inverse_frequencies(np.r_[frequencies[vocabulary], 0], text_count)  # The last is for new terms.
        arrays["buckets"] = buckets
        return TrainedModel(self.kind, training_set.classes, arrays, {"ngrams": use_ngrams})

    @classmethod
    def predictor(cls, model: TrainedModel, corpus: Corpus) -> Predictor:
        terms, arrays = terms_of(corpus), model.arrays
        term_weights, bucket_weights = np.split(arrays["weights"], [len(arrays["vocabulary"])])
        # A term that the model does not know is at -1, which takes the last idf and an added row of zeros.
        positions = terms.positions_in(arrays["vocabulary"])  # (corpus terms,)
        is_known = positions >= 0
        idf = arrays["idf"][positions]
        weights = np.pad(term_weights, ((0, 1), (0, 0)))[positions]  # (corpus terms, classes)
        if len(arrays["buckets"]):
            # A term's n-grams are added to its own weights, so they cost a text nothing.
            weights += ngrams_of(corpus)[:, arrays["buckets"]] @ bucket_weights

        def predict(rows: np.ndarray) -> Scores:
            logits, known = tfidf_times_weights(terms.ids, terms.offsets, rows, idf, weights, is_known)
            return Scores(logits + arrays["bias"], known)

        return predict

    @classmethod
    def with_only_words(cls, model: TrainedModel, is_kept: np.ndarray) -> TrainedModel:
        erased = np.flatnonzero(~is_kept)
        kept = {name: np.delete(model.arrays[name], erased, axis=0) for name in ("vocabulary", "idf", "weights")}
        return replace(model, arrays=model.arrays | kept)

    @classmethod
    def for_warming_up(cls) -> "Linear":
        return cls(LinearOptions())


def _commonest(frequencies: np.ndarray, most: int) -> np.ndarray:
    """Give the positions, in rising order, of the highest frequencies above 0."""
    used = np.flatnonzero(frequencies)
    by_frequency = used[np.argsort(-frequencies[used], kind="stable")]
    return np.sort(by_frequency[:most])


@compiled
def tfidf_times_weights(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray, idf: np.ndarray, weights: np.ndarray, is_known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Multiply each row's TF-IDF vector by the weights, and tell whether the row has a known term.

    This is hand-written because every labeling round scores the entire pool. Building SciPy's matrix first takes three
    times as long on long texts (`benchmarks.plumbing`).
    """
    class_count = weights.shape[1]
    logits = np.empty((len(rows), class_count), np.float32)
    has_known_term = np.zeros(len(rows), np.bool_)
    counts = np.zeros(len(idf), np.int32)  # of one text's terms, and all 0 again after it
    sums = np.empty(class_count)  # In float64, the order of a text's words does not show in the float32 result.
    for position, row in enumerate(rows):
        terms = ids[offsets[row] : offsets[row + 1]]
        for term in terms:
            counts[term] += 1
        squared_length = 0.0
        sums[:] = 0
        for term in terms:
            if counts[term]:
                value = idf[term] * (1 + np.log(counts[term]) if counts[term] > 1 else 1.0)
                for number in range(class_count):
                    sums[number] += value * weights[term, number]
                squared_length += value * value
                has_known_term[position] |= is_known[term]
                counts[term] = 0
        for number in range(class_count):
            logits[position, number] = sums[number] / np.sqrt(squared_length) if squared_length else 0
    return logits, has_known_term
