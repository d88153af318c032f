import threading

import pytest

from bundlegate.base.writing import locked, write_text


def test_a_name_that_is_taken_is_the_one_that_the_error_gives(tmp_path):
    (target := tmp_path / "taken.json").write_text("first")
    with pytest.raises(FileExistsError) as raised:
        write_text(target, "second", replace=False)
    assert (raised.value.filename, raised.value.filename2) == (str(target), None)
    assert "->" not in str(raised.value)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(target, "first")]


def test_a_failed_clean_up_does_not_hide_why_the_write_failed(tmp_path, monkeypatch):
    def refuse(name, *_):
        raise PermissionError(13, "Permission denied", name)

    with monkeypatch.context() as patch:
        patch.setattr("os.replace", refuse)
        patch.setattr("os.unlink", refuse)
        with pytest.raises(PermissionError) as raised:
            write_text(tmp_path / "out.json", "text")
    assert raised.value.filename == str(tmp_path / "out.json")


def test_a_drive_without_hard_links_still_replaces_nothing(tmp_path, monkeypatch):
    def as_fat_does(draft, _):
        raise PermissionError(1, "Operation not permitted", draft)

    monkeypatch.setattr("os.link", as_fat_does)
    write_text(target := tmp_path / "record.json", "first", replace=False)
    with pytest.raises(FileExistsError):
        write_text(target, "second", replace=False)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(target, "first")]


def test_a_locked_folder_is_waited_for(tmp_path):
    entered = threading.Event()

    def enter():
        with locked(tmp_path):
            entered.set()

    with locked(tmp_path):
        threading.Thread(target=enter).start()
        assert not entered.wait(0.2)
    assert entered.wait(10)
