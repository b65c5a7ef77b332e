// The reader's verdicts, laid over those that the run held when this page was written.
//
// A draft has the reader's `verdict`, which is null if they took it back; the run's verdict that it lies `over`;
// and the verdicts that have been `filed`, oldest first. Any of those may have reached the run, unknown to this page.

const isSaved = ({ verdict, filed }) => filed.at(-1) === verdict;

class Verdicts {
  #imported;
  #drafts = new Map();
  #key = `verdicts:${data.run}`;

  constructor(failures) {
    this.#imported = new Map(failures.map((failure) => [failure.id, failure.verdict]));
    this.read();
    for (const [id, draft] of this.#listed) {
      if (this.#isSettled(id, draft)) this.#drafts.delete(id);
      else draft.over = this.#imported.get(id);
    }
    this.#write();
    warnOnLeaving(() => this.#listed.some(([, draft]) => !isSaved(draft)));
  }

  get changes() {
    const waits = ([id, draft]) => !isSaved(draft) || draft.verdict !== this.#imported.get(id);
    return this.#listed.filter(waits).length;
  }

  of(id) {
    return this.#drafts.has(id) ? this.#drafts.get(id).verdict : this.#imported.get(id);
  }

  read() {
    const earlier = this.#listed;
    // A draft that does not say what was filed may have been.
    const entry = ([id, over, verdict, filed = [verdict]]) => [id, { over, verdict, filed }];
    this.#drafts = new Map((recall(this.#key) ?? []).map(entry));
    // A newer page of the run, in another tab, has seen these imported.
    for (const [id, draft] of earlier) {
      if (isSaved(draft) && !this.#drafts.has(id)) this.#imported.set(id, draft.verdict);
    }
  }

  set(id, verdict) {
    this.read();
    const draft = this.#drafts.get(id) ?? { over: this.#imported.get(id), filed: [] };
    if (verdict === draft.over && !draft.filed.length) this.#drafts.delete(id);
    else this.#drafts.set(id, { ...draft, verdict });
    this.#write();
  }

  // Only this reader's own, so that importing the file does not undo what others have said since.
  save() {
    this.read();
    const reader = recall("reader") ?? newDraftId();
    remember("reader", reader);
    const verdicts = Object.fromEntries(this.#listed.map(([id, { verdict }]) => [id, verdict]));
    download("verdicts.json", { ...data.stamp, origin: originOf([reader]), verdicts });
    for (const [, draft] of this.#listed) {
      if (!isSaved(draft)) draft.filed.push(draft.verdict);
    }
    this.#write();
  }

  // Drafts on other failures belong to a fuller page of the same run.
  get #listed() {
    return [...this.#drafts].filter(([id]) => this.#imported.has(id));
  }

  // A saved draft is done with once the run has moved on, unless it moved to what the reader had said before.
  #isSettled(id, draft) {
    const now = this.#imported.get(id);
    if (!isSaved(draft)) return now === draft.verdict && !draft.filed.length;
    return now !== draft.over && (now === draft.verdict || !draft.filed.includes(now));
  }

  #write() {
    remember(this.#key, [...this.#drafts].map(([id, { over, verdict, filed }]) => [id, over, verdict, filed]));
  }
}
