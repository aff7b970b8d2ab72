"""Pickled weights, read as data, against PyTorch's own reader."""

import io
import pickle
import sys
import zipfile
from collections import OrderedDict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xindaya.core.errors import ModelError
from xindaya.models.convert.pytorch_files import read_tensors

torch = pytest.importorskip("torch", reason="the neural extra is not installed")
pytestmark = pytest.mark.slow

TYPES = "float32 float16 bfloat16 float64 int64 int32 int16 int8 uint8 bool".split()
CONTAINERS = pytest.mark.parametrize("is_zip", [True, False], ids=["zip", "legacy"])


def saved(value, is_zip=True, protocol=2):
    torch.save(value, stream := io.BytesIO(), pickle_protocol=protocol, _use_new_zipfile_serialization=is_zip)
    return stream.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("pickles"), iter(range(10**9))

    def read(content):
        (path := folder / f"{next(names)}.bin").write_bytes(content)
        return read_tensors(path)

    return read


def rezipped(content, change=lambda name, data: data, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for name in old.namelist():
            if (data := change(name.partition("/")[2], old.read(name))) is not None:
                new.writestr(name, data, compression)
    return stream.getvalue()


class Call:
    """Pickles as a call of a function."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def laid_out(offset, shape, strides, numbers=6):
    storage = torch.zeros(numbers)._typed_storage()
    return Call(torch._utils._rebuild_tensor_v2, storage, offset, shape, strides, False, OrderedDict())


@st.composite
def views_of_one_storage(draw):
    numbers = torch.randn(120, generator=torch.Generator().manual_seed(draw(st.integers(0, 99))))
    storage = (numbers * 30).to(getattr(torch, draw(st.sampled_from(TYPES))))
    views = []
    for layout in draw(
        st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), max_size=3), max_size=3)
    ):
        shape, strides = [size for size, _ in layout], [stride for _, stride in layout]
        view = storage.as_strided(shape, strides, draw(st.integers(0, 38)))
        views.append(torch.nn.Parameter(view, requires_grad=False) if draw(st.booleans()) else view)
    return views


@settings(max_examples=60)
@given(st.lists(views_of_one_storage(), max_size=3), st.booleans(), st.integers(2, 5))
def test_tensors_equal_pytorchs(read, groups, is_zip, protocol):
    tensors = {
        f"层.{at}.{index}": view for at, views in enumerate(groups) for index, view in enumerate(views)
    }
    content = saved(tensors, is_zip, protocol)
    ours, theirs = read(content), torch.load(io.BytesIO(content), weights_only=False)
    assert list(ours) == list(theirs)
    for name, tensor in theirs.items():
        assert (f"torch.{ours[name].dtype}", ours[name].shape) == (str(tensor.dtype), tuple(tensor.shape))
        assert ours[name].astype(np.float64).tolist() == tensor.double().tolist()


@CONTAINERS
def test_a_modules_state_is_mapped_and_its_tied_weights_are_not_copied(read, is_zip):
    # Over 256 values in the memo need the long opcodes.
    module = torch.nn.Sequential(*(torch.nn.Linear(3, 3) for _ in range(30)), torch.nn.BatchNorm1d(3))
    module[1].weight = module[0].weight
    arrays = read(saved(module.state_dict(), is_zip))
    assert {name: one.tolist() for name, one in arrays.items()} == {
        name: one.tolist() for name, one in module.state_dict().items()
    }
    assert np.shares_memory(arrays["0.weight"], arrays["1.weight"])
    assert not any(array.flags.owndata or array.flags.writeable for array in arrays.values())


@CONTAINERS
@pytest.mark.parametrize("protocol", [2, 4])
def test_a_function_that_a_file_names_is_not_called(read, is_zip, protocol, tmp_path):
    content = saved({"a": torch.ones(1), "b": Call(open, str(tmp_path / "ran"), "w")}, is_zip, protocol)
    with pytest.raises(ModelError, match=r"more than weights: it names '_?io\.open'\. Nothing in it was run"):
        read(content)
    assert not (tmp_path / "ran").exists()


def test_a_module_that_a_file_names_is_not_imported(read):
    with pytest.raises(ModelError, match=r"names 'this\.s'"):
        read(b"\x80\x02cthis\ns\n.")
    assert "this" not in sys.modules


@CONTAINERS
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (lambda: torch.nn.Linear(1, 1), "names 'torch.nn.modules.linear.Linear'"),
        (lambda: {"model": {"a": torch.ones(1)}, "epoch": 3}, "entry 'model' is not a tensor"),
        (lambda: [torch.ones(1)], "not a dictionary"),
        (lambda: {"a": torch.ones(1, dtype=torch.complex64)}, "ComplexFloatStorage"),
        (lambda: {"a": torch.ones(1)._neg_view()}, "in a way that plain weights do not"),
    ],
)
def test_anything_but_weights_is_refused_with_the_cause(read, value, cause, is_zip):
    with pytest.raises(ModelError, match="holds more than weights") as raised:
        read(saved(value(), is_zip))
    assert cause in str(raised.value)


@CONTAINERS
@pytest.mark.parametrize(
    "layout",
    [
        (1, (6,), (1,)),
        (0, (2, 3), (4, 1)),
        (-1, (2,), (1,)),
        (5, (2,), (-1,)),
        (0, (-1,), (1,)),
        (0, (2, 3), (1,)),
        (0, (2.0,), (1,)),
        (0, (1,) * 99, (1,) * 99),
        (0, (2**62, 4), (0, 1)),
        (0, (2**20, 2**20), (0, 0)),
        (0, (0, *[2**39] * 3), (0,) * 4),
    ],
)
def test_a_layout_outside_the_storage_or_the_memory_is_refused(read, layout, is_zip):
    assert read(saved({"a": laid_out(0, (2, 3), (3, 1))}, is_zip))["a"].shape == (2, 3)
    with pytest.raises(ValueError, match="is damaged"):
        read(saved({"a": laid_out(*layout)}, is_zip))


def test_one_storage_under_very_many_names_is_refused(read):
    with pytest.raises(ValueError, match="far larger than the file"):
        read(saved(dict.fromkeys(map(str, range(100)), torch.zeros(10_000))))


def test_a_key_that_would_take_for_ever_to_hash_is_refused(read):
    doubled = b"q\x00h\x00\x86" * 200
    with pytest.raises(ValueError, match="malformed"):
        read(b"\x80\x02})" + doubled + b"Ns.")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda name, data: data[:-4] if name == "data/0" else data, "missing or cut short"),
        (lambda name, data: None if name == "data/0" else data, "missing or cut short"),
        (lambda name, data: None if name == "data.pkl" else data, "not one of PyTorch's"),
        (lambda name, data: b"big" if name == "byteorder" else data, "big-endian"),
    ],
)
def test_a_changed_archive_is_refused(read, change, cause):
    content = saved({"a": torch.ones(5)})
    assert read(rezipped(content))["a"].tolist() == [1] * 5
    with pytest.raises(ValueError, match=cause):
        read(rezipped(content, change))


def test_other_files_are_refused(read):
    deflated = rezipped(saved({"a": torch.ones(5)}), compression=zipfile.ZIP_DEFLATED)
    for content in (b"", b"<html>", pickle.dumps({}), deflated):
        with pytest.raises(ValueError, match=r"\.bin is damaged"):
            read(content)


@settings(max_examples=60)
@given(st.booleans(), st.data())
def test_a_cut_file_is_refused_and_a_changed_byte_gives_tensors_or_one_message(read, is_zip, data):
    content = bytearray(saved({"a": torch.ones(2, 3).T, "b": torch.arange(4)}, is_zip))
    at = data.draw(st.integers(0, 10**6)) % len(content)
    with pytest.raises(ValueError, match="is damaged"):
        read(content[:at])
    content[at] = data.draw(st.integers(0, 255))
    try:
        arrays = read(content)
    except (ValueError, ModelError) as error:
        assert ".bin " in str(error)
    else:
        assert all(len(array.tobytes()) <= 8 * len(content) for array in arrays.values())
