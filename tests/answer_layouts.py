"""The same people's answers, laid out as each kind of file has them.

A layout takes `{text: {annotator: label}}`, and returns a file with the options that read it.
"""

import csv
import io
import json
import random
import zipfile

from tests.files import as_parquet, lines, workbook

PEOPLE = ("Ann", "Bo Li", "Céline", "d")
CLASSES = ("billing", "late, lost", "Rückgabe", "7")
WORDS = ("parcel", '"late"', "refund,", "naïve", "配送", "0", "a;b")


def random_answers(seed, *, multi_label=False):
    chance = random.Random(seed)

    def label():
        return sorted(chance.sample(CLASSES, chance.randint(1, 2))) if multi_label else chance.choice(CLASSES)

    texts = [f"{' '.join(chance.choices(WORDS, k=3))} no. {number}" for number in range(chance.randint(3, 9))]
    answers = {text: {name: label() for name in chance.sample(PEOPLE, chance.randint(0, 4))} for text in texts}
    return answers | {"a tie": {"Ann": label(), "d": ["other"] if multi_label else "other"}}


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows([json.dumps(cell) if isinstance(cell, list) else cell for cell in row] for row in rows)
    return file.getvalue()


def _as_list(label):
    return label if isinstance(label, list) else [label]


def _rows(answers):
    """An item's rows are far apart. A text that nobody has answered has one row."""
    numbered = list(enumerate(answers.items()))
    rows = [(n, text, name, given[name]) for name in PEOPLE for n, (text, given) in numbered if name in given]
    return rows + [(n, text, None, None) for n, (text, given) in numbered if not given]


def records(answers):
    listed = {text: [{"annotator": name, "label": given[name]} for name in given] for text, given in answers.items()}
    return lines(*({"text": text, "annotations": own} for text, own in listed.items())), {}


def row_per_answer(answers):
    return as_csv([("id", "text", "who", "label"), *_rows(answers)]), {"annotator_column": "who"}


def row_per_answer_without_ids(answers):
    rows = ({"text": text, "who": name, "label": label} for _, text, name, label in _rows(answers))
    return lines(*rows), {"annotator_column": "who"}


def row_per_class(answers):
    rows = [(n, text, name, one) for n, text, name, label in _rows(answers) for one in _as_list(label)]
    return as_parquet(rows, ("id", "text", "who", "label")), {"annotator_column": "who"}


def column_per_annotator(answers):
    rows = [(text, *map(given.get, PEOPLE)) for text, given in answers.items()]
    return workbook(Sheet=[("text", *PEOPLE), *rows]), {"label_column": list(PEOPLE)}


def label_studio_json(answers):
    def annotation(name, label):
        region = {"type": "choices", "from_name": "topic", "value": {"choices": _as_list(label)}}
        return {"completed_by": name, "result": [region]}

    tasks = [
        {"id": number, "data": {"text": text}, "annotations": [annotation(*answer) for answer in given.items()]}
        for number, (text, given) in enumerate(answers.items())
    ]
    return json.dumps(tasks), {}


def _flat_tasks(answers):
    for number, (task, text, name, label) in enumerate(_rows(answers), 1):
        topic = {"choices": label} if isinstance(label, list) else label
        yield {"id": task + 1, "text": text, "annotator": name, "annotation_id": name and number, "topic": topic}


def label_studio_json_min(answers):
    return json.dumps(list(_flat_tasks(answers))), {}


def label_studio_csv(answers):
    tasks = list(_flat_tasks(answers))
    rows = [[json.dumps(cell) if isinstance(cell, dict) else cell for cell in task.values()] for task in tasks]
    return as_csv([list(tasks[0]), *rows]), {}


def prodigy(answers):
    tasks = [
        {"text": text, "_input_hash": number + 1, "_annotator_id": name}
        | ({"answer": "accept", "accept": _as_list(label)} if name else {"answer": "ignore"})
        for number, text, name, label in _rows(answers)
    ]
    return lines(*tasks), {}


def doccano(answers):
    def chosen(given):
        return [{"label": one, "user": name} for name, label in given.items() for one in _as_list(label)]

    examples = [{"text": text, "label": chosen(given), "Comments": []} for text, given in answers.items()]
    return lines(*examples), {}


def doccano_zip(answers):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in PEOPLE:
            examples = [
                {"id": number, "text": text, "label": _as_list(given.get(name, [])), "Comments": []}
                for number, (text, given) in enumerate(answers.items())
            ]
            archive.writestr(zipfile.ZipInfo(f"{name}.jsonl"), lines(*examples))
    return file.getvalue(), {}


def argilla(answers):
    def responses(given):
        draft = {"value": "unsure", "user_id": "e", "status": "draft"}
        return {"topic": [*({"value": label, "user_id": name} for name, label in given.items()), draft]}

    listed = [{"fields": {"body": text}, "responses": responses(given)} for text, given in answers.items()]
    return json.dumps(listed), {}


def argilla_api(answers):
    def responses(given):
        return [{"user_id": name, "status": "submitted", "values": {"topic": {"value": given[name]}}} for name in given]

    listed = [{"fields": {"text": text}, "responses": responses(given)} for text, given in answers.items()]
    return json.dumps({"items": listed}), {}


def argilla_flat(answers):
    rows = [(text, list(given.values()), list(given)) for text, given in answers.items()]
    return as_parquet(rows, ("text", "topic.responses", "topic.responses.users")), {"label_column": "topic.responses"}


LAYOUTS = (
    records,
    row_per_answer,
    row_per_answer_without_ids,
    row_per_class,
    column_per_annotator,
    label_studio_json,
    label_studio_json_min,
    label_studio_csv,
    prodigy,
    doccano,
    doccano_zip,
    argilla,
    argilla_api,
    argilla_flat,
)
