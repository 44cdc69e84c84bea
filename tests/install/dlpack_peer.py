"""Passes tensors from NumPy or PyTorch through a script and back: dlpack_peer.py LIBRARY PEER."""

import ctypes
import importlib
import sys
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p, py_object

neap, peer = ctypes.CDLL(sys.argv[1]), importlib.import_module(sys.argv[2])
neap.neap_error.restype = c_char_p
python = ctypes.pythonapi
python.PyCapsule_GetPointer.restype = c_void_p
python.PyCapsule_New.restype = py_object
NAMES = {True: b"dltensor_versioned", False: b"dltensor"}
USED_NAMES = {versioned: b"used_" + name for versioned, name in NAMES.items()}
Deleter, DLTensor = ctypes.CFUNCTYPE(None, c_void_p), c_size_t * 6
alive = []


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", c_void_p),
        ("deleter", Deleter),
        ("flags", ctypes.c_uint64),
        ("tensor", DLTensor),
    )


class Legacy(ctypes.Structure):
    """What older versions of PyTorch speak."""

    _fields_ = (("tensor", DLTensor), ("context", c_void_p), ("deleter", Deleter))


def rewrap(address, given, wanted, **fields):
    inner = ctypes.cast(address, POINTER(given)).contents
    deleter = Deleter(lambda _: inner.deleter(address))
    alive.append(wanted(tensor=inner.tensor, deleter=deleter, **fields))
    return ctypes.addressof(alive[-1])


def speaks_versioned():
    try:
        peer.ones(1).__dlpack__(max_version=(1, 0))
    except TypeError:
        return False
    return True


def check(status):
    assert status == 0, neap.neap_error(vm)


def to_neap(tensor):
    capsule = py_object(tensor.__dlpack__(**({"max_version": (1, 0)} if versioned else {})))
    address = python.PyCapsule_GetPointer(capsule, NAMES[versioned])
    if not versioned:
        address = rewrap(address, Legacy, Versioned, version=(1, 0))
    array = c_void_p()
    check(neap.neap_array_from_dlpack(vm, c_void_p(address), byref(array)))
    python.PyCapsule_SetName(capsule, USED_NAMES[versioned])
    return array


class Export:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **_):
        tensor = c_void_p()
        check(neap.neap_array_to_dlpack(self.array, byref(tensor)))
        address = tensor.value if versioned else rewrap(tensor.value, Versioned, Legacy)
        return python.PyCapsule_New(c_void_p(address), NAMES[versioned], None)


def address_in_neap(array):
    data = c_void_p()
    check(neap.neap_array_data(array, byref(data)))
    return data.value


def address_in_peer(tensor):
    return tensor.data_ptr() if hasattr(tensor, "data_ptr") else tensor.ctypes.data


def round_trip(tensor, is_shared):
    array, result = to_neap(tensor), c_void_p()
    assert (address_in_neap(array) == address_in_peer(tensor)) == is_shared
    check(neap.neap_call(vm, b"f", byref(array), 1, byref(result), 1))
    back = peer.from_dlpack(Export(result))
    assert address_in_peer(back) == address_in_neap(result)
    neap.neap_array_free(array)
    neap.neap_array_free(result)
    assert (back.dtype, back.tolist()) == (tensor.dtype, (tensor + tensor).T.tolist())
    return back


versioned, vm = speaks_versioned(), c_void_p()
check(neap.neap_open(None, byref(vm)))
check(neap.neap_run_string(vm, b"function f(x) return (x + x).T end", None))
own = ["bfloat16"] if peer.__name__ == "torch" else ["bool", "uint32"]
for name in ["float16", "float32", "float64", "int8", "uint8", "int64", *own]:
    matrix = peer.asarray([[0, 1, 2], [3, 4, 5]], dtype=getattr(peer, name))
    round_trip(matrix, True)
    last = round_trip(matrix.T, False)
neap.neap_close(vm)
assert last.tolist() == [[0, 2, 4], [6, 8, 10]]
del last
print("passed")
