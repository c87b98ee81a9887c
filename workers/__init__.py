"""The queue, and the processes that take a job id and record its outcome."""
