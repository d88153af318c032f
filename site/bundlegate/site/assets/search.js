// Answers a query from the index that search_index.py writes. It follows reading/words.py and
// reading/ranking.py, whose tables and weights come with the index.
window.siteSearch = (() => {
  "use strict";
  const script = document.currentScript.src;
  const WORD_BYTES_PER_QUERY = 270_000;
  const PASSAGE_CHARACTERS = 200;

  const loading = new Map();
  const waiting = new Map();
  window.searchData = (name, data) => waiting.get(name)(data);

  function load(name) {
    if (!loading.has(name)) {
      loading.set(name, new Promise((resolve, reject) => {
        waiting.set(name, resolve);
        const src = new URL(`search/${name}.js`, script);
        if (name === "index") src.search = Date.now(); // the one file that is not named by its content
        const onerror = () => { loading.delete(name); reject(new Error(`cannot load ${src}`)); };
        document.head.append(Object.assign(document.createElement("script"), { src, onerror, charset: "utf-8" }));
      }));
    }
    return loading.get(name);
  }

  // The index writes a number as one character, counted from "]" and past the surrogates.
  const numberOf = (character) => character.codePointAt(0) - (character < "\uD800" ? 0x5d : 0x85d);
  const inCodePointOrder = (text) => text.replace(/[\uD800-\uDFFF]/g, "\uFFFF$&");
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const best = (items, score) => items.reduce((a, b) => (score(b) > score(a) ? b : a), items[0]);

  class Analyser {
    constructor(data) {
      Object.assign(this, data);
      this.endings = Object.entries(data.endings);
    }

    // Each word of a text, with the place where it starts. The text must be in NFC.
    wordsIn(text) {
      const joined = text.replaceAll(this.joint, " ").replace(new RegExp(this.betweenNumbers, "g"), this.joint);
      const found = joined.matchAll(new RegExp(`[\\p{L}\\p{N}${this.joint}]+`, "gu"));
      return [...found].map((match) => ({ word: match[0].toLowerCase(), start: match.index, end: match.index + match[0].length }));
    }

    wordsOfQuery(query) {
      const words = this.wordsIn(query.normalize("NFC")).map(({ word }) => word);
      const telling = words.filter((word) => !this.fillers.includes(word));
      return (telling.length ? telling : words).slice(0, this.mostWords);
    }

    isInflected(word) {
      return /^\p{L}+$/u.test(word) && word.length >= this.shortestPart && word.length <= this.longestWord;
    }

    roots(word) {
      const roots = this.endings
        .filter(([ending]) => word.endsWith(ending))
        .map(([ending, instead]) => word.slice(0, -ending.length) + instead);
      return [word, ...roots.filter((root) => root.length >= this.shortestPart)];
    }

    // What each word of the index counts for when `word` is asked for. 0 if it is unrelated.
    worthFor(word) {
      const { joint, firstPart, laterPart } = this;
      if (!this.isInflected(word)) {
        return (known) => (known === word ? 1 : known.startsWith(word + joint) ? firstPart
          : (known + joint).includes(joint + word + joint) ? laterPart : 0);
      }
      const roots = this.roots(word);
      const holds = (known, root) => (root.length > this.shortestPart ? known.includes(root) : known.endsWith(root) || known.endsWith(word));
      return (known) => (known === word ? 1
        : known.startsWith(word.slice(0, this.shortestPart)) && this.roots(known).some((root) => roots.includes(root)) ? this.inflected
        : roots.some((root) => known.startsWith(root)) ? firstPart
        : roots.some((root) => holds(known.slice(this.shortestStart), root)) ? laterPart : 0);
    }
  }

  // The words that one query has loaded. It loads no more than its bytes allow.
  class Vocabulary {
    constructor(index, analyser, bytes) {
      Object.assign(this, { analyser, bytes, shards: index.shards, complete: true, chosen: new Set(), postings: new Map() });
      this.firsts = index.shards.map(([first]) => inCodePointOrder(first));
    }

    // The numbers of the files that may hold the entries from one key to another.
    between(low, high = low) {
      [low, high] = [low, high].map(inCodePointOrder);
      return this.firsts.flatMap((first, n) => (first <= high && !(this.firsts[n + 1] < low) ? [n] : []));
    }

    // Every list of files gets its first before any gets its second.
    async read(lists) {
      const inTurn = lists.flatMap((list) => list.map((n, turn) => ({ n, turn }))).sort((a, b) => a.turn - b.turn);
      const names = [];
      for (const { n } of inTurn) {
        const [, size, name] = this.shards[n];
        if (this.chosen.has(n)) continue;
        if (size > this.bytes) {
          this.complete = false;
        } else {
          this.bytes -= size;
          this.chosen.add(n);
          names.push(name);
        }
      }
      for (const file of await Promise.all(names.map(load))) {
        for (const entry of file.split(";")) {
          const [end, start, postings] = entry.split(" ");
          if (!this.postings.get(start + end)) this.postings.set(start + end, postings);
        }
      }
    }

    readForms(words) {
      return this.read(words.map((word) => {
        const ranges = this.analyser.isInflected(word)
          ? this.analyser.roots(word).map((root) => this.between(root, `${root}\u{10FFFF}`))
          : [this.between(word), this.between(word + this.analyser.joint, `${word}${this.analyser.joint}\u{10FFFF}`)];
        return [...new Set(ranges.flat())];
      }));
    }

    // A part of a common word comes without postings, so they are read from the word's own entry.
    readPostings(forms) {
      const lacking = forms.filter(([word]) => !this.postings.get(word)).sort((a, b) => b[1] - a[1]);
      return this.read([lacking.flatMap(([word]) => this.between(word).slice(0, 2))]);
    }

    // The loaded words that stand for this one, each with what it counts for.
    forms(word) {
      const worthOf = this.analyser.worthFor(word);
      const start = word.slice(0, this.analyser.shortestPart);
      return [...this.postings.keys()].filter((known) => known.includes(start) && known[0] !== "=")
        .map((known) => [known, worthOf(known)]).filter(([, worth]) => worth);
    }

    cuts(word) {
      const least = this.analyser.shortestPart;
      const count = this.analyser.isInflected(word) ? Math.max(0, word.length - 2 * least + 1) : 0;
      return Array.from({ length: count }, (_, n) => [word.slice(0, least + n), word.slice(least + n)]);
    }

    // What the index knows of a compound: the cut whose parts are long, and are words themselves.
    parts(word) {
      const cuts = this.cuts(word).map((cut) => cut.flatMap((part) => {
        const roots = this.analyser.roots(part);
        const forms = this.forms(part);
        const isKnown = forms.some(([known]) => roots.some((root) => known.startsWith(root) || known.endsWith(root)));
        const evidence = Math.min(...roots.map((root) => root.length)) * best(forms, ([, worth]) => worth)?.[1];
        return isKnown ? [{ part, evidence }] : [];
      }));
      const parts = (best(cuts, (cut) => sum(cut.map(({ evidence }) => evidence))) ?? []).map(({ part }) => part)
        .filter((part) => part.length > this.analyser.shortestPart || this.forms(part).some(([, worth]) => worth >= this.analyser.inflected));
      return parts.join("").length > this.analyser.shortestPart ? parts : [];
    }
  }

  // Each term of a query: its weight, and the words that count as it. The surest are loaded first.
  async function termsOf(words, vocabulary, analyser) {
    const terms = [];
    const add = async (more) => {
      terms.push(...more);
      await vocabulary.readPostings(more.flatMap(({ forms }) => forms));
    };
    const distinct = [...new Set(words)];
    const codes = distinct.filter((word) => /\d/.test(word)).map((code) => `=${code}`);
    await vocabulary.read([...distinct, ...codes].map((word) => vocabulary.between(word).slice(0, 2)));
    await vocabulary.readForms(distinct);
    await add(distinct.map((word) => ({ weight: 1, forms: vocabulary.forms(word) })));
    terms.push(...codes.map((code) => ({ weight: analyser.ownCode, forms: [[code, 1]], isFlat: true })));

    const joined = [...new Set(words.slice(1).map((word, n) => words[n] + word))].filter((word) => /^\p{L}+$/u.test(word));
    await vocabulary.readForms(joined);
    await add(joined.map((word) => ({ weight: 1, forms: vocabulary.forms(word) })));

    await vocabulary.readForms(distinct.flatMap((word) => vocabulary.cuts(word).flat()));
    await add(distinct.flatMap((word) => vocabulary.parts(word).map((part) => {
      const forms = vocabulary.forms(part);
      const least = forms.length > analyser.mostFormsOfAPart ? analyser.inflected : 0;
      const weight = analyser.partOfCompound / (vocabulary.postings.has(word) ? 2 : 1);
      return { weight, forms: forms.filter(([, worth]) => worth >= least) };
    })));
    return terms;
  }

  // BM25, in which all the forms of a word count as one term.
  function rank(terms, vocabulary, analyser, bodyWeights) {
    const pages = new Map();
    for (const term of terms) {
      const found = new Map();
      for (const [word, worth] of term.forms) {
        const numbers = [...vocabulary.postings.get(word) ?? ""].map(numberOf);
        for (let n = 0; n < numbers.length; n += 3) {
          const [page, weight, passage] = numbers.slice(n, n + 3);
          if (!found.has(page)) found.set(page, { frequency: 0, worth: 0 });
          const here = found.get(page);
          here.frequency += worth * weight * (passage ? bodyWeights[page] : 1);
          if (passage && worth > here.worth) Object.assign(here, { worth, passage });
        }
      }
      term.weight *= Math.log(1 + (bodyWeights.length - found.size + 0.5) / (found.size + 0.5));
      for (const [page, { frequency, worth, passage }] of found) {
        if (!pages.has(page)) pages.set(page, { page, score: 0, passages: new Map() });
        const hit = pages.get(page);
        hit.score += term.weight * (term.isFlat ? 1 : frequency / (frequency + analyser.saturation));
        if (passage) hit.passages.set(passage, (hit.passages.get(passage) ?? 0) + term.weight * worth);
      }
    }
    return [...pages.values()].sort((a, b) => b.score - a.score || a.page - b.page);
  }

  // A text with the places of the query's words in it, and how much of the query it holds.
  function matched(text, terms, analyser) {
    text = text.normalize("NFC");
    const marks = analyser.wordsIn(text).filter(({ word }) => terms.some(({ worths }) => worths.has(word)));
    const score = sum(terms.map(({ weight, worths }) => weight * Math.max(0, ...marks.map(({ word }) => worths.get(word) ?? 0))));
    return { text, marks, score };
  }

  // The stretch of a line that holds most of the query, cut between words.
  function excerpt(line, match) {
    const stretches = line.marks.slice(0, 50).map((mark) => {
      const from = mark.start - PASSAGE_CHARACTERS / 4;
      const start = from > 0 ? Math.min(mark.start, line.text.indexOf(" ", from) + 1 || mark.start) : 0;
      const to = start + PASSAGE_CHARACTERS;
      const end = to < line.text.length ? Math.max(mark.end, line.text.lastIndexOf(" ", to)) : line.text.length;
      return match(`${start ? "… " : ""}${line.text.slice(start, end)}${end < line.text.length ? " …" : ""}`);
    });
    return best(stretches, ({ score }) => score);
  }

  // What a hit shows. Its link names the passage, which site.js then marks in the opened page.
  async function describe({ page, passages }, index, match) {
    const [first, file] = index.results.findLast(([first]) => first <= page);
    const [title, address, place, summary, text] = (await load(file))[page - first];
    const href = new URL(`../${address.split("/").map(encodeURIComponent).join("/")}`, script);
    const hit = { href, place, title: match(title), passage: match(summary) };
    if (passages.size) {
      const [number] = best([...passages], ([, score]) => score);
      const lines = (Array.isArray(text) ? await load(text[number - 1]) : text).split("\n");
      const line = best(lines.map(match), ({ score }) => score);
      if (line.score > hit.title.score) {
        hit.passage = excerpt(line, match);
        const { text, marks } = hit.passage;
        href.searchParams.set("quote", text);
        for (const word of new Set(marks.map(({ start, end }) => text.slice(start, end)))) href.searchParams.append("mark", word);
      }
    }
    return hit;
  }

  return {
    // Read the index afresh at the next query, since the site may have been rebuilt.
    refresh: () => loading.delete("index"),

    async find(query, shown, isWhole) {
      const index = await load("index");
      const analyser = new Analyser(index.analyser);
      const vocabulary = new Vocabulary(index, analyser, isWhole ? Infinity : WORD_BYTES_PER_QUERY);
      const terms = await termsOf(analyser.wordsOfQuery(query), vocabulary, analyser);
      const pages = rank(terms, vocabulary, analyser, [...index.bodyWeights].map((c) => numberOf(c) / 100));
      for (const term of terms) term.worths = new Map(term.forms);
      const match = (text) => matched(text, terms, analyser);
      const hits = await Promise.all(pages.slice(0, shown).map((page) => describe(page, index, match)));
      return { hits, total: pages.length, complete: vocabulary.complete };
    },
  };
})();
