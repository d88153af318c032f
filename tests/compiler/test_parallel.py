import asyncio
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bundlegate.compiler.parallel import MANY_ITEMS, in_background, parallel_map

MANY = range(MANY_ITEMS + 1)
HAS_WORKERS = sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def run_script(tmp_path, text):
    script = tmp_path / "script.py"
    script.write_text(f"import os, time\nfrom bundlegate.compiler.parallel import *\n{text}")
    return subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)


def test_shared_work_keeps_its_order_and_its_errors():
    assert parallel_map(lambda n: n * n, MANY) == [n * n for n in MANY]
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda n: 1 / (n - MANY_ITEMS // 2), MANY)


def test_a_few_slow_items_keep_their_order():
    assert parallel_map(lambda n: sum(range(500_000)) and n, range(40)) == list(range(40))


def test_nothing_is_forked_from_a_thread_or_an_event_loop():
    def processes():
        with in_background(os.getpid) as background:
            return {background(), *parallel_map(lambda _: os.getpid(), MANY)}

    async def in_loop():
        return processes()

    with ThreadPoolExecutor() as threads:
        assert threads.submit(processes).result() == {os.getpid()}
        assert threads.submit(asyncio.run, in_loop()).result() == {os.getpid()}


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    done = run_script(tmp_path, f"print('start')\nprint(sum(parallel_map(abs, {MANY})))")
    assert (done.stdout, done.stderr) == (f"start\n{sum(MANY)}\n", "")


@pytest.mark.skipif(not HAS_WORKERS, reason="optional: only Linux with two cores starts workers")
def test_workers_end_when_their_parent_is_killed(tmp_path):
    kill = "lambda n: (os.getpid() == parent or os.kill(parent, 9), time.sleep(600))"
    done = run_script(tmp_path, f"parent = os.getpid()\nparallel_map({kill}, {MANY})")
    assert done.returncode == -signal.SIGKILL  # and its output was closed before the timeout


@pytest.mark.skipif(not HAS_WORKERS, reason="optional: only Linux with two cores starts workers")
def test_a_worker_that_is_killed_or_fails_is_reported(tmp_path):
    wait = "with in_background(lambda: {}) as result: result()"
    assert "is memory short?" in run_script(tmp_path, wait.format("os.kill(os.getpid(), 9)")).stderr
    assert "ZeroDivisionError" in run_script(tmp_path, wait.format("1 / 0")).stderr


@pytest.mark.skipif(not HAS_WORKERS, reason="optional: only Linux with two cores starts workers")
@pytest.mark.parametrize(
    ("error", "told"),
    [
        ("Odd('a.json', 3)", "Refusal a.json, line 3"),
        ("Worded('b')", "Refusal no b"),
        ("ValueError(lambda: 0)", "Exception <function"),
        ("FileNotFoundError(2, 'gone', 'c.md')", "FileNotFoundError [Errno 2] gone: 'c.md'"),
    ],
)
def test_an_error_that_cannot_be_pickled_keeps_its_message_and_kind(tmp_path, error, told):
    script = f"""
from bundlegate.base.errors import Refusal
class Odd(Refusal):
    def __init__(self, name, line): super().__init__(f"{{name}}, line {{line}}")
class Worded(Refusal):
    def __init__(self, name): super().__init__(f"no {{name}}")
def fail(): raise {error}
try:
    with in_background(fail) as result: result()
except Exception as error: print(type(error).__name__, error)"""
    done = run_script(tmp_path, script)
    assert done.stdout.startswith(told)
    assert done.stderr == ""


@pytest.mark.parametrize(
    "limit",
    [
        "def fork(): raise BlockingIOError\nos.fork = fork",
        "import threading\ndef start(_): raise RuntimeError\nthreading.Thread.start = start",
    ],
)
def test_the_work_is_done_where_no_more_processes_are_allowed(tmp_path, limit):
    work = f"with in_background(lambda: 1) as one: print(one(), sum(parallel_map(abs, {MANY})))"
    done = run_script(tmp_path, f"{limit}\n{work}")
    assert (done.stdout, done.stderr) == (f"1 {sum(MANY)}\n", "")


@pytest.mark.skipif(not HAS_WORKERS, reason="optional: only Linux with two cores starts workers")
def test_ctrl_c_during_a_fork_reaches_the_parent_alone(tmp_path):
    script = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
press = lambda: signal.raise_signal(signal.SIGINT)
os.register_at_fork(after_in_parent=press, after_in_child=press)
try:
    with in_background(lambda: time.sleep(600)): pass
except KeyboardInterrupt: print("interrupted")"""
    done = run_script(tmp_path, script)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")
