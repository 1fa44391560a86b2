"""What users of other punctuators reported, through the command line. Rules are asserted, not taste."""

import json
import re
from importlib.resources import files

import pytest

from batchpunct.text.words import strip


@pytest.fixture
def run(cli, tmp_path):
    """Formats one English file, and returns its output."""
    folders = iter(range(100))

    def formatted(text, *options, name="talk.txt"):
        folder = tmp_path / str(next(folders))
        folder.mkdir()
        (folder / name).write_bytes(text.encode())
        result = cli("run", folder / name, "--out", folder / "out", "--jobs", 1, "--lang", "en", *options)
        assert result.exit_code == 0, result.output
        return (folder / "out" / name).read_bytes().decode()

    return formatted


def raw(text):
    return re.sub(r"\S+", lambda token: strip(token[0]), text)


def cues(*texts):
    return "".join(
        f"{at}\n00:00:0{at},000 --> 00:00:0{at + 1},000\n{text}\n\n" for at, text in enumerate(texts, 1)
    )


def test_a_bare_stretch_in_finished_text_is_repaired(run):
    text = "We met in Oslo. It rained. then we took the train north and nobody spoke"
    output = run(text)
    assert output.startswith("We met in Oslo. It rained. Then")
    assert output.endswith("spoke.")
    assert raw(output) == raw(text)


def test_marks_are_never_doubled(run):
    assert run("Yes, it works. Does it?") == "Yes, it works. Does it?"
    once = run("yes it works does it really i think so")
    assert run(once) == once


def test_existing_marks_survive_unless_redo_is_asked_for(run):
    text = "He left. She stayed; nobody asked why"
    assert re.fullmatch(re.escape(text) + "[.?!]?", run(text))
    assert run(text, "--existing", "redo") == run(raw(text))


def test_a_sentence_runs_across_cues_of_one_word(run):
    assert run(cues("we", "leave", "at", "noon"), name="a.srt") == cues("We", "leave", "at", "noon.")


@pytest.mark.parametrize(
    "words",
    [
        [
            {"word": word, "start": at / 2, "end": at / 2 + 0.4}
            for at, word in enumerate(["ok", "it's", "twenty-one", "now"])
        ],
        [
            {"word": "gate", "start": 1.0, "end": 1.3},
            {"word": "12"},
            {"word": "please", "start": 1.9, "end": 2.2},
        ],
    ],
)
def test_each_word_keeps_its_own_times_or_none(run, words):
    segment = {"text": " ".join(word["word"] for word in words), "words": words}
    (output,) = json.loads(run(json.dumps({"segments": [segment]}), name="a.json"))["segments"]
    assert [{**word, "word": raw(word["word"])} for word in output["words"]] == words
    assert output["text"] == " ".join(word["word"] for word in output["words"]) != segment["text"]


def test_capitals_come_with_the_marks(run):
    assert re.fullmatch(r"It is late(\. We|, we) should call Anna\.", run("it is late we should call anna"))


def test_capitals_in_the_input_are_not_lowered(run):
    assert re.fullmatch(r"Ask Mira DeLuca when I land\.", run("ask Mira DeLuca when i land"))


def test_all_capitals_get_normal_case_and_the_label_stays(run):
    assert re.fullmatch(
        r"\[ Radio \] Storms are coming tonight[.!]", run("[ Radio ] STORMS ARE COMING TONIGHT")
    )


def test_only_the_first_letter_is_raised(run):
    assert re.fullmatch(r"That failed[.,] NASA tried again\.", run("that failed NASA tried again"))


@pytest.mark.parametrize("options", [[], ["--fast"]])
def test_rare_words_overflow_no_window(run, options):
    text = "methylsulfonylmethane " * 400
    assert raw(run(text, *options)) == text


def test_text_after_the_last_sentence_end_comes_out(run):
    assert raw(run("are you there i was going to")) == "are you there i was going to"


def test_every_copy_of_a_rolling_line_gets_the_same_edit(run):
    text = (
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.000 align:start position:0%\n \n"
        "so<00:00:00.400><c> we</c><00:00:00.700><c> began</c>\n\n"
        "00:00:01.000 --> 00:00:01.010 align:start position:0%\nso we began\n \n\n"
        "00:00:01.010 --> 00:00:02.000 align:start position:0%\nso we began\nat<00:00:01.500><c> dawn</c>\n"
    )
    output = run(text, name="a.vtt")
    first = "So," if "So," in output else "So"
    assert output == text.replace("so", first).replace("dawn", "dawn.")
    assert run(text, "--to", "vtt", name="a.vtt").endswith(f"\n{first} we began at dawn.\n")


@pytest.mark.parametrize("text", ["a well-known café ☕ opened", "die übergrößenträger schmunzeln"])
def test_words_never_change_and_take_one_mark_at_most(run, text):
    assert re.fullmatch(" ".join(f"{word}[,.?!]?" for word in text.split()), run(text), re.IGNORECASE)


def test_a_model_with_unknown_labels_is_refused(cli, tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    (model / "config.json").write_text(json.dumps({"id2label": {at: f"LABEL_{at}" for at in range(6)}}))
    for name in "model.onnx", "tokenizer.json":
        (model / name).write_bytes((files("batchpunct") / "bundled" / "en-fast" / name).read_bytes())
    result = cli("run", "-", "--model", model, input="hello there")
    assert result.exit_code != 0
    assert result.stdout == ""
    assert "LABEL_5" in result.stderr
    assert "batchpunct.json" in result.stderr


def test_odd_spacing_stays(run):
    assert re.fullmatch(r" See  you soon[.!]", run(" see  you soon"))


def test_an_empty_record_stays(run):
    output = run('{"text":""}\n{"text":"go on"}\n', name="a.jsonl")
    assert re.fullmatch(r'\{"text":""\}\n\{"text":"Go on[.!]"\}\n', output)
