"""`matmul` and `gemm` beside NumPy's. The values are small whole numbers, so results are exact."""

import multiprocessing
import subprocess
import sys
import threading

import numpy as np
import pytest
import warpsmith

gpu = pytest.mark.gpu


class Kind:
    """A library, and a place for its arrays."""

    def __init__(self, name):
        self.library, _, place = name.partition("-")
        self.module = pytest.importorskip(self.library)
        self.is_on_gpu = place == "cuda"
        warpsmith.set_backend("auto" if self.is_on_gpu else place)

    def of(self, array):
        match self.library:
            case "torch":
                return self.module.tensor(array, device="cuda" if self.is_on_gpu else "cpu")
            case "jax":
                device = self.module.devices("gpu" if self.is_on_gpu else "cpu")[0]
                return self.module.device_put(array, device)
        return self.module.array(array)

    def to_numpy(self, array):
        if self.library == "torch":
            return array.cpu().numpy()
        return array.get() if self.library == "cupy" else np.asarray(array)

    def scattered(self, array, rng):
        """The same values in a view with gaps, and its axes in any order."""
        if self.library == "jax" or not array.ndim:
            return self.of(array)
        order = rng.permutation(array.ndim).tolist()
        steps = rng.choice([1, 1, 2] if self.library == "torch" else [1, 1, 1, 2, -1], array.ndim)
        stored = array.transpose(order)
        whole = np.full(
            [abs(step) * side + 1 for step, side in zip(steps, stored.shape)], np.nan, array.dtype
        )
        inside = (slice(1, None),) * array.ndim
        every = tuple(slice(None, None, int(step)) for step in steps)
        whole[inside][every] = stored
        view, back = self.of(whole)[inside][every], np.argsort(order).tolist()
        return view.permute(back) if self.library == "torch" else view.transpose(back)


MUTABLE = ["numpy-cpu", "numpy-emulator", "torch-cpu"] + [
    pytest.param(name, marks=gpu) for name in ["numpy-gpu", "torch-cuda", "cupy-cuda"]
]


@pytest.fixture(params=[*MUTABLE, "jax-cpu", pytest.param("jax-cuda", marks=gpu)])
def kind(request):
    return Kind(request.param)


