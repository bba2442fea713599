"""Download the Kokoro model (326 MB) unless it is on disk. The tests of the real voice skip without it."""

import sys

from talkover.audio.kokoro_files import MODEL_FILES, fetch
from talkover.core.errors import InputError

if __name__ == "__main__":
    try:
        for name in MODEL_FILES:
            print(fetch(name))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
