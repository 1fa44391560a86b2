"""Real processes, killed and starved. Faults are staged from outside, through `sitecustomize`."""

import os
import random
import shutil
import signal

import pytest

ENGLISH = ("--lang", "en")


@pytest.fixture
def busy(archive, speech):
    """Enough work for several tasks and one file that is spread over the workers."""
    for number in range(40):
        archive.put(f"{number % 3}/{number}.txt", speech(1200, number))
    archive.put("large.txt", speech(90_000))
    return archive


def is_working(archive):
    return any(archive.out.glob(".batchpunct/staging-*/*"))


def assert_recovers(archive, launcher, process, expected):
    launcher.until(lambda: not launcher.family(process), seconds=20)
    assert archive.outputs().items() <= expected.items()
    archive.run(*ENGLISH)
    assert (archive.outputs(), archive.leftovers()) == (expected, [])


def test_sigkill_at_random_moments(archive, launcher, speech):
    """Sources change between rounds, so a kill may also fall between an old output and its successor."""

    def write_sources(seed):
        for number in range(24):
            archive.put(f"{number % 3}/{number}.txt", speech(60, seed + number))

    versions = []
    for seed in (0, 100):
        write_sources(seed)
        versions.append(archive.undisturbed(*ENGLISH))
    chance = random.Random(1)
    killed = 0
    while killed < 50:
        write_sources(100 * (killed % 2))
        if chance.random() < 0.3:
            shutil.rmtree(archive.out, ignore_errors=True)
        # Counting steps, not seconds, puts the kills where the writing is, however slow the machine.
        prelude = (
            "import os, signal, sys\n"
            f"out, left = {str(archive.out)!r}, {chance.randrange(1, 140)}\n"
            "def hook(event, arguments):\n"
            "    global left\n"
            "    if event in ('open', 'os.rename', 'os.mkdir') and out in str(arguments[0]):\n"
            "        left -= 1\n"
            "        if not left:\n"
            "            os.kill(os.getpgid(0), signal.SIGKILL)\n"
            "sys.addaudithook(hook)\n"
        )
        process = launcher.start(
            *archive.arguments(*ENGLISH, "--jobs", 1 + (killed % 8 == 7)), prelude=prelude
        )
        process.communicate(timeout=120)
        launcher.until(lambda process=process: not launcher.family(process), seconds=20)
        for name, data in archive.outputs().items():
            assert data in (versions[0][name], versions[1][name])
        archive.run(*ENGLISH)
        assert (archive.outputs(), archive.leftovers()) == (versions[killed % 2], [])
        killed += process.returncode == -signal.SIGKILL


@pytest.mark.parametrize(
    ("number", "send", "status"),
    [
        ("SIGKILL", "kill", -9),
        ("SIGTERM", "kill", 143),
        ("SIGTERM", "killpg", 143),
        ("SIGINT", "killpg", 130),
    ],
)
def test_a_signal_ends_the_run_and_its_workers(busy, launcher, number, send, status):
    expected = busy.undisturbed(*ENGLISH)
    # A shell's background jobs, which a test run may be, are born ignoring Ctrl-C.
    prelude = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    process = launcher.start(*busy.arguments(*ENGLISH, "--jobs", 2), prelude=prelude)
    launcher.until(lambda: is_working(busy))
    getattr(os, send)(process.pid, getattr(signal, number))
    _, stderr = process.communicate(timeout=60)
    assert process.returncode == status
    if number != "SIGKILL":
        assert (stderr.strip() in ("", "Interrupted."), busy.leftovers()) == (True, []), stderr
    assert_recovers(busy, launcher, process, expected)


@pytest.mark.parametrize("include", ["*", "large.txt"])
def test_a_killed_worker_costs_nothing(busy, launcher, include):
    expected = busy.undisturbed(*ENGLISH, "--include", include)
    process = launcher.start(*busy.arguments(*ENGLISH, "--jobs", 2, "--include", include))

    def workers():
        return [each for each in launcher.family(process) if "popen_loky" in " ".join(each.cmdline())]

    launcher.until(lambda: is_working(busy) and workers())[0].kill()
    _, stderr = process.communicate(timeout=120)
    assert (process.returncode, busy.outputs()) == (0, expected), stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_kills_its_worker_fails_alone(archive, launcher, speech, crash_on_poison, jobs):
    for name in ("a.txt", "poison.txt", "z.txt"):
        archive.put(name, speech(3000))
    result = launcher.finish(*archive.arguments(*ENGLISH, "--jobs", jobs), prelude=crash_on_poison)
    assert (result.returncode, "failed: poison.txt: it killed its worker" in result.stderr) == (1, True)
    assert archive.statuses() == {"a.txt": "formatted", "poison.txt": "failed", "z.txt": "formatted"}
    archive.run(*ENGLISH)
    assert archive.statuses() == {"a.txt": "current", "poison.txt": "formatted", "z.txt": "current"}


@pytest.mark.parametrize(("room", "written"), [(20_000, 8), (1_500, None), (0, 0)])
def test_a_full_disk(archive, launcher, speech, room, written):
    """No file may grow beyond `room`: that stops a large output, then the state, then everything."""
    for number in range(8):
        archive.put(f"{number}.txt", speech(seed=number))
    archive.put("large.txt", speech(4_500))
    expected = archive.undisturbed(*ENGLISH)
    prelude = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    process = launcher.start(*archive.arguments(*ENGLISH), prelude=prelude)
    _, stderr = process.communicate(timeout=120)
    assert (process.returncode, "File too large" in stderr, "Traceback" in stderr) == (1, True, False), stderr
    assert written in (None, len(archive.outputs()))
    assert archive.leftovers() == []
    assert_recovers(archive, launcher, process, expected)


def test_a_file_that_could_not_be_read_is_tried_again(archive, launcher, speech):
    archive.put("locked.txt", speech())
    archive.put("open.txt", speech())
    prelude = (
        "import sys\n"
        "def hook(event, arguments):\n"
        "    if event == 'open' and str(arguments[0]).endswith('locked.txt'):\n"
        "        raise PermissionError(13, 'Permission denied')\n"
        "sys.addaudithook(hook)\n"
    )
    result = launcher.finish(*archive.arguments(), prelude=prelude)
    assert (result.returncode, "failed: locked.txt: Permission denied" in result.stderr) == (1, True)
    archive.run()
    assert archive.statuses() == {"locked.txt": "formatted", "open.txt": "current"}


def test_a_second_run_on_one_folder_exits_75(busy, launcher):
    first = launcher.start(*busy.arguments(*ENGLISH, "--jobs", 1))
    launcher.until(lambda: is_working(busy))
    first.send_signal(signal.SIGSTOP)
    assert "another run" in busy.run(*ENGLISH, status=75).stderr
    first.send_signal(signal.SIGCONT)
    first.communicate(timeout=120)
    assert (first.returncode, set(busy.statuses().values())) == (0, {"formatted"})
