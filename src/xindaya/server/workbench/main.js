// Starts each part of the workbench, and then asks the server what it offers.

import { Failure, call } from "./api.js";
import { startDocuments } from "./documents.js";
import { byId, fill } from "./dom.js";
import { startExplanation } from "./explanation.js";
import { startGlossaries } from "./glossaries.js";
import { currentKey, renewKey } from "./key.js";
import { findInstalls, startModels } from "./models.js";
import { problem } from "./notices.js";
import { startPreferences } from "./preferences.js";
import { loadGlossaries, startRefreshing, useOffers } from "./refreshing.js";
import { startTabs } from "./tabs.js";
import { startTranslating } from "./translating.js";

async function connect() {
  fill(byId("connection"));
  try {
    const offered = await call("GET", "api/models");
    if (offered.needs_key && !currentKey() && !(await renewKey(""))) throw new Failure("needsKey");
    await loadGlossaries();
    useOffers(offered);
    byId("input").focus();
    await findInstalls();
  } catch (failure) {
    fill(byId("connection"), problem(failure, connect));
  }
}

startPreferences();
startTabs();
startTranslating();
startExplanation();
startDocuments();
startGlossaries();
startModels();
startRefreshing();
connect();
