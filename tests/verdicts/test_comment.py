"""Verdicts in the gate's comment."""

import re
from pathlib import Path

from bundlegate.github.commands import Judge, commands_in
from tests.verdicts.conftest import approach, write_project


def comment(cli):
    assert cli("gate", "--no-site").code == 0
    return Path("build/comment.md").read_text("utf-8")


def test_the_comment_says_who_is_waited_for_and_offers_a_reply_that_works(cli):
    write_project("a", approach("led", "EL", measure_type="led"), approach("pump", "HEAT"))
    Path("bundlegate.toml").write_text('experts = {EL = "electrician"}')
    before = comment(cli)
    assert "2 of 2 proposals wait for a verdict" in before
    assert "For any expert (unrouted)" in before
    assert commands_in(before) == []
    (reply,) = commands_in(re.search(r"For electrician:.*`(.*)`", before)[1])
    assert isinstance(reply, Judge)

    reason = "@everyone | <img src=x>"
    assert cli("verdict", reply.verdict_id, "adjust", "--rate=0,81", "--reason", reason).code == 0
    after = comment(cli)
    assert "1 of 2 proposals wait" in after
    assert (
        "30 000 NOK a year claimed; 24 300 NOK expected (expert), at the rate 0.81 of verdict"
        in after
    )
    assert "@\u2060everyone \\| \\<img" in after


def test_a_long_list_says_what_it_is_out_of(cli):
    write_project("a", *(approach(f"n{number}", "EL") for number in range(25)))
    assert "These are 20 of 25" in comment(cli)


def test_a_bad_inbox_file_fails_the_gate_by_name(cli, led):
    Path("ledger/inbox").mkdir()
    Path("ledger/inbox/svar.json").write_text("{}")
    result = cli("gate", "--no-site")
    assert (result.code, "svar.json" in result.err) == (1, True)


def test_validated_proposals_are_listed_before_rejected_ones(cli):
    write_project(
        "a", approach("dear", "EL") | {"claimed_saving_nok": 10**9}, approach("led", "EL")
    )
    assert re.findall(r"(\w+)\. Reply", comment(cli)) == ["led", "dear"]
