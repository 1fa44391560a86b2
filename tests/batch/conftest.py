import json
import os
import random
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

PHRASES = [
    "we took the early train to the coast",
    "it was still dark when we got there",
    "did you remember to bring the map",
    "nobody on the platform had seen the driver",
    "so we walked along the harbour and waited for the boat",
    "i think that was the best part of the whole trip",
    "what would you have done in our place",
    "the next morning the weather turned and we had to go home",
]


@pytest.fixture(scope="session")
def speech():
    """`speech(words, seed)` is raw English of about that length, a phrase to a line."""

    def make(words=40, seed=0):
        return "\n".join(random.Random(seed).choices(PHRASES, k=max(1, words // 9))) + "\n"

    return make


class Archive:
    """A source folder and an output folder, with the `run` between them."""

    def __init__(self, root, cli):
        self.source, self.out, self._cli = root / "source", root / "out", cli
        self.source.mkdir()

    def put(self, name, content):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def arguments(self, *options, out=None):
        return ["run", self.source, "--out", out or self.out, "--fast", *options]

    def run(self, *options, out=None, status=0):
        result = self._cli(*self.arguments(*options, out=out))
        assert result.exit_code == status, result.output
        return result

    def report(self, name="run.json"):
        return json.loads((self.out / "_reports" / name).read_bytes())

    def files(self):
        return {each["path"]: each for each in self.report()["files"]}

    def statuses(self):
        return {path: each["status"] for path, each in self.files().items()}

    def outputs(self, out=None):
        """Every file in the output folder, hidden ones too, but for the state and the reports."""
        out = out or self.out
        found = {path.relative_to(out).as_posix(): path for path in out.rglob("*") if path.is_file()}
        ours = (".batchpunct/", "_reports/")
        return {name: path.read_bytes() for name, path in found.items() if not name.startswith(ours)}

    def undisturbed(self, *options):
        """The outputs of a fresh run with one job."""
        out = self.out.with_name("undisturbed")
        self.run("--jobs", 1, "--force", *options, out=out)
        return self.outputs(out)

    def leftovers(self):
        names = {path.name for path in (self.out / ".batchpunct").iterdir()}
        return sorted(names - {"lock", "state.jsonl"})


@pytest.fixture
def archive(tmp_path, cli):
    return Archive(tmp_path, cli)


class Launcher:
    """Starts Python programs as real processes, and ends those that a test leaves behind."""

    def __init__(self, folder):
        self._folder, self._started = folder, []

    def start(self, *arguments, module="batchpunct", prelude="", **options):
        """`prelude` is Python that the process and all its workers run first, to stage a fault."""
        site = self._folder / str(len(self._started))
        site.mkdir()
        (site / "sitecustomize.py").write_text(prelude)
        path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": path},
            start_new_session=True,
            **options,
        )
        self._started.append(process)
        return process

    def finish(self, *arguments, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    @staticmethod
    def family(process):
        """The living members of its process group, orphans included."""
        members = []
        for each in psutil.process_iter():
            try:
                if os.getpgid(each.pid) == process.pid and each.status() != psutil.STATUS_ZOMBIE:
                    members.append(each)
            except (psutil.Error, OSError):
                continue
        return members

    @staticmethod
    def until(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.005)
        return found

    def close(self):
        for process in self._started:
            for member in self.family(process):
                with suppress(psutil.Error):
                    member.kill()
            process.__exit__(None, None, None)


@pytest.fixture
def launcher(tmp_path_factory):
    if sys.platform == "win32":
        pytest.skip("needs process groups")
    launcher = Launcher(tmp_path_factory.mktemp("sites"))
    yield launcher
    launcher.close()


@pytest.fixture(scope="session")
def crash_on_poison():
    """A prelude: reading a file with `poison` in its name kills the process."""
    return (
        "import os, signal, sys\n"
        "def hook(event, arguments):\n"
        "    if event == 'open' and 'poison' in os.path.basename(str(arguments[0])):\n"
        "        os.kill(os.getpid(), signal.SIGKILL)\n"
        "sys.addaudithook(hook)\n"
    )
