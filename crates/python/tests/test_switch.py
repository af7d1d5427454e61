"""`warpsmith.torch`, on CPU tensors through the emulator and on the GPU."""

import copy
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
import warpsmith.torch as switch
from warpsmith import _bypass

gpu = pytest.mark.gpu


@pytest.fixture(autouse=True)
def fresh():
    torch.manual_seed(0)
    switch.stats(reset=True)
    with switch.disable():
        yield


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=gpu)])
def device(request):
    """The switch takes every product of its types there."""
    switch.enable(force=True, emulate=request.param == "cpu")
    return request.param


def whole(*shape, device):
    return torch.randint(-4, 5, shape, device=device).float()


def counted():
    stats = switch.stats(reset=True)
    return stats.taken, stats.handed_back


FORMS = {
    "product": lambda add, c, a, b: a @ b,
    "product into out": lambda add, c, a, b: torch.matmul(a, b, out=c),
    "product into an empty out": lambda add, c, a, b: torch.matmul(a, b, out=c.new_empty(0)),
    "sum": lambda add, c, a, b: getattr(torch, add)(c, a, b),
    "sum with a row": lambda add, c, a, b: getattr(torch, add)(c.flatten()[:7], a, b, alpha=2),
    "sum with a scalar": lambda add, c, a, b: getattr(torch, add)(c.max(), a, b, beta=-3),
    "sum with unread NaN": lambda add, c, a, b: getattr(torch, add)(c * torch.nan, a, b, beta=0),
    "sum into out": lambda add, c, a, b: getattr(torch, add)(c + 1, a, b, beta=0.5, out=c),
    "sum into c": lambda add, c, a, b: getattr(torch, add)(c, a, b, beta=2, out=c),
    "sum in place": lambda add, c, a, b: getattr(c, add + "_")(a, b, beta=2, alpha=-1),
}


@pytest.mark.parametrize("batch", [(), (3,)], ids=["matrix", "batch"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_pytorchs_result(device, form, batch):
    a, b = whole(*batch, 9, 6, device=device).mT, whole(*batch, 9, 15, device=device)[..., 1::2]
    c, add = whole(*batch, 7, 6, device=device).mT, "baddbmm" if batch else "addmm"
    ours, theirs = c.clone(), c.clone()
    actual = FORMS[form](add, ours, a, b)
    assert counted() == (1, {})
    with switch.disable():
        expected = FORMS[form](add, theirs, a, b)
    assert counted() == (0, {})
    assert torch.equal(actual, expected) and torch.equal(ours, theirs)
    assert (actual.stride(), actual is ours) == (expected.stride(), expected is theirs)


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex64, torch.complex128])
def test_wide_types_and_their_gradients_are_pytorchs(device, dtype):
    def results():
        leaves = [it.clone().requires_grad_() for it in (a, b, c)]
        d = torch.addmm(leaves[2], leaves[0].mH, leaves[1], alpha=unit + 1, beta=2)
        d.backward(c.expand_as(d))
        return d, torch.bmm(a[None].mT, b[None].conj()), *(it.grad for it in leaves)

    unit = 1j if dtype.is_complex else 0
    shapes = (6, 5), (6, 3), (3,)
    a, b, c = (
        (whole(*it, device=device) + unit * whole(*it, device=device)).to(dtype) for it in shapes
    )
    actual = results()
    assert counted() == (4, {})
    with switch.disable():
        assert all(torch.equal(ours, theirs) for ours, theirs in zip(actual, results()))


def test_a_modest_product_of_float64_stays_pytorchs():
    switch.enable(emulate=True)
    x = torch.ones(820, 820, dtype=torch.float64)
    assert (x @ x)[0, 0] == 820 and counted() == (0, {"no faster kernel": 1})


