// Shows the hits of search.js in Material's search box.
(() => {
  "use strict";
  const t = document.currentScript.dataset;
  const box = document.querySelector(".md-search");
  const input = box.querySelector(".md-search__input");
  const status = box.querySelector(".md-search-result__meta");
  const list = box.querySelector(".md-search-result__list");
  const toggle = document.getElementById("__search");
  const HITS_AT_ONCE = 10;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // A text with its matches marked. `^1^` is raised, as on the page, and a match within it is not marked.
  function marked({ text, marks }) {
    const raised = [...text.matchAll(/\^([^\s^]{1,8})\^(?![\p{L}\d({])/gu)].map((found) => (
      { start: found.index, end: found.index + found[0].length, made: element("sup", {}, found[1]) }));
    const outside = marks.filter((mark) => raised.every(({ start, end }) => mark.end <= start || mark.start >= end));
    const spans = [...raised, ...outside].sort((a, b) => a.start - b.start);
    const pieces = spans.flatMap(({ start, end, made }, n) => [
      text.slice(spans[n - 1]?.end, start), made ?? element("mark", {}, text.slice(start, end))]);
    return [...pieces, text.slice(spans.at(-1)?.end)];
  }

  function item({ href, title, place, passage }) {
    const article = element("article", { className: "md-search-result__article md-typeset" },
      element("h1", {}, ...marked(title)), element("small", {}, place), element("p", {}, ...marked(passage)));
    return element("li", { className: "md-search-result__item" },
      element("a", { className: "md-search-result__link", href }, article));
  }

  function offer(label, onclick) {
    return element("li", { className: "md-search-result__item" }, element("button", { className: "more", onclick }, label));
  }

  // The page's history entry holds the open search, so that Back returns to it.
  const remember = (search) => history.replaceState({ ...history.state, search }, "");

  let latest;
  async function search({ shown = HITS_AT_ONCE, isWhole = false, focused } = {}) {
    const asked = latest = { query: input.value, shown, isWhole };
    const find = () => siteSearch.find(asked.query, shown, isWhole);
    const answer = await find().catch(() => { siteSearch.refresh(); return find(); }).catch(console.warn);
    if (asked !== latest) return;
    const { hits = [], total = 0, complete = true } = answer ?? {};
    const items = hits.map(item);
    if (!complete) items.push(offer(t.whole, () => search({ shown, isWhole: true, focused: 0 })));
    if (total > shown) items.push(offer(t.more, () => search({ shown: shown + 2 * HITS_AT_ONCE, isWhole, focused: shown })));
    const count = total ? t.found.replace("{n}", total.toLocaleString(document.documentElement.lang)) : t.none;
    status.textContent = !answer ? t.failed : !asked.query.trim() ? t.prompt : complete ? count : `${count}. ${t.partial}`;
    list.replaceChildren(...items);
    if (focused !== undefined) (list.querySelectorAll("a")[focused] ?? input).focus();
  }

  function open(state) {
    if (toggle.checked !== state) toggle.click();
  }

  let pause;
  box.ariaLabel = input.ariaLabel;
  list.removeAttribute("role");
  box.querySelector(".md-search__scrollwrap").removeAttribute("tabindex");
  status.setAttribute("aria-live", "polite");
  input.addEventListener("focus", () => open(true));
  input.addEventListener("input", () => { clearTimeout(pause); pause = setTimeout(search, 120); });
  input.form.addEventListener("reset", () => setTimeout(() => { input.focus(); search(); }));
  input.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    clearTimeout(pause);
    await search();
    list.querySelector("a")?.click();
  });
  list.addEventListener("click", ({ target }) => {
    const focused = [...list.querySelectorAll("a")].indexOf(target.closest("a"));
    if (focused >= 0) remember({ ...latest, focused });
  });
  toggle.addEventListener("change", () => {
    if (toggle.checked) {
      input.focus();
      siteSearch.refresh();
      search();
    } else {
      if (box.contains(document.activeElement)) document.activeElement.blur();
      remember(undefined);
    }
  });
  addEventListener("pageshow", () => {
    const earlier = history.state?.search;
    if (!earlier) return;
    const restore = () => { input.value = earlier.query; open(true); search(earlier); };
    // Material closes the search 125 ms after a page opens at a #fragment.
    if (location.hash) setTimeout(restore, 200); else restore();
  });

  document.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Tab: event.shiftKey ? -1 : 1 }[event.key];
    if (toggle.checked && event.key === "Tab" && !input.value) return open(false); // only passing by
    if (toggle.checked && step) {
      const stops = [input, ...list.querySelectorAll("a, button")];
      stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
    } else if (toggle.checked && event.key === "Escape") {
      open(false);
    } else if (event.key === "/" && !event.target.matches("input, textarea, select")) {
      input.focus();
      input.select();
    } else {
      return;
    }
    event.preventDefault();
  });
})();
