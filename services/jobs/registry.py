"""The one list of the kinds of job. The routes that start them and the shape of a job's result follow from it."""

from .audit.job import AuditJob
from .evaluation.job import EvaluationJob
from .evaluation.searches import SearchJob
from .evaluation.trial import TrialJob
from .finishing.by_hand.completion import CompletionJob
from .kind import JobKind
from .selection.job import SelectionJob
from .spreading import EmbeddingJob, FoldJob, ScoringJob
from .suggestions.job import SuggestionsJob
from .topics.job import TopicsJob
from .training.job import TrainingJob

_KINDS: list[type[JobKind]] = [
    SelectionJob,
    EvaluationJob,
    AuditJob,
    CompletionJob,
    TrainingJob,
    TopicsJob,
    SuggestionsJob,
    TrialJob,
    SearchJob,
    EmbeddingJob,
    FoldJob,
    ScoringJob,
]
JOB_KINDS = {kind.name: kind for kind in _KINDS}
