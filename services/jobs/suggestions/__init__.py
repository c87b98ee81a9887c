"""The job that asks the operator's LLM for suggestions. `services/llm` does the talking."""
