"""Train the network of audio/damage_model.py: python train.py EPOCHS WINDOWS.npz...

Needs `pip install torch onnx`. Run fit_thresholds.py after it.
"""

import sys

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import OneCycleLR

from talkover.audio.damage_model import FRAMES, HOP, SIGNS, SIZE, SPEEDS, WEIGHTS, inputs

UNKNOWN, RARE = -1, 0.05
BATCH, NARROW, WIDE, WHOLE, VOICE = 1024, 128, 160, 240, 48
DECAY, NOISE = 0.15, 0.1
# Of each loss: the signs, the speed and the voice. It learns the edges by heart soonest.
SHARES = torch.tensor([0.4, 0.4, 1.5, 1, 1, 0.5, 0.08])
PITCH_LAGS, PITCH_BANDS = torch.arange(16, 128), 28  # in samples


class Features(nn.Module):
    """Of each frame: its spectrum and pitch, its level and slope in short steps, and how flat it is."""

    def __init__(self) -> None:
        super().__init__()
        bins = torch.arange(SIZE // 2)
        self.cosines = (
            torch.cos(2 * torch.pi * torch.outer(bins, PITCH_LAGS) / SIZE) * (1 - bins / 128)[:, None] / 8
        )

    def forward(self, spectra: Tensor, samples: Tensor) -> Tensor:
        spectrum = torch.log(spectra + 0.02) / 2
        pitch = functional.max_pool1d(spectrum @ self.cosines, len(PITCH_LAGS) // PITCH_BANDS)
        power = samples * samples
        steps = torch.log(functional.avg_pool1d(power, 16) + 1e-5) / 4
        slopes = functional.pad(samples[..., 1:] - samples[..., :-1], (1, 0))
        sharp = torch.log(functional.avg_pool1d(slopes * slopes, 8) + 1e-5) / 4
        peaks = torch.log(functional.max_pool1d(power, 80) + 1e-5) / 4
        return torch.cat(
            [spectrum, pitch, steps, sharp, peaks, 3 * (peaks - functional.max_pool1d(steps, 5))], 2
        )


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()

        def layer(size: int, out: int) -> nn.Module:
            return nn.Sequential(nn.Linear(size, out), nn.ReLU())

        self.frames = layer(features, NARROW)
        self.pairs = layer(2 * NARROW, WIDE)
        self.fours = layer(2 * WIDE, WIDE)
        self.whole = nn.Sequential(nn.Dropout(0.1), layer(NARROW + 4 * WIDE, WHOLE))
        self.out = nn.Linear(WHOLE, len(SIGNS) + len(SPEEDS) + 1 + VOICE)

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        frames = self.frames(features)
        pairs = self.pairs(frames.reshape(-1, FRAMES // 2, 2 * NARROW))
        fours = self.fours(pairs.reshape(-1, FRAMES // 4, 2 * WIDE))
        # The first and the last of them are what lies outside an edge, so the two beside those hold the edge.
        pooled = [frames.mean(1), pairs.amax(1), fours.mean(1), fours[:, 1], fours[:, 2]]
        out = self.out(self.whole(torch.cat(pooled, 1))).float()
        signs, speeds, voices = out.split([len(SIGNS), len(SPEEDS) + 1, VOICE], 1)
        return signs, speeds.log_softmax(1), functional.normalize(voices, dim=1)


class Whole(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.features, self.network = Features(), network

    def forward(self, spectra: Tensor, samples: Tensor) -> tuple[Tensor, ...]:
        return self.network(self.features(spectra, samples))


def load(paths: list[str]) -> tuple[Tensor, Tensor]:
    labels = torch.cat([torch.from_numpy(np.load(path)["labels"]) for path in paths]).long()
    features, done = torch.empty(0), 0
    for sounds in (own for path in paths for own in np.array_split(np.load(path)["sounds"], 300)):
        own = Features()(*map(torch.from_numpy, inputs(sounds.astype(np.float32)).values()))
        if not done:  # they are several GB, so they are not copied
            features = torch.empty(len(labels), *own.shape[1:], dtype=torch.bfloat16)
        features[done : (done := done + len(own))] = own
    return features, labels


def loss_of(outputs: tuple[Tensor, ...], labels: Tensor, centres: Tensor) -> Tensor:
    (signs, speeds, voices), wanted = outputs, labels[:, : len(SIGNS)]
    is_known = wanted != UNKNOWN
    errors = functional.binary_cross_entropy_with_logits(signs, wanted.clamp(0).float(), reduction="none")
    by_sign = (errors * is_known).sum(0) / is_known.sum(0).clamp(1)
    by_speed = functional.nll_loss(speeds, labels[:, -2], ignore_index=UNKNOWN)
    alike = 12 * voices @ functional.normalize(centres, dim=1).T
    by_voice = functional.cross_entropy(alike, labels[:, -1], ignore_index=UNKNOWN)
    return SHARES * torch.stack([*by_sign, by_speed, by_voice])


def varied(features: Tensor) -> Tensor:
    """With another colour and loudness, so that it cannot learn the sentences by heart."""
    count, frames, size = features.shape
    colour, loudness = (
        torch.randn(count, *shape, dtype=features.dtype) for shape in ((1, size), (frames, 1))
    )
    return features + NOISE * (colour + loudness / 3)


def train(features: Tensor, labels: Tensor, epochs: int) -> Network:
    network = Network(features.shape[2])
    centres = nn.Parameter(torch.randn(int(labels[:, -1].max()) + 1, VOICE))
    inner = {own for own in network.parameters() if own.ndim == 2} - {network.out.weight}
    optimisers = (
        torch.optim.Muon(
            [own for own in network.parameters() if own in inner],
            weight_decay=DECAY,
            adjust_lr_fn="match_rms_adamw",
        ),
        torch.optim.AdamW([centres, *(own for own in network.parameters() if own not in inner)], fused=True),
    )
    steps = len(labels) // BATCH
    schedules = [
        OneCycleLR(own, 3e-3, total_steps=epochs * steps, pct_start=0.05, cycle_momentum=False)
        for own in optimisers
    ]
    for epoch in range(epochs):
        sums = torch.zeros(len(SIGNS) + 2)
        for batch in torch.randperm(len(labels))[: steps * BATCH].split(BATCH):
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(varied(features[batch]))
            losses = loss_of(outputs, labels[batch], centres)
            losses.sum().backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            sums += losses.detach()
        print(epoch, (sums / steps).numpy().round(4), flush=True)
    with torch.no_grad():
        network.out.bias[: len(SIGNS) + len(SPEEDS) + 1] += as_if_rare(labels)
    return network.eval()


def as_if_rare(labels: Tensor) -> Tensor:
    """What to add to the log odds, since damage is far rarer in calls. All speeds are made alike."""
    signs, speeds = labels[:, : len(SIGNS)], labels[:, -2][labels[:, -2] != UNKNOWN]
    return torch.cat([RARE * (signs == 0).sum(0) / (signs == 1).sum(0), 1 / speeds.bincount()]).log()


def halve_weights() -> None:
    """In the file only. The core's size is limited."""
    model = onnx.load(WEIGHTS)
    for weights in (own for own in model.graph.initializer if own.data_type == onnx.TensorProto.FLOAT):
        name, values = weights.name, onnx.numpy_helper.to_array(weights)
        weights.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}_half"))
        model.graph.node.insert(
            0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
        )
    onnx.save(model, WEIGHTS)


if __name__ == "__main__":
    torch.manual_seed(0)
    names = {"input_names": ["spectra", "samples"], "output_names": ["signs", "speeds", "voices"]}
    torch.onnx.export(
        Whole(train(*load(sys.argv[2:]), int(sys.argv[1]))).eval(),
        (torch.ones(2, FRAMES, SIZE // 2), torch.ones(2, FRAMES, HOP)),
        WEIGHTS,
        dynamic_axes={name: {0: "windows"} for own in names.values() for name in own},
        dynamo=False,
        **names,
    )
    halve_weights()
