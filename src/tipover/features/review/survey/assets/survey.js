// One batch at a time. The saved file holds every batch that the rater has finished.

const form = byId("survey");
const batches = [...form.querySelectorAll(".batch")];
const radios = [...form.querySelectorAll("[type=radio]")];
const chosen = (part) => [...part.querySelectorAll("input:checked")];
const unanswered = (batch) => [...batch.querySelectorAll(".question:not(:has(:checked))")];
const isFinished = (batch) => !unanswered(batch).length;
const shownBatch = () => batches[byId("batch").selectedIndex];
const tell = (message) => (byId("saved").textContent = message);
let sheet = new Sheet("");
let unsaved = false;

function showBatch() {
  for (const batch of batches) batch.hidden = batch !== shownBatch();
  tell("");
  showProgress();
}

// survey.html#3 opens the third batch.
function followAddress() {
  const index = location.hash.slice(1) - 1;
  if (batches[index]) byId("batch").selectedIndex = index;
  showBatch();
}

function openBatch(index) {
  history.replaceState(null, "", `#${index + 1}`);
  followAddress();
}

function showProgress() {
  batches.forEach((batch, index) => {
    const mark = isFinished(batch) ? " ✓ finished" : chosen(batch).length ? " · begun" : "";
    byId("batch").options[index].text = `${index + 1} of ${batches.length}${mark}`;
  });
  const items = [...shownBatch().children];
  byId("progress").textContent = `Batch ${byId("batch").value}: ${items.filter(isFinished).length} of ${items.length} done`;
  byId("next").hidden = batches.every((batch) => batch === shownBatch() || isFinished(batch));
}

function askForTheRest() {
  const [question] = unanswered(shownBatch());
  tell(`Item ${[...shownBatch().children].indexOf(question.closest(".item")) + 1} still needs an answer.`);
  question.querySelector("input").focus();
}

// A batch that was begun counts only when it is finished. The menu still lets a rater leave it.
function nextBatch() {
  if (chosen(shownBatch()).length && !isFinished(shownBatch())) return askForTheRest();
  const from = byId("batch").selectedIndex + 1;
  openBatch(batches.indexOf([...batches.slice(from), ...batches].find((batch) => !isFinished(batch))));
  byId("batch").focus({ preventScroll: true });
  document.querySelector(".who").scrollIntoView();
}

function showSheet() {
  const { answers, about } = sheet;
  for (const radio of radios) radio.checked = answers[radio.name] === radio.value;
  const formers = about.formers.filter((name) => !new Sheet(name).isBlank);
  byId("whose").hidden = !formers.length;
  byId("formers").textContent = formers.map((name) => `“${name}”`).join(" and ");
  byId("names").replaceChildren(...Sheet.names().map((name) => new Option(name)));
  showProgress();
}

// An emptied field is on its way to a new name.
function changeName() {
  const name = byId("rater").value.trim();
  if (!name || name === sheet.name) return;
  const former = sheet;
  sheet = new Sheet(name);
  sheet.follow(former);
  tell("");
}

function ballot(item) {
  const answers = Object.fromEntries(chosen(item).map((input) => [input.name.split(":")[1], input.value]));
  return { rater: sheet.name, item: item.dataset.item, answers };
}

function save() {
  if (!byId("rater").reportValidity()) return;
  if (sheet.mustAsk) {
    tell("Not saved yet. First say whose the earlier answers are.");
    byId("whose").focus();
    return;
  }
  const finished = batches.filter(isFinished);
  if (!finished.length) return askForTheRest();
  const ballots = finished.flatMap((batch) => [...batch.children].map(ballot));
  const name = `answers-${sheet.name.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  download(name, { ...data.stamp, origin: sheet.origin(), ballots });
  const begun = batches.flatMap((batch, index) => (chosen(batch).length && !isFinished(batch) ? index + 1 : []));
  unsaved = begun.length > 0;
  const leftOut = unsaved ? ` Not finished, and so left out: batch ${begun.join(", ")}.` : "";
  tell(`Saved ${name}, with ${finished.length} of ${batches.length} batches.${leftOut}`);
}

form.addEventListener("change", ({ target }) => {
  if (target.id === "rater") changeName();
  else if (target.id === "batch") openBatch(target.selectedIndex);
  else {
    sheet.answer(target.name, target.value);
    unsaved = true;
    tell("");
  }
  showSheet();
});

byId("whose").addEventListener("click", ({ target }) => {
  if (target.id === "mine") sheet.claimFormers();
  if (target.id === "not-mine") sheet.disownFormers();
  tell("");
  showSheet();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  save();
});

byId("next").addEventListener("click", nextBatch);
addEventListener("hashchange", followAddress);
followOtherTabs(showSheet);
warnOnLeaving(() => unsaved);
followAddress();
showSheet();