MISTAKES = {
    "sides": lambda x: x @ x[:2],
    "types": lambda x: torch.mm(x, x.double()),
    "dimensions": lambda x: torch.mm(x, x[0, 0]),
    "batches": lambda x: torch.bmm(x[None], x.expand(2, 3, 3)),
    "c": lambda x: torch.addmm(x[:2], x, x),
    "c in place": lambda x: x[:1].clone().addmm_(x, x),
    "out": lambda x: torch.mm(x, x, out=x.double()),
    "alpha": lambda x: torch.addmm(x, x, x, alpha=1e60),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_pytorchs_own_error(device, mistake):
    x = whole(3, 3, device=device)
    with pytest.raises(RuntimeError) as ours:
        MISTAKES[mistake](x)
    with switch.disable(), pytest.raises(RuntimeError) as theirs:
        MISTAKES[mistake](x)
    assert str(ours.value) == str(theirs.value)


def test_what_goes_back_is_counted_by_its_reason(device):
    x = whole(4, 4, device=device)
    assert torch.equal(x.bfloat16() @ x.bfloat16(), (x @ x).bfloat16())
    assert not (x[:, :0] @ x[:0]).any()
    torch.mm(x, x, out=x)
    torch.set_float32_matmul_precision("high")
    try:
        x @ x
    finally:
        torch.set_float32_matmul_precision("highest")
    assert counted() == (1, {"other type": 1, "unusual arguments": 2, "TF32 allowed": 1})

    with switch.enable(emulate=device == "cpu"):
        x @ x
        torch.ones(8, 8192, device=device) @ torch.ones(8192, 8192, device=device)
    assert counted() == (0, {"small": 1, "thin": 1})


@pytest.mark.parametrize("has_bypass", [True, False])
@pytest.mark.parametrize("batch", [(), (3,)], ids=["matrix", "batch"])
def test_small_products_go_back_with_and_without_the_bypass(device, batch, has_bypass, monkeypatch):
    if has_bypass and not _bypass.IS_SAFE:
        pytest.skip("the bypass does not know this release")
    monkeypatch.setattr(_bypass, "IS_SAFE", has_bypass)
    c, a, b = (whole(*batch, *sides, device=device) for sides in [(6, 7), (6, 9), (9, 7)])
    add, files = "baddbmm" if batch else "addmm", set()
    with switch.disable():
        expected = [form(add, c.clone(), a, b) for form in FORMS.values()]
    switch.enable(emulate=device == "cpu")
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    actual = [form(add, c.clone(), a, b) for form in FORMS.values()]
    sys.setprofile(None)
    assert all(map(torch.equal, actual, expected)) and counted() == (0, {"small": len(FORMS)})
    assert (switch.__file__ in files) != has_bypass
    with pytest.raises(RuntimeError, match="cannot be multiplied|Expected size"):
        a @ a


def test_with_puts_the_switch_back_as_it_was():
    x = torch.ones(2, 2)
    with pytest.raises(KeyError), switch.enable(force=True, emulate=True):
        with switch.enable(force=True, emulate=True):
            x @ x
        assert switch.is_enabled()
        x @ x
        raise KeyError
    x @ x
    assert not switch.is_enabled() and counted() == (2, {})
    with switch.enable(force=True):
        x @ x
    assert counted() == (0, {})


@pytest.mark.filterwarnings("ignore:(?s).*Overriding a previously registered kernel")
def test_a_kernel_that_python_had_replaced_gets_what_goes_back():
    x, other = torch.ones(1, 2, 2), torch.library.Library("aten", "IMPL", "CPU")
    other.impl("bmm", lambda a, b: -a)
    try:
        with switch.enable(force=True, emulate=True):
            assert torch.bmm(x, x).sum() == 8
        with switch.enable(emulate=True):
            assert torch.bmm(x, x).sum() == -4
        assert torch.bmm(x, x).sum() == -4
    finally:
        other._destroy()


def network(device, width=12):
    layers = torch.nn.Linear(width, 2 * width), torch.nn.GELU(), torch.nn.Linear(2 * width, width)
    return torch.nn.Sequential(*layers).to(device)


def gradients(model, x):
    return torch.autograd.grad(model(x).square().mean(), list(model.parameters()))


def test_autograd_reaches_it(device):
    model, x = network(device), torch.randn(2, 5, 12, device=device)
    actual = gradients(model, x)
    assert counted() == (5, {})
    expected = gradients(copy.deepcopy(model).double(), x.double())
    torch.testing.assert_close(actual, [it.float() for it in expected], rtol=1e-5, atol=1e-7)


def test_torch_compile_reaches_it(device):
    model, x = network(device), torch.randn(10, 12, device=device)
    expected = gradients(model, x)
    # Inductor's code for the CPU would take a C++ compiler a minute.
    compiled = torch.compile(model, backend="inductor" if device == "cuda" else "aot_eager")
    gradients(compiled, x)  # Inductor times products of its own.
    counted()
    torch.testing.assert_close(gradients(compiled, x), expected)
    assert counted() == (5, {})


def test_dynamo_does_not_trace_the_switch(device):
    graphs = []

    def backend(graph, _):
        graphs.append(graph)
        return graph

    eager = torch.compiler.disable(lambda x: torch.mm(x, x), recursive=False)
    x = torch.ones(2, 2, device=device)
    assert torch.compile(lambda x: eager(x), backend=backend)(x).tolist() == [[2, 2]] * 2
    assert not graphs and counted() == (1, {})


def test_threads_use_it_at_once(device):
    def square(seed):
        x = torch.full((20, 20), float(seed), device=device)
        return all(torch.equal(x @ x, 20 * seed * x) for _ in range(5))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(square, range(4)))
    assert counted() == (20, {})


