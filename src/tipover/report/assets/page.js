// What every page has. A page's own scripts follow in the same module.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data")?.textContent ?? "null");

// Storage is refused in a notebook's frame, in some private windows and when it is full.
// What it did not take lasts as long as the page.
const unstored = new Map();

function recall(key) {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return JSON.parse(localStorage.getItem(`tipover:${key}`));
  } catch {
    return null;
  }
}

// Null forgets the key.
function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`tipover:${key}`);
    else localStorage.setItem(`tipover:${key}`, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

// Tabs share one draft. Each reads it again before it changes it, and shows what the others have changed.
function followOtherTabs(show) {
  addEventListener("storage", show);
  addEventListener("pageshow", show);
}

function warnOnLeaving(hasUnsavedWork) {
  addEventListener("beforeunload", (event) => unstored.size && hasUnsavedWork() && event.preventDefault());
}

// A browser numbers the files that it saves under one name, and they sort newest first.
// So a file tells the import which drafts it holds, and when it was saved.
const newDraftId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const originOf = (drafts) => ({ drafts, saved: Date.now() });

function download(name, content) {
  const blob = new Blob([JSON.stringify(content, null, 1), "\n"], { type: "application/json" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const root = document.documentElement;
root.dataset.theme = recall("theme") ?? "";
byId("theme").hidden = false;
byId("theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  remember("theme", root.dataset.theme);
});

// In a notebook's frame, following a link within the page would load the notebook itself.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link && location.protocol === "about:") {
    event.preventDefault();
    byId(link.getAttribute("href").slice(1))?.scrollIntoView();
  }
});
