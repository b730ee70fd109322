"""pydt shares its process with threads, forks, notebooks and the user's own Prolog."""

import io
import os
import pty
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

import pydt

from support.paths import PENGUINS
from support.runners import TIMEOUT_SECONDS, get_stdout, run_python

SMALL_FIT = "pydt.learn({'x': [0, 1] * 4}, ['no', 'yes'] * 4)"
# Random labels make a tree with a leaf for every few rows, so `pydt.learn(X, y)` is slow.
RANDOM_DATA = """
import numpy as np, pydt
rng = np.random.default_rng(0)
X, y = rng.random((100_000, 30)), rng.integers(8, size=100_000)
"""
SLOW_FITS = [
    "pydt.learn(X, y)",
    "pydt.learn(X[:, :4], y, task='regression')",
    "pydt.learn(X[:, :4], y, algorithm='forest')",
    "pydt.learn(X[:, :4], y, algorithm='boosting', trees=1000)",
]


@pytest.fixture
def fit_monitor(tmp_path):
    """A script that starts a Prolog thread `monitor`, and a function that waits for it to end.

    The thread ends when a fit reports that it has started, and is less than half complete.
    """
    os.mkfifo(fifo_path := tmp_path / "started")
    goal = (
        "repeat, sleep(0.01), thread_property(T, status(running)), T \\== main, T \\== monitor,"
        " catch(thread_property(T, id(Id)), _, fail), atom_concat(pydt_, Id, Key),"
        " pydt_progress:get_progress(Key, Fraction), Fraction > 0, Fraction < 0.5, !,"
        f" open('{fifo_path}', write, Out), nl(Out), close(Out)"
    )
    query = f"thread_create(({goal}), _, [alias(monitor)])"
    descriptor = os.open(fifo_path, os.O_RDONLY | os.O_NONBLOCK)

    def wait_for_fit():
        assert select.select([descriptor], [], [], TIMEOUT_SECONDS)[0], "the fit did not start"

    yield f"{SMALL_FIT}\nfrom pyswip import Prolog\nlist(Prolog.query({query!r}))", wait_for_fit
    os.close(descriptor)


def test_threads_learn_and_predict_concurrently():
    shared = pydt.learn(PENGUINS, target="species")
    expected = shared.predict(PENGUINS).tolist()
    row = dict.fromkeys((a.name for a in shared.attributes), None) | {"flipper_length_mm": 230}

    def learn_threshold(threshold):
        model = pydt.learn({"x": np.arange(40)}, np.arange(40) > threshold)
        assert shared.predict(PENGUINS).tolist() == expected
        assert {shared.predict(row) for _ in range(20)} == {"Gentoo"}
        assert [model.predict({"x": x}) for x in (threshold, threshold + 1)] == [False, True]
        return model.tree.threshold

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(learn_threshold, range(5, 29))) == list(range(5, 29))


def test_engine_starts_from_concurrent_first_calls():
    result = run_python(f"""
import pydt, sys
from concurrent.futures import ThreadPoolExecutor
print(set(ThreadPoolExecutor(6).map(lambda _: {SMALL_FIT}.predict({{'x': 1}}), range(6))))
print({SMALL_FIT}.size)
sys.exit("the end")
""")
    assert (result.stdout, result.stderr, result.returncode) == ("{'yes'}\n2\n", "the end\n", 1)


def test_every_multiprocessing_start_method_works():
    result = run_python(f"""
import multiprocessing, pydt
model = {SMALL_FIT}
model.predict({{'x': 0}})
assert multiprocessing.get_start_method(allow_none=True) is None
for method in multiprocessing.get_all_start_methods():
    with multiprocessing.get_context(method).Pool(1) as pool:
        learned = pool.apply(pydt.learn, ({{'x': [0, 1] * 4}}, ['no', 'yes'] * 4))
        print(learned == model, pool.apply(model.predict, ({{'x': 1}},)))
""")
    assert set(result.stdout.splitlines()) == {"True yes"}, result.stderr
    assert result.returncode == 0


def test_forked_child_does_not_deadlock_in_polars(tmp_path):
    result = run_python(f"""
import multiprocessing, os, polars, pydt
os.chdir({str(tmp_path)!r})
frame = polars.DataFrame({{"sky": ["rain", "sun"] * 40_000, "play": ["no", "yes"] * 40_000}})
frame.write_csv("long.csv"), frame.write_parquet("long.parquet")
model = pydt.learn("long.csv")
def relearn(source):
    try:
        return pydt.learn(source or frame) == model
    except pydt.DataError as error:
        return "forkserver" in str(error) and "rejected"
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map_async(relearn, ["long.csv", None, "long.parquet"]).get(100))
""")
    assert result.stdout == "True True rejected\n", result.stderr


@pytest.mark.parametrize("setup", ["pass", SMALL_FIT], ids=["pyswip first", "pydt first"])
def test_user_prolog_state_is_isolated(setup):
    result = run_python(f"""
import pydt
{setup}
from pyswip import Prolog
for clause in ["member(mine, mine)", "column(1, 2, 3, 4)", "rows(7)", "learn(a, b, c)"]:
    Prolog.assertz(clause)
list(Prolog.query("set_prolog_flag(prefer_rationals, true)"))
for solution in Prolog.query("between(1, 2, N)"):
    model = pydt.learn({str(PENGUINS)!r}, target="species")
    missing_row = dict.fromkeys(a.name for a in model.attributes)
    print(solution["N"], model.predict_proba(missing_row).round(3))
print(list(Prolog.query("rows(N), learn(A, _, _), member(M, _)")))
""")
    assert result.stdout.splitlines() == [
        "1 [0.442 0.198 0.36 ]",
        "2 [0.442 0.198 0.36 ]",
        "[{'N': 7, 'A': 'a', 'M': 'mine'}]",
    ], result.stderr
    assert (result.stderr, result.returncode) == ("", 0)