@pytest.fixture(params=MUTABLE)
def mutable(request):
    return Kind(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def whole(rng, *shape):
    return np.asarray(rng.integers(-4, 5, shape), np.float32)


SHAPES = [
    ((3, 4), (4, 5)),
    ((4,), (4, 5)),
    ((3, 4), (4,)),
    ((4,), (4,)),
    ((1, 1), (1, 1)),
    ((2, 3, 4), (4, 5)),
    ((4,), (2, 3, 4, 5)),
    ((2, 3, 3, 4), (4,)),
    ((2, 1, 3, 4), (3, 4, 1)),
    ((2, 3, 1, 4), (2, 3, 4, 2)),
    ((3, 0), (0, 5)),
    ((0,), (0,)),
    ((0, 4), (4, 5)),
    ((2, 0, 3, 4), (1, 4, 5)),
]


@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_matmul_follows_numpy_in_any_layout(kind, shapes, rng):
    a, b = (whole(rng, *shape) for shape in shapes)
    for _ in range(3):
        x, y = kind.scattered(a, rng), kind.scattered(b, rng)
        product = warpsmith.matmul(x, y)
        assert type(product) is type(x @ y)
        assert getattr(product, "device", None) == getattr(x @ y, "device", None)
        np.testing.assert_array_equal(kind.to_numpy(product), a @ b, strict=True)


@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_gemm_adds_c_and_a_bias(kind, shapes, rng):
    a, b = (whole(rng, *shape) for shape in shapes)
    c, bias = whole(rng, *(a @ b).shape), whole(rng, *(a @ b).shape[-1:])
    x, y, z, w = (kind.scattered(it, rng) for it in (a, b, c, bias))
    result = warpsmith.gemm(x, y, alpha=2, beta=-0.5, c=z, bias=w)
    np.testing.assert_array_equal(kind.to_numpy(result), 2 * (a @ b) - 0.5 * c + bias)


@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_out_is_written_in_any_layout(mutable, shapes, rng):
    a, b = (whole(rng, *shape) for shape in shapes)
    for batch in [(), (), (2,)]:
        old = whole(rng, *batch, *(a @ b).shape)
        out = mutable.scattered(old, rng)
        assert warpsmith.gemm(mutable.of(a), mutable.of(b), out, beta=3) is out
        np.testing.assert_array_equal(mutable.to_numpy(out), a @ b + 3 * old)


def test_out_may_be_an_input(mutable, rng):
    a = whole(rng, 40, 40)
    x = mutable.of(a)
    warpsmith.gemm(x, x.T, x, c=x, bias=x[0])
    np.testing.assert_array_equal(mutable.to_numpy(x), a @ a.T + a + a[0])


def test_results_are_arrays_of_their_own(kind):
    x = kind.of(np.array([3], np.float32))
    first, second = warpsmith.matmul(x, x), warpsmith.gemm(x, x, alpha=2)
    assert (float(first), float(second), float((0 * x)[0])) == (9, 18, 0)


def test_a_side_whose_factor_is_zero_is_not_read(kind):
    nans, ones = (kind.of(np.full((2, 2), it, np.float32)) for it in (np.nan, 1))
    assert kind.to_numpy(warpsmith.gemm(ones, ones, beta=0, c=nans)).tolist() == [[2, 2]] * 2
    assert kind.to_numpy(warpsmith.gemm(nans, nans, alpha=0, c=ones)).tolist() == [[1, 1]] * 2


@pytest.mark.parametrize("backend", ["cpu", "emulator", pytest.param("gpu", marks=gpu)])
def test_numpys_odd_views_are_read_rightly(backend, rng):
    warpsmith.set_backend(backend)
    row = whole(rng, 12)
    packed = np.zeros((6, 7), [("flag", "u1"), ("value", "f4")])
    packed["value"] = whole(rng, 6, 7)
    views = [
        np.broadcast_to(row, (5, 12)),
        np.lib.stride_tricks.sliding_window_view(row, 4),
        packed["value"],
        np.frombuffer(b"x" + row.tobytes(), np.float32, offset=1).reshape(3, 4),
    ]
    for a in views:
        np.testing.assert_array_equal(warpsmith.matmul(a, a.T), a @ a.T)
    warpsmith.matmul(np.eye(6, dtype="f4"), np.ones((6, 7), "f4"), packed["value"])
    assert packed.tolist() == [[(0, 1)] * 7] * 6


@pytest.mark.parametrize("backend", ["emulator", pytest.param("gpu", marks=gpu)])
def test_a_product_keeps_within_max_memory(backend, rng):
    warpsmith.set_backend(backend)
    a, b = whole(rng, 130, 140), whole(rng, 140, 70)
    np.testing.assert_array_equal(warpsmith.matmul(a, b, max_memory=150_000), a @ b)
    with pytest.raises(MemoryError, match="raise max_memory"):
        warpsmith.matmul(a, b, max_memory=1000)


@gpu
@pytest.mark.parametrize("name", ["numpy-gpu", "torch-cuda", "cupy-cuda", "jax-cuda"])
def test_a_large_product_is_as_near_as_f32_gets(name, rng):
    kind = Kind(name)
    a, b = rng.standard_normal((2, 2049, 2049), np.float32)
    exact, limit = a.astype(float) @ b.astype(float), 40 << 20 if name == "numpy-gpu" else None
    product = warpsmith.matmul(kind.of(a), kind.of(b), max_memory=limit)
    assert np.linalg.norm(kind.to_numpy(product) - exact) < 3e-7 * np.linalg.norm(exact)
    assert warpsmith.backend(product) != "CPU"


@gpu
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_with_no_room_for_the_workspace_a_leaner_kernel_takes_it(dtype):
    torch = pytest.importorskip("torch")
    a = torch.ones(8192, 8192, dtype=getattr(torch, dtype), device="cuda")
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 1.5 * a.nbytes
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        product = warpsmith.matmul(a, a)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert (product == 8192).all()


@gpu
def test_the_product_goes_on_the_callers_stream():
    import cupy
    import torch

    x = torch.zeros(2048, 2048, device="cuda")
    warpsmith.matmul(x, x)
    torch.cuda.synchronize()
    side = torch.cuda.Stream()
    with torch.cuda.stream(side), cupy.cuda.ExternalStream(side.cuda_stream):
        same = cupy.from_dlpack(x)
        for value, operand in [(1, x), (2, same)]:
            torch.cuda._sleep(400_000_000)
            x.fill_(value)
            product = warpsmith.matmul(operand, operand)
            assert not side.query()
            assert float(product.min()) == float(product.max()) == 2048 * value**2


ONES = np.ones((2, 3), np.float32)


class Quantity(np.ndarray):
    __array_ufunc__ = None


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"a": ONES.astype(float)}, TypeError, r"b holds float32; .* b.astype\(numpy.float64"),
        ({"b": ONES.T.astype(complex)}, TypeError, r"with a.astype\(numpy.complex128\)$"),
        ({"b": ONES.T.astype(">c16")}, TypeError, r"b.astype\(numpy.complex128"),
        ({"a": ONES.astype(int)}, TypeError, "a holds int64"),
        ({"b": ONES.T.astype(">f4")}, TypeError, "b holds >f4"),
        ({"out": np.ones((2, 2), np.int32)}, TypeError, "out holds int32"),
        ({"a": ONES.tolist()}, TypeError, "a is of type list"),
        ({"b": None}, TypeError, "b is of type NoneType"),
        ({"a": np.ma.array(ONES)}, TypeError, "a has a mask"),
        ({"a": ONES.view(Quantity)}, TypeError, "a is a Quantity"),
        ({"alpha": 1j}, TypeError, "alpha is of type complex"),
        ({"alpha": 1e40}, ValueError, "float32 cannot hold"),
        ({"beta": 1}, ValueError, "beta has nothing to scale"),
        ({"b": ONES}, ValueError, "a has 3 columns, but b has 2 rows"),
        ({"a": np.ones((), "f4")}, ValueError, "a has no dimensions"),
        ({"a": np.ones((2, 2, 3), "f4"), "b": np.ones((3, 3, 2), "f4")}, ValueError, "batches"),
        ({"out": np.ones((2, 1), "f4")}, ValueError, r"the product has \(2, 2\)"),
        ({"out": np.ones(2, "f4")}, ValueError, r"the product has \(2, 2\)"),
        ({"out": np.broadcast_to(np.float32(1), (2, 2))}, ValueError, "read-only"),
        ({"bias": ONES}, ValueError, "bias has shape"),
        ({"max_memory": -1}, ValueError, "a number of bytes"),
        ({"max_memory": "4GB"}, TypeError, "max_memory is '4GB'"),
    ],
)
def test_a_mistake_raises_the_usual_exception(arguments, error, words):
    with pytest.raises(error, match=words):
        warpsmith.gemm(**{"a": ONES, "b": ONES.T, **arguments})


