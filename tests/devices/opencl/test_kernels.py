"""Raw OpenCL kernels on real platforms."""

import pytest
from msgspec.structs import replace

from repro import Buffer, Case, Harness, InputError, Kernel, Launch, Settings
from repro.devices.opencl.oclgrind import read_reports
from repro.model.case import Target
from repro.model.kernel import Scalar


def copying(body, prelude="", **launch):
    """A kernel that should copy eight integers. Its body is on line 3."""
    opening = "kernel void k(global int* a, global int* b, int one) { int i = get_global_id(0);"
    source = "\n".join([prelude, opening, body, "}"])
    buffers = Buffer("a", "input", "int32", (8,)), Buffer("b", "output", "int32", (8,))
    launch = {"function": "k", "arguments": ("a", "b", Scalar("int32", 1)), "block": (8, 1, 1)} | launch
    kernel = Kernel(source, buffers, (Launch(**launch),))
    return Case(kernel=kernel.expecting([kernel.input_arrays()["a"]]), target=Target(kind="opencl"))


BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
RIGHT = f"local int s[8]; s[7 - i] = a[7 - i]; {BARRIER} b[i] = s[i] * one;"
OVERREADS = "int x = a[i + one]; b[i] = a[i] + (x == 12345);"


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        (RIGHT, None),
        ("b[i] = a[i] + one;", "wrong-values"),
        ("if (i) b[i] = a[i];", "wrong-values"),
        ("b[i] = max(b[i], a[i]);", "wrong-values"),
        ("b[i] = a[i]; if (i == 7) b[i + one] = 0;", "out-of-bounds-write"),
        ("b[i] = a[i]; if (!i) b[-one] = 0;", "out-of-bounds-write"),
        ("b[i] = a[i]; a[i] = 77;", "out-of-bounds-write"),
    ],
)
def test_every_platform_shows_these(either, body, rule):
    verdict = either.check(copying(body)).verdict
    assert (verdict.outcome, verdict.rule) == ("fault" if rule else "pass", rule)


@pytest.mark.parametrize(
    ("body", "rule", "accesses"),
    [
        (OVERREADS, "out-of-bounds-read", {("read", "global")}),
        ("local int s[8]; s[i + one] = 0; b[i] = a[i];", "out-of-bounds-write", {("write", "shared")}),
        ("int s[2]; s[2 * one] = 0; b[i] = a[i];", "out-of-bounds-write", {("write", "local")}),
        (RIGHT.replace(BARRIER, ""), "shared-race", {("read", "shared"), ("write", "shared")}),
        ("b[0] = i; b[i] = a[i];", "global-race", {("write", "global")}),
        (f"if (i < 4) {BARRIER} b[i] = a[i];", "barrier-divergence", set()),
        ("b[i] = a[i] + 0 * (*(global int2*)(a + one)).x;", "misaligned-access", {("read", None)}),
    ],
)
def test_oclgrind_names_the_access_and_its_line(oclgrind, body, rule, accesses):
    verdict = oclgrind.check(copying(body)).verdict
    assert (verdict.rule, verdict.evidence.source_line) == (rule, 3)
    assert {(each.kind, each.space) for each in verdict.evidence.accesses} == accesses


def test_oclgrind_still_reports_after_thousands_of_errors(oclgrind):
    flood = copying("for (int j = 8; j < 400; ++j) b[j] = 0; b[i] = a[i];")
    assert oclgrind.check(flood).verdict.rule == "out-of-bounds-write"
    assert oclgrind.check(copying(f"{OVERREADS} ;")).verdict.rule == "out-of-bounds-read"


def harmless_reports(count):
    """Each work-item indexes past a row's end that often. Oclgrind reports it, but it is inside the array."""
    return f"int t[2][2]; for (int j = 0; j < {count}; ++j) t[0][1 + one] = j;"


def test_harmless_reports_hide_no_later_overrun(oclgrind):
    assert oclgrind.check(copying(f"{harmless_reports(200)} b[i] = a[i];")).verdict.outcome == "pass"
    in_the_next_kernel = oclgrind.check(copying(f"{OVERREADS} ;;")).verdict
    in_the_same = oclgrind.check(copying(f"{harmless_reports(200)} {OVERREADS}")).verdict
    assert (in_the_next_kernel.rule, in_the_same.rule) == ("out-of-bounds-read",) * 2


