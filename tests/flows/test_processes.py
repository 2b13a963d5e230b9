import subprocess

from assignable_flows.processes import is_held, owner_lock, supervised

WITH_A_GRANDCHILD = ["sh", "-c", "sleep 600 & echo started; wait"]


def test_a_command_and_its_children_end_with_the_lifeline(tmp_path):
    line = tmp_path / "line"
    owner = owner_lock(line)
    owner.__enter__()
    with supervised(WITH_A_GRANDCHILD, line, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"started\n"
        assert is_held(line) and process.poll() is None
        owner.__exit__(None, None, None)
        # The pipe closes only when the grandchild, which shares it, has gone too.
        assert process.communicate(timeout=120)[0] == b""
    assert not is_held(line)


def test_the_exit_status_is_the_commands(tmp_path):
    with owner_lock(tmp_path / "line") as line, supervised(["sh", "-c", "exit 7"], line) as process:
        assert process.wait() == 7
