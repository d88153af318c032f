"""What the site calls the values in its records. Each label is translated where it is shown."""

TRUST = {
    "human-reviewed": "Reviewed by a person",
    "machine-confirmed": "Confirmed by a machine",
    "unverified": "Unverified",
}
STATUS = {"draft": "Draft", "stable": "Stable", "deprecated": "Deprecated"}
ADJUDICATION = {"proposed": "Proposed", "adjudicated": "Adjudicated"}
SEVERITY = {"error": "Error", "warning": "Warning"}
DECISION = {
    "approved": "Approved",
    "approved_with_adjustment": "Approved with adjustment",
    "rejected": "Rejected",
}
STATE = {
    "waiting": "Waiting for a verdict",
    "approved": "Approved",
    "rejected": "Rejected by an expert",
    "disputed": "Disputed",
    "failed": "Failed the checks",
    "outdated": "Outdated",
    "measured": "Measured",
}
STATE_MEANING = {
    "waiting": "No expert has answered this proposal yet.",
    "approved": "An expert has approved it, and nobody's rejection stands.",
    "rejected": "An expert has rejected this measure, so it counts in no total.",
    "disputed": "One expert approves it and another rejects it, so it counts in no total.",
    "failed": "The proposal did not pass its checks, so it counts in no total.",
    "outdated": "What the proposal used has changed, so it counts in no total.",
    "measured": "It has been carried out, and its saving is measured.",
}
BASIS = {
    "measured": "measured",
    "expert": "judged by an expert",
    "borrowed": "at an earlier rate",
    "unreviewed": "unreviewed",
}
COST_NAMES = {"investment": "Investment", "grant": "Grant", "added_cost": "Added cost a year"}
COSTS = {"grant": "after a grant of {amount}", "added_cost": "adds a cost of {amount} a year"}
OUTCOME = {"validated": "Validated", "rejected": "Rejected", "not-evaluated": "Not evaluated"}
EVIDENCE = {"traced": "Traced", "assumed": "Rests on assumptions", "ceiling-only": "Ceiling only"}
MODE = {
    "from-mandate": "The mandate's own figures, with no model",
    "scripted": "Scripted replies, with no model",
    "live": "A language model",
}
LEFT_OUT = {
    "unreachable": "No chain of links leads here from the index",
    "verdict": "A verdict is given to a run as experience, never as context",
    "unparsed": "The file or its frontmatter cannot be read",
    "no-concept": "Not a concept: an index, a log or a file with no type",
}
RULES = {
    "unreadable-file": "A file cannot be read",
    "invalid-frontmatter": "The frontmatter is malformed",
    "missing-type": "A file has no type",
    "invalid-field": "A field is malformed",
    "missing-index": "The index is missing",
    "broken-link": "Broken link",
    "broken-anchor": "Link to a missing heading",
    "wikilink": "A wikilink, which no run follows",
    "broken-path": "The frontmatter names a missing file",
    "link-outside-bundle": "A link leaves the bundle",
    "unreachable": "No run reaches this concept",
    "path-collision": "Two file names collide",
    "unfetched-attachment": "A linked file was not fetched",
    "duplicate-title": "Two concepts share a title",
    "stale": "Out of date",
    "oversized-concept": "A concept is very long",
    "missing-validator-input": "The projected measure is missing",
    "missing-cost-baseline": "The cost baseline is missing",
    "invalid-numbers": "A number file is malformed",
    "project-id-mismatch": "The project ids disagree",
    "candidate-off-baseline": "The projected measure is off the baseline",
    "candidate-infeasible": "The projected measure is above the ceiling",
    "invalid-verdict": "A verdict is malformed",
    "template-drift": "The template has changed",
    "lapsed-review": "The text has changed since it was reviewed",
    "unfilled-placeholder": "A placeholder is not filled in",
    "invalid-mandate": "The mandate is malformed",
    "invalid-context-set": "The context set is malformed",
    "approach-links": "The links between approaches do not hold",
    "bundle-id-mismatch": "The bundle ids disagree",
    "context-bundle-missing": "The set's bundle is missing",
    "mandate-unknown-code": "The mandate names an unknown cost line",
    "broken-calculation": "A calculation does not hold",
    "missing-unit": "A cost line has no unit",
    "reference-missing": "A reference bundle is missing",
    "invalid-reference": "A reference bundle cannot be used",
    "fasit-drift": "The answer key no longer fits the bundle",
    "misplaced-file": "A file is misnamed or misplaced",
    "unread-docs": "The set's docs folder is not read",
    "unread-answer-key": "The bundle's answer key is not read",
    "unread-mandate": "A mandate in a subfolder is not read",
    "regel-u": "An anchor word is in the bundle",
}
MEANING = {
    "traced": "Every figure in the calculation stands in the bundle. That does not make the formula"
    " the right one.",
    "assumed": "The sum adds up, but something in it could not be confirmed.",
    "ceiling-only": "No calculation was given, so the amount was only held against the ceiling.",
}
FAILED_CHECK = {
    "shape": "The proposal lacks a cost line or an amount, or its price bands do not fit them.",
    "baseline": "Its cost lines, quantities or prices are not those of the cost baseline.",
    "scope": "It claims a saving on cost lines that are outside its scope.",
    "economics": "The investment, the grant or the added cost does not hold.",
    "units": "The units of the calculation do not fit.",
    "evidence": "The sum does not add up, or a figure or a source is not found in the bundle.",
}
LINE_FIGURE = {
    "quantity": "Quantity",
    "unit_cost": "Unit cost",
    "total": "Cost",
    "band": "One end of its price band",
}
COLUMN_FIGURE = {
    "sum": "{column}: the sum of {n} rows, {first} to {last}",
    "mean": "{column}: the mean of {n} rows, {first} to {last}",
}
# The validator's words in units and formulas, where they are not the same in every language.
UNIT_WORDS = {
    "all": "h,year,quarter,month,week,day,tonne,thousand,million,billion,a plain number,sum,mean"
    ",quantity,unit_cost"
}
STOPPED = {
    "interrupted": "It was interrupted.",
    "service": "An outside service failed.",
    "budget": "The token budget had no room for another call.",
    "script": "The scripted replies ran out.",
}
ROLES = {"proposer": "Proposing model", "checker": "Checking model"}
SET_CHECKS = {
    "mandate": "The mandate is valid",
    "routing": "Every approach leads to the set's bundle",
    "bundle-id": "The bundle is the one that the set names",
    "answer-key": "The answer key fits the bundle",
    "regel-u": "No anchor word is in the bundle",
}
CHECK_STATUS = {"passed": "Passed", "failed": "Failed", "not-run": "Not run"}
ALERTS = {kind.lower(): kind for kind in ("Note", "Tip", "Important", "Warning", "Caution")}
CALENDAR = {
    "day": "{day} {month} {year}",
    "months": "January February March April May June July August September October November"
    " December",
}
PERIODS = {"year": "per year", "total": "in total"}
