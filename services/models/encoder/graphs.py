"""The ONNX graphs that are made from an encoder's files. Each is made once, and kept under the files' digest."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from .allowed import UnusableEncoderError
from .files import EncoderFiles, derived_folder

TRANSFORMERS_MISSING = (
    "it needs the transformers extra, which the operator installs with: pip install '.[transformers]'"
)


def _cached_graph(files: EncoderFiles, name: str, make: Callable[[Path], None]) -> Path:
    """`make` writes the graph to the path that it is given. Its folder appears complete or not at all."""
    folder = derived_folder("graphs", files.digest) / name
    if not folder.exists():
        with TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch) / name
            draft.mkdir()
            make(draft / "model.onnx")
            if not folder.exists():  # Another worker may have been quicker.
                draft.rename(folder)
    return folder / "model.onnx"


def float_graph(files: EncoderFiles) -> Path:
    graph = files.graph
    if graph is None:
        return _cached_graph(files, "float32", lambda target: _convert(files, target))
    if not any(path.is_symlink() for path in files.graph_data):
        return graph

    def copy(target: Path) -> None:
        """The hub's cache links to its files, and ONNX Runtime follows no link out of the graph's folder."""
        shutil.copyfile(graph, target)
        for path in files.graph_data:
            shutil.copyfile(path, target.parent / path.name)

    return _cached_graph(files, "float32", copy)


def _convert(files: EncoderFiles, target: Path) -> None:
    """This needs torch, so it runs in a process of its own: the API may be the one that asks."""
    if find_spec("transformers") is None:
        raise UnusableEncoderError(TRANSFORMERS_MISSING)
    command = [sys.executable, "-P", "-m", f"{__package__}.conversion", str(files.folder), str(target)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        logging.getLogger(__name__).warning("Converting an encoder failed:\n%s", run.stderr[-2000:])
        raise UnusableEncoderError("converting it to ONNX failed, and the service's log says why")


def int8_graph(files: EncoderFiles) -> Path:
    def quantize(target: Path) -> None:
        import onnx
        from onnxruntime.quantization import quantize_dynamic

        graph = onnx.load(float_graph(files))
        # Seven bits keep the sums from overflowing on processors without VNNI.
        quantize_dynamic(graph, target, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)

    return _cached_graph(files, "int8", quantize)
