import gc
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from entropick.prediction.arrays import pack, unpack


def switch_threads_while_parsing(*_):
    caller = sys._getframe().f_back
    if caller and caller.f_code.co_name == "parse":
        time.sleep(0.001)


def test_threads_unpack_at_once_while_collections_switch_between_them():
    data = pack({"counts": np.arange(6).reshape(2, 3)})
    thresholds = gc.get_threshold()
    gc.callbacks.append(switch_threads_while_parsing)
    gc.set_threshold(1, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as threads:
            unpacked = list(threads.map(unpack, [data] * 40))
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(switch_threads_while_parsing)
    assert {arrays["counts"].sum() for arrays in unpacked} == {15}