@gpu
def test_a_large_product_is_taken_and_is_nearer_than_pytorchs():
    a, b = torch.randn(2, 3000, 3000, device="cuda")
    exact, stock = a.double() @ b.double(), a @ b
    with switch.enable():
        a @ b
        torch.cuda.reset_peak_memory_stats()
        before, ours = torch.cuda.memory_allocated(), a @ b
    assert counted() == (2, {})
    assert torch.cuda.max_memory_allocated() - before > 2 * ours.nbytes, "no workspace was taken"
    assert (ours - exact).norm() < (stock - exact).norm()


@gpu
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
def test_doubles_are_taken_only_where_ozaki_is_faster(dtype):
    a, b = torch.randn(2, 4096, 4096, dtype=dtype, device="cuda")
    stock = a @ b
    with switch.enable():
        ours, _ = a @ b, a[:192] @ b
    assert counted() == (1, {"no faster kernel": 1})
    assert 0 < (ours - stock).norm() < 1e-14 * stock.norm()


@gpu
def test_with_no_room_for_the_workspace_it_goes_back():
    a, total = torch.ones(8192, 8192, device="cuda"), torch.cuda.mem_get_info()[1]
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + 4e8) / total)
    try:
        with switch.enable():
            assert (a @ a).min() == 8192
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert counted() == (0, {"no memory": 1})


@gpu
def test_threads_on_side_streams_keep_their_order():
    def powers(seed):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(50_000_000)
            x = torch.full((2048, 2048), seed / 2048, device="cuda")
            for _ in range(3):
                x = x @ x
            return bool((x == seed**8 / 2048).all())

    with switch.enable(), ThreadPoolExecutor(6) as pool:
        assert all(pool.map(powers, [1, 2, 3] * 2))
    assert counted() == (18, {})


@gpu
def test_a_cuda_graph_captures_even_the_first_product():
    program = """
import torch, warpsmith.torch
warpsmith.torch.enable()
x, graph = torch.zeros(2048, 2048, device="cuda"), torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x @ x
for value in 1, 2:
    x.fill_(value)
    graph.replay()
    assert (y == 2048 * value**2).all()
assert warpsmith.torch.stats().taken == 1
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@gpu
def test_each_gpu_multiplies_its_own_tensors():
    if torch.cuda.device_count() < 2:
        pytest.skip("there is one GPU")
    with switch.enable():
        for nth in 1, 0:
            x = torch.ones(2048, 2048, device=nth)
            assert ((x @ x) == 2048).all()
    assert counted() == (2, {}) and torch.cuda.current_device() == 0


def torchrun(processes, script, *arguments):
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
    command += ["--local-addr=127.0.0.1", f"--nproc-per-node={processes}"]
    path = Path(__file__).parent / script
    run = subprocess.run([*command, path, *arguments], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.mark.parametrize("place", ["cpu", pytest.param("cuda", marks=gpu)])
def test_the_sharded_example_runs(place):
    processes, arguments = (2, ["--emulate", "--side=48"]) if place == "cpu" else (1, [])
    text = torchrun(processes, "../examples/sharded_product.py", *arguments)
    assert text.count("warpsmith took 1 product") == processes, text


@pytest.mark.parametrize("place", ["cpu", pytest.param("cuda", marks=gpu)])
def test_ddp_and_fsdp_reach_it(place):
    processes = 2 if place == "cpu" else 1
    text = torchrun(processes, "data_parallel.py", place)
    assert json.loads(text.splitlines()[-1]) == {"ddp": 5, "fsdp": 5}
