"""What the Python tests share: where things are, and how to run umscope."""

import contextlib
import json
import os
import pathlib
import signal
import subprocess
import tempfile
import time

ROOT = pathlib.Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
UMSCOPE = pathlib.Path(os.environ.get("UMSCOPE", ROOT / "build/umscope"))
SHARED = pathlib.Path(os.environ.get("SHARED", ROOT.parent / "shared"))
# Sanitizers reserve terabytes of address space, so tests under a memory cap must skip.
SANITIZED = bool(os.environ.get("SANITIZE"))
# Only to end a test that hangs, so far longer than the slowest machine needs.
PATIENCE_SECONDS = 300


def umscope(*arguments, status=(0,), **options):
    """Runs umscope, and fails unless its exit status is among `status`."""
    command = [str(UMSCOPE), *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False, **options
    )
    if done.returncode not in status:
        raise AssertionError(f"{' '.join(command)} exited {done.returncode}: {done.stderr[-2000:]}")
    return done


@contextlib.contextmanager
def umscope_until(condition, *arguments, **options):
    """Starts umscope in a process group of its own, and yields it once `condition()` holds."""
    command = [str(UMSCOPE), *map(str, arguments)]
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not condition():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise AssertionError(f"{' '.join(command)} never got there: status {process.poll()}")
                time.sleep(0.01)
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def umscope_json(*arguments, status=(0,)):
    return json.loads(umscope(*arguments, "--json", status=status).stdout)


def corpus(name):
    """The public profile `owner/file`."""
    owner, file = name.split("/")
    (path,) = (SHARED / "corpus").glob(f"{owner}__*/{file}")
    return path


def designed(name):
    return SHARED / "designed" / name


def scratch(test):
    """A folder that lasts as long as the test case."""
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return pathlib.Path(folder.name)
