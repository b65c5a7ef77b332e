// Which failures the reader wants. The address holds the choice, as in #failures?relation=typo&search=card,
// so that a link can make it and a reload keeps it.

const FIELDS = {
  finding: (failure) => failure.findings.map(String),
  relation: (failure) => [failure.relation],
  operator: (failure) => [failure.operator],
  before: (failure) => [failure.before[0]],
  after: (failure) => [failure.after[0]],
};
const FILTERED = "#failures?";

// What people type differs from the text in case, width, accents, vowel signs and the shape of quotes.
function folded(text) {
  return text
    .replace(/[‘’ʼ´`]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replace(/[‐-―]/g, "-")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u05b0-\u05bc\u0640\u064b-\u065f]/g, "")
    .normalize("NFC")
    .toLowerCase();
}

function searchable(failure, { pieces, partner }) {
  const without = (kind) => pieces.map(([classes, text]) => (classes.startsWith(kind) ? "" : text)).join("");
  return folded([without("ins"), without("del"), partner ?? "", failure.before[0], failure.after[0]].join("\n"));
}

class Filters {
  #fields = [...byId("filters").children];
  #terms = [];
  #changed;

  constructor(changed) {
    this.#changed = changed;
    byId("search").addEventListener("input", () => this.#apply());
    byId("filters").addEventListener("change", ({ target }) => target.matches("select") && this.#apply());
    byId("clear").addEventListener("click", () => this.#follow(FILTERED));
    addEventListener("hashchange", () => this.#followAddress());
    document.addEventListener("click", (event) => {
      const address = event.target.closest(`a[href^='${FILTERED}']`)?.getAttribute("href");
      if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#note("pushState", address);
      this.#follow(address);
    });
  }

  get query() {
    return new URLSearchParams(this.#fields.filter(({ value }) => value).map(({ id, value }) => [id, value])).toString();
  }

  start() {
    this.#set(history.state?.query ?? "");
    if (location.hash.startsWith(FILTERED)) this.#follow(location.hash);
    else this.#apply(location.hash);
  }

  // `statusOf` tells what people have said of a failure.
  choose(failures, statusOf) {
    const wanted = Object.entries(FIELDS).map(([id, read]) => [byId(id).value, read]).filter(([value]) => value);
    const status = byId("status").value;
    this.#terms = folded(byId("search").value).match(/\brow \d+(?!\S)|\S+/g) ?? [];
    return failures.filter(
      (failure) =>
        (status ? statusOf(failure.id) === status : statusOf(failure.id) !== "rejected") &&
        wanted.every(([value, read]) => read(failure).includes(value)) &&
        this.#finds(failure, () => (failure.searchable ??= searchable(failure, failure.whole ?? failure))),
    );
  }

  findsOnlyInWhole(failure) {
    return !this.#finds(failure, () => searchable(failure, failure));
  }

  #finds({ id, row }, text) {
    return this.#terms.every((term) => [id, `${row}`, `row ${row}`].includes(term) || text().includes(term));
  }

  // A link to another section leaves the filters as they are.
  #followAddress() {
    if (location.hash.startsWith(FILTERED)) this.#follow(location.hash);
    else this.#note("replaceState", location.hash);
  }

  #follow(address) {
    this.#set(address.slice(FILTERED.length));
    this.#apply();
    byId("failures").scrollIntoView();
    byId("count").focus({ preventScroll: true });
  }

  #set(query) {
    const wanted = new URLSearchParams(query);
    for (const field of this.#fields) {
      const value = (field.value = wanted.get(field.id) ?? "");
      // A choice that no listed failure has must match nothing, not everything.
      if (field.options && field.value !== value) field.add(new Option(value, value, false, true));
    }
  }

  #apply(address = this.query ? FILTERED + this.query : "#failures") {
    for (const field of this.#fields) field.classList.toggle("chosen", Boolean(field.value));
    byId("clear").hidden = !this.query;
    this.#note("replaceState", address);
    this.#changed();
  }

  #note(how, address) {
    try {
      history[how]({ query: this.query }, "", address);
    } catch {
      // A notebook's frame has no address of its own.
    }
  }
}
