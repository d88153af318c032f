// Drives Material's search box from the shards that search.py writes.
(() => {
  "use strict";
  const script = document.currentScript.src;
  const input = document.querySelector(".md-search__input");
  const toggle = document.getElementById("__search");
  const status = document.querySelector(".md-search-result__meta");
  const list = document.querySelector(".md-search-result__list");
  const BYTES_PER_QUERY = 330_000; // of shards; with the index and ten results, under 500 kB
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
        if (name === "index") src.search = Date.now(); // the one file whose name outlives its content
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

  // The numbers of the shards that may hold a word with this prefix. The first has the word itself.
  function shardsOf(index, prefix) {
    return index.shards.flatMap(([first], n) => {
      const next = index.shards[n + 1]?.[0];
      const spansPrefix = first < prefix && (next === undefined || prefix < next);
      return spansPrefix || first.startsWith(prefix) ? [n] : [];
    });
  }

  // Every prefix gets its first shard before any gets its second, for as long as the bytes last.
  function affordable(index, prefixes, bytes) {
    const wanted = prefixes
      .flatMap((prefix) => shardsOf(index, prefix).map((shard, turn) => ({ shard, turn })))
      .sort((a, b) => a.turn - b.turn);
    const chosen = new Set();
    for (const shard of new Set(wanted.map(({ shard }) => shard))) {
      const [, size] = index.shards[shard];
      bytes -= size;
      if (bytes < 0) return { chosen, complete: false };
      chosen.add(shard);
    }
    return { chosen, complete: true };
  }

  // The points of each page that has a word with this prefix: most for a title, and a whole word.
  async function score(index, chosen, word) {
    const scores = new Map();
    for (const [prefix, whole, begun] of [[word, 2, 1], [`!${word}`, 150, 100]]) {
      for (const n of shardsOf(index, prefix).filter((n) => chosen.has(n))) {
        for (const [found, marks] of Object.entries(await load(index.shards[n][2]))) {
          if (!found.startsWith(prefix)) continue;
          const points = found === prefix ? whole : begun;
          for (const mark of marks) scores.set(mark, Math.max(scores.get(mark) ?? 0, points));
        }
      }
    }
    return scores;
  }

  async function find(index, words, bytes) {
    // A long word tells pages apart best, and titles only rank them.
    words = [...new Set(words)].sort((a, b) => b.length - a.length);
    const { chosen, complete } = affordable(index, [...words, ...words.map((w) => `!${w}`)], bytes);
    await Promise.all([...chosen].map((n) => load(index.shards[n][2])));
    // A word that the bytes did not reach rules out no page.
    const reached = words.filter((word) => shardsOf(index, word).slice(0, 1).every((n) => chosen.has(n)));
    const [first = [], ...others] = await Promise.all(reached.map((word) => score(index, chosen, word)));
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
    const [first, file] = index.results.findLast(([first]) => first <= page);
    const [title, address, place, summary] = (await load(file))[page - first];
    const href = new URL(`../${address.split("/").map(encodeURIComponent).join("/")}`, script);
    const article = element("article", { className: "md-search-result__article md-typeset" },
      element("h1", {}, ...marked(title, words)),
      element("small", {}, place),
      element("p", {}, ...marked(summary, words)));
    return element("li", { className: "md-search-result__item" },
      element("a", { className: "md-search-result__link", href }, article));
  }

  async function search(shown = RESULTS_AT_ONCE, bytes = BYTES_PER_QUERY) {
    const index = await load("index");
    try {
      await answer(index, input.value, shown, bytes);
    } catch (error) { // the last query's results must not pass for this one's
      console.warn(error);
      status.textContent = index.t.failed;
      list.replaceChildren();
    }
  }

  async function answer(index, query, shown, bytes) {
    const words = query.toLowerCase().normalize("NFC").match(WORD) ?? [];
    const { pages, complete } = await find(index, words, bytes);
    const items = await Promise.all(pages.slice(0, shown).map((p) => result(index, p, words)));
    if (query !== input.value) return;
    const offer = (label, onclick) => element("li", {}, element("button", { className: "more", onclick }, label));
    if (!complete) items.unshift(offer(index.t.whole, () => search(shown, Infinity)));
    if (pages.length > shown) items.push(offer(index.t.more, () => search(shown + 2 * RESULTS_AT_ONCE, bytes)));
    const count = pages.length ? index.t.found.replace("{n}", pages.length) : index.t.none;
    status.textContent = !words.length ? index.t.prompt : complete ? count : `${count}. ${index.t.partial}`;
    list.replaceChildren(...items);
  }

  function open(state) {
    if (toggle.checked !== state) toggle.click();
    if (!state) input.blur();
  }

  let pause;
  status.setAttribute("aria-live", "polite");
  input.addEventListener("focus", (event) => {
    if (!input.form.parentElement.contains(event.relatedTarget)) loading.delete("index"); // the site may be rebuilt
    open(true);
    search();
  });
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
