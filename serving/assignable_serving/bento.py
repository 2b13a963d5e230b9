"""Pack a saved model and the code that runs it as a Bento. As a program, it prints the tag."""

import hashlib
import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import assignable
from assignable.environment import configure
from assignable.errors import BAD_INPUT, InputError
from assignable_serving import settings

_DESCRIPTION = f"An Assignable diagnoser. Set {settings.TOKEN} to serve other machines, and see /docs."
_ONLY_FOR_TRAINING = {
    *("dvc", "mlflow", "prefect", "prefect-dask", "uv"),
    *("keras", "onnx", "tensorflow", "tensorflow-cpu", "tf2onnx"),
}


def build_bento(model_path: str | Path, name: str = "assignable-diagnoser") -> str:
    """Build a Bento in the store under BENTOML_HOME, without using the network, and return its tag.

    The version is a hash of the content, so the same model and code are built once.
    """
    configure()
    import bentoml
    from bentoml._internal.bento.build_config import BentoEnvSchema

    with tempfile.TemporaryDirectory(prefix="assignable-bento-") as folder:
        context = Path(folder)
        shutil.copyfile(model_path, context / settings.BUNDLED_MODEL)
        fingerprint = assignable.load(context / settings.BUNDLED_MODEL).fingerprint
        # The package is in no registry, and one of that name there would be a stranger's: the code travels.
        for package in (Path(assignable.__file__).parent, Path(__file__).parent):
            shutil.copytree(package, context / package.name, ignore=shutil.ignore_patterns("__pycache__"))
        (context / "requirements.txt").write_text("\n".join(requirements()) + "\n", encoding="utf-8")
        version = f"{fingerprint[:12]}-{_digest(context)[:8]}"
        try:
            return str(bentoml.get(f"{name}:{version}").tag)
        except bentoml.exceptions.NotFound:
            built = bentoml.build(
                settings.SERVICE,
                name=name,
                version=version,
                build_ctx=folder,
                envs=[BentoEnvSchema("BENTOML_DO_NOT_TRACK", "true")],
                description=_DESCRIPTION,
                labels={"model": fingerprint},
                python={"requirements_txt": "requirements.txt", "lock_packages": False},
            )
            return str(built.tag)


def requirements() -> list[str]:
    """The libraries that serving needs, at the versions with which the model was made."""
    declared = map(Requirement, metadata.requires("assignable") or ())
    needed = {item.name for item in declared if not item.marker or item.marker.evaluate({"extra": ""})}
    return [f"{name}=={metadata.version(name)}" for name in sorted(needed - _ONLY_FOR_TRAINING)]


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        digest.update(path.relative_to(folder).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()


if __name__ == "__main__":
    try:
        print(build_bento(*sys.argv[1:]))
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
