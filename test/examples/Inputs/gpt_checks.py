"""Checks of the GPT example that FileCheck cannot express. The first argument names one."""
import array
import ast
import json
import shutil
import signal
import struct
import subprocess
import sys
from pathlib import Path


def read_rows(path):
    """The rows along the last axis of a .npy file of f32."""
    data = Path(path).read_bytes()
    start = 10 + struct.unpack_from("<H", data, 8)[0]
    width = ast.literal_eval(data[10:start].decode())["shape"][-1]
    values = array.array("f", data[start:])
    return [values[i : i + width] for i in range(0, len(values), width)]


def likeliest(row):
    return row.index(max(row))


def assert_near(row, expected, tolerance, where):
    for got, wanted in zip(row, expected, strict=True):
        assert abs(got - wanted) <= tolerance, f"{where}: got {got}; expected {wanted}"


def exported_logits(model, batch):
    ids = [list(text) for text in batch]
    subprocess.run(["keen-run", model, f"--input={ids}", "--output=logits.npy"], check=True)
    return read_rows("logits.npy")


def batches(model):
    """A sequence has the same logits alone as in a batch."""
    texts = [b"first", b"other", b"third"]
    alone = [row for text in texts for row in exported_logits(model, [text])]
    for i, (row, expected) in enumerate(zip(exported_logits(model, texts), alone, strict=True)):
        assert_near(row, expected, 1e-4, f"row {i}")


def greedy(checkpoint, model, context, prompt, tokens):
    """Each sampled byte is the one that the exported model, which has no cache, finds likeliest."""
    context, prompt = int(context), prompt.encode()
    text = subprocess.check_output(["gpt", "sample", "--checkpoint", checkpoint, "--prompt", prompt,
                                    "--temperature=0", "--tokens", tokens])[:-1]
    assert text.startswith(prompt) and len(text) == len(prompt) + int(tokens), text
    assert len(set(text[len(prompt):])) > 5, f"too dull to show anything: {text}"
    start, first = max(len(prompt) - context, 0), len(prompt)
    while first < len(text):
        rows = exported_logits(model, [text[start : start + context]])
        for i in range(first, min(start + context + 1, len(text))):
            row = rows[i - start - 1]
            assert row[text[i]] >= max(row) - 1e-4, f"byte {i} of {text}"
        first = start + context + 1
        start = first - context // 2


def interrupt(*arguments):
    """Presses Ctrl-C after the first report."""
    with subprocess.Popen(["gpt", *arguments], stdout=subprocess.PIPE, text=True) as process:
        head = process.stdout.readline() + process.stdout.readline()
        process.send_signal(signal.SIGINT)
        print(head + process.stdout.read(), end="")
    sys.exit(process.returncode)


def llama(folder, tolerance, *flags):
    """Greedy decoding gives the recorded logits, for as long as it picks the recorded tokens."""
    folder = Path(folder)
    expected = read_rows(folder / "logits.npy")
    printed = subprocess.check_output([
        "gpt", "llama", folder, "--ids", (folder / "prompt.txt").read_text().strip(),
        "--temperature=0", f"--tokens={len(expected)}", "--logits=logits.npy", *flags])
    rows = read_rows("logits.npy")
    assert [int(token) for token in printed.split(b",")] == list(map(likeliest, rows))
    for i, (row, wanted) in enumerate(zip(rows, expected, strict=True)):
        assert_near(row, wanted, float(tolerance), f"token {i}")
        if likeliest(row) != likeliest(wanted):
            break
    print(f"{i + 1} tokens agree")


def edit_llama(source, copy, settings, old_name="", new_name=""):
    """Copies a Llama, with other settings in config.json or another name for a tensor."""
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(source, copy)
    config, weights = Path(copy, "config.json"), Path(copy, "model.safetensors")
    config.write_text(json.dumps(json.loads(config.read_text()) | json.loads(settings)))
    if old_name:
        weights.write_bytes(weights.read_bytes().replace(
            f'"{old_name}"'.encode(), f'"{new_name}"'.ljust(len(old_name) + 2).encode()))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
