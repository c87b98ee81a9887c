import subprocess

import pytest
import torch

from entropick.services.models.paper.network import Network
from entropick.services.models.paper.options import Cnn1Options
from tests.servers import ENTROPICK, clean_environment


@pytest.mark.parametrize("command", [["serve", "--port=0"], ["worker"]])
def test_asking_for_a_missing_gpu_is_an_error_at_start(tmp_path, command):
    environment = clean_environment(ENTROPICK_DEVICE="cuda", CUDA_VISIBLE_DEVICES="")
    run = subprocess.run(
        [ENTROPICK, *command, f"--data-dir={tmp_path}"], env=environment, capture_output=True, text=True, timeout=90
    )
    assert run.returncode and "finds no CUDA device" in run.stderr and "Traceback" not in run.stderr


def test_the_network_keeps_all_its_tensors_on_its_own_device():
    network = Network(50, 2, Cnn1Options(pooling="local")).to("meta")
    network(torch.randint(1, 50, (4, 200)).to("meta")).sum().backward()
    assert {weights.grad.device.type for weights in network.parameters()} == {"meta"}
