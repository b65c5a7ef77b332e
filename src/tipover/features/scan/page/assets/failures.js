// The list of failures. Filters run over the data, and only a page of rows is in the document.
// Text from the run enters the document as text nodes only.

const PAGE = 15;
const STATUS = { open: "machine-verified", confirmed: "confirmed by a person", rejected: "rejected" };
const FIELDS = {
  finding: (failure) => failure.findings.map(String),
  relation: (failure) => failure.relation,
  operator: (failure) => failure.operator,
  before: (failure) => failure.before[0],
  after: (failure) => failure.after[0],
};

const number = (count) => count.toLocaleString("en");

function percent(rate) {
  if (rate >= 0.995 && rate < 1) return ">99%";
  return `${Math.round(100 * rate)}%`;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function piece([classes, text]) {
  return classes ? element(classes.match(/^(del|ins)/)?.[0] ?? "span", text, classes) : text;
}

function searchable(failure) {
  const without = (kind) => failure.pieces.map(([classes, text]) => (classes.startsWith(kind) ? "" : text)).join("");
  return [without("ins"), without("del"), failure.partner ?? ""].join("\n").toLowerCase();
}

function failureRow(failure) {
  const row = byId("row").content.firstElementChild.cloneNode(true);
  row.dataset.id = failure.id;
  if (failure.trusted) row.dataset.unreviewed = "trusted";
  row.querySelector(".diff").append(...failure.pieces.map(piece));
  if (failure.partner) {
    Object.assign(row.querySelector(".partner"), { hidden: false, textContent: `Paired with: ${failure.partner}` });
  }
  row.querySelectorAll(".answer").forEach((answer, side) => {
    const [label, confidence] = side ? failure.after : failure.before;
    answer.append(element("bdi", label), confidence === null ? "" : ` ${percent(confidence)}`);
  });
  const about = row.querySelector(".about");
  about.textContent = [...new Set([failure.relation, failure.operator]), `row ${failure.row}`, ...(failure.terms ?? [])].join(" · ");
  about.title = Object.entries(failure.scores).map(([name, value]) => `${name} ${value}`).join(", ");
  return row;
}

class FailureList {
  #list = byId("list");
  #verdicts = new Verdicts(data.failures);
  #matches = [];
  #acts = [];

  constructor() {
    byId("browser").hidden = false;
    byId("filters").addEventListener("input", () => this.#filter());
    byId("filters").addEventListener("change", (event) => event.target.matches("select") && this.#filter());
    byId("more").addEventListener("click", () => this.#extend()[0].focus());
    byId("save").addEventListener("click", () => this.#save());
    document.addEventListener("click", (event) => this.#click(event));
    document.addEventListener("keydown", (event) => this.#key(event));
    followOtherTabs(() => {
      this.#verdicts.read();
      this.#showVerdicts(this.#list.children);
    });
    // A browser may put back the filters of an earlier visit, after this script has run.
    addEventListener("pageshow", () => this.#filter());
    this.#filter();
  }

  #filter() {
    const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = Object.entries(FIELDS).map(([id, read]) => [byId(id).value, read]).filter(([value]) => value);
    const status = byId("status").value;
    this.#matches = data.failures.filter(
      (failure) =>
        (status ? this.#status(failure.id) === status : this.#status(failure.id) !== "rejected") &&
        wanted.every(([value, read]) => [read(failure)].flat().includes(value)) &&
        terms.every((term) => term === failure.id || (failure.searchable ??= searchable(failure)).includes(term)),
    );
    byId("count").textContent = `${number(this.#matches.length)} of ${number(data.failures.length)}`;
    this.#list.replaceChildren();
    this.#extend();
  }

  #extend() {
    const start = this.#list.children.length;
    const rows = this.#matches.slice(start, start + Math.min(Math.max(PAGE, start), 200)).map(failureRow);
    this.#list.append(...rows);
    byId("more").hidden = start + rows.length === this.#matches.length;
    this.#showVerdicts(rows);
    return rows;
  }

  #status(id) {
    return this.#verdicts.of(id) ?? "open";
  }

  #showVerdicts(rows) {
    for (const row of rows) {
      const status = (row.dataset.status = this.#status(row.dataset.id));
      row.querySelector(".status").textContent = (status === "open" && row.dataset.unreviewed) || STATUS[status];
      for (const button of row.querySelectorAll("button")) {
        button.setAttribute("aria-pressed", button.dataset.verdict === status);
      }
    }
    const changes = this.#verdicts.changes;
    const pending = `· ${number(changes)} verdict${changes > 1 ? "s" : ""} to save and import`;
    byId("progress").textContent = changes ? pending : "";
    byId("save").disabled = !changes;
  }

  // The row stays where it is until the filters change, so that a slip can be undone.
  #judge(row, verdict) {
    const { id } = row.dataset;
    this.#acts.push({ id, before: this.#verdicts.of(id), after: verdict });
    this.#set(id, verdict);
  }

  #undo() {
    const act = this.#acts.pop();
    if (!act) return;
    // What another tab has said of the failure since then is not this tab's to undo.
    if (this.#verdicts.of(act.id) === act.after) this.#set(act.id, act.before);
    if (!this.#rowsOf(act.id).length) this.#filter();
    this.#rowsOf(act.id)[0]?.focus();
  }

  #set(id, verdict) {
    this.#verdicts.set(id, verdict);
    byId("saved").hidden = true;
    this.#showVerdicts(this.#rowsOf(id));
  }

  #rowsOf(id) {
    return this.#list.querySelectorAll(`[data-id="${id}"]`);
  }

  #save() {
    if (!this.#verdicts.changes) return;
    this.#verdicts.save();
    this.#showVerdicts([]);
    byId("saved").hidden = false;
  }

  #click({ target, detail: clicks }) {
    const { verdict, finding } = target.dataset;
    // The second half of a double click would take the verdict back.
    if (verdict && clicks < 2) {
      this.#judge(target.closest(".failure"), target.getAttribute("aria-pressed") === "true" ? null : verdict);
    } else if (finding) {
      for (const filter of byId("filters").children) filter.value = "";
      byId("finding").value = finding;
      this.#filter();
    }
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const row = event.target.closest(".failure");
    const next = () => (row ? (row.nextElementSibling ?? this.#extend()[0]) : this.#list.firstElementChild)?.focus();
    const judgeAndGoOn = (verdict) => {
      // A key that is held down would judge failures unread.
      if (event.repeat) return;
      this.#judge(row, verdict);
      next();
    };
    const anywhere = {
      j: next,
      u: () => event.repeat || this.#undo(),
      s: () => this.#save(),
      "/": () => byId("search").focus(),
    };
    const onRow = {
      k: () => row.previousElementSibling?.focus(),
      a: () => judgeAndGoOn("confirmed"),
      r: () => judgeAndGoOn("rejected"),
      x: () => event.repeat || this.#judge(row, null),
    };
    const typing = event.target.matches("input, select");
    const actions = typing ? { enter: event.target.matches("input") && next } : { ...anywhere, ...(row && onRow) };
    const action = actions[event.key.toLowerCase()];
    if (action) {
      event.preventDefault();
      action();
    }
  }
}

if (data.failures.length) new FailureList();
