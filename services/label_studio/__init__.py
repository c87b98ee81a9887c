"""The use cases for Label Studio: serving as its ML backend, and mirroring a project's tasks into a pool."""
