// One glossary's terms: as the server has them, and as the user wants them. The difference is sent term by
// term, and is kept until the server has taken it. An entry is [term, translation], where null keeps the term.

import { Failure, call } from "./api.js";
import { toast } from "./notices.js";
import { announce } from "./refreshing.js";
import { say } from "./wording.js";

const same = (one, other) => one?.[0] === other?.[0] && one?.[1] === other?.[1];

/** What a list of glossaries shows of one. */
export const listed = ({ id, name, from, to, count, created, modified }) => ({
  id,
  name,
  from,
  to,
  count,
  created,
  modified,
});

class Row {
  isDeleted = false;
  isTyping = false;
  /** A change was sent and no answer came, so the server may have made it. */
  isInDoubt = false;
  /** Another entry, which the user has agreed that this one takes the place of. */
  replaces = null;
  failure = null;

  /** `saved` is the stored entry that the user's change starts from, or null. `entry` is the one on screen. */
  constructor(saved, entry = saved) {
    Object.assign(this, { saved, entry });
  }

  get wanted() {
    return this.isDeleted ? null : this.entry;
  }

  get isUnsaved() {
    return this.isInDoubt || !same(this.wanted, this.saved);
  }

  get isComplete() {
    return this.isDeleted || !this.entry.includes("");
  }
}

export class Terms {
  /** The oldest first. */
  rows = [];
  /** What is typed in the fields for a new term. */
  draft = ["", ""];
  imports = [];
  /** Why the changes cannot be sent at present. */
  obstacle = null;
  /** Pairs of a failure and a way to try again, of work that belongs to no row. */
  failures = new Set();
  isLoaded = false;
  isBusy = false;
  #stored = new Map();
  #revision = null;
  #queue = Promise.resolve();

  /** `changed` is called with this after every change. */
  constructor(glossary, changed) {
    this.glossary = glossary;
    this.changed = () => changed(this);
  }

  get path() {
    return `api/glossaries/${this.glossary.id}`;
  }

  get pair() {
    return { from: this.glossary.from, to: this.glossary.to };
  }

  get unsaved() {
    return this.rows.filter((row) => row.isUnsaved);
  }

  get hasUnsavedWork() {
    return this.draft.some(Boolean) || this.unsaved.length > 0;
  }

  storedEntry(term) {
    return this.#stored.has(term) ? [term, this.#stored.get(term)] : null;
  }

  load() {
    const read = async () => {
      this.#take(await call("GET", `${this.path}?${new URLSearchParams(this.pair)}`));
      await this.#saveRows();
    };
    // Terms that are out of date can be edited safely, so only a failure to get any is worth a message.
    if (this.isLoaded) this.inTurn(() => read().catch(() => {}));
    else this.attempt(read);
  }

  add(entry) {
    const row = new Row(null, entry);
    this.rows.push(row);
    this.save(row);
  }

  /** Sends the changes of a row that the user has finished with, and any others that wait. */
  save(row = null) {
    if (row) Object.assign(row, { isTyping: false, failure: null });
    this.inTurn(async () => {
      this.obstacle = null;
      this.#matchRows();
      await this.#saveRows();
    });
    this.changed();
  }

  /** What stands in a row's way, as `{kind, term, theirs}`, where `theirs` is the stored entry, if any. */
  conflictOf({ saved, wanted, replaces }) {
    const [before, after] = [saved, wanted].map((entry) => entry && this.storedEntry(entry[0]));
    const isSameTerm = saved?.[0] === wanted?.[0];
    if (same(after, wanted) && (isSameTerm || !before)) return null;
    if (!same(before, saved))
      return { kind: before ? "changedElsewhere" : "deletedElsewhere", term: saved[0], theirs: before };
    const isTaken = after && !isSameTerm && !same(after, wanted) && !same(after, replaces);
    return isTaken ? { kind: "duplicate", term: after[0], theirs: after } : null;
  }

  /** Saves a row in spite of its conflict. A translation that the user did not touch stays as it is stored. */
  insist(row) {
    const { kind, theirs } = this.conflictOf(row) ?? {};
    if (kind === "duplicate") row.replaces = theirs;
    else if (kind) {
      if (theirs && row.entry[1] === row.saved[1]) row.entry = [row.entry[0], theirs[1]];
      row.saved = theirs;
    }
    this.save(row);
  }

