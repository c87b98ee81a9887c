"""Generated texts whose class shows in their words, and small checks on answers."""

import random
from pathlib import Path

ROOT = Path(__file__).parent.parent
BESIDE = ROOT.parent / "shared"  # public files that are not ours to ship; their tests are skipped without it
TICKETS = ROOT / "examples" / "tickets.csv"
LABELED_TICKETS = ROOT / "examples" / "labeled-tickets.csv"

HUB_NAME = "Xenova/all-MiniLM-L6-v2"
TRAINABLE_HUB_NAME = "sentence-transformers/all-MiniLM-L6-v2"

CUES = {
    "pos": ["great", "lovely", "superb", "charming", "moving", "clever"],
    "neg": ["awful", "boring", "clumsy", "dreary", "tedious", "shallow"],
    "odd": ["purple", "sideways", "marmalade", "trombone", "walrus", "origami"],
}
OPPOSITE = {"pos": "neg", "neg": "pos"}
FILLER = ["the", "film", "plot", "cast", "was", "and", "really", "scene", "story", "quite", "ending", "music"]
SUBJECTS = {
    "food": ["soup", "pasta", "salad", "cheese", "bread", "sauce", "dinner", "recipe"],
    "money": ["bank", "loan", "invoice", "payment", "credit", "debt", "mortgage", "tax"],
    "sport": ["football", "goalkeeper", "league", "coach", "stadium", "referee", "tennis", "tournament"],
}
QUICK = {"kind": "cnn", "epochs": 8, "learning_rate": 0.01}
TINY_FINETUNED = {"kind": "finetuned", "encoder": "tiny", "epochs": 10, "learning_rate": 0.002}
ENDLESS = {"kind": "cnn", "epochs": 1000, "batch_size": 1}


def reviews(count, *, labeled=True, classes=("pos", "neg"), prefix=None, seed=0, **fields):
    prefix = prefix or ("l" if labeled else "u")
    generator = random.Random(f"{prefix}{seed}")
    items = []
    for number in range(count):
        label = classes[number % len(classes)]
        words = generator.choices(CUES[label], k=generator.randint(1, 3)) + generator.choices(FILLER, k=7)
        generator.shuffle(words)
        items.append(
            {"id": f"{prefix}{number}", "text": " ".join(words), **fields} | ({"label": label} if labeled else {})
        )
    return items


def on_subjects(**counts):
    """Unlabeled texts, as many on each of `SUBJECTS` as asked for. An id starts with its subject."""
    generator = random.Random("subjects")
    return [
        {"id": f"{subject}{number}", "text": "the {} and a {} of my {}".format(*generator.sample(SUBJECTS[subject], 3))}
        for subject, count in counts.items()
        for number in range(count)
    ]


def tagged(count, *, labeled=True):
    """Texts with any number of the three classes."""
    prefix = "l" if labeled else "u"
    generator, items = random.Random(f"tagged {prefix}"), []
    for number in range(count):
        cues = [cue for words in CUES.values() if generator.random() < 0.4 for cue in generator.sample(words, 2)]
        text = " ".join(cues + generator.choices(FILLER, k=5))
        items.append({"id": f"{prefix}{number}", "text": text} | ({"label": true_tags(text)} if labeled else {}))
    return items


def true_tags(text):
    return sorted(label for label, cues in CUES.items() if any(cue in text for cue in cues))


def texts(*values):
    return [{"id": f"x{number}", "text": text} for number, text in enumerate(values)]


def true_class(text):
    return next(label for label, cues in CUES.items() if set(cues) & set(text.split()))


def truth_of(items):
    return {item["id"]: true_class(item["text"]) for item in items}


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def refusal(response, status=422):
    """The detail of a well-formed problem."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert problem["code"] and problem["title"]
    return problem["detail"]
