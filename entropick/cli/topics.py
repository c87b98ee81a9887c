"""`entropick topics`."""

from typing import Any

import click

from entropick.cli.connection import output_flag, save_outputs, upload_flags, uploaded_pool
from entropick.cli.flags import flags_for, given_fields
from entropick.cli.terminal import printable, say, show_warnings
from entropick.client import Pool, answers
from entropick.services.jobs.topics.job import TopicsOptions

EXAMPLES_SHOWN, CLASSES_SHOWN, EXAMPLE_WIDTH = 2, 3, 100


@click.command()
@flags_for(TopicsOptions)
@output_flag("--output", "Also write every row with its topic: by its ending, .jsonl, .xlsx or else CSV.")
@click.option("--original", is_flag=True, help="Give --output all the columns that FILE has.")
@output_flag("--report", "Also write an HTML report.")
@upload_flags
def topics(**values: Any) -> None:
    """Print what FILE is about: its topics, the largest first, each with its words and typical texts."""
    request = given_fields(values, TopicsOptions)
    TopicsOptions.model_validate(request)
    with uploaded_pool(values) as (client, pool):
        result = pool.topics(**request)
        save_outputs(client, result.job_id, values)
        examples = [_example_texts(pool, topic) for topic in result.topics]

    show_warnings(result.warnings)
    total = sum(topic.size for topic in result.topics)
    has_labels = any(topic.labeled for topic in result.topics)
    say(f"Texts: {total:,}. Topics: {len(result.topics)}.")
    for topic, texts in zip(result.topics, examples, strict=True):
        lines = [f"{topic.topic}. {', '.join(topic.words)} ({topic.size:,}, or {topic.size / total:.0%})"]
        if has_labels:
            lines.append(f"    Labels: {_class_mix(topic)}")
        lines += [f"    > {text}" for text in texts]
        click.echo("\n".join(map(printable, lines)))


def _example_texts(pool: Pool, topic: answers.Topic) -> list[str]:
    texts = (" ".join(item.text.split()) for item in pool.items(id=topic.examples[:EXAMPLES_SHOWN]))
    return [text if len(text) <= EXAMPLE_WIDTH else f"{text[: EXAMPLE_WIDTH - 1]}…" for text in texts]


def _class_mix(topic: answers.Topic) -> str:
    if not topic.labeled:
        return "none yet"
    commonest = [f"{name} {count:,}" for name, count in list(topic.classes.items())[:CLASSES_SHOWN]]
    return f"{topic.labeled:,} ({', '.join(commonest) or 'no class'})"
