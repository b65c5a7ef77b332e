// Raters' drafts of a survey. Raters may share a computer, so each name has a sheet of its own.
// What is answered before a name is typed lies on the sheet with the empty name.

const ANSWERS = `survey:${data.survey}:`;

class Sheet {
  constructor(name) {
    this.name = name;
  }

  // Choices by the name of their radio buttons.
  get answers() {
    return recall(ANSWERS + this.name) ?? {};
  }

  set answers(answers) {
    remember(ANSWERS + this.name, Object.keys(answers).length ? answers : null);
  }

  get isBlank() {
    return !Object.keys(this.answers).length;
  }

  // `drafts` are the ids under which it has been saved. `formers` are names that this one replaced in the name field,
  // until the rater says whether those were theirs, and `copied` are the questions that were filled in from them.
  get about() {
    return { drafts: [], formers: [], copied: [], ...recall(`sheet:${data.survey}:${this.name}`) };
  }

  // Saving would count one person twice, or two people as one, if it took a guess.
  get mustAsk() {
    return this.about.formers.some((name) => new Sheet(name).about.drafts.length);
  }

  static names() {
    const prefix = `tipover:${ANSWERS}`;
    try {
      return Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) && key.slice(prefix.length)) || []);
    } catch {
      return [];
    }
  }

  answer(question, choice) {
    this.answers = { ...this.answers, [question]: choice };
    this.#note({ copied: this.about.copied.filter((copy) => copy !== question) });
  }

  // A new name may be a correction or another person, so the former sheet stays whole until the rater says which.
  follow(former) {
    if (former.isBlank) return;
    if (!former.name) {
      for (const [question, choice] of Object.entries(former.answers)) this.answer(question, choice);
      former.answers = {};
      return;
    }
    const { formers, copied } = former.about;
    const names = [former.name, ...(copied.length ? formers : [])];
    this.#note({ formers: names.filter((name) => name !== this.name) });
    if (this.isBlank) {
      this.answers = former.answers;
      this.#note({ copied: Object.keys(former.answers) });
    }
  }

  claimFormers() {
    for (const former of this.about.formers.map((name) => new Sheet(name))) {
      // A copy gives way to its original, which another tab may have changed.
      this.answers = { ...this.answers, ...former.answers, ...this.#ownAnswers };
      this.#note({ drafts: [...this.about.drafts, ...former.about.drafts] });
      former.answers = {};
      former.#note({ drafts: [], formers: [], copied: [] });
    }
    this.#note({ formers: [], copied: [] });
  }

  disownFormers() {
    this.answers = this.#ownAnswers;
    this.#note({ formers: [], copied: [] });
  }

  origin() {
    if (!this.about.drafts.length) this.#note({ drafts: [newDraftId()] });
    return originOf(this.about.drafts);
  }

  get #ownAnswers() {
    const copied = new Set(this.about.copied);
    return Object.fromEntries(Object.entries(this.answers).filter(([question]) => !copied.has(question)));
  }

  #note(changes) {
    remember(`sheet:${data.survey}:${this.name}`, { ...this.about, ...changes });
  }
}
