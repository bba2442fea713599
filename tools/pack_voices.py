"""Pack the callers' Kokoro voices, with no loss, to 40% of their size: python tools/pack_voices.py FOLDER

FOLDER has the model's own voices/NAME.bin files. `styles` in audio/kokoro_files.py unpacks them.
"""

import sys
from pathlib import Path

import numpy as np

from talkover.audio.kokoro_files import CALLER_VOICES, PACKAGED, STYLE_SHAPE

for name in CALLER_VOICES.values():
    bits = np.fromfile(Path(sys.argv[1]) / f"{name}.bin", "<i4").reshape(STYLE_SHAPE[0], -1)
    steps = np.diff(bits, axis=0, prepend=np.int32(0))
    np.savez_compressed(PACKAGED / f"{name}.npz", steps=steps.view(np.uint8).T.copy())
