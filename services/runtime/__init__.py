"""What a process needs whatever it works on: logs, progress, cache files, compiled loops and ONNX Runtime sessions."""
