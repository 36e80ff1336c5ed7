import os

import pytest

pytest.register_assert_rewrite("bodies", "elements", "model", "service")

from chance import Chance  # noqa: E402
from service import Daemon, StartError  # noqa: E402


def has_isa(isa):
    try:
        with Daemon("--isa", isa):
            return True
    except StartError as error:
        if isa not in str(error):
            raise
        return False


def engine_param(name, *flags, **options):
    return pytest.param((flags, options), id=name)


def engines():
    """Each way to run copies here. make check says which GPU backends were built."""
    for isa in ["portable", *filter(has_isa, ["avx2", "avx512"])]:
        for threads in "12":
            yield engine_param(f"{isa}-{threads}", "--isa", isa, "--threads", threads)
    if os.environ.get("TEST_OPENCL"):
        yield engine_param("opencl", "--gpu", "opencl", devices=["opencl:0"])
    if os.environ.get("TEST_CUDA"):  # set by hand, where there is a real GPU
        yield engine_param("cuda", "--gpu", "cuda", devices=["cuda:0"])
    if double := os.environ.get("CUDA_DOUBLE"):
        places = ["cpu", "cuda:0", "cuda:1"]
        yield engine_param("cuda-double", devices=places, variables={"LD_LIBRARY_PATH": double})


@pytest.fixture(scope="session")
def default_daemon():
    with Daemon() as running:
        yield running


@pytest.fixture(scope="session", params=list(engines()))
def engine_daemon(request):
    flags, options = request.param
    with Daemon(*flags, **options) as running:
        yield running


@pytest.fixture
def daemon(default_daemon):
    yield default_daemon
    default_daemon.disconnect()


@pytest.fixture
def engine(engine_daemon):
    """Like `daemon`, but the test runs once for each of `engines`."""
    yield engine_daemon
    engine_daemon.disconnect()


@pytest.fixture
def chance(request):
    return Chance(request.node.name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    for fixture in item.funcargs.keys() & {"daemon", "engine"} if report.failed else []:
        running = item.funcargs[fixture]
        report.sections += [("requests", "\n".join(running.recent)), ("log", running.log())]
    # CI has all that the tests need, so a skip there means that something broke.
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped when CI=true: {report.longrepr}"
    return report
