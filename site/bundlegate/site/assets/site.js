// Small comforts. Every page reads in full without them.
(() => {
  "use strict";

  // A memo links to a figure's source with ?quote=<its line>: show that very line.
  const letters = (text) => text.normalize("NFC").replace(/[^\p{L}\p{N}]/gu, "");
  const quote = letters(new URLSearchParams(location.search).get("quote") ?? "");
  if (quote) {
    const heading = [...document.querySelectorAll(".prose [id]")]
      .find(({ id }) => `#${encodeURIComponent(id)}` === location.hash);
    const blocks = [...document.querySelectorAll(".lead, .prose :is(tr, li, p, pre, h2, h3, h4)")]
      .filter((block) => letters(block.textContent).includes(quote));
    const isAfter = (block) => heading?.compareDocumentPosition(block) & Node.DOCUMENT_POSITION_FOLLOWING;
    const line = blocks.find(isAfter) ?? blocks[0];
    line?.classList.add("quoted");
    addEventListener("load", () => line?.scrollIntoView({ block: "center" }));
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

  for (const button of document.querySelectorAll("button.print")) {
    button.addEventListener("click", () => print());
  }
})();
