"""Files are written whole, and streams are never replaced."""

import os

import pytest
from support import python

from trec_eval import InputError
from trec_eval.formats.writing import write_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs /dev and file modes")
PROGRAM = """import sys
from trec_eval.formats.writing import write_text
print("before")
write_text(sys.argv[1], "result\\n")
print("after")"""


@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/../dev//stdout", "link"])
def test_standard_output_is_written_in_order_behind_what_it_has(name, mode, tmp_path):
    (tmp_path / "link").symlink_to("second")
    (tmp_path / "second").symlink_to("/dev/stdout")
    if not (tmp_path / name).exists():
        pytest.skip(f"there is no {name}")
    with open(tmp_path / "log", mode) as log:
        print("earlier", file=log, flush=True)
        assert python("-c", PROGRAM, name, cwd=tmp_path, stdout=log).stderr == ""
    assert (tmp_path / "log").read_text().split() == ["earlier", "before", "result", "after"]


def test_standard_error():
    done = python("-c", PROGRAM, "/dev/stderr")
    assert (done.stdout, done.stderr) == ("before\nafter\n", "result\n")


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_the_stream_of_a_parent_process_is_appended_to(tmp_path):
    with open(tmp_path / "log", "a") as log:
        print("earlier", file=log, flush=True)
        python("-c", PROGRAM, f"/proc/{os.getpid()}/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text() == "earlier\nresult\n"


def test_a_stream_that_is_open_for_reading_keeps_its_file(write):
    with open(write("input", "kept")) as source:
        with pytest.raises(InputError, match="cannot write"):
            write_text(f"/dev/fd/{source.fileno()}", "new")
        assert source.read() == "kept"


@pytest.mark.parametrize("name", ["old", "link"])
def test_a_read_only_file_is_not_replaced(name, tmp_path):
    (tmp_path / "old").write_text("kept")
    (tmp_path / "old").chmod(0o444)
    (tmp_path / "link").symlink_to("old")
    with pytest.raises(InputError, match=f"{name}: cannot write the file: it is read-only"):
        write_text(tmp_path / name, "new")
    assert ((tmp_path / "old").read_text(), sorted(os.listdir(tmp_path))) == ("kept", ["link", "old"])


def test_a_link_and_the_mode_of_its_file_stay(tmp_path):
    (tmp_path / "old").write_text("old")
    (tmp_path / "old").chmod(0o600)
    (tmp_path / "link").symlink_to("old")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "old").read_text(), (tmp_path / "old").stat().st_mode & 0o777) == ("new", 0o600)