def test_pytorchs_own_cases():
    torch = pytest.importorskip("torch")
    x, freed = torch.ones(2, 2), torch.ones(2, 2)
    freed.untyped_storage().resize_(0)
    for b, error, words in [
        (x.numpy(), TypeError, "b is one of numpy"),
        (x.to_sparse(), TypeError, "not a plain dense tensor"),
        (torch._efficientzerotensor(2, 2), TypeError, "not a plain dense tensor"),
        (freed, ValueError, "b's memory has been freed"),
        (x.to("meta"), ValueError, "b is on meta"),
        (torch.nn.Parameter(x), RuntimeError, "requires grad"),
    ]:
        with pytest.raises(error, match=words):
            warpsmith.matmul(x, b)
    with pytest.raises(ValueError, match="repeats its elements"):
        warpsmith.matmul(x, x, torch.ones(2).expand(2, 2))
    with torch.no_grad():
        assert warpsmith.matmul(x, torch.nn.Parameter(x)).tolist() == [[2, 2]] * 2
    assert warpsmith.matmul(x, torch.complex(x, x).conj().imag).tolist() == [[-2, -2]] * 2
    askew = torch.frombuffer(bytearray(b"x" + x.numpy().tobytes()), dtype=x.dtype, offset=1)
    assert warpsmith.matmul(askew, askew) == 4

    saved = x.clone()
    loss = (torch.nn.Parameter(x) * saved).sum()
    warpsmith.matmul(x, x, saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_what_pytorch_would_not_record_is_refused():
    torch = pytest.importorskip("torch")
    x, forward = torch.ones(2, 2), torch.autograd.forward_ad
    traced = [torch.vmap(warpsmith.matmul), torch.func.functionalize(warpsmith.matmul)]
    for call in [*traced, lambda *_: torch.jit.trace(lambda a: warpsmith.matmul(a, a), x)]:
        with pytest.raises(TypeError, match="a is being traced"):
            call(x, x)
    with forward.dual_level(), pytest.raises(RuntimeError, match="would not record"):
        warpsmith.matmul(x, forward.make_dual(x, x))


def test_torch_compile_leaves_the_call_alone(recwarn):
    torch = pytest.importorskip("torch")
    compiled = torch.compile(lambda x: 2 * warpsmith.matmul(x + 1, x), backend="eager")
    assert compiled(torch.ones(2, 2)).tolist() == [[8, 8]] * 2
    assert not [it for it in recwarn if "Dynamo" in str(it.message)]


def test_backend_takes_an_array_of_any_type(kind):
    names = {warpsmith.backend(kind.of(np.ones(2, it))) for it in (np.float32, np.int32)}
    assert names == {warpsmith.backend()}


def test_jaxs_own_cases():
    jax = pytest.importorskip("jax")
    x = jax.numpy.ones((2, 2))
    with pytest.raises(TypeError, match="cannot be written to"):
        warpsmith.matmul(x, x, x)
    with pytest.raises(TypeError, match="being traced"):
        jax.jit(warpsmith.matmul)(x, x)


@gpu
def test_arrays_on_two_devices_are_refused():
    import torch

    with pytest.raises(ValueError, match="a is on cpu, but b is on cuda:0"):
        warpsmith.matmul(torch.ones(2, 2), torch.ones(2, 2, device="cuda"))


def test_with_no_gpu_it_says_so_and_imports_nothing():
    program = """
import os, sys
os.environ["CUDA_VISIBLE_DEVICES"] = ""
import warpsmith
print(warpsmith.backend(), {"numpy", "torch"} & set(sys.modules))
warpsmith.set_backend("gpu")
"""
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=False
    )
    assert run.stdout == "CPU set()\n"
    assert "RuntimeError: " in run.stderr


