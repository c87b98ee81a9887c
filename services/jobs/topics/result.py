"""What a topics job gives."""

from pydantic import BaseModel, Field

from ...errors import Notice


class Topic(BaseModel):
    topic: int = Field(description="From 0, the largest first.")
    words: list[str] = Field(description="Up to eight that set it apart, the most telling first.")
    size: int
    examples: list[str] = Field(description="The ids of up to five typical texts, the most typical first.")
    labeled: int = Field(description="How many of its items have a label. A candidate's hidden label does not count.")
    classes: dict[str, int] = Field(description="How many of those have each class, the commonest first.")


class TopicsResult(BaseModel):
    topics: list[Topic]
    encoder: str | None = Field(
        description="The one that the default model would use, or null for the built-in vectors. "
        "The items' own embeddings are never used."
    )
    pool_version: int
    warnings: list[Notice]
    timings: dict[str, float]
