// The lists of rows and failures: searching them, and showing more. Without this script they are shown whole.

const FIRST_SHOWN = 4;
const MORE_SHOWN = 25;

const lists = [...document.querySelectorAll(".listing")].map((element) => ({
  items: [...element.querySelectorAll("li")],
  count: element.querySelector(".count"),
  more: element.querySelector(".more"),
  most: FIRST_SHOWN,
}));

function wording(item) {
  // An edit parts the text around it, so both readings are put together again.
  const reading = (without) =>
    [...item.querySelector(".diff").childNodes].map((node) => (node.nodeName === without ? "" : node.textContent)).join("");
  return [reading("INS"), reading("DEL"), item.textContent].join("\n").toLowerCase();
}

function show() {
  const sought = byId("search").value.trim().toLowerCase();
  const label = byId("label").value;
  let found = 0;
  for (const list of lists) {
    list.matching = list.items.filter(
      (item) => (!label || item.dataset.label === label) && (!sought || wording(item).includes(sought)),
    );
    const shown = new Set(list.matching.slice(0, list.most));
    for (const item of list.items) item.hidden = !shown.has(item);
    const rest = list.matching.length - shown.size;
    list.more.hidden = !rest;
    list.more.textContent = rest > MORE_SHOWN ? `Show ${MORE_SHOWN} more of ${rest}` : `Show ${rest} more`;
    list.count.textContent = (sought || label ? `${list.matching.length} of ` : "") + list.count.dataset.total;
    found += list.matching.length;
  }
  byId("found").textContent = sought || label ? `${found} found` : "";
}

if (byId("filters")) {
  byId("filters").hidden = false;
  byId("search").addEventListener("input", show);
  byId("label").addEventListener("change", show);
  for (const list of lists) {
    list.more.addEventListener("click", () => {
      const next = list.matching[list.most];
      list.most += MORE_SHOWN;
      show();
      next.focus();
    });
  }
  for (const link of document.querySelectorAll("a[data-label]")) {
    link.addEventListener("click", () => {
      byId("search").value = "";
      byId("label").value = link.dataset.label;
      show();
    });
  }
  show();
}
