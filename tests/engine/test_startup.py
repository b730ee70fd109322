"""The engine starts cleanly in any environment, or reports why it cannot."""

import os
import shutil
from pathlib import Path

import pytest

import pydt
from pydt.runtime.memory import get_stack_limit, read_memory_size

from support.paths import PENGUINS, ROOT
from support.runners import run_cli, run_python

FIT = "import pydt; print(pydt.learn({'x': [0, 1] * 4}, ['no', 'yes'] * 4).size)"

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def test_no_init_file_or_pack_is_loaded(tmp_path):
    Path("swi-prolog/pack/extra/prolog").mkdir(parents=True)
    Path("swi-prolog/pack/extra/pack.pl").write_text("name(extra).\nversion('1.0.0').\n")
    Path("swi-prolog/pack/extra/prolog/extra.pl").write_text(":- module(extra, []).\n")
    Path("swi-prolog/init.pl").write_text(":- writeln(loaded), set_prolog_flag(iso, true).\n")
    script = f"""{FIT}
import pyswip
print(len(list(pyswip.Prolog.query("exists_source(library(extra))"))))
print(len(list(pyswip.Prolog.query("attach_packs, exists_source(library(extra))"))))
print(pyswip.core.PL_VERSION >= 90000)
"""
    result = run_python(script, env={"XDG_CONFIG_HOME": tmp_path, "XDG_DATA_HOME": tmp_path})
    assert (result.stdout, result.stderr) == ("2\n0\n1\nTrue\n", "")


@pytest.mark.parametrize("name", ["C", "xx_XX.invalid"])
def test_non_ascii_paths_work_and_the_host_locale_is_unchanged(name, tmp_path):
    directory = tmp_path / "données 数据"
    for package in ("pydt", "pl"):  # worker threads load some of these files on demand
        shutil.copytree(ROOT / package, directory / package)
    (directory / "règles.pl").write_text(
        ":- modeb(1, is_summer(+x)).\n"
        "is_summer(X) :- thread_create(upcase_atom(X, 'ÉTÉ'), T), thread_join(T, true).\n"
    )
    script = """
import locale, os, pydt
def get_state():
    return locale.setlocale(locale.LC_ALL), locale.getencoding(), dict(os.environ)
initial_state = get_state()
model = pydt.learn({"x": ["été", "a", "Été", "b"] * 2}, list("ynyn") * 2, background="règles.pl")
print("is_summer" in str(model), get_state() == initial_state, "données" in pydt.__file__)
"""
    result = run_python(script, cwd=directory, env={"LC_ALL": name, "HOME": directory})
    assert (result.stdout, result.stderr) == ("True True True\n", "")


def test_repl_uses_utf8_under_the_c_locale():
    Path("données").mkdir()
    Path("data.csv").write_text("x,y\n" + "été,oui\nhiver,non\n" * 4)
    goals = "dt_learn(data, M), dt_predict(M, [x-été], oui), dt_print(M), dt_save(M, é), halt.\n"
    result = run_cli("repl", "../data.csv", cwd="données", stdin=goals, env={"LC_ALL": "C"})
    assert str(pydt.load("données/é")) in result.stdout


def test_engine_starts_in_a_deleted_working_directory_but_repl_does_not():
    script = f"""
import os
os.mkdir("deleted"), os.chdir("deleted"), os.rmdir("../deleted")
{FIT}
print(os.stat(".").st_ino != os.stat("/").st_ino)
from pydt.cli import main
main(["repl"])
"""
    result = run_python(script)
    assert (result.stdout, result.returncode) == ("2\nTrue\n", 2)
    assert result.stderr.startswith("Error: SWI-Prolog cannot start in a working directory")


def test_engine_starts_in_a_directory_with_a_non_utf8_name():
    os.mkdir(b"donn\xe9es")
    result = run_python(FIT, cwd=b"donn\xe9es")
    assert (result.stdout, result.stderr) == ("2\n", "")


def test_library_in_the_working_directory_is_not_loaded():
    Path("libswipl.so").write_text("not a library")
    script = f"""
import ctypes.util, sys
ctypes.util.find_library = lambda name: None
sys.addaudithook(lambda event, arguments: event == "ctypes.dlopen" and print(*arguments))
{FIT}
"""
    result = run_python(script, env={"PATH": "/nowhere"})
    assert "./libswipl.so" not in result.stdout
    assert result.returncode == 0 or "SWI-Prolog not found" in result.stderr


@pytest.mark.parametrize(
    ("home", "cause"), [("home", "broken.so: file too short"), (".", "has no boot.prc")]
)
def test_startup_error_names_its_cause(home, cause):
    Path("home").mkdir()
    Path("home/boot.prc").touch()
    Path("broken.so").write_text("x")
    result = run_cli("learn", PENGUINS, env={"LIBSWIPL_PATH": "./broken.so", "SWI_HOME_DIR": home})
    assert (result.returncode, cause in result.stderr.splitlines()[-1]) == (2, True)


def test_results_are_unchanged_without_gmp_and_unix_calls():
    script = f"""
import ctypes, os, random, numpy  # these libraries assume Unix if os.fork exists
from concurrent.futures import ThreadPoolExecutor
get_symbol, hidden_names = ctypes.CDLL.__getitem__, []
def hide_gmp(library, name):
    if "mpz" in name:
        hidden_names.append(name)
        raise AttributeError(name)
    return get_symbol(library, name)
ctypes.CDLL.__getitem__ = hide_gmp
del os.register_at_fork, os.sysconf
import pydt
model = pydt.learn({str(PENGUINS)!r}, target="species")
model.save("model")
print(*model.predict({str(PENGUINS)!r}))
labels = [-(7**500), 2**63, -(2**63), 16**61]
assert pydt.learn({{"x": list("abcd") * 4}}, labels * 4).classes == tuple(sorted(labels))
assert "PL_unify_mpz" in hidden_names
"""
    result = run_python(script)
    assert (result.returncode, result.stderr) == (0, "")
    model = pydt.learn(PENGUINS, target="species")
    assert pydt.load("model") == model
    assert result.stdout.split() == model.predict(PENGUINS).tolist()


@pytest.mark.parametrize(
    ("membership", "limits", "expected"),
    [
        ("0::/", {"memory.max": "4096\n"}, 4096),
        ("0::/pod/app", {"pod/app/memory.max": "max\n", "pod/memory.max": "8192\n"}, 8192),
        ("5:cpu:/\n4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "2048\n"}, 2048),
        ("0::/", {"memory.max": "max\n"}, None),
        ("4:memory:/", {"memory/memory.limit_in_bytes": "9223372036854771712\n"}, None),
    ],
)
def test_memory_size_respects_a_cgroup_limit(membership, limits, expected, tmp_path):
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    physical_size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    assert read_memory_size(str(tmp_path)) == (expected or physical_size)


def test_stack_limit_is_half_of_the_memory(monkeypatch):
    monkeypatch.delenv("PYDT_STACK_LIMIT", raising=False)
    assert get_stack_limit() == read_memory_size() // 2
