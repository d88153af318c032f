// Drives Material's search box from the shards that search.py writes.
(() => {
  "use strict";
  const script = document.currentScript.src;
  const input = document.querySelector(".md-search__input");
  const toggle = document.getElementById("__search");
  const status = document.querySelector(".md-search-result__meta");
  const list = document.querySelector(".md-search-result__list");
  const SHARDS_PER_QUERY = 6;
  const RESULTS_AT_ONCE = 10;
  const WORD = /[\p{L}\p{N}]{1,40}/gu;

  const loading = new Map();
  const waiting = new Map();
  window.searchData = (name, data) => waiting.get(name)(data);

  function load(name) {
    if (!loading.has(name)) {
      loading.set(name, new Promise((resolve, reject) => {
        waiting.set(name, resolve);
        const src = new URL(`search/${name}.js`, script);
        const onerror = () => { loading.delete(name); reject(new Error(`cannot load ${src}`)); };
        document.head.append(element("script", { src, onerror, charset: "utf-8" }));
      }));
    }
    return loading.get(name);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // The index marks a page with one character, counted from U+0100 and past the surrogates.
  const numberOf = (mark) => mark.codePointAt(0) - (mark < "\uD800" ? 0x100 : 0x900);

  // Scores each page that has a word with this prefix. Says whether it saw every such word.
  async function score(index, most, prefix, whole, begun, scores) {
    const needed = index.shards.flatMap((first, n) => {
      const next = index.shards[n + 1];
      const holds = first.startsWith(prefix) || (first < prefix && !(next <= prefix));
      return holds ? [n] : [];
    });
    const shards = needed.slice(0, most).map((n) => load(`words-${n}`));
    for (const shard of await Promise.all(shards)) {
      for (const [word, marks] of Object.entries(shard)) {
        if (!word.startsWith(prefix)) continue;
        const points = word === prefix ? whole : begun;
        for (const mark of marks) scores.set(mark, Math.max(scores.get(mark) ?? 0, points));
      }
    }
    return needed.length <= most;
  }

  async function find(index, words) {
    let complete = true;
    const most = Math.max(2, Math.floor(SHARDS_PER_QUERY / words.length));
    const [first, ...others] = await Promise.all(words.map(async (word) => {
      const scores = new Map();
      const seen = [
        score(index, most, `!${word}`, 150, 100, scores),
        score(index, most, word, 2, 1, scores),
      ];
      if ((await Promise.all(seen)).includes(false)) complete = false;
      return scores;
    }));
    const pages = [...first]
      .filter(([page]) => others.every((scores) => scores.has(page)))
      .map(([page, points]) => [numberOf(page), others.reduce((sum, s) => sum + s.get(page), points)])
      .sort((a, b) => b[1] - a[1] || a[0] - b[0]);
    return { pages: pages.map(([page]) => page), complete };
  }

  function marked(text, words) {
    const starts = new RegExp(`(?<![\\p{L}\\p{N}])(${words.join("|")})`, "giu");
    return text.split(starts).map((part, n) => (n % 2 ? element("mark", {}, part) : part));
  }

  async function result(index, page, words) {
    const results = await load(`results-${Math.floor(page / index.perFile)}`);
    const [title, address, place, summary] = results[page % index.perFile];
    const href = new URL(`../${address.split("/").map(encodeURIComponent).join("/")}`, script);
    const article = element("article", { className: "md-search-result__article md-typeset" },
      element("h1", {}, ...marked(title, words)),
      element("small", {}, place),
      element("p", {}, ...marked(summary, words)));
    return element("li", { className: "md-search-result__item" },
      element("a", { className: "md-search-result__link", href }, article));
  }

  async function search(shown = RESULTS_AT_ONCE) {
    const query = input.value;
    const words = query.toLowerCase().normalize("NFC").match(WORD);
    const index = await load("index");
    const { pages, complete } = words ? await find(index, words) : { pages: [], complete: true };
    const items = await Promise.all(pages.slice(0, shown).map((p) => result(index, p, words)));
    if (query !== input.value) return;
    if (pages.length > shown) {
      const onclick = () => search(shown + 2 * RESULTS_AT_ONCE);
      items.push(element("li", {}, element("button", { className: "more", onclick }, index.t.more)));
    }
    const count = pages.length ? index.t.found.replace("{n}", pages.length) : index.t.none;
    status.textContent = !words ? index.t.prompt : complete ? count : `${count}. ${index.t.partial}`;
    list.replaceChildren(...items);
  }

  function open(state) {
    if (toggle.checked !== state) toggle.click();
    if (!state) input.blur();
  }

  let pause;
  status.setAttribute("aria-live", "polite");
  input.addEventListener("focus", () => { open(true); search(); });
  input.addEventListener("input", () => { clearTimeout(pause); pause = setTimeout(search, 120); });
  input.form.addEventListener("reset", () => setTimeout(() => { input.focus(); search(); }));
  input.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await search();
    list.querySelector("a")?.click();
  });
  toggle.addEventListener("change", () => toggle.checked && input.focus());
  document.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (toggle.checked && step) {
      const stops = [input, ...list.querySelectorAll("a, button")];
      stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
    } else if (toggle.checked && event.key === "Escape") {
      open(false);
    } else if (event.key === "/" && !event.target.matches("input, textarea, select")) {
      input.focus();
    } else {
      if (event.key === "Tab" && event.target === input && !input.value) open(false);
      return;
    }
    event.preventDefault();
  });
})();