def test_harmless_reports_of_several_kernels_hide_no_overrun(oclgrind):
    for count in (15, 16, 17):
        assert oclgrind.check(copying(f"{harmless_reports(count)} b[i] = a[i];")).verdict.outcome == "pass"
    assert oclgrind.check(copying(f"{OVERREADS} ;;;")).verdict.rule == "out-of-bounds-read"


def test_oclgrind_passes_nothing_that_it_could_not_report(oclgrind, monkeypatch, tmp_path):
    monkeypatch.setattr("repro.devices.opencl.oclgrind.REPORTS_AT_MOST", 1200)
    monkeypatch.setenv("OCLGRIND_LOG", str(tmp_path / "elsewhere"))
    with Harness(Settings(executor="oclgrind", jobs=1)) as harness:
        verdict = harness.check(copying(f"{harmless_reports(200)} {OVERREADS}")).verdict
    assert verdict.outcome == "not_checked" and "limit of reports" in verdict.reason


def test_oclgrind_checks_what_the_platform_passes(opencl, oclgrind):
    assert opencl.check(copying(RIGHT)).verdict.checks == ("opencl", "oclgrind")
    verdict = opencl.check(copying(OVERREADS)).verdict
    assert (verdict.executor, verdict.rule) == ("oclgrind", "out-of-bounds-read")


def test_a_kernel_that_oclgrind_does_not_finish_is_not_checked(oclgrind):
    verdict = oclgrind.confirm(copying("while (one) {}"), run_timeout=0.5).verdict
    assert verdict.outcome == "not_checked" and "did not finish" in verdict.reason


def test_source_that_does_not_compile_has_its_line(either):
    verdict = either.check(copying("b[i] = nothing;")).verdict
    assert (verdict.fault, verdict.stage, verdict.evidence.line) == ("invalid_source", "compile", 3)
    assert verdict.rule == "use of undeclared identifier _"


def test_the_devices_limits_are_applied(oclgrind):
    assert oclgrind.check(copying(RIGHT, block=(2048, 1, 1))).verdict.rule == "launch-over-limit"
    huge = copying(RIGHT.replace("s[8]", "s[20000]"))
    assert oclgrind.check(huge).verdict.rule == "too-much-shared-memory"


def test_a_type_that_the_device_lacks_is_not_checked(oclgrind):
    verdict = oclgrind.check(copying(RIGHT, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable")).verdict
    assert verdict.outcome == "not_checked" and "float16" in verdict.reason


@pytest.mark.parametrize(
    ("launch", "words"),
    [
        ({"function": "other"}, "no __kernel function other"),
        ({"arguments": ("a",)}, "takes 3 arguments"),
        ({"arguments": ("a", "b", Scalar("int64", 1))}, "takes `int one`, .* a scalar of dtype int64"),
        ({"arguments": ("a", "b", Scalar("int8", 1))}, "takes `int one`, .* a scalar of dtype int8"),
        ({"arguments": ("a", "b", "a")}, "takes `int one`, .* the buffer a"),
        ({"arguments": ("a", Scalar("int64", 1), Scalar("int32", 1))}, r"takes `int\* b`, .* a scalar"),
    ],
)
def test_a_launch_that_fits_no_function_is_bad_input(either, launch, words):
    with pytest.raises(InputError, match=words):
        either.check(copying(RIGHT, **launch))


def test_a_raw_kernel_is_not_run_as_another_language():
    with Harness(Settings(target="opencl")) as harness, pytest.raises(InputError, match="is cuda source"):
        harness.check(replace(copying(RIGHT), target=Target()))


def test_with_no_platform_nothing_passes(monkeypatch):
    monkeypatch.setattr("repro.devices.opencl.oclgrind.find_library", lambda: None)
    monkeypatch.setenv("PYOPENCL_CTX", "no such platform")
    with Harness(Settings(target="opencl", jobs=1)) as harness:
        verdict = harness.check(copying(RIGHT)).verdict
    assert verdict.outcome == "not_checked" and "install" in verdict.reason


def test_a_report_that_is_not_understood_is_no_pass():
    assert read_reports("") is None
    assert read_reports("\nOCLGRIND FATAL ERROR\n\tUnsupported instruction\n").outcome == "not_checked"
