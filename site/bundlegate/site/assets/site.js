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

  // Matches whole words only, so never 12.5 in 112.5, nor 12 in 12.5.
  function wholeWords(words) {
    const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+"));
    return new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.,](?=\\d))(${escaped.join("|")})(?![\\p{L}\\p{N}]|(?<=\\d)[.,]\\d)`, "gu");
  }

  function markWords(block, words) {
    for (const node of textNodesIn(block)) {
      const pieces = node.data.normalize("NFC").split(wholeWords(words));
      node.replaceWith(...pieces.map((piece, n) => (n % 2 ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece)));
    }
  }

  const FOOTNOTE_MARK = /\^[^\s^]+\^|[⁰¹²³⁴-⁹]+|\[\d{1,3}\]/g;
  const blank = (text) => " ".repeat(text.length);

  // Each paragraph or table row, with its text and the offset in it at which each node starts.
  function passages() {
    const found = new Map();
    for (const node of [...document.querySelectorAll("article h1, .prose")].flatMap(textNodesIn)) {
      if (node.parentElement.closest("del, s, strike")) continue;
      const block = node.parentElement.closest("tr") ?? node.parentElement.closest("p, li, dt, dd, pre, summary, h1, h2, h3, h4, h5, h6, div");
      if (!found.has(block)) found.set(block, { block, text: "", level: "", starts: new Map(), cell: null });
      const passage = found.get(block), cell = node.parentElement.closest("td, th");
      const gap = cell !== passage.cell || node.previousSibling?.nodeName === "BR" ? " " : "";
      node.data = node.data.normalize("NFC");
      const level = node.parentElement.closest("sup") ? blank(node.data) : node.data.replace(FOOTNOTE_MARK, blank);
      passage.starts.set(node, passage.text.length + gap.length);
      Object.assign(passage, { cell, text: passage.text + gap + node.data, level: passage.level + gap + level });
    }
    // Raised text may be part of a figure (m²) or a footnote's mark in it, so give both readings.
    return [...found.values()].flatMap((it) => (it.level === it.text ? [it] : [it, { ...it, text: it.level }]));
  }

  // The length of the start that two lists share. Being equal counts for one more.
  function agreement(one, other) {
    const differs = [...one, null].findIndex((item, n) => item !== (other[n] ?? null));
    return differs < 0 ? one.length + 1 : differs;
  }

  // A memo names a figure with ?figure=, the text &before= and &after= it, and, if its line is
  // written more than once, which &repeat= it is. Mark the place whose surroundings agree best.
  function markFigure(words) {
    const forwards = (text) => [...essence(text)], backwards = (text) => forwards(text).reverse();
    const before = backwards(asked.get("before") ?? ""), after = forwards(asked.get("after") ?? "");
    const places = passages().flatMap((passage) => [...passage.text.matchAll(wholeWords([words]))].map((match) => {
      const { text } = passage, start = match.index, end = start + match[0].length;
      const score = agreement(before, backwards(text.slice(Math.max(0, start - 500), start))) + agreement(after, forwards(text.slice(end, end + 500)));
      return { ...passage, start, end, score };
    }));
    const top = places.reduce((most, { score }) => Math.max(most, score), 0);
    const best = places.filter(({ score }) => score === top);
    const place = best[Number(asked.get("repeat"))] ?? best[0];
    for (const [node, at] of place?.starts ?? []) {
      const from = Math.max(place.start - at, 0), to = Math.min(place.end - at, node.length);
      if (from >= to) continue;
      const range = new Range();
      range.setStart(node, from);
      range.setEnd(node, to);
      range.surroundContents(document.createElement("mark"));
    }
    return place?.block;
  }

  const quote = essence(asked.get("quote") ?? ""), figure = asked.get("figure")?.trim();
  const block = figure ? markFigure(figure) : quote && blockThatHolds(quote);
  if (block) {
    const words = asked.getAll("mark").filter((word) => word.trim());
    if (words.length) markWords(block, words);
    block.classList.add("quoted");
    for (const details of document.querySelectorAll("details")) details.open ||= details.contains(block);
    addEventListener("load", () => (block.querySelector("mark") ?? block).scrollIntoView({ block: "center", inline: "center" }));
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

  // Paper cannot unfold a figure's other places.
  addEventListener("beforeprint", () => document.querySelectorAll(".sources details").forEach((details) => { details.open = true; }));

  for (const button of document.querySelectorAll("button.print")) {
    button.addEventListener("click", () => print());
  }
})();
