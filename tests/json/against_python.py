"""The JSON front end must read seeded random documents, and damaged ones, as Python's parser does.

Usage: against_python.py DOIR, in an empty folder.
"""

import json
import random
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PLUGIN = HERE.parent.parent / "examples" / "json" / "json.doir"
DOCUMENT_COUNT = 150
DAMAGED_COUNT = 600
DAMAGE = [bytes([byte]) for byte in b'{}[],:"\\ \t\r\n\x0c\x00\xff\xc3+-.0eEux/\''] + [b""] * 6
NUMBERS = ["0", "-0", "-0.0", "1E2", "1e-400", "1e999", "0.1", "9007199254740993", "18446744073709551615"]
NUMBERS += ["-9223372036854775808", "123456789012345678901234567890"]
PIECES = ["a", " ", "é", "😀", "\\n", "\\/", '\\"', "\\\\", "\\u0000", "\\u00E9", "\\ud83d\\ude00", "\\udead"]


def string(rng):
    return '"' + "".join(rng.choices(PIECES, k=rng.randrange(4))) + '"'


def value(rng, depth, like=None):
    """With `like`, the same choices of form are made each time, so that an array's items agree."""
    form = random.Random(like) if like and rng.random() < 0.95 else rng
    gap = rng.choice(["", "", " ", "\n", "\r\n\t"])
    match form.randrange(7 if depth else 4):
        case 0:
            return rng.choice(["true", "false"] if like else ["true", "false", "null"])
        case 1:
            return string(rng)
        case 2:
            return rng.choice([*NUMBERS, str(rng.randrange(-999, 999)), repr(rng.uniform(-1e9, 1e9))])
        case 3:
            return str(rng.randrange(100))
        case 4 | 5:
            seed = form.choice([None, form.random(), form.random()])
            return f"[{gap}" + f",{gap}".join(value(rng, depth - 1, seed) for _ in range(rng.randrange(4))) + "]"
    members = [f"{string(form)}{gap}:{value(rng, depth - 1, like and form.random())}" for _ in range(form.randrange(4))]
    return "{" + ",".join(rng.sample(members, len(members))) + gap + "}"


def refuse(word):
    raise ValueError(word)


def read_in_python(document):
    return json.loads(document.decode("utf-8-sig"), parse_constant=refuse)


def whole(text):
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def agree(ours, theirs):
    """`ours` is what modules/dump.doir prints: a float is a list of a mark and its bits."""
    if isinstance(ours, list) and len(ours) == 2 and ours[0] == "float bits":
        number = struct.unpack("d", struct.pack("Q", ours[1]))[0]
        is_wide = isinstance(theirs, int) and not -(2**63) <= theirs < 2**64
        return type(theirs) in (int, float) and number == (float(theirs) if is_wide else theirs)
    if isinstance(theirs, list):
        return isinstance(ours, list) and len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if isinstance(theirs, dict):
        members = {whole(key): member for key, member in theirs.items()}
        return isinstance(ours, dict) and ours.keys() == members.keys() and all(agree(ours[key], members[key]) for key in ours)
    return type(ours) is type(theirs) and ours == (whole(theirs) if isinstance(theirs, str) else theirs)


def doir(command, documents):
    lines = ['dump := import("./dump").dump', "main : () = {"]
    for number, document in enumerate(documents):
        Path(f"{number}.json").write_bytes(document)
        lines.append(f'    dump(import("./{number}.json"))')
    Path("main.doir").write_text("\n".join([*lines, "}\n"]))
    words = [sys.argv[1], command, "--message-format=json", "--plugin", PLUGIN, "main.doir"]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def is_valid(document):
    try:
        read_in_python(document)
    except ValueError:
        return False
    return True


def damaged(rng, document):
    place = rng.randrange(len(document) + 1)
    return document[:place] + rng.choice(DAMAGE) + document[place + rng.randrange(2) :]


def main():
    rng = random.Random(8259)
    shutil.copy(HERE / "modules" / "dump.doir", ".")
    documents = [(rng.choice(["", "", "\ufeff"]) + value(rng, 4)).encode() for _ in range(DOCUMENT_COUNT)]
    others = [damaged(rng, rng.choice(documents)) for _ in range(DAMAGED_COUNT)]
    valid = documents + [document for document in others if is_valid(document)]
    ended = doir("run", valid)
    lines = ended.stdout.split("\n")[:-1]
    assert len(lines) == len(valid), ended.stderr
    for line, document in zip(lines, valid):
        assert agree(json.loads(line), read_in_python(document)), (document, line)

    invalid = [document for document in others if not is_valid(document)]
    for start in range(0, len(invalid), 20):
        batch = invalid[start : start + 20]
        ended = doir("check", batch)
        for number, document in enumerate(batch):
            assert ended.returncode == 1 and re.search(rf'\b{number}\.json"', ended.stderr), document


main()
