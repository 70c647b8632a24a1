import pytest
import torch

from tests.devices.pretend import PretendGPU


@pytest.fixture
def pretend():
    if torch.cuda.is_available():
        pytest.skip("the library's caches would mix the pretend GPU's tensors with the real one's")
    with PretendGPU().installed() as gpu:
        yield gpu


@pytest.fixture
def gpu(request):
    """Makes "cuda" a device: the real one if there is one, and otherwise the pretend one."""
    if not torch.cuda.is_available():
        request.getfixturevalue("pretend")
