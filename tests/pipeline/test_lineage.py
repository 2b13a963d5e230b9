"""A stage reads dvc.lock while the run records other stages in it."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from dvc.stage import PipelineStage

from assignable.pipeline.execution import load_stage
from assignable.pipeline.graph import open_graph
from assignable.pipeline.lineage import lineage
from assignable.workspace.folder import Workspace
from tests.workspace.plant import Plant, rows


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with mock.patch.dict(os.environ):
        yield Workspace.open(Plant.create(tmp_path_factory.mktemp("record") / "plant", rows(0, 100)).root)


def test_the_record_is_the_one_that_dvc_writes(workspace):
    record, name = workspace.root / "dvc.lock", "train@likelihood"
    before = record.read_text()
    with open_graph(workspace) as graph:
        graph.begin(name)
        load_stage(*name.split("@"))()
        with mock.patch.object(PipelineStage, "dump", side_effect=AssertionError):
            graph.finish(name)
        ours = record.read_text()
        record.write_text(before)
        graph._stages[name].dump(update_pipeline=False)
    assert before != ours == record.read_text()


def test_a_reader_waits_until_dvc_has_written_the_record(workspace):
    record, before, readers, dump = workspace.root / "dvc.lock", lineage(workspace), [], PipelineStage.dump

    def dump_slowly(stage, **options):
        whole, read = record.read_bytes(), threading.Event()
        record.write_bytes(b"")
        readers.append(pool.submit(lineage, workspace))
        readers[0].add_done_callback(lambda _: read.set())
        read.wait(0.5)
        record.write_bytes(whole)
        dump(stage, **options)

    with (
        ThreadPoolExecutor() as pool,
        open_graph(workspace) as graph,
        mock.patch("assignable.pipeline.graph.with_entry", return_value=None),
        mock.patch.object(PipelineStage, "dump", dump_slowly),
    ):
        graph.begin("diagnose")
        graph.finish("diagnose")
    assert [each.result() for each in readers] == [before]
