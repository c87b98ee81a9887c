// The name under which the service holds this tab's batch.
//
// A reload keeps it, but a duplicated tab must get its own, and that starts with a copy of sessionStorage. So the name
// is stored only between one page's end and the next one's start.

import { randomName } from "../api/randomName";

const STORAGE_KEY = "desk";

export const THIS_TAB = sessionStorage.getItem(STORAGE_KEY) ?? randomName();

sessionStorage.removeItem(STORAGE_KEY);
addEventListener("pageshow", () => sessionStorage.removeItem(STORAGE_KEY));
addEventListener("pagehide", () => sessionStorage.setItem(STORAGE_KEY, THIS_TAB));
