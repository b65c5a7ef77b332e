// One batch at a time. The saved file holds every batch that the rater has finished.

const form = byId("survey");
const batches = [...form.querySelectorAll(".batch")];
const radios = [...form.querySelectorAll("[type=radio]")];
const chosen = (part) => [...part.querySelectorAll("input:checked")];
let sheet = new Sheet("");
let unsaved = false;

function showBatch() {
  batches.forEach((batch, index) => (batch.hidden = batch.disabled = index !== byId("batch").selectedIndex));
  byId("saved").textContent = "";
}

// survey.html#3 opens the third batch.
function followAddress() {
  const index = location.hash.slice(1) - 1;
  if (batches[index]) byId("batch").selectedIndex = index;
  showBatch();
}

function showSheet() {
  const { answers, about } = sheet;
  for (const radio of radios) radio.checked = answers[radio.name] === radio.value;
  const formers = about.formers.filter((name) => !new Sheet(name).isBlank);
  byId("whose").hidden = !formers.length;
  byId("formers").textContent = formers.map((name) => `“${name}”`).join(" and ");
  byId("names").replaceChildren(...Sheet.names().map((name) => new Option(name)));
}

// An emptied field is on its way to a new name.
function changeName() {
  const name = byId("rater").value.trim();
  if (!name || name === sheet.name) return;
  const former = sheet;
  sheet = new Sheet(name);
  sheet.follow(former);
  byId("saved").textContent = "";
}

function ballot(item) {
  const answers = Object.fromEntries(chosen(item).map((input) => [input.name.split(":")[1], input.value]));
  return { rater: sheet.name, item: item.dataset.item, answers };
}

function save() {
  if (sheet.mustAsk) {
    byId("saved").textContent = "Not saved yet. First say whose the earlier answers are.";
    byId("whose").focus();
    return;
  }
  const finished = batches.filter((batch) => chosen(batch).length === batch.querySelectorAll(".question").length);
  const ballots = finished.flatMap((batch) => [...batch.children].map(ballot));
  const name = `answers-${sheet.name.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  download(name, { ...data.stamp, origin: sheet.origin(), ballots });
  byId("saved").textContent = `Saved ${name}, with ${finished.length} of ${batches.length} batches.`;
  unsaved = ballots.flatMap(({ answers }) => Object.keys(answers)).length < chosen(form).length;
}

form.addEventListener("change", ({ target }) => {
  if (target.id === "rater") changeName();
  else if (target.id === "batch") showBatch();
  else {
    sheet.answer(target.name, target.value);
    unsaved = true;
  }
  showSheet();
});

byId("whose").addEventListener("click", ({ target }) => {
  if (target.id === "mine") sheet.claimFormers();
  if (target.id === "not-mine") sheet.disownFormers();
  byId("saved").textContent = "";
  showSheet();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  save();
});

addEventListener("hashchange", followAddress);
followOtherTabs(showSheet);
warnOnLeaving(() => unsaved);
followAddress();
showSheet();
