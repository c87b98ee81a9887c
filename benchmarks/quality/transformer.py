"""Whether the picks help a fine-tuned transformer, and how small-text with SetFit compares. Both are slow on a CPU."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.pools import TRAINABLE_ENCODER
from benchmarks.quality import NamedRuns
from benchmarks.quality.own_model import HYBRID, SIZES, OwnModel
from benchmarks.quality.successors import finetuned_macro_f1
from entropick.services.dataset.snapshot import NO_ROWS
from entropick.services.jobs.purposes.train import Train
from entropick.services.models.registry import ModelOptions
from entropick.services.picking.options import PickOptions
from entropick.services.picking.picker import pick
from entropick.services.picking.plan import make_plan
from entropick.services.tasks.task import measure

PICKS, TEACHER_LABELS = 400, 1000
# By default SetFit trains on every pair of labels, which for 400 takes hours here.
SETFIT_STEPS = 60


class FineTuning(OwnModel):
    def macro_f1(self, rows: np.ndarray, seed: int) -> dict:
        return {"f1": finetuned_macro_f1(self.trainer.corpus, self.snapshot, rows, self.split(seed)[1], seed)}

    def to_train_on(self, seed: int) -> np.ndarray:
        candidates, teacher = np.split(self.split(seed)[0], [-TEACHER_LABELS])
        settings = self.trainer.corpus.settings
        settings.encoders = ""
        options = PickOptions(size=PICKS, seed=seed)
        plan = make_plan(self.snapshot.with_splits(teacher, NO_ROWS, candidates), options, Train.aim, settings)
        return pick(self.trainer, plan, fill=True).rows

    def runs(self, seed: int) -> NamedRuns:
        yield "random", lambda: self.macro_f1(self.split(seed)[0][:PICKS], seed)
        yield "label", lambda: self.macro_f1(self.picks(seed, HYBRID, self.snapshot, PICKS), seed)
        yield "train", lambda: self.macro_f1(self.to_train_on(seed), seed)


class BesideSetFit(OwnModel):
    """A time covers picking all 400, and predicting the unseen texts at 100, 200 and 400 labels."""

    def ours(self, seed: int, model: ModelOptions) -> dict:
        with TemporaryDirectory() as empty_folder:  # Nothing is embedded yet.
            fresh = OwnModel(self.data, Path(empty_folder), self.name)
            started = time.perf_counter()
            results = fresh.loop(seed, model, fresh.snapshot, SIZES[1:])
        mean = np.mean([results[str(size)]["f1"] for size in SIZES[1:]])
        return {"f1": float(mean), "seconds": time.perf_counter() - started}

    def setfit(self, seed: int) -> dict:
        """It trains three times, where we have eight rounds. Its first 100 are random, and the others BreakingTies."""
        import small_text

        def dataset(rows: np.ndarray, labels: np.ndarray | None, class_count: int) -> small_text.TextDataset:
            labels = np.full(len(rows), -1) if labels is None else labels
            texts = list(self.trainer.corpus.texts(rows.tolist()))
            return small_text.TextDataset.from_arrays(texts, labels, target_labels=np.arange(class_count))

        (rows, unseen), labels, classes = self.split(seed), self.snapshot.labels, self.snapshot.classes
        picks, scores, started = np.arange(SIZES[1]), [], time.perf_counter()
        while True:
            present, known = np.unique(labels[rows[picks]], return_inverse=True)
            with TemporaryDirectory() as folder:
                options = {"max_steps": SETFIT_STEPS, "seed": seed, "show_progress_bar": False, "output_dir": folder}
                arguments = small_text.SetFitModelArguments(TRAINABLE_ENCODER, **options)
                model = small_text.SetFitClassification(arguments, len(present), device="cpu")
                model.fit(dataset(rows[picks], known, len(present)))
            predicted = present[model.predict(dataset(unseen, None, len(present)))]
            memberships = self.snapshot.label_sets[predicted], self.snapshot.memberships(unseen)
            scores.append(100 * measure(*memberships, classes).macro_f1)
            if len(picks) == SIZES[-1]:
                return {"f1": float(np.mean(scores)), "seconds": time.perf_counter() - started}
            pool, rest = dataset(rows, None, len(present)), np.setdiff1d(np.arange(len(rows)), picks)
            picks = np.r_[picks, small_text.BreakingTies().query(model, pool, rest, picks, known, n=len(picks))]

    def runs(self, seed: int) -> NamedRuns:
        with_encoder = ModelOptions(kind="hybrid", encoder=TRAINABLE_ENCODER)
        yield "The default", lambda: self.ours(seed, HYBRID)
        yield "With MiniLM", lambda: self.ours(seed, with_encoder)
        yield "small-text, SetFit on MiniLM", lambda: self.setfit(seed)
