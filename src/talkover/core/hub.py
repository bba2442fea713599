"""Downloads from the Hugging Face hub, whose client is an extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from talkover.core.errors import InputError, missing_extra


def cached_file(repository: str, name: str) -> Path | None:
    """A model's file, if it was downloaded before. This never uses the network."""
    try:
        from huggingface_hub import try_to_load_from_cache
    except ImportError:
        return None
    cached = try_to_load_from_cache(repository, name)
    return Path(cached) if isinstance(cached, str) else None


def model_file(repository: str, name: str, *, extra: str, needed_for: str, fix: str) -> Path:
    """A model's file, downloaded once."""
    with _downloading(extra, needed_for, f"{name} cannot be downloaded from {repository}", fix):
        from huggingface_hub import hf_hub_download

        return cached_file(repository, name) or Path(hf_hub_download(repository, name))


def dataset_folder(repository: str, revision: str | None) -> Path:
    missing = f"'{repository}' is no folder here"
    fix = "Check the name and the revision. A gated dataset also needs HF_TOKEN."
    with _downloading("hub", f"{missing}. As a hub id, it", f"{missing}, and the hub did not give it", fix):
        from huggingface_hub import snapshot_download

        return Path(snapshot_download(repository, repo_type="dataset", revision=revision))


@contextmanager
def _downloading(extra: str, needed_for: str, problem: str, fix: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise missing_extra(extra, needed_for) from None
    except Exception as error:  # the hub's errors share no base, and change with its HTTP library
        raise InputError(f"{problem} ({type(error).__name__}). {fix}") from None
