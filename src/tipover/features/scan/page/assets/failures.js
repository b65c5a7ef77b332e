// The list of failures. Only a page of rows is in the document.
// Text from the run enters the document as text nodes only.

const PAGE = 15;
const STATUS = { open: "machine-verified", confirmed: "confirmed by a person", rejected: "rejected" };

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

// A long text is shown around its edit, until it is opened.
function showText(row, failure, open) {
  const { pieces, partner } = open ? failure.whole : failure;
  const [diff, paired] = [".diff", ".partner"].map((part) => row.querySelector(part));
  diff.replaceChildren(...pieces.map(piece));
  diff.dir = failure.dir ?? "ltr";
  diff.classList.toggle("whole", open);
  paired.hidden = !partner;
  paired.replaceChildren("Paired with: ", Object.assign(element("bdi", partner), { dir: failure.partner_dir ?? "ltr" }));
  const closed = row.dataset.found ? "Found in the rest of the text" : "Show the whole text";
  Object.assign(row.querySelector(".unfold"), { hidden: !failure.whole, ariaExpanded: open, textContent: open ? "Show less" : closed });
}

function failureRow(failure, foundInTheRest) {
  const row = byId("row").content.firstElementChild.cloneNode(true);
  Object.assign(row.dataset, { id: failure.id }, failure.trusted && { unreviewed: "trusted" }, foundInTheRest && { found: "rest" });
  showText(row, failure, false);
  row.querySelectorAll(".answer").forEach((answer, side) => {
    const [label, confidence] = side ? failure.after : failure.before;
    const name = element("bdi", "");
    name.append(...label.split(/(?<=_)/).flatMap((word) => [word, element("wbr", "")]));
    answer.append(name, confidence === null ? "" : ` ${percent(confidence)}`);
  });
  const about = row.querySelector(".about");
  about.textContent = [...new Set([failure.relation, failure.operator]), `row ${failure.row}`, ...(failure.terms ?? [])].join(" · ");
  about.title = Object.entries(failure.scores).map(([name, value]) => `${name} ${value}`).join(", ");
  return row;
}

class FailureList {
  #list = byId("list");
  #verdicts = new Verdicts(data.failures);
  #filters = new Filters(() => this.#filter());
  #matches = [];
  #acts = [];
  #pointing = false;

  constructor() {
    byId("browser").hidden = false;
    byId("more").addEventListener("click", () => this.#extend()[0].focus());
    byId("save").addEventListener("click", () => this.#save());
    document.addEventListener("pointerdown", () => (this.#pointing = true));
    document.addEventListener("click", (event) => this.#click(event));
    document.addEventListener("keydown", (event) => this.#key(event));
    followOtherTabs(() => {
      this.#verdicts.read();
      this.#showVerdicts(this.#list.children);
    });
    this.#filters.start();
  }

  #filter() {
    this.#matches = this.#filters.choose(data.failures, (id) => this.#status(id));
    byId("count").textContent = `${number(this.#matches.length)} of ${number(data.failures.length)}`;
    byId("none").hidden = this.#matches.length > 0;
    byId("none").textContent = this.#filters.query
      ? "No failure matches. Try fewer words, or clear the filters."
      : "Every failure is rejected. Choose “Rejected” in the last filter to see them.";
    this.#list.replaceChildren();
    this.#extend();
  }

  #extend() {
    const start = this.#list.children.length;
    const rows = this.#matches
      .slice(start, start + Math.min(Math.max(PAGE, start), 200))
      .map((failure) => failureRow(failure, failure.whole && this.#filters.findsOnlyInWhole(failure)));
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
      for (const button of row.querySelectorAll("[data-verdict]")) {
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

  #unfold(row) {
    const failure = this.#matches[[...this.#list.children].indexOf(row)];
    if (!failure.whole) return;
    const open = !row.querySelector(".whole");
    showText(row, failure, open);
    row.scrollIntoView({ block: open ? "start" : "nearest" });
  }

  #save() {
    if (!this.#verdicts.changes) return;
    this.#verdicts.save();
    this.#showVerdicts([]);
    byId("saved").hidden = false;
  }

  #click({ target, detail: clicks }) {
    const { verdict } = target.dataset;
    // The second half of a double click would take the verdict back.
    if (verdict && clicks < 2) {
      this.#judge(target.closest(".failure"), target.getAttribute("aria-pressed") === "true" ? null : verdict);
    } else if (target.matches(".unfold")) {
      this.#unfold(target.closest(".failure"));
    }
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Tab") this.#pointing = false;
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
      o: () => this.#unfold(row),
      a: () => judgeAndGoOn("confirmed"),
      r: () => judgeAndGoOn("rejected"),
      x: () => event.repeat || this.#judge(row, null),
    };
    // A menu that was reached by Tab takes letters to find its entry. One that was clicked is done with.
    const typing = event.target.matches(this.#pointing ? "input" : "input, select");
    const actions = typing ? { enter: next } : { ...anywhere, ...(row && onRow) };
    const action = actions[event.key.toLowerCase()];
    if (action) {
      event.preventDefault();
      action();
    }
  }
}

if (data.failures.length) new FailureList();
