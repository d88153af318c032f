// Turns an expert's answer into an inbox file to save, or a comment to paste.
(() => {
  "use strict";

  const DECISIONS = { approve: "approved", adjust: "approved_with_adjustment", reject: "rejected" };
  const form = document.querySelector("form.verdict");
  const fields = form.elements;
  const status = form.querySelector("[role=status]");
  const subject = JSON.parse(form.dataset.subject);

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
      say(first, "error");
      form.querySelector(`[name=${first}]`).focus();
    }
    return !first;
  }

  function refresh() {
    const amount = (subject.claimed_saving_nok * rate())
      .toLocaleString(document.documentElement.lang, { maximumFractionDigits: 0 });
    fields.expected.value = rate() ? `= ${amount} ${subject.currency}` : "";
    form.querySelector(".rate").hidden = fields.answer.value !== "adjust";
    status.hidden = fields.comment.hidden = true;
  }

  fields.save.addEventListener("click", () => {
    if (!isComplete(true)) return;
    const verdict = {
      format: 1,
      verdict_id: subject.verdict_id,
      decision: DECISIONS[fields.answer.value],
      realization_rate: fields.answer.value === "adjust" ? rate() : null,
      reason: fields.reason.value.trim(),
      by: fields.by.value.trim(),
      given_at: new Date().toISOString(),
      origin: "form",
      proposal: subject,
    };
    const link = document.createElement("a");
    const file = new Blob([JSON.stringify(verdict, null, 2), "\n"], { type: "application/json" });
    link.href = URL.createObjectURL(file);
    link.download = `${subject.verdict_id}-${verdict.given_at.replace(/[-:.]/g, "")}.json`;
    link.click();
    say("saved", "good");
  });

  fields.copy.addEventListener("click", async () => {
    if (!isComplete(false)) return;
    const answer = fields.answer.value === "adjust" ? `adjust ${rate()}` : fields.answer.value;
    // One line, since a command ends with its paragraph.
    const reason = fields.reason.value.trim().replace(/\s+/g, " ");
    fields.comment.value = `/verdict ${subject.verdict_id} ${answer} ${reason}`;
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
  form.addEventListener("input", refresh);
  addEventListener("pageshow", refresh);  // the browser refills the form after a look at a source
})();