def test_other_threads_run_during_a_product():
    warpsmith.set_backend("cpu")
    a, out = np.ones((2000, 2000), np.float32), np.zeros((2000, 2000), np.float32)
    thread = threading.Thread(target=warpsmith.matmul, args=(a, a, out))
    thread.start()
    seen = set()
    while thread.is_alive():
        seen.add(float(out[0, 0]))
    assert seen - {0, 2000}, "no sum was seen half done"


def square_on_the_cpu():
    a = np.ones((300, 300), np.float32)
    assert warpsmith.matmul(a, a)[0, 0] == 300


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_multiply():
    warpsmith.set_backend("cpu")
    square_on_the_cpu()
    child = multiprocessing.get_context("fork").Process(target=square_on_the_cpu, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def numbers(rng, shape, dtype):
    parts = rng.integers(-4, 5, (2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


@pytest.mark.parametrize("dtype", ["float64", "complex64", "complex128"])
def test_wide_types_have_every_layout_and_factor(kind, dtype):
    if kind.library == "jax" and dtype != "complex64":
        pytest.skip("JAX has these only with jax_enable_x64")
    rng = np.random.default_rng(0)
    alpha = 2 - 1j if "complex" in dtype else 2
    for shapes in [
        ((5, 7), (7, 3)),
        ((2, 1, 4, 6), (3, 6, 2)),
        ((6,), (2, 6, 5)),
        ((4, 0), (0, 3)),
    ]:
        a, b = (numbers(rng, shape, dtype) for shape in shapes)
        c, bias = numbers(rng, (a @ b).shape, dtype), numbers(rng, b.shape[-1:], dtype)
        x, y, z = (kind.scattered(it, rng) for it in (a, b, c))
        plain = kind.to_numpy(warpsmith.matmul(x, y))
        assert plain.dtype == dtype and np.array_equal(plain, a @ b)
        full = warpsmith.gemm(x, y, alpha=alpha, beta=-3, c=z, bias=kind.of(bias))
        assert np.array_equal(kind.to_numpy(full), alpha * (a @ b) - 3 * c + bias)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_jax_has_doubles_only_while_they_are_turned_on(dtype):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    try:
        x = jax.numpy.ones((2, 2), dtype)
        np.testing.assert_array_equal(warpsmith.matmul(x, x), x @ x, strict=True)
    finally:
        jax.config.update("jax_enable_x64", False)
    with pytest.raises(TypeError, match="turn on jax_enable_x64"):
        warpsmith.matmul(x, x)


def test_float64_keeps_its_digits_and_its_range():
    a = np.array([[1, 2.0**-50]])
    assert warpsmith.gemm(a, np.ones((2, 1)), alpha=2.0**900) == 2.0**900 + 2.0**850


def test_pytorchs_lazy_conjugates_count():
    torch = pytest.importorskip("torch")
    a = torch.tensor(numbers(np.random.default_rng(0), (3, 3), "complex64"))
    assert torch.equal(warpsmith.gemm(a.mH, a, c=a.conj()), a.mH @ a + a.conj())
    out = a.clone()
    warpsmith.gemm(a, a, out.conj(), beta=1)
    assert torch.equal(out, (a @ a).conj() + a)
    out = a.clone()
    assert torch.equal(warpsmith.gemm(a, a, out, c=out.conj()), a @ a + a.conj())
