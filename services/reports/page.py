"""Fill a report's template, to make one self-contained HTML page."""

import base64
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import jinja2

from ..items import as_list
from ..store.contents.pools import PoolRecord
from ..store.work.jobs import JobRecord

# Templates are named by their path under services/, because each kind of job keeps its own.
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent.parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters.update(
    percent=lambda fraction: f"{fraction:.1%}",
    label=lambda label: " + ".join(as_list(label)) or "no class",
    date=lambda seconds: datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC"),
    count=lambda number: f"{number:,}",
    data_url=lambda image: "data:image/svg+xml;base64," + base64.b64encode(image).decode(),
)


@dataclass(frozen=True)
class Figure:
    title: str
    note: str
    svg: bytes


def render_page(template: str, job: JobRecord, pool: PoolRecord, **values: object) -> str:
    """The template must extend `reports/page.html`, which needs the values `result`, `figures` and `warnings`."""
    return _TEMPLATES.get_template(template).render(job=job, pool=pool, **values)
