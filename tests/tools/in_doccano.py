"""Import a file into a doccano project, label its first example, and print the project's export."""

import os
import sys
import zipfile
from pathlib import Path

import backend
import django

sys.path.insert(0, backend.__path__[0])
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings.production"
django.setup()


def main(file):
    from data_export.celery_tasks import export_dataset
    from data_import.datasets import load_dataset
    from data_import.pipeline.catalog import create_file_format
    from data_import.pipeline.readers import FileName
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from label_types.models import CategoryType
    from labels.models import Category
    from projects.models import TextClassificationProject

    call_command("migrate", verbosity=0)
    call_command("create_roles", stdout=sys.stderr)
    user, task = User.objects.create(username="admin"), "DocumentClassification"
    project = TextClassificationProject.objects.create(
        project_type=task, created_by=user, collaborative_annotation=True
    )
    dataset = load_dataset(task, create_file_format("JSONL"), [FileName(file, "picks", "picks")], project)
    dataset.save(user)
    assert not dataset.errors

    for name in ("pos", "odd"):
        label = CategoryType.objects.create(project=project, text=name)
        Category.objects.create(example=project.examples.order_by("id").first(), label=label, user=user)
    project.examples.create(text="added in doccano")
    with zipfile.ZipFile(export_dataset(project.id, "JSONL")) as export:
        Path(f"{file}.out").write_bytes(export.read(export.namelist()[0]))


main(sys.argv[1])
