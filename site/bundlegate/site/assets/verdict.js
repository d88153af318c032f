// Turns an expert's answer into an inbox file to save, or a comment to paste.
(() => {
  "use strict";

  const DECISIONS = { approve: "approved", adjust: "approved_with_adjustment", reject: "rejected" };
  const form = document.querySelector("form.verdict");
  const fields = form.elements;
  const status = form.querySelector("[role=status]");
  const proposal = JSON.parse(form.dataset.proposal);
  const answers = JSON.parse(form.dataset.answers);  // that the measure had when the page was built
  const TYPED = ["answer", "rate", "reason", "by"];
  const DRAFT = `bundlegate draft ${proposal.verdict_id}`;
  const SAVED = `bundlegate answers ${proposal.project_id} ${proposal.approach_id}`;

  // A browser may refuse storage. The form then works as well, but remembers nothing.
  function recall(storage, key) {
    try { return JSON.parse(window[storage].getItem(key)); } catch { return null; }
  }

  function remember(storage, key, value) {
    try { window[storage].setItem(key, JSON.stringify(value)); } catch { /* see above */ }
  }

  const person = (name) => name.trim().replace(/\s+/g, " ").replace(/^@/, "").toLowerCase();
  const overrules = () => Boolean(fields.overrule?.checked) && fields.answer.value !== "reject";

  // Names the earlier answers that this one replaces, so that no clock decides which is the later.
  function replaced() {
    const known = [...answers, ...(recall("localStorage", SAVED) ?? [])];
    const isOwn = (answer) => person(answer.by) === person(fields.by.value);
    const names = known.filter((a) => isOwn(a) || (overrules() && a.rejects)).map((a) => a.name);
    return [...new Set(names)];
  }

  // As parse_rate in formats/verdict.py, which has the last word. Null if it is no rate.
  function rate() {
    const [, digits, percent] = /^(\d{0,3}[.,]?\d{1,6})\s*(%?)$/.exec(fields.rate.value.trim()) ?? [];
    const number = Number(digits?.replace(",", "."));
    const share = Number((percent ? number / 100 : number).toFixed(8));
    return share > 0 && share <= 2 && !(percent && number <= 2) ? share : null;
  }

  function say(message, tone) {
    status.textContent = status.dataset[message];
    status.className = `callout ${tone}`;
    status.hidden = false;
    status.scrollIntoView({ block: "nearest" });
  }

  function isComplete(needsName) {
    const lacking = {
      answer: !fields.answer.value,
      rate: fields.answer.value === "adjust" && !rate(),
      reason: !fields.reason.value.trim(),
      by: needsName && !fields.by.value.trim(),
    };
    const first = Object.keys(lacking).find((name) => lacking[name]);
    if (first) {
      // The message goes beside its field, since a phone shows only a part of the form.
      const field = form.querySelector(`[name=${first}]`);
      field.closest("form > *").before(status);
      field.focus();
      say(first, "error");
    } else {
      form.querySelector(".actions").after(status);
    }
    return !first;
  }

  function refresh() {
    const amount = (proposal.claimed_saving_nok * rate())
      .toLocaleString(document.documentElement.lang, { maximumFractionDigits: 0 });
    fields.expected.value = rate() ? `= ${amount} ${proposal.currency}` : "";
    form.querySelector(".rate").hidden = fields.answer.value !== "adjust";
    const overrule = form.querySelector(".overrule");
    if (overrule) overrule.hidden = !["approve", "adjust"].includes(fields.answer.value);
    status.hidden = fields.comment.hidden = true;
  }

  fields.save.addEventListener("click", () => {
    if (!isComplete(true)) return;
    const verdict = {
      format: 2,
      verdict_id: proposal.verdict_id,
      decision: DECISIONS[fields.answer.value],
      realization_rate: fields.answer.value === "adjust" ? rate() : null,
      reason: fields.reason.value.trim(),
      by: fields.by.value.trim(),
      given_at: new Date().toISOString(),
      origin: "form",
      replaces: replaced(),
      overrule: overrules(),
      proposal,
    };
    const link = document.createElement("a");
    const file = new Blob([JSON.stringify(verdict, null, 2), "\n"], { type: "application/json" });
    link.href = URL.createObjectURL(file);
    link.download = `${proposal.verdict_id}-${verdict.given_at.replace(/[-:.]/g, "")}.json`;
    link.click();
    // As answer_name in formats/verdict.py, which counts in microseconds.
    const name = `${proposal.verdict_id}@${verdict.given_at.replace("Z", "000Z")}`;
    remember("localStorage", SAVED, [...(recall("localStorage", SAVED) ?? []), { name, by: verdict.by }]);
    say("saved", "good");
  });

  fields.copy.addEventListener("click", async () => {
    if (!isComplete(false)) return;
    const answer = fields.answer.value === "adjust" ? `adjust ${rate()}` : fields.answer.value;
    // One line, since a command ends with its paragraph.
    const reason = fields.reason.value.trim().replace(/\s+/g, " ");
    fields.comment.value = `/verdict ${proposal.verdict_id} ${answer}${overrules() ? " overrule" : ""} ${reason}`;
    fields.comment.hidden = false;
    fields.comment.select();
    try {
      await navigator.clipboard.writeText(fields.comment.value);
      say("copied", "good");
    } catch {
      say("uncopied", "");
    }
  });

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    remember("sessionStorage", DRAFT, TYPED.map((name) => fields[name].value));
    refresh();
  });
  addEventListener("pageshow", () => {  // also on coming back from a source
    recall("sessionStorage", DRAFT)?.forEach((value, at) => { fields[TYPED[at]].value = value; });
    refresh();
  });
})();
