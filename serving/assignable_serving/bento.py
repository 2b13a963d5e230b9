"""Pack a saved model and the code that runs it as a Bento.

As a program, given the model, a name and how many Bentos to keep, it prints the tag.
"""

import shutil
import sys
import tempfile
from itertools import count
from pathlib import Path
from typing import Any

import assignable
from assignable.distribution import copy_package, digest, requirements
from assignable.environment import configure
from assignable.errors import BAD_INPUT, InputError
from assignable_serving import settings
from assignable_serving.in_use import is_in_use

_DESCRIPTION = f"An Assignable diagnoser. Set {settings.TOKEN} to serve other machines, and see /docs."


def build_bento(model_path: str | Path, name: str = "assignable-diagnoser") -> str:
    """Make NAME:latest, in the store under BENTOML_HOME, a Bento of this model. Returns its tag.

    It does not use the network. The version is a hash of the model and the code.
    """
    configure()
    import bentoml
    from bentoml._internal.bento.build_config import BentoEnvSchema

    with tempfile.TemporaryDirectory(prefix="assignable-bento-") as folder:
        context = Path(folder)
        shutil.copyfile(model_path, context / settings.BUNDLED_MODEL)
        fingerprint = assignable.load(context / settings.BUNDLED_MODEL).fingerprint
        for package in ("assignable", "assignable_serving"):
            copy_package(package, context)
        (context / "requirements.txt").write_text("\n".join(requirements()) + "\n", encoding="utf-8")
        content, stored = f"{fingerprint[:12]}-{digest([context])[:8]}", _newest_first(name)
        if stored and stored[0].tag.version.startswith(content):
            return str(stored[0].tag)
        # `latest` goes by the time of building, so an earlier model must be built anew to become it again.
        taken = {
            each.tag.version for each in stored if each.tag.version.startswith(content) and not _delete(each)
        }
        versions = (f"{content}.{number}" if number > 1 else content for number in count(1))
        built = bentoml.build(
            settings.SERVICE,
            name=name,
            version=next(version for version in versions if version not in taken),
            build_ctx=folder,
            envs=[BentoEnvSchema("BENTOML_DO_NOT_TRACK", "true")],
            description=_DESCRIPTION,
            labels={"model": fingerprint},
            python={"requirements_txt": "requirements.txt", "lock_packages": False},
        )
        return str(built.tag)


def prune(name: str, keep: int) -> None:
    """Delete our older Bentos of that name. Any version's can be built again from its saved model."""
    for bento in _newest_first(name)[keep:]:
        if "model" in bento.info.labels:
            _delete(bento)


def _newest_first(name: str) -> list[Any]:
    import bentoml

    ours = (bento for bento in bentoml.list() if bento.tag.name == name)
    return sorted(ours, key=lambda bento: bento.creation_time, reverse=True)


def _delete(bento: Any) -> bool:
    """Unless a server runs from it."""
    import bentoml

    if unused := not is_in_use(Path(bento.path, "src", settings.BUNDLED_MODEL)):
        bentoml.delete(bento.tag)
    return unused


if __name__ == "__main__":
    try:
        print(build_bento(*sys.argv[1:3]))
        prune(sys.argv[2], int(sys.argv[3]))
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
