"""The queue, and the processes that take a job's id from it and call `services.jobs.running`."""
