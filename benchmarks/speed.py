"""Times the whole command beside its peers, in one run, and prints the tables of docs/benchmarks.md.

python benchmarks/speed.py CORPUS [--only peers ways rest]
"""

import argparse
import itertools
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import inputs
import onnx
from peers import EDGE, Peer, int8_peak

from batchpunct.models.locate import BUNDLED

# Enough for half a minute or more on a current core.
WORDS = {"en": 110_000, "en-fast": 2_400_000, "fi": 1_300_000, "la": 1_300_000}
# Ours, the peer, whether it is int8, and the ratio that is required.
RACES = (
    ("en", "BERT-base", False, 3),
    ("en", "FullStop", False, 10),
    ("en-fast", "punctuators", False, 12),
    ("en-fast", EDGE, True, 2),
    ("fi", "Mateli-punct", True, 2),
    ("la", "BERT-base", True, 10),
)
SPREAD = ("txt", "JSONL", "Parquet", "100-word files")
_COMMAND = (sys.executable, "-m", "batchpunct")
_MANY = """
import sys
from batchpunct import Punctuator
sys.stdout.writelines(Punctuator(sys.argv[1]).punctuate_many(sys.stdin))
"""
# Runs the command in one process, and prints the seconds spent in the network and the positions it read.
_CLOCKED = """
import atexit, time
from batchpunct.cli import main
from batchpunct.models import tagger
totals, run = [0, 0], tagger._Tagger._run
def clocked(self, ids, gaps):
    began = time.perf_counter()
    result = run(self, ids, gaps)
    totals[:] = totals[0] + time.perf_counter() - began, totals[1] + gaps.size
    return result
tagger._Tagger._run = clocked
atexit.register(lambda: print(*totals))
main()
"""


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def timed(*command: object, stdin: Path | None = None) -> tuple[float, bytes]:
    """Seconds from the start of a process to its exit, and what it printed."""
    given, began = stdin and stdin.read_bytes(), time.perf_counter()
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True, check=False)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - began, done.stdout


def multiply_adds(model: str) -> int:
    """In the int8 products of one position."""
    weights = onnx.load(BUNDLED / model / "model.onnx").graph.initializer
    matrices = (each for each in weights if each.data_type == onnx.TensorProto.INT8 and len(each.dims) > 1)
    return sum(
        len(each.raw_data) for each in matrices if not each.name.startswith(("embedding", "positions"))
    )