@pytest.mark.parametrize("slow_fit", SLOW_FITS)
def test_sigint_cancels_a_fit_and_the_next_fit_works(slow_fit, fit_monitor):
    start_monitor, wait_for_fit = fit_monitor
    script = f"""{RANDOM_DATA}
{start_monitor}
import signal, threading, time
def interrupt(*_):
    raise KeyboardInterrupt(time.process_time())
signal.signal(signal.SIGINT, interrupt)
try:
    {slow_fit}
except KeyboardInterrupt as error:
    print(threading.active_count(), time.process_time() - error.args[0] < 2)  # CPU seconds
list(Prolog.query("thread_join(monitor)"))
print(len(list(Prolog.query("thread_property(_, status(running))"))), {SMALL_FIT}.size)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            wait_for_fit()
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=TIMEOUT_SECONDS) == ("1 True\n1 2\n", "")
        finally:
            process.kill()


def test_progress_is_shown_on_a_terminal():
    controller, terminal = pty.openpty()
    command = [sys.executable, "-c", f"{RANDOM_DATA}\npydt.learn(X, y)"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        output = b""
        try:
            while b"%" not in output:
                output += os.read(controller, 4096)  # raises if the fit ends first
        finally:
            process.send_signal(signal.SIGTERM)
            os.close(controller)
    assert b"working" in output


def test_progress_is_not_shown_on_a_pipe(capfd, monkeypatch):
    class SlowStream(io.StringIO):
        def read(self, *size):
            if not self.tell():
                time.sleep(1.5)  # a terminal would show a bar after one second
            return super().read(*size)

    monkeypatch.setenv("FORCE_COLOR", "1")  # with which rich would treat a pipe as a terminal
    pydt.learn(PENGUINS, target="species").predict(SlowStream(PENGUINS.read_text()))
    assert capfd.readouterr() == ("", "")


def test_notebook_kernel_recovers_from_an_interrupted_fit(fit_monitor):
    start_monitor, wait_for_fit = fit_monitor
    manager, client = start_new_kernel(TIMEOUT_SECONDS, stderr=subprocess.DEVNULL)
    try:
        client.execute(f"{RANDOM_DATA}\n{start_monitor}", reply=True, timeout=TIMEOUT_SECONDS)
        client.execute("pydt.learn(X, y)", stop_on_error=False)
        wait_for_fit()
        manager.interrupt_kernel()
        reply = client.get_shell_msg(timeout=TIMEOUT_SECONDS)
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        expressions = {"label": f"{SMALL_FIT}.predict({{'x': 1}})"}
        reply = client.execute(
            "", user_expressions=expressions, reply=True, timeout=TIMEOUT_SECONDS
        )
        assert reply["content"]["user_expressions"]["label"]["data"]["text/plain"] == "'yes'"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_stack_overflow_raises_a_recoverable_engine_error(monkeypatch):
    rng = np.random.default_rng(0)
    with monkeypatch.context() as patch:
        patch.setenv("PYDT_STACK_LIMIT", "2")
        with pytest.raises(pydt.EngineError, match="PYDT_STACK_LIMIT"):
            pydt.learn(rng.random((100_000, 10)), rng.integers(2, size=100_000))
    assert pydt.learn({"x": [0, 1] * 4}, ["no", "yes"] * 4).size == 2


def test_without_prolog_help_works_and_learn_says_how_to_install_it():
    result = run_python(f"""
import sys, pydt
from pydt.cli import main
main(["--help"], standalone_mode=False)
assert not {{"pyswip", "numpy", "pandas", "polars"}} & set(sys.modules)
sys.modules["pyswip"] = None  # importing it fails, as it does without Prolog
main(["learn", {str(PENGUINS)!r}])
""")
    assert (result.returncode, "learn" in result.stdout) == (2, True), result.stderr
    assert "apt install swi-prolog" in result.stderr.splitlines()[-1]


def test_predicting_one_row_does_not_import_numpy(tmp_path):
    pydt.learn({"x": [0, 1] * 4}, ["no", "yes"] * 4).save(tmp_path / "model")
    script = "import pydt, sys; print(pydt.load('model').predict({'x': 1}), 'numpy' in sys.modules)"
    assert run_python(script, cwd=tmp_path).stdout == "yes False\n"


def test_commands_on_a_small_csv_file_import_no_large_library(tmp_path):
    script = """
import sys
from pydt.cli import main
main(["learn", sys.argv[1], "--target", "species", "-o", "model"], standalone_mode=False)
main(["predict", "model", sys.argv[1]], standalone_mode=False)
main(["evaluate", sys.argv[1], "--model", "model"], standalone_mode=False)
print({"jinja2", "matplotlib", "pandas", "polars", "pyarrow", "rich", "scipy"} & set(sys.modules))
"""
    assert get_stdout(run_python(script, PENGUINS, cwd=tmp_path)).splitlines()[-1] == "set()"