  discard(row) {
    if (row.isInDoubt) this.load();
    Object.assign(row, { entry: row.saved, isDeleted: false, isInDoubt: false, isTyping: false });
    Object.assign(row, { replaces: null, failure: null });
    this.rows = this.rows.filter((one) => one.entry);
    this.#matchRows();
    this.changed();
  }

  /** Sends `changes`, or a `name`. After a conflict, too, the page has the server's present terms. */
  async send(fields, succeeded = () => {}) {
    const body = { ...this.pair, revision: this.#revision, ...fields };
    try {
      const reply = await call("PATCH", this.path, { body });
      succeeded(reply);
      this.takeChanged(reply);
    } catch (failure) {
      if (failure.reply?.conflicts) this.#take(failure.reply);
      throw failure;
    }
  }

  takeChanged(reply) {
    this.#take(reply);
    announce(reply.id, this.glossary);
  }

  /** Makes a new glossary of what the page still has of one that was deleted. */
  async restore() {
    const body = { name: this.glossary.name, ...this.pair, terms: Object.fromEntries(this.#stored) };
    const { id } = this.glossary;
    this.takeChanged(await call("POST", "api/glossaries", { body }));
    announce(id, null);
    this.save();
  }

  /** Does work in its turn. If it fails, that stays on show until the user dismisses it or tries again. */
  attempt(work) {
    this.inTurn(() => work().catch((failure) => this.failures.add([failure, () => this.attempt(work)])));
  }

  /** One call at a time, so that each starts from the revision that the last one left. */
  inTurn(work) {
    const turn = (this.#queue = this.#queue.then(async () => {
      this.isBusy = true;
      this.changed();
      await work();
      this.isBusy = turn !== this.#queue;
      this.changed();
    }));
  }

  /** One change may end another's conflict, so the rows are looked through again after each. */
  async #saveRows() {
    const isReady = (row) => !row.isTyping && row.isComplete && !row.failure && !this.conflictOf(row);
    for (let row; !this.obstacle && (row = this.unsaved.find(isReady));) await this.#saveRow(row);
  }

  async #saveRow(row) {
    const { entry, wanted, saved, replaces, isInDoubt } = row;
    const changes = [...(replaces ? [{ old: replaces }] : []), { old: saved, new: wanted }];
    row.isInDoubt = true;
    try {
      await this.send({ changes }, (reply) => {
        // The server may spell it otherwise: a translation that equals its term is null.
        Object.assign(row, { saved: reply.changes.at(-1).new, isInDoubt: false, replaces: null });
        if (row.saved && row.entry === entry) row.entry = row.saved;
      });
      if (!this.unsaved.length) toast(say("saved"));
    } catch (failure) {
      // A refusal shows that this change was not made, but says nothing of an earlier one.
      if (failure.status < 500) row.isInDoubt = isInDoubt;
      if (failure.status === 404) this.obstacle = new Failure("glossaryDeleted");
      else if (failure.mayPass) this.obstacle = failure;
      else if (!this.conflictOf(row)) row.failure = failure;
    }
  }

  /** A reply has all the terms or, if this page's revision was current, only the changes. */
  #take(reply) {
    if (reply.terms) this.#stored = new Map(Object.entries(reply.terms));
    for (const { old, new: entry } of reply.terms ? [] : reply.changes) {
      if (old) this.#stored.delete(old[0]);
      if (entry) this.#stored.set(...entry);
    }
    [this.glossary, this.#revision, this.isLoaded] = [listed(reply), reply.revision, true];
    this.#matchRows();
  }

  /** Brings the rows in line with the stored terms, except those that the user has changed. */
  #matchRows() {
    const isEdited = (row) => row.isUnsaved || row.isTyping;
    const shown = new Set(this.rows.filter(isEdited).map((row) => row.saved?.[0]));
    this.rows = this.rows.filter((row) => {
      if (isEdited(row) || row.isDeleted) return true;
      const [term] = row.saved;
      if (shown.has(term) || !this.#stored.has(term)) return false;
      row.saved = row.entry = this.storedEntry(term);
      return shown.add(term);
    });
    for (const entry of this.#stored) if (!shown.has(entry[0])) this.rows.push(new Row(entry));
  }
}
