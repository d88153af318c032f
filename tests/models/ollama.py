"""A real Ollama on a free loopback port, with a model small enough for one thread."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

MODEL = "smol"


def installed():
    """The program and the weights, as `.ci/tools/ollama.sh` leaves them; or None."""
    paths = [os.environ.get(f"BUNDLEGATE_TEST_{name}") for name in ("OLLAMA", "WEIGHTS")]
    return tuple(map(Path, paths)) if all(paths) else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def ollama(home, window):
    """Yields the base URL. The converted model is kept beside the weights for the next time."""
    program, weights = installed()
    host = f"127.0.0.1:{free_port()}"
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(window),
        "OLLAMA_MODELS": str(weights.with_name("ollama-models")),
    }

    def succeeds(*arguments):
        command = [program, *arguments]
        return subprocess.run(command, env=environment, capture_output=True).returncode == 0

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "serve"], env=environment, **quiet) as server:
        try:
            while not succeeds("list"):
                assert server.poll() is None, "Ollama did not start"
                time.sleep(0.2)
            if not succeeds("show", MODEL):
                modelfile = home / "Modelfile"
                modelfile.write_text(f"FROM {weights}\nPARAMETER num_thread 1\n")
                assert succeeds("create", MODEL, "--quantize", "q8_0", "--file", modelfile)
            yield f"http://{host}/v1"
        finally:
            server.terminate()