class Bench:
    def __init__(self, corpus: Path, scratch: Path) -> None:
        self._corpus, self._scratch, self._numbers = corpus, scratch, itertools.count()

    def _words(self, model: str) -> list[str]:
        return inputs.raw_words(self._corpus / model[:2] / "train", WORDS[model])

    def _folder(self) -> Path:
        return self._scratch / str(next(self._numbers))

    def _run(
        self, source: Path, model: str, jobs: int = 1, command: tuple[str, ...] = _COMMAND
    ) -> tuple[float, bytes]:
        """The output is left in `self.out`."""
        self.out = self._folder()
        fast = ["--fast"] if model.endswith("-fast") else []
        return timed(*command, "run", source, "--out", self.out, "--jobs", jobs, *fast)

    def peers(self) -> None:
        heading("ours", "words/s", "peer", "its words/s", "ratio", "required", "the peer in int8")
        peak, inside = int8_peak(), {}
        for model, races in itertools.groupby(RACES, lambda race: race[0]):
            rivals = [(race, Peer.named(race[1], race[2])) for race in races]
            words = self._words(model)
            source = inputs.save("txt", words, self._folder())
            before = [peer.speed() for _, peer in rivals]
            seconds, printed = self._run(source, model, command=(sys.executable, "-c", _CLOCKED))
            inside[model] = seconds, *map(float, printed.split())
            for ((_, name, int8, required), peer), earlier in zip(rivals, before, strict=True):
                ours, theirs = len(words) / seconds, (earlier + peer.speed()) / 2
                reduced = theirs if int8 else Peer.named(name, int8=True).speed()
                precision = "int8" if int8 else "fp32"
                row(
                    f"`{model}`",
                    ours,
                    f"{name}, {precision}",
                    theirs,
                    f"{ours / theirs:.1f}x",
                    f"{required}x",
                    reduced,
                )
        heading("model", "seconds", "outside the network", f"of the int8 peak, {2 * peak / 1e9:.0f} GOPS")
        for model, (seconds, network, positions) in inside.items():
            reached = positions * multiply_adds(model) / network / peak
            row(f"`{model}`", seconds, f"{1 - network / seconds:.0%}", f"{reached:.0%}")

    def ways(self) -> None:
        for model in "en", "en-fast":
            heading(f"`{model}`", "words", "words/s", "of txt", "two jobs")
            results = self._ways(model)
            first = next(results)
            for way, count, seconds, gain in itertools.chain([first], results):
                row(
                    way, f"{count:,}", count / seconds, f"{count / seconds / (first[1] / first[2]):.0%}", gain
                )

    def _ways(self, model: str) -> Iterator[tuple[str, int, float, str]]:
        words = self._words(model)[: 20_000 * inputs.FILE_WORDS]
        fewer = words[: len(words) // 4]
        for way in inputs.WAYS:
            given = words if way in SPREAD else fewer
            source = inputs.save(way, given, self._folder())
            seconds, gain = self._run(source, model)[0], ""
            if way in SPREAD:
                alone = self.out
                gain = f"{seconds / self._run(source, model, jobs=2)[0]:.2f}x"
                if any(
                    path.read_bytes() != (self.out / path.name).read_bytes() for path in alone.glob("[0-9]*")
                ):
                    sys.exit(f"two jobs wrote other bytes for {way}")
            yield way, len(given), seconds, gain
        text = inputs.save("txt", fewer, self._folder()) / "0.txt"
        yield (
            "`run -`",
            len(fewer),
            timed(*_COMMAND, "run", "-", "--model", model, "--jobs", 1, stdin=text)[0],
            "",
        )
        text.write_bytes("\n".join(str(each["text"]) for each in inputs.records(fewer)).encode())
        yield "`punctuate_many`", len(fewer), timed(sys.executable, "-c", _MANY, model, stdin=text)[0], ""

    def rest(self) -> None:
        heading("what", "result")
        row("`--help`", f"{statistics.median(timed(*_COMMAND, '--help')[0] for _ in range(5)):.2f} s")
        raw = self._words("en")[:20_000]
        small = inputs.save("txt", raw[:200], self._folder())
        row(
            "one file of 200 words", f"{statistics.median(self._run(small, 'en')[0] for _ in range(5)):.2f} s"
        )

        finished = inputs.finished_words(self._corpus / "en" / "dev", 200_000)
        done = len(finished) / self._run(inputs.save("txt", finished, self._folder()), "en")[0]
        bare = len(raw) / self._run(inputs.save("txt", raw, self._folder()), "en")[0]
        row("finished text under `en`", f"{done:,.0f} words/s, {done / bare:.0f}x raw text")

        reference = inputs.finished_words(self._corpus / "en" / "train", 1_000_000)
        dice = random.Random(0)
        errors = ([], ["uh"], ["the"], ["and", "so"])
        misheard = [
            each for said in reference for each in (dice.choice(errors) if dice.random() < 0.12 else [said])
        ]
        ref = inputs.save("txt", reference, self._folder())
        for name, hypothesis in ("equal words", reference), ("15% word errors", misheard):
            seconds, _ = timed(*_COMMAND, "score", inputs.save("txt", hypothesis, self._folder()), ref)
            row(f"`score`, {name}", f"{len(reference) / seconds:,.0f} words/s")


def main() -> None:
    parts = ("peers", "ways", "rest")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    if not (arguments.corpus / "en" / "train").is_dir():
        parser.error("CORPUS has no en/train; set BATCHPUNCT_TEST_DATA to the folder that holds corpus/")
    scratch = Path(tempfile.mkdtemp())
    try:
        for part in arguments.only:
            getattr(Bench(arguments.corpus, scratch / part), part)()
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
