// Calls to the server. Every failure is a Failure, whose kind names a string.

import { askAgain, currentKey, keyWasAccepted, renewKey } from "./key.js";
import { watchOver } from "./overdue.js";

const KINDS = {
  401: "needsKey",
  403: "forbidden",
  413: "tooLarge",
  429: "busy",
  502: "unreachable",
  503: "busy",
  504: "unreachable",
};
const PASSING_KINDS = ["busy", "unreachable", "unanswered", "modelUnreachable", "failed", "needsKey"];
const TRIES_WHILE_BUSY = 3;

export class Failure extends Error {
  /** `value` goes into the remedy, and `reply` is the server's whole answer. */
  constructor(kind, { detail, value, status, reply, mayPass = PASSING_KINDS.includes(kind) } = {}) {
    super(kind);
    Object.assign(this, { kind, detail, value, status, reply, mayPass });
  }

  beforeRetry() {
    if (this.kind === "needsKey") askAgain();
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function form(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) data.append(name, value);
  return data;
}

/**
 * `body` is a form, or is sent as JSON. `as` is a method of Response. An aborted call fails too.
 * A call that `isOptional` never troubles the user, either for a key or with word that it is overdue.
 * One that `isSlow`, as a language model's is, is given longer before that word.
 */
export async function call(method, path, options = {}) {
  for (let busyTries = 0; ;) {
    const key = currentKey();
    const { reply, content } = await send(method, path, key, options);
    if (reply.ok) {
      // The list of models needs no key, so it says nothing of one.
      if (path !== "api/models") keyWasAccepted(key);
      return content;
    }
    const failure = failureOf(reply, content);
    if (failure.kind === "busy" && ++busyTries < TRIES_WHILE_BUSY) {
      await pause(1000 * Math.min(Number(reply.headers.get("Retry-After") ?? 1), 5));
    } else if (failure.kind !== "needsKey" || options.isOptional || !(await renewKey(key))) throw failure;
  }
}

async function send(method, path, key, { body, signal, as = "json", isOptional, isSlow }) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const patience = new AbortController();
  const endWatch = isOptional ? null : watchOver(patience, isSlow);
  try {
    signal = AbortSignal.any([patience.signal, signal].filter(Boolean));
    const reply = await fetch(path, { method, headers, body, signal });
    // A proxy's errors are not JSON.
    if (!reply.ok) return { reply, content: await reply.json().catch(() => null) };
    return { reply, content: reply.status === 204 ? null : await reply[as]() };
  } catch {
    throw new Failure(patience.signal.aborted ? "unanswered" : "unreachable");
  } finally {
    endWatch?.();
  }
}

function failureOf({ status }, reply) {
  const isFromModel = status === 502 && reply?.error;
  const kind = isFromModel ? "modelUnreachable" : (KINDS[status] ?? (status < 500 ? "refused" : "failed"));
  return new Failure(kind, { detail: reply?.error ?? `HTTP ${status}`, status, reply });
}

/** Refuses a file that is empty or too large, before any of it is sent. */
export function checkFile(file, mostBytes) {
  if (!file.size) throw new Failure("emptyFile");
  if (file.size > mostBytes) throw new Failure("fileTooLarge", { value: mostBytes / 1e6 });
}
