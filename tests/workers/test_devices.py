import subprocess

import pytest
import torch

from entropick.services.models.paper.network import Network
from entropick.services.models.paper.options import Cnn1Options
from entropick.services.runtime.onnx_sessions import open_session
from entropick.workers import devices
from tests.servers import ENTROPICK, HANG_SECONDS, clean_environment


@pytest.mark.parametrize("command", [["serve", "--port=0"], ["worker"]])
def test_asking_for_a_missing_gpu_is_an_error_at_start(tmp_path, command):
    environment = clean_environment(ENTROPICK_DEVICE="cuda", CUDA_VISIBLE_DEVICES="")
    run = subprocess.run(
        [ENTROPICK, *command, f"--data-dir={tmp_path}"],
        env=environment,
        capture_output=True,
        text=True,
        timeout=HANG_SECONDS,
    )
    assert run.returncode and "finds no CUDA device" in run.stderr and "Traceback" not in run.stderr


def test_the_network_keeps_all_its_tensors_on_its_own_device():
    network = Network(50, 2, Cnn1Options(pooling="local")).to("meta")
    network(torch.randint(1, 50, (4, 200)).to("meta")).sum().backward()
    assert {weights.grad.device.type for weights in network.parameters()} == {"meta"}


def test_a_card_that_runs_no_kernel_leaves_the_work_to_the_cpu(monkeypatch, caplog):
    monkeypatch.setattr(devices, "version", lambda name: "2.13.0+cu130")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(devices, "PROBE", "import torch; torch.cuda.device_count = lambda: 1" + devices.PROBE)
    assert devices.resolve_device("auto") == "cpu" and "Error" in caplog.text


def test_the_probe_passes_where_its_kernel_runs(monkeypatch):
    monkeypatch.setattr(devices, "version", lambda name: "2.13.0+cu130")
    on_the_cpu = devices.PROBE.replace('"cuda"', '"cpu"').replace("torch.cuda.device_count()", "1")
    monkeypatch.setattr(devices, "PROBE", on_the_cpu)
    assert devices.resolve_device("auto") == "cuda"


def test_onnx_runtime_never_falls_back_in_silence(encoder_folder):
    assert not open_session(str(encoder_folder / "model.onnx"), "cpu")._enable_fallback
