import pytest

from bundlegate.validator.approach_links import Links, check_links


def test_sound_links_pass():
    links = {"a": Links(), "b": Links(["a"], ["c"]), "c": Links(["a"], combines_with=["a"])}
    assert check_links(links) == []


@pytest.mark.parametrize(
    ("links", "kind", "words"),
    [
        ({"led-1": Links(), "b": Links(["led1"])}, "unknown", "Did you mean 'led-1'?"),
        ({"a": Links(excludes=["x"])}, "unknown", "names 'x' in excludes"),
        ({"a": Links(["a"])}, "itself", "names itself in requires"),
        (
            {"a": Links(["b"]), "b": Links(["c"]), "c": Links(["a"]), "d": Links(["a"])},
            "cycle",
            "'a', 'b', 'c' require each other",
        ),
        ({"a": Links(["b"], ["b"]), "b": Links()}, "contradiction", "but 'a' excludes 'b'"),
        (
            {"a": Links(["b"]), "b": Links(["c"]), "c": Links(excludes=["a"])},
            "contradiction",
            "'a' can never be chosen: it requires 'b', 'c', but 'c' excludes 'a'.",
        ),
        (
            {"a": Links(combines_with=["b"]), "b": Links(excludes=["a"])},
            "contradiction",
            "'a' combines with 'b', but 'b' excludes 'a'.",
        ),
    ],
)
def test_each_fault_is_reported_once(links, kind, words):
    [problem] = check_links(links)
    assert problem.kind == kind
    assert words in problem.message
