"""Train the low-rank change by which all-MiniLM-L6-v2 tells which answer an agent's turn asks for.

Needs `pip install torch transformers pyyaml`, and takes a quarter of an hour on 2 cores. Its data is in
tools/meaning/, and is all model-written and model-labelled: `topics` that agents ask about, and scripts with
their agent's turns, for `training` and for `tuning` the thresholds. benchmarks/rewordings/ is the test.
"""

import argparse
import random
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import yaml
from transformers import AutoModel, AutoTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"
DATA = Path(__file__).with_name("meaning")
OUT = Path(__file__).parents[1] / "src/talkover/models/data/meaning.npz"
RANK = 8
SHARPNESS, NO_ANSWER = 20.0, 0.4  # as in suites/conversation/meaning.py
TURNS_A_STEP = 24
UNIVERSAL_TOPICS = 25  # the first ones
ALIKE = ("aeiou", "bp", "dt", "fvw", "sz", "ckg", "mn")


class Script(NamedTuple):
    answers: list[tuple[list[str], str]]  # each one's phrases and line
    turns: list[tuple[str, int | None]]  # each with the place of its answer


class LowRank(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = torch.nn.Parameter(torch.randn(base.in_features, RANK) / base.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(RANK, base.out_features))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.base(x) + x @ self.down @ self.up


class Encoder:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.model = AutoModel.from_pretrained(BASE, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
        self.model.requires_grad_(False)
        self.changes: dict[str, LowRank] = {}
        for name, module in list(self.model.encoder.named_modules()):
            if isinstance(module, torch.nn.Linear):
                self.changes[name] = LowRank(module)
                self.model.encoder.set_submodule(name, self.changes[name])

    def encode(self, texts: list[str]) -> torch.Tensor:
        """The shorter half goes apart, which saves on padding."""
        order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
        halves = order[: len(order) // 2], order[len(order) // 2 :]
        return torch.cat([self._encode([texts[place] for place in half]) for half in halves])[
            np.argsort(order)
        ]

    def _encode(self, texts: list[str]) -> torch.Tensor:
        batch = self.tokenizer(texts, padding=True, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            states = self.model(**batch).last_hidden_state
        return torch.nn.functional.normalize((states.float() * batch.attention_mask[..., None]).sum(1), dim=1)

    def logits(self, script: Script) -> torch.Tensor:
        """A row for each turn, whose last column stands for no answer."""
        answers = self.encode([f"{'? '.join(phrases)}? {line}" for phrases, line in script.answers])
        alike = self.encode([turn for turn, _ in script.turns]) @ answers.T
        return SHARPNESS * torch.cat([alike, torch.full((len(alike), 1), NO_ANSWER)], 1)

    def save(self, path: Path) -> None:
        arrays = {}
        for name, change in self.changes.items():
            node = re.sub(r"\.(?!\d)", "/", f"/encoder.{name}.MatMul")  # its name in the ONNX graph
            arrays[f"{node}:down"], arrays[f"{node}:up"] = change.down, change.up
        np.savez_compressed(path, **{k: v.detach().numpy().astype(np.float16) for k, v in arrays.items()})


def read(folder: str) -> list[Any]:
    return [yaml.load(path.read_text(), yaml.CBaseLoader) for path in sorted((DATA / folder).glob("*.yaml"))]


def scripts_in(folder: str) -> list[Script]:
    scripts = []
    for data in read(folder):
        answers = data["script"]["answers"]
        places = {answer["id"]: place for place, answer in enumerate(answers)}
        turns = [
            (w["says"], places.get("".join(w["answers"]))) for w in data["wordings"] if len(w["answers"]) < 2
        ]
        phrases = [a["when"] if isinstance(a["when"], list) else [a["when"]] for a in answers]
        scripts.append(Script([(own, a["caller"]) for own, a in zip(phrases, answers, strict=True)], turns))
    return scripts


def from_topics(topics: list[Any], statements: list[str]) -> Script:
    """Some universal topics and some neighbours, of which a third have no answer."""
    first = random.randrange(UNIVERSAL_TOPICS, len(topics) - 14)
    asked = random.sample(topics[:UNIVERSAL_TOPICS], 5) + random.sample(topics[first : first + 14], 9)
    random.shuffle(asked)
    answers = []
    for topic in asked[:10]:
        phrases = random.sample(topic["when" if random.random() < 0.8 else "asks"], random.randint(1, 3))
        answers.append(([phrase.rstrip(".?") for phrase in phrases], random.choice(topic["answers"])))
    turns: list[tuple[str, int | None]] = [(random.choice(statements), None)]
    for place in random.choices(range(len(asked)), k=TURNS_A_STEP - 1):
        lead = random.choice(statements) if random.random() < 0.3 else ""
        question = random.choice(asked[place]["asks" if random.random() < 0.93 else "when"])
        turns.append((f"{lead} {question}", place if place < len(answers) else None))
    return Script(answers, turns)


def varied(script: Script) -> Script:
    """With an answer left out, fewer phrases, some lines as recordings, and a recogniser's errors."""
    kept = random.sample(range(len(script.answers)), len(script.answers) - random.choice((0, 1, 1, 2)))
    answers = [
        (random.sample(phrases, random.randint(1, len(phrases))), line if random.random() < 0.9 else "")
        for phrases, line in (script.answers[place] for place in kept)
    ]
    turns = random.sample(script.turns, TURNS_A_STEP)
    return Script(answers, [(misheard(turn), kept.index(at) if at in kept else None) for turn, at in turns])


def misheard(turn: str) -> str:
    if random.random() < 0.1:
        turn = turn.replace("?", ".")
    if random.random() < 0.1:
        turn = re.sub(r"[.!] ", ", ", turn)
    if random.random() < 0.25:
        at = random.randrange(len(turn))
        alike = next((letters for letters in ALIKE if turn[at] in letters), turn[at])
        turn = turn[:at] + random.choice(alike) + turn[at + 1 :]
    return turn


@torch.no_grad()
def report(encoder: Encoder, scripts: list[Script]) -> str:
    rows = []
    for script in scripts:
        for chances, (turn, place) in zip(
            encoder.logits(script).softmax(1)[:, :-1], script.turns, strict=True
        ):
            if place is not None or "?" in turn:
                rows.append((float(chances.max()), int(chances.argmax()) == place, place is not None))
    chance, is_right, has_answer = np.array(rows).T
    least = np.quantile(chance[has_answer == 0], 0.9)
    right, wrong = (((chance > least) * own)[has_answer == 1].mean() for own in (is_right, 1 - is_right))
    return f"refusing 9 in 10 that have no answer, at {least:.2f}: {right:.1%} right, {wrong:.1%} wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--out", type=Path, default=OUT)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    stock = {name: topic for file in read("topics") for name, topic in file.items()}
    topics = [topic for name, topic in stock.items() if not name.startswith("nothing")]
    statements = [
        text for name, topic in stock.items() if name.startswith("nothing") for text in topic["asks"]
    ]
    training, tuning, encoder = scripts_in("training"), scripts_in("tuning"), Encoder()
    optimiser = torch.optim.AdamW(
        [p for p in encoder.model.parameters() if p.requires_grad], weight_decay=0.05
    )
    for step in range(1, arguments.steps + 1):
        done = step / arguments.steps
        optimiser.param_groups[0]["lr"] = arguments.rate * min(20 * done, 1 - done)
        script = varied(from_topics(topics, statements) if random.random() < 0.4 else random.choice(training))
        wanted = torch.tensor([len(script.answers) if place is None else place for _, place in script.turns])
        torch.nn.functional.cross_entropy(encoder.logits(script), wanted).backward()
        optimiser.step()
        optimiser.zero_grad()
        if step % (arguments.steps // 5) == 0:
            print(step, report(encoder, tuning), flush=True)
    encoder.save(arguments.out)


if __name__ == "__main__":
    main()
