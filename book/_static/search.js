// Search by section. The search page lists the results, and the page that one opens marks the words.
(() => {
  const MOST_SHOWN = 60;
  const GAP = "[\\s_.\\-–]+";

  // A word matches its other forms: "delay" finds "delays" and "delayed", but "AP" only itself.
  function wordPattern(word) {
    if (word.length < 4) return `${word}s?(?![\\p{L}\\p{N}])`;
    const stem = word.replace(/(?<=.{4})(ies|ing|ed|es|[esy])$|(?<=^.{3})s$/, "");
    return `${stem.replace(/(?<=[iy])[sz]/g, "[sz]")}\\p{L}*`;
  }

  function patterns(query) {
    const words = (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, 12).map(wordPattern);
    const whole = (source) => new RegExp(`(?<![\\p{L}\\p{N}])(?:${source})`, "giu");
    return {
      each: words.map(whole),
      any: whole(words.join("|")),
      phrase: whole(words.join(GAP)),
      exactly: new RegExp(`^${words.join(GAP)}$`, "iu"),
    };
  }

  const count = (text, pattern) => text.match(pattern)?.length ?? 0;
  const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

  // Results come in tiers: a definition, the phrase in bold, in a heading, in the text, then its words apart.
  function rank(entry, query, wanted) {
    // "Average precision (AP)" has two names, and so has "Deciles, quantiles".
    const names = [entry.heading, ...entry.heading.split(/[(),]| and | or /)].map((name) => name.trim());
    const isTerm = entry.kind === "term";
    if (entry.kind !== "section") {
      const typed = names.some((name) => name.toLowerCase() === query.trim().toLowerCase());
      if (typed) return 7000 + isTerm + (names.length === 2) * 2;
      if (names.some((name) => letters(name) === letters(query))) return 6000 + isTerm;
      if (isTerm && names.some((name) => wanted.exactly.test(name))) return 5000 - entry.heading.length;
    }
    const all = `${entry.heading} ${entry.text}`;
    if (!wanted.each.every((word) => count(all, word))) return 0;
    const otherNames = isTerm && entry.text.match(/(?:also called|also known as) [^.]*/i);
    if (otherNames && count(otherNames[0], wanted.phrase)) return 4000;
    if (entry.bold.some((words) => wanted.exactly.test(words))) return 3900;
    // The reference pages have long tables, which repeat many words and explain none.
    const weight = entry.file.startsWith("notebooks/") ? 1 : 0.05;
    const inHeading = wanted.each.filter((word) => count(entry.heading, word)).length;
    const often = (pattern) => Math.min((count(entry.text, pattern) + 3 * inHeading) * weight, 800);
    if (count(entry.heading, wanted.phrase)) return 3000 + often(wanted.phrase);
    if (count(entry.text, wanted.phrase)) return 2000 + often(wanted.phrase);
    return Math.min(...wanted.each.map(often)) + 1;
  }

  function marked(text, pattern) {
    const pieces = document.createDocumentFragment();
    let done = 0;
    for (const found of text.matchAll(pattern)) {
      const mark = Object.assign(document.createElement("mark"), { textContent: found[0] });
      pieces.append(text.slice(done, found.index), mark);
      done = found.index + found[0].length;
    }
    pieces.append(text.slice(done));
    return pieces;
  }

  function result(entry, query, wanted) {
    const pattern = count(`${entry.heading} ${entry.text}`, wanted.phrase) ? wanted.phrase : wanted.any;
    const start = entry.kind === "section" ? Math.max(entry.text.search(pattern) - 80, 0) : 0;
    let excerpt = entry.text.slice(start, start + 260);
    if (start) excerpt = excerpt.replace(/^\S*/, "…");
    if (start + 260 < entry.text.length) excerpt = excerpt.replace(/\S*$/, "…");
    const [item, link, page, text] = ["li", "a", "small", "p"].map((tag) => document.createElement(tag));
    link.href = `${entry.file}?mark=${encodeURIComponent(query)}#${entry.anchor}`;
    link.textContent = entry.heading;
    page.textContent = entry.page === entry.heading ? "" : entry.page;
    text.append(marked(excerpt, pattern));
    item.append(link, " ", page, text);
    return item;
  }

  function listResults(results, query) {
    const wanted = patterns(query);
    document.querySelector(".bd-search-container input").value = query;
    if (!wanted.each.length) return;
    const found = SECTIONS.map((entry) => [rank(entry, query, wanted), entry])
      .filter(([score]) => score)
      .sort(([a], [b]) => b - a);
    const shown = found.slice(0, MOST_SHOWN).map(([, entry]) => result(entry, query, wanted));
    results.querySelector("ol").append(...shown);
    results.querySelector("[role=status]").textContent = !found.length
      ? "No section has all of those words."
      : `${found.length} found${found.length > shown.length ? `. These are the best ${shown.length}` : ""}.`;
  }

  function markIn(section, pattern) {
    const walker = document.createTreeWalker(section, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      const unseen = text.parentElement.closest("details, .math, script, style, .paper-only");
      if (!unseen && count(text.data, pattern)) text.replaceWith(marked(text.data, pattern));
    }
    return section.querySelector("mark");
  }

  async function markWords(query) {
    const wanted = patterns(query);
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!target || !wanted.each.length) return;
    const section = target.closest("dl.py") ?? target;
    // A phrase that runs across a link or a piece of code can only be marked word by word.
    const first = markIn(section, wanted.phrase) ?? markIn(section, wanted.any);
    addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      section.querySelectorAll("mark").forEach((mark) => mark.replaceWith(mark.textContent));
    });
    await window.MathJax?.startup?.promise; // typesetting moves everything below it
    target.scrollIntoView({ behavior: "instant" });
    if (first?.getBoundingClientRect().bottom > innerHeight) {
      first.scrollIntoView({ behavior: "instant", block: "center" });
    }
  }

  addEventListener("load", () => {
    const asked = new URLSearchParams(location.search);
    const results = document.getElementById("search-results");
    if (results) listResults(results, asked.get("q") ?? "");
    else if (asked.has("mark")) markWords(asked.get("mark"));
  });
})();
