// Small comforts. Every page reads in full without them.
(() => {
  "use strict";

  // A link may name a passage with ?quote=<its text>, and words or figures in it with &mark=.
  const asked = new URLSearchParams(location.search);
  const NOT_TEXT = "[aria-hidden], .footnote-reference, .footnote-definition-label, .popup";

  function textNodesIn(element) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes.filter((node) => !node.parentElement.closest(NOT_TEXT));
  }

  // Only letters, digits and decimal marks are the same in the markdown and on the page.
  const essence = (text) => text.normalize("NFC").replace(/\[\^[^\]]*\]/g, "")
    .match(/[\p{L}\p{N}]|(?<=\d)[.,](?=\d)/gu)?.join("") ?? "";

  function blockThatHolds(quote) {
    const textOf = (block) => textNodesIn(block).map((node) => node.data + (node.parentElement.matches("td, th") && !node.nextSibling ? " " : "")).join("");
    const blocks = [...document.querySelectorAll(".lead, .prose > *, .prose :is(tr, li, p, pre, dd, summary), .verbatim")]
      .filter((block) => essence(textOf(block)).includes(quote));
    const innermost = blocks.filter((block, n) => !block.contains(blocks[n + 1] ?? null));
    const heading = document.querySelector(":target") ?? [...document.querySelectorAll(".prose [id]")]
      .find(({ id }) => `#${encodeURIComponent(id)}` === location.hash);
    const below = innermost.filter((block) => heading?.compareDocumentPosition(block) & Node.DOCUMENT_POSITION_FOLLOWING);
    const candidates = below.length ? below : innermost;
    return candidates.find((block) => essence(textOf(block)) === quote) ?? candidates[0];
  }

  function markWords(block, words) {
    const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+"));
    const whole = new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.,](?=\\d))(${escaped.join("|")})(?![\\p{L}\\p{N}]|(?<=\\d)[.,]\\d)`, "u");
    for (const node of textNodesIn(block)) {
      const pieces = node.data.normalize("NFC").split(whole);
      node.replaceWith(...pieces.map((piece, n) => (n % 2 ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece)));
    }
  }

  const quote = essence(asked.get("quote") ?? "");
  const block = quote && blockThatHolds(quote);
  if (block) {
    const words = asked.getAll("mark").filter((word) => word.trim());
    if (words.length) markWords(block, words);
    block.classList.add("quoted");
    for (const details of document.querySelectorAll("details")) details.open ||= details.contains(block);
    addEventListener("load", () => (block.querySelector("mark") ?? block).scrollIntoView({ block: "center" }));
  }

  // On the map, the row under the pointer or the focus shows its own links.
  const arcs = document.querySelectorAll(".map path");
  document.querySelectorAll(".map li").forEach((item, row) => {
    const show = (only) => () => arcs.forEach((arc) => {
      arc.classList.toggle("faded", only && !arc.dataset.rows.split(" ").includes(`${row}`));
    });
    for (const name of ["pointerenter", "focusin"]) item.addEventListener(name, show(true));
    for (const name of ["pointerleave", "focusout"]) item.addEventListener(name, show(false));
  });

  // A page holds its times in UTC, and shows them as they are where the reader is.
  for (const time of document.querySelectorAll("time[data-local]")) {
    const { lang } = document.documentElement;
    const style = { dateStyle: "long", timeStyle: time.dataset.local === "time" ? "short" : undefined };
    time.textContent = new Date(time.dateTime).toLocaleString(lang === "en" ? "en-GB" : lang, style);
  }

  for (const button of document.querySelectorAll("button.print")) {
    button.addEventListener("click", () => print());
  }
})();
