// The Models view: `fast` and `best`, then the other models. The server keeps the state of every install.

import { call } from "./api.js";
import { arrange, byId, element, fill } from "./dom.js";
import { ModelRow } from "./model-row.js";
import { problem, toast } from "./notices.js";
import { currentModels } from "./offers.js";
import { refresh } from "./refreshing.js";
import { state, update, watch } from "./state.js";
import { say } from "./wording.js";

const POLL_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 3000;
const rows = new Map();
let catalogue = null;
let failure = null;
let timer;
let latestCall = 0;

const isUnderWay = (model) => Boolean(model.install) && model.install.stage !== "error";
const isBusy = () => Boolean(catalogue?.models.some(isUnderWay));

/** Every route of the catalogue answers with all of it. Replies that another call has overtaken are dropped. */
async function send(method, path, options) {
  const number = ++latestCall;
  clearTimeout(timer);
  try {
    const reply = await call(method, `api/catalogue${path}`, options);
    if (number === latestCall) use(reply);
  } finally {
    if (number === latestCall && isBusy()) {
      timer = setTimeout(load, failure ? RETRY_MILLISECONDS : POLL_MILLISECONDS);
    }
  }
}

async function load() {
  try {
    await send("GET", "", { isOptional: state.view !== "models" });
  } catch (error) {
    failure = error;
    draw();
  }
}

function use(reply) {
  const before = new Map(catalogue?.models.map((model) => [model.name, model]));
  [catalogue, failure] = [reply, null];
  draw();
  for (const model of reply.models) {
    const earlier = before.get(model.name);
    if (!earlier) continue;
    const hasEnded = isUnderWay(earlier) && !isUnderWay(model);
    if (hasEnded || earlier.installed !== model.installed) refresh();
    if (hasEnded && (model.install || model.self_check === "failed")) toast(say("needsAttention", model.name));
    else if (hasEnded && model.installed) toast(say("ready", model.name));
  }
}

function rowsOf(models) {
  return models.map((model) => {
    if (!rows.has(model.name)) rows.set(model.name, new ModelRow(send));
    rows.get(model.name).show(model, catalogue);
    return rows.get(model.name).node;
  });
}

function draw() {
  byId("tab-models").classList.toggle("working", isBusy());
  // To draw the same notice again would take the focus from its button, and have it read out again.
  const notice = byId("models-problem");
  const shown = failure ? `${failure.kind} ${state.language}` : "";
  if (notice.dataset.shown !== shown) fill(notice, failure && problem(failure, load));
  notice.dataset.shown = shown;
  if (!catalogue) return;
  const { models, can_manage: canManage } = catalogue;
  byId("models-note").textContent = say(canManage ? "modelsNote" : "modelsFixed");
  const groups = Map.groupBy(models, (one) => one.role ?? (one.installed ? "installed" : "available"));
  for (const name of ["fast", "best", "installed", "available"]) {
    const section = byId(`models-${name}`);
    section.hidden = !groups.has(name);
    arrange(section.querySelector("ul"), rowsOf(groups.get(name) ?? []));
  }
  // An install that a reload found must not be out of sight.
  if (groups.get("available")?.some((model) => model.install)) byId("models-available").open = true;
}

/** Points to the view, where the built-in rules are all that the chosen languages have. */
function showInvitation() {
  const hasOnlyRules = currentModels().every((model) => model.name === "rules");
  const isTranslating = ["text", "compare", "documents"].includes(state.view);
  byId("invitation").hidden = !(state.canManage && hasOnlyRules && isTranslating);
}

/** Returns to the view if the page was reloaded during an install. */
export async function findInstalls() {
  if (state.canManage) await load();
  if (isBusy() && state.view === "text" && !byId("input").value) update({ view: "models" });
}

export function startModels() {
  byId("get-model").addEventListener("click", () => {
    update({ view: "models" });
    byId("tab-models").focus();
  });
  watch(["view", "models"], () => state.view === "models" && load());
  addEventListener("focus", () => state.view === "models" && load());
  watch(["language"], draw);
  watch(["view", "models", "canManage", "source", "detected", "target"], showInvitation);
}
