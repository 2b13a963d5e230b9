"""A stage reads dvc.lock while the run records other stages in it."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from dvc.stage import PipelineStage

from assignable.pipeline.graph import open_graph
from assignable.pipeline.lineage import lineage
from assignable.workspace.folder import Workspace
from tests.workspace.plant import Plant, rows


@mock.patch.dict(os.environ)
def test_a_reader_waits_until_the_record_is_whole(tmp_path):
    workspace = Workspace.open(Plant.create(tmp_path / "plant", rows(0, 100)).root)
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
        mock.patch.object(PipelineStage, "dump", dump_slowly),
    ):
        graph.begin("diagnose")
        graph.finish("diagnose")
    assert [each.result() for each in readers] == [before]
