// The search page calls `showSearchResults` with the index that search_index.py writes. API
// definitions rank first, then the pages with the phrase, or failing that with all of its words.

// Each plural suffix, with a pattern that matches it or the singular's suffix.
const PLURAL_SUFFIXES = [
  [/ies$/i, "(?:ies|y\\b)"],
  [/ices$/i, "(?:ices|[ie]x\\b|ice\\b)"],
  [/(?<=ss|x|ch|sh)es$/i, "(?:es|\\b)"],
  [/(?<=[a-z]{2}[a-rt-z])s$/i, "(?:s|\\b)"],
];
// A shorter passage is used as a snippet only if no longer one matches.
const MIN_SNIPPET_LENGTH = 60;

function buildWordPattern(word) {
  // The pages have curly quotation marks, and a keyboard has straight ones.
  const literal = word
    .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]');
  const plural = PLURAL_SUFFIXES.find(([suffix]) => suffix.test(word));
  return plural ? literal.replace(...plural) : literal;
}

function buildPhrasePattern(words) {
  const phrase = words.join(" ");
  // "csv" is in "table.csv", but "320" is not in "2.320".
  const start = /^\d/.test(phrase) ? "(?<![\\w.])" : "(?<![a-z\\d])";
  // "gaug" finds "gauge", but "Table I" must not find "Table II".
  const endsInShortWord = /(^|\W)\w{1,2}$/.test(phrase);
  const end = endsInShortWord ? "(?!\\w)" : "";
  return new RegExp(start + words.map(buildWordPattern).join(" ") + end, "i");
}

// `separate`, `potts.separate` and `memcap.potts.separate()` all name one function.
function findDefinitions(query, pages) {
  const suffix = "." + query.toLowerCase().replace(/\(\)$/, "");
  const results = [];
  for (const page of pages) {
    for (const [name, summary] of page.definitions) {
      if (`.${name}`.toLowerCase().endsWith(suffix)) {
        results.push({ url: `${page.url}#${name}`, title: name, snippet: summary });
      }
    }
  }
  // A function comes before a method of the same name.
  return results.sort((a, b) => a.title.length - b.title.length);
}

// Return two sentences of a passage, starting at the first that matches.
function extractSnippet(text, pattern) {
  const sentences = text.split(/(?<=[.?]) (?=[A-Z])/);
  const first = Math.max(0, sentences.findIndex((sentence) => pattern.test(sentence)));
  return sentences.slice(first, first + 2).join(" ");
}

// Return the pages in which one passage matches every pattern. A match in the title ranks highest,
// and a chapter outranks another page.
function findMatchingPages(patterns, pages) {
  const matchesAllPatterns = (text) => patterns.every((pattern) => pattern.test(text));
  const results = [];
  for (const page of pages) {
    const hits = page.passages.filter(([, text]) => matchesAllPatterns(text));
    const weight = page.url.startsWith("notebooks") ? 1 : 0.3;
    const score = (matchesAllPatterns(page.title) ? 1000 : 0) + weight * hits.length;
    if (score === 0) continue;
    const longHit = hits.find(([, text]) => text.length > MIN_SNIPPET_LENGTH);
    const [anchor, text] = longHit ?? hits[0] ?? page.passages[0];
    results.push({
      url: `${page.url}#${anchor}`,
      title: page.title,
      snippet: extractSnippet(text, patterns[0]),
      pattern: patterns[0],
      score,
    });
  }
  return results.sort((a, b) => b.score - a.score);
}

function searchPages(query, pages) {
  const words = query.split(/\s+/);
  const wordPatterns = words.map((word) => buildPhrasePattern([word]));
  let pageResults = findMatchingPages([buildPhrasePattern(words)], pages);
  if (pageResults.length === 0) pageResults = findMatchingPages(wordPatterns, pages);
  const definitions = findDefinitions(query, pages);
  const definitionUrls = new Set(definitions.map(({ url }) => url));
  return [...definitions, ...pageResults.filter(({ url }) => !definitionUrls.has(url))];
}

function appendElement(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function appendResult(list, { url, title, snippet, pattern }) {
  const item = appendElement(list, "li");
  appendElement(item, "a", { href: url, textContent: title });
  const context = appendElement(item, "p", { className: "context", textContent: snippet });
  const match = pattern?.exec(snippet);
  if (match) {
    context.textContent = snippet.slice(0, match.index);
    appendElement(context, "strong", { textContent: match[0] });
    context.append(snippet.slice(match.index + match[0].length));
  }
}

function showSearchResults(pages) {
  const rawQuery = new URLSearchParams(location.search).get("q") ?? "";
  const query = rawQuery.trim().replace(/^"|"$/g, "").trim();
  if (!query) return;
  addEventListener("DOMContentLoaded", () => {
    for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
    const results = searchPages(query, pages);
    const container = document.getElementById("search-results");
    const noun = results.length === 1 ? "result" : "results";
    appendElement(container, "p", { textContent: `${results.length} ${noun}.` });
    const list = appendElement(container, "ul", { className: "search" });
    for (const result of results) appendResult(list, result);
  });
}
